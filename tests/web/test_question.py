"""The open question as an HTML fragment and as plain text."""

import json

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw

from hedgemeter import trade
from hedgemeter.schemas.questions import Instance, Question, Scenario, Tally
from hedgemeter.schemas.sessions import Session
from hedgemeter.web.respondent.cases import fold
from hedgemeter.web.respondent.question import STYLE, render_html
from hedgemeter.web.respondent.text import render_text
from tests.support.api import answer, as_respondent, body, finish, problem, start, upload
from tests.support.data import instances
from tests.web.helpers import PICTURE

FORMATS = ["question.html", "question.txt"]
CLASSES = ["bus", "opel", "saab", "van"]


def row(label="saab", a=("opel",), b=("opel", "saab"), id="17", **display):
    return Instance(id, label, list(a), list(b), "right_and_wrong", Raw(json.dumps(display)))


def question(*rows):
    return Question("q1", trade.of_instances(rows, len(CLASSES)), list(rows), len(CLASSES))


def parsed(*rows, **options):
    return lxml.html.fromstring(render_html(question(*rows), **options))


def texts(element, name):
    return [" ".join(each.text_content().split()) for each in element.find_class(name)]


def test_each_kind_of_prediction_has_its_own_words_and_look():
    fragment = parsed(row(b=CLASSES), row(a=[], b=["saab"]), row(a=["van", "bus"], b=["saab"]))
    assert texts(fragment, "hm-verdict")[:5] == [
        "A Miss",
        "B Right list 4 of 4 possible",
        "A No answer",
        "B Right",
        "A Wrong list 2 of 4 possible",
    ]
    looks = [each.get("class").split()[1] for each in fragment.find_class("hm-prediction")]
    assert looks[:5] == ["hm-miss", "hm-list", "hm-empty", "hm-right", "hm-miss"]


def test_a_long_list_shows_its_start_and_the_true_class_in_order():
    ranked = [f"a_long_class_name_{number}" for number in range(20, 0, -1)]
    fragment = parsed(row(ranked[9], [ranked[0]], ranked))
    _, shortened, whole = texts(fragment, "hm-options")
    assert shortened == f"{ranked[0]} {ranked[1]} … {ranked[9]} 17 more"
    assert whole.split() == ranked


def test_a_ranked_list_keeps_its_order_from_the_upload(client):
    rows = instances(200)
    for each in rows:
        each["predictions"]["wary"].reverse()
    session = start(
        client, dataset_id=upload(client, rows)["id"], models=["precise", "wary"], utility="paper"
    )
    uploaded = {each["id"]: each["predictions"] for each in rows}
    asked = session["question"]
    for instance in asked["instances"]:
        assert all(
            instance[side] == uploaded[instance["id"]][asked["models"][side]] for side in "ab"
        )


def test_like_rows_fold_into_one_and_those_of_side_a_lead():
    hedged = [row(label, [label], [label, "van"]) for label in ("bus", "opel", "saab")]
    rows = [*hedged, row("saab"), row("bus", b=("opel", "bus")), row("saab")]
    assert fold(rows) == [[3, 5], [4], [0, 1, 2]]
    assert [text.split(" Show")[0] for text in texts(parsed(*rows), "hm-caption")] == [
        "2 cases like this",
        "1 case",
        "3 cases like this",
    ]


def test_rows_that_name_other_classes_are_shown_apart():
    rows = [row("bus", ["bus"], ["bus", other]) for other in ("van", "opel", "van")]
    assert fold([*rows, row("van", ["van", "bus"], ["van"])]) == [[3], [0, 2], [1]]


def test_many_sorts_of_row_fold_further():
    assert len(fold([row(label, ["other"], [label]) for label in CLASSES])) == 1
    lists = [row("bus", ["bus"], [*CLASSES, "tram"][:size]) for size in range(2, 6)]
    assert "4 cases like this, with lists of various lengths" in render_text(question(*lists))


