"""The respondent's page, in Chromium, against gunicorn."""

import pytest
from playwright.sync_api import expect

from benchmarks.respondents import OTHER_SIDE, flawless_choice
from hedgemeter.languages import LANGUAGES
from tests.support.data import CLASSES, instances
from tests.support.servers import AUTHORIZATION
from tests.web.helpers import MARKUP, PICTURE, marked_up_rows, scrolls_sideways, violations
from tests.web.respondents import (
    KEYS,
    THETA,
    begin,
    join,
    notice,
    press,
    ready,
    shown,
    unhurried,
    visit,
)

SMALL_PHONE = {"width": 320, "height": 640}
PHONE = {"width": 390, "height": 664}
"""What Safari leaves of an iPhone's screen."""
ZOOMED = {"width": 640, "height": 360}
"""A laptop's window at 200%."""


def bulky_rows():
    rows = instances(80, classes=[f"{'unbroken' * 4}{number}" for number in range(6)])
    for row in rows:
        fields = {f"field {number}": "9" * 60 for number in range(20)}
        row["display"] = {"text": "A long note. " * 100, "image": PICTURE, "fields": fields}
    return rows


def unfold(page):
    page.locator("details").evaluate_all("all => all.forEach((each) => each.open = true)")


def test_a_whole_session_by_keyboard_with_an_undo_and_a_reload(page, operator):
    sent = []
    page.on("request", sent.append)
    session = operator.start()
    visit(page, session)

    press(page, KEYS[OTHER_SIDE[flawless_choice(session["question"], THETA)]])
    expect(page.get_by_role("heading", name="Question 2")).to_be_focused()
    page.reload()
    ready(page)
    assert shown(page) == operator.read(session)["question"]["id"]
    press(page, "u")
    notice(page).to_contain_text("is better” has been taken back")

    progress = []
    while (session := operator.read(session))["question"]:
        assert shown(page) == session["question"]["id"]
        expect(page.locator(".hm-trade")).to_have_text(session["question"]["trade"]["sentence"])
        progress.append(page.get_by_role("progressbar").evaluate("bar => bar.value"))
        press(page, KEYS[flawless_choice(session["question"], THETA)])
    assert progress == sorted(progress)
    assert session["interval"]["beta"] <= THETA <= session["interval"]["gamma"]
    assert session["result"]["rates"]
    expect(page.locator("#findings .sentence")).to_have_text(session["result"]["sentences"])

    press(page, "u")  # Somebody else may be passing the screen.
    assert not operator.read(session)["question"]
    page.get_by_role("button", name="Undo last answer").focus()
    press(page, "Enter")
    expect(page.get_by_role("heading", name=f"Question {session['answered']}")).to_be_focused()

    token = session["respondent_url"].partition("#")[2]
    for request in sent:
        assert request.url.startswith((operator.url, "data:"))
        assert token not in request.url
        assert not request.headers.get("referer")


def test_the_opening_comes_first_and_again_on_request(page, operator):
    session = operator.start(instructions=f"A list means a referral.\n{MARKUP}")
    page.goto(session["respondent_url"])
    opening = page.locator("#opening")
    expect(opening).to_be_visible()
    for words in (session["instructions"], "A and B change each time", "no right answer"):
        assert words in opening.inner_text()
    assert "Expect {} to {} questions.".format(*session["question_range"]) in opening.inner_text()
    page.keyboard.press("a")

    begin(page)
    page.reload()
    ready(page)
    press(page, "c")
    page.get_by_role("button", name="Instructions").click()
    expect(opening).to_be_visible()
    page.get_by_role("button", name="Back to the question").click()
    ready(page)
    assert operator.choices(session) == ["skip"]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_on_any_screen(page, operator, theme):
    page.emulate_media(color_scheme=theme)
    page.goto(f"{operator.url}/respond/")
    page.locator("#bad-link").wait_for()
    assert violations(page) == []
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(background[4:].partition(",")[0]) < 128) == (theme == "dark")

    session = operator.start(builder="scenario", mode="exact")
    page.goto(session["respondent_url"])
    page.locator("#opening").wait_for()
    assert violations(page) == []
    visit(page, session)
    assert violations(page) == []
    press(page, "e")
    assert violations(page) == []

    rows = bulky_rows()
    for row in rows[::3]:
        row["predictions"]["precise"] = []
    session = operator.start(rows, builder="greedy")
    visit(page, session)
    assert violations(page) == []
    unfold(page)
    assert violations(page) == []


