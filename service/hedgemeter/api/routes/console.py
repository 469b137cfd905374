"""The console's pages. They only read: their scripts make any change through /v1."""

from collections.abc import Callable
from http import HTTPStatus
from zlib import crc32

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from hedgemeter.api import auth, cookie
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.context import root_path, root_url, service
from hedgemeter.api.middleware import left_out
from hedgemeter.api.problems import HEADERS, status_of
from hedgemeter.api.routes.datasets import show as show_dataset
from hedgemeter.api.routes.studies import show, viewer
from hedgemeter.errors import HedgemeterError
from hedgemeter.schemas.datasets import NamedStudy
from hedgemeter.schemas.studies import MAX_MEMBERS, MemberPage, Study
from hedgemeter.services import evidence
from hedgemeter.services.evidence import Facts
from hedgemeter.services.views import history, studies
from hedgemeter.web import pages, policy
from hedgemeter.web.figures import models

blueprint = Blueprint("console", __name__)

PAGE_SIZE = 50
FIRST_ITEMS = 20
"""How many people, or entries of a history, a page lists until the reader asks for more."""


@blueprint.get("/")
@allow(Role.KEY)
def list_studies() -> Response:
    found = studies.page(service(), request.args.get("after", ""), PAGE_SIZE, viewer())
    return _page("studies", studies=found.studies, next=found.next)


@blueprint.get("/console/datasets")
@allow(Role.KEY)
def list_datasets() -> Response:
    found = service().datasets.page(request.args.get("after", ""), PAGE_SIZE)
    shown = [show_dataset(*each) for each in found.items]
    answered = {each.id for each in shown if service().sessions.page(each.id, "", 1).items}
    return _page("datasets", datasets=shown, with_sessions=answered, next=found.next)


@blueprint.get("/console/new")
@allow(Role.KEY)
def new_study() -> Response:
    id = request.args.get("dataset")
    return _page("new_study", **evidence.of_dataset(service(), id) if id else {"dataset": None})


@blueprint.get("/console/studies/<study_id>", defaults={"tab": "decision"})
@blueprint.get("/console/studies/<study_id>/<any(people, 'new-models', record, settings):tab>")
@allow(Role.KEY)
def get_study(study_id: str, tab: str) -> Response:
    return _study_page(study_id, tab)


@blueprint.get("/console/studies/<study_id>/results")
@allow(Role.KEY, Role.RESULTS)
def get_results(study_id: str) -> Response:
    return _study_page(study_id, "results")


@blueprint.get("/results/<study_id>")
@allow(Role.NOBODY)
def open_results_link(study_id: str) -> Response:
    """The page at a `results_url`. It holds no data, and reads its token from the fragment."""
    return _page("results", study_id=study_id)


@blueprint.errorhandler(Unauthorized)
def ask_for_key(error: Unauthorized) -> Response:
    response = _page("sign_in")
    # The home page shows the sign-in form with a 200, since a first visit is no error.
    if request.path != "/":
        response.status_code = HTTPStatus.UNAUTHORIZED
        response.headers.update(HEADERS[HTTPStatus.UNAUTHORIZED])
    return response


@blueprint.errorhandler(HedgemeterError)
def explain(error: HedgemeterError) -> tuple[Response, int]:
    return _page("problem", detail=str(error)), status_of(error)


def visitor() -> pages.Visitor:
    caller, known = auth.caller(), cookie.signed_in()
    nonce = known and known.nonce
    return pages.Visitor(root_path(), root_url(), nonce, caller.has_key, caller.may_write)


def _study_page(study_id: str, tab: str) -> Response:
    """One tab of a study. An open page polls this, and gets 304 while its version holds."""
    study = show(service().studies.get(study_id))
    members, sought = MemberPage([], None), request.args.get("name", "")
    if tab in ("people", "results"):
        limit = _requested_count("people")
        members = studies.member_page(service(), study_id, None, "", limit, viewer(), sought)
    # An answer in an unfinished session does not raise the study's revision, so count those too.
    answered = [member.answered for member in members.members]
    version = f"{study.revision}-{crc32(repr((answered, request.query_string)).encode())}"
    if version in request.if_none_match:
        return Response(status=HTTPStatus.NOT_MODIFIED)
    frame = {"study": study, "members": members, "sought": sought, "tab": tab, "version": version}
    return _page(f"study/{tab}", **frame, **TABS[tab](study))


def _decision(study: Study) -> Facts:
    return evidence.of_advice(service(), study)


def _new_models(study: Study) -> Facts:
    facts: Facts = {"advice": None, "follow_ups": _follow_ups(study)}
    if not (id := request.args.get("dataset")):
        return facts
    dataset = show_dataset(id, service().datasets.profile(id))
    deployed = service().studies.get(study.id).deployed
    incumbents = list(dataset.models if study.options.utility == "paper" else models(dataset))
    if deployed and deployed.rule and dataset.has_probabilities:
        incumbents.insert(0, deployed.name)
    # With nothing adopted, the study's own advice is the likeliest to have been deployed.
    likely = deployed.name if deployed else study.model
    incumbent = request.args.get("incumbent", likely if likely in incumbents else "")
    return facts | evidence.of_advice(service(), study, id, incumbent) | {"incumbents": incumbents}


def _record(study: Study) -> Facts:
    entries = history.history(service(), study.id, "", _requested_count("entries"))
    return {"decisions": service().studies.get(study.id).decisions[::-1], "history": entries}


def _settings(study: Study) -> Facts:
    return evidence.of_dataset(service(), study.dataset_id) | {"follow_ups": _follow_ups(study)}


TABS: dict[str, Callable[[Study], Facts]] = {
    "decision": _decision,
    "results": _decision,
    "people": lambda study: {},
    "new-models": _new_models,
    "record": _record,
    "settings": _settings,
}


def _follow_ups(study: Study) -> list[NamedStudy]:
    found = service().studies.with_ids(study.follow_ups)
    return [NamedStudy(each.id, each.setup.name) for each in found]


def _requested_count(items: str) -> int:
    """How many items of a list the page's address asks for."""
    return min(max(request.args.get(items, FIRST_ITEMS, int), 1), MAX_MEMBERS)


def _page(name: str, **content: object) -> Response:
    html = pages.console(name, visitor(), unreadable=left_out.so_far(), **content)
    return Response(html, headers=policy.PAGE, mimetype="text/html")
