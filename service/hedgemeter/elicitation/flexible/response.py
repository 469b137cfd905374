"""How people answer: the chance of each reply, given what the two sides cost them.

A person compares the log of the sides' totals, with *noise*, and within a *band* of equality says
"equally good" or "can't say", which mean the same. At the *lapse rate* they reply without looking.
Some also *count* the bad cases now and then, whatever those are. To some, n cases feel like only
n^p: they are *numb*. To some, the worth of a list *wobbles* from question to question.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.flexible.parameters import Trait, log_uniform, uniform, upper_tail
from hedgemeter.elicitation.flexible.tuning import Span, Tuning
from hedgemeter.elicitation.questions import Choice

REPLY: dict[Choice, int] = {"a": 0, "b": 1, "tie": 2, "skip": 2}
LAPSED_TIES = 0.04
GUESSERS = 0.15
"""The share who pick a side even of equal totals."""
EQUAL = 1e-4
UNNOTICED = 1e-3
"""A cost too small to feel. It keeps the ratio finite when a side costs nothing."""
LOGISTIC_SCALE = math.sqrt(3) / math.pi


class Habits(NamedTuple):
    """How N people answer. Each part is (N,)."""

    noise: Floats
    lapse_rate: Floats
    band: Floats
    calls_ties: Floats
    counting_rate: Floats
    exponent: Floats
    wobble: Floats

    @classmethod
    def of(cls, people: Floats, tuning: Tuning) -> Self:
        by_feel = upper_tail(people[Trait.NOISE], 1 - tuning.exact_chance)
        exact_noise = uniform(people[Trait.NOISE] / tuning.exact_chance, tuning.exact_noises)

        def of_some(trait: Trait, chance: float, span: Span) -> Floats:
            among_them = upper_tail(people[trait], chance)
            return (among_them * by_feel > 0) * uniform(among_them, span)

        low, high = tuning.numbness
        return cls(
            np.where(by_feel > 0, log_uniform(by_feel, tuning.noises), exact_noise),
            uniform(people[Trait.LAPSES] ** 2, tuning.lapse_rates),
            of_some(Trait.HESITATION, tuning.hesitant_chance, tuning.bands),
            (people[Trait.HESITATION] > GUESSERS).astype(np.float32),
            of_some(Trait.COUNTING, tuning.counter_chance, tuning.counting_rates),
            1 - of_some(Trait.NUMBNESS, tuning.numb_chance, (1 - high, 1 - low)),
            of_some(Trait.WOBBLE, tuning.wobble_chance, tuning.wobbles),
        )


class SideTotals(NamedTuple):
    """The two sides of Q questions."""

    costs: Floats
    """(2, Q, N) Each side's total, for each person."""
    bad_cases: Floats
    """(2, Q, 1) On how many cases each side is not simply right."""
    lists: Floats
    """(2, Q, 1) How many of those are right lists."""


def chances(sides: SideTotals, habits: Habits) -> Floats:
    """(3, Q, N) The chance of each `REPLY`."""
    (a, b), (bad_a, bad_b) = sides.costs + UNNOTICED, sides.bad_cases
    more_cases = np.log(np.maximum(bad_b, 1) / np.maximum(bad_a, 1))
    lead = np.log(b / a) + (habits.exponent - 1) * more_cases
    wobble = habits.wobble * (sides.lists[0] - sides.lists[1]) * 2 / (a + b)
    noise = np.sqrt(habits.noise**2 + wobble**2)
    band = habits.band + (np.abs(lead) < EQUAL) * (2 * habits.noise * habits.calls_ties)
    sharpness = 1 / (2 * LOGISTIC_SCALE * noise)
    counting = habits.counting_rate * (bad_a != bad_b)
    replies = np.empty((3, *lead.shape), dtype=np.float32)
    for side, sign in enumerate((1, -1)):
        weighed = (1 + np.tanh((sign * lead - band) * sharpness)) / 2
        meant = weighed + counting * ((sign * (bad_b - bad_a) > 0) - weighed)
        replies[side] = meant + habits.lapse_rate * ((1 - LAPSED_TIES) / 2 - meant)
    replies[2] = 1 - replies[0] - replies[1]
    return replies
