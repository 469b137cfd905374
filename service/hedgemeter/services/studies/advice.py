"""Judge any models on a study's classes by the answers that its panel has given."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hedgemeter import wording
from hedgemeter.elicitation.data.dataset import TAILORED
from hedgemeter.elicitation.decisions.decision import ADOPTED, Decision
from hedgemeter.errors import InvalidInput, NotFound
from hedgemeter.schemas.datasets import Classes, CostRanking, KnownCosts
from hedgemeter.schemas.decisions import Decline
from hedgemeter.schemas.studies import Advice
from hedgemeter.services.datasets import missing_as_bad_input
from hedgemeter.services.service import Service
from hedgemeter.services.studies.roster import Roster, in_use
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views import decisions
from hedgemeter.store.formats.studies import Deployed

NAMED = 5


class Judgement(NamedTuple):
    """A panel's decision on one data set, with the incumbent that it was weighed against."""

    roster: Roster
    dataset_id: str
    incumbent: Deployed | None
    decision: Decision


def judge(
    service: Service, roster: Roster, dataset_id: str | None = None, incumbent: str | None = None
) -> Judgement:
    """Judge a data set, by default the study's. Raises `Conflict` while nobody counts.

    A data set that is named is judged against what was adopted, unless `incumbent` names another
    model or is empty.
    """
    study, deployed = roster.study, roster.study.deployed
    if dataset_id is not None:
        _require_same_classes(service, study, dataset_id)
    if incumbent is None:
        against = study.opened.incumbent if dataset_id is None else deployed
    elif deployed and incumbent in (deployed.model, deployed.name):
        against = deployed
    else:
        against = Deployed(incumbent, study.dataset_id) if incumbent else None
    dataset_id = dataset_id or study.dataset_id
    decision = service.studies.rosters.decision(roster, dataset_id, against)
    return Judgement(roster, dataset_id, against, decision)


def advise(service: Service, id: str, dataset_id: str | None, incumbent: str | None) -> Advice:
    """What the panel should deploy of a data set's models. Raises `Conflict` if nobody counts."""
    return advice_of(service, judge(service, service.studies.roster(id), dataset_id, incumbent))


def advice_of(service: Service, judgement: Judgement) -> Advice:
    roster, dataset_id, incumbent, decision = judgement
    untouched, decline = newly_untouched(service, judgement), _decline(service, judgement)
    is_whole = not (untouched or roster.waiting or roster.unreadable)
    advice = Advice(
        model=decision.advised,
        summary="",
        settled=decision.recommendation.settled and is_whole,
        dataset_id=dataset_id,
        counted=len(roster.counted),
        losing=len(losers(roster, decision)),
        recommendation=decision.recommendation,
        worst_case=decision.worst_case,
        costs=decision.stated_costs,
        incumbent=incumbent.name if incumbent else None,
        waiting=len(roster.waiting),
        degraded=bool(decline and decline.clearly_worse),
        decline=decline,
        switch=decision.switch,
        challenge=decision.challenge,
        untouched=untouched,
        follow_up_advised=bool(untouched) or (decision.more_answers_help and not roster.waiting),
    )
    # A model that has broken matters more than whether another is better.
    warning = [decline.message] if decline and decline.clearly_worse else []
    advice.summary = " ".join([*warning, _verdict(advice, decision), *_grounds(advice, judgement)])
    return advice


def losers(roster: Roster, decision: Decision) -> list[str]:
    """The ids of the members who count, and lose by a decision."""
    outcomes = zip(roster.panel.values(), decision.losers, strict=True)
    return [member.id for member, loses in outcomes if loses and member.id in roster.members]


def classes(service: Service, id: str) -> Classes:
    """How each candidate serves each class. Once somebody counts, the tailored rule is one."""
    roster = service.studies.roster(id)
    if decision := service.studies.rosters.today(roster):
        return decisions.classes_of(decision)
    dataset, named = service.datasets.get(roster.study.dataset_id), roster.study.options.models
    uploaded = [name for name in named or () if name != dataset.tailored_name]
    return decisions.classes(dataset, uploaded or None)


def rank(service: Service, id: str, known: KnownCosts) -> CostRanking:
    """Rank a study's models by other costs, under its own terms unless others are given."""
    study = service.studies.get(id)
    return decisions.ranked_by_costs(service.datasets.get(study.dataset_id), known, study.options)


