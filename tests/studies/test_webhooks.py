import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from werkzeug.http import http_date

from hedgemeter.errors import InvalidInput
from hedgemeter.integrations import webhooks
from hedgemeter.services.studies import lifecycle, outbox, studies
from hedgemeter.services.studies.destinations import destination
from tests.support.api import body
from tests.support.programs import wait_until
from tests.support.receiver import Receiver
from tests.support.stores import race
from tests.support.studies import (
    PRECISE,
    WARY,
    answer_all,
    deliver,
    follow_up,
    join,
    open_study,
    path_of,
    reread,
    service_of,
    take_part,
    undo,
)


@pytest.fixture
def client(make_client, receiver):
    return make_client(webhook_hosts=(receiver.host,))


@pytest.fixture
def study(client, dataset, receiver):
    return open_study(client, dataset, options={"utility": "paper"}, webhook_url=receiver.url)


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(outbox, "FIRST_PAUSE", timedelta())


def test_events_are_signed_and_come_in_order(client, study, receiver):
    session = take_part(client, study, WARY)
    answer_all(client, undo(client, session), WARY)
    take_part(client, study, WARY, "nurse 2")
    deliver(client)
    told = [(e["type"], e["data"]["respondent"], e["data"]["model"]) for e in receiver.events]
    ending = [("session.ended", "nurse 1", "wary"), ("recommendation.changed", None, "wary")]
    reopening = [("session.reopened", "nurse 1", None), ("recommendation.changed", None, None)]
    assert told == [*ending, *reopening, *ending, ("session.ended", "nurse 2", "wary")]
    assert [event["sequence"] for event in receiver.events] == list(range(1, 8))
    assert receiver.events[3]["data"]["previous_model"] == "wary"
    assert len({event["id"] for event in receiver.events}) == 7
    for _, headers, content in receiver.requests:
        assert (
            Webhook(study["webhook_secret"]).verify(content, headers)["id"] == headers["webhook-id"]
        )
    with pytest.raises(WebhookVerificationError):
        Webhook(open_study(client, {"id": study["dataset_id"]})["webhook_secret"]).verify(
            content, headers
        )
    deliver(client)
    assert len(receiver.requests) == 7


def test_leaving_out_and_deleting_tell_of_the_new_recommendation(client, study, receiver):
    wary, precise = (take_part(client, study, who) for who in (WARY, PRECISE))
    client.patch(path_of(study, f"/members/{wary['id']}"), json={"left_out": True})
    client.delete(f"/v1/sessions/{precise['id']}")
    deliver(client)
    assert [event["data"]["model"] for event in receiver.events[-2:]] == ["precise", None]


@pytest.mark.parametrize(("status", "cause"), [(500, "500"), (307, "Redirects are not followed")])
@pytest.mark.usefixtures("no_pauses")
def test_a_refused_event_is_sent_again_before_any_other(client, study, receiver, status, cause):
    take_part(client, study, WARY)
    receiver.status = status
    deliver(client)
    deliver(client)
    state = reread(client, study, "/deliveries")
    assert (state["pending"], state["failures"], cause in state["last_error"]) == (2, 2, True)
    receiver.status = 200
    deliver(client)
    assert [event["sequence"] for event in receiver.events] == [1, 1, 1, 2]
    assert receiver.events[0] == receiver.events[2]
    assert {path for path, _, _ in receiver.requests} == {"/hook"}
    state = reread(client, study, "/deliveries")
    assert (state["delivered"], state["pending"], state["last_error"]) == (2, 0, None)


def test_pauses_grow_to_an_hour_and_a_new_address_ends_them(client, study, receiver):
    take_part(client, study, WARY)
    stored, now, times = service_of(client).studies, datetime.now(UTC), []

    def lease(at):
        box = stored.outboxes.notice(study["id"], stored.get)
        return stored.outboxes.lease(box, at) and box

    for _ in range(25):
        stored.outboxes.release(lease(now), 0, outbox.Failure("Down."), now)
        now = datetime.fromisoformat(reread(client, study, "/deliveries")["next_attempt_at"])
        assert not lease(now - timedelta(milliseconds=1))
        times.append(now)
    pauses = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    assert [*pauses[:2], pauses[-1]] == pytest.approx([1.5, 2.25, 3600], rel=outbox.JITTER)
    client.patch(path_of(study), json={"webhook_url": f"{receiver.url}2"})
    assert lease(now - timedelta(minutes=50))


