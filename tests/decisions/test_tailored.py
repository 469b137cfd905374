"""The tailored rule as a candidate: for known costs, a session and a panel."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from hedgemeter import Rule, utility_score
from hedgemeter.elicitation.data.predictions import Chunk, Description, Sets
from hedgemeter.elicitation.data.summary import summarise
from hedgemeter.elicitation.decisions.decision import decide
from hedgemeter.elicitation.decisions.members import KnownPerson, PaperPerson
from hedgemeter.elicitation.floors import Slopes
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.errors import InvalidInput
from tests.decisions.support import answer_by, group, person, press
from tests.support.api import body, problem, start, upload
from tests.support.data import CLASSES, instances

LISTS = [{"size": 2, "handling": 0.2, "harm": 1}, {"size": 6, "handling": 0.9, "harm": 1}]
COSTS = {"miss": {"saab": 5}, "sizes": LISTS}


class Rows:
    """Labels, the true chances of the classes, and a classifier that is overconfident."""

    classes = CLASSES

    def __init__(self, count, seed=0, noise=0.0, models=lambda rows: {}):
        random = np.random.default_rng(seed)
        self.chances = random.dirichlet(np.full(len(CLASSES), 0.3), count)
        self.labels = random.multinomial(1, self.chances).argmax(axis=1)
        scores = (self.chances + 1e-6) ** 2 * random.lognormal(0, noise, self.chances.shape)
        self.probabilities = scores / scores.sum(axis=1, keepdims=True)
        self.models = models(self)

    def __iter__(self):
        sets = {name: Sets.from_mask(mask) for name, mask in self.models.items()}
        yield Chunk(CLASSES, self.labels, sets, self.probabilities, self.describe)

    def describe(self, rows):
        return [Description(str(row), b"{}") for row in rows]

    @property
    def dataset(self):
        return summarise(self)[0]

    def cost(self, mask, costs):
        return 1 - utility_score(np.take(CLASSES, self.labels), mask, classes=CLASSES, costs=costs)


def sweep(rows):
    return {f"over {cut}": rows.probabilities > cut for cut in (0.3, 0.1, 0.03, 0.01, 0.003)}


@cache
def swept():
    return Rows(2000, models=sweep).dataset


def grave(dataset, miss, label="saab"):
    return person(dataset, {"miss": {label: miss}, "sizes": LISTS})


def test_the_rule_costs_on_fresh_rows_what_it_says_and_beats_the_uploaded_models():
    decision, fresh = decide(swept(), [person(swept(), COSTS)], DEFAULTS), Rows(20_000, seed=1)
    found = decision.recommendation
    assert (found.model, found.settled, found.best_derived) == ("tailored", True, None)
    cost = fresh.cost(decision.rule.predict(fresh.probabilities), COSTS)
    assert found.cost == pytest.approx(cost, abs=3 * 0.45 / 2000**0.5)
    assert cost < min(fresh.cost(mask, COSTS) for mask in sweep(fresh).values())

    rule, best = found.per_thousand.winner, found.tailored.over_best_model
    assert best.other == found.per_thousand.runner_up
    assert best.fewer_missed == pytest.approx(best.other.missed - rule.missed)
    assert best.saving == pytest.approx(found.rivals[0].lead / (found.cost + found.rivals[0].lead))
    usual = found.tailored.over_usual_95
    assert (usual.other.missed, usual.saving > 0) == (pytest.approx(50, abs=1), True)


def test_a_model_that_is_truly_better_displaces_the_rule():
    dataset = Rows(2000, noise=3, models=lambda rows: {"wise": rows.chances > 0.17}).dataset
    decision = decide(dataset, [person(dataset, {"sizes": LISTS})], DEFAULTS)
    assert decision.model == "wise"
    assert decision.recommendation.tailored.over_best_model.saving < 0
    assert list(decision.rule.classes) == list(CLASSES)


def test_a_model_that_is_only_lucky_does_not_displace_the_rule():
    def alike(rows):
        return {str(cut): rows.chances > cut for cut in np.linspace(0.16, 0.22, 12)}

    datasets = [Rows(400, seed, models=alike).dataset for seed in range(8)]
    found = [
        decide(each, [person(each, {"sizes": LISTS})], DEFAULTS).recommendation for each in datasets
    ]
    assert sum(each.rivals[0].lead < 0 for each in found) >= 3
    assert sum(each.model != "tailored" for each in found) <= 1


def test_a_panel_has_one_rule_and_names_who_loses_by_it():
    people = [grave(swept(), 30, label) for label in ("saab", "van")]
    decision = decide(swept(), people, DEFAULTS)
    standings = decision.standings(people)
    assert [decision.model, *(each.model for each in standings)] == ["tailored"] * 3
    assert decision.losers == [each.excess > 0.1 for each in standings] != [False, False]
    assert decision.recommendation.compromise
    for member, standing in zip(people, standings, strict=True):
        own = decide(swept(), [member], DEFAULTS).recommendation.cost
        shared = decision.contest.lineup.mean_costs(member.known)[-1]
        assert standing.excess == pytest.approx(shared / own - 1)


@pytest.mark.parametrize("others", [2, 4, 9, 40])
@pytest.mark.parametrize(
    "costs",
    [{"miss": dict.fromkeys(CLASSES[:2], 1e4), "sizes": LISTS}, {"alarm": {"bus": 1e4}}],
    ids=["misses", "alarms"],
)
def test_one_outsider_cannot_overturn_the_rule_of_the_rest(others, costs):
    rest = [grave(swept(), miss) for miss in np.linspace(1, 1.5, others)]
    without, within = (
        decide(swept(), people, DEFAULTS) for people in (rest, [person(swept(), costs), *rest])
    )
    assert within.losers[0]
    losses = [sum(each.excess for each in one.standings(rest)) for one in (without, within)]
    assert losses[1] - losses[0] <= 0.21


def test_an_adopted_rule_is_judged_as_it_is_on_new_rows():
    people = [person(swept(), COSTS)]
    rule = decide(swept(), people, DEFAULTS).rule
    same, decayed = (
        decide(Rows(2000, seed=2, noise=noise).dataset, people, DEFAULTS, rule) for noise in (0, 4)
    )
    assert (same.advised, same.decline(swept(), rule).clearly_worse) == ("adopted", False)
    assert (decayed.advised, decayed.decline(swept(), rule).clearly_worse) == ("tailored", True)


def test_a_derived_model_that_is_deployed_is_weighed_against_the_rule():
    earlier, dataset = Rows(2000).dataset, Rows(2000, seed=2).dataset
    people = [person(dataset, COSTS | {"alarm": {"bus": 0.5}})]
    decision = decide(dataset, people, DEFAULTS, "top_1")
    assert (decision.advised, decision.challenge.gain > 0.2) == ("tailored", True)
    decline = decision.decline(earlier, "top_1")
    coverage = dataset.statistics.models[0].coverage
    assert not decline.clearly_worse
    assert decline.now.missed == pytest.approx(1000 * (1 - coverage))

    ruled_out = decide(dataset, people, replace(DEFAULTS, min_coverage=0.9), "top_1")
    assert (ruled_out.challenge, ruled_out.switch) == (None, True)


def test_an_adopted_rule_is_weighed_against_derived_models_under_the_papers_utility():
    dataset = Rows(500).dataset
    rule = decide(dataset, [grave(dataset, 1000)], DEFAULTS).rule
    decision = decide(dataset, [PaperPerson(Interval(1.5, 1.7))], DEFAULTS, rule)
    assert decision.advised.startswith("best_")


def test_the_rule_of_a_panel_with_groups_can_be_read_back():
    grouped = {"groups": {"cars": ["opel", "saab"]}, "further_group": 0.1, "sizes": LISTS}
    costs = person(swept(), grouped).known
    rounded_up = costs.grouping._replace(within_group=np.asarray(np.nextafter(1, 2)))
    pooled = KnownPerson(replace(costs, grouping=rounded_up))
    rule = Rule.from_dict(decide(swept(), [pooled], DEFAULTS).rule.to_dict())
    assert rule.costs.grouping.within_group == 1


def test_a_rule_is_refitted_with_the_groups_of_its_costs_and_not_those_of_the_options():
    people = [person(swept(), {"groups": {"cars": ["opel", "saab"]}, "further_group": 0.1})]
    rule = decide(swept(), people, replace(DEFAULTS, groups={"big": ("bus", "tram")})).rule
    assert ["opel", "saab"] in rule.fitted_with["costs"]["groups"].values()


@pytest.mark.parametrize("others", [[], [1]])
def test_a_member_whose_own_rule_is_out_of_reach_does_not_stop_the_panel(monkeypatch, others):
    dataset = Rows(500).dataset
    people = [grave(dataset, miss) for miss in (2, 3, *others)]

    def slopes_for(rule, *_):
        if rule.costs.miss.max() in (2, 3):
            raise InvalidInput("Out of reach.", "min_coverage")
        return Slopes(0, np.zeros(len(CLASSES)))

    monkeypatch.setattr("hedgemeter.elicitation.tailoring.slopes_for", slopes_for)
    decision = decide(dataset, people, replace(DEFAULTS, min_coverage=0.5))
    assert (decision.recommendation.model, len(decision.losers)) == ("tailored", len(people))


def test_a_floor_that_single_answers_cannot_meet_is_refused():
    terms = replace(DEFAULTS, min_coverage=0.99, max_set_size=1)
    with pytest.raises(InvalidInput, match="allow longer sets"):
        decide(swept(), [person(swept(), COSTS)], terms)


def test_too_few_rows_to_calibrate_leave_the_rule_unsettled():
    dataset = Rows(25).dataset
    found = decide(dataset, [person(dataset, {"sizes": LISTS})], DEFAULTS).recommendation
    assert (found.model, [doubt.code for doubt in found.doubts]) == ("tailored", ["few_rows"])


ROWS = instances(probabilities=True)
TABLE = [[each["probabilities"][name] for name in CLASSES] for each in ROWS]


@pytest.fixture
def chances(client):
    return upload(client, ROWS, classes=",".join(CLASSES))


def post(client, dataset, what, **options):
    return client.post(f"/v1/datasets/{dataset['id']}/{what}", json={"costs": COSTS, **options})


def test_the_rule_for_known_costs_keeps_to_the_limits_and_says_what_a_floor_costs(client, chances):
    assert chances["has_probabilities"]
    costs = COSTS | {"sizes": [{"size": 0, "handling": 0.3, "harm": 0}, *LISTS]}
    free, single = (
        Rule.from_dict(body(post(client, chances, "rule", costs=costs, **limits))).predict(TABLE)
        for limits in ({}, {"max_set_size": 1, "allow_empty": False})
    )
    assert set(free.sum(axis=1)) > {0, 1} > set(single.sum(axis=1)) == {1}

    ranking = body(post(client, chances, "ranking", min_coverage=0.98))
    assert (list(ranking["models"]), len(ranking["ruled_out"])) == (["tailored"], 3)
    plain = body(post(client, chances, "ranking"))["models"]["tailored"]["cost"]
    (floor,) = ranking["recommendation"]["floor_costs"]
    assert floor["excess"] == pytest.approx(ranking["models"]["tailored"]["cost"] / plain - 1)


def test_the_rule_replaces_the_derived_models_and_can_be_left_out(client, chances):
    alone = upload(client, [{**each, "predictions": {}} for each in ROWS])
    assert list(body(post(client, alone, "ranking"))["models"]) == ["tailored"]
    by_theta = body(client.get(f"/v1/datasets/{alone['id']}/ranking"))["recommendation"]
    assert by_theta["model"].startswith("best_")
    own = body(post(client, chances, "ranking", models=["bold", "wary"]))
    assert (set(own["models"]), own["recommendation"]["tailored"]) == ({"bold", "wary"}, None)


def test_a_session_and_its_group_recommend_the_rule_for_its_costs(client, chances):
    session = start(client, dataset_id=chances["id"], goal="choose_model", seed=0)
    path = f"/v1/sessions/{session['id']}/rule"
    assert "Answer the questions first" in problem(client.get(path), 409)["detail"]
    session = answer_by(client, session, COSTS)
    assert session["recommendation"]["model"] == "tailored"
    assert group(client, chances)["recommendation"] == session["recommendation"]
    own, typed = (
        Rule.from_dict(body(reply)).predict(TABLE)
        for reply in (client.get(path), post(client, chances, "rule", costs=session["costs"]))
    )
    assert (own == typed).all(axis=1).mean() > 0.98


def test_a_rule_that_cannot_be_made_is_refused_with_the_remedy(client, dataset, chances):
    assert not dataset["has_probabilities"]
    assert "probabilities" in problem(post(client, dataset, "rule"), 409)["detail"]
    for session, remedy in (
        (start(client, dataset_id=dataset["id"]), "probabilities"),
        (start(client, builder="scenario"), "probabilities"),
        (press(client, start(client, dataset_id=chances["id"], utility="paper"), "tie"), "random"),
    ):
        assert remedy in problem(client.get(f"/v1/sessions/{session['id']}/rule"), 409)["detail"]


def test_a_session_whose_floor_no_candidate_can_meet_is_refused_and_not_stored(client, chances):
    options = {"min_coverage": 0.99, "max_set_size": 1}
    refusal = problem(
        client.post("/v1/sessions", json={"dataset_id": chances["id"], **options}), 422
    )
    assert refusal["field"] == "min_coverage"
    assert body(client.get("/v1/sessions"))["sessions"] == []
