"""Which model to deploy, and the evidence for it."""

from typing import Annotated, Literal

from msgspec import Struct, field

from hedgemeter.schemas.common import about

Excess = Annotated[
    float,
    about(
        "How much more it is expected to cost than the best candidate, as a share. For a panel, "
        "how much more than each member's own model, on average.",
        0.01,
    ),
]


class Rival(Struct):
    """How the recommended model compares with another, at the estimated costs or the middle θ."""

    model: str
    lead: Annotated[
        float,
        about(
            "How much less the recommended one costs per instance on these rows. It is negative "
            "if the other looks cheaper, but only by what luck could explain.",
            0.02,
        ),
    ]
    standard_error: Annotated[float, about("The sampling error of the lead.", 0.006)]
    too_close_to_call: Annotated[bool, about("Whether the lead is at most 1.96 standard errors.")]
    excess: Excess


class Score(Struct):
    """A model's mean utility."""

    model: str
    utility: float


class PlainCounts(Struct):
    """What a model does in 1,000 cases."""

    model: str
    missed: Annotated[float, about("Sets without the true class, empty ones included.", 51.2)]
    hedged: Annotated[
        float | None, about("Sets of several classes. Null in stored format 1.", 385.8)
    ]
    empty: Annotated[float, about("Sets of no class.", 0)]
    mean_set_size: Annotated[float, about("The mean number of classes in a set.", 1.42)]


class PerThousand(Struct):
    """The recommended model beside the next best."""

    winner: PlainCounts
    runner_up: Annotated[PlainCounts | None, about("Null if there is no other candidate.")]


class ClassMisses(Struct):
    """How many of a class's instances in the test set the recommended model misses."""

    label: Annotated[str, about("The class.", "saab")]
    count: Annotated[int, about("How many instances the class has.", 65)]
    missed: int
    coverage: float
    runner_up_missed: int | None


class Doubt(Struct):
    """A reason why a recommendation is not settled."""

    code: Annotated[
        Literal["one_candidate", "no_answers", "unsure_costs", "few_finished", "few_rows"],
        about("More answers can remove `unsure_costs` and `few_finished`, but not the others."),
    ]
    message: Annotated[str, about("The reason and its remedy, in plain words.")]


class RuledOut(Struct):
    """A candidate that breaks a floor or a limit."""

    model: str
    option: Literal["min_coverage", "min_class_coverage", "max_set_size", "allow_empty"]
    label: Annotated[str | None, about("The class, if the floor is for one.")]
    message: Annotated[
        str, about("In plain words.", "lac_90 covers 84.6% of 'saab', and the floor is 90%.")
    ]


class FloorCost(Struct):
    """What one floor on coverage costs."""

    label: Annotated[str | None, about("The class, or null for `min_coverage`.")]
    floor: float
    excess: Annotated[
        float, about("How much more the choice costs with it than without, as a share.", 0.04)
    ]


class Gain(Struct):
    """What the tailored rule gains over another predictor. A loss is negative."""

    other: Annotated[PlainCounts, about("What that predictor does in 1,000 cases.")]
    fewer_missed: Annotated[float, about("How many fewer of 1,000 cases the rule misses.", 12.5)]
    fewer_hedged: Annotated[float, about("How many fewer of 1,000 cases get a list.", -40)]
    saving: Annotated[float, about("The share of the other's cost that the rule saves.", 0.2)]
    differences: Annotated[
        list[ClassMisses], about("Up to three classes on which the two differ most in misses.")
    ]


class RuleEvidence(Struct):
    """How the tailored rule does on rows that did not calibrate it."""

    per_thousand: PlainCounts
    over_best_model: Annotated[
        Gain | None, about("Over the best uploaded model. Null if none competes.")
    ]
    over_usual_95: Annotated[
        Gain, about("Over plain conformal sets with 95% coverage, from the same probabilities.")
    ]
    in_words: Annotated[list[str], about("The rule as sentences, for two or three classes.")]


class Recommendation(Struct):
    """The model to deploy: for a session, a group, a study, an interval of θ or known costs."""

    model: Annotated[str, about("An uploaded model, or `tailored` for the rule.", "lac_95")]
    settled: Annotated[bool, about("Whether the choice is firm. If not, `doubts` say why.")]
    excess: Excess
    max_regret: Annotated[
        float,
        about(
            "The most utility per instance that it loses to another candidate: for any θ in the "
            "interval, with 95% of the costs that fit the answers, or for any member.",
            0.002,
        ),
    ]
    cost: Annotated[float, about("The mean cost of a case, where an ordinary miss is 1.", 0.19)]
    utility: Annotated[float, about("1 less the cost.", 0.81)]
    too_close_to_call: Annotated[bool, about("Whether sampling noise could explain some lead.")]
    rivals: Annotated[list[Rival], about("The other candidates, the runner-up first.")]
    best_derived: Annotated[
        Score | None,
        about("The best derived model, if there are any and no rule takes their place."),
    ]
    per_thousand: PerThousand
    worst_class: Annotated[
        ClassMisses | None,
        about("The class that it serves worst. Null if it misses nothing, or in stored format 1."),
    ]
    differences: Annotated[
        list[ClassMisses],
        about("Up to three classes on which its misses differ most from the runner-up's."),
    ]
    doubts: Annotated[list[Doubt], about("Why it is not settled.")] = field(default_factory=list)
    compromise: Annotated[
        bool, about("Whether every member of the panel would be better served by another choice.")
    ] = False
    candidates: Annotated[
        list[PlainCounts], about("Every candidate in 1,000 cases, also those ruled out.")
    ] = field(default_factory=list)
    ruled_out: list[RuledOut] = field(default_factory=list)
    floor_costs: list[FloorCost] = field(default_factory=list)
    tailored: Annotated[
        RuleEvidence | None, about("Null unless the tailored rule is among the candidates.")
    ] = None


class WorstCase(Struct):
    """The model whose worst regret for any member is least. One member can decide it."""

    model: str
    max_regret: float


class Challenge(Struct):
    """The best other candidate, against the model that is deployed now."""

    incumbent: Annotated[str, about("Its name, or `adopted` for a rule that was adopted.")]
    challenger: Annotated[str | None, about("Null if there is no other candidate.")]
    gain: Annotated[float, about("The share of the incumbent's cost that a switch saves.", 0.08)]
    standard_error: Annotated[float, about("The gain's sampling error.", 0.02)]
    needed_gain: Annotated[float, about("The gain that would beat the noise.", 0.05)]


class Decline(Struct):
    """The deployed model on new rows, against the rows on which it was chosen."""

    clearly_worse: Annotated[
        bool, about("Whether its cost has risen by more than `max_excess`, and beyond noise.")
    ]
    rise: Annotated[float, about("The share by which its cost rose. A fall is negative.", 0.02)]
    standard_error: Annotated[float, about("The rise's sampling error.", 0.05)]
    then: PlainCounts
    now: PlainCounts
    message: Annotated[str, about("The comparison in plain words, with the class that fell most.")]
