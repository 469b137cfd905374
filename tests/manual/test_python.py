"""The tutorial, the guide to routing and the page on Python, run as they are written."""

import os
import pickle
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import hedgemeter
from hedgemeter import Client, Study
from tests.support.panel import answer_invitation
from tests.support.programs import require, run, wait_until
from tests.support.servers import KEY, environment, replica
from tests.support.studies import WARY
from tests.test_manual import ROOT, blocks

PAGE = "docs/using/python.md"


def follow(page, folder):
    script = "\n".join(blocks(page, "python")).replace(' name="', ' options={"seed": 1}, name="')
    return run(sys.executable, "-c", script, cwd=folder, env=environment(folder))


def test_the_tutorial(tmp_path):
    printed = follow("docs/using/tutorial.md", tmp_path)
    assert "Deploy the tailored rule. This rests on the answers of 3 people" in printed
    _, by_rule, *by_others = map(int, re.search(r"^urgent(.*)", printed, re.M)[1].split())
    assert 2 * by_rule < min(by_others)
    assert "\ntailored [['" in printed
    assert re.search("Switch from deployed to|Keep deployed:", printed)
    usual, tailored = (
        np.array(re.search(rf"^the {name}(.*)", printed, re.M)[1].split(), int)
        for name in ("usual 95%", "tailored rule")
    )
    assert (tailored < usual * [0.3, 1.3, 0.65]).all()


def test_routing_ends_with_the_same_buttons_in_javascript(tmp_path):
    require("node")
    printed = follow("docs/using/routing.md", tmp_path)
    assert "[['lost_card', 'new_card']]\nSwitch from deployed to the tailored rule" in printed
    shutil.copy(ROOT / "docs/examples/apply_rule.js", tmp_path)
    (tmp_path / "route.js").write_text(*blocks("docs/using/routing.md", "js"))
    assert run("node", "route.js", cwd=tmp_path) == "lost_card or new_card\n"


def test_every_example_of_the_client(client, tmp_path, monkeypatch, capsys):
    transport = httpx.WSGITransport(client.application)
    api = Client("http://hedgemeter.test", KEY, transport=transport, data_dir=tmp_path)

    def answered_wait(study, *, wait=Study.wait, **arguments):
        answer_invitation(study.invite_url, WARY, WARY, WARY, transport=transport)
        return wait(study, **arguments)

    monkeypatch.setattr(Study, "wait", answered_wait)
    monkeypatch.setattr(hedgemeter, "Client", lambda *_: api, raising=False)
    monkeypatch.chdir(tmp_path)
    features, columns = make_classification(
        1500, n_informative=6, n_classes=3, class_sep=2, random_state=0
    )
    labels = np.array(["low", "mid", "high"])[columns]
    model = LogisticRegression().fit(features[:300], labels[:300])
    rows, labels = features[300:], labels[300:]
    names = {"Client": hedgemeter.Client, "url": None, "key": None, "texts": None}
    names |= dict.fromkeys(["model", "retrained"], model)
    names |= dict.fromkeys(["X", "X_held_out", "X_new"], rows)
    names |= dict.fromkeys(["y", "y_held_out", "y_new", "labels"], labels)
    names |= {"logits": model.decision_function(rows), "intents": model.classes_}
    names |= {"top": model.predict(rows), "sets": model.predict_proba(rows) > 0.1}

    five_lines, *examples = blocks(PAGE, "python")
    # The last three go on from the five lines.
    for example in [*examples[:-3], five_lines, *examples[-3:]]:
        exec(example, names)
    assert "\nlac_95\n" in capsys.readouterr().out
    assert pickle.loads((tmp_path / "predictor.pickle").read_bytes()).name == "tailored"
    assert names["result"].switch is False


@pytest.fixture
def answered(tmp_path):
    """Run a program against a server, on which three people answer the study that it opens."""
    with replica(tmp_path) as server, Client(server.url, KEY) as api, ThreadPoolExecutor() as pool:
        settings = os.environ | {"HEDGEMETER_URL": server.url, "HEDGEMETER_KEY": KEY}

        def run_it(*command):
            program = pool.submit(run, *command, cwd=tmp_path, env=settings)
            wait_until(lambda: program.done() or list(api.list_studies()), timeout=120)
            for study in api.list_studies():
                answer_invitation(study.invite_url, WARY, WARY, WARY)
            return program.result()

        yield run_it


def test_the_commands(answered, rows, tmp_path):
    require("jq")
    frame = pd.DataFrame([{"label": row["label"]} | row["predictions"] for row in rows])
    frame.to_csv(tmp_path / "predictions.csv")
    frame.rename(columns={"wary": "deployed"}).to_csv(tmp_path / "retrained.csv")
    printed = answered("bash", "-euo", "pipefail", "-c", *blocks(PAGE, "sh"))
    assert "Deploy wary." in printed
    assert "Adopted wary" in printed
    assert "Keep deployed" in printed
