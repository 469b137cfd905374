"""A posterior over θ and over how the respondent errs, so that a mistake can be outvoted."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hedgemeter.elicitation.beliefs import noise
from hedgemeter.elicitation.beliefs.exact import intersect
from hedgemeter.elicitation.beliefs.interface import Cuts
from hedgemeter.elicitation.beliefs.noise import CELL, CELLS, EDGES, GRADES, THETAS
from hedgemeter.elicitation.goals import Goal
from hedgemeter.elicitation.predictions import Floats
from hedgemeter.elicitation.questions import Answer
from hedgemeter.elicitation.utility import THETA_MIN, Interval

CREDIBILITY = 0.95
FIRST_CHECK = 2
"""How many answers come before the check question that everybody gets."""
MAX_CHECKS = 4
SUSPECT, INCONSISTENT = 0.3, 0.9
"""The chances of random clicking at which to check again, and at which to stop."""
NEGLIGIBLE = -40
"""Log-probabilities are raised to this, as arithmetic on subnormal floats is very slow."""

LOG_PRIOR = np.log(noise.PRIOR)
LOG_REPLIES = np.log(noise.REPLIES)
LOG_CHECK_REPLIES = np.log(noise.CHECK_REPLIES)
GRADE_LIMITS = noise.GRADE_LIMITS.tolist()


class TolerantBelief:
    question_cost = 5.0
    negligible_gain = 0.1

    def __init__(self, start: Interval, answers: Sequence[Answer], goal: Goal) -> None:
        self._goal = goal
        given = [answer for answer in answers if answer.choice != "skip"]
        joint = _posterior(start, given)
        self._respondents = joint.sum(axis=0)
        self._thetas = joint.sum(axis=1)

        self.intersection = intersect(start, given)
        below = np.concatenate([[0], self._thetas.cumsum()])
        beta, gamma = _shortest_interval(below)
        # While answers agree, no value that fits them all is ruled out. So the interval starts
        # whole, and always holds the θ of a person who makes no mistake.
        if self.intersection:
            beta, gamma = min(beta, self.intersection.beta), max(gamma, self.intersection.gamma)
        self.interval = Interval(max(beta, start.beta), min(gamma, start.gamma))
        median = round(float(np.interp(0.5, below, EDGES)), 4)
        self.estimate = min(max(median, self.interval.beta), self.interval.gamma)

        random = float(self._respondents[noise.RANDOM].sum())
        checks = [batch.gap.threshold is None for batch, _ in answers]
        due = random > SUSPECT if any(checks) else len(given) >= FIRST_CHECK
        self.wants_check = due and not checks[-1] and sum(checks) < MAX_CHECKS
        self.inconsistent = random > INCONSISTENT

    def target(self) -> float:
        best = float(EDGES[1 + self._information[1, 1:-1].argmax()])
        return min(max(best, self.interval.beta), self.interval.gamma)

    def gains(self, cuts: Cuts) -> Floats:
        edges = np.rint((cuts.thresholds - THETA_MIN) / CELL).astype(np.intp)
        information = self._information
        return np.asarray(information[cuts.grades, edges] / information.max(initial=1e-6))

    def density(self) -> tuple[Floats, Floats]:
        return THETAS, self._thetas.astype(np.float64)

    @cached_property
    def _information(self) -> Floats:
        """(GRADES, CELLS + 1) What a reply would tell about the goal, for a cut at each edge.

        This is mutual information. Treating θ and the respondent's traits as independent turns
        each sum over θ into a convolution, and all of them into one matrix product.
        """
        replies = (noise.REPLIES.reshape(-1, len(noise.PRIOR)) @ self._respondents).reshape(
            GRADES, 3, 2 * CELLS
        )
        if self._goal.borders is None:
            rows = np.concatenate([replies, _entropy(replies)[:, None]], axis=1)
            expected = _average(rows, self._thetas)
            return _entropy(expected[:, :3]) - expected[:, 3]
        regions = np.searchsorted(self._goal.borders, THETAS)
        overall, remaining = np.zeros((2, GRADES, 3, CELLS + 1), dtype=np.float32)
        for region in range(len(self._goal.borders) + 1):
            weights = self._thetas * (regions == region)
            if (share := weights.sum()) > 1e-6:
                expected = _average(replies, weights)
                overall += expected
                remaining[:, 0] += share * _entropy(expected / share)
        return _entropy(overall) - remaining[:, 0]


def _posterior(start: Interval, answers: Sequence[Answer]) -> Floats:
    """(CELLS, R) The joint probability of each θ and each respondent of the noise model."""
    log = np.tile(LOG_PRIOR, (CELLS, 1))
    for batch, choice in answers:
        gap = batch.gap
        if choice == "tie":
            reply = noise.TIE
        else:
            reply = noise.CAUTIOUS if choice == gap.cautious_side else noise.DECISIVE
        if (threshold := gap.threshold) is None:
            log += LOG_CHECK_REPLIES[reply]
        else:
            first = CELLS - round((threshold - THETA_MIN) / CELL)
            grade = bisect_left(GRADE_LIMITS, gap.bluntness)
            log += LOG_REPLIES[grade, reply, first : first + CELLS]
    first = min(int(EDGES.searchsorted(start.beta, "right")), CELLS) - 1
    end = max(int(EDGES.searchsorted(start.gamma)), first + 1)
    log -= log[first:end].max()
    joint = np.exp(np.maximum(log, NEGLIGIBLE))
    joint[:first] = joint[end:] = 0
    return np.asarray(joint / joint.sum())


def _shortest_interval(below: Floats) -> tuple[float, float]:
    """From the probability below each edge. Equal tails would never hold a θ of 1 or 3."""
    ends = below.searchsorted(below + CREDIBILITY)
    ends = ends[ends <= CELLS]
    first = int((ends - np.arange(len(ends))).argmin())
    return float(EDGES[first]), float(EDGES[ends[first]])


def _entropy(replies: Floats) -> Floats:
    """(GRADES, n) From (GRADES, 3, n) chances."""
    return np.asarray(-(replies * np.log(replies)).sum(axis=1))


def _average(rows: Floats, weights: Floats) -> Floats:
    """Average (GRADES, k, 2 × CELLS) functions of θ − threshold over θ, for each threshold."""
    padded = np.zeros(3 * CELLS, dtype=np.float32)
    padded[CELLS : 2 * CELLS] = weights
    shifted = np.ascontiguousarray(sliding_window_view(padded, CELLS + 1))
    return (rows.reshape(-1, 2 * CELLS) @ shifted).reshape(GRADES, -1, CELLS + 1)
