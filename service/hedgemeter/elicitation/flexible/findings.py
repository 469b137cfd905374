"""A posterior in few enough numbers to keep with every answer, and the costs that it stands for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs, class_indices
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.flexible import rates
from hedgemeter.elicitation.flexible.inference import Inference
from hedgemeter.elicitation.flexible.loss import of_menu
from hedgemeter.elicitation.flexible.outcomes import USUAL_PAIRS
from hedgemeter.elicitation.flexible.packing import pack, unpack
from hedgemeter.elicitation.flexible.prior import FEW_CLASSES, interpolation
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.beliefs import CREDIBILITY
from hedgemeter.elicitation.paper.noise import CELL, THETAS
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN
from hedgemeter.elicitation.questions import Evidence, Question
from hedgemeter.elicitation.state import (
    Findings,
    MissEstimate,
    PackedDraws,
    SizeEstimate,
    State,
    Status,
)
from hedgemeter.schemas import costs as wire

KEPT_DRAWS = 48
MENU_DRAWS = 128
DENSITY_BINS = 40
NOTABLE_CLASSES, NOTABLE_SIZES = 4, 3
"""How many a state lists while the session goes on."""
SLIGHT_ALARM = 0.05
"""An alarm under this share of a pair's handling comes from a few draws, and is dropped."""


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


def state_of(now: Inference, status: Status, question: Question | None, progress: float) -> State:
    median = round(float(np.median(now.thetas)), 4)
    counts, _ = np.histogram(now.thetas, DENSITY_BINS, (THETA_MIN, THETA_MAX))
    return State(
        status,
        len(now.answers),
        now.interval,
        min(max(median, now.interval.beta), now.interval.gamma),
        now.intersection,
        question,
        now.trust.trusted,
        progress,
        bytes(np.rint(counts * 255 / counts.max()).astype(np.uint8)),
        _findings(now, ended=question is None),
    )


def theta_probabilities(state: State) -> Floats:
    """The probability of each of `THETAS`, from a state's coarse density."""
    heights = np.frombuffer(state.density, np.uint8).repeat(len(THETAS) // len(state.density))
    inside = np.abs(THETAS - state.interval.midpoint) <= state.interval.width / 2 + 0.6 * CELL
    within, beyond = heights * inside, heights * ~inside
    # A wide bin spills over the interval's ends, but it is known how little lies beyond them.
    spilt = min(beyond.sum() / heights.sum(), 1 - CREDIBILITY)
    return np.asarray(within * (1 - spilt) / within.sum() + beyond * spilt / max(beyond.sum(), 1))


def _findings(now: Inference, ended: bool) -> Findings:
    options, classes, sizes = now.options, now.dataset.classes, now.posterior.sizes
    draws, labels = now.posterior.costs, _classes_met(now)
    if not options.costs:
        draws = draws.scaled(1 / draws.ordinary_miss)
    misses = _miss_estimates(draws, labels, now.evidence)
    by_size = _size_estimates(draws, sizes, now.evidence, options.costs or wire.CostParts())
    menu = None if now.tailored else now.loss
    if now.tailored and now.models and ended:
        menu = of_menu(now.dataset, now.models, now.outcomes.prevalence, draws[:MENU_DRAWS])
    excess = np.empty(0) if menu is None else menu.regrets.mean(axis=0)
    if not now.tailored:
        excess[excess.argmin()] = now.risk.stated
    findings = Findings(
        leader=now.models[excess.argmin()] if menu else -1,
        settled=now.risk.settled and now.trust.trusted,
        confidence=round(now.risk.confidence, 3),
        contenders=tuple(now.models) if menu else (),
        excess=tuple(excess.astype(float).round(4).tolist()),
        clipped=now.clipped,
        misses=tuple(misses if ended else misses[:NOTABLE_CLASSES]),
        sizes=tuple(sorted(by_size if ended else by_size[:NOTABLE_SIZES])),
        regret=rates.ranges((now.loss.excess * now.loss.least)[None])[0].high,
        estimate=_packed_estimate(now, labels),
        tailored_excess=round(now.risk.stated, 4) if now.tailored else None,
    )
    if not ended:
        return findings
    # The kept draws are spread evenly by their excess, so that they judge the choice as all do.
    order = np.lexsort((now.thetas, now.loss.excess))
    kept = order[(np.arange(KEPT_DRAWS) * 2 + 1) * len(order) // (2 * KEPT_DRAWS)]
    pair = now.outcomes.mean_pair(draws, USUAL_PAIRS)
    found = rates.rates(draws, pair, now.evidence, options, classes)
    return replace(findings, rates=found, draws=pack(draws[kept], labels, sizes, classes))


def _classes_met(now: Inference) -> Ints:
    """The classes that may differ from the rest: all of a few, or those that the person met."""
    options, classes = now.options, now.dataset.classes
    if len(classes) <= FEW_CLASSES:
        return np.arange(len(classes))
    ticked = [name for names in options.concerns or () for name in names]
    met = {*class_indices(ticked, classes, "concerns")}
    met |= {label for _, label in rates.corrected(options, classes) if label is not None}
    for trade, _ in now.evidence:
        for _, label, a, b in trade:
            met |= {label or 0, *a.named[:2], *b.named[:2]}
    return np.array(sorted(met), dtype=np.intp)


def _packed_estimate(now: Inference, labels: Ints) -> PackedDraws:
    estimate, classes, sizes = now.loss.estimate, now.dataset.classes, now.posterior.sizes
    is_slight = estimate.alarms < SLIGHT_ALARM * estimate.handling[2]
    estimate = replace(estimate, alarm=np.where(is_slight, 0, estimate.alarms))
    packed = pack(estimate[None], labels, sizes, classes)
    if now.options.costs:
        return packed
    # Only once the unmet classes share their mean is it known which miss is the ordinary one.
    shared = unpack(packed, now.options, classes)
    return pack(shared.scaled(1 / shared.ordinary_miss), labels, sizes, classes)


def _miss_estimates(draws: Costs, labels: Ints, evidence: Sequence[Evidence]) -> list[MissEstimate]:
    """The gravest first, of those that answers were about."""
    missed = {r.label for trade, _ in evidence for r in trade if not (r.a.held and r.b.held)}
    spans = zip(labels.tolist(), rates.ranges(draws.miss.T[labels]), strict=True)
    estimates = [MissEstimate(label, miss, label in missed) for label, miss in spans]
    return sorted(estimates, key=lambda each: (not each.touched, -each.miss.estimate))


def _size_estimates(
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
        rates.ranges(draws.handling.T[sizes]),
        rates.ranges(draws.harm.T[sizes]),
        touched("handling", [cell.size for cell in cells]),
        touched("harm", [cell.size for cell in cells if not cell.held]),
    )
    listed = [each for each in estimates if each.size != 1]
    return sorted(listed, key=lambda each: (each.size != 2, not each.handling_touched))
