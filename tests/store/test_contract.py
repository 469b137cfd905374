"""What every store promises, on SQLite, standalone Redis, Sentinel and a three-node Cluster."""

import random
import uuid
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgemeter.settings import Settings
from hedgemeter.store import open_store
from tests.support.stores import BACKENDS, race

AWKWARD_NAMES = [
    "*", "a", "a*", "a:", "1:a:", "{a}", "}{", "(a", "[a", "+", "-", "%", "a b\r\n", "a\0", "a\0b",
    "' OR 1=1 --", "é", "\ud800", "\U0010ffff", "x" * 5000,
]  # fmt: skip


@pytest.fixture(scope="module", params=BACKENDS)
def store_settings(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with BACKENDS[request.param](folder) as backend:
        yield Settings(redis_url=backend and backend.url, data_dir=str(folder))


@pytest.fixture(scope="module")
def store(store_settings):
    with closing(open_store(store_settings)) as store:
        yield store


@pytest.fixture
def other_worker(store_settings):
    with closing(open_store(store_settings)) as store:
        yield store


@pytest.fixture
def logs():
    """A collection that no other test uses."""
    return uuid.uuid4().hex


def test_entries_come_back_byte_for_byte_to_any_worker(store, other_worker, logs):
    entries = [bytes(range(256)), b"", b"\r\n", b"0"]
    assert store.put(logs, "a", entries)
    assert other_worker.get(logs, "a") == entries


def test_a_missing_record_is_none_and_cannot_be_changed(store, logs):
    assert store.get(logs, "a") is None
    assert store.get(logs, "a", [0, -1]) is None
    assert store.get(logs, "a", []) is None
    assert not any(store.append(logs, "a", position, b"x") for position in (-1, 0, 1))
    assert not store.delete(logs, "a")
    assert store.ids(logs) == []


def test_positions_choose_and_order_entries(store, logs):
    store.put(logs, "a", [b"0", b"1", b"2"])
    assert store.get(logs, "a", [2, 0, 2, -1]) == [b"2", b"0", b"2", b"2"]
    assert store.get(logs, "a", []) == []


@pytest.mark.parametrize("position", [2, -3])
def test_a_position_that_a_record_lacks_gives_none(store, logs, position):
    store.put(logs, "a", [b"0", b"1"])
    assert store.get(logs, "a", [0, position]) is None


def test_a_repeated_put_succeeds_and_keeps_what_was_appended(store, logs):
    store.put(logs, "a", [b"0", b"1"])
    store.append(logs, "a", 2, b"2")
    assert store.put(logs, "a", [b"0", b"1"])
    assert store.get(logs, "a") == [b"0", b"1", b"2"]


def test_a_put_on_a_taken_id_changes_nothing(store, logs):
    store.put(logs, "a", [b"mine"], parent="p")
    assert not store.put(logs, "a", [b"theirs", b"more"], parent="q")
    assert store.get(logs, "a") == [b"mine"]
    assert (store.ids(logs, "p"), store.ids(logs, "q")) == (["a"], [])


def test_an_append_goes_only_at_the_end_and_may_be_repeated(store, logs):
    store.put(logs, "a", [b"0"])
    assert not store.append(logs, "a", 2, b"too far")
    assert store.append(logs, "a", 1, b"1")
    assert store.append(logs, "a", 2, b"2")
    assert store.append(logs, "a", 1, b"1")
    assert not store.append(logs, "a", 1, b"too late")
    assert store.get(logs, "a") == [b"0", b"1", b"2"]


def test_of_two_rival_appends_exactly_one_is_kept(store, other_worker, logs):
    store.put(logs, "a", [b"start"])
    winners = []
    for position in range(1, 50):
        kept = race(
            lambda at=position: store.append(logs, "a", at, b"ours"),
            lambda at=position: other_worker.append(logs, "a", at, b"theirs"),
        )
        assert sorted(kept) == [False, True]
        winners.append(b"ours" if kept[0] else b"theirs")
    assert store.get(logs, "a") == [b"start", *winners]


def test_of_two_rival_puts_exactly_one_is_kept_whole(store, other_worker, logs):
    ours, theirs = [b"ours"] * 2500, [b"theirs"] * 2500
    kept = race(lambda: store.put(logs, "a", ours), lambda: other_worker.put(logs, "a", theirs))
    assert sorted(kept) == [False, True]
    assert store.get(logs, "a") == (ours if kept[0] else theirs)


def test_a_record_is_listed_if_and_only_if_it_survives_a_rival_delete(store, other_worker, logs):
    for _ in range(30):
        race(lambda: store.put(logs, "a", [b"0"], "p"), lambda: other_worker.delete(logs, "a"))
        expected = ["a"] if store.get(logs, "a") else []
        assert store.ids(logs) == store.ids(logs, "p") == expected


def test_a_delete_at_a_revision_loses_to_whatever_came_since(store, other_worker, logs):
    store.put(logs, "a", [b"0"])
    for change in (lambda: store.append(logs, "a", 1, b"1"), lambda: store.touch(logs, "a")):
        seen = other_worker.revision(logs, "a")
        assert change()
        assert not other_worker.delete(logs, "a", seen)
    assert store.get(logs, "a") == [b"0", b"1"]
    assert other_worker.delete(logs, "a", other_worker.revision(logs, "a"))
    assert not store.touch(logs, "a")
    assert store.revision(logs, "a") is None


def test_versions_count_entries_and_touches_in_the_order_asked(store, logs):
    ids = [str(number) for number in range(40, 0, -1)]
    for id in ids:
        store.put(logs, id, [b"0"])
    store.append(logs, "7", 1, b"1")
    store.touch(logs, "9")
    found = store.versions(logs, ["missing", *ids])
    assert list(found) == ids
    assert (found["7"], found["8"], found["9"]) == ((2, 0), (1, 0), (1, 1))
    assert store.versions(logs, []) == {}


def test_of_an_append_and_a_delete_at_a_revision_exactly_one_wins(store, other_worker, logs):
    for id in map(str, range(30)):
        store.put(logs, id, [b"0"])
        seen = store.revision(logs, id)
        won = race(
            lambda id=id: store.append(logs, id, 1, b"1"),
            lambda id=id, seen=seen: other_worker.delete(logs, id, seen),
        )
        assert sorted(won) == [False, True]
        assert store.get(logs, id) == ([b"0", b"1"] if won[0] else None)


def test_threads_share_a_store_without_mixing_up_replies(store, logs):
    def write_and_read(id):
        store.put(logs, id, [id.encode()])
        for position in range(1, 20):
            assert store.append(logs, id, position, id.encode())
            assert store.get(logs, id) == [id.encode()] * (position + 1)

    race(*(lambda id=id: write_and_read(id) for id in "abcdefgh"))


def test_a_record_of_many_and_large_entries(store, logs):
    generator = random.Random(0)
    entries = [generator.randbytes(1 << 20), generator.randbytes(3 << 20)]
    entries += [b"%d" % position for position in range(2, 10_000)]
    assert store.put(logs, "a", entries)
    assert store.get(logs, "a") == entries
    assert store.get(logs, "a", [9000, 1, -1]) == [b"9000", entries[1], b"9999"]


def test_get_many_keeps_the_order_of_its_ids(store, logs):
    ids = [f"{number:04}" for number in range(1000)]
    for id in ids[::20]:
        store.put(logs, id, [b"first", id.encode()])
    random.Random(0).shuffle(ids)
    expected = [None if int(id) % 20 else [b"first", id.encode()] for id in ids]
    assert store.get_many(logs, ids) == expected
    assert store.get_many(logs, ids, [0, -1]) == expected
    assert store.get_many(logs, []) == []


@pytest.mark.parametrize("limit", [1, 7, 100])
def test_pages_list_every_id_once_and_in_order(store, logs, limit):
    ids = [f"{number:03}" for number in range(150)]
    for id in random.Random(0).sample(ids, len(ids)):
        store.put(logs, id, [b""], parent="odd" if int(id) % 2 else None)
    for parent, expected in [(None, ids), ("odd", ids[1::2])]:
        for start in range(0, len(expected) + 1, limit):
            after = expected[start - 1] if start else ""
            assert store.ids(logs, parent, after, limit) == expected[start : start + limit]


def test_collections_are_apart(store, logs):
    store.put(logs, "a", [b"0"], parent="p")
    assert store.get(logs + "2", "a") is None
    assert store.ids(logs + "2") == store.ids(logs + "2", "p") == []
    assert not store.delete(logs + "2", "a")


def test_any_text_is_just_a_name(store, logs):
    for name in AWKWARD_NAMES:
        assert store.put(logs, name, [ascii(name).encode()], parent=name)
    for name in AWKWARD_NAMES:
        assert store.get(logs, name) == [ascii(name).encode()]
        assert store.ids(logs, parent=name) == [name]
        assert store.parents(logs, [name]) == {name: name}
        assert store.ids(logs, after=name) == sorted(id for id in AWKWARD_NAMES if id > name)
    assert store.ids(logs, parent="") == []
    assert all(store.delete(logs, name) for name in AWKWARD_NAMES)
    assert store.ids(logs) == []


def test_a_check_passes_and_leaves_records_alone(store, logs):
    store.put(logs, "a", [b"0"])
    store.check()
    assert store.get_many(logs, store.ids(logs)) == [[b"0"]]


some_id = st.sampled_from("abc")
some_entry = st.sampled_from([b"x", b"y"])
some_parent = st.sampled_from([None, "p", "pq"])
steps = st.one_of(
    st.tuples(st.just("put"), some_id, st.lists(some_entry, min_size=1, max_size=2), some_parent),
    st.tuples(st.just("append"), some_id, st.integers(0, 3), some_entry),
    st.tuples(st.sampled_from(["touch", "delete"]), some_id),
)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(history=st.lists(steps, min_size=5, max_size=20))
def test_a_store_behaves_like_a_dictionary_of_lists(store, history):
    logs = uuid.uuid4().hex
    records, parents = {}, {}
    for method, id, *arguments in history:
        match method, *arguments:
            case "put", entries, parent:
                if id not in records:
                    records[id], parents[id] = list(entries), parent
                expected = records[id][0] == entries[0]
            case "append", position, entry:
                if id in records and position == len(records[id]):
                    records[id].append(entry)
                expected = records.get(id, [])[position : position + 1] == [entry]
            case ("touch",):
                expected = id in records
            case ("delete",):
                expected = records.pop(id, None) is not None
        assert getattr(store, method)(logs, id, *arguments) is expected
        assert store.get(logs, id) == records.get(id)
    store.compact()
    assert store.ids(logs) == sorted(records)
    assert store.parents(logs, "abc") == {id: parents[id] for id in records}
    assert store.ids(logs, "p") == sorted(id for id in records if parents[id] == "p")
