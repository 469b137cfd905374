"""Who may call what. Everything under /v1 needs an API key, unless a route says otherwise."""

from collections.abc import Callable
from hmac import compare_digest
from typing import Any, TypeVar

from flask import current_app, g, request
from werkzeug.exceptions import Unauthorized

from hedgemeter.api.context import service
from hedgemeter.elicitation.session import Session
from hedgemeter.errors import NotFound

Route = TypeVar("Route", bound=Callable[..., Any])

GUARDED = ("/v1/", "/metrics")


def open_to_respondent(route: Route) -> Route:
    """Let the token of the session in the path call this route too."""
    route.open_to_respondent = True  # type: ignore[attr-defined]
    return route


def authenticate() -> None:
    # Flask itself answers OPTIONS, which browsers send without credentials.
    if not request.path.startswith(GUARDED) or request.method == "OPTIONS":
        return
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("Send an API key in the header `Authorization: Bearer KEY`.")
    secret = secret.strip()
    if any(same_secret(secret, key) for key in service().settings.api_keys):
        return
    route = current_app.view_functions.get(request.endpoint or "")
    if getattr(route, "open_to_respondent", False) and request.view_args:
        try:
            session = service().sessions.get(request.view_args["session_id"])
        except NotFound:
            pass
        else:
            if same_secret(secret, session.started.token):
                g.respondent_session = session
                return
    raise Unauthorized(
        "That key is not valid here. A respondent's token opens only its own session."
    )


def same_secret(given: str, expected: str) -> bool:
    return compare_digest(given.encode(), expected.encode())


def is_respondent() -> bool:
    """Whether the caller must be kept blind to models, thresholds and the running interval."""
    return "respondent_session" in g


def load_session(id: str) -> Session:
    """A respondent's session has been read already, to check the token."""
    return g.get("respondent_session") or service().sessions.get(id)
