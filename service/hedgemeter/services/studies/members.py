"""People join a study, and are left out of its decision."""

import unicodedata
from dataclasses import replace
from datetime import UTC, datetime
from time import sleep

from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.session import Session
from hedgemeter.errors import Conflict, InvalidInput, NotFound
from hedgemeter.schemas.studies import MAX_MEMBERS
from hedgemeter.services.idempotency import IdempotencyKey
from hedgemeter.services.options import new_seed
from hedgemeter.services.records import delete
from hedgemeter.services.service import Service
from hedgemeter.services.studies.roster import Roster
from hedgemeter.services.studies.studies import NO_SUCH_STUDY
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store.collections import SESSIONS, STUDIES
from hedgemeter.store.formats.studies import Change, Membership

NO_SUCH_MEMBER = "That session is not among this study's members."
REFUSALS = {
    "closed": "This invitation is closed. Ask whoever sent it to open it again.",
    "full": "This invitation is full. Ask whoever sent it to admit more people.",
}
NAME_TAKEN = (
    "Somebody has already joined under this name. If that was you, use your own link, which "
    "whoever invited you can send again. If not, add something to the name."
)
PAUSE_SECONDS = 0.02


def join(
    service: Service,
    study: StudyLog,
    name: str | None,
    *,
    invited: bool,
    key: IdempotencyKey | None = None,
    simulated: bool = False,
) -> Session:
    """Start a new member's session. The invitation's limits apply only if `invited`.

    The place is logged before the session is stored, so no session is ever unknown to its study.
    """
    name = (name or "").strip() or None
    if invited and not name:
        raise InvalidInput("Give your name, so that your answers can be told apart.", "respondent")
    invitation = study.setup.invitation.number if invited else None

    def take_place(id: str) -> None:
        def draft(study: StudyLog) -> Change | None:
            # Wait for those who joined a moment ago: they may have this name or the last place.
            while (roster := service.studies.rosters.of(study)).arriving - {id} and invited:
                sleep(PAUSE_SECONDS)
            if id in roster.members:
                return None
            _check_room(roster, invitation, name)
            now = datetime.now(UTC)
            return Change(now, members=(Membership(id, id, now, invitation, simulated=simulated),))

        service.studies.change(study.id, draft)

    session = service.sessions.start(session_options(study, name), key, take_place)
    if not service.store.touch(STUDIES, study.id):
        delete(service.store, SESSIONS, session.id)
        raise NotFound(NO_SUCH_STUDY)
    if not session.state.question:
        service.studies.notice_events(study.id)
    return session


def session_options(study: StudyLog, name: str | None) -> Options:
    """The options of one member's session."""
    options, instructions = study.options, study.setup.instructions
    seed = options.seed if study.opened.same_seed else new_seed()
    return replace(
        options, study_id=study.id, respondent=name, instructions=instructions, seed=seed
    )


def leave_out(
    service: Service, id: str, session_id: str, left_out: bool, by: str | None
) -> StudyLog:
    """Leave a member out of the decision, or take them back in."""

    def draft(study: StudyLog) -> Change | None:
        if session_id not in service.studies.rosters.of(study).members:
            raise NotFound(NO_SUCH_MEMBER)
        if left_out == (session_id in study.left_out):
            return None
        return Change(datetime.now(UTC), by, left_out={session_id: left_out})

    study = service.studies.change(id, draft)
    service.studies.notice_events(id)
    return study


def plain_name(name: str | None) -> str:
    """A name in the form in which names are compared, which ignores case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name or "").casefold().split())


def _check_room(roster: Roster, invitation: int | None, name: str | None) -> None:
    if roster.is_full:
        raise Conflict(f"This study is full: it has {MAX_MEMBERS:,} members. Open another.")
    if invitation is None:
        return
    if invitation != roster.study.setup.invitation.number:
        raise Conflict("This invitation has been replaced. Ask whoever sent it for the new link.")
    if refusal := REFUSALS.get(roster.invitation_status):
        raise Conflict(refusal)
    if plain_name(name) in {plain_name(member.name) for member in roster.sessions.values()}:
        raise Conflict(NAME_TAKEN, "respondent")
