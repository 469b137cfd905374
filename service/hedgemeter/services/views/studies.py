"""Studies and their members. Each caller is shown only what their key or link allows."""

from collections.abc import Iterable
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from msgspec.structs import asdict

from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.planning import begin
from hedgemeter.errors import Conflict, NotFound
from hedgemeter.schemas import studies as wire
from hedgemeter.schemas.questions import Question
from hedgemeter.services.ids import by_age
from hedgemeter.services.listing import each_usable
from hedgemeter.services.options import expected_questions, question_range
from hedgemeter.services.service import Service
from hedgemeter.services.studies.adoption import advice_differs
from hedgemeter.services.studies.advice import losers
from hedgemeter.services.studies.lifecycle import first_question
from hedgemeter.services.studies.members import NO_SUCH_MEMBER, plain_name
from hedgemeter.services.studies.roster import Roster
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views import members
from hedgemeter.services.views.common import page_link
from hedgemeter.services.views.questions import question
from hedgemeter.store.formats.studies import Event

FIRST_MEMBERS = 20
"""How many members a study's reply includes. The others are listed by a call of their own."""


class Viewer(NamedTuple):
    """Who is shown a study. Without a key, it is the holder of its results link."""

    root_url: str
    has_key: bool
    may_write: bool


def summary(service: Service, study: StudyLog, viewer: Viewer) -> wire.StudySummary:
    """Where a study stands."""
    return _summary(service, service.studies.rosters.of(study), viewer)


def page(
    service: Service,
    after: str,
    limit: int,
    viewer: Viewer,
    name: str | None = None,
    dataset_id: str | None = None,
) -> wire.StudyPage:
    """Studies, newest first: all, or those of one name or on one data set."""
    ids = [id for id in service.studies.ids(dataset_id) if not after or by_age(id) < by_age(after)]
    named = (each for each in service.studies.with_ids(ids) if name in (None, each.setup.name))
    found = list(islice(named, limit + 1))
    summaries = each_usable(found[:limit], lambda study: summary(service, study, viewer))
    return wire.StudyPage(list(summaries), found[limit - 1].id if len(found) > limit else None)


def study(service: Service, study: StudyLog, viewer: Viewer) -> wire.Study:
    """A study with its settings and its first members."""
    setup, roster = study.setup, service.studies.rosters.of(study)
    first = _member_page(service, roster, roster.members, FIRST_MEMBERS, viewer)
    reply = wire.Study(
        **asdict(_summary(service, roster, viewer)),
        instructions=setup.instructions,
        options=study.shown_options(study.dataset_id),
        members=first.members,
        members_next=first.next,
        awaited=len(roster.awaited),
        follow_ups=[each.id for each in service.studies.with_ids(study.follow_ups)],
        settings_revision=study.setup_position,
    )
    if viewer.has_key:
        limit = setup.invitation.limit
        reply.invitation = wire.Invitation(roster.invitation_status, limit, roster.admitted)
    if viewer.may_write:
        reply.webhook_url, reply.webhook_secret = setup.webhook.url, setup.webhook.secret
    return reply


def welcome(service: Service, study: StudyLog) -> wire.Welcome:
    options = study.options
    return wire.Welcome(
        name=study.setup.name,
        instructions=study.setup.instructions,
        status=service.studies.rosters.of(study).invitation_status,
        expected_questions=expected_questions(options),
        question_range=list(question_range(options)),
        has_questions=bool(begin(options, service.sessions.dataset(options)).question),
        language=options.language,
    )


def preview(service: Service, options: Options) -> Question:
    """The first question of a session with these options. Raises `Conflict` if it has none."""
    if asked := first_question(service, options):
        return question(service, asked, options.dataset_id, blind=True, groups=options.groups)
    raise Conflict(
        "There is no question to show: one candidate is best for nearly anybody, or the options "
        "settle the choice. A session would end at once."
    )


