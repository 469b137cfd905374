"""The respondent's pages, and the open question ready to show."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from flask import Response, redirect, request
from marshmallow import Schema, fields
from werkzeug import Response as BaseResponse

from hedgemeter.api import auth
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import HTML_PAGE, Blueprint, text_reply
from hedgemeter.api.context import root_url, service
from hedgemeter.api.requests.parsing import described
from hedgemeter.api.routes.sessions import callers_language, language_for
from hedgemeter.errors import NotFound
from hedgemeter.languages import LANGUAGES, speaking
from hedgemeter.schemas.questions import Question
from hedgemeter.schemas.sessions import Session
from hedgemeter.services.views.sessions import live_session
from hedgemeter.web import policy
from hedgemeter.web.respondent.question import render_html
from hedgemeter.web.respondent.text import render_text
from hedgemeter.web.templating import STATIC, render

blueprint = Blueprint("pages", "What people see.", url_prefix="")
blueprint.static_folder = STATIC
blueprint.static_url_path = "/respond/assets"

PAGES = {"respond": "respondent/session.html", "join": "respondent/invitation.html"}
LINK = re.compile(rf"/(?P<page>{'|'.join(PAGES)})(/(?P<id>[\w-]*).*)?", re.ASCII)


class FormQuery(Schema):
    opening = fields.Boolean(
        load_default=True,
        metadata=described("False leaves out the instructions, for when you show them yourself."),
    )


class TextQuery(FormQuery):
    fold = fields.Boolean(
        load_default=True, metadata=described("False lists every case, not one of each sort.")
    )


class FragmentQuery(FormQuery):
    style = fields.Boolean(
        load_default=True,
        metadata=described("False leaves out `<style>`. Link `/respond/assets/question.css` then."),
    )


@blueprint.route("/respond/<session_id>")
@allow(Role.NOBODY)
@blueprint.doc(security=[], responses=HTML_PAGE)
@blueprint.replies(200, problems=(404,))
def get_respondent_page(session_id: str) -> Response:
    """Open the respondent's page

    It is the same for every session, and holds no data. In the browser it reads the token from
    the fragment of `respondent_url`, and calls this API with it. It is in the language of
    `?language=`, or else of the browser, until it finds that the session has one of its own.
    """
    return _page("respond")


@blueprint.route("/join/<study_id>")
@allow(Role.NOBODY)
@blueprint.doc(security=[], responses=HTML_PAGE)
@blueprint.replies(200, problems=(404,))
def get_invitation_page(study_id: str) -> Response:
    """Open a study's invitation

    It asks for a name, and goes on to that person's own session. Like the respondent's page it
    holds no data, and reads its token from the fragment of `invite_url`.
    """
    return _page("join")


@blueprint.before_app_request
def mend_link() -> BaseResponse | None:
    """Lead a link that was cut short, or added to, to its page. Browsers keep its fragment."""
    found = request.routing_exception and request.method == "GET" and LINK.fullmatch(request.path)
    if not found:
        return None
    if request.path == f"/{found['page']}/":
        return _page(found["page"])
    # Relative, so that it works under any path prefix.
    return redirect(f"{'../' * (request.path.count('/') - 1)}{found['page']}/{found['id'] or ''}")


@blueprint.route("/v1/sessions/<session_id>/question.html")
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.doc(
    responses=text_reply("text/html", '<div class="hm-question" data-question-id="q1-5f0c2a9e71">…')
)
@blueprint.arguments(FragmentQuery, location="query", as_kwargs=True)
@blueprint.replies(200, problems=(404,))
def get_question_html(session_id: str, opening: bool, style: bool) -> Response:
    """Read the open question as an HTML fragment

    It has no script and no buttons, and names no model. `data-question-id` is the id to answer.
    """
    with _respondents_view(session_id) as (question, session):
        fragment = render_html(question, session if opening else None, styled=style)
    return Response(fragment, headers=policy.FRAGMENT, mimetype="text/html")


@blueprint.route("/v1/sessions/<session_id>/question.txt")
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.doc(responses=text_reply("text/plain", "Here are two ways of answering…"))
@blueprint.arguments(TextQuery, location="query", as_kwargs=True)
@blueprint.replies(200, problems=(404,))
def get_question_text(session_id: str, opening: bool, fold: bool) -> Response:
    """Read the open question as plain text

    It names no model. The `Question-Id` header is the id to answer.
    """
    with _respondents_view(session_id) as (question, session):
        text = render_text(question, session if opening else None, folded=fold)
    return Response(text, headers={"Question-Id": question.id}, mimetype="text/plain")


def _page(name: str) -> Response:
    chosen = request.args.get("language", "")
    page = _rendered_page(name, chosen if chosen in LANGUAGES else callers_language())
    return Response(page, headers=policy.PAGE | {"Vary": "Accept-Language"}, mimetype="text/html")


@cache
def _rendered_page(name: str, language: str) -> str:
    with speaking(language):
        return render(PAGES[name])


@contextmanager
def _respondents_view(session_id: str) -> Iterator[tuple[Question, Session]]:
    """The open question and its session, with the respondent's language in force."""
    log = auth.load_session(session_id)
    with speaking(language_for(log)):
        session = live_session(service(), log, root_url(), blind=True)
        if not session.question:
            raise NotFound("The session has ended, so there is no question to show.")
        yield session.question, session
