"""From the answers so far to the next question or the reason to stop, under either utility."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from random import Random

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.flexible import step as flexible
from hedgemeter.elicitation.flexible.findings import theta_probabilities
from hedgemeter.elicitation.flexible.tuning import TUNED, Tuning
from hedgemeter.elicitation.options import Options, Utility
from hedgemeter.elicitation.paper import step as paper
from hedgemeter.elicitation.paper.noise import THETAS
from hedgemeter.elicitation.questions import Answer
from hedgemeter.elicitation.state import State
from hedgemeter.schemas.costs import CostParts

CHECKS = {"flexible": flexible.check, "paper": paper.check}
NEARLY_DONE = 0.95


def default_utility(options: Options, dataset: Dataset | None) -> Utility:
    """The utility of a session whose caller named none: `flexible`, wherever it can be used."""
    return "paper" if flexible.obstacle(options, dataset) else "flexible"


def begin(options: Options, dataset: Dataset | None) -> State:
    """The first state. Raises `InvalidInput` if the options allow no session on the data set."""
    if dataset:
        check_facts(options, dataset)
    CHECKS[options.utility](options, dataset)
    return plan(options, dataset, [])


def check_facts(options: Options, dataset: Dataset) -> None:
    """Raise `InvalidInput` if what the owner says of the classes does not fit the data set."""
    known = options.costs or CostParts()
    if options.costs:
        stated.as_arrays(options.costs, dataset.classes, options.order, options.groups)
    order = known.order if options.order is None else options.order
    groups = options.groups or known.groups
    stated.check_class_facts(order, groups, dataset.classes)
    if options.prevalence is not None:
        counts = dataset.require_cells("prevalence").class_counts
        stated.shares(options.prevalence, dataset.classes, counts)


def plan(
    options: Options,
    dataset: Dataset | None,
    answers: Sequence[Answer],
    progressed: float = 0,
    tuning: Tuning = TUNED,
) -> State:
    """The state that these answers lead to. Its progress is no less than `progressed`."""
    # The question's id and all random draws follow from the seed and the choices. So replicas
    # agree, and a late answer to a question that an undo has dropped cannot match its successor.
    path = f"{options.seed} {' '.join([answer.choice for answer in answers])}"
    path += f" {list(options.concerns)}" if options.concerns else ""
    id = f"q{len(answers) + 1}-{blake2b(path.encode(), digest_size=5).hexdigest()}"
    if options.utility == "flexible":
        state = flexible.step(options, dataset, answers, id, Random(path), tuning)
    else:
        state = paper.step(options, dataset, answers, id, Random(path))
    return replace(state, progress=max(progress(options, state), progressed))


def density(
    options: Options, dataset: Dataset | None, answers: Sequence[Answer], state: State
) -> tuple[Floats, Floats]:
    """Evenly spaced values of θ, and the probability of each."""
    if not state.density:
        return paper.believe(options, paper.goal_of(options, dataset), answers).density()
    return THETAS, theta_probabilities(state)


def progress(options: Options, state: State) -> float:
    """How far a session has come, from 0 to 1. It also serves for a state of stored format 1."""
    if state.status != "active":
        return 1.0
    done = paper.narrowed(options, state.interval) if state.progress is None else state.progress
    return round(min(max(done, state.answered / options.max_questions), NEARLY_DONE), 2)
