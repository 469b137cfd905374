"""The rule for some costs on a data set, and how it does on rows that did not fit it."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Bools, Floats, Sets
from hedgemeter.elicitation.data.sample import Sample
from hedgemeter.elicitation.floors import Slopes, slopes_for
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.rule import Rule
from hedgemeter.errors import Conflict

TEST_ROWS, TEST_CELLS, FEWEST_TEST_ROWS = 8, 600, 2
NO_PROBABILITIES = (
    "A rule is made from class probabilities or logits, and this data set has none. Upload the "
    "file with them. A data set that an earlier release stored must be uploaded again too."
)


class FloorPrice(NamedTuple):
    """What a floor on coverage adds to the rule's mean cost, beside the other floors."""

    label: str | None
    """None for the overall floor."""
    cost: float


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
        self._terms = terms
        self.sample = sample.at(stated.shares(terms.prevalence, classes, sample.class_counts))
        limits = terms.max_set_size, terms.allow_empty
        self._unfloored = Rule(classes, self.sample.calibration, _as_filed(costs), *limits)
        counts = np.bincount(sample.labels, minlength=len(classes))
        by_class = stated.class_floors(terms.min_class_coverage or {}, classes, counts)
        self._floors = {label: floor for label, floor in by_class.items() if floor}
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
    def floor_costs(self) -> list[FloorPrice]:
        """For the overall floor, if there is one, and then for each class's."""
        names = self._unfloored.classes
        overall = [FloorPrice(None, self._price_of(None))] if self._terms.min_coverage else []
        return overall + [FloorPrice(names[label], self._price_of(label)) for label in self._floors]

    def _price_of(self, label: int | None) -> float:
        """How much less the rule would cost without one class's floor, or the overall one."""
        sample, costs, slopes = self.sample, self._unfloored.costs, self._slopes
        binds = slopes.overall if label is None else slopes.by_class[label] > slopes.overall
        if not binds:
            return 0.0
        without = Sets.from_mask(self._mask_with(slopes.without(label)))
        saving = self.mean_costs(costs) - sample.mean(costs.of_sets(sample.labels, without))
        return max(float(saving), 0)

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
