"""Every failure is an RFC 9457 problem that names the cause and the fix."""

from http import HTTPStatus
from typing import Annotated

import msgspec
from flask import Flask, Response
from werkzeug.exceptions import HTTPException, InternalServerError

from hedgemeter import errors
from hedgemeter.schemas.common import about

MEDIA_TYPE = "application/problem+json"
RETRY_SECONDS = 1
EXHAUSTED = (
    "This replica has run out of temporary space, memory or open files. Try again shortly. "
    "If it lasts, the operator should free space in TMPDIR."
)

STATUSES: dict[type, HTTPStatus] = {
    errors.TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.UnsupportedFormat: HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    errors.InvalidInput: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.Conflict: HTTPStatus.CONFLICT,
    errors.Unavailable: HTTPStatus.SERVICE_UNAVAILABLE,
    errors.Misconfigured: HTTPStatus.CONFLICT,
}
HEADERS = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": str(RETRY_SECONDS)},
}
# Python 3.13 renamed these, and replies must not depend on the version of Python.
PHRASES = {
    413: "Request Entity Too Large",
    414: "Request-URI Too Long",
    416: "Requested Range Not Satisfiable",
    422: "Unprocessable Entity",
}


class Problem(msgspec.Struct, omit_defaults=True):
    """Why a request failed, as in RFC 9457."""

    type: Annotated[str, about("The status says it all.", "about:blank")]
    title: Annotated[str, about("The status in words.", "Unprocessable Entity")]
    status: Annotated[int, about("As in the status line.", 422)]
    detail: Annotated[str, about("The cause and the fix.", "tolerance: Must be greater than 0.")]
    field: Annotated[str | None, about("The field, column or parameter at fault.")] = None
    row: Annotated[int | None, about("The instance at fault, counted from 1.")] = None


def install(app: Flask) -> None:
    app.register_error_handler(errors.HedgemeterError, _from_error)
    app.register_error_handler(HTTPException, _from_http)
    app.register_error_handler(InternalServerError, _from_crash)


def phrase(status: int) -> str:
    """The status in words, as in "Not Found"."""
    return PHRASES.get(status) or HTTPStatus(status).phrase


def component(status: int) -> str:
    """The name of its response in the OpenAPI description."""
    return phrase(status).upper().replace(" ", "_")


def status_of(error: errors.HedgemeterError) -> HTTPStatus:
    """The status of the nearest of the error's classes that has one."""
    return next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)


def _from_error(error: errors.HedgemeterError) -> Response:
    return problem(status_of(error), str(error), error.field, error.row)


def _from_http(error: HTTPException) -> Response:
    response = problem(HTTPStatus(error.code or 500), error.description or "")
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _from_crash(error: InternalServerError) -> Response:
    if errors.is_exhaustion(error.original_exception or error):
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, EXHAUSTED)
    return _from_http(error)


def problem(
    status: HTTPStatus, detail: str, field: str | None = None, row: int | None = None
) -> Response:
    # Both may quote the request, whose JSON can spell half a surrogate pair.
    detail, field = _encodable(detail), field and _encodable(field)
    body = msgspec.json.encode(Problem("about:blank", phrase(status), status, detail, field, row))
    return Response(body, status, HEADERS.get(status), content_type=MEDIA_TYPE)


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
