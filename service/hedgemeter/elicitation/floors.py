"""Make a rule hold floors on coverage, by conformal calibration.

The cheapest way to cover more is to reward each listed class in proportion to its probability: the
reward's slope is the floor's Lagrange multiplier. A row's conformity score is the least slope at
which its set holds its label, and the rule's slope is the conformal quantile of those scores, over
all rows or over one class's (Sadinle, Lei and Wasserman, 2019). Each row is scored with the
calibration that was fitted without it (cross-conformal prediction: Vovk, 2015).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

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
    floored, runs = np.flatnonzero(np.isin(sample.labels, list(by_class))), sample.run_lengths

    def scores(rows: Ints, of_own_class: bool) -> Iterator[Floats]:
        for table in tables:
            yield _scores(
                rule, slopes, table[rows].astype(float), sample.labels[rows], of_own_class
            )

    # One floor's rewards can displace another's class, so slopes rise until every floor holds.
    for _ in range(MOST_ROUNDS):
        before, raised, labels = slopes, slopes.by_class.copy(), sample.labels[floored]
        for found in scores(floored, of_own_class=True):
            for label, floor in by_class.items():
                own = floored[labels == label]
                needed = _quantile(found[labels == label], weights[own], runs[own], floor)
                raised[label] = max(raised[label], needed)
        slopes = replace(slopes, by_class=raised)
        if overall:
            every = scores(np.arange(len(weights)), of_own_class=False)
            needed = max(_quantile(found, sample.weights, runs, overall) for found in every)
            slopes = replace(slopes, overall=max(slopes.overall, needed))
        _check_room(rule, slopes)
        if slopes.overall == before.overall and (slopes.by_class == before.by_class).all():
            return slopes
    raise _out_of_reach(rule, "min_class_coverage" if by_class else "min_coverage")


def _scores(
    rule: Rule, slopes: Slopes, probabilities: Floats, labels: Ints, of_own_class: bool
) -> Floats:
    """(n,) The least slope, of its own class or of all, at which each row's label is listed.

    It is 0 for a row that `slopes` cover already.
    """
    present = slopes.rewards(rule) or Rewards(*np.zeros((2, len(rule.classes))))

    def is_covered(rows: Ints, slope: Floats | float) -> Bools:
        tried = np.reshape(slope, (-1, 1))
        if of_own_class:
            tried = tried * (labels[rows, None] == np.arange(len(rule.classes)))
        table = probabilities[rows]
        rewards = table * np.maximum(tried, present.slope) + present.fixed
        masks = cheapest_sets(table, rule.costs, rule.max_set_size, rule.allow_empty, rewards)
        return np.asarray(masks[np.arange(len(rows)), labels[rows]])

    scores, dearest = np.zeros(len(labels)), _dearest(rule)
    rows = np.flatnonzero(~is_covered(np.arange(len(labels)), 0))
    scores[rows] = np.inf
    rows = rows[is_covered(rows, MOST_SLOPE * dearest)]
    low, high = (np.full(len(rows), slope * dearest) for slope in (LEAST_SLOPE, MOST_SLOPE))
    for _ in range(BISECTIONS if len(rows) else 0):
        middle = np.sqrt(low * high)
        covered = is_covered(rows, middle)
        low, high = np.where(covered, low, middle), np.where(covered, middle, high)
    scores[rows] = high * MARGIN
    return scores


def _quantile(scores: Floats, weights: Floats, runs: Floats, floor: float) -> float:
    """The weighted conformal quantile of all the rows in the sample's runs.

    A new row counts as missed, with the greatest weight that one of those has. So do the other rows
    of the run that sets the quantile, since their scores may be higher than the one that is known.
    """
    order, each = np.lexsort((-runs, scores)), weights / runs
    total, covered = weights.sum() + each.max(), weights[order].cumsum() - (weights - each)[order]
    spare = SPARE_ERRORS * np.sqrt(floor * (1 - floor) * (weights @ each))
    needed = floor * total * (1 - 1e-12)
    least, ample = covered.searchsorted([needed, needed + spare])
    # Coverage to spare is given up if only listing the class always would provide it.
    place = max(least, min(ample, np.isfinite(scores).sum() - 1))
    return float(np.append(scores[order], np.inf)[place])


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
