"""Ways in which the console's pages have misled their readers, or could."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.people import Person
from hedgemeter import Rule
from tests.support.data import CLASSES, instances
from tests.support.http import call, upload
from tests.support.servers import KEY
from tests.support.studies import PRECISE, WARY
from tests.web.owners import (
    POLL_SOONER,
    answer,
    api,
    as_csv,
    choose_file,
    click,
    confirm,
    csv_file,
    look_over,
    refusal_by,
    study_of,
    take_part,
    use_file,
    visit,
)

API_WORDS = re.compile(r"curl|Content-Type|`|\w=|\w_\w+:|Field may not|Must be")
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name, {type: "text/csv"}));
    const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
    document.querySelector("h1").dispatchEvent(drop);
    return drop.defaultPrevented;
}"""


@pytest.fixture(scope="module")
def site(operator):
    return operator


@pytest.fixture
def owner(site, page):
    page.add_init_script(POLL_SOONER)
    assert page.request.post(f"{site.url}/console/sign-in", headers={"Hedgemeter-Key": KEY}).ok
    return page


@pytest.fixture
def new(site, owner):
    owner.goto(f"{site.url}/console/new")
    return owner


def is_plain(refusal, words):
    expect(refusal).to_contain_text(words)
    assert not API_WORDS.search(refusal.inner_text())


def opened(site, page):
    click(page, "Open the study")
    page.wait_for_url("**/console/studies/*")
    return api(site, {"id": page.url.rpartition("/")[2]})


def test_a_second_file_takes_the_place_of_the_first_wherever_it_is_dropped(site, new):
    use_file(new, as_csv(instances(200), "first.csv"))
    new.get_by_label("Instructions").fill("A list is checked by hand.")
    assert new.evaluate(DROP, ["second.csv", as_csv(instances(300))["buffer"].decode()])
    assert new.get_by_role("button", name="Open the study").count() == 0
    click(new, "Use this file")
    expect(new.get_by_label("Name of the study")).to_have_value("second")
    new.reload()
    study = opened(site, new)
    assert study["instructions"] == "A list is checked by hand."
    assert call(site, f"/v1/datasets/{study['dataset_id']}").json()["size"] == 300
    assert new.evaluate(DROP, ["third.csv", ""])


def test_a_mended_file_is_read_again(new, tmp_path):
    path, table = tmp_path / "vehicles.csv", as_csv(instances(200))["buffer"]
    path.write_bytes(table + b"bus,bus,bus,bus,1,too,many\n")
    choose_file(new, path)
    expect(new.locator("#refusal")).to_be_visible()
    # A browser reports no change if the same path is chosen while the field still holds it.
    assert new.locator("[type=file]").input_value() == ""
    path.write_bytes(table)
    choose_file(new, path)
    expect(new.locator("#summary")).to_contain_text("200 cases")
    expect(new.locator("#refusal")).to_have_count(0)


def test_a_refused_file_is_told_in_plain_words_and_mended_from_the_menus(new):
    choose_file(new, {"name": "scan.png", "mimeType": "image/png", "buffer": b"\x89PNG\r\n\x1a\n"})
    is_plain(new.locator("#refusal"), "Choose a CSV, Excel")
    table = as_csv(instances(200))
    choose_file(new, table | {"buffer": table["buffer"].replace(b"label", b"kind", 1)})
    is_plain(new.locator("#refusal"), "true class")
    expect(new.get_by_role("button", name="Use this file")).to_be_disabled()
    look_over(new)
    new.get_by_label("kind", exact=True).select_option(label="True class")
    click(new, "Apply")
    expect(new.locator("#summary")).to_contain_text("200 cases")


