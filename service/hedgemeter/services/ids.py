"""Ids that sort by age and cannot be guessed, pages of them, and the tokens in links."""

import re
import secrets
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from hedgemeter.store import Store

LARGEST_PAGE = 1000
TOKEN_BYTES = 24
TIMED_ID = re.compile("[0-9a-f]{28}")

T = TypeVar("T")


class Page(NamedTuple, Generic[T]):
    """Part of a list."""

    items: list[T]
    next: str | None
    """Where the next page starts, if there is one."""


def new_id(at: datetime) -> str:
    """An id for a record that is made at this time."""
    return _time_part(at) + secrets.token_hex(7)


def new_token() -> str:
    """The secret part of a link."""
    return secrets.token_urlsafe(TOKEN_BYTES)


def may_be_older(id: str, cutoff: datetime) -> bool:
    """False if the id shows that its record was made after `cutoff`, as one from `new_id` can."""
    return not (TIMED_ID.fullmatch(id) and id > _time_part(cutoff))


def by_age(id: str) -> tuple[bool, str]:
    """A sort key. Ids that were chosen, as the demo's are, come before those from `new_id`."""
    return bool(TIMED_ID.fullmatch(id)), id


def id_page(store: Store, collection: str, parent: str | None, after: str, limit: int) -> Page[str]:
    ids = store.ids(collection, parent, after, limit + 1)
    return Page(ids[:limit], ids[limit - 1] if len(ids) > limit else None)


def id_batches(store: Store, collection: str, parent: str | None = None) -> Iterator[list[str]]:
    """Every id, oldest first, a page at a time."""
    after = ""
    while ids := store.ids(collection, parent, after, LARGEST_PAGE):
        yield ids
        after = ids[-1]


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """Split ids or positions into batches, so that no read of the store is too large."""
    return (items[first : first + size] for first in range(0, len(items), size))


def _time_part(at: datetime) -> str:
    return f"{round(at.timestamp() * 1e6):014x}"
