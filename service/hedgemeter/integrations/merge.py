"""Work out how the answers in a tool's project should change a session. This does no I/O.

A person can answer in the tool and elsewhere, so neither is a copy of the other. The link holds
what each task said when it was last read, and only a difference from that moves the session.
"""

from collections.abc import Sequence
from datetime import datetime

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.questions import Choice
from hedgemeter.elicitation.session import Event, Session, Undone, planned_id
from hedgemeter.errors import Conflict
from hedgemeter.integrations.tool import Annotation, Task
from hedgemeter.services.links import Link, TaskChange


def next_change(link: Link, session: Session, tasks: Sequence[Task]) -> TaskChange | None:
    """The earliest answer in the tool that is not as it was last read."""
    known = {change.task_id: change.choice for change in link.changes}
    # A question that was asked again has several tasks. The newest with an answer speaks for it.
    speakers = {t.question_id: t for t in tasks if t.id in known or _choice(t, link)}
    for question_id, held in _choices(session).items():
        task = speakers.get(question_id)
        if task and (choice := _choice(task, link)) != known.get(task.id):
            # An answer that was given elsewhere meanwhile came first, so it stands.
            applies = held != choice and held in (None, known.get(task.id))
            annotator = link.respondent or _annotations(task, link)[-1].annotator
            position = len(session.events) if applies else None
            return TaskChange(task.id, question_id, annotator, choice, position)
    return None


def owed_events(link: Link, session: Session, dataset: Dataset | None, at: datetime) -> list[Event]:
    """The events that apply the link's latest change: undos back to its question, and an answer."""
    change = link.changes[-1] if link.changes else None
    if change is None or change.position is None or change.question_id not in _choices(session):
        return []
    if not all(isinstance(event, Undone) for event in session.events[change.position :]):
        return []
    events: list[Event | None] = []
    try:
        while _choices(session)[change.question_id]:
            events.append(undone := session.undo(session.steps[-1].question.id, at))
            assert undone
            session = Session(session.id, [*session.events, undone])
    except Conflict:
        return []  # It would run out of undos halfway, and lose answers for nothing.
    if change.choice and (reopened := session.state.question):
        events.append(session.answer(dataset, reopened.id, change.choice, at))
    return [event for event in events if event]


def waiting(link: Link, tasks: Sequence[Task]) -> list[Task]:
    """The tasks that the tool would put to the respondent."""
    return [task for task in tasks if not _annotations(task, link)]


def _choices(session: Session) -> dict[str, Choice | None]:
    """The answer that stands for each question, in order, and None for the open one.

    Tasks know a question by its planned id, so a task still speaks for it after an undo.
    """
    choices: dict[str, Choice | None] = {planned_id(q): event.choice for q, event in session.steps}
    if question := session.state.question:
        choices[planned_id(question)] = None
    return choices


def _annotations(task: Task, link: Link) -> list[Annotation]:
    """The respondent's annotations. Until the link has a respondent, it is the first to answer."""
    first = next((each.annotator for each in task.annotations if each.choice), None)
    respondent = link.respondent or first
    return [each for each in task.annotations if respondent in (None, each.annotator)]


def _choice(task: Task, link: Link) -> Choice | None:
    annotations = _annotations(task, link)
    return annotations[-1].choice if annotations else None
