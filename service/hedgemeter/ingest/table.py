"""What every format is read into: named columns of cells, with no meaning given to them yet."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from operator import iadd
from typing import Any, Self, TypeVar

import msgspec
import numpy as np

from hedgemeter.class_names import PRINTED_SCALAR
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import TWO_HEADERS, quoted, too_many_columns, within

T = TypeVar("T")

BOOLEANS = {"true": 1, "false": 0}
MARKS = BOOLEANS | dict.fromkeys(["yes", *"tyx✓✔"], 1) | dict.fromkeys(["no", *"fn"], 0)
SAMPLE_ROWS = 1000

encode_json = msgspec.json.Encoder(enc_hook=str).encode


class Column:
    """Cells as Python values. The methods work on all of them at once, which is what is fast."""

    def __init__(self, cells: Sequence[Any]) -> None:
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, rows: slice) -> "Column":
        return type(self)(self._cells[rows])

    @property
    def cells(self) -> Sequence[Any]:
        return self._cells

    @staticmethod
    def end_to_end(lists: Sequence[list[Any]]) -> "tuple[Ints, Column]":
        return lengths(lists), Column(reduce(iadd, lists, []))

    def first(self) -> Any:
        return next(iter(self[:1].cells), None)

    def shown(self, rows: Ints) -> list[Any]:
        """Some of the cells, as they are to be displayed."""
        return [self.cells[row] for row in rows.tolist()]

    def distinct(self) -> tuple[Sequence[Any], Ints]:
        """The values, in order of appearance, and which of them each cell has."""
        cells, codes = self.cells, defaultdict[Any, int](count().__next__)
        try:
            coded = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
        except TypeError:  # Lists cannot be keys.
            return cells, np.arange(len(cells))
        if _confuses_booleans(codes, cells):
            return Column([str(c) if isinstance(c, bool) else c for c in cells]).distinct()
        return list(codes), coded

    def converted(self, convert: Callable[[Any], T]) -> tuple[list[T], Ints]:
        """As `distinct`, with each value converted. A `BadCell` is given the first cell's place."""
        values, codes = self.distinct()
        with within(lambda code: int(np.argmax(codes == code))):
            return Column(values).each(convert), codes

    def each(self, convert: Callable[[Any], T]) -> list[T]:
        """Every cell converted. A `BadCell` is given its place."""
        results: list[T] = []
        with within(lambda _: len(results)):
            results.extend(map(convert, self.cells))
        return results

    def looked_up(self, known: Mapping[Any, int]) -> Ints | None:
        """The number that `known` gives for each cell, if it has them all and that is quick."""
        with suppress(KeyError, TypeError):
            found = np.fromiter(map(known.__getitem__, self.cells), np.intp, len(self))
            return None if _confuses_booleans(known, self.cells) else found
        return None

    def flattened(self) -> "tuple[Ints, Column] | None":
        """If every cell is a list: their lengths, and their items end to end."""
        return self.end_to_end(self.cells) if set(map(type, self.cells)) == {list} else None

    def numbers(self) -> Floats:
        """The cells as floats, with NaN for each that is no number."""
        try:
            return np.fromiter(map(float, self.cells), float, len(self))
        except (TypeError, ValueError, OverflowError):
            values, codes = self.converted(_number)
            return np.array(values)[codes]

    def flags(self) -> Floats:
        """As `numbers`, but people also mark a class with `x` or `yes`, and leave others blank."""
        if not np.isnan(numbers := self.numbers()).any():
            return numbers
        values, codes = self.converted(lambda cell: _number(cell, MARKS))
        numbers, blank = np.array(values)[codes], np.array(list(map(is_blank, self.cells)))
        return 1.0 - blank if (numbers[~blank] == 1).all() else numbers

    def widths(self) -> Ints:
        """Roughly how many bytes each cell takes."""
        return lengths(list(map(encode_json, self.cells)))

    def nested(self) -> Sequence[Any]:
        """The cells if any may hold lists or objects; else nothing."""
        return self.cells


@dataclass(frozen=True, slots=True)
class Table:
    """Consecutive rows of a file, by column, and what the file states besides its rows."""

    columns: Mapping[str, Column]
    size: int
    classes: Sequence[Any] | None = None
    levels: Sequence[float] = ()
    model_levels: dict[str, float] | None = None
    name: str | None = None
    unread: Sequence[str] = ()
    """Columns that the reader passed over."""

    def __getitem__(self, name: str) -> Column:
        """A column; in JSON, a batch of rows may have left it out."""
        return self.columns[name] if name in self.columns else Column([None] * self.size)

    def zipped(self, names: Sequence[str]) -> Column:
        """A column of lists, from a column for each of their items."""
        return Column(list(map(list, zip(*(self[name].cells for name in names), strict=True))))

    def rows(self, rows: slice) -> Self:
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, size=len(range(self.size)[rows]))

    def thinned(self) -> Self:
        return self.rows(slice(None, None, -(-self.size // SAMPLE_ROWS)))

    def split(self, size: int) -> Iterator[Self]:
        parts = (self.rows(slice(at, at + size)) for at in range(0, self.size, size))
        return iter([self]) if self.size <= size else parts


def column_names(header: Sequence[str]) -> list[str]:
    """Check a header. Columns without a name get the one that pandas would give them."""
    if len(header) > limits.MAX_COLUMNS:
        raise too_many_columns()
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = cell.strip() or f"Unnamed: {position}"
        if len(name) > limits.MAX_NAME_LENGTH:
            limit = f"the limit of {limits.MAX_NAME_LENGTH} characters"
            raise InvalidInput(f"The name {quoted(name)} is longer than {limit}. Shorten it.")
        if name in names:
            raise InvalidInput(f"Two columns are named {quoted(name)}. {TWO_HEADERS}", name)
        names[name] = None
    return list(names)


def same_length(lengths: Mapping[str, int]) -> int:
    """The number of rows of columns that are stored apart."""
    first, size = next(iter(lengths.items()), ("", 0))
    for name, length in lengths.items():
        if length != size:
            problem = f"{quoted(name)} has {length:,} values, but {quoted(first)} has {size:,}."
            raise InvalidInput(f"{problem} Give one for each row.", name)
    return size


def rows_per_batch(cells_per_row: float) -> int:
    return max(1, min(limits.BATCH_ROWS, int(limits.BATCH_CELLS / max(cells_per_row, 1))))


def lengths(cells: Sequence[Any]) -> Ints:
    return np.fromiter(map(len, cells), np.intp, len(cells))


def owner(sizes: Ints, position: int) -> int:
    """Which of some lists, laid end to end, has the item at `position`."""
    return int(np.searchsorted(np.cumsum(sizes), position, side="right"))


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _confuses_booleans(keys: Container[Any], cells: Sequence[Any]) -> bool:
    """To a dict, True is 1."""
    return (0 in keys or 1 in keys) and bool in set(map(type, cells))


def _number(cell: Any, words: Mapping[str, int] = BOOLEANS) -> float:
    if isinstance(cell, str):
        cell = PRINTED_SCALAR.sub(r"\1", cell) if cell.endswith(")") else cell
        # Only probabilities and masks are read as numbers, so a comma never marks thousands.
        cell = words.get(cell.strip().lower(), cell.replace(",", "."))
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan
