"""Make a rule hold floors on coverage, by conformal calibration.

The cheapest way to cover more is to reward each listed class in proportion to its probability: the
reward's slope is the floor's Lagrange multiplier. A row's conformity score is the least slope at
which its set holds its label, and the rule's slope is the conformal quantile of those scores, over
all rows or over one class's (Sadinle, Lei and Wasserman, 2019). Each row is judged with the
calibration that was fitted without it (cross-conformal prediction: Vovk, 2015).

The scores themselves are never needed. The quantile is the least slope at which few enough rows are
missed, and bisection finds it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.cheapest_sets import cheapest_sets
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints
from hedgemeter.elicitation.data.sample import Sample
from hedgemeter.elicitation.rule import Rewards, Rule
from hedgemeter.errors import InvalidInput

LEAST_SLOPE, MOST_SLOPE = 1e-9, 1e5
"""Slopes are in units of the dearest set's cost. A class that needs more is always listed."""
BISECTIONS = 16
MARGIN = 1.001
"""A slope is multiplied by this, so that rounding cannot uncover the row that set it."""
MOST_ROUNDS = 50
"""Under a limit on size, two classes can outbid each other for twenty rounds before both hold."""
SPARE_ERRORS = 0.25
"""Standard errors of coverage to spare, since cross-conformal quantiles are not quite exact."""


@dataclass(frozen=True, eq=False)
class Slopes:
    """The reward that each floor needs. Infinity means that only listing always is sure enough."""

    overall: float
    by_class: Floats

    def rewards(self, rule: Rule) -> Rewards | None:
        slopes, dearest = np.maximum(self.by_class, self.overall), _dearest(rule)
        if not slopes.any():
            return None
        always = np.isinf(slopes)
        # Under a limit on size, a class that is always listed must outbid every other reward.
        outbidding = 2 * (dearest + slopes[~always].max(initial=0))
        return Rewards(np.where(always, dearest, slopes), always * outbidding)

    def without(self, label: int | None) -> "Slopes":
        """These, less the floor of one class or the overall one."""
        if label is None:
            return replace(self, overall=0)
        others = np.arange(len(self.by_class)) != label
        return replace(self, by_class=np.where(others, self.by_class, 0))


def slopes_for(
    rule: Rule, sample: Sample, weights: Floats, overall: float, by_class: dict[int, float]
) -> Slopes:
    """The least slopes with which a rule, which has no rewards yet, holds the floors.

    `weights` are the sample's before any change of prevalence. A class's floor uses those.
    Raises `InvalidInput` if the limit on a set's size puts a floor out of reach.
    """
    slopes = Slopes(0.0, np.zeros(len(rule.classes)))
    # Rows that a classifier gives equal probabilities differ a little from fold to fold, but the
    # rule treats them alike. So the floors must also hold with the rule's own calibration.
    tables = sample.probabilities, rule.calibration(sample.raw)
    labels, runs = sample.labels, sample.run_lengths
    of_each = np.array([by_class.get(label, 0) for label in range(len(rule.classes))])
    of_classes = _Floors(of_each, labels, weights, runs)
    of_all = _Floors(np.array([overall]), np.zeros_like(labels), sample.weights, runs)

    def needed(floors: _Floors, present: Slopes) -> Floats:
        each = (_Coverage(rule, present, table, labels, floors is of_classes) for table in tables)
        return np.asarray(np.maximum(*map(floors.least_slopes, each)))

    # One floor's rewards can displace another's class, so slopes rise until every floor holds.
    for _ in range(MOST_ROUNDS):
        before = slopes
        slopes = replace(slopes, by_class=np.maximum(slopes.by_class, needed(of_classes, slopes)))
        slopes = replace(slopes, overall=max(slopes.overall, needed(of_all, slopes).item()))
        _check_room(rule, slopes)
        if slopes.overall == before.overall and (slopes.by_class == before.by_class).all():
            return slopes
    raise _out_of_reach(rule, "min_class_coverage" if by_class else "min_coverage")


class _Coverage(NamedTuple):
    """Which labelled rows a rule covers, if the slope of a row's own class or of all is raised."""

    rule: Rule
    slopes: Slopes
    probabilities: Floats
    labels: Ints
    of_own_class: bool

    def at(self, rows: Ints, slope: Floats | float) -> Bools:
        """Whether each of these rows is covered. Each may have a slope of its own."""
        rule, labels, table = self.rule, self.labels[rows], self.probabilities[rows].astype(float)
        present = self.slopes.rewards(rule) or Rewards(*np.zeros((2, len(rule.classes))))
        tried = np.reshape(slope, (-1, 1))
        if self.of_own_class:
            tried = tried * (labels[:, None] == np.arange(len(rule.classes)))
        rewards = table * np.maximum(tried, present.slope) + present.fixed
        masks = cheapest_sets(table, rule.costs, rule.max_set_size, rule.allow_empty, rewards)
        return np.asarray(masks[np.arange(len(rows)), labels])


