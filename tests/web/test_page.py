"""The respondent's page, in Chromium, against gunicorn."""

import re

import pytest
import requests
from playwright.sync_api import expect

from benchmarks.respondents import OTHER_SIDE, flawless_choice
from tests.support.data import instances
from tests.support.servers import AUTHORIZATION, replica
from tests.web.helpers import MARKUP, PICTURE, marked_up_rows, scrolls_sideways, violations

KEYS = {"a": "1", "b": "2", "tie": "3", "skip": "4"}
THETA = 1.9
PHONE = {"width": 320, "height": 640}

expect.set_options(timeout=30_000)


class Operator:
    def __init__(self, url):
        self.url = url
        rows = [row | {"display": row["display"] | {"image": PICTURE}} for row in instances()]
        self.dataset = self.upload(rows)

    def call(self, method, path, body=None):
        url = f"{self.url}/v1{path}"
        reply = requests.request(method, url, json=body, headers=AUTHORIZATION, timeout=60)
        assert reply.ok, reply.text
        return reply.content and reply.json()

    def upload(self, rows):
        return self.call("POST", "/datasets", {"instances": rows})["id"]

    def start(self, rows=None, **options):
        dataset = self.upload(rows) if rows else self.dataset
        return self.call("POST", "/sessions", {"dataset_id": dataset, "seed": 1} | options)

    def read(self, session):
        return self.call("GET", f"/sessions/{session['id']}")

    def answer(self, session, choice):
        given = {"question_id": session["question"]["id"], "choice": choice}
        return self.call("POST", f"/sessions/{session['id']}/answers", given)

    def choices(self, session):
        answers = self.call("GET", f"/sessions/{session['id']}/answers")["answers"]
        return [answer["choice"] for answer in answers]


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    with replica(tmp_path_factory.mktemp("page")) as server:
        yield Operator(server.url)


@pytest.fixture
def page(page):
    """The page's short pauses pass ten times as fast."""
    page.context.add_init_script("""{
        const wait = setTimeout;
        window.setTimeout = (then, ms) => wait(then, ms <= 1000 ? ms / 10 : ms);
    }""")
    return page


def ready(page):
    page.locator("#undo[aria-disabled=false]").wait_for(state="attached")


def visit(page, session):
    page.goto(session["respondent_url"])
    ready(page)


def press(page, key):
    page.keyboard.press(key)
    ready(page)


def shown(page):
    return page.locator(".hm-question").get_attribute("data-question-id")


def test_a_whole_session_by_keyboard_with_an_undo_and_a_reload(page, operator):
    sent = []
    page.on("request", sent.append)
    session = first = operator.start()
    visit(page, session)
    assert violations(page) == []

    press(page, KEYS[OTHER_SIDE[flawless_choice(session["question"], THETA)]])
    expect(page.get_by_role("heading", name="Question 2")).to_be_focused()
    page.reload()
    ready(page)
    assert shown(page) == operator.read(session)["question"]["id"]
    press(page, "u")
    expect(page.get_by_role("status")).to_contain_text("has been taken back")
    assert shown(page) == first["question"]["id"]

    while session["question"]:
        assert shown(page) == session["question"]["id"]
        press(page, KEYS[flawless_choice(session["question"], THETA)])
        session = operator.read(session)
    assert session["status"] == "converged"
    assert session["interval"]["beta"] <= THETA <= session["interval"]["gamma"]
    worth = re.search(r"worth about (\S+) of a single", page.locator("#finding").inner_text())
    assert float(worth[1]) == pytest.approx((1 + session["estimate"]) / 4, abs=0.0051)
    assert violations(page) == []

    page.keyboard.press("Tab")
    press(page, "Enter")
    expect(page.get_by_role("heading", name=f"Question {session['answered']}")).to_be_focused()

    token = session["respondent_url"].partition("#")[2]
    for request in sent:
        assert request.url.startswith((operator.url, "data:"))
        assert token not in request.url
        assert not request.headers.get("referer")


