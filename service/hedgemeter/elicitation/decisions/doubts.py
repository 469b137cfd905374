"""Reasons to doubt a choice: gaps in the test set or in the answers that could change it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hedgemeter import wording
from hedgemeter.elicitation.costs import Costs, excess
from hedgemeter.elicitation.decisions.contest import Contest
from hedgemeter.elicitation.decisions.members import Touched
from hedgemeter.schemas.costs import Untouched
from hedgemeter.schemas.decisions import Doubt

HARD_ROWS = 3
"""By the rule of three, a test set may lack this many hard rows of a class by chance."""
FEW_ROWS = 30
CLASSES_NAMED = 3
CRITICAL_MISS = 10
CHEAP_EMPTY_SET = 0.25
CLASSES_TRIED = 32

NO_ANSWERS = Doubt(
    "no_answers", "Nobody has answered a question, so this rests on what errors usually cost."
)
UNSURE_COSTS = Doubt(
    "unsure_costs", "The costs are not yet known well enough. More answers could change the choice."
)


def one_candidate(name: str) -> Doubt:
    return Doubt(
        "one_candidate",
        f"{name} is the only candidate, so it was compared with nothing. Upload other models "
        "beside it, or its class probabilities.",
    )


def few_finished(finished: int, awaited: int) -> Doubt:
    return Doubt(
        "few_finished",
        f"Only {finished:,} of {finished + awaited:,} people have finished. The others could "
        "change the choice.",
    )


def few_rows(contest: Contest, choice: int) -> Doubt | None:
    """The doubt that the test set has too few rows of a costly class, or too few to calibrate.

    A class is in doubt if three more hard rows of it would let a rival beat the choice by over
    `max_excess`. With under 30 rows, it is enough that they would add that much to its cost.
    """
    lineup, means, max_excess = contest.lineup, contest.means, contest.lineup.terms.max_excess
    dataset = lineup.dataset
    if dataset.cells is None:
        return None
    counts = dataset.cells.class_counts
    added = HARD_ROWS * lineup.extra_stakes(contest.costs)[:, None] * lineup.hard_row_misses
    overtaken = excess(means + added)[:, choice] > excess(means)[choice] + max_excess
    dearer = (counts < FEW_ROWS) & (added[:, choice] > max_excess * means[choice])
    labels = sorted(np.flatnonzero(overtaken | dearer), key=lambda label: -added[label, choice])
    if labels:
        named = (
            f"{wording.counted(counts.item(label), 'row')} of {dataset.classes[label]!r}"
            for label in labels[:CLASSES_NAMED]
        )
        return Doubt(
            "few_rows",
            f"The test set has only {' and '.join(named)}. That is too few to tell how often so "
            "costly a class is missed. Upload more rows of it.",
        )
    if lineup.candidates[choice].sets and lineup.sample.doubt > max_excess:
        rows = wording.counted(dataset.statistics.size, "row")
        return Doubt("few_rows", f"{rows} are too few to calibrate the rule well. Upload more.")
    return None


def never_touched(
    classes: Sequence[str], sizes: Sequence[int], members: Sequence[Touched]
) -> Untouched:
    """The classes and sizes that no member's answers were about."""
    asked, handling, harm = (frozenset().union(*part) for part in zip(*members, strict=True))
    return Untouched(
        miss=[name for name in classes if name not in asked],
        handling=[size for size in sizes if size not in handling],
        harm=[size for size in sizes if size not in harm],
    )


def untouched_parts(contest: Contest, choice: int, members: Sequence[Touched]) -> list[str]:
    """In words, the parts of the costs that most members never touched, and that matter.

    Each such part is set to an extreme but realistic value. It matters if that raises the choice's
    excess by more than `max_excess`. The part that raises it most comes first.
    """
    if not members:
        return []
    lineup, now = contest.lineup, excess(contest.means)[choice]
    losses = [
        (excess(lineup.mean_costs(costs)).item(choice) - now, part)
        for part, costs in _trials(contest, choice, members)
    ]
    ranked = sorted(losses, key=lambda each: -each[0])
    return list(dict.fromkeys(part for loss, part in ranked if loss > lineup.terms.max_excess))


def _trials(
    contest: Contest, choice: int, members: Sequence[Touched]
) -> Iterator[tuple[str, Costs]]:
    costs, classes = contest.costs, contest.lineup.dataset.classes
    missed = np.array([each.missed for each in contest.lineup.candidates])
    asked = Counter(name for member in members for name in member.classes)
    unasked = [2 * asked[name] < len(members) for name in classes]
    avoidable = (missed[choice] - missed.min(axis=0)) * unasked
    for label in (-avoidable).argsort()[: min(CLASSES_TRIED, np.count_nonzero(avoidable))]:
        factors = np.ones(len(classes))
        factors[label] = CRITICAL_MISS / (costs.miss[label] or CRITICAL_MISS)
        confusion = None if costs.confusion is None else costs.confusion * factors[:, None]
        grave = replace(costs, miss=costs.miss * factors, confusion=confusion)
        yield f"misses of {classes[label]!r}", grave

    def priced(sizes: slice, handling: float, harm: float) -> Costs:
        tried = replace(costs, handling=costs.handling.copy(), harm=costs.harm.copy())
        tried.handling[sizes], tried.harm[sizes] = handling, harm
        return tried

    if 2 * sum(0 in member.handling for member in members) < len(members):
        yield "empty sets", priced(slice(1), CHEAP_EMPTY_SET, 0)
        yield "empty sets", priced(slice(1), 0, 1)
    longest = sorted(max({1, *member.handling}) for member in members)[len(members) // 2]
    if longest < len(classes):
        # A longer set may be no more work than the longest that was shown, or as bad as a miss.
        part, longer = f"sets of {longest + 1} or more classes", slice(longest + 1, None)
        yield part, priced(longer, costs.handling[longest], costs.harm[longest])
        yield part, priced(longer, max(costs.handling[longest], 1), 0)
