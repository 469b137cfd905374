"""Refuse a request whose body breaks off.

gunicorn ends such a body as if it were whole, and half a file would become a data set. Werkzeug's
`LimitedStream` would notice too, but costs a tenth of a bare request.
"""

from typing import IO
from wsgiref.types import WSGIEnvironment

from werkzeug.exceptions import ClientDisconnected

BROKEN_OFF = "The body was cut short or stalled, so none of it was used. Send it again."


class WholeBody:
    __slots__ = ("_missing", "_stream")

    def __init__(self, environ: WSGIEnvironment) -> None:
        self._stream: IO[bytes] = environ["wsgi.input"]
        # A chunked body has no length, but gunicorn raises if its last chunk does not come.
        self._missing = int(environ.get("CONTENT_LENGTH") or 0)

    def read(self, size: int = -1) -> bytes:
        try:
            block = self._stream.read(size)
        except Exception:  # A broken chunk is no OSError.
            raise ClientDisconnected(BROKEN_OFF) from None
        self._missing -= len(block)
        if self._missing > 0 and len(block) != size:
            raise ClientDisconnected(BROKEN_OFF)
        return block
