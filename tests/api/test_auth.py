import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest
from flask import Flask
from flask.testing import FlaskClient

from hedgemeter.api import auth
from hedgemeter.app import create_app
from hedgemeter.errors import Misconfigured, Unavailable
from hedgemeter.services import retention, sign_in
from hedgemeter.settings import Settings
from hedgemeter.store.collections import COLLECTIONS, SIGN_OUTS
from tests.support.api import answer, as_respondent, body, finish, problem, start
from tests.support.servers import KEY
from tests.support.studies import WARY, join, open_study, service_of, take_part

BLIND = {
    *("id", "status", "answered", "progress", "question"),
    *("instances", "label", "a", "b", "situation", "display"),
    *("trade", "sentence", "shared", "size", "correct", "count", "class_count"),
    *("instructions", "expected_questions", "result"),
    *("question_range", "low", "high", "respondent", "study_name", "language"),
    *("concerns", "classes", "wrong"),
    *("answers", "question_id", "choice", "answered_at", "last_answer"),
}
OPEN = {
    "/healthz",
    "/readyz",
    "/docs",
    "/docs/x",
    "/openapi.json",
    "/respond/x",
    "/join/x",
    "/results/x",
    "/",
    "/respond/assets/x",
    "/integrations/label-studio/x/images/1/x",
}
NOT_IDS = {"tool": "label-studio", "example": 1, "tab": "people"}
READ_ONLY, HOOK = "a-read-only-key", "https://hooks.invalid/a-secret-path"
BODIES = {"ranking": {"costs": {}}, "preview": {}, "sessions": {"respondent": "nurse 2"}}
TOOLS_OWN = "POST /integrations/label-studio/x/webhook"
STORING_NOTHING = {
    *("POST /v1/predictions", "POST /v1/scores", "POST /v1/studies/x/ranking"),
    *("POST /v1/datasets/x/ranking", "POST /v1/datasets/x/preview"),
    *("POST /v1/datasets/x/rule", "POST /v1/uploads/preview"),
    *("POST /console/sign-in", "POST /console/sign-out", "POST /console/studies/x/ranking"),
}
OPENED_BY = {
    "respondent": {
        *(f"GET /v1/sessions/x{end}" for end in ("", "/answers")),
        *(f"GET /v1/sessions/x/question{end}" for end in ("", ".html", ".txt")),
        *("POST /v1/sessions/x/answers", "DELETE /v1/sessions/x/answers/x"),
        *("POST /v1/sessions/x/concerns", "POST /v1/sessions/x/corrections"),
    },
    "invitation": {"GET /v1/studies/x/invitation", "POST /v1/studies/x/sessions"},
    "results": {
        *(f"GET /v1/studies/x{end}" for end in ("", "/summary", "/members", "/recommendation")),
        *("GET /v1/studies/x/dataset", "GET /v1/studies/x/classes", "POST /v1/studies/x/ranking"),
        *("GET /console/studies/x/results", "GET /v1/studies/x/decisions/x/report"),
        *(f"GET /v1/studies/x/decisions{end}" for end in ("", "/x", "/x/rule")),
        "GET /v1/studies/x/rule",
        *("GET /v1/studies/x/report", "POST /console/studies/x/ranking"),
    },
    "another respondent": set(),
    "another invitation": set(),
    "another results": set(),
    "webhook": set(),
}


def calls(client, **ids):
    """Every route, as a method and a path that reaches it."""
    urls = client.application.url_map.bind("localhost")
    for rule in client.application.url_map.iter_rules():
        values = dict.fromkeys(rule.arguments, "x") | NOT_IDS | ids
        _, path = rule.build({name: values[name] for name in rule.arguments})
        for method in rule.methods - {"OPTIONS", "HEAD"}:
            assert urls.match(path, method)[0] == rule.endpoint
            yield method, path


def guarded_calls(client, **ids):
    places = zip(calls(client), calls(client, **ids), strict=True)
    return [call for (_, path), call in places if path not in OPEN]


