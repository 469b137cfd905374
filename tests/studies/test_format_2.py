"""Studies, follow-ups and waiting events that were stored in format 2."""

import copy
import shutil
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest

from hedgemeter.services.ids import new_id
from hedgemeter.store.collections import SESSIONS, STUDIES
from tests.support.api import body
from tests.support.studies import (
    WARY,
    deliver,
    exported,
    path_of,
    reread,
    service_of,
    take_part,
    work_in_background,
)

FIXTURE = Path(__file__).parents[1] / "store/fixtures/format-2/hedgemeter.sqlite3"


@pytest.fixture
def client(make_client, tmp_path, receiver):
    """A service on the recorded study and its follow-up, whose webhooks go to no listed host."""
    shutil.copy(FIXTURE, tmp_path)
    return make_client(webhook_hosts=(receiver.host,))


@pytest.fixture
def chain(client):
    return [reread(client, each) for each in body(client.get("/v1/studies"))["studies"][::-1]]


def another_follow_up(client, earlier, is_awaited=False):
    """Store a copy of the recorded follow-up that follows it, as format 2 would have."""
    store, (member,) = service_of(client).store, earlier["members"]
    id, session_id = (new_id(datetime.now(UTC)) for _ in range(2))
    opened, first, admitted = map(msgspec.msgpack.decode, store.get(STUDIES, earlier["id"]))
    listed = copy.deepcopy(first)
    listed[2]["setup"]["follow_ups"], listed[2]["awaited"] = [id], []
    listed[2]["state"] = admitted[2]["state"]
    store.append(STUDIES, earlier["id"], 3, msgspec.msgpack.encode(listed))
    opened[2]["follows"], first[2]["awaited"] = earlier["id"], [member["session_id"]]
    (place,) = admitted[2]["members"]
    place[0], place[7] = session_id, member["session_id"]
    entries = [opened, first] if is_awaited else [opened, first, admitted]
    store.put(STUDIES, id, list(map(msgspec.msgpack.encode, entries)), earlier["dataset_id"])
    if not is_awaited:
        (started,) = map(msgspec.msgpack.decode, store.get(SESSIONS, member["session_id"]))
        started[2]["options"]["study_id"] = id
        store.put(SESSIONS, session_id, [msgspec.msgpack.encode(started)], earlier["dataset_id"])
    return {"id": id}


def test_the_events_that_waited_are_sent_once_and_new_ones_follow(client, chain, receiver):
    study = body(client.patch(path_of(chain[0]), json={"webhook_url": receiver.url}))
    deliver(client)
    endings = [e["data"]["respondent"] for e in receiver.events if e["type"] == "session.ended"]
    assert endings == ["nurse 1", "nurse 2"]
    take_part(client, study, WARY)
    deliver(client)
    assert [event["sequence"] for event in receiver.events] == [1, 2, 3, 4, 5, 6]
    assert receiver.events[-1]["data"]["respondent"] == "nurse 4"


def test_the_history_has_what_was_done_then(client, chain):
    kinds = [each["kind"] for each in reread(client, chain[0], "/history")["history"]]
    assert kinds == ["followed_up", "left_out", "opened"]


def test_a_chain_holds_together_without_its_middle(make_client, client, chain):
    first, middle = chain
    last = another_follow_up(client, middle)
    assert client.delete(path_of(middle, "?with_follow_ups=false")).status_code == 204
    other = make_client()
    assert reread(other, last)["members"][0]["person_id"] == first["members"][0]["session_id"]
    other.delete(f"/v1/sessions/{first['members'][0]['session_id']}")
    assert "nurse 1" not in str(exported(other))
    other.delete(path_of(first, "?with_follow_ups=true"))
    assert body(other.get("/v1/studies"))["studies"] == []


def test_those_whom_a_follow_up_awaited_are_still_added(client, chain):
    last = another_follow_up(client, chain[1], is_awaited=True)
    assert reread(client, last)["awaited"] == 1
    work_in_background(client)
    last = reread(client, last)
    assert (last["awaited"], [each["respondent"] for each in last["members"]]) == (0, ["nurse 1"])
