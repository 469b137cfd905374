"""What is kept of a test set: counts of every row, a sample of whole rows, and some examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.cells import Cells, class_ratios
from hedgemeter.elicitation.data.named import Named, NamedCounter
from hedgemeter.elicitation.data.outputs import Outputs, unlike
from hedgemeter.elicitation.data.patterns import Patterns
from hedgemeter.elicitation.data.predictions import Chunk, Floats, Ints, Sets
from hedgemeter.elicitation.data.sample import Sample, WeightedRows, standard_error
from hedgemeter.elicitation.paper.kinds import KINDS
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.datasets import Notice

TAILORED = "tailored"
WITHOUT_COUNTS = (
    "This data set is in stored format 1, which has no counts by class and set size, so it serves "
    "only the paper's utility. Upload the file again for flexible sessions, known costs and "
    "evidence by class."
)
WITHOUT_NAMES = (
    "This data set was stored by an earlier release, which did not keep the classes that each set "
    "names. Upload the file again for costs with confusions, alarms, groups or an order."
)


@dataclass(frozen=True, slots=True)
class Model:
    """A model's figures over every row. Its mean utility is a line in θ."""

    index: int
    name: str
    derived: bool
    coverage: float
    mean_set_size: float
    empty_sets: int
    large_sets: int
    """How many of its sets are too large for the paper's questions."""
    intercept: float
    slope: float

    def utility(self, theta: float) -> float:
        return self.intercept + self.slope * theta


@dataclass(frozen=True, slots=True)
class Statistics:
    """Every model's figures, and how they vary together under the paper's utility."""

    size: int
    models: tuple[Model, ...]
    variances: tuple[tuple[tuple[float, float, float], ...], ...]
    """At [i][j], for j < i: the variance over rows of the gap between two models' utilities, as
    the coefficients of 1, θ and θ²."""

    def standard_error(self, first: Model, second: Model, theta: float) -> float:
        """The paired standard error of the gap between two models' mean utilities."""
        if first.index == second.index:
            return 0.0
        lower, higher = sorted((first.index, second.index))
        constant, linear, square = self.variances[higher][lower]
        return math.sqrt(max(0, constant + theta * (linear + theta * square)) / self.size)

    def candidates(self, names: Sequence[str] | None = None) -> tuple[Model, ...]:
        """The models to choose from. Derived ones compete only when no other was uploaded."""
        uploaded = [model for model in self.models if not model.derived]
        return named_among(uploaded or self.models, names)


def named_among(
    models: Sequence[Model], names: Sequence[str] | None, also: Sequence[str] = ()
) -> tuple[Model, ...]:
    """The models that are named, or all. A name must be one of theirs, or in `also`."""
    known = [*(model.name for model in models), *also]
    for name in names or ():
        if name not in known:
            raise InvalidInput(
                f"There is no candidate model {name!r}. Choose from: {', '.join(known)}.", "models"
            )
    return tuple(model for model in models if names is None or model.name in names)


@dataclass(frozen=True, eq=False)
class Pool:
    """The examples for the paper's questions, by pair of models (P) and by kind."""

    pairs: tuple[tuple[int, int], ...]
    counts: Ints
    """(P, KINDS, 2) How many are clear, and how many have two right sets that are not nested."""
    positions: Ints
    """(counts.sum(),) The examples, in the order of `counts`."""

    def examples(self, pair: int, kind: int) -> tuple[list[int], list[int]]:
        """The clear examples, and those that are right but not nested."""
        clear, not_nested = self.counts[pair, kind].tolist()
        start = self._starts.item(pair, kind, 0)
        both = self.positions[start : start + clear + not_nested].tolist()
        return both[:clear], both[clear:]

    @cached_property
    def _starts(self) -> Ints:
        ends: Ints = self.counts.cumsum(dtype=np.int64).reshape(self.counts.shape)
        return ends - self.counts


NO_POOL = Pool((), np.empty((0, KINDS, 2), dtype=np.int16), np.empty(0, dtype=np.uint32))


