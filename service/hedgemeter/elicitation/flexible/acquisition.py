"""Choose the next trade: m cases with one outcome, against n cases with another.

The aim is to explain the variance, over the posterior, of some *targets*: the candidates' regrets,
θ while it is measured, and the rates that the result will state. Pairs of outcomes are first
screened by a linear approximation. The best are then scored at several ratios, by the share of
that variance which the reply would explain, for the reading that it takes.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.flexible import response
from hedgemeter.elicitation.flexible.loss import Loss
from hedgemeter.elicitation.flexible.outcomes import Outcome, Outcomes, as_sets
from hedgemeter.elicitation.flexible.posterior import Posterior
from hedgemeter.elicitation.flexible.response import UNNOTICED, Sides
from hedgemeter.elicitation.flexible.stopping import Trust
from hedgemeter.elicitation.flexible.tuning import Tuning
from hedgemeter.elicitation.questions import RIGHT, Answer, Batch, Gap, Rows, Trade, mirrored

MOST_CASES = 40
"""However many the caller allows: nobody can weigh a steeper trade."""
DISTINCT = 0.06
"""A ratio this near to a simpler one, in its log, is never asked."""
BALANCED_AT = np.array([0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97])
"""Ratios are tried at which so many of the draws would take each side."""
SCREENING_NOISE = 0.3
EASY_PAIRS = 6
LIKE_THE_LAST = 0.85


def regret_targets(loss: Loss, tuning: Tuning) -> Floats:
    """(D, T) Targets of total variance 1, whose value would tell which candidate is best."""
    felt = np.log1p(loss.regrets / tuning.regret_scale)
    usual = felt @ loss.plausibility.astype(np.float32)
    contrasts = (felt - usual[:, None]) * np.sqrt(loss.plausibility, dtype=np.float32)
    # The leader's own regret brings out a rare and grave mistake, as after a slip.
    exposure = loss.regrets[:, [loss.leader]].clip(max=1)
    return np.hstack([weighted(contrasts, 1), weighted(exposure, tuning.exposure_weight)])


def weighted(targets: Floats, weight: float) -> Floats:
    """(D, T) The targets, centred, and scaled to this total variance."""
    centred = (targets - targets.mean(axis=0)).astype(np.float32)
    return np.asarray(centred * math.sqrt(weight / (centred.var(axis=0).sum() + 1e-5)))


class Acquisition:
    def __init__(
        self, posterior: Posterior, outcomes: Outcomes, targets: Floats, max_cases: int, tuning: Tuning
    ) -> None:
        self._posterior, self._outcomes, self._targets = posterior, outcomes, targets
        self._ratios, self._logs = _simple_ratios(min(max_cases, MOST_CASES))
        self._tuning = tuning

    def best(
        self,
        proposed: Sequence[Outcome],
        answers: Sequence[Answer],
        trust: Trust,
        trust_weight: float,
        random: Random,
    ) -> Batch | None:
        """None if no new question can be made."""
        if len(proposed) < 2:
            return None
        costs = self._posterior.costs.of_sets(*as_sets(proposed)).T.astype(np.float32)
        shared = self._outcomes.shared_cases(proposed)
        available = shared.diagonal()
        reading = np.array([_reading(each) for each in proposed]) * self._tuning.name_effort
        logs = np.log(costs + UNNOTICED)
        pairs, cases = self._at_ratios(self._screened(logs, available, reading), logs, shared)

        counts = cases.astype(np.float32)[..., None]
        lists = counts * np.array([each.is_right_list for each in proposed])[pairs, None]
        chances = response.chances(Sides(costs[pairs] * counts, counts, lists), self._posterior.habits)
        forecasts = chances.mean(axis=2)
        shifts = chances @ self._targets / len(self._targets)
        gains = ((shifts**2).sum(axis=2) / forecasts).sum(axis=0)
        gains += trust_weight * trust.gains(forecasts)
        effort = 1 + self._tuning.row_effort * cases.sum(axis=0) + reading[pairs].sum(axis=0)
        scores = gains / effort

        best, best_score = None, 0.0
        for number in np.argsort(-scores).tolist():
            if scores[number] <= best_score:
                break
            sides = [(proposed[pairs[n, number]], cases.item(n, number)) for n in (0, 1)]
            if (score := scores[number] * _novelty(_trade(sides), answers)) > best_score:
                best, best_score = (sides, forecasts[:, number]), score
        return best and self._batch(*best, answers, random)

    def _screened(self, logs: Floats, available: Ints, reading: Floats) -> Ints:
        """(2, P) The pairs of outcomes whose ratio of costs best predicts the targets."""
        centred = logs - logs.mean(axis=1, keepdims=True)
        slopes = centred @ self._targets / logs.shape[1]
        variance = _square_distances(centred) / logs.shape[1]
        explained = _square_distances(slopes) / (variance + SCREENING_NOISE**2)
        middle = np.median(logs[:, :64], axis=1)
        # So many cases of the second outcome are as bad as one of the first.
        needed = middle[:, None] - middle
        beyond = needed - np.minimum(np.log(available), self._logs[-1])
        reach = np.exp(-np.maximum(beyond, 0) ** 2 / (variance + SCREENING_NOISE**2))
        effort = 1 + self._tuning.row_effort * np.exp(needed.clip(max=3)) + reading[:, None] + reading
        usable = (needed > 0) | ((needed == 0) & np.tri(len(logs), k=-1, dtype=bool))
        scores = np.where(usable, explained * reach / effort, -1)
        # Trades that anybody would answer alike show whether the person pays attention.
        ease = np.where(usable, np.minimum(available[:, None], 4) / (variance + 1) / effort, -1)
        best = [np.argsort(-scores, axis=None)[: self._tuning.pairs]]
        best.append(np.argsort(-ease * (needed > 0.5), axis=None)[:EASY_PAIRS])
        chosen = np.unique(np.concatenate(best))
        return np.array(np.unravel_index(chosen[usable.ravel()[chosen]], scores.shape))

    def _at_ratios(self, pairs: Ints, logs: Floats, shared: Ints) -> tuple[Ints, Ints]:
        """(2, Q) Each pair of outcomes several times, and (2, Q) the cases of each."""
        # The outcome with fewer cases takes its pick first, and may use up some of the other's.
        pairs = np.where(np.less_equal(*shared.diagonal()[pairs]), pairs, pairs[::-1])
        (m, n), (first, second) = self._ratios, shared.diagonal()[pairs, None]
        possible = (m <= first) & (n <= second - np.minimum(m, shared[*pairs, None]))
        balances = np.sort(logs[pairs[1]] - logs[pairs[0]], axis=1)
        wanted = balances[:, (BALANCED_AT * balances.shape[1]).astype(int)]
        wanted = np.hstack([wanted, wanted[:, [3]] + 0.12, wanted[:, [3]] - 0.12, 0 * wanted[:, :1]])
        wanted = np.hstack([wanted, wanted[:, [6]] + 0.6, wanted[:, [0]] - 0.6])
        distances = np.abs(wanted[..., None] - self._logs) + 99 * ~possible[:, None]
        nearest = distances.argmin(axis=2) + len(self._logs) * np.arange(len(wanted))[:, None]
        pair, ratio = np.divmod(np.unique(nearest[possible.take(nearest)]), len(self._logs))
        return pairs[:, pair], self._ratios[:, ratio]

    def _batch(
        self,
        sides: list[tuple[Outcome, int]],
        forecast: Floats,
        answers: Sequence[Answer],
        random: Random,
    ) -> Batch:
        seen = {example for batch, _ in answers for example in batch.examples}
        examples: list[int] = []
        for outcome, count in sides:
            found = self._outcomes.cases(outcome, count + len(examples), seen, random)
            examples += [each for each in found if each not in examples][:count]
        trade = _trade(sides)
        a, b, close = (round(chance, 4) for chance in forecast.tolist())
        return Batch(Gap.of_trade(trade), None, tuple(examples), None, trade, (a, b, close))


def _trade(sides: list[tuple[Outcome, int]]) -> Trade:
    (first, m), (second, n) = sides
    return Rows(m, first.label, first.cell, RIGHT), Rows(n, second.label, RIGHT, second.cell)


def _reading(outcome: Outcome) -> float:
    """In named classes. A wrong list is harder to picture than a right one."""
    size = len(outcome.members)
    return 3 * math.log2(max(size, 1)) + 5 * (size > 1 and not outcome.is_right_list)


def _novelty(trade: Trade, answers: Sequence[Answer]) -> float:
    """People would repeat an answer from memory, and tire of one pair of outcomes."""

    def outcomes(trade: Trade) -> set[tuple[object, ...]]:
        return {(label, frozenset({a, b})) for _, label, a, b in trade}

    asked = [set(batch.trade) for batch, _ in answers]
    if set(trade) in asked or set(mirrored(trade)) in asked:
        return 0
    return LIKE_THE_LAST if answers and outcomes(answers[-1].batch.trade) == outcomes(trade) else 1


def _square_distances(points: Floats) -> Floats:
    products = points @ points.T
    return np.asarray((products.diagonal()[:, None] + products.diagonal() - 2 * products).clip(0))


@lru_cache(maxsize=MOST_CASES)
def _simple_ratios(max_cases: int) -> tuple[Ints, Floats]:
    """(2, R) Pairs of whole numbers in ascending order of ratio, and (R,) its log."""
    kept: dict[float, tuple[int, int]] = {}
    for cases in range(2, max(max_cases, 2) + 1):
        for first in range(1, cases):
            log = math.log(first / (cases - first))
            if all(abs(log - other) > DISTINCT for other in kept):
                kept[log] = first, cases - first
    logs = np.array(sorted(kept))
    return np.array([kept[log] for log in logs]).T, logs
