"""Checks on the arguments that the package's functions share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.class_names import NotAClass, class_name
from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.predictions import Bools, Ints
from hedgemeter.elicitation.options import DEFAULTS, Options
from hedgemeter.elicitation.paper.utility import check_theta
from hedgemeter.elicitation.stated import as_arrays
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import costs as wire
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.validation import checked


def theta_or_costs(
    theta: float | None, costs: Any, classes: Sequence[str], terms: Options = DEFAULTS
) -> Costs:
    """Whichever of θ and costs was given, once checked. `costs` are in their JSON shape."""
    if theta is None and costs is not None:
        return as_arrays(checked(wire.Costs, costs, "costs"), classes, terms.order, terms.groups)
    if theta is None or costs is not None:
        raise InvalidInput("Give either theta or costs.", "theta" if costs is None else "costs")
    check_theta(theta)
    return Costs.paper(theta, len(classes))


def checked_terms(**given: Any) -> Options:
    """The default terms with these options of a session, once checked."""
    options = checked(SessionOptions, given)
    return replace(DEFAULTS, **{name: getattr(options, name) for name in given})


def class_names(classes: ArrayLike | None, count: int) -> tuple[str, ...]:
    """The name of each of so many columns, which is its index unless the caller says otherwise."""
    given = np.asarray(range(count) if classes is None else classes, dtype=object)
    names = tuple(_named(name, "classes") for name in given) if given.shape == (count,) else ()
    if len(set(names)) != count:
        raise InvalidInput(f"classes must name each of the {count} columns once.", "classes")
    return names


def as_mask(sets: ArrayLike, dimensions: Sequence[int], expected: str) -> Bools:
    """The sets as an array of booleans. `expected` begins the error if they are not."""
    try:
        mask = np.asarray(sets)
    except ValueError:
        mask = np.empty(0)
    if mask.ndim not in dimensions or not mask.size or not _is_boolean(mask):
        raise InvalidInput(f"{expected} mask of booleans.", "sets")
    return mask.astype(bool, copy=False)


def label_columns(labels: ArrayLike, classes: Sequence[str], rows: int) -> Ints:
    """(rows,) The column of each label."""
    column_of = {name: column for column, name in enumerate(classes)}
    try:
        distinct, inverse = np.unique(np.asarray(labels).ravel(), return_inverse=True)
    except (TypeError, ValueError):
        raise InvalidInput("Give each row one label, all of one type.", "labels") from None
    names = [_named(label, "labels") for label in distinct.tolist()]
    for label in names:
        if label not in column_of:
            raise InvalidInput(
                f"The label {label!r} has no column. Pass the columns' names as classes.", "labels"
            )
    if len(inverse) != rows:
        raise InvalidInput(f"Give one label for each of the {rows} rows.", "labels")
    return np.array([column_of[label] for label in names], dtype=np.intp)[inverse]


def _named(value: object, field: str) -> str:
    try:
        return class_name(value)
    except NotAClass as error:
        raise InvalidInput(f"In {field}, {error}", field) from None


def _is_boolean(values: np.ndarray) -> bool:
    return values.dtype == bool or bool(((values == 0) | (values == 1)).all())
