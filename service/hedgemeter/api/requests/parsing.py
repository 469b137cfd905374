"""JSON bodies and query strings, through marshmallow."""

import json
from typing import Any, NoReturn, TypeVar

import marshmallow
import msgspec
from flask import Request, request
from marshmallow import fields, validate
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest

from hedgemeter.api.auth import caller
from hedgemeter.errors import TooLarge, UnsupportedFormat
from hedgemeter.ingest.limits import KB, MB, in_units
from hedgemeter.services import budget
from hedgemeter.services.ids import LARGEST_PAGE
from hedgemeter.validation import checked, refusal

SMALL_BODY_BYTES = 64 * KB
LARGE_BODY_BYTES = 16 * MB
"""The limit with an API key. A cost for each pair of 1,000 classes fits, if names are short."""
MEMORY_PER_BODY_BYTE = 16
"""A body takes about this many times its size once it is parsed into Python's objects."""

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
    body = _body(LARGE_BODY_BYTES if caller().has_key else SMALL_BODY_BYTES)
    try:
        # This reader takes NaN, so that the field which holds it can be named.
        document = json.loads(body.decode())
        msgspec.json.encode(document)  # Refuses half a surrogate pair, which is not text.
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"The body must be whole JSON, in UTF-8. {error}.") from None
    if not isinstance(document, dict):
        raise BadRequest("The body must be a JSON object.")
    return checked(struct, document)


def _body(limit: int) -> bytearray:
    body = bytearray()
    # Check the stated length before reading, so that nobody sends a body that will be refused.
    while max(len(body), request.content_length or 0) <= limit:
        if not (block := request.stream.read(SMALL_BODY_BYTES)):
            if len(body) > SMALL_BODY_BYTES:
                budget.current_claim().release_slot()  # Checking it may take seconds.
            return body
        budget.take(budget.Resource.MEMORY, MEMORY_PER_BODY_BYTE * len(block))
        body += block
    raise TooLarge(f"This call takes a body of at most {in_units(limit)}.")


def require_json(request: Request) -> None:
    if not request.is_json:
        raise UnsupportedFormat(
            "This call takes JSON. Send the header `Content-Type: application/json`.",
            "Content-Type",
        )


def described(text: str, **more: Any) -> dict[str, Any]:
    """A marshmallow field's metadata, for the OpenAPI description."""
    return {"description": text, **more}


class PageQuery(marshmallow.Schema):
    """Where a page of a list starts, and how long it is."""

    after = fields.String(load_default="", metadata=described("`next` from the page before."))
    limit = fields.Integer(load_default=100, validate=validate.Range(1, LARGEST_PAGE))
