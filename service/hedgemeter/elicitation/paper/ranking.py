"""Intervals of θ: which model is best where, and where several people's intervals meet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hedgemeter.elicitation.data.dataset import Model
from hedgemeter.elicitation.paper.utility import EVERY_THETA, ROUNDING, Interval
from hedgemeter.schemas.datasets import BestRange

DIGITS = 10


def ranking(models: Sequence[Model], interval: Interval) -> list[BestRange]:
    """The upper envelope of the models' utilities, from β to γ."""
    ranges: list[BestRange] = []
    start = interval.beta
    leader = max(models, key=lambda model: model.utility(start))
    while True:
        overtakers = [
            ((leader.intercept - model.intercept) / (model.slope - leader.slope), model)
            for model in models
            if model.slope > leader.slope + ROUNDING
        ]
        end, successor = min(overtakers, key=lambda each: each[0], default=(interval.gamma, leader))
        end = round(end, DIGITS)
        if end >= interval.gamma - ROUNDING:
            return [*ranges, BestRange(leader.name, start, interval.gamma)]
        if end > start + ROUNDING:
            ranges.append(BestRange(leader.name, start, end))
            start = end
        leader = successor


def nearly_best(model: Model, models: Sequence[Model], regret: float) -> Interval:
    """Where a model that is best somewhere loses at most `regret` to any other."""
    beta, gamma = EVERY_THETA
    for other in models:
        if abs(closing := other.slope - model.slope) > ROUNDING:
            limit = (regret + model.intercept - other.intercept) / closing
            beta, gamma = (beta, min(gamma, limit)) if closing > 0 else (max(beta, limit), gamma)
    return Interval(beta, gamma)


def least_regret(models: Sequence[Model], interval: Interval) -> tuple[Model, float]:
    """The model whose worst regret is least. Regret is convex in θ, so it peaks at an end."""
    low = [model.utility(interval.beta) for model in models]
    high = [model.utility(interval.gamma) for model in models]
    best_low, best_high = max(low), max(high)
    regrets = [max(best_low - a, best_high - b) for a, b in zip(low, high, strict=True)]
    regret = min(regrets)
    return models[regrets.index(regret)], regret


@dataclass(frozen=True, slots=True)
class Overlap:
    """Where several people's intervals of θ meet."""

    span: Interval
    """From the lowest β to the highest γ. Regret is convex in θ, so a model's worst regret over
    this is also its worst for any member."""
    agreement: Interval | None
    """The values of θ that suit everybody."""
    majority: Interval | None
    """The values of θ that suit most people, if more than half share any."""


def overlap_of(intervals: Sequence[Interval]) -> Overlap:
    """The overlap of one or more intervals."""
    betas, gammas = np.array(intervals).T
    # Overlap is deepest at some interval's lower end.
    depths = np.sort(betas).searchsorted(betas, "right") - np.sort(gammas).searchsorted(betas)
    deepest = betas[depths == depths.max()]
    # Between camps of one size, the one nearer the middle of the group.
    point = deepest[np.abs(deepest - np.median((betas + gammas) / 2)).argmin()]
    inside = (betas <= point) & (point <= gammas)
    shared = Interval(float(betas[inside].max()), float(gammas[inside].min()))
    has_majority = 2 * inside.sum() > len(intervals)
    return Overlap(
        span=Interval(float(betas.min()), float(gammas.max())),
        agreement=shared if inside.all() else None,
        majority=shared if has_majority else None,
    )
