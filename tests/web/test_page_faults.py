"""The respondent's page on bad lines, with bad links and on two devices, over each store."""

import pytest
from playwright.sync_api import expect

from tests.support.programs import wait_until
from tests.support.servers import replica
from tests.web.respondents import Operator, notice, press, ready, shown, visit

WRITES = "**/answers{,/*}"


@pytest.fixture(scope="module")
def operators(redis, tmp_path_factory):
    with (
        replica(tmp_path_factory.mktemp("sqlite")) as on_sqlite,
        replica(tmp_path_factory.mktemp("redis"), redis_url=redis.url) as on_redis,
    ):
        yield {"sqlite": Operator(on_sqlite.url), "redis": Operator(on_redis.url)}


@pytest.fixture(params=["sqlite", "redis"])
def operator(request, operators):
    return operators[request.param]


@pytest.fixture
def session(page, operator):
    """One that is open in the page, and has the answer `a`."""
    session = operator.start()
    visit(page, session)
    press(page, "a")
    return session


def lose_reply(route):
    route.fetch()
    route.abort()


def reopen(page, session):
    """Close the tab, and open the link in another of the same browser, with the line restored."""
    page.close()
    page.context.set_offline(False)
    again = page.context.new_page()
    visit(again, session)
    return again


FAULTS = {
    "request lost": lambda route: route.abort(),
    "reply lost": lose_reply,
    "proxy's error": lambda route: route.fulfill(status=404, body="No backend"),
    "hotel's login page": lambda route: route.fulfill(body="<h1>Sign in</h1>"),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_answers_and_undos_are_sent_until_confirmed(page, operator, session, fault):
    for key, kept, choices in (("c", "answer", ["a", "skip"]), ("u", "undo", ["a"])):
        page.route(WRITES, fault)
        page.keyboard.press(key)
        notice(page).to_contain_text(f"The connection is down. Your {kept} is kept")
        page.route(WRITES, lambda route: route.continue_())
        ready(page)
        notice(page).not_to_contain_text("connection")
        assert operator.choices(session) == choices


@pytest.mark.parametrize(
    ("keys", "choices"),
    [
        ("b", ["a", "b"]),
        ("u", []),
        ("ub", []),
        ("bu", ["a"]),
        ("buu", ["a"]),
        ("bue", ["a", "tie"]),
        ("bueuc", ["a", "skip"]),
    ],
)
def test_what_is_pressed_offline_outlives_the_tab(page, operator, session, keys, choices):
    page.context.set_offline(True)
    page.keyboard.type(keys)
    notice(page).to_contain_text("is kept")
    assert operator.choices(session) == ["a"]
    again = reopen(page, session)
    assert operator.choices(session) == choices
    assert shown(again) == operator.read(session)["question"]["id"]


def test_an_answer_that_arrived_unconfirmed_can_be_undone_and_changed(page, operator, session):
    page.route(WRITES, lose_reply)
    page.keyboard.press("b")
    notice(page).to_contain_text("Your answer is kept")
    assert operator.choices(session) == ["a", "b"]
    page.keyboard.press("u")
    notice(page).to_contain_text("Your undo is kept")
    page.keyboard.press("c")
    page.route(WRITES, lambda route: route.continue_())
    ready(page)
    assert operator.choices(session) == ["a", "skip"]


@pytest.mark.parametrize("arrives", [False, True])
def test_an_undo_outlives_a_tab_closed_on_a_slow_line(page, operator, session, arrives):
    press(page, "b")
    held = []
    page.route(WRITES, lambda route: held.append(route.fetch() if arrives else route))
    page.keyboard.press("u")
    wait_until(lambda: page.wait_for_timeout(10) or held)
    notice(reopen(page, session)).to_contain_text("“B is better” has been taken back")
    assert operator.choices(session) == ["a"]


def test_an_undo_on_another_device_outlasts_a_kept_answer(page, operator, session):
    page.route(WRITES, lose_reply)
    page.keyboard.press("b")
    notice(page).to_contain_text("Your answer is kept")
    page.close()
    operator.undo(session)
    notice(reopen(page, session)).to_contain_text("changed in another window")
    assert operator.choices(session) == ["a"]


@pytest.mark.parametrize("other", ["a", "b"])
def test_undo_never_takes_back_another_devices_answer(page, operator, session, other):
    latest = operator.answer(operator.undo(session), other)
    press(page, "u")
    notice(page).to_contain_text("changed in another window")
    assert shown(page) == latest["question"]["id"]
    assert operator.choices(session) == [other]


def test_a_stale_page_catches_up_and_changes_nothing(page, operator, session):
    for key in "bu":
        latest = operator.answer(operator.read(session), "skip")
        press(page, key)
        notice(page).to_contain_text("changed in another window")
        assert shown(page) == latest["question"]["id"]
    assert operator.choices(session) == ["a", "skip", "skip"]


def test_a_frozen_service_is_reported_within_seconds(page, operator, session):
    held = []
    page.route(WRITES, lambda route: held.append(route))
    page.keyboard.press("b")
    notice(page).to_contain_text("slow to reply. Your answer is kept", timeout=10_000)
    (route,) = held
    route.continue_()
    ready(page)
    notice(page).to_be_empty()
    assert operator.choices(session) == ["a", "b"]


def test_a_mangled_link_works(page, operator):
    session = operator.start()
    link = session["respondent_url"]
    endings = (link + ending for ending in (".", "),", ">", '"', "”.", "\u00a0»"))
    for mangled in (link.replace("#", "/#"), link.replace("#", "%23"), *endings):
        page.goto("about:blank")
        visit(page, {"respondent_url": mangled})
        assert shown(page) == operator.read(session)["question"]["id"]


def test_a_bad_link_says_what_to_do(page, operator):
    session = operator.start()
    link = session["respondent_url"]
    heading = page.get_by_role("heading", name="This link does not work")
    cut = (f"{operator.url}/respond", f"{operator.url}/respond/", link.partition("#")[0], link[:-3])
    for bad in (*cut, link.replace("/respond/", "/respond/0")):
        page.goto("about:blank")
        page.goto(bad)
        expect(heading).to_be_visible()
    visit(page, session)
    operator.call("DELETE", f"/sessions/{session['id']}")
    page.keyboard.press("1")
    expect(heading).to_be_visible()
