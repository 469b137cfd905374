"""Data sets, and how their models compare."""

from typing import Annotated

from msgspec import UNSET, Meta, Raw, Struct, UnsetType, field

from hedgemeter.schemas.common import Cursor, Id, Interval, Moment, about
from hedgemeter.schemas.costs import ClassFloors, Costs, Groups, Order
from hedgemeter.schemas.decisions import Excess, Recommendation
from hedgemeter.schemas.options import AllowEmpty, MaxSetSize, MinCoverage, Models, Prevalence

SETS_SCHEMA = {
    "type": "array",
    "items": {"type": "array", "items": {"type": ["string", "number", "boolean"]}},
    "examples": [[["opel", "saab"], ["van"]]],
}


class ModelStatistics(Struct):
    """A model's figures, over every row."""

    coverage: Annotated[float, about("The share of sets that hold the true class.", 0.95)]
    mean_set_size: Annotated[float, about("The mean number of classes in a set.", 1.42)]
    empty_sets: Annotated[int, about("How many sets are empty.", 0)]
    u65: Annotated[float, about("Mean utility at θ = 1.6.", 0.81)]
    u80: Annotated[float, about("Mean utility at θ = 2.2.", 0.87)]
    derived: Annotated[bool, about("Whether it was made from the class probabilities.")]


class BestRange(Struct):
    """A range of θ over which one model has the highest mean utility."""

    model: Annotated[str, about("Its name.", "lac_90")]
    beta: float
    gamma: float


class Notice(Struct):
    """A warning, about one model or all."""

    code: str
    message: str
    model: str | None = None

    def bears_on(self, utility: str | None = None) -> bool:
        """Whether it matters to sessions with this utility, or else with the default one."""
        return utility == "paper" or self.code not in ("theta_not_measured", "coarse_resolution")


class NamedStudy(Struct):
    """A study that uses a data set."""

    id: Id
    name: str | None


class Dataset(Struct):
    """A test set with several models' predictions."""

    id: Id
    name: str | None
    created_at: Moment
    size: Annotated[int, about("The number of rows.", 254)]
    classes: Annotated[tuple[str, ...], about("The names.", ["bus", "opel", "saab", "van"])]
    models: Annotated[
        dict[str, ModelStatistics],
        about("The uploaded models or, if there are none, the derived ones."),
    ]
    derived_models: Annotated[
        dict[str, ModelStatistics], about("Made from probabilities, and not candidates.")
    ]
    resolution: Annotated[
        float,
        about("The narrowest interval of θ that the paper's questions are sure to reach.", 0.02),
    ]
    ranking: Annotated[list[BestRange], about("Which candidate is best where, from θ = 1 to 3.")]
    warnings: Annotated[list[Notice], about("What is probably a mistake, or limits sessions.")]
    columns: Annotated[dict[str, str], about("How each column was read.", {"y_true": "label"})]
    has_probabilities: Annotated[
        bool, about("Whether a rule can be tailored, which is then the candidate `tailored`.")
    ] = False
    studies: Annotated[
        list[NamedStudy], about("Those that use it, newest first. Only `/datasets` lists them.")
    ] = field(default_factory=list)


class DatasetPage(Struct):
    """Data sets, oldest first."""

    datasets: list[Dataset]
    next: Cursor


class Ranking(Struct):
    """Which model is best where in an interval, and which one to deploy."""

    interval: Interval
    ranking: list[BestRange]
    recommendation: Recommendation


class KnownCosts(Struct, kw_only=True):
    """Costs to decide by, with the options that bear on a decision."""

    costs: Costs
    models: Models | UnsetType = UNSET
    min_coverage: MinCoverage | UnsetType = UNSET
    min_class_coverage: ClassFloors | UnsetType = UNSET
    order: Order | UnsetType = UNSET
    groups: Groups | UnsetType = UNSET
    prevalence: Prevalence | UnsetType = UNSET
    max_set_size: MaxSetSize | UnsetType = UNSET
    allow_empty: AllowEmpty | UnsetType = UNSET


class ModelCost(ModelStatistics):
    """A model's figures, with what it costs."""

    utility: Annotated[float, about("1 less the cost.", 0.81)]
    cost: Annotated[float, about("The mean cost of a case, where an ordinary miss is 1.", 0.19)]
    excess: Excess


ThetaOfCosts = Annotated[
    float, about("The paper's θ. For costs, it follows from what a right pair costs.", 1.9)
]
ThetaClipped = Annotated[bool, about("Whether a pair costs so much that θ would be under 1.")]


class CostRanking(Struct):
    """The candidates by what they cost, and the one to deploy."""

    models: Annotated[dict[str, ModelCost], about("The cheapest first.")]
    ruled_out: Annotated[list[str], about("The candidates that break a floor or a limit.")]
    recommendation: Recommendation
    theta: ThetaOfCosts
    theta_clipped: ThetaClipped


class ClassFigures(Struct, gc=False):
    """A model on the instances of one class. Shares are null if there are none."""

    missed: Annotated[int, about("How many sets leave the class out.", 4)]
    coverage: Annotated[float | None, about("The share of sets that hold it.", 0.94)]
    hedged: Annotated[float | None, about("The share of sets with several classes.", 0.55)]
    empty: Annotated[float | None, about("The share of sets with none.", 0)]
    mean_set_size: float | None


class ClassEvidence(Struct):
    """One true class."""

    count: Annotated[int, about("How many instances the class has.", 65)]
    models: dict[str, ClassFigures]


class Classes(Struct):
    """How each candidate serves each class."""

    classes: dict[str, ClassEvidence]


class Scores(Struct):
    """What predictions are worth to a person with this θ, or these costs."""

    theta: ThetaOfCosts
    theta_clipped: ThetaClipped
    size: int
    models: Annotated[dict[str, ModelCost], about("Excess is over the best of all these.")]
    warnings: list[Notice]
    columns: Annotated[dict[str, str], about("How each column was read.", {"y_true": "label"})]


class BestSets(Struct):
    """The sets with the lowest expected cost. Only a rule with floors guarantees coverage."""

    sets: Annotated[Raw, Meta(extra_json_schema=SETS_SCHEMA)]
