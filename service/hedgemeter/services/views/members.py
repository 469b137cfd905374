"""A study's members, each with what a decision means for them."""

from collections.abc import Sequence

from msgspec.structs import asdict

from hedgemeter.elicitation.decisions.decision import Decision
from hedgemeter.schemas.studies import StudyMember
from hedgemeter.services import groups
from hedgemeter.services.service import Service
from hedgemeter.services.studies.roster import Roster
from hedgemeter.services.views.sessions import respondent_url


def shown(
    service: Service,
    roster: Roster,
    ids: Sequence[str],
    decision: Decision | None,
    root_url: str | None = None,
) -> list[StudyMember]:
    """These members. With `root_url`, each has their own link."""
    voices = [roster.members[id] for id in ids]
    # A roster does not follow answers midway, so those who are still answering are read again.
    midway = service.sessions.snapshots_of([voice.id for voice in voices if not voice.has_ended])
    latest = {each.id: each for each in midway if each.latest.state.status == "active"}
    snapshots = [latest.get(voice.id, voice.snapshot) for voice in voices]
    exclusions, people = list(map(roster.exclusion, voices)), [voice.person for voice in voices]
    members = []
    for row, snapshot in zip(
        groups.members(decision, snapshots, exclusions, people), snapshots, strict=True
    ):
        place = roster.study.places[snapshot.id]
        member = StudyMember(**asdict(row), person_id=place.person_id, simulated=place.simulated)
        if root_url:
            member.respondent_url = respondent_url(snapshot, root_url)
        members.append(member)
    return members
