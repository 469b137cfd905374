"""Studies under deletion, retention and copying."""

import resource
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest

from hedgemeter.services import retention
from hedgemeter.services.copying import copy_store
from hedgemeter.services.studies import follow_ups
from hedgemeter.store.collections import COLLECTIONS, DATASETS, SESSIONS, STUDIES
from tests.support.api import answer, body, problem, start, upload
from tests.support.studies import (
    PRECISE,
    WARY,
    answer_all,
    choice_of,
    deliver,
    exported,
    follow_up,
    join,
    open_study,
    path_of,
    reread,
    service_of,
    take_part,
    undo,
)

NAME = "respondent 4711"


@pytest.fixture
def study(client, dataset):
    """Under the paper's utility, whose questions are quick to plan."""
    return open_study(client, dataset, name="Vehicles", options={"utility": "paper"})


def stored(client):
    store = service_of(client).store
    return {name: len(ids) for name in COLLECTIONS if (ids := store.ids(name))}


def test_a_data_set_with_a_study_is_deleted_only_on_purpose(client, dataset, study):
    path = f"/v1/datasets/{dataset['id']}"
    assert "studies" in problem(client.delete(path), 409)["detail"]
    take_part(client, study, WARY)
    assert client.delete(f"{path}?with_sessions=true").status_code == 204
    assert stored(client) == {}


def test_a_data_set_says_which_studies_use_it(client, dataset, study):
    (listed,) = body(client.get("/v1/datasets"))["datasets"]
    assert listed["studies"] == [{"id": study["id"], "name": "Vehicles"}]
    assert body(client.get(f"/v1/datasets/{dataset['id']}")) == listed
    assert reread(client, study, "/dataset")["studies"] == [], "a results link may read this"


def test_a_study_takes_its_own_sessions_along_and_no_other(client, dataset, study):
    take_part(client, study, WARY)
    kept = [
        start(client, dataset_id=dataset["id"]),
        join(client, other := open_study(client, dataset)),
    ]
    assert client.delete(path_of(study)).status_code == 204
    assert service_of(client).store.ids(SESSIONS) == [each["id"] for each in kept]
    assert [each["id"] for each in body(client.get("/v1/studies"))["studies"]] == [other["id"]]


@pytest.mark.parametrize("too", ["true", "false"])
def test_the_owner_says_whether_follow_ups_go_too(client, study, too):
    take_part(client, study, WARY)
    last = follow_up(client, follow_up(client, study))
    assert "with_follow_ups" in problem(client.delete(path_of(study)), 409)["detail"]
    assert client.delete(path_of(study, f"?with_follow_ups={too}")).status_code == 204
    if too == "true":
        assert stored(client) == {DATASETS: 1}
    else:
        assert reread(client, last, "/recommendation")["model"] == "wary"


def test_a_deleted_members_name_is_in_no_file(make_client, dataset, receiver, tmp_path):
    def holders():
        return [file.name for file in tmp_path.iterdir() if NAME.encode() in file.read_bytes()]

    client = make_client(webhook_hosts=(receiver.host,))
    study = open_study(client, dataset, webhook_url=receiver.url)
    session = take_part(client, study, WARY, NAME)
    take_part(client, study, PRECISE)
    last = follow_up(client, follow_up(client, study))
    deliver(client)
    assert holders()
    assert client.delete(f"/v1/sessions/{session['id']}").status_code == 204
    assert holders() == []
    assert [each["respondent"] for each in reread(client, last)["members"]] == ["nurse 1"]


def test_retention_keeps_a_study_while_any_member_is_in_use(make_client, dataset):
    client = make_client(retention_days=1)
    study = open_study(client, dataset)
    take_part(client, study, WARY)
    later = join(client, study)
    between = datetime.now(UTC)
    answer_all(client, later, PRECISE)
    end = datetime.now(UTC)
    retention.sweep(service_of(client), between + timedelta(1))
    study = reread(client, study)
    assert (study["joined"], study["recommendation"]["model"]) == (1, "precise")
    for _ in range(2):
        retention.sweep(service_of(client), end + timedelta(1))
    assert stored(client) == {}


