"""Studies: a data set, the people who answer on it, and what they should deploy."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from hedgemeter.schemas.common import Cursor, Id, Moment, about
from hedgemeter.schemas.costs import ClassFloors, Costs
from hedgemeter.schemas.datasets import Classes, Dataset
from hedgemeter.schemas.decisions import Challenge, Decline, Recommendation, WorstCase
from hedgemeter.schemas.groups import Member
from hedgemeter.schemas.options import Instructions, MinCoverage, Name, Prevalence, SessionOptions

MAX_MEMBERS = 10_000
DEFAULT_LIMIT = 1000

DatasetId = Annotated[str, Meta(min_length=1)]
Title = Annotated[Name | None, about("Shown to the people who are invited, too.", "Triage")]
WebhookUrl = Annotated[
    Annotated[str, Meta(max_length=2000)] | None,
    about("Where events are posted. The operator must have listed its host."),
]
Limit = Annotated[int, Meta(ge=0, le=MAX_MEMBERS), about("How many people the invitation admits.")]
Losing = Annotated[int, about("How many of the counted lose by the recommendation.", 0)]
KeyFingerprint = Annotated[
    str | None, about("The fingerprint of the API key that was used.", "9f2c41d7")
]
Note = Annotated[
    Annotated[str, Meta(max_length=4000)] | None, about("The owner's own words, for the record.")
]
InvitationStatus = Literal["open", "closed", "full"]
EventType = Literal["session.ended", "session.reopened", "recommendation.changed"]
MemberFilter = Literal["counted", "not_counted", "losing"]


class NewStudy(Struct, kw_only=True, forbid_unknown_fields=True):
    """A study to open. Its sessions' `goal` is `choose_model`, unless `options` give another."""

    dataset_id: DatasetId
    name: Title = None
    instructions: Instructions = None
    options: SessionOptions = field(default_factory=SessionOptions)
    webhook_url: WebhookUrl = None
    invitation_limit: Limit = DEFAULT_LIMIT


class OptionsChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """The options that a running study can change, since they change no answer. Null clears one."""

    min_coverage: MinCoverage | UnsetType | None = UNSET
    min_class_coverage: ClassFloors | UnsetType = UNSET
    prevalence: Prevalence | UnsetType = UNSET


class StudyChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """What to change. New instructions are for those who join from now on."""

    name: Title | UnsetType = UNSET
    instructions: Instructions | UnsetType = UNSET
    webhook_url: WebhookUrl | UnsetType = UNSET
    options: OptionsChange | UnsetType = UNSET
    settings_revision: Annotated[
        int | None, about("The one that you read. If the study has a later one, you get 409.")
    ] = None


class NewFollowUp(Struct, kw_only=True, forbid_unknown_fields=True):
    """A study of other models, by the same people. What is left out is as in the first."""

    dataset_id: Annotated[DatasetId, about("It must have the same classes.")]
    name: Annotated[Title, about("Default: the first study's, with a number.")] | UnsetType = UNSET
    instructions: Instructions | UnsetType = UNSET
    webhook_url: WebhookUrl | UnsetType = UNSET
    incumbent: (
        Annotated[str | None, about("The candidate that is deployed. Default: the adopted one.")]
        | UnsetType
    ) = UNSET


class InvitationChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """What to change. Those who have joined keep their sessions."""

    open: bool | UnsetType = UNSET
    limit: Limit | UnsetType = UNSET


class NewMember(Struct, forbid_unknown_fields=True):
    """A person who joins."""

    respondent: Annotated[Name | None, about("An invitation needs a name that is not taken.")] = (
        None
    )


class MemberChange(Struct, forbid_unknown_fields=True):
    """Whether a session has a voice. It keeps its answers either way."""

    left_out: bool


class Preview(Struct, forbid_unknown_fields=True):
    """The options of a study that has yet to be opened."""

    options: SessionOptions = field(default_factory=SessionOptions)


class Invitation(Struct):
    """The one link by which people join."""

    status: InvitationStatus
    limit: Limit
    admitted: Annotated[int, about("How many members came by this link.", 3)]


class Welcome(Struct):
    """What an invited person may know before joining."""

    name: str | None
    instructions: str | None
    status: InvitationStatus
    expected_questions: Annotated[int, about("About how many a person is asked.", 10)]
    question_range: Annotated[
        list[int], about("The fewest and the most that nine people in ten are asked.", [6, 20])
    ] = field(default_factory=list)
    has_questions: Annotated[bool, about("False if a session would end at once.")] = True
    language: Annotated[str | None, about("Null if pages follow the browser.")] = None


