"""A rule's file. `hedgemeter.Rule` writes and reads it, and these types describe it."""

from typing import Annotated, Any

from msgspec import Struct

from hedgemeter.schemas.common import about

ByClass = Annotated[list[float], about("A number for each class, in the order of `classes`.")]
BySize = Annotated[list[float], about("A number for each size of set, from 0.")]


class RuleCalibration(Struct):
    """With x the logarithms of a row, it becomes softmax(x / temperature + biases + matrix · x)."""

    smallest: Annotated[float, about("A lower probability counts as this one.")]
    temperature: float
    biases: ByClass
    matrix: list[ByClass] | None
    curve: Annotated[
        list[list[float]] | None,
        about("For two classes, in place of the temperature: points of a map of the log-odds."),
    ]


class RuleCosts(Struct):
    """The costs, written out for every class and size."""

    miss: ByClass
    handling: BySize
    harm: BySize
    alarm: ByClass | None
    confusion: Annotated[
        list[ByClass | None] | None, about("By true class. A null row follows from `miss`.")
    ]
    groups: Annotated[list[int] | None, about("The number of each class's group.")]
    within_group: float | None
    further_group: float | None
    gravity: Annotated[
        list[int] | None, about("If the gravest class listed is acted on: each class's place.")
    ]


class RuleRewards(Struct):
    """What holds the floors: listing a class takes slope × its probability + fixed off a cost."""

    slope: ByClass
    fixed: ByClass


class RuleTest(Struct):
    """A row of the classifier's probabilities, and the set that the rule gives it."""

    probabilities: ByClass
    set: list[str]


class Rule(Struct):
    """Turns a classifier's probabilities into sets. Send it to `POST /v1/predictions` as it is."""

    version: Annotated[int, about("Refuse a version that you do not know.", 1)]
    classes: list[str]
    in_words: Annotated[list[str], about("For two or three classes. Otherwise it is empty.")]
    calibration: RuleCalibration
    costs: RuleCosts
    max_set_size: int | None
    allow_empty: bool
    rewards: RuleRewards | None
    tests: Annotated[list[RuleTest], about("Check your own implementation against these.")]
    fitted_with: Annotated[dict[str, Any], about("The costs and options that it was made from.")]
