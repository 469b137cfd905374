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
    """A row for each of these members. With `root_url`, it includes that person's own link."""
    sessions = [roster.members[id] for id in ids]
    # A roster may lack the latest answers of unfinished sessions, so those are read again.
    midway = service.sessions.snapshots_of(
        [member.id for member in sessions if not member.has_ended]
    )
    latest = {each.id: each for each in midway if each.latest.state.status == "active"}
    snapshots = [latest.get(member.id, member.snapshot) for member in sessions]
    exclusions, people = (
        list(map(roster.exclusion, sessions)),
        [member.person for member in sessions],
    )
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