class StudyMember(Member, kw_only=True):
    """One person's session in a study."""

    person_id: Annotated[str, about("The same in a study and all its follow-ups.")] = ""
    simulated: Annotated[bool, about("Whether a program gave the answers, as in the demo.")] = False
    respondent_url: (
        Annotated[str, about("The person's own link. Only for a key that may write.")] | UnsetType
    ) = UNSET


class MemberPage(Struct):
    """Members, in the order in which they joined."""

    members: list[StudyMember]
    next: Cursor


class DecisionSummary(Struct, kw_only=True):
    """A decision that was adopted."""

    id: Id
    study_id: Id
    dataset_id: Id
    model: Annotated[str, about("The candidate to deploy.", "tailored")]
    has_rule: Annotated[bool, about("Whether `…/decisions/{id}/rule` has a rule.")]
    counted: int
    note: Note
    adopted_at: Moment
    key: KeyFingerprint


class StudySummary(Struct, kw_only=True):
    """Where a study stands."""

    id: Id
    name: str | None
    dataset_id: Id
    follows: Annotated[str | None, about("In a follow-up, the id of the study that it continues.")]
    created_at: Moment
    updated_at: Moment
    revision: Annotated[int, about("It grows with each change, except an answer midway.", 7)]
    joined: Annotated[int, about("How many members there are.", 5)]
    finished: Annotated[int, about("How many of their sessions have ended.", 4)]
    counted: Annotated[int, about("How many the recommendation is based on.", 3)]
    not_counted: Annotated[
        dict[str, int], about("How many are not, by reason.", {"unfinished": 1, "left_out": 1})
    ]
    losing: Losing
    recommendation: Annotated[
        Recommendation | None, about("Null while nobody counts, or no candidate meets the floors.")
    ]
    model: Annotated[
        str | None, about("Today's advice. In a follow-up it can be to keep the `incumbent`.")
    ] = None
    incumbent: Annotated[str | None, about("In a follow-up, the model that is deployed.")] = None
    adopted: Annotated[DecisionSummary | None, about("The latest adopted decision.")] = None
    advice_differs: Annotated[
        bool, about("Whether today's advice is another model, or another rule, than was adopted.")
    ] = False
    invite_url: (
        Annotated[str, about("The link to send to the panel. Only for a key that may write.")]
        | UnsetType
    ) = UNSET
    results_url: (
        Annotated[str | None, about("A read-only link, or null once revoked. Only for a key.")]
        | UnsetType
    ) = UNSET


class Study(StudySummary, kw_only=True):
    """A data set, its people, and what they should deploy."""

    instructions: str | None
    options: SessionOptions
    members: Annotated[list[StudyMember], about("The first 20, in the order in which they joined.")]
    members_next: Annotated[str | None, about("Pass it as `after` to list the other members.")]
    awaited: Annotated[int, about("In a new follow-up, how many members are yet to be added.", 0)]
    follow_ups: Annotated[list[str], about("The ids of its follow-ups, and of theirs.")]
    settings_revision: Annotated[int, about("It grows with each change of the settings.", 1)] = 1
    invitation: Annotated[Invitation, about("Only for a key.")] | UnsetType = UNSET
    webhook_url: Annotated[str | None, about("Only for a key that may write.")] | UnsetType = UNSET
    webhook_secret: (
        Annotated[str, about("It signs the events. Only for a key that may write.")] | UnsetType
    ) = UNSET


class StudyPage(Struct):
    """Studies, newest first."""

    studies: list[StudySummary]
    next: Cursor


