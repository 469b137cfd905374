"""Exchange rates that a person can check against their feeling.

Their unit is a right pair. Where answers are single, a pair's cost has no bearing on the decision
and is hardly asked about, so the rates are relative: their unit is an ordinary miss.
"""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from hedgemeter.elicitation.costs import Costs, class_indices
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import Evidence, RateKind
from hedgemeter.elicitation.state import Range, Rate

Subject = tuple[RateKind, int | None]
"""What a rate prices, and for which class. None stands for an ordinary class."""

KINDS: tuple[RateKind, ...] = get_args(RateKind)
IN_PAIRS, IN_MISSES = KINDS[:3], KINDS[3:]
APART, SURE = 1.5, 0.65
"""A class is named if its cost differs from the ordinary by this factor, with this chance."""
MOST_NAMED = 5
SMALLEST = 1e-4


def rate(costs: Costs, kind: RateKind, label: int | None, pair: Floats) -> Floats:
    """(D,) How many of its unit are as bad as the subject. A right pair costs `pair`."""
    amount: Floats
    if kind in ("empty", "relative_empty"):
        amount = costs.handling[:, 0] + costs.harm[:, 0] * costs.ordinary_miss
    elif label is None:
        amount = costs.ordinary_miss
    elif kind == "alarm":
        amount = costs.handling[:, 2] + costs.alarms[:, label]
    elif kind == "relative_alarm":
        amount = costs.ordinary_miss + costs.alarms[:, label]
    else:
        amount = costs.miss[:, label]
    unit = pair if kind in IN_PAIRS else costs.ordinary_miss
    return np.maximum(amount, SMALLEST) / np.maximum(unit, SMALLEST)


def corrected(options: Options, classes: Sequence[str]) -> dict[Subject, float]:
    """The rates that the person has typed."""
    return {
        (kind, None if name is None else class_indices([name], classes, "label")[0]): estimate
        for kind, name, estimate in options.corrections
        if estimate is not None
    }


def rates(
    draws: Costs,
    pair: Floats,
    evidence: Sequence[Evidence],
    options: Options,
    classes: Sequence[str],
) -> tuple[Rate, ...]:
    """Misses from the gravest, then alarms from the dearest, then the empty set if it was shown."""
    typed = corrected(options, classes)
    if not evidence and not typed:
        return ()
    subjects: list[Subject] = [("miss", None), *_set_apart(draws)]
    if any(0 in (rows.a.size, rows.b.size) for trade, _ in evidence for rows in trade):
        subjects.append(("empty", None))
    # A person who has typed a rate in pairs goes on seeing pairs.
    if options.max_set_size == 1 and not any(kind in IN_PAIRS for kind, _ in typed):
        subjects = [(IN_MISSES[IN_PAIRS.index(kind)], label) for kind, label in subjects]
    found = []
    for kind, label in dict.fromkeys([*subjects, *typed]):
        (span,) = ranges(rate(draws, kind, label, pair)[None])
        found.append(Rate(label, 2 if kind in IN_PAIRS else 1, *span, kind))
    return tuple(sorted(found, key=lambda each: (KINDS.index(each.kind), -each.estimate)))


def _set_apart(draws: Costs) -> Iterator[Subject]:
    ordinary = draws.ordinary_miss[:, None]
    graver = (draws.miss > APART * ordinary).mean(axis=0)
    milder = (APART * draws.miss < ordinary).mean(axis=0)
    naming = draws.alarms + draws.handling[:, [2]]
    dearer = (naming > APART * np.sort(naming)[:, [(naming.shape[1] - 1) // 2]]).mean(axis=0)
    # A milder class must be surer, so that it never takes a graver one's place.
    for kind, chances in zip(KINDS, (np.maximum(graver, 0.8 * milder), dearer), strict=False):
        likeliest = np.argsort(-chances, kind="stable")[:MOST_NAMED].tolist()
        yield from ((kind, label) for label in likeliest if chances[label] >= SURE)


def ranges(draws: Floats, tail: float = 0.04) -> list[Range]:
    """The median of each row of draws, and its range without the tails, to three figures."""
    places = (np.array([tail, 0.5, 1 - tail]) * draws.shape[1]).astype(int)
    return [Range(*(float(f"{x:.3g}") for x in row)) for row in np.sort(draws)[:, places].tolist()]
