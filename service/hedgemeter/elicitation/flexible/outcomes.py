"""What questions are made of: outcomes that the data makes plausible, and real cases to show them.

An *outcome* is a true class with a set. Its wrong options are classes with which the classifier
confuses the true one. All the cases on one side of a question have the same outcome, so a person
has one thing to price a side, and no sum to do.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs, LabelledSets, class_indices
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints, Sets
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import Cell
from hedgemeter.schemas.costs import CostParts

SHOWN_SIZES = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 20])
USUAL_PAIRS = 24
PAIRS_FOR_THETA = 400


class Outcome(NamedTuple):
    label: int
    members: tuple[int, ...]

    @classmethod
    def of(cls, label: int | None, cell: Cell) -> Self:
        """Stored format 2 kept no names, so other classes stand in, which then cost nothing."""
        label = label or 0
        wrong = cell.named if cell.has_names else (int(not label),) * (cell.size - cell.held)
        return cls(label, (label,) * cell.held + wrong)

    @property
    def cell(self) -> Cell:
        wrong = tuple(each for each in self.members if each != self.label)
        return Cell(len(self.members), self.label in self.members, wrong)

    @property
    def is_bad(self) -> bool:
        return self.members != (self.label,)

    @property
    def is_right_list(self) -> bool:
        return self.is_bad and self.label in self.members


def as_sets(outcomes: Collection[Outcome], among: Ints | None = None) -> tuple[Ints, Sets]:
    """The labels and the sets. With `among`, classes are numbered by their place in it."""
    labels = np.array([each.label for each in outcomes], dtype=np.intp)
    members = np.array([c for each in outcomes for c in each.members], dtype=np.intp)
    if among is not None:
        labels, members = among.searchsorted(labels), among.searchsorted(members)
    return labels, Sets(np.array([len(each.members) for each in outcomes]), members)


class Repertoire:
    """The outcomes and the cases that a data set offers."""

    def __init__(self, options: Options, dataset: Dataset) -> None:
        assert dataset.cells
        assert dataset.example_labels is not None
        classes, known = dataset.classes, options.costs or CostParts()
        self._options, self._dataset = options, dataset
        self.prevalence = stated.shares(options.prevalence, classes, dataset.cells.class_counts)
        self._example_labels = dataset.example_labels
        self._cases = np.bincount(self._example_labels, minlength=len(classes))
        concerns = options.concerns
        self._grave = class_indices(concerns.grave if concerns else (), classes, "grave")
        self._dear = class_indices(concerns.alarms if concerns else (), classes, "alarms")
        # A right list costs the same on any class of one family, if it adds the same options.
        groups = stated.group_numbers(known.groups or options.groups, classes)
        self._families = np.zeros(len(classes), dtype=np.intp) if groups is None else groups
        if options.order or known.order:
            self._families = np.arange(len(classes))

    @cached_property
    def confusability(self) -> Floats:
        """(K, K) How often each class is the true one, and each other is thought possible."""
        dataset, classes = self._dataset, len(self._dataset.classes)
        assert dataset.cells
        table = np.zeros((classes, classes), dtype=np.float32)
        if sample := dataset.sample:
            doubts = sample.probabilities * sample.weights[:, None].astype(np.float32)
            order = sample.labels.argsort(kind="stable")
            labels, starts = np.unique(sample.labels[order], return_index=True)
            table[labels] = np.add.reduceat(doubts[order], starts)
        elif named := dataset.named:
            rows = LabelledSets(named.labels, named.sets)
            # The options of a short list are the ones that are really confused.
            weights = named.weights.sum(axis=0) / np.maximum(named.sets.sizes, 1) ** 3
            np.add.at(table, (named.labels[rows.owners], named.sets.members), weights[rows.owners])
        np.fill_diagonal(table, 0)
        counts = dataset.cells.class_counts
        table += (counts * (0.01 * table.sum() + 1e-3) / counts.sum() / classes)[:, None]
        np.fill_diagonal(table, 0)
        table *= dataset.class_weights(self.prevalence)[:, None]
        return table / max(table.sum(), 1e-9)

    @cached_property
    def usual_pairs(self) -> dict[Outcome, float]:
        """The commonest right pairs, each with its share of them. They are the unit of rates."""
        return self._pairs(USUAL_PAIRS)

    def mean_pair(self, costs: Costs, count: int = PAIRS_FOR_THETA) -> Floats:
        """(...) What a right pair costs, on average over the data's commonest pairs."""
        pairs = self._pairs(count)
        return costs.of_sets(*as_sets(pairs)) @ np.array([*pairs.values()], dtype=np.float32)

    def propose(self, count: int, sizes: Floats, random: np.random.Generator) -> list[Outcome]:
        """Up to so many outcomes. `sizes` says how often plausible rules give each size of set."""
        table, classes = self.confusability, len(self._cases)
        rates = table.sum(axis=1) * (self._cases > 0)
        if not rates.any():
            return []
        labels = random.choice(classes, count, p=_shares(np.sqrt(rates)))
        size, held = self._kinds(count, sizes, random)
        # Each ticked class is missed in some outcomes, and named without cause in others.
        aims = np.arange(count) % 6
        if grave := [label for label in self._grave if self._cases[label]]:
            labels[aims == 0] = random.choice(grave, (aims == 0).sum())
            held &= (aims != 0) | (size == classes)
        noise = random.gumbel(size=(count, classes))
        appeal = np.log(table[labels] + 1e-30) + noise * random.choice([0.5, 2], (count, 1))
        # To mistake one grave class for another says little of what a miss of either costs.
        appeal[np.ix_(aims == 0, self._grave)] -= 5
        if self._dear:
            at = np.flatnonzero(aims == 1)
            appeal[at, random.choice(self._dear, len(at))] = np.inf
        appeal[np.arange(count), labels] = -np.inf
        options = np.argsort(-appeal)[:, : SHOWN_SIZES[-1]].tolist()
        rows = zip(labels.tolist(), size.tolist(), held.tolist(), options, strict=True)
        found = (Outcome(y, (y,) * h + tuple(wrong[: k - h])) for y, k, h, wrong in rows)
        return list({(each.label, frozenset(each.members)): each for each in found}.values())

    def shared_cases(self, outcomes: Sequence[Outcome]) -> Ints:
        """(J, J) How many real cases could show either of two outcomes, or one alone."""
        hosts = np.array([self._hosts(each) for each in outcomes], dtype=np.float32)
        return np.asarray((hosts * self._cases) @ hosts.T, dtype=np.intp)

    def cases(
        self, outcome: Outcome, count: int, seen: Sequence[int], random: np.random.Generator
    ) -> list[int]:
        """The numbers of so many examples: of the outcome's own class first, then unseen first."""
        labels = self._example_labels
        examples = random.permutation(np.flatnonzero(self._hosts(outcome)[labels]))
        order = np.lexsort((np.isin(examples, seen), labels[examples] != outcome.label))
        return list(examples[order[:count]].tolist())

    def _hosts(self, outcome: Outcome) -> Bools:
        """(K,) The true classes on which the outcome costs the same."""
        hosts = np.zeros(len(self._cases), dtype=bool)
        if outcome.is_right_list:
            hosts = self._families == self._families[outcome.label]
            hosts[list(outcome.members)] = False
        hosts[outcome.label] = True
        return hosts

    def _kinds(self, count: int, sizes: Floats, random: np.random.Generator) -> tuple[Ints, Bools]:
        """The size of each outcome, and whether it is right. Most are plain misses and pairs."""
        classes, options = len(self._cases), self._options
        nearest = np.abs(np.arange(len(sizes))[:, None] - SHOWN_SIZES).argmin(axis=1)
        usage = np.sqrt(np.bincount(nearest, sizes, len(SHOWN_SIZES)) / sizes.sum())
        usage[1:3] = np.maximum(usage[1:3], 0.6)
        usage[0] *= options.allow_empty
        usage[min(classes, max(options.max_set_size or classes, 2)) < SHOWN_SIZES] = 0
        size = random.choice(SHOWN_SIZES, count, p=_shares(usage))
        return size, (size > 1) & ((random.random(count) < 0.75) | (size == classes))

    @cached_property
    def _commonest_pairs(self) -> Ints:
        """Places in the table of confusability, from the commonest."""
        flat = self.confusability.ravel()
        best = np.argpartition(-flat, min(PAIRS_FOR_THETA, len(flat) - 1))[:PAIRS_FOR_THETA]
        return best[np.lexsort((best, -flat[best]))][: np.count_nonzero(flat[best])]

    def _pairs(self, count: int) -> dict[Outcome, float]:
        flat, classes = self.confusability.ravel(), len(self._cases)
        best = self._commonest_pairs[:count]
        pairs = (divmod(each, classes) for each in best.tolist())
        shares = zip(pairs, _shares(flat[best]).tolist(), strict=True)
        return {Outcome(pair[0], pair): share for pair, share in shares}


def _shares(weights: Sequence[float] | Floats) -> Floats:
    return np.asarray(np.divide(weights, np.sum(weights, dtype=np.float64), dtype=np.float64))
