"""Which candidates are on offer, and which of them meet the owner's floors and limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from hedgemeter import wording
from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.dataset import Dataset, Model, named_among
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.utility import EVERY_THETA, ROUNDING
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.decisions import RuledOut

Terms = Options
"""What an owner asks of a decision. A session's options are such terms."""


class Screening(NamedTuple):
    """The models on offer, with their figures at the terms' prevalence."""

    offered: list[Model]
    passing: list[Model]
    breaches: list[RuledOut]
    """One for each floor or limit that a model breaks."""


class _Test(NamedTuple):
    """One floor or limit, applied to the models on offer."""

    option: Literal["min_coverage", "min_class_coverage", "max_set_size", "allow_empty"]
    label: str | None
    faults: dict[str, str]
    """What is wrong with each model that fails, by its name. The nearest to passing is first."""
    refusal: str
    """What to say if no model is left."""


def offers_rule(dataset: Dataset, terms: Terms) -> bool:
    """Whether the tailored rule is a candidate. It then takes the place of the derived models."""
    if dataset.sample is None or terms.utility == "paper":
        return False
    return terms.models is None or dataset.tailored_name in terms.models


def gave_way_to_rule(dataset: Dataset, terms: Terms, name: str) -> bool:
    """Whether this is a derived model that meets the terms, so that only the rule keeps it out."""
    derived = [each for each in dataset.statistics.models if each.derived and each.name == name]
    if not derived or terms.models or not offers_rule(dataset, terms):
        return False
    models = reweighted(dataset, derived, prevalence(dataset, terms))
    return not any(test.faults for test in _tests(dataset, terms, models))


def prevalence(dataset: Dataset, terms: Terms) -> Floats | None:
    """(K,) The share of each class in production, if the terms give it."""
    if terms.prevalence is None:
        return None
    counts = dataset.require_cells("prevalence").class_counts
    return stated.shares(terms.prevalence, dataset.classes, counts)


def screen(dataset: Dataset, terms: Terms) -> Screening:
    """Apply the terms to a data set's models.

    Raises `InvalidInput`, with the floor and the nearest model, if no candidate is left.
    """
    offered = reweighted(dataset, _offered(dataset, terms), prevalence(dataset, terms))
    passing, breaches = offered, list[RuledOut]()
    for option, label, faults, refusal in _tests(dataset, terms, offered):
        breaches += [
            RuledOut(name, option, label, f"{name} {fault}.") for name, fault in faults.items()
        ]
        left = {model.name for model in passing}
        passing = [model for model in passing if model.name not in faults]
        if not passing and not offers_rule(dataset, terms):
            nearest = next(name for name in faults if name in left)
            others = " and meets the other terms" * (len(left) < len(offered))
            raise InvalidInput(
                f"{refusal}{others}. The nearest is {nearest!r}, which {faults[nearest]}. "
                f"Relax {option}, or upload a model that meets it.",
                option,
            )
    return Screening(offered, passing, breaches)


def reweighted(dataset: Dataset, models: Sequence[Model], shares: Floats | None) -> list[Model]:
    """The models, with the figures that they would have if the classes had these shares."""
    if shares is None or not models:
        return list(models)
    cells, indices = dataset.require_cells("prevalence").at(shares), [m.index for m in models]
    rows, sizes = cells.class_counts.sum(), cells.size_counts[indices]
    ends = Costs.paper(EVERY_THETA, len(dataset.classes))
    low, high = 1 - dataset.mean_costs(ends, indices, shares)
    slopes = (high - low) / EVERY_THETA.width
    return [
        replace(
            model,
            coverage=float(1 - cells.missed_by_class[model.index].sum() / rows),
            mean_set_size=float(sizes[place] @ range(sizes.shape[1]) / rows),
            intercept=float(low[place] - slopes[place] * EVERY_THETA.beta),
            slope=float(slopes[place]),
        )
        for place, model in enumerate(models)
    ]


def _offered(dataset: Dataset, terms: Terms) -> Sequence[Model]:
    if dataset.sample is None or terms.utility == "paper":
        return dataset.statistics.candidates(terms.models)
    uploaded = [model for model in dataset.statistics.models if not model.derived]
    return named_among(uploaded, terms.models, also=[dataset.tailored_name])


def _tests(dataset: Dataset, terms: Terms, models: Sequence[Model]) -> Iterator[_Test]:
    if terms.min_coverage:
        yield _floor(None, terms.min_coverage, {model.name: model.coverage for model in models})
    if floors := terms.min_class_coverage:
        cells = dataset.require_cells("min_class_coverage")
        labels = stated.class_floors(floors, dataset.classes, cells.class_counts)
        for (name, floor), label in zip(floors.items(), labels, strict=True):
            coverages = (1 - cells.missed_by_class[:, label] / cells.class_counts[label]).tolist()
            yield _floor(name, floor, {model.name: coverages[model.index] for model in models})
    if limit := terms.max_set_size:
        sizes = dataset.require_cells("max_set_size").size_counts
        too_long = {model.name: int(sizes[model.index, limit + 1 :].sum()) for model in models}
        most = wording.counted(limit, "class", "classes")
        faults = _counted(too_long, f"lists more than {most}")
        yield _Test("max_set_size", None, faults, f"No model keeps to {most}")
    if not terms.allow_empty:
        faults = _counted({model.name: model.empty_sets for model in models}, "gives no answer")
        yield _Test("allow_empty", None, faults, "No model always gives an answer")


def _floor(label: str | None, floor: float, coverages: Mapping[str, float]) -> _Test:
    what = "the cases" if label is None else repr(label)
    faults = {
        name: f"covers {coverage:.2%} of {what}, under the floor of {100 * floor:g}%"
        for name, coverage in sorted(coverages.items(), key=lambda each: -each[1])
        if coverage < floor - ROUNDING
    }
    refusal = f"No model covers {100 * floor:g}% of {what}"
    return _Test("min_coverage" if label is None else "min_class_coverage", label, faults, refusal)


def _counted(rows: Mapping[str, int], fault: str) -> dict[str, str]:
    """The fault of each model that has it in any row."""
    ranked = sorted(rows.items(), key=lambda each: each[1])
    return {name: f"{fault} in {wording.counted(count, 'row')}" for name, count in ranked if count}
