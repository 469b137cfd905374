"""One step of a session under the flexible utility: infer, then stop or ask."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.flexible.acquisition import next_batch
from hedgemeter.elicitation.flexible.findings import state_of
from hedgemeter.elicitation.flexible.inference import Inference
from hedgemeter.elicitation.flexible.tuning import TUNED, Tuning
from hedgemeter.elicitation.options import DEFAULTS, Options
from hedgemeter.elicitation.paper.diagnosis import USE_SCENARIO
from hedgemeter.elicitation.questions import Answer, Question
from hedgemeter.elicitation.state import State, Status
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.costs import CostParts

MOST_IN_TABLE = 50
"""Each draw of a person with an order, or with stated confusions, has a K × K table."""
QUESTIONS_PER_DOUBT = 3.5, 5.5
"""About how many it takes to divide the doubt by e: that of the choice, and that of θ."""


def obstacle(options: Options, dataset: Dataset | None) -> InvalidInput | None:
    """Why the flexible utility cannot be used, if it cannot."""
    remedy = 'or give "utility": "paper".'
    for field in ("mode", "builder"):
        if (value := getattr(options, field)) != getattr(DEFAULTS, field):
            message = f"The {field} {value!r} works only with the paper's utility."
            return InvalidInput(f"{message} Leave {field} out, {remedy}", field)
    if dataset is None:
        return InvalidInput(f"Give dataset_id, or {USE_SCENARIO}.", "dataset_id")
    if dataset.cells is None:
        message = "This data set was stored without the counts that the flexible utility needs."
        return InvalidInput(f"{message} Upload it again, {remedy}", "utility")
    return None


def check(options: Options, dataset: Dataset | None) -> None:
    if error := obstacle(options, dataset):
        raise error
    assert dataset
    known = options.costs or CostParts()
    if len(dataset.classes) < 2:
        raise InvalidInput(
            "This data set has one class, so there is nothing to weigh.", "dataset_id"
        )
    tables = {
        "order": options.order,
        "costs.order": known.order,
        "costs.confusion": known.confusion,
    }
    others = {"groups": options.groups, "costs.groups": known.groups, "costs.alarm": known.alarm}
    for field in (field for field, value in (tables | others).items() if value):
        if dataset.named is None:
            message = "This data set was stored without the classes that its sets name"
            raise InvalidInput(f"{message}, which {field} needs. Upload it again.", field)
        if field in tables and len(dataset.classes) > MOST_IN_TABLE:
            message = f"A session takes {field} for at most {MOST_IN_TABLE} classes."
            raise InvalidInput(f"{message} Use groups, or type all the costs in a ranking.", field)


def step(
    options: Options,
    dataset: Dataset | None,
    answers: Sequence[Answer],
    id: str,
    random: Random,
    tuning: Tuning = TUNED,
) -> State:
    """The state after these answers. Its question, if it has one, gets this `id`."""
    assert dataset
    now = Inference(options, dataset, answers, tuning, random)
    status: Status
    question = None
    if now.trust.hopeless:
        status = "inconsistent"
    elif now.sure and now.trust.trusted and not now.measuring:
        # If the choice is still in doubt, it is one that more questions would hardly settle.
        status = "decided" if now.risk.settled else "exhausted"
        status = "converged" if options.goal == "measure" else status
    elif len(answers) >= options.max_questions:
        status = "out_of_questions"
    elif batch := next_batch(now, random):
        status, question = "active", Question(id, batch)
    else:
        status = "exhausted"
    return state_of(now, status, question, _progress(now))


def revised(options: Options, dataset: Dataset, answers: Sequence[Answer], state: State) -> State:
    """An ended session's state, once a rate has been corrected. It stays ended."""
    now = Inference(options, dataset, answers, TUNED, Random(f"{options.seed} {len(answers)}"))
    return replace(state_of(now, state.status, None, 1), trusted=state.trusted)


def _progress(now: Inference) -> float:
    """A guess at the share of the questions that has been asked."""
    doubts = now.doubt, now.measuring * now.interval.width / now.options.tolerance
    paces = zip(QUESTIONS_PER_DOUBT, doubts, strict=True)
    left = [now.trust.questions_left, *(pace * math.log(max(doubt, 1)) for pace, doubt in paces)]
    # One question serves several aims, so the longest counts most.
    return len(now.answers) / (len(now.answers) + 1 + (2 * max(left) + sum(left)) / 3)
