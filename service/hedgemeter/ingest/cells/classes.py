"""The classes of one upload, and the name of the class in a cell."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from hedgemeter.class_names import NotAClass, class_name, is_number
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import BadCell, listed, quoted
from hedgemeter.ingest.table import Column

MOST_SPELLINGS = 8 * limits.MAX_CLASSES
# A printed list of one class, such as `['cat']` or `tensor([3])`.
LIST_OF_ONE = re.compile(
    r"""(?:\w+\()?\[(?:np\.\w+\()?(?:'([^'\\]+)'|"([^"\\]+)"|(-?[\d.]+|True|False))\)?\]\)?"""
)
IDLE_MARKS = re.compile(r"""[\s_'"\[\]\u200b\ufeff]|(?<=[^\W\d])-(?=[^\W\d])|[.,;]\Z""")


def name_in(cell: object, literally: bool = False) -> str:
    """The name of the class in a cell. Unless taken `literally`, `['cat']` stands for `cat`."""
    if type(cell) is list and len(cell) == 1:
        cell = cell[0]
    elif type(cell) is str and not literally and (item := LIST_OF_ONE.fullmatch(cell.strip())):
        cell = item[1] or item[2] or item[3]
    try:
        return class_name(cell)
    except NotAClass as error:
        raise BadCell(str(error)) from None


def name_if_class(cell: object) -> str | None:
    try:
        return name_in(cell)
    except BadCell:
        return None


@lru_cache(maxsize=MOST_SPELLINGS)
def loosely(name: str) -> str:
    """A form that all spellings of a name share. Single letters keep their case: `a` is not `A`."""
    if is_number(name := unicodedata.normalize("NFKC", name)):
        return str(float(name)) if "." in name else name
    return name if len(name) == 1 else IDLE_MARKS.sub("", name.casefold()) or name


def unordered(column: str) -> InvalidInput:
    problem = f"{quoted(column)} has a value for each class but does not say which is which."
    fix = "A rare class may be missing from the labels: list the names in their order (`classes`)."
    return InvalidInput(f"{problem} {fix}", "classes")


class ClassIndex:
    """The classes met so far, each with an index that never changes."""

    def __init__(self, declared: Sequence[Any] | None = None, known: Collection[str] = ()) -> None:
        self.known = known
        """The labels of the sample, which may not all have been met yet."""
        self._indices: dict[str, int] = {}
        self._by_value: dict[object, int] = {}
        """The cells met so far as they were written, to spare normalising them again."""
        self._by_spelling: dict[str, str] = {}
        self.source = ""
        """The parameter or column that has listed every class, if any."""
        self.assumed = ""
        """A column without class names, whose values are taken to be for the classes 0, 1, 2…"""
        self.look_like_lists = False
        """Whether some class has a name such as `[0, 5]`."""
        if declared is not None:
            self.add(declared, "classes", complete=True)
        self.declared = self.names or None
        """Every class, if the caller has listed them."""

    def __len__(self) -> int:
        return len(self._indices)

    def __contains__(self, value: object) -> bool:
        name = value if value in self._indices else name_if_class(value)
        return name in self._indices or name in self.known

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._indices)

    def by_position(self, column: str, count: int, labels: Collection[str]) -> list[int]:
        """The indices of the classes for `count` values that come without names."""
        if self.declared:
            return list(range(len(self)))
        numbers = [str(number) for number in range(min(count, limits.MAX_CLASSES + 1))]
        if {"0", str(count - 1)} <= set(labels) <= set(numbers):
            self.assumed = column
            return self.add(numbers, column, complete=True)
        raise unordered(column)

    def add(self, values: Iterable[Any], source: str, *, complete: bool) -> list[int]:
        """The indices of a list of different classes. After a `complete` one, no other is valid."""
        indices: dict[int, Any] = {}
        try:
            for value in values:
                if (index := self.index(value, literally=True)) in indices:
                    raise BadCell(f"{listed([indices[index], value])} are the same class.")
                indices[index] = value
            if not indices:
                raise BadCell("the list is empty. Name every class.")
        except BadCell as fault:
            raise InvalidInput(f"In {quoted(source)}, {fault}", source) from None
        self.source = self.source or (source if complete else "")
        return list(indices)

    def index(self, value: object, literally: bool = False) -> int:
        if isinstance(value, str) and value in self._by_value:
            return self._by_value[value]
        if (name := name_in(value, literally)) not in self._indices:
            if self.source:
                raise BadCell(self._unknown(name))
            if len(self) == limits.MAX_CLASSES:
                problem = f"is one class more than the limit of {limits.MAX_CLASSES:,}"
                raise BadCell(f"{quoted(name)} {problem}. Merge rare ones, if these are classes.")
            self._indices[name] = len(self)
            self._by_spelling.setdefault(loosely(name), name)
            self.look_like_lists |= name.startswith("[")
        if type(value) in (str, int, float) and len(self._by_value) < MOST_SPELLINGS:
            self._by_value[value] = self._indices[name]
        return self._indices[name]

    def indices(self, column: Column) -> Ints:
        if (found := column.looked_up(self._by_value)) is not None:
            return found
        indices, codes = column.converted(self.index)
        return np.array(indices, dtype=np.intp)[codes]

    def spelled_as(self, token: object) -> str | None:
        """The class that a token spells, however loosely. None if it can be no class."""
        if (name := name_if_class(token)) is None or name in self._indices:
            return name
        return self._by_spelling.get(loosely(name), None if self.declared else name)

    def placed(self, table: Floats, indices: list[int], missing: float) -> Floats:
        """Move each column to its class's index. Other classes get `missing`."""
        if indices == list(range(len(self))):
            return table
        wider = np.full((len(table), len(self)), missing)
        wider[:, indices] = table
        return wider

    def _unknown(self, name: str) -> str:
        problem = f"{quoted(name)} is not among the classes in {quoted(self.source)}"
        if name.isdecimal() and int(name) <= len(self):
            fix = "If it is a column index, replace indices with classes, as `classes_[i]` does."
        else:
            fix = "Correct it (an empty set is a blank cell), or list every class (`classes`)."
        return f"{problem} ({listed(self.names)}). {fix}"
