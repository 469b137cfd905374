"""A model's column, of sets, ranges or masks, to checked `Sets`."""

import re
from collections.abc import Container, Sequence
from functools import partial
from typing import Any

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints, Sets
from hedgemeter.ingest.cells.classes import ClassIndex, name_in
from hedgemeter.ingest.cells.set_text import parse_plain_lists, parse_set
from hedgemeter.ingest.cells.structures import members, structured
from hedgemeter.ingest.faults import BadCell, quoted, within
from hedgemeter.ingest.table import Column, Table, is_blank, owner

# A row of MAPIE's mask, printed: a list of flags for each class.
NESTED = re.compile(r"\[(?:\s*+\[(?:True|False|[01.,\s])++\],?)++\]")
INNER = re.compile(r"\[[^\[\]]*+\]")
BETWEEN_NUMBERS = re.compile(r"[;\s]++|,\s*+")
PADDING = ("NA", "NaN", "nan", "None", "null", "-", "-1", "-1.0")


def items_of(cell: Any, known: Container[str] = ()) -> list[Any]:
    """What a cell lists. A class on its own is a set of one."""
    if cell is None:
        raise BadCell("the value is missing. Every row needs one; an empty set is written `[]`.")
    if isinstance(cell, str) and cell.startswith("[[") and NESTED.fullmatch(cell):
        return [parse_set(inner) for inner in INNER.findall(cell)]
    if isinstance(cell := structured(cell), str):
        return parse_set(cell, known)
    return members(cell) if isinstance(cell, dict) else cell if isinstance(cell, list) else [cell]


def numbers_in(cell: Any) -> list[Any]:
    """What a cell lists, where that is numbers, which need no brackets: `0.6, 0.4`."""
    items = items_of(cell)
    return BETWEEN_NUMBERS.split(items[0]) if len(items) == 1 and type(items[0]) is str else items


def read_sets(column: Column, classes: ClassIndex) -> Sets:
    if (lists := column.flattened()) and not isinstance(lists[1].first(), dict | list):
        return _indexed(*lists, classes)
    # A column has few different cells, so each is parsed once and its result copied.
    values, codes = column.distinct()
    with within(lambda code: int(np.argmax(codes == code))):
        parsed = None if classes.look_like_lists else parse_plain_lists(values)
        parsed = parsed or Column(values).each(partial(items_of, known=classes))
        distinct = _indexed(*Column.end_to_end(parsed), classes)
    return distinct.select(codes)


def read_ranked(table: Table, names: Sequence[str], classes: ClassIndex) -> Sets:
    """Read a column for each place in the set. A smaller set leaves its last places blank."""
    rows = table.zipped(names).cells
    sets = [[cell for cell in row if not is_padding(cell, classes.known)] for row in rows]
    return _indexed(*Column.end_to_end(sets), classes)


def read_ranges(column: Column, classes: ClassIndex, order: Sequence[str]) -> Sets:
    """Read cells that give the lowest and the highest class of a set."""

    def between(cell: Any) -> Sequence[str]:
        ends = [name_in(end) for end in items_of(cell, classes)]
        places = [order.index(end) for end in ends if end in order]
        if len(ends) > 2 or len(places) < len(ends) or places != sorted(places):
            fix = "Give the lower end first, and list every class (`classes`)."
            raise BadCell(f"{quoted(cell)} is not a range of known classes. {fix}")
        return list(order[places[0] : places[-1] + 1] if places else ())

    ranges, codes = column.converted(between)
    return read_sets(Column([ranges[code] for code in codes.tolist()]), classes)


def is_padding(cell: object, known: Container[str]) -> bool:
    return is_blank(cell) or (str(cell) in PADDING and str(cell).removesuffix(".0") not in known)


def _indexed(sizes: Ints, items: Column, classes: ClassIndex) -> Sets:
    with within(lambda position: owner(sizes, position)):
        indices = classes.indices(items)
    pairs = np.sort(np.repeat(np.arange(len(sizes)), sizes) * len(classes) + indices)
    if (repeated := pairs[1:][pairs[1:] == pairs[:-1]]).size:
        row, member = divmod(int(repeated[0]), len(classes))
        fix = "List each class once; a mask has a 0 or 1 for every class, in every row."
        raise BadCell(f"the set has {quoted(classes.names[member])} twice. {fix}", row)
    return Sets(sizes, indices)


def vectors(column: Column) -> tuple[Ints, Column]:
    """The lengths of cells that each list some numbers, and the numbers end to end."""
    if lists := column.flattened():
        return lists
    parsed, codes = column.converted(numbers_in)
    return Column.end_to_end([parsed[code] for code in codes.tolist()])


def read_vectors(column: Column, width: int, unit: str = "class") -> Column:
    """The items of cells that each list `width` of them, end to end."""
    sizes, items = vectors(column)
    for row in np.flatnonzero(sizes != width)[:1].tolist():
        raise BadCell(f"there are {sizes[row]} values where {width} are due, one a {unit}.", row)
    return items


def read_masks(column: Column, indices: Sequence[int], levels: int) -> list[Sets]:
    """The sets at each level of a mask that is n × K, or MAPIE's n × K × `levels`."""
    items = read_vectors(column, len(indices))
    if levels:
        with within(lambda position: position // len(indices)):
            items = read_vectors(items, levels, "level")
    flags = items.numbers().reshape(len(column), len(indices), -1)
    return [from_flags(flags[:, :, level], indices) for level in range(flags.shape[2])]


def from_flags(flags: Floats, indices: Sequence[int]) -> Sets:
    """Read (n, K) zeros and ones, whose columns are the classes at `indices`."""
    if (wrong := (flags != 0) & (flags != 1)).any():
        problem = (
            "a mask holds only true and false, or 1 and 0. Mark scores as such (`probabilities`)."
        )
        raise BadCell(problem, int(np.argmax(wrong.any(axis=1))))
    sets = Sets.from_mask(flags == 1)
    return Sets(sets.sizes, np.asarray(indices)[sets.members])


def likeliest_first(sets: Sets, probabilities: Floats) -> Sets:
    rows = np.repeat(np.arange(len(sets.sizes)), sets.sizes)
    order = np.argsort(2 * rows - probabilities[rows, sets.members], kind="stable")
    return Sets(sets.sizes, sets.members[order])