def test_a_silent_receiver_is_given_up_on(client, study, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 0.2)
    receiver.may_reply.clear()
    take_part(client, study, WARY)
    deliver(client)
    assert "did not reply" in reread(client, study, "/deliveries")["last_error"]


def test_workers_that_race_send_each_event_once(make_client, client, study, receiver):
    take_part(client, study, WARY)
    workers = [make_client(webhook_hosts=(receiver.host,)) for _ in range(6)]
    race(*(lambda worker=worker: deliver(worker) for worker in workers))
    assert [event["sequence"] for event in receiver.events] == [1, 2]


@pytest.mark.usefixtures("no_pauses")
def test_nothing_goes_to_a_host_that_is_no_longer_listed(make_client, client, study, receiver):
    take_part(client, study, WARY)
    deliver(make_client())
    assert receiver.requests == []
    assert "may not go to" in reread(client, study, "/deliveries")["last_error"]
    deliver(client)
    assert len(receiver.requests) == 2


def test_an_event_that_waits_loses_the_name_of_a_deleted_member(client, study, receiver):
    client.delete(f"/v1/sessions/{take_part(client, study, WARY)['id']}")
    deliver(client)
    assert receiver.events[0]["type"] == "session.ended"
    assert not any(b"nurse" in content for _, _, content in receiver.requests)


@pytest.mark.parametrize("method", ["PATCH", "DELETE"])
def test_events_are_dropped_with_their_address_or_study(client, study, receiver, method):
    take_part(client, study, WARY)
    given = {"webhook_url": None} if method == "PATCH" else None
    assert client.open(path_of(study), method=method, json=given).status_code < 300
    deliver(client)
    assert receiver.requests == []


def test_an_address_that_is_set_after_a_removal_gets_no_old_event(client, study, receiver):
    take_part(client, study, WARY)
    for url in (None, f"{receiver.url}2"):
        body(client.patch(path_of(study), json={"webhook_url": url}))
    assert reread(client, study, "/deliveries")["pending"] == 0
    take_part(client, study, WARY)
    deliver(client)
    assert [event["data"]["respondent"] for event in receiver.events] == ["nurse 2"]


def signed_by(secret, request):
    _, headers, content = request
    with suppress(WebhookVerificationError):
        return bool(Webhook(secret).verify(content, headers))
    return False


def test_each_address_has_its_own_secret(client, study, receiver):
    take_part(client, study, WARY)
    old, elsewhere = study["webhook_secret"], f"{receiver.url}2"
    assert follow_up(client, study)["webhook_secret"] == old
    assert follow_up(client, study, webhook_url=elsewhere)["webhook_secret"] != old
    assert (
        body(client.patch(path_of(study), json={"webhook_url": receiver.url}))["webhook_secret"]
        == old
    )
    new = body(client.patch(path_of(study), json={"webhook_url": elsewhere}))["webhook_secret"]
    deliver(client)
    own = [each for each in receiver.requests if study["id"].encode() in each[2]]
    assert [(each[0], signed_by(new, each), signed_by(old, each)) for each in own] == [
        ("/hook2", True, False)
    ] * 2


@pytest.mark.parametrize("hours", [24, 0])
def test_a_rotated_secret_signs_too_for_a_while(client, study, receiver, monkeypatch, hours):
    monkeypatch.setattr(lifecycle, "SECRETS_OVERLAP", timedelta(hours=hours))
    new = body(client.post(path_of(study, "/webhook-secret")))["webhook_secret"]
    take_part(client, study, WARY)
    deliver(client)
    assert signed_by(new, receiver.requests[0])
    assert signed_by(study["webhook_secret"], receiver.requests[0]) == bool(hours)


@pytest.mark.usefixtures("no_pauses")
def test_a_410_stops_the_events_until_the_address_is_set_again(client, study, receiver):
    take_part(client, study, WARY)
    receiver.status = 410
    deliver(client)
    receiver.status = 200
    client.patch(path_of(study), json={"name": "Another name"})
    deliver(client)
    state = reread(client, study, "/deliveries")
    assert (len(receiver.requests), state["disabled"], state["next_attempt_at"]) == (1, True, None)
    client.patch(path_of(study), json={"webhook_url": receiver.url})
    deliver(client)
    assert [event["sequence"] for event in receiver.events] == [1, 1, 2]


