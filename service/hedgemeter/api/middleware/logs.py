"""Logs: a JSON object a line on standard error, with no secret and nothing that a user wrote.

Any text from elsewhere may quote a request, so it is left out unless it is known to be safe.
"""

import logging
import os
import re
import threading
import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
from flask import has_request_context, request

REQUEST_ID = "hedgemeter.request_id"
STANDARD_ERROR = 2
LINES_PER_WRITE = 10
"""A pipe keeps 4 KB together, so the lines of several workers do not mix."""
POLLED = frozenset(("/healthz", "/readyz", "/metrics"))
OPENING_WORDS = re.compile(r"[A-Za-z ]*")

_logger = logging.getLogger("hedgemeter.python")
_requests = logging.getLogger("hedgemeter.requests")
_encode = msgspec.json.Encoder().encode_lines


class Served(msgspec.Struct, gc=False):
    at: float
    id: str
    method: str
    route: str
    status: int
    seconds: float


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    time: datetime
    level: str
    logger: str
    message: str
    request_id: str | None = None
    method: str | None = None
    route: str | None = None
    status: int | None = None
    duration_ms: float | None = None
    exceptions: list[dict[str, Any]] | None = None
    pid: int = msgspec.field(default_factory=os.getpid)


def configure(level: str) -> None:
    """Take over all logging in this process, and in those that it forks."""
    logging.basicConfig(level=logging.WARNING, handlers=[_Handler()], force=True)
    for name in ("hedgemeter", "gunicorn.error"):
        logger = logging.getLogger(name)
        logger.setLevel(level.upper())
        logger.handlers.clear()
        logger.propagate = True
    warnings.showwarning = lambda message, category, filename, lineno, *_: _logger.warning(
        "%s at %s:%d", category.__name__, filename, lineno
    )
    threading.excepthook = lambda raised: _logger.error("A thread died.", exc_info=raised.exc_value)


def log_requests(batch: Iterable[Served]) -> None:
    """Written directly, since `logging` records would cost more than the rest of the layer."""
    lowest_status = 0 if _requests.isEnabledFor(logging.INFO) else 500
    lines = [
        _Line(
            datetime.fromtimestamp(each.at, UTC),
            "info" if each.status < 500 else "error",
            _requests.name,
            "Request",
            each.id,
            each.method,
            each.route,
            each.status,
            int(each.seconds * 1e6) / 1000,
        )
        for each in batch
        if each.status >= lowest_status and (each.status >= 400 or each.route not in POLLED)
    ]
    for start in range(0, len(lines), LINES_PER_WRITE):
        _write(lines[start : start + LINES_PER_WRITE])


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._arbiter = os.getpid()

    def emit(self, record: logging.LogRecord) -> None:
        at = datetime.fromtimestamp(record.created, UTC)
        line = _Line(at, record.levelname.lower(), record.name, self._message(record))
        if has_request_context():
            line.request_id = request.environ.get(REQUEST_ID)
        if record.exc_info:
            line.exceptions = list(_chain(record.exc_info[1]))
        _write([line])

    def _message(self, record: logging.LogRecord) -> str:
        # gunicorn's arbiter sees no request.
        if record.name.startswith("hedgemeter") or record.process == self._arbiter:
            return record.getMessage()
        if record.name.startswith("gunicorn") and (words := OPENING_WORDS.match(str(record.msg))):
            return words[0].strip()
        return f"Logged at {record.filename}:{record.lineno}"


def _chain(error: BaseException | None) -> Iterator[dict[str, Any]]:
    """An exception and those behind it: what each was and where, but not its message."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        frames = [
            f"{frame.f_globals.get('__name__')}:{number} {frame.f_code.co_name}"
            for frame, number in traceback.walk_tb(error.__traceback__)
        ]
        yield {"type": type(error).__qualname__, "frames": frames}
        error = error.__cause__ or error.__context__


def _write(lines: list[_Line]) -> None:
    # A full disk or a closed pipe must not fail the request.
    with suppress(OSError):
        os.write(STANDARD_ERROR, _encode(lines))
