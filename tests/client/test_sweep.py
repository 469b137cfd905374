"""From a fitted classifier to a predictor whose sets are those that people compared."""

import io
import pickle
import pickletools
import sys
import threading
from functools import partial
from itertools import product

import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from crepes import WrapClassifier
from mapie.classification import SplitConformalClassifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from hedgemeter import Client, fit_rule
from hedgemeter.client.columns import take
from hedgemeter.client.sweep import conformal, run
from hedgemeter.client.sweep.held_out import HeldOut
from hedgemeter.client.sweep.predictor import Candidates
from hedgemeter.client.sweep.run import Sweep
from hedgemeter.errors import InvalidInput, Misconfigured, NotFound
from tests.client.conftest import URL
from tests.support import programs
from tests.support.servers import KEY
from tests.support.studies import WARY

TRAINING = 300
LEVELS = [0.8, 0.95]


def synthetic(count=2300, classes=4, **shape):
    """Features and labels, of which the first `TRAINING` are for training."""
    features, labels = make_classification(
        count, 8, n_informative=6, n_classes=classes, random_state=0, **{"flip_y": 0} | shape
    )
    return features, np.array(["ash", "elm", "fir", "oak", "yew"])[labels]


def trained(classifier, features, labels):
    """The fitted classifier, and the rows that it has not seen."""
    rows = np.arange(len(labels))
    classifier.fit(take(features, rows[:TRAINING]), take(labels, rows[:TRAINING]))
    return classifier, take(features, rows[TRAINING:]), take(labels, rows[TRAINING:])


def plain(**shape):
    return trained(LogisticRegression(), *synthetic(**shape))


def with_a_frame():
    features, labels = synthetic()
    frame = pd.DataFrame(features[:, :5], columns=list("abcde"), index=np.arange(len(labels)) * 7)
    frame["site"] = pd.Categorical(np.where(features[:, 5] > 0, "north", "south"))
    encoding = make_column_transformer((OneHotEncoder(), ["site"]), remainder="passthrough")
    pipeline = make_pipeline(encoding, LogisticRegression())
    return trained(pipeline, frame, pd.Series(labels, frame.index))


def with_text():
    features, labels = synthetic()
    texts = [" ".join(f"w{at}x{round(x) + 20}" for at, x in enumerate(row)) for row in features]
    return trained(make_pipeline(CountVectorizer(), LogisticRegression()), texts, labels.tolist())


def with_ties():
    features, labels = synthetic()
    return trained(RandomForestClassifier(10, random_state=0), features.round(), labels)


def sparse_in_single_precision():
    features, labels = synthetic()
    return trained(LogisticRegression(), scipy.sparse.csr_matrix(features, dtype="f4"), labels)


def with_two_classes():
    features, labels = synthetic(classes=2)
    return trained(LogisticRegression(), features, labels == "ash")


def with_a_rare_class():
    classifier, features, labels = plain()
    rows = (labels != "oak") | (np.cumsum(labels == "oak") == 1)
    return classifier, features[rows], labels[rows]


def worse_than_chance():
    classifier, features, labels = plain(classes=2)
    return classifier, features, np.where(labels == "ash", "elm", "ash")


def with_few_rows():
    return plain(count=TRAINING + 50)


@pytest.mark.parametrize(
    "case",
    [
        plain,
        with_a_frame,
        with_text,
        with_ties,
        sparse_in_single_precision,
        with_two_classes,
        with_a_rare_class,
        worse_than_chance,
        with_few_rows,
    ],
)
def test_every_predictor_gives_its_candidates_sets_in_any_batch(api, case):
    classifier, features, labels = case()
    swept = Sweep(classifier, features, labels, levels=LEVELS)
    study = api.sweep(classifier, features, labels, levels=LEVELS)
    uploaded = api.get_dataset(study.dataset_id).models
    assert list(uploaded) == list(swept.predictions)
    assert len(uploaded) + len(study.left_out) == 11
    compared, one_row = take(features, swept.rows), take(features, swept.rows[-1:])
    for name, mask in swept.sets.items():
        predictor = pickle.loads(pickle.dumps(study.predictor(name)))
        assert np.array_equal(predictor.predict_set(compared), mask)
        assert predictor.predict(one_row) == [classifier.classes_[mask[-1]].tolist()]
        covered = (mask & (swept.labels[:, None] == classifier.classes_)).any(axis=1)
        assert uploaded[name].coverage == pytest.approx(covered.mean())
        assert uploaded[name].mean_set_size == pytest.approx(mask.sum(axis=1).mean())


