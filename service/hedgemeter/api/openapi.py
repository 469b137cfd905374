"""The OpenAPI description, and the page that shows it."""

from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import flask
import flask_smorest
import msgspec
from apispec.ext.marshmallow import MarshmallowPlugin, resolver
from marshmallow import Schema

from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.problems import MEDIA_TYPE, Problem, component, phrase
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.schemas.sessions import NewSession

OVERVIEW = """\
Measure how much hedging a person wants from a set-valued classifier.

Upload a data set of predictions, start a session, and post answers until the session ends. It
then gives the model to deploy, what misses and hedges cost that person, and an interval [β, γ] for
their utility parameter θ. A study does the same for a panel, from one link.
"""
KEYS = "An API key. The token in a session's `respondent_url` opens that session alone."

WITHOUT_FIXED_DEFAULT = ("seed", "utility")
"""The options whose defaults are chosen for each session."""

# Relative, so that the page works under any path prefix.
ASSETS = "docs/"
assets = flask.Blueprint(
    "docs_assets", "flask_swagger_ui", static_folder="dist", static_url_path="/docs"
)


def describe(app: flask.Flask, blueprints: Sequence[Blueprint]) -> dict[str, Any]:
    """Register the blueprints, and serve /openapi.json and /docs. Returns the description."""
    app.config.update(
        API_TITLE="Hedgemeter",
        API_VERSION=version("hedgemeter"),
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX="/",
        OPENAPI_SWAGGER_UI_PATH="/docs",
        OPENAPI_SWAGGER_UI_URL=ASSETS,
        OPENAPI_SWAGGER_UI_CONFIG={"validatorUrl": None},
    )
    options = {"info": {"description": OVERVIEW}, "security": [{"key": []}]}
    plugin = MarshmallowPlugin(schema_name_resolver=_schema_name)
    api = flask_smorest.Api(app, spec_kwargs=options | {"marshmallow_plugin": plugin})
    components = api.spec.components
    content = {MEDIA_TYPE: {"schema": Problem.__name__}}
    problems = {component(status): phrase(status) for status in HTTPStatus}
    problems[api.DEFAULT_ERROR_RESPONSE_NAME] = "Any other problem"
    for name, description in problems.items():
        components.response(name, {"description": description, "content": content}, lazy=True)
    components.security_scheme("key", {"type": "http", "scheme": "bearer", "description": KEYS})
    structs = [Problem, *(struct for each in blueprints for struct in each.structs)]
    _, schemas = msgspec.json.schema_components(structs, ref_template="#/components/schemas/{name}")
    _complete_options(schemas[NewSession.__name__])
    for name, schema in schemas.items():
        components.schema(name, schema)
    for blueprint in blueprints:
        api.register_blueprint(blueprint)
    app.register_blueprint(assets)
    return dict(api.spec.to_dict())


def _complete_options(new_session: dict[str, Any]) -> None:
    """Add the method's defaults, and put the data set first: generated clients go by position."""
    options = new_session["properties"]
    for name, option in options.items():
        if (
            isinstance(default := getattr(DEFAULTS, name), str | int | float)
            and name not in WITHOUT_FIXED_DEFAULT
        ):
            option["default"] = default
    new_session["properties"] = {"dataset_id": options["dataset_id"]} | options


def _schema_name(schema: type[Schema]) -> str:
    """A schema's name in the description. flask-smorest's own get none, which leaves them out."""
    return "" if schema.__module__.startswith("flask_smorest") else resolver(schema)
