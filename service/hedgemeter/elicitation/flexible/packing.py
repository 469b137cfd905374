"""Draws of costs to bytes and back. Packed, they need neither the prior nor the data set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs, Grouping, Triage
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.flexible.prior import interpolation
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.state import PackedDraws
from hedgemeter.schemas import costs as wire

PACKED = np.dtype("<f4")


def pack(draws: Costs, labels: Ints, sizes: Ints, classes: Sequence[str]) -> PackedDraws:
    """The classes other than `labels` share their mean. A table of confusions has them all."""
    if draws.confusion is not None:
        labels = np.arange(len(classes))
    others = ~np.isin(np.arange(len(classes)), labels)

    def by_class(values: Floats) -> Floats:
        rest = values[:, others] if others.any() else values
        return np.hstack([values[:, labels], rest.mean(axis=1, keepdims=True)])

    def packed(*parts: Floats) -> bytes:
        return np.column_stack(parts).astype(PACKED).tobytes()

    return PackedDraws(
        tuple(classes[label] for label in labels),
        tuple(sizes.tolist()),
        packed(by_class(draws.miss), draws.handling[:, sizes], draws.harm[:, sizes]),
        packed(by_class(draws.alarms)) if draws.alarms.any() else b"",
        packed(*draws.grouping[1:]) if draws.grouping else b"",
        b"" if draws.confusion is None else draws.confusion.astype(PACKED).tobytes(),
        draws.triage.acts.tobytes() if draws.triage else b"",
    )


def unpack(packed: PackedDraws, options: Options, classes: Sequence[str]) -> Costs:
    named, points = len(packed.classes), len(packed.sizes)
    values = np.frombuffer(packed.values, PACKED).reshape(-1, named + 1 + 2 * points)
    column_of = {name: column for column, name in enumerate(packed.classes)}
    columns = np.array([column_of.get(name, named) for name in classes])
    known = options.costs or wire.CostParts()

    def table(part: bytes) -> Floats:
        return np.frombuffer(part, PACKED).reshape(len(values), -1)

    def by_class(part: Floats, stated_part: dict[str, float] | None) -> Floats:
        if not stated_part:
            return part[:, columns]
        fixed = np.array([stated_part.get(name, np.nan) for name in classes], dtype=PACKED)
        return np.where(np.isnan(fixed), part[:, columns], fixed)

    weights = interpolation(np.arange(len(classes) + 1), np.array(packed.sizes)).T
    handling, harm = values[:, -2 * points : -points] @ weights, values[:, -points:] @ weights
    costs = Costs(by_class(values, known.miss), handling, harm)
    if packed.alarms:
        costs = replace(costs, alarm=by_class(table(packed.alarms), known.alarm))
    if packed.grouping:
        groups = stated.group_numbers(known.groups or options.groups, classes)
        assert groups is not None
        costs = replace(costs, grouping=Grouping(groups, *table(packed.grouping).T))
    if packed.confusion:
        confusion = table(packed.confusion).reshape(-1, named, named)
        costs = replace(costs, confusion=confusion[:, columns[:, None], columns])
    if any(packed.acts):
        gravity = stated.gravity(known.order or options.order, classes)
        assert gravity is not None
        costs = replace(costs, triage=Triage(gravity, np.frombuffer(packed.acts, bool)))
    return costs
