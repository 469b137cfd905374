"""How the models fare together, row by row: what the paired standard error of any costs needs.

Rows with the same outcomes for every model, and the same class if any misses it, are one pattern.
Up to `MOST_PATTERNS`, all are kept with their counts, and errors are exact. Beyond, a weighted
sample is kept, in which each class's misses have an equal share, since any may be the costly one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.outputs import Outcomes
from hedgemeter.elicitation.data.predictions import Floats, Ints

MOST_PATTERNS = 5000
SHARE_WITHOUT_MISS = 0.2
"""The share of a sample that goes to the rows on which every model is right."""


@dataclass(frozen=True, eq=False)
class Patterns:
    """P rows of outcomes that, with their weights, stand for the whole test set."""

    outcomes: Outcomes
    weights: Floats
    """(P,) How many rows each stands for."""

    def costs(self, costs: Costs, models: Sequence[int]) -> Floats:
        """(len(models), P) What each pattern costs, if names do not matter."""
        outcomes, chosen = self.outcomes, list(models)
        return costs.of(outcomes.labels, outcomes.sizes[chosen], outcomes.held[chosen])

    def ratios(self, of_classes: Floats, class_counts: Ints) -> Floats:
        """(P,) The weight of each pattern's class, from the (K,) weights of the classes.

        A pattern without a miss has no class, so it gets the root mean square of the weights.
        """
        typical = np.sqrt(np.average(np.square(of_classes), weights=class_counts))
        return np.where(self.outcomes.held.all(axis=0), typical, of_classes[self.outcomes.labels])


class PatternCounter:
    """Gathers `Patterns` while rows stream past."""

    def __init__(self, models: int) -> None:
        self._random = np.random.default_rng(0)
        self._multipliers = self._random.integers(2**64, size=models + 1, dtype=np.uint64) | 1
        self._outcomes, self._weights = Outcomes.none(models), np.empty(0)

    def add(self, block: Outcomes) -> None:
        labels = np.where(block.held.all(axis=0), 0, block.labels)
        outcomes = self._outcomes.joined(Outcomes(labels, block.sizes, block.held))
        weights = np.concatenate([self._weights, np.ones(len(labels))])
        hashes = np.zeros(len(weights), dtype=np.uint64)
        parts = [outcomes.labels, *(2 * outcomes.sizes + outcomes.held)]
        for part, multiplier in zip(parts, self._multipliers, strict=True):
            hashes += part.astype(np.uint64) * multiplier
        order = hashes.argsort()
        starts = np.flatnonzero(np.diff(hashes[order], prepend=~hashes[order[:1]]))
        firsts = np.minimum.reduceat(order, starts)
        # In order of appearance, so that the sample does not depend on how classes are numbered.
        in_order = firsts.argsort()
        self._outcomes = outcomes.select(firsts[in_order])
        self._weights = np.add.reduceat(weights[order], starts)[in_order]
        if len(self._weights) > MOST_PATTERNS:
            self._thin()

    def finish(self, class_order: Ints) -> Patterns:
        return Patterns(self._outcomes.relabelled(class_order), self._weights)

    def _thin(self) -> None:
        """Priority sampling (Duffield, Lund and Thorup), which leaves every total unbiased."""
        strata = np.where(self._outcomes.held.all(axis=0), 0, self._outcomes.labels + 1)
        totals = np.bincount(strata, self._weights)
        share_of_class = (1 - SHARE_WITHOUT_MISS) / max(int(np.count_nonzero(totals[1:])), 1)
        shares = np.where(strata, share_of_class, SHARE_WITHOUT_MISS)
        importance = shares * self._weights / totals[strata]
        priorities = importance / (1 - self._random.random(len(strata)))
        threshold = np.partition(priorities, -MOST_PATTERNS - 1)[-MOST_PATTERNS - 1]
        kept = np.flatnonzero(priorities > threshold)
        self._outcomes = self._outcomes.select(kept)
        self._weights = self._weights[kept] * np.maximum(threshold / importance[kept], 1)
