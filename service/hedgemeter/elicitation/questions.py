"""What a respondent is shown, and what an answer says about their costs."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from hedgemeter.elicitation.data.examples import Example
from hedgemeter.elicitation.paper import kinds
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN, lines
from hedgemeter.schemas.common import Choice as Choice
from hedgemeter.schemas.questions import Situation

RateKind = Literal["miss", "alarm", "empty", "relative_miss", "relative_alarm", "relative_empty"]
"""The first three are counted in right pairs, and the relative ones in ordinary misses."""


class Cell(NamedTuple):
    """What a prediction's cost depends on: its size, whether it is right, and its wrong classes."""

    size: int
    held: bool
    """Whether the set holds the true class."""
    named: tuple[int, ...] = ()
    """Its wrong classes. Stored format 2 did not keep them."""

    @property
    def has_names(self) -> bool:
        return len(self.named) == self.size - self.held


RIGHT = Cell(1, held=True)


class Rows(NamedTuple):
    """Some instances that all have one true class, one cell on side a, and one on side b."""

    cases: int
    label: int | None
    """The true class. Stored format 2 has None if both sides hold it."""
    a: Cell
    b: Cell


Trade = tuple[Rows, ...]


def mirrored(trade: Trade) -> Trade:
    return tuple(Rows(cases, label, b, a) for cases, label, a, b in trade)


class Evidence(NamedTuple):
    """An answer, with all that is needed to weigh it under any costs."""

    trade: Trade
    choice: Choice


class Concerns(NamedTuple):
    """What a person ticked in the opening: the classes that are grave to miss, and dear to name."""

    grave: tuple[str, ...]
    alarms: tuple[str, ...]


class Correction(NamedTuple):
    """A rate as the person typed it. With no estimate, it withdraws an earlier one."""

    kind: RateKind
    label: str | None
    estimate: float | None


class Gap(NamedTuple):
    """Side a's total utility less side b's, as a line in θ, in units of 1/`kinds.UNIT`."""

    intercept: int
    slope: int
    cases: int
    """On how many instances the sides differ."""

    @classmethod
    def of(cls, counts: Mapping[int, int]) -> Self:
        """The gap over so many instances of each kind."""
        intercept = slope = 0
        for kind, count in counts.items():
            intercept += count * kinds.INTERCEPT.item(kind)
            slope += count * kinds.SLOPE.item(kind)
        return cls(intercept, slope, sum(counts.values()))

    @classmethod
    def of_trade(cls, trade: Sequence[Rows]) -> Self:
        """The gap under the paper's utility. It is rounded if a set has over five classes."""
        cases = np.array([rows.cases for rows in trade])
        outcomes = np.array([[cell.size * cell.held for cell in (a, b)] for *_, a, b in trade])
        intercept, slope = (
            round(cases @ part @ (kinds.UNIT, -kinds.UNIT)) for part in lines(outcomes)
        )
        return cls(intercept, slope, int(cases.sum()))

    @property
    def threshold(self) -> float | None:
        """The θ at which the sides are equally good. None if one is better throughout.

        It is one correctly rounded division, so equal fractions give equal floats.
        """
        root = -self.intercept / self.slope if self.slope else 0
        return root if THETA_MIN < root < THETA_MAX else None

    @property
    def bluntness(self) -> float:
        """How far the threshold seems to move when each instance is misjudged by one unit."""
        return math.sqrt(self.cases) * kinds.UNIT / abs(self.slope)

    @property
    def cautious_side(self) -> Choice:
        """The side that is better for a high θ."""
        return "a" if self.intercept + THETA_MAX * self.slope > 0 else "b"


class Tally(NamedTuple):
    """How many hypothetical cases get a set of this size, with or without the true class."""

    size: int
    correct: bool
    cases: int


@dataclass(frozen=True, slots=True)
class Batch:
    """Two sides to compare: a trade or two models on real examples, or a hypothetical scenario."""

    gap: Gap
    models: tuple[int, int] | None = None
    examples: tuple[int, ...] = ()
    scenario: tuple[tuple[Tally, ...], tuple[Tally, ...]] | None = None
    trade: Trade = ()
    """The cells of the examples, in order. This and `forecast` are only for `flexible`."""
    forecast: tuple[float, float, float] | None = None
    """The chances of a, b and "close", as they seemed when it was asked."""

    @property
    def is_check(self) -> bool:
        """Whether one side is plainly better, so that the answer shows only attention."""
        return self.gap.threshold is None

    def sets(self, examples: Sequence[Example]) -> list[list[tuple[int, ...]]]:
        """The set of each side, for each of the batch's examples."""
        if self.models:
            return [[each.sets[model] or () for model in self.models] for each in examples]
        cells = (rows[2:] for rows in self.trade for _ in range(rows.cases))
        return [
            [(example.label,) * cell.held + cell.named for cell in sides]
            for example, sides in zip(examples, cells, strict=True)
        ]

    def mirrored(self) -> "Batch":
        """The same batch with sides a and b swapped."""
        return Batch(
            Gap(-self.gap.intercept, -self.gap.slope, self.gap.cases),
            self.models and (self.models[1], self.models[0]),
            self.examples,
            self.scenario and (self.scenario[1], self.scenario[0]),
            mirrored(self.trade),
            self.forecast and (self.forecast[1], self.forecast[0], self.forecast[2]),
        )


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    batch: Batch


class Answer(NamedTuple):
    batch: Batch
    choice: Choice


def evidence_of(answers: Sequence[Answer]) -> list[Evidence]:
    """Each answer with its trade. Answers under the paper's utility have none, and are left out."""
    return [Evidence(batch.trade, choice) for batch, choice in answers if batch.trade]


def situation(label: Hashable, a: Collection[Hashable], b: Collection[Hashable]) -> Situation:
    """How two predictions for one instance relate, as one of the paper's five situations.

    People agree on which is better in `right_and_wrong`, and can weigh `right_nested` easily. The
    paper calls those two clear.
    """
    if (label in a) != (label in b):
        return "right_and_wrong"
    nested = len({*a, *b}) == max(len(a), len(b))
    if label in a:
        return "right_nested" if nested else "right_not_nested"
    return "wrong_nested" if nested else "wrong_not_nested"
