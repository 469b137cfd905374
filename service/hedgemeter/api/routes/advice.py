"""What a study's panel should deploy, and the evidence that a results link may read."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from flask import Response
from marshmallow import Schema, fields, validate
from werkzeug.exceptions import Forbidden

from hedgemeter.api import auth
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.large_replies import slow
from hedgemeter.api.requests.decisions import KNOWN_COSTS_EXAMPLES
from hedgemeter.api.requests.idempotency import idempotent
from hedgemeter.api.requests.parsing import described
from hedgemeter.schemas.datasets import Classes, CostRanking, Dataset, KnownCosts
from hedgemeter.schemas.rules import Rule
from hedgemeter.schemas.studies import AdoptedDecision, Advice, DecisionList, NewDecision
from hedgemeter.services.idempotency import IdempotencyKey
from hedgemeter.services.studies import adoption, advice
from hedgemeter.services.views import datasets, decisions

blueprint = Blueprint("advice", "A study's decision and its evidence. A results link opens these.")


class JudgedQuery(Schema):
    dataset_id = fields.String(
        load_default=None,
        validate=validate.Length(min=1),
        metadata=described("Other models to judge, on the same classes. It needs a key."),
    )


class AdviceQuery(JudgedQuery):
    incumbent = fields.String(
        load_default=None,
        metadata=described(
            "The candidate that is deployed now. With `dataset_id`, the default is the one that "
            "was adopted. Give an empty value for none."
        ),
    )


@blueprint.route("/studies/<study_id>/recommendation")
@allow(Role.KEY, Role.RESULTS)
@blueprint.arguments(AdviceQuery, location="query", as_kwargs=True)
@blueprint.replies(200, Advice, problems=(403, 404, 409))
def get_study_recommendation(
    study_id: str, dataset_id: str | None, incumbent: str | None
) -> Advice:
    """Read what the panel should deploy

    Other models are judged by the answers that have been given, with no new question. It gets 409
    while nobody counts.
    """
    with _judging(dataset_id):
        return advice.advise(service(), study_id, dataset_id, incumbent)


@blueprint.route("/studies/<study_id>/rule")
@allow(Role.KEY, Role.RESULTS)
@blueprint.arguments(JudgedQuery, location="query", as_kwargs=True)
@blueprint.replies(200, Rule, problems=(403, 404, 409))
def get_study_rule(study_id: str, dataset_id: str | None) -> Rule:
    """Read the rule that is tailored to the panel's costs

    With `dataset_id`, it is fitted to that data set's probabilities, as for a retrained model. It
    gets 409 without probabilities, and while nobody counts.
    """
    with _judging(dataset_id):
        roster = service().studies.roster(study_id)
        return decisions.rule_of(advice.judge(service(), roster, dataset_id, "").decision)


@blueprint.route("/studies/<study_id>/decisions", methods=["POST"])
@allow(Role.KEY)
@blueprint.body(NewDecision, {"today's advice": {}})
@idempotent
@blueprint.replies(201, AdoptedDecision, problems=(404,))
@slow()
def adopt_decision(
    given: NewDecision, study_id: str, key: IdempotencyKey | None
) -> AdoptedDecision:
    """Adopt the advice

    The record holds all that the advice rests on, and never changes. Later judgements take its
    model as the incumbent. It gets 409 while nobody counts.
    """
    return adoption.adopt(service(), study_id, given, key, auth.key_fingerprint())


@blueprint.route("/studies/<study_id>/decisions")
@allow(Role.KEY, Role.RESULTS)
@blueprint.replies(200, DecisionList, problems=(404,))
def list_decisions(study_id: str) -> DecisionList:
    """List the adopted decisions, newest first"""
    return DecisionList(service().studies.get(study_id).decisions[::-1])


@blueprint.route("/studies/<study_id>/decisions/<decision_id>")
@allow(Role.KEY, Role.RESULTS)
@blueprint.replies(200, AdoptedDecision, problems=(404,))
def get_decision(study_id: str, decision_id: str) -> AdoptedDecision:
    """Read an adopted decision"""
    return adoption.decision(service(), study_id, decision_id)


@blueprint.route("/studies/<study_id>/decisions/<decision_id>/rule")
@allow(Role.KEY, Role.RESULTS)
@blueprint.replies(200, Rule, problems=(404, 409))
def get_decision_rule(study_id: str, decision_id: str) -> Response:
    """Read the rule that was adopted

    It gets 409 if the decision adopted an uploaded model.
    """
    return Response(adoption.rule(service(), study_id, decision_id), mimetype="application/json")


@blueprint.route("/studies/<study_id>/dataset")
@allow(Role.KEY, Role.RESULTS)
@blueprint.replies(200, Dataset, problems=(404,))
def get_study_dataset(study_id: str) -> Dataset:
    """Describe a study's data set"""
    id = service().studies.get(study_id).dataset_id
    return datasets.dataset(id, service().datasets.profile(id))


@blueprint.route("/studies/<study_id>/classes")
@allow(Role.KEY, Role.RESULTS)
@blueprint.replies(200, Classes, problems=(404,))
def describe_study_classes(study_id: str) -> Classes:
    """Show how each of a study's models serves each class"""
    return advice.classes(service(), study_id)


@blueprint.route("/studies/<study_id>/ranking", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY, Role.RESULTS)
@blueprint.body(KnownCosts, KNOWN_COSTS_EXAMPLES)
@blueprint.replies(200, CostRanking, problems=(404,))
def rank_study_models(known: KnownCosts, study_id: str) -> CostRanking:
    """Rank a study's models by other costs

    Start from the recommendation's `costs`. The study's models and floors on coverage hold, unless
    the request has its own. Nothing is stored.
    """
    return advice.rank(service(), study_id, known)


@contextmanager
def _judging(dataset_id: str | None) -> Iterator[None]:
    if dataset_id is not None and not auth.caller().has_key:
        raise Forbidden("A results link shows only the study's own data set. Leave dataset_id out.")
    # The decision on a study's own data set is usually cached. Any other must be worked out.
    with nullcontext() if dataset_id is None else slow():
        yield
