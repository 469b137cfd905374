"""`hedgemeter study`: studies from scripts and CI."""

import json
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from hedgemeter.client import Client, Study, TimedOut, presentation
from hedgemeter.client.client import KEY_VARIABLE, URL_VARIABLE
from hedgemeter.errors import Conflict, HedgemeterError, InvalidInput

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
HOW_TO_READ = {
    "label": "The column of true classes.",
    "id": "The column of ids.",
    "models": "The columns of predictions, with commas; * stands for any text.",
    "probabilities": "The columns of class probabilities.",
    "logits": "The columns of logits.",
    "display": "Columns to show to respondents.",
    "ignore": "Columns to leave out.",
    "classes": "Every class, in the order of masks.",
    "levels": "The confidence levels of masks.",
    "separator": "Of CSV.",
    "encoding": "Of text that is not UTF-8.",
    "sheet": "Of a workbook.",
}


class Exit(IntEnum):
    """The exit codes. click itself uses 1 for a failure, and 2 for a wrong command line."""

    OK = 0
    SWITCH = 3
    UNDECIDED = 4
    DEGRADED = 5


class JsonObject(click.ParamType[dict[str, Any]]):
    name = "json"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> dict[str, Any]:
        try:
            return msgspec.json.decode(value, type=dict[str, Any])
        except msgspec.DecodeError as error:
            self.fail(f"Write a JSON object. {error}.", param, ctx)