def keys(value):
    """Of a JSON value, at any depth, but for those within an instance's display."""
    if isinstance(value, list):
        return set().union(*map(keys, value))
    if isinstance(value, dict):
        return set(value) | keys([inner for key, inner in value.items() if key != "display"])
    return set()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Bearer wrong", "Bearer é", "Basic x"])
def test_only_the_listed_routes_are_open(client, dataset, header):
    session = start(client, dataset_id=dataset["id"])
    for method, path in guarded_calls(client, session_id=session["id"], dataset_id=dataset["id"]):
        response = client.open(path, method=method, headers={"Authorization": header})
        assert response.status_code == 401
        assert path.startswith("/console") or problem(response, 401)
        assert response.headers["WWW-Authenticate"] == "Bearer"


def test_a_route_that_names_no_caller_stops_the_app():
    app = Flask(__name__, static_folder=None)
    app.add_url_rule("/anything", "anything", lambda: "secret")
    with pytest.raises(TypeError, match="anything must declare its callers"):
        auth.install(app, ())


def test_an_app_without_keys_is_refused(tmp_path):
    with pytest.raises(Misconfigured):
        create_app(Settings(data_dir=str(tmp_path)))


@pytest.fixture
def world(make_client, dataset):
    """Two studies. In the first, one member has finished and one has not."""
    client = make_client(read_only_keys=(READ_ONLY,), webhook_hosts=("hooks.invalid",))
    study, other = (open_study(client, dataset, webhook_url=HOOK) for _ in range(2))
    ended, member = take_part(client, study, WARY), join(client, study)
    ids = {"dataset_id": dataset["id"], "study_id": study["id"], "session_id": member["id"]}
    links = {
        "respondent": member["respondent_url"],
        "invitation": study["invite_url"],
        "results": study["results_url"],
        "another respondent": ended["respondent_url"],
        "another invitation": other["invite_url"],
        "another results": other["results_url"],
    }
    secrets = {name: link.partition("#")[2] for name, link in links.items()}
    secrets |= {"webhook": study["webhook_secret"], "read-only": READ_ONLY, "key": KEY}
    return World(client, ids, secrets)


class World(NamedTuple):
    client: FlaskClient
    ids: dict
    secrets: dict

    def replies(self, credential):
        """The reply of each guarded route, by its method and its path with x for each id."""
        headers = {"Authorization": f"Bearer {self.secrets[credential]}"}
        every = zip(guarded_calls(self.client), guarded_calls(self.client, **self.ids), strict=True)
        replies = {}
        for (method, name), (_, path) in every:
            given = BODIES.get(name.rpartition("/")[2]) if method == "POST" else None
            with self.client.open(path, method=method, headers=headers, json=given) as reply:
                replies[f"{method} {name}"] = reply.status_code, reply.text
        return replies

    def revisions(self):
        store = service_of(self.client).store
        kinds = COLLECTIONS.keys() - {SIGN_OUTS}  # Any key may sign in and out.
        return {(kind, id): store.revision(kind, id) for kind in kinds for id in store.ids(kind)}


def turned_away(replies, status):
    return {call for call, (given, _) in replies.items() if given == status}


@pytest.mark.parametrize("credential", OPENED_BY)
def test_a_token_opens_only_what_it_was_made_for(world, credential):
    replies = world.replies(credential)
    assert replies.keys() - turned_away(replies, 401) == OPENED_BY[credential]


def test_a_key_opens_every_route(world):
    replies = world.replies("key")
    assert turned_away(replies, 401) | turned_away(replies, 403) == {TOOLS_OWN}


def test_a_read_only_key_reads_everything_and_changes_nothing(world):
    before = world.revisions()
    replies = world.replies("read-only")
    assert turned_away(replies, 401) == {TOOLS_OWN}
    writes = {call for call in replies if not call.startswith("GET")} - STORING_NOTHING
    assert turned_away(replies, 403) == writes - {TOOLS_OWN}
    assert world.revisions() == before


