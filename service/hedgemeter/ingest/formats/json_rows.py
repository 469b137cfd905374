"""Rows that are JSON objects, turned into columns."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import in_row, quoted, too_many_columns
from hedgemeter.ingest.table import Column, Table, column_names, rows_per_batch


def tables_of(rows: Sequence[Any], first_row: int) -> Iterator[Table]:
    if set(map(type, rows)) - {dict}:
        position = next(at for at, row in enumerate(rows) if not isinstance(row, dict))
        raise in_row(
            first_row + position,
            f'{quoted(rows[position])} is not an object like `{{"label": …}}`. Send one object a '
            "line as application/x-ndjson, or one array of them as application/json.",
        )
    keys = _keys(rows) if rows else []
    step = rows_per_batch(len(keys))
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        yield spread(Table(_columns(batch, keys), len(batch)), first_row + start)


def spread(table: Table, first_row: int) -> Table:
    """Give each model a column, named as `pandas.json_normalize` names it."""
    return _spread(_spread(table, "predictions", first_row), "masks", first_row)


def _spread(table: Table, key: str, first_row: int) -> Table:
    cells = table.columns[key].nested() if key in table.columns else ()
    kinds = set(map(type, cells))
    if dict not in kinds:
        return table
    if kinds != {dict}:
        raise in_row(
            first_row + next(at for at, cell in enumerate(cells) if not isinstance(cell, dict)),
            'this is missing, or not like `{"model": ["a", "b"]}`. Every row needs every model.',
            key,
        )
    models = _keys(cells)
    _check_same_models(cells, len(models), key, first_row)
    columns = {name: column for name, column in table.columns.items() if name != key}
    columns |= {f"{key}.{name}": column for name, column in _columns(cells, models).items()}
    return replace(table, columns=columns)


def _check_same_models(
    cells: Sequence[dict[str, Any]], count: int, key: str, first_row: int
) -> None:
    if min(map(len, cells)) < count:
        position = next(at for at, cell in enumerate(cells) if cell.keys() != cells[0].keys())
        model = min(cells[position].keys() ^ cells[0].keys())
        has, lacks = ("is", "is not") if model in cells[position] else ("is not", "is")
        raise in_row(
            first_row + position,
            f"the model {quoted(model)} {has} here, but {lacks} in row {first_row}. "
            "Every row needs the same models; an empty set is written `[]`.",
            key,
        )


def _keys(rows: Sequence[dict[str, Any]]) -> list[str]:
    keys = set().union(*rows)
    if len(keys) > limits.MAX_COLUMNS:
        raise too_many_columns()
    return list(rows[0] if len(rows[0]) == len(keys) else dict.fromkeys(chain.from_iterable(rows)))


def _columns(rows: Sequence[dict[str, Any]], keys: list[str]) -> dict[str, Column]:
    return dict(zip(column_names(keys), (Column(_cells(rows, key)) for key in keys), strict=True))


def _cells(rows: Sequence[dict[str, Any]], key: str) -> list[Any]:
    with suppress(KeyError):
        return list(map(itemgetter(key), rows))
    return [row.get(key) for row in rows]
