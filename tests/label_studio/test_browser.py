"""A person answers in Label Studio's own page."""

import base64

from playwright.sync_api import expect

from tests.label_studio.study import Study
from tests.support.data import instances

KEYS = {"a": "1", "b": "2", "tie": "3", "skip": "4"}
MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b> $question &amp;'
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'


def shown(page, study):
    question = page.locator(f'[data-question-id="{study.session()["question"]["id"]}"]')
    question.wait_for()
    return question


def submit(page, choice, button="Submit"):
    page.keyboard.press(KEYS[choice])
    expect(page.get_by_role("radio").nth(int(KEYS[choice]) - 1)).to_be_checked(timeout=90_000)
    click(page, button)


def click(page, button):
    with page.expect_response(lambda r: "/annotations" in r.url and r.request.method != "GET"):
        page.get_by_text(button, exact=True).click()


def image_widths(question):
    question.locator(".hm-others").evaluate_all("all => all.forEach(each => each.open = true)")
    question.locator("img").evaluate_all("images => images.forEach(each => each.loading = 'eager')")
    return question.locator("img").evaluate_all(
        "images => Promise.all(images.map(each => each.decode().then(() => each.naturalWidth)))"
    )


def test_a_whole_session_needs_no_reload_and_finds_theta(page, study, tmp_path):
    theta = 1.9
    page.goto(study.opened["url"])
    page.evaluate("window.sameDocument = true")
    expect(shown(page, study).get_by_text("A and B change each time")).to_be_visible()
    while asked := (session := study.session())["question"]:
        question = shown(page, study)
        page.screenshot(path=tmp_path / f"question-{session['answered']}.png")
        expect(question.locator(".hm-trade")).to_have_text(asked["trade"]["sentence"])
        assert question.locator(".hm-row:visible").count() == question.locator(".hm-group").count()
        widths = image_widths(question)
        assert len(widths) == len(asked["instances"])
        assert all(widths)
        submit(page, study.right_choice(theta))
    page.get_by_text("that was the last question").last.wait_for()
    page.screenshot(path=tmp_path / "end.png")

    assert page.evaluate("window.sameDocument")
    expect(page.get_by_text(session["result"]["sentences"][0]).last).to_be_visible()
    assert session["interval"]["beta"] <= theta <= session["interval"]["gamma"]
    assert len(study.tasks()) == session["answered"] + 1


def test_folded_cases_open_and_keys_have_no_digits_beside_them(page, study, tmp_path):
    while len(study.session()["question"]["instances"]) < 4:
        study.answer(study.right_choice(1.9))
    page.goto(study.opened["url"])
    question = shown(page, study)
    folded = question.locator(".hm-row:visible").count()
    question.get_by_text("Show all").first.click()
    assert question.locator(".hm-row:visible").count() > folded
    expect(page.get_by_text("[1]")).to_be_hidden()
    page.evaluate("document.documentElement.dataset.colorScheme = 'dark'")
    page.screenshot(path=tmp_path / "dark.png")
    expect(question.locator(".hm-trade")).to_have_css("background-color", "rgb(26, 32, 41)")


def test_a_task_is_in_the_sessions_language(page, hedgemeter, studio, tmp_path):
    study = Study(hedgemeter, studio, language="fr")
    page.goto(study.opened["url"])
    sentence = study.session()["question"]["trade"]["sentence"]
    expect(shown(page, study).locator(".hm-trade")).to_have_text(sentence)
    expect(page.get_by_text("Avec quel modèle").last).to_be_visible()
    expect(page.get_by_text("A est meilleur").last).to_be_visible()
    page.screenshot(path=tmp_path / "french.png")
    submit(page, "b")
    study.assert_in_step(["b"])


def test_going_back_changes_an_answer(page, study):
    page.goto(study.opened["url"])
    first = shown(page, study)
    submit(page, "a")
    shown(page, study)
    page.get_by_test_id("prev-task").click()
    first.wait_for()
    submit(page, "b", "Update")
    study.assert_in_step(["b"])


def test_both_ways_to_skip_count_as_skips(page, hedgemeter, studio, tmp_path):
    study = Study(hedgemeter, studio, builder="scenario")
    page.goto(study.opened["url"])
    shown(page, study)
    page.screenshot(path=tmp_path / "scenario.png")
    click(page, "Skip")
    shown(page, study)
    submit(page, "skip")
    shown(page, study)
    study.assert_in_step(["skip", "skip"])


def test_markup_appears_as_text(page, hedgemeter, studio, tmp_path):
    rows = instances(classes=[f"{number}{MARKUP}" for number in range(5)])
    image = f"data:image/svg+xml;base64,{base64.b64encode(SVG).decode()}"
    for row in rows:
        row["id"] += MARKUP
        row["display"] = {"text": f"</style>{MARKUP}", "image": image, "fields": {MARKUP: MARKUP}}
    study = Study(hedgemeter, studio, rows)
    page.goto(study.opened["url"])
    question = shown(page, study)
    page.screenshot(path=tmp_path / "markup.png")

    for part in (".hm-id", ".hm-text", ".hm-fields dt", ".hm-fields dd", ".hm-truth", ".hm-option"):
        assert MARKUP in question.locator(part).first.text_content()
    assert image_widths(question) == [9] * len(study.session()["question"]["instances"])
    assert question.locator("b:text-is('bold')").count() == 0

    # The table of tasks shows their data too.
    page.goto(study.opened["url"].partition("?")[0])
    page.get_by_text(study.session()["question"]["id"]).first.wait_for()
    page.screenshot(path=tmp_path / "table.png")
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("window.ran") is None
