"""Every model's output on a chunk: the uploaded models, then those derived from probabilities."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgemeter.elicitation.data.predictions import Bools, Chunk, Floats, Ints, Sets
from hedgemeter.elicitation.paper.utility import worth

TOP_SIZES = (1, 2, 3)
BEST_THETAS = (1.3, 1.6, 1.9, 2.2, 2.5, 2.8)
BLOCK_CELLS = 1 << 15
TIE_BREAK = 1e-12
"""A handicap per class, so that rounding error cannot give a tie to the larger set."""
NO_CLASS = -1
MOST_CLASSES = 16_000
"""So that twice a set's size still fits in 16 bits."""


def derived_names(chunk: Chunk) -> list[str]:
    """The nested family of classifiers that the chunk's probabilities give."""
    if chunk.probabilities is None:
        return []
    names = [f"top_{size}" for size in TOP_SIZES] + [f"best_{theta}" for theta in BEST_THETAS]
    return [unlike(name, chunk.predictions) for name in names]


def unlike(name: str, taken: Collection[str]) -> str:
    """A name for a derived model that no uploaded one has."""
    return unlike(f"{name} (derived)", taken) if name in taken else name


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How M models fare on n instances."""

    labels: Ints
    """(n,) The true class."""
    sizes: Ints
    """(M, n) How many classes each set has."""
    held: Bools
    """(M, n) Whether each set holds the label."""

    @classmethod
    def none(cls, models: int) -> Self:
        sizes = np.empty((models, 0), dtype=np.int16)
        return cls(np.empty(0, dtype=np.int16), sizes, sizes.astype(bool))

    def select(self, rows: Ints | slice) -> "Outcomes":
        if isinstance(rows, slice):
            return Outcomes(self.labels[rows], self.sizes[:, rows], self.held[:, rows])
        # Unlike indexing, `take` leaves each model's outcomes next to each other in memory.
        return Outcomes(self.labels[rows], self.sizes.take(rows, 1), self.held.take(rows, 1))

    def joined(self, *others: "Outcomes") -> "Outcomes":
        """These instances, and then the others."""
        return Outcomes(
            np.hstack([each.labels for each in (self, *others)]),
            np.hstack([each.sizes for each in (self, *others)]),
            np.hstack([each.held for each in (self, *others)]),
        )

    def relabelled(self, class_order: Ints) -> "Outcomes":
        """These outcomes, where `class_order` gives the new index of each class."""
        return Outcomes(class_order[self.labels], self.sizes, self.held)


class Outputs:
    """The sets of M models for the n instances of a chunk."""

    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        uploaded = chunk.predictions.values()
        self._starts = [np.cumsum(sets.sizes) - sets.sizes for sets in uploaded]
        # Equal probabilities are ranked by name, so that the order of columns does not matter.
        self._by_name = np.argsort(chunk.classes)
        sizes = [sets.sizes for sets in uploaded]
        held = [sets.hold(chunk.labels) for sets in uploaded]
        if (table := chunk.probabilities) is not None:
            derived = [np.full(len(table), min(size, table.shape[1])) for size in TOP_SIZES]
            derived += list(_best_sizes(table))
            of_label = table[np.arange(len(table)), chunk.labels, None]
            place = np.argsort(self._by_name).astype(np.int16)
            ahead = (table > of_label) | ((table == of_label) & (place < place[chunk.labels, None]))
            rank = np.count_nonzero(ahead, axis=1)
            sizes += derived
            held += [rank < size for size in derived]
        labels = chunk.labels.astype(np.int16)
        self.outcomes = Outcomes(labels, np.array(sizes, dtype=np.int16), np.array(held))

    def sets(self) -> Iterator[Sets]:
        """Each model's sets, whole."""
        yield from self._chunk.predictions.values()
        if (table := self._chunk.probabilities) is not None:
            derived = self.outcomes.sizes[len(self._starts) :]
            ranked = self._likeliest(table, int(derived.max()))
            for sizes in derived:
                yield Sets(sizes, ranked[np.arange(ranked.shape[1]) < sizes[:, None]])

    def _likeliest(self, table: Floats, most: int) -> Ints:
        """(n, up to `most`) Each row's classes, from the likeliest down."""
        left = table.take(self._by_name, axis=1)
        ranked = np.empty((len(table), min(most, table.shape[1])), dtype=np.intp)
        for column in ranked.T:  # For a few of many classes, this is far quicker than sorting.
            column[:] = left.argmax(axis=1)
            left[np.arange(len(left)), column] = -1
        return self._by_name[ranked]

    def members(self, rows: Ints, most: int) -> Ints:
        """(len(rows), M, most) The first classes of each set, padded with NO_CLASS."""
        slots, sizes = np.arange(most), self.outcomes.sizes[:, rows].T
        members = np.full((*sizes.shape, most), NO_CLASS, dtype=np.int16)
        for model, sets in enumerate(self._chunk.predictions.values()):
            if len(sets.members):
                positions = self._starts[model][rows, None] + slots
                members[:, model] = sets.members.take(positions, mode="clip")
        if (table := self._chunk.probabilities) is not None:
            ranked = self._likeliest(table[rows], most)
            members[:, len(self._starts) :, : ranked.shape[1]] = ranked[:, None]
        members[slots >= sizes[:, :, None]] = NO_CLASS
        return members


def _best_sizes(probabilities: Floats) -> Ints:
    """(len(BEST_THETAS), n) The size of each row's best set under the paper's utility."""
    sizes = np.arange(1, probabilities.shape[1] + 1)
    worths = [worth(sizes, theta) * (1 - TIE_BREAK * sizes) for theta in BEST_THETAS]
    step, found = max(BLOCK_CELLS // len(sizes), 1), []
    for start in range(0, len(probabilities), step):
        descending = np.sort(probabilities[start : start + step])[:, ::-1]
        chances = descending.cumsum(axis=1, dtype=np.float64)
        found.append([1 + (chances * each).argmax(axis=1) for each in worths])
    return np.hstack(found)
