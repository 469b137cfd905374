"""The console in a browser, on two replicas behind HAProxy and under a path prefix."""

import os
import re
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import requests
from playwright.sync_api import expect

from benchmarks.people import Person
from hedgemeter import Rule
from hedgemeter.store.collections import DATASETS, SESSIONS, STUDIES
from hedgemeter.store.redis.store import RedisStore
from tests.support.data import instances, ndjson
from tests.support.http import call
from tests.support.programs import free_port, require, wait_until
from tests.support.servers import KEY, replica
from tests.support.studies import PRECISE, WARY, choice_of
from tests.web.helpers import MARKUP, marked_up_rows, scrolls_sideways
from tests.web.owners import (
    PHONE,
    POLL_SOONER,
    api,
    as_csv,
    choose_file,
    click,
    confirm,
    csv_file,
    look_over,
    study_of,
    take_part,
    use_file,
    visit,
)
from tests.web.respondents import HURRY, KEYS, begin, join, press

RISKS = ("low", "mid", "high")
BOTH_THEMES = ("dark", "light")


@pytest.fixture(scope="module")
def site(tmp_path_factory, redis):
    folder, port = tmp_path_factory.mktemp("console"), free_port()
    url = f"http://127.0.0.1:{port}/hedgemeter"
    command = [require("haproxy"), "-q", "-db", "-f", Path(__file__).with_name("haproxy.cfg")]
    with ExitStack() as stack:
        replicas = [
            stack.enter_context(replica(folder, "--demo", redis_url=redis.url, public_url=url))
            for _ in range(2)
        ]
        ports = {f"PORT_{number}": str(each.port) for number, each in enumerate(replicas)}
        environment = os.environ | ports | {"PORT": str(port)}
        stack.callback(stack.enter_context(subprocess.Popen(command, env=environment)).kill)
        wait_until(lambda: requests.get(f"{url}/readyz").ok, ignoring=requests.ConnectionError)
        link = re.search(r"\S+#sign-in=\S+", replicas[0].log_path.read_text())[0]
        yield SimpleNamespace(url=url, link=link, replicas=replicas)


@pytest.fixture
def owner(site, page):
    """A page that has followed the link which `hedgemeter serve --demo` prints."""
    page.add_init_script(POLL_SOONER)
    page.goto(site.link)
    expect(page.get_by_role("heading", name="Studies")).to_be_visible()
    page.wait_for_load_state()
    return page


def patients(count=1500):
    """Three ordered classes, and the probabilities that a calibrated classifier gives them."""
    random = np.random.default_rng(0)
    gravity = random.normal(0.8, 0.9, (count, 1))
    weights = np.exp(-1.6 * (gravity - np.arange(3)) ** 2)
    probabilities = (weights / weights.sum(axis=1, keepdims=True)).round(6)
    labels = (random.random((count, 1)) > probabilities.cumsum(axis=1)[:, :2]).sum(axis=1)
    return labels, probabilities


def clinician(too_mild):
    """A simulated person to whom too mild an answer is so many times worse than too grave a one."""

    def cost(label, shown):
        steps = [RISKS.index(each) - RISKS.index(label) for each in shown] or [-1]
        miss = min(step if step >= 0 else -step * too_mild for step in steps)
        return miss + 0.3 * max(len(shown) - 1, 0)

    return Person(cost, misjudgement=0, slips=0)


def answer_in_a_browser(browser, site, link, name, who):
    with browser.new_context(reduced_motion="reduce", viewport=PHONE) as context:
        context.add_init_script(HURRY)
        page = context.new_page()
        page.goto(link)
        join(page, name)
        begin(page)
        path = "/v1/sessions/" + re.search(r"/respond/(\w+)", page.url)[1]
        while (session := call(site, path).json())["question"]:
            press(page, KEYS[choice_of(who, session)])


def tab(page, name):
    page.get_by_role("navigation", name="This study").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def downloaded(page, name):
    with page.expect_download() as download:
        click(page, name)
    return download.value.path()


