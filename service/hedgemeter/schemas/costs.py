"""Costs, in one shape for requests and replies."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, field

from hedgemeter.schemas.common import ClassName, about

Amount = Annotated[float, Meta(ge=0, le=1e9)]
COSTS_EXAMPLE = {
    "miss": {"saab": 5},
    "sizes": [{"size": 0, "handling": 0.5, "harm": 0}, {"size": 2, "handling": 0.3, "harm": 0.25}],
}
FLOORS_EXAMPLE = {"saab": 0.9}
ClassFloors = Annotated[
    dict[str, Annotated[float, Meta(ge=0, le=1)]] | None,
    about(
        "Never recommend a model whose coverage of one of these classes is lower.", FLOORS_EXAMPLE
    ),
]


Order = Annotated[
    Annotated[tuple[ClassName, ...], Meta(min_length=2)] | None,
    about("Every class, from mild to grave.", ["low", "mid", "high"]),
]
Groups = Annotated[
    dict[str, tuple[ClassName, ...]] | None,
    about(
        "The classes of each group. A class that is in none is a group by itself.",
        {"cars": ["opel", "saab"]},
    ),
]


class SizeCost(Struct, omit_defaults=True):
    """What a set of some size costs. A part that is left out follows from the other sizes."""

    size: Annotated[int, Meta(ge=0, le=1_000_000)]
    handling: Annotated[Amount | None, about("The work of dealing with it, right or wrong.")] = None
    harm: Annotated[Amount | None, about("The share of a miss that a wrong one still does.")] = None


def _no_classes() -> dict[str, float]:
    return {}


def _no_sizes() -> list[SizeCost]:
    return []


class CostParts(Struct, kw_only=True, omit_defaults=True):
    """A set of k classes costs handling(k), plus the alarm of each wrong class in it.

    If it leaves out the true class y, it also costs harm(k) × the least confusion(y, c) of its
    classes c. A confusion that is not given is miss(y), which an empty set also uses.
    """

    # msgspec would leave an empty `dict` or `list` out of a reply, and these two are always there.
    miss: Annotated[
        dict[str, Amount],
        about("What a single wrong answer costs, by true class. Default: 1."),
    ] = field(default_factory=_no_classes)
    sizes: Annotated[
        list[SizeCost],
        about(
            "From size 1, which has handling 0 and harm 1, values are linear between these, and "
            "level past the last. An unlisted size 0 has handling 0 and harm 1."
        ),
    ] = field(default_factory=_no_sizes)
    confusion: Annotated[
        dict[str, dict[str, Amount]] | None,
        about("A cost matrix: by true class, and then by named class.", {"saab": {"opel": 0.2}}),
    ] = None
    alarm: Annotated[
        dict[str, Amount] | None,
        about("What it costs to name a class without cause. Default: 0.", {"bus": 0.5}),
    ] = None
    groups: Groups = None
    within_group: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        about("The share of a miss that is left if a class of the true group is named.", 0.3),
    ] = None
    further_group: Annotated[
        Amount | None, about("The handling that each group after the first adds to a list.", 0.2)
    ] = None
    order: Order = None
    act_on_gravest: Annotated[
        bool | None,
        about(
            "Whether the gravest class listed is acted on. A set then costs confusion(y, that "
            "class) even if it holds y, and an empty set counts as the gravest class."
        ),
    ] = None


class Untouched(Struct, kw_only=True):
    """The parts that no answer was about, and whose figures are therefore only the prior's."""

    miss: Annotated[list[str], about("Classes.")] = field(default_factory=list)
    handling: Annotated[list[int], about("Sizes.")] = field(default_factory=list)
    harm: Annotated[list[int], about("Sizes.")] = field(default_factory=list)


class Costs(CostParts, kw_only=True):
    """What predictions cost a person, where an ordinary miss costs 1.

    A session's estimate adds the other fields. A request ignores them, so it can be sent as it is.
    """

    low: (
        Annotated[
            CostParts, about("A low end for each miss and size, at about the 5th percentile.")
        ]
        | UnsetType
    ) = UNSET
    high: (
        Annotated[CostParts, about("A high end for each, at about the 95th percentile.")]
        | UnsetType
    ) = UNSET
    untouched: Untouched | UnsetType = UNSET
    theta_clipped: (
        Annotated[bool, about("Whether a pair costs so much that θ would be under 1.")] | UnsetType
    ) = UNSET
