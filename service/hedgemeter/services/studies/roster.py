"""Who is in a study, who counts, and what they should deploy. All of it is derived and cached.

A member is a place in the study's log whose session exists. Whatever ends, reopens or deletes a
member's session touches the study, so a worker knows from one small read whether its roster holds.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from hashlib import blake2b
from threading import Lock
from time import monotonic
from typing import NamedTuple

import msgspec
from cachetools import LRUCache

from hedgemeter.elicitation.decisions.decision import Decision, decide
from hedgemeter.elicitation.decisions.members import Person, has_view, person_of, why_not_counted
from hedgemeter.elicitation.rule import Rule
from hedgemeter.elicitation.session import Snapshot
from hedgemeter.errors import Conflict, InvalidInput
from hedgemeter.schemas.groups import Exclusion
from hedgemeter.schemas.studies import MAX_MEMBERS, InvitationStatus
from hedgemeter.services.datasets import Datasets
from hedgemeter.services.ids import batches
from hedgemeter.services.sessions import LOGS_AT_ONCE, Sessions
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store import Store
from hedgemeter.store.collections import SESSIONS
from hedgemeter.store.formats.studies import Deployed, Membership

TRUSTED_SECONDS = 30
"""An older roster is read again anyway, in case a writer died before it touched the study."""
ARRIVAL_TIME = timedelta(seconds=5)
"""A member's session is expected to be stored within this time of their place being logged."""
CACHED_BYTES, SESSION_BYTES, DECISION_BYTES = 128 * 2**20, 8_000, 500_000
CACHED_DECISIONS = 4


class MemberSession(NamedTuple):
    """A member's session as the roster last read it, when its log had `length` events."""

    snapshot: Snapshot
    length: int
    exclusion: Exclusion | None
    """Why the session does not count, apart from an owner's leaving it out."""
    person: Person | None

    @property
    def id(self) -> str:
        return self.snapshot.id

    @property
    def name(self) -> str | None:
        return self.snapshot.started.options.respondent

    @property
    def has_ended(self) -> bool:
        return self.snapshot.latest.state.status != "active"


