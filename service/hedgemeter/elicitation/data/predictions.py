"""The one shape in which a test set reaches the method, whatever file it came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


@dataclass(frozen=True, slots=True)
class Sets:
    """One model's predicted sets for n instances, laid end to end."""

    sizes: Ints
    """(n,) How many classes each set has."""
    members: Ints
    """(sizes.sum(),) Class indices, set after set, none repeated within a set."""

    @classmethod
    def from_mask(cls, mask: Bools) -> Self:
        """Read an (n, K) mask."""
        return cls(np.count_nonzero(mask, axis=1), np.flatnonzero(mask) % mask.shape[1])

    @classmethod
    def joined(cls, parts: Sequence["Sets"]) -> Self:
        sizes, members = zip(*((each.sizes, each.members) for each in parts), strict=True)
        return cls(np.concatenate(sizes), np.concatenate(members))

    def select(self, rows: Ints) -> "Sets":
        sizes = self.sizes[rows]
        shifts = self.sizes.cumsum()[rows] - sizes.cumsum()
        return Sets(sizes, self.members[np.arange(sizes.sum()) + shifts.repeat(sizes)])

    def relabelled(self, class_order: Ints) -> "Sets":
        """These sets in 16 bits, where `class_order` gives the new index of each class."""
        return Sets(self.sizes.astype(np.int16), class_order.astype(np.int16)[self.members])

    def hold(self, labels: Ints) -> Bools:
        """(n,) Whether each set holds its label."""
        owners = np.repeat(np.arange(len(labels)), self.sizes)
        held = np.zeros(len(labels), dtype=bool)
        held[owners[self.members == labels[owners]]] = True
        return held


class Description(NamedTuple):
    """How an instance is presented. The method carries it along and never looks inside."""

    id: str
    display: bytes
    """A JSON object with any of `text`, `image` and `fields`."""


@dataclass(frozen=True, slots=True)
class Chunk:
    """n consecutive instances, already checked. Every chunk of a test set has the same models."""

    classes: Sequence[str]
    """The K classes met so far. A later chunk may add to the end, so indices stay valid."""
    labels: Ints
    """(n,) The index of each true class."""
    predictions: Mapping[str, Sets]
    probabilities: Floats | None
    """(n, K) Present in every chunk or in none."""
    describe: Callable[[Ints], Sequence[Description]] = lambda _: ()
    """Describe the given rows of this chunk. It is a function because few rows are ever kept."""
