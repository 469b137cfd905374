"""Lists, arrays and data frames, as a Parquet file in which every column's role is stated.

Only what the service cannot see is checked here: shapes, pandas' indexes, and unnamed columns.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hedgemeter.class_names import class_name
from hedgemeter.client.columns import (
    Array,
    as_matrix,
    as_rows,
    check_lengths,
    column,
    column_of_classes,
    is_pandas,
    is_table,
    label_column,
    lists_of,
    named_columns,
    shared_index,
)
from hedgemeter.client.connection import as_json, without_none
from hedgemeter.errors import InvalidInput
from hedgemeter.masks import is_mask, is_out_of_order

PRECISE = "precise"
SHOWN_WHOLE = ("text", "image")
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Matrix:
    """An (n, K) mask or table of scores."""

    values: np.ndarray
    header: list[Any] | None = None
    """The class of each column, if a data frame or a classifier says so."""


def from_arrays(
    labels: Any,
    predictions: Any = None,
    *,
    classes: Any = None,
    levels: Any = (),
    probabilities: Any = None,
    logits: Any = None,
    display: Any = None,
    ids: Any = None,
) -> tuple[pa.Table, dict[str, Any]]:
    """The table, and the query that says how to read it."""
    named = {} if predictions is None else _named_predictions(predictions)
    scores = without_none({"probabilities": probabilities, "logits": logits})
    if len(scores) > 1 or not (named or scores):
        fix = 'predictions, as in `{"precise": y_pred}`, or either `probabilities` or `logits`'
        raise InvalidInput(f"With the labels, pass {fix}.", "predictions")
    shown = _shown(display)
    index = shared_index({"labels": labels, "ids": ids} | scores | shown | named)
    if ids is None and index is not None and index.nlevels == 1 and index.is_unique:
        ids = index
    columns = {"label": label_column(labels)}
    columns |= {k: column(as_rows(v, k)) for k, v in without_none({"id": ids} | shown).items()}
    found = columns["label"].dictionary.drop_null().to_pylist()

    parts: dict[str, Any] = {name: scores_of(values, name) for name, values in scores.items()}
    known_levels = dict(levels) if isinstance(levels, Mapping) else {}
    levels = [] if isinstance(levels, Mapping) else checked_levels(levels)
    for name, sets, level in (m for item in named.items() for m in _models(*item, found, levels)):
        if not name.strip() or name in parts:
            raise InvalidInput(
                f"The name {name!r} is empty or used twice. Rename that model.", name
            )
        parts[name] = sets
        known_levels |= {name: level} if level else {}
    matrices = {name: each for name, each in parts.items() if isinstance(each, Matrix)}
    check_lengths(columns | parts | {name: each.values for name, each in matrices.items()})

    names = list(map(class_name, class_order(classes, matrices, columns["label"])))
    for name, part in parts.items():
        if name in scores:
            columns[name] = _rows(in_order(name, part, names))
        else:
            sets = _sets(in_order(name, part, names), names) if name in matrices else part
            columns[f"predictions.{name}"] = sets
    stated = {"classes": names, "levels": known_levels}
    table = pa.table(columns, metadata={k: as_json(v) for k, v in stated.items() if v})
    query = {"label": "label", "id": "id" if "id" in columns else ""}
    query |= {"display": "display.*"} if shown else {}
    return table, query | {name: name for name in scores}


def from_frame(frame: Any) -> pa.Table:
    """A data frame that has the labels too, with the columns that its file would have."""
    given = named_columns(frame, "data")
    columns = {str(name): column(as_rows(values, str(name))) for name, values in given.items()}
    if (index := shared_index({"data": frame})) is not None and index.nlevels == 1:
        columns.setdefault(str(index.name or "index"), column(index))
    return pa.table(columns)


def as_parquet(table: pa.Table) -> bytes:
    # Building a dictionary of values that never repeat is time lost.
    repeating = [
        name for name in table.column_names if name not in ("id", "probabilities", "logits")
    ]
    repeating += [f"{name}.list.element" for name in repeating]
    pq.write_table(table, file := io.BytesIO(), use_dictionary=repeating, write_statistics=False)
    return file.getvalue()


def checked_levels(levels: Any) -> list[float]:
    found = np.atleast_1d(levels).tolist()
    are_shares = all(isinstance(level, float) and 0 < level < 1 for level in found)
    if not are_shares or len(set(found)) < len(found):
        raise InvalidInput(
            "`levels` must be different numbers between 0 and 1, as in `[0.9, 0.95]`.", "levels"
        )
    return list(found)


def level_name(method: str, level: float) -> str:
    return f"{method}_{level * 100:g}"


def scores_of(values: Any, field: str) -> Matrix:
    matrix = _matrix(values, field)
    if matrix is None or matrix.values.ndim != 2:
        raise InvalidInput(
            f"`{field}` must have a row for each instance and a number for each class, as "
            "`predict_proba` gives them.",
            field,
        )
    return Matrix(matrix.values.astype(float, copy=False), matrix.header)


def class_order(given: Any, matrices: Mapping[str, Matrix], labels: Array) -> list[Any]:
    """The class of each column: as the caller gave them, or else as a data frame names them.

    Failing both, they are the sorted labels, as in scikit-learn, if the values bear that out.
    """
    if given is not None or not matrices:
        return [] if given is None else column(as_rows(given, "classes")).to_pylist()
    if labels.null_count:
        raise InvalidInput("A label is missing. Fill it in, or remove the row.", "labels")
    found = labels.dictionary.to_pylist()
    by_name = {class_name(label): label for label in found}
    for header in (each.header for each in matrices.values() if each.header):
        if not by_name.keys().isdisjoint(map(class_name, header)):
            return [by_name.get(class_name(name), name) for name in header]
    order, rows = sorted(found), slice(None, None, max(1, len(labels) // SAMPLE_ROWS))
    own_columns = np.array(list(map(order.index, found)))[labels.indices.to_numpy()[rows]]
    for name, values in ((name, each.values) for name, each in matrices.items()):
        if values.shape[1] != len(order):
            problem = f"has {values.shape[1]} columns, and the labels have {len(order)} classes"
        elif is_out_of_order(values[rows], own_columns):
            problem = "may not have its columns in the order of the sorted labels"
        else:
            continue
        fix = "Say which class each column stands for, as in `classes=model.classes_`."
        raise InvalidInput(f"`{name}` {problem}. {fix}", "classes")
    return order


def in_order(field: str, matrix: Matrix, classes: Sequence[Any]) -> np.ndarray:
    """The values, with their columns in the order of the classes."""
    values, names = matrix.values, list(map(class_name, classes))
    header = list(map(class_name, matrix.header or names))
    if values.shape[1] != len(names):
        problem = f"has {values.shape[1]} columns, but there are {len(names)} classes"
        raise InvalidInput(f"`{field}` {problem}. Give a column for each.", field)
    if set(header) != set(names):
        fix = "Rename them, or pass `.to_numpy()` and `classes`."
        raise InvalidInput(f"The columns of `{field}` are not the classes. {fix}", field)
    return values if header == names else values[:, list(map(header.index, names))]


def _named_predictions(predictions: Any) -> dict[str, Any]:
    """Each model's values by its name. MAPIE's `(y_pred, y_set)` is two models."""
    if not (isinstance(predictions, Mapping) or is_table(predictions)):
        predictions = {"sets": predictions}
    given = named_columns(predictions, "predictions")
    named = {str(name): values for name, values in given.items()}
    for name, values in list(named.items()):
        is_two = isinstance(values, tuple) and len(values) == 2
        if is_two and [getattr(part, "ndim", 0) for part in values] == [1, 3]:
            single, named[name] = values
            named = {PRECISE: single} | named
            if not np.array_equal(named[PRECISE], single):
                named.setdefault(f"{name}_{PRECISE}", single)
    return named


def _models(
    name: str, values: Any, labels: list[Any], levels: Sequence[float]
) -> Iterator[tuple[str, Any, float | None]]:
    """The name, sets and level of one model, or of one for each level of an (n, K, L) mask."""
    values = values if is_table(values) or isinstance(values, Matrix) else as_rows(values, name)
    matrix = _matrix(values, name)
    if matrix is None or not _is_mask(name, matrix, values, labels):
        yield name, _classes(name, values if matrix is None else matrix.values, labels), None
    elif (masks := matrix.values).ndim == 2 or masks.shape[2] == 1:
        level = levels[0] if masks.ndim == 3 and len(levels) == 1 else None
        yield name, Matrix(masks.reshape(masks.shape[:2]), matrix.header), level
    elif masks.shape[2] != len(levels):
        raise InvalidInput(
            f"`{name}` has {masks.shape[2]} levels on its last axis, and `levels` lists "
            f"{len(levels)}. Pass what MAPIE was given, as in `levels=[0.9, 0.95]`.",
            "levels",
        )
    else:
        by_level = {level: masks[:, :, at].astype(bool) for at, level in enumerate(levels)}
        for low, high in pairwise(by_level[level] for level in sorted(levels)):
            if np.count_nonzero(high) < np.count_nonzero(low) and not (high > low).any():
                raise InvalidInput(
                    f"In `{name}`, the sets shrink as the level rises. List confidence levels, "
                    "not alphas, in the order that MAPIE was given.",
                    "levels",
                )
        yield from ((level_name(name, at), Matrix(mask), at) for at, mask in by_level.items())


def _matrix(values: Any, field: str) -> Matrix | None:
    if isinstance(values, Matrix):
        return values
    if (array := as_matrix(values, field)) is None:
        return None
    names = list(named_columns(values, field)) if is_table(values) else []
    return Matrix(array, None if names == list(range(len(names))) else names)


def _is_mask(name: str, matrix: Matrix, given: Any, labels: list[Any]) -> bool:
    values = matrix.values
    are_flags = values.shape[1] > 1 and (values.dtype == bool or np.isin(values, (0, 1)).all())
    if values.ndim > 3 or (values.ndim == 3 and not are_flags):
        problem = "must be MAPIE's (rows, classes, levels), and hold only booleans"
        raise InvalidInput(f"`{name}` has the shape {values.shape}, so it {problem}.", name)
    is_stated = matrix.header or getattr(given, "dtype", None) == np.bool_
    if not are_flags or is_stated or values.shape[1:] != (2,):
        return bool(are_flags)
    _, examples = np.unique(values @ [1, 2], return_index=True)
    rows = [tuple(map(class_name, row)) for row in values[examples].tolist()]
    if (verdict := is_mask(rows, set(map(class_name, labels)))) is None:
        raise InvalidInput(
            f"In `{name}`, [0, 1] may be a set of both classes or a mask of the second. For a "
            "mask, pass an array `.astype(bool)`; for sets, `[set(row) for row in rows]`.",
            name,
        )
    return verdict


def _classes(name: str, values: Any, labels: list[Any]) -> Array:
    """A column of classes, or of lists of them."""
    if is_table(values):
        values = np.column_stack([*named_columns(values, name).values()])
    cells = _rows(values) if getattr(values, "ndim", 1) > 1 else column_of_classes(values)
    # As in `scores > 0.5`: to Python True is 1, and to the service it is a class of its own.
    is_threshold = cells.type == pa.bool_() and all(type(each) in (int, float) for each in labels)
    return cells.cast(pa.int8()) if is_threshold else cells


def _rows(matrix: np.ndarray) -> Array:
    return lists_of(column(matrix.ravel()), np.full(len(matrix), matrix.shape[1]))


def _sets(mask: np.ndarray, classes: list[str]) -> Array:
    """A mask as lists of classes, whose size does not grow with the number of classes."""
    cells = np.flatnonzero(mask)
    rows = cells // mask.shape[1]
    members = cells - rows * mask.shape[1]  # Several times as fast as `%`.
    items = pa.DictionaryArray.from_arrays(members.astype(np.int32), pa.array(classes, pa.string()))
    return lists_of(items, np.bincount(rows, minlength=len(mask)))


def _shown(display: Any) -> dict[str, Any]:
    """The columns to display, under the names that the service knows them by."""
    if display is None:
        return {}
    if not (is_table(display) or isinstance(display, Mapping)):
        rows = as_rows(display, "display")
        if isinstance(rows, np.ndarray) and rows.ndim == 2:
            display = {f"x{at}": values for at, values in enumerate(rows.T)}
        elif isinstance(first := next(iter(rows), None), Mapping):
            names = dict.fromkeys(name for row in rows for name in row)
            display = {name: [row.get(name) for row in rows] for name in names}
        elif isinstance(first, list | tuple | np.ndarray):
            return _shown(np.array(list(rows), dtype=object))
        else:
            is_field = is_pandas(rows) and rows.name is not None and not isinstance(first, str)
            display = {rows.name if is_field else "text": rows}
    return {
        f"display.{name}" if name in SHOWN_WHOLE else f"display.fields.{name}": values
        for name, values in named_columns(display, "display").items()
    }
