"""What predictions cost a person. When the true class is y, a set S of k classes costs

    handling(k) + Σ alarm(c), over the wrong classes c in S
                + further_group × (the number of groups in S, less one)
                + (y is not in S) × harm(k) × the least confusion(y, c), over c in S

For a person who acts on the gravest class listed, the last line is confusion(y, that class), and
an empty set counts as the gravest of all. This module needs only numpy.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.class_names import class_name
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints, Sets
from hedgemeter.elicitation.paper.utility import ROUNDING, THETA_MAX, THETA_MIN, worth
from hedgemeter.errors import InvalidInput

MAX_COST = 1e9
MAX_EXCESS = 1000.0
"""Stands for any greater excess, such as the infinite one over a model that costs nothing."""
NO_COST = 1e-15
CLASSES_NAMED = 10
BLOCK_CELLS = 1 << 22
"""The most outcomes × draws that a ledger prices at once."""


class Theta(NamedTuple):
    """The paper's θ for some costs: one value, or one for each draw."""

    value: Floats
    clipped: Bools
    """Whether the costs lie beyond [1, 3], so that `value` is only the nearer end."""


class Grouping(NamedTuple):
    """What the groups of the classes mean to a person."""

    groups: Ints
    """(K,) The group of each class, from 0."""
    within_group: Floats
    """(...) The share of a miss that is left when a class of the true group is listed."""
    further_group: Floats
    """(...) The handling that each group after the first adds to a list."""

    @property
    def belongs(self) -> Floats:
        """(K, G) 1 where the class is in the group, and otherwise 0."""
        return np.eye(self.groups.max() + 1, dtype=np.float32)[self.groups]


class Triage(NamedTuple):
    """Whether a person acts on the gravest class that is listed."""

    gravity: Ints
    """(K,) The place of each class in the order from mild to grave."""
    acts: Bools
    """(...)"""