@dataclass(frozen=True)
class Roster:
    """A study with its members' sessions. An unfinished one may lack its latest answers."""

    study: StudyLog
    sessions: Mapping[str, MemberSession]
    """The members' sessions and, in a follow-up, the earlier sessions of unfinished people."""
    unreadable: frozenset[str]
    checked: float
    decisions: LRUCache[object, Decision]
    """The latest few decisions. The study's next roster takes them over, as most stay valid."""

    @cached_property
    def members(self) -> dict[str, MemberSession]:
        """The members' sessions by id, in the order in which they joined."""
        return {id: self.sessions[id] for id in sorted(self.study.places) if id in self.sessions}

    def exclusion(self, member: MemberSession) -> Exclusion | None:
        return "left_out" if member.id in self.study.left_out else member.exclusion

    @cached_property
    def counted(self) -> list[MemberSession]:
        return [member for member in self.members.values() if not self.exclusion(member)]

    @cached_property
    def not_counted(self) -> dict[str, int]:
        reasons: Counter[str] = Counter(filter(None, map(self.exclusion, self.members.values())))
        return dict(reasons + Counter(unreadable=len(self.unreadable)))

    @cached_property
    def finished(self) -> int:
        return sum(member.has_ended for member in self.members.values())

    @cached_property
    def updated_at(self) -> datetime:
        endings = (each.snapshot.latest.at for each in self.members.values() if each.has_ended)
        return max([self.study.updated_at, *endings])

    @cached_property
    def awaited(self) -> list[Membership]:
        """The people whom this follow-up has yet to give a session."""
        return [
            place
            for place in self.study.awaited
            if place.session_id not in self.sessions and place.continues in self.sessions
        ]

    @cached_property
    def waiting(self) -> list[Membership]:
        """The people whom this follow-up took over, and who have yet to finish."""
        unfinished = (
            id for id, each in self.members.items() if self.exclusion(each) == "unfinished"
        )
        places = [*map(self.study.places.__getitem__, unfinished), *self.awaited]
        return [place for place in places if place.continues]

    @cached_property
    def panel(self) -> dict[str, MemberSession]:
        """The sessions that decide, by the id of their place in the study.

        In a follow-up, a person's earlier session stands in until they finish the new one.
        """
        earlier = {
            place.session_id: self.sessions.get(place.continues or "") for place in self.waiting
        }
        sessions = {id: member for id, member in earlier.items() if member and not member.exclusion}
        return dict(sorted((sessions | {member.id: member for member in self.counted}).items()))

    @cached_property
    def basis(self) -> str:
        """A digest of all that a decision rests on."""
        answers = [(member.id, member.snapshot.latest.at) for member in self.panel.values()]
        facts = self.study.opened.at, self.study.setup.options, answers, len(self.waiting)
        return blake2b(msgspec.json.encode(facts, order="sorted"), digest_size=16).hexdigest()

    @cached_property
    def admitted(self) -> int:
        """How many members came by the present invitation."""
        number = self.study.setup.invitation.number
        return sum(self.study.places[id].invitation == number for id in self.members)

    @property
    def is_full(self) -> bool:
        return len(self.members) + len(self.awaited) >= MAX_MEMBERS

    @property
    def invitation_status(self) -> InvitationStatus:
        invitation = self.study.setup.invitation
        if not invitation.open:
            return "closed"
        return "full" if self.is_full or self.admitted >= invitation.limit else "open"

    @cached_property
    def arriving(self) -> set[str]:
        """The sessions whose place was logged a moment ago, and that are not stored yet."""
        absent = self.study.places.keys() - self.sessions.keys() - self.study.deleted
        recently = datetime.now(UTC) - ARRIVAL_TIME
        places = map(self.study.places.__getitem__, absent)
        return {each.session_id for each in places if each.at > recently and not each.continues}

    @cached_property
    def size(self) -> int:
        """Its rough size in bytes, capped so that one large study cannot empty the cache."""
        findings = (member.snapshot.latest.state.findings for member in self.sessions.values())
        draws = sum(len(each.draws.values) for each in findings if each and each.draws)
        return min(DECISION_BYTES + SESSION_BYTES * len(self.sessions) + draws, CACHED_BYTES // 2)


class Rosters:
    """Works out studies' rosters and decisions, and keeps those in use."""

    def __init__(self, store: Store, datasets: Datasets, sessions: Sessions) -> None:
        self._store, self._datasets, self._sessions = store, datasets, sessions
        self._rosters: LRUCache[str, Roster] = LRUCache(CACHED_BYTES, lambda roster: roster.size)
        self._lock = Lock()

    def of(self, study: StudyLog, afresh: bool = False) -> Roster:
        """A study's roster. Only the sessions that have changed are read, unless `afresh`."""
        with self._lock:
            kept = None if afresh else self._rosters.get(study.id)
        if kept and _still_holds(kept, study):
            return kept
        checked, known = monotonic(), kept.sessions if kept else {}
        sessions, unreadable = self._read_sessions(list(study.places), known)
        sources = [
            place.continues
            for id, place in study.places.items()
            if place.continues and (not sessions[id].has_ended if id in sessions else place.awaited)
        ]
        sessions |= self._read_sessions(sources, known)[0]
        decisions = kept.decisions if kept else LRUCache[object, Decision](CACHED_DECISIONS)
        roster = Roster(study, sessions, unreadable, checked, decisions)
        with self._lock:
            self._rosters[study.id] = roster
        return roster

    def decision(self, roster: Roster, dataset_id: str, incumbent: Deployed | None) -> Decision:
        """What the panel should deploy of a data set. Raises `Conflict` while nobody counts."""
        if not roster.counted:
            raise Conflict(
                "Nobody counts in this study yet, so it has no advice. Wait until somebody has "
                "finished. Its members say why they do not count."
            )
        key = roster.basis, dataset_id, incumbent
        with self._lock:
            if decision := roster.decisions.get(key):
                return decision
        people = [member.person for member in roster.panel.values() if member.person]
        dataset, terms = self._datasets.load(dataset_id), roster.study.terms(dataset_id)
        predictor = in_use(incumbent) if incumbent else None
        decision = decide(dataset, people, terms, predictor, len(roster.waiting))
        with self._lock:
            roster.decisions[key] = decision
        return decision

    def today(self, roster: Roster) -> Decision | None:
        """The decision on the study's own data set, unless nobody counts or no candidate passes."""
        with suppress(Conflict, InvalidInput):
            return self.decision(roster, roster.study.dataset_id, roster.study.opened.incumbent)
        return None

    def model(self, roster: Roster) -> str | None:
        """The model that the study advises today."""
        decision = self.today(roster)
        return decision.advised if decision else None

    def _read_sessions(
        self, ids: Sequence[str], known: Mapping[str, MemberSession]
    ) -> tuple[dict[str, MemberSession], frozenset[str]]:
        """Read the sessions that are not `known` as they stand. Also return the unreadable ids."""
        lengths = {id: each.length for id, each in self._store.versions(SESSIONS, ids).items()}
        sessions = {
            id: known[id] for id in lengths if id in known and known[id].length == lengths[id]
        }
        for batch in batches([id for id in lengths if id not in sessions], LOGS_AT_ONCE):
            for snapshot in self._sessions.snapshots_of(batch):
                options, state = snapshot.started.options, snapshot.latest.state
                dataset = self._datasets.load(options.dataset_id or "")
                person = person_of(options, state, dataset) if has_view(state) else None
                exclusion = why_not_counted(options, state)
                sessions[snapshot.id] = MemberSession(
                    snapshot, lengths[snapshot.id], exclusion, person
                )
        missing = [id for id in lengths if id not in sessions]
        return sessions, frozenset(self._store.versions(SESSIONS, missing) if missing else ())


def in_use(deployed: Deployed) -> str | Rule:
    """A deployed model as `decide` takes it."""
    return Rule.from_dict(msgspec.json.decode(deployed.rule)) if deployed.rule else deployed.model


def _still_holds(roster: Roster, study: StudyLog) -> bool:
    is_same = (roster.study.version, roster.study.updated_at) == (study.version, study.updated_at)
    is_whole = not (roster.arriving or roster.unreadable)
    return is_same and is_whole and monotonic() - roster.checked < TRUSTED_SECONDS
