"""`hedgemeter openapi`."""

import json
import tempfile
from contextlib import closing

import click
import yaml

from hedgemeter.api.context import EXTENSION
from hedgemeter.app import create_app
from hedgemeter.settings import Settings


@click.command()
def openapi() -> None:
    """Print the OpenAPI description as YAML."""
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(Settings(data_dir=folder, api_keys=("unused",)))
        with closing(app.extensions[EXTENSION]):
            description = json.loads(app.test_client().get("/openapi.json").text)
    click.echo(yaml.safe_dump(description, sort_keys=False, allow_unicode=True), nl=False)
