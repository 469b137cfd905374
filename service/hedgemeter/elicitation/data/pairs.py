"""Choose a few examples of each of the paper's kinds, for each pair of models."""

from collections.abc import Sequence

import numpy as np

from hedgemeter.elicitation.data.dataset import Pool
from hedgemeter.elicitation.data.outputs import NO_CLASS, Outputs
from hedgemeter.elicitation.data.predictions import Bools, Ints
from hedgemeter.elicitation.data.priorities import (
    LAST_PRIORITY,
    PRIORITY_BITS,
    among,
    ranks_in_groups,
)
from hedgemeter.elicitation.paper.kinds import FIRST, KINDS, LARGEST_SET, OUTCOMES, SECOND

QUOTA = 40
MANY_PAIRS = 100
"""With more pairs than this, each keeps half the quota."""
FIRST_BLOCK = 512
TOO_LARGE = KINDS
"""The outcome of a set too large to show. It gives a kind past the last, which is never kept."""


class PairSampler:
    """Keeps the rows of lowest priority, for each pair of models and each kind."""

    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None:
        self.quota = QUOTA if len(pairs) <= MANY_PAIRS else QUOTA // 2
        self._pairs = np.array(pairs, dtype=np.intp).reshape(-1, 2)
        self._rows_seen = 0
        self._keys = np.empty(0, dtype=np.int64)
        """Sorted. The high bits are the group (pair, kind, not nested); the low, the priority."""
        self._cutoffs = np.zeros((len(pairs), 256), dtype=np.uint32)
        self._cutoffs[:, np.flatnonzero(FIRST != SECOND)] = LAST_PRIORITY

    @property
    def priorities(self) -> Ints:
        """The priorities of the rows to keep. One may occur several times."""
        return np.asarray(self._keys & LAST_PRIORITY)

    def add(self, outputs: Outputs, priorities: Ints) -> None:
        sizes, held = outputs.outcomes.sizes, outputs.outcomes.held
        outcomes = np.where(sizes <= LARGEST_SET, sizes * held, TOO_LARGE).astype(np.uint8)
        start = 0
        while start < len(priorities) and len(self._pairs):
            # Blocks start small: until groups fill up, nearly every row needs a close look.
            size = min(max(FIRST_BLOCK, 3 * self._rows_seen), len(priorities) - start)
            self._add_block(outputs, outcomes, start, priorities[start : start + size])
            self._rows_seen += size
            start += size

    def keeps(self, priorities: Ints) -> Bools:
        """Whether each of these rows is kept."""
        return among(priorities, np.sort(self.priorities))

    def halve(self) -> None:
        """Keep half as many rows in each group."""
        self.quota //= 2
        self._trim()

    def pool(self, kept: Ints) -> Pool:
        """The pool of the rows chosen. `kept` has the priorities of all the examples, in order."""
        counts = np.bincount(self._keys >> PRIORITY_BITS, minlength=len(self._pairs) * KINDS * 2)
        pairs = tuple((first, second) for first, second in self._pairs.tolist())
        return Pool(pairs, counts.reshape(-1, KINDS, 2), kept.searchsorted(self.priorities))

    def _add_block(self, outputs: Outputs, outcomes: Ints, start: int, priorities: Ints) -> None:
        outcomes = outcomes[:, start : start + len(priorities)]
        scaled = outcomes * OUTCOMES
        wanted = [
            np.flatnonzero(priorities < cutoffs.take(scaled[first] + outcomes[second]))
            for (first, second), cutoffs in zip(self._pairs.tolist(), self._cutoffs, strict=True)
        ]
        pairs = np.repeat(np.arange(len(wanted)), [len(rows) for rows in wanted])
        rows = np.concatenate(wanted)
        first, second = self._pairs[pairs].T
        kinds = scaled[first, rows] + outcomes[second, rows]
        # Two right sets can only fail to be nested if both have more than the label.
        doubtful = np.flatnonzero((np.minimum(FIRST, SECOND) > 1)[kinds])
        distinct, slots = np.unique(rows[doubtful], return_inverse=True)
        members = outputs.members(start + distinct, LARGEST_SET)
        groups = (pairs * KINDS + kinds) * 2
        groups[doubtful] += ~_nested(
            members[slots, first[doubtful]], members[slots, second[doubtful]]
        )
        self._keys = np.sort(
            np.concatenate([self._keys, groups << PRIORITY_BITS | priorities[rows]])
        )
        self._trim()

    def _trim(self) -> None:
        groups, priorities = self._keys >> PRIORITY_BITS, self.priorities
        ranks = ranks_in_groups(groups)
        pairs, kinds = np.divmod(groups // 2, KINDS)
        # A kind is full once it has enough clear examples. Then the unclear ones are not needed.
        last = (ranks == self.quota - 1) & (groups % 2 == 0)
        self._cutoffs[pairs[last], kinds[last]] = priorities[last]
        self._keys = self._keys[(ranks < self.quota) & (priorities <= self._cutoffs[pairs, kinds])]


def _nested(first: Ints, second: Ints) -> Bools:
    """(n,) Whether one of two padded sets, each (n, LARGEST_SET), lies within the other."""
    present = first != NO_CLASS
    found = np.zeros(first.shape, dtype=bool)
    for column in second.T:
        found |= first == column[:, None]
    shared = (found & present).sum(axis=1)
    return np.asarray(shared == np.minimum(present.sum(axis=1), (second != NO_CLASS).sum(axis=1)))
