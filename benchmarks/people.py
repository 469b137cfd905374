"""Simulated people, each with costs of their own and a way of answering.

They import nothing of the service, and see only what a person would see. But most kinds have costs
that the service's model can express, and its prior was written with all of `KINDS` in view.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.respondents import OTHER_SIDE

STANDS_OUT = 3
"""People tick a class that is this many times as costly as the usual one."""
MOST_TICKS = 3


class Field(NamedTuple):
    """What a person knows of their line of work."""

    classes: Sequence
    """From mild to grave, if they have an order."""
    dangerous: object = None
    groups: Mapping[str, Sequence] | None = None


@dataclass(frozen=True)
class Values:
    """A person's costs."""

    classes: Sequence
    table: Callable
    """From the (n, K) mask of some sets, to what each costs for each of the K true classes."""

    def __call__(self, label, shown):
        mask = np.array([[name in shown for name in self.classes]])
        return float(self.table(mask)[0, self.classes.index(label)])

    def concerns(self):
        """The classes that are plainly grave to miss, and those that are plainly dear to name."""
        single = np.eye(len(self.classes), dtype=bool)
        wrong = np.where(single, np.nan, self.table(single))
        pairs = np.array([self.table(single | named).diagonal() for named in single])
        naming = np.nanmedian(np.where(single, np.nan, pairs), axis=1)
        missing = np.nanmedian(wrong - naming[:, None] + naming.min(), axis=0)
        return self._standing_out(missing), self._standing_out(naming)

    def _standing_out(self, costs):
        usual = np.sort(costs)[(len(costs) - 1) // 2]
        dearest = np.argsort(-costs)[:MOST_TICKS]
        return [self.classes[n] for n in dearest if costs[n] >= STANDS_OUT * usual > 0]


@dataclass(frozen=True)
class Person:
    """Compares the two sides' total costs, and calls equal totals a tie."""

    cost: Callable
    """Of (true class, predicted classes)."""
    misjudgement: float = 0.15
    """The standard deviation of the error in the log of the totals' ratio."""
    slips: float = 0.05
    """The share of answers that go to the wrong side, and of ticks that are forgotten or added."""
    numbness: float = 1
    """n bad cases feel like n to this power."""
    counting: float = 0
    """The share of questions at which they prefer the side with fewer bad cases."""
    hesitation: float = 1
    """They can't say when the sides seem within this factor of each other."""
    skims: bool = False
    """Whether they read only the sentence, which names a list's first two wrong options."""

    def choose(self, labels, a, b, random: Random):
        sides = [[self._seen(*each) for each in zip(labels, side, strict=True)] for side in (a, b)]
        bad = [sum({*shown} != {label} for label, shown in side) for side in sides]
        if self.counting and random.random() < self.counting and bad[0] != bad[1]:
            return "a" if bad[0] < bad[1] else "b"
        first, second = (
            sum(self.cost(*each) for each in side) * max(count, 1) ** (self.numbness - 1)
            for side, count in zip(sides, bad, strict=True)
        )
        if math.isclose(first, second, abs_tol=1e-9):
            return random.choice("ab") if random.random() < self.slips else "tie"
        first *= random.lognormvariate(0, self.misjudgement)
        if max(first, second) < self.hesitation * min(first, second):
            return "skip"
        choice = "a" if first < second else "b"
        return OTHER_SIDE[choice] if random.random() < self.slips else choice

    def concerns(self, random: Random):
        """What they tick in the opening: classes that are grave to miss, and dear to name."""

        def ticks(meant):
            kept = [name for name in meant if random.random() >= self.slips]
            stray = [random.choice(self.cost.classes)] * (random.random() < self.slips)
            return tuple(dict.fromkeys(kept + stray))

        return tuple(map(ticks, self.cost.concerns()))

    def _seen(self, label, shown):
        """A skimmer takes the options that the sentence only counts for arbitrary ones."""
        wrong = [name for name in shown if name != label]
        if not self.skims or len(wrong) <= 2:
            return label, shown
        others = [name for name in self.cost.classes if name not in (label, *wrong[:2])]
        return label, [label] * (label in shown) + wrong[:2] + others[: len(wrong) - 2]


@dataclass(frozen=True)
class Clicker:
    """Presses one of these buttons at random, without looking."""

    buttons: Sequence[str]

    def choose(self, labels, a, b, random: Random):
        return random.choice(self.buttons)

    def concerns(self, random: Random):
        return (), ()


def log_uniform(random, low, high):
    return low * (high / low) ** random.random()


def _by_size(field, right, wrong=lambda size: 1):
    """Costs from two functions of an (n, 1) column of sizes. `wrong` may vary by true class."""

    def table(mask):
        size = mask.sum(axis=1, keepdims=True)
        return np.where(mask, right(np.maximum(size, 1)), wrong(size)) * 1.0

    return Values(field.classes, table)


def _one_class(field, name, its, others):
    return np.array([its if each == name else others for each in field.classes])


def _alarms(mask, prices):
    """(n, K) The prices of a set's classes, less that of the true one."""
    return (mask @ prices)[:, None] - mask * prices


def _extra(mask):
    return np.maximum(mask.sum(axis=1, keepdims=True) - 1, 0)


def _papers_curve(random):
    theta = random.uniform(1, 3)
    return lambda size: 1 - theta / size - (1 - theta) / size**2


def paper(field, random):
    return _by_size(field, _papers_curve(random))


def f_measure(field, random):
    b = random.uniform(0.7, 3)
    return _by_size(field, lambda size: 1 - (1 + b * b) / (b * b + size))


def effort(field, random):
    each = random.uniform(0.03, 0.25)
    return Values(field.classes, lambda mask: each * _extra(mask) + ~mask)


def referral(field, random):
    price = random.uniform(0.1, 0.5)
    return _by_size(field, lambda size: price * (size > 1))


def scanner(field, random):
    longest = random.randint(3, 6)
    return _by_size(field, lambda size: np.where(size <= longest, 0.02 * (size - 1), 0.9))


def critical(field, random):
    misses = _one_class(field, random.choice(field.classes), random.uniform(4, 20), 1)
    return _by_size(field, _papers_curve(random), lambda _: misses)


def graded(field, random):
    each = random.uniform(0.08, 0.3)
    misses = np.array([random.lognormvariate(0, 0.8) for _ in field.classes])
    return _by_size(field, lambda size: np.minimum(each * (size - 1), 0.9), lambda _: misses)


def wary(field, random):
    curve, hedged, empty = _papers_curve(random), random.uniform(0.6, 1), random.uniform(0.2, 0.5)
    wrong = np.array([empty, 1, hedged])
    return _by_size(field, lambda size: hedged * curve(size), lambda size: wrong[size.clip(0, 2)])


def clinician(field, random):
    price = random.uniform(0.5, 0.75)
    misses = _one_class(field, field.dangerous, random.uniform(5, 25), 1)

    def wrong(size):
        return np.where(size == 1, misses, price + misses / 4 * (size > 0))

    return _by_size(field, lambda size: price * (size > 1), wrong)


def agent(field, random):
    each = random.uniform(1 / 60, 1 / 15)
    return _by_size(
        field, lambda size: each * (size - 1) / 2, lambda size: 1 + each * np.maximum(size - 1, 0)
    )


def triage(field, random):
    """Acts on the gravest class listed, and takes no answer for the gravest of all."""
    factor, power = log_uniform(random, 3, 20), random.uniform(1, 1.6)
    each, empty = log_uniform(random, 0.01, 0.1), log_uniform(random, 0.1, 0.4)
    places = np.linspace(0, 1, len(field.classes))

    def table(mask):
        answered = mask.any(axis=1, keepdims=True)
        gap = np.where(answered, (mask * places).max(axis=1, keepdims=True), 1) - places
        error = np.where(gap > 0, gap, factor * np.abs(gap) ** power)
        return error + each * _extra(mask) + empty * ~answered

    return Values(field.classes, table)


def taxonomy(field, random):
    near, further = log_uniform(random, 0.1, 0.4), log_uniform(random, 0.1, 0.35)
    sibling, empty = log_uniform(random, 0.02, 0.08), random.uniform(0.3, 0.7)
    member = np.array([[name in each for each in field.groups.values()] for name in field.classes])

    def table(mask):
        listed = mask @ member.astype(np.float32) > 0
        work = further * _extra(listed) + sibling * (_extra(mask) - _extra(listed))
        miss = ~mask * np.where(listed[:, member.argmax(axis=1)], near, 1)
        return np.where(mask.any(axis=1, keepdims=True), work + miss, empty)

    return Values(field.classes, table)


def false_alarm(field, random):
    feared, alarm = random.choice(field.classes), log_uniform(random, 0.5, 3)
    alarms = _one_class(field, feared, alarm, 0)
    misses = _one_class(field, feared, alarm * log_uniform(random, 1.5, 6), 1)
    each = log_uniform(random, 0.03, 0.15)
    return Values(
        field.classes, lambda mask: each * _extra(mask) + _alarms(mask, alarms) + ~mask * misses
    )


def work_up(field, random):
    usual = log_uniform(random, 0.04, 0.2)
    prices = np.array([usual * random.lognormvariate(0, 0.8) for _ in field.classes])
    misses = np.array([random.lognormvariate(0, 0.7) for _ in field.classes])
    return Values(field.classes, lambda mask: _alarms(mask, prices) + ~mask * misses)


def one_grave_class(field, random):
    misses = _one_class(field, random.choice(field.classes), 30, 1)
    each = log_uniform(random, 0.03, 0.25)
    return Values(field.classes, lambda mask: each * _extra(mask) + ~mask * misses)


def sorter(field, random):
    """A parcel sent the wrong way costs that route's fare. Any other answer goes to a clerk."""
    fares = np.array([log_uniform(random, 0.4, 3) for _ in field.classes])
    clerk, each = log_uniform(random, 0.1, 0.4), log_uniform(random, 0.03, 0.15)

    def table(mask):
        size = mask.sum(axis=1, keepdims=True)
        searched = clerk + each * np.log2(np.maximum(size, 1)) + 0.5 * ~mask
        return np.where(size == 1, ~mask * (mask @ fares)[:, None], searched)

    return Values(field.classes, table)


def moderator(field, random):
    """Cares mostly whether a post is allowed or banned, and the owner does not say which are."""
    banned = np.zeros(len(field.classes), dtype=bool)
    banned[random.sample(range(len(banned)), max(len(banned) // 3, 1))] = True
    harm, review = log_uniform(random, 2, 10), log_uniform(random, 0.15, 0.6)

    def table(mask):
        bans, allows = ((mask & side).any(axis=1, keepdims=True) for side in (banned, ~banned))
        decided = np.where(bans, ~banned, harm * banned)
        return np.where(bans == allows, review, decided) + 0.15 * ~mask + 0.02 * _extra(mask)

    return Values(field.classes, table)


def pharmacist(field, random):
    """Must never confuse one pair of classes in ten, and checks each option against all others."""
    count, each = len(field.classes), log_uniform(random, 0.02, 0.15)
    risks = np.triu([[random.random() < 0.1 for _ in range(count)] for _ in range(count)], 1)
    risks, danger = (risks | risks.T).astype(np.float32), log_uniform(random, 4, 15)

    def table(mask):
        checks = each * _extra(mask) * (_extra(mask) + 1) / 2
        return checks + ~mask * np.where(mask @ risks > 0, danger, 1)

    return Values(field.classes, table)


KINDS = {
    "Paper": paper,
    "F-measure": f_measure,
    "Effort": effort,
    "Referral": referral,
    "Scanner": scanner,
    "Critical": critical,
    "Graded": graded,
    "Wary": wary,
    "Clinician": clinician,
    "Agent": agent,
    "False alarm": false_alarm,
    "Work-up": work_up,
    "Triage": triage,
    "Taxonomy": taxonomy,
}
"""Triage needs classes in order, and Taxonomy groups."""
OTHER_TRADES = {"Sorter": sorter, "Moderator": moderator, "Pharmacist": pharmacist}
"""Written once the prior was fixed, and never tuned on. The cost model cannot express them."""
BIASES = {
    "Numb to numbers": lambda random: {"numbness": random.uniform(0.7, 0.9)},
    "Counter": lambda random: {"counting": random.uniform(0.15, 0.3)},
    "Hesitant": lambda random: {"hesitation": random.uniform(1.3, 2)},
    "Skimmer": lambda random: {"skims": True},
}
"""How each way of answering departs from a careful `Person`."""
CLICKERS = {
    "A or B at random": Clicker("ab"),
    "Any button at random": Clicker(("a", "b", "tie", "skip")),
    "Always A": Clicker("a"),
    "Always a tie": Clicker(("tie",)),
    "Always “Can’t say”": Clicker(("skip",)),
}
