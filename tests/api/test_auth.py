import re

import pytest

from hedgemeter.app import create_app
from hedgemeter.errors import Misconfigured
from hedgemeter.settings import Settings
from tests.support.api import answer, as_respondent, body, finish, problem, start


def calls(client, **ids):
    """Every route under /v1, as a method and a path."""
    for rule in client.application.url_map.iter_rules():
        if rule.rule.startswith("/v1"):
            path = re.sub(r"<(?:\w+:)?(\w+)>", lambda name: ids.get(name[1], "x"), rule.rule)
            yield from ((method, path) for method in rule.methods - {"OPTIONS", "HEAD"})


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Bearer wrong", "Bearer é", "Basic x"])
def test_nothing_under_v1_is_open(client, dataset, header):
    session = start(client, dataset_id=dataset["id"])
    for method, path in calls(client, session_id=session["id"], dataset_id=dataset["id"]):
        response = client.open(path, method=method, headers={"Authorization": header})
        assert problem(response, 401)
        assert response.headers["WWW-Authenticate"] == "Bearer"


def test_an_app_without_keys_is_refused(tmp_path):
    with pytest.raises(Misconfigured):
        create_app(Settings(data_dir=str(tmp_path)))


def test_a_token_opens_only_its_sessions_questions_and_answers(client, dataset):
    own, other = (start(client, dataset_id=dataset["id"]) for _ in range(2))

    def opened(session_id):
        return {
            (method, path.removeprefix(f"/v1/sessions/{session_id}"))
            for method, path in calls(client, session_id=session_id, dataset_id=dataset["id"])
            if client.open(path, method=method, headers=as_respondent(own)).status_code != 401
        }

    assert opened(other["id"]) == opened("missing") == set()
    assert {call for call in opened(own["id"]) if not call[1].startswith("/question")} == {
        ("GET", ""),
        ("GET", "/answers"),
        ("POST", "/answers"),
        ("DELETE", "/answers/x"),
    }


def test_a_respondent_is_blind_until_the_end(client, dataset):
    session = start(client, dataset_id=dataset["id"])
    headers, path = as_respondent(session), f"/v1/sessions/{session['id']}"
    answered = answer(client, session, "skip", headers=headers)
    replies = [client.get(path + end, headers=headers) for end in ("", "/question", "/answers")]
    for reply in [answered, *replies]:
        assert body(reply)
        assert not re.search("precise|bold|wary|threshold|beta|estimate|seed|/respond/", reply.text)
    ended = finish(client, answered.json, 2.2)
    final = client.get(path, headers=headers)
    assert body(final)["interval"] == ended["interval"]
    assert not re.search("precise|bold|wary", final.text)
