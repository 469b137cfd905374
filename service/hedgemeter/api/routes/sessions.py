"""Start, read, list and delete sessions."""

from flask import request
from marshmallow import fields

from hedgemeter.api import auth
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.requests.idempotency import idempotent
from hedgemeter.api.requests.parsing import PageQuery, described
from hedgemeter.elicitation import session
from hedgemeter.languages import ENGLISH, LANGUAGES, speaking
from hedgemeter.schemas.sessions import NewSession, Posterior, Session, SessionPage
from hedgemeter.services.idempotency import IdempotencyKey
from hedgemeter.services.listing import each_usable
from hedgemeter.services.options import options_of
from hedgemeter.services.studies import erasure
from hedgemeter.services.views import sessions as views
from hedgemeter.web.respondent.question import rendered

blueprint = Blueprint("sessions", "One person's elicitation.")

EXAMPLES = {
    "on real instances": {"dataset_id": "demo", "respondent": "inspector 1"},
    "to choose a model": {"dataset_id": "demo", "goal": "choose_model"},
    "without data": {"builder": "scenario", "accuracy": 0.8},
}
ANSWER_LINK = {
    "operationId": "answer_question",
    "parameters": {"session_id": "$response.body#/id"},
    "requestBody": {"question_id": "$response.body#/question/id"},
}


class SessionsQuery(PageQuery):
    dataset_id = fields.String(load_default=None, metadata=described("Only this data set's."))


def language_for(log: session.Session) -> str:
    """The session's language if its owner chose one, and otherwise the caller's."""
    return log.started.options.language or callers_language()


def callers_language() -> str:
    """The first language in `Accept-Language` that we have, or else English."""
    known = {language.lower(): language for language in LANGUAGES}
    # Not `best_match`, which for "fr-CH, en;q=0.5" prefers the exact "en" to French.
    for tag, quality in request.accept_languages:
        for candidate in (tag.lower(), tag.lower().partition("-")[0]):
            if quality and candidate in known:
                return known[candidate]
    return ENGLISH


def show(log: session.Session) -> Session:
    """As much of the session as the caller may see, in the respondent's language."""
    with speaking(language_for(log)):
        reply = views.live_session(service(), log, auth.link_root(), auth.is_respondent())
        if reply.question and "question=html" in request.headers.get("Prefer", ""):
            reply.question = rendered(reply.question)
    return reply


@blueprint.route("/sessions", methods=["POST"])
@allow(Role.KEY)
@blueprint.doc(responses={201: {"links": {"answer": ANSWER_LINK}}})
@blueprint.body(NewSession, EXAMPLES)
@idempotent
@blueprint.replies(201, Session)
def start_session(given: NewSession, key: IdempotencyKey | None) -> Session:
    """Start a session

    The reply holds the first question, and the link to send to the respondent.
    """
    return show(service().sessions.start(options_of(service().datasets, given), key))


@blueprint.route("/sessions")
@allow(Role.KEY)
@blueprint.arguments(SessionsQuery, location="query", as_kwargs=True)
@blueprint.replies(200, SessionPage)
def list_sessions(dataset_id: str | None, after: str, limit: int) -> SessionPage:
    """List sessions"""
    page = service().sessions.page(dataset_id, after, limit)
    shown = each_usable(
        page.items, lambda each: views.full_session(service(), each, auth.link_root())
    )
    return SessionPage(list(shown), page.next)


@blueprint.route("/sessions/<session_id>")
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.replies(200, Session, problems=(404,))
def get_session(session_id: str) -> Session:
    """Read a session"""
    return show(auth.load_session(session_id))


@blueprint.route("/sessions/<session_id>", methods=["DELETE"])
@allow(Role.KEY)
@blueprint.replies(204, problems=(404,))
def delete_session(session_id: str) -> None:
    """Delete a session and its answers

    A study's member is deleted as a person: from that study, its follow-ups and those it follows.
    """
    erasure.delete_person(service(), session_id, auth.key_fingerprint())


@blueprint.route("/sessions/<session_id>/posterior")
@allow(Role.KEY)
@blueprint.replies(200, Posterior, problems=(404,))
def get_posterior(session_id: str) -> Posterior:
    """Read how likely each θ is"""
    return views.posterior(service(), service().sessions.get(session_id))