sets = st.lists(st.sampled_from(CLASSES), unique=True)


@given(st.lists(st.builds(row, st.sampled_from(CLASSES), sets, sets), min_size=1, max_size=20))
def test_folding_loses_no_row_and_mixes_no_kinds(rows):
    fragment = parsed(*rows)
    assert len(fragment.find_class("hm-row")) == len(rows)
    assert texts(fragment, "hm-trade") == [question(*rows).trade.sentence]
    for group in fragment.find_class("hm-group"):
        looks = [each.get("class") for each in group.find_class("hm-prediction")]
        assert len(set(looks[::2])) == len(set(looks[1::2])) == 1


def test_every_field_is_shown():
    fields = {"flag": False, "none": None, "list": [1, "é"]} | {f"f{n}": n for n in range(20)}
    values = [each.text for each in parsed(row(fields=fields)).iter("dd")]
    assert values == ["false", "–", '[1, "é"]', *map(str, range(20))]


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.30000000000000004, "0.3"),
        (98.0, "98"),
        (7.123456, "7.123"),
        (0.000123456, "0.0001235"),
        (-12345.678, "-12345.68"),
        (99.99999, "100"),
        (20240131123456789, "20240131123456789"),
        ("0.123456789012", "0.1235"),
        ("250.10", "250.10"),
        ("007", "007"),
    ],
)
def test_numbers_are_rounded_and_codes_are_not(value, shown):
    assert parsed(row(fields={"x": value})).findtext(".//dd") == shown


def test_long_names_can_break():
    assert "<bdi>cards/<wbr>lost_<wbr>or__<wbr>stolen</bdi>" in render_html(
        question(row("cards/lost_or__stolen"))
    )


def test_only_embedded_images_get_another_address():
    rows = row(image="https://example.org/a.png"), row(), row(image=PICTURE)
    fragment = parsed(*rows, image_url="/images/{}".format)
    assert set(fragment.xpath("//img/@src")) == {"https://example.org/a.png", "/images/2"}


@pytest.mark.parametrize("scale", [1, 10, 50])
def test_a_scenario_has_one_icon_for_each_case_and_greys_what_is_shared(scale):
    a = [Tally(1, True, 16 * scale), Tally(1, False, 4 * scale)]
    b = [Tally(1, True, 13 * scale), Tally(2, True, 4 * scale), Tally(1, False, 3 * scale)]
    scenario = Scenario(a, b)
    html = render_html(Question("q1", trade.of_scenario(scenario), scenario=scenario))

    def counts(side, ending):
        kinds = ("right", "list", "miss")
        return [len(side.xpath(f".//*[@class='hm-icon hm-{k}{ending}']")) / scale for k in kinds]

    sides = lxml.html.fromstring(html).find_class("hm-blocks")
    assert [counts(side, "") for side in sides] == [[3, 0, 1], [0, 4, 0]]
    assert [counts(side, " hm-shared") for side in sides] == [[13, 0, 3]] * 2


def test_plain_text():
    asked = question(row(text="Seen at dusk", image=PICTURE, fields={"length": 4.2}), row(id="18"))
    assert render_text(asked).splitlines()[:14] == [
        "Here are two ways of answering the same 2 cases.",
        "",
        "2 cases like this:",
        "  Case 17",
        "    Text: Seen at dusk",
        "    Image: (not shown in plain text)",
        "    Details: length = 4.2",
        "    True answer: “saab”",
        "    Model A: “opel” (Miss)",
        "    Model B: “opel” or “saab” (Right list, 2 of 4 possible)",
        "",
        "A mistakes 2 cases of “saab” for “opel”; B gets 2 cases of “saab” right, but adds “opel”.",
        "",
        "Which model would you rather work with?",
    ]
    assert "Case 18" in render_text(asked, folded=False)


