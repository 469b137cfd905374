"""Parts that many views have."""

from typing import Any, TypeVar

import msgspec

from hedgemeter.elicitation.paper import utility
from hedgemeter.schemas.common import Interval

T = TypeVar("T")


def as_schema(schema: type[T], value: object) -> T:
    """The fields of a value that the schema has too."""
    return msgspec.convert(value, schema, from_attributes=True)


def given_fields(request: msgspec.Struct) -> dict[str, Any]:
    """The fields that a request did not leave out."""
    fields = msgspec.structs.asdict(request)
    return {name: value for name, value in fields.items() if value is not msgspec.UNSET}


def page_link(root_url: str, page: str, id: str, token: str) -> str:
    """A link to send to somebody. Its token is in the fragment, which no server sees or logs."""
    return f"{root_url.rstrip('/')}/{page}/{id}#{token}"


def interval_or_none(interval: utility.Interval | None) -> Interval | None:
    return interval and Interval(*interval)
