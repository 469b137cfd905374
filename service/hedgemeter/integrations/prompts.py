"""The task that a session needs next: its open question, or its result."""

from collections.abc import Callable

from hedgemeter.elicitation.session import Session, planned_id
from hedgemeter.integrations.tool import Prompt
from hedgemeter.languages import _
from hedgemeter.services.service import Service
from hedgemeter.services.views.sessions import live_session
from hedgemeter.web.respondent import phrases
from hedgemeter.web.respondent.question import render_html
from hedgemeter.web.templating import render


def prompt_id(session: Session) -> str:
    """The id of the task that the session needs now. Each of its tasks has a different one."""
    question = session.state.question
    return planned_id(question) if question else f"end-{len(session.events)}"


def prompt(session: Session, service: Service, image_url: Callable[[int], str]) -> Prompt:
    """What the next task shows. `image_url` gives an image's address from its example's number."""
    question, shown = session.state.question, live_session(service, session, "", blind=True)
    if question and shown.question:
        html = render_html(shown.question, shown, lambda at: image_url(question.batch.examples[at]))
        keys = _(
            "Keys 1 to 4 choose. If the tasks run out before you see “Thank you”, reload the page."
        )
        return Prompt(phrases.question(), keys, html, phrases.choices())
    # Without a last task, the end would look just like a next question that is late.
    html = render("respondent/result.html", session=shown)
    return Prompt(phrases.thanks(), phrases.saved(), html, {"done": _("Done")})
