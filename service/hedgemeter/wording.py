"""English phrases for operators. What respondents read goes through `languages` instead."""

from collections.abc import Sequence

PAPER_ASSUMES = (
    "Every miss costs the same, whatever its class. A wrong or empty set is as bad as a single "
    "wrong answer. What a right pair is worth fixes the worth of every longer list."
)


def counted(count: int, noun: str, plural: str = "") -> str:
    """So many of something, as in "1 case" or "1,200 cases"."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def some_of(names: Sequence[str], most: int) -> str:
    """The first few names, as in "'bus', 'van' and 3 more"."""
    listed = ", ".join(map(repr, names[:most]))
    return f"{listed} and {len(names) - most} more" if len(names) > most else listed
