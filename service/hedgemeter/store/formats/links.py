"""The record of a session's link to an annotation tool. It has the id of its session."""

from dataclasses import dataclass

from hedgemeter.elicitation.questions import Choice
from hedgemeter.store.formats.codec import Codec


@dataclass(frozen=True, slots=True)
class ToolProject:
    """The project in an annotation tool in which a session is answered."""

    id: str
    created: str
    """When it was made. Another server, or a reinstalled one, may give a project the same id."""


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