def test_from_probabilities_alone_to_an_adopted_rule(browser, site, owner):
    page, (labels, probabilities) = owner, patients()
    assert "#" not in page.url
    page.get_by_role("link", name="New study").click()
    page.wait_for_load_state()
    rows = [[RISKS[label], *row] for label, row in zip(labels, probabilities, strict=True)]
    choose_file(page, csv_file(["label", *(f"proba_{each}" for each in RISKS)], rows, "triage.csv"))
    expect(page.locator("#summary")).to_contain_text("1,500 cases of 3 classes. A rule will be")
    click(page, "Use this file")

    page.get_by_label("They run from mild to grave").check()
    for place, risk in enumerate(RISKS, 1):
        page.get_by_label(f"Place of {risk}").fill(str(place))
    page.get_by_label("Floor for high").fill("97")
    page.get_by_label("May the model give no answer?").select_option("false")
    page.get_by_label("Language of the questions").select_option(label="English")
    expect(page.locator("#preview .hm-question")).to_be_visible()
    look_over(page, BOTH_THEMES)
    click(page, "Open the study")

    page.wait_for_url("**/console/studies/*")
    expect(page.locator("#verdict")).to_have_text("No decision yet")
    study = api(site, {"id": page.url.rpartition("/")[2]})
    expected = {"order": list(RISKS), "min_class_coverage": {"high": 0.97}, "allow_empty": False}
    assert study["name"] == "triage"
    assert (expected | {"language": "en"}).items() <= study["options"].items()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click(page, "Copy link")
    expect(page.locator("#notice")).to_have_text("The link is copied.")
    link = page.evaluate("navigator.clipboard.readText()")
    answer_in_a_browser(browser, site, link, "nurse 1", clinician(4))
    take_part(site, study, "nurse 2", clinician(3))
    take_part(site, study, "nurse 3", clinician(5))

    expect(page.locator("#decision")).to_contain_text("answers of 3 people")
    expect(page.locator("#verdict")).to_contain_text("the tailored rule")
    expect(page.locator("#rule")).to_contain_text("The usual 95%")
    expect(page.locator("#floors")).to_contain_text("The floor of 97% for “high”")
    expect(page.locator(".picture .choice")).to_have_count(1)
    assert not re.search("θ|u65|u80", page.locator("main").inner_text())
    look_over(page, BOTH_THEMES)
    page.get_by_text("Add a note for the record").click()
    page.get_by_label("Note for the record").fill("Agreed on Monday.")
    confirm(page, "Adopt this decision", "the tailored rule", "3 people")
    expect(page.locator("#adopted")).to_contain_text("Today’s advice is the same")

    rule = Rule.load(downloaded(page, "Download the adopted rule"))
    order = [RISKS.index(each) for each in rule.classes]
    sets = rule.predict(probabilities[:, order])[:, np.argsort(order)]
    held = sets[np.arange(len(labels)), labels]
    on_page = page.locator("#decision .counts strong").all_inner_texts()
    # The page counts each row under a calibration that left it out, so a few rows change sides.
    # That is well within the standard error of a count, which is what is allowed here.
    for shown, share in zip(on_page[:2], [(~held).mean(), (sets.sum(1) > 1).mean()], strict=True):
        error = 1000 * np.sqrt(share * (1 - share) / len(labels))
        assert float(shown.replace(",", "")) == pytest.approx(1000 * share, abs=error + 1)
    assert held[labels == 2].mean() >= 0.96
    assert sets.any(axis=1).all()

    page.get_by_role("link", name="Report of the decision").click()
    assert page.locator("#recommendation .counts strong").all_inner_texts() == on_page
    expect(page.locator("#recommendation")).to_contain_text("Agreed on Monday.")
    for each in site.replicas:
        assert '"route":"/console/' in each.log_path.read_text()


