"""The manual's five lines, where a user has installed the package, far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.panel import answer_invitation
from tests.support.programs import run
from tests.support.studies import person
from tests.test_manual import blocks

ROOT = Path(__file__).parents[2]
FIVE_LINES = next(block for block in blocks("README.md", "python") if ".sweep(" in block)

DATA = """
from sklearn.datasets import load_digits
X, y = load_digits(return_X_y=True)
X_held_out, y_held_out = X[60:], y[60:]
"""
TRAINING = """
from sklearn.linear_model import LogisticRegression
model = LogisticRegression(max_iter=1000).fit(X[:60], y[:60])
"""
# A later process asks the service for the sets that its own rule gives.
BY_THE_SERVICE = """
import json
from hedgemeter import Client
client = Client()
(study,) = client.list_studies()
rule = client.resume(study.id).rule()
print(json.dumps(client.predict_sets(model.predict_proba(X_held_out), rule=rule)))
"""
SERVING = """
import importlib.util, json, pickle
assert not importlib.util.find_spec("hedgemeter")
with open("predictor.pickle", "rb") as file:
    predictor = pickle.load(file)
print(json.dumps([predictor.name, predictor.predict(X_held_out)]))
"""


def environment_with(folder, *requirements):
    """The Python of a new virtual environment."""
    run("uv", "venv", "--python", sys.executable, folder)
    python = folder / "bin" / "python"
    run("uv", "pip", "install", "--python", python, "-c", ROOT / "requirements.lock", *requirements)
    return python


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the package as it is now, whether committed or not."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "service", folder / "service")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-verify", "-m", "Copy"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def serving_python(tmp_path_factory):
    return environment_with(tmp_path_factory.mktemp("serving"), "scikit-learn")


def place_in(folder):
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("HEDGEMETER_", "PYTHON"))}
    return {"cwd": folder, "env": clean | {"HEDGEMETER_DATA_DIR": str(folder / "data")}}


def from_a_wheel(source, folder):
    run("uv", "build", "--wheel", "--out-dir", folder, source)
    return f"{next(folder.glob('*.whl'))}[sweep]"


def from_a_git_url(source, folder):
    return f"hedgemeter[sweep] @ git+{source.as_uri()}"


@pytest.mark.parametrize("origin", [from_a_wheel, from_a_git_url])
def test_from_a_classifier_to_a_predictor_that_serves_alone(
    origin, source, serving_python, tmp_path
):
    python = environment_with(tmp_path / "venv", origin(source, tmp_path))
    place = place_in(tmp_path)
    assert len([line for line in FIVE_LINES.splitlines() if line]) == 5

    command = [python, "-u", "-c", DATA + TRAINING + FIVE_LINES]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **place) as notebook:
        try:
            panel = [person(hedge) for hedge in (0.1, 0.15, 0.2)]
            answer_invitation(notebook.stdout.readline().strip(), *panel)
            printed, _ = notebook.communicate(timeout=300)
        finally:
            notebook.kill()
    assert notebook.returncode == 0

    expected = json.loads(run(python, "-c", DATA + TRAINING + BY_THE_SERVICE, **place))
    name, sets = json.loads(run(serving_python, "-c", DATA + SERVING, **place))
    assert "tailored" in printed.partition(".")[0]
    assert name == "tailored"
    assert [list(map(str, each)) for each in sets] == expected
    assert len(set(map(len, sets))) > 1


def test_logits_need_no_extra(source, tmp_path):
    python = environment_with(tmp_path / "venv", f"hedgemeter @ git+{source.as_uri()}")
    guide = "\n".join(blocks("docs/using/routing.md", "python"))
    script = f"import importlib.util\nassert not importlib.util.find_spec('sklearn')\n{guide}"
    run(python, "-c", script, **place_in(tmp_path))
    assert json.loads((tmp_path / "rule.json").read_text())["max_set_size"] == 3
