"""Costs and facts about classes as people write them, to arrays and back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hedgemeter.elicitation.costs import Costs, Grouping, Triage, class_indices
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import costs as wire

Groups = Mapping[str, Sequence[str]]

SIZES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16, 20, 40, 100)
"""An estimate is written out at these sizes, and is linear between them."""
SUM_TOLERANCE = 0.011
"""Shares may miss a sum of 1 by this much, as they do when rounded to whole percentages."""


def as_arrays(
    stated: wire.CostParts,
    classes: Sequence[str],
    order: Sequence[str] | None = None,
    groups: Groups | None = None,
) -> Costs:
    """The costs for these classes. `order` and `groups` are used if the costs have none.

    Raises `InvalidInput`, which names the field.
    """
    handling, harm = (curve(stated, part, len(classes)) for part in ("handling", "harm"))
    costs = Costs(by_class(stated.miss, classes, "costs.miss", 1), handling, harm)
    if stated.alarm:
        costs = replace(costs, alarm=by_class(stated.alarm, classes, "costs.alarm", 0))
    numbers = group_numbers(stated.groups, classes, "costs.groups")
    if stated.within_group is not None or stated.further_group is not None:
        numbers = group_numbers(groups, classes) if numbers is None else numbers
        if numbers is None:
            raise InvalidInput(
                "within_group and further_group need to know the groups. Give groups.",
                "costs.groups",
            )
        within_group = np.float64(1 if stated.within_group is None else stated.within_group)
        prices = np.asarray(within_group), np.asarray(np.float64(stated.further_group or 0))
        costs = replace(costs, grouping=Grouping(numbers, *prices))
    if stated.confusion:
        table = stated_confusions(stated, classes)
        costs = replace(costs, confusion=np.where(np.isnan(table), costs.confusions, table))
    places = gravity(stated.order, classes, "costs.order")
    if stated.act_on_gravest:
        places = gravity(order, classes) if places is None else places
        if places is None:
            raise InvalidInput(
                "act_on_gravest needs the classes from mild to grave. Give order.", "costs.order"
            )
        costs = replace(costs, triage=Triage(places, np.asarray(True)))
    return costs


def written(costs: Costs, classes: Sequence[str], groups: Groups | None = None) -> wire.Costs:
    """One person's costs in their wire shape. `groups` may have the names of their groups."""

    def unlike(values: Floats, defaults: Floats | float) -> dict[str, float]:
        rounded = _rounded(values)
        differing = np.flatnonzero(rounded != _rounded(np.asarray(defaults))).tolist()
        return {classes[label]: rounded.item(label) for label in differing}

    sizes = sorted({min(size, len(classes)) for size in (*SIZES, len(classes))} - {1})
    handling, harm = _rounded(np.array([costs.handling, costs.harm])[:, sizes]).tolist()
    by_size = list(map(wire.SizeCost, sizes, handling, harm))
    reply = wire.Costs(miss=unlike(costs.miss, 1), sizes=by_size)
    reply.alarm = unlike(costs.alarms, 0) or None
    if costs.confusion is not None:
        rows = map(unlike, costs.confusion, replace(costs, confusion=None).confusions)
        reply.confusion = {name: row for name, row in zip(classes, rows, strict=True) if row}
    if costs.grouping:
        reply.groups = _named_groups(costs.grouping.groups, classes, groups)
        reply.within_group, reply.further_group = _rounded(np.array(costs.grouping[1:])).tolist()
    if costs.triage and costs.triage.acts:
        reply.order = tuple(classes[label] for label in costs.triage.gravity.argsort())
        reply.act_on_gravest = True
    return reply


def check_class_facts(
    order: Sequence[str] | None, groups: Groups | None, classes: Sequence[str]
) -> None:
    """Raise `InvalidInput` unless at most one of the two is given, and it fits the classes."""
    if order and groups:
        raise InvalidInput("Give the classes either an order or groups, not both.", "groups")
    gravity(order, classes)
    group_numbers(groups, classes)


def gravity(
    order: Sequence[str] | None, classes: Sequence[str], field: str = "order"
) -> Ints | None:
    """(K,) The place of each class in the order."""
    if order is None:
        return None
    labels = distinct_classes(order, classes, field)
    if left_out := sorted(set(range(len(classes))) - set(labels)):
        raise InvalidInput(
            f"{field} leaves out {classes[left_out[0]]!r}. List every class, from mild to grave.",
            field,
        )
    return np.argsort(labels)


def group_numbers(
    groups: Groups | None, classes: Sequence[str], field: str = "groups"
) -> Ints | None:
    """(K,) The group of each class, from 0. A class that is in none is a group by itself."""
    return _numbered(_members(groups), tuple(classes), field) if groups else None


