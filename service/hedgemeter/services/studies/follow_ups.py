"""A follow-up: a study of other models, whose sessions start from an earlier study's answers."""

import random
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from time import monotonic

from msgspec import UNSET, structs

from hedgemeter.elicitation.session import continued
from hedgemeter.errors import NotFound
from hedgemeter.schemas.studies import NewFollowUp
from hedgemeter.services.datasets import missing_as_bad_input
from hedgemeter.services.idempotency import IdempotencyKey, create_once
from hedgemeter.services.ids import new_id, new_token
from hedgemeter.services.records import delete, delete_each
from hedgemeter.services.service import Service
from hedgemeter.services.studies import advice, lifecycle
from hedgemeter.services.studies.members import session_options
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views.common import given_fields
from hedgemeter.store.collections import SESSIONS, STUDIES
from hedgemeter.store.formats.studies import (
    CHANGES,
    OPENINGS,
    Change,
    InvitationLink,
    Membership,
    Opened,
    Setup,
    Webhook,
)

MIN_QUESTIONS, MAX_QUESTIONS = 3, 10
"""The minimum applies only if the new models differ in ways that nobody was asked about."""
ADMITTED_AT_ONCE = 10
ADMITTING_SECONDS = 3
"""How long one request or pass goes on starting sessions. A background job starts the rest."""
NUMBERED, LONGEST_TITLE = ", follow-up ", 180


def open_follow_up(
    service: Service,
    id: str,
    given: NewFollowUp,
    key: IdempotencyKey | None = None,
    by: str | None = None,
) -> StudyLog:
    """Open a follow-up to a study, and start as many of its sessions as time allows."""
    earlier = service.studies.get(id)

    def announce(new_id: str) -> None:
        for ancestor in (*earlier.ancestors, id):
            list_follow_up(service, ancestor, new_id, by)

    entries = partial(_first_entries, service, earlier, given, by)
    with missing_as_bad_input():
        new_id = create_once(service.store, key, STUDIES, entries, given.dataset_id, announce)
    study = service.studies.get(new_id)
    if len(study.awaited) == len(study.places):
        # The earlier study may be under deletion, by a request that looked for follow-ups before
        # this one existed. An empty entry makes that request look again, or fails if it is done.
        try:
            service.studies.change(id, lambda _: Change(datetime.now(UTC)))
        except NotFound:
            delete(service.store, STUDIES, new_id)
            raise
    return admit_awaited(service, study)


def list_follow_up(service: Service, id: str, follow_up: str, by: str | None = None) -> None:
    """Name a descendant in a study's log, if that study is still there."""

    def draft(study: StudyLog) -> Change | None:
        is_new = follow_up not in study.follow_ups
        return Change(datetime.now(UTC), by, follow_up=follow_up) if is_new else None

    with suppress(NotFound):
        service.studies.change(id, draft, even_if_full=True)


def admit_awaited(service: Service, study: StudyLog) -> StudyLog:
    """Start the sessions of some of those whom a follow-up awaits."""
    deadline = monotonic() + ADMITTING_SECONDS
    while (awaited := study.awaited) and monotonic() < deadline:
        # Start at a random batch, so that two workers seldom take the same people.
        start = random.randrange(0, len(awaited), ADMITTED_AT_ONCE)
        study = _admit(service, study, awaited[start : start + ADMITTED_AT_ONCE])
    service.studies.notice_events(study.id)
    return study


def _first_entries(
    service: Service, earlier: StudyLog, given: NewFollowUp, by: str | None
) -> list[bytes]:
    now, roster = datetime.now(UTC), service.studies.rosters.of(earlier)
    named = None if given.incumbent is UNSET else given.incumbent or ""
    judgement = advice.judge(service, roster, given.dataset_id, named)
    options = replace(
        earlier.terms(given.dataset_id),
        dataset_id=given.dataset_id,
        min_questions=MIN_QUESTIONS if advice.newly_untouched(service, judgement) else 0,
        max_questions=min(earlier.options.max_questions, MAX_QUESTIONS),
    )
    lifecycle.first_question(service, options)
    # The ids are a microsecond apart, so that they sort in the earlier study's order.
    places = tuple(
        Membership(
            new_id(now + timedelta(microseconds=number)),
            earlier.places[id].person_id,
            now,
            continues=member.id,
            awaited=True,
            simulated=earlier.places[id].simulated,
        )
        for number, (id, member) in enumerate(roster.panel.items())
    )
    opened = Opened(now, options, earlier.opened.same_seed, earlier.id, judgement.incumbent)
    setup = _setup(service, earlier, given, now)
    change = Change(now, by, setup, (*earlier.ancestors, earlier.id), places)
    return [OPENINGS.encode(opened), CHANGES.encode(change)]


def _setup(service: Service, earlier: StudyLog, given: NewFollowUp, now: datetime) -> Setup:
    """A follow-up's settings. Its invitation is closed, since its people come from before."""
    before, parts = earlier.setup, given_fields(given)
    title = (before.name or "").partition(NUMBERED)[0][:LONGEST_TITLE]
    first = next(service.studies.with_ids(earlier.ancestors), earlier)
    number = max(len(first.follow_ups), len(earlier.ancestors)) + 1
    old = before.webhook
    secret = old.secret if old.url else lifecycle.new_secret()
    webhook = Webhook(old.url, secret, now, old_secret=old.old_secret)
    return Setup(
        parts.get("name", f"{title}{NUMBERED}{number}" if title else f"Follow-up {number}"),
        parts.get("instructions", before.instructions),
        InvitationLink(new_token(), before.invitation.limit, open=False),
        new_token(),
        lifecycle.with_address(service, webhook, parts.get("webhook_url", old.url)),
    )


def _admit(service: Service, study: StudyLog, places: list[Membership]) -> StudyLog:
    ids = [place.session_id for place in places]
    for place in places:
        with suppress(NotFound):  # The person has been deleted.
            _continue(service, study, place)

    def draft(study: StudyLog) -> Change | None:
        """Mark the places as admitted, and delete the session of anybody deleted meanwhile."""
        sources = service.store.versions(SESSIONS, [place.continues or "" for place in places])
        now_awaited = {each.session_id for each in study.awaited}
        still = [place for place in places if place.session_id in now_awaited]
        lost = {place.session_id for place in still if place.continues not in sources}
        if gone := lost | study.deleted.intersection(ids):
            delete_each(service.store, SESSIONS, gone)
        admitted = tuple(structs.replace(place, awaited=False) for place in still)
        return Change(datetime.now(UTC), members=admitted) if admitted else None

    try:
        return service.studies.change(study.id, draft)
    except NotFound:
        delete_each(service.store, SESSIONS, ids)
        raise


def _continue(service: Service, study: StudyLog, place: Membership) -> None:
    earlier = service.sessions.get(place.continues or "")
    before = earlier.started.options
    options = session_options(study, before.respondent)
    if options.utility == "paper":
        options = replace(options, interval=earlier.state.interval)
    else:
        old, new = (service.datasets.load(each.dataset_id or "") for each in (before, options))
        options = continued(earlier, old.classes, options, new.classes)
    service.sessions.start_as(place.session_id, options)
