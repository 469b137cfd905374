"""The record of a session's link to an annotation tool. It has the id of its session."""

from dataclasses import dataclass

from hedgemeter.elicitation.questions import Choice
from hedgemeter.store.formats.codec import Codec


@dataclass(frozen=True, slots=True)
class ToolProject:
    """A session's place in an annotation tool."""

    id: str
    created: str
    """Tells it from a project that gets the same id on another or a reinstalled server."""


@dataclass(frozen=True, slots=True)
class ProjectOpened:
    """The session has a new project. Earlier entries are about one that is gone."""

    project: ToolProject
    root_url: str
    key: bytes


@dataclass(frozen=True, slots=True)
class TaskChange:
    """A task's answer was given, changed or deleted. It is recorded before the session follows."""

    task_id: str
    question_id: str
    annotator: str
    choice: Choice | None
    position: int | None
    """How many events the session had. None if the session is to stay as it is."""


ENTRIES = Codec[ProjectOpened | TaskChange](opened=ProjectOpened, change=TaskChange)
