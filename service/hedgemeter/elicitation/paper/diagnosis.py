"""What the paper's questions can and cannot tell on a data set."""

from collections.abc import Sequence

import numpy as np

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.options import DEFAULT_BATCH_SIZE, Options
from hedgemeter.elicitation.paper import kinds
from hedgemeter.elicitation.paper.menu import menu
from hedgemeter.elicitation.paper.tiers import Tier, tiers
from hedgemeter.elicitation.paper.utility import EVERY_THETA
from hedgemeter.errors import InvalidInput

MORE_DATA = "Upload more instances, a model that hedges with pairs, or class probabilities"
USE_SCENARIO = 'use "builder": "scenario", which needs no instances'


def resolution(dataset: Dataset) -> float:
    """The narrowest interval that questions of the default size can guarantee."""
    return _widest_gap(tiers(dataset, None), DEFAULT_BATCH_SIZE)


def require_questions(dataset: Dataset | None, options: Options) -> None:
    """Refuse a session on real examples in which nothing could be asked."""
    if dataset is None:
        raise InvalidInput(f"Give dataset_id, or {USE_SCENARIO}.", "dataset_id")
    if not (why := obstacle(dataset, options.models, options.max_batch_size)):
        return
    if dataset.cells and _has_large_sets(dataset, options.models):
        why += ' With "utility": "flexible", questions show longer sets.'
    if _widest_gap(tiers(dataset, None), options.max_batch_size) == EVERY_THETA.width:
        raise InvalidInput(f"{why} {MORE_DATA}, or {USE_SCENARIO}.", "dataset_id")
    if options.models:
        raise InvalidInput(
            f"{why} Leave out models, so that the others are used too, or {USE_SCENARIO}.",
            "models",
        )


def _widest_gap(among: Sequence[Tier], max_rows: int) -> float:
    thresholds = [menu(tier, max_rows).cuts.thresholds for tier in among]
    return float(np.diff(np.sort(np.concatenate([EVERY_THETA, *thresholds]))).max())


def obstacle(dataset: Dataset, names: tuple[str, ...] | None, max_rows: int) -> str | None:
    """Why the candidates allow no informative question, if they allow none."""
    own = [tier for tier in tiers(dataset, names) if not tier.supplementary]
    if any(len(menu(tier, max_rows).reading) for tier in own):
        return None
    too_large = _has_large_sets(dataset, names)
    if not own:
        reason = "there is only one, and a question compares two"
    elif not own[-1].stock.any():
        reason = "they are equally good on every instance"
        if too_large:
            return (
                f"The paper's questions show sets of up to {kinds.LARGEST_SET} classes, and these "
                "models differ only in larger ones."
            )
    elif not own[-1].contested.any():
        reason = "wherever two of them differ the same one is better, so there is nothing to weigh"
    else:
        reason = (
            f"no batch of up to {max_rows} instances sets the gain from hedging against its cost, "
            "so everybody would answer alike"
        )
    if own and too_large:
        reason += f" (leaving aside sets of over {kinds.LARGEST_SET} classes, too large to show)"
    return f"The models allow no informative question about θ: {reason}."


def _has_large_sets(dataset: Dataset, names: tuple[str, ...] | None) -> bool:
    return any(model.large_sets for model in dataset.statistics.candidates(names))
