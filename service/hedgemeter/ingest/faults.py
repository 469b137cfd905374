"""Errors that say where in a file something is wrong.

A message names the cause and the fix in words. What only a caller of the API can use, such as a
query parameter, follows in brackets: "Say which one does (`label=species`)."
"""

import re
import reprlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice

from hedgemeter.errors import InvalidInput, TooLarge
from hedgemeter.ingest import limits

JOIN_HEADERS = "`df.columns = ['_'.join(map(str, dict.fromkeys(c))) for c in df.columns]`"
TWO_HEADERS = f"Rename or remove it; or if there are two header rows, join them: {JOIN_HEADERS}."
TOO_DEEP = f"values are nested deeper than the limit of {limits.MAX_NESTING} levels. Flatten them."

FOR_THE_API = re.compile(r" \(`[^`]*`\)")

_brief = reprlib.Repr()
_brief.maxstring, _brief.maxlevel = 60, 2


class BadCell(Exception):
    """A fault found by code that sees only some cells. `position` counts among those, from 0."""

    def __init__(self, problem: str, position: int = 0, column: str | None = None) -> None:
        super().__init__(problem)
        self.position, self.column = int(position), column


@contextmanager
def within(position: Callable[[int], int] = int, column: str | None = None) -> Iterator[None]:
    """Move a `BadCell` found among the items of cells to the position of the cell itself."""
    try:
        yield
    except BadCell as fault:
        raise BadCell(str(fault), position(fault.position), column or fault.column) from None


@contextmanager
def located(column: str, first_row: int) -> Iterator[None]:
    """Tell the caller about a `BadCell` by its row and column in the file."""
    try:
        yield
    except BadCell as fault:
        raise in_row(first_row + fault.position, str(fault), fault.column or column) from None


def in_row(row: int, problem: str, column: str | None = None) -> InvalidInput:
    place = f"Row {row}, {quoted(column)}" if column else f"Row {row}"
    return InvalidInput(f"{place}: {problem}", column, row)


def too_many(things: str, limit: int, fix: str, field: str | None = None) -> InvalidInput:
    return InvalidInput(f"There are more {things} than the limit of {limit:,}. {fix}", field)


def too_many_rows() -> InvalidInput:
    return too_many("rows", limits.MAX_ROWS, "Send a random sample of them.")


def too_many_columns() -> InvalidInput:
    return too_many("columns", limits.MAX_COLUMNS, "Leave out those that nobody needs to see.")


def row_too_long() -> TooLarge:
    fix = "Check that the file has the format that it is sent as, and link to large images."
    limit = limits.in_units(limits.MAX_ROW_BYTES)
    return TooLarge(f"A row is longer than the limit of {limit}. {fix}")


def in_plain_words(message: str) -> str:
    """A message for somebody who uses a form, without the query parameters."""
    return FOR_THE_API.sub("", message)


def quoted(value: object) -> str:
    """A value from the file, cut short enough for a message."""
    return _brief.repr(value)


def as_list(names: Collection[str]) -> str:
    """Names as a query parameter takes them: a line of CSV."""
    return ",".join('"' + n.replace('"', '""') + '"' if {*n} & {*',"'} else n for n in names)


def listed(values: Collection[object], most: int = 8) -> str:
    shown = ", ".join(map(quoted, islice(values, most)))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"
