"""The options of a session: each one's name, limits and meaning."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from hedgemeter.schemas.common import about
from hedgemeter.schemas.costs import ClassFloors, Costs, Groups, Order

Theta = Annotated[float, Meta(ge=1, le=3)]
Share = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(max_length=200)]
PREVALENCE_EXAMPLE = {"bus": 0.1, "opel": 0.4, "saab": 0.4, "van": 0.1}


class StartingInterval(Struct):
    """What is known of θ already. It may also be written as `[beta, gamma]`."""

    beta: Theta
    gamma: Theta


Models = Annotated[
    Annotated[tuple[str, ...], Meta(min_length=1)] | None,
    about("Ask about and choose among only these."),
]
Instructions = Annotated[
    Annotated[str, Meta(max_length=4000)] | None,
    about("What each person reads before the first question. It is shown as plain text."),
]
Utility = Annotated[
    Literal["flexible", "paper"],
    about(
        "`flexible` lets misses differ by class, and hedges cost what the person says. `paper` has "
        "θ alone. Default: `flexible`, unless the mode is `exact`, the builder is not `compact`, "
        "or the data set is in stored format 1."
    ),
]
StatedCosts = Annotated[
    Costs | None, about("With `flexible`, the parts that are known, and so are not asked about.")
]
MaxExcess = Annotated[
    float,
    Meta(ge=1e-9, le=10),
    about("With `flexible`, the excess within which the recommendation counts as settled."),
]
Mode = Annotated[
    Literal["tolerant", "exact"],
    about("`tolerant` recovers from mistakes. `exact` trusts every answer."),
]
Builder = Annotated[
    Literal["compact", "greedy", "scenario"],
    about("How questions are made. `compact` needs the least reading."),
]
Goal = Annotated[
    Literal["measure", "choose_model"],
    about("`choose_model` asks only what separates the candidates. `measure` also narrows θ."),
]
Start = Annotated[StartingInterval, Meta(extra={"positional": True})]
Tolerance = Annotated[float, Meta(gt=0, le=2), about("`measure` stops at this width.")]
MaxRegret = Annotated[
    Share, about("With `paper`, `choose_model` stops at this worst-case loss of mean utility.")
]
MinCoverage = Annotated[Share, about("Never recommend a model whose coverage is lower.")]
Prevalence = Annotated[
    dict[str, Share] | None,
    about(
        "Each class's share of the cases in production, if the test set's shares differ. They sum "
        "to 1. Scores, questions, floors and counts are weighted by them.",
        PREVALENCE_EXAMPLE,
    ),
]
MaxSetSize = Annotated[
    Annotated[int, Meta(ge=1, le=1_000_000)] | None,
    about("The longest list that the rule, or any recommended model, may give."),
]
AllowEmpty = Annotated[bool, about("Whether the rule, or a recommended model, may give no answer.")]
Language = Annotated[
    Annotated[str, Meta(max_length=20)] | None,
    about("What respondents read: `en`, `fr`, `de`, `es` or `pt`. Unset, the browser's.", "fr"),
]
MaxQuestions = Annotated[int, Meta(ge=1, le=200), about("The most to ask, skips included.")]
MaxBatchSize = Annotated[
    int,
    Meta(ge=2, le=500),
    about("The most instances in a question. It does not bound a scenario."),
]
Closeness = Annotated[
    float,
    Meta(ge=0, le=0.5),
    about("How near the midpoint `greedy` cuts, as a share of the width."),
]
Accuracy = Annotated[
    Annotated[float, Meta(gt=0, le=1)] | None,
    about("The precise model's, in a scenario. Default: as measured, or 0.8."),
]
Seed = Annotated[
    Annotated[int, Meta(ge=1 - 2**63, le=2**63 - 1)] | None,
    about("The same seed and answers give the same questions."),
]


class SessionOptions(Struct, kw_only=True):
    """How a session is set up. A request may leave any out, and a reply has them all."""

    models: Models | UnsetType = UNSET
    instructions: Instructions | UnsetType = UNSET
    utility: Utility | UnsetType = UNSET
    costs: StatedCosts | UnsetType = UNSET
    mode: Mode | UnsetType = UNSET
    builder: Builder | UnsetType = UNSET
    goal: Goal | UnsetType = UNSET
    interval: Start | UnsetType = UNSET
    tolerance: Tolerance | UnsetType = UNSET
    max_excess: MaxExcess | UnsetType = UNSET
    max_regret: MaxRegret | UnsetType = UNSET
    min_coverage: MinCoverage | UnsetType = UNSET
    min_class_coverage: ClassFloors | UnsetType = UNSET
    order: Order | UnsetType = UNSET
    groups: Groups | UnsetType = UNSET
    prevalence: Prevalence | UnsetType = UNSET
    max_set_size: MaxSetSize | UnsetType = UNSET
    allow_empty: AllowEmpty | UnsetType = UNSET
    language: Language | UnsetType = UNSET
    max_questions: MaxQuestions | UnsetType = UNSET
    max_batch_size: MaxBatchSize | UnsetType = UNSET
    closeness: Closeness | UnsetType = UNSET
    accuracy: Accuracy | UnsetType = UNSET
    seed: Seed | UnsetType = UNSET
