"""A replica dies at each write in turn, and what another then says over HTTP must be right."""

from datetime import timedelta
from itertools import count

import pytest

from hedgemeter.services.studies import roster
from tests.records.steps import WRITES, before_each_step, dies
from tests.support.api import answer, body, upload
from tests.support.stores import race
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
    take_part,
    try_to_join,
    undo,
    work_in_background,
)

PAPER = {"utility": "paper"}
KEY = {"Idempotency-Key": "mine"}


@pytest.fixture(params=["sqlite", "redis"])
def make_replica(request, make_client, receiver):
    settings = {"webhook_hosts": (receiver.host,)}
    if request.param == "redis":
        (redis := request.getfixturevalue("redis")).client.flushall()
        settings["redis_url"] = redis.url
    return lambda: make_client(**settings)


@pytest.fixture
def each_death(make_replica, receiver, rows, monkeypatch):
    """Run `prepare`, then the act that it returns on a replica that dies one write later each time.

    Yields the surviving replica, the study and the act, until the act gets through.
    """
    monkeypatch.setattr(roster, "ARRIVAL_TIME", timedelta())

    def run(prepare):
        client, doomed = make_replica(), make_replica()
        for writes in count():
            dataset = upload(client, rows[:200])
            study = open_study(client, dataset, options=PAPER, webhook_url=receiver.url)
            act = prepare(client, study)
            deliver(client)
            reread(client, study)
            receiver.requests.clear()
            died = dies(doomed, lambda act=act: act(doomed), writes, WRITES)
            yield client, study, act
            if not died:
                assert writes > 1
                return

    return run


def names(client, study):
    return [row["respondent"] for row in exported(client, dataset_id=study["dataset_id"])]


def assert_true_to_its_sessions(client, study):
    group = body(client.get(f"/v1/datasets/{study['dataset_id']}/group"))
    study = reread(client, study)
    assert study["counted"] == group["counted"]
    assert study["recommendation"] == group["recommendation"]
    return study


def ending(client, study):
    session = undo(client, take_part(client, study, WARY))
    return lambda doomed: answer(doomed, session, choice_of(WARY, session))


def undoing(client, study):
    session = take_part(client, study, WARY)
    return lambda doomed: undo(doomed, session)


def deleting(client, study):
    session = take_part(client, study, WARY)
    return lambda doomed: doomed.delete(f"/v1/sessions/{session['id']}")


def leaving_out(client, study):
    path = path_of(study, f"/members/{take_part(client, study, WARY)['id']}")
    return lambda doomed: doomed.patch(path, json={"left_out": True})


@pytest.mark.parametrize(
    ("prepare", "counted_after", "events"),
    [
        (ending, 1, ["session.ended", "recommendation.changed"]),
        (undoing, 0, ["session.reopened", "recommendation.changed"]),
        (deleting, 0, ["recommendation.changed"]),
        (leaving_out, 0, ["recommendation.changed"]),
    ],
)
def test_the_next_reader_and_the_webhook_get_the_right_decision(
    each_death, receiver, prepare, counted_after, events
):
    counts = set()
    for client, study, _ in each_death(prepare):
        counts.add(counted := assert_true_to_its_sessions(client, study)["counted"])
        work_in_background(client)
        told = [event["type"] for event in receiver.events]
        assert told == (events if counted == counted_after else [])
    assert counts == {0, 1}


def test_a_reader_that_came_just_before_a_dying_write_catches_up(make_replica, rows, monkeypatch):
    client, doomed = make_replica(), make_replica()
    study = open_study(client, upload(client, rows), options=PAPER)
    act = ending(client, study)
    with before_each_step(doomed, lambda: reread(client, study), ["append"]):
        assert dies(doomed, lambda: act(doomed), 1, ["touch"])
    monkeypatch.setattr(roster, "TRUSTED_SECONDS", 0)
    assert reread(client, study)["counted"] == 1


def test_a_join_leaves_a_member_or_nothing_and_can_be_sent_again(each_death):
    for client, study, act in each_death(lambda _, study: lambda d: try_to_join(d, study, **KEY)):
        assert [each["respondent"] for each in reread(client, study)["members"]] == names(
            client, study
        )
        id = body(act(client), 201)["id"]
        assert [each["session_id"] for each in reread(client, study)["members"]] == [id]
        assert names(client, study) == ["nurse 1"]


