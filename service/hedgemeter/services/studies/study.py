"""A study as its log says it is: its settings, its places, and what its owners have done.

Who has finished, who counts and what to deploy are not in the log. `roster` derives them.
"""

from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from msgspec import structs

from hedgemeter.elicitation.options import Options
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.schemas.studies import DecisionSummary
from hedgemeter.services.options import shown
from hedgemeter.store import Version
from hedgemeter.store.formats.studies import (
    Adoption,
    Change,
    Deployed,
    Membership,
    News,
    Opened,
    Setup,
)

JUST_OPENED = Version(length=1, touches=0)


@dataclass
class StudyLog:
    """The state of a study after every entry of its log has been applied."""

    id: str
    opened: Opened
    setup: Setup
    updated_at: datetime
    version: Version = JUST_OPENED
    setup_position: int = 0
    ancestors: tuple[str, ...] = ()
    follow_ups: tuple[str, ...] = ()
    """Its descendants, including any that were deleted."""
    places: dict[str, Membership] = field(default_factory=dict)
    """Every membership by its session's id, even if that session has been deleted."""
    left_out: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()
    adopted: Adoption | None = None
    closing: bool = False
    history: dict[int, Change] = field(default_factory=dict)
    """What its owners did, by position in the log. Adoptions have only their summaries here."""
    old_news: list[News] = field(default_factory=list)
    """The events for its webhook that format 2 kept in the log."""

    @property
    def dataset_id(self) -> str:
        assert self.opened.options.dataset_id
        return self.opened.options.dataset_id

    @property
    def options(self) -> Options:
        """The present options."""
        return replace(self.opened.options, **self.setup.options)

    @property
    def revision(self) -> int:
        return sum(self.version) - 1

    @property
    def awaited(self) -> list[Membership]:
        """The places whose sessions this follow-up has yet to start."""
        return [place for place in self.places.values() if place.awaited]

    @property
    def decisions(self) -> list[DecisionSummary]:
        """The adopted decisions, oldest first."""
        return [change.adoption.summary for change in self.history.values() if change.adoption]

    @property
    def deployed(self) -> Deployed | None:
        """What was last adopted or, before that, a follow-up's incumbent."""
        if not (adopted := self.adopted):
            return self.opened.incumbent
        return Deployed(adopted.summary.model, adopted.summary.dataset_id, adopted.rule)

    def terms(self, dataset_id: str) -> Options:
        """The options by which a data set is judged. `models` applies only to the study's own."""
        options = self.options
        return options if dataset_id == self.dataset_id else replace(options, models=None)

    def shown_options(self, dataset_id: str) -> SessionOptions:
        options = shown(self.terms(dataset_id))
        return options if self.opened.same_seed else structs.replace(options, seed=None)

    def copy(self) -> Self:
        """A study that `apply` can change without changing this one."""
        parts = {name: copy(getattr(self, name)) for name in ("places", "history", "old_news")}
        return replace(self, **parts)

    def apply(self, change: Change) -> None:
        """Take in the log's next entry."""
        position = self.version.length
        self.version, self.updated_at = Version(position + 1, 0), change.at
        self.ancestors = change.ancestors or self.ancestors
        self.closing |= change.closing
        self.places.update((place.session_id, place) for place in change.members)
        if change.setup:
            self.setup, self.setup_position = change.setup, position
        for session_id, left_out in change.left_out.items():
            others = self.left_out - {session_id}
            self.left_out = others | {session_id} if left_out else others
        if change.deleted:
            self.deleted |= set(change.deleted)
        if change.follow_up:
            self.follow_ups += (change.follow_up,)
        if adoption := change.adoption:
            self.adopted = adoption
            adoption = structs.replace(adoption, record=b"", rule=None)
        if change.setup or change.left_out or change.deleted or change.follow_up or adoption:
            self.history[position] = structs.replace(change, members=(), adoption=adoption)
