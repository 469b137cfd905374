"""The two modes, each a way to turn answers into an interval of θ.

`exact` is the paper's rule: θ lies in the intersection of all answers. `tolerant` keeps a posterior
over θ and over how the respondent errs, so that a mistake can be outvoted.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.paper import information, noise
from hedgemeter.elicitation.paper.goals import Goal
from hedgemeter.elicitation.paper.noise import CELL, CELLS, EDGES, THETAS, Cuts
from hedgemeter.elicitation.paper.utility import THETA_MIN, Interval
from hedgemeter.elicitation.questions import Answer

LAST_QUESTION = 0.7
"""Work is counted in bits. This much is added until the goal is reached, for the last question."""
BLUNTNESS_PENALTY = 0.03
"""A cut's gain is lowered by this share for each grade, since `exact` cannot undo a mistake."""

CREDIBILITY = 0.95
FIRST_CHECK = 2
"""How many answers come before the check question that everybody gets."""
MAX_CHECKS = 8
SUSPECT, INCONSISTENT = 0.06, 0.6
"""The chances of random clicking at which to check again, and at which to stop."""
NEGLIGIBLE = -40
"""Log-probabilities are raised to this, as arithmetic on subnormal floats is very slow."""

LOG_PRIOR = np.log(np.tile(noise.PRIOR, (CELLS, 1)))
LOG_REPLIES = np.log(noise.REPLIES)
LOG_CHECK_REPLIES = np.log(np.tile(noise.CHECK_REPLIES[:, None], (CELLS, 1)))
GRADE_LIMITS = noise.GRADE_LIMITS.tolist()
EVERY_RESPONDENT = np.ones_like(noise.PRIOR)


class Belief(Protocol):
    """What the answers so far say of θ."""

    interval: Interval
    estimate: float
    intersection: Interval | None
    """The values of θ that agree with every answer. None once answers conflict."""
    inconsistent: bool
    trusted: bool
    """Whether the answers are unlike random clicks, so that a result may rest on them."""
    wants_check: bool
    """Whether to ask a question in which one side is plainly better."""
    question_cost: float
    """What asking at all costs the respondent, counted in rows."""
    negligible_gain: float
    """A cut that tells no more than this is not worth asking."""

    def target(self) -> float:
        """The threshold to ask about, given a free choice."""

    def gains(self, cuts: Cuts) -> Floats:
        """(n,) How much each cut would tell, where an ideal one tells about 1."""

    def density(self) -> tuple[Floats, Floats]:
        """Evenly spaced values of θ, and the probability of each."""


def intersect(start: Interval, answers: Sequence[Answer]) -> Interval | None:
    """The values of θ within `start` that agree with every answer, or None if there are none."""
    beta, gamma = start
    for batch, choice in answers:
        if choice != "skip" and (threshold := batch.gap.threshold) is not None:
            cautious = choice == batch.gap.cautious_side
            if cautious or choice == "tie":
                beta = max(beta, threshold)
            if not cautious:
                gamma = min(gamma, threshold)
    return Interval(beta, gamma) if beta <= gamma else None


class ExactBelief:
    """The belief that trusts every answer."""

    inconsistent = False
    wants_check = False
    trusted = True
    question_cost = 2.0
    negligible_gain = 1e-9

    def __init__(self, start: Interval, answers: Sequence[Answer], goal: Goal) -> None:
        self.intersection = intersect(start, answers)
        assert self.intersection, "every threshold lay inside the interval of its time"
        self.interval = self.intersection
        self.estimate = self.interval.midpoint
        self._goal = goal

    def target(self) -> float:
        return self._goal.pivot(self.interval)

    def gains(self, cuts: Cuts) -> Floats:
        """The expected fall in the bits of work that remain, if θ is uniform on the interval."""
        beta, gamma = self.interval
        inside = slice(
            cuts.thresholds.searchsorted(beta, "right"), cuts.thresholds.searchsorted(gamma)
        )
        thresholds = cuts.thresholds[inside]
        doubts = self._goal.doubts(self.interval, thresholds)
        below, above = (np.log2(np.maximum(doubts, 1)) + LAST_QUESTION) * (doubts > 1)
        after = above + (below - above) * (thresholds - beta) / (gamma - beta)
        now = math.log2(self._goal.doubt(self.interval)) + LAST_QUESTION
        gains = np.zeros(len(cuts.thresholds))
        gains[inside] = (now - after) * (1 - BLUNTNESS_PENALTY * cuts.grades[inside])
        return gains

    def density(self) -> tuple[Floats, Floats]:
        reach = (self.interval.width + CELL) / 2 + 1e-9
        inside = np.abs(THETAS - self.estimate) <= reach
        return THETAS, inside / inside.sum()


