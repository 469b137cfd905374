"""How flexible sessions start and end, and what they leave behind."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks.effort.contest import Contest, mean_cost
from benchmarks.effort.trials import load
from benchmarks.people import Clicker, Person, one_grave_class
from hedgemeter.elicitation.flexible.findings import cost_draws, estimated_costs
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.planning import begin, default_utility, density, plan
from hedgemeter.elicitation.questions import Concerns
from hedgemeter.elicitation.session import continued
from hedgemeter.errors import Conflict, InvalidInput
from hedgemeter.services.views.costs import estimate
from hedgemeter.store.formats.sessions import EVENTS
from tests.flexible.support import (
    NOW,
    after,
    answered,
    begun,
    calibrated,
    fears,
    finished,
    flawless,
    most_failures,
    shown,
)
from tests.support.materials import material, repeated

FEARS = fears("c1")


@pytest.fixture(scope="module")
def triage(paths):
    return load(paths[0]).with_menu


@pytest.fixture(scope="module")
def fearful(triage):
    session = begun(triage)
    opened = after(session, session.state_concerns(triage.dataset, ["c1"], [], NOW))
    return answered(triage, opened, flawless(FEARS))


def test_it_finds_the_dangerous_class_and_states_it_first(fearful):
    state = fearful.state
    assert (state.status, state.trusted, state.findings.settled) == ("converged", True, True)
    assert (state.findings.rates[0].label, state.findings.misses[0].label) == (1, 1)
    assert {rate.size for rate in state.findings.rates} == {2}
    assert {rate.label for rate in state.findings.rates} == {1, None}


def test_the_same_answers_give_the_same_state_on_any_replica(triage, fearful):
    assert plan(fearful.options, triage.dataset, fearful.answers) == fearful.state


def test_the_density_has_the_intervals_probability_inside_it(triage, fearful):
    for state in (event.state for event in fearful.events):
        thetas, chances = density(fearful.options, triage.dataset, [], state)
        inside = (thetas > state.interval.beta - 0.01) & (thetas < state.interval.gamma + 0.01)
        assert chances.sum() == pytest.approx(1)
        assert chances[inside].sum() > 0.9499


def test_the_estimate_lies_within_its_ranges(triage, fearful):
    for event in fearful.events:
        costs = estimate(fearful.options, event.state.findings, triage.dataset.classes)
        for name, low in costs.low.miss.items():
            assert low <= costs.miss.get(name, 1) <= costs.high.miss[name]
        handling = {each.size: each.handling for each in costs.sizes}
        for low, high in zip(costs.low.sizes, costs.high.sizes, strict=True):
            assert low.handling <= handling[low.size] <= high.handling


def test_a_wrong_first_answer_is_outvoted(paths):
    contest, excesses = load(paths[1]), []
    for seed in range(4):
        values, kept = one_grave_class(contest.field, Random(seed)), contest.with_menu
        person = flawless(values)
        session = begun(kept, seed, goal="choose_model", concerns=Concerns(*values.concerns()))
        question = session.state.question
        wrong = "b" if person.choose(*shown(kept, question.batch), Random(0)) == "a" else "a"
        session = after(session, session.answer(kept.dataset, question.id, wrong, NOW))
        leader = answered(kept, session, person).state.findings.leader
        costs = [mean_cost(values, mask, contest.given[1]) for mask in contest.menu[0].values()]
        excesses.append(costs[leader] / min(costs) - 1)
    assert np.median(excesses) < 0.05


def test_concerns_come_before_the_first_answer_and_are_safe_to_repeat(triage, fearful):
    assert fearful.events[1].state.question.id != fearful.started.state.question.id
    assert fearful.state_concerns(triage.dataset, ["c1"], [], NOW) is None
    with pytest.raises(Conflict, match="before the first answer"):
        fearful.state_concerns(triage.dataset, ["c2"], [], NOW)
    first = type(fearful)("id", fearful.events[:3])
    undone = first.undo(first.steps[0].question.id, NOW)
    assert undone.state.question.batch == fearful.steps[0].question.batch


@pytest.mark.parametrize(
    ("grave", "alarms", "field"), [(["z"], [], "grave"), ([], ["c1", "c1"], "alarms")]
)
def test_bad_concerns_name_the_field(triage, grave, alarms, field):
    with pytest.raises(InvalidInput) as refusal:
        begun(triage).state_concerns(triage.dataset, grave, alarms, NOW)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"order": ("c0", "c1", "z")}, "order"),
        ({"order": ("c0", "c1", "c1", "c2")}, "order"),
        ({"order": ("c0", "c1")}, "order"),
        ({"groups": {"g": ("c0",), "h": ("c0",)}}, "groups"),
        ({"groups": {"g": ("c0",)}, "order": ("c0", "c1", "c2")}, "groups"),
        ({"prevalence": {"c0": 0.5, "c1": 0.4}}, "prevalence"),
    ],
)
def test_bad_facts_about_the_classes_name_the_field(triage, options, field):
    with pytest.raises(InvalidInput) as refusal:
        begun(triage, **options)
    assert refusal.value.field == field


@pytest.mark.parametrize(("label", "factor"), [("c1", 0.3), ("c2", 4), (None, 2)])
def test_a_corrected_rate_is_strong_evidence_and_can_be_withdrawn(triage, fearful, label, factor):
    def rate(session):
        rates = {each.label: each for each in session.state.findings.rates if each.kind == "miss"}
        return rates.get(label and int(label[1]), rates[None]).estimate

    meant = rate(fearful) * factor
    corrected = after(fearful, fearful.correct(triage.dataset, "miss", label, meant, NOW))
    assert rate(corrected) == pytest.approx(meant, rel=0.25)
    assert corrected.state.status == fearful.state.status
    assert corrected.correct(triage.dataset, "miss", label, meant, NOW) is None
    assert corrected.correct(triage.dataset, "miss", label, None, NOW).state == fearful.state


def test_production_shares_steer_the_questions(paths):
    kept = load(paths[1]).with_probabilities
    session = finished(kept, flawless(FEARS), prevalence={"c1": 0.5, "c4": 0.5}, max_questions=5)
    assert {rows.label for batch, _ in session.answers for rows in batch.trade} <= {1, 4}


def test_a_paper_sessions_draws_span_its_interval(triage):
    options = Options(seed=0, interval=Interval(1.5, 2))
    thetas = cost_draws(options, begin(options, triage.dataset), "xyz").theta.value
    assert (thetas.min(), thetas.mean(), thetas.max()) == pytest.approx((1.5, 1.75, 2), abs=0.01)


def test_a_follow_up_starts_from_all_that_was_said_by_the_names_of_classes(paths, triage, fearful):
    first = load(paths[0])
    turned = Contest("turned", first.classes[::-1], 2 - first.labels, first.probabilities[:, ::-1])
    fresh = Options(seed=1, utility="flexible", goal="choose_model")
    options = continued(fearful, first.classes, fresh, turned.classes)
    session = finished(turned.with_menu, flawless(FEARS), **vars(options))
    assert session.state.findings.settled
    assert session.state.answered <= 5
    assert session.concerns == fearful.concerns
    assert estimated_costs(options, session.state, first.classes).miss.argmax() == 1


def test_random_answers_are_not_carried_over(triage):
    session, classes = finished(triage, Clicker("a")), triage.dataset.classes
    assert (session.state.trusted, session.state.findings.settled) == (False, False)
    assert continued(session, classes, Options(seed=0), classes).earlier == ()


def test_saying_cant_say_of_close_calls_is_an_honest_answer(triage):
    hesitant = Person(fears(None, price=0.2), misjudgement=0.05, slips=0, hesitation=2)
    session = finished(triage, hesitant, goal="choose_model")
    assert "skip" in [choice for _, choice in session.answers]
    assert session.state.trusted


def test_a_session_is_decided_only_if_it_is_settled(paths):
    kept = load(paths[0]).with_probabilities
    state = finished(kept, flawless(FEARS), goal="choose_model", max_batch_size=2).state
    assert (state.status, state.findings.settled, state.trusted) == ("exhausted", False, True)


def test_a_short_session_earns_trust_in_time(triage):
    sessions = [finished(triage, flawless(FEARS), seed=n, max_questions=6) for n in range(12)]
    assert sum(not each.state.trusted for each in sessions) <= most_failures(12, 0.05)


def test_a_dear_pair_clips_theta(triage):
    state = finished(triage, flawless(fears(None, price=0.75))).state
    assert (state.interval.beta, state.estimate, state.findings.clipped) == (1, 1, True)


@pytest.mark.parametrize(
    ("goal", "ending"), [("measure", "converged"), ("choose_model", "decided")]
)
def test_with_the_costs_known_nothing_is_asked(triage, goal, ending):
    sizes = [{"size": size, "handling": 0.3 * (size > 0), "harm": 1} for size in (0, 2, 3)]
    session = begun(triage, goal=goal, costs={"miss": {"c0": 1, "c1": 12, "c2": 1}, "sizes": sizes})
    assert (session.state.status, session.state.findings.confidence) == (ending, 1)
    assert session.state.interval == pytest.approx((1.8, 1.8))


@pytest.mark.parametrize(
    "costs",
    [
        {"miss": {"c0": 0, "c1": 0, "c2": 0}},
        {"miss": {"c1": 1e9}, "sizes": [{"size": 2, "handling": 1e9, "harm": 1e9}]},
        {"sizes": [{"size": 2, "handling": 0}, {"size": 1_000_000, "handling": 0}]},
        {"sizes": [{"size": size, "handling": 1 / size} for size in range(2, 500)]},
        {"sizes": [{"size": 0, "harm": 0}, {"size": 1, "handling": 0}]},
        {"alarm": {"c0": 1e9}, "confusion": {"c1": {"c0": 0, "c2": 1e9}}},
        {"order": ["c0", "c1", "c2"], "act_on_gravest": True, "miss": {"c2": 0}},
    ],
)
def test_extreme_known_costs_give_finite_findings(paths, costs):
    for kept in (load(paths[0]).with_menu, load(paths[0]).with_probabilities):
        state = finished(kept, flawless(FEARS), costs=costs, max_questions=2).state
        assert np.isfinite([*state.findings.excess, state.findings.tailored_excess or 0]).all()
        assert np.isfinite([rate[2:5] for rate in state.findings.rates]).all()
        assert 1 <= state.interval.beta <= state.interval.gamma <= 3


def test_a_coverage_floor_narrows_the_contenders(triage):
    contenders = begun(triage, min_coverage=0.93).state.findings.contenders
    models = triage.dataset.statistics.models
    assert contenders == tuple(model.index for model in models if model.coverage >= 0.93)


def test_with_nothing_to_weigh_it_decides_at_once_and_can_still_measure():
    plain = material(repeated((30, "x", "x"), (9, "y", "x")))
    state = begun(plain, goal="choose_model").state
    assert (state.status, state.findings.settled) == ("decided", True)
    assert min(state.findings.excess) == 0
    assert begun(plain).state.question


@pytest.mark.parametrize(
    ("changes", "field"),
    [({"mode": "exact"}, "mode"), ({"builder": "greedy"}, "builder"), ({}, "utility")],
)
def test_what_needs_the_papers_utility_implies_it(triage, changes, field):
    assert default_utility(Options(seed=0), triage.dataset) == "flexible"
    # With no change, it is the data set that is as stored format 1 left it.
    dataset = triage.dataset if changes else replace(triage.dataset, cells=None)
    assert default_utility(Options(seed=0, **changes), dataset) == "paper"
    with pytest.raises(InvalidInput, match='"utility": "paper"') as refusal:
        begin(Options(seed=0, utility="flexible", **changes), dataset)
    assert refusal.value.field == field


def test_a_long_session_on_the_widest_data_set_is_stored_whole_in_160_kb():
    table, labels = calibrated(classes=1000, sharpness=6, rows=2000)
    wide = Contest("wide", [f"a descriptive name {n}" for n in range(1000)], labels, table)
    person = Person(fears(None, price=0.31), misjudgement=0.4)
    session = finished(wide.with_probabilities, person, tolerance=0.05, max_questions=20)
    entries = list(map(EVENTS.encode, session.events))
    assert session.state.answered == 20
    assert sum(map(len, entries)) <= 160_000
    assert list(map(EVENTS.decode, entries)) == session.events