def shares(
    prevalence: Mapping[str, float] | None, classes: Sequence[str], class_counts: Ints | Floats
) -> Floats | None:
    """(K,) The share of each class in production. A class that is left out does not occur."""
    if prevalence is None:
        return None
    values = by_class(prevalence, classes, "prevalence", 0)
    if (values < 0).any() or not abs(values.sum() - 1) <= SUM_TOLERANCE:
        raise InvalidInput(
            f"The shares in prevalence sum to {values.sum():g}. Give each class its share of the "
            "cases in production, from 0 to 1, so that they sum to 1.",
            "prevalence",
        )
    if len(unseen := np.flatnonzero((values > 0) & (class_counts == 0))):
        raise InvalidInput(
            f"No row is of the class {classes[unseen[0]]!r}, so it cannot be given a share. "
            "Leave it out of prevalence, or upload rows of it.",
            "prevalence",
        )
    return np.asarray(values / values.sum())


def class_floors(
    floors: Mapping[str, float], classes: Sequence[str], class_counts: Ints
) -> dict[int, float]:
    """Each floor on a class's coverage, by the index of the class, which must have rows."""
    labels = class_indices(floors, classes, "min_class_coverage")
    for label in labels:
        if not class_counts[label]:
            raise InvalidInput(
                f"No instance is of the class {classes[label]!r}, so its coverage is unknown. "
                "Leave it out, or upload a test set that has some.",
                "min_class_coverage",
            )
    return dict(zip(labels, floors.values(), strict=True))


def distinct_classes(names: Sequence[str], classes: Sequence[str], field: str) -> list[int]:
    """The index of each named class. Raises `InvalidInput` if one is unknown or repeated."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"{field} has {repeated[0]!r} twice. Name each class once.", field)
    return class_indices(names, classes, field)


def by_class(
    values: Mapping[str, float], classes: Sequence[str], field: str, default: float
) -> Floats:
    """(K,) The value of each class."""
    array = np.full(len(classes), default, dtype=np.float64)
    array[class_indices(values, classes, field)] = list(values.values())
    return array


def stated_confusions(stated: wire.CostParts, classes: Sequence[str]) -> Floats:
    """(K, K) The confusions that are stated, and NaN for the others."""
    field, rows = "costs.confusion", stated.confusion or {}
    table = np.full((len(classes), len(classes)), np.nan)
    for label, row in zip(class_indices(rows, classes, field), rows.values(), strict=True):
        table[label] = by_class(row, classes, field, np.nan)
        if table[label, label] > 0:
            raise InvalidInput(
                f"Naming {classes[label]!r} when it is true is no confusion, and costs 0. "
                "Subtract that cost from the rest of its row.",
                field,
            )
    return table


def points(stated: wire.CostParts, part: str) -> dict[int, float]:
    """The stated `handling` or `harm`, by size."""
    for size, count in Counter(each.size for each in stated.sizes).items():
        if count > 1:
            raise InvalidInput(f"Size {size} is listed twice. Keep one.", "costs.sizes")
    for each in stated.sizes:
        if each.handling is None and each.harm is None:
            raise InvalidInput(f"Give size {each.size} a handling, a harm or both.", "costs.sizes")
        if each.size == 1 and (each.handling or each.harm not in (None, 1)):
            raise InvalidInput(
                "A single class has handling 0 and harm 1, since other sizes are measured against "
                "it. Leave size 1 out, and state what a wrong one costs in costs.miss.",
                "costs.sizes",
            )
    values = {each.size: getattr(each, part) for each in stated.sizes if each.size != 1}
    return {size: values[size] for size in sorted(values) if values[size] is not None}


def curve(stated: wire.CostParts, part: str, classes: int) -> Floats:
    """(K + 1,) `handling` or `harm`: linear between the stated sizes, and level past the last."""
    of_one_class = float(part == "harm")
    known = {0: of_one_class, 1: of_one_class} | points(stated, part)
    return np.interp(np.arange(classes + 1), list(known), list(known.values()))


def _named_groups(
    numbers: Ints, classes: Sequence[str], known: Groups | None
) -> dict[str, tuple[str, ...]]:
    """The `known` groups if they are these, and otherwise `group 1` and so on."""
    if known and np.array_equal(numbers, _numbered(_members(known), tuple(classes), "groups")):
        return dict(zip(known, _members(known), strict=True))
    names = np.array(classes, dtype=object)
    return {f"group {at + 1}": tuple(names[numbers == at]) for at in range(numbers.max() + 1)}


def _members(groups: Groups) -> tuple[tuple[str, ...], ...]:
    return tuple(map(tuple, groups.values()))


@lru_cache(maxsize=16)
def _numbered(groups: tuple[tuple[str, ...], ...], classes: tuple[str, ...], field: str) -> Ints:
    """(K,) The group of each class. It is cached, since a panel's members share their groups."""
    labels = distinct_classes([name for each in groups for name in each], classes, field)
    numbers = len(groups) + np.arange(len(classes))
    numbers[labels] = np.arange(len(groups)).repeat([len(each) for each in groups])
    return np.unique(numbers, return_inverse=True)[1]


def _rounded(values: Floats) -> Floats:
    """Round to six significant digits, which is all that a float32 has."""
    return np.array([float(f"{each:.6g}") for each in values.ravel()]).reshape(values.shape)
