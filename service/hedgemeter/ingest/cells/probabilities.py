"""Class scores, from each shape that they come in to an (n, K) table.

A class that a row leaves out gets `missing`: 0 among probabilities, and -inf among logarithms.
"""

from collections.abc import Sequence
from itertools import chain
from types import NoneType

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.data.probabilities import NOT_A_NUMBER, find_fault
from hedgemeter.ingest.cells.classes import ClassIndex
from hedgemeter.ingest.cells.sets import read_sets, read_vectors, vectors
from hedgemeter.ingest.cells.structures import given, structured
from hedgemeter.ingest.faults import BadCell, quoted, within
from hedgemeter.ingest.table import Column, Table, is_blank, owner


def from_columns(table: Table, names: Sequence[str], missing: float | None = None) -> Floats:
    """Read a column for each class."""
    by_class = np.empty((len(names), table.size))
    for at, name in enumerate(names):
        with within(column=name):
            by_class[at] = _numbers(table[name], missing)
    return np.ascontiguousarray(by_class.T)


def from_lists(column: Column, width: int) -> Floats:
    """Read cells such as `[0.6, 0.4]`."""
    items = read_vectors(column, width)
    with within(lambda position: position // width):
        return _numbers(items).reshape(-1, width)


def from_objects(column: Column, classes: ClassIndex, missing: float) -> Floats:
    """Read cells such as `{"opel": 0.6, "saab": 0.4}`."""
    cells = column.cells
    is_plain = set(map(type, cells)) == {dict} and structured(cells[0]) is cells[0]
    if not is_plain or NoneType in map(type, chain(*map(dict.values, cells))):
        cells = column.each(_scores_by_class)
    if missing < 0:
        cells = Column(cells).each(lambda cell: _by_token(cell, classes))
    names, scores = Column(list(map(list, cells))), Column([[*cell.values()] for cell in cells])
    return from_two_lists(names, scores, classes, missing)


def from_two_lists(names: Column, scores: Column, classes: ClassIndex, missing: float) -> Floats:
    """Read a list of classes beside a list of their scores."""
    sets, (sizes, items) = read_sets(names, classes), vectors(scores)
    if (differs := sizes != sets.sizes).any():
        raise BadCell("there are not as many scores as classes.", int(np.argmax(differs)))
    table = np.full((len(names), len(classes)), missing, dtype=float)
    with within(lambda position: owner(sizes, position)):
        table[np.repeat(np.arange(len(names)), sizes), sets.members] = _numbers(items)
    return table


def from_logarithms(table: Floats) -> Floats:
    """Unlike softmax, this leaves the rest of a row unassigned, unless it lists every class."""
    chances: Floats = np.exp(table.clip(max=1))
    is_whole = chances.all(axis=1)
    chances[is_whole] /= chances[is_whole].sum(axis=1, keepdims=True)
    return chances


def checked(table: Floats, truncated: bool = False, advice: str = "") -> Floats:
    if fault := find_fault(table, truncated):
        raise BadCell(fault.problem + advice, fault.row)
    return table


def _scores_by_class(cell: object) -> dict[object, object]:
    if not isinstance(scores := structured(cell), dict):
        problem = 'the probabilities are missing, or not like `{"a": 0.6, "b": 0.4}`.'
        raise BadCell(f"{problem} Give them in every row or in none.")
    return given(scores)


def _by_token(logs: dict[object, object], classes: ClassIndex) -> dict[object, object]:
    """A language model spells one class as several tokens, and lists tokens that are no class."""
    merged: dict[object, object] = {}
    for token, value in logs.items():
        if (name := classes.spelled_as(token)) in merged:
            merged[name] = float(np.logaddexp(*_numbers(Column([merged[name], value]))))
        elif name is not None:
            merged[name] = value
    return merged


def _numbers(column: Column, missing: float | None = None) -> Floats:
    if (gaps := np.isnan(values := column.numbers())).any():
        for position in np.flatnonzero(gaps).tolist():
            if not (blank := is_blank(cell := column.cells[position])) or missing is None:
                what = "an empty value" if blank else quoted(cell)
                raise BadCell(f"{what} {NOT_A_NUMBER}", position)
        return np.nan_to_num(values, nan=missing or 0, neginf=-np.inf, posinf=np.inf)
    return values
