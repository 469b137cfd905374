"""What an ended session tells its respondent."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.respondents import OTHER_SIDE, flawless_choice
from hedgemeter.api.context import EXTENSION
from hedgemeter.schemas.results import Rate
from hedgemeter.services.demo.study import PANEL, load_demo
from hedgemeter.services.views.results import amount, sentence
from tests.support.api import answer, as_respondent, body, finish, problem, start, upload
from tests.support.data import instances


def always(client, session, choose):
    while session["question"]:
        session = body(answer(client, session, choose(session["question"])))
    return session


def words(session):
    return " ".join(session["result"]["sentences"] + session["result"]["notes"])


AS_BAD = "is as bad for you as"


@pytest.mark.parametrize(
    ("rate", "others", "expected"),
    [
        (
            Rate("high", 2, 1.3, 14.7, 23.2),
            None,
            f"Missing a case of “high” {AS_BAD} about 15 lists of 2 options "
            "(your answers fit 1.3 to 24).",
        ),
        (Rate(None, 2, 4, 4, 4), None, f"Missing a case {AS_BAD} about 4 lists of 2 options."),
        (
            Rate(None, 2, 0.44, 1.01, 2.9),
            ["low", "mid"],
            f"Missing a case of “low” or “mid” {AS_BAD} about 1 list of 2 options "
            "(your answers fit 0.4 to 2.9).",
        ),
        (
            Rate(None, 2, 3.3, 8, 1234),
            list("abcd"),
            f"Missing any other case {AS_BAD} about 8 lists of 2 options "
            "(your answers fit 3 to 1,300).",
        ),
        (
            Rate("high", 2, 3, 3, 3, "alarm"),
            ["low"],
            f"Being offered “high” without cause {AS_BAD} about 3 lists of 2 options.",
        ),
        (
            Rate(None, 2, 2.5, 2.5, 2.5, "empty"),
            ["low"],
            f"Getting no answer for a case {AS_BAD} about 2.5 lists of 2 options.",
        ),
        (
            Rate(None, 0, 18.6, None, None),
            None,
            f"Missing a case {AS_BAD} at least 18 cases with no answer.",
        ),
        (
            Rate(None, 3, None, None, 0.3),
            None,
            f"Missing a case {AS_BAD} at most 0.3 lists of 3 options.",
        ),
    ],
)
def test_a_rate_in_words(rate, others, expected):
    assert sentence(rate, others) == expected
    assert amount(rate) in expected


@given(st.lists(st.floats(0.001, 1e5), min_size=3, max_size=3).map(sorted))
def test_the_estimate_leads_and_rounding_never_narrows_the_range(figures):
    low, estimate, high = figures
    said = sentence(Rate(None, 2, *figures)).replace(",", "")
    about = float(re.search(r"about ([\d.]+)", said)[1])
    bounds = re.search(r"fit ([\d.]+) to ([\d.]+)\)", said)
    least, most = map(float, bounds.groups()) if bounds else (about, about)
    assert 0 < least <= about <= most
    assert least <= low * 1.00001
    assert most >= high * 0.99999
    assert about == pytest.approx(estimate, rel=0.34)


@pytest.mark.parametrize("utility", ["paper", "flexible"])
@pytest.mark.parametrize("theta", [1.5, 2.6])
def test_the_rate_is_near_the_persons_own(client, dataset, utility, theta):
    session = start(client, dataset_id=dataset["id"], utility=utility, seed=2)
    assert session["result"] is None
    result = finish(client, session, theta)["result"]
    assert len(result["sentences"]) == len(result["rates"]) > 0
    (ordinary,) = (r for r in result["rates"] if (r["kind"], r["label"]) == ("miss", None))
    # How often the range holds is measured in benchmarks/effort. This guards the unit.
    assert 0.5 < ordinary["estimate"] / (4 / (3 - theta)) < 2
    assert {rate["size"] for rate in result["rates"]} == {2}
    blind = client.get(f"/v1/sessions/{session['id']}", headers=as_respondent(session))
    assert body(blind)["result"] == result


def test_a_grave_class_never_reads_as_mattering_less(client):
    load_demo(client.application.extensions[EXTENSION])
    for member in body(client.get("/v1/studies/demo/members"))["members"]:
        (person,) = (each for each in PANEL if each.name == member["respondent"])
        rates = body(client.get(f"/v1/sessions/{member['session_id']}"))["result"]["rates"]
        if person.poisoning > 10:
            grave, *others = rates
            assert (grave["kind"], grave["label"]) == ("miss", "poisonous")
            assert all(grave["estimate"] > r["estimate"] for r in others if r["kind"] == "miss")


def test_the_gravest_comes_first_when_the_ordinary_class_is_in_the_middle(client):
    dataset = upload(client, instances(300, classes=["high", "low", "mid"]))
    session = finish(client, start(client, dataset_id=dataset["id"], seed=1), 2)
    for label, estimate in (("low", 0.5), ("high", 40)):
        given = {"label": label, "estimate": estimate}
        session = body(client.post(f"/v1/sessions/{session['id']}/corrections", json=given))
    named = re.findall(r"Missing a case of “(\w+)”", words(session))
    assert named == ["high", "mid", "low"]


@pytest.mark.parametrize(
    ("earlier", "given"),
    [
        ([], {"kind": "alarm", "label": "high", "estimate": 100}),
        ([], {"estimate": 0.01}),
        ([{"estimate": 2}], {"kind": "empty", "estimate": 200}),
    ],
)
def test_a_correction_that_would_be_clipped_is_refused(client, earlier, given):
    dataset = upload(client, instances(300, classes=["high", "low"]))
    session = finish(client, start(client, dataset_id=dataset["id"], seed=1), 2)
    path = f"/v1/sessions/{session['id']}"
    for each in earlier:
        session = body(client.post(f"{path}/corrections", json=each))
    assert problem(client.post(f"{path}/corrections", json=given), 422)["field"] == "estimate"
    assert body(client.get(path))["result"] == session["result"]


def test_single_answers_are_priced_in_ordinary_misses(client):
    dataset = upload(client, instances(600, classes=["high", "low", "mid"], probabilities=True))
    session = start(client, dataset_id=dataset["id"], max_set_size=1, goal="choose_model", seed=1)
    ended, path = finish(client, session, 2), f"/v1/sessions/{session['id']}"
    assert "no case much worse to miss" in words(ended)
    assert "list" not in words(ended)
    assert "lists of" not in client.get(f"{path}/report").text

    given = {"kind": "relative_miss", "label": "high", "estimate": 8}
    corrected = body(client.post(f"{path}/corrections", json=given))
    assert re.search(rf"“high” {AS_BAD} about \d ordinary misses", words(corrected))
    assert f"“low” or “mid” {AS_BAD} about 1 ordinary miss." in words(corrected)
    assert corrected["costs"]["miss"]["high"] == pytest.approx(8, rel=0.25)
    refusal = problem(client.post(f"{path}/corrections", json=given | {"label": None}), 422)
    assert refusal["field"] == "label"


def test_a_correction_in_lists_keeps_its_unit_among_single_answers(client, dataset):
    session = finish(client, start(client, dataset_id=dataset["id"], max_set_size=1, seed=1), 2)
    given = {"label": "tram", "estimate": 30}
    corrected = body(client.post(f"/v1/sessions/{session['id']}/corrections", json=given))
    assert {rate["size"] for rate in corrected["result"]["rates"]} == {2}
    assert corrected["result"]["rates"][0]["correction"] == 30


def test_a_starting_interval_is_no_finding(client):
    session = start(client, builder="scenario", interval=[1.5, 2], max_questions=3)
    ended = always(client, session, lambda _: "skip")
    assert ended["result"]["rates"] == []
    assert "Can’t say" in words(ended)
    assert not re.search(r"\d", words(ended))


@pytest.mark.parametrize("mode", ["exact", "tolerant"])
@pytest.mark.parametrize(("theta", "bound"), [(2.8, "at least"), (1.1, "at most")])
def test_a_person_beyond_the_starting_interval_is_told_so(client, mode, theta, bound):
    session = start(client, builder="scenario", mode=mode, interval=[1.5, 2], seed=1)
    ended = finish(client, session, theta)
    assert f"{AS_BAD} {bound}" in words(ended)
    assert "beyond" in words(ended)


def test_ties_do_not_point_in_different_directions(client):
    ended = always(client, start(client, builder="scenario", seed=1), lambda _: "tie")
    assert "different directions" not in words(ended)


def test_inconsistent_answers_give_no_figure(client):
    session = start(client, builder="scenario", seed=1)
    ended = always(client, session, lambda question: OTHER_SIDE[flawless_choice(question, 1.9)])
    assert ended["status"] == "inconsistent"
    assert "no reliable figure" in words(ended)
    assert not re.search(r"\d", words(ended))


def test_a_few_consistent_answers_are_not_called_inconsistent(client, dataset):
    ended = finish(client, start(client, dataset_id=dataset["id"], max_questions=2, seed=1), 1.9)
    assert "too few" in words(ended)
    assert ended["result"]["rates"] == []


def test_a_session_with_nothing_to_ask_says_so(client):
    session = start(client, builder="scenario", interval=[1.8, 2])
    assert words(session) == "No answer from you would change the result."
