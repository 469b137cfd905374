"""Signed tokens that stand for an API key in a browser, so that the browser never keeps the key.

Each is signed with its key. So any replica can check it, and removing the key revokes it.
Signing out leaves a record in the store, for as long as the token would have lasted.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from typing import Literal, NamedTuple

from itsdangerous import BadData, URLSafeTimedSerializer

from hedgemeter.services.service import Service
from hedgemeter.store.collections import SIGN_OUTS

Purpose = Literal["link", "cookie"]
"""A cookie's token cannot sign in again, so it cannot be kept alive without the key."""

LIFETIME_SECONDS = 24 * 3600


class SignIn(NamedTuple):
    """What a valid token stands for."""

    key: str
    nonce: str
    """The console's pages send it with each request, to show that no other site made that."""


def issue(key: str, purpose: Purpose) -> str:
    """A new token that stands for this key."""
    return _serializer(key, purpose).dumps(secrets.token_urlsafe(12))


def check(token: str, purpose: Purpose, keys: Iterable[str]) -> SignIn | None:
    """What a token stands for. None if it is forged, has expired, or is for none of these keys."""
    for key in keys:
        with suppress(BadData):
            return SignIn(key, _serializer(key, purpose).loads(token, LIFETIME_SECONDS))
    return None


def end(service: Service, known: SignIn) -> None:
    """Make the token useless on every replica, also to anybody who has copied it."""
    service.store.put(SIGN_OUTS, known.nonce, [datetime.now(UTC).isoformat().encode()])


def has_ended(service: Service, known: SignIn) -> bool:
    return service.store.revision(SIGN_OUTS, known.nonce) is not None


def link(key: str, root_url: str) -> str:
    """An address of the console that signs its visitor in."""
    return f"{root_url.rstrip('/')}/#sign-in={issue(key, 'link')}"


def _serializer(key: str, purpose: Purpose) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(key, salt=purpose, signer_kwargs={"digest_method": sha256})
