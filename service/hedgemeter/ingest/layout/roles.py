"""The role of each column of an upload, and what has been found out on the way to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from hedgemeter.elicitation.data.predictions import Floats, Sets
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.cells.classes import ClassIndex
from hedgemeter.ingest.faults import as_list, listed
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.layout.evidence import ColumnFacts
from hedgemeter.ingest.layout.sample import SampleRows
from hedgemeter.ingest.table import Table
from hedgemeter.schemas.datasets import Notice

OPEN = "open"
"""The role of a column that the caller is asked about."""
MOST_NAMED = 50


class ModelReader(NamedTuple):
    """How to read a model or, from a mask with several confidence levels, one for each."""

    names: Sequence[str]
    columns: Sequence[str]
    read: Callable[[Table], list[Sets]]
    is_mask: bool = False
    levels: Sequence[float] = ()


class Layout:
    """Filled in step by step by the planner. After a refusal, it holds what was found by then."""

    sample: SampleRows
    classes: ClassIndex

    def __init__(self, hints: Hints) -> None:
        self.hints, self.label = hints, ""
        self.roles: dict[str, str] = {}
        self.evidence: dict[str, ColumnFacts] = {}
        self.patterns: dict[str, Sequence[str]] = {}
        """For a column that has its role together with others, how a parameter names them all."""
        self.chosen: list[str] | None = None
        """The only models, if the caller has named some or put some under `predictions`."""
        self.models: list[ModelReader] = []
        self.predicted: dict[str, list[tuple[str, ...]]] = {}
        """The sample's sets under each model, chosen or not, and its likeliest classes."""
        self.probabilities: Callable[[Table], Floats] | None = None
        self.chances: Floats | None = None
        """The sample's probabilities."""
        self.special: dict[str, str] = {}
        """The displayed columns that are an instance's `whole` display, `text` and `image`."""
        self.questions: list[tuple[list[str], str]] = []
        """The columns that the caller must decide on, and why."""
        self.doubts: list[InvalidInput] = []
        self.notices: list[Notice] = []
        self._reasons: dict[str, str] = {}

    def free(self) -> list[ColumnFacts]:
        """The columns that have no role yet."""
        return [seen for name, seen in self.evidence.items() if name not in self.roles]

    def having(self, role: str) -> list[str]:
        return [name for name, given in self.roles.items() if given == role]

    def is_chosen(self, column: str) -> bool:
        return column in (self.chosen or ())

    def naming(self, columns: Iterable[str]) -> str:
        """The value of a query parameter that names these columns."""
        return as_list({each: 1 for name in columns for each in self.patterns.get(name, [name])})

    def assign(self, columns: Iterable[str], role: str) -> None:
        self.roles |= dict.fromkeys(columns, role)

    def leave_out(self, columns: Sequence[str], reason: str) -> None:
        """Drop columns, with a warning. In `reason`, `{}` stands for their names in a query."""
        self.assign(columns, "ignored")
        self._reasons |= dict.fromkeys(columns, reason)

    def left_out(self) -> Iterator[Notice]:
        by_reason = defaultdict(list)
        for name in filter(self._reasons.__contains__, self.having("ignored")):
            by_reason[self._reasons[name]].append(name)
        for reason, columns in by_reason.items():
            explained = reason.replace("{}", self.naming(columns[:MOST_NAMED]))
            yield Notice("left_out", f"Left out: {listed(columns, MOST_NAMED)}. {explained}")

    @contextmanager
    def deferring(self) -> Iterator[None]:
        """Hold back a refusal, so that the other columns still get their roles for a preview."""
        try:
            yield
        except InvalidInput as doubt:
            self.doubts.append(doubt)
