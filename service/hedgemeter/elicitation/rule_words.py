"""A rule for two or three classes in words, found by applying it to a grid of probabilities."""

from collections.abc import Callable, Sequence

import numpy as np

from hedgemeter.elicitation.data.predictions import Bools, Floats

MOST_CLASSES = 3
_TINY = [float(f"{digit}e{power}") for power in range(-45, -3) for digit in (1, 2, 5)]
_SMALL = [float(f"{digits}e{power}") for power in range(-4, -1) for digits in range(10, 100)]
_LOW = np.array([0, *_TINY, *(each for each in _SMALL if each < 0.5)])
OWN = np.concatenate([_LOW, [0.5], 1 - _LOW[::-1]])
"""A class's probability, from 0 to 1 in round numbers."""
REST = OWN[::-1]
"""1 less each of those. Subtracting would round the tiniest to 0."""
_UNEVEN = np.array([0, 1e-12, 1e-6, 1e-3, 0.01, *np.arange(0.025, 0.5, 0.025)])
SPLITS = np.concatenate([_UNEVEN, [0.5], 1 - _UNEVEN[::-1]])
"""With three classes, the share of the rest that the second has."""
NEARLY_NONE = 1e-3


def in_words(classes: Sequence[str], predict: Callable[[Floats], Bools]) -> list[str]:
    """A sentence for each class. With more than three classes, there are none."""
    if not 1 < len(classes) <= MOST_CLASSES:
        return []
    shares = np.column_stack([SPLITS, SPLITS[::-1]] if len(classes) == 3 else [[1.0]])
    others = (REST[:, None, None] * shares).reshape(-1, len(classes) - 1)
    sentences, has_empty = [], False
    for label, name in enumerate(classes):
        masks = predict(np.insert(others, label, OWN.repeat(len(shares)), axis=1))
        has_empty |= not masks.any(axis=1).all()
        sentences.append(_of_class(name, masks[:, label].reshape(len(OWN), -1)))
    return sentences + ["Where no class is listed, give no answer."] * has_empty


def _of_class(name: str, listed: Bools) -> str:
    """`listed` is by the class's own probability, and then by how the others share the rest."""
    if not listed.any():
        return f"Never list {name!r}."
    if listed.all():
        return f"Always list {name!r}."
    never_under = int(listed.any(axis=1).argmax())
    always_from = int(np.flatnonzero(~listed.all(axis=1))[-1]) + 1
    if always_from == never_under:
        return f"List {name!r} from {_probability(always_from)}."
    limits = []
    if always_from < len(OWN):
        limits.append(f"always from {_probability(always_from)}")
    if never_under > 1:
        limits.append(f"never under {_probability(never_under - 1)}")
    depends = "the other two classes" if listed.shape[1] > 1 else "the exact probability"
    if not limits:
        return f"Whether {name!r} is listed depends on {depends}."
    return f"List {name!r} {', and '.join(limits)}. Otherwise it depends on {depends}."


def _probability(place: int) -> str:
    nearly_all = 0 < REST[place] < NEARLY_NONE
    return f"a probability of {f'1 − {REST[place]:g}' if nearly_all else f'{OWN[place]:g}'}"
