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
from hedgemeter.elicitation.flexible import rates, response
from hedgemeter.elicitation.flexible.inference import Inference
from hedgemeter.elicitation.flexible.outcomes import USUAL_PAIRS, Outcome, as_sets
from hedgemeter.elicitation.flexible.response import UNNOTICED, SideTotals
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.questions import RIGHT, Answer, Batch, Gap, Rows, Trade, mirrored

MOST_CASES = 40
"""However many the caller allows: nobody can weigh a steeper trade."""
DISTINCT = 0.06
"""A ratio this near to a simpler one, in its log, is never asked."""
BALANCED_AT = np.array([0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97])
"""Ratios are tried at which so many of the draws would take each side."""
SCREENING_NOISE = 0.3
EASY_PAIRS = 6
TIRESOME = 0.88


def next_batch(now: Inference, random: Random) -> Batch | None:
    """None if no new question can be made."""
    proposed = now.outcomes.propose(now.tuning.outcomes, now.loss.sizes, now.generator)
    best = _Search(now, proposed).best() if len(proposed) > 1 else None
    if best is None:
        return None
    sides, forecast = best
    seen = [example for batch, _ in now.answers for example in batch.examples]
    examples: list[int] = []
    for outcome, count in sides:
        found = now.outcomes.cases(outcome, count + len(examples), seen, now.generator)
        examples += [each for each in found if each not in examples][:count]
    trade, (a, b, close) = _trade(sides), forecast.astype(float).round(4).tolist()
    batch = Batch(Gap.of_trade(trade), None, tuple(examples), None, trade, (a, b, close))
    return now.trust.placed(batch, random)


def _targets(now: Inference) -> Floats:
    """(D, T) What is worth knowing of each draw. Each block's total variance is its weight."""
    tuning, draws, loss = now.tuning, now.posterior.costs, now.loss
    felt = np.log1p(loss.regrets / tuning.regret_scale)
    contrasts = (felt - (felt @ loss.plausibility)[:, None]) * np.sqrt(loss.plausibility)
    choice_weight = 0.25 if now.sure and now.measuring else 1
    log_misses = np.log(draws.miss + 1e-6)
    pair = now.outcomes.mean_pair(draws, USUAL_PAIRS)
    doubtful = np.argsort(-log_misses.var(axis=0))[:4]
    log_rates = np.log([rates.rate(draws, "miss", each, pair) for each in [None, *doubtful]]).T
    blocks = [(contrasts, choice_weight), (log_rates, tuning.rate_weight)]
    if now.measuring:
        above = now.thetas[:, None] > np.quantile(now.thetas, BALANCED_AT)
        # θ can be no sharper than the classes and the person's noise are known to be.
        hindrances = log_misses.std(axis=1) > 0.01, now.posterior.habits.noise < tuning.noises[0]
        blocks.append((above / (above.std(axis=0) + 0.1), tuning.theta_weight))
        blocks.append((np.column_stack(hindrances), tuning.hindrance_weight))
    scaled = [
        (block - block.mean(axis=0)) * math.sqrt(weight / (block.var(axis=0).sum() + 1e-5))
        for block, weight in blocks
    ]
    return np.hstack(scaled, dtype=np.float32)


def _trust_weight(now: Inference) -> float:
    """Most questions earn some trust in passing. It comes first once little else can."""
    left = now.options.max_questions - len(now.answers)
    is_late = left <= 1.5 * now.trust.questions_left + 2
    urgency = 20 if is_late else 2 if now.sure and not now.measuring else 1
    # A session with a low limit is as hurried from the start as another is near its end.
    spent = max(len(now.answers), DEFAULTS.max_questions - left)
    return now.tuning.trust_weight * min(spent + 3, 15) * urgency


