"""The console's pages. What they change, they change through /v1."""

from http import HTTPStatus

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from hedgemeter.api import auth, cookie
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.context import root_path, root_url, service
from hedgemeter.api.middleware import left_out
from hedgemeter.api.problems import HEADERS, status_of
from hedgemeter.api.routes.studies import show, viewer
from hedgemeter.errors import HedgemeterError
from hedgemeter.services.views import datasets, studies
from hedgemeter.web import policy
from hedgemeter.web.console.pages import Visitor, page

blueprint = Blueprint("console", __name__)

PAGE_SIZE = 50


@blueprint.get("/")
@allow(Role.KEY)
def list_studies() -> Response:
    found = studies.page(service(), request.args.get("after", ""), PAGE_SIZE, viewer())
    return _page("studies", studies=found.studies, unreadable=left_out.so_far(), next=found.next)


@blueprint.get("/console/datasets")
@allow(Role.KEY)
def list_datasets() -> Response:
    found = service().datasets.page(request.args.get("after", ""), PAGE_SIZE)
    shown = [datasets.dataset(*each) for each in found.items]
    return _page("datasets", datasets=shown, unreadable=left_out.so_far(), next=found.next)


@blueprint.get("/console/new")
@allow(Role.KEY)
def new_study() -> Response:
    return _page("new_study")


@blueprint.get("/console/studies/<study_id>")
@allow(Role.KEY)
def get_study(study_id: str) -> Response:
    return _page("study", study=show(service().studies.get(study_id)))


@blueprint.get("/results/<study_id>")
@allow(Role.NOBODY)
def get_results(study_id: str) -> Response:
    """The page at a `results_url`. It holds no data, and reads its token from the fragment."""
    return _page("results", study_id=study_id)


@blueprint.errorhandler(Unauthorized)
def ask_for_key(error: Unauthorized) -> Response:
    response = _page("sign_in")
    # The front door is no error.
    if request.path != "/":
        response.status_code = HTTPStatus.UNAUTHORIZED
        response.headers.update(HEADERS[HTTPStatus.UNAUTHORIZED])
    return response


@blueprint.errorhandler(HedgemeterError)
def explain(error: HedgemeterError) -> tuple[Response, int]:
    return _page("problem", detail=str(error)), status_of(error)


def visitor() -> Visitor:
    known = cookie.signed_in()
    may_write = auth.caller().may_write
    return Visitor(root_path(), root_url(), known and known.nonce, auth.caller().has_key, may_write)


def _page(name: str, **content: object) -> Response:
    return Response(page(name, visitor(), **content), headers=policy.PAGE, mimetype="text/html")
