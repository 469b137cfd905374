"""Which figures the console and the reports show, in what order, and what they mean in words.

The API counts an empty set as missed. Pages count it apart, as "no answer", which is what
respondents were asked about: a rule that declines a poisonous mushroom has not called it edible.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean, median_low
from typing import Any

import msgspec
import numpy as np

from hedgemeter.elicitation.costs import NO_COST
from hedgemeter.schemas.costs import Costs, SizeCost
from hedgemeter.schemas.datasets import Classes, ClassEvidence, Dataset, ModelStatistics
from hedgemeter.schemas.decisions import ClassMisses, Recommendation
from hedgemeter.schemas.options import SessionOptions

NOTABLE = 1.5
"""One mistake is called graver than another if it costs this many times as much."""
MOST_PARTINGS = 3
STARTING_HANDLING = 0.25
TERMS = {"min_coverage", "min_class_coverage", "prevalence", "max_set_size", "allow_empty"}


def typed(value: float, digits: int) -> str:
    """A number as somebody would type it: rounded, and with no exponent."""
    digits = max(digits, len(str(int(value))))
    return np.format_float_positional(float(value), digits, fractional=False, trim="-")


def models(dataset: Dataset, choice: Recommendation | None = None) -> dict[str, ModelStatistics]:
    """The models that competed for a choice or, with none, those that were uploaded."""
    competing = {each.model for each in choice.candidates} if choice else set()
    every = dataset.models.items()
    return {name: own for name, own in every if name in competing or not (choice or own.derived)}


def unanswered(each: ClassEvidence, model: str) -> int:
    return round(each.count * (each.models[model].empty or 0))


def misses(each: ClassEvidence, model: str) -> int:
    return each.models[model].missed - unanswered(each, model)


def telling_classes(classes: Classes, models: Collection[str]) -> list[tuple[str, ClassEvidence]]:
    """The classes that have instances. First come those whose misses part the models most."""

    def spread(each: tuple[str, ClassEvidence]) -> tuple[int, int]:
        missed = [misses(each[1], name) for name in models] or [0]
        return max(missed) - min(missed), max(missed)

    present = [(name, each) for name, each in classes.classes.items() if each.count]
    return sorted(present, key=spread, reverse=True)


def partings(classes: Classes, model: str, other: str) -> list[tuple[str, int, int, int]]:
    """The classes on which two models differ most, each with its cases and both models' misses."""
    telling = telling_classes(classes, (model, other))[:MOST_PARTINGS]
    found = [(name, each.count, misses(each, model), misses(each, other)) for name, each in telling]
    return [each for each in found if each[2] != each[3]]


def as_partings(differences: Sequence[ClassMisses]) -> list[tuple[str, int, int, int]]:
    return [(d.label, d.count, d.missed, d.runner_up_missed or 0) for d in differences]


def hedged_share(classes: Classes, model: str) -> float:
    """The share of a model's sets that have several classes."""
    every = classes.classes.values()
    hedged = sum(each.count * (each.models[model].hedged or 0) for each in every)
    return hedged / sum(each.count for each in every)


def share_of_misses(classes: Classes, model: str, labels: Collection[str]) -> float:
    """The share of a model's misses that fall on these classes."""
    missed = {label: misses(each, model) for label, each in classes.classes.items()}
    return sum(missed[label] for label in labels) / max(sum(missed.values()), 1)


def excesses(choice: Recommendation) -> list[tuple[str, float]]:
    """The choice and then each rival, with how much more it costs than the choice, as a share."""
    unit = max(choice.cost, NO_COST)
    return [(choice.model, 0), *((rival.model, rival.lead / unit) for rival in choice.rivals)]


def dearest_first(
    costs: Mapping[str, float] | None, classes: Sequence[str], default: float
) -> list[tuple[str, float]]:
    """Every class with its cost."""
    every = [(label, (costs or {}).get(label, default)) for label in classes]
    return sorted(every, key=lambda each: -each[1])


