"""Start, answer, undo and list sessions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import UTC, datetime
from functools import partial
from threading import Lock

from cachetools import LRUCache, cached

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import Choice
from hedgemeter.elicitation.session import Event, Session, Snapshot, start
from hedgemeter.elicitation.state import State
from hedgemeter.errors import NotFound
from hedgemeter.schemas.decisions import Recommendation
from hedgemeter.schemas.results import Correction
from hedgemeter.schemas.sessions import Concerns
from hedgemeter.services.datasets import Datasets, missing_as_bad_input
from hedgemeter.services.idempotency import IdempotencyKey, create_once
from hedgemeter.services.ids import Page, batches, id_batches, id_page, new_token
from hedgemeter.services.listing import read_many
from hedgemeter.services.records import confirm, create, delete, delete_unchanged
from hedgemeter.services.views.decisions import session_decision, session_recommendation
from hedgemeter.store import Store
from hedgemeter.store.collections import SESSIONS
from hedgemeter.store.formats.codec import Unreadable
from hedgemeter.store.formats.sessions import EVENTS, FIRST_EVENT

LOGS_AT_ONCE = 100
CACHED_RECOMMENDATIONS = 1000
NO_SUCH_SESSION = "There is no such session. GET /v1/sessions lists them."


class Sessions:
    """The stored sessions. `append` is the one way in which a log grows."""

    def __init__(self, store: Store, datasets: Datasets) -> None:
        self._store = store
        self._datasets = datasets
        self.watch: Callable[[str], AbstractContextManager[None]] = lambda _: nullcontext()
        """Given a study's id, the context for each write that could change its decision."""
        self.recommendation = cached(
            LRUCache(CACHED_RECOMMENDATIONS), lambda each: (each.id, each.latest.at), Lock()
        )(self._recommendation)
        """A snapshot's recommendation. It is kept, since tailoring a rule can take 0.2 s."""

    def start(
        self,
        options: Options,
        key: IdempotencyKey | None = None,
        announce: Callable[[str], object] | None = None,
    ) -> Session:
        """Start a session. `announce` is given its id before it is stored, and may refuse it."""
        entries = partial(self._first_entries, options)
        with nullcontext() if options.study_id else missing_as_bad_input():
            id = create_once(self._store, key, SESSIONS, entries, options.dataset_id, announce)
        return self.get(id)

    def start_as(self, id: str, options: Options) -> None:
        """Start a session under an id that was set aside for it, unless it has been started."""
        if self._store.revision(SESSIONS, id) is None:
            create(self._store, SESSIONS, id, self._first_entries(options), options.dataset_id)

    def get(self, id: str) -> Session:
        if entries := self._store.get(SESSIONS, id):
            return _session(id, entries)
        raise NotFound(NO_SUCH_SESSION)

    def dataset(self, options: Options) -> Dataset | None:
        return self._datasets.load(options.dataset_id) if options.dataset_id else None

    def answer(self, session: Session, question_id: str, choice: Choice) -> Session:
        dataset = self.dataset(session.started.options)
        return self.record(session, lambda s, now: s.answer(dataset, question_id, choice, now))

    def undo(self, session: Session, question_id: str) -> Session:
        return self.record(session, lambda s, now: s.undo(question_id, now))

    def state_concerns(self, session: Session, given: Concerns) -> Session:
        dataset = self.dataset(session.started.options)
        return self.record(
            session, lambda s, now: s.state_concerns(dataset, given.grave, given.alarms, now)
        )

    def correct(self, session: Session, given: Correction) -> Session:
        dataset = self.dataset(session.started.options)
        return self.record(
            session, lambda s, now: s.correct(dataset, given.kind, given.label, given.estimate, now)
        )

    def append(self, session: Session, event: Event) -> Session | None:
        """The session with one more event, or None if its log has grown since it was read."""
        is_midway = event.state.status == session.state.status == "active"
        with self._watched(None if is_midway else session.started.options):
            added = self._store.append(
                SESSIONS, session.id, len(session.events), EVENTS.encode(event)
            )
        return Session(session.id, [*session.events, event]) if added else None

    def options(self, id: str) -> Options | None:
        """A session's options, or None if it is missing or cannot be read."""
        with suppress(Unreadable):
            if entries := self._store.get(SESSIONS, id, [0]):
                return FIRST_EVENT.decode(*entries).options
        return None

    def delete(self, id: str) -> None:
        with self._watched(self.options(id)):
            found = delete(self._store, SESSIONS, id)
        if not found:
            raise NotFound(NO_SUCH_SESSION)

    def delete_unchanged(self, id: str, revision: int) -> bool:
        """Delete a session unless it has changed since `revision`. Returns whether it did."""
        with self._watched(self.options(id)):
            return delete_unchanged(self._store, SESSIONS, id, revision)

    def page(self, dataset_id: str | None, after: str, limit: int) -> Page[Snapshot]:
        ids, next = id_page(self._store, SESSIONS, dataset_id, after, limit)
        return Page(self.snapshots_of(ids), next)

    def snapshots(self, dataset_id: str | None) -> Iterator[Snapshot]:
        """Where each session stands, oldest first."""
        for ids in id_batches(self._store, SESSIONS, dataset_id):
            yield from self.snapshots_of(ids)

    def every(self, dataset_id: str | None) -> Iterator[Session]:
        """Each session with its whole log, oldest first."""
        for ids in id_batches(self._store, SESSIONS, dataset_id):
            yield from self.with_ids(ids)

    def with_ids(self, ids: Sequence[str]) -> Iterator[Session]:
        """Each of these sessions with its whole log."""
        for batch in batches(ids, LOGS_AT_ONCE):
            yield from read_many(self._store, SESSIONS, batch, _session)

    def snapshots_of(self, ids: Sequence[str]) -> list[Snapshot]:
        return read_many(self._store, SESSIONS, ids, _snapshot, [0, -1])

    def record(
        self, session: Session, draft: Callable[[Session, datetime], Event | None]
    ) -> Session:
        """Append the event that `draft` gives. If another request got in first, draft again."""
        while True:
            if event := draft(session, datetime.now(UTC)):
                if longer := self.append(session, event):
                    return longer
            else:
                # A repeated request. The first may have failed before it told the study.
                with self._watched(session.started.options):
                    if confirm(self._store, SESSIONS, session.id, len(session.events) - 1):
                        return session
            session = self.get(session.id)

    def _recommendation(self, snapshot: Snapshot) -> Recommendation | None:
        options = snapshot.started.options
        dataset = self.dataset(options)
        return session_recommendation(dataset, options, snapshot.latest.state) if dataset else None

    def _first_entries(self, options: Options) -> list[bytes]:
        dataset = self.dataset(options)
        started = start(options, dataset, new_token(), datetime.now(UTC))
        if dataset and not options.study_id:  # A study has checked its own floors.
            require_floors_in_reach(options, dataset, started.state)
        return [EVENTS.encode(started)]

    def _watched(self, options: Options | None) -> AbstractContextManager[None]:
        return self.watch(options.study_id) if options and options.study_id else nullcontext()


def require_floors_in_reach(options: Options, dataset: Dataset, first: State) -> None:
    """Raise `InvalidInput` unless a candidate reaches the floors. This may have to fit a rule."""
    if options.min_coverage or options.min_class_coverage:
        session_decision(dataset, options, first)


def _session(id: str, entries: list[bytes]) -> Session:
    return Session(id, list(map(EVENTS.decode, entries)))


def _snapshot(id: str, ends: list[bytes]) -> Snapshot:
    return Snapshot(id, FIRST_EVENT.decode(ends[0]), EVENTS.decode(ends[1]))
