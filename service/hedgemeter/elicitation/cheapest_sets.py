"""The set of least expected cost for each row of class probabilities. It needs only numpy.

Up to `FEW_CLASSES`, every set is tried. With more, a list grows from nothing, each time by the
class that would save most if every harm were 1, and the cheapest list on the way is kept. That is
exact if costs depend only on the true class and the size, or if there are alarms and every harm is
1. Otherwise it is the usual greedy answer to a problem that is NP-hard.

Rule files are applied in other languages, so docs/integrating/rule-file.md specifies this search.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.elicitation.costs import Costs, Grouping
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints, Sets

FEW_CLASSES = 8
SHORT_LIST = 6
BLOCK_CELLS = 1 << 16
"""Work goes in blocks that stay in the processor's cache."""
TIE_BREAK = 1e-8
"""Listing class c of K costs this × (stake × (2 + c / 1000K) − the share of the stake that is c's).

A row's stake is its expected miss. So of two sets that cost the same, the smaller wins, then the
one that leaves less at stake, and then the one with the earlier classes, however a program rounds.
"""


def cheapest_sets(
    probabilities: Floats,
    costs: Costs,
    max_set_size: int | None = None,
    allow_empty: bool = True,
    rewards: Floats | None = None,
) -> Bools:
    """(..., n, K) The mask of each row's cheapest set: for one person, or for each draw.

    `rewards` is (n, K): what listing each class takes off a row's cost.
    """
    draws = costs if costs.miss.ndim > 1 else costs[None]
    rows, classes = probabilities.shape
    sizes = range(0 if allow_empty else 1, min(max_set_size or classes, classes) + 1)
    search = _search_for(draws, sizes, has_rewards=rewards is not None)
    masks = np.empty((len(draws.miss), rows, classes), dtype=bool)
    step = max(1, BLOCK_CELLS // (search.width * len(masks)))
    for start in range(0, rows, step):
        at = slice(start, start + step)
        block = probabilities[at].astype(draws.miss.dtype, copy=False)
        masks[:, at] = search(block, None if rewards is None else rewards[at])
    return masks if draws is costs else masks[0]


def cost_table(costs: Costs, masks: Bools) -> Floats:
    """(..., K, S) What each of S sets costs, for each true class."""
    count, classes = masks.shape
    sets = Sets.from_mask(np.tile(masks, (classes, 1)))
    flat = costs.of_sets(np.arange(classes).repeat(count), sets)
    return flat.astype(costs.miss.dtype).reshape(*flat.shape[:-1], classes, count)


def _search_for(draws: Costs, sizes: range, has_rewards: bool) -> "_SetSearch":
    classes = draws.miss.shape[-1]
    growing_is_exact = not draws.names_matter and not has_rewards
    if classes <= (FEW_CLASSES / 2 if growing_is_exact else FEW_CLASSES):
        return _EverySet(draws, sizes)
    if draws.confusion is not None or draws.triage:
        return _BySteps(draws, sizes)
    return _ShortListsFirst(draws, sizes) if len(draws.miss) == 1 else _by_sorting(draws, sizes)


def _by_sorting(draws: Costs, sizes: range) -> "_SetSearch":
    return _ByGroups(draws, sizes, draws.grouping) if draws.grouping else _ByRanking(draws, sizes)


class _SetSearch:
    """A way to find the sets of these sizes for D draws. All ways give the same sets."""

    def __init__(self, draws: Costs, sizes: range) -> None:
        self.draws, self.sizes = draws, sizes
        self.width = classes = draws.miss.shape[-1]
        """How many cells of work a row takes for each draw."""
        self.tie_breaks = np.linspace(2, 2.001, classes, endpoint=False, dtype=draws.miss.dtype)
        self.tie_breaks *= TIE_BREAK

    def __call__(self, probabilities: Floats, rewards: Floats | None) -> Bools:
        """(D, n, K)"""
        raise NotImplementedError

    def _totals(self, probabilities: Floats) -> tuple[Floats, Floats]:
        """Each row's total probability, (n, 1), and its expected miss, (D, n, 1).

        Rounding may have moved a total from 1. So a cost that is paid whatever the true class, such
        as handling, is multiplied by the total.
        """
        totals = np.einsum("nk->n", probabilities)
        return totals[:, None], (self.draws.miss @ probabilities.T)[..., None]

    def _fees(self, probabilities: Floats, rewards: Floats | None) -> Floats:
        """(D, n, K) What listing each class adds, whatever else is listed."""
        totals, at_stake = self._totals(probabilities)
        fees = probabilities * (-TIE_BREAK * self.draws.miss[:, None])
        # Without `out`, the product would not lie in memory as the probabilities do.
        fees += np.multiply(at_stake, self.tie_breaks, out=np.empty_like(fees))
        if self.draws.alarm is not None:
            fees += (totals - probabilities) * self.draws.alarm[:, None]
        if rewards is not None:
            fees -= rewards
        return fees


class _EverySet(_SetSearch):
    """With few classes, every set is priced."""

    def __init__(self, draws: Costs, sizes: range) -> None:
        super().__init__(draws, sizes)
        classes = range(self.width)
        members = (each for size in sizes for each in combinations(classes, size))
        self._sets = np.array([[label in each for label in classes] for each in members])
        tie_breaks = (self._sets @ self.tie_breaks - TIE_BREAK * self._sets.T).astype(
            draws.miss.dtype
        )
        self._table = cost_table(draws, self._sets) + draws.miss[..., None] * tie_breaks
        self.width = len(self._sets)

    def __call__(self, probabilities: Floats, rewards: Floats | None) -> Bools:
        expected = probabilities @ self._table
        if rewards is not None:
            expected -= rewards @ self._sets.T
        return np.asarray(self._sets.take(expected.argmin(axis=-1), axis=0))


class _ByRanking(_SetSearch):
    """Without a table of confusions, the order in which a list grows is found by one sort."""

    def __call__(self, probabilities: Floats, rewards: Floats | None) -> Bools:
        savings, fees, turns = self._steps(probabilities, self._fees(probabilities, rewards))
        places = turns.argsort()[..., : self.sizes[-1]] + _row_starts(turns)
        paid = _running_totals(fees.take(places))
        if grouping := self.draws.grouping:
            paid -= self._totals(probabilities)[0] * grouping.further_group[:, None, None]
        sizes = self._cheapest_sizes(probabilities, savings.take(places), paid)
        masks = np.zeros(turns.shape, dtype=bool)
        masks.put(places[np.arange(self.sizes[-1]) < sizes], True)
        return masks

    def _steps(self, probabilities: Floats, fees: Floats) -> tuple[Floats, Floats, Floats]:
        """What each class saves and costs when it is listed, and a number that sorts by turn."""
        stakes = probabilities * self.draws.miss[:, None]
        return stakes, fees, fees - stakes

    def _cheapest_sizes(self, probabilities: Floats, savings: Floats, fees: Floats) -> Floats:
        """(D, n, 1) The best size for a list, from each step's saving and the fees paid so far."""
        totals, at_stake = self._totals(probabilities)
        handling, harm = (
            part[:, None, : self.sizes.stop] for part in (self.draws.handling, self.draws.harm)
        )
        expected = np.subtract(at_stake, _running_totals(savings))
        expected *= harm[..., 1:]
        expected += fees
        expected += totals * handling[..., 1:]
        sizes = expected.argmin(axis=-1, keepdims=True)
        if self.sizes.start:
            return np.asarray(sizes + 1)
        empty = totals * handling[..., :1] + at_stake * harm[..., :1]
        return np.where(empty <= np.take_along_axis(expected, sizes, -1), 0, sizes + 1)


class _ByGroups(_ByRanking):
    """With groups, the first class that is listed from a group differs from the others.

    It costs `further_group`, and it cuts the misses of its whole group to `within_group`.
    """

    def __init__(self, draws: Costs, sizes: range, grouping: Grouping) -> None:
        super().__init__(draws, sizes)
        self._groups = grouping.groups
        self._within, self._further = (price[:, None, None] for price in grouping[1:])
        self._belongs = grouping.belongs.astype(draws.miss.dtype)
        self._members = [np.flatnonzero(column) for column in self._belongs.T]

    def _steps(self, probabilities: Floats, fees: Floats) -> tuple[Floats, Floats, Floats]:
        stakes = probabilities * self.draws.miss[:, None]
        entry = self._totals(probabilities)[0] * self._further
        savings, eased = stakes * self._within, (stakes @ self._belongs) * (1 - self._within)
        prices = np.subtract(fees, savings, dtype=np.float64)
        best = [each[prices.take(each, -1).argmin(-1)] for each in self._members]
        firsts = np.stack(best, axis=-1) + _row_starts(prices)
        least = prices.take(firsts)
        of_first = least - eased + entry
        # No class is listed before its group's first. Those that gain more follow it at once.
        just_after = of_first + 1e-15 * np.abs(of_first) - 1e-9 * least
        turns = np.maximum(prices, just_after.take(self._groups, -1) + 1e-9 * prices)
        turns.put(firsts, of_first)
        savings.put(firsts, savings.take(firsts) + eased)
        fees.put(firsts, fees.take(firsts) + entry)
        return savings, fees, turns


class _ShortListsFirst(_SetSearch):
    """For one person, a few steps find most rows' lists. Only the other rows are sorted.

    Its arrays are (K, n), because numpy is slow along a short last axis.
    """

    def __init__(self, draws: Costs, sizes: range) -> None:
        super().__init__(draws, sizes)
        self._costs = draws[0]

    def __call__(self, probabilities: Floats, rewards: Floats | None) -> Bools:
        costs, probabilities = self._costs, np.asfortranarray(probabilities)
        totals, at_stake = (part.ravel() for part in self._totals(probabilities))
        fees = np.ascontiguousarray(self._fees(probabilities, rewards)[0].T)
        refunds = 0 if rewards is None else np.minimum(fees, 0).sum(axis=0)
        least = totals * costs.handling[0] + at_stake * costs.harm[0]
        least += np.inf if self.sizes.start else 0
        sizes, places = np.zeros(len(totals), dtype=np.int8), []
        steps = self._steps(probabilities.T * costs.miss[:, None], fees, totals)
        for size in range(1, SHORT_LIST + 1):
            added, saved, paid = next(steps)
            places.append(added)
            expected = totals * costs.handling[size] + (at_stake - saved) * costs.harm[size] + paid
            np.maximum(sizes, (expected < least) * np.int8(size), out=sizes)
            np.minimum(least, expected, out=least)
            # A longer list costs at least its handling and the fees so far, less any rewards.
            lightest = costs.handling[size + 1 : self.sizes.stop].min(initial=np.inf)
            may_grow = totals * lightest + paid + refunds < least
            if not may_grow.any():
                break
        masks = np.zeros(fees.shape, dtype=bool)
        _put(masks, np.array(places), np.arange(len(places), dtype=np.int8)[:, None] < sizes)
        if len(rows := np.flatnonzero(may_grow)):
            of_rows = None if rewards is None else rewards[rows]
            masks.T[rows] = self._sorting(probabilities[rows], of_rows)[0]
        return masks.T[None]

    def _steps(
        self, stakes: Floats, fees: Floats, totals: Floats
    ) -> Iterator[tuple[Ints, Floats, Floats]]:
        """For each step: the flat index of each class added, and the savings and fees so far."""
        count = len(totals)
        rows, saved, paid = np.arange(count), np.zeros(count), np.zeros(count)
        if grouping := self._costs.grouping:
            groups, within_group, further_group = grouping
            # A matrix product would wake BLAS's threads, which costs more than the sum does.
            by_group = np.bincount((groups[:, None] * count + rows).ravel(), stakes.ravel())
            eased = by_group.reshape(-1, count) * (1 - within_group)
            entry_prices = totals * further_group - eased
            paid -= totals * further_group
            stakes *= within_group
        prices = fees - stakes
        while True:
            added = _first_least(prices + entry_prices.take(groups, 0) if grouping else prices)
            places = added * count + rows
            saved += stakes.take(places)
            paid += fees.take(places)
            _put(prices, places, np.inf)
            if grouping:
                entered = groups.take(added) * count + rows
                saved += (ease := eased.take(entered))
                paid += entry_prices.take(entered) + ease
                _put(entry_prices, entered, 0)
                _put(eased, entered, 0)
            yield places, saved, paid

    @cached_property
    def _sorting(self) -> _SetSearch:
        return _by_sorting(self.draws, self.sizes)


class _BySteps(_SetSearch):
    """With a table of confusions, each step weighs every class that could be added."""

    def __call__(self, probabilities: Floats, rewards: Floats | None) -> Bools:
        fees = self._fees(probabilities, rewards)
        return np.array(
            [self._grow(probabilities, each, self.draws[n]) for n, each in enumerate(fees)]
        )

    def _grow(self, probabilities: Floats, fees: Floats, costs: Costs) -> Bools:
        count, classes = probabilities.shape
        totals, table = np.einsum("nk->n", probabilities), costs.confusions
        gravity = costs.triage.gravity if costs.triage and costs.triage.acts else None
        harm = costs.harm if gravity is None else np.ones_like(costs.harm)
        best = np.zeros((count, classes), dtype=bool)
        least = probabilities @ cost_table(costs, best[:1])[:, 0]
        least += np.inf if self.sizes.start else 0
        of_singles = probabilities @ table
        # A longer list costs at least its handling, the fees paid so far, and this bound.
        bound = np.einsum("nk->n", np.minimum(fees, 0))
        if gravity is not None:
            bound += of_singles.min(axis=1)

        rows, listed, paid = np.arange(count), best.copy(), np.zeros(count)
        errors: Floats = of_singles
        entered = fees
        confusions: Floats = np.broadcast_to(np.inf, listed.shape)
        for size in range(1, self.sizes.stop):
            added = np.where(listed, np.inf, errors + entered).argmin(axis=1)
            at = np.arange(len(rows)), added
            listed[at] = True
            paid += entered[at]
            expected = totals[rows] * costs.handling[size] + paid + errors[at] * harm[size]
            better = expected < least[rows]
            best[rows[better]], least[rows[better]] = listed[better], expected[better]

            lightest = costs.handling[size + 1 : self.sizes.stop].min(initial=np.inf)
            going = np.flatnonzero(totals[rows] * lightest + paid + bound[rows] < least[rows])
            if not len(going):
                break
            rows, listed, paid, added = rows[going], listed[going], paid[going], added[going]
            if gravity is None:
                confusions = np.minimum(confusions[going], table.T[added], dtype=table.dtype)
                errors = _errors_after_adding(probabilities[rows], confusions, table)
            else:
                gravest = np.where(listed, gravity, -1).argmax(axis=1, keepdims=True)
                acted_on = np.where(gravity > gravity[gravest], np.arange(classes), gravest)
                errors = np.take_along_axis(of_singles[rows], acted_on, 1)
            entered = fees[rows]
            if grouping := costs.grouping:
                is_new = (listed @ grouping.belongs == 0).take(grouping.groups, 1)
                entered = entered + is_new * totals[rows, None] * grouping.further_group
        return best


def _errors_after_adding(probabilities: Floats, confusions: Floats, table: Floats) -> Floats:
    """(n, K) The expected confusion with each class added. `confusions` are each row's so far."""
    stakes = probabilities * confusions
    # In most rows of a typed table every wrong class costs the same, so only the true one helps.
    uneven = np.flatnonzero(np.count_nonzero(table < table.max(axis=1, keepdims=True), axis=1) > 1)
    stakes[:, uneven] = 0
    errors = (np.einsum("nk->n", stakes) - stakes.T).copy()
    chances, confusions = probabilities.T[uneven], confusions.T[uneven]
    for chance, confusion, row in zip(chances, confusions, table[uneven], strict=True):
        errors += np.minimum(confusion, row[:, None]) * chance
    return np.asarray(errors.T)


def _first_least(values: Floats) -> Ints:
    """`argmin` along the first axis, where numpy's own is slow."""
    countdown = np.arange(len(values), 0, -1, dtype=np.min_scalar_type(len(values)))[:, None]
    return np.asarray(
        len(values) - ((values == values.min(axis=0)) * countdown).max(axis=0).astype(np.intp)
    )


def _put(array: Floats | Bools, places: Ints, values: ArrayLike) -> None:
    """`put` for an array that lies row by row in memory, where numpy's own is slow."""
    array.reshape(-1, copy=False)[places] = values


def _row_starts(values: Floats) -> Ints:
    """(D, n, 1) The flat index at which each row of a (D, n, K) array starts."""
    return np.arange(0, values.size, values.shape[-1]).reshape(*values.shape[:-1], 1)


def _running_totals(values: Floats) -> Floats:
    """Along the last axis. numpy's cumsum is slow on short ones, where a product is not."""
    if (length := values.shape[-1]) > 32:
        return np.asarray(values.cumsum(axis=-1))
    return np.asarray(np.ascontiguousarray(values) @ np.tri(length, dtype=values.dtype).T.copy())
