"""From the answers so far to the interval, and to the next question or the reason to stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from random import Random
from typing import Literal

from hedgemeter.elicitation.beliefs import MODES
from hedgemeter.elicitation.beliefs.interface import Belief
from hedgemeter.elicitation.builders import BUILDERS
from hedgemeter.elicitation.builders.interface import Brief
from hedgemeter.elicitation.dataset import Dataset
from hedgemeter.elicitation.goals import GOALS, Goal
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import Answer, Question
from hedgemeter.elicitation.ranking import contenders
from hedgemeter.elicitation.utility import Interval

Status = Literal["active", "converged", "decided", "exhausted", "out_of_questions", "inconsistent"]


@dataclass(frozen=True, slots=True)
class Outlook:
    """Where a session stands."""

    status: Status
    answered: int
    interval: Interval
    estimate: float
    intersection: Interval | None
    question: Question | None


def goal_of(options: Options, dataset: Dataset | None) -> Goal:
    models = contenders(dataset.statistics, options.models, options.min_coverage) if dataset else []
    return GOALS[options.goal](options, models)


def believe(options: Options, goal: Goal, answers: Sequence[Answer]) -> Belief:
    return MODES[options.mode](options.interval, answers, goal)


def plan(options: Options, dataset: Dataset | None, answers: Sequence[Answer]) -> Outlook:
    goal = goal_of(options, dataset)
    belief = believe(options, goal, answers)
    reached = goal.doubt(belief.interval) <= 1
    status: Status
    question = None
    if belief.inconsistent:
        status = "inconsistent"
    elif reached and belief.trusted:
        status = goal.ending
    elif len(answers) >= options.max_questions:
        status = "out_of_questions"
    else:
        question = _ask(options, dataset, answers, belief, check=reached or belief.wants_check)
        status = "active" if question else "exhausted"
    return Outlook(
        status, len(answers), belief.interval, belief.estimate, belief.intersection, question
    )


def _ask(
    options: Options,
    dataset: Dataset | None,
    answers: Sequence[Answer],
    belief: Belief,
    check: bool,
) -> Question | None:
    # The id and all chance follow from the seed and the choices, so replicas agree on both, and
    # an answer to a question that an undo has dropped cannot be taken for one to its successor.
    path = f"{options.seed} {' '.join([answer.choice for answer in answers])}"
    id = f"q{len(answers) + 1}-{blake2b(path.encode(), digest_size=5).hexdigest()}"
    brief = Brief(options, dataset, answers, belief, Random(path))
    builder = BUILDERS[options.builder]
    batch = (check and builder.build_plain(brief)) or builder.build(brief)
    if batch is None:
        return None
    return Question(id, batch.mirrored() if brief.random.random() < 0.5 else batch)
