"""The example in the docs, run as its reader would run it."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.respondents import flawless_choice
from tests.support.data import ndjson
from tests.support.http import call
from tests.support.programs import run
from tests.support.servers import KEY, replica

ROOT = Path(__file__).parents[2]


def generate_client(folder):
    # The hooks only format the code.
    (folder / "config.yaml").write_text("post_hooks: []")
    options = [f"--path={ROOT / 'openapi.yaml'}", "--meta=none", "--output-path=hedgemeter_client"]
    generator = Path(sys.executable).with_name("openapi-python-client")
    run(generator, "generate", *options, "--config=config.yaml", cwd=folder)


def the_session(server):
    (listed,) = call(server, "/v1/sessions").json()["sessions"]
    return call(server, f"/v1/sessions/{listed['id']}").json()


def test_the_example_runs_a_session_to_its_end(tmp_path, rows):
    generate_client(tmp_path)
    (tmp_path / "rows.jsonl").write_bytes(ndjson(rows))
    environment = os.environ | {"KEY": KEY, "PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    printed, given = "", []
    with replica(tmp_path) as server:
        command = [sys.executable, ROOT / "docs/examples/generated_client.py", server.url]
        with subprocess.Popen(
            [*command, "rows.jsonl"], cwd=tmp_path, env=environment, **pipes
        ) as example:
            for line in example.stdout:
                printed += line
                if line.startswith("Which is better?"):
                    given.append(flawless_choice(the_session(server)["question"], theta=1.9))
                    print(given[-1], file=example.stdin, flush=True)
        session = the_session(server)
        answers = call(server, f"/v1/sessions/{session['id']}/answers").json()["answers"]

    assert example.returncode == 0
    assert session["question"] is None
    assert [answer["choice"] for answer in answers] == given != []
    assert "between {beta:.2f} and {gamma:.2f}".format(**session["interval"]) in printed
    assert f"Deploy {session['recommendation']['model']}." in printed
