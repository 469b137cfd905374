"""The rule for some costs on a data set, and how it does on rows that did not fit it."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs, class_indices, excess
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Bools, Floats, Sets
from hedgemeter.elicitation.data.sample import Sample
from hedgemeter.elicitation.floors import Slopes, slopes_for
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.rule import Rule
from hedgemeter.errors import Conflict, InvalidInput

TEST_ROWS, TEST_CELLS, FEWEST_TEST_ROWS = 8, 600, 2
NO_PROBABILITIES = (
    "A rule is made from class probabilities or logits, and this data set has none. Upload the "
    "file with them. A data set that an earlier release stored must be uploaded again too."
)


class FloorEffect(NamedTuple):
    """What a floor on coverage does to the rule. The overall one has no label."""

    label: str | None
    floor: float
    coverage_without: float
    cost: float
    """What it adds to the mean cost, beside the other floors."""
    excess: float
    """That, as a share of the mean cost without it."""


def tailor(dataset: Dataset, costs: Costs, terms: Options) -> "Tailored":
    """The rule of least expected cost within the terms' limits, floors and prevalence.

    Raises `Conflict` without probabilities, and `InvalidInput` for terms that cannot be met.
    """
    if dataset.sample is None:
        raise Conflict(NO_PROBABILITIES)
    return Tailored(dataset.classes, dataset.sample, costs, terms)


class Tailored:
    """A rule with its sets on the sample. Each row has the calibration that did not see it."""

    def __init__(self, classes: tuple[str, ...], sample: Sample, costs: Costs, terms: Options):
        self._terms, self._own_weights = terms, sample.weights
        self.sample = sample.at(stated.shares(terms.prevalence, classes, sample.class_counts))
        limits = terms.max_set_size, terms.allow_empty
        self._unfloored = Rule(classes, self.sample.calibration, _as_filed(costs), *limits)
        self._floors = _class_floors(terms, classes, sample)
        self._slopes = Slopes(0, np.zeros(len(classes)))
        if terms.min_coverage or self._floors:
            floors = terms.min_coverage, self._floors
            self._slopes = slopes_for(self._unfloored, self.sample, sample.weights, *floors)

    @cached_property
    def mask(self) -> Bools:
        """(n, K) The held-out sets."""
        return self._mask_with(self._slopes)

    @cached_property
    def sets(self) -> Sets:
        return Sets.from_mask(self.mask)

    def mean_costs(self, costs: Costs) -> Floats:
        """(...) What a row costs on average with the rule, for one person or for each draw."""
        return self.sample.mean(costs.of_sets(self.sample.labels, self.sets))

    @cached_property
    def rule(self) -> Rule:
        rule = self._rule_with(self._slopes)
        return replace(rule, test_rows=self._test_rows(), fitted_with=self._arguments())

    @cached_property
    def floor_costs(self) -> list[FloorEffect]:
        """For the overall floor, if there is one, and then for each class's."""
        overall = [(None, self._terms.min_coverage)] if self._terms.min_coverage else []
        return [self._floor_cost(*each) for each in [*overall, *self._floors.items()]]

    def _floor_cost(self, label: int | None, floor: float) -> FloorEffect:
        sample, costs, slopes = self.sample, self._unfloored.costs, self._slopes
        binds = slopes.overall if label is None else slopes.by_class[label] > slopes.overall
        mask = self._mask_with(slopes.without(label)) if binds else self.mask
        weights = sample.weights if label is None else self._own_weights * (sample.labels == label)
        coverage = np.average(mask[np.arange(len(mask)), sample.labels], weights=weights)
        held = without = float(self.mean_costs(costs))
        if binds:
            without = min(
                float(sample.mean(costs.of_sets(sample.labels, Sets.from_mask(mask)))), held
            )
        name = None if label is None else self._unfloored.classes[label]
        more = float(excess(np.array([held, without]))[0])
        return FloorEffect(name, floor, float(coverage), held - without, more)

    def _rule_with(self, slopes: Slopes) -> Rule:
        return replace(self._unfloored, rewards=slopes.rewards(self._unfloored))

    def _mask_with(self, slopes: Slopes) -> Bools:
        return self._rule_with(slopes).sets_of_calibrated(self.sample.probabilities)

    def _test_rows(self) -> list[list[float]]:
        """Rows of the sample, first one for each size of set, and then one that is truncated."""
        raw = self.sample.raw
        most = max(min(TEST_ROWS, TEST_CELLS // raw.shape[1]), FEWEST_TEST_ROWS)
        _, of_sizes = np.unique(self.sets.sizes, return_index=True)
        _, of_labels = np.unique(self.sample.labels, return_index=True)
        rows = list(dict.fromkeys([*of_sizes, *of_labels]))[: most - 1]
        truncated = [0.6] + [0.0] * (raw.shape[1] - 1) if raw.shape[1] > 1 else [1.0]
        return [*([float(f"{each:.7g}") for each in raw[row]] for row in rows), truncated]

    def _arguments(self) -> dict[str, Any]:
        terms, rule = self._terms, self._unfloored
        names = "prevalence", "max_set_size", "allow_empty", "min_coverage", "min_class_coverage"
        costs = msgspec.json.encode(stated.written(rule.costs, rule.classes, terms.groups))
        return {"costs": msgspec.json.decode(costs)} | {
            name: getattr(terms, name) for name in names
        }


def _as_filed(costs: Costs) -> Costs:
    """The costs as a rule's file keeps them: in float64, and with no order that goes unused."""
    costs = costs.scaled(np.float64(1))
    triage = costs.triage if costs.triage and costs.triage.acts else None
    if grouping := costs.grouping:
        # A panel's mean share can be rounded to just over 1, which no file may have.
        within_group = np.asarray(grouping.within_group.clip(max=1), dtype=float)
        grouping = grouping._replace(within_group=within_group)
    return replace(costs, harm=costs.harm.astype(float), grouping=grouping, triage=triage)


def _class_floors(terms: Options, classes: tuple[str, ...], sample: Sample) -> dict[int, float]:
    field, floors = "min_class_coverage", terms.min_class_coverage or {}
    by_label = dict(zip(class_indices(floors, classes, field), floors.values(), strict=True))
    for label in set(by_label).difference(sample.labels.tolist() if by_label else ()):
        raise InvalidInput(
            f"No instance is of the class {classes[label]!r}, so its coverage is unknown. "
            "Leave it out, or upload a test set that has some.",
            field,
        )
    return {label: floor for label, floor in by_label.items() if floor}
