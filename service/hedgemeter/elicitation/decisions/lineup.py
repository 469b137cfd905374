"""Models and rules side by side on one data set: what each costs, and how sure that is.

A model is scored on every row. A rule is scored on the data set's sample of probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.costs import Costs, Ledger
from hedgemeter.elicitation.data.dataset import Dataset, Model
from hedgemeter.elicitation.data.predictions import Floats, Sets
from hedgemeter.elicitation.data.sample import Sample
from hedgemeter.elicitation.decisions.contenders import Terms, prevalence
from hedgemeter.elicitation.paper.utility import lines
from hedgemeter.schemas.decisions import PlainCounts

CASES = 1000
NO_INDEX = -1
HARD_ROW_POWER = 0.25
"""A model that names a share f of the wrong classes is taken to catch a hard row with chance f to
this power. That is the ROC curve of a mediocre classifier, with an area of 0.8."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model or a rule, with its figures at the terms' prevalence."""

    model: Model
    per_thousand: PlainCounts
    missed: Floats | None
    """(K,) How many rows of each class it misses. None in stored format 1."""
    sets: Sets | None = None
    """A rule's sets on the sample."""

    @property
    def name(self) -> str:
        return self.model.name


class Gaps(NamedTuple):
    """(M,) How much more each candidate costs than one of them, paired over the rows."""

    differences: Floats
    standard_errors: Floats


