"""A group: everybody who has answered on one data set, whether or not in a study."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from hedgemeter.elicitation.decisions.contenders import Terms, screen
from hedgemeter.elicitation.decisions.decision import Decision, decide
from hedgemeter.elicitation.decisions.members import Person, has_view, person_of, why_not_counted
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.ranking import overlap_of
from hedgemeter.elicitation.paper.step import believe, goal_of, is_trusted
from hedgemeter.elicitation.session import Snapshot
from hedgemeter.errors import InvalidInput, NotFound
from hedgemeter.schemas.common import Interval
from hedgemeter.schemas.groups import Exclusion, Group, Member
from hedgemeter.services.service import Service
from hedgemeter.services.views.common import interval_or_none


def group_of(
    service: Service, dataset_id: str, asked: Terms, refuse_impossible: bool = True
) -> tuple[Group, Decision | None]:
    """Everybody on a data set, and the decision that meets both `asked` and their sessions' terms.

    If no candidate meets `asked`, that raises `InvalidInput`, unless `refuse_impossible` is off.
    Terms that cannot be met for any other reason are reported as the group's `obstacle`.
    """
    dataset = service.datasets.get(dataset_id)
    snapshots = list(service.sessions.snapshots(dataset_id))
    reasons, options = _exclusions_and_options(service, snapshots)
    people = [
        person_of(each.started.options, each.latest.state, dataset)
        if has_view(each.latest.state)
        else None
        for each in snapshots
    ]
    counted = [
        person for person, reason in zip(people, reasons, strict=True) if person and not reason
    ]
    is_paper = bool(counted) and all(person.utility == "paper" for person in counted)
    if refuse_impossible:
        with_rule = dataset.tailored_name in asked.models if asked.models else not is_paper
        screen(dataset, replace(asked, utility="flexible" if with_rule else "paper"))
    decision, obstacle = None, None
    if counted:
        theirs = [each for each, reason in zip(options, reasons, strict=True) if not reason]
        try:
            decision = decide(dataset, counted, _strictest(asked, theirs))
        except InvalidInput as error:
            obstacle = f"The counted sessions' floors and limits rule out every model. {error}"
    # A panel with the paper's utility has other candidates than a flexible session beside it.
    alike = [None if is_paper and each and each.utility != "paper" else each for each in people]
    group = Group(members(decision, snapshots, reasons, alike), len(counted), obstacle=obstacle)
    for row, snapshot, person in zip(group.members, snapshots, people, strict=True):
        if person and not row.model:
            with suppress(InvalidInput):  # No rule for this person's costs reaches the floors.
                row.model = decide(dataset, [person], snapshot.started.options).model
    if counted:
        overlap = overlap_of([person.interval for person in counted])
        group.span = Interval(*overlap.span)
        group.agreement = interval_or_none(overlap.agreement)
        group.majority = interval_or_none(overlap.majority)
    if decision:
        group.recommendation, group.worst_case = decision.recommendation, decision.worst_case
    return group, decision


def members(
    decision: Decision | None,
    snapshots: Sequence[Snapshot],
    reasons: Sequence[Exclusion | None],
    people: Sequence[Person | None],
) -> list[Member]:
    """A row for each session. One that has a `Person` also says what the decision means for it."""
    standings = iter(decision.standings(list(filter(None, people))) if decision else ())
    rows = []
    for snapshot, reason, person in zip(snapshots, reasons, people, strict=True):
        options, state = snapshot.started.options, snapshot.latest.state
        row = Member(
            session_id=snapshot.id,
            respondent=options.respondent,
            status=state.status,
            answered=state.answered,
            interval=Interval(*state.interval),
            estimate=state.estimate,
            model=None,
            counted=reason is None,
            not_counted_because=reason,
            utility=options.utility,
        )
        if decision and person:
            row.model, excess, loses = next(standings)
            if row.counted:
                row.excess, row.loses = excess, loses
                row.apart = bool(decision.majority and not decision.majority.meets(state.interval))
        rows.append(row)
    return rows


def exclusions(service: Service, snapshots: Sequence[Snapshot]) -> list[Exclusion | None]:
    """Why each of a data set's sessions does not count in its group, or None if it does."""
    return _exclusions_and_options(service, snapshots)[0]


def _exclusions_and_options(
    service: Service, snapshots: Sequence[Snapshot]
) -> tuple[list[Exclusion | None], list[Options]]:
    """Why each session does not count, and the options that apply to it now.

    If one person has several sessions that could count, only the latest does. A member of a study
    has the study's present options, which may have changed since the session started.
    """
    study_ids = filter(None, {snapshot.started.options.study_id for snapshot in snapshots})
    study_of = {id: study for study in service.studies.with_ids(study_ids) for id in study.places}
    reasons: list[Exclusion | None] = []
    present: list[Options] = []
    latest: dict[tuple[str, str], int] = {}
    for at, snapshot in enumerate(snapshots):
        options, state = snapshot.started.options, snapshot.latest.state
        if state.trusted is None:
            state = replace(state, trusted=_trusted(service, snapshot))
        study = study_of.get(snapshot.id)
        is_left_out = study and snapshot.id in study.left_out
        reasons.append("left_out" if is_left_out else why_not_counted(options, state))
        present.append(study.options if study else options)
        if not reasons[at]:
            person = "id", study.places[snapshot.id].person_id if study else snapshot.id
            if options.respondent and not options.study_id:
                person = "name", options.respondent
            if person in latest:
                reasons[latest[person]] = "superseded"
            latest[person] = at
    return reasons, present


def _strictest(asked: Terms, sessions: Sequence[Options]) -> Terms:
    """The strictest of everybody's floors and limits, with the newest shares in production."""
    every, floors = [*sessions, asked], dict[str, float]()
    for terms in every:
        for name, floor in (terms.min_class_coverage or {}).items():
            floors[name] = max(floor, floors.get(name, 0))
    shared = all(terms.models == sessions[0].models for terms in sessions)
    return replace(
        sessions[-1],
        models=asked.models or (sessions[0].models if shared else None),
        min_coverage=max(terms.min_coverage for terms in every),
        min_class_coverage=floors,
        max_excess=min(terms.max_excess for terms in sessions),
        max_set_size=min(filter(None, (terms.max_set_size for terms in every)), default=None),
        allow_empty=all(terms.allow_empty for terms in every),
        prevalence=next(filter(None, (terms.prevalence for terms in reversed(every))), None),
        groups=next(filter(None, (terms.groups for terms in sessions)), None),
    )


def _trusted(service: Service, snapshot: Snapshot) -> bool:
    """Whether a session's answers can be trusted. Stored format 1 did not record that."""
    options = snapshot.started.options
    if snapshot.latest.state.status not in ("active", "inconsistent"):
        with suppress(NotFound):  # Deleted since it was listed.
            answers = service.sessions.get(snapshot.id).answers
            goal = goal_of(options, service.sessions.dataset(options))
            return is_trusted(believe(options, goal, answers), answers)
    return False
