"""Decisions for one session, for an interval of θ and for known costs, as replies."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.decisions.contenders import Terms
from hedgemeter.elicitation.decisions.decision import Decision, decide
from hedgemeter.elicitation.decisions.lineup import Lineup
from hedgemeter.elicitation.decisions.members import (
    KnownPerson,
    PaperPerson,
    looks_random,
    person_of,
)
from hedgemeter.elicitation.options import DEFAULTS, Options
from hedgemeter.elicitation.paper import utility
from hedgemeter.elicitation.paper.ranking import ranking
from hedgemeter.elicitation.planning import check_facts
from hedgemeter.elicitation.state import State
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.common import Interval
from hedgemeter.schemas.datasets import (
    Classes,
    ClassEvidence,
    ClassFigures,
    CostRanking,
    KnownCosts,
    Ranking,
)
from hedgemeter.schemas.decisions import Recommendation
from hedgemeter.schemas.rules import Rule
from hedgemeter.services.views.common import given_fields
from hedgemeter.services.views.datasets import priced


def session_decision(dataset: Dataset, options: Options, state: State) -> Decision | None:
    """A session's decision at any stage, or None if its answers look random."""
    if looks_random(state):
        return None
    return decide(dataset, [person_of(options, state, dataset)], options)


def session_recommendation(
    dataset: Dataset, options: Options, state: State
) -> Recommendation | None:
    """None if the answers look random, or if no rule for this person's costs reaches the floors."""
    with suppress(InvalidInput):
        if decision := session_decision(dataset, options, state):
            return decision.recommendation
    return None


def typed_decision(dataset: Dataset, known: KnownCosts, defaults: Terms = DEFAULTS) -> Decision:
    """The decision for known costs. Options that the request leaves out come from `defaults`."""
    terms = replace(defaults, **given_fields(known))
    check_facts(terms, dataset)
    costs = stated.as_arrays(known.costs, dataset.classes, terms.order, terms.groups)
    return decide(dataset, [KnownPerson(costs)], terms)


def rule_of(decision: Decision) -> Rule:
    """A decision's tailored rule. Raises `Conflict` if its data set has no probabilities."""
    return msgspec.convert(decision.rule.to_dict(), Rule)


def ranked_by_theta(dataset: Dataset, terms: Terms, span: utility.Interval) -> Ranking:
    """The contenders, under the paper's utility over an interval of θ."""
    decision = decide(dataset, [PaperPerson(span)], terms)
    models = [candidate.model for candidate in decision.contest.lineup.candidates]
    return Ranking(Interval(*span), ranking(models, span), decision.recommendation)


def ranked_by_costs(dataset: Dataset, known: KnownCosts, defaults: Terms = DEFAULTS) -> CostRanking:
    """The contenders by known costs, the cheapest first."""
    decision = typed_decision(dataset, known, defaults)
    contest, advice = decision.contest, decision.recommendation
    models = priced([each.model for each in contest.lineup.candidates], contest.means)
    theta = contest.costs.theta
    return CostRanking(
        models=dict(sorted(models.items(), key=lambda each: each[1].cost)),
        ruled_out=list(dict.fromkeys(each.model for each in advice.ruled_out)),
        recommendation=advice,
        theta=float(theta.value),
        theta_clipped=bool(theta.clipped),
    )


def classes(dataset: Dataset, names: Sequence[str] | None = None) -> Classes:
    """How each model, or each of those named, serves each class."""
    return _classes(Lineup.of(dataset, DEFAULTS, dataset.statistics.candidates(names)))


def classes_of(decision: Decision) -> Classes:
    """How each of a decision's candidates serves each class, the tailored rule among them."""
    return _classes(decision.contest.lineup.only(*decision.candidates))


def _classes(lineup: Lineup) -> Classes:
    counts = lineup.dataset.require_cells("dataset_id").class_counts.tolist()
    tables: Floats = np.array([lineup.by_class(candidate) for candidate in lineup.candidates])
    evidence = {}
    for label, count, rows in zip(
        lineup.dataset.classes, counts, tables.transpose(2, 0, 1).tolist(), strict=True
    ):
        by_model = {
            name: _figures(count, *row) for name, row in zip(lineup.names, rows, strict=True)
        }
        evidence[label] = ClassEvidence(count, by_model)
    return Classes(evidence)


def _figures(count: int, missed: float, hedged: float, empty: float, sizes: float) -> ClassFigures:
    if not count:
        return ClassFigures(0, None, None, None, None)
    shares = (total / count for total in (count - missed, hedged, empty, sizes))
    return ClassFigures(round(missed), *shares)
