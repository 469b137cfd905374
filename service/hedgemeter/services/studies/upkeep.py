"""The background work on studies, and how a job finds the studies that may have some."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from cachetools import TTLCache

from hedgemeter.errors import NotFound
from hedgemeter.services.listing import each_usable
from hedgemeter.services.service import Service
from hedgemeter.services.studies.erasure import finish_deleting
from hedgemeter.services.studies.follow_ups import admit_awaited
from hedgemeter.services.studies.outbox import Outbox
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store import Version
from hedgemeter.store.collections import STUDIES
from hedgemeter.store.formats.codec import Unreadable

REST_SECONDS = 300
"""An unchanged study is visited again after this, in case a writer died before touching it."""
MOST_STUDIES = 100_000
STUDIES_AT_ONCE, FAILING_AT_ONCE = 250, 150
"""How many receivers a worker waits for, and how many of them may have failed before."""


class Rounds:
    """One job's visits to the studies. It skips those that it is done with, until they change."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._done: TTLCache[str, Version] = TTLCache(MOST_STUDIES, REST_SECONDS)

    def due(self) -> Iterator[StudyLog]:
        studies = self.service.studies
        for id, version in self.service.store.versions(STUDIES, studies.ids()).items():
            if self._done.get(id) != version:
                try:
                    yield studies.get(id, closing=True)
                except (NotFound, Unreadable):
                    self._done[id] = version

    def done(self, study: StudyLog) -> None:
        self._done[study.id] = study.version


def finish_work(rounds: Rounds) -> None:
    """Go on with large follow-ups, and with the deletions of workers that died."""

    def work_on(study: StudyLog) -> None:
        if study.closing:
            finish_deleting(rounds.service, study.id)
        elif study.awaited:
            admit_awaited(rounds.service, study)
        else:
            rounds.done(study)

    # A study that fails is logged, and holds up no other.
    list(each_usable(rounds.due(), work_on))


def lease_outboxes(rounds: Rounds, sending: Collection[str]) -> list[Outbox]:
    """Lease the outboxes that are due. Some room is kept for receivers that have not failed."""
    studies, changed = rounds.service.studies, []
    for study in rounds.due():
        if study.closing or not study.setup.webhook.url:
            rounds.done(study)
        elif study.id not in sending:
            changed.append(study)
    outboxes = each_usable(changed, lambda study: studies.outboxes.notice(study.id, studies.get))
    leased: list[Outbox] = []
    for outbox in sorted(outboxes, key=lambda outbox: outbox.progress.failures):
        if not outbox.pending or outbox.is_disabled:
            rounds.done(outbox.study)
        room = FAILING_AT_ONCE if outbox.progress.failures else STUDIES_AT_ONCE
        has_room = len(sending) + len(leased) < room
        with suppress(NotFound):
            if has_room and studies.outboxes.lease(outbox, datetime.now(UTC)):
                leased.append(outbox)
    return leased
