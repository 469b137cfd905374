"""Exchange rates that a person can check against their feeling, all in one unit: a right pair."""

from collections.abc import Collection, Sequence

import numpy as np

from hedgemeter.elicitation.costs import Costs, class_indices
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import RateKind
from hedgemeter.elicitation.state import Range, Rate

Subject = tuple[RateKind, int | None]
"""What a rate prices, and for which class. None stands for an ordinary class."""

APART, SURE = 1.5, 0.7
"""A class is named if its cost differs from the ordinary by this factor, with this chance."""
MOST_NAMED = 4
SMALLEST = 1e-4


def rate(costs: Costs, kind: RateKind, label: int | None, pair: Floats) -> Floats:
    """(D,) How many right pairs, which cost `pair` each, are as bad as the subject."""
    if kind == "empty":
        amount = costs.handling[:, 0] + costs.harm[:, 0] * costs.ordinary_miss
    elif label is None:
        amount = costs.ordinary_miss
    elif kind == "alarm":
        amount = costs.handling[:, 2] + costs.alarms[:, label]
    else:
        amount = costs.miss[:, label]
    return np.maximum(amount, SMALLEST) / np.maximum(pair, SMALLEST)


def corrected(options: Options, classes: Sequence[str]) -> dict[Subject, float]:
    """The rates that the person has typed."""
    return {
        (kind, None if name is None else class_indices([name], classes, "label")[0]): estimate
        for kind, name, estimate in options.corrections
        if estimate is not None
    }


def subjects(costs: Costs, pair: Floats, with_empty: bool) -> list[Subject]:
    """What the answers have set apart, beside the ordinary miss."""
    ordinary = costs.ordinary_miss[:, None]
    graver = (costs.miss > APART * ordinary).mean(axis=0)
    milder = (APART * costs.miss < ordinary).mean(axis=0)
    usual = np.sort(costs.alarms)[:, [(costs.miss.shape[1] - 1) // 2]] + costs.handling[:, [2]]
    dearer = (costs.alarms + costs.handling[:, [2]] > APART * usual).mean(axis=0)
    found: list[Subject] = [("miss", None)]
    kinds: dict[RateKind, Floats] = {"miss": np.maximum(graver, 0.9 * milder), "alarm": dearer}
    for kind, chances in kinds.items():
        likeliest = np.argsort(-chances, kind="stable")[:MOST_NAMED].tolist()
        found += [(kind, label) for label in likeliest if chances[label] >= SURE]
    return [*found, ("empty", None)] if with_empty else found


def rates(costs: Costs, pair: Floats, of: Collection[Subject]) -> tuple[Rate, ...]:
    """Misses from the gravest, then alarms from the dearest, then the empty set."""
    spans = ranges(np.array([rate(costs, *subject, pair) for subject in of]))
    found = [Rate(label, 2, *span, kind) for (kind, label), span in zip(of, spans, strict=True)]
    kinds = ("miss", "alarm", "empty")
    return tuple(sorted(found, key=lambda each: (kinds.index(each.kind), -each.estimate)))


def ranges(draws: Floats, tail: float = 0.04) -> list[Range]:
    """The median of each row of draws, and its range without the tails, to three figures."""
    places = (np.array([tail, 0.5, 1 - tail]) * draws.shape[1]).astype(int)
    return [Range(*(float(f"{x:.3g}") for x in row)) for row in np.sort(draws)[:, places].tolist()]