class _Floors:
    """G floors, each on one group of a sample's rows. A floor of 0 asks nothing."""

    def __init__(self, floors: Floats, groups: Ints, weights: Floats, runs: Floats) -> None:
        self._rows = np.flatnonzero(floors[groups])
        self._groups, self._weights, self._count = groups, weights, len(floors)
        each = weights / runs
        self._unseen = weights - each
        """(n,) The weight of the other rows in each row's run."""
        totals = self._sum(weights, self._rows)
        # As in any conformal quantile, a new row counts as missed. It has the greatest weight.
        needed = floors * (totals + self._max(each, self._rows)) * (1 - 1e-12)
        self._allowed = totals - needed
        """(G,) The weight that may be missed."""
        variances = floors * (1 - floors) * self._sum(weights * each, self._rows)
        self._spare = SPARE_ERRORS * np.sqrt(variances)

    def least_slopes(self, coverage: _Coverage) -> Floats:
        """(G,) The slope at which each floor holds, by bisection. It is 0 if it holds already."""
        if not len(self._rows):
            return np.zeros(self._count)
        groups, dearest = self._groups, _dearest(coverage.rule)
        low, high = (np.full(self._count, slope * dearest) for slope in (LEAST_SLOPE, MOST_SLOPE))
        missed = self._rows[~coverage.at(self._rows, 0)]
        is_reached = coverage.at(missed, MOST_SLOPE * dearest)
        lost, undecided = missed[~is_reached], missed[is_reached]
        # Coverage to spare is given up if only listing the class always would provide it.
        target = np.maximum(self._allowed - self._spare, self._risk(lost))
        is_hopeless = self._risk(lost) > self._allowed
        is_short = (self._risk(missed) > target) & ~is_hopeless

        # The lost rows are missed at `high`. The undecided are covered there, and not at `low`.
        undecided = undecided[is_short[groups[undecided]]]
        for _ in range(BISECTIONS if len(undecided) else 0):
            middle = np.sqrt(low * high)
            is_covered = coverage.at(undecided, middle[groups[undecided]])
            holds = self._risk(np.append(lost, undecided[~is_covered])) <= target
            low, high = np.where(holds, low, middle), np.where(holds, middle, high)
            lost = np.append(lost, undecided[~is_covered & holds[groups[undecided]]])
            undecided = undecided[is_covered == holds[groups[undecided]]]
        return np.where(is_hopeless, np.inf, is_short * high * MARGIN)

    def _risk(self, missed: Ints) -> Floats:
        """(G,) The weight of these rows, and of one more run, part of which may be missed too."""
        return self._sum(self._weights, missed) + self._max(self._unseen, missed)

    def _sum(self, values: Floats, rows: Ints) -> Floats:
        return np.bincount(self._groups[rows], values[rows], self._count).astype(float)

    def _max(self, values: Floats, rows: Ints) -> Floats:
        greatest = np.zeros(self._count)
        np.maximum.at(greatest, self._groups[rows], values[rows])
        return greatest


def _dearest(rule: Rule) -> float:
    """A bound on what any set can cost."""
    costs = rule.costs
    worst = max(part.max() for part in (costs.miss, costs.confusion) if part is not None)
    errors = worst * max(costs.harm.max(), 1)
    groups = costs.grouping.further_group * len(rule.classes) if costs.grouping else 0
    return float(errors + costs.handling.max() + costs.alarms.sum() + groups) or 1.0


def _check_room(rule: Rule, slopes: Slopes) -> None:
    room = rule.max_set_size or len(rule.classes)
    if np.isinf(slopes.by_class).sum() > room:
        raise _out_of_reach(rule, "min_class_coverage")
    if np.isinf(slopes.overall) and room < len(rule.classes):
        raise _out_of_reach(rule, "min_coverage")


def _out_of_reach(rule: Rule, field: str) -> InvalidInput:
    limit = f" with at most {rule.max_set_size} in a set" if rule.max_set_size else ""
    return InvalidInput(
        f"On these rows, no rule{limit} is sure to reach {field}. Lower it, allow longer sets, or "
        "give more rows.",
        field,
    )
