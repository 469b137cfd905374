"""What the console's pages and the reports show: the API's own replies, gathered by subject."""

from typing import Any

from msgspec import UNSET

from hedgemeter.elicitation.decisions.decision import Decision
from hedgemeter.elicitation.options import Options
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.datasets import Classes
from hedgemeter.schemas.studies import Study
from hedgemeter.services.groups import group_of
from hedgemeter.services.service import Service
from hedgemeter.services.studies import adoption, advice
from hedgemeter.services.views import datasets, decisions, sessions, studies

Facts = dict[str, Any]

NAMED = 5
"""How many of those who lose by a decision are named beside it."""
MOST_MEMBERS = 200
"""How many members a report on today's advice lists. The advice itself rests on all of them."""
WITHOUT_KEY = studies.Viewer("", has_key=False, may_write=False)


def of_dataset(service: Service, id: str, decision: Decision | None = None) -> Facts:
    """A data set, and its figures by class unless it was stored without them.

    With a decision, those figures include the tailored rule's.
    """
    profile = service.datasets.profile(id)
    classes: Classes | None = None
    if profile.has_counts and decision:
        classes = decisions.classes_of(decision)
    elif profile.has_counts:
        classes = decisions.classes(service.datasets.load(id))
    return {"dataset": datasets.dataset(id, profile), "classes": classes}


def of_advice(
    service: Service, study: Study, dataset_id: str | None = None, incumbent: str | None = None
) -> Facts:
    """A study's advice, once somebody counts, on its own data set or on another."""
    facts: Facts = {"advice": None, "obstacle": None, "losers": []}
    roster, decision = service.studies.roster(study.id), None
    try:
        if roster.counted:
            judgement = advice.judge(service, roster, dataset_id, incumbent)
            facts["advice"], decision = advice.advice_of(service, judgement), judgement.decision
    except InvalidInput as error:
        if dataset_id:  # The fault is in the request. Otherwise the study's floors are to blame.
            raise
        facts["obstacle"] = str(error)
    facts |= of_dataset(service, dataset_id or study.dataset_id, decision)
    if study.losing and not dataset_id:
        losers = studies.member_page(service, study.id, "losing", "", NAMED, WITHOUT_KEY)
        facts["losers"] = losers.members
    return facts


def of_study(service: Service, id: str) -> Facts:
    """The facts for the report on a study's advice today."""
    study = studies.study(service, service.studies.get(id), WITHOUT_KEY)
    members = studies.member_page(service, id, None, "", MOST_MEMBERS, WITHOUT_KEY).members
    return of_advice(service, study) | {"study": study, "members": members, "record": None}


def of_decision(service: Service, study_id: str, id: str) -> Facts:
    """The facts for the report on an adopted decision, from its record alone."""
    record = adoption.decision(service, study_id, id)
    losers = [member for member in record.members if member.loses][:NAMED]
    parts = {name: getattr(record, name) for name in ("advice", "dataset", "classes", "members")}
    return parts | {"record": record, "losers": losers}


def of_session(service: Service, id: str) -> Facts:
    """The facts for a session's report."""
    log = service.sessions.get(id)
    options = log.started.options
    answers = sessions.answers(service, log, blind=False)
    facts: Facts = {"dataset": None, "classes": None, "obstacle": None, "others": [], "answers": []}
    for answer in answers:
        # A report holds no instance, whose images could also fill a worker's memory.
        answer.question.instances = UNSET
        facts["answers"].append(answer)
    if dataset_id := options.dataset_id:
        group, _ = group_of(service, dataset_id, options, refuse_impossible=False)
        counted = [each for each in group.members if each.counted and each.session_id != id]
        dataset = service.datasets.load(dataset_id)
        try:
            decision = decisions.session_decision(dataset, options, log.state)
        except InvalidInput as error:
            decision, facts["obstacle"] = None, str(error)
        facts |= of_dataset(service, dataset_id, decision) | {"others": counted[-MOST_MEMBERS:]}
    return facts | {"session": sessions.live_session(service, log, None, blind=False)}


def of_group(service: Service, id: str, terms: Options) -> Facts:
    """The facts for the report on everybody who has answered on a data set."""
    group, decision = group_of(service, id, terms)
    listed = group.members[-MOST_MEMBERS:]
    return of_dataset(service, id, decision) | {"group": group, "members": listed}