@pytest.mark.parametrize(
    ("asked", "seconds"), [("600", 600), ("date", 600), ("9" * 400, 86400), ("soon", 0)]
)
@pytest.mark.usefixtures("no_pauses")
def test_retry_after_is_honoured(client, study, receiver, asked, seconds):
    take_part(client, study, WARY)
    then = datetime.now(UTC) + timedelta(seconds=seconds)
    receiver.status = 429
    receiver.headers["Retry-After"] = http_date(then) if asked == "date" else asked
    deliver(client)
    next_attempt = datetime.fromisoformat(reread(client, study, "/deliveries")["next_attempt_at"])
    assert abs(next_attempt - then) < timedelta(seconds=60)


def test_proxy_settings_are_followed_and_their_faults_are_shown(
    client, study, receiver, monkeypatch
):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    take_part(client, study, WARY)
    monkeypatch.setenv("HTTP_PROXY", f"unknown://{receiver.host}")
    deliver(client)
    assert reread(client, study, "/deliveries")["failures"] == 1
    monkeypatch.setenv("NO_PROXY", "fd00::/8,127.0.0.1")
    client.patch(path_of(study), json={"webhook_url": receiver.url})
    deliver(client)
    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    monkeypatch.setenv("HTTP_PROXY", receiver.host)
    take_part(client, study, WARY)
    deliver(client)
    assert [path for path, _, _ in receiver.requests] == ["/hook", "/hook", receiver.url]


def test_a_hundred_slow_receivers_hold_up_no_other_study(
    make_client, dataset, receiver, monkeypatch
):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 60)
    at_once = {"utility": "paper", "models": ["wary"]}
    with Receiver().listening() as slow, ThreadPoolExecutor() as threads:
        client = make_client(webhook_hosts=(receiver.host, slow.host))
        slow.may_reply.clear()
        for _ in range(100):
            join(client, open_study(client, dataset, options=at_once, webhook_url=slow.url))
        delivering = threads.submit(deliver, client)
        try:
            wait_until(lambda: len(slow.requests) == 100)
            join(client, open_study(client, dataset, options=at_once, webhook_url=receiver.url))
            wait_until(lambda: len(receiver.requests) == 2)
            assert len(slow.requests) == 100, "every one of them is still being waited for"
        finally:
            slow.may_reply.set()
        delivering.result()


def test_a_large_study_leaves_its_events_to_the_background(client, study, receiver, monkeypatch):
    monkeypatch.setattr(studies, "MOST_FOR_INSTANT_EVENTS", 0)
    answer_all(client, undo(client, take_part(client, study, WARY)), WARY)
    assert reread(client, study, "/deliveries")["pending"] == 4
    deliver(client)
    kinds = ["session.ended", "session.reopened", "session.ended", "recommendation.changed"]
    assert [event["type"] for event in receiver.events] == kinds


def test_a_webhook_that_is_added_later_hears_only_what_follows(client, dataset, receiver):
    study = open_study(client, dataset)
    take_part(client, study, WARY)
    body(client.patch(path_of(study), json={"webhook_url": receiver.url}))
    take_part(client, study, WARY, "nurse 2")
    deliver(client)
    assert [(e["sequence"], e["data"]["respondent"]) for e in receiver.events] == [(1, "nurse 2")]


LISTED = ("Hooks.example", "ported.example:8443", "secure.example:443", "[::1]:9")


@pytest.mark.parametrize(
    "address",
    [
        "https://hooks.example/x?y=1",
        "http://HOOKS.example:81",
        "https://user:word@hooks.example/",
        "https://ported.example:8443/",
        "https://secure.example/",
        "http://[::1]:9/",
    ],
)
def test_a_listed_host_is_allowed(address):
    assert destination(address, LISTED).host in address.lower()


@pytest.mark.parametrize(
    "address",
    [
        "https://other.example/hooks.example",
        "https://hooks.example.other.example/",
        "https://sub.hooks.example/",
        "https://hooks.example@other.example/",
        "https://hooks.example\\@other.example/",
        "https://other.example#@hooks.example/",
        "https://ported.example/",
        "http://secure.example/",
        "https://hooks.example:99999/",
        "https://hooks.example/\r\nx",
        "ftp://hooks.example/",
        "hooks.example",
        "https://\ud800/",
        "",
    ],
)
def test_any_other_address_is_refused(address):
    with pytest.raises(InvalidInput) as raised:
        destination(address, LISTED)
    assert raised.value.field == "webhook_url"
