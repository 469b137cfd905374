"""CSV and TSV, with whatever separator and whatever stands above the header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import reduce
from itertools import chain, islice
from operator import iadd, itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import in_row, row_too_long, too_many_rows
from hedgemeter.ingest.files import text_blocks
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.layout.names import is_label, may_be_label
from hedgemeter.ingest.table import Column, Table, column_names, lengths

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
# Numbers that come back from JSON spelled as they were, unlike `007` or `1.10`.
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9]|\.0)?")
WHOLE_FLOAT = re.compile(r"-?[0-9]+,0{1,2}")

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES))


class TextColumn(Column):
    """Cells that are all text, because the format has no other type."""

    def shown(self, rows: Ints) -> list[Any]:
        cells = super().shown(rows)
        return [msgspec.json.decode(c) if PLAIN_NUMBER.fullmatch(c) else c for c in cells]

    def numbers(self) -> Floats:
        # This is several times as fast as calling `float` on each cell.
        with suppress(msgspec.ValidationError):
            return np.fromiter(msgspec.convert(self.cells, list[float], strict=False), float)
        return super().numbers()

    def widths(self) -> Ints:
        return lengths(self.cells)


class Header(NamedTuple):
    separator: str
    position: int
    cells: list[str]
    has_label: bool


def read(path: Path, hints: Hints) -> Iterator[Table]:
    header, row = find_header(path, hints), 1
    names, floats = column_names(header.cells), None
    with closing(text_blocks(path, hints.encoding)) as blocks:
        for batch in _batches(blocks, header):
            if rows := _regular(batch, len(names), row):
                cells: list[str] = reduce(iadd, rows, [])
                columns = {name: cells[at :: len(names)] for at, name in enumerate(names)}
                # `3,0` in every row is the class 3 with a decimal comma, not the set of 3 and 0.
                if floats is None:
                    floats = [n for n in names if all(map(WHOLE_FLOAT.fullmatch, columns[n]))]
                columns |= {n: [cell.replace(",", ".") for cell in columns[n]] for n in floats}
                yield Table({name: TextColumn(columns[name]) for name in names}, len(rows))
                row += len(rows)


def find_header(path: Path, hints: Hints) -> Header:
    """The row that names the label, under the separator that gives it the most columns."""
    separator = "\t" if hints.separator in ("tab", r"\t") else hints.separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InvalidInput("The separator must be one character, or the word tab.", "separator")
    with closing(text_blocks(path, hints.encoding)) as blocks:
        start = next(blocks, "")
    if "\0" in (line := start.partition("\n")[0]):
        problem = "The first line has NUL bytes, so this is not text in the expected encoding."
        raise InvalidInput(f"{problem} Name it (`encoding=utf-16-le`).", "encoding")
    # R's `write.table` puts spaces between cells.
    candidates = separator or SEPARATORS + " " * set(SEPARATORS).isdisjoint(line)
    found = [_header(start, each, (hints.label or "").strip().lower()) for each in candidates]
    return max(found, key=lambda each: (each.has_label, each.separator != " ", _width(each.cells)))


def _header(text: str, separator: str, label: str) -> Header:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(_reader(_lines(text), separator), HEADER_SEARCH_ROWS))
    # R gives its row names no heading, so each row is one cell longer than the header. In a file
    # with commas, sets without quotes would look the same, so there the header must be quoted.
    head, *body = [row for row in rows if _width(row)] or [[]]
    longer = {*map(len, body)} == {len(head) + 1} and max(map(_width, body)) > _width(head)
    if longer and (separator in "\t " or text.startswith('"')):
        head.insert(0, "")
    # A line of export details may say `Target,2025` too, but it is narrower than the table.
    widest_first = sorted(range(len(rows)), key=lambda at: -_width(rows[at]))
    for at in widest_first:
        # Words such as `true` and `y` are in data rows too, so they mark only the likeliest row.
        fits = may_be_label if at == widest_first[0] else is_label
        cells = (cell[: limits.MAX_NAME_LENGTH].strip() for cell in rows[at][: limits.MAX_COLUMNS])
        if _width(rows[at]) > 1 and any(c.lower() == label if label else fits(c) for c in cells):
            return Header(separator, at, rows[at], True)
    at = widest_first[0] if rows else 0
    return Header(separator, at, rows[at] if rows else [], False)


def _width(row: list[str]) -> int:
    """The number of cells, up to the last that is not blank."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _lines(text: str) -> io.StringIO:
    """R's `write.table` escapes the quotes in `c("a", "b")` with backslashes."""
    return io.StringIO(text.replace('\\"', '""') if '"c(\\"' in text else text)


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)


def _batches(blocks: Iterator[str], header: Header) -> Iterator[list[list[str]]]:
    """Parsed rows, about a block of text at a time. A quoted cell may run on into the next."""
    fetched = count = 0

    def lines() -> Iterator[io.StringIO]:
        nonlocal fetched  # For this batch, which ends with the first row that needs another block.
        for block in blocks:
            if fetched > limits.MAX_ROW_BYTES:
                raise row_too_long()
            fetched += len(block)
            yield _lines(block)

    rows = _reader(chain.from_iterable(lines()), header.separator)
    try:
        next(islice(rows, header.position, None), None)
        # Blank rows count here, or a small gzip of line ends could keep a worker busy.
        while count <= 2 * limits.MAX_ROWS:
            fetched, batch = 0, []
            for row in islice(rows, limits.BATCH_ROWS):
                batch.append(row)
                if fetched:
                    break
            if not batch:
                return
            count += len(batch)
            yield batch
    except csv.Error as error:
        problem = f"A quoted cell is not closed properly by line {rows.line_num} ({error})."
        fix = 'Inside quotes, write a quote as "", and check that the file was not cut short.'
        too_long = "field limit" in str(error)
        raise (row_too_long() if too_long else InvalidInput(f"{problem} {fix}")) from None
    raise too_many_rows()


def _regular(rows: list[list[str]], width: int, first_row: int) -> list[list[str]]:
    """The rows that are not blank, each checked to be as wide as the header."""
    if set(map(len, rows)) == {width} and all(map(str.strip, map(itemgetter(0), rows))):
        return rows
    rows = [row for row in rows if "".join(row).strip()]
    for number, row in enumerate(rows, first_row):
        if len(row) != width and (len(row) < width or _width(row) > width):
            problem = f"the header has {width} cells, but this row has {len(row)}."
            fix = "Put quotes around cells that hold the separator, and remove notes between rows."
            raise in_row(number, f"{problem} {fix} Check that the file was not cut short.")
        del row[width:]
    return rows
