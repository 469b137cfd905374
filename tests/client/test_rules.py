"""The tailored rule through the client: from a sweep to a decision, and on to a retrained model."""

import pickle
import sys
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from hedgemeter import Rule, fit_rule
from hedgemeter.client.sweep import run
from hedgemeter.errors import Conflict, InvalidInput
from tests.client.test_sweep import plain, synthetic
from tests.support import programs
from tests.support.studies import PRECISE, person

QUICKLY = {"methods": ["lac"], "levels": [0.8, 0.95], "options": {"seed": 1}}
MINDS_OAKS = person(0.15, oak=8)


def mean_cost(who, labels, sets):
    return np.mean(list(map(who.cost, labels, sets)))


def test_the_five_lines_give_a_rule_that_beats_the_sweep_on_fresh_rows(api, answer):
    classifier, features, labels = plain(count=8300)
    study = api.sweep(classifier, features[:3000], labels[:3000], **QUICKLY)
    answer(study, MINDS_OAKS)
    assert "usual 95%" in str(study.wait())
    predictor, fresh = study.predictor(), (features[3000:], labels[3000:])
    assert predictor.name == "tailored"
    assert predictor.predict(fresh[0]) == study.rule().predict_sets(
        classifier.predict_proba(fresh[0])
    )
    costs = {
        name: mean_cost(MINDS_OAKS, fresh[1], study.predictor(name).predict(fresh[0]))
        for name in ("tailored", "precise", "lac_80", "lac_95")
    }
    assert min(costs, key=costs.get) == "tailored"
    rule = fit_rule(
        fresh[1],
        classifier.predict_proba(fresh[0]),
        classes=classifier.classes_,
        **study.rule().fitted_with,
    )
    again = study.predictor(calibration=fresh).predict(features)
    assert (
        again
        == rule.predict_sets(classifier.predict_proba(features))
        != predictor.predict(features)
    )


def test_numbered_classes_and_limits_reach_the_rule(api, answer):
    classifier, features, names = plain()
    labels = 10 * np.unique(names, return_inverse=True)[1] + 5
    classifier.fit(features[:300], labels[:300])
    limits = {"order": classifier.classes_, "max_set_size": 2, "allow_empty": False}
    limits |= {"prevalence": pd.Series([0.4, 0.3, 0.2, 0.1], classifier.classes_)}
    study = api.sweep(classifier, features[300:], labels[300:], **limits, **QUICKLY)
    options = study.status().options
    assert (options.order, options.prevalence["35"], options.seed) == (
        ("5", "15", "25", "35"),
        0.1,
        1,
    )
    answer(study, person(0.05))
    sets = study.predictor("tailored").predict(features)
    assert set(map(len, sets)) == {1, 2}
    assert {name for each in sets for name in each} == {5, 15, 25, 35}


@pytest.mark.parametrize("kind", ["probabilities", "logits", "a frame"])
def test_scores_stand_in_for_a_classifier(api, answer, kind):
    classifier, features, labels = plain()
    backwards = classifier.classes_[::-1]
    scores, stated = classifier.predict_proba(features)[:, ::-1], {"classes": backwards}
    if kind == "logits":
        scores, stated["logits"] = classifier.decision_function(features)[:, ::-1], True
    elif kind == "a frame":
        scores, stated = pd.DataFrame(scores, columns=backwards), {}
        with pytest.raises(InvalidInput, match="by position"):
            api.sweep(scores, labels=labels, classes=classifier.classes_)
    else:
        with pytest.raises(InvalidInput, match="classes="):
            api.sweep(scores, labels=labels)
    study = api.sweep(scores, labels=labels, **stated, **QUICKLY)
    twin = api.sweep(classifier, features, labels, **QUICKLY)
    answer(study, MINDS_OAKS)
    by_scores = pickle.loads(pickle.dumps(study.predictor("tailored"))).predict_set(scores)
    by_features = study.rule().predict(classifier.predict_proba(features), classes=backwards[::-1])
    assert np.array_equal(by_scores[:, ::-1], by_features)
    for name in ("precise", "lac_95"):
        own = study.predictor(name).predict_set(scores)[:, ::-1]
        assert (own == twin.predictor(name).predict_set(features)).mean() > 0.95


def test_a_sweep_of_scores_loads_neither_scikit_learn_nor_mapie():
    script = """
import sys
from random import Random
sys.modules.update(dict.fromkeys(["sklearn", "mapie", "crepes"]))
from hedgemeter.client.sweep.run import Sweep
swept = Sweep([[0.9, 0.1], [0.2, 0.8], [0.6, 0.4]], None, ["a", "b", "a"])
print(len(swept.details["probabilities"]), swept.left_out)
"""
    printed = programs.run(sys.executable, "-c", script)
    assert printed.startswith("3 ")
    assert "pip install crepes mapie" in printed


