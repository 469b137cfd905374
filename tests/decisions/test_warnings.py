"""What a data set says of the sessions that it can serve."""

import numpy as np
import pytest

from tests.decisions.support import answer_by, row
from tests.support.api import body, problem, start, upload
from tests.support.data import instances
from tests.support.materials import repeated


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


def test_long_lists_are_not_called_equally_good(client):
    classes = "abcdefghijkl"
    rows = [
        row(label, **{f"top_{size}": classes[:size] for size in (5, 8, 10)})
        for label, count in zip(classes, [40] * 5 + [4] * 7, strict=True)
        for _ in range(count)
    ]
    dataset = upload(client, rows)
    assert (codes(dataset), dataset["resolution"]) == (["theta_not_measured"], 2)
    options = {"dataset_id": dataset["id"], "goal": "choose_model", "seed": 0}
    scanner = {"sizes": [{"size": 10, "handling": 0.02, "harm": 1}]}
    assert (
        answer_by(client, start(client, **options), scanner)["recommendation"]["model"] == "top_10"
    )
    refusal = problem(
        client.post("/v1/sessions", json={"dataset_id": dataset["id"], "utility": "paper"}), 422
    )
    assert "differ only in larger ones" in refusal["detail"]
    assert '"utility": "flexible"' in refusal["detail"]


def test_models_with_nothing_to_weigh_are_flagged(client):
    dataset = upload(client, repeated((30, "x", "xy")))
    assert codes(dataset)[-1] == "no_informative_question"
    assert "little to ask" in dataset["warnings"][-1]["message"]
    assert "θ" not in dataset["warnings"][-1]["message"]


def test_a_single_answer_with_its_probabilities_needs_no_warning(client):
    rows = instances(2000, probabilities=True)
    for each in rows:
        each["predictions"] = {"y_pred": each["predictions"]["precise"]}
    assert codes(upload(client, rows)) == []


@pytest.mark.parametrize(("rows", "flagged"), [(1000, ["lac_99"]), (10, [])])
def test_coverage_far_under_its_level_is_flagged(client, rows, flagged):
    covered = np.arange(rows) % 10 > 0
    mask = np.stack([np.column_stack([covered, ~covered])] * 2, axis=-1)
    given = {"classes": ["x", "y"], "labels": ["x"] * rows, "masks": {"lac": mask.tolist()}}
    given["levels"] = [0.9, 0.99]
    for path, status in ("/v1/datasets", 201), ("/v1/scores?theta=2", 200):
        warnings = body(client.post(path, json=given), status)["warnings"]
        assert [each["model"] for each in warnings if each["code"] == "under_coverage"] == flagged
