"""What the console's scripts call: signing in and out, and the previews of forms."""

from http import HTTPStatus

from flask import Blueprint, Response
from werkzeug.exceptions import Unauthorized

from hedgemeter.api import auth, cookie
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.context import service
from hedgemeter.api.requests.parsing import json_body
from hedgemeter.api.routes.console import visitor
from hedgemeter.errors import Conflict
from hedgemeter.languages import speaking
from hedgemeter.schemas.datasets import KnownCosts
from hedgemeter.schemas.studies import Preview
from hedgemeter.services import sign_in
from hedgemeter.services.studies import advice, lifecycle
from hedgemeter.services.views import studies
from hedgemeter.web import pages, policy
from hedgemeter.web.respondent.question import render_html

blueprint = Blueprint("console_parts", __name__, url_prefix="/console")


@blueprint.post("/sign-in")
@allow(Role.NOBODY)
def sign_in_with_key() -> Response:
    """Swap a key or a link's token for the cookie. It is in a header, which no other site sets."""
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


@blueprint.post("/datasets/<dataset_id>/question")
@allow(Role.KEY)
def preview_question(dataset_id: str) -> Response:
    """A first question under these options, in their language."""
    options = lifecycle.study_options(service(), dataset_id, json_body(Preview).options)
    try:
        with speaking(options.language):
            return _html(render_html(studies.preview(service(), options), styled=False))
    except Conflict:
        return _html(pages.console("parts/no_question", visitor()))


@blueprint.post("/studies/<study_id>/ranking")
@allow(Role.KEY, Role.READ_ONLY_KEY, Role.RESULTS)
def rank_by_costs(study_id: str) -> Response:
    ranking = advice.rank(service(), study_id, json_body(KnownCosts))
    return _html(pages.console("parts/ranking", visitor(), ranking=ranking))


def _html(fragment: str) -> Response:
    return Response(fragment, headers=policy.FRAGMENT, mimetype="text/html")