def test_the_policy_allows_nothing_inline(client):
    headers = client.get("/respond/any").headers
    policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["base-uri"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
    assert headers["Referrer-Policy"] == "no-referrer"


def test_the_fragments_policy_allows_its_own_style(page, operator):
    page.set_extra_http_headers(AUTHORIZATION)
    page.goto(f"{operator.url}/v1/sessions/{operator.start()['id']}/question.html")
    expect(page.locator(".hm-table")).to_have_css("table-layout", "fixed")


def test_it_works_under_a_path_prefix(page, operator):
    def proxy(route):
        if "/survey/" in route.request.url:
            route.fulfill(response=route.fetch(url=route.request.url.replace("/survey/", "/")))
        else:
            route.abort()

    page.route("**/*", proxy)
    session = operator.start()
    page.goto(session["respondent_url"].replace("/respond/", "/survey/respond/"))
    ready(page)
    expect(page.locator(".hm-table")).to_have_css("table-layout", "fixed")
    press(page, "3")
    assert operator.choices(session) == ["tie"]


def test_no_stray_press_answers_an_unseen_question(page, operator):
    session = operator.start()
    visit(page, session)
    page.evaluate("""new MutationObserver(() => {
        dispatchEvent(new KeyboardEvent("keydown", {key: "2"}));
        document.querySelector("[value=b]").click();
    }).observe(document.getElementById("question"), {childList: true})""")
    page.keyboard.down("1")
    ready(page)
    page.keyboard.down("1")  # Still held, so this is a repeat.
    page.keyboard.up("1")
    press(page, "Alt+2")
    page.get_by_label("Keyboard shortcuts").uncheck()
    press(page, "2")
    assert operator.choices(session) == ["a"]


def lose_reply(route):
    route.fetch()
    route.abort()


FAULTS = {
    "request lost": lambda route: route.abort(),
    "reply lost": lose_reply,
    "proxy's error": lambda route: route.fulfill(status=404, body="No backend"),
    "hotel's login page": lambda route: route.fulfill(body="<h1>Sign in</h1>"),
}


def test_an_answer_is_sent_until_it_is_confirmed(page, operator):
    session = operator.start()
    visit(page, session)
    for count, (name, fault) in enumerate(FAULTS.items(), 1):
        page.route("**/answers", fault)
        page.keyboard.press("4")
        expect(page.get_by_role("status"), name).to_contain_text("Your answer is kept")
        page.route("**/answers", lambda route: route.continue_())
        ready(page)
        expect(page.get_by_role("status"), name).to_be_empty()
        assert operator.choices(session) == ["skip"] * count


def test_an_answer_outlives_a_tab_closed_while_offline(page, operator):
    session = operator.start()
    visit(page, session)
    page.context.set_offline(True)
    page.keyboard.press("4")
    expect(page.get_by_role("status")).to_contain_text("Your answer is kept")
    page.close()
    page.context.set_offline(False)
    assert operator.choices(session) == []
    visit(page.context.new_page(), session)
    assert operator.choices(session) == ["skip"]


def test_a_stale_page_catches_up_and_changes_nothing(page, operator):
    session = operator.start()
    visit(page, session)
    for key in "2u":
        session = operator.answer(session, "a")
        press(page, key)
        expect(page.get_by_role("status")).to_contain_text("another window")
        assert shown(page) == session["question"]["id"]
    assert operator.choices(session) == ["a", "a"]


def test_a_bad_link_says_what_to_do(page, operator):
    session = operator.start()
    link = session["respondent_url"]
    heading = page.get_by_role("heading", name="This link does not work")
    for bad in (link.partition("#")[0], link.replace("/respond/", "/respond/0"), link[:-3]):
        page.goto(bad)
        expect(heading).to_be_visible()
    assert violations(page) == []
    visit(page, session)
    operator.call("DELETE", f"/sessions/{session['id']}")
    page.keyboard.press("1")
    expect(heading).to_be_visible()


def test_markup_is_shown_as_text(page, operator):
    session = operator.start(marked_up_rows())
    visit(page, session)
    for part in (".hm-id", ".hm-text", "dt", "dd", ".hm-truth", ".hm-option"):
        assert MARKUP in page.locator(part).first.text_content()
    assert page.locator("#pwned, body script").count() == 0


def test_bulky_cases_suit_a_phone(page, operator):
    rows = instances(80, classes=[f"{'unbroken' * 8}{number}" for number in range(6)])
    for row in rows:
        fields = {f"field {number}": "9" * 60 for number in range(20)}
        row["display"] = {"text": "A long note. " * 100, "image": PICTURE, "fields": fields}
    session = operator.start(rows, builder="greedy")
    page.set_viewport_size(PHONE)
    visit(page, session)
    assert not scrolls_sideways(page)
    assert violations(page) == []

    page.get_by_title("Enlarge").first.click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    press(page, "1")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="B is better").click()
    ready(page)
    expect(page.get_by_role("heading", name="Question 2")).to_be_in_viewport()
    assert operator.choices(session) == ["b"]


def test_the_largest_scenario_suits_a_phone(page, operator):
    fine = {"mode": "exact", "interval": [2, 2.003], "tolerance": 0.001}
    page.set_viewport_size(PHONE)
    visit(page, operator.start(builder="scenario", accuracy=0.95, **fine))
    assert page.locator(".hm-block .hm-icon").count() == 2000
    assert not scrolls_sideways(page)
    assert violations(page) == []


def test_an_inconsistent_session_gives_no_figure(page, operator):
    session = operator.start(builder="scenario")
    while session["question"]:
        session = operator.answer(session, OTHER_SIDE[flawless_choice(session["question"], THETA)])
    assert session["status"] == "inconsistent"
    visit(page, session)
    assert "no reliable figure" in page.locator("#result").inner_text()
    assert not re.search(r"\d", page.locator("#result").inner_text())


ENDINGS = [
    ("converged", 6, 1.8, 2.04, "about 0.73", "between 0.70 and 0.76"),
    ("converged", 2, 1.0, 2.0, "somewhere between 0.50 and 0.75", "saved"),
    ("converged", 0, 1.8, 2.0, "No answer from you", "close this page"),
    ("decided", 2, 1.6, 3.0, "somewhere between 0.65 and 1.00", "enough to choose a model"),
    ("exhausted", 3, 2.0, 3.0, "somewhere between 0.75 and 1.00", "no finer question"),
    ("out_of_questions", 30, 1.0, 3.0, "do not show how much", "ran out"),
]


def test_the_result_claims_no_more_than_the_interval(page, operator):
    page.goto(f"{operator.url}/respond/any")
    describe = "async (session) => (await import('/respond/assets/result.js')).describe(session)"
    for status, answered, beta, gamma, finding, explanation in ENDINGS:
        session = {"status": status, "answered": answered, "estimate": (beta + gamma) / 2}
        result = page.evaluate(describe, session | {"interval": {"beta": beta, "gamma": gamma}})
        assert finding in result["finding"]
        assert explanation in result["explanation"]
