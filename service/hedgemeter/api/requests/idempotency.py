"""The header that makes a request to create something safe to repeat."""

from functools import wraps
from typing import Any

import msgspec
from flask import request
from marshmallow import EXCLUDE, Schema, fields, validate

from hedgemeter.api.auth import Route, credential
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.problems import component
from hedgemeter.api.requests.parsing import described
from hedgemeter.services.idempotency import HEADER, IdempotencyKey

# This blueprint is never registered. Its decorators store their documentation on the route itself.
_decorators = Blueprint("idempotency", "")


class Headers(Schema):
    """The `Idempotency-Key` header."""

    key = fields.String(
        data_key=HEADER,
        validate=validate.Regexp(
            "^[ -~]{1,255}$", error="Give 1 to 255 printable ASCII characters, such as a UUID."
        ),
        metadata=described(
            "A random text, such as a UUID, that makes this request safe to repeat. For at least "
            "24 hours, the same caller, key and request get the same record, as it then stands, "
            "or 409 if it has been deleted. A different request with that key gets 422."
        ),
    )


def idempotent(route: Route) -> Route:
    """Pass the request's `IdempotencyKey`, or None, as `key`. Put this just above `replies`.

    The key covers the path and the route's other arguments. A route that reads the body itself
    must add that to the key, with `IdempotencyKey.covering`.
    """

    @_decorators.doc(responses={409: component(409)})
    @_decorators.arguments(Headers, location="headers", unknown=EXCLUDE, as_kwargs=True)
    @wraps(route)
    def receive(*args: Any, key: str | None = None, **kwargs: Any) -> Any:
        return route(*args, **kwargs, key=key and _covering(key, [args, kwargs]))

    documented: Route = receive
    return documented


def _covering(key: str, arguments: object) -> IdempotencyKey:
    whole = msgspec.json.encode([request.path, arguments], order="deterministic")
    return IdempotencyKey.of(credential(), key).covering(whole)
