"""Adopt a study's advice, and read what was adopted. A record is written once and never changed."""

from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version

import msgspec
from msgspec.structs import asdict, replace

from hedgemeter.errors import Conflict, InvalidInput, NotFound
from hedgemeter.schemas.studies import AdoptedDecision, DecisionSummary, NewDecision
from hedgemeter.services.idempotency import IdempotencyKey, reserved_id
from hedgemeter.services.service import Service
from hedgemeter.services.studies import advice
from hedgemeter.services.studies.roster import Roster
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views import datasets, decisions, members
from hedgemeter.store.collections import DATASETS, STUDIES
from hedgemeter.store.formats.datasets import TABLES
from hedgemeter.store.formats.studies import CHANGES, Adoption, Change


def adopt(
    service: Service, id: str, given: NewDecision, key: IdempotencyKey | None, by: str | None
) -> AdoptedDecision:
    """Record the advice as it stands, with all that it rests on."""
    service.studies.get(id)
    decision_id = reserved_id(service.store, key)

    def draft(study: StudyLog) -> Change | None:
        if any(each.id == decision_id for each in study.decisions):
            return None
        roster = service.studies.rosters.of(study, afresh=True)
        judgement = advice.judge(service, roster, given.dataset_id, given.incumbent)
        _require_as_seen(judgement, given)
        adoption = _adoption(service, judgement, given, decision_id, by)
        return Change(adoption.summary.adopted_at, by, adoption=adoption)

    service.studies.change(id, draft)
    return decision(service, id, decision_id)


def decision(service: Service, id: str, decision_id: str) -> AdoptedDecision:
    """An adopted decision. Names are looked up now, so a deleted person has none."""
    roster = service.studies.roster(id)
    stored = _stored(service, roster.study, decision_id)
    record = msgspec.json.decode(stored.record, type=AdoptedDecision)
    for member in record.members:
        present = roster.members.get(member.session_id)
        member.respondent = present.name if present else None
    return record


def rule(service: Service, id: str, decision_id: str) -> bytes:
    """The rule that was adopted, as JSON."""
    stored = _stored(service, service.studies.get(id), decision_id)
    if not stored.rule:
        raise Conflict(
            f"This decision adopted the uploaded model {stored.summary.model!r}, not a rule."
        )
    return stored.rule


def advice_differs(service: Service, roster: Roster) -> bool:
    """Whether the panel would now be advised another model or rule than was adopted."""
    study, adopted = roster.study, roster.study.adopted
    if not adopted or adopted.basis == roster.basis or not roster.counted:
        return False
    try:
        if not adopted.contested:
            today = advice.judge(service, roster)
            return _choice(service, today) != (adopted.summary.model, adopted.rule)
        service.datasets.get(dataset_id := adopted.summary.dataset_id)
        return bool(service.studies.rosters.decision(roster, dataset_id, study.deployed).switch)
    except NotFound:  # The data set that was judged has been deleted.
        return False
    except InvalidInput:  # A floor that was set since rules out all its models.
        return True


def _choice(service: Service, judgement: advice.Judgement) -> tuple[str, bytes | None]:
    """The name of what a judgement advises and, if that is a rule, the rule as JSON."""
    model, incumbent = judgement.decision.advised, judgement.incumbent
    if incumbent and incumbent.rule and not judgement.decision.switch:
        return incumbent.model, incumbent.rule
    if model == service.datasets.load(judgement.dataset_id).tailored_name:
        return model, msgspec.json.encode(judgement.decision.rule.to_dict())
    return model, None


def _require_as_seen(judgement: advice.Judgement, given: NewDecision) -> None:
    roster, model = judgement.roster, judgement.decision.advised
    if roster.unreadable:
        raise Conflict(
            f"The session {min(roster.unreadable)} cannot be read, so the record would lack it. "
            "Restore it or delete it first."
        )
    if given.model not in (None, model):
        raise Conflict(f"The advice is now {model!r}. Look at it again before adopting.", "model")
    if given.revision not in (None, roster.study.revision):
        raise Conflict(
            "The study has changed since you read it. Look at it again before adopting.", "revision"
        )


def _adoption(
    service: Service, judgement: advice.Judgement, given: NewDecision, id: str, by: str | None
) -> Adoption:
    roster, dataset_id, _, decided = judgement
    study, profile = roster.study, service.datasets.profile(dataset_id)
    model, rule = _choice(service, judgement)
    summary = DecisionSummary(
        id=id,
        study_id=study.id,
        dataset_id=dataset_id,
        model=model,
        has_rule=bool(rule),
        counted=len(roster.counted),
        note=given.note,
        adopted_at=datetime.now(UTC),
        key=by,
    )
    everybody = members.shown(service, roster, list(roster.members), decided)
    tables = service.store.get(DATASETS, dataset_id, [TABLES]) or []
    record = AdoptedDecision(
        **asdict(summary),
        study_name=study.setup.name,
        advice=advice.advice_of(service, judgement),
        dataset=datasets.dataset(dataset_id, profile),
        dataset_digest=sha256(b"".join(tables)).hexdigest(),
        classes=decisions.classes_of(decided) if profile.has_counts else None,
        options=replace(study.shown_options(dataset_id), instructions=study.setup.instructions),
        members=[replace(member, respondent=None) for member in everybody],
        version=version("hedgemeter"),
    )
    contested = dataset_id != study.dataset_id or judgement.incumbent != study.opened.incumbent
    return Adoption(summary, roster.basis, contested, msgspec.json.encode(record), rule)


def _stored(service: Service, study: StudyLog, decision_id: str) -> Adoption:
    for position, change in study.history.items():
        if change.adoption and change.adoption.summary.id == decision_id:
            for stored in map(
                CHANGES.decode, service.store.get(STUDIES, study.id, [position]) or ()
            ):
                if isinstance(stored, Change) and stored.adoption:
                    return stored.adoption
    raise NotFound("This study has no such decision. Its `decisions` list those that it has.")
