"""What in a data set looks like a mistake, and what limits the sessions on it."""

import math
from collections.abc import Iterator, Mapping

from hedgemeter.elicitation.data.dataset import Dataset, Model
from hedgemeter.elicitation.options import DEFAULT_BATCH_SIZE, DEFAULTS
from hedgemeter.elicitation.paper import diagnosis
from hedgemeter.elicitation.paper.diagnosis import MORE_DATA
from hedgemeter.elicitation.paper.kinds import kind
from hedgemeter.elicitation.paper.tiers import tiers
from hedgemeter.elicitation.paper.utility import EVERY_THETA
from hedgemeter.schemas.datasets import Notice

MANY_EMPTY = 0.2
SHORTFALL, SHORTFALL_ERRORS = 0.02, 4.5
"""Coverage is far under its level if it is short by this much, and by so many standard errors.

The bar is high because a standard error counts only the noise of the test rows. A calibration set
of the same size adds as much again.
"""
NO_PAIRS = "It is the worth of a right pair, and no two models set pairs against misses."
NOTHING_TO_WEIGH = (
    "No model misses less than another in some cases and does worse in others, so there is little "
    "to ask people about. Upload class probabilities, or add a model that hedges more."
)


def resolution(dataset: Dataset) -> float:
    """The narrowest interval of θ that questions of the default size can guarantee."""
    return diagnosis.resolution(dataset) if _weighs_pairs(dataset) else EVERY_THETA.width


def model_notices(dataset: Dataset, levels: Mapping[str, float]) -> list[Notice]:
    """About each uploaded model. `levels` are the confidence levels that were given for some."""
    return [
        Notice(code, f"{model.name!r} {message}", model.name)
        for model in dataset.statistics.models
        if not model.derived
        for code, message in _faults(dataset, model, levels.get(model.name))
    ]


def question_notices(dataset: Dataset) -> list[Notice]:
    """About what sessions can ask. Flexible ones make their own sets, so little limits them."""
    width = resolution(dataset)
    if width <= DEFAULTS.tolerance:
        return []
    if width < EVERY_THETA.width:
        message = f"With the paper's utility, questions can only guarantee θ to within {width:.2f}."
        return [Notice("coarse_resolution", f"{message} {MORE_DATA}.")]
    obstacle = diagnosis.obstacle(dataset, None, DEFAULT_BATCH_SIZE)
    if obstacle and not dataset.sample and not _has_trade(dataset):
        return [Notice("no_informative_question", NOTHING_TO_WEIGH)]
    message = f"Only flexible sessions, the default, can narrow θ here. {obstacle or NO_PAIRS}"
    return [Notice("theta_not_measured", message)]


def _weighs_pairs(dataset: Dataset) -> bool:
    """Whether some model hedges where another is right, and is also right where that one misses."""
    return any(
        (
            (tier.stock[:, kind(1, 2)] > 0) & tier.stock[:, [kind(0, 1), kind(0, 2)]].any(axis=1)
        ).any()
        for tier in tiers(dataset, None)
    )


def _has_trade(dataset: Dataset) -> bool:
    """Whether of two candidates, one avoids a miss and the other is better somewhere else."""
    assert dataset.patterns
    count = len(dataset.statistics.candidates())
    sizes, held = dataset.patterns.outcomes.sizes[:count], dataset.patterns.outcomes.held[:count]
    for own_sizes, own_held in zip(sizes, held, strict=True):
        worse = held & (~own_held | (sizes < own_sizes))
        if ((own_held & ~held).any(axis=1) & worse.any(axis=1)).any():
            return True
    return False


def _faults(dataset: Dataset, model: Model, level: float | None) -> Iterator[tuple[str, str]]:
    size = dataset.statistics.size
    if model.coverage == 0:
        yield "never_right", "is never right. Check that it names classes as the labels do."
    if level is not None and level - model.coverage > max(
        SHORTFALL, SHORTFALL_ERRORS * math.sqrt(level * (1 - level) / size)
    ):
        yield (
            "under_coverage",
            f"covers {model.coverage:.1%} of instances, far under its level of {100 * level:g}%. "
            "Check that the levels and the classes are in the order of the mask, and that these "
            "rows are like the calibration set.",
        )
    if model.empty_sets > MANY_EMPTY * size:
        yield (
            "many_empty_sets",
            f"predicts the empty set for {model.empty_sets / size:.0%} of instances. Unless it "
            "abstains on purpose, check for missing predictions.",
        )
