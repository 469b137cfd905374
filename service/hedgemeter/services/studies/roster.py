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
"""After this a roster is checked anyway, in case a writer died before it touched the study."""
ARRIVAL = timedelta(seconds=5)
"""How long after its place was logged a session may still be on its way."""
CACHED_BYTES, SESSION_BYTES, DECISION_BYTES = 128 * 2**20, 8_000, 500_000
CACHED_DECISIONS = 4


class Voice(NamedTuple):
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
    voices: Mapping[str, Voice]
    """The members' sessions and, in a follow-up, the earlier sessions of unfinished people."""
    unreadable: frozenset[str]
    checked: float
    decisions: LRUCache[object, Decision]
    """The latest few decisions. The study's next roster takes them over, as most stay valid."""

    @cached_property
    def members(self) -> dict[str, Voice]:
        """In the order in which they joined."""
        return {id: self.voices[id] for id in sorted(self.study.places) if id in self.voices}

    def exclusion(self, member: Voice) -> Exclusion | None:
        return "left_out" if member.id in self.study.left_out else member.exclusion

    @cached_property
    def counted(self) -> list[Voice]:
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
            if place.session_id not in self.voices and place.continues in self.voices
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
    def panel(self) -> dict[str, Voice]:
        """Whose answers decide, by place. Until a person finishes, their earlier ones stand in."""
        earlier = {
            place.session_id: self.voices.get(place.continues or "") for place in self.waiting
        }
        voices = {id: voice for id, voice in earlier.items() if voice and not voice.exclusion}
        return dict(sorted((voices | {member.id: member for member in self.counted}).items()))

    @cached_property
    def basis(self) -> str:
        """A digest of all that a decision rests on."""
        answers = [(voice.id, voice.snapshot.latest.at) for voice in self.panel.values()]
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
        absent = self.study.places.keys() - self.voices.keys() - self.study.deleted
        recently = datetime.now(UTC) - ARRIVAL
        places = map(self.study.places.__getitem__, absent)
        return {each.session_id for each in places if each.at > recently and not each.continues}

    @cached_property
    def size(self) -> int:
        """Roughly, in bytes. The cap keeps one large study from driving out all others."""
        findings = (voice.snapshot.latest.state.findings for voice in self.voices.values())
        draws = sum(len(each.draws.values) for each in findings if each and each.draws)
        return min(DECISION_BYTES + SESSION_BYTES * len(self.voices) + draws, CACHED_BYTES // 2)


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
        checked, known = monotonic(), kept.voices if kept else {}
        voices, unreadable = self._voices(list(study.places), known)
        sources = [
            place.continues
            for id, place in study.places.items()
            if place.continues and (not voices[id].has_ended if id in voices else place.awaited)
        ]
        voices |= self._voices(sources, known)[0]
        decisions = kept.decisions if kept else LRUCache[object, Decision](CACHED_DECISIONS)
        roster = Roster(study, voices, unreadable, checked, decisions)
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
        people = [voice.person for voice in roster.panel.values() if voice.person]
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

    def _voices(
        self, ids: Sequence[str], known: Mapping[str, Voice]
    ) -> tuple[dict[str, Voice], frozenset[str]]:
        """Those of these sessions that exist, and the ids of any that cannot be read."""
        lengths = {id: each.length for id, each in self._store.versions(SESSIONS, ids).items()}
        voices = {
            id: known[id] for id in lengths if id in known and known[id].length == lengths[id]
        }
        for batch in batches([id for id in lengths if id not in voices], LOGS_AT_ONCE):
            for snapshot in self._sessions.snapshots_of(batch):
                options, state = snapshot.started.options, snapshot.latest.state
                dataset = self._datasets.load(options.dataset_id or "")
                person = person_of(options, state, dataset) if has_view(state) else None
                exclusion = why_not_counted(options, state)
                voices[snapshot.id] = Voice(snapshot, lengths[snapshot.id], exclusion, person)
        missing = [id for id in lengths if id not in voices]
        return voices, frozenset(self._store.versions(SESSIONS, missing) if missing else ())


def in_use(deployed: Deployed) -> str | Rule:
    """A deployed model as `decide` takes it."""
    return Rule.from_dict(msgspec.json.decode(deployed.rule)) if deployed.rule else deployed.model


def _still_holds(roster: Roster, study: StudyLog) -> bool:
    is_same = (roster.study.version, roster.study.updated_at) == (study.version, study.updated_at)
    is_whole = not (roster.arriving or roster.unreadable)
    return is_same and is_whole and monotonic() - roster.checked < TRUSTED_SECONDS
