"""A study's invitation and its members."""

from typing import get_args

from marshmallow import fields, validate

from hedgemeter.api import auth
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import root_url, service
from hedgemeter.api.large_replies import slow
from hedgemeter.api.requests.idempotency import idempotent
from hedgemeter.api.requests.parsing import PageQuery, described
from hedgemeter.api.routes.sessions import language_for
from hedgemeter.api.routes.studies import show, viewer
from hedgemeter.languages import speaking
from hedgemeter.schemas.sessions import Session
from hedgemeter.schemas.studies import (
    InvitationChange,
    MemberChange,
    MemberFilter,
    MemberPage,
    NewMember,
    Study,
    StudyMember,
    Welcome,
)
from hedgemeter.services.idempotency import IdempotencyKey
from hedgemeter.services.studies import lifecycle, members
from hedgemeter.services.views import studies as views
from hedgemeter.services.views.sessions import live_session, respondent_url

blueprint = Blueprint("members", "A study's people, and the one link by which they join.")


class MembersQuery(PageQuery):
    kind = fields.String(
        data_key="only",
        load_default=None,
        validate=validate.OneOf(get_args(MemberFilter)),
        metadata=described("`losing`: those who count, and lose by the recommendation."),
    )
    name = fields.String(
        load_default=None, metadata=described("Only those whose name has this in it, in any case.")
    )


@blueprint.route("/studies/<study_id>/sessions", methods=["POST"])
@allow(Role.KEY, Role.INVITED)
@blueprint.body(NewMember, {"a person": {"respondent": "nurse 1"}})
@idempotent
@blueprint.replies(201, Session, problems=(404,))
def join_study(given: NewMember, study_id: str, key: IdempotencyKey | None) -> Session:
    """Start a new member's session

    The token in `invite_url` opens this call, and gets 409 while the invitation is closed or full,
    or if the name is taken. A key can add people in any of these cases.
    """
    app, invited = service(), auth.caller().role is Role.INVITED
    study = auth.caller().study or app.studies.get(study_id)
    session = members.join(app, study, given.respondent, invited=invited, key=key)
    with speaking(language_for(session)):
        reply = live_session(app, session, root_url(), blind=invited)
    reply.respondent_url = respondent_url(session.snapshot, root_url())
    return reply


@blueprint.route("/studies/<study_id>/members")
@allow(Role.KEY, Role.RESULTS)
@blueprint.arguments(MembersQuery, location="query", as_kwargs=True)
@blueprint.replies(200, MemberPage, problems=(404,))
@slow()
def list_members(
    study_id: str, kind: MemberFilter | None, after: str, limit: int, name: str | None
) -> MemberPage:
    """List a study's members

    To send somebody their link again, find them by `name`, and take their `respondent_url`.
    """
    return views.member_page(service(), study_id, kind, after, limit, viewer(), name)


@blueprint.route("/studies/<study_id>/members/<session_id>", methods=["PATCH"])
@allow(Role.KEY)
@blueprint.body(MemberChange, {"leave out": {"left_out": True}})
@blueprint.replies(200, StudyMember, problems=(404,))
def change_member(given: MemberChange, study_id: str, session_id: str) -> StudyMember:
    """Leave a session out of the decision, or take it back in

    To remove a person altogether, delete their session.
    """
    study = members.leave_out(
        service(), study_id, session_id, given.left_out, auth.key_fingerprint()
    )
    return views.member(service(), study, session_id, viewer())


@blueprint.route("/studies/<study_id>/invitation")
@allow(Role.KEY, Role.INVITED)
@blueprint.replies(200, Welcome, problems=(404,))
def get_invitation(study_id: str) -> Welcome:
    """Read what an invited person is told"""
    return views.welcome(service(), service().studies.get(study_id))


@blueprint.route("/studies/<study_id>/invitation", methods=["PATCH"])
@allow(Role.KEY)
@blueprint.body(InvitationChange, {"close it": {"open": False}})
@blueprint.replies(200, Study, problems=(404,))
def change_invitation(given: InvitationChange, study_id: str) -> Study:
    """Close or open the invitation, or change how many it admits"""
    return show(lifecycle.revise_invitation(service(), study_id, given, auth.key_fingerprint()))


@blueprint.route("/studies/<study_id>/invitation", methods=["POST"])
@allow(Role.KEY)
@blueprint.replies(200, Study, problems=(404,))
def replace_invitation(study_id: str) -> Study:
    """Make a new `invite_url`

    The old one stops working, and those who came by it stay. The new one admits as many people
    again. If the invitation was closed, it stays closed.
    """
    return show(lifecycle.replace_invitation(service(), study_id, auth.key_fingerprint()))