def member(service: Service, study: StudyLog, session_id: str, viewer: Viewer) -> wire.StudyMember:
    if session_id not in (roster := service.studies.rosters.of(study)).members:
        raise NotFound(NO_SUCH_MEMBER)
    return _member_page(service, roster, [session_id], 1, viewer).members[0]


def member_page(
    service: Service,
    id: str,
    only: wire.MemberFilter | None,
    after: str,
    limit: int,
    viewer: Viewer,
    name: str | None = None,
) -> wire.MemberPage:
    """A page of a study's members in the order in which they joined, or of `only` some."""
    roster = service.studies.roster(id)
    sessions = list(roster.members.values())
    if only == "losing":
        decision = service.studies.rosters.today(roster)
        sessions = [roster.members[id] for id in losers(roster, decision)] if decision else []
    elif only:
        sessions = [
            each for each in sessions if bool(roster.exclusion(each)) == (only == "not_counted")
        ]
    part = plain_name(name)
    ids = (each.id for each in sessions if each.id > after and part in plain_name(each.name))
    return _member_page(service, roster, ids, limit, viewer)


def deliveries(service: Service, study: StudyLog) -> wire.Deliveries:
    outbox = service.studies.outboxes.of(study)
    pending, progress = len(outbox.pending), outbox.progress
    return wire.Deliveries(
        delivered=progress.delivered,
        pending=pending,
        failures=progress.failures,
        last_error=progress.last_error,
        next_attempt_at=outbox.next_attempt if pending and not outbox.is_disabled else None,
        disabled=outbox.is_disabled,
    )


def webhook_event(
    service: Service, study: StudyLog, sequence: int, event: Event
) -> wire.WebhookEvent:
    """An event as it is posted. The name is looked up now, so a deleted person's is never sent."""
    options = service.sessions.options(event.session_id) if event.session_id else None
    data = wire.EventData(
        study_id=study.id,
        counted=event.counted,
        model=event.model,
        previous_model=event.previous_model,
        session_id=event.session_id,
        respondent=options.respondent if options else None,
        status=event.status,
    )
    # The time tells apart two studies that had one id, as the demo's do.
    name = f"{study.id} {study.opened.at.isoformat()} {sequence}"
    id = f"msg_{blake2b(name.encode(), digest_size=16).hexdigest()}"
    return wire.WebhookEvent(
        id=id, sequence=sequence, type=event.type, timestamp=event.at, data=data
    )


def _summary(service: Service, roster: Roster, viewer: Viewer) -> wire.StudySummary:
    study, decision = roster.study, service.studies.rosters.today(roster)
    incumbent = study.opened.incumbent
    reply = wire.StudySummary(
        id=study.id,
        name=study.setup.name,
        dataset_id=study.dataset_id,
        follows=study.opened.follows,
        created_at=study.opened.at,
        updated_at=roster.updated_at,
        revision=study.revision,
        joined=len(roster.members) + len(roster.unreadable),
        finished=roster.finished,
        counted=len(roster.counted),
        not_counted=roster.not_counted,
        losing=len(losers(roster, decision)) if decision else 0,
        recommendation=decision.recommendation if decision else None,
        model=decision.advised if decision else None,
        incumbent=incumbent.name if incumbent else None,
        adopted=study.adopted.summary if study.adopted else None,
        advice_differs=advice_differs(service, roster),
    )
    if viewer.has_key:
        token = study.setup.results_token
        reply.results_url = token and page_link(viewer.root_url, "results", study.id, token)
    if viewer.may_write:
        reply.invite_url = page_link(
            viewer.root_url, "join", study.id, study.setup.invitation.token
        )
    return reply


def _member_page(
    service: Service, roster: Roster, ids: Iterable[str], limit: int, viewer: Viewer
) -> wire.MemberPage:
    chosen, decision = list(islice(ids, limit + 1)), service.studies.rosters.today(roster)
    root_url = viewer.root_url if viewer.may_write else None
    shown = members.shown(service, roster, chosen[:limit], decision, root_url)
    return wire.MemberPage(shown, chosen[limit - 1] if len(chosen) > limit else None)
