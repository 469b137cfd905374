"""What counts as a table of class probabilities."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.elicitation.data.predictions import Bools, Floats
from hedgemeter.errors import InvalidInput

TOLERANCE = 0.02
"""How far from 1 any row may sum."""
ROUNDED_TOLERANCE = 0.2
"""How far from 1 a row may sum if rounding its many values to a few decimals explains it."""
FLOAT_ERROR = 1e-6
HIGHEST = 1.001
"""A single value may pass 1 by the error of a model that works in low precision."""
ROUNDED_AWAY = 0.001
"""So much of a row may be lost to rounding, and is not taken for the mass of unlisted classes."""
NOT_A_NUMBER = "is not a number. Every probability needs a value from 0 to 1."


class Fault(NamedTuple):
    """What is wrong, and where, counting from 0. A wrong sum has no column."""

    problem: str
    row: int
    column: int | None = None


def as_probabilities(
    probabilities: ArrayLike, truncated: bool = False, logits: bool = False, classes: int = 0
) -> Floats:
    """Check an (n, K) table. Raises `InvalidInput` with the row and the cause.

    An array of float32 or float64 is returned as it is, without a copy. `truncated` is as for
    `find_fault`. With `logits`, the table holds those, and their softmax is returned.
    `classes` is K, if that is known.
    """
    table = _as_floats(probabilities)
    if table is None or table.ndim != 2 or not table.shape[1]:
        fault = _misshapen_row(probabilities) if table is None else None
    elif classes and table.shape[1] != classes:
        problem = f"there are {table.shape[1]} values, but {classes} classes."
        fault = Fault(f"{problem} Give one for each class.", 0)
    elif (fault := find_fault(table := softmax(table) if logits else table, truncated)) is None:
        return table
    if fault is None:
        raise InvalidInput(
            "`probabilities` must be a table, with a row for each instance and a column for each "
            "class, as in `[[0.6, 0.4]]`.",
            "probabilities",
        )
    row = fault.row + 1
    raise InvalidInput(f"Row {row}, 'probabilities': {fault.problem}", "probabilities", row)


def find_fault(table: Floats, truncated: bool = False) -> Fault | None:
    """The first value that is no probability or, failing that, the first wrong sum.

    A `truncated` table lists only each row's likeliest classes, and has 0 for the others. So a row
    with a zero may sum to less than 1.
    """
    # NaN fails both comparisons, so a good table costs two passes and no temporary array.
    if not (table.min(initial=0) >= 0 and table.max(initial=0) <= HIGHEST):
        valid = (table >= 0) & (table <= HIGHEST)
        row, column = divmod(int(np.argmin(valid)), table.shape[1])
        return Fault(_out_of_range(float(table[row, column])), row, column)
    fine = sums_to_one(table)
    if truncated and not fine.all():
        totals = np.einsum("ij->i", table)
        fine |= (totals > 0) & (totals < 1) & (table == 0).any(axis=1)
    if fine.all():
        return None
    row = int(np.argmin(fine))
    cause = "Check the row for a missing class or a wrong value."
    if len(fine) > 1 and fine.mean() < 0.5:
        cause = (
            "Most rows are like that, so these may be conformal p-values (crepes' `predict_p`) "
            "or scores, not probabilities. Send the output of `predict_proba`, for every class."
        )
    return Fault(f"the probabilities sum to {table[row].sum():.4g}, not 1. {cause}", row)


def sums_to_one(table: Floats) -> Bools:
    """(n,) Whether each row does, allowing for rounding."""
    errors = np.abs(np.einsum("ij->i", table) - 1) - FLOAT_ERROR
    fine: Bools = errors <= TOLERANCE
    for step in (1e-2, 1e-3, 1e-4):
        doubtful = ~fine & (errors <= min(table.shape[1] * step / 2, ROUNDED_TOLERANCE))
        steps = table[doubtful] / step
        fine[doubtful] = (np.abs(steps - np.round(steps)) < 1e-2).all(axis=1)
    return fine


def completed(table: Floats) -> Floats:
    """The table, with what each row leaves unassigned shared equally among its classes at 0."""
    unassigned = 1 - ROUNDED_AWAY - np.einsum("ij->i", table)
    if unassigned.max(initial=0) <= 0:
        return table
    unlisted = table == 0
    each = unassigned.clip(0) / np.count_nonzero(unlisted, axis=1).clip(1).astype(table.dtype)
    return np.where(unlisted, each[:, None], table)


def stacked(tables: Sequence[Floats]) -> Floats:
    """The rows of several tables. A class that only later ones have is 0 in the earlier."""
    width = max(table.shape[1] for table in tables)
    missing = [((0, 0), (0, width - table.shape[1])) for table in tables]
    padded = zip(tables, missing, strict=True)
    return np.concatenate([np.pad(table, pad) if pad[1][1] else table for table, pad in padded])


def softmax(logits: Floats) -> Floats:
    """(n, K) An infinite logit gives NaN, which `find_fault` reports by its row."""
    with np.errstate(invalid="ignore"):
        powers: Floats = logits - logits.max(axis=1, keepdims=True, initial=-np.inf)
    np.exp(powers, out=powers)
    powers /= np.einsum("ij->i", powers)[:, None]
    return powers


def _out_of_range(value: float) -> str:
    if value < 0:
        return f"{value:.7g} is negative. Apply softmax to logits or log-probabilities."
    if value > 1:
        return f"{value:.7g} is above 1. Divide percentages by 100, or apply softmax to logits."
    return f"NaN {NOT_A_NUMBER}"


def _as_floats(values: Any) -> Floats | None:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            return None
        return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        return None


def _misshapen_row(rows: Any) -> Fault | None:
    """Why numpy could not make a table of floats."""
    width = None
    for position, row in enumerate(rows if isinstance(rows, Iterable) else ()):
        values = _as_floats(row)
        if values is None or values.ndim != 1:
            return Fault("this is not a list of numbers. Give one for each class.", position)
        width = len(values) if width is None else width
        if len(values) != width:
            problem = f"there are {len(values)} values, but row 1 has {width}."
            return Fault(f"{problem} Give one for each class.", position)
    return None
