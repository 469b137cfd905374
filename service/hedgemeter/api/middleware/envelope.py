"""The WSGI layer that names, times, counts and logs each request.

It works on the raw environment and header list, since Flask's hooks cost several times as much.
"""

import re
from collections.abc import Iterable
from http import HTTPMethod
from random import getrandbits
from time import perf_counter, time
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from hedgemeter.api.middleware.bodies import WholeBody
from hedgemeter.api.middleware.journal import Journal
from hedgemeter.api.middleware.logs import REQUEST_ID, Served

ID_HEADER = "X-Request-ID"
METHODS = frozenset(method.value for method in HTTPMethod)

_is_tame = re.compile(r"[A-Za-z0-9._-]{1,64}").fullmatch


class Envelope:
    def __init__(self, app: WSGIApplication, journal: Journal) -> None:
        self._app = app
        self._journal = journal

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = perf_counter()
        id = environ.get("HTTP_X_REQUEST_ID")
        if not (id and _is_tame(id)):
            id = f"{getrandbits(64):016x}"
        environ[REQUEST_ID] = id
        if "wsgi.input_terminated" in environ:  # Otherwise Werkzeug checks the length itself.
            environ["wsgi.input"] = WholeBody(environ)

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
            seconds = perf_counter() - started
            self._journal.add(Served(time(), id, method, route, int(status[:3]), seconds))
            return start_response(status, headers, exc_info)

        return self._app(environ, start)
