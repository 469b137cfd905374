"""The rows that are kept of a file with probabilities, and how well they stand for it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data import sampling
from hedgemeter.elicitation.data.predictions import Chunk, Sets
from hedgemeter.elicitation.data.priorities import priorities_of
from hedgemeter.elicitation.data.sample import Sample
from hedgemeter.elicitation.data.summary import summarise
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.tailoring import Tailored
from hedgemeter.store.formats.codec import Codec
from tests.rules.support import Streamed, classified, covered, names
from tests.support.materials import material

COSTS = Costs.paper(1.6, 10)
FILES = 20


def sampled(labels, probabilities, kept_rows=sampling.KEPT_ROWS):
    sampler, classes = sampling.RowSampler(kept_rows=kept_rows), probabilities.shape[1]
    chunk = Chunk(names(classes), labels, {}, probabilities)
    sampler.add(chunk, probabilities.argmax(axis=1) != labels, priorities_of(range(len(labels))))
    return sampler.finish(np.arange(classes))


@cache
def large_files():
    """The samples of several files from one classifier, and many fresh rows of it."""
    samples = [sampled(*classified(20_000, 10, seed)[:2]) for seed in range(FILES)]
    return samples, classified(200_000, 10, FILES)[:2]


def rule_of(sample, **floors):
    return Tailored(tuple(names(10)), sample, COSTS, replace(DEFAULTS, **floors)).rule


def row_costs(labels, probabilities):
    return COSTS.of_sets(labels, Sets.from_mask(probabilities > 0.2))


def test_the_sample_keeps_rare_classes_and_does_not_depend_on_chunking():
    labels, probabilities, _ = classified(60_000, 3, shares=[0.9, 0.098, 0.002])
    kept, other = (summarise(Streamed(labels, probabilities, n))[0].sample for n in (9000, 25_000))
    assert (kept.raw == other.raw).all()
    assert len(kept.labels) == sampling.KEPT_ROWS
    assert (kept.labels == 2).sum() == (labels == 2).sum()
    assert np.bincount(kept.labels, kept.weights) == pytest.approx(np.bincount(labels))
    assert (kept.sets[1].members == Sets.from_mask(kept.raw > 0.02).members).all()
    assert kept.mean(kept.raw.argmax(axis=1) == kept.labels) == pytest.approx(
        np.mean(probabilities.argmax(axis=1) == labels), abs=0.003
    )


def test_a_sample_that_is_not_stored_keeps_its_extra_rows_of_rare_classes(monkeypatch):
    monkeypatch.setattr(sampling, "UNSTORED", sampling.Bound(3000, 100_000))
    labels, probabilities, _ = classified(30_000, 3, shares=[0.9, 0.085, 0.015])
    kept = sampling.sample_of(names(3), labels, probabilities)
    assert len(kept.labels) > 3000
    assert (kept.labels == 2).sum() == (labels == 2).sum()


def test_long_sets_shorten_the_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_MEMBERS", 3000)
    kept = summarise(Streamed(*classified(9000, 12, sharpness=0.5)[:2]))[0].sample
    assert 2500 < sum(len(each.members) for each in kept.sets) < 3500
    assert kept.weights.sum() == pytest.approx(9000)


def test_classes_that_are_met_late_keep_their_columns():
    rows = [{"label": "z", "probabilities": {"z": 0.9, "m": 0.1}}] * 9000
    rows += [{"label": "a", "probabilities": {"a": 0.7, "z": 0.3}}] * 5
    rows += [{"label": "m", "probabilities": {"m": 1}}]
    dataset = material(rows).dataset
    by_label = dict(zip(dataset.sample.labels.tolist(), dataset.sample.raw, strict=True))
    found = {
        dataset.classes[label]: {
            c: round(float(p), 3) for c, p in zip(dataset.classes, raw, strict=True) if p
        }
        for label, raw in by_label.items()
    }
    assert found == {each["label"]: each["probabilities"] for each in rows}


@given(st.integers(1, 400), st.integers(2, 12), st.integers(1, 300), st.integers(0, 99))
def test_the_runs_cover_every_row_of_a_stratum_that_has_room(rows, classes, most, seed):
    labels, probabilities, _ = classified(rows, classes, seed, sharpness=1.5)
    kept = sampled(labels, probabilities.round(1), most)
    assert len(kept.labels) == min(rows, most)
    assert kept.weights.sum() == pytest.approx(rows)
    if most >= 2 * classes:
        assert kept.weights == pytest.approx(kept.run_lengths)
        assert np.bincount(kept.labels, kept.weights) == pytest.approx(np.bincount(labels))


def test_the_hardest_row_of_each_class_is_kept_by_its_calibrated_probability():
    labels, probabilities, _ = classified(8000, 3, tilt=6, sharpness=1)
    kept = sampled(labels, probabilities, 100)
    every = kept.calibration(probabilities)
    for label in range(3):
        own = kept.calibration(kept.raw[kept.labels == label])[:, label]
        assert own.min() == pytest.approx(every[labels == label, label].min(), rel=1e-4)


def test_a_file_that_fits_is_kept_whole_with_the_plain_standard_error():
    labels, probabilities, _ = classified(sampling.KEPT_ROWS, 10)
    kept, every = sampled(labels, probabilities), row_costs(labels, probabilities)
    values = row_costs(kept.labels, kept.raw)
    assert kept.mean(values) == pytest.approx(every.mean())
    assert kept.standard_error(values) == pytest.approx(every.std(ddof=1) / len(every) ** 0.5)


def test_a_thinned_sample_is_worth_many_more_rows_and_does_not_overstate_it():
    samples, fresh = large_files()
    every, values = row_costs(*fresh), [row_costs(each.labels, each.raw) for each in samples]
    means = np.array([each.mean(own) for each, own in zip(samples, values, strict=True)])
    stated = np.mean([each.standard_error(own) for each, own in zip(samples, values, strict=True)])
    error = np.sqrt(np.mean(np.square(means - every.mean())))
    assert error < stated < every.std() / (5 * sampling.KEPT_ROWS) ** 0.5


def test_the_standard_error_counts_what_differs_within_a_run():
    kept = large_files()[0][0]
    noise = np.random.default_rng(0).normal(size=(2000, len(kept.labels)))
    assert kept.standard_error(noise).mean() == pytest.approx(kept.mean(noise).std(), rel=0.06)


@pytest.mark.parametrize(("floor", "label"), [(0.97, None), (0.999, None), (0.95, 1), (0.996, 1)])
def test_a_floor_holds_on_a_thinned_sample_with_little_to_spare(floor, label):
    """A random 2,000 rows could promise 99.6% of one class in ten only by always listing it."""
    samples, (labels, probabilities) = large_files()
    floors = {"min_coverage": floor} if label is None else {"min_class_coverage": {"1": floor}}
    rows = slice(50_000) if label is None else labels == label
    rules = (rule_of(each, **floors) for each in samples)
    missed = [1 - covered(rule.predict(probabilities[rows]), labels[rows]).mean() for rule in rules]
    assert (1 - floor) / 3 < np.mean(missed) < 1 - floor


def test_a_thinned_sample_is_stored_with_its_runs():
    kept, codec = large_files()[0][0], Codec(sample=Sample)
    assert kept.run_lengths.max() > 1
    assert (codec.decode(codec.encode(kept)).run_lengths == kept.run_lengths).all()


def test_a_floor_that_every_row_meets_changes_nothing_on_a_thinned_sample():
    kept = sampled(*classified(20_000, 10, sharpness=9)[:2])
    assert rule_of(kept, min_class_coverage=dict.fromkeys(names(10), 0.995)).rewards is None