def test_a_study_and_its_waiting_events_are_copied_to_redis(make_client, dataset, receiver, redis):
    source = make_client(webhook_hosts=(receiver.host,))
    target = make_client(webhook_hosts=(receiver.host,), redis_url=redis.url)
    study = open_study(source, dataset, webhook_url=receiver.url)
    take_part(source, study, WARY)
    deliver(source)
    take_part(source, study, WARY)
    list(copy_store(service_of(source).store, service_of(target).store))
    assert reread(target, study) == reread(source, study)
    deliver(target)
    assert [event["sequence"] for event in receiver.events] == [1, 2, 3]
    join(target, study)


def damage(client, collection, id):
    """Put rubbish in place of a record."""
    store = service_of(client).store
    parent = store.parents(collection, [id])[id]
    store.delete(collection, id)
    store.put(collection, id, [b"rubbish"], parent)


def test_a_damaged_study_is_left_out_of_the_list_and_can_be_deleted(client, study):
    take_part(client, study, WARY)
    damage(client, STUDIES, study["id"])
    assert body(client.get("/v1/studies"))["studies"] == []
    assert "damaged" in problem(client.get(path_of(study)), 503)["detail"]
    assert client.delete(path_of(study)).status_code == 204
    assert stored(client) == {DATASETS: 1}


def test_a_study_whose_first_entry_is_damaged_stops_no_sweep(make_client, rows):
    client = make_client(retention_days=1)
    study, store = open_study(client, dataset := upload(client, rows)), service_of(client).store
    start(client, dataset_id=dataset["id"])
    _, *changes = store.get(STUDIES, study["id"])
    store.delete(STUDIES, study["id"])
    store.put(STUDIES, study["id"], [b"rubbish", *changes], dataset["id"])
    retention.sweep(service_of(make_client(retention_days=1)), datetime.now(UTC) + timedelta(2))
    assert stored(client) == {DATASETS: 1, STUDIES: 1}


def test_a_damaged_member_is_named_and_holds_up_only_an_adoption(make_client, client, study):
    damaged = take_part(client, study, WARY)["id"]
    damage(client, SESSIONS, damaged)
    other = make_client()
    take_part(other, study, PRECISE)
    listed = other.get("/v1/studies")
    assert listed.json["studies"][0]["not_counted"] == {"unreadable": 1}
    assert damaged in listed.headers["Records-Left-Out"]
    assert not reread(other, study, "/recommendation")["settled"]
    assert damaged in problem(other.post(path_of(study, "/decisions"), json={}), 409)["detail"]
    assert other.delete(f"/v1/sessions/{damaged}").status_code == 204
    study = reread(client, study)
    assert (study["joined"], study["model"]) == (1, "precise")


def test_a_person_is_deleted_from_the_follow_ups_of_a_damaged_study(client, study):
    session = take_part(client, study, WARY)
    follow_up(client, follow_up(client, study))
    damage(client, STUDIES, study["id"])
    assert client.delete(f"/v1/sessions/{session['id']}").status_code == 204
    assert exported(client) == []


def test_damaged_members_can_be_deleted_one_by_one_or_with_their_study(make_client, client, study):
    first, second, third = (take_part(client, study, WARY)["id"] for _ in range(3))
    damage(client, SESSIONS, first)
    damage(client, SESSIONS, second)
    other = make_client()
    assert [other.delete(f"/v1/sessions/{id}").status_code for id in (first, second)] == [204] * 2
    assert reread(other, study)["joined"] == 1
    damage(client, SESSIONS, third)
    assert other.delete(path_of(study)).status_code == 204
    assert stored(client) == {DATASETS: 1}


@contextmanager
def full(redis):
    redis.client.config_set("maxmemory", 1)
    try:
        yield
    finally:
        redis.client.config_set("maxmemory", 0)


