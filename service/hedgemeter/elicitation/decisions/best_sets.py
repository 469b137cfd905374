"""From probabilities that are held in arrays to the cheapest sets, or to a rule that gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from hedgemeter.elicitation.cheapest_sets import cheapest_sets
from hedgemeter.elicitation.data.outputs import MOST_CLASSES
from hedgemeter.elicitation.data.predictions import Bools
from hedgemeter.elicitation.data.probabilities import as_probabilities
from hedgemeter.elicitation.data.sampling import sample_of
from hedgemeter.elicitation.decisions.arguments import (
    checked_terms,
    class_names,
    label_columns,
    theta_or_costs,
)
from hedgemeter.elicitation.rule import Rule
from hedgemeter.elicitation.stated import check_class_facts
from hedgemeter.elicitation.tailoring import Tailored
from hedgemeter.errors import InvalidInput


def best_sets(
    probabilities: ArrayLike,
    theta: float | None = None,
    classes: ArrayLike | None = None,
    *,
    costs: Mapping[str, Any] | None = None,
    max_set_size: int | None = None,
    allow_empty: bool = True,
) -> Bools:
    """The set with the lowest expected cost for each row, and on a tie the smaller.

    It trusts the probabilities as they are, and carries no coverage guarantee. If you have labelled
    rows, `fit_rule` recalibrates them first, and can hold floors on coverage.

    Args:
        probabilities: (n, K), as from `predict_proba`.
        theta: The paper's θ, from 1 to 3. Give this or `costs`.
        classes: The names of the K columns, which `costs` refer to. Default: 0 to K − 1.
        costs: As in `{"miss": {"malignant": 20}, "sizes": [{"size": 2, "handling": 0.5}]}`.
        max_set_size: The most classes in a set. 1 gives a single answer.
        allow_empty: Whether a set may be empty.

    Returns:
        An (n, K) mask.

    Raises:
        InvalidInput: With the argument, the row and the cause.
    """
    table = as_probabilities(probabilities)
    known = theta_or_costs(theta, costs, class_names(classes, table.shape[1]))
    terms = checked_terms(max_set_size=max_set_size, allow_empty=allow_empty)
    return cheapest_sets(table, known, terms.max_set_size, terms.allow_empty)


def fit_rule(
    labels: ArrayLike,
    probabilities: ArrayLike,
    theta: float | None = None,
    classes: ArrayLike | None = None,
    *,
    costs: Mapping[str, Any] | None = None,
    logits: bool = False,
    order: Sequence[Any] | None = None,
    groups: Mapping[str, Sequence[Any]] | None = None,
    prevalence: Mapping[Any, float] | None = None,
    max_set_size: int | None = None,
    allow_empty: bool = True,
    min_coverage: float = 0,
    min_class_coverage: Mapping[Any, float] | None = None,
) -> Rule:
    """The rule of least expected cost for a classifier, from rows that it was not trained on.

    Args:
        labels: The n true classes.
        probabilities: (n, K), as from `predict_proba`.
        theta, classes, costs, max_set_size, allow_empty: As for `best_sets`.
        logits: Whether `probabilities` holds logits.
        order: The classes from mild to grave, for costs with `act_on_gravest`.
        groups: The classes of each group, for costs with `within_group` or `further_group`.
        prevalence: Each class's share in production, if it differs from that in these rows.
        min_coverage: The share of new rows whose set must hold the true class.
        min_class_coverage: The same for some classes, as in `{"malignant": 0.99}`.

    Raises:
        InvalidInput: With the argument, the row and the cause.
    """
    table = as_probabilities(probabilities, truncated=True, logits=logits)
    if not len(table) or table.shape[1] > MOST_CLASSES:
        raise InvalidInput(
            f"Give at least one row, of at most {MOST_CLASSES:,} classes.", "probabilities"
        )
    names = class_names(classes, table.shape[1])
    terms = checked_terms(
        order=order,
        groups=groups,
        prevalence=prevalence,
        max_set_size=max_set_size,
        allow_empty=allow_empty,
        min_coverage=min_coverage,
        min_class_coverage=min_class_coverage,
    )
    check_class_facts(terms.order, terms.groups, names)
    known = theta_or_costs(theta, costs, names, terms)
    sample = sample_of(names, label_columns(labels, names, len(table)), table)
    return Tailored(names, sample, known, terms).rule