@dataclass(frozen=True, eq=False)
class Dataset:
    """What the method needs of a test set: counts of every row, and samples of whole rows."""

    classes: tuple[str, ...]
    statistics: Statistics
    pool: Pool
    cells: Cells | None = None
    """In stored format 1, this and the fields below are None."""
    patterns: Patterns | None = None
    example_labels: Ints | None = None
    """The true class of each example."""
    rows: WeightedRows | None = None
    """None before stored format 3."""
    counted: Named | None = None
    """The outcomes of every row. None before stored format 3, or if there were too many."""

    def require_cells(self, field: str) -> Cells:
        """The cells. Raises `InvalidInput`, for the field that needs them, if there are none."""
        if self.cells is None:
            raise InvalidInput(WITHOUT_COUNTS, field)
        return self.cells

    def require_names(self) -> Named:
        """The named outcomes. Raises `InvalidInput` for a data set that is too old to have them."""
        if self.named is None:
            raise InvalidInput(WITHOUT_NAMES, "costs")
        return self.named

    @property
    def sample(self) -> Sample | None:
        """The sampled rows, if they have probabilities."""
        return self.rows if isinstance(self.rows, Sample) else None

    @cached_property
    def named(self) -> Named | None:
        """The uploaded models' outcomes: counted if they were few enough, or else as sampled."""
        if self.counted or not self.rows:
            return self.counted
        counter = NamedCounter(len(self.rows.sets), bounded=False)
        counter.add(self.rows.labels, self.rows.sets, self.rows.weights)
        return counter.finish(np.arange(len(self.classes)))

    def sets_on_sample(self, model: Model) -> Sets:
        """A model's sets on the sampled rows, which must have probabilities."""
        assert self.sample
        uploaded = self.sample.sets
        if model.derived:
            return self._derived_sets[model.index - len(uploaded)]
        return uploaded[model.index]

    @property
    def tailored_name(self) -> str:
        """What the tailored rule is called among this data set's models."""
        return unlike(TAILORED, [model.name for model in self.statistics.models])

    def class_weights(self, prevalence: Floats | None) -> Floats:
        """(K,) How many times as common each class is in production as it is here."""
        if prevalence is None:
            return np.ones(len(self.classes))
        return class_ratios(self.require_cells("prevalence").class_counts, prevalence)

    def mean_costs(
        self, costs: Costs, models: Sequence[int], prevalence: Floats | None = None
    ) -> Floats:
        """(..., len(models)) What an instance costs on average with each of these models.

        Costs in which names matter need stored format 3, and uploaded models.
        """
        cells = self.require_cells("costs")
        if not costs.names_matter or not len(models):
            return cells.at(prevalence).mean_costs(costs, models)
        ledger = self.require_names().ledger(self.class_weights(prevalence))
        means = ledger.totals(costs)[..., list(models)] / cells.instances
        if self._is_sampled:
            # Only what the names add is left to the sample. The rest was counted over every row.
            by_size = Costs(costs.miss, costs.handling, costs.harm)
            means -= ledger.totals(by_size)[..., list(models)] / cells.instances
            means += cells.at(prevalence).mean_costs(by_size, models)
        return means.clip(0)

    def standard_errors(
        self,
        costs: Costs,
        baseline: int | None,
        models: Sequence[int],
        prevalence: Floats | None = None,
    ) -> Floats:
        """The standard error of each model's mean cost, less the baseline's if there is one."""
        counts, ratios = self.require_cells("costs").class_counts, self.class_weights(prevalence)
        every = [*models] if baseline is None else [*models, baseline]

        def gaps(each: Floats) -> Floats:
            return each if baseline is None else each[:-1] - each[-1]

        if costs.names_matter:
            self.require_names()
        # Patterns cover more rows than the sample does. But they do not say which classes a set
        # names, nor the class of a row that no model misses, which prevalence needs.
        rows, derived = self.rows, any(self.statistics.models[model].derived for model in every)
        if not rows or derived or not (costs.names_matter or prevalence is not None):
            assert self.patterns
            values, seen = gaps(self.patterns.costs(costs, every)), self.patterns.weights
            return standard_error(values, seen * self.patterns.ratios(ratios, counts), seen)
        weights, values = rows.weights * ratios[rows.labels], gaps(rows.costs(costs, every))
        errors = standard_error(values, weights, rows.weights)
        if costs.names_matter and self._is_sampled:
            by_size = gaps(rows.costs(Costs(costs.miss, costs.handling, costs.harm), every))
            errors = np.hypot(errors, standard_error(values - by_size, weights))
        return errors

    @cached_property
    def _derived_sets(self) -> list[Sets]:
        assert self.sample
        return list(Outputs(Chunk(self.classes, self.sample.labels, {}, self.sample.raw)).sets())

    @property
    def _is_sampled(self) -> bool:
        """Whether the named outcomes are an estimate."""
        return not self.counted and bool(self.rows and len(self.rows.labels) < self.statistics.size)


@dataclass(frozen=True, slots=True)
class Profile:
    """All that is known of a data set but its examples."""

    created_at: datetime
    name: str | None
    classes: tuple[str, ...]
    statistics: Statistics
    resolution: float
    notices: list[Notice]
    columns: dict[str, str]
    has_counts: bool = False
    """False for stored format 1, which has no `Dataset.cells`."""
    has_sample: bool = False
    """Whether it has probabilities, from which a rule can be tailored."""
