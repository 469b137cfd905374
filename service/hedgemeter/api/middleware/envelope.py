"""The WSGI layer that names, times, counts and logs each request.

It works on the raw environment and header list, since Flask's hooks cost several times as much.
"""

import re
import sys
from collections.abc import Iterable
from http import HTTPMethod
from random import getrandbits
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import LimitedStream

from hedgemeter.api.middleware.logs import REQUEST_ID, log_request
from hedgemeter.api.middleware.metrics import Metrics

ID_HEADER = "X-Request-ID"
METHODS = frozenset(method.value for method in HTTPMethod)

_is_tame = re.compile(r"[A-Za-z0-9._-]{1,64}").fullmatch


class Envelope:
    def __init__(self, app: WSGIApplication, metrics: Metrics) -> None:
        self._app = app
        self._observe = metrics.observe

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = perf_counter()
        id = environ.get("HTTP_X_REQUEST_ID")
        if not (id and _is_tame(id)):
            id = f"{getrandbits(64):016x}"
        environ[REQUEST_ID] = id
        _insist_on_whole_body(environ)

        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
            present = dict(headers)
            if "Cache-Control" not in present:
                headers.append(("Cache-Control", "no-store"))
            if "X-Content-Type-Options" not in present:
                headers.append(("X-Content-Type-Options", "nosniff"))
            headers.append((ID_HEADER, id))
            # Nothing that the caller wrote: it could be a secret, and has no bounds as a label.
            rule = environ["werkzeug.request"].url_rule
            route = rule.rule if rule else "unmatched"
            method = environ["REQUEST_METHOD"]
            if method not in METHODS:
                method = "OTHER"
            code, seconds = int(status[:3]), perf_counter() - started
            self._observe(method, route, code, seconds)
            log_request(id, method, route, code, seconds)
            return start_response(status, headers, exc_info)

        return self._app(environ, start)


def _insist_on_whole_body(environ: WSGIEnvironment) -> None:
    """Have Werkzeug answer 400 to a body that breaks off.

    gunicorn ends such a body as if it were whole, and half a file would become a data set.
    """
    if "HTTP_TRANSFER_ENCODING" in environ:
        environ["wsgi.input"] = LimitedStream(environ["wsgi.input"], sys.maxsize, is_max=True)
    elif "CONTENT_LENGTH" in environ:
        environ.pop("wsgi.input_terminated", None)
