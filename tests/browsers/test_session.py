"""A whole session, from the invitation to the result, in the browsers that are not Chromium."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import visibility_of_element_located
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.respondents import flawless_choice
from tests.support.servers import replica
from tests.web.respondents import THETA, Operator

ANSWERABLE = "[data-section=asking] [value=a][aria-disabled=false]"

# Selenium's class for WebKit makes a call that Selenium has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    with replica(tmp_path_factory.mktemp("browsers")) as server:
        yield Operator(server.url)


def test_a_whole_session(driver, operator, tmp_path):
    def visible(selector):
        found = visibility_of_element_located((By.CSS_SELECTOR, selector))
        return WebDriverWait(driver, 60, poll_frequency=0.05).until(found)

    def tap(selector):
        visible(f"body:not(.changing) {selector}").click()

    study = {"dataset_id": operator.dataset, "options": {"goal": "measure", "seed": 1}}
    driver.set_window_size(500, 900)
    driver.get(operator.call("POST", "/studies", study)["invite_url"])
    visible("#name").send_keys("nurse 1")
    visible("#joining button").click()
    tap("#go-on")
    tap("#grave label")
    tap("#grave .next")
    tap("#alarms .next")
    visible(ANSWERABLE)
    member = {"id": driver.current_url.partition("#")[0].rpartition("/")[2]}

    ActionChains(driver).send_keys("c").perform()
    visible("[data-question-id^=q2]")
    tap("#undo[aria-disabled=false]")
    visible("[data-question-id^=q1]")
    assert "has been taken back" in visible("#notice").text
    driver.refresh()

    while question := (session := operator.read(member))["question"]:
        shown = f"[data-question-id='{question['id']}']"
        trade = visible(f"{shown} .hm-trade")
        assert " ".join(trade.text.split()) == question["trade"]["sentence"]
        visible(ANSWERABLE)
        assert trade.rect["y"] + trade.rect["height"] < visible("#controls").rect["y"]
        driver.save_screenshot(tmp_path / f"question-{session['answered']}.png")
        tap(f"[value={flawless_choice(question, THETA)}]")
        visible(f"[data-section=asking] #question > :not({shown}), [data-section=result] #ending")

    assert session["respondent"] == "nurse 1"
    assert session["interval"]["beta"] <= THETA <= session["interval"]["gamma"]
    assert session["concerns"] == {"grave": session["classes"][:1], "alarms": []}
    sentences = visible("#findings").find_elements(By.CLASS_NAME, "sentence")
    assert [each.text for each in sentences] == session["result"]["sentences"]
