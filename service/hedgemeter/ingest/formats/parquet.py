"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import too_many_columns, too_many_rows
from hedgemeter.ingest.files import UNPACKED, check_size, unpacked
from hedgemeter.ingest.formats.json_rows import spread
from hedgemeter.ingest.formats.json_text import Level, batches, small_value
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.table import Column, Table, column_names, rows_per_batch

BYTES_PER_VALUE = 4
"""The least that a value adds to the unpacked size, however well it is compressed."""
TEXT = pa.types.is_string, pa.types.is_large_string
LISTS = pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list
NUMBERS = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean


class ArrowColumn(Column):
    """Cells that stay in Arrow's memory wherever Arrow can do the work."""

    _cells: Any

    @cached_property
    def cells(self) -> Sequence[Any]:
        try:
            if self._is(pa.types.is_dictionary):  # Rows then share one copy of each text.
                values, codes = self.distinct()
                return list(map(values.__getitem__, codes.tolist()))
            if self._is(*TEXT):  # Several times as fast.
                return list(self._cells.to_numpy(zero_copy_only=False))
            return list(self._cells.to_pylist(maps_as_pydicts="lossy"))
        except (pa.ArrowException, ValueError, OverflowError, KeyError) as error:
            raise _unreadable(error) from None

    def shown(self, rows: Ints) -> list[Any]:
        return list(ArrowColumn(self._cells.take(rows)).cells)

    def distinct(self) -> tuple[Sequence[Any], Ints]:
        if not self._is(pa.types.is_dictionary, pa.types.is_integer, pa.types.is_float64, *TEXT):
            return super().distinct()
        dictionary = getattr(self._cells, "dictionary", None)
        coded = getattr(self._cells, "indices", self._cells).dictionary_encode("encode")
        values = coded.dictionary if dictionary is None else dictionary.take(coded.dictionary)
        return ArrowColumn(values).cells, coded.indices.to_numpy()

    def looked_up(self, known: Mapping[Any, int]) -> None:
        return None

    def flattened(self) -> tuple[Ints, Column] | None:
        if not self._is(*LISTS) or self._cells.null_count:
            return None
        sizes = pc.list_value_length(self._cells).to_numpy().astype(np.intp)
        return sizes, ArrowColumn(self._cells.flatten())

    def numbers(self) -> Floats:
        if self._is(*NUMBERS):
            return np.asarray(self._cells.cast(pa.float64(), safe=False))
        return super().numbers()

    def widths(self) -> Ints:
        """Worked out in Arrow: a text that the file holds once may stand in every row."""
        array, widths = self._cells, np.full(len(self), BYTES_PER_VALUE)
        if self._is(pa.types.is_dictionary) and len(array.dictionary):
            widths = ArrowColumn(array.dictionary).widths()[array.indices.fill_null(0).to_numpy()]
        elif self._is(pa.types.is_struct):
            for field, part in zip(array.type, array.flatten(), strict=True):
                widths += len(field.name) + ArrowColumn(part).widths()
        elif self._is(*LISTS, pa.types.is_map):
            array = array.cast(pa.large_list(array.type.field(0)))
            ends = np.append(0, ArrowColumn(array.values).widths().cumsum())
            widths += np.diff(ends[array.offsets.to_numpy()])
        elif self._is(*TEXT):
            widths += pc.binary_length(array).fill_null(0).to_numpy()
        return widths

    def nested(self) -> Sequence[Any]:
        return self.cells if self._is(pa.types.is_nested) else ()

    def _is(self, *kinds: Any) -> bool:
        return any(is_kind(self._cells.type) for is_kind in kinds)


def read(path: Path, hints: Hints) -> Iterator[Table]:
    with unpacked(path) as content:
        try:
            yield from _tables(content)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise _unreadable(error) from None


def _tables(path: Path) -> Iterator[Table]:
    metadata = pq.read_metadata(path)
    batch_size, stated = _batch_size(metadata), metadata.metadata or {}
    classes = small_value(stated.get(b"classes", b"null"), "classes", list[Any] | None)
    levels = small_value(stated.get(b"levels", b"{}"), "levels", dict[str, Level])
    leaves = [metadata.schema.column(at) for at in range(metadata.num_columns)]
    # A long text that many rows repeat is stored once, and must not be copied for each.
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    with pq.ParquetFile(path, read_dictionary=texts, buffer_size=2**16, pre_buffer=False) as file:
        schema, row, total = file.schema_arrow, 1, 0
        names = dict(zip(schema.names, column_names(schema.names), strict=True))
        wanted = [field.name for field in schema if not _has_bytes(field.type)]
        unread = [name for stored, name in names.items() if stored not in wanted]
        for batch in file.iter_batches(batch_size, columns=wanted, use_threads=False):
            batch.validate(full=True)
            columns = {n: ArrowColumn(a) for c in wanted for n, a in _spread(names[c], batch[c])}
            whole = Table(columns, len(batch), classes, unread=unread, model_levels=levels)
            widths = sum(map(ArrowColumn.widths, columns.values()), np.zeros(len(batch), int))
            check_size(total := total + int(widths.sum()), limits.MAX_UNPACKED_BYTES, UNPACKED)
            for start, stop in batches(np.append(0, widths.cumsum()), 4 * limits.BATCH_BYTES):
                yield spread(whole.rows(slice(start, stop)), row + start)
            row += len(batch)


def _spread(name: str, array: Any) -> list[tuple[str, Any]]:
    """A column for each model or class of a struct, which spares making a dict of each row."""
    if name not in ("predictions", "probabilities") or not pa.types.is_struct(array.type):
        return [(name, array)]
    parts = array.flatten()
    if name == "probabilities":  # A class that a row leaves out is stored as null.
        parts = [part.cast(pa.float64()).fill_null(0) for part in parts]
    return list(zip(column_names([f"{name}.{f.name}" for f in array.type]), parts, strict=True))


def _batch_size(metadata: Any) -> int:
    """Check the limits from the footer, before anything is decompressed."""
    if metadata.num_rows > limits.MAX_ROWS:
        raise too_many_rows()
    if metadata.num_columns > limits.MAX_COLUMNS:
        raise too_many_columns()
    total, widest = 0, 1.0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        columns = map(group.column, range(group.num_columns))
        size = sum(max(c.total_uncompressed_size, c.num_values * BYTES_PER_VALUE) for c in columns)
        total, widest = total + size, max(widest, size / max(group.num_rows, 1))
    check_size(total, limits.MAX_UNPACKED_BYTES, UNPACKED)
    check_size(int(widest), limits.MAX_ROW_BYTES, "A row")
    return rows_per_batch(widest / 8)


def _unreadable(error: Exception) -> InvalidInput:
    cause = str(error).rpartition("': ")[2].partition("\n")[0][:200].rstrip(".")
    fix = "Check that it was not cut short, and was sent as binary (`curl --data-binary`)."
    return InvalidInput(f"This is not a Parquet file that can be read ({cause}). {fix}")


def _has_bytes(kind: Any) -> bool:
    """Raw bytes, such as an embedded image file, are neither a class nor something to show."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    children = (kind.field(at).type for at in range(kind.num_fields))
    return kind in (pa.binary(), pa.large_binary()) or any(map(_has_bytes, children))