@dataclass(frozen=True, eq=False)
class Lineup:
    """M candidates on a data set: first models, and then any rules."""

    dataset: Dataset
    terms: Terms
    shares: Floats | None
    """(K,) The terms' prevalence."""
    candidates: tuple[Candidate, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, terms: Terms, models: Sequence[Model]) -> "Lineup":
        """The lineup of models whose figures are already at the terms' prevalence."""
        lineup = cls(dataset, terms, prevalence(dataset, terms))
        return lineup.plus(*map(lineup.scored, models))

    def plus(self, *more: Candidate) -> "Lineup":
        return replace(self, candidates=(*self.candidates, *more))

    def only(self, *candidates: Candidate) -> "Lineup":
        return replace(self, candidates=candidates)

    @cached_property
    def names(self) -> list[str]:
        return [candidate.name for candidate in self.candidates]

    @cached_property
    def indices(self) -> list[int]:
        """The data set's index of each candidate that is a model, and not a rule."""
        return [each.model.index for each in self.candidates if each.sets is None]

    @cached_property
    def rules(self) -> list[Sets]:
        return [each.sets for each in self.candidates if each.sets is not None]

    @cached_property
    def sample(self) -> Sample:
        """The data set's sample, weighted by the terms' prevalence."""
        assert self.dataset.sample
        return self.dataset.sample.at(self.shares)

    def scored(self, model: Model) -> Candidate:
        """A model as a candidate."""
        rows, cells = self.dataset.statistics.size, self.dataset.cells
        if cells is None:
            missed, empty = round((1 - model.coverage) * rows), model.empty_sets
            figures = missed * CASES / rows, None, empty * CASES / rows, model.mean_set_size
            return Candidate(model, PlainCounts(model.name, *figures), None)
        missed_rows = cells.missed_by_class[model.index].astype(float)
        sizes = self._size_counts[model.index]
        counts = _plain_counts(model, float(missed_rows @ self._class_weights), sizes)
        return Candidate(model, counts, missed_rows)

    def applied(self, name: str, sets: Sets) -> Candidate:
        """A rule as a candidate, from its sets on the sample."""
        assert self.dataset.sample
        labels, weights = self.sample.labels, self.sample.weights
        held, shares = sets.hold(labels), weights / weights.sum()
        intercept, slope = (float(part @ shares) for part in lines(sets.sizes * held))
        rows = self.dataset.sample.weights
        model = Model(
            index=NO_INDEX,
            name=name,
            derived=True,
            coverage=float(held @ shares),
            mean_set_size=float(sets.sizes @ shares),
            empty_sets=round(float(rows @ (sets.sizes == 0))),
            large_sets=0,
            intercept=intercept,
            slope=slope,
        )
        size_counts = np.bincount(sets.sizes, weights).astype(float)
        missed = np.bincount(labels, rows * ~held, len(self.dataset.classes)).astype(float)
        counts = _plain_counts(model, float(weights @ ~held), size_counts)
        return Candidate(model, counts, missed, sets)

    def by_class(self, candidate: Candidate) -> Floats:
        """(4, K) Totals over each class's rows: misses, lists, empty sets and set sizes."""
        if candidate.sets and (sample := self.dataset.sample):
            labels, sizes, rows = sample.labels, candidate.sets.sizes, sample.weights
        else:
            cells, index = self.dataset.require_cells("dataset_id"), candidate.model.index
            own = (part.select(part.models == index) for part in (cells.missed, cells.held))
            _, labels, sizes, rows = map(np.concatenate, zip(*own, strict=True))
        parts, classes = (sizes > 1, sizes == 0, sizes), len(self.dataset.classes)
        totals = [np.bincount(labels, rows * part, classes) for part in parts]
        return np.array([candidate.missed, *totals])

    def mean_costs(self, costs: Costs) -> Floats:
        """(..., M) What a case costs on average with each candidate."""
        if self.terms.utility == "paper":
            return self.at_thetas(costs.theta.value)
        parts = [self.dataset.mean_costs(costs, self.indices, self.shares)] if self.indices else []
        parts += [ledger.totals(costs) for ledger in self._ledgers]
        return np.concatenate(parts, axis=-1, dtype=np.float64)

    def at_thetas(self, thetas: Floats) -> Floats:
        """(..., M) The mean costs under the paper's utility, where each is a line in θ."""
        intercepts, slopes = self._lines
        return np.asarray(1 - intercepts - slopes * thetas[..., None])

    def gaps(self, costs: Costs, baseline: int) -> Gaps:
        """Each candidate against the one at this place, on the rows that both were scored on."""
        models, means = len(self.indices), self.mean_costs(costs)
        gaps = Gaps(means - means[baseline], np.zeros(len(means)))
        if baseline < models:
            gaps.standard_errors[:models] = self._model_errors(costs, baseline)
        if on_sample := [at for at in range(len(means)) if max(at, baseline) >= models]:
            rows = np.array([self._on_sample(costs, at) for at in on_sample])
            rows -= self._on_sample(costs, baseline)
            gaps.differences[on_sample] = self.sample.mean(rows)
            gaps.standard_errors[on_sample] = self.sample.standard_error(rows)
        return gaps

    def standard_error(self, costs: Costs, place: int) -> float:
        """The standard error of the mean cost of the candidate at this place."""
        if place >= len(self.indices):
            return float(self.sample.standard_error(self._on_sample(costs, place)))
        if self.dataset.cells is None:
            # Under the paper's utility a row costs from 0 to 1, which bounds the variance.
            mean = self.mean_costs(costs).item(place)
            return float(np.sqrt(max(mean * (1 - mean), 0) / self.dataset.statistics.size))
        index = self.indices[place]
        return float(self.dataset.standard_errors(costs, None, [index], self.shares)[0])

    def extra_stakes(self, costs: Costs) -> Floats:
        """(..., K) How much more one missed row of each class moves a mean than an ordinary row."""
        if self.dataset.cells is None:
            return np.zeros_like(costs.miss)
        present = self.dataset.cells.class_counts > 0
        stakes = costs.miss * self._class_weights * present / self.dataset.statistics.size
        ordinary = np.sort(stakes[..., present])[..., (present.sum() - 1) // 2, None]
        return np.asarray((stakes - ordinary).clip(0))

    def allowances(self, costs: Costs) -> Floats:
        """(..., M) What to add to each mean cost to allow for costly classes with few rows.

        Each such class is given one more row, a hard one. So 0 misses in 15 rows are not taken for
        a miss rate of zero, and a candidate gains little by being lucky on those rows.
        """
        if self.dataset.cells is None:
            return np.zeros((*costs.miss.shape[:-1], len(self.candidates)))
        counts = self.dataset.cells.class_counts
        missed = np.array([each.missed for each in self.candidates])
        more_missed = (self.hard_row_misses[:, None] * counts - missed) / (counts + 1)
        return np.asarray(self.extra_stakes(costs) @ more_missed.T)

    @cached_property
    def hard_row_misses(self) -> Floats:
        """(M,) The chance that each candidate misses a hard row."""
        wrong = [each.model.mean_set_size - each.model.coverage for each in self.candidates]
        named = np.clip(np.array(wrong) / max(len(self.dataset.classes) - 1, 1), 0, 1)
        return np.asarray(1 - named**HARD_ROW_POWER)

    @cached_property
    def _class_weights(self) -> Floats:
        return self.dataset.class_weights(self.shares)

    @cached_property
    def _size_counts(self) -> Floats:
        return self.dataset.require_cells("prevalence").at(self.shares).size_counts.astype(float)

    @cached_property
    def _lines(self) -> Floats:
        return np.array([(each.model.intercept, each.model.slope) for each in self.candidates]).T

    @cached_property
    def _ledgers(self) -> list[Ledger]:
        if not self.rules:
            return []
        shares = self.sample.weights[None] / self.sample.weights.sum()
        return [Ledger(self.sample.labels, sets, shares) for sets in self.rules]

    def _model_errors(self, costs: Costs, baseline: int) -> Floats:
        if self.terms.utility != "paper" or self.shares is not None:
            index = self.indices[baseline]
            return self.dataset.standard_errors(costs, index, self.indices, self.shares)
        models = [each.model for each in self.candidates[: len(self.indices)]]
        error, theta = self.dataset.statistics.standard_error, float(costs.theta.value)
        return np.array([error(models[baseline], model, theta) for model in models])

    def _on_sample(self, costs: Costs, place: int) -> Floats:
        """(n,) What each row of the sample costs with one candidate."""
        candidate = self.candidates[place]
        sets = candidate.sets or self.dataset.sets_on_sample(candidate.model)
        return costs.of_sets(self.sample.labels, sets).astype(np.float64)


def _plain_counts(model: Model, missed: float, size_counts: Floats) -> PlainCounts:
    counts = np.array([missed, size_counts[2:].sum(), size_counts[0]])
    missed, hedged, empty = (counts * CASES / size_counts.sum()).tolist()
    return PlainCounts(model.name, missed, hedged, empty, model.mean_set_size)
