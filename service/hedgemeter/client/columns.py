"""Convert any library's sequence or table to numpy or Arrow, without importing pandas or polars."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from hedgemeter.errors import InvalidInput

Array: TypeAlias = Any
"""A `pyarrow.Array`, which has no annotations."""

UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError)


def is_pandas(value: object) -> bool:
    return hasattr(value, "iloc")


def is_table(value: object) -> bool:
    """Whether this is a data frame of pandas or polars, or a table of Arrow."""
    return hasattr(value, "columns") and hasattr(value, "shape")


def named_columns(table: Any, field: str) -> dict[Any, Any]:
    """The columns of a data frame or a mapping."""
    names = list(table if isinstance(table, Mapping) else table.columns)
    names = table.column_names if isinstance(table, pa.Table) else names
    if len(set(map(str, names))) < len(names):
        raise InvalidInput(f"Two columns of `{field}` have the same name. Rename one.", field)
    return {name: table[name] for name in names}


def as_rows(values: Any, field: str) -> Any:
    """A numpy array if `values` is one of any library; or else a sequence with an item a row."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        fix = "Give a list or an array, with an item for each row."
        raise InvalidInput(f"`{field}` is a {type(values).__name__}. {fix}", field)
    if isinstance(values, list | tuple | pa.Array | pa.ChunkedArray) or is_pandas(values):
        return values
    if hasattr(values, "to_arrow"):  # polars
        return values.to_arrow()
    if hasattr(values, "toarray"):  # scipy
        return values.toarray()
    return np.asarray(values) if hasattr(values, "__array__") else list(values)


def as_matrix(values: Any, field: str) -> np.ndarray | None:
    """The values as an array, or None unless every row is a sequence of equally many numbers."""
    if is_table(values):
        columns = named_columns(values, field).values()
        rows = np.column_stack([column(as_rows(each, field)).to_numpy(False) for each in columns])
    elif getattr(rows := as_rows(values, field), "ndim", 1) == 1:
        first = next(iter(rows), None)
        if not isinstance(first, list | tuple | np.ndarray | pa.ListScalar):
            return None
        cells = rows.to_pylist() if hasattr(rows, "to_pylist") else list(rows)
        if np.asarray(cells[0]).dtype.kind in "biuf":
            with suppress(ValueError):  # The rows have different lengths.
                rows = np.array(cells)
    is_matrix = isinstance(rows, np.ndarray) and rows.ndim > 1 and rows.dtype.kind in "biuf"
    return rows if is_matrix else None


def take(values: Any, rows: np.ndarray) -> Any:
    """Some rows of a data frame, a mapping of columns, an array or a list."""
    if isinstance(values, Mapping):
        return {name: take(cells, rows) for name, cells in values.items()}
    if is_pandas(values):
        return values.iloc[rows]
    if hasattr(values, "tocsr"):
        return values.tocsr()[rows]
    if not is_table(values):
        values = as_rows(values, "display")
    if isinstance(values, list | tuple):
        return [values[row] for row in rows]
    return values.take(rows) if hasattr(values, "to_pylist") else values[rows]


def column(values: Any) -> Array:
    """One column. NaN is null, and cells of mixed types are text, as they would be in CSV."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        try:
            values = pa.array(values, from_pandas=True)
        except UNCONVERTIBLE:
            values = pa.array(list(map(_text, values)), pa.string())
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def column_of_classes(cells: Any) -> Array:
    """One column in which few values recur. numpy's text is converted once for each of them."""
    if not (isinstance(cells, np.ndarray) and cells.dtype.kind == "U" and cells.nbytes):
        return column(cells)
    buffers = [None, pa.py_buffer(np.ascontiguousarray(cells).view(np.uint8))]
    coded = pa.Array.from_buffers(
        pa.binary(cells.itemsize), len(cells), buffers
    ).dictionary_encode()
    texts = np.frombuffer(coded.dictionary.buffers()[1], cells.dtype, len(coded.dictionary))
    return pa.DictionaryArray.from_arrays(coded.indices, column(texts))


def label_column(labels: Any) -> Array:
    """The true classes, as a dictionary array whose dictionary holds just those that occur."""
    if is_table(labels) and labels.shape[1] == 1:
        (labels,) = named_columns(labels, "labels").values()
    rows = as_rows(labels, "labels")
    if isinstance(rows, np.ndarray) and rows.shape[1:] == (1,):
        rows = rows[:, 0]
    if getattr(rows, "ndim", 1) != 1 or pa.types.is_nested((cells := column_of_classes(rows)).type):
        raise InvalidInput(
            "`labels` has several values in a row. Give each row's one true class; from a one-hot "
            "array, that is `classes[labels.argmax(axis=1)]`.",
            "labels",
        )
    if not len(cells):
        raise InvalidInput("`labels` is empty. Give at least one row.", "labels")
    if not pa.types.is_dictionary(cells.type):
        return cells.dictionary_encode()
    coded = cells.indices.dictionary_encode()
    return pa.DictionaryArray.from_arrays(coded.indices, cells.dictionary.take(coded.dictionary))


def lists_of(items: Array, sizes: np.ndarray) -> Array:
    """A column of lists, from their items end to end."""
    return pa.LargeListArray.from_arrays(np.append(0, sizes.cumsum()), items)


def check_lengths(parts: Mapping[str, Any]) -> None:
    lengths = {k: v.shape[0] if hasattr(v, "shape") else len(v) for k, v in parts.items()}
    first, expected = next(iter(lengths.items()))
    for name, length in lengths.items():
        if length != expected:
            problem = f"`{name}` has {length:,} rows, and `{first}` has {expected:,}."
            raise InvalidInput(f"{problem} Give each the same rows.", name)


def shared_index(parts: Mapping[str, Any]) -> Any | None:
    """The index of the pandas objects among `parts`, unless it is only 0, 1, 2…

    Rows are paired by position, so indexes that would pair them otherwise are refused. A frame
    that was made from arrays has the default index, which says nothing against another index
    unless that is the same numbers in another order.
    """
    indexes = {name: part.index for name, part in parts.items() if is_pandas(part)}
    own = {
        k: v for k, v in indexes.items() if not (_has_positions(v) and v.is_monotonic_increasing)
    }
    if not own:
        return None
    first, shared = next(iter(own.items()))
    for name, index in indexes.items():
        if not index.equals(shared) and (name in own or _has_positions(shared)):
            raise InvalidInput(
                f"`{name}` and `{first}` have different indexes, so their rows may not match. To "
                "pair rows by index, use `.loc[other.index]`; by position, `.to_numpy()` or "
                "`.reset_index(drop=True)`.",
                name,
            )
    return shared


def _has_positions(index: Any) -> bool:
    """Whether the index has the numbers from 0 to n − 1, in any order."""
    return index.dtype.kind in "iu" and np.array_equal(np.sort(index), np.arange(len(index)))


def _text(cell: Any) -> str | None:
    """A cell as it would be printed in a file, for the service to read."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, list | tuple | Set):
        return str([item.item() if hasattr(item, "item") else item for item in cell])
    is_missing = cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))
    return None if is_missing else str(cell)
