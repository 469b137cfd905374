"""What the tests of the respondent's pages share: an operator, and ways to use a page."""

import requests
from playwright.sync_api import expect

from benchmarks.respondents import flawless_choice
from tests.support.data import instances
from tests.support.servers import AUTHORIZATION
from tests.web.helpers import PICTURE

KEYS = {"a": "a", "b": "b", "tie": "e", "skip": "c"}
THETA = 1.9

# The page's short pauses pass ten times as fast.
HURRY = """{
    const wait = setTimeout;
    window.setTimeout = (then, ms) => wait(then, ms <= 1000 && !window.unhurried ? ms / 10 : ms);
}"""

expect.set_options(timeout=30_000)


class Operator:
    """Somebody with an API key, and a data set with pictures."""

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

    def undo(self, session):
        question_id = self.read(session)["last_answer"]["question_id"]
        return self.call("DELETE", f"/sessions/{session['id']}/answers/{question_id}")

    def finish(self, session):
        """Answer as a simulated flawless respondent."""
        while session["question"]:
            session = self.answer(session, flawless_choice(session["question"], THETA))
        return session

    def choices(self, session):
        answers = self.call("GET", f"/sessions/{session['id']}/answers")["answers"]
        return [answer["choice"] for answer in answers]


def ready(page):
    """Wait until nothing is on its way, and the page takes an answer or shows the result."""
    page.locator(
        "[data-section=asking] [value=a][aria-disabled=false], "
        "[data-section=result] #undo[aria-disabled=false]"
    ).wait_for(state="attached")


def visit(page, session):
    """Open the session's link, and go past the opening if it is shown."""
    page.goto(session["respondent_url"])
    begin(page)


def begin(page):
    """Go past whatever comes before the first question, and tick nothing."""
    page.locator("#owner").wait_for()
    for button in ("#start", "#go-on", "#grave .next", "#alarms .next"):
        if page.locator(button).is_visible():
            page.locator(button).dispatch_event("click")
    ready(page)


def join(page, name):
    page.locator("#name").fill(name)
    page.locator("#joining button").click()


def press(page, key):
    page.keyboard.press(key)
    ready(page)


def unhurried(page):
    """From now on, the page's pauses take their real time."""
    page.evaluate("window.unhurried = true")


def shown(page):
    """The id of the question on the screen."""
    return page.locator("#question .hm-question").get_attribute("data-question-id")


def notice(page):
    return expect(page.get_by_role("status"))
