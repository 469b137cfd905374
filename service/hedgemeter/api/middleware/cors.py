"""Let pages from other origins call the API."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from flask_cors.core import get_cors_headers, get_cors_options
from werkzeug.datastructures import EnvironHeaders

from hedgemeter.api.middleware.envelope import ID_HEADER

PREFLIGHT_SECONDS = 600
DECIDING = (
    "REQUEST_METHOD",
    "HTTP_ORIGIN",
    "HTTP_ACCESS_CONTROL_REQUEST_METHOD",
    "HTTP_ACCESS_CONTROL_REQUEST_HEADERS",
)


class Cors:
    """flask-cors decides. Its own hook would cost half a bare request, so decisions are cached."""

    def __init__(self, app: Flask, origins: Sequence[str]) -> None:
        self._app = app.wsgi_app
        # Escaped, or the library would take the brackets of an IPv6 address for a pattern.
        exact = [re.compile(re.escape(origin), re.IGNORECASE) for origin in origins]
        options: Any = {
            "origins": "*" if "*" in origins else exact,
            "expose_headers": [ID_HEADER, "Question-Id", "Retry-After", "Content-Disposition"],
            "max_age": PREFLIGHT_SECONDS,
        }
        self._options = get_cors_options(app, options)
        self._headers = lru_cache(128)(self._decide)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not (environ.get("HTTP_ORIGIN") and environ["PATH_INFO"].startswith("/v1/")):
            return self._app(environ, start_response)
        added = self._headers(*map(environ.get, DECIDING))

        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
            return start_response(status, headers + added, exc_info)

        return self._app(environ, start)

    def _decide(self, *values: str | None) -> list[tuple[str, str]]:
        given = {name: value for name, value in zip(DECIDING, values, strict=True) if value}
        headers = get_cors_headers(self._options, EnvironHeaders(given), given["REQUEST_METHOD"])
        return [(name, str(value)) for name, value in headers.items(multi=True)]
