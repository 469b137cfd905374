"""Open, read, change and delete studies."""

import msgspec
from flask import Response, request
from marshmallow import Schema, fields

from hedgemeter.api import auth
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import root_url, service
from hedgemeter.api.large_replies import slow
from hedgemeter.api.requests.idempotency import idempotent
from hedgemeter.api.requests.parsing import PageQuery, described
from hedgemeter.schemas.questions import Question
from hedgemeter.schemas.studies import (
    Deliveries,
    History,
    NewFollowUp,
    NewStudy,
    Preview,
    Study,
    StudyChange,
    StudyPage,
    StudySummary,
    WebhookEvent,
)
from hedgemeter.services.idempotency import IdempotencyKey
from hedgemeter.services.ids import new_token
from hedgemeter.services.studies import erasure, follow_ups, lifecycle
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views import history
from hedgemeter.services.views import studies as views

blueprint = Blueprint("studies", "A data set, the people who answer on it, and their decision.")
blueprint.structs.append(WebhookEvent)

EXAMPLES = {"a panel": {"dataset_id": "demo", "name": "Reading postcodes"}}
NOT_MODIFIED = {304: {"description": "`If-None-Match` has the `ETag` of the reply as it stands."}}


class StudiesQuery(PageQuery):
    name = fields.String(load_default=None, metadata=described("Only those of exactly this name."))
    dataset_id = fields.String(load_default=None, metadata=described("Only this data set's."))


class DeleteStudyQuery(Schema):
    with_follow_ups = fields.Boolean(
        load_default=None, metadata=described("Needed if it has any: whether to delete them too.")
    )


def viewer() -> views.Viewer:
    return views.Viewer(root_url(), auth.caller().has_key, auth.caller().may_write)


def show(study: StudyLog) -> Study:
    """As much of the study as the caller may see."""
    return views.study(service(), study, viewer())


@blueprint.route("/studies", methods=["POST"])
@allow(Role.KEY)
@blueprint.body(NewStudy, EXAMPLES)
@idempotent
@blueprint.replies(201, Study)
def open_study(given: NewStudy, key: IdempotencyKey | None) -> Study:
    """Open a study

    Send its `invite_url` to the panel. Each person gives a name, and gets a session of their own.
    """
    return show(lifecycle.open_study(service(), given, key, auth.key_fingerprint()))


@blueprint.route("/studies")
@allow(Role.KEY)
@blueprint.arguments(StudiesQuery, location="query", as_kwargs=True)
@blueprint.replies(200, StudyPage)
def list_studies(after: str, limit: int, name: str | None, dataset_id: str | None) -> StudyPage:
    """List studies, newest first"""
    return views.page(service(), after, limit, viewer(), name, dataset_id)


@blueprint.route("/studies/<study_id>")
@allow(Role.KEY, Role.RESULTS)
@blueprint.doc(responses=NOT_MODIFIED)
@blueprint.replies(200, Study, problems=(404,))
def get_study(study_id: str) -> Response:
    """Read a study"""
    return _with_etag(show(service().studies.get(study_id)))


@blueprint.route("/studies/<study_id>/summary")
@allow(Role.KEY, Role.RESULTS)
@blueprint.doc(responses=NOT_MODIFIED)
@blueprint.replies(200, StudySummary, problems=(404,))
def get_study_summary(study_id: str) -> Response:
    """Read where a study stands

    It lists no members, so this is the call to poll.
    """
    return _with_etag(views.summary(service(), service().studies.get(study_id), viewer()))


@blueprint.route("/studies/<study_id>", methods=["PATCH"])
@allow(Role.KEY)
@blueprint.body(StudyChange, {"a new name": {"name": "Reading postcodes, second site"}})
@blueprint.replies(200, Study, problems=(404, 409))
def change_study(given: StudyChange, study_id: str) -> Study:
    """Change a study's name, instructions, webhook, floors or production shares

    A webhook whose address is changed or removed gets a new `webhook_secret`.
    """
    return show(lifecycle.revise(service(), study_id, given, auth.key_fingerprint()))


