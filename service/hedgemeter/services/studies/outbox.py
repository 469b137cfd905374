"""The events that wait for a study's webhook.

Events are noticed by comparing the study with what its outbox last recorded of it. So a worker that
dies after an answer loses none: whoever looks next finds them.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from msgspec import structs

from hedgemeter.elicitation.session import Session
from hedgemeter.schemas.studies import EventType
from hedgemeter.services.records import create
from hedgemeter.services.sessions import Sessions
from hedgemeter.services.studies.folding import Folded, Folds
from hedgemeter.services.studies.roster import Rosters
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store import Store
from hedgemeter.store.collections import OUTBOXES
from hedgemeter.store.formats.studies import OUTBOX_ENTRIES, Event, News, Progress

LEASE_TIME = timedelta(seconds=25)
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=1), timedelta(hours=1)
LONGEST_ASKED_SECONDS = 24 * 3600
BACK_OFF, LONGEST_BACK_OFF = 1.5, 30
JITTER = 0.1

Transition = tuple[datetime, EventType, str, str]
"""When a session ended or reopened, which of the two it did, its id, and its status."""


class Failure(NamedTuple):
    """Why an event was not accepted, in words for the study's owner, and what the receiver asks."""

    reason: str
    retry_after_seconds: float = 0
    is_gone: bool = False


@dataclass
class Outbox:
    """A study's events, and how many of them have been delivered."""

    study: StudyLog
    length: int
    progress: Progress
    latest: News
    events: list[Event] = field(default_factory=list)
    """Every event. Its sequence number is its place here, from 1."""
    dropped: int = 0
    """How many of the events were for an address that has been removed."""
    seen: dict[str, tuple[int, bool]] = field(default_factory=dict)
    """For each session, how many of its events have been noticed, and whether it had ended."""

    def add(self, news: News) -> None:
        if news.since != self.latest.since:
            self.dropped = len(self.events)
        self.events += news.events
        self.seen |= news.seen
        self.latest = news

    @property
    def pending(self) -> list[tuple[int, Event]]:
        """The events that have yet to be accepted, with their sequence numbers."""
        done = max(self.dropped, self.progress.delivered)
        return list(enumerate(self.events[done:], done + 1)) if self.study.setup.webhook.url else []

    @property
    def is_disabled(self) -> bool:
        return self.progress.gone == self.study.setup.webhook.number

    @property
    def next_attempt(self) -> datetime:
        """When to post next. Changed settings, such as a new address, cut a pause short."""
        progress = self.progress
        is_revised = progress.setup_position != self.study.setup_position
        return progress.at if is_revised and not progress.leased else progress.not_before


