"""Keep a bounded pool of examples while rows stream past.

It joins two samples: the one by pair of models, which the paper's questions draw on, and the
stratified one, which adds what questions about any other cost need.
"""

from itertools import combinations

import numpy as np

from hedgemeter.elicitation.data.dataset import Pool
from hedgemeter.elicitation.data.examples import Example, KeptRows
from hedgemeter.elicitation.data.outputs import Outcomes, Outputs
from hedgemeter.elicitation.data.pairs import PairSampler
from hedgemeter.elicitation.data.predictions import Chunk, Ints
from hedgemeter.elicitation.data.priorities import Reservoir, priorities_of, rows_of
from hedgemeter.elicitation.data.strata import StratifiedSampler
from hedgemeter.errors import TooLarge

CLASS_QUOTA, FEW_CLASSES_BUDGET, CLASS_BUDGET = 20, 200, 3000
SMALLEST_QUOTA = 5
MAX_DISPLAY_BYTES = 128 * 2**20


class Sampler:
    """Keeps the rows that either sample wants, within a bound on their displays."""

    def __init__(self, uploaded: int, models: int) -> None:
        # Derived models are compared among themselves, where they are always nested.
        pairs = [*combinations(range(uploaded), 2), *combinations(range(uploaded, models), 2)]
        self._by_pair = PairSampler(pairs)
        self._by_stratum = StratifiedSampler(uploaded or models)
        self._by_class, self._class_budget = Reservoir(), CLASS_BUDGET
        self._kept = KeptRows(models)
        self._rows_seen = 0

    def add(self, chunk: Chunk, outputs: Outputs) -> None:
        first = self._rows_seen
        self._rows_seen += len(chunk.labels)
        priorities = priorities_of(range(first, self._rows_seen))
        self._by_pair.add(outputs, priorities)
        self._by_stratum.add(outputs.outcomes, len(chunk.classes), priorities)
        classes = len(chunk.classes)
        quota = min(max(CLASS_QUOTA, FEW_CLASSES_BUDGET // classes), CLASS_BUDGET // classes)
        self._by_class.add(priorities, chunk.labels, 0, quota)
        wanted = self._wanted()
        rows = np.sort(rows_of(wanted)) - first
        rows = rows[rows >= 0]
        self._kept.keep_only(wanted)
        self._kept.add(chunk, outputs, rows, priorities[rows])
        self._fit_displays()

    def finish(self, class_order: Ints) -> tuple[Pool, Outcomes, list[Example]]:
        """The pool, and its examples with their outcomes.

        `class_order` gives the final index of each class.
        """
        return self._by_pair.pool(self._kept.priorities), *self._kept.finish(class_order)

    def _wanted(self) -> Ints:
        return _distinct(
            np.concatenate(
                [self._by_pair.priorities, self._by_stratum.priorities, self._by_class.priorities]
            )
        )

    def _fit_displays(self) -> None:
        while self._kept.display_bytes(self._kept.priorities) > MAX_DISPLAY_BYTES:
            if self._kept.display_bytes(_distinct(self._by_pair.priorities)) <= MAX_DISPLAY_BYTES:
                self._by_stratum.halve()
                self._by_class = Reservoir()
            elif self._by_pair.quota >= 2 * SMALLEST_QUOTA:
                self._by_pair.halve()
            else:
                raise TooLarge(
                    f"The examples to keep need over {MAX_DISPLAY_BYTES // 2**20} MiB to display. "
                    "Send smaller images, or links to them, or fewer models.",
                    "display",
                )
            self._kept.keep_only(self._wanted())


def _distinct(priorities: Ints) -> Ints:
    """Sorting is several times quicker here than the hashing of `np.unique`."""
    ordered = np.sort(priorities)
    return ordered[np.diff(ordered, prepend=-1) > 0]