@blueprint.route("/studies/<study_id>", methods=["DELETE"])
@allow(Role.KEY)
@blueprint.arguments(DeleteStudyQuery, location="query", as_kwargs=True)
@blueprint.replies(204, problems=(404, 409))
@slow()
def delete_study(study_id: str, with_follow_ups: bool | None) -> None:
    """Delete a study and its members' sessions

    Its data set stays. Its adopted decisions go, and events that wait for its webhook are dropped.
    """
    erasure.delete_study(service(), study_id, with_follow_ups)


@blueprint.route("/studies/<study_id>/follow-ups", methods=["POST"])
@allow(Role.KEY)
@blueprint.body(NewFollowUp, {"other models": {"dataset_id": "demo"}})
@idempotent
@blueprint.replies(201, Study, problems=(404,))
@slow()
def open_follow_up(given: NewFollowUp, study_id: str, key: IdempotencyKey | None) -> Study:
    """Ask the same people about other models

    Each member who counts gets a session that starts from their answers, and asks at most ten
    questions. Send their `respondent_url` to those whose session is `active`: the rest need none.
    """
    return show(follow_ups.open_follow_up(service(), study_id, given, key, auth.key_fingerprint()))


@blueprint.route("/studies/<study_id>/results-link", methods=["POST"])
@allow(Role.KEY)
@blueprint.replies(200, Study, problems=(404,))
def replace_results_link(study_id: str) -> Study:
    """Make a new `results_url`

    The old one stops working.
    """
    return show(
        lifecycle.set_results_token(service(), study_id, new_token(), auth.key_fingerprint())
    )


@blueprint.route("/studies/<study_id>/results-link", methods=["DELETE"])
@allow(Role.KEY)
@blueprint.replies(204, problems=(404,))
def revoke_results_link(study_id: str) -> None:
    """Revoke the `results_url`"""
    lifecycle.set_results_token(service(), study_id, None, auth.key_fingerprint())


@blueprint.route("/studies/<study_id>/history")
@allow(Role.KEY)
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.replies(200, History, problems=(404,))
def get_history(study_id: str, after: str, limit: int) -> History:
    """List what was done to a study, newest first

    It has the people left out or deleted, the settings changed and the decisions adopted.
    """
    return history.history(service(), study_id, after, limit)


@blueprint.route("/studies/<study_id>/webhook-secret", methods=["POST"])
@allow(Role.KEY)
@blueprint.replies(200, Study, problems=(404,))
def rotate_webhook_secret(study_id: str) -> Study:
    """Make a new `webhook_secret`

    For 24 hours, each event is signed with both the new secret and the old one.
    """
    return show(lifecycle.rotate_secret(service(), study_id, auth.key_fingerprint()))


@blueprint.route("/studies/<study_id>/deliveries")
@allow(Role.KEY)
@blueprint.replies(200, Deliveries, problems=(404,))
def get_deliveries(study_id: str) -> Deliveries:
    """Read how far a study's events have reached its webhook

    `WebhookEvent` describes what is posted.
    """
    return views.deliveries(service(), service().studies.get(study_id))


@blueprint.route("/studies/<study_id>/preview")
@allow(Role.KEY)
@blueprint.replies(200, Question, problems=(404, 409))
def preview_study(study_id: str) -> Question:
    """See a first question, as a member would

    It starts no session, and cannot be answered.
    """
    return views.preview(service(), service().studies.get(study_id).options)


@blueprint.route("/datasets/<dataset_id>/preview", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY)
@blueprint.body(Preview, {"by default": {}})
@blueprint.replies(200, Question, problems=(404, 409))
def preview_dataset(given: Preview, dataset_id: str) -> Question:
    """See a first question, before opening a study

    It starts no session, and cannot be answered.
    """
    return views.preview(service(), lifecycle.study_options(service(), dataset_id, given.options))


def _with_etag(reply: msgspec.Struct) -> Response:
    response = Response(msgspec.json.encode(reply), content_type="application/json")
    response.add_etag()
    response.make_conditional(request)
    return response