class Outboxes:
    """Every study's outbox. A lease lets one worker at a time send a study's events."""

    def __init__(self, store: Store, sessions: Sessions, rosters: Rosters) -> None:
        self._store, self._sessions, self._rosters = store, sessions, rosters
        self._records = Folds(store, OUTBOXES, _fold)

    def of(self, study: StudyLog) -> Outbox:
        """A study's outbox, with the events that have happened and are not stored yet."""
        outbox = self._stored(study)
        if news := self._news(outbox):
            outbox.add(news)
        return outbox

    def notice(self, id: str, read: Callable[[str], StudyLog]) -> Outbox:
        """Store a study's new events."""
        while True:
            # The study is read second, so that it is no older than the outbox's last entry.
            record = self._records.read(id)
            outbox = _outbox(read(id), record)
            if not (news := self._news(outbox)):
                return outbox
            if self._append(outbox, news):
                outbox.add(news)
                return outbox

    def lease(self, outbox: Outbox, now: datetime) -> bool:
        """Take the right to send for `LEASE_TIME`, if it is time to and no other worker has it."""
        if not outbox.pending or outbox.is_disabled or now < outbox.next_attempt:
            return False
        leased = structs.replace(outbox.progress, at=now, not_before=now + LEASE_TIME, leased=True)
        outbox.progress = leased
        return self._append(outbox, leased)

    def release(
        self, leased: Outbox, delivered: int, failure: Failure | None, now: datetime
    ) -> None:
        """Record the last event that was accepted, and why the next was not."""
        before, study = leased.progress, leased.study
        is_fresh = delivered > before.delivered or before.setup_position != study.setup_position
        failures = 0 if is_fresh else before.failures
        after = Progress(now, now, delivered, setup_position=study.setup_position)
        if failure:
            pause = min(FIRST_PAUSE * BACK_OFF ** min(failures, LONGEST_BACK_OFF), LONGEST_PAUSE)
            asked = timedelta(seconds=min(failure.retry_after_seconds, LONGEST_ASKED_SECONDS))
            after = structs.replace(
                after,
                not_before=now + max(pause * (1 - JITTER * random.random()), asked),
                failures=failures + 1,
                last_error=failure.reason,
                gone=study.setup.webhook.number if failure.is_gone else None,
            )
        # If the stored progress has changed, the lease ran out and another worker took over.
        while (outbox := self._stored(study)).progress == before:
            if self._append(outbox, after):  # It fails if events were added meanwhile.
                return

    def _stored(self, study: StudyLog) -> Outbox:
        return _outbox(study, self._records.read(study.id))

    def _news(self, outbox: Outbox) -> News | None:
        """What has happened since the outbox last saw the study."""
        study, latest = outbox.study, outbox.latest
        if not study.setup.webhook.url:
            return None
        roster = self._rosters.of(study)
        moved = [
            id for id, each in roster.members.items() if each.length > outbox.seen.get(id, (0,))[0]
        ]
        basis = roster.basis if roster.counted else ""
        model = latest.model if basis and basis == latest.basis else self._rosters.model(roster)
        transitions: list[Transition] = []
        seen = {}
        for session in self._sessions.with_ids(moved):
            # Read only as far as the roster has, so that the events agree with its decision.
            log = Session(session.id, session.events[: roster.members[session.id].length])
            transitions += _transitions(log, *outbox.seen.get(log.id, (0, False)))
            seen[log.id] = len(log.events), log.state.status != "active"
        standing = len(roster.counted), model, latest.model
        events = [
            Event(type, at, *standing, id, status)
            for at, type, id, status in sorted(transitions)
            if at >= latest.since
        ]
        if model != latest.model:
            events.append(Event("recommendation.changed", datetime.now(UTC), *standing))
        if events or seen or basis != latest.basis:
            return News(latest.since, tuple(events), seen, model, basis)
        return None

    def _append(self, outbox: Outbox, entry: News | Progress) -> bool:
        """Store an entry. Returns False if another worker has added one since the last read."""
        id, encoded, position = outbox.study.id, OUTBOX_ENTRIES.encode(entry), outbox.length
        outbox.length += 1
        if position:
            return self._store.append(OUTBOXES, id, position, encoded)
        return create(self._store, OUTBOXES, id, [encoded])


class _Stored(NamedTuple):
    news: list[News]
    progress: Progress | None


def _fold(_: str, before: _Stored | None, entries: Sequence[bytes]) -> _Stored:
    news, progress = (before.news.copy(), before.progress) if before else ([], None)
    for entry in map(OUTBOX_ENTRIES.decode, entries):
        if isinstance(entry, News):
            news.append(entry)
        else:
            progress = entry
    return _Stored(news, progress)


def _outbox(study: StudyLog, record: Folded[_Stored] | None) -> Outbox:
    stored, length = (record.value, record.version.length) if record else (_Stored([], None), 0)
    webhook, opened_at = study.setup.webhook, study.opened.at
    start = News(webhook.since, (), {}, webhook.model)
    outbox = Outbox(study, length, stored.progress or Progress(opened_at, opened_at), start)
    for news in [*study.old_news, *stored.news]:
        outbox.add(news)
    if outbox.latest.since != webhook.since:
        outbox.add(start)
    return outbox


def _transitions(session: Session, start: int, had_ended: bool) -> Iterator[Transition]:
    """Each time that a session ended or reopened, from a position of its log on."""
    for event in session.events[start:]:
        status = event.state.status
        if had_ended != (has_ended := status != "active"):
            yield event.at, "session.ended" if has_ended else "session.reopened", session.id, status
        had_ended = has_ended