def test_concerns_are_ticked_and_can_be_changed_until_the_first_answer(page, operator):
    session = operator.start(order=CLASSES)
    page.set_viewport_size(SMALL_PHONE)
    page.goto(session["respondent_url"])
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#grave label")).to_have_text(CLASSES)
    expect(page.get_by_role("searchbox")).to_be_hidden()
    page.get_by_role("checkbox", name="tram").check()
    page.get_by_role("button", name="Continue with 1 ticked").click()
    page.get_by_role("button", name="None stands out").click()
    ready(page)
    stated = operator.read(session)
    assert stated["concerns"] == {"grave": ["tram"], "alarms": []}
    assert shown(page) == stated["question"]["id"]

    page.reload()
    page.get_by_role("button", name="Instructions").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("checkbox", name="tram")).to_be_checked()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("checkbox", name="bus").check()
    page.get_by_role("button", name="Continue").click()
    ready(page)
    assert operator.read(session)["concerns"] == {"grave": ["tram"], "alarms": ["bus"]}


def test_concerns_that_are_stated_elsewhere_do_not_skip_the_instructions(page, operator):
    session = operator.start()
    operator.call("POST", f"/sessions/{session['id']}/concerns", {"grave": ["van"]})
    page.goto(session["respondent_url"])
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("checkbox", name="van")).to_be_checked()


def test_one_class_is_found_among_a_thousand_on_a_phone(page, operator):
    classes = [*(f"condition_{number}" for number in range(999)), f"Défaillance_rénale {MARKUP}"]
    rows = [
        {
            "label": name,
            "predictions": {"precise": [classes[at - at % 2]], "wary": classes[at - at % 2 :][:2]},
        }
        for at, name in enumerate(classes)
    ]
    session = operator.start(rows * 3)
    page.set_viewport_size(PHONE)
    page.goto(session["respondent_url"])
    page.locator("#start").click()
    expect(page.locator("#grave .next")).to_be_in_viewport()
    page.locator("#grave [type=search]").fill("RENALE defail")
    expect(page.locator("#grave .found")).to_have_text("1 match")
    page.locator("#grave label:visible").click()
    page.locator("#grave [type=search]").fill("condition 99")
    expect(page.locator("#grave .ticked")).to_have_text(classes[-1])
    assert not scrolls_sideways(page)
    page.locator("#grave .next").click()
    begin(page)
    assert operator.read(session)["concerns"]["grave"] == classes[-1:]


def test_a_rate_is_corrected_and_restored(page, operator):
    session = operator.finish(operator.start(language="de"))
    page.set_viewport_size(SMALL_PHONE)
    visit(page, session)
    ordinary = page.locator(".finding").filter(has=page.locator(".which:not([hidden])"))
    ordinary.locator(".correct").click()
    ordinary.get_by_role("combobox").select_option("tram")
    for unclear in ("viel", "0", "1.500"):
        ordinary.get_by_role("textbox").fill(unclear)
        page.keyboard.press("Enter")
        expect(ordinary.get_by_role("alert")).to_have_text(
            "Bitte geben Sie eine Zahl von 0,01 bis 10.000 an."
        )
    assert violations(page) == []
    assert not scrolls_sideways(page)
    ordinary.get_by_role("textbox").fill("32,5")
    page.keyboard.press("Enter")
    gravest = page.locator(".finding").first
    expect(gravest).to_contain_text("Sie haben 32,5 angegeben")
    expect(gravest).to_contain_text("„tram“")
    gravest.locator(".uncorrect").click()
    expect(page.locator("#findings .sentence")).to_have_text(session["result"]["sentences"])


def test_a_rate_out_of_reach_is_refused_beside_its_field(page, operator):
    session = operator.finish(operator.start(instances(300, classes=["high", "low"])))
    visit(page, session)
    finding = page.locator(".finding").first
    finding.locator(".correct").click()
    finding.get_by_role("textbox").fill("0.01")
    page.keyboard.press("Enter")
    expect(finding.get_by_role("alert")).to_contain_text("so it was not saved")
    assert operator.read(session)["result"] == session["result"]
    finding.get_by_role("textbox").fill("9")
    page.keyboard.press("Enter")
    expect(page.locator("#findings")).to_contain_text("You gave 9")


