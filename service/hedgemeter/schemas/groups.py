"""Several people on one data set."""

from typing import Annotated, Literal

from msgspec import Struct

from hedgemeter.schemas.common import Id, Interval, Status, about
from hedgemeter.schemas.decisions import Recommendation, WorstCase

Exclusion = Literal[
    "unfinished", "inconsistent", "uninformative", "untrusted", "superseded", "left_out"
]


class Member(Struct, gc=False):
    """One session."""

    session_id: Id
    respondent: str | None
    status: Status
    answered: int
    interval: Interval
    estimate: float
    model: Annotated[
        str | None,
        about(
            "The model to deploy for this person alone. Null if the answers look random, or until "
            "a flexible session ends."
        ),
    ]
    counted: bool
    not_counted_because: Annotated[
        Exclusion | None,
        about(
            "`uninformative`: no answer told anything. `untrusted`: the answers are too few or too "
            "mixed to tell from random clicks. `superseded`: the same name, or a follow-up, has a "
            "later session. `left_out`: by a study's owner."
        ),
    ]
    apart: Annotated[bool, about("Whether their interval does not meet the majority's.")] = False
    utility: Literal["flexible", "paper"] = "paper"
    excess: Annotated[
        float | None,
        about(
            "How much more the recommendation costs this person than their own model does.", 0.03
        ),
    ] = None
    loses: Annotated[bool, about("Whether that is over `max_excess`.")] = False


class Group(Struct):
    """Where people agree, who stands apart, and the model that serves them all best."""

    members: list[Member]
    counted: Annotated[int, about("How many sessions the rest of this reply is based on.")] = 0
    span: Annotated[Interval | None, about("From the lowest β to the highest γ.")] = None
    agreement: Annotated[Interval | None, about("The values of θ that suit everybody.")] = None
    majority: Annotated[Interval | None, about("Those that suit more than half.")] = None
    recommendation: Annotated[
        Recommendation | None, about("The model with the least excess over the counted members.")
    ] = None
    worst_case: WorstCase | None = None
    obstacle: Annotated[
        str | None, about("Why there is no recommendation, although some members count.")
    ] = None