@pytest.mark.parametrize("credential", ["read-only", "results", "invitation", "respondent"])
def test_no_reply_holds_a_secret_that_would_let_its_caller_do_more(world, credential):
    seen = "".join(text for _, text in world.replies(credential).values())
    leaked = {name for name, secret in world.secrets.items() if secret in seen}
    assert leaked == ({"results", "another results"} if credential == "read-only" else set())
    assert HOOK not in seen
    if credential == "results":
        assert not re.search(r"row-\d|/respond/(?!assets)|/join/", seen)


def test_a_key_that_is_listed_as_both_kinds_is_read_only(make_client):
    assert (
        "read-only"
        in problem(make_client(read_only_keys=(KEY,)).delete("/v1/studies/x"), 403)["detail"]
    )


def test_a_respondent_is_blind_until_the_end(client, dataset):
    session = start(client, dataset_id=dataset["id"])
    headers, path = as_respondent(session), f"/v1/sessions/{session['id']}"
    answered = answer(client, session, "skip", headers=headers)
    replies = [client.get(path + end, headers=headers) for end in ("", "/question", "/answers")]
    for reply in [answered, *replies]:
        assert keys(body(reply)) <= BLIND
        assert not re.search("precise|bold|wary", reply.text)
    ended = finish(client, answered.json, 2.2)
    final = client.get(path, headers=headers)
    assert body(final)["interval"] == ended["interval"]
    assert keys(final.json | {"result": None}) <= BLIND | {"interval", "beta", "gamma", "estimate"}
    assert not re.search("precise|bold|wary", final.text)


def test_a_proxys_password_hides_neither_the_cookie_nor_a_key(client):
    browser = client.application.test_client()
    browser.environ_base["HTTP_AUTHORIZATION"] = "Basic b3duZXI6cGFzc3dvcmQ="
    assert problem(browser.get("/v1/studies"), 401)
    assert problem(browser.get("/v1/studies", headers={"Hedgemeter-Key": "wrong"}), 401)
    assert body(browser.get("/v1/studies", headers={"Hedgemeter-Key": KEY}))
    assert browser.post("/console/sign-in", headers={"Hedgemeter-Key": KEY}).status_code == 204
    assert body(browser.get("/v1/studies"))
    assert problem(browser.get("/v1/studies", headers={"Authorization": "Bearer wrong"}), 401)


def signed_in(client):
    """The headers of a browser that has signed in."""
    browser = client.application.test_client()
    reply = browser.post("/console/sign-in", headers={"Hedgemeter-Key": KEY})
    cookie = reply.headers["Set-Cookie"].partition(";")[0]
    nonce = sign_in.check(cookie.partition("=")[2], "cookie", [KEY]).nonce
    return {"Cookie": cookie, "X-CSRF-Token": nonce}


def test_signing_out_ends_that_sign_in_on_every_replica_and_no_other(client, make_client):
    leaving, staying = signed_in(client), signed_in(client)
    here, there = (
        each.application.test_client(use_cookies=False) for each in (client, make_client())
    )
    assert body(there.get("/v1/studies", headers=leaving))
    assert here.post("/console/sign-out", headers=leaving).status_code == 204
    almost_expired = datetime.now(UTC) + timedelta(seconds=sign_in.LIFETIME_SECONDS - 600)
    assert not retention.sweep(service_of(client), almost_expired)
    for replica in (here, there):
        assert "signed out" in problem(replica.get("/v1/studies", headers=leaving), 401)["detail"]
        assert body(replica.get("/v1/studies", headers=staying))
    assert retention.sweep(service_of(client), almost_expired + timedelta(hours=1))


def test_a_sign_out_that_cannot_be_stored_says_so_and_still_takes_the_cookie(client, monkeypatch):
    def refuse(*_):
        raise Unavailable("The store is full.")

    monkeypatch.setattr(service_of(client).store, "put", refuse)
    browser = client.application.test_client(use_cookies=False)
    reply = browser.post("/console/sign-out", headers=signed_in(client))
    assert problem(reply, 503)
    assert "Max-Age=0" in reply.headers["Set-Cookie"]
