"""The real instances that questions can show, and how they are chosen while rows stream past.

The paper's questions need rows on which two models differ, with those models' sets. Flexible
questions make their own sets, so they need only some rows of each class.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, combinations, pairwise
from typing import Self

import numpy as np

from hedgemeter.elicitation.data.dataset import Pool
from hedgemeter.elicitation.data.outputs import NO_CLASS, Outputs
from hedgemeter.elicitation.data.pairs import PairSampler
from hedgemeter.elicitation.data.predictions import Chunk, Description, Ints
from hedgemeter.elicitation.data.priorities import Reservoir
from hedgemeter.elicitation.paper.kinds import LARGEST_SET
from hedgemeter.errors import TooLarge

CLASS_QUOTA = 20
FEWEST_BY_CLASS, MOST_BY_CLASS = 200, 3000
"""Bounds on the examples of all classes together. With few classes, each gets over its quota."""
SMALLEST_PAIR_QUOTA = 5
MAX_DISPLAY_BYTES = 128 * 2**20
NOT_SHOWN = -1
INDEX = np.dtype("<i2")


@dataclass(frozen=True)
class Example:
    """A real instance, with classes given by their index.

    Its sets stay packed until they are asked for, since few examples are ever shown.
    """

    id: str
    label: int
    lengths: bytes
    """For each model, as `INDEX`: the size of its set, or `NOT_SHOWN`."""
    members: bytes
    """The classes of the sets, end to end, as `INDEX`."""
    display: bytes

    @classmethod
    def of(cls, id: str, label: int, sets: Sequence[Sequence[int] | None], display: bytes) -> Self:
        lengths = np.array([NOT_SHOWN if each is None else len(each) for each in sets], INDEX)
        members = np.fromiter(chain.from_iterable(filter(None, sets)), INDEX)
        return cls(id, label, lengths.tobytes(), members.tobytes(), display)

    @cached_property
    def sets(self) -> tuple[tuple[int, ...] | None, ...]:
        """Each model's prediction in its uploaded order, or None where no question can show it."""
        lengths = np.frombuffer(self.lengths, INDEX).tolist()
        members = np.frombuffer(self.members, INDEX).tolist()
        ends = accumulate(max(length, 0) for length in lengths)
        return tuple(
            None if length == NOT_SHOWN else tuple(members[end - length : end])
            for length, end in zip(lengths, ends, strict=True)
        )


class ExampleSampler:
    """Keeps the rows that either kind of question wants, within a bound on their displays."""

    def __init__(self, uploaded: int, models: int) -> None:
        # Derived models are compared among themselves, where they are always nested.
        pairs = [*combinations(range(uploaded), 2), *combinations(range(uploaded, models), 2)]
        self._by_pair, self._by_class = PairSampler(pairs), Reservoir()
        self._class_quota = FEWEST_BY_CLASS
        self._no_sets = np.full(models, NOT_SHOWN, INDEX).tobytes(), b""
        self._rows: dict[int, tuple[Description, int]] = {}
        """By priority: how a row is presented, and its label."""
        self._sets: dict[int, tuple[bytes, bytes]] = {}
        """By priority: `Example.lengths` and `Example.members`, for the rows that pairs want."""

    def add(self, chunk: Chunk, outputs: Outputs, priorities: Ints) -> None:
        classes = len(chunk.classes)
        usual = min(max(CLASS_QUOTA, FEWEST_BY_CLASS // classes), MOST_BY_CLASS // classes)
        self._class_quota = min(self._class_quota, usual)
        for_class = self._by_class.add(priorities, chunk.labels, 0, self._class_quota)
        self._by_pair.add(outputs, priorities)
        for_pair = self._by_pair.keeps(priorities)
        rows = np.flatnonzero(for_class | for_pair)
        described = zip(chunk.describe(rows), chunk.labels[rows].tolist(), strict=True)
        self._rows.update(zip(priorities[rows].tolist(), described, strict=True))

        rows = np.flatnonzero(for_pair)
        sizes, padded = outputs.outcomes.sizes[:, rows].T, outputs.members(rows, LARGEST_SET)
        lengths = np.where(sizes <= LARGEST_SET, sizes, NOT_SHOWN)
        members = padded[(padded != NO_CLASS) & (lengths != NOT_SHOWN)[:, :, None]]
        packed = _split(lengths, np.ones_like(lengths)), _split(members, lengths.clip(0))
        self._sets.update(zip(priorities[rows].tolist(), zip(*packed, strict=True), strict=True))
        self._drop_unwanted()

    def finish(self, class_order: Ints) -> tuple[Pool, list[Example]]:
        """The examples, and the paper's pool of them. `class_order` gives the final classes."""
        priorities, final = sorted(self._rows), class_order.tolist()
        lengths, members = zip(*(self._sets.get(p, self._no_sets) for p in priorities), strict=True)
        counts = np.array([len(each) for each in members])[:, None] // INDEX.itemsize
        relabelled = _split(class_order[np.frombuffer(b"".join(members), INDEX)], counts)
        rows = zip(map(self._rows.__getitem__, priorities), lengths, relabelled, strict=True)
        examples = [
            Example(id, final[label], sizes, sets, shown)
            for ((id, shown), label), sizes, sets in rows
        ]
        return self._by_pair.pool(np.array(priorities)), examples

    def _drop_unwanted(self) -> None:
        """While the displays are too large, whichever sample takes more of them is halved."""
        while True:
            of_pairs = set(self._by_pair.priorities.tolist())
            of_classes = set(self._by_class.priorities.tolist())
            self._rows = {each: self._rows[each] for each in of_pairs | of_classes}
            self._sets = {each: self._sets[each] for each in of_pairs}
            if self._display_bytes(self._rows) <= MAX_DISPLAY_BYTES:
                return
            pairs_take_more = self._display_bytes(of_pairs) > self._display_bytes(of_classes)
            if self._by_pair.quota >= 2 * SMALLEST_PAIR_QUOTA and (
                pairs_take_more or self._class_quota < 2
            ):
                self._by_pair.halve()
            elif self._class_quota > 1:
                self._class_quota //= 2
                self._by_class.trim(0, self._class_quota)
            else:
                raise TooLarge(
                    f"The examples to keep need over {MAX_DISPLAY_BYTES // 2**20} MiB to display. "
                    "Send smaller images, or links to them, or fewer models.",
                    "display",
                )

    def _display_bytes(self, priorities: Iterable[int]) -> int:
        return sum([len(self._rows[each][0].display) for each in priorities])


def _split(values: Ints, counts: Ints) -> list[bytes]:
    """Pack the values, and give each row of (n, M) `counts` as many as it sums to."""
    packed = values.astype(INDEX).tobytes()
    ends = (counts.sum(axis=1).cumsum() * INDEX.itemsize).tolist()
    return [packed[start:end] for start, end in pairwise([0, *ends])]