def test_among_single_answers_one_class_is_set_against_the_ordinary_miss(page, operator):
    visit(page, operator.finish(operator.start(max_set_size=1)))
    ordinary = page.locator(".finding").first
    ordinary.locator(".correct").click()
    assert "All of these" not in ordinary.get_by_role("option").all_inner_texts()
    ordinary.get_by_role("combobox").select_option("tram")
    ordinary.get_by_label("How many ordinary misses").fill("6")
    page.keyboard.press("Enter")
    expect(page.locator(".finding").first).to_contain_text("You gave 6")
    expect(page.locator(".finding").first).to_contain_text("“tram”")


def test_the_policy_allows_nothing_inline(client):
    for path in ("/respond/any", "/respond/", "/join/any"):
        headers = client.get(path).headers
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["base-uri"] == policy["frame-ancestors"] == "'none'"
        assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
        assert headers["Referrer-Policy"] == "no-referrer"


def test_the_fragments_policy_allows_its_own_style(page, operator):
    page.set_extra_http_headers(AUTHORIZATION)
    page.goto(f"{operator.url}/v1/sessions/{operator.start()['id']}/question.html")
    expect(page.locator(".hm-trade")).to_have_css("display", "grid")


def test_it_works_under_a_path_prefix(page, operator):
    def proxy(route):
        if "/survey/" in route.request.url:
            route.fulfill(response=route.fetch(url=route.request.url.replace("/survey/", "/")))
        else:
            route.abort()

    page.route("**/*", proxy)
    session = operator.start()
    link = session["respondent_url"].replace("/respond/", "/survey/respond/")
    visit(page, {"respondent_url": link})
    expect(page.locator(".hm-trade")).to_have_css("display", "grid")
    press(page, "3")
    assert operator.choices(session) == ["tie"]


def test_an_answer_takes_one_round_trip(page, operator):
    visit(page, operator.start())
    sent = []
    page.on("request", lambda request: request.url.startswith("http") and sent.append(request))
    press(page, "a")
    assert [request.method for request in sent] == ["POST"]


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
    page.reload()
    ready(page)
    press(page, "2")
    assert operator.choices(session) == ["a"]


def test_a_double_tap_on_the_last_question_takes_nothing_back(page, operator):
    session = operator.start(builder="scenario", max_questions=1)
    page.set_viewport_size(PHONE)
    visit(page, session)
    unhurried(page)
    # Whatever the result puts under the finger, and however long it takes to come.
    page.evaluate("""new MutationObserver(() => {
        window.reachable = [...document.querySelectorAll("button")].filter((button) => {
            const { x, y, width, height } = button.getBoundingClientRect();
            return button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }).length;
    }).observe(document.getElementById("findings"), {childList: true})""")
    page.get_by_role("button", name="A is better").click()
    page.locator("#result").wait_for()
    assert page.evaluate("window.reachable") == 0
    page.get_by_role("button", name="Undo last answer").click()
    notice(page).to_contain_text("taken back")