@dataclass(frozen=True, eq=False)
class LabelledSets:
    """n predicted sets with their true classes, and what costs need to know of them."""

    labels: Ints
    sets: Sets

    @cached_property
    def owners(self) -> Ints:
        """The row of each of `sets.members`."""
        return np.repeat(np.arange(len(self.labels)), self.sets.sizes)

    @cached_property
    def wrong(self) -> Bools:
        """Whether each of `sets.members` is a wrong class."""
        return np.asarray(self.sets.members != self.labels[self.owners])

    @cached_property
    def held(self) -> Bools:
        return self._any(~self.wrong)

    def lists_own_group(self, groups: Ints) -> Bools:
        return self._any(groups[self.sets.members] == groups[self.labels][self.owners])

    def further_groups(self, groups: Ints) -> Ints:
        count = groups.max() + 1
        listed = np.unique(self.owners * count + groups[self.sets.members])
        return (np.bincount(listed // count, minlength=len(self.labels)) - 1).clip(0)

    def gravest(self, gravity: Ints) -> Ints:
        """The class that is acted on."""
        places = self.reduce(np.maximum, gravity[self.sets.members], len(gravity) - 1)
        return np.asarray(gravity.argsort()[places])

    def least_confusions(self, table: Floats, of_empty: Floats) -> Floats:
        """(n, ...) Of each set that misses. `table` is by named class, and then by true class.

        It takes one place of every set at a time, which needs far less memory than all at once.
        """
        sizes, members = self.sets.sizes, self.sets.members
        least, starts = of_empty.astype(table.dtype, order="C"), sizes.cumsum() - sizes
        rows = np.flatnonzero(~self.held)
        for place in range(sizes[rows].max(initial=0)):
            rows = rows[sizes[rows] > place]
            confusions = table[members[starts[rows] + place], self.labels[rows]]
            least[rows] = np.minimum(confusions, least[rows]) if place else confusions
        return least

    def reduce(self, operation: np.ufunc, values: Any, of_empty: Any) -> Any:
        """(n, ...) Combine, set by set, the values that are given for each of `sets.members`."""
        sizes = self.sets.sizes
        result = np.empty((len(sizes), *values.shape[1:]), values.dtype)
        result[:] = of_empty
        result[sizes > 0] = operation.reduceat(values, (sizes.cumsum() - sizes)[sizes > 0])
        return result

    def select(self, rows: Ints) -> "LabelledSets":
        return LabelledSets(self.labels[rows], self.sets.select(rows))

    def _any(self, of_members: Bools) -> Bools:
        return np.bincount(self.owners[of_members], minlength=len(self.labels)) > 0


@dataclass(frozen=True, eq=False)
class Costs:
    """One person's costs over K classes or, with a leading axis, many draws of them.

    A part that is None costs nothing extra.
    """

    miss: Floats
    """(..., K) What a single wrong answer costs, by true class. An ordinary miss costs 1."""
    handling: Floats
    """(..., K + 1) The work of dealing with a set, right or wrong, by size. 0 for one class."""
    harm: Floats
    """(..., K + 1) The share of a miss that a wrong set still does, by size. 1 for one class."""
    alarm: Floats | None = None
    """(..., K) What it costs to name each class without cause."""
    confusion: Floats | None = None
    """(..., K, K) By true class and then named class. If it is None, `confusions` gives it."""
    grouping: Grouping | None = None
    triage: Triage | None = None

    @classmethod
    def paper(cls, theta: ArrayLike, classes: int) -> Self:
        """The costs that are 1 less the paper's utility. An array of θ gives as many draws."""
        thetas = np.asarray(theta, dtype=np.float64)[..., None]
        harm = worth(np.arange(classes + 1).clip(1), thetas)
        return cls(np.ones((*thetas.shape[:-1], classes)), 1 - harm, harm)

    @classmethod
    def stacked(cls, people: Sequence["Costs"]) -> Self:
        """Several people's costs, as draws. Those who have groups or an order share the first's."""
        stack = cls(
            np.array([each.miss for each in people]),
            np.array([each.handling for each in people]),
            np.array([each.harm for each in people]),
        )
        parts: dict[str, Any] = {}
        if any(each.alarm is not None for each in people):
            parts["alarm"] = np.array([each.alarms for each in people])
        if any(each.confusion is not None for each in people):
            parts["confusion"] = np.array([each.confusions for each in people])
        if grouping := next((each.grouping for each in people if each.grouping), None):
            prices = [each.grouping[1:] if each.grouping else (1.0, 0.0) for each in people]
            parts["grouping"] = Grouping(grouping.groups, *np.array(prices).T)
        if triage := next((each.triage for each in people if each.triage), None):
            acts = [bool(each.triage and each.triage.acts) for each in people]
            parts["triage"] = Triage(triage.gravity, np.array(acts))
        return replace(stack, **parts)

    def __getitem__(self, draws: Any) -> "Costs":
        """Index the draws. `costs[None]` makes one person's costs a single draw."""

        def pick(part: Any) -> Any:
            return np.asarray(part)[draws]

        return self._with(pick, pick, pick)

    def scaled(self, factors: ArrayLike) -> "Costs":
        """The same preferences in another unit. Draws may each have a factor of their own."""
        return self._with(lambda amount: (amount.T * factors).T, np.asarray, np.asarray)

    def pooled(self, weights: Floats) -> "Costs":
        """The weighted mean of draws. It acts on the gravest class if most of them do.

        A share of a miss, such as a harm, is also weighted by how much the draw's misses cost.
        """
        stakes = weights * self.miss.mean(axis=-1) + NO_COST
        return self._with(
            lambda amount: np.tensordot(weights / weights.sum(), amount, 1),
            lambda share: np.tensordot(stakes / stakes.sum(), share, 1),
            lambda flag: np.asarray(weights @ flag > weights.sum() / 2),
        )

    @property
    def names_matter(self) -> bool:
        """Whether the cost of a set depends on more than its size and whether it is right."""
        return any(p is not None for p in (self.alarm, self.confusion, self.grouping, self.triage))

    @property
    def alarms(self) -> Floats:
        """(..., K) The alarms, also where there are none."""
        return np.zeros_like(self.miss) if self.alarm is None else self.alarm

    @cached_property
    def confusions(self) -> Floats:
        """(..., K, K) The whole table of confusions, with a diagonal of 0."""
        if self.confusion is not None:
            return self.confusion
        table = self.miss[..., None] * ~np.eye(self.miss.shape[-1], dtype=bool)
        if self.grouping:
            groups, within_group, _ = self.grouping
            table = table * np.where(groups[:, None] == groups, within_group[..., None, None], 1)
        return np.asarray(table)

    @cached_property
    def ordinary_miss(self) -> Floats:
        """(...) The lower median of the classes' misses."""
        return np.sort(self.miss)[..., (self.miss.shape[-1] - 1) // 2]

    @property
    def theta(self) -> Theta:
        """The paper's θ: 3 − 4 × the mean cost of a right pair, counted in ordinary misses.

        Every pair of a true class and a wrong one is taken to be equally likely.
        """
        classes = self.miss.shape[-1]
        pair, pairs = self.handling[..., min(2, classes)], classes * (classes - 1)
        if self.alarm is not None and pairs:
            pair = pair + self.alarm.mean(axis=-1)
        if self.grouping and pairs:
            members = np.bincount(self.grouping.groups)
            pair = pair + self.grouping.further_group * (members @ (classes - members)) / pairs
        if self.triage and pairs:
            is_graver = self.triage.gravity[:, None] < self.triage.gravity
            pair = pair + self.triage.acts * self.confusions[..., is_graver].sum(axis=-1) / pairs
        unclipped = THETA_MAX - 4 * pair / np.maximum(self.ordinary_miss, 1 / MAX_COST)
        return Theta(np.clip(unclipped, THETA_MIN, THETA_MAX), unclipped < THETA_MIN - ROUNDING)

    def of(self, labels: Ints, sizes: Ints, held: Bools) -> Floats:
        """The cost of each prediction, if names do not matter. It has the shape of `sizes`."""
        miss = self.miss.take(labels.reshape((1,) * (sizes.ndim - labels.ndim) + labels.shape), -1)
        return np.asarray(self.handling.take(sizes, -1) + ~held * miss * self.harm.take(sizes, -1))

    def of_sets(self, labels: Ints, sets: Sets) -> Floats:
        """(..., n) The cost of each set, given its true class."""
        rows = LabelledSets(labels, sets)
        costs = self.handling.T[sets.sizes].T + self.of_errors(rows)
        if self.alarm is not None:
            alarms = self.alarm.T[sets.members].T * rows.wrong
            costs = costs + rows.reduce(np.add, alarms.T, 0).T
        if self.grouping:
            further = rows.further_groups(self.grouping.groups)
            costs = costs + self.grouping.further_group[..., None] * further
        return np.asarray(costs)

    def of_errors(self, rows: LabelledSets) -> Floats:
        """(..., n) What each set's mistake costs: the last line of this module's formula."""
        labels, sets = rows.labels, rows.sets
        least = self.miss.T[labels].T
        if self.confusion is not None:
            least = rows.least_confusions(self.confusion.T, least.T).T
        elif self.grouping:
            near = rows.lists_own_group(self.grouping.groups)
            least = np.where(near, self.grouping.within_group[..., None] * least, least)
        errors = least * self.harm.T[sets.sizes].T * ~rows.held
        if self.triage:
            acted_on = self.confusions.T[rows.gravest(self.triage.gravity), labels].T
            errors = np.where(self.triage.acts[..., None], acted_on, errors)
        return np.asarray(errors)

    def _with(self, amount: Any, share: Any, flag: Any) -> "Costs":
        """These costs, with a function applied to each amount, each share and each flag."""
        grouping, triage = self.grouping, self.triage
        return Costs(
            amount(self.miss),
            amount(self.handling),
            share(self.harm),
            None if self.alarm is None else amount(self.alarm),
            None if self.confusion is None else amount(self.confusion),
            grouping and Grouping(grouping.groups, share(grouping[1]), amount(grouping[2])),
            triage and Triage(triage.gravity, flag(triage.acts)),
        )


class Ledger:
    """What M models' sets cost in all, under any costs.

    Most of the formula is linear, so the outcomes are counted once, and many draws are cheap.
    """

    def __init__(self, labels: Ints, sets: Sets, weights: Floats) -> None:
        """`weights` is (M, n): how often each model has each outcome."""
        self._rows, self._weights = LabelledSets(labels, sets), weights
        self._sizes = self._sum(weights, sets.sizes)
        models, outcomes = np.nonzero(weights)
        given = self._rows.select(outcomes)
        width = int(sets.members.max(initial=0)) + 1
        places = (models * width)[given.owners] + given.sets.members
        counts = weights[models, outcomes][given.owners] * given.wrong
        alarms = np.bincount(places, counts, len(weights) * width)
        self._alarms: Floats = alarms.astype(float).reshape(-1, width)
        self._summaries: dict[Hashable, tuple[LabelledSets, Floats, Floats]] = {}

    def totals(self, costs: Costs) -> Floats:
        """(..., M)"""
        products = (
            counts.astype(prices.dtype, copy=False) @ prices.T[: counts.shape[1]]
            for prices, counts in self._terms(costs)
        )
        return np.asarray(sum(products)).T

    def _terms(self, costs: Costs) -> Iterator[tuple[Floats, Floats]]:
        """For each term of the formula: (..., J) prices, and (M, J) how often each is paid."""
        errors, counts, further_groups = self._summary(costs)
        yield costs.handling, self._sizes
        kinds, step = len(errors.labels), BLOCK_CELLS // costs.miss[..., 0].size
        for start in range(0, kinds, step):
            block = errors if kinds <= step else errors.select(np.arange(kinds)[start:][:step])
            yield costs.of_errors(block), counts[:, start : start + step]
        if costs.alarm is not None:
            yield costs.alarm, self._alarms
        if costs.grouping:
            yield costs.grouping.further_group[..., None], further_groups

    def _summary(self, costs: Costs) -> tuple[LabelledSets, Floats, Floats]:
        """Merge the outcomes whose mistakes cost the same under costs of this shape.

        Gives one outcome of each kind, (M, kinds) each model's count of those, and (M, 1) its count
        of further groups.
        """
        grouping, triage, rows = costs.grouping, costs.triage, self._rows
        has_table = costs.confusion is not None
        key = grouping and grouping.groups.tobytes(), triage and triage.gravity.tobytes(), has_table
        if key not in self._summaries:
            marks = [rows.labels, np.where(rows.held, -1, rows.sets.sizes)]
            further = np.zeros(len(rows.labels), dtype=int)
            if has_table:
                marks.append(np.where(rows.held, -1, np.arange(len(rows.labels))))
            if grouping:
                marks.append(rows.lists_own_group(grouping.groups))
                further = rows.further_groups(grouping.groups)
            if triage:
                marks.append(rows.gravest(triage.gravity))
            shifted = [mark.astype(int) + 1 for mark in marks]
            codes = np.ravel_multi_index(shifted, [mark.max(initial=0) + 1 for mark in shifted])
            _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
            counts = self._sum(self._weights, kinds)
            self._summaries[key] = rows.select(firsts), counts, self._weights @ further[:, None]
        return self._summaries[key]

    @staticmethod
    def _sum(weights: Floats, columns: Ints) -> Floats:
        """(M, columns.max() + 1) Each model's weights, added up by column."""
        width = int(columns.max(initial=-1)) + 1
        places = columns + width * np.arange(len(weights))[:, None]
        totals = np.bincount(places.ravel(), weights.ravel(), len(weights) * width)
        return totals.astype(float).reshape(len(weights), width)


def excess(mean_costs: Floats) -> Floats:
    """(..., M) How much more each model costs than the best, as a share of the best's cost."""
    best = mean_costs.min(axis=-1, keepdims=True)
    return np.asarray(np.minimum((mean_costs - best) / np.maximum(best, NO_COST), MAX_EXCESS))


def class_indices(names: Collection[str], classes: Sequence[str], field: str) -> list[int]:
    """The index of each named class. Raises `InvalidInput`, for `field`, if one is unknown."""
    index_of = {class_name(name): index for index, name in enumerate(classes)} if names else {}
    for name in names:
        if name not in index_of:
            known = ", ".join(map(repr, list(index_of)[:CLASSES_NAMED]))
            if len(index_of) > CLASSES_NAMED:
                known += f" and {len(index_of) - CLASSES_NAMED} more"
            raise InvalidInput(f"There is no class {name!r}. The classes are {known}.", field)
    return [index_of[name] for name in names]
