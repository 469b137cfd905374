"""Sessions and their history, in full for an operator and blind for a respondent."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from hedgemeter.schemas.common import Choice, ClassName, Cursor, Id, Interval, Moment, Status, about
from hedgemeter.schemas.costs import Costs
from hedgemeter.schemas.decisions import Recommendation
from hedgemeter.schemas.options import Name, SessionOptions
from hedgemeter.schemas.questions import Question
from hedgemeter.schemas.results import Result

Estimate = Annotated[float, about("The best single value of θ.", 1.87)]
Intersection = Annotated[
    Interval | None, about("The values of θ that fit every answer. Null once answers conflict.")
]


class NewSession(SessionOptions, kw_only=True, forbid_unknown_fields=True):
    """A session to start."""

    dataset_id: Annotated[
        Annotated[str, Meta(min_length=1)] | None, about("Needed by every builder but `scenario`.")
    ] = None
    respondent: Annotated[Name | None, about("The person's name.")] = None


class NewAnswer(Struct, forbid_unknown_fields=True):
    """An answer to one question."""

    question_id: Annotated[str, about("The question's `id`.", "q1-5f0c2a9e71")]
    choice: Annotated[
        Choice, about("The better side; `tie` for equally good; `skip` for can't say.")
    ]


class Concerns(Struct, forbid_unknown_fields=True):
    """The classes that a person singles out before the first question."""

    grave: Annotated[list[ClassName], about("Much worse to miss than the others.", ["saab"])] = []
    alarms: Annotated[list[ClassName], about("Costly to offer without cause.", ["bus"])] = []


class LastAnswer(Struct):
    """The latest answer that stands. To undo it, name its `question_id`."""

    question_id: str
    choice: Choice


class Session(Struct, kw_only=True):
    """One person's elicitation.

    Replies to a respondent's token have the required fields and what the respondent's page shows,
    and the interval and estimate once the session has ended. They never name a model.
    """

    id: Id
    status: Annotated[Status, about("`active`, or why it ended.")]
    answered: Annotated[int, about("How many answers stand, skips included.", 4)]
    progress: Annotated[float, about("A rough share of the work done, for a progress bar.", 0.4)]
    expected_questions: Annotated[int, about("About how many such a session asks in all.", 10)]
    question_range: Annotated[
        list[int], about("The fewest and the most that nine people in ten are asked.", [6, 20])
    ]
    respondent: str | UnsetType | None = UNSET
    study_name: Annotated[str | None, about("Left out of lists.")] | UnsetType = UNSET
    language: (
        Annotated[str | None, about("Null if it follows `Accept-Language`. Left out of lists.")]
        | UnsetType
    ) = UNSET
    classes: (
        Annotated[list[str], about("While the session takes concerns or corrections.")] | UnsetType
    ) = UNSET
    concerns: (
        Annotated[Concerns | None, about("Null until they are stated. Left out of lists.")]
        | UnsetType
    ) = UNSET
    instructions: (
        Annotated[str | None, about("The owner's, as plain text. Left out of lists.")] | UnsetType
    ) = UNSET
    interval: Interval | UnsetType = UNSET
    estimate: Estimate | UnsetType = UNSET
    intersection: Intersection | UnsetType = UNSET
    question: (
        Annotated[Question | None, about("Null once the session has ended. Left out of lists.")]
        | UnsetType
    ) = UNSET
    last_answer: (
        Annotated[LastAnswer | None, about("Null if there is none. Left out of lists.")] | UnsetType
    ) = UNSET
    result: (
        Annotated[Result | None, about("Null until the session ends. Left out of lists.")]
        | UnsetType
    ) = UNSET
    recommendation: (
        Annotated[
            Recommendation | None, about("Null without a data set, or if answers look random.")
        ]
        | UnsetType
    ) = UNSET
    utility: Annotated[Literal["flexible", "paper"], about("The one in use.")] | UnsetType = UNSET
    assumptions: (
        Annotated[str | None, about("What `paper` takes for granted. Null with `flexible`.")]
        | UnsetType
    ) = UNSET
    costs: (
        Annotated[
            Costs | None, about("The estimate. Null with `paper`, or if answers look random.")
        ]
        | UnsetType
    ) = UNSET
    respondent_url: Annotated[str, about("The link to send. Keep it secret.")] | UnsetType = UNSET
    dataset_id: Id | UnsetType | None = UNSET
    study_id: Id | UnsetType | None = UNSET
    options: SessionOptions | UnsetType = UNSET
    created_at: Moment | UnsetType = UNSET
    updated_at: Moment | UnsetType = UNSET


class SessionPage(Struct):
    """Sessions, oldest first."""

    sessions: list[Session]
    next: Cursor


class Answer(Struct):
    """An answer that stands, with what was shown and the interval after it."""

    question_id: str
    choice: Choice
    answered_at: Moment
    question: Question
    interval: Interval | UnsetType = UNSET
    estimate: Estimate | UnsetType = UNSET


class Answers(Struct):
    """The answers that stand, in order. Undone ones are left out."""

    answers: list[Answer]


class Posterior(Struct):
    """How likely each θ is. In `exact` mode it is flat over the interval."""

    thetas: Annotated[list[float], about("The middles of equal cells across [1, 3].")]
    probabilities: Annotated[list[float], about("The probability of each cell. They sum to 1.")]
    interval: Interval
    intersection: Intersection


class Project(Struct):
    """Where a session is answered in an annotation tool."""

    project_id: Annotated[str, about("The project's id in the tool.", "12")]
    url: Annotated[
        str, about("The link to send.", "https://label.example.org/projects/12/data?labeling=1")
    ]
    webhook: Annotated[
        bool,
        about("False if the tool refuses to call this service. Run the `poll` command then."),
    ]