@pytest.mark.parametrize("viewport", [ZOOMED, PHONE], ids=["zoomed", "phone"])
def test_a_notice_covers_no_button(page, operator, viewport):
    page.set_viewport_size(viewport)
    visit(page, operator.answer(operator.start(), "a"))
    press(page, "u")
    notice(page).to_contain_text("taken back")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    said, buttons = (page.locator(part).bounding_box() for part in ("#notice", "#controls"))
    assert 0 <= said["y"] < said["y"] + said["height"] <= buttons["y"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_whole_session_in_each_language_on_a_small_phone(page, operator, language):
    def check(section):
        page.locator(f"#{section}").wait_for()
        assert page.locator("html").get_attribute("lang") == language
        assert violations(page) == []
        assert not scrolls_sideways(page)

    options = {"language": language, "seed": 1}
    study = {"dataset_id": operator.dataset, "name": "Depot 4", "options": options}
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(operator.call("POST", "/studies", study)["invite_url"])
    check("opening")
    join(page, "nurse 1")
    page.locator("#go-on").click()
    check("grave")
    begin(page)
    check("asking")
    member = {"id": page.url.partition("?")[0].partition("#")[0].rpartition("/")[2]}
    while question := (session := operator.read(member))["question"]:
        expect(page.locator(".hm-trade")).to_have_text(question["trade"]["sentence"])
        assert not scrolls_sideways(page)
        press(page, KEYS[flawless_choice(question, THETA)])
    expect(page.locator("#findings .sentence")).to_have_text(session["result"]["sentences"])
    assert ("as bad for you" in session["result"]["sentences"][0]) == (language == "en")
    check("result")


def test_without_the_option_the_page_follows_the_browser_or_the_person(browser, operator):
    with browser.new_context(locale="de-AT") as context:
        page = context.new_page()
        page.goto(operator.start(builder="scenario")["respondent_url"])
        expect(page.get_by_text("Rechnen Sie mit")).to_be_visible()
        page.get_by_role("button", name="Français").click()
        page.get_by_role("button", name="Commencer").click()
        expect(page.locator(".hm-trade")).to_contain_text("manque")


def test_the_same_trade_again_does_not_look_like_a_failed_press(page, operator):
    def same_trade(route):
        reply = route.fetch().json()
        reply["question"]["trade"] = first["trade"]
        route.fulfill(json=reply)

    session = operator.start()
    visit(page, session)
    first = operator.read(session)["question"]
    page.route("**/answers", same_trade)
    press(page, "a")
    notice(page).to_contain_text("Saved. This is a new question")


def test_a_double_press_of_undo_takes_back_one_answer(page, operator):
    session = operator.answer(operator.answer(operator.start(), "a"), "b")
    visit(page, session)
    page.evaluate("""new MutationObserver(() => document.getElementById("undo").click())
        .observe(document.getElementById("question"), {childList: true})""")
    page.get_by_role("button", name="Undo last answer").dblclick()
    ready(page)
    assert operator.choices(session) == ["a"]


def test_markup_is_shown_as_text(page, operator):
    session = operator.start(marked_up_rows())
    visit(page, session)
    for part in (".hm-id", ".hm-text", ".hm-fields dt", ".hm-fields dd", ".hm-truth", ".hm-option"):
        assert MARKUP in page.locator(part).first.text_content()
    assert page.locator("#pwned, body script").count() == 0


def test_the_trade_and_the_buttons_fit_on_a_phone(page, operator):
    session = operator.start(bulky_rows())
    page.set_viewport_size(PHONE)
    visit(page, session)
    for _ in range(5):
        trade, buttons = (page.locator(part).bounding_box() for part in (".hm-trade", "#controls"))
        assert 0 < trade["y"] < trade["y"] + trade["height"] < buttons["y"]
        assert buttons["y"] + buttons["height"] <= PHONE["height"]
        page.mouse.wheel(0, 500)
        press(page, KEYS[flawless_choice(operator.read(session)["question"], THETA)])


def test_bulky_cases_open_on_request_and_suit_a_small_phone(page, operator):
    session = operator.start(bulky_rows(), builder="greedy")
    while (rows := len(session["question"]["instances"])) < 5:
        session = operator.answer(session, flawless_choice(session["question"], THETA))
    page.set_viewport_size(SMALL_PHONE)
    visit(page, session)
    assert page.locator(".hm-row:visible").count() == page.locator(".hm-group").count() < rows
    for caption in page.get_by_text("Show all").all():
        caption.click()
    assert page.locator(".hm-row:visible").count() == rows
    unfold(page)
    assert not scrolls_sideways(page)

    page.get_by_title("Enlarge").first.click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    press(page, "1")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="B is better").click()
    ready(page)
    expect(page.locator("#number:visible, #ending:visible")).to_be_in_viewport()
    assert operator.choices(session)[session["answered"] :] == ["b"]


@pytest.mark.parametrize("viewport", [ZOOMED, PHONE], ids=["zoomed", "phone"])
def test_nothing_covers_the_focus(page, operator, viewport):
    page.set_viewport_size(viewport)
    visit(page, operator.start(bulky_rows(), builder="greedy"))
    is_uncovered = """() => {
        const { x, y, width, height } = document.activeElement.getBoundingClientRect();
        const topmost = document.elementFromPoint(x + width / 2, y + height / 2);
        return document.activeElement.contains(topmost);
    }"""
    stops = page.locator("button:visible, summary:visible").count() - 1
    for key in ["Tab"] * stops + ["Shift+Tab"] * (stops - 1):
        page.keyboard.press(key)
        assert page.evaluate(is_uncovered), page.evaluate("document.activeElement.outerHTML")


def test_the_largest_scenario_suits_a_small_phone(page, operator):
    fine = {"mode": "exact", "interval": [2, 2.003], "tolerance": 0.001}
    page.set_viewport_size(SMALL_PHONE)
    visit(page, operator.start(builder="scenario", accuracy=0.95, **fine))
    assert page.locator(".hm-block .hm-icon").count() == 2000
    assert not scrolls_sideways(page)