def test_an_adopted_decision_stays_while_floors_and_people_change(site, owner):
    page = owner
    study = study_of(site, instances(), ("one", PRECISE), name="Toll gates")
    visit(page, site, study)
    confirm(page, "Adopt this decision", "“precise”")
    expect(page.locator("#adopted")).to_contain_text("Adopted: precise")

    tab(page, "Settings")
    page.get_by_label("Floor for all cases").fill("85%")
    page.get_by_label("Share of bus in production").fill("50")
    click(page, "Save the floors and shares")
    expect(page.locator("#notice")).to_have_text("The floors and shares are saved.")
    look_over(page)
    options = api(site, study)["options"]
    assert (options["min_coverage"], options["prevalence"]["bus"]) == (0.85, pytest.approx(0.5))
    tab(page, "Decision")
    expect(page.locator("#adopted")).to_contain_text("Today’s advice differs: it is wary")
    expect(page.locator("#floors")).to_contain_text("Ruled out: precise")
    expect(page.locator(".picture .out")).to_have_count(2)
    page.goto(f"{site.url}/")
    listed = page.get_by_role("listitem").filter(has_text="Toll gates")
    expect(listed).to_contain_text("Adopted: precise advice has changed")
    look_over(page)

    visit(page, site, study, "people")
    click(page, "Leave out: one")
    expect(page.locator("#people")).to_contain_text("left out by the owner")
    look_over(page)
    tab(page, "Record")
    expect(page.locator("#decisions")).to_contain_text("precise in force")
    expect(page.locator("#history li")).to_have_count(4)
    expect(page.locator("#history li").first).to_contain_text(re.compile(r"one.*key \w+", re.S))
    look_over(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Answers (CSV)").click()
    assert "one" in download.value.path().read_text("utf-8-sig")


def test_an_owner_judges_new_models_and_starts_a_follow_up(site, owner):
    study = study_of(site, instances(), ("one", WARY), name="Ferries")
    visit(owner, site, study, "new-models")
    use_file(owner, as_csv(instances(seed=1)))
    expect(owner.locator("#verdict")).to_have_text("Keep wary")
    owner.get_by_label("Deployed now").select_option("precise")
    expect(owner.locator("#verdict")).to_have_text("Switch to wary")
    look_over(owner)
    click(owner, "Open the follow-up")
    expect(owner.get_by_role("heading", level=1)).to_have_text("Ferries, follow-up 1")
    assert api(site, {"id": api(site, study)["follow_ups"][0]})["incumbent"] == "precise"

    owner.get_by_role("link", name="an earlier study").click()
    tab(owner, "Settings")
    confirm(
        owner, "Delete it and its follow-ups", "“Ferries”", "1 person", "“Ferries, follow-up 1”"
    )
    expect(owner.get_by_role("heading", name="Studies")).to_be_visible()
    assert "Ferries" not in owner.content()


def test_a_record_that_cannot_be_read_is_named_and_can_be_deleted(site, owner, redis):
    study = study_of(site, instances(), ("one", WARY))
    member = api(site, study, "/sessions", "POST", respondent="two")
    with closing(RedisStore(redis.url)) as store:
        for collection, id, page in [
            (SESSIONS, member["id"], f"/console/studies/{study['id']}/people"),
            (STUDIES, study["id"], "/"),
            (DATASETS, study["dataset_id"], "/console/datasets"),
        ]:
            parent = store.parents(collection, [id])[id]
            store.delete(collection, id)
            store.put(collection, id, [b"rubbish"], parent)
            owner.goto(site.url + page)
            item = owner.get_by_role("listitem").filter(has_text="cannot be read")
            expect(item).to_contain_text(id)
            click(item, "Delete")
            click(owner.get_by_role("dialog"), "Delete")
            expect(item).to_have_count(0)
            assert store.revision(collection, id) is None


def test_a_manager_reads_the_results_until_the_link_is_revoked(site, page):
    study = study_of(site, instances(), ("one", WARY), name="Toll gates")
    page.goto(study["results_url"])
    expect(page.locator("#verdict")).to_have_text("Deploy wary")
    expect(page.get_by_role("heading", level=1)).to_have_text("Toll gates")
    expect(page.locator("#outcome")).to_contain_text("wary is best")
    assert not re.search(r"row-\d|/join/|Leave out|Adopt", page.content())
    look_over(page)
    assert "Toll gates" in downloaded(page, "Download the report").read_text()
    assert call(site, f"/v1/studies/{study['id']}/results-link", "DELETE").ok
    expect(page.locator("main")).to_contain_text("This link does not work")
    assert "wary" not in page.content()


def test_a_key_signs_in_to_the_page_that_was_asked_for(site, page):
    page.goto(f"{site.url}/console/datasets")
    for key in ("wrong é", KEY):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        if key != KEY:
            expect(page.get_by_role("alert")).to_contain_text("not valid")
            look_over(page)
    expect(page.get_by_role("heading", name="Data sets")).to_be_visible()
    assert page.evaluate("document.cookie") == ""
    look_over(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_users_text_stays_text(site, owner):
    rows = marked_up_rows()
    study = study_of(site, rows, (MARKUP, WARY), name=MARKUP, instructions=MARKUP)

    def stays_text(*selectors):
        for selector in selectors:
            expect(owner.locator(selector).first).to_contain_text(MARKUP)
        assert owner.locator("#pwned, main script").count() == 0
        owner.set_viewport_size(PHONE)
        assert not scrolls_sideways(owner)

    visit(owner, site, study)
    stays_text("h1", "#decision", "#evidence", "#what-if", "#outcome")
    confirm(owner, "Adopt this decision", MARKUP)
    stays_text("#adopted")
    for name, part in {"people": "#people", "record": "#decisions", "settings": "#limits"}.items():
        visit(owner, site, study, name)
        stays_text(part)
    owner.goto(f"{site.url}/")
    stays_text(".listing")
    owner.goto(f"{site.url}/console/new")
    file = {"name": "a.jsonl", "mimeType": "application/x-ndjson", "buffer": ndjson(rows)}
    choose_file(owner, file)
    stays_text("#summary", "#columns")
    owner.get_by_role("button", name="Use this file").click()
    stays_text("#candidates", "#classes", "#preview")
