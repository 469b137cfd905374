"""The evidence for a choice: how its rivals do, what its floors cost, and how it did before."""

import math
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from hedgemeter.elicitation.costs import MAX_EXCESS, NO_COST
from hedgemeter.elicitation.data.predictions import Floats, Sets
from hedgemeter.elicitation.data.sample import Sample
from hedgemeter.elicitation.decisions.contenders import Screening, reweighted
from hedgemeter.elicitation.decisions.contest import Contest
from hedgemeter.elicitation.decisions.lineup import Candidate, Lineup
from hedgemeter.elicitation.paper.utility import ROUNDING
from hedgemeter.elicitation.rule_words import MOST_CLASSES
from hedgemeter.schemas.decisions import (
    ClassMisses,
    Decline,
    FloorCost,
    Gain,
    Rival,
    RuleEvidence,
    Score,
)

Z_95 = 1.96
MOST_DIFFERENCES = 3
USUAL, USUAL_COVERAGE = "usual 95%", 0.95
DECLINE_RISK = 0.01
"""The accepted chance of wrongly calling a model worse. It is low, as checks may run daily."""


def rivals(contest: Contest, choice: int, excess: Floats) -> list[Rival]:
    """The choice against each other candidate, the cheapest first."""
    leads, errors = (part.tolist() for part in contest.gaps(choice))
    found = [
        Rival(name, lead, error, lead <= Z_95 * error + ROUNDING, more)
        for name, lead, error, more in zip(
            contest.lineup.names, leads, errors, excess.tolist(), strict=True
        )
    ]
    del found[choice]
    return sorted(found, key=lambda rival: rival.lead)


def worst_class(lineup: Lineup, winner: Candidate, other: Candidate | None) -> ClassMisses | None:
    """The class that the winner covers least. None if it misses nothing.

    Each class starts with one more row, a right one, so that a lone miss of a class with one row
    does not come before a class that is nearly always missed.
    """
    if winner.missed is None or not winner.missed.any():
        return None
    rates = winner.missed / (lineup.dataset.require_cells("costs").class_counts + 1)
    return _misses(lineup, int(rates.argmax()), winner, other)


def differences(contest: Contest, winner: Candidate, other: Candidate) -> list[ClassMisses]:
    """The classes on which two candidates' misses differ most, weighed by what a miss costs."""
    if winner.missed is None or other.missed is None:
        return []
    lineup = contest.lineup
    stakes = contest.costs.miss * lineup.dataset.class_weights(lineup.shares)
    gaps = np.abs(winner.missed - other.missed).round() * stakes
    labels = (-gaps).argsort(kind="stable")[:MOST_DIFFERENCES].tolist()
    return [_misses(lineup, label, winner, other) for label in labels if gaps[label]]


def best_derived(contest: Contest, winner: Candidate) -> Score | None:
    """The best derived model, where those are kept out of the choice and no rule replaces them."""
    lineup = contest.lineup
    derived = [model for model in lineup.dataset.statistics.models if model.derived]
    replaced = lineup.dataset.sample and lineup.terms.utility != "paper"
    if winner.model.derived or replaced or not derived:
        return None
    models = reweighted(lineup.dataset, derived, lineup.shares)
    means = lineup.only(*map(lineup.scored, models)).mean_costs(contest.costs)
    return Score(derived[int(means.argmin())].name, 1 - float(means.min()))


def rule_evidence(contest: Contest) -> RuleEvidence | None:
    """What the tailored rule gains over the best model, and over the usual 95%."""
    lineup = contest.lineup
    if not (contest.tailored and lineup.dataset.sample):
        return None
    *models, rule = lineup.candidates
    cost = contest.means.item(-1)

    def gain(other: Candidate, dearer_by: float) -> Gain:
        ours, theirs = rule.per_thousand, other.per_thousand
        return Gain(
            other=theirs,
            fewer_missed=theirs.missed - ours.missed,
            fewer_hedged=(theirs.hedged or 0) - (ours.hedged or 0),
            saving=_share(dearer_by, cost + dearer_by),
            differences=differences(contest, rule, other),
        )

    over_best_model = None
    if models:
        gaps = contest.gaps(len(models)).differences[:-1]
        over_best_model = gain(models[int(gaps.argmin())], float(gaps.min()))
    usual = lineup.applied(USUAL, usual_sets(lineup.dataset.sample))
    over_usual = gain(usual, lineup.only(usual).mean_costs(contest.costs).item() - cost)
    words = contest.tailored.rule.in_words() if len(lineup.dataset.classes) <= MOST_CLASSES else []
    return RuleEvidence(rule.per_thousand, over_best_model, over_usual, words)