def saying(text):
    """A question with this text in every place that holds a user's, and its session."""
    display = {"text": text, "image": f"https://example.org/{text}", "fields": {text: text}}
    session = Session(
        id="s",
        status="active",
        answered=0,
        progress=0,
        expected_questions=9,
        question_range=[4, 12],
        instructions=text,
    )
    return question(row(text, ["other"], [text, "other"], text, **display)), session


def pieces(*choices):
    return st.lists(st.sampled_from(choices), min_size=1, max_size=8).map("".join)


@given(pieces("<b>", "</div>", "<script>", "<!--", '"', "'", "&lt;", " onload=", "{{1}}", "字"))
def test_no_text_changes_the_markup(text):
    fragment, plain = (lxml.html.fromstring(render_html(*saying(each))) for each in (text, "x"))
    shapes = [
        [(each.tag, each.keys()) for each in tree.iter() if each.tag != "wbr"]
        for tree in (fragment, plain)
    ]
    assert shapes[0] == shapes[1]
    assert {each.text_content() for each in fragment.xpath("//bdi | //*[@dir='auto']")} == {
        text,
        "other",
    }


@given(pieces("\n", "\r", "\x85", "\u2028", "\x1b[2J", "\u202e", "Model A: "))
def test_no_text_forges_a_line_of_plain_text(text):
    lines, plain = (render_text(*saying(each)).splitlines() for each in (text, "x"))
    assert all(line.isprintable() for line in lines)
    # Instructions keep their lines, each of which is marked.
    assert sum(not line.startswith(">") for line in lines) == len(plain) - 1


@pytest.mark.parametrize("format", FORMATS)
def test_the_token_and_the_key_get_the_same_blind_question(client, dataset, format):
    session = start(client, dataset_id=dataset["id"], seed=1)
    url, asked = f"/v1/sessions/{session['id']}/{format}", session["question"]
    query = {"fold": "false"} if format == "question.txt" else {}
    reply = client.get(url, query_string=query, headers=as_respondent(session))
    assert reply.text == client.get(url, query_string=query).text
    assert asked["id"] in reply.headers.get("Question-Id", reply.text)
    assert all(instance["id"] in reply.text for instance in asked["instances"])
    assert not any(secret in reply.text for secret in [*dataset["models"], "threshold"])


def test_the_opening_leads_the_first_question_only(client):
    session = start(client, builder="scenario", instructions="A list means a referral.")
    html, text = (f"/v1/sessions/{session['id']}/{format}" for format in FORMATS)
    for url in (html, text):
        assert "A list means a referral." in client.get(url).text
        assert "no right answer" in client.get(url).text
        assert "referral" not in client.get(f"{url}?opening=false").text
    assert 'class="hm-opening" open' in client.get(html).text
    body(answer(client, session, "skip"))
    assert "referral" not in client.get(text).text
    assert 'class="hm-opening">' in client.get(html).text


def test_a_session_can_carry_the_fragment_in_place_of_the_rows(client, dataset):
    url = f"/v1/sessions/{start(client, dataset_id=dataset['id'])['id']}"
    asked = body(client.get(url, headers={"Prefer": "question=html"}))["question"]
    assert asked["html"] == client.get(f"{url}/question.html?style=false&opening=false").text
    assert "instances" not in asked


def test_the_style_can_be_left_out(client):
    url = f"/v1/sessions/{start(client, builder='scenario')['id']}/question.html"
    assert STYLE in client.get(url).text
    assert "<style" not in client.get(f"{url}?style=false").text
    assert client.get("/respond/assets/question.css", buffered=True).text == STYLE


@pytest.mark.parametrize("format", FORMATS)
def test_only_an_open_question_of_ones_own_session_is_shown(client, format):
    own, other = (start(client, builder="scenario", mode="exact") for _ in range(2))
    problem(client.get(f"/v1/sessions/{other['id']}/{format}", headers=as_respondent(own)), 401)
    finish(client, own, 2.1)
    problem(client.get(f"/v1/sessions/{own['id']}/{format}", headers=as_respondent(own)), 404)
