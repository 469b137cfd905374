"""The group of commands."""

import sys
from importlib import import_module
from typing import Any

import click

from hedgemeter.errors import HedgemeterError

COMMANDS = {
    "serve": "Serve the API, the console and the respondents' page.",
    "study": "Open studies, follow them, and judge new models.",
    "copy-to-redis": "Copy the SQLite store into Redis.",
    "label-studio": "Work with sessions that are answered in Label Studio.",
    "openapi": "Print the OpenAPI description.",
}
"""Each command's module is imported only on use: the server loads slowly, and not on Windows."""
ON_WINDOWS = ("study",)
NOT_ON_WINDOWS = (
    "The service runs on Linux and macOS. On Windows, run it under WSL or from its container "
    "image. `hedgemeter study` and the Python client can then use it from here."
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(ON_WINDOWS if sys.platform == "win32" else COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name not in self.list_commands(ctx):
            raise click.ClickException(NOT_ON_WINDOWS)
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"hedgemeter.cli.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HedgemeterError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands)
@click.version_option(package_name="hedgemeter")
def main() -> None:
    """Measure how much hedging a person wants from a set-valued classifier.

    Settings come from HEDGEMETER_* environment variables.
    """
