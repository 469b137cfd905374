"""The set of least expected cost for each row of class probabilities. It needs only numpy.

Up to `FEW_CLASSES`, every set is tried. With more, a list grows from nothing, each time by the
class that saves most, and the cheapest list on the way is kept. That is exact if costs depend only
on the true class and the size, or if there are alarms and every harm is 1. Otherwise it is the
usual greedy answer to a problem that is NP-hard.

Of sets that cost the same, the smaller wins, and then the one with the earlier classes.
"""

from functools import cache
from itertools import combinations

import numpy as np

from hedgemeter.elicitation.costs import Costs, Grouping
from hedgemeter.elicitation.data.predictions import Bools, Floats, Sets

FEW_CLASSES = 8
BLOCK_CELLS = 1 << 16
"""Work goes in blocks that stay in the processor's cache."""
TIE_BREAK = 1e-12
"""A relative handicap for each class in a set, so that rounding error cannot decide a tie."""


def cheapest_sets(
    probabilities: Floats, costs: Costs, max_set_size: int | None = None, allow_empty: bool = True
) -> Bools:
    """(..., n, K) The mask of each row's cheapest set: for one person, or for each draw."""
    draws = costs if costs.miss.ndim > 1 else costs[None]
    rows, classes = probabilities.shape
    sizes = range(0 if allow_empty else 1, min(max_set_size or classes, classes) + 1)
    masks = np.empty((len(draws.miss), rows, classes), dtype=bool)
    width = classes
    if classes <= FEW_CLASSES:
        every_set = _every_set(classes, sizes)
        table = cost_table(draws, every_set) * (1 + TIE_BREAK * every_set.sum(axis=1))
        width = len(every_set)
    step = max(1, BLOCK_CELLS // (width * len(masks)))
    for start in range(0, rows, step):
        block = probabilities[start : start + step].astype(draws.miss.dtype, copy=False)
        if classes <= FEW_CLASSES:
            found = every_set[(block @ table).argmin(axis=-1)]
        elif costs.confusion is None and costs.triage is None:
            found = _by_ranking(block, draws, sizes)
        else:
            found = np.array([_by_steps(block, draws[n], sizes) for n in range(len(masks))])
        masks[:, start : start + step] = found
    return masks if draws is costs else masks[0]


def cost_table(costs: Costs, masks: Bools) -> Floats:
    """(..., K, S) What each of S sets costs, for each true class."""
    count, classes = masks.shape
    sets = Sets.from_mask(np.tile(masks, (classes, 1)))
    flat = costs.of_sets(np.arange(classes).repeat(count), sets)
    return flat.astype(costs.miss.dtype).reshape(*flat.shape[:-1], classes, count)


@cache
def _every_set(classes: int, sizes: range) -> Bools:
    members = (each for size in sizes for each in combinations(range(classes), size))
    return np.array([[label in each for label in range(classes)] for each in members])


def _by_ranking(probabilities: Floats, draws: Costs, sizes: range) -> Bools:
    """Without a table of confusions, the order in which a list grows is found by one sort."""
    # Rounding may have moved a row's total from 1, so all that is paid anyway is weighed by it.
    totals = probabilities.sum(axis=1, keepdims=True)
    stakes = probabilities * draws.miss[:, None]
    at_stake = stakes.sum(axis=-1, keepdims=True)
    fees = None if draws.alarm is None else (totals - probabilities) * draws.alarm[:, None]
    if draws.grouping:
        fees = np.zeros_like(stakes) if fees is None else fees
        savings, fees, priority = _in_groups(stakes, fees, totals, draws.grouping)
    else:
        savings, priority = stakes, stakes if fees is None else stakes - fees
    ranking = (np.abs(priority) * _handicap(priority) - priority).argsort()[..., : sizes[-1]]
    places = ranking + np.arange(0, stakes.size, stakes.shape[-1]).reshape(at_stake.shape)

    listed = slice(1, sizes[-1] + 1)
    left = np.maximum(at_stake - savings.take(places).cumsum(axis=-1), 0)
    expected = totals * draws.handling[:, None, listed] + left * draws.harm[:, None, listed]
    if fees is not None:
        expected += fees.take(places).cumsum(axis=-1)
    if draws.grouping:
        expected -= totals * draws.grouping.further_group[:, None, None]
    empty = totals * draws.handling[:, None, :1] + at_stake * draws.harm[:, None, :1]
    expected = np.concatenate([empty, expected], axis=-1)[..., sizes[0] :]
    chosen = sizes[0] + (expected + at_stake * _handicap(expected)).argmin(axis=-1)
    masks = np.zeros(stakes.shape, dtype=bool)
    masks.put(places[np.arange(sizes[-1]) < chosen[..., None]], True)
    return masks


def _in_groups(
    stakes: Floats, fees: Floats, totals: Floats, grouping: Grouping
) -> tuple[Floats, Floats, Floats]:
    """What each class saves and costs when it is listed, and how early that is.

    The best class of a group comes first. It pays for the group, and eases all its misses.
    """
    groups, within_group, further_group = grouping
    by_group = groups.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(groups[by_group], prepend=-1))

    def of_own_group(operation: np.ufunc, values: Floats) -> Floats:
        return np.asarray(operation.reduceat(values[..., by_group], starts, axis=-1)[..., groups])

    savings = stakes * within_group[:, None, None]
    gains = (savings - fees).astype(np.float64)
    gains -= (np.abs(gains) + TIE_BREAK) * _handicap(gains)
    first = gains == of_own_group(np.maximum, gains)
    eased = of_own_group(np.add, stakes - savings)
    entry = totals * further_group[:, None, None]
    of_first = of_own_group(np.maximum, gains) + eased - entry
    # No class is listed before its group's first. Those that gain more follow it at once.
    just_after = of_first - (np.abs(of_first) + TIE_BREAK) * 1e-8 * (1 + 1 / (1 + np.abs(gains)))
    priority = np.where(first, of_first, np.minimum(gains, just_after))
    return savings + first * eased, fees + first * entry, priority


