"""The respondent's loop: state concerns, answer, take an answer back, correct the result."""

from flask import Response

from hedgemeter.api import auth
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.large_replies import json_list, streamed
from hedgemeter.api.routes.sessions import language_for, show
from hedgemeter.errors import NotFound
from hedgemeter.languages import speaking
from hedgemeter.schemas.questions import Question
from hedgemeter.schemas.results import Correction
from hedgemeter.schemas.sessions import Answers, Concerns, NewAnswer, Session
from hedgemeter.services.views import sessions as views
from hedgemeter.services.views.questions import open_question

blueprint = Blueprint("questions", "The respondent's loop. The session's token opens these calls.")


@blueprint.route("/sessions/<session_id>/concerns", methods=["POST"])
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.body(Concerns, {"one grave class": {"grave": ["poisonous"], "alarms": []}})
@blueprint.replies(200, Session, problems=(404, 409))
def state_concerns(given: Concerns, session_id: str) -> Session:
    """Say which classes stand out, before the first answer

    This is optional. It is weighed as evidence, and the reply has a new first question. The same
    concerns again change nothing, so the call is safe to repeat. Others replace them, or get 409
    once an answer stands. A session with the paper's utility gets 409.
    """
    return show(service().sessions.state_concerns(auth.load_session(session_id), given))


@blueprint.route("/sessions/<session_id>/question")
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.replies(200, Question, problems=(404,))
def get_question(session_id: str) -> Question:
    """Read the open question

    It stays the same until it is answered. A session that has ended has none.
    """
    session = auth.load_session(session_id)
    with speaking(language_for(session)):
        if question := open_question(service(), session.snapshot, auth.is_respondent()):
            return question
    raise NotFound(f"The session has ended ({session.state.status}), so no question is open.")


@blueprint.route("/sessions/<session_id>/answers", methods=["POST"])
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.body(NewAnswer)
@blueprint.replies(200, Session, problems=(404, 409))
def answer_question(given: NewAnswer, session_id: str) -> Session:
    """Answer the open question

    The reply holds the new interval and the next question. The same answer again succeeds and
    changes nothing, so the call is safe to repeat. A different or stale one gets 409.
    """
    session = auth.load_session(session_id)
    return show(service().sessions.answer(session, given.question_id, given.choice))


@blueprint.route("/sessions/<session_id>/answers")
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.replies(200, Answers, problems=(404,))
def list_answers(session_id: str) -> Response:
    """Read the answers so far"""
    session = auth.load_session(session_id)
    answers = views.answers(service(), session, auth.is_respondent(), language_for(session))
    return streamed(json_list("answers", answers))


@blueprint.route("/sessions/<session_id>/answers/<question_id>", methods=["DELETE"])
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.replies(200, Session, problems=(404, 409))
def undo_answer(session_id: str, question_id: str) -> Session:
    """Undo the latest answer

    Its question opens again, under a new id, even if the session had ended. The call is safe to
    repeat: it never takes back another answer than the one that it names.
    """
    return show(service().sessions.undo(auth.load_session(session_id), question_id))


@blueprint.route("/sessions/<session_id>/corrections", methods=["POST"])
@allow(Role.KEY, Role.RESPONDENT)
@blueprint.body(Correction, {"a class's miss": {"label": "poisonous", "estimate": 15}})
@blueprint.replies(200, Session, problems=(404, 409))
def correct_rate(given: Correction, session_id: str) -> Session:
    """Correct a rate of the result, or take a correction back

    A correction is weighed as strong evidence, and the session stays ended. The latest for each
    `kind` and `label` stands, so the call is safe to repeat. It gets 409 while a question is open,
    and with the paper's utility. A figure that the costs cannot follow gets 422.
    """
    return show(service().sessions.correct(auth.load_session(session_id), given))
