"""Data sets, and how their models compare."""

from collections.abc import Sequence
from typing import Any

from hedgemeter.elicitation.costs import excess
from hedgemeter.elicitation.data.dataset import WITHOUT_COUNTS, Model, Profile
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.paper.ranking import ranking
from hedgemeter.elicitation.paper.utility import EVERY_THETA, U65, U80
from hedgemeter.schemas.datasets import Dataset, ModelCost, ModelStatistics, Notice


def dataset(id: str, profile: Profile) -> Dataset:
    statistics = profile.statistics
    candidates = statistics.candidates()
    others = statistics.models[len(candidates) :]
    outdated = [] if profile.has_counts else [Notice("stored_format_1", WITHOUT_COUNTS)]
    return Dataset(
        id=id,
        name=profile.name,
        created_at=profile.created_at,
        size=statistics.size,
        classes=profile.classes,
        models={model.name: ModelStatistics(**_figures(model)) for model in candidates},
        derived_models={model.name: ModelStatistics(**_figures(model)) for model in others},
        resolution=profile.resolution,
        ranking=ranking(candidates, EVERY_THETA),
        warnings=[*profile.notices, *outdated],
        columns=profile.columns,
        has_probabilities=profile.has_sample,
    )


def priced(models: Sequence[Model], costs: Floats) -> dict[str, ModelCost]:
    """Each model with its mean cost, and with its excess over the cheapest of them."""
    return {
        model.name: ModelCost(**_figures(model), utility=1 - cost, cost=cost, excess=more)
        for model, cost, more in zip(models, costs.tolist(), excess(costs).tolist(), strict=True)
    }


def _figures(model: Model) -> dict[str, Any]:
    """The fields of `ModelStatistics`."""
    return {
        "coverage": model.coverage,
        "mean_set_size": model.mean_set_size,
        "empty_sets": model.empty_sets,
        "u65": model.utility(U65),
        "u80": model.utility(U80),
        "derived": model.derived,
    }
