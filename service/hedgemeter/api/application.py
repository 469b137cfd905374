"""The routes, their guard and their errors, put on an application."""

from flask import Flask

from hedgemeter.api import auth, problems
from hedgemeter.api.middleware import left_out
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
"""The description, its page and static files. They hold no data."""


def install(app: Flask) -> None:
    """Register every route, the guard and the error handlers."""
    description = describe(app, BLUEPRINTS)
    # Pages for people, and so no part of the description.
    app.register_blueprint(console.blueprint)
    app.register_blueprint(console_parts.blueprint)
    problems.install(app)
    auth.install(app, LIBRARY_ENDPOINTS)
    left_out.install(app)
    undeclared.install(app, description["paths"])
