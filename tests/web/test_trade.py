"""A question's trade, as numbers and as one sentence."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import UNSET, Raw

from hedgemeter import trade
from hedgemeter.schemas.questions import Instance, Scenario, Tally
from tests.support.api import as_respondent, body, start

CLASSES = ["high", "mid", "low", "none"]
MANY = [*CLASSES, "a", "b", "c", "d"]


def rows(*kinds):
    """From (count, label, a, b), with each set as words."""
    return [
        Instance("1", label, a.split(), b.split(), "right_and_wrong", Raw(b"{}"))
        for count, label, a, b in kinds
        for _ in range(count)
    ]


SENTENCES = {
    "A mistakes 1 case of “high” for “low”; B gets 8 cases of “low” right, but adds “high”.": [
        (1, "high", "low", "high"),
        (8, "low", "low", "low high"),
    ],
    "A mistakes 3 cases of “high” for “mid”; B mistakes 1 case of “high” for “low”.": [
        (3, "high", "mid", "high"),
        (1, "high", "high", "low"),
    ],
    "A gets 2 cases of “low” right, but adds “mid”; B gets 1 case of “high” right, but adds "
    "“mid”.": [(2, "low", "low mid", "low"), (1, "high", "high", "mid high")],
    "A gives no answer for 2 cases of “mid”; B misses 1 case of “high”, and lists “low” and “mid” "
    "instead.": [(2, "mid", "", "mid"), (1, "high", "high", "low mid")],
    "A gets 3 cases right, but adds “b” and “a”; B gives just the right answer.": [
        (2, "low", "b low a", "low"),
        (1, "mid", "a b mid", "mid"),
    ],
    "A gets 1 case of “low” right, but adds “d”, “c”, and 3 other options; B lists every "
    "option for 2 cases of “mid”.": [
        (1, "low", "d c low b a mid", "low"),
        (2, "mid", "mid", " ".join(MANY)),
    ],
    "A misses 3 cases (2 of “mid” and 1 of “high”); B gives just the right answer.": [
        (1, "high", "low", "high"),
        (2, "mid", "low", "mid"),
    ],
    "A mistakes 1 case of “high” for “mid”; B gives 7 right lists of 2 options.": [
        (1, "high", "mid", "mid high"),
        (3, "low", "low", "low mid"),
        (3, "low", "low", "low high"),
    ],
    "A mistakes 2 cases of “high” for “low”; B gives no answer for 1 case of “high” and misses 1 "
    "case of “high” with a wrong list of 2 options.": [
        (1, "high", "low", "low mid"),
        (1, "high", "low", ""),
    ],
    "Apart from what they share, A mistakes 1 case of “mid” for “low”; B gets 1 case of “low” "
    "right, but adds “mid” and “high”.": [
        (1, "mid", "low", "mid low"),
        (1, "low", "low mid", "low mid high"),
    ],
    "A and B have the same numbers of right answers, lists and misses.": [
        (1, "low", "low", "mid"),
        (1, "low", "mid", "low"),
    ],
}


@pytest.mark.parametrize(("sentence", "kinds"), SENTENCES.items())
def test_the_sentence(sentence, kinds):
    assert trade.of_instances(rows(*kinds), len(MANY)).sentence == sentence


def test_a_side_with_one_drawback_has_one_tally_for_it():
    found = trade.of_instances(rows((1, "high", "low", "high"), (8, "low", "low", "low high")), 3)
    assert found.a == [Tally(1, False, 1, "high", ("low",)), Tally(1, True, 7)]
    assert found.b == [Tally(2, True, 8, "low", ("high",))]
    assert found.shared == [Tally(1, True, 1)]


@pytest.mark.parametrize(
    ("options", "aside"),
    [
        ("b", "within the right group"),
        ("a b", "within the right group"),
        ("c", "outside the right group"),
        ("b c d", "the right group and 1 other"),
        ("a c low mid", "the right group and 3 others"),
    ],
)
def test_the_sentence_says_how_far_a_set_strays_from_the_true_group(options, aside):
    groups = {"a": "one", "b": "one", "c": "two", "d": "two"}
    found = trade.of_instances(rows((2, "a", options, "a")), len(MANY), groups)
    assert f" ({aside}); B" in found.sentence


def test_a_scenario_leaves_out_what_the_sides_share():
    a = [Tally(1, True, 16), Tally(1, False, 4)]
    b = [Tally(1, True, 13), Tally(2, True, 4), Tally(1, False, 3)]
    found = trade.of_scenario(Scenario(a, b))
    assert found.sentence == (
        "Apart from what they share, A misses 1 case; B gives 4 right lists of 2 options."
    )
    assert found.shared == [Tally(1, False, 3), Tally(1, True, 13)]


def by_size(tallies):
    counts = Counter()
    for tally in tallies:
        counts[tally.size, None if tally.correct else tally.label] += tally.count
    return counts


sets = st.lists(st.sampled_from(CLASSES), unique=True).map(" ".join)
kinds = st.tuples(st.integers(1, 5), st.sampled_from(CLASSES), sets, sets)


@settings(max_examples=300)
@given(st.lists(kinds, min_size=1, max_size=8))
def test_the_tallies_add_up_and_say_only_what_is_true(kinds):
    instances = rows(*kinds)
    found = trade.of_instances(instances, len(CLASSES))
    clauses = trade.clauses(found, len(CLASSES))
    for side in "ab":
        given = [(row.label, set(getattr(row, side))) for row in instances]
        own = getattr(found, side)
        sizes = Counter((len(named), None if label in named else label) for label, named in given)
        assert by_size(own + found.shared) == sizes
        for tally in own:
            assert tally.count <= sum(
                (len(named), label in named) == (tally.size, tally.correct)
                and tally.label in (UNSET, label)
                and (tally.wrong is UNSET or set(tally.wrong) == named - {label})
                for label, named in given
            )
        if own:
            told = re.findall(r"(\d+) (?:case|right list)", clauses[side.upper()])
            drawbacks = (tally.count for tally in own if trade.kind(tally) != "right")
            assert sum(map(int, told)) == sum(drawbacks)


@pytest.mark.parametrize("builder", ["compact", "greedy", "scenario"])
def test_a_respondent_gets_the_trade(client, dataset, builder):
    session = start(client, dataset_id=dataset["id"], builder=builder)
    url = f"/v1/sessions/{session['id']}/question"
    found = body(client.get(url, headers=as_respondent(session)))["trade"]
    assert found == session["question"]["trade"]
    assert sum(tally["count"] for tally in found["a"]) == sum(t["count"] for t in found["b"]) > 0