def newly_untouched(service: Service, judgement: Judgement) -> list[str]:
    """The costs that matter to the choice among new models, and that few people were asked about.

    Those that mattered among the study's own models too are left out, because the sessions had the
    chance to ask about them, and found that they need not.
    """
    roster, dataset_id, _, decision = judgement
    if dataset_id == roster.study.dataset_id or not decision.untouched:
        return []
    own = service.studies.rosters.today(roster)
    known = own.untouched if own else []
    return [part for part in decision.untouched if part not in known][:NAMED]


def _require_same_classes(service: Service, study: StudyLog, dataset_id: str) -> None:
    """Refuse other classes. A new one has no costs, and a missing one may have mattered most."""
    with missing_as_bad_input():
        new = service.datasets.profile(dataset_id)
    old = service.datasets.load(study.dataset_id).classes
    added, absent = set(new.classes) - set(old), set(old) - set(new.classes)
    if added or absent:
        faults = [
            f"{verb} {wording.some_of(sorted(names), NAMED)}"
            for verb, names in [("has", added), ("lacks", absent)]
            if names
        ]
        raise InvalidInput(
            f"This data set has other classes than the study's: it {', and '.join(faults)}. "
            "Upload it with the same classes, written alike, or open a new study for it.",
            "dataset_id",
        )
    if study.opened.options.utility == "flexible":
        service.datasets.load(dataset_id).require_cells("dataset_id")


def _decline(service: Service, judgement: Judgement) -> Decline | None:
    """Compare the incumbent, or else the advised model, with an earlier choice on its own data set.

    The earlier choice is the first of these that can still be scored: the incumbent itself, what
    was adopted, and the study's own advice. The study's advice is not used when a switch is
    advised, since the incumbent may then be a model that the study never chose.
    """
    roster, dataset_id, incumbent, decision = judgement
    study = roster.study
    if dataset_id == study.dataset_id and not study.opened.incumbent:
        return None
    model = None if decision.switch else service.studies.rosters.model(roster)
    advised = Deployed(model, study.dataset_id) if model else None
    for chosen in filter(None, (incumbent, study.deployed, advised)):
        if chosen.dataset_id == dataset_id:
            break
        with suppress(NotFound):
            if found := decision.decline(service.datasets.get(chosen.dataset_id), in_use(chosen)):
                return found
    return None


def _verdict(advice: Advice, decision: Decision) -> str:
    models = {model.name for model in decision.dataset.statistics.models}

    def called(name: str | None) -> str | None:
        return in_words(name, is_rule=name not in models)

    incumbent, contest = called(advice.incumbent), advice.challenge
    model, start = called(advice.model), "For now, deploy" if advice.waiting else "Deploy"
    if advice.incumbent is None:
        return f"{start} {model}." if advice.settled or advice.waiting else f"Best so far: {model}."
    if not contest:
        return f"Switch to {model}: the study's options rule out {incumbent}."
    if advice.switch:
        return (
            f"Switch from {incumbent} to {model}: it costs {contest.gain:.1%} less, "
            "which is more than sampling noise could explain."
        )
    if contest.gain > 0 and advice.recommendation.model != advice.incumbent:
        return (
            f"Keep {incumbent}: {called(contest.challenger)} costs {contest.gain:.1%} less on "
            "this test set, but sampling noise could explain that."
        )
    return f"Keep {incumbent}: no other candidate serves the panel better."


def _grounds(advice: Advice, judgement: Judgement) -> Iterator[str]:
    if answered := judgement.decision.answered:
        yield f"This rests on the answers of {wording.counted(answered, 'person', 'people')}."
    if advice.waiting:
        people = wording.counted(advice.waiting, "person", "people")
        yield f"It can still change: the follow-up waits for {people}."
    if unreadable := judgement.roster.unreadable:
        sessions = wording.counted(len(unreadable), "session", "sessions")
        yield f"It lacks {sessions} that could not be read."
    yield from (doubt.message for doubt in advice.recommendation.doubts)
    if advice.untouched:
        yield f"The candidates differ in ways not asked about: {', '.join(advice.untouched)}."
    if advice.follow_up_advised:
        yield "A short follow-up could change the choice."


def in_words(name: str | None, is_rule: bool) -> str | None:
    """What a sentence calls a candidate. An uploaded model may have the name of a rule."""
    return f"the {name} rule" if is_rule and name in (ADOPTED, TAILORED) else name
