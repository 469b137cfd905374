"""Data sets, and how their models compare."""

from typing import Any

import numpy as np

from hedgemeter.elicitation.costs import excess
from hedgemeter.elicitation.data.dataset import WITHOUT_COUNTS, Model, Profile
from hedgemeter.elicitation.paper.ranking import ranking
from hedgemeter.elicitation.paper.utility import EVERY_THETA, U65, U80
from hedgemeter.schemas.datasets import (
    Dataset,
    ModelCost,
    ModelStatistics,
    Notice,
    Scores,
)
from hedgemeter.services.files import Scoring
from hedgemeter.services.views.common import as_schema


def dataset(id: str, profile: Profile) -> Dataset:
    statistics = profile.statistics
    candidates = statistics.candidates()
    others = statistics.models[len(candidates) :]
    return Dataset(
        id=id,
        name=profile.name,
        created_at=profile.created_at,
        size=statistics.size,
        classes=profile.classes,
        models={model.name: ModelStatistics(**figures(model)) for model in candidates},
        derived_models={model.name: ModelStatistics(**figures(model)) for model in others},
        resolution=profile.resolution,
        ranking=ranking(candidates, EVERY_THETA),
        warnings=warnings(profile),
        columns=profile.columns,
        has_probabilities=profile.has_sample,
    )


def warnings(profile: Profile) -> list[Notice]:
    """A data set's warnings, with one more if it is in stored format 1."""
    found = as_schema(list[Notice], profile.notices)
    return found if profile.has_counts else [*found, Notice("stored_format_1", WITHOUT_COUNTS)]


def scores(scoring: Scoring) -> Scores:
    excesses = excess(np.array(scoring.costs)).tolist()
    rows = zip(scoring.statistics.models, scoring.utilities, scoring.costs, excesses, strict=True)
    models = {
        model.name: ModelCost(**figures(model), utility=utility, cost=cost, excess=more)
        for model, utility, cost, more in rows
    }
    return Scores(
        scoring.theta,
        scoring.theta_clipped,
        scoring.statistics.size,
        models,
        as_schema(list[Notice], scoring.notices),
        scoring.columns,
    )


def figures(model: Model) -> dict[str, Any]:
    """The fields of `ModelStatistics`."""
    return {
        "coverage": model.coverage,
        "mean_set_size": model.mean_set_size,
        "empty_sets": model.empty_sets,
        "u65": model.utility(U65),
        "u80": model.utility(U80),
        "derived": model.derived,
    }