def reads_a_file(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, meaning in reversed(HOW_TO_READ.items()):
        command = click.option(f"--{name}", help=meaning)(command)
    return command


def calls_the_service(command: Callable[..., tuple[Any, list[str], Exit]]) -> Callable[..., None]:
    """Give a command a client, and print what it returns: a reply or its lines, and a code."""

    @click.option("--url", help=f"The service. Default: {URL_VARIABLE}, or else the local store.")
    @click.option("--json", "as_json", is_flag=True, help="Print the API's reply, or the error.")
    @wraps(command)
    def run(url: str | None, as_json: bool, **arguments: Any) -> None:
        try:
            with Client(url, share=arguments.pop("share", False)) as client:
                reply, lines, code = command(client, **arguments)
        except HedgemeterError as error:
            if as_json:
                click.echo(msgspec.json.encode(_problem(error)))
            raise
        click.echo(msgspec.json.encode(reply) if as_json else "\n".join(map(_printable, lines)))
        raise SystemExit(code)

    return run


@click.group(epilog=f"The API key is read from {KEY_VARIABLE}.")
def study() -> None:
    """Open studies, follow them, and judge new models by their answers.

    \b
    Exit codes:
      0  done; for `check`, keep the incumbent
      1  failed
      2  the command line is wrong
      3  `check` advises a switch
      4  undecided: too few people count, or a follow-up could change the choice
      5  `check` finds the incumbent clearly worse than when it was chosen
    """


@study.command("open")
@click.argument("file", type=FILE)
@click.option("--name", help="Respondents see it too.")
@click.option("--instructions", help="What each person reads before the first question.")
@click.option("--options", type=JsonObject(), help='Of sessions, as in {"min_coverage": 0.9}.')
@click.option("--webhook-url", help="Where the service is to post events.")
@reads_a_file
@calls_the_service
def open_study(client: Client, file: Path, **arguments: Any) -> tuple[Any, list[str], Exit]:
    """Upload FILE, and open a study of its models."""
    opened = client.study(file, **arguments)
    if client.is_local:
        hint = f"hedgemeter study status {opened.id} --respondents 3 --wait 3600"
        click.echo(f"No service was named, so the links work only during `{hint}`.", err=True)
    return opened.status(), [f"Study: {opened.id}", *_links(opened)], Exit.OK


@study.command()
@click.argument("study_id", metavar="STUDY")
@click.option("--respondents", default=1, type=click.IntRange(1), help="How many must count.")
@click.option("--wait", type=click.FloatRange(0), metavar="SECONDS", help="Wait for them so long.")
@click.option("--share", is_flag=True, help="Open the local service to the network meanwhile.")
@calls_the_service
def status(
    client: Client, study_id: str, respondents: int, wait: float | None
) -> tuple[Any, list[str], Exit]:
    """Print who has answered, and what to deploy. STUDY is an id or a name."""
    found = client.resume(study_id)
    if wait:
        click.echo("\n".join(_links(found)), err=True)
        with suppress(TimedOut):
            found.wait(respondents, wait)
    state = found.status()
    lines = [f"Study: {state.name or state.id}", *_links(found), presentation.turnout(state)]
    if state.recommendation:
        lines += presentation.verdict(found.result())
    lines += presentation.adoption_status(state)
    is_decided = state.recommendation and state.counted >= respondents
    return state, lines, Exit.OK if is_decided else Exit.UNDECIDED


@study.command()
@click.argument("study_id", metavar="STUDY")
@click.argument("file", type=FILE)
@click.option("--incumbent", help="The model in FILE that is deployed. Default: the adopted one.")
@click.option("--adopt", is_flag=True, help="Adopt the advice, if that is to switch.")
@reads_a_file
@calls_the_service
def check(
    client: Client, study_id: str, file: Path, **arguments: Any
) -> tuple[Any, list[str], Exit]:
    """Judge the models in FILE by a study's answers, and say whether to switch."""
    found = client.resume(study_id)
    if not (state := found.status()).counted:
        reason = Conflict(f"Nobody counts in this study yet: {presentation.turnout(state)}")
        return _problem(reason), [str(reason)], Exit.UNDECIDED
    if not (arguments["incumbent"] or state.adopted or state.incumbent):
        raise click.UsageError("No decision has been adopted, so give --incumbent.")
    advice = found.check(file, **arguments)
    verdicts = {
        Exit.DEGRADED: advice.degraded,
        Exit.UNDECIDED: advice.follow_up_advised,
        Exit.SWITCH: advice.switch,
    }
    return advice, presentation.verdict(advice), next(filter(verdicts.get, verdicts), Exit.OK)


@study.command()
@click.argument("study_id", metavar="STUDY")
@click.option("--note", help="Why, for the record.")
@click.option("--model", help="Fail unless this is today's advice.")
@calls_the_service
def adopt(client: Client, study_id: str, **arguments: Any) -> tuple[Any, list[str], Exit]:
    """Record today's advice as the decision, which later answers do not change."""
    decision = client.resume(study_id).adopt(**arguments)
    return decision, [presentation.adoption(decision)], Exit.OK


@study.command()
@click.argument("study_id", metavar="STUDY")
@calls_the_service
def decisions(client: Client, study_id: str) -> tuple[Any, list[str], Exit]:
    """List the adopted decisions, newest first."""
    adopted = client.resume(study_id).decisions()
    lines = list(map(presentation.adoption, adopted)) or ["No decision has been adopted."]
    return {"decisions": adopted}, lines, Exit.OK


@study.command()
@click.argument("study_id", metavar="STUDY")
@calls_the_service
def rule(client: Client, study_id: str) -> tuple[Any, list[str], Exit]:
    """Print the adopted rule as JSON; before any is adopted, today's."""
    document = client.resume(study_id).rule().to_dict()
    return document, [json.dumps(document)], Exit.OK


def _links(study: Study) -> list[str]:
    links = {"Invitation": study.invite_url, "Results": study.results_url}
    return [f"{title}: {url}" for title, url in links.items() if url]


def _problem(error: HedgemeterError) -> dict[str, Any]:
    place = {"field": error.field, "row": error.row} if isinstance(error, InvalidInput) else {}
    return {"error": type(error).__name__, "detail": str(error), **place}


def _printable(line: str) -> str:
    """Blank out control characters, so that no name can command a terminal or a CI system."""
    return "".join(each if each.isprintable() else " " for each in line)
