"""A session's options, from a request to the method and back."""

import math
import secrets
from dataclasses import replace
from typing import Any

import msgspec

from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.planning import default_utility
from hedgemeter.errors import InvalidInput
from hedgemeter.languages import LANGUAGES
from hedgemeter.schemas.costs import CostParts, Costs
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.services.datasets import Datasets, missing_as_bad_input
from hedgemeter.services.views.common import as_schema, given_fields

DRAWN_SEEDS = 2**31
"""Seeds are drawn below this, so that any JSON reader gives them back unchanged."""
QUESTIONS = {
    ("flexible", "choose_model"): (5, 13, 23),
    ("flexible", "measure"): (9, 20, 30),
    ("paper", "choose_model"): (3, 7, 16),
    ("paper", "measure"): (6, 12, 26),
}
"""A low, a usual and a high number of questions, from simulated sessions with default options."""


def options_of(datasets: Datasets, given: SessionOptions, **defaults: Any) -> Options:
    """A session's options. Any that was not given comes from `defaults`, or else from `Options`."""
    chosen = defaults | given_fields(given)
    if chosen.get("seed") is None:
        chosen["seed"] = new_seed()
    if given.language and given.language not in LANGUAGES:
        raise InvalidInput(f"language must be one of: {', '.join(LANGUAGES)}.", "language")
    if given.models:
        chosen["models"] = tuple(dict.fromkeys(given.models))
    if given.interval:
        chosen["interval"] = Interval.checked(given.interval.beta, given.interval.gamma)
    if given.costs:
        chosen["costs"] = as_schema(Costs, as_schema(CostParts, msgspec.to_builtins(given.costs)))
    options = Options(**chosen)
    if "utility" in chosen:
        return options
    with missing_as_bad_input():
        dataset = datasets.load(options.dataset_id) if options.dataset_id else None
    return replace(options, utility=default_utility(options, dataset))


def new_seed() -> int:
    """A seed for a session whose caller gave none."""
    return secrets.randbelow(DRAWN_SEEDS)


def expected_questions(options: Options) -> int:
    """About how many questions to tell a respondent to expect."""
    return _questions(options)[1]


def question_range(options: Options) -> tuple[int, int]:
    """The fewest and the most questions to promise. Nine sessions in ten stay within them."""
    few, _, many = _questions(options)
    return few, many


def _questions(options: Options) -> list[int]:
    counts = QUESTIONS[options.utility, options.goal]
    if options.mode == "exact":
        # Each answer halves the interval, and none is spent on checks.
        usual = math.ceil(math.log2(max(options.interval.width / options.tolerance, 2)))
        counts = 1, usual, usual + 2
    if options.earlier or options.costs:
        counts = 1, *counts[1:]
    return [min(count, options.max_questions) for count in counts]


def shown(options: Options) -> SessionOptions:
    """A session's options in their wire shape."""
    values = {name: getattr(options, name) for name in SessionOptions.__struct_fields__}
    return as_schema(SessionOptions, values | {"interval": options.interval._asdict()})
