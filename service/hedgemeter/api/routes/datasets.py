"""Upload, describe, compare and delete data sets."""

from typing import Any

from marshmallow import Schema, fields, validate

from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.large_replies import slow
from hedgemeter.api.requests import uploads
from hedgemeter.api.requests.decisions import (
    KNOWN_COSTS_EXAMPLES,
    THETA,
    CandidatesQuery,
    ModelsQuery,
)
from hedgemeter.api.requests.idempotency import idempotent
from hedgemeter.api.requests.parsing import PageQuery, described
from hedgemeter.elicitation.data.dataset import Profile
from hedgemeter.elicitation.decisions.contenders import Terms
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN, Interval
from hedgemeter.schemas.datasets import (
    Classes,
    CostRanking,
    Dataset,
    DatasetPage,
    KnownCosts,
    NamedStudy,
    Ranking,
)
from hedgemeter.schemas.groups import Group
from hedgemeter.services.groups import group_of
from hedgemeter.services.idempotency import IdempotencyKey
from hedgemeter.services.studies import erasure
from hedgemeter.services.views import datasets as views
from hedgemeter.services.views import decisions

blueprint = Blueprint("datasets", "Test sets, with the predictions of the models to compare.")


class NewDatasetQuery(uploads.UploadQuery):
    name = fields.String(validate=validate.Length(1, 200), metadata=described("A display name."))


class DeleteQuery(Schema):
    with_sessions = fields.Boolean(
        load_default=False, metadata=described("Delete its studies, sessions and answers too.")
    )
    with_follow_ups = fields.Boolean(
        load_default=None,
        metadata=described(
            "Needed if its studies have follow-ups on other data sets: whether to delete those too."
        ),
    )


class RankingQuery(CandidatesQuery):
    beta = fields.Float(load_default=THETA_MIN, validate=THETA)
    gamma = fields.Float(load_default=THETA_MAX, validate=THETA)


def show(id: str, profile: Profile) -> Dataset:
    """A data set, with the studies that use it."""
    reply = views.dataset(id, profile)
    reply.studies = [
        NamedStudy(each.id, each.setup.name) for each in service().studies.on_dataset(id)
    ]
    return reply


@blueprint.route("/datasets", methods=["POST"])
@allow(Role.KEY)
@blueprint.doc(requestBody=uploads.REQUEST_BODY)
@blueprint.arguments(NewDatasetQuery, location="query")
@idempotent
@blueprint.replies(201, Dataset, problems=(413, 415))
def upload_dataset(query: dict[str, Any], key: IdempotencyKey | None) -> Dataset:
    """Upload predictions

    Send JSON, NDJSON, CSV, TSV, Parquet or xlsx, as the body or as a form's file, gzipped or not.
    Statistics cover every row; only a bounded pool of examples is stored.
    """
    name = query.pop("name", None)
    with uploads.received(query) as upload:
        added = service().datasets.add(upload.path, upload.media_type, upload.hints, name, key)
    return views.dataset(*added)


@blueprint.route("/datasets")
@allow(Role.KEY)
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.replies(200, DatasetPage)
def list_datasets(after: str, limit: int) -> DatasetPage:
    """List data sets"""
    page = service().datasets.page(after, limit)
    return DatasetPage([show(id, profile) for id, profile in page.items], page.next)


@blueprint.route("/datasets/<dataset_id>")
@allow(Role.KEY)
@blueprint.replies(200, Dataset, problems=(404,))
def get_dataset(dataset_id: str) -> Dataset:
    """Describe a data set"""
    return show(dataset_id, service().datasets.profile(dataset_id))


@blueprint.route("/datasets/<dataset_id>", methods=["DELETE"])
@allow(Role.KEY)
@blueprint.arguments(DeleteQuery, location="query", as_kwargs=True)
@blueprint.replies(204, problems=(404, 409))
def delete_dataset(dataset_id: str, with_sessions: bool, with_follow_ups: bool | None) -> None:
    """Delete a data set

    One that has sessions or studies is kept, unless the caller asks for those to go too.
    """
    erasure.delete_dataset(service(), dataset_id, with_sessions, with_follow_ups)


@blueprint.route("/datasets/<dataset_id>/ranking")
@allow(Role.KEY)
@blueprint.arguments(RankingQuery, location="query", as_kwargs=True)
@blueprint.replies(200, Ranking, problems=(404,))
def rank_models(dataset_id: str, beta: float, gamma: float, terms: Terms) -> Ranking:
    """Rank the models over an interval of θ"""
    dataset = service().datasets.get(dataset_id)
    return decisions.ranked_by_theta(dataset, terms, Interval.checked(beta, gamma, "beta"))


@blueprint.route("/datasets/<dataset_id>/ranking", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY)
@blueprint.body(KnownCosts, KNOWN_COSTS_EXAMPLES)
@blueprint.replies(200, CostRanking, problems=(404,))
def rank_models_by_costs(known: KnownCosts, dataset_id: str) -> CostRanking:
    """Rank the models by known costs

    With probabilities, the rule for these costs competes as `tailored`. Nothing is stored. A
    session's `costs` can be sent as they are.
    """
    return decisions.ranked_by_costs(service().datasets.get(dataset_id), known)


@blueprint.route("/datasets/<dataset_id>/classes")
@allow(Role.KEY)
@blueprint.arguments(ModelsQuery, location="query", as_kwargs=True)
@blueprint.replies(200, Classes, problems=(404,))
def describe_classes(dataset_id: str, models: list[str] | None = None) -> Classes:
    """Show how each model serves each class"""
    return decisions.classes(service().datasets.get(dataset_id), models)


@blueprint.route("/datasets/<dataset_id>/group")
@allow(Role.KEY)
@blueprint.arguments(CandidatesQuery, location="query", as_kwargs=True)
@blueprint.replies(200, Group, problems=(404,))
@slow()
def summarise_group(dataset_id: str, terms: Terms) -> Group:
    """Compare the people who have answered on a data set

    The recommendation also meets the floors and limits of every session that counts.
    """
    group, _ = group_of(service(), dataset_id, terms)
    return group
