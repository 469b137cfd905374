"""A posterior in few enough numbers to keep with every answer, and the costs that it stands for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs, Grouping, Triage
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.flexible.prior import interpolation
from hedgemeter.elicitation.flexible.rates import ranges
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.beliefs import CREDIBILITY
from hedgemeter.elicitation.paper.noise import CELL, THETAS
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN, Interval
from hedgemeter.elicitation.questions import Evidence
from hedgemeter.elicitation.state import Findings, MissEstimate, PackedDraws, SizeEstimate, State
from hedgemeter.schemas import costs as wire

KEPT_DRAWS = 48
PACKED = np.dtype("<f4")
DENSITY_BINS = 40
NEARLY_FREE = 2.95
SLIGHT_ALARM = 0.05
"""As a share of a pair's handling. A lesser estimate is the trace of a few unlikely draws."""


def estimated_costs(options: Options, state: State, classes: Sequence[str]) -> Costs:
    """The costs that best stand for the person, over any classes in any order."""
    if state.findings is None:
        return Costs.paper(state.interval.midpoint, len(classes))
    return estimate_in(options, state.findings, classes)


def estimate_in(options: Options, findings: Findings, classes: Sequence[str]) -> Costs:
    if findings.estimate:
        return unpack(findings.estimate, options, classes)[0]
    # Stored format 2 has only medians, by the indices of the session's own classes.
    names = dict(enumerate(classes))
    if findings.draws:
        labels = sorted(each.label for each in findings.misses)
        names = dict(zip(labels, findings.draws.classes, strict=True))
    return stated.as_arrays(percentile(options, findings, names, "estimate"), classes)


def cost_draws(options: Options, state: State, classes: Sequence[str]) -> Costs:
    """Some dozens of equally likely draws of the person's costs, over any classes in any order.

    A flexible session must have ended. A class that it never met is like those that it never asked
    about. For a `paper` session, the draws are spread evenly over its interval.
    """
    if state.findings is None:
        shares = (np.arange(KEPT_DRAWS) + 0.5) / KEPT_DRAWS
        return Costs.paper(state.interval.beta + state.interval.width * shares, len(classes))
    assert state.findings.draws, "only the state that ends a session keeps draws"
    return unpack(state.findings.draws, options, classes)


def percentile(
    options: Options,
    findings: Findings,
    classes: Sequence[str] | dict[int, str],
    at: Literal["low", "estimate", "high"],
) -> wire.Costs:
    """The misses and sizes that a state lists, at one point of their range. Stated ones stay."""
    known = options.costs or wire.CostParts()
    misses = {classes[each.label]: getattr(each.miss, at) for each in findings.misses}
    handling = {each.size: getattr(each.handling, at) for each in findings.sizes}
    harm = {each.size: getattr(each.harm, at) for each in findings.sizes}
    handling |= stated.points(known, "handling")
    harm |= stated.points(known, "harm")
    sizes = [wire.SizeCost(k, handling.get(k), harm.get(k)) for k in sorted({*handling, *harm})]
    return wire.Costs(miss=misses | known.miss, sizes=sizes)


def pack(draws: Costs, labels: Ints, sizes: Ints, classes: Sequence[str]) -> PackedDraws:
    """The classes other than `labels` share their mean. A table of confusions has them all."""
    if draws.confusion is not None:
        labels = np.arange(len(classes))
    others = ~np.isin(np.arange(len(classes)), labels)

    def by_class(values: Floats) -> Floats:
        rest = values[:, others] if others.any() else values
        return np.hstack([values[:, labels], rest.mean(axis=1, keepdims=True)])

    def packed(*parts: Floats) -> bytes:
        return np.column_stack(parts).astype(PACKED).tobytes()

    return PackedDraws(
        tuple(classes[label] for label in labels),
        tuple(sizes.tolist()),
        packed(by_class(draws.miss), draws.handling[:, sizes], draws.harm[:, sizes]),
        packed(by_class(draws.alarms)) if draws.alarms.any() else b"",
        packed(*draws.grouping[1:]) if draws.grouping else b"",
        b"" if draws.confusion is None else draws.confusion.astype(PACKED).tobytes(),
        draws.triage.acts.tobytes() if draws.triage else b"",
    )


