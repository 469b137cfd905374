"""The paper's five situations: how two predictions for one instance stand to each other."""

from collections.abc import Collection, Hashable
from typing import Literal

Situation = Literal[
    "right_and_wrong", "right_nested", "right_not_nested", "wrong_nested", "wrong_not_nested"
]


def situation(label: Hashable, a: Collection[Hashable], b: Collection[Hashable]) -> Situation:
    """The first two situations are cognitively clear. In the others, people may differ."""
    if (label in a) != (label in b):
        return "right_and_wrong"
    nested = len({*a, *b}) == max(len(a), len(b))
    if label in a:
        return "right_nested" if nested else "right_not_nested"
    return "wrong_nested" if nested else "wrong_not_nested"
