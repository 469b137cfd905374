"""Score and rank predicted sets that are held in arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.elicitation.data.outputs import MOST_CLASSES
from hedgemeter.elicitation.data.predictions import Floats, Sets
from hedgemeter.elicitation.data.summary import of_sets
from hedgemeter.elicitation.decisions.arguments import (
    as_mask,
    checked_terms,
    class_names,
    label_columns,
    theta_or_costs,
)
from hedgemeter.elicitation.decisions.decision import decide
from hedgemeter.elicitation.decisions.members import KnownPerson, PaperPerson
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.decisions import Recommendation


def utility_score(
    labels: ArrayLike,
    sets: ArrayLike,
    theta: float | None = None,
    classes: ArrayLike | None = None,
    *,
    costs: Mapping[str, Any] | None = None,
) -> float | Floats:
    """The mean utility of predicted sets, which is 1 less their mean cost.

    Args:
        labels: The n true classes.
        sets: An (n, K) mask, or MAPIE's (n, K, L) for L levels.
        theta: The paper's θ, from 1 to 3. Give this or `costs`.
        classes: The names of the K columns, as an estimator's `classes_`. Default: 0 to K − 1.
        costs: As in `{"miss": {"malignant": 20}, "sizes": [{"size": 2, "handling": 0.5}]}`.
            They may have every part that the service takes, such as `confusion` and `alarm`.

    Returns:
        A number, or one for each level.

    Raises:
        InvalidInput: With the argument and the cause.
    """
    mask = as_mask(sets, (2, 3), "sets must be an (n, K) or (n, K, L)")
    names = class_names(classes, mask.shape[1])
    known = theta_or_costs(theta, costs, names)
    columns = label_columns(labels, names, len(mask))
    if known.names_matter:
        levels = np.atleast_3d(mask).transpose(2, 0, 1)
        each = np.array([known.of_sets(columns, Sets.from_mask(level)) for level in levels])
    else:
        sizes, held = np.count_nonzero(mask, axis=1).T, mask[np.arange(len(mask)), columns].T
        each = known.of(columns, sizes, held)
    means = 1 - each.mean(axis=-1)
    return means.item() if mask.ndim == 2 else np.asarray(means)


class RankedModels(NamedTuple):
    """Some models by what they cost, and the one to deploy."""

    costs: dict[str, float]
    """The mean cost of an instance, cheapest first, of each model that meets the floors."""
    recommendation: Recommendation


def rank_models(
    labels: ArrayLike,
    sets: Mapping[str, ArrayLike],
    theta: float | None = None,
    classes: ArrayLike | None = None,
    *,
    costs: Mapping[str, Any] | None = None,
    min_coverage: float = 0,
    min_class_coverage: Mapping[Any, float] | None = None,
    prevalence: Mapping[Any, float] | None = None,
) -> RankedModels:
    """Rank models by their mean cost on a test set.

    Args:
        labels: The n true classes.
        sets: An (n, K) mask for each model, by name.
        theta, classes, costs: As for `utility_score`.
        min_coverage: Rule out models whose coverage is lower.
        min_class_coverage: The same for some classes, as in `{"malignant": 0.99}`.
        prevalence: Each class's share of the cases in production, if the test set's differ.

    Returns:
        The costs, and a recommendation with the fields that the service gives.

    Raises:
        InvalidInput: With the argument and the cause, also if no model meets the floors.
    """
    if not isinstance(sets, Mapping) or not sets:
        raise InvalidInput('sets must name each model, as in {"lac_95": mask}.', "sets")
    masks = [
        as_mask(mask, (2,), f"sets[{name!r}] must be an (n, K)") for name, mask in sets.items()
    ]
    rows, width = masks[0].shape
    if any(mask.shape != (rows, width) for mask in masks) or width > MOST_CLASSES:
        raise InvalidInput(
            f"The masks must have one shape, with at most {MOST_CLASSES:,} classes.", "sets"
        )
    names = class_names(classes, width)
    known = theta_or_costs(theta, costs, names)
    columns = label_columns(labels, names, rows)
    predictions = {name: Sets.from_mask(mask) for name, mask in zip(sets, masks, strict=True)}
    terms = checked_terms(
        min_coverage=min_coverage, min_class_coverage=min_class_coverage, prevalence=prevalence
    )
    person = KnownPerson(known) if theta is None else PaperPerson(Interval(theta, theta))
    decision = decide(of_sets(names, columns, predictions), [person], terms)
    means = zip(decision.contest.lineup.names, decision.contest.means.tolist(), strict=True)
    return RankedModels(dict(sorted(means, key=lambda each: each[1])), decision.recommendation)
