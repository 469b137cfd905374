"""One choice for several people, how firm it is, and whether to switch to it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.decisions.decision import decide
from hedgemeter.elicitation.decisions.members import KnownPerson, PaperPerson
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.errors import InvalidInput
from tests.decisions.support import dataset_of, person, row, triage


def screening(**models):
    """1,000 well and 200 sick cases. Each model is (sick missed, well given both classes)."""
    well = [
        row("w", **{name: "sw" if at < lists else "w" for name, (_, lists) in models.items()})
        for at in range(1000)
    ]
    sick = [
        row("s", **{name: "w" if at < missed else "s" for name, (missed, _) in models.items()})
        for at in range(200)
    ]
    return dataset_of(well + sick)


MODELS = {"quick": (60, 10), "middle": (25, 130), "careful": (4, 500)}
THREE = screening(**MODELS)
COPIED = screening(**MODELS, **{f"copy of {name}": each for name, each in MODELS.items()})


def clinician(miss, handling=0.3):
    return person(THREE, {"miss": {"s": miss}, "sizes": [{"size": 2, "handling": handling}]})


clinicians = st.builds(
    clinician, st.floats(-1, 3).map(lambda power: 10**power), st.floats(0, 1).map(lambda x: x**2)
)
panels = st.lists(clinicians, min_size=1, max_size=12)


def codes(decision):
    return [doubt.code for doubt in decision.recommendation.doubts]


@given(panels, st.sampled_from(list(MODELS)))
def test_a_copy_of_a_model_never_beats_it(people, name):
    terms = replace(DEFAULTS, models=(name, f"copy of {name}"))
    decision = decide(COPIED, people, terms, incumbent=name)
    assert (decision.model, decision.advised, decision.switch) == (name, name, False)

    decision = decide(COPIED, people, DEFAULTS)
    assert decision.model == decide(THREE, people, DEFAULTS).model
    found = decision.recommendation
    (copy,) = (rival for rival in found.rivals if rival.model == f"copy of {found.model}")
    assert (copy.lead, copy.excess) == pytest.approx((0, found.excess), abs=1e-9)


def test_a_member_who_loses_much_does_not_make_a_copy_look_cheaper():
    people = [clinician(10), clinician(6), clinician(1, 0.9)]
    deployed = decide(COPIED, people, DEFAULTS).model
    decision = decide(COPIED, people, DEFAULTS, incumbent=f"copy of {deployed}")
    assert (decision.switch, decision.challenge.gain) == (False, pytest.approx(0))
    assert decision.recommendation.too_close_to_call


@given(st.lists(clinicians, min_size=2, max_size=14), clinicians)
def test_one_outsider_cannot_overturn_the_rest(people, outsider):
    own = [decide(THREE, [each], DEFAULTS).model for each in people]
    rest = [each for each, model in zip(people, own, strict=True) if model == own[0]]
    assume(len(rest) >= 2)
    few = decide(THREE, [outsider, *rest[:8]], DEFAULTS)
    # Their losses are as measured, and the bound is on those with the allowance for few rows.
    assert sum(standing.excess for standing in few.standings(rest[:8])) <= 0.2 + 0.1
    assert decide(THREE, [outsider, *(rest * 5)], DEFAULTS).model == own[0]


@given(panels, st.randoms(use_true_random=False))
def test_the_order_of_the_members_changes_nothing(people, random):
    first, second = (
        decide(THREE, each, DEFAULTS) for each in (people, random.sample(people, len(people)))
    )
    assert (first.model, sum(first.losers)) == (second.model, sum(second.losers))
    assert first.recommendation.cost == pytest.approx(second.recommendation.cost)


@given(panels)
def test_a_panels_costs_lead_to_its_choice(people):
    decision = decide(THREE, people, DEFAULTS)
    assert decide(THREE, [KnownPerson(decision.contest.costs)], DEFAULTS).model == decision.model


def test_the_least_mean_loss_wins_even_if_it_is_nobodys_first_choice():
    people = [clinician(0.8), clinician(9)]
    decision = decide(THREE, people, DEFAULTS)
    standings = decision.standings(people)
    assert [standing.model for standing in standings] == ["quick", "careful"]
    assert (decision.model, decision.recommendation.compromise) == ("middle", True)
    losses = [59 / 51 - 1, 264 / 186 - 1]
    assert [standing.excess for standing in standings] == pytest.approx(losses)
    assert decision.recommendation.excess == pytest.approx(np.mean(losses))
    assert decision.losers == [True, True]
    assert not decide(THREE, [clinician(3)] * 2, DEFAULTS).recommendation.compromise


def test_an_outsider_is_heard_where_that_costs_the_others_little():
    mild = clinician(1)
    assert decide(THREE, [mild], DEFAULTS).model == "quick"
    decision = decide(THREE, [mild, mild, clinician(4)], DEFAULTS)
    assert (decision.model, decision.losers) == ("middle", [False] * 3)


def test_a_poor_model_is_reported_as_poor_as_it_is():
    found = decide(THREE, [clinician(100)] * 2, DEFAULTS).recommendation
    assert [rival.excess for rival in found.rivals] == pytest.approx(
        [2539 / 550 - 1, 6003 / 550 - 1]
    )


def test_a_voice_is_no_louder_for_larger_units():
    mild, grave = clinician(0.3), clinician(3)
    loud = KnownPerson(grave.known.scaled(1e6))
    plain, shouted = (decide(THREE, [mild, other], DEFAULTS) for other in (grave, loud))
    assert plain.model == shouted.model == "quick"
    assert plain.recommendation.excess == pytest.approx(shouted.recommendation.excess)


def test_people_under_both_utilities_sit_on_one_panel():
    dataset = dataset_of(triage() * 5)
    grave = person(dataset, {"miss": {"s": 40}, "sizes": [{"size": 2, "handling": 0.5}]})
    found = decide(dataset, [grave, PaperPerson(Interval(2.4, 2.6))], DEFAULTS).recommendation
    assert (found.model, found.settled) == ("careful", True)


def test_one_candidate_is_no_choice():
    decision = decide(screening(only=(50, 0)), [clinician(10)], DEFAULTS)
    assert (codes(decision), decision.more_answers_help) == (["one_candidate"], False)
    assert decision.recommendation.worst_class.missed == 50


def test_a_choice_that_nobody_was_asked_about_is_not_settled():
    unasked = PaperPerson(Interval(1, 3), max_regret=1, has_answers=False)
    decision = decide(THREE, [unasked], DEFAULTS)
    assert (codes(decision), decision.answered) == (["no_answers"], 0)


@pytest.mark.parametrize(("finished", "settled"), [(1, False), (2, False), (3, True)])
def test_a_panel_is_not_settled_until_most_have_finished(finished, settled):
    decision = decide(THREE, [clinician(3)] * finished, DEFAULTS, awaited=4 - finished)
    assert (decision.recommendation.settled, decision.more_answers_help) == (settled, not settled)


def no_sick_missed(sick, lists):
    """Both models catch every sick case, and `cautious` gives so many in 1,000 both classes."""
    rows = [row("s", precise="s", cautious="s")] * 15 + [row("w", precise="s", cautious="s")] * 3
    rows += [row("w", precise="w", cautious="sw")] * lists
    rows += [row("w", precise="w", cautious="w")] * (1000 - len(rows))
    dataset = dataset_of(rows * (sick // 15))
    costs = {"miss": {"s": 50}, "sizes": [{"size": 2, "handling": 0.1}]}
    return decide(dataset, [person(dataset, costs)], DEFAULTS)


def test_few_rows_of_a_costly_class_are_doubt_in_the_choice():
    few, many = no_sick_missed(15, lists=100), no_sick_missed(600, lists=100)
    assert (few.model, many.model) == ("cautious", "precise")
    assert few.recommendation.rivals[0].lead < 0


def test_few_rows_of_a_costly_class_leave_the_choice_unsettled():
    few, many = no_sick_missed(15, lists=900), no_sick_missed(600, lists=900)
    assert (few.model, codes(few), codes(many)) == ("precise", ["few_rows"], [])
    assert "only 15 rows of 's'" in few.recommendation.doubts[0].message


def resplit(random, accuracies, rows=400):
    held = random.random((rows, len(accuracies))) < accuracies
    dataset = dataset_of(
        [
            row("w", **{str(at): "sw"[right] for at, right in enumerate(each)})
            for each in held.tolist()
        ]
    )
    return decide(dataset, [KnownPerson(Costs.paper(2, 2))], DEFAULTS, incumbent="0")


def test_luck_among_many_equal_challengers_seldom_causes_a_switch():
    random = np.random.default_rng(0)
    trials = [resplit(random, [0.8] * 12, rows=150) for _ in range(100)]
    assert np.mean([decision.model != "0" for decision in trials]) > 0.75
    assert np.mean([decision.switch for decision in trials]) <= 0.05 + 2 * 0.022


def test_a_real_gain_causes_a_switch():
    decision = resplit(np.random.default_rng(0), [0.8] * 11 + [0.95])
    found = decision.challenge
    assert (decision.switch, decision.advised, found.challenger) == (True, "11", "11")
    assert found.gain == pytest.approx(0.75, abs=0.1)
    assert found.gain > found.needed_gain > 2.5 * found.standard_error


def test_an_incumbent_alone_stays():
    decision = resplit(np.random.default_rng(0), [0.8])
    assert (decision.switch, decision.challenge.challenger) == (False, None)


def test_an_incumbent_that_is_ruled_out_goes_and_an_unknown_one_is_refused():
    decision = decide(THREE, [clinician(1)], replace(DEFAULTS, min_coverage=0.97), "quick")
    assert (decision.switch, decision.challenge, decision.advised) == (True, None, "middle")
    with pytest.raises(InvalidInput, match="no candidate 'old'"):
        decide(THREE, [clinician(1)], DEFAULTS, "old")


@pytest.mark.parametrize(("missed", "worse"), [(190, True), (30, False), (10, False)])
def test_a_model_that_is_clearly_worse_than_when_it_was_chosen_is_reported(missed, worse):
    now = screening(middle=(missed, 130))
    decision = decide(now, [clinician(5), clinician(3)], DEFAULTS, "middle")
    found = decision.decline(THREE, "middle")
    assert (decision.switch, found.clearly_worse, found.rise > 0) == (False, worse, missed > 25)
    assert ("190 of 200 cases of 's', where it missed 25 of 200" in found.message) == worse
    assert decision.decline(THREE, "absent") is None


@pytest.mark.parametrize("wary_members", [2, 4])
def test_an_outsider_does_not_hide_that_a_model_has_broken(wary_members):
    def rows(hedged, sick):
        return [
            *[row("w", wide="w", plain="w")] * 1500,
            *[row("w", wide=hedged, plain="w")] * 380,
            *[row("s", wide=sick, plain="w")] * 110,
            *[row("s", wide="w", plain="w")] * 10,
        ]

    earlier, broken = dataset_of(rows("sw", "sw")), dataset_of(rows("w", "w"))
    wary = person(earlier, {"miss": {"s": 10}, "sizes": [{"size": 2, "handling": 0.1}]})
    outsider = person(earlier, {"sizes": [{"size": 2, "handling": 0.9}]})
    people = [*[wary] * wary_members, outsider]
    assert decide(earlier, people, DEFAULTS).model == "wide"
    decline = decide(broken, people, DEFAULTS, "wide").decline(earlier, "wide")
    assert (decline.clearly_worse, decline.rise > 1) == (True, True)