class Advice(Struct, kw_only=True):
    """What the panel should deploy, judged by the answers that it has given."""

    model: Annotated[str, about("With an incumbent, that one, unless `switch`.", "lac_95")]
    summary: Annotated[str, about("The advice in plain words.")]
    settled: Annotated[bool, about("Whether the answers support the choice.")]
    dataset_id: Id
    counted: int
    losing: Losing
    recommendation: Annotated[Recommendation, about("The best candidate, whatever is deployed.")]
    worst_case: WorstCase
    costs: Annotated[Costs, about("The panel's costs, pooled.")]
    incumbent: Annotated[
        str | None, about("As named or adopted. An adopted rule is `adopted`.")
    ] = None
    waiting: Annotated[
        int, about("In a follow-up, how many of the earlier study's people have yet to finish.", 0)
    ] = 0
    degraded: Annotated[
        bool, about("Whether the incumbent is clearly worse than when it was chosen.")
    ] = False
    decline: Annotated[
        Decline | None, about("Null unless the model was chosen on another data set.")
    ] = None
    switch: Annotated[
        bool | None, about("Whether the gain beats the sampling noise. Null without an incumbent.")
    ] = None
    challenge: Annotated[
        Challenge | None, about("Null without an incumbent, or if the options rule it out.")
    ] = None
    untouched: Annotated[
        list[str],
        about(
            "In words, the ways in which the candidates differ that the answers never touched.",
            ["misses of 'van'", "sets of 4 or more classes"],
        ),
    ]
    follow_up_advised: Annotated[
        bool, about("Whether a few more questions could change the choice.")
    ]


class NewDecision(Struct, kw_only=True, forbid_unknown_fields=True):
    """The advice to adopt: by default, today's on the study's own data set."""

    dataset_id: Annotated[DatasetId | None, about("To adopt a judgement of other models.")] = None
    incumbent: Annotated[str | None, about("The deployed model, as in that judgement.")] = None
    model: Annotated[
        str | None, about("The model that you were advised. If that has changed, you get 409.")
    ] = None
    revision: Annotated[
        int | None, about("The study's, as you read it. If it has a later one, you get 409.")
    ] = None
    note: Note = None


class AdoptedDecision(DecisionSummary, kw_only=True):
    """A decision with all that it rested on. It never changes, but a deleted person's name goes."""

    study_name: str | None
    advice: Advice
    dataset: Dataset
    dataset_digest: Annotated[str, about("SHA-256 of the predictions as they are stored.")]
    classes: Annotated[Classes | None, about("How each candidate served each class.")]
    options: SessionOptions
    members: Annotated[list[StudyMember], about("Everybody, whether they counted or not.")]
    version: Annotated[str, about("The release of Hedgemeter that gave the advice.")]


class DecisionList(Struct):
    """A study's adopted decisions, newest first."""

    decisions: list[DecisionSummary]


class SettingChange(Struct):
    """A setting before and after. Both are null for a link, a secret or a webhook's address."""

    setting: Annotated[str, about("Its name.", "min_coverage")]
    old: Any = None
    new: Any = None


class HistoryEntry(Struct, kw_only=True):
    """Something that an owner did to a study."""

    at: Moment
    kind: Literal[
        "opened", "changed", "left_out", "taken_back", "deleted", "adopted", "followed_up"
    ]
    key: KeyFingerprint
    summary: Annotated[str, about("In plain words.", "Left out nurse 2.")]
    session_id: Annotated[str | None, about("The member that it is about.")] = None
    respondent: Annotated[str | None, about("Null once that person has been deleted.")] = None
    changes: list[SettingChange] = field(default_factory=list)
    decision_id: str | None = None
    model: Annotated[str | None, about("The one that was adopted.")] = None
    follow_up_id: str | None = None


class History(Struct):
    """What was done to a study, newest first."""

    history: list[HistoryEntry]
    next: Cursor


class Deliveries(Struct):
    """How far a study's events have reached its webhook."""

    delivered: Annotated[int, about("The `sequence` of the last event that was accepted.", 12)]
    pending: Annotated[int, about("How many wait.", 0)]
    failures: Annotated[int, about("How many attempts in a row have failed.", 0)]
    last_error: str | None
    next_attempt_at: Moment | None
    disabled: Annotated[
        bool, about("Whether the receiver replied 410. Set `webhook_url` again to go on.")
    ] = False


class EventData(Struct, kw_only=True):
    """The study as it stood when the event was noticed, a moment after it happened."""

    study_id: Id
    counted: int
    model: Annotated[str | None, about("The recommendation. Null while nobody counts.")]
    previous_model: Annotated[str | None, about("The one before the event.")]
    session_id: Annotated[str | None, about("Null in `recommendation.changed`.")]
    respondent: Annotated[str | None, about("The session's, or null if it has been deleted.")]
    status: Annotated[str | None, about("The session's status, if there is a session.")]


class WebhookEvent(Struct, kw_only=True):
    """What is posted to a study's `webhook_url`, signed as in Standard Webhooks."""

    id: Annotated[str, about("As in the header `webhook-id`. The same in every attempt.")]
    sequence: Annotated[int, about("The event's place among the study's, from 1.", 12)]
    type: EventType
    timestamp: Moment
    data: EventData
