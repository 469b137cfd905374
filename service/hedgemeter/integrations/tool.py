"""What the service asks of an annotation tool."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from hedgemeter.elicitation.questions import Choice
from hedgemeter.services.links import ToolProject


class Prompt(NamedTuple):
    """What a task shows. All but `html` is plain text."""

    heading: str
    help: str
    html: str
    buttons: Mapping[str, str]
    """The label for each value that can be chosen."""


class Annotation(NamedTuple):
    """One person's answer to a task."""

    annotator: str
    choice: Choice | None
    """None if it holds nothing that answers the question."""


class Task(NamedTuple):
    """One question in a project."""

    id: str
    question_id: str
    annotations: Sequence[Annotation]
    """The one that was saved last comes last."""


class Tool(Protocol):
    """A place where people answer tasks. It knows nothing of sessions.

    Every method raises `Unavailable` when the tool is down or slow, and `Misconfigured` when it
    refuses the operator's settings. Those that need a project raise `NotFound` without it.
    """

    def find_or_create(self, title: str) -> ToolProject: ...

    def delete_twins(self, title: str, kept: ToolProject) -> None:
        """Delete the other projects of this title that have no tasks."""

    def exists(self, project: ToolProject) -> bool: ...

    def delete(self, project: ToolProject) -> None:
        """Delete a project. It may be gone already."""

    def url(self, project: ToolProject) -> str:
        """Where a person answers one task after another."""

    def subscribe(self, project: ToolProject, url: str, headers: Mapping[str, str]) -> bool:
        """Have `url` called whenever an annotation changes. Returns whether the tool agreed."""

    def tasks(self, project: ToolProject) -> list[Task]:
        """The tasks that `add_task` made, oldest first."""

    def add_task(self, project: ToolProject, question_id: str, prompt: Prompt) -> None: ...

    def delete_task(self, task: Task) -> None:
        """Delete a task. It may be gone already."""