class Lifted:
    """A classifier none of whose probabilities is 0."""

    def __init__(self, inner):
        self.inner, self.classes_, self.predict = inner, inner.classes_, inner.predict
        self.fit = None

    def predict_proba(self, rows):
        return (self.inner.predict_proba(rows) + 1e-6) / (1 + 1e-6 * len(self.classes_))


@pytest.mark.parametrize("case", [plain, with_ties, with_a_rare_class])
@pytest.mark.filterwarnings("ignore:.*less labels")
def test_the_sets_are_mapies_and_crepes_own(case):
    classifier, features, labels = case()
    swept = Sweep(classifier, features, labels, levels=[0.8, 0.9], seed=3)
    calibration = np.delete(features, swept.rows, axis=0), np.delete(labels, swept.rows)
    compared = features[swept.rows]
    crepes = WrapClassifier(classifier).calibrate(*calibration, class_cond=True)
    assert {"lac_80", "class_conditional_80"} <= swept.sets.keys()
    for name, (method, level, _) in swept.candidates.rules.items():
        if method == "class_conditional":
            expected = crepes.predict_set(compared, None, False, level, smoothing=False)
        elif level:
            model = Lifted(classifier) if method in ("aps", "raps") else classifier
            mapie = SplitConformalClassifier(model, level, method, random_state=3)
            expected = mapie.conformalize(*calibration).predict_set(compared)[1][:, :, 0]
        else:
            expected = classifier.predict(compared)[:, None] == classifier.classes_
        assert np.array_equal(swept.sets[name], expected), name


def test_all_five_methods_take_part_and_differ():
    swept = Sweep(*plain(classes=5))
    rules = swept.candidates.rules
    methods = {method for method, level, _ in rules.values() if level}
    assert methods == {"lac", "aps", "raps", "class_conditional", "top_k"}
    assert len({mask.tobytes() for mask in swept.sets.values()}) == len(rules)


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(),
        RandomForestClassifier(random_state=0),
        KNeighborsClassifier(),
        DecisionTreeClassifier(random_state=0),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_every_method_covers_at_its_level_although_probabilities_hold_zeros(classifier):
    classifier, features, labels = trained(classifier, *synthetic(12_300, 5, flip_y=0.05))
    rows = HeldOut.of(classifier, features, labels)
    calibration = conformal.CalibrationRows(rows.probabilities[:6000], rows.columns[:6000], seed=0)
    for (name, method), level in product(conformal.METHODS.items(), [0.8, 0.95, 0.99]):
        sets = conformal.chained(method(calibration, level))(rows.probabilities[6000:])
        coverage = sets[np.arange(6000), rows.columns[6000:]].mean()
        # Both samples add noise. RAPS calibrates on four fifths of its rows.
        standard_error = np.sqrt(level * (1 - level) * (1 / 4800 + 1 / 6000))
        assert coverage > level - 3.5 * standard_error, (name, level)


def test_a_warning_of_under_coverage_reaches_the_caller(api, caplog, monkeypatch):
    lac = conformal.METHODS["lac"]
    monkeypatch.setitem(conformal.METHODS, "lac", lambda rows, level: lac(rows, 0.7))
    api.sweep(*plain(), methods=["lac"], levels=[0.99])
    assert "'lac_99' covers" in caplog.text


def test_a_tuned_threshold_is_a_candidate(api):
    tuned = TunedThresholdClassifierCV(LogisticRegression(), scoring="balanced_accuracy", cv=3)
    classifier, features, labels = trained(tuned, *synthetic(classes=2, weights=[0.85]))
    study = api.sweep(classifier, features, labels, methods=["lac"])
    assert list(api.get_dataset(study.dataset_id).models)[:2] == ["precise", "own_predict"]
    predictor = pickle.loads(pickle.dumps(study.predictor("own_predict")))
    assert predictor.predict(features) == classifier.predict(features)[:, None].tolist()
    assert predictor.predict(features) != study.predictor("precise").predict(features)


def test_what_is_left_out_has_a_reason():
    assert "two classes" in Sweep(*with_two_classes()).left_out["aps_90"]
    few = Sweep(*with_few_rows()).left_out
    assert "too few" in few["lac_99"]
    assert "every class" in few["class_conditional_99"]