class _Search:
    """Scores the trades between J outcomes."""

    def __init__(self, now: Inference, proposed: Sequence[Outcome]) -> None:
        self._now, self._proposed, self._targets = now, proposed, _targets(now)
        self._ratios, self._logs = _simple_ratios(min(now.options.max_batch_size, MOST_CASES))
        # Fine ratios take more cases, and θ needs them.
        tuning = now.tuning
        self._row_effort = tuning.measuring_row_effort if now.measuring else tuning.row_effort

    def best(self) -> tuple[list[tuple[Outcome, int]], Floats] | None:
        """Each side's outcome with its number of cases, and the chance of each reply."""
        now, proposed = self._now, self._proposed
        costs = now.posterior.costs.of_sets(*as_sets(proposed)).T.astype(np.float32)
        logs, shared = np.log(costs + UNNOTICED), now.outcomes.shared_cases(proposed)
        reading = np.array([_reading(each) for each in proposed]) * now.tuning.name_effort
        pairs = self._screened(logs, shared.diagonal(), reading)
        pairs, cases = self._at_ratios(pairs, logs, shared)

        counts = cases.astype(np.float32)[..., None]
        lists = counts * np.array([each.is_right_list for each in proposed])[pairs, None]
        chances = response.chances(
            SideTotals(costs[pairs] * counts, counts, lists), now.posterior.habits
        )
        forecasts = chances.mean(axis=2)
        shifts = chances @ self._targets / len(self._targets)
        gains = ((shifts**2).sum(axis=2) / forecasts).sum(axis=0)
        gains += _trust_weight(now) * now.trust.gains(forecasts)
        # A low limit may leave no question with which to make up for a surprising answer.
        limit = now.options.max_questions
        if now.trust.trusted and limit < min(DEFAULTS.max_questions, len(now.answers) + 3):
            gains *= 1e-3 + now.trust.chances_to_keep(forecasts) ** 8
        scores = gains / (1 + self._row_effort * cases.sum(axis=0) + reading[pairs].sum(axis=0))

        best, best_score = None, 0.0
        for number in np.argsort(-scores).tolist():
            if scores[number] <= best_score:
                break
            sides = [(proposed[pairs[n, number]], cases.item(n, number)) for n in (0, 1)]
            if (score := scores[number] * _novelty(_trade(sides), now.answers)) > best_score:
                best, best_score = (sides, forecasts[:, number]), score
        return best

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
        reach = np.exp(-(np.maximum(beyond, 0) ** 2) / (variance + SCREENING_NOISE**2))
        effort = 1 + self._row_effort * np.exp(needed.clip(max=3)) + reading[:, None] + reading
        usable = (needed > 0) | ((needed == 0) & np.tri(len(logs), k=-1, dtype=bool))
        scores = np.where(usable, explained * reach / effort, -1)
        # Trades that anybody would answer alike show whether the person pays attention.
        ease = np.where(usable, np.minimum(available[:, None], 4) / (variance + 1) / effort, -1)
        best = [np.argsort(-scores, axis=None)[: self._now.tuning.pairs]]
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
        # Also the median's neighbours, one case against one, and trades too lopsided to get wrong.
        low, median, high = wanted[:, [0, 3, -1]].T
        others = median - 0.12, median + 0.12, 0 * median, low - 0.6, high + 0.6
        wanted = np.column_stack([wanted, *others])
        distances = np.abs(wanted[..., None] - self._logs) + 99 * ~possible[:, None]
        nearest = distances.argmin(axis=2) + len(self._logs) * np.arange(len(wanted))[:, None]
        pair, ratio = np.divmod(np.unique(nearest[possible.take(nearest)]), len(self._logs))
        return pairs[:, pair], self._ratios[:, ratio]


def _trade(sides: list[tuple[Outcome, int]]) -> Trade:
    (first, m), (second, n) = sides
    return Rows(m, first.label, first.cell, RIGHT), Rows(n, second.label, RIGHT, second.cell)


def _reading(outcome: Outcome) -> float:
    """In named classes. A wrong list is harder to picture than a right one."""
    size = len(outcome.members)
    return 3 * math.log2(max(size, 1)) + 5 * (size > 1 and not outcome.is_right_list)


def _novelty(trade: Trade, answers: Sequence[Answer]) -> float:
    """People repeat an answer from memory, and tire of one pair of outcomes or of 1 against 1."""

    def outcomes(trade: Trade) -> set[tuple[object, ...]]:
        return {(label, frozenset({a, b})) for _, label, a, b in trade}

    asked = [set(batch.trade) for batch, _ in answers]
    if set(trade) in asked or set(mirrored(trade)) in asked:
        return 0
    likes = int(bool(answers) and outcomes(answers[-1].batch.trade) == outcomes(trade))
    if sum(rows.cases for rows in trade) == 2:
        likes += sum(len(batch.examples) == 2 for batch, _ in answers)
    return TIRESOME**likes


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
