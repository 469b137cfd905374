"""A belief in few enough numbers to keep with every answer, and the costs that it stands for."""

from collections.abc import Sequence

import numpy as np

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.flexible.belief import Belief, ranges
from hedgemeter.elicitation.flexible.frame import interpolation
from hedgemeter.elicitation.flexible.rates import rates
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.beliefs.noise import CELL, THETAS
from hedgemeter.elicitation.paper.beliefs.tolerant import CREDIBILITY
from hedgemeter.elicitation.state import (
    Findings,
    MissEstimate,
    PackedDraws,
    SizeEstimate,
    State,
)

KEPT_DRAWS = 48
PACKED = np.dtype("<f4")
NOTABLE_CLASSES, NOTABLE_SIZES = 4, 3
"""How many a state lists while the session goes on. The last one lists the whole frame."""


def findings(belief: Belief, settled: bool, ended: bool, classes: Sequence[str]) -> Findings:
    misses, sizes = _misses(belief), _sizes(belief)
    return Findings(
        leader=belief.contenders[belief.leader],
        settled=settled,
        confidence=round(belief.confidence, 3),
        contenders=tuple(belief.contenders),
        excess=tuple(round(each, 4) for each in belief.expected_excess.tolist()),
        clipped=belief.clipped,
        misses=tuple(misses if ended else misses[:NOTABLE_CLASSES]),
        sizes=tuple(sorted(sizes if ended else sizes[:NOTABLE_SIZES])),
        rates=rates(belief) if ended else (),
        draws=_pack(belief, classes) if ended else None,
        regret=belief.regret,
    )


def cost_draws(options: Options, state: State, classes: Sequence[str]) -> Costs:
    """Some dozens of equally likely draws of the person's costs, over any classes in any order.

    A flexible session must have ended. A class that it never met is like those that it never asked
    about. For a `paper` session, the draws are spread evenly over its interval.
    """
    if state.findings is None:
        shares = (np.arange(KEPT_DRAWS) + 0.5) / KEPT_DRAWS
        return Costs.paper(state.interval.beta + state.interval.width * shares, len(classes))
    packed = state.findings.draws
    assert packed, "only the state that ends a session keeps draws"
    named, points = len(packed.classes), len(packed.sizes)
    values = np.frombuffer(packed.values, PACKED).reshape(-1, named + 1 + 2 * points)
    columns = {name: column for column, name in enumerate(packed.classes)}
    miss = values[:, [columns.get(name, named) for name in classes]]
    if options.costs and (stated := options.costs.miss):
        known = [label for label, name in enumerate(classes) if name in stated]
        miss[:, known] = [stated[classes[label]] for label in known]
    weights = interpolation(np.arange(len(classes) + 1), np.array(packed.sizes)).T
    return Costs(miss, values[:, -2 * points : -points] @ weights, values[:, -points:] @ weights)


def estimated_costs(options: Options, state: State, classes: Sequence[str]) -> Costs:
    """The costs that best stand for the person, over any classes in any order."""
    if state.findings is None:
        return Costs.paper(state.interval.midpoint, len(classes))
    if state.findings.draws is None:
        return Costs.paper(state.estimate, len(classes))
    return cost_draws(options, state, classes).median()


def theta_probabilities(state: State) -> Floats:
    """The probability of each of `THETAS`, from a state's coarse density."""
    heights = np.frombuffer(state.density, np.uint8).repeat(len(THETAS) // len(state.density))
    inside = np.abs(THETAS - state.interval.midpoint) <= state.interval.width / 2 + 0.6 * CELL
    within, beyond = heights * inside, heights * ~inside
    # A wide bin spills over the interval's ends, but it is known how little lies beyond them.
    spilt = min(beyond.sum() / heights.sum(), 1 - CREDIBILITY)
    return np.asarray(within * (1 - spilt) / within.sum() + beyond * spilt / max(beyond.sum(), 1))


def _pack(belief: Belief, classes: Sequence[str]) -> PackedDraws:
    # Evenly along the leader's excess, so that so few draws still agree with all on how good it is.
    order = np.lexsort((belief.thetas, belief.excess[belief.leader]))
    kept = order[(np.arange(KEPT_DRAWS) * 2 + 1) * len(order) // (2 * KEPT_DRAWS)]
    return PackedDraws(
        tuple(classes[label] for label in belief.frame.labels),
        tuple(belief.frame.sizes.tolist()),
        np.vstack(belief.draws).T[kept].astype(PACKED).tobytes(),
    )


def _misses(belief: Belief) -> list[MissEstimate]:
    """The most notable first."""
    frame = belief.frame
    touched = {rows.label for trade, _ in belief.evidence for rows in trade}
    estimates = [
        MissEstimate(label, miss, label in touched or not np.isnan(frame.stated_miss[label]))
        for label, miss in zip(frame.labels.tolist(), ranges(belief.draws.miss[:-1]), strict=True)
    ]
    return sorted(estimates, key=lambda each: (not each.touched, -each.miss.estimate))


def _sizes(belief: Belief) -> list[SizeEstimate]:
    """The pair first, then those that answers touched."""
    frame = belief.frame
    cells = {cell for trade, _ in belief.evidence for rows in trade for cell in (rows.a, rows.b)}

    def touched(sizes: list[int]) -> list[bool]:
        weights = interpolation(np.array(sizes, dtype=int), frame.sizes)
        return [weight > 0 for weight in weights.sum(axis=0).tolist()]

    estimates = map(
        SizeEstimate,
        frame.sizes.tolist(),
        ranges(belief.draws.handling),
        ranges(belief.draws.harm),
        touched([*frame.known_handling, *(size for size, _ in cells)]),
        touched([*frame.known_harm, *(size for size, held in cells if not held)]),
    )
    listed = [each for each in estimates if each.size != 1]
    return sorted(listed, key=lambda each: (each.size != 2, not each.handling_touched))
