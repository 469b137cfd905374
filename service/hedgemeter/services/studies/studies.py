"""Read and change the stored studies."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain

from hedgemeter.errors import NotFound, Unavailable
from hedgemeter.services.datasets import Datasets
from hedgemeter.services.ids import by_age, id_batches
from hedgemeter.services.listing import each_readable
from hedgemeter.services.records import confirm
from hedgemeter.services.sessions import Sessions
from hedgemeter.services.studies import format_2
from hedgemeter.services.studies.folding import Folds
from hedgemeter.services.studies.outbox import Outboxes
from hedgemeter.services.studies.roster import Roster, Rosters
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store import Store
from hedgemeter.store.collections import STUDIES
from hedgemeter.store.formats.codec import Unreadable
from hedgemeter.store.formats.studies import CHANGES, OPENINGS, Change, Change2

NO_SUCH_STUDY = "There is no such study. GET /v1/studies lists them."
MOST_FOR_INSTANT_EVENTS = 100
"""In a study with more members, webhook events are left for the background job to find."""

logger = logging.getLogger(__name__)


class Studies:
    """The stored studies. The modules beside this one say what to change in them."""

    def __init__(self, store: Store, datasets: Datasets, sessions: Sessions) -> None:
        self._store = store
        self._logs = Folds(store, STUDIES, self._fold)
        self.rosters = Rosters(store, datasets, sessions)
        self.outboxes = Outboxes(store, sessions, self.rosters)

    def get(self, id: str, closing: bool = False) -> StudyLog:
        """A study. One that is being deleted counts as missing, unless `closing` allows it."""
        folded = self._logs.read(id)
        if not folded or (folded.value.closing and not closing):
            raise NotFound(NO_SUCH_STUDY)
        return replace(folded.value, version=folded.version)

    def roster(self, id: str) -> Roster:
        return self.rosters.of(self.get(id))

    def ids(self, dataset_id: str | None = None) -> list[str]:
        """The ids of every study, or of those on one data set, newest first."""
        ids = chain.from_iterable(id_batches(self._store, STUDIES, dataset_id))
        return sorted(ids, key=by_age, reverse=True)

    def with_ids(self, ids: Iterable[str], closing: bool = False) -> Iterator[StudyLog]:
        """Those of these studies that are there and can be read."""
        return each_readable(STUDIES, ids, lambda id: self.get(id, closing))

    def on_dataset(self, dataset_id: str) -> list[StudyLog]:
        return list(self.with_ids(self.ids(dataset_id)))

    def change(
        self, id: str, draft: Callable[[StudyLog], Change | None], even_if_full: bool = False
    ) -> StudyLog:
        """Append the change that `draft` gives. If another request got in first, draft again.

        `draft` returns None if the change is already there. The last entry is then made durable.
        """
        while True:
            study = self.get(id)
            position = study.version.length
            if change := draft(study):
                if self._store.append(STUDIES, id, position, CHANGES.encode(change), even_if_full):
                    return self.get(id, closing=True)
            elif confirm(self._store, STUDIES, id, position - 1, even_if_full):
                return study

    @contextmanager
    def watching(self, id: str) -> Iterator[None]:
        """Surround a write to a member's session that could change the decision.

        The first touch tells the other workers even if this one dies just after the write.
        """
        self._store.touch(STUDIES, id)
        yield
        self._store.touch(STUDIES, id)
        self.notice_events(id)

    def notice_events(self, id: str) -> None:
        """Queue a study's new events now, if that is quick. The background job finds any others."""
        try:
            study = self.get(id)
            if study.setup.webhook.url and len(study.places) <= MOST_FOR_INSTANT_EVENTS:
                self.outboxes.notice(id, self.get)
        except (NotFound, Unavailable):
            pass
        except Exception:  # The write that came before stands, and its caller must be told so.
            logger.exception("The events of the study %s could not be noticed.", id)

    def _fold(self, id: str, before: StudyLog | None, entries: Sequence[bytes]) -> StudyLog:
        changes = list(map(CHANGES.decode, entries if before else entries[1:]))
        study = before.copy() if before else _as_opened(id, entries[0], changes)
        earlier = None
        if study.opened.follows and isinstance(changes[0], Change2):
            with suppress(NotFound, Unreadable):
                earlier = self.get(study.opened.follows, closing=True)
        for change in changes:
            if isinstance(change, Change2):
                format_2.apply(study, change, earlier)
            else:
                study.apply(change)
        return study


def _as_opened(id: str, first_entry: bytes, changes: Sequence[Change | Change2]) -> StudyLog:
    """The study to which the changes are applied. Its setup is taken from the first of them."""
    opened, first = OPENINGS.decode(first_entry), changes[0]
    assert first.setup
    if isinstance(first, Change2):
        return StudyLog(id, opened, format_2.setup_of(first.setup, opened.at, opened), opened.at)
    return StudyLog(id, opened, first.setup, opened.at)