def test_the_split_halves_each_class_until_calibration_has_enough():
    def split(columns):
        return HeldOut.of(np.ones((len(columns), 3)), None, columns, range(3)).split(seed=0)

    columns = np.repeat([0, 1, 2], [1, 7, 500])
    calibrating, compared = split(columns)
    assert sorted([*calibrating, *compared]) == list(range(508))
    assert np.abs(np.bincount(columns[calibrating]) - [0.5, 3.5, 250]).max() <= 0.5
    columns = np.repeat([0, 1, 2], [1000, 9000, 90_000])
    assert np.abs(np.bincount(columns[split(columns)[0]]) - [200, 1800, 18_000]).max() <= 1


def shown(api, study):
    row = api.preview_study(study.id).instances[0]
    return row.id, bytes(row.display).decode()


def test_people_see_the_features_of_the_right_row(api):
    classifier, frame, labels = with_a_frame()
    id, display = shown(api, api.sweep(classifier, frame, labels))
    assert f'"site":"{frame.site[int(id)]}"' in display
    assert f'"a":{float(frame.a[int(id)])!r}' in display
    classifier, texts, labels = with_text()
    id, display = shown(api, api.sweep(classifier, texts, labels))
    assert display == f'{{"text":"{texts[int(id)]}"}}'
    notes = {"note": [f"case {number}" for number in range(len(texts))]}
    id, display = shown(api, api.sweep(classifier, texts, labels, display=notes))
    assert display == f'{{"fields":{{"note":"case {id}"}}}}'
    assert shown(api, api.sweep(classifier, texts, labels, display=False))[1] == "{}"


def test_the_winner_is_there_later_and_training_again_does_not_change_it(api, answer, transport):
    features, labels = synthetic()
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows * 2), LogisticRegression())
    classifier, features, labels = trained(pipeline, features, labels)
    swept = Sweep(classifier, features, labels)
    study = api.sweep(classifier, features, labels, name="Trees")
    classifier.fit(features, labels[::-1])
    answer(study, WARY)
    later = Client(URL, KEY, transport=transport, data_dir=api.data_dir).resume("Trees")
    assert later.predictor().name == later.result().model != "precise"
    sets = later.predictor("lac_90").predict_set(features[swept.rows])
    assert np.array_equal(sets, swept.sets["lac_90"])
    later.delete()
    assert not list(api.data_dir.glob("sweeps/*"))


WITHOUT_HEDGEMETER = """
import pickle, sys
sys.modules.update(dict.fromkeys(["hedgemeter", "marshmallow", "msgspec"]))
predictor, rows = (pickle.load(open(path, "rb")) for path in sys.argv[1:])
print(predictor.predict(rows))
"""


@pytest.mark.parametrize("name", ["lac_90", "tailored"])
def test_a_predictor_with_a_lambda_serves_without_hedgemeter(api, answer, tmp_path, name):
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows * 2), LogisticRegression())
    classifier, features, labels = trained(pipeline, *synthetic())
    study = api.sweep(classifier, features, labels, methods=["lac"])
    if name == "tailored":
        answer(study, WARY)
    predictor, paths = study.predictor(name), [tmp_path / "predictor", tmp_path / "rows"]
    predictor.save(paths[0])
    paths[1].write_bytes(pickle.dumps(features))
    printed = programs.run(sys.executable, "-c", WITHOUT_HEDGEMETER, *paths)
    assert printed == f"{predictor.predict(features)}\n"


def test_a_saved_rule_needs_only_numpy_and_can_be_pickled_again(tmp_path):
    classifier, features, labels = plain()
    scores, classes = classifier.predict_proba(features), classifier.classes_
    costs = {"alarm": {"oak": 0.3}, "sizes": [{"size": 2, "handling": 0.2}]}
    rule = fit_rule(labels, scores, costs=costs, classes=classes, min_coverage=0.9)
    Candidates(None, 0, {}, classes).tailored(rule).save(path := tmp_path / "predictor")
    script = f"""
import pickle, sys
sys.modules.update(dict.fromkeys(["hedgemeter", "cloudpickle", "msgspec", "sklearn", "scipy"]))
predictor = pickle.loads(pickle.dumps(pickle.load(open(sys.argv[1], "rb"))))
print(predictor.predict({scores[:50].tolist()}))
"""
    assert programs.run(sys.executable, "-c", script, path) == f"{rule.predict_sets(scores[:50])}\n"


