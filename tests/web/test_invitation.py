"""The page at a study's invitation, in Chromium, against gunicorn."""

import pytest
from playwright.sync_api import expect

from tests.web.helpers import MARKUP, scrolls_sideways, violations
from tests.web.respondents import begin, join, notice, press, ready, visit


@pytest.fixture
def study(operator):
    given = {"dataset_id": operator.dataset, "name": f"Triage {MARKUP}", "instructions": MARKUP}
    return operator.call("POST", "/studies", given)


def members(operator, study):
    found = operator.call("GET", f"/studies/{study['id']}/members")["members"]
    return [(member["respondent"], member["answered"]) for member in found]


def change_invitation(operator, study, **change):
    operator.call("PATCH", f"/studies/{study['id']}/invitation", change)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_two_people_join_and_resume_in_one_browser(page, operator, study, theme):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto(study["invite_url"])
    expect(page.get_by_role("heading", level=1)).to_have_text(study["name"])
    expect(page.locator("#instructions")).to_have_text(MARKUP)
    assert violations(page) == []
    assert not scrolls_sideways(page)
    join(page, "nurse 1")
    begin(page)
    press(page, "a")

    page.goto(study["invite_url"])
    page.get_by_role("button", name="Not me").click()
    join(page, MARKUP)
    begin(page)

    page.goto(study["invite_url"])
    expect(page.locator("#members button")).to_contain_text(["nurse 1", MARKUP])
    assert violations(page) == []
    page.get_by_role("button", name="nurse 1").click()
    expect(page.get_by_role("heading", name="Question 2")).to_be_visible()
    assert members(operator, study) == [("nurse 1", 1), (MARKUP, 0)]


def test_a_lost_reply_a_reload_and_a_second_press_take_one_place(page, operator, study):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/sessions", lose_reply)
    page.goto(study["invite_url"])
    join(page, "nurse 1")
    notice(page).to_contain_text("The connection is down")
    page.get_by_role("button", name="Start").click()
    page.goto("about:blank")
    page.unroute_all(behavior="ignoreErrors")
    page.goto(study["invite_url"])
    page.get_by_role("button", name="nurse 1").click()
    begin(page)
    assert members(operator, study) == [("nurse 1", 0)]


def test_a_blank_name_is_not_sent(page, operator, study):
    page.goto(study["invite_url"])
    join(page, "  ")
    expect(page.get_by_role("alert")).to_have_text("Please give your name.")
    expect(page.get_by_label("Your name")).to_be_focused()
    assert members(operator, study) == []


def stored(page):
    return page.evaluate("JSON.stringify({...localStorage})")


def test_another_device_needs_the_persons_own_link(page, operator, study):
    page.goto(study["invite_url"])
    join(page, "Nurse 1")
    link = page.get_by_role("textbox", name="Keep this link").input_value()
    assert violations(page) == []
    page.get_by_role("button", name="Copy").click()
    notice(page).to_have_text("The link is copied.")
    begin(page)
    press(page, "a")
    page.get_by_role("button", name="My link").click()
    expect(page.get_by_role("textbox", name="Keep this link")).to_have_value(link)
    assert violations(page) == []

    with page.context.browser.new_context() as elsewhere:
        phone = elsewhere.new_page()
        phone.goto(study["invite_url"])
        join(phone, " nurse 1")
        expect(phone.get_by_role("alert")).to_contain_text("already joined under this name")
        assert "respond/" not in stored(phone)
        visit(phone, {"respondent_url": link})
        expect(phone.get_by_role("heading", name="Question 2")).to_be_visible()
        expect(phone.get_by_role("banner")).to_contain_text(f"Nurse 1 {study['name']}")
    assert members(operator, study) == [("Nurse 1", 1)]


def test_not_me_leads_to_the_invitation_and_forgetting_leaves_no_name(page, operator, study):
    page.goto(study["invite_url"])
    join(page, "nurse 1")
    page.get_by_role("button", name="Not me").click()
    join(page, "nurse 2")
    begin(page)
    assert "nurse 1" in stored(page)
    token = page.url.partition("#")[2]
    page.get_by_role("button", name="My link").click()
    page.get_by_role("button", name="Forget this browser").click()
    expect(page.get_by_role("heading", name="You have left")).to_be_visible()
    assert not any(secret in stored(page) + page.url for secret in ("nurse", token))
    page.go_back()
    assert token not in page.url
    assert members(operator, study) == [("nurse 1", 0), ("nurse 2", 0)]


@pytest.mark.parametrize("seen_here", [False, True])
def test_a_finished_session_is_not_offered_to_the_next_person(page, operator, study, seen_here):
    page.goto(study["invite_url"])
    join(page, "nurse 1")
    begin(page)
    (member,) = operator.call("GET", f"/studies/{study['id']}/members")["members"]
    operator.finish(operator.read({"id": member["session_id"]}))
    if seen_here:
        page.reload()
        ready(page)
        assert "nurse 1" not in stored(page)
    page.goto(study["invite_url"])
    expect(page.get_by_label("Your name")).to_be_visible()
    assert "nurse 1" not in stored(page)


def test_no_name_is_taken_when_there_is_nothing_to_ask(page, operator):
    options = {"utility": "paper", "goal": "measure", "interval": [1.8, 2]}
    study = operator.call("POST", "/studies", {"dataset_id": operator.dataset, "options": options})
    page.goto(study["invite_url"])
    expect(page.get_by_role("heading", name="There is nothing to ask")).to_be_visible()
    expect(page.get_by_label("Your name")).to_be_hidden()


def test_a_closed_invitation_says_so_and_members_go_on(page, operator, study):
    page.goto(study["invite_url"])
    join(page, "nurse 1")
    begin(page)
    change_invitation(operator, study, open=False)
    page.goto(study["invite_url"])
    page.get_by_role("button", name="Not me").click()
    expect(page.get_by_role("heading", name="This invitation is closed")).to_be_focused()
    page.reload()
    page.get_by_role("button", name="nurse 1").click()
    begin(page)


def test_an_invitation_that_fills_meanwhile_says_so(page, operator, study):
    change_invitation(operator, study, limit=1)
    page.goto(study["invite_url"])
    page.get_by_label("Your name").wait_for()
    with page.context.browser.new_context() as elsewhere:
        first = elsewhere.new_page()
        first.goto(study["invite_url"])
        join(first, "nurse 1")
        begin(first)
    join(page, "nurse 2")
    expect(page.get_by_role("heading", name="This invitation is full")).to_be_visible()


def test_a_replaced_or_cut_invitation_says_so(page, operator, study):
    link = operator.call("POST", f"/studies/{study['id']}/invitation")["invite_url"]
    for bad in (study["invite_url"], link.partition("#")[0], f"{operator.url}/join/"):
        page.goto("about:blank")
        page.goto(bad)
        expect(page.get_by_text("replaced by a newer one")).to_be_visible()
    page.goto(f"{link.replace('#', '/#')}.")
    expect(page.get_by_label("Your name")).to_be_visible()
