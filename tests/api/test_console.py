"""Signing in to the console, and what its cookie opens."""

import re
import time
from html import unescape

import pytest

from hedgemeter.services import sign_in
from tests.support.api import body, problem
from tests.support.servers import KEY
from tests.support.studies import WARY, open_study, path_of, take_part

TABS = ("", "/people", "/new-models", "/record", "/settings")


def browser_of(client, secret=KEY, root=""):
    """A client with no key, which has signed in."""
    browser = client.application.test_client()
    reply = browser.post(f"{root}/console/sign-in", headers={"Authorization": f"Bearer {secret}"})
    assert reply.status_code == 204
    return browser, reply.headers["Set-Cookie"]


def nonce_of(browser):
    return {"X-CSRF-Token": re.search(r'data-nonce="(.+?)"', browser.get("/").text)[1]}


def test_the_front_door_asks_for_a_key_and_shows_nothing(client, dataset):
    study = open_study(client, dataset, name="A private name")
    stranger = client.application.test_client()
    for path, status in {"/": 200, f"/console/studies/{study['id']}": 401}.items():
        reply = stranger.get(path)
        assert (reply.status_code, reply.mimetype) == (status, "text/html")
        assert "API key" in reply.text
        assert "A private name" not in reply.text
        assert "script-src 'self'" in reply.headers["Content-Security-Policy"]


def test_the_cookie_is_hidden_from_scripts_and_holds_no_key(client):
    _, cookie = browser_of(client)
    assert {"HttpOnly", "SameSite=Lax", "Path=/"} <= set(cookie.split("; "))
    assert KEY not in cookie


def test_the_cookie_works_on_any_replica_that_has_the_key(client, make_client):
    sent = {"Cookie": browser_of(client)[1].partition(";")[0]}

    def status(**settings):
        replica = make_client(**settings).application.test_client(use_cookies=False)
        return replica.get("/v1/studies", headers=sent).status_code

    assert (status(api_keys=("another", KEY)), status(api_keys=("another",))) == (200, 401)


def test_a_write_needs_the_nonce_of_the_same_sign_in(client, dataset):
    (browser, _), (other, _) = browser_of(client), browser_of(client)
    path = f"/v1/datasets/{dataset['id']}"
    for headers in ({}, {"X-CSRF-Token": ""}, {"X-CSRF-Token": "é"}, nonce_of(other)):
        assert problem(browser.delete(path, headers=headers), 403)
    assert body(browser.get(path))
    assert browser.delete(path, headers=nonce_of(browser)).status_code == 204


def test_a_link_signs_in_but_is_no_key_and_a_cookie_cannot_renew_itself(client):
    token = sign_in.link(KEY, "http://localhost").partition("=")[2]
    assert problem(client.get("/v1/studies", headers={"Authorization": f"Bearer {token}"}), 401)
    browser, cookie = browser_of(client, token)
    assert body(browser.get("/v1/studies"))
    renewal = {"Authorization": f"Bearer {re.match('.+?=(.+?);', cookie)[1]}"}
    assert problem(browser.post("/console/sign-in", headers=renewal), 401)


def test_a_sign_in_expires(monkeypatch):
    token, now = sign_in.issue(KEY, "cookie"), time.time()
    assert sign_in.check(token, "cookie", [KEY]).key == KEY
    monkeypatch.setattr(time, "time", lambda: now + sign_in.LIFETIME_SECONDS + 5)
    assert sign_in.check(token, "cookie", [KEY]) is None


def test_signing_out_removes_the_cookie(client):
    browser, _ = browser_of(client)
    assert browser.post("/console/sign-out", headers=nonce_of(browser)).status_code == 204
    assert problem(browser.get("/v1/studies"), 401)


def test_a_read_only_key_sees_all_but_the_links_and_buttons_that_write(make_client, dataset):
    client = make_client(read_only_keys=("reader",))
    study = open_study(client, dataset, name="Tolls", instructions="Think of a toll gate.")
    take_part(client, study, WARY)
    body(client.post(path_of(study, "/follow-ups"), json={"dataset_id": dataset["id"]}), 201)
    browser, _ = browser_of(client, "reader")
    path = f"/console/studies/{study['id']}"
    seen = "".join(browser.get(each).text for each in ("/", *(path + tab for tab in TABS)))
    for words in ("Why", "Think of a toll gate.", "Tolls, follow-up 1"):
        assert words in seen
    assert not re.search(r"/join/|/respond/\w+#|New study|Leave out", seen)
    assert set(re.findall(r'data-call="((?!GET).*?)"', seen)) == {"POST /console/sign-out"}
    assert problem(browser.delete(f"/v1/studies/{study['id']}", headers=nonce_of(browser)), 403)


def test_an_unknown_study_is_told_in_words(client):
    reply = client.get("/console/studies/missing")
    assert (reply.status_code, reply.mimetype) == (404, "text/html")
    assert "There is no such study" in reply.text


def test_under_a_prefix_every_link_and_the_cookie_stay_within_it(make_client, dataset):
    client = make_client(public_url="https://example.org/hm")
    study = open_study(client, dataset)
    take_part(client, study, WARY)
    assert {"Secure", "Path=/hm/"} <= set(browser_of(client, root="/hm")[1].split("; "))
    path = f"/hm/console/studies/{study['id']}"
    for each in (
        "/hm",
        "/hm/",
        "/hm/console/new",
        "/hm/console/datasets",
        *(path + tab for tab in TABS),
    ):
        links = re.findall(r'(?:href|src)="(/[^"]*)"', client.get(each).text)
        assert links
        for link in links:
            assert link.startswith("/hm/")
            assert client.get(unescape(link), buffered=True).status_code == 200


@pytest.mark.parametrize(
    ("url", "is_local"),
    [("http://localhost:8000", True), ("http://[::1]", True), ("https://example.org", False)],
)
def test_a_link_that_others_cannot_open_is_marked(make_client, dataset, url, is_local):
    client = make_client(public_url=url)
    shown = client.get(f"/console/studies/{open_study(client, dataset)['id']}").text
    assert ("open only on this machine" in shown) == is_local


def test_an_idempotency_key_belongs_to_the_key_that_signed_in(make_client):
    client = make_client(api_keys=(KEY, "another"))

    def started_by(secret):
        browser, _ = browser_of(client, secret)
        headers = nonce_of(browser) | {"Idempotency-Key": "k"}
        reply = browser.post("/v1/sessions", json={"builder": "scenario"}, headers=headers)
        return body(reply, 201)["id"]

    assert started_by(KEY) == started_by(KEY) != started_by("another")