def test_a_saved_conformal_predictor_holds_no_code_of_this_package_and_no_row(api, tmp_path):
    classifier, features, labels = plain()
    study = api.sweep(classifier, features, labels)
    for name in api.get_dataset(study.dataset_id).models:
        study.predictor(name).save(path := tmp_path / "predictor.pickle")
        texts = {text for _, text, _ in pickletools.genops(path.read_bytes()) if type(text) is str}
        assert not [text for text in texts if text.startswith(("hedgemeter", "cloudpickle"))]
        assert not any(row.tobytes() in path.read_bytes() for row in features[:100])
    joblib.dump(predictor := study.predictor("lac_90"), file := io.BytesIO())
    loaded = joblib.load(io.BytesIO(file.getvalue()))
    with sklearn.config_context(transform_output="pandas"):
        assert loaded.predict(features) == predictor.predict(features)
    assert (loaded.name, loaded.level) == ("lac_90", 0.9)


def test_the_winner_can_be_calibrated_on_fresh_rows(api):
    classifier, features, labels = plain()
    study = api.sweep(classifier, features[:1000], labels[:1000])
    fresh = features[1000:], labels[1000:]
    mapie = SplitConformalClassifier(classifier, 0.9).conformalize(*fresh)
    again = study.predictor("lac_90", calibration=fresh).predict_set(features)
    assert np.array_equal(again, mapie.predict_set(features)[1][:, :, 0])
    assert not np.array_equal(again, study.predictor("lac_90").predict_set(features))
    with pytest.raises(InvalidInput, match="too few"):
        study.predictor("lac_90", calibration=(features[:5], labels[:5]))


def test_bad_input_gets_advice_and_stores_nothing(api, monkeypatch):
    classifier, features, labels = plain()
    _, frame, series = with_a_frame()
    locked = plain()[0]
    locked.lock = threading.Lock()
    for arguments, options, advice in [
        ((LogisticRegression(), features, labels), {}, "Fit it first"),
        ((LinearSVC().fit(features, labels), features, labels), {}, "CalibratedClassifierCV"),
        ((classifier, features, np.char.upper(labels)), {}, "not among the classifier's"),
        ((classifier, features, labels[1:]), {}, "1,999"),
        ((classifier, frame, series[::-1]), {}, "different indexes"),
        ((classifier, features[:1], labels[:1]), {}, "Hold out more"),
        ((classifier, features), {}, "labels="),
        ((classifier, features, labels), {"logits": True}, "in its place"),
        ((classifier.decision_function(features), None, labels), {}, "logits=True"),
        ((classifier.predict_proba(features)[:, :3], None, labels), {}, "classes="),
        ((classifier.predict_proba(features)[:, 0], None, labels), {}, "predict_proba"),
        ((classifier, features, labels), {"display": ["one"]}, "1 rows"),
        ((classifier, features, labels), {"levels": [95]}, "between 0 and 1"),
        ((classifier, features, labels), {"levels": np.linspace(0.5, 0.9, 7)}, "35 candidates"),
        ((classifier, features, labels), {"methods": ["mondrian"]}, "class_conditional"),
        ((classifier, features, labels), {"options": {"goal": "win"}}, "goal"),
        ((locked, features, labels), {}, "cannot be pickled"),
    ]:
        with pytest.raises(InvalidInput, match=advice):
            api.sweep(*arguments, **options)
    assert not [*api.list_datasets(), *api.data_dir.glob("sweeps/*")]
    monkeypatch.setattr(run, "EXTRA", ["not_installed"])
    with pytest.raises(Misconfigured, match="pip install not_installed"):
        api.sweep(classifier, features, labels, methods=["lac"])


def test_a_sweep_that_an_earlier_release_kept_still_gives_predictors(api, study):
    classifier, features, _ = plain()
    steps = [partial(np.argmax, axis=1), partial(np.take, np.eye(4, dtype=bool), axis=0)]
    kept = {"classifier": classifier, "seed": 0, "rules": {"precise": ("precise", None, steps)}}
    (path := api.data_dir / "sweeps" / f"{study.dataset_id}.pickle").parent.mkdir(parents=True)
    path.write_bytes(pickle.dumps(kept))
    sets = study.predictor("precise").predict(features)
    assert sets == classifier.predict(features)[:, None].tolist()


def test_a_predictor_that_is_not_there(api, study):
    with pytest.raises(NotFound, match="copy that file"):
        study.predictor("wary")
    with pytest.raises(NotFound, match=r"no 'mondrian_90'.*lac_90"):
        api.sweep(*plain()).predictor("mondrian_90")
