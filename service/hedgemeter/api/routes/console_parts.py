"""What the console's scripts call: signing in and out, and the parts of pages that change."""

from http import HTTPStatus

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from hedgemeter.api import auth, cookie
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.context import service
from hedgemeter.api.middleware import left_out
from hedgemeter.api.requests.parsing import json_body
from hedgemeter.api.routes.console import visitor
from hedgemeter.api.routes.studies import show, viewer
from hedgemeter.schemas.datasets import KnownCosts
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.services import evidence, sign_in
from hedgemeter.services.studies import advice, lifecycle
from hedgemeter.services.views import studies
from hedgemeter.web import policy
from hedgemeter.web.console.pages import part
from hedgemeter.web.respondent.question import render_html

blueprint = Blueprint("console_parts", __name__, url_prefix="/console")

MORE_MEMBERS = 100


@blueprint.post("/sign-in")
@allow(Role.NOBODY)
def sign_in_with_key() -> Response:
    """Trade a key, or the token of a link, for the cookie. No other site can set the header."""
    secret = auth.bearer_secret()
    linked = sign_in.check(secret, "link", service().settings.every_key)
    if not auth.role_of_key(key := linked.key if linked else secret):
        raise Unauthorized("That key is not valid here, or the link has expired.")
    response = Response(status=HTTPStatus.NO_CONTENT)
    cookie.put(response, key)
    return response


@blueprint.post("/sign-out")
@allow(Role.KEY, Role.READ_ONLY_KEY)
def sign_out() -> Response:
    cookie.sign_out()
    return Response(status=HTTPStatus.NO_CONTENT)


@blueprint.get("/datasets/<dataset_id>/candidates")
@allow(Role.KEY)
def get_candidates(dataset_id: str) -> Response:
    dataset, classes = evidence.of_dataset(service(), dataset_id)
    return _part("candidates", dataset=dataset, classes=classes)


@blueprint.get("/datasets/<dataset_id>/question")
@allow(Role.KEY)
def preview_question(dataset_id: str) -> Response:
    options = lifecycle.study_options(service(), dataset_id, SessionOptions())
    return _html(render_html(studies.preview(service(), options), styled=False))


@blueprint.get("/studies/<study_id>/decision")
@allow(Role.KEY, Role.RESULTS)
def get_decision(study_id: str) -> Response:
    """All of a study's page that changes as people finish."""
    study = show(service().studies.get(study_id))
    facts = evidence.of_study(service(), study)
    return _part("decision", unreadable=left_out.so_far(), **facts)


@blueprint.get("/studies/<study_id>/members")
@allow(Role.KEY, Role.RESULTS)
def list_members(study_id: str) -> Response:
    after = request.args.get("after", "")
    found = studies.member_page(service(), study_id, None, after, MORE_MEMBERS, viewer())
    return _part("members", members=found.members, unreadable=left_out.so_far(), next=found.next)


@blueprint.post("/studies/<study_id>/ranking")
@allow(Role.KEY, Role.READ_ONLY_KEY, Role.RESULTS)
def rank_by_costs(study_id: str) -> Response:
    return _part("ranking", ranking=advice.rank(service(), study_id, json_body(KnownCosts)))


@blueprint.get("/studies/<study_id>/judgement")
@allow(Role.KEY)
def judge_dataset(study_id: str) -> Response:
    """What the panel's answers say of other models."""
    dataset_id, incumbent = request.args["dataset_id"], request.args.get("incumbent") or None
    return _part("judgement", advice=advice.advise(service(), study_id, dataset_id, incumbent))


def _part(name: str, **content: object) -> Response:
    return _html(part(name, visitor(), **content))


def _html(fragment: str) -> Response:
    return Response(fragment, headers=policy.FRAGMENT, mimetype="text/html")
