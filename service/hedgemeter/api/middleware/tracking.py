"""Hooks that name, time, count and log each request, and keep its reply private."""

import logging
import re
import secrets
from http import HTTPMethod
from time import perf_counter

from flask import Flask, Response, current_app, g, request

from hedgemeter.observability.metrics import Metrics

METRICS = "hedgemeter.metrics"
ID_HEADER = "X-Request-ID"
SAFE_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
METHODS = frozenset(method.value for method in HTTPMethod)
POLLED = frozenset(("/healthz", "/readyz", "/metrics"))

logger = logging.getLogger("hedgemeter.requests")


def install(app: Flask, metrics: Metrics) -> None:
    """Add the hooks. They must come before any that can refuse a request."""
    app.extensions[METRICS] = metrics
    app.before_request(_begin)
    app.after_request(_finish)


def _begin() -> None:
    g.began = perf_counter()
    given = request.environ.get("HTTP_X_REQUEST_ID", "")
    g.request_id = given if SAFE_ID.fullmatch(given) else secrets.token_hex(8)


def _finish(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers[ID_HEADER] = g.request_id
    # Log no text from the caller: it could be a secret, and would make endless labels in metrics.
    route = request.url_rule.rule if request.url_rule else "unmatched"
    method = request.method if request.method in METHODS else "OTHER"
    status, seconds = response.status_code, perf_counter() - g.began
    current_app.extensions[METRICS].observe(method, route, status, seconds)
    if status >= 400 or route not in POLLED:
        fields = {"method": method, "route": route, "status": status}
        extra = {"fields": fields | {"duration_ms": round(1000 * seconds, 3)}}
        logger.log(logging.INFO if status < 500 else logging.ERROR, "Request", extra=extra)
    return response
