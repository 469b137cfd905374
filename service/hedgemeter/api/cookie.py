"""The cookie that keeps a browser signed in to the console."""

from hashlib import sha256

from flask import Response, after_this_request, request

from hedgemeter.api.context import root_path, service
from hedgemeter.services import sign_in


def signed_in() -> sign_in.SignIn | None:
    """What the request's cookie stands for, if it has a valid one. It may have signed out."""
    if token := request.cookies.get(_name()):
        return sign_in.check(token, "cookie", service().settings.every_key)
    return None


def put(response: Response, key: str) -> None:
    """Sign the browser in with this key."""
    response.set_cookie(
        _name(),
        sign_in.issue(key, "cookie"),
        max_age=sign_in.LIFETIME_SECONDS,
        path=f"{root_path()}/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )


def sign_out() -> None:
    """End the request's sign-in. The browser loses its cookie even if the store is down or full."""

    @after_this_request
    def remove(response: Response) -> Response:
        response.delete_cookie(_name(), path=f"{root_path()}/")
        return response

    if known := signed_in():
        sign_in.end(service(), known)


def _name() -> str:
    """The cookie's name. It depends on the address, since browsers share cookies between ports."""
    return f"hedgemeter-{sha256(request.root_url.encode()).hexdigest()[:8]}"
