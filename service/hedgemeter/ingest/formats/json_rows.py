"""Rows that are JSON objects, turned into columns; and NDJSON, which has one a line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import msgspec

from hedgemeter.ingest import limits
from hedgemeter.ingest.cells.structures import structured
from hedgemeter.ingest.faults import in_row, quoted, too_many_columns
from hedgemeter.ingest.files import text_blocks
from hedgemeter.ingest.formats.json_text import UNDECODABLE, decode_row
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.table import Column, Table, column_names, rows_per_batch


def read(path: Path, hints: Hints) -> Iterator[Table]:
    row = 1
    for block in text_blocks(path, hints.encoding):
        try:
            rows = msgspec.json.Decoder().decode_lines(block)
        except UNDECODABLE:
            lines = enumerate(filter(str.strip, block.split("\n")), row)
            rows = [decode_row(line.encode(), number) for number, line in lines]
        yield from tables_of(rows, row)
        row += len(rows)


def tables_of(rows: Sequence[Any], first_row: int) -> Iterator[Table]:
    if set(map(type, rows)) - {dict}:
        position = next(at for at, row in enumerate(rows) if not isinstance(row, dict))
        problem = f'{quoted(rows[position])} is not an object like `{{"label": …}}`.'
        fix = "Put one on each line, or name a file with one array .json (`application/json`)."
        raise in_row(first_row + position, f"{problem} {fix}")
    step = rows_per_batch(len(keys := _keys(rows) if rows else []))
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        yield spread(Table(_columns(batch, keys), len(batch)), first_row + start)


def spread(table: Table, first_row: int) -> Table:
    """Give each model a column, named as `pandas.json_normalize` names it."""
    for key, column in table.columns.items():
        if key in ("predictions", "masks") or (names.mentions_model(key) and _has_models(column)):
            table = _spread(table, key, first_row)
    return table


def _has_models(column: Column) -> bool:
    cell = structured(cell) if isinstance(cell := column.first(), dict) else None
    return isinstance(cell, dict) and any(isinstance(part, list | str) for part in cell.values())


def _spread(table: Table, key: str, first_row: int) -> Table:
    cells = table.columns[key].nested()
    if dict not in (kinds := set(map(type, cells))):
        return table
    if kinds != {dict} or min(map(len, cells)) < len(models := _keys(cells)):
        keys = [cell.keys() if isinstance(cell, dict) else None for cell in cells]
        position = next(at for at, each in enumerate(keys) if each is None or each != keys[0])
        example = '`{"model": ["a", "b"]}`, where an empty set is `[]`'
        raise in_row(first_row + position, f"Every row needs the same models: {example}.", key)
    columns = {name: column for name, column in table.columns.items() if name != key}
    columns |= {f"{key}.{name}": column for name, column in _columns(cells, models).items()}
    return replace(table, columns=columns)


def _keys(rows: Sequence[dict[str, Any]]) -> list[str]:
    if len(keys := set().union(*rows)) > limits.MAX_COLUMNS:
        raise too_many_columns()
    return list(rows[0] if len(rows[0]) == len(keys) else dict.fromkeys(chain.from_iterable(rows)))


def _columns(rows: Sequence[dict[str, Any]], keys: list[str]) -> dict[str, Column]:
    columns = (Column(list(map(dict.get, rows, repeat(key)))) for key in keys)
    return dict(zip(column_names(keys), columns, strict=True))
