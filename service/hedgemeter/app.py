"""The Flask application."""

from flask import Flask, Response

from hedgemeter import api
from hedgemeter.api.context import EXTENSION
from hedgemeter.errors import Misconfigured
from hedgemeter.settings import Settings
from hedgemeter.workflows import Service


def create_app(settings: Settings) -> Flask:
    """Call this after any fork, since it opens the store."""
    if not settings.api_keys:
        raise Misconfigured("The API is never open: give at least one key in api_keys.")
    app = Flask(__name__, static_folder=None)
    app.extensions[EXTENSION] = Service(settings)
    api.install(app)
    app.after_request(_keep_private)
    return app


def _keep_private(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