def test_an_arrow_key_in_a_menu_changes_nothing_until_it_is_applied(new):
    choose_file(new, as_csv(instances(200)))
    previews = []
    new.get_by_label("precise", exact=True).wait_for()
    new.on("request", lambda request: "preview" in request.url and previews.append(request))
    new.get_by_label("precise", exact=True).press("ArrowDown")
    expect(new.get_by_role("button", name="Apply")).to_be_visible()
    expect(new.get_by_role("button", name="Use this file")).to_be_disabled()
    new.keyboard.press("ArrowUp")
    expect(new.get_by_role("button", name="Use this file")).to_be_enabled()
    assert not previews


def test_flags_that_abbreviate_their_classes_make_a_model(new):
    names = ("low risk", "mid risk", "high risk")
    rows = [
        [row["label"], *(int(name in row["predictions"]["wary"]) for name in names)]
        for row in instances(200, classes=names)
    ]
    choose_file(new, csv_file(["label", "in_low", "in_mid", "in_high"], rows))
    expect(new.locator("#columns option:checked")).to_have_text(["True class", "Model"])


def test_each_refusal_of_a_setting_stands_by_its_field(site, owner):
    owner.goto(f"{site.url}/console/new?dataset={site.dataset}")
    owner.get_by_label("Name of the study").fill("Depots")
    for label, wrong, words, right in [
        ("How many people the link admits", "ten", "is not a number", "1,000"),
        ("Longest list", "2.5", "a whole number", "6"),
        ("Floor for bus", "0.9", "1% or more", "80"),
        ("Share of van in production", "120", "at most 100%", "60"),
        ("Share of bus in production", "50", "add up to 110%", "10"),
        ("Floor for all cases", "100", "Relax the floor for all cases", ""),
        ("Floor for van", "100", "Relax the class’s floor", ""),
    ]:
        field = owner.get_by_label(label)
        field.fill(wrong)
        click(owner, "Open the study")
        is_plain(
            refusal_by(field if "110" not in words else owner.locator("[aria-invalid]")), words
        )
        field.fill(right)
        expect(owner.get_by_role("alert")).to_have_count(0)
    owner.get_by_label("They fall into groups").check()
    for label in ("opel", "saab"):
        owner.get_by_label(f"Group of {label}").fill("cars")
    study = opened(site, owner)
    options = study["options"]
    assert (study["invitation"]["limit"], options["max_set_size"]) == (1000, 6)
    assert (options["groups"], options["order"]) == ({"cars": ["opel", "saab"]}, None)
    assert options["prevalence"]["van"] == pytest.approx(0.6)
    assert sum(options["prevalence"].values()) == pytest.approx(1)


def test_what_if_never_guesses_a_number_and_follows_the_panel(site, owner):
    study = study_of(site, instances(), ("one", WARY))
    visit(owner, site, study)
    outcome, pair = owner.locator("#outcome"), owner.get_by_label("Handling a list of 2")
    expect(outcome).to_contain_text("wary is best")
    before = pair.input_value()
    for wrong in ("5-", "1e", "", "-1", "0,5"):
        pair.fill("0.01")
        expect(outcome).to_contain_text("is best")
        pair.fill(wrong)
        is_plain(refusal_by(pair), "such as 2.5")
        expect(outcome).not_to_contain_text("is best")
    for size in (2, 3):
        owner.get_by_label(f"Handling a list of {size}").fill("9")
    expect(outcome).to_contain_text("precise is best")

    take_part(site, study, "two", PRECISE)
    api(
        site,
        study,
        f"/members/{api(site, study)['members'][0]['session_id']}",
        "PATCH",
        left_out=True,
    )
    expect(owner.locator("#verdict")).to_contain_text("precise")
    expect(pair).to_have_value("9")
    click(owner, "Back to the panel’s costs")
    sizes = api(site, study, "/recommendation")["costs"]["sizes"]
    now = next(each["handling"] for each in sizes if each["size"] == 2)
    assert float(pair.input_value()) == pytest.approx(now, rel=0.01) != float(before)


