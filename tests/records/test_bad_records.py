"""A record that is damaged, orphaned or from a later release harms no other, and is not lost."""

import csv
from contextlib import closing
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import msgspec
import pytest

from hedgemeter.errors import Unavailable
from hedgemeter.services.copying import copy_store
from hedgemeter.services.ids import new_id
from hedgemeter.store.collections import DATASETS, SESSIONS, STUDIES
from hedgemeter.store.formats.codec import FORMAT
from hedgemeter.store.sqlite import SqliteStore
from tests.records.brief_studies import join, open_study
from tests.records.steps import service_of, sweep_by, when_all_so_far_is_old
from tests.support.api import answer, body, problem, start

UNREADABLE = {
    "later format": msgspec.msgpack.encode((FORMAT + 1, "started", {})),
    "unknown kind": msgspec.msgpack.encode((FORMAT, "paused", {})),
    "missing fields": msgspec.msgpack.encode((FORMAT, "started", {})),
    "no MessagePack": b"\xc1",
    "empty": b"",
}


def answered(client, dataset_id):
    return body(answer(client, start(client, dataset_id=dataset_id, mode="exact"), "a"))["id"]


def left_out(reply):
    assert reply.status_code == 200, reply.text
    return set(reply.headers.get("Records-Left-Out", "").split(", ")) - {""}


class Mess:
    """One sound data set and session, among every kind of bad record."""

    def __init__(self, client, store, new_dataset):
        self.dataset, self.bad_dataset, gone = new_dataset(), new_dataset(), new_dataset()
        self.unreadable = set()
        for entry in UNREADABLE.values():
            new, grown = new_id(datetime.now(UTC)), answered(client, self.dataset)
            store.put(SESSIONS, new, [entry], self.dataset)
            store.append(SESSIONS, grown, 2, entry)
            self.unreadable |= {new, grown}
        self.orphan, self.stranded = answered(client, gone), answered(client, self.bad_dataset)
        store.delete(DATASETS, gone)
        store.delete(DATASETS, self.bad_dataset)
        store.put(DATASETS, self.bad_dataset, [UNREADABLE["later format"]] * 3)
        self.session = answered(client, self.dataset)
        self.bad_sessions = self.unreadable | {self.orphan, self.stranded}


@pytest.fixture
def mess(client, store, new_dataset):
    return Mess(client, store, new_dataset)


def test_lists_groups_and_exports_give_the_rest_and_name_what_they_leave_out(
    mess, make_replica, caplog
):
    client = make_replica()
    for path, name, key, sound, bad in [
        ("datasets", "datasets", "id", mess.dataset, {mess.bad_dataset}),
        ("sessions", "sessions", "id", mess.session, mess.bad_sessions),
        ("export/sessions", "sessions", "session_id", mess.session, mess.bad_sessions),
        ("export/answers", "answers", "session_id", mess.session, mess.bad_sessions),
        (f"datasets/{mess.dataset}/group", "members", "session_id", mess.session, mess.unreadable),
    ]:
        caplog.clear()
        reply = client.get(f"/v1/{path}", buffered=True)
        assert left_out(reply) == bad, path
        assert [each[key] for each in reply.json[name]] == [sound]
        assert all(id in caplog.text for id in bad)
    reply = client.get("/v1/export/answers?format=csv", buffered=True)
    assert left_out(reply) == mess.bad_sessions
    assert len(list(csv.DictReader(reply.text.splitlines()))) == 1
    assert not left_out(client.get(f"/v1/sessions/{mess.session}"))


def test_pages_go_on_past_those_that_are_all_bad(mess, make_replica):
    client, after, listed = make_replica(), "", []
    while after is not None:
        page = body(client.get("/v1/sessions", query_string={"limit": 2, "after": after}))
        after, listed = page["next"], listed + page["sessions"]
    assert [each["id"] for each in listed] == [mess.session]


def test_a_failing_store_is_not_taken_for_a_bad_record(client, make_replica, new_dataset):
    answered(client, new_dataset())
    replica = make_replica()
    with patch.object(service_of(replica).store, "get", side_effect=Unavailable("Down.")):
        for path in ("sessions", "export/sessions", "export/answers"):
            problem(replica.get(f"/v1/{path}"), 503)


def test_one_that_is_asked_for_says_what_is_wrong_and_can_be_deleted(client, store, mess):
    for id in mess.unreadable:
        detail = problem(client.get(f"/v1/sessions/{id}"), 503)["detail"]
        assert "Upgrade this replica" in detail or "damaged" in detail
    for id in mess.bad_sessions:
        assert client.delete(f"/v1/sessions/{id}").status_code == 204
    assert client.delete(f"/v1/datasets/{mess.bad_dataset}").status_code == 204
    assert (store.ids(DATASETS), store.ids(SESSIONS)) == ([mess.dataset], [mess.session])


def test_a_sweep_keeps_what_it_cannot_read_and_an_orphan_until_it_expires(
    client, store, mess, make_replica
):
    assert not sweep_by(make_replica(retention_days=None), datetime.now(UTC) + timedelta(1000))
    assert sweep_by(client, when_all_so_far_is_old()) == {SESSIONS: 3}
    assert set(store.ids(SESSIONS)) == mess.unreadable
    assert store.ids(DATASETS) == [mess.dataset, mess.bad_dataset]


@pytest.mark.usefixtures("mess")
def test_every_record_is_copied_as_it_is(store, tmp_path):
    with closing(SqliteStore(tmp_path / "target")) as target:
        assert all(each.outcome.is_in_target for each in copy_store(store, target))
        for collection in (DATASETS, SESSIONS):
            ids = store.ids(collection)
            assert target.get_many(collection, ids) == store.get_many(collection, ids)
            assert target.parents(collection, ids) == store.parents(collection, ids)


def test_a_bad_study_or_member_harms_no_other(client, store, make_replica, new_dataset):
    dataset_id = new_dataset()
    sound, bad = (body(open_study(client, dataset_id), 201)["id"] for _ in range(2))
    kept, damaged = (body(join(client, sound), 201) for _ in range(2))
    body(answer(client, kept, "a"))
    store.append(SESSIONS, damaged["id"], 1, UNREADABLE["later format"])
    store.append(STUDIES, bad, len(store.get(STUDIES, bad)), UNREADABLE["later format"])
    replica = make_replica()
    listed = replica.get("/v1/studies")
    assert [each["id"] for each in listed.json["studies"]] == [sound]
    assert left_out(listed) == {bad, damaged["id"]}
    assert body(replica.get(f"/v1/studies/{sound}"))["members"][0]["answered"] == 1
    assert left_out(replica.get(f"/v1/export/answers?study_id={sound}", buffered=True)) == {
        damaged["id"]
    }
    sweep_by(replica, when_all_so_far_is_old())
    assert store.revision(STUDIES, bad)
    assert replica.delete(f"/v1/datasets/{dataset_id}?with_sessions=true").status_code == 204
    assert store.ids(STUDIES) == store.ids(SESSIONS) == []
