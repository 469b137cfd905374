"""What each release stored must open, whole, in this one. Never remake a fixture to pass."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from hedgemeter.api.context import EXTENSION
from hedgemeter.services.links import Links
from hedgemeter.store.formats.codec import FORMAT
from tests.support.api import answer, as_respondent, body, finish, problem, start
from tests.support.redis_servers import redis_server


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request):
    return Path(__file__).parent / "fixtures" / f"format-{request.param}"


@pytest.fixture(params=["sqlite", "redis"])
def restored(request, folder, tmp_path, make_client):
    if request.param == "sqlite":
        shutil.copy(folder / "hedgemeter.sqlite3", tmp_path)
        yield make_client()
    else:
        with redis_server(tmp_path, "--appendonly", "no") as redis:
            redis.kill()
            shutil.copy(folder / "dump.rdb", redis.folder)
            redis.start()
            redis.client.config_set("appendonly", "yes")
            yield make_client(redis_url=redis.url)


def assert_holds(reply, recorded):
    """A reply may have gained fields, and warnings after those that it had."""
    if isinstance(recorded, dict):
        # The first release worked this out wrongly for a wide interval. It was never stored.
        recorded.pop("too_close_to_call", None)
        for estimate in ("expected_questions", "question_range"):  # Nor are these.
            recorded.pop(estimate, None)
        for worded_when_read in ("trade", "result", "in_words"):
            recorded.pop(worded_when_read, None)
        if advice := recorded.get("recommendation"):
            # How sure the advice is, and by how much it leads, are worked out when it is read.
            for key in ("settled", "excess"):
                advice.pop(key, None)
            for rival in advice.get("rivals") or ():
                rival.pop("lead", None), rival.pop("excess", None)
        for key, value in recorded.items():
            assert_holds(reply[key][: len(value)] if key == "warnings" else reply[key], value)
    elif isinstance(recorded, list):
        for pair in zip(reply, recorded, strict=True):
            assert_holds(*pair)
    else:
        assert reply == pytest.approx(recorded)


def test_records_read_as_they_did(restored, folder):
    replies = json.loads((folder / "replies.json").read_text())
    assert len(replies) >= 10
    for path, recorded in replies.items():
        assert_holds(body(restored.get(path)), recorded)


def test_sessions_go_on_with_their_old_tokens(restored):
    for listed in body(restored.get("/v1/sessions"))["sessions"]:
        path, token = f"/v1/sessions/{listed['id']}", as_respondent(listed)
        if not listed["answered"]:
            assert finish(restored, body(restored.get(path, headers=token)), 1.8)
            continue
        latest = body(restored.get(f"{path}/answers"))["answers"][-1]["question_id"]
        reopened = body(restored.delete(f"{path}/answers/{latest}", headers=token))
        assert reopened["question"]["id"].startswith(latest)
        assert finish(restored, reopened, 1.8)["answered"] >= listed["answered"]


def test_a_data_set_takes_new_sessions(restored):
    for dataset in body(restored.get("/v1/datasets"))["datasets"]:
        session = finish(restored, start(restored, dataset_id=dataset["id"], seed=2), 1.8)
        assert session["interval"]["beta"] <= 1.8 <= session["interval"]["gamma"] < 3


def test_links_to_label_studio_open(restored):
    links = Links(restored.application.extensions[EXTENSION].store, "label-studio")
    (link,) = map(links.get, links.session_ids())
    assert [change.choice for change in link.changes] == ["a", "b"]


@pytest.mark.parametrize(
    ("version", "kind"), [(FORMAT + 1, "undone"), (0, "undone"), (FORMAT, "paused")]
)
def test_an_unknown_event_is_refused_and_not_taken_for_an_undo(client, dataset, version, kind):
    session = body(answer(client, start(client, dataset_id=dataset["id"]), "a"))
    store = client.application.extensions[EXTENSION].store
    _, _, event = msgspec.msgpack.decode(store.get("sessions", session["id"])[-1])
    store.append("sessions", session["id"], 2, msgspec.msgpack.encode((version, kind, event)))
    refusal = problem(client.get(f"/v1/sessions/{session['id']}"), 503)
    assert f"{kind!r} in format {version}" in refusal["detail"]


@pytest.mark.parametrize("folder", [Path(__file__).parent / "fixtures/format-2"])
def test_an_old_data_set_says_what_needs_a_new_upload(restored):
    (dataset,) = body(restored.get("/v1/datasets"))["datasets"]
    path = f"/v1/datasets/{dataset['id']}"
    shares = dict.fromkeys(dataset["classes"], 1 / len(dataset["classes"]))
    assert body(restored.post(f"{path}/ranking", json={"costs": {}, "prevalence": shares}))
    named = restored.post(f"{path}/ranking", json={"costs": {"alarm": {"bus": 1}}})
    assert "Upload the file again" in problem(named, 422)["detail"]
    assert "again" in problem(restored.post(f"{path}/rule", json={"costs": {}}), 409)["detail"]
