"""Sessions and answers as flat rows."""

from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from hedgemeter.elicitation.session import Session, Snapshot
from hedgemeter.schemas.costs import CostParts, Costs
from hedgemeter.schemas.exports import AnswerRow, SessionRow
from hedgemeter.schemas.groups import Exclusion
from hedgemeter.services.groups import exclusions
from hedgemeter.services.service import Service
from hedgemeter.services.views.common import as_schema
from hedgemeter.services.views.questions import question
from hedgemeter.services.views.sessions import estimated_costs

OPTIONS = ("dataset_id", "study_id", "respondent", "mode", "builder", "goal", "seed", "utility")


class Participation:
    """Whether sessions count. Each study or group is read once, when it is first needed."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._known: dict[str, tuple[str | None, Exclusion | None]] = {}

    def of(self, snapshot: Snapshot) -> dict[str, Any]:
        """The columns that say who the person is, and whether the session counts."""
        service, options, known = self._service, snapshot.started.options, self._known
        if snapshot.id not in known and options.study_id:
            for study in service.studies.with_ids([options.study_id], closing=True):
                roster = service.studies.rosters.of(study)
                for id, member in roster.members.items():
                    known[id] = study.places[id].person_id, roster.exclusion(member)
        if snapshot.id not in known:
            group = (
                list(service.sessions.snapshots(options.dataset_id)) if options.dataset_id else []
            )
            group = group if any(each.id == snapshot.id for each in group) else [snapshot]
            for each, reason in zip(group, exclusions(service, group), strict=True):
                if each.id == snapshot.id or not each.started.options.study_id:
                    known[each.id] = None, reason
        person_id, reason = known[snapshot.id]
        return {"person_id": person_id, "counted": not reason, "not_counted_because": reason}


def session_row(service: Service, snapshot: Snapshot, participation: Participation) -> SessionRow:
    options, state = snapshot.started.options, snapshot.latest.state
    best = service.sessions.recommendation(snapshot)
    row = {name: getattr(options, name) for name in OPTIONS} | state.interval._asdict()
    row |= {"status": state.status, "answered": state.answered, "estimate": state.estimate}
    row |= {"recommended_model": best and best.model, "max_regret": best and best.max_regret}
    row |= {"settled": best and best.settled, "excess": best and best.excess}
    costs = estimated_costs(service, snapshot)
    row |= {"costs": costs and as_schema(Costs, as_schema(CostParts, costs))}
    row |= {"created_at": snapshot.started.at, "updated_at": snapshot.latest.at}
    return as_schema(SessionRow, row | {"session_id": snapshot.id} | participation.of(snapshot))


def answer_rows(
    service: Service, session: Session, participation: Participation
) -> Iterator[AnswerRow]:
    options, columns = session.started.options, participation.of(session.snapshot)
    for asked, event in session.steps:
        shown = question(service, asked, options.dataset_id, blind=False, groups=options.groups)
        rows = [
            {"id": row.id, "label": row.label, "a": row.a, "b": row.b}
            for row in shown.instances or ()
        ]
        yield AnswerRow(
            session_id=session.id,
            respondent=options.respondent,
            number=event.state.answered,
            question_id=asked.id,
            choice=event.choice,
            answered_at=event.at,
            threshold=asked.batch.gap.threshold,
            model_a=shown.models.a if shown.models else None,
            model_b=shown.models.b if shown.models else None,
            beta=event.state.interval.beta,
            gamma=event.state.interval.gamma,
            shown={"instances": rows} if rows else {"scenario": to_builtins(shown.scenario)},
            trade=shown.trade.sentence,
            dataset_id=options.dataset_id,
            study_id=options.study_id,
            status=session.state.status,
            **columns,
        )