def _handicap(values: Floats) -> Floats:
    return (TIE_BREAK * np.arange(values.shape[-1])).astype(values.dtype)


def _by_steps(probabilities: Floats, costs: Costs, sizes: range) -> Bools:
    """With a table of confusions, each step weighs every class that could be added."""
    count, classes = probabilities.shape
    totals = probabilities.sum(axis=1)
    alarms = (totals[:, None] - probabilities) * costs.alarms
    table = costs.confusions
    groups = costs.grouping.groups if costs.grouping else np.zeros(classes, dtype=int)
    further_group = costs.grouping.further_group if costs.grouping else 0
    best = np.zeros((count, classes), dtype=bool)
    least = probabilities @ cost_table(costs, best[:1])[:, 0] if sizes[0] == 0 else totals + np.inf
    # To a person who acts on the gravest class, the others only add work.
    longest = 1 if costs.triage and costs.triage.acts else sizes[-1]

    rows, listed, paid = np.arange(count), best.copy(), np.zeros(count)
    errors = probabilities @ table
    confusion = np.full((count, classes), np.inf, dtype=table.dtype)
    fees = alarms
    for size in range(1, longest + 1):
        prices = np.where(listed[rows], np.inf, errors + fees)
        added = (prices * (1 + _handicap(prices))).argmin(axis=1)
        at = np.arange(len(rows)), added
        listed[rows, added] = True
        paid[rows] += fees[at]
        expected = totals[rows] * costs.handling[size] + paid[rows] + errors[at] * costs.harm[size]
        better = expected * (1 + TIE_BREAK) < least[rows]
        best[rows[better]], least[rows[better]] = listed[rows[better]], expected[better]
        confusion[rows] = np.minimum(confusion[rows], table.T[added])

        lightest = costs.handling[size + 1 : longest + 1].min(initial=np.inf)
        rows = rows[totals[rows] * lightest + paid[rows] < least[rows]]
        if not len(rows):
            break
        errors = _errors_after_adding(probabilities[rows], confusion[rows], table)
        has_group = (listed[rows] @ (groups[:, None] == np.arange(groups.max() + 1)))[:, groups]
        fees = alarms[rows] + ~has_group * totals[rows, None] * further_group
    return best


def _errors_after_adding(probabilities: Floats, confusion: Floats, table: Floats) -> Floats:
    """(n, K) The expected confusion once each class is added, from that of each true class now."""
    errors = np.zeros_like(confusion)
    for label, row in enumerate(table):
        errors += probabilities[:, label, None] * np.minimum(confusion[:, label, None], row)
    return errors
