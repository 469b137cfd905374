"""The Flask application: its routes, their guard and their errors."""

from threading import Event
from typing import Any

from flask import Flask

from hedgemeter.api import auth, problems
from hedgemeter.api.context import EXTENSION
from hedgemeter.api.middleware import cors, left_out, proxies, tracking
from hedgemeter.api.openapi import describe
from hedgemeter.api.requests import undeclared
from hedgemeter.api.routes import (
    advice,
    console,
    console_parts,
    datasets,
    exports,
    label_studio,
    members,
    operations,
    pages,
    predictions,
    questions,
    reports,
    rules,
    sessions,
    studies,
    uploads,
)
from hedgemeter.errors import Misconfigured
from hedgemeter.observability.metrics import Metrics
from hedgemeter.services.service import Service
from hedgemeter.settings import Settings

BLUEPRINTS = (
    datasets.blueprint,
    uploads.blueprint,
    studies.blueprint,
    members.blueprint,
    advice.blueprint,
    sessions.blueprint,
    questions.blueprint,
    rules.blueprint,
    predictions.blueprint,
    exports.blueprint,
    pages.blueprint,
    reports.blueprint,
    label_studio.blueprint,
    operations.blueprint,
)
LIBRARY_ENDPOINTS = (
    "api-docs.openapi_json",
    "api-docs.openapi_swagger_ui",
    "docs_assets.static",
    "pages.static",
)
"""The OpenAPI description, its page and static files. They hold no data, so they need no key."""


class Application(Flask):
    def log_exception(self, exc_info: Any) -> None:
        # Flask's own message quotes the path, which may hold a secret.
        self.logger.error("Unexpected exception", exc_info=exc_info)


def create_app(
    settings: Settings, draining: Event | None = None, metrics: Metrics | None = None
) -> Flask:
    """Make the application. It opens the store, so call this after any fork.

    Once `draining` is set, /readyz fails.
    """
    if not settings.api_keys:
        raise Misconfigured("The API is never open: give at least one key in api_keys.")
    app = Application(__name__, static_folder=None)
    app.extensions[EXTENSION] = Service(settings)
    app.extensions[operations.DRAINING] = draining or Event()
    tracking.install(app, metrics or Metrics())
    cors.install(app, settings.cors_origins)
    proxies.install(app, settings)
    description = describe(app, BLUEPRINTS)
    # The console is for people, so it is left out of the OpenAPI description.
    app.register_blueprint(console.blueprint)
    app.register_blueprint(console_parts.blueprint)
    problems.install(app)
    auth.install(app, LIBRARY_ENDPOINTS)
    left_out.install(app)
    undeclared.install(app, description["paths"])
    return app