def confusions(costs: Costs) -> list[tuple[str, str, float]]:
    """The true class, the named class and the cost of each stated confusion, dearest first."""
    rows = (costs.confusion or {}).items()
    stated = [(true, named, cost) for true, row in rows for named, cost in row.items()]
    return sorted(stated, key=lambda each: -each[2])


def priorities(
    costs: Costs, classes: Sequence[str], declines: bool = False, max_set_size: int | None = None
) -> Iterator[str]:
    """What stands out in some people's costs. No answer is spoken of if the choice `declines`."""
    miss = {label: _mean_miss(costs, label, classes) for label in classes}
    if not (ordinary := median_low(miss.values())):
        return
    grave = [label for label in classes if miss[label] >= NOTABLE * ordinary]
    for label in sorted(grave, key=lambda label: -miss[label])[:2]:
        times = typed(miss[label] / ordinary, 2)
        yield f"They count a missed “{label}” as {times} other misses."
    if not grave:
        yield "Their answers mark no class as much graver to miss than the others."
    for true, named, cost in confusions(costs)[:1]:
        reverse = _confusion(costs, named, true)
        if cost >= NOTABLE * reverse > 0:
            times = typed(cost / reverse, 2)
            yield f"Taking “{true}” for “{named}” is {times} times as bad as the reverse."
    if costs.within_group is not None and NOTABLE * costs.within_group <= 1:
        yield f"A miss within the true group does {costs.within_group:.0%} of the harm of another."
    yield from _on_alarms(costs, classes, ordinary)
    if max_set_size != 1:
        yield from _on_lists(costs, classes, ordinary)
    for empty in (each for each in costs.sizes if each.size == 0 and declines):
        share = (empty.handling or 0) / ordinary + (1 if empty.harm is None else empty.harm)
        yield f"No answer costs them {share:.0%} of an ordinary miss."


def _on_alarms(costs: Costs, classes: Sequence[str], ordinary_miss: float) -> Iterator[str]:
    alarms = {label: (costs.alarm or {}).get(label, 0) for label in classes}
    usual_alarm, dearest = median_low(alarms.values()), max(alarms, key=alarms.__getitem__)
    if alarms[dearest] >= max(NOTABLE * usual_alarm, ordinary_miss / 4):
        times = typed(alarms[dearest] / ordinary_miss, 2)
        yield f"Naming “{dearest}” without cause costs them {times} times an ordinary miss."


def _on_lists(costs: Costs, classes: Sequence[str], ordinary_miss: float) -> Iterator[str]:
    usual_alarm = median_low((costs.alarm or {}).get(label, 0) for label in classes)
    handling = sum(each.handling or 0 for each in costs.sizes if each.size == 2)
    if costs.act_on_gravest:
        yield "They act on the gravest class in a list."
    elif (pair := handling + usual_alarm + (costs.further_group or 0)) >= ordinary_miss / NOTABLE:
        yield "A list of two is of little more use to them than an ordinary miss."
    elif pair:
        lists = typed(ordinary_miss / pair, 2)
        yield f"They would accept {lists} lists of two to avoid one ordinary miss."


def _confusion(costs: Costs, true: str, named: str) -> float:
    return (costs.confusion or {}).get(true, {}).get(named, costs.miss.get(true, 1))


def _mean_miss(costs: Costs, label: str, classes: Sequence[str]) -> float:
    if label not in (costs.confusion or {}):
        return costs.miss.get(label, 1)
    return fmean(_confusion(costs, label, named) for named in classes if named != label)


def starting_costs(classes: int) -> Costs:
    """Costs to edit while nobody has answered: equal misses, and a price for each extra option."""
    lists = [SizeCost(size, STARTING_HANDLING * (size - 1), 1) for size in sorted({2, classes})]
    return Costs(sizes=[SizeCost(0, 0, 1), *lists])


def known_costs(costs: Costs, options: SessionOptions) -> dict[str, Any]:
    """The request that ranks models, or tailors a rule, by these costs within a study's limits."""
    given = msgspec.to_builtins(options).items()
    terms = {name: value for name, value in given if name in TERMS and value is not None}
    return terms | {"costs": msgspec.to_builtins(costs)}
