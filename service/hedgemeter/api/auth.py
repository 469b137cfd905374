"""Who is calling, and who may call what. Each route says so itself, with `allow`."""

from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum, auto
from hashlib import sha256
from hmac import compare_digest
from typing import Any, NamedTuple

from flask import Flask, current_app, g, request
from werkzeug.exceptions import Forbidden, Unauthorized

from hedgemeter.api import cookie
from hedgemeter.api.context import root_url, service
from hedgemeter.elicitation.session import Session
from hedgemeter.errors import NotFound
from hedgemeter.services import sign_in
from hedgemeter.services.studies.study import StudyLog

READING = ("GET", "HEAD")
KEY_HEADER = "Hedgemeter-Key"
"""For callers behind a proxy that uses `Authorization` for a password of its own."""
NONCE_HEADER = "X-CSRF-Token"
"""Only the console's pages know the nonce, so another site cannot make a browser change things."""

Route = Callable[..., Any]


class Role(Enum):
    """The kind of credential that a caller has sent."""

    KEY = auto()
    """An API key, or the console's cookie. A read-only one is allowed too, but only to GET."""
    READ_ONLY_KEY = auto()
    """A read-only key. A route that stores nothing, but is not a GET, must allow it by name."""
    RESPONDENT = auto()
    """The token of the session in the path."""
    INVITED = auto()
    """The token in the `invite_url` of the study in the path."""
    RESULTS = auto()
    """The token in the `results_url` of the study in the path."""
    NOBODY = auto()


class Caller(NamedTuple):
    """Who has sent the request."""

    role: Role
    session: Session | None = None
    """A respondent's session. It was read to check the token, so the route need not read it."""
    study: StudyLog | None = None
    """An invited person's study, which was also read to check the token."""

    @property
    def has_key(self) -> bool:
        return self.role in (Role.KEY, Role.READ_ONLY_KEY)

    @property
    def may_write(self) -> bool:
        """Whether the caller may change things, and so be shown links that do."""
        return self.role is Role.KEY


def allow(*roles: Role) -> Callable[[Route], Route]:
    """Declare who may call a route. With `NOBODY`, credentials are not looked at."""

    def declare(route: Route) -> Route:
        vars(route)["roles"] = roles
        return route

    return declare


def install(app: Flask, open_endpoints: Collection[str]) -> None:
    """Guard every route. `open_endpoints` are those that libraries add, for anybody to call."""
    for endpoint, route in app.view_functions.items():
        if not (hasattr(route, "roles") or endpoint in open_endpoints):
            raise TypeError(f"The route {endpoint} must declare its callers, with `auth.allow`.")

    @app.before_request
    def identify() -> None:
        route = current_app.view_functions.get(request.endpoint or "")
        g.caller = Caller(Role.NOBODY)
        # Flask itself answers OPTIONS, which browsers send without credentials.
        if route and request.endpoint not in open_endpoints and request.method != "OPTIONS":
            g.caller = _caller_among(vars(route)["roles"])


def caller() -> Caller:
    found: Caller = g.caller
    return found


def is_respondent() -> bool:
    """Whether the caller must be kept blind to models, thresholds and the running interval."""
    return caller().role is Role.RESPONDENT


def link_root() -> str | None:
    """What respondents' links start with, or None if the caller may not see them."""
    return root_url() if caller().may_write else None


def load_session(id: str) -> Session:
    """The session in the path, which may have been read already to check its token."""
    return caller().session or service().sessions.get(id)


def role_of_key(secret: str) -> Role | None:
    """The role of an API key, or None if it is unknown. A key in both lists is read-only."""
    settings = service().settings
    kinds = {Role.READ_ONLY_KEY: settings.read_only_keys, Role.KEY: settings.api_keys}
    for role, keys in kinds.items():
        if any(same_secret(secret, key) for key in keys):
            return role
    return None


def same_secret(given: str, expected: str) -> bool:
    """Compare two secrets, in a time that says nothing of where they differ."""
    return compare_digest(given.encode(), expected.encode())


def _caller_among(roles: Collection[Role]) -> Caller:
    if Role.NOBODY in roles:
        return Caller(Role.NOBODY)
    if Role.KEY in roles and _secret_in_headers() is None and (known := cookie.signed_in()):
        if sign_in.has_ended(service(), known):
            raise Unauthorized("This browser has signed out. Sign in again.")
        nonce = request.headers.get(NONCE_HEADER, "")
        if request.method not in READING and not same_secret(nonce, known.nonce):
            raise Forbidden(
                "That did not come from the console as it is signed in. Reload the page."
            )
        secret = known.key
    else:
        secret = bearer_secret()
    g.credential = secret
    if Role.KEY in roles and (role := role_of_key(secret)):
        return _key_holder(role, roles)
    if holder := _token_holder(secret, roles):
        return holder
    if Role.INVITED in roles or Role.RESULTS in roles:
        raise Unauthorized(
            "That key or link is not valid here. The link may have been cut short, replaced or "
            "revoked, or there may be no such study."
        )
    raise Unauthorized(
        "That key is not valid here. A link's token opens only what it was made for."
    )


def credential() -> str:
    """The key or token that the caller has shown, in a header or through the cookie."""
    secret: str = g.credential
    return secret


def key_fingerprint() -> str | None:
    """The first 8 digits of the SHA-256 of the caller's API key. None for a link's token."""
    return sha256(credential().encode()).hexdigest()[:8] if caller().has_key else None


def bearer_secret() -> str:
    """The key or token in the request's headers. Raises `Unauthorized` if there is none."""
    if (secret := _secret_in_headers()) is None:
        raise Unauthorized("Send an API key in the header `Authorization: Bearer KEY`.")
    return secret


def _secret_in_headers() -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else request.headers.get(KEY_HEADER)


def _key_holder(role: Role, roles: Collection[Role]) -> Caller:
    """The caller with a key of this role. Raises `Forbidden` if a read-only key tries to write."""
    if role in roles or request.method in READING:
        return Caller(role)
    raise Forbidden("That key is read-only. Use one from HEDGEMETER_API_KEYS for this call.")


def _token_holder(secret: str, roles: Collection[Role]) -> Caller | None:
    path = request.view_args or {}
    with suppress(NotFound):
        if Role.RESPONDENT in roles:
            session = service().sessions.get(path["session_id"])
            if same_secret(secret, session.started.token):
                return Caller(Role.RESPONDENT, session)
        if Role.INVITED in roles or Role.RESULTS in roles:
            study = service().studies.get(path["study_id"])
            invitation, results = study.setup.invitation.token, study.setup.results_token
            if Role.INVITED in roles and same_secret(secret, invitation):
                return Caller(Role.INVITED, study=study)
            if Role.RESULTS in roles and results and same_secret(secret, results):
                return Caller(Role.RESULTS)
    return None