def test_a_full_store_serves_reads_and_deletions(make_client, rows, redis, receiver):
    client = make_client(redis_url=redis.url, webhook_hosts=(receiver.host,))
    study = open_study(client, upload(client, rows), webhook_url=receiver.url)
    deleted, _ = (take_part(client, study, WARY) for _ in range(2))
    later = follow_up(client, study)
    last = undo(client, take_part(client, study, WARY))
    with full(redis):
        assert "full" in problem(answer(client, last, choice_of(WARY, last)), 503)["detail"]
        for path in ("/", "/v1/studies", path_of(study), path_of(study, "/deliveries")):
            assert client.get(path).status_code == 200
        assert client.delete(f"/v1/sessions/{deleted['id']}").status_code == 204
        assert [reread(client, each)["counted"] for each in (study, later)] == [1, 1]
        assert reread(client, study, "/history")["history"][0]["kind"] == "deleted"
        assert client.delete(path_of(study, "?with_follow_ups=false")).status_code == 204
        assert [row["study_id"] for row in exported(client, dataset_id=study["dataset_id"])] == [
            later["id"]
        ]


@contextmanager
def full_disk():
    """No file can be written, by this process alone."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_on_a_full_disk_sqlite_serves_reads_and_loses_nothing(client, study):
    deleted = take_part(client, study, WARY)
    last = undo(client, take_part(client, study, WARY))
    reads = ("/", "/v1/studies", path_of(study), path_of(study, "/report"), "/v1/export/answers")
    with full_disk():
        refused = [answer(client, last, choice_of(WARY, last)), client.delete(path_of(study))]
        served = [client.get(path, buffered=True).status_code for path in reads]
    assert [each.status_code for each in refused] == [503] * 2
    assert served == [200] * len(reads)
    body(answer(client, last, choice_of(WARY, last)))
    assert reread(client, study)["counted"] == 2
    assert client.delete(f"/v1/sessions/{deleted['id']}").status_code == 204


def test_a_store_that_fills_just_after_a_last_answer_loses_nothing(
    make_client, rows, redis, receiver
):
    client, other = (make_client(redis_url=redis.url, webhook_hosts=(receiver.host,)) for _ in "ab")
    study = open_study(client, upload(client, rows), webhook_url=receiver.url)
    last = undo(client, take_part(client, study, WARY))
    assert reread(other, study)["counted"] == 0
    store = service_of(client).store
    with ExitStack() as filling:

        def append(*arguments, append=store.append):
            added = append(*arguments)
            filling.enter_context(full(redis))
            return added

        filling.enter_context(patch.object(store, "append", append))
        body(answer(client, last, choice_of(WARY, last)))
        assert reread(other, study)["counted"] == 1
    deliver(other)
    own = [e["type"] for e in receiver.events if e["data"]["study_id"] == study["id"]]
    assert own[-2:] == ["session.ended", "recommendation.changed"]


def test_a_study_is_not_deleted_from_under_a_follow_up_that_awaits_its_people(
    client, study, monkeypatch
):
    names = [take_part(client, study, WARY)["respondent"] for _ in range(3)]
    path = path_of(study, "?with_follow_ups=false")
    with monkeypatch.context() as slow:
        slow.setattr(follow_ups, "ADMITTING_SECONDS", 0)
        later = follow_up(client, study)
        assert "yet to take over 3" in problem(client.delete(path), 409)["detail"]
    assert client.delete(path).status_code == 204
    assert [each["respondent"] for each in reread(client, later)["members"]] == names


def test_a_chain_holds_together_without_its_middle(client, study):
    deleted, kept = (take_part(client, study, WARY) for _ in range(2))
    last = follow_up(client, middle := follow_up(client, study))
    assert client.delete(path_of(middle, "?with_follow_ups=false")).status_code == 204
    client.delete(f"/v1/sessions/{deleted['id']}")
    assert [row["respondent"] for row in exported(client)] == [kept["respondent"]] * 2
    assert reread(client, last)["counted"] == 1
    assert client.delete(path_of(study, "?with_follow_ups=true")).status_code == 204
    assert stored(client) == {DATASETS: 1}


@pytest.mark.parametrize(("too", "left"), [("true", 0), ("false", 1)])
def test_the_owner_says_whether_a_data_sets_follow_ups_go_too(client, rows, study, too, left):
    take_part(client, study, WARY)
    follow_up(client, study, upload(client, rows))
    path = f"/v1/datasets/{study['dataset_id']}?with_sessions=true"
    assert problem(client.delete(path), 409)["field"] == "with_follow_ups"
    assert client.delete(f"{path}&with_follow_ups={too}").status_code == 204
    assert len(exported(client)) == left