class TolerantBelief:
    """The belief that allows for mistakes, and for random clicks."""

    question_cost = 5.0
    negligible_gain = 0.1

    def __init__(self, start: Interval, answers: Sequence[Answer], goal: Goal) -> None:
        self._goal = goal
        given = [answer for answer in answers if answer.choice != "skip"]
        self._joint, self._thetas, clicking = _posterior(start, given)

        self.intersection = intersect(start, given)
        below = np.concatenate([[0], self._thetas.cumsum()])
        beta, gamma = shortest_interval(below)
        # While answers agree, no value that fits them all is ruled out. So the interval starts
        # whole, and always holds the θ of a person who makes no mistake.
        if self.intersection:
            beta, gamma = min(beta, self.intersection.beta), max(gamma, self.intersection.gamma)
        self.interval = Interval(max(beta, start.beta), min(gamma, start.gamma))
        median = round(float(np.interp(0.5, below, EDGES)), 4)
        self.estimate = min(max(median, self.interval.beta), self.interval.gamma)

        checks = [batch.is_check for batch, _ in answers]
        due = clicking > SUSPECT if any(checks) else len(given) >= FIRST_CHECK
        self.wants_check = due and not checks[-1] and sum(checks) < MAX_CHECKS
        self.trusted = clicking < goal.clicking_risk or not answers
        self.inconsistent = clicking > INCONSISTENT

    def target(self) -> float:
        best = float(information.BIN_EDGES[1 + self._information[1, 1:-1].argmax()])
        return min(max(best, self.interval.beta), self.interval.gamma)

    def gains(self, cuts: Cuts) -> Floats:
        return information.at(cuts, self._information / self._information.max(initial=1e-9))

    def density(self) -> tuple[Floats, Floats]:
        return THETAS, self._thetas.astype(np.float64)

    @cached_property
    def _information(self) -> Floats:
        return information.by_edge(self._joint, self._goal.borders(self.estimate))


def _posterior(start: Interval, answers: Sequence[Answer]) -> tuple[Floats, Floats, float]:
    """The probability of each θ with each attentive respondent, of each θ, and of a clicker."""
    log = LOG_PRIOR.copy()
    replies = [0, 0, 0]
    for batch, choice in answers:
        gap = batch.gap
        if choice == "tie":
            reply = noise.TIE
        else:
            reply = noise.CAUTIOUS if choice == gap.cautious_side else noise.DECISIVE
        replies[reply] += 1
        if (threshold := gap.threshold) is None:
            log += LOG_CHECK_REPLIES[reply]
        else:
            first = CELLS - round((threshold - THETA_MIN) / CELL)
            grade = bisect_left(GRADE_LIMITS, gap.bluntness)
            log += LOG_REPLIES[grade, reply, first : first + CELLS]

    first = min(int(EDGES.searchsorted(start.beta, "right")), CELLS) - 1
    end = max(int(EDGES.searchsorted(start.gamma)), first + 1)
    peak = float(log[first:end].max())
    joint = np.exp((log - peak).clip(NEGLIGIBLE, 0))
    joint[:first] = joint[end:] = 0
    thetas = joint @ EVERY_RESPONDENT
    attentive = float(thetas.sum())
    # A clicker's answers say nothing of θ, so that probability is spread over the whole start.
    each = float(noise.CLICKER_PRIOR @ (noise.CLICKER_REPLIES**replies).prod(axis=1))
    each /= math.exp(peak)
    thetas[first:end] += each
    total = attentive + each * (end - first)
    return joint / attentive, thetas / total, 1 - attentive / total


def shortest_interval(below: Floats) -> tuple[float, float]:
    """The shortest credible interval, from the probability below each edge.

    An interval with equal tails would never hold a θ of 1 or 3.
    """
    ends = below.searchsorted(below + CREDIBILITY)
    ends = ends[ends <= CELLS]
    first = int((ends - np.arange(len(ends))).argmin())
    return float(EDGES[first]), float(EDGES[ends[first]])


MODES: dict[str, Callable[[Interval, Sequence[Answer], Goal], Belief]] = {
    "tolerant": TolerantBelief,
    "exact": ExactBelief,
}
