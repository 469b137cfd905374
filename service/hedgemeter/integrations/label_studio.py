"""Label Studio as an annotation tool."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from http import HTTPStatus
from itertools import islice
from json import JSONDecodeError
from typing import Any, get_args

from markupsafe import Markup

from hedgemeter.elicitation.questions import Choice
from hedgemeter.errors import HedgemeterError, Misconfigured, NotFound, Unavailable
from hedgemeter.integrations.tool import Annotation, Prompt, Task
from hedgemeter.languages import _
from hedgemeter.services import budget
from hedgemeter.services.links import ToolProject
from hedgemeter.settings import Settings

TIMEOUT_SECONDS = 5
PAGE_SIZE = 100
TASK_FIELDS = "id,data,annotations,completed_by,updated_at,was_cancelled,result"
"""The fields to fetch. Label Studio applies the list to a task's annotations too."""
MAX_ANNOTATORS = 100
"""How many people may hold a task. With one, a colleague who only looks locks others out."""
# Events about tasks are left out, or adding a task in the webhook would call the webhook again.
EVENTS = ("ANNOTATION_CREATED", "ANNOTATIONS_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED")

# The hints beside the choices are hidden, since "[1]" can be taken for a predicted digit.
LABEL_CONFIG = Markup("""\
<View style="max-width: 46em">
  <Style>
    .lsf-choice .lsf-hint { display: none; }
    [data-color-scheme=dark] .hm-question { color-scheme: dark; }
  </Style>
  <Header value="$heading"/>
  <Header value="$help" size="5" style="margin-bottom: 1em; font-size: 1em; font-weight: 400"/>
  <HyperText name="question" value="$question" inline="true" selectionEnabled="false"/>
  <Choices name="choice" toName="question" value="$choices" choice="single-radio"
           showInline="true" required="true" requiredMessage="%s"/>
</View>
""")


@cache
def connect(settings: Settings) -> "LabelStudio":
    """The process's one client, which keeps its connections and its access token."""
    if not (settings.label_studio_url and settings.label_studio_token):
        raise Misconfigured(
            "Label Studio is not set up. Set HEDGEMETER_LABEL_STUDIO_URL and "
            "HEDGEMETER_LABEL_STUDIO_TOKEN, and restart the service."
        )
    try:
        import label_studio_sdk

        client_class: Any = label_studio_sdk.LabelStudio
    except ImportError:
        raise Misconfigured(
            "The Label Studio SDK is missing. Install Hedgemeter with its `label-studio` extra."
        ) from None
    url = settings.label_studio_url.rstrip("/")
    with _translated():
        # The SDK's own retries would repeat a POST whose reply was lost.
        client = client_class(
            base_url=url,
            api_key=settings.label_studio_token,
            timeout=TIMEOUT_SECONDS,
            max_retries=0,
            follow_redirects=False,
        )
    return LabelStudio(client, url)


