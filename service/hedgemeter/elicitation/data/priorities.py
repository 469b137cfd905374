"""Each row has a fixed priority, and a sample keeps the lowest of each group of rows.

So a sample is spread over the whole file, is the same however the file is cut into chunks, and
stays small, because groups tend to keep the same rows.
"""

import numpy as np

from hedgemeter.elicitation.data.predictions import Bools, Ints

PRIORITY_BITS, STRATUM_BITS = 32, 16
LAST_PRIORITY = 2**PRIORITY_BITS - 1
GOLDEN_STEP = 0x9E3779B1
"""Its multiples are distinct and evenly spread, so a priority also identifies its row."""


def priorities_of(rows: range) -> Ints:
    """The priority of each of these rows of the file, which count from 0."""
    return np.arange(rows.start + 1, rows.stop + 1, dtype=np.uint32) * np.uint32(GOLDEN_STEP)


def ranks_in_groups(groups: Ints) -> Ints:
    """Each item's place within its group, from 0. The items are sorted by group."""
    places = np.arange(len(groups))
    return places - np.maximum.accumulate(places * (np.diff(groups, prepend=-1) > 0))


class Reservoir:
    """The lowest priorities so far: some of all the rows, and some more of each stratum."""

    def __init__(self) -> None:
        self.priorities: Ints = np.empty(0, dtype=np.int64)
        """Sorted."""
        self._strata: Ints = np.empty(0, dtype=np.uint16)
        self._cutoffs = np.full(2**STRATUM_BITS, LAST_PRIORITY, dtype=np.uint32)
        """For each stratum, the priority that a row must beat."""

    def add(self, priorities: Ints, strata: Ints, overall: int, quota: int) -> Bools:
        """Offer rows, and return which are kept. `overall` and `quota` may only ever fall."""
        offered = priorities < self._cutoffs.take(strata)
        keys = np.concatenate([self.priorities, priorities[offered]]) << STRATUM_BITS
        keys = np.sort(keys | np.concatenate([self._strata, strata[offered]]))
        self.priorities, self._strata = keys >> STRATUM_BITS, keys.astype(np.uint16)
        self.trim(overall, quota)
        return np.asarray(priorities <= self._cutoffs.take(strata))

    def trim(self, overall: int, quota: int) -> None:
        """Keep the `overall` lowest, and the `quota` lowest of each stratum."""
        if len(self.priorities) < overall:
            return
        ranks = ranks_in_strata(self._strata)
        last, lowest = ranks == quota - 1, self.priorities[:overall].max(initial=0)
        self._cutoffs[self._strata[last]] = self.priorities[last].clip(lowest)
        kept = ranks < quota
        kept[:overall] = True
        self.priorities, self._strata = self.priorities[kept], self._strata[kept]


def ranks_in_strata(strata: Ints) -> Ints:
    """Each item's place among those of its stratum, from 0."""
    order = strata.argsort(kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = ranks_in_groups(strata[order].astype(np.int32))
    return ranks


def among(values: Ints, ordered: Ints) -> Bools:
    """Whether each value is in a sorted array. `np.isin` would sort them all again."""
    if not len(ordered):
        return np.zeros(len(values), dtype=bool)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)
