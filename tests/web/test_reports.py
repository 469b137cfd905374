"""The reports: what they say, who may read them, and how they fare in a browser."""

import re

import lxml.html
import pytest

from hedgemeter.schemas.costs import Costs, SizeCost
from hedgemeter.services import evidence
from hedgemeter.web import figures, pages
from tests.support.api import answer, body, finish, problem, start, upload
from tests.support.data import instances
from tests.support.studies import (
    ALWAYS_A,
    PRECISE,
    WARY,
    answer_all,
    join,
    open_study,
    path_of,
    person,
    reread,
    service_of,
    take_part,
)
from tests.web.helpers import MARKUP, marked_up_rows, scrolls_sideways, violations

A4_TEXT_WIDTH = 700


def fetch(client, record, **query):
    kind = "studies" if "members" in record else "sessions" if "status" in record else "datasets"
    reply = client.get(f"/v1/{kind}/{record['id']}/report", query_string=query)
    assert (reply.status_code, reply.mimetype) == (200, "text/html")
    return reply.text


def report(client, record, **query):
    return lxml.html.fromstring(fetch(client, record, **query))


def text(element):
    return " ".join(element.text_content().split())


def advice(document):
    first = document.find(".//section")
    assert first.get("id") == "recommendation"
    return text(first)


def table(document, label):
    return [list(map(text, row)) for row in document.xpath(f"//*[@aria-label='{label}']//tbody/tr")]


def items(document, section):
    return list(map(text, document.xpath(f"//*[@id='{section}']//li")))


def measured(client, dataset, theta, **options):
    options = {"dataset_id": dataset["id"], "mode": "exact", "seed": 1} | options
    return finish(client, start(client, **options), theta)


def test_a_session_report_leads_with_plain_counts_and_the_worst_class(client, rows, dataset):
    session = answer_all(
        client, start(client, dataset_id=dataset["id"], seed=1), person(0.2, saab=8)
    )
    document, expected = report(client, session), session["recommendation"]
    winner, runner_up = expected["model"], expected["rivals"][0]["model"]

    def missed(model, among=rows):
        return sum(row["label"] not in row["predictions"][model] for row in among)

    def per_thousand(count):
        return f"{1000 * count / len(rows):.0f}"

    said = advice(document)
    assert winner in text(document.get_element_by_id("verdict"))
    assert f"Misses{per_thousand(missed(winner))} in 1,000 cases" in said
    assert f"The next best, {runner_up}, misses {per_thousand(missed(runner_up))} " in said
    label = expected["worst_class"]["label"]
    worst = [row for row in rows if row["label"] == label]
    assert f"“{label}” worst: it misses {missed(winner, worst)} of those {len(worst)} cases" in said
    assert "They count a missed “saab” as" in said
    assert not re.search("θ|u65|u80|takes this for granted", said)
    assert len(table(document, "Misses by class")) == len(dataset["classes"])
    assert table(document, "The cost of other answers")

    answers = body(client.get(f"/v1/sessions/{session['id']}/answers"))["answers"]
    for item, given in zip(items(document, "history"), answers, strict=True):
        assert given["question"]["trade"]["sentence"] in item


def test_a_paper_report_says_what_it_assumes_and_agrees_with_the_api(client):
    dataset = upload(client, instances(probabilities=True))
    session = measured(client, dataset, 2.3)
    document, expected = report(client, session), session["recommendation"]
    assert f"Deploy {expected['model']}" in advice(document)
    assert "Every miss costs the same" in advice(document)
    assert "u65 and u80 are two customary scores" in text(document)
    leads = {row[0]: row[1] for row in table(document, "The candidates’ figures")}
    assert leads.pop(expected["model"]) == "chosen"
    assert leads == {
        each["model"]: f"+{1000 * each['lead']:.1f} ± {1000 * each['standard_error']:.1f}"
        for each in expected["rivals"]
    }
    highest_first = sorted(dataset["models"], key=lambda name: -at_three(dataset["models"][name]))
    assert items(document, "utilities") == highest_first


def at_three(model):
    return model["u80"] + (model["u80"] - model["u65"]) * 0.8 / 0.6


def test_twin_models_are_level_and_a_close_call(client):
    rows = instances()
    for row in rows:
        row["predictions"] |= {f"{name}_twin": sets for name, sets in row["predictions"].items()}
    document = report(client, measured(client, upload(client, rows), 2.3))
    assert "A close call" in advice(document)
    assert "level ± 0.0" in [row[1] for row in table(document, "The candidates’ figures")]


