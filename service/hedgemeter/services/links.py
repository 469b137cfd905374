"""The record that ties a session to a project: the project, then each change read from it."""

import hmac
from collections.abc import Iterator
from dataclasses import dataclass

from hedgemeter.services.ids import id_batches
from hedgemeter.services.records import create, delete
from hedgemeter.store import Store
from hedgemeter.store.collections import LABEL_STUDIO as LABEL_STUDIO
from hedgemeter.store.formats.links import ENTRIES
from hedgemeter.store.formats.links import ProjectOpened as ProjectOpened
from hedgemeter.store.formats.links import TaskChange as TaskChange
from hedgemeter.store.formats.links import ToolProject as ToolProject


@dataclass(frozen=True, slots=True)
class Link:
    """A session's present project, and the changes read from it."""

    session_id: str
    opened: ProjectOpened
    changes: tuple[TaskChange, ...]
    length: int
    """How many entries the record has, including those about earlier projects."""

    @property
    def project(self) -> ToolProject:
        return self.opened.project

    @property
    def respondent(self) -> str | None:
        """The one annotator whom the session measures: the first who answered."""
        return self.changes[0].annotator if self.changes else None

    def sign(self, purpose: str) -> str:
        """A secret that is good for one purpose alone, since the tool's users can all read it."""
        return hmac.new(self.opened.key, purpose.encode(), "sha256").hexdigest()[:32]


class Links:
    """The stored links to one tool."""

    def __init__(self, store: Store, collection: str) -> None:
        self._store = store
        self._collection = collection

    def get(self, session_id: str) -> Link | None:
        link = None
        for entry in self._store.get(self._collection, session_id) or ():
            link = _extended(link, session_id, ENTRIES.decode(entry))
        return link

    def add(
        self, link: Link | None, session_id: str, entry: ProjectOpened | TaskChange
    ) -> Link | None:
        """Append an entry and return the longer link. None if another request wrote first."""
        encoded = ENTRIES.encode(entry)
        if link:
            added = self._store.append(self._collection, session_id, link.length, encoded)
        else:
            added = create(self._store, self._collection, session_id, [encoded])
        return _extended(link, session_id, entry) if added else None

    def delete(self, session_id: str) -> None:
        delete(self._store, self._collection, session_id)

    def session_ids(self) -> Iterator[str]:
        for ids in id_batches(self._store, self._collection):
            yield from ids


def _extended(link: Link | None, session_id: str, entry: ProjectOpened | TaskChange) -> Link:
    length = link.length + 1 if link else 1
    if isinstance(entry, ProjectOpened):
        return Link(session_id, entry, (), length)
    assert link
    return Link(session_id, link.opened, (*link.changes, entry), length)
