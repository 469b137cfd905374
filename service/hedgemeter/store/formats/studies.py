"""A study's records. None holds a person's name, which is in that person's sessions alone."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from hedgemeter.elicitation.decisions.decision import ADOPTED
from hedgemeter.elicitation.options import Options
from hedgemeter.schemas.studies import DecisionSummary, EventType
from hedgemeter.store.formats.codec import Codec


class Deployed(Struct, frozen=True):
    """A model that is in use, and the data set on which it was chosen."""

    model: str
    dataset_id: str
    rule: bytes | None = None
    """As JSON, if the model is an adopted rule."""

    @property
    def name(self) -> str:
        """What it is called among the candidates."""
        return ADOPTED if self.rule else self.model


class Opened(Struct, frozen=True):
    """The first entry of a study's log: what never changes. Each later entry is a `Change`."""

    at: datetime
    options: Options
    same_seed: bool
    """Whether every member gets the seed in `options`, and not one of their own."""
    follows: str | None = None
    incumbent: Deployed | None = None
    webhook_secret: str = ""
    """Only format 2 stores the secret here. Format 3 has it in `Webhook`."""


class InvitationLink(Struct, frozen=True):
    token: str
    limit: int
    open: bool = True
    number: int = 1
    """This link's number among the study's invitation links, from 1."""


class Webhook(Struct, frozen=True):
    url: str | None
    secret: str
    since: datetime
    """When an address was last set where there was none. Nothing earlier is posted."""
    model: str | None = None
    """The model that the study advised at the time `since`."""
    number: int = 0
    """How often an address has been set."""
    old_secret: tuple[str, datetime] | None = None
    """The previous secret, and the time until which events are signed with it too."""


class Setup(Struct, frozen=True):
    """What the owner can change."""

    name: str | None
    instructions: str | None
    invitation: InvitationLink
    results_token: str | None
    webhook: Webhook
    options: dict[str, Any] = {}
    """The options that have been changed since the study was opened."""


class Membership(Struct, frozen=True, omit_defaults=True):
    """A place in a study. It is logged before its session exists, and stays after it has gone."""

    session_id: str
    person_id: str
    """The id of the person's first session, in whichever study that was."""
    at: datetime
    invitation: int | None = None
    """The number of the invitation that admitted them."""
    continues: str | None = None
    """In a follow-up, the earlier session that theirs starts from."""
    awaited: bool = False
    """Whether the follow-up has yet to start their session."""
    simulated: bool = False


class Adoption(Struct, frozen=True):
    summary: DecisionSummary
    basis: str
    """The digest of the people and terms that it rested on."""
    contested: bool
    """Whether it judged another data set, or was given an incumbent."""
    record: bytes
    """The `AdoptedDecision` as JSON, without names."""
    rule: bytes | None


class Change(Struct, frozen=True, omit_defaults=True):
    """Something that was done to a study."""

    at: datetime
    key: str | None = None
    """The fingerprint of the API key that did it."""
    setup: Setup | None = None
    ancestors: tuple[str, ...] = ()
    """In a follow-up, every study that it descends from."""
    members: tuple[Membership, ...] = ()
    left_out: dict[str, bool] = {}
    deleted: tuple[str, ...] = ()
    """Sessions that are about to be deleted."""
    follow_up: str | None = None
    """A descendant that is about to be opened."""
    adoption: Adoption | None = None
    closing: bool = False
    """Whether the study is about to be deleted."""


class Event(Struct, frozen=True):
    """Something that the webhook is to be told."""

    type: EventType
    at: datetime
    counted: int
    model: str | None
    previous_model: str | None
    session_id: str | None = None
    status: str | None = None


class News(Struct, frozen=True):
    """An entry of a study's outbox: events to post, and how the study stood after them."""

    since: datetime
    """The webhook's `since` when the events were noticed. If that changes, they are dropped."""
    events: tuple[Event, ...]
    seen: dict[str, tuple[int, bool]]
    """For each session with new events: the length of its log, and whether it had ended."""
    model: str | None
    basis: str = ""


class Progress(Struct, frozen=True):
    """An entry of a study's outbox: how many events are delivered, and when to try the next."""

    at: datetime
    not_before: datetime
    delivered: int = 0
    """The sequence number of the last event that was accepted."""
    leased: bool = False
    failures: int = 0
    last_error: str | None = None
    setup_position: int = 0
    """The position in the study's log of the settings that the last attempt used."""
    gone: int | None = None
    """The webhook's `number`, if its receiver replied 410."""


class Setup2(Struct):
    name: str | None
    instructions: str | None
    webhook_url: str | None
    invitation: InvitationLink
    results_token: str | None
    follow_ups: tuple[str, ...] = ()


class Membership2(Struct, array_like=True):
    session_id: str
    position: int
    at: datetime
    status: str
    exclusion: str | None
    left_out: bool = False
    invitation: int | None = None
    continues: str | None = None
    simulated: bool = False


class Decision2(Struct):
    model: str


class State2(Struct):
    counted: int = 0
    decision: Decision2 | None = None


class Event2(Struct):
    type: EventType
    session_id: str | None = None
    status: str | None = None


class Change2(Struct):
    """A change in format 2, which also kept the study's decision and its webhook's events."""

    at: datetime
    state: State2
    setup: Setup2 | None = None
    members: tuple[Membership2, ...] = ()
    awaited: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    events: tuple[Event2, ...] = ()
    previous_model: str | None = None


OPENINGS = Codec(opened=Opened)
CHANGES = Codec[Change | Change2](change=Change2, changed=Change)
OUTBOX_ENTRIES = Codec[News | Progress](news=News, progress=Progress)
