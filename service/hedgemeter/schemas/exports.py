"""Sessions and answers as flat rows, for analysis elsewhere. They hold no token."""

from typing import Annotated, Any

from msgspec import Struct

from hedgemeter.schemas.common import Choice, Id, Moment, Status, about
from hedgemeter.schemas.costs import Costs
from hedgemeter.schemas.groups import Exclusion

PersonId = Annotated[str | None, about("For a member, the same in a study and its follow-ups.")]
Counted = Annotated[
    bool, about("Whether the session counts in its study or, outside one, in its data set's group.")
]


class SessionRow(Struct):
    """A session's result."""

    session_id: Id
    dataset_id: Id | None
    respondent: str | None
    mode: str
    builder: str
    goal: str
    seed: int
    status: Status
    answered: int
    beta: float
    gamma: float
    estimate: float
    recommended_model: str | None
    max_regret: float | None
    created_at: Moment
    updated_at: Moment
    study_id: Id | None
    utility: str
    settled: bool | None
    excess: float | None
    costs: Annotated[Costs | None, about("The estimate, without its ranges.")]
    person_id: PersonId
    counted: Counted
    not_counted_because: Exclusion | None


class AnswerRow(Struct):
    """An answer that stands, and the interval after it."""

    session_id: Id
    respondent: str | None
    number: Annotated[int, about("From 1, within the session.")]
    question_id: str
    choice: Choice
    answered_at: Moment
    threshold: float | None
    model_a: str | None
    model_b: str | None
    beta: float
    gamma: float
    shown: Annotated[
        dict[str, Any], about("The `instances`, without their displays, or the `scenario`.")
    ]
    trade: Annotated[str, about("The difference between the sides, as it was put.")]
    dataset_id: Id | None
    study_id: Id | None
    status: Annotated[Status, about("The session's.")]
    person_id: PersonId
    counted: Counted
    not_counted_because: Exclusion | None


class SessionExport(Struct):
    """A row for each session."""

    sessions: list[SessionRow]


class AnswerExport(Struct):
    """A row for each answer."""

    answers: list[AnswerRow]
