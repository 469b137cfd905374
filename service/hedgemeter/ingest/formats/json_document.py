"""One JSON document: rows, the array form, or a data frame in one of pandas' orientations."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Annotated, Any

import msgspec

from hedgemeter.errors import InvalidInput, TooLarge
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import in_row, quoted
from hedgemeter.ingest.files import text_blocks
from hedgemeter.ingest.formats.json_rows import spread, tables_of
from hedgemeter.ingest.formats.json_text import Items, Level, batches, members, opening, small_value
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.layout.names import may_be_label, mentions_model
from hedgemeter.ingest.table import Column, Table, column_names, same_length

NULL = re.compile(rb"\s*+null\s*+")
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
STATED: dict[str, Any] = {"classes": list[Any], "levels": list[Level], "name": Name}


def read(path: Path, hints: Hints) -> Iterator[Table]:
    items = Items(text := _load(path, hints.encoding))
    if not items.is_object or _is_by_index(items, hints):
        yield from _by_row(items)
        return
    parts = {key: part for key, part in members(items).items() if not NULL.fullmatch(part)}
    # A data frame may have a column of this name.
    is_column = opening(parts.get("name", text)) in "[{"
    stated = [key for key in STATED if key in parts and not (key == "name" and is_column)]
    facts = {key: small_value(parts.pop(key), key, STATED[key]) for key in stated}
    if "instances" in parts:
        tables = _by_row(Items(parts.pop("instances"), "instances", expected="["))
    elif parts.keys() == {"schema", "data"}:
        tables, parts = _by_row(Items(parts["data"], "data", expected="[")), {}
    elif parts.keys() - {"index"} == {"columns", "data"}:
        header = small_value(parts["columns"], "columns", list[Any])
        tables, parts = _split(Items(parts["data"], "data", expected="["), header), {}
    else:
        tables = _by_column(_take_columns(parts))
    for key in parts:
        fix = "The body may have `name`, `classes` and `levels`. Other options go in the query."
        raise InvalidInput(f"{quoted(key)} is not a known field. {fix}", key)
    yield from (replace(table, **facts) for table in tables)


def _is_by_index(items: Items, hints: Hints) -> bool:
    """Whether each member is a row, as with pandas' `orient="index"`, and not a column."""
    if len(items) > limits.MAX_COLUMNS:
        return True
    parts, is_label = members(items), hints.label.__eq__ if hints.label else may_be_label
    if not parts or any(map(is_label, parts)) or {*map(opening, parts.values())} != {"{"}:
        return False
    first = Items(next(iter(parts.values())))
    return len(first) <= limits.MAX_COLUMNS and any(map(is_label, members(first)))


def _load(path: Path, encoding: str) -> memoryview:
    text = bytearray()
    for block in text_blocks(path, encoding, whole_lines=False):
        text += block.encode()
        if len(text) > limits.MAX_DOCUMENT_BYTES:
            limit = limits.in_units(limits.MAX_DOCUMENT_BYTES)
            fix = "Send NDJSON, CSV or Parquet, which are read as a stream and may be larger."
            raise TooLarge(f"The JSON document is larger than the limit of {limit}. {fix}")
    return memoryview(text)


def _by_row(rows: Items) -> Iterator[Table]:
    for first_row, batch in rows.batches():
        if rows.is_object:
            batch = [{"index": at} | row if type(row) is dict else row for at, row in batch.items()]
        yield from tables_of(batch, first_row)


def _split(rows: Items, header: list[Any]) -> Iterator[Table]:
    names = column_names([str(name) for name in header])
    for first_row, batch in rows.batches():
        for row, cells in enumerate(batch, first_row):
            if not isinstance(cells, list) or len(cells) != len(names):
                raise in_row(row, f"give a list of {len(names)} values, as in `columns`.", "data")
        columns = dict(zip(names, map(Column, zip(*batch, strict=True)), strict=True))
        yield spread(Table(columns, len(batch)), first_row)


def _take_columns(parts: dict[str, memoryview]) -> dict[str, Items]:
    """Remove from `parts` all that has a value for each row."""
    by_index = all(opening(text) == "{" for text in parts.values())
    found: dict[str, Items] = {}
    for key, text in list(parts.items()):
        if key == "masks" or (mentions_model(key) and opening(text) == "{" and not by_index):
            for model, cells in members(Items(text, key, expected="{")).items():
                found[f"{key}.{model}"] = Items(cells, f"{key}.{model}", expected="[")
        elif opening(text) == "[" or by_index:
            found[key] = Items(text, key)
        elif opening(text) == "{" or key in ("labels", "predictions", "probabilities"):
            fix = "Put models under `predictions` and a lone row in `instances`, or else remove it."
            raise InvalidInput(f"{quoted(key)} must be an array with a value a row. {fix}", key)
        else:
            continue
        del parts[key]
    return dict(zip(column_names(list(found)), found.values(), strict=True))


def _by_column(columns: Mapping[str, Items]) -> Iterator[Table]:
    if same_length({name: len(items) for name, items in columns.items()}):
        for start, stop in batches(reduce(add, (items.bounds for items in columns.values()))):
            cells = {name: items.decode(start, stop) for name, items in columns.items()}
            if isinstance(index := next(iter(cells.values())), dict):
                # pandas' default: each column maps the frame's index to a value.
                cells = {"index": [*index]} | {n: [*map(c.get, index)] for n, c in cells.items()}
            yield spread(Table({n: Column(c) for n, c in cells.items()}, stop - start), start + 1)