def usual_sets(sample: Sample) -> Sets:
    """The classes whose raw probability reaches the split-conformal threshold for 95%.

    This is the least ambiguous set-valued classifier of Sadinle, Lei and Wasserman.
    """
    of_label = sample.raw[np.arange(len(sample.labels)), sample.labels]
    order = (-of_label).argsort()
    covered = sample.weights[order].cumsum() / sample.weights.sum()
    enough = covered.searchsorted(USUAL_COVERAGE * (1 + 1 / len(order)) - ROUNDING)
    return Sets.from_mask(sample.raw >= (of_label[order[enough]] if enough < len(order) else 0))


def floor_costs(contest: Contest, choice: int, screening: Screening) -> Iterator[FloorCost]:
    """For each floor, how much more the choice costs than the best would without that floor."""
    lineup, cost = contest.lineup, contest.means.item(choice)
    terms = lineup.terms
    floors: dict[str | None, float] = {None: terms.min_coverage} if terms.min_coverage else {}
    floors |= (terms.min_class_coverage or {}).items()
    if not floors:
        return
    without = dict.fromkeys(floors, cost)
    if contest.tailored:
        for each in contest.tailored.floor_costs:
            without[each.label] = min(cost, contest.means.item(-1) - each.cost)
    if not lineup.candidates[choice].sets:
        means = lineup.only(*map(lineup.scored, screening.offered)).mean_costs(contest.costs)
        for model, mean in zip(screening.offered, means.tolist(), strict=True):
            breaches = [each for each in screening.breaches if each.model == model.name]
            if len(breaches) == 1 and breaches[0].option.endswith("coverage"):
                without[breaches[0].label] = min(without[breaches[0].label], mean)
    for label, floor in floors.items():
        yield FloorCost(label, floor, _share(cost - without[label], without[label]))


def decline(then: Contest, now: Contest) -> Decline:
    """How much more a predictor costs now than it did then. Each contest has one candidate."""
    (before,), (after,) = then.lineup.candidates, now.lineup.candidates
    cost = then.means.item()
    errors = (each.lineup.standard_error(each.costs, 0) for each in (then, now))
    rise, error = now.means.item() - cost, math.hypot(*errors)
    enough = max(NormalDist().inv_cdf(1 - DECLINE_RISK) * error, now.lineup.terms.max_excess * cost)
    clearly_worse, share = rise > enough + ROUNDING, _share(rise, cost)
    verdict = "clearly worse" if clearly_worse else "not clearly worse"
    message = (
        f"{after.name} is {verdict} than when it was chosen: it costs {abs(share):.0%} "
        f"{'more' if rise > 0 else 'less'}, and misses {after.per_thousand.missed:,.0f} cases in "
        f"1,000 where it missed {before.per_thousand.missed:,.0f}."
    )
    if clearly_worse:
        message += _greatest_fall(then, now)
    counts = before.per_thousand, after.per_thousand
    return Decline(clearly_worse, share, _share(error, cost), *counts, message)


def _greatest_fall(then: Contest, now: Contest) -> str:
    """A sentence about the class whose further misses cost most, if there is one."""
    old, new = then.lineup.dataset, now.lineup.dataset
    before, after = then.lineup.candidates[0].missed, now.lineup.candidates[0].missed
    if before is None or after is None or not (old.cells and new.cells):
        return ""
    places = [old.classes.index(name) for name in new.classes]
    before, old_counts = before[places], old.cells.class_counts[places]
    counts = new.cells.class_counts
    more = (after - before * counts / old_counts.clip(1)) * (old_counts > 0)
    label = (more * now.costs.miss * new.class_weights(now.lineup.shares)).argmax()
    if more[label] <= 0:
        return ""
    return (
        f" It misses {after[label]:,.0f} of {counts[label]:,} cases of {new.classes[label]!r}, "
        f"where it missed {before[label]:,.0f} of {old_counts[label]:,}."
    )


def _misses(lineup: Lineup, label: int, winner: Candidate, other: Candidate | None) -> ClassMisses:
    assert winner.missed is not None
    count = lineup.dataset.require_cells("costs").class_counts.item(label)
    missed = round(winner.missed.item(label))
    others = round(other.missed.item(label)) if other and other.missed is not None else None
    name = lineup.dataset.classes[label]
    return ClassMisses(name, count, missed, (count - missed) / count, others)


def _share(part: float, whole: float) -> float:
    return max(min(part / max(whole, NO_COST), MAX_EXCESS), -MAX_EXCESS)
