"""`hedgemeter study`, against a real server."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from hedgemeter import Rule
from hedgemeter.cli.main import COMMANDS, main
from tests.client.conftest import abstaining
from tests.client.test_arrays import NAMES, sample
from tests.support.panel import answer_invitation
from tests.support.servers import KEY, replica
from tests.support.studies import PRECISE, WARY


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with replica(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def command(server):
    def run(*arguments, key=KEY):
        settings = {"HEDGEMETER_URL": server.url, "HEDGEMETER_KEY": key}
        arguments = ["study", *map(str, arguments)]
        return CliRunner().invoke(main, arguments, env=settings, catch_exceptions=False)

    return run


@pytest.fixture
def file(tmp_path, arrays):
    """Write a CSV file whose models are the named ones of `arrays`, or lists of their own."""
    labels, models = arrays

    def write(**columns):
        chosen = {k: models[v] if isinstance(v, str) else v for k, v in columns.items()}
        pd.DataFrame({"answer": labels} | (chosen or models)).to_csv(tmp_path / "sets.csv")
        return tmp_path / "sets.csv", "--label=answer"

    return write


@pytest.fixture
def opened(command, file, request):
    name = f"--name={request.node.name}"
    result = command("open", *file(), "--options", '{"seed": 1}', name, "--json")
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_open_prints_the_links(command, file, server):
    result = command("open", *file(), "--models=precise,wary")
    assert f"Invitation: {server.url}/join/" in result.stdout
    assert result.exit_code == 0


def test_status_is_undecided_until_enough_people_count(command, opened):
    assert command("status", opened["id"]).exit_code == 4
    answer_invitation(opened["invite_url"], WARY)
    assert command("status", opened["id"], "--respondents=2", "--wait=0.2").exit_code == 4
    result = command("status", opened["name"], "--wait=60")
    assert (result.exit_code, "Deploy wary." in result.stdout) == (0, True)
    reply = json.loads(command("status", opened["id"], "--json").stdout)
    assert (reply["counted"], reply["recommendation"]["model"]) == (1, "wary")


def test_check_has_a_code_for_each_verdict(command, opened, file):
    check = ("check", opened["id"], *file(narrow="precise", wide="wary"), "--json")
    early = command(*check, "--incumbent=wide")
    assert (early.exit_code, json.loads(early.stdout)["error"]) == (4, "Conflict")
    answer_invitation(opened["invite_url"], WARY, WARY)
    for incumbent, code, switch in [("wide", 0, False), ("narrow", 3, True)]:
        result = command(*check, f"--incumbent={incumbent}")
        reply = json.loads(result.stdout)
        assert (result.exit_code, reply["switch"], reply["model"]) == (code, switch, "wide")
    assert command(*check[:-1], "--incumbent=narrow").stdout.startswith("Switch from narrow")


def test_check_is_undecided_about_what_nobody_was_asked(command, opened, file, arrays):
    answer_invitation(opened["invite_url"], PRECISE)
    new = file(old="precise", new=abstaining(arrays[1]))
    result = command("check", opened["id"], *new, "--incumbent=old")
    assert (result.exit_code, "follow-up" in result.stdout) == (4, True)


def test_check_reports_an_adopted_model_that_has_got_worse(command, opened, file, arrays):
    answer_invitation(opened["invite_url"], WARY, WARY)
    assert command("check", opened["id"], *file(wary="wary")).exit_code == 2
    assert command("adopt", opened["id"], "--model=precise").exit_code == 1
    assert command("adopt", opened["id"], "--note=For May.").stdout.startswith("Adopted wary on")
    assert command("decisions", opened["id"]).stdout.endswith("For May.\n")
    assert command("check", opened["id"], *file(wary="wary")).exit_code == 0
    blind = [[name for name in sets if name != "van"] or ["bus"] for sets in arrays[1]["wary"]]
    result = command("check", opened["id"], *file(wary=blind))
    assert (result.exit_code, "worse" in result.stdout) == (5, True)


def test_the_rule_is_printed_as_its_file(command, opened, tmp_path):
    labels, chances, _ = sample(NAMES[:2])
    pd.DataFrame(chances, columns=NAMES[:2]).assign(label=labels).to_csv(tmp_path / "scores.csv")
    study = json.loads(command("open", tmp_path / "scores.csv", "--json").stdout)
    answer_invitation(study["invite_url"], WARY)
    assert Rule.from_dict(json.loads(command("rule", study["id"]).stdout)).classes == (
        "bus",
        "opel",
    )
    assert command("rule", opened["id"]).exit_code == 1


def test_a_name_that_two_studies_have_is_refused(command, opened, file):
    other = json.loads(command("open", *file(), f"--name={opened['name']}", "--json").stdout)
    result = command("check", opened["name"], *file(), "--incumbent=wary")
    assert result.exit_code == 1
    assert opened["id"] in result.stderr
    assert other["id"] in result.stderr


def test_failures(command, opened, file):
    unreadable = command("open", file()[0], "--json")
    assert (unreadable.exit_code, json.loads(unreadable.stdout)["field"]) == (1, "label")
    assert "label is missing" in unreadable.stderr
    assert command("status", opened["id"], key="wrong").exit_code == 1
    assert command("status", "no such study").exit_code == 1
    assert command("open", "no-such.csv").exit_code == 2
    assert command("open", *file(), "--options=[]").exit_code == 2


def test_a_name_cannot_command_the_terminal_or_start_a_line(command, file):
    opened = json.loads(command("open", *file(), "--name=a\n::error::\x9b2J", "--json").stdout)
    assert command("status", opened["id"]).stdout.startswith("Study: a ::error:: 2J\n")


def test_help_lists_every_command():
    printed = CliRunner().invoke(main, ["--help"]).stdout
    assert all(f"\n  {name} " in printed for name in COMMANDS)
    assert all(CliRunner().invoke(main, [name, "--help"]).exit_code == 0 for name in COMMANDS)
    assert CliRunner().invoke(main, ["main"]).exit_code == 2
