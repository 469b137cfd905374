"""Keep sessions and their projects in an annotation tool in step."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from hedgemeter.elicitation.session import Session
from hedgemeter.errors import HedgemeterError, NotFound, Unavailable
from hedgemeter.integrations import callbacks, merge, prompts
from hedgemeter.integrations.tool import Task, Tool
from hedgemeter.languages import speaking
from hedgemeter.schemas.sessions import Project
from hedgemeter.services.links import Link, ProjectOpened
from hedgemeter.services.service import Service

KEY_BYTES = 32
MAX_ROUNDS = 20
NO_PROJECT = "This session has no project, or it was deleted. Open one to get a new link."


class _Overtaken(Exception):
    """Another request wrote first, so what this one has read is out of date."""


class Bridge:
    """The tie between sessions and their projects in one tool.

    Every method is safe to repeat, and to run on several replicas at once.
    """

    def __init__(self, service: Service, name: str, tool: Tool) -> None:
        self._service = service
        self._name = name
        self._tool = tool
        self.links = service.links(name)

    def open(self, session_id: str, root_url: str) -> Project:
        """Give the session a project unless it has one, and bring the two into step."""
        language = self._service.sessions.get(session_id).started.options.language
        title = f"Hedgemeter {session_id}"
        link = self.links.get(session_id)
        if not (link and self._tool.exists(link.project)):
            with speaking(language):
                project = self._tool.find_or_create(title)
            opened = ProjectOpened(project, root_url, secrets.token_bytes(KEY_BYTES))
            link = self.links.add(link, session_id, opened) or self._load(session_id)[0]
        # Calls that race can each make a project, and so can a busy tool that retries one.
        self._tool.delete_twins(title, link.project)
        url = callbacks.webhook_url(root_url, self._name, link)
        secret = {callbacks.SECRET_HEADER: callbacks.webhook_secret(link)}
        subscribed = self._tool.subscribe(link.project, url, secret)
        self.sync(session_id)
        return Project(link.project.id, self._tool.url(link.project), subscribed)

    def close(self, session_id: str) -> None:
        """Take the last answers from the session's project, and delete it."""
        link, _ = self._load(session_id)
        if self._tool.exists(link.project):
            self.sync(session_id)
            self._tool.delete(link.project)
        self.links.delete(session_id)

    def sync(self, session_id: str) -> None:
        """Apply the project's answers to the session, and leave its open question as the task."""
        link, _ = self._load(session_id)
        if not self._tool.exists(link.project):
            raise NotFound(NO_PROJECT)
        # Look again after every write, to repair any step that two replicas have both taken.
        for _round in range(MAX_ROUNDS):
            with suppress(_Overtaken):
                if not self._advance(session_id):
                    return
        raise Unavailable("The session and its project keep changing. Try again.")

    def poll(self, ended_too: bool) -> Iterator[str]:
        """Sync every session that has a project, and yield a message for each failure.

        This is how answers arrive when the tool's webhooks are lost or refused.
        """
        try:
            for session_id in self.links.session_ids():
                try:
                    with suppress(NotFound):
                        if ended_too or self._service.sessions.get(session_id).state.question:
                            self.sync(session_id)
                except HedgemeterError as error:
                    yield f"Session {session_id}: {error}"
        except HedgemeterError as error:
            yield str(error)

    def _load(self, session_id: str) -> tuple[Link, Session]:
        link = self.links.get(session_id)
        try:
            session = self._service.sessions.get(session_id)
        except NotFound:
            if link:
                self.links.delete(session_id)
            raise
        if link is None:
            raise NotFound(NO_PROJECT)
        return link, session

    def _advance(self, session_id: str) -> bool:
        """Apply new answers, and update the waiting task. Returns whether anything changed."""
        # The tasks are read last. Otherwise an answer that another replica has just applied
        # could be missing from them, and look deleted.
        link, session = self._load(session_id)
        tasks = self._tool.tasks(link.project)
        length = link.length
        session = self._catch_up(link, session)
        while change := merge.next_change(link, session, tasks):
            if not (longer := self.links.add(link, session_id, change)):
                raise _Overtaken
            link = longer
            session = self._catch_up(link, session)
        latest_link, latest_session = self._load(session_id)
        if latest_link.length != link.length or len(latest_session.events) != len(session.events):
            raise _Overtaken
        return self._ask(link, session, tasks) or link.length > length

    def _catch_up(self, link: Link, session: Session) -> Session:
        dataset = self._service.sessions.dataset(session.started.options)
        for event in merge.owed_events(link, session, dataset, datetime.now(UTC)):
            # Not `sessions.undo`: after losing a race, that would undo the winner's answer.
            if not (longer := self._service.sessions.append(session, event)):
                raise _Overtaken
            session = longer
        return session

    def _ask(self, link: Link, session: Session, tasks: list[Task]) -> bool:
        """Leave the right task waiting, and no other. Returns whether that took a change."""
        wanted = prompts.prompt_id(session)
        waiting = merge.waiting(link, tasks)
        # An open question needs an unanswered task. The closing task is only ever added once.
        candidates = waiting if session.state.question else tasks
        # Of duplicate tasks, every replica keeps the oldest, which is the one that the tool shows.
        kept = next((task for task in candidates if task.question_id == wanted), None)
        surplus = [task for task in waiting if task is not kept]
        for task in surplus:
            self._tool.delete_task(task)
        if not kept:
            root_url = self._service.settings.public_url or link.opened.root_url
            image_url = partial(callbacks.image_url, root_url, self._name, link)
            with speaking(session.started.options.language):
                prompt = prompts.prompt(session, self._service, image_url)
            self._tool.add_task(link.project, wanted, prompt)
        return bool(surplus) or not kept