def test_what_if_keeps_the_confusions_alarms_and_groups_of_the_panel(site, owner):
    known = {"confusion": {"bus": {"tram": 7}}, "alarm": {"van": 0.5}, "within_group": 0.2}
    options = {"costs": known, "groups": {"cars": ["opel", "saab"]}}

    def cost(label, shown):
        work = 0.2 * max(len(shown) - 1, 0) + 0.5 * (label != "van" and "van" in shown)
        misses = {("bus", "tram"): 7, ("opel", "saab"): 0.2, ("saab", "opel"): 0.2}
        miss = min((misses.get((label, each), 1) for each in shown), default=1)
        return work + miss * (label not in shown)

    who = Person(cost, misjudgement=0, slips=0)
    study = study_of(site, instances(probabilities=True), ("one", who), options=options)
    visit(owner, site, study)
    expect(owner.locator("#outcome")).to_contain_text("is best")
    with owner.expect_request("**/ranking") as ranking:
        owner.get_by_label("Naming “van”").fill("3")
    panel = api(site, study, "/recommendation")["costs"]
    assert all(panel[part] for part in (*known, "groups"))
    assert ranking.value.post_data_json["costs"] == panel | {"alarm": panel["alarm"] | {"van": 3}}
    with owner.expect_download() as download:
        click(owner, "Download a rule for these costs")
    assert '"van"' in download.value.path().read_text()


def test_a_judgement_goes_with_its_file_and_follows_the_panel(site, owner):
    study = study_of(site, instances(), ("one", WARY))
    visit(owner, site, study, "new-models")
    use_file(owner, as_csv(instances(seed=1)))
    expect(owner.locator("#verdict")).to_have_text("Keep wary")
    owner.get_by_label("Deployed now").select_option("bold")
    expect(owner.locator("#verdict")).to_have_text("Switch to wary")
    take_part(site, study, "two", PRECISE)
    call(site, f"/v1/sessions/{api(site, study)['members'][0]['session_id']}", "DELETE")
    expect(owner.locator("#verdict")).to_have_text("Switch to precise")
    stored = call(site, "/v1/datasets").json()
    use_file(owner, as_csv(instances(classes=(*CLASSES[1:], "barge"))))
    is_plain(owner.locator("#refusal"), "barge")
    expect(owner.locator("#verdict")).to_have_count(0)
    assert call(site, "/v1/datasets").json() == stored


def test_saving_a_name_leaves_instructions_that_were_changed_elsewhere(site, owner):
    study = study_of(site, instances(200), name="Old", instructions="Old words.")
    # This tab hears of no change, as if it lay behind another.
    owner.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    visit(owner, site, study, "settings")
    api(site, study, "", "PATCH", instructions="New words.")
    owner.get_by_label("Name of the study").fill("New")
    click(owner, "Save the settings")
    expect(owner.get_by_role("heading", level=1)).to_have_text("New")
    expect(owner.get_by_label("Instructions")).to_have_value("New words.")
    owner.get_by_label("Webhook").fill("https://unlisted.invalid/hook")
    click(owner, "Save the settings")
    expect(refusal_by(owner.get_by_label("Webhook"))).to_contain_text("unlisted.invalid")


def test_advice_that_changes_while_the_owner_confirms_is_not_adopted(site, owner):
    study = study_of(site, instances(), ("one", WARY))
    visit(owner, site, study)
    click(owner, "Adopt this decision")
    expect(owner.get_by_role("dialog")).to_contain_text("“wary”")
    member = api(site, study)["members"][0]["session_id"]
    take_part(site, study, "two", PRECISE)
    api(site, study, f"/members/{member}", "PATCH", left_out=True)
    click(owner.get_by_role("dialog"), "Adopt this decision")
    is_plain(owner.locator("#decision").get_by_role("alert"), "The advice is now 'precise'")
    expect(owner.locator("#verdict")).to_contain_text("precise")
    assert api(site, study)["adopted"] is None


