"""The ways to make the batch of instances for the next question."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper import kinds
from hedgemeter.elicitation.paper.beliefs import Belief
from hedgemeter.elicitation.paper.menu import menu
from hedgemeter.elicitation.paper.tiers import Tier, tiers
from hedgemeter.elicitation.questions import Answer, Batch, Gap, Tally

USEFUL_GAIN = 0.35
"""The first tier with a question of this gain is used, even if a later one has a better one."""
SKIPPED_DISCOUNT = 0.3

PAIRS_TRIED = 16

TOTALS = (20, 40, 50, 100, 200, 500, 1000)
MOST_PAIRS = 400
EXACT_UP_TO = 100
"""Past this total, smaller counts matter more than meeting the midpoint exactly."""
CLOSENESS = 0.05
ACCURACY_SLACK = 0.05 + 1e-9
DEFAULT_ACCURACY = 0.8


@dataclass(frozen=True, slots=True)
class Context:
    """What a builder knows when it makes a question."""

    options: Options
    dataset: Dataset | None
    answers: Sequence[Answer]
    belief: Belief
    random: Random

    def tiers(self) -> Sequence[Tier]:
        return tiers(self.dataset, self.options.models) if self.dataset else ()

    def seen(self) -> set[int]:
        """The examples that the respondent has been shown."""
        return {example for batch, _ in self.answers for example in batch.examples}

    def target(self) -> float:
        """The threshold to aim at. After a skip it moves, so as not to ask the same again."""
        if self.answers and self.answers[-1].choice == "skip":
            interval = self.belief.interval
            return interval.midpoint + interval.width * self.random.choice((-1, 1)) / 6
        return self.belief.target()


class Builder(NamedTuple):
    """One way to make questions."""

    build: Callable[[Context], Batch | None]
    """A batch that cuts the interval, or None if there is none."""
    build_check: Callable[[Context], Batch | None]
    """A batch in which one side is plainly better, or None if there is none."""
    needs_examples: bool


def compact(context: Context) -> Batch | None:
    """The batch that tells most per unit of reading, or None if none tells anything."""
    belief = context.belief
    offers = []
    for tier in context.tiers():
        choices = menu(tier, context.options.max_batch_size)
        gains = belief.gains(choices.cuts)
        best_gain = gains.max(initial=0)
        offers.append((best_gain, tier, choices, gains))
        if best_gain >= USEFUL_GAIN:
            break
    best_gain, tier, choices, gains = max(offers, key=lambda offer: offer[0])
    if best_gain <= belief.negligible_gain:
        return None
    scores = gains / (choices.reading + belief.question_cost)
    for batch, choice in context.answers:
        if choice == "skip":
            scores[choices.cuts.thresholds == batch.gap.threshold] *= SKIPPED_DISCOUNT
    return tier.draw(choices.recipe(int(scores.argmax())), context.seen(), context.random)


def greedy(context: Context) -> Batch | None:
    """The paper's iterative procedure, reconstructed from its prose.

    Add real instances one at a time, each time the one that brings the gap at the target nearest
    to zero, until the threshold is close to the target. None if no batch cuts the interval.
    """
    interval, target = context.belief.interval, context.target()
    for tier in context.tiers()[:1]:
        stocks = tier.stock[: len(tier.pairs)]
        contested = tier.contested[: len(tier.pairs)]
        tried = context.random.sample(stocks[contested].tolist(), min(contested.sum(), PAIRS_TRIED))
        cuts = []
        for stock in tried:
            for counts in _grow(stock, target, context.options.max_batch_size):
                threshold = Gap.of(counts).threshold
                if threshold is None or not interval.beta < threshold < interval.gamma:
                    continue
                if abs(threshold - target) <= context.options.closeness * interval.width:
                    return tier.draw(counts, context.seen(), context.random)
                cuts.append((abs(threshold - target), counts))
        if cuts:
            _, nearest = min(cuts, key=lambda cut: cut[0])
            return tier.draw(nearest, context.seen(), context.random)
    # Near θ = 3 a right pair costs almost nothing, so the procedure can fill a batch with them
    # and never reach the interval. That says little of the data: a search may still find a cut.
    return compact(context)


def _grow(stock: Sequence[int], target: float, max_rows: int) -> Iterator[Counter[int]]:
    """The batch after each added instance, as a count of each kind."""
    leads = (kinds.INTERCEPT + kinds.SLOPE * target).tolist()
    available = {kind: count for kind, count in enumerate(stock) if count}
    counts: Counter[int] = Counter()
    gap = 0.0
    while available and counts.total() < max_rows:
        _, kind = min((abs(gap + leads[kind]), kind) for kind in available)
        gap += leads[kind]
        counts[kind] += 1
        # An instance of the mirrored kind would only cancel this one.
        available.pop(kinds.MIRROR.item(kind), None)
        if counts[kind] == available[kind]:
            del available[kind]
        yield counts.copy()


def check(context: Context) -> Batch | None:
    """One row on which only one side is right, or None if there is none."""
    for tier in context.tiers():
        for size in range(1, kinds.OUTCOMES):
            if tier.stock[:, kinds.kind(size, 0)].any():
                return tier.draw({kinds.kind(size, 0): 1}, context.seen(), context.random)
    return None


def scenario(context: Context) -> Batch | None:
    """The paper's confusion-matrix procedure: hypothetical counts that balance near the target.

    A cautious model answers with a right pair on some cases. Of those, a precise model gets some
    right and the rest wrong, so the threshold is 4 × right / pairs − 1. On all other cases the two
    agree. None if no such scenario cuts the interval.
    """
    interval, target, accuracy = context.belief.interval, context.target(), _accuracy(context)
    thresholds, counts = _scenarios(accuracy)
    inside = slice(
        thresholds.searchsorted(interval.beta, "right"), thresholds.searchsorted(interval.gamma)
    )
    thresholds, counts = thresholds[inside], counts[inside]
    # The same question twice running would look like an answer that failed to arrive.
    if context.answers and (last := context.answers[-1].batch.gap.threshold):
        fresh = thresholds != last
        thresholds, counts = thresholds[fresh], counts[fresh]
    misses = np.abs(thresholds - target)
    if not len(misses):
        return None
    nearest = misses.argmin()
    if misses[nearest] > 1e-12 or counts[nearest, 0] > EXACT_UP_TO:
        close = np.flatnonzero(misses <= max(CLOSENESS * interval.width, misses[nearest]))
        nearest = close[np.lexsort((misses[close], counts[close, 0]))[0]]
    total, precise_right, pairs, right = counts[nearest].tolist()
    return Batch(
        Gap.of({kinds.kind(1, 2): right, kinds.kind(0, 2): pairs - right}),
        scenario=(_side(total, precise_right, 0), _side(total, precise_right - right, pairs)),
    )


def scenario_check(context: Context) -> Batch:
    """A scenario in which one side simply misses less."""
    total, lead = TOTALS[0], TOTALS[0] // 4
    if context.answers and (last := context.answers[-1].batch).is_check:
        lead += last.gap.cases == lead  # So that two checks in a row do not look the same.
    right = max(round(_accuracy(context) * total), lead)
    sides = (_side(total, right, 0), _side(total, right - lead, 0))
    return Batch(Gap.of({kinds.kind(1, 0): lead}), scenario=sides)


def _side(total: int, singletons: int, pairs: int) -> tuple[Tally, ...]:
    wrong = total - singletons - pairs
    tallies = (Tally(1, True, singletons), Tally(2, True, pairs), Tally(1, False, wrong))
    return tuple(tally for tally in tallies if tally.cases)


def _accuracy(context: Context) -> float:
    """The accuracy in the options, or else that of the model whose sets are nearest to size 1."""
    if context.options.accuracy is not None:
        return context.options.accuracy
    if context.dataset is None:
        return DEFAULT_ACCURACY
    statistics = context.dataset.statistics
    models = (*statistics.candidates(context.options.models), *statistics.models)
    return min(models, key=lambda model: abs(model.mean_set_size - 1)).coverage


@lru_cache(maxsize=16)
def _scenarios(accuracy: float) -> tuple[Floats, Ints]:
    """Each threshold, in order, with its smallest (total, precise right, pairs, right of those)."""
    pairs, right = np.tril_indices(MOST_PAIRS + 1, -1)
    cutting = (2 * right > pairs) & (np.gcd(pairs, right) == 1)
    pairs, right = pairs[cutting], right[cutting]
    totals = np.array(TOTALS)[:, None]
    precise_right = np.clip(np.rint(accuracy * totals).astype(int), right, totals - (pairs - right))
    fits = (pairs <= totals) & (np.abs(precise_right / totals - accuracy) <= ACCURACY_SLACK)
    smallest = fits.argmax(axis=0)
    counts = np.column_stack(
        [totals[smallest, 0], precise_right[smallest, np.arange(len(pairs))], pairs, right]
    )[fits.any(axis=0)]
    thresholds = (4 * counts[:, 3] - counts[:, 2]) / counts[:, 2]
    order = thresholds.argsort()
    return thresholds[order], counts[order]


BUILDERS = {
    "compact": Builder(compact, check, needs_examples=True),
    "greedy": Builder(greedy, check, needs_examples=True),
    "scenario": Builder(scenario, scenario_check, needs_examples=False),
}
