"""The uploaded models' outcomes, with the classes that their sets name.

An outcome is a true class and a set. Most test sets have few distinct ones, however many rows they
have, so counting them scores any costs exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hedgemeter.elicitation.costs import Ledger
from hedgemeter.elicitation.data.outputs import MOST_CLASSES
from hedgemeter.elicitation.data.predictions import Floats, Ints, Sets
from hedgemeter.elicitation.data.priorities import among

MOST_OUTCOMES = 20_000
MOST_MEMBERS = 400_000
"""The most classes that the distinct outcomes may name between them."""

_OF_LABEL, _OF_MEMBER = np.random.default_rng(0).integers(2**64, size=(2, MOST_CLASSES), dtype="u8")
"""An outcome's hash is a sum of these, so it does not depend on the order of the set."""


@dataclass(frozen=True, eq=False)
class Named:
    """P distinct outcomes of M models."""

    labels: Ints
    sets: Sets
    weights: Floats
    """(M, P) On how many rows each model has each outcome."""

    def ledger(self, class_weights: Floats) -> Ledger:
        """The models' ledger, in which a row counts as much as the weight of its class."""
        return _ledger(self, class_weights.tobytes())


@lru_cache(maxsize=8)
def _ledger(named: Named, class_weights: bytes) -> Ledger:
    weights = named.weights * np.frombuffer(class_weights)[named.labels]
    return Ledger(named.labels, named.sets, weights)


class NamedCounter:
    """Counts outcomes while rows stream past, and gives up when they pass the bounds."""

    def __init__(self, models: int, bounded: bool = True) -> None:
        self._bounded, self._overflowed = bounded, False
        self._hashes: Ints = np.empty(0, dtype=np.uint64)
        """Sorted, with the outcomes in the same order."""
        nothing = np.empty(0, dtype=np.int16)
        self._labels: Ints = nothing
        self._sets = Sets(nothing, nothing)
        self._weights = np.empty((models, 0))

    def add(self, labels: Ints, predictions: Sequence[Sets], weights: Floats | None = None) -> None:
        if self._overflowed or not predictions:
            return
        hashes = np.array([_hashes(labels, sets) for sets in predictions])
        # Looking up only the distinct hashes is several times quicker than looking up every row.
        tallies = [_tally(each, weights) for each in hashes]
        met = np.concatenate([distinct for distinct, _ in tallies])
        if self._bounded and _count_distinct(met) > MOST_OUTCOMES:
            self._overflowed = True
            return
        if len(new := met[~among(met, self._hashes)]):
            rows = np.flatnonzero(among(hashes.ravel(), np.sort(new)))
            self._insert(
                hashes.ravel(), rows, np.tile(labels, len(hashes)), Sets.joined(predictions)
            )
        for counted, (distinct, counts) in zip(self._weights, tallies, strict=True):
            counted[self._hashes.searchsorted(distinct)] += counts
        too_many = len(self._hashes) > MOST_OUTCOMES or len(self._sets.members) > MOST_MEMBERS
        self._overflowed = self._bounded and too_many

    def finish(self, class_order: Ints) -> Named | None:
        """The outcomes, or None if there were too many. `class_order` gives the final classes."""
        if self._overflowed:
            return None
        labels, sets = class_order[self._labels], self._sets.relabelled(class_order)
        return Named(labels, sets, self._weights.astype(np.float32))

    def _insert(self, hashes: Ints, rows: Ints, labels: Ints, sets: Sets) -> None:
        """Add the outcomes of these rows, none of which has been met."""
        new, firsts = np.unique(hashes[rows], return_index=True)
        rows, every = rows[firsts], np.concatenate([self._hashes, new])
        order = every.argsort(kind="stable")
        self._hashes = every[order]
        self._labels = np.concatenate([self._labels, labels[rows]])[order]
        self._sets = Sets.joined([self._sets, sets.select(rows)]).select(order)
        self._weights = np.pad(self._weights, ((0, 0), (0, len(new)))).take(order, axis=1)


def _hashes(labels: Ints, sets: Sets) -> Ints:
    sums = np.zeros(len(sets.members) + 1, dtype=np.uint64)
    _OF_MEMBER.take(sets.members).cumsum(out=sums[1:])
    ends = sets.sizes.cumsum()
    return np.asarray(_OF_LABEL.take(labels) + sums.take(ends) - sums.take(ends - sets.sizes))


def _count_distinct(hashes: Ints) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))


def _tally(hashes: Ints, weights: Floats | None) -> tuple[Ints, Floats | Ints]:
    if weights is None:
        return np.unique(hashes, return_counts=True)
    distinct, slots = np.unique(hashes, return_inverse=True)
    return distinct, np.bincount(slots, weights)