def test_a_rule_for_known_costs_needs_no_respondent(site, owner):
    rows = instances(300, classes=("benign", "malignant"), probabilities=True)
    rows = [{"label": row["label"], "probabilities": row["probabilities"]} for row in rows]
    visit(owner, site, study_of(site, rows, options={"max_set_size": 1, "allow_empty": False}))
    owner.get_by_label("Missing “malignant”").fill("9")
    with owner.expect_download() as download:
        click(owner, "Download a rule for these costs")
    rule = Rule.load(download.value.path())
    # At 9 to 1, the textbook threshold is 0.1.
    assert rule.predict([[0.99, 0.01], [0.7, 0.3]]).tolist() == [[True, False], [False, True]]


def test_the_list_of_people_keeps_its_length_its_counts_and_the_focus(site, owner):
    study = study_of(site, instances(200))
    *_, last = (api(site, study, "/sessions", "POST", respondent=f"p{n}") for n in range(22))
    visit(owner, site, study, "people")
    people = owner.locator("#people li")
    expect(people).to_have_count(20)
    click(owner, "Show more people")
    expect(people.last).to_contain_text("p21")
    answer(site, last, WARY)
    expect(people.last).to_contain_text("1 answer.")
    owner.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click(owner, "Copy their link: p21")
    expect(owner.locator("#notice")).to_have_text("The link is copied.")
    assert owner.evaluate("navigator.clipboard.readText()") == last["respondent_url"]
    confirm(owner, "Delete: p21", "“p21” and their 1 answer")
    expect(people).to_have_count(21)
    expect(owner.get_by_role("heading", name="People", exact=True)).to_be_focused()
    owner.get_by_label("Find a person").fill("p20")
    owner.keyboard.press("Enter")
    expect(people).to_have_count(1)


def test_replacing_a_closed_invitation_says_that_it_stays_closed(site, owner):
    study = study_of(site, instances(200))
    visit(owner, site, study)
    click(owner, "Close it")
    expect(owner.locator("#invitation")).to_contain_text("Closed")
    confirm(owner, "Replace it", "stays closed")
    expect(owner.get_by_label("One link for everybody")).not_to_have_value(study["invite_url"])
    assert api(site, study)["invitation"]["status"] == "closed"


def test_a_data_set_says_what_uses_it_and_what_would_go_with_it(site, owner):
    study, alone = study_of(site, instances(200), name="Bridges"), upload(site, instances(200))
    owner.goto(f"{site.url}/console/datasets")
    used, item = (owner.locator(f"#dataset-{id}") for id in (study["dataset_id"], alone["id"]))
    expect(used).to_contain_text("Used by Bridges.")
    expect(used.get_by_role("button")).to_have_count(0)
    call(site, "/v1/sessions", "POST", json={"dataset_id": alone["id"]})
    click(item, "Delete")
    expect(owner.get_by_role("dialog")).to_contain_text("200 cases and the answers of everybody")
    owner.keyboard.press("Escape")
    assert call(site, f"/v1/datasets/{alone['id']}").ok
    click(item, "Delete")
    click(owner.get_by_role("dialog"), "Delete")
    expect(item).to_have_count(0)


@pytest.mark.parametrize(("utility", "is_warned"), [("flexible", False), ("paper", True)])
def test_a_warning_about_theta_is_for_the_papers_utility(site, new, utility, is_warned):
    rows = instances(10, classes=CLASSES[:3])
    study = study_of(site, rows, options={"utility": utility})
    (warning,) = call(site, f"/v1/datasets/{study['dataset_id']}").json()["warnings"]
    assert warning["code"] == "coarse_resolution"

    choose_file(new, as_csv(rows))
    expect(new.get_by_role("button", name="Use this file")).to_be_enabled()
    expect(new.locator("main")).not_to_contain_text("θ")
    click(new, "Use this file")
    expect(new.locator("main")).to_contain_text("wary")
    expect(new.locator("main")).not_to_contain_text("guarantee θ")
    visit(new, site, study)
    assert ("guarantee θ" in new.content()) == is_warned
    report = call(site, f"/v1/studies/{study['id']}/report").text
    assert ("Warnings about the data" in report) == is_warned
