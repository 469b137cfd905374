"""Opening and deleting projects, and what they give away."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.label_studio.study import Study, deliver
from tests.support.api import problem, start
from tests.support.data import instances
from tests.support.programs import wait_until
from tests.support.servers import KEY


def projects_of(study):
    return study.owner.call("GET", f"projects/?title={study.id}")["results"]


def test_opening_again_gives_the_same_project_and_mends_its_webhook(study):
    first = study.opened
    assert first["webhook"] is True
    study.drop_webhooks()
    assert study.open() == first
    study.answer("a")
    study.assert_in_step(["a"])


def test_opening_at_once_leaves_one_project_one_webhook_and_one_task(study):
    assert study.call("DELETE", study.project_path).status_code == 204

    def open_project(_):
        return wait_until(lambda: study.call("POST", study.project_path), timeout=120).json()

    with ThreadPoolExecutor(3) as pool:
        (project,) = {each["project_id"] for each in pool.map(open_project, range(3))}
    study.project = project
    assert [str(each["id"]) for each in projects_of(study)] == [project]
    assert study.webhook()["is_active"]
    study.assert_in_step([])


def test_an_empty_twin_is_deleted_but_not_one_with_tasks(study):
    title = {"title": projects_of(study)[0]["title"]}
    _, copy = (study.owner.call("POST", "projects/", title)["id"] for _ in range(2))
    study.owner.call("POST", "tasks/", {"project": copy, "data": {"text": "someone's work"}})
    study.open()
    assert {each["id"] for each in projects_of(study)} == {int(study.project), copy}


def test_a_deleted_project_is_replaced_on_request_and_no_answer_is_lost(study):
    study.answer("a")
    old, webhook = study.project, study.webhook()
    study.owner.call("DELETE", f"projects/{old}/")
    assert deliver(webhook) == 404
    assert study.open()["project_id"] != old
    study.answer("b")
    study.assert_in_step(["a", "b"])


def test_deleting_through_the_api_takes_the_last_answer_first(study):
    study.drop_webhooks()
    study.answer("a")
    assert study.call("DELETE", study.project_path).status_code == 204
    assert study.choices() == ["a"]
    assert projects_of(study) == []


def test_a_deleted_session_asks_nothing_more(study):
    assert study.call("DELETE", study.path).status_code == 204
    study.answer("a")
    assert study.owner.next_task(study.project) is None
    assert study.call("POST", study.project_path).status_code == 404


def test_a_project_gives_nothing_away(hedgemeter, studio):
    rows = instances()
    for row in rows:
        row["predictions"] = {f"covert-{k}": v for k, v in row["predictions"].items()}
    study = Study(hedgemeter, studio, rows, respondent="covert name")
    thresholds = []
    for _ in range(3):
        thresholds.append(study.session()["question"].get("threshold_fraction"))
        study.answer(study.right_choice(1.9))
    tasks = study.tasks()
    everything = json.dumps([projects_of(study), study.webhook(), tasks])

    token = study.session()["respondent_url"].partition("#")[2]
    for secret in ("covert", "threshold", token, KEY, studio.token):
        assert secret not in everything
    fractions = {each for each in thresholds if each and "/" in each}
    assert fractions
    assert fractions.isdisjoint(re.findall(r"\d+/\d+", everything))


@pytest.mark.parametrize(
    ("setting", "suffix", "status"),
    [("label_studio_token", "x", 409), ("label_studio_url", "/projects/x", 503)],
)
def test_a_wrong_setting_is_named(make_client, settings, setting, suffix, status):
    client = make_client(**settings | {setting: settings[setting] + suffix})
    session = start(client, builder="scenario")
    response = client.post(f"/v1/sessions/{session['id']}/integrations/label-studio")
    assert f"HEDGEMETER_{setting.upper()}" in problem(response, status)["detail"]
    assert settings["label_studio_token"] not in response.text
