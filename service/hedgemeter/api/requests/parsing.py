"""JSON bodies and query strings, through marshmallow."""

import json
from typing import Any, NoReturn, TypeVar

import marshmallow
import msgspec
from flask import Request, request
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest

from hedgemeter.errors import TooLarge, UnsupportedFormat
from hedgemeter.validation import Number, checked, refusal

__all__ = ["MAX_BODY_BYTES", "Number", "Parser", "described", "json_body", "require_json"]

MAX_BODY_BYTES = 64 * 1024

T = TypeVar("T")


class Parser(FlaskParser):
    """webargs' parser of queries and headers, with errors that name the parameter."""

    # A misspelt parameter would otherwise be dropped, and the caller get something else.
    DEFAULT_UNKNOWN_BY_LOCATION = {"query": marshmallow.RAISE}  # noqa: RUF012

    def handle_error(self, error: marshmallow.ValidationError, *_: Any, **__: Any) -> NoReturn:
        (by_field,) = error.messages_dict.values()
        raise refusal(by_field)


def json_body(struct: type[T]) -> T:
    """The request's JSON as this struct, within the limits of its annotations."""
    require_json(request)
    body = _small_body(request)
    try:
        # This reader takes NaN, so that the field which holds it can be named.
        document = json.loads(body.decode())
        msgspec.json.encode(document)  # Refuses half a surrogate pair, which is not text.
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"The body must be whole JSON, in UTF-8. {error}.") from None
    if not isinstance(document, dict):
        raise BadRequest("The body must be a JSON object.")
    return checked(struct, document)


def _small_body(request: Request) -> bytes:
    body = b""
    # Its stated length comes first, so that no thread waits for a body that will be refused.
    while max(len(body), request.content_length or 0) <= MAX_BODY_BYTES:
        if not (block := request.stream.read(MAX_BODY_BYTES)):
            return body
        body += block
    raise TooLarge(f"This call takes a body of at most {MAX_BODY_BYTES // 1024} KB.")


def require_json(request: Request) -> None:
    if not request.is_json:
        raise UnsupportedFormat(
            "This call takes JSON. Send the header `Content-Type: application/json`.",
            "Content-Type",
        )


def described(text: str, **more: Any) -> dict[str, Any]:
    """A marshmallow field's metadata, for the OpenAPI description."""
    return {"description": text, **more}