def test_without_the_extra_every_row_goes_to_the_rule(api, answer, monkeypatch):
    monkeypatch.setattr(run, "EXTRA", ["not_installed"])
    classifier, features, labels = plain()
    study = api.sweep(classifier, features, labels)
    dataset = api.get_dataset(study.dataset_id)
    assert dataset.size == len(labels)
    assert all(model.derived for model in dataset.models.values())
    answer(study, MINDS_OAKS)
    assert study.predictor().name == "tailored"
    assert study.misses().header[2] == "Missed by tailored"


def test_later_answers_do_not_change_what_was_adopted(api, answer, tmp_path):
    classifier, features, labels = plain()
    study = api.sweep(classifier, features, labels, **QUICKLY)
    with pytest.raises(Conflict):
        study.adopt()
    answer(study, MINDS_OAKS)
    chosen = study.predictor().predict(features)
    decision = study.adopt("For May.", model="tailored")
    for name in ("late 1", "late 2", "late 3"):
        take_part(api, study, name, PRECISE)
    assert study.predictor().predict(features) == chosen
    assert study.predictor(study.result().model).predict(features) != chosen
    assert study.rule().to_dict() != study.rule(adopted=False).to_dict()
    assert "advice differs" in study._repr_html_()
    assert [(each.id, each.note) for each in study.decisions()] == [(decision.id, "For May.")]
    assert "adopted" in [each.kind for each in study.history()]
    study.rule().save(tmp_path / "rule.json")
    assert (
        Rule.load(tmp_path / "rule.json").predict_sets(classifier.predict_proba(features)) == chosen
    )


def test_an_adopted_conformal_method_stays_the_predictor(api, answer):
    options = {"seed": 1, "models": ["precise", "lac_95"]}
    study = api.sweep(*plain(), **QUICKLY | {"options": options})
    answer(study, person(0.03))
    study.adopt()
    for name in ("late 1", "late 2"):
        take_part(api, study, name, PRECISE)
    assert (study.result().model, study.predictor().name) == ("precise", "lac_95")


def take_part(api, study, name, who):
    session = api.join_study(study.id, name)
    while question := session.question:
        sides = ([getattr(row, key) for row in question.instances] for key in ("label", "a", "b"))
        session = api.answer_question(session.id, question.id, who.choose(*sides, Random(0)))


def test_a_recheck_refits_the_rule_from_the_stored_answers(api, answer):
    features, labels = synthetic(5000)
    first = LogisticRegression().fit(features[:100], labels[:100])
    better = RandomForestClassifier(30, random_state=0).fit(features[:2000], labels[:2000])
    study = api.sweep(first, features[2000:3500], labels[2000:3500], **QUICKLY)
    answer(study, MINDS_OAKS, MINDS_OAKS)
    study.adopt()
    rows, truth = fresh = features[3500:], labels[3500:]
    old_sets = study.predictor().predict(rows)

    result, kept = study.recheck(first, *fresh, methods=[], adopt=True)
    assert (result.switch, result.degraded, kept.predict(rows)) == (False, False, old_sets)
    result, new = study.recheck(better, *fresh, methods=[])
    assert (result.switch, new.name) == (True, "tailored")
    assert mean_cost(MINDS_OAKS, truth, new.predict(rows)) < mean_cost(MINDS_OAKS, truth, old_sets)
    assert study.predictor().predict(rows) == old_sets

    study.recheck(better, *fresh, methods=[], adopt=True)
    assert study.predictor().predict(rows) == new.predict(rows)
    assert len(study.decisions()) == 2
    study.delete()
    assert not [*api.list_datasets(), *api.data_dir.glob("sweeps/*")]


def test_a_recheck_notices_that_the_deployed_predictor_has_got_worse(api, answer):
    classifier, features, labels = plain(count=4300)
    study = api.sweep(classifier, features[:2000], labels[:2000], **QUICKLY)
    answer(study, MINDS_OAKS)
    study.adopt()
    frozen = features[2000:] * [0, 0, 0, 0, 0, 1, 1, 1]
    assert study.recheck(classifier, frozen, labels[2000:], methods=[])[0].degraded


def test_a_recheck_of_scores_needs_the_deployed_sets(api, answer):
    classifier, features, labels = plain()
    old = classifier.predict_proba(features)
    study = api.sweep(old, labels=labels, **QUICKLY)
    answer(study, MINDS_OAKS)
    new = classifier.fit(features, labels).predict_proba(features)
    with pytest.raises(InvalidInput, match=r"deployed=predictor\.predict"):
        study.recheck(new, labels=labels)
    result, predictor = study.recheck(new, labels=labels, deployed=[["ash"]] * len(old), methods=[])
    assert (result.switch, predictor.name) == (True, "tailored")
