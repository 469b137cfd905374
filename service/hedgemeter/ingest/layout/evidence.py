"""What the values of a column show about it, in a sample of rows."""

import re
from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from hedgemeter import masks
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.ingest import limits
from hedgemeter.ingest.cells import sets, structures
from hedgemeter.ingest.cells.classes import loosely, name_if_class
from hedgemeter.ingest.cells.set_text import JOINT, bracketed
from hedgemeter.ingest.faults import BadCell
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.sample import SampleRows
from hedgemeter.ingest.table import Column, is_blank

HEAD = 50
"""The rows that are enough to tell what kind of cells a column has."""
LOOSE_ITEM = re.compile(r"""[^\s'"\[\]{}(),](?:[^\[\]{}(),]{0,256}[^\s'"\[\]{}(),])?""")
QUOTING = re.compile(r"""[\[{(](?:['"\])]|np\.)|set\(\)""")
SCORE = re.compile(r" ?[(:=] ?(0?\.\d+|[\d.]+%)\)?")


class ColumnFacts:
    """One column of a sample, read in each of the ways that it might be meant."""

    def __init__(self, name: str, sample: SampleRows) -> None:
        self.name, self.sample, self.known = name, sample, sample.known
        self.column = sample.table[name]
        self.head = filled = [cell for cell in self.column[:HEAD].cells if not is_blank(cell)]
        self.is_blank = not filled and all(map(is_blank, self.column.cells))
        are_numbers = 2 * np.isfinite(Column(filled).flags()).sum() >= len(filled)
        self.numbers = self.column.flags() if are_numbers else None
        """The cells, if most are numbers or marks. The others are NaN."""
        self.vectors: tuple[Ints, Floats] | None = None
        """If the first cells hold several numbers each: how many, and the numbers end to end."""
        self.has_lists = False
        self.objects: list[dict[Any, Any]] = []
        """Those of the first cells that are objects, or lists of classes with scores."""
        if not are_numbers:
            self._look_inside(filled)

    def _look_inside(self, cells: list[Any]) -> None:
        plain, values = 0, []
        for cell in cells:
            with suppress(BadCell):  # It is a list with a fault, to be reported by its row.
                if isinstance(cell := structures.structured(cell), dict):
                    self.objects.append(cell)
                    cell = list(structures.given(cell).values())
                is_text = isinstance(cell, str) and cell not in self.known
                plain += bracketed(cell.strip()) is None if is_text else type(cell) is not list
                values.append(sets.numbers_in(cell))
        self.has_lists, (sizes, items) = 2 * plain < len(cells), Column.end_to_end(values)
        numbers = items.numbers() if self.has_lists or sizes.max(initial=0) > 1 else np.zeros(0)
        if np.isfinite(numbers).sum() > 0.9 * len(numbers):
            self.vectors = sizes, numbers

    @cached_property
    def values(self) -> Floats:
        """Every finite number, whether it fills a cell or stands in a list."""
        numbers = self.vectors[1] if self.vectors else self.numbers
        return np.zeros(0) if numbers is None else numbers[np.isfinite(numbers)]

    @cached_property
    def has_fractions(self) -> bool:
        """Whether the cells hold fractional numbers that are not the names of classes."""
        some = [] if self.objects else self.values[self.values % 1 > 0][:10].tolist()
        foreign = sum(loosely(str(number)) not in self.sample.loose for number in some)
        many = foreign > min(len(some) / 2, len(self.values) / 10)
        # `0,25` is a number with a decimal comma, though 0 is a class.
        texts = [cell for cell in self.head if type(cell) is str and "," in cell]
        parts = [part.strip() in self.known for text in texts for part in text.split(",")]
        return many and not (parts and sum(parts) >= 0.75 * len(parts))

    @cached_property
    def sets(self) -> list[tuple[str, ...]]:
        """What each cell lists, if that may be classes."""
        values, codes = self.column.distinct()
        is_prose = self.numbers is None and not self.has_lists and len(values) > 10 * HEAD
        glance = is_prose or names.declared_model(self.name)
        count = 0 if self.has_fractions else HEAD if glance else len(values)
        parsed = list(map(self._parse, values[:count]))
        return [parsed[code] if code < len(parsed) else () for code in codes.tolist()]

    @cached_property
    def sizes(self) -> set[int]:
        return set(map(len, self.sets))

    @cached_property
    def items(self) -> Counter[str]:
        return Counter(item for items in self.sets for item in items)

    @cached_property
    def known_share(self) -> float:
        # A column that differs from the labels in spelling alone is a model with a fault to report.
        known = sum(n for item, n in self.items.items() if loosely(item) in self.sample.loose)
        return known / max(self.items.total(), 1)

    @cached_property
    def coverage(self) -> float:
        return sum(map(tuple.__contains__, self.sets, self.sample.labels)) / len(self.sets)

    @property
    def has_every_class(self) -> bool:
        """Whether the cells are numbers or marks, and just those that the labels are."""
        return self.numbers is not None and set(self.items) == self.known

    @property
    def is_typed(self) -> bool:
        """Whether some cell is text in which no quotes say where a class ends."""
        return any(type(cell) is str and not QUOTING.match(cell) for cell in self.column.cells)

    @cached_property
    def is_mask(self) -> bool | None:
        return masks.is_mask(set(self.sets), self.known)

    def _parse(self, cell: Any) -> tuple[str, ...]:
        plain = tuple(map(str, cell)) if type(cell) is list else (str(cell),)
        if self.known.issuperset(plain) or (len(plain) == 1 and plain[0].isdecimal()):
            return plain
        try:
            items = [] if is_blank(cell) else sets.items_of(cell, self.known)
        except BadCell:
            # A set that cannot be read must be refused by its row, not put on display.
            return tuple(word for word in LOOSE_ITEM.findall(cell) if word in self.known)
        if items and isinstance(items[0], list):  # A mask with levels.
            items = [flag for item in items if isinstance(item, list) for flag in item]
        if not self.known.issuperset(found := tuple(map(str, items[: limits.MAX_CLASSES]))):
            found = tuple(name_if_class(item) or "" for item in items[: limits.MAX_CLASSES])
        parts = JOINT.split(SCORE.sub("", found[0])) if len(found) == 1 else ("",)
        return tuple(parts) if self.known >= {*parts} and found[0] not in self.known else found


def correlations(one: Floats, other: Floats) -> Floats:
    """Of each column with the same column of the other; 0 where either is constant."""
    one, other = np.nan_to_num(one).clip(-1e9, 1e9), other - other.mean(axis=0)
    spread = np.maximum(one.std(axis=0) * other.std(axis=0), 1e-12)
    return np.asarray(((one - one.mean(axis=0)) * other).mean(axis=0) / spread)