def test_a_data_set_report_agrees_with_the_group(client, dataset):
    for name, theta in {"one": 1.1, "two": 1.1, "three": 2.9}.items():
        measured(client, dataset, theta, respondent=name)
    start(client, dataset_id=dataset["id"])
    group = body(client.get(f"/v1/datasets/{dataset['id']}/group"))
    document = report(client, dataset)
    assert f"{group['recommendation']['model']} " in advice(document)
    assert "3 people" in advice(document)
    assert "Better served otherwise: three (by wary)" in advice(document)
    assert items(document, "respondents")[-1] == "No name 0 answers. Not counted: has not finished."


def test_a_study_report_says_who_counts_and_why_not(client, dataset):
    study = open_study(client, dataset, instructions="Think of a toll gate.")
    assert "No decision yet" in advice(report(client, study))
    for name, who in {"one": WARY, "two": WARY, "three": PRECISE, "four": ALWAYS_A}.items():
        take_part(client, study, who, name)
    join(client, study, "five")
    document = report(client, study)
    assert reread(client, study)["recommendation"]["model"] == "wary"
    assert "It serves 2 of them well. Better served otherwise: three" in advice(document)
    *_, clicker, unfinished = items(document, "respondents")
    assert "random" in clicker
    assert "has not finished" in unfinished
    assert "Think of a toll gate." in text(document)


def test_a_report_says_what_the_rule_gains_and_what_a_floor_costs(client):
    dataset = upload(client, instances(probabilities=True))
    study = open_study(client, dataset, options={"min_class_coverage": {"van": 0.85}})
    take_part(client, study, person(0.4, saab=8))
    document, choice = report(client, study), reread(client, study)["recommendation"]
    rows = table(document, "The rule against other predictors, in 1,000 cases")
    for name, row in zip(("over_best_model", "over_usual_95"), rows, strict=True):
        gain = choice["tailored"][name]
        fewer_empty = gain["other"]["empty"] - choice["tailored"]["per_thousand"]["empty"]
        expected = gain["fewer_missed"] - fewer_empty, gain["fewer_hedged"]
        for cell, fewer in zip(row[1:3], expected, strict=True):
            number, direction, *_ = cell.split()
            assert float(number) == pytest.approx(abs(fewer), abs=0.5)
            assert direction == ("fewer" if fewer > 0 else "more")
    (floor,) = choice["floor_costs"]
    said = re.search(r"85% for “van” makes the choice cost (.+?)% more", text(document))
    assert float(said[1]) == pytest.approx(100 * floor["excess"], abs=0.5)
    assert len(document.find_class("mark")) == len(choice["candidates"]) + 1


def test_no_answer_is_counted_apart_from_misses(client):
    outcomes = [(60, "x", "x", "x"), (30, "y", "", "x"), (8, "y", "y", "y"), (2, "y", "x", "x")]
    rows = [
        {"label": label, "predictions": {"shy": list(shy), "bold": list(bold)}}
        for count, label, shy, bold in outcomes * 3
        for _ in range(count)
    ]
    costs = {"miss": {"x": 1, "y": 1}, "sizes": [{"size": 0, "handling": 0.2, "harm": 0}]}
    document = report(client, start(client, dataset_id=upload(client, rows)["id"], costs=costs))
    for words in (
        "Misses20 in 1,000 cases",
        "Gives no answer300 in 1,000 cases",
        "No answer costs them 20% of an ordinary miss",
        "it misses 6 of those 120 cases (5.0%) and gives no answer for 90. The next best misses 96",
    ):
        assert words in advice(document)
    assert table(document, "Misses by class")[0] == [
        "y",
        "120",
        "6 5.0%",
        "0%",
        "75%",
        "96 80%",
        "0%",
    ]


def test_an_adopted_report_loses_a_deleted_name_and_nothing_else(client, dataset):
    study = open_study(client, dataset, name="Toll gates")
    first = take_part(client, study, WARY, "nurse 1")
    record = body(client.post(path_of(study, "/decisions"), json={"note": "Agreed."}), 201)
    path = path_of(study, f"/decisions/{record['id']}/report")
    before = client.get(path).text
    for words in ("Adopted decision", "nurse 1", "Agreed.", record["dataset_digest"]):
        assert words in before
    take_part(client, study, PRECISE, "nurse 2")
    client.delete(f"/v1/sessions/{first['id']}")
    body(client.patch(path_of(study), json={"name": "Ferries"}))
    assert client.get(path).text == before.replace("nurse 1", "No name")
    assert "Today’s advice differs" in advice(report(client, study))
    assert problem(client.get(path_of(study, "/decisions/missing/report")), 404)