class LabelStudio:
    """A `Tool`, through Label Studio's SDK."""

    def __init__(self, client: Any, url: str) -> None:
        self._client = client
        self._url = url

    def find_or_create(self, title: str) -> ToolProject:
        if found := self._titled(title):
            return _project(found[0])
        with _translated():
            created = self._client.projects.create(
                title=title,
                description=_("Questions for one person. Each follows from the answers before it."),
                label_config=str(LABEL_CONFIG % _("Choose an answer first.")),
                maximum_annotations=MAX_ANNOTATORS,
                enable_empty_annotation=False,
            )
        return _project(created)

    def delete_twins(self, title: str, kept: ToolProject) -> None:
        for found in self._titled(title):
            if found.task_number == 0 and _project(found) != kept:
                self.delete(_project(found))

    def exists(self, project: ToolProject) -> bool:
        return project in map(_project, self._projects(ids=project.id, include="id,created_at"))

    def delete(self, project: ToolProject) -> None:
        with suppress(NotFound), _translated():
            self._client.projects.delete(int(project.id))

    def url(self, project: ToolProject) -> str:
        return f"{self._url}/projects/{project.id}/data?labeling=1"

    def subscribe(self, project: ToolProject, url: str, headers: Mapping[str, str]) -> bool:
        webhooks = self._client.webhooks
        wanted: dict[str, Any] = {
            "url": url,
            "headers": dict(headers),
            "actions": EVENTS,
            "is_active": True,
            "send_for_all_actions": False,
            "send_payload": False,
        }

        def ours() -> list[Any]:
            with _translated():
                found = webhooks.list(project=project.id)
            named = (each for each in found if headers.keys() <= (each.headers or {}).keys())
            return sorted(each.id for each in named)

        existing = ours()
        try:
            with _translated():
                if existing:
                    webhooks.update(existing[0], **wanted)
                else:
                    webhooks.create(project=int(project.id), **wanted)
        except Misconfigured:
            return False  # The token has just worked, so it is the address that is refused.
        for twin in ours()[1:]:
            with suppress(NotFound), _translated():
                webhooks.delete(twin)
        return True

    def tasks(self, project: ToolProject) -> list[Task]:
        with _translated():
            pages = self._client.tasks.list(
                project=int(project.id),
                include=TASK_FIELDS,
                resolve_uri=False,
                page_size=PAGE_SIZE,
            )
            # Left to itself, the SDK finds the end by asking for a page too many.
            found = list(islice(pages, pages.response.total))
        return [
            Task(str(task.id), str(task.data["question_id"]), _annotations(task.annotations))
            for task in sorted(found, key=lambda task: task.id)
            if "question_id" in task.data
        ]

    def add_task(self, project: ToolProject, question_id: str, prompt: Prompt) -> None:
        data = {
            "question_id": question_id,
            "heading": prompt.heading,
            "help": prompt.help,
            "question": prompt.html,
            "choices": [
                {"alias": value, "value": label, "hotkey": str(digit)}
                for digit, (value, label) in enumerate(prompt.buttons.items(), 1)
            ],
        }
        with _translated():
            self._client.tasks.create(project=int(project.id), data=data, overlap=MAX_ANNOTATORS)

    def delete_task(self, task: Task) -> None:
        with suppress(NotFound), _translated():
            self._client.tasks.delete(task.id)

    def _titled(self, title: str) -> list[Any]:
        found = self._projects(title=title, include="id,created_at,title,task_number")
        return [project for project in found if project.title == title]

    def _projects(self, **query: str) -> list[Any]:
        with _translated(not_found=Misconfigured):
            return self._client.projects.list(**query).items or []


def _project(project: Any) -> ToolProject:
    return ToolProject(str(project.id), str(project.created_at.timestamp()))


def _annotations(annotations: list[dict[str, Any]]) -> list[Annotation]:
    in_order = sorted(annotations, key=lambda each: (each["updated_at"], each["id"]))
    return [Annotation(str(each["completed_by"]), _choice(each)) for each in in_order]


def _choice(annotation: dict[str, Any]) -> Choice | None:
    """Label Studio's API stores any result, so only one known choice counts as an answer."""
    if annotation["was_cancelled"]:
        return "skip"
    match annotation["result"]:
        case [{"value": {"choices": [given]}}]:
            return next((choice for choice in get_args(Choice) if choice == given), None)
    return None


@contextmanager
def _translated(not_found: type[HedgemeterError] = NotFound) -> Iterator[None]:
    """Turn the SDK's errors into ours. Theirs may quote the token, so none is passed on."""
    from httpx import HTTPError
    from label_studio_sdk.core.api_error import ApiError

    budget.current_claim().release_slot()  # A slow Label Studio must keep no answer waiting.
    try:
        yield
    except (HTTPError, JSONDecodeError) as error:
        raise Unavailable(
            f"Label Studio did not answer ({type(error).__name__}). Try again, and check "
            "HEDGEMETER_LABEL_STUDIO_URL if it goes on."
        ) from None
    except ApiError as error:
        status = error.status_code or 0
        if status == HTTPStatus.NOT_FOUND and not_found is NotFound:
            raise NotFound("The session's project in Label Studio was deleted.") from None
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise Misconfigured(
                f"Label Studio refused the token ({status}). Set HEDGEMETER_LABEL_STUDIO_TOKEN to "
                "a personal access token from its Account & Settings page."
            ) from None
        if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Unavailable(f"Label Studio failed with status {status}. Try again.") from None
        raise Misconfigured(
            f"Label Studio's API gave an unexpected reply (status {status}). Check that "
            "HEDGEMETER_LABEL_STUDIO_URL is the address of its home page, after any redirect."
        ) from None
