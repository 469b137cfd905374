"""A panel's costs: a weighted mean of its members', in which each member has one voice.

A member's *loss* is what a candidate costs them beyond their own best, as a share of that best.
Each member's weight is 1 over that best, so the cheapest candidate for the pooled costs is the one
with the least mean loss. Two bounds keep a few members from deciding for all:

1. A member who loses more than `MAX_LOSS` by what suits the others counts as losing that much.
2. The *outsiders* are those who lose most by it: a tenth of the panel, or one of 3 to 9. A tenth
   has no weight. One of a few keeps as much as costs the others little.
"""

from collections.abc import Callable

import numpy as np

from hedgemeter.elicitation.costs import NO_COST, Costs
from hedgemeter.elicitation.data.predictions import Floats, Ints

MAX_LOSS = 2.0
OUTSIDERS = 10
"""One in so many is an outsider."""
FEWEST_WITH_OUTSIDER = 3
HEARINGS = 1.0, 0.5, 0.2, 0.05
"""The shares of a voice that the outsider of a small panel is tried with."""
CONCESSION = 2
"""In units of `max_excess`: how much the others may lose in all, for the outsider's sake."""
NEARLY_FREE = 1e-3
"""As a share of a member's dearest candidate: the least that their best is taken to cost."""
SLIGHT_COST = 0.05


def weights(means: Floats, outcome: Callable[[Floats], Floats], max_excess: float) -> Floats:
    """(N,) The weight of each member's costs.

    Args:
        means: (N, M) What each candidate costs each member.
        outcome: Gives (N,) what each member pays for the choice that some weights lead to.
        max_excess: What a member may lose without being named as a loser.
    """
    units, count = units_of(means), len(means)
    losses = (means - means.min(axis=1, keepdims=True)) / units[:, None]
    insiders = count - max(count // OUTSIDERS, count >= FEWEST_WITH_OUTSIDER)
    least = np.sort(losses, axis=0)[:insiders]
    common = np.lexsort((losses.sum(axis=0), least.clip(max=MAX_LOSS).sum(axis=0)))[0]
    voices = _capped(losses[:, common]) / units
    inside = losses[:, common] <= least[-1, common]
    if inside.all() or count >= OUTSIDERS:
        return np.asarray(voices * inside)

    def loss_of_others(weights: Floats) -> float:
        return float((outcome(weights) / units) @ inside)

    bearable = loss_of_others(voices * inside) + CONCESSION * max_excess
    trials = (voices * np.where(inside, 1, hearing) for hearing in HEARINGS)
    return next((trial for trial in trials if loss_of_others(trial) <= bearable), voices * inside)


def pooled(members: Costs, weights: Floats) -> Costs:
    """The weighted mean of the members' costs."""
    heard = np.flatnonzero(weights)
    return members[heard[0]] if len(heard) == 1 else members[heard].pooled(weights[heard])


def units_of(means: Floats) -> Floats:
    """(N,) What each member's own best costs them, from the (N, M) costs of the candidates."""
    return np.asarray(np.maximum(means.min(axis=1), NEARLY_FREE * means.max(axis=1) + NO_COST))


def mean_losses(losses: Floats, choice: int) -> Floats:
    """(M,) The members' mean loss by each candidate, within the bounds on a voice.

    A member's losses are all scaled alike, so that a copy of a candidate fares as the candidate.
    """
    rank = len(losses) - 1 - len(losses) // OUTSIDERS
    trimmed = np.minimum(losses, np.partition(losses, rank, axis=0)[rank])
    return np.asarray(_capped(trimmed[:, choice]) @ trimmed / len(losses))


def representatives(members: Costs, most: int) -> Ints:
    """The places of a few members who span the panel: the most central, then each farthest one."""
    pair = min(2, members.miss.shape[1])
    parts = np.hstack([members.miss, members.alarms, members.handling[:, [0, pair]]])
    points = np.log(parts / (members.ordinary_miss[:, None] + NO_COST) + SLIGHT_COST)
    if len(points) <= most:
        return np.arange(len(points))

    def distances(to: Floats) -> Floats:
        return np.asarray(np.square(points - to).sum(axis=1))

    chosen = [distances(np.median(points, axis=0)).argmin()]
    nearest = distances(points[chosen[0]])
    while len(chosen) < most and nearest.any():
        chosen.append(nearest.argmax())
        nearest = np.minimum(nearest, distances(points[chosen[-1]]))
    return np.array(chosen)


def _capped(losses: Floats) -> Floats:
    """The factors that bring these losses down to `MAX_LOSS`."""
    return np.asarray(MAX_LOSS / np.maximum(losses, MAX_LOSS))