def test_a_choice_that_suits_nobody_best_is_called_a_compromise(client, dataset):
    study = open_study(client, dataset, options={"utility": "paper"})
    take_part(client, study, WARY)
    record = body(client.post(path_of(study, "/decisions"), json={}), 201)
    facts = evidence.of_decision(service_of(client), study["id"], record["id"])
    for compromise in (False, True):
        facts["advice"].recommendation.compromise = compromise
        assert ("It suits nobody best" in pages.report("study", facts)) == compromise


def test_a_choice_that_costs_more_on_the_rows_is_not_said_to_lead(client, dataset):
    facts = evidence.of_session(service_of(client), measured(client, dataset, 2.3)["id"])
    rival = facts["session"].recommendation.rivals[0]
    rival.too_close_to_call = True
    for lead in (0.01, -0.01):
        rival.lead = lead
        said = advice(lxml.html.fromstring(pages.report("session", facts)))
        assert ("its lead" in said, "looks cheaper" in said) == (lead > 0, lead < 0)


def test_a_report_has_every_class_and_says_how_many_were_never_asked_about(client):
    names = [f"intent_{number}" for number in range(77)]
    study = open_study(client, upload(client, instances(1500, classes=names)))
    take_part(client, study, person(0.1))
    document = report(client, study)
    assert len(table(document, "Misses by class")) == 77
    assert document.find(".//details") is None
    unasked = reread(client, study, "/recommendation")["costs"]["untouched"]["miss"]
    assert f"No question was about missing {len(unasked)} of the 77 classes" in advice(document)


@pytest.mark.parametrize(
    ("parts", "sentence"),
    [
        ({"miss": {"high": 16}}, "They count a missed “high” as 16 other misses."),
        ({"miss": {"low": 0.5, "mid": 0.5}}, "They count a missed “high” as 2 other misses."),
        ({}, "Their answers mark no class as much graver to miss than the others."),
        ({"confusion": {"high": {"low": 9}}}, "Taking “high” for “low” is 9 times as bad as the"),
        ({"alarm": {"high": 2}}, "Naming “high” without cause costs them 2 times an ordinary"),
        ({"sizes": [SizeCost(2, 0.125)]}, "They would accept 8 lists of two to avoid one"),
        ({"sizes": [SizeCost(2, 0.9)]}, "A list of two is of little more use to them than"),
        ({"within_group": 0.25}, "A miss within the true group does 25% of the harm"),
        ({"act_on_gravest": True}, "They act on the gravest class in a list."),
    ],
)
def test_what_stands_out_in_costs_is_put_in_words(parts, sentence):
    assert sentence in " ".join(figures.priorities(Costs(**parts), ("low", "mid", "high")))


def test_a_coverage_floor_rules_models_out(client, dataset):
    floor = dataset["models"]["wary"]["coverage"]
    session = start(client, dataset_id=dataset["id"], min_coverage=floor, goal="choose_model")
    measured(client, dataset, 1.1)
    for document in (report(client, session), report(client, dataset, min_coverage=floor)):
        assert "wary" in text(document.get_element_by_id("verdict"))
        assert re.search("ruled out (precise, bold|bold, precise)", advice(document))
        assert "Ruled out: precise" in text(document.get_element_by_id("floors"))


@pytest.mark.parametrize("utility", ["flexible", "paper"])
def test_nothing_is_claimed_without_answers(client, dataset, utility):
    session = start(client, dataset_id=dataset["id"], max_questions=1, utility=utility)
    for state in (session, body(answer(client, session, "skip"))):
        assert "Deploy" not in advice(report(client, state))
    assert "No decision yet" in advice(report(client, dataset))
    assert "Nothing to recommend" in advice(report(client, start(client, builder="scenario")))


@pytest.mark.parametrize(
    ("most", "caution"), [(30, "not finished"), (1, "stopped short of its goal")]
)
def test_an_unsettled_session_says_so(client, dataset, most, caution):
    session = start(client, dataset_id=dataset["id"], max_questions=most, mode="exact")
    assert caution in advice(report(client, body(answer(client, session, "a"))))


