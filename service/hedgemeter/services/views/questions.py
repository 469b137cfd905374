"""Questions, as they are put to the respondent."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from msgspec import Raw

from hedgemeter import trade
from hedgemeter.elicitation import questions
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.examples import Example
from hedgemeter.elicitation.questions import situation
from hedgemeter.elicitation.session import Snapshot
from hedgemeter.elicitation.stated import Groups
from hedgemeter.schemas.questions import Instance, Question, Scenario, Sides, Tally
from hedgemeter.services.service import Service


def open_question(service: Service, snapshot: Snapshot, blind: bool) -> Question | None:
    """A session's open question, or None if it has ended."""
    asked, options = snapshot.latest.state.question, snapshot.started.options
    return question(service, asked, options.dataset_id, blind, options.groups) if asked else None


def question(
    service: Service,
    asked: questions.Question,
    dataset_id: str | None,
    blind: bool,
    groups: Groups | None = None,
) -> Question:
    """A question with its rows. A blind one names no model and no threshold."""
    batch = asked.batch
    if batch.scenario:
        scenario = Scenario(*([Tally(*t) for t in side] for side in batch.scenario))
        reply = Question(asked.id, trade.of_scenario(scenario), scenario=scenario)
    else:
        assert dataset_id
        dataset = service.datasets.load(dataset_id)
        examples = service.datasets.examples(dataset_id, batch.examples)
        instances = list(map(partial(_instance, dataset), examples, batch.sets(examples)))
        class_count = len(dataset.classes)
        group_of = {name: group for group, names in (groups or {}).items() for name in names}
        reply = Question(
            asked.id,
            trade.of_instances(instances, class_count, group_of or None),
            instances,
            class_count,
        )
        if batch.models and not blind:
            reply.models = Sides(*(dataset.statistics.models[m].name for m in batch.models))
    if not blind:
        reply.threshold = batch.gap.threshold
        if reply.threshold is not None:
            reply.threshold_fraction = str(Fraction(-batch.gap.intercept, batch.gap.slope))
    return reply


def _instance(dataset: Dataset, example: Example, sets: Sequence[Sequence[int]]) -> Instance:
    # Stored format 1, which has no cells, did not keep the order of a set.
    classes, arrange = dataset.classes, list if dataset.cells else sorted
    a, b = ([classes[index] for index in arrange(each)] for each in sets)
    label = classes[example.label]
    return Instance(example.id, label, a, b, situation(label, a, b), Raw(example.display))
