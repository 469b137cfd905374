"""One JSON document: rows, the array form, or a data frame in one of pandas' orientations."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from hedgemeter.errors import InvalidInput, TooLarge
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import in_row, quoted
from hedgemeter.ingest.files import text_blocks
from hedgemeter.ingest.formats.json_rows import spread, tables_of
from hedgemeter.ingest.formats.json_text import Items, batches, members, opening, small_value
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.table import Column, Table, column_names

NULL = re.compile(rb"\s*+null\s*+")
Levels = list[Annotated[float, msgspec.Meta(gt=0, lt=1)]]


def read(path: Path, hints: Hints) -> Iterator[Table]:
    text = _load(path, hints.encoding)
    if opening(text) != "{":
        yield from _by_row(Items(text))
        return
    parts = {key: part for key, part in members(text).items() if not NULL.fullmatch(part)}
    classes = (
        small_value(parts.pop("classes"), "classes", list[Any]) if "classes" in parts else None
    )
    levels = small_value(parts.pop("levels"), "levels", Levels) if "levels" in parts else []
    if "instances" in parts:
        tables = _by_row(Items(parts.pop("instances"), "instances", expected="["))
    elif parts.keys() == {"schema", "data"}:
        tables = _by_row(Items(parts.pop("data"), "data", expected="["))
    elif parts.keys() - {"index"} == {"columns", "data"}:
        header = small_value(parts.pop("columns"), "columns", list[Any])
        tables = _split(Items(parts.pop("data"), "data", expected="["), header)
    else:
        tables = _by_column(_take_columns(parts))
    for table in tables:
        yield replace(table, classes=classes, levels=levels, unread=list(parts))


def _load(path: Path, encoding: str) -> memoryview:
    text = bytearray()
    for block in text_blocks(path, encoding, whole_lines=False):
        text += block.encode()
        if len(text) > limits.MAX_DOCUMENT_BYTES:
            raise TooLarge(
                "The JSON document is larger than the limit of "
                f"{limits.in_units(limits.MAX_DOCUMENT_BYTES)}. Send NDJSON, CSV or Parquet, "
                "which are read as a stream and may be larger."
            )
    return memoryview(text)


def _by_row(rows: Items) -> Iterator[Table]:
    for start, stop in rows.batches():
        yield from tables_of(rows.decode(start, stop), start + 1)


def _split(rows: Items, header: list[Any]) -> Iterator[Table]:
    names = column_names([str(name) for name in header])
    for start, stop in rows.batches():
        batch = rows.decode(start, stop)
        for row, cells in enumerate(batch, start + 1):
            if not isinstance(cells, list) or len(cells) != len(names):
                raise in_row(row, f"give a list of {len(names)} values, as in `columns`.", "data")
        columns = dict(zip(names, map(Column, zip(*batch, strict=True)), strict=True))
        yield spread(Table(columns, len(batch)), start + 1)


def _take_columns(parts: dict[str, memoryview]) -> dict[str, Items]:
    """Remove from `parts` all that has a value for each row, leaving remarks such as a title."""
    by_index = all(opening(text) == "{" for text in parts.values())
    found: dict[str, Items] = {}
    for key, text in list(parts.items()):
        if key == "masks" or (key == "predictions" and opening(text) == "{" and not by_index):
            for model, cells in members(text, key).items():
                found[f"{key}.{model}"] = Items(cells, f"{key}.{model}", expected="[")
        elif opening(text) == "[" or by_index:
            found[key] = Items(text, key)
        elif opening(text) == "{" or key in ("labels", "predictions", "probabilities"):
            raise InvalidInput(
                f"{quoted(key)} must be an array with a value for each row. Models go under "
                "`predictions` or `masks`, and a single instance inside `instances`.",
                key,
            )
        else:
            small_value(text, key, object)
            continue
        del parts[key]
    return dict(zip(column_names(list(found)), found.values(), strict=True))


def _by_column(columns: Mapping[str, Items]) -> Iterator[Table]:
    if not columns:
        return
    reference = "labels" if "labels" in columns else next(iter(columns))
    size = len(columns[reference])
    for name, items in columns.items():
        if len(items) != size:
            raise InvalidInput(
                f"{quoted(name)} has {len(items):,} values, but {quoted(reference)} has {size:,}. "
                "Give one for each row.",
                name,
            )
    offsets = sum((items.bounds for items in columns.values()), start=columns[reference].bounds * 0)
    for start, stop in batches(offsets):
        decoded = {name: items.decode(start, stop) for name, items in columns.items()}
        if columns[reference].is_object:
            decoded = _aligned(decoded, list(decoded[reference]), start + 1)
        cells = {name: Column(values) for name, values in decoded.items()}
        yield spread(Table(cells, stop - start), start + 1)


def _aligned(
    columns: Mapping[str, dict[str, Any]], index: list[str], first_row: int
) -> dict[str, list[Any]]:
    """pandas' default: each column maps the frame's index to a value."""
    aligned = {"index": index}
    for name, cells in columns.items():
        try:
            aligned[name] = [cells[key] for key in index]
        except KeyError as missing:
            raise in_row(
                first_row + index.index(missing.args[0]),
                f"there is no value at the index {missing}. Give every column the same index.",
                name,
            ) from None
    return aligned