def test_inconsistent_answers_recommend_nothing(client, dataset):
    session = start(client, dataset_id=dataset["id"], seed=1)
    while session["question"]:
        session = body(answer(client, session, "a"))
    assert session["status"] == "inconsistent"
    document = report(client, session)
    assert "Ask again" in advice(document)
    assert not any(word in text(document.body) for word in ("Deploy", "chosen"))


def test_a_session_without_a_data_set_gives_theta(client):
    session = finish(client, start(client, builder="scenario", mode="exact"), 2.1)
    assert f"θ = {session['estimate']:.2f}" in advice(report(client, session))


@pytest.mark.parametrize("kind", ["sessions", "datasets", "studies"])
def test_there_is_no_report_on_nothing(client, kind):
    assert problem(client.get(f"/v1/{kind}/missing/report"), 404)


def test_a_report_can_be_sent_on(client, dataset):
    measured(client, dataset, 1.5, respondent="somebody else")
    study = open_study(client, dataset)
    session = take_part(client, study, WARY)
    own, everybody = fetch(client, session), fetch(client, dataset) + fetch(client, study)
    assert "1 other person is best served by" in own
    assert "somebody else" not in own
    for link in (session["respondent_url"], study["invite_url"], study["results_url"], "#row-"):
        assert link.partition("#")[2] not in own + everybody


def test_a_crowd_and_many_models_are_summed_up(client, monkeypatch):
    monkeypatch.setattr("hedgemeter.services.evidence.MOST_MEMBERS", 2)
    rows = instances(200)
    for number, row in enumerate(rows):
        wary, precise = row["predictions"]["wary"], row["predictions"]["precise"]
        row["predictions"] = {f"m{m}": wary if number < 6 * m else precise for m in range(32)}
    dataset = upload(client, rows)
    for number in range(4):
        measured(client, dataset, 1.9, respondent=f"person {number}")
    document = report(client, dataset)
    assert "4 people" in advice(document)
    assert [item[:8] for item in items(document, "respondents")] == ["person 2", "person 3"]
    assert len(table(document, "The candidates’ figures")) == 32
    assert len(items(document, "utilities")) == 8


def test_long_names_are_whole_on_a_phone_and_in_print(client, page, tmp_path):
    rows, names = (
        instances(),
        ["random_forest_lac_90_calibrated", "random_forest_lac_95_calibrated"],
    )
    for row in rows:
        sets = row["predictions"]
        row["predictions"] = {
            "p" * 31: sets["precise"],
            names[0]: sets["bold"],
            names[1]: sets["wary"],
        }
    file = tmp_path / "report.html"
    file.write_text(fetch(client, measured(client, upload(client, rows), 2.3)), "utf-8")
    page.goto(file.as_uri())
    assert set(names) < set(page.locator(".legend li").all_inner_texts())

    def cut_off(selector):
        beyond = "all => all.filter(each => each.getBoundingClientRect().right > innerWidth).length"
        return page.eval_on_selector_all(selector, beyond)

    page.set_viewport_size({"width": 390, "height": 800})
    assert cut_off("svg, svg text, .legend li, .ranking span") == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
    assert cut_off("th, td") == 0


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_saved_report_is_whole_inert_and_accessible(client, page, tmp_path, theme):
    dataset = upload(client, marked_up_rows(), name=MARKUP)
    study = open_study(client, dataset, name=MARKUP, instructions=MARKUP)
    member = take_part(client, study, WARY, MARKUP)
    records = [measured(client, dataset, 2.3, respondent=MARKUP), member, dataset, study]
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": 360, "height": 640})
    files = [tmp_path / f"{number}.html" for number in range(len(records))]
    for record, file in zip(records, files, strict=True):
        file.write_text(fetch(client, record), "utf-8")
        page.goto(file.as_uri())
        for part in ("title", "h1", ".verdict", "#models tbody th"):
            assert MARKUP in page.locator(part).first.text_content()
        assert page.locator("#pwned, script").count() == 0
        assert not scrolls_sideways(page)
        assert violations(page) == []
    assert loaded == [file.as_uri() for file in files]


def test_a_session_has_a_report_though_its_floor_is_out_of_reach_for_the_others(client):
    dataset = upload(client, instances(probabilities=True))
    finish(client, start(client, dataset_id=dataset["id"], mode="exact"), 2)
    # Only the tailored rule covers so much, and it is no candidate under the paper's utility.
    session = start(client, dataset_id=dataset["id"], min_coverage=0.99)
    assert "tailored rule" in advice(report(client, session))