def unpack(packed: PackedDraws, options: Options, classes: Sequence[str]) -> Costs:
    named, points = len(packed.classes), len(packed.sizes)
    values = np.frombuffer(packed.values, PACKED).reshape(-1, named + 1 + 2 * points)
    column_of = {name: column for column, name in enumerate(packed.classes)}
    columns = np.array([column_of.get(name, named) for name in classes])
    known = options.costs or wire.CostParts()

    def table(part: bytes) -> Floats:
        return np.frombuffer(part, PACKED).reshape(len(values), -1)

    def by_class(part: Floats, stated_part: dict[str, float] | None) -> Floats:
        if not stated_part:
            return part[:, columns]
        fixed = np.array([stated_part.get(name, np.nan) for name in classes], dtype=PACKED)
        return np.where(np.isnan(fixed), part[:, columns], fixed)

    weights = interpolation(np.arange(len(classes) + 1), np.array(packed.sizes)).T
    handling, harm = values[:, -2 * points : -points] @ weights, values[:, -points:] @ weights
    costs = Costs(by_class(values, known.miss), handling, harm)
    if packed.alarms:
        costs = replace(costs, alarm=by_class(table(packed.alarms), known.alarm))
    if packed.grouping:
        groups = stated.group_numbers(known.groups or options.groups, classes)
        assert groups is not None
        costs = replace(costs, grouping=Grouping(groups, *table(packed.grouping).T))
    if packed.confusion:
        confusion = table(packed.confusion).reshape(-1, named, named)
        costs = replace(costs, confusion=confusion[:, columns[:, None], columns])
    if any(packed.acts):
        gravity = stated.gravity(known.order or options.order, classes)
        assert gravity is not None
        costs = replace(costs, triage=Triage(gravity, np.frombuffer(packed.acts, bool)))
    return costs


def tidied(estimate: Costs) -> Costs:
    """An estimate without the slight alarms that any mean over a posterior has."""
    slight = estimate.alarms < SLIGHT_ALARM * estimate.handling[2]
    return replace(estimate, alarm=np.where(slight, 0, estimate.alarms))


def miss_estimates(draws: Costs, labels: Ints, evidence: Sequence[Evidence]) -> list[MissEstimate]:
    """The gravest first, of those that answers were about."""
    missed = {r.label for trade, _ in evidence for r in trade if not (r.a.held and r.b.held)}
    spans = zip(labels.tolist(), ranges(draws.miss.T[labels]), strict=True)
    estimates = [MissEstimate(label, miss, label in missed) for label, miss in spans]
    return sorted(estimates, key=lambda each: (not each.touched, -each.miss.estimate))


def size_estimates(
    draws: Costs, sizes: Ints, evidence: Sequence[Evidence], known: wire.CostParts
) -> list[SizeEstimate]:
    """The pair first, then those that answers were about."""
    cells = {cell for trade, _ in evidence for rows in trade for cell in (rows.a, rows.b)}

    def touched(part: str, shown: list[int]) -> list[bool]:
        weights = interpolation(np.array([*stated.points(known, part), *shown], dtype=int), sizes)
        return [weight > 0 for weight in weights.sum(axis=0).tolist()]

    estimates = map(
        SizeEstimate,
        sizes.tolist(),
        ranges(draws.handling.T[sizes]),
        ranges(draws.harm.T[sizes]),
        touched("handling", [cell.size for cell in cells]),
        touched("harm", [cell.size for cell in cells if not cell.held]),
    )
    listed = [each for each in estimates if each.size != 1]
    return sorted(listed, key=lambda each: (each.size != 2, not each.handling_touched))


def credible_interval(thetas: Floats, start: Interval) -> Interval:
    """The shortest interval that holds 95% of the draws."""
    ordered, inside = np.sort(thetas), int(CREDIBILITY * len(thetas))
    first = int((ordered[inside:] - ordered[:-inside]).argmin())
    # Outwards to hundredths, but not for the last digits of a float32.
    beta = math.floor(ordered[first] * 100 + 1e-3) / 100
    gamma = math.ceil(ordered[first + inside] * 100 - 1e-3) / 100
    # The prior has nobody to whom a pair is quite free, and no trade could tell them from the next.
    gamma = THETA_MAX if gamma >= NEARLY_FREE else gamma
    return Interval(*np.clip([beta, gamma], *start).tolist())


def density(thetas: Floats) -> bytes:
    counts, _ = np.histogram(thetas, DENSITY_BINS, (THETA_MIN, THETA_MAX))
    return bytes(np.rint(counts * 255 / counts.max()).astype(np.uint8))


def theta_probabilities(state: State) -> Floats:
    """The probability of each of `THETAS`, from a state's coarse density."""
    heights = np.frombuffer(state.density, np.uint8).repeat(len(THETAS) // len(state.density))
    inside = np.abs(THETAS - state.interval.midpoint) <= state.interval.width / 2 + 0.6 * CELL
    within, beyond = heights * inside, heights * ~inside
    # A wide bin spills over the interval's ends, but it is known how little lies beyond them.
    spilt = min(beyond.sum() / heights.sum(), 1 - CREDIBILITY)
    return np.asarray(within * (1 - spilt) / within.sum() + beyond * spilt / max(beyond.sum(), 1))