def with_a_follow_up(client, study):
    first, _ = (take_part(client, study, who) for who in (WARY, PRECISE))
    follow_up(client, study)
    return first


def test_a_persons_deletion_can_be_sent_again(each_death):
    def prepare(client, study):
        path = f"/v1/sessions/{with_a_follow_up(client, study)['id']}"
        return lambda doomed: doomed.delete(path)

    for client, study, act in each_death(prepare):
        assert act(client).status_code in (204, 404)
        assert names(client, study) == ["nurse 2"] * 2
        kinds = [each["kind"] for each in reread(client, study, "/history")["history"]]
        assert kinds.count("deleted") == 1


@pytest.mark.parametrize("what", ["study", "data set"])
def test_a_deletion_that_is_sent_again_leaves_no_name(each_death, what):
    def prepare(client, study):
        with_a_follow_up(client, study)
        path = path_of(study, "?with_follow_ups=true")
        if what == "data set":
            path = f"/v1/datasets/{study['dataset_id']}?with_sessions=true"
        return lambda doomed: doomed.delete(path)

    for client, study, act in each_death(prepare):
        if (read := client.get(path_of(study))).status_code == 200:
            assert read.json["counted"] == 2, "no decision rests on half the members"
        had_names = bool(exported(client))
        assert act(client).status_code == 204 or not had_names
        assert exported(client) == []


def test_a_deletion_that_is_not_sent_again_is_finished_or_never_began(each_death):
    def prepare(client, study):
        take_part(client, study, WARY)
        return lambda doomed: doomed.delete(path_of(study))

    for client, study, _ in each_death(prepare):
        work_in_background(client)
        is_there = client.get(path_of(study)).status_code == 200
        assert names(client, study) == ["nurse 1"] * is_there


def test_a_follow_up_is_finished_or_absent(each_death):
    def prepare(client, study):
        take_part(client, study, WARY)
        return lambda doomed: follow_up(doomed, study)

    for client, study, _ in each_death(prepare):
        work_in_background(client)
        listed = body(client.get(f"/v1/studies?dataset_id={study['dataset_id']}"))["studies"]
        assert [each["id"] for each in listed] == [
            *reread(client, study)["follow_ups"],
            study["id"],
        ]
        assert [each["joined"] for each in listed] == [1] * len(names(client, study))


def test_an_adoption_that_is_sent_again_is_recorded_once(each_death):
    def prepare(client, study):
        take_part(client, study, WARY)
        key = {"Idempotency-Key": study["id"]}
        return lambda doomed: doomed.post(path_of(study, "/decisions"), json={}, headers=key)

    for client, study, act in each_death(prepare):
        id = body(act(client), 201)["id"]
        assert [each["id"] for each in reread(client, study, "/decisions")["decisions"]] == [id]


def test_racing_replicas_leave_the_right_decision_and_every_event(make_replica, receiver, rows):
    client, *replicas = (make_replica() for _ in range(7))
    study = open_study(client, upload(client, rows), options=PAPER, webhook_url=receiver.url)

    def dither(replica, number):
        who = WARY if number % 2 else PRECISE
        session = take_part(replica, study, who, f"simulated {number}")
        session = answer_all(replica, undo(replica, session), who)
        if number % 3 == 1:
            undo(replica, session)
        elif number % 3 == 2:
            replica.delete(f"/v1/sessions/{session['id']}")

    join(client, study)
    race(*(lambda each=each: dither(*each) for each in zip(replicas, count())))
    study = assert_true_to_its_sessions(client, study)
    assert (study["joined"], study["counted"]) == (5, 2)
    while reread(client, study, "/deliveries")["pending"]:
        deliver(client)
    types = [event["type"] for event in receiver.events]
    assert (types.count("session.ended"), types.count("session.reopened")) == (12, 8)
    changes = [e["data"] for e in receiver.events if e["type"] == "recommendation.changed"]
    models = [None, *(change["model"] for change in changes)]
    assert [change["previous_model"] for change in changes] == models[:-1]
    assert models[-1] == study["model"]
