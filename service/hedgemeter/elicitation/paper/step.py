"""One step of a session under the paper's utility."""

import math
from collections.abc import Sequence
from random import Random

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.decisions.contenders import screen
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.beliefs import MODES, Belief
from hedgemeter.elicitation.paper.builders import BUILDERS, Context
from hedgemeter.elicitation.paper.diagnosis import require_questions
from hedgemeter.elicitation.paper.goals import GOALS, Goal
from hedgemeter.elicitation.paper.utility import ROUNDING, Interval
from hedgemeter.elicitation.questions import Answer, Batch, Question
from hedgemeter.elicitation.state import State, Status
from hedgemeter.errors import InvalidInput

ONE_SIDED = 8
"""An attentive person picks one side this many times running in under 1% of sessions."""


def goal_of(options: Options, dataset: Dataset | None) -> Goal:
    models = screen(dataset, options).passing if dataset else []
    return GOALS[options.goal](options, models)


def believe(options: Options, goal: Goal, answers: Sequence[Answer]) -> Belief:
    """The belief of the session's mode, after these answers."""
    return MODES[options.mode](options.interval, answers, goal)


def check(options: Options, dataset: Dataset | None) -> None:
    """Refuse a session that would ignore its costs, or that needs answers and could ask nothing."""
    if options.costs:
        raise InvalidInput(
            "The paper's utility has no costs but θ. Leave costs out, or use the flexible utility, "
            "which needs the default mode and builder, and a data set of this release.",
            "costs",
        )
    needs_answers = goal_of(options, dataset).doubt(options.interval) > 1
    if BUILDERS[options.builder].needs_examples and (needs_answers or dataset is None):
        require_questions(dataset, options)


def step(
    options: Options, dataset: Dataset | None, answers: Sequence[Answer], id: str, random: Random
) -> State:
    """The state after these answers. Its question, if it has one, gets this `id`."""
    goal = goal_of(options, dataset)
    belief = believe(options, goal, answers)
    doubt = goal.doubt(belief.interval)
    # Rounding is forgiven only for an exact interval. A credible one is too coarse for that.
    reached = doubt <= 1 + ROUNDING * (belief.interval == belief.intersection)
    status: Status
    question = None
    if belief.inconsistent:
        status = "inconsistent"
    elif reached and belief.trusted:
        status = goal.ending
    elif len(answers) >= options.max_questions:
        status = "out_of_questions"
    else:
        context = Context(options, dataset, answers, belief, random)
        batch = _ask(context, check=reached or belief.wants_check)
        status, question = ("active", Question(id, batch)) if batch else ("exhausted", None)
    if status in ("out_of_questions", "exhausted") and doubt <= 1 + ROUNDING and belief.trusted:
        status = goal.ending
    return State(
        status,
        len(answers),
        belief.interval,
        belief.estimate,
        belief.intersection,
        question,
        is_trusted(belief, answers),
        narrowed(options, belief.interval),
    )


def is_trusted(belief: Belief, answers: Sequence[Answer]) -> bool:
    """Whether a result may rest on the answers.

    Sides are drawn at random, so a person who keeps to one is not reading, however lucky.
    """
    sides = [choice for _, choice in answers if choice in ("a", "b")]
    return belief.trusted and not (len(sides) >= ONE_SIDED and len(set(sides)) == 1)


def narrowed(options: Options, interval: Interval) -> float:
    """How far the interval has narrowed towards the tolerance, from 0 to 1 on a log scale."""
    start = options.interval.width
    if not interval.width:
        return 1.0
    return math.log(start / interval.width) / math.log1p(start / options.tolerance)


def _ask(context: Context, check: bool) -> Batch | None:
    builder = BUILDERS[context.options.builder]
    batch = (check and builder.build_check(context)) or builder.build(context)
    return batch and (batch.mirrored() if context.random.random() < 0.5 else batch)
