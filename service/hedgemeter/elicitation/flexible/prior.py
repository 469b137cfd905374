"""What people's costs may be, given what the owner has stated and what the person has ticked."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import Costs, Grouping, Triage, class_indices
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints
from hedgemeter.elicitation.flexible.parameters import (
    Growth,
    Harm,
    Trait,
    log_uniform,
    normal,
    often_one,
    pick,
    piecewise,
    uniform,
    upper_tail,
)
from hedgemeter.elicitation.flexible.tuning import Tuning
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN
from hedgemeter.schemas.costs import CostParts

FEW_CLASSES = 12
"""With up to this many classes, misses are divided by their median. With more, it is near 1."""
MAX_STATED_SIZES = 8
PASSED_OVER = np.array([0.7, 0.25, 0.05])
"""The chances of no tick, one and several, from a person who gives the opening little thought."""


class Prior:
    """From points in the cube to costs, for some of the classes and for sets up to some size.

    Classes are independent given the traits, so a sampler needs only those that answers are about.
    """

    def __init__(
        self,
        options: Options,
        classes: tuple[str, ...],
        names_known: bool,
        tuning: Tuning,
        wanted: Collection[int] | None = None,
        longest: int | None = None,
    ) -> None:
        """Unless `names_known`, costs depend only on the true class and the size."""
        self._tuning, self._names_known = tuning, names_known
        self._known = known = options.costs or CostParts()
        self._gravity = stated.gravity(known.order or options.order, classes)
        self._confusions = stated.stated_confusions(known, classes) if known.confusion else None
        self._few = len(classes) <= FEW_CLASSES
        if self._few or self._gravity is not None or known.confusion or wanted is None:
            wanted = range(len(classes))
        self.labels = labels = np.array(sorted(wanted), dtype=np.intp)
        self.dimensions = len(Trait) + 2 * len(labels)
        groups = stated.group_numbers(known.groups or options.groups, classes)
        self._groups = None if groups is None else groups[labels]
        self._misses = stated.by_class(known.miss, classes, "costs.miss", np.nan)[labels]
        # Costs that price every miss and some list are whole: they have no alarm but those stated.
        is_whole = len(known.miss) == len(classes) and bool(known.sizes)
        unstated = 0 if is_whole else np.nan
        self._alarms = stated.by_class(known.alarm or {}, classes, "costs.alarm", unstated)[labels]
        concerns = options.concerns
        self._grave = _Ticks(concerns and concerns.grave, classes, labels)
        self._dear = _Ticks(concerns and concerns.alarms, classes, labels)

        largest = max(len(classes), 2)
        self._handling, self._harm = (_thinned(known, p, largest) for p in ("handling", "harm"))
        sizes = np.unique([*stated.SIZES, largest, *self._handling, *self._harm])
        longest = largest if longest is None else max(longest, 2)
        reach = max([longest, *self._handling, *self._harm])
        self.sizes = sizes[: sizes.searchsorted(reach) + 1]
        """Between these, costs are linear."""
        self._between = interpolation(np.arange(longest + 1), self.sizes)

        beta, gamma = options.interval
        pairs = (THETA_MAX - gamma) / 4, (THETA_MAX - beta) / 4 if beta > THETA_MIN else np.inf
        low, high = np.interp(pairs, tuning.pair_handlings, tuning.pair_quantiles).tolist()
        self._pair_quantiles = low, high

    def costs(self, people: Floats) -> Costs:
        """N draws. They lie along the last axis in memory, where numpy is fastest."""
        tuning, known = self._tuning, self._known
        structure, nobody = people[Trait.STRUCTURE], np.zeros(people.shape[1], dtype=bool)
        grouped = by_distance = acts = itemised = nobody
        if self._names_known and self._groups is not None:
            is_stated = known.within_group is not None or known.further_group is not None
            grouped = (structure < tuning.grouped_chance) | is_stated
        if self._names_known and self._gravity is not None:
            acts = structure < tuning.triage_chance
            acts = acts if known.act_on_gravest is None else nobody | known.act_on_gravest
            by_distance = acts | (structure > 1 - tuning.distance_chance)
        structured = grouped | by_distance
        if self._names_known and not self._handling:
            chance = self._dear.all_differ(tuning.itemised_chance, tuning.dear_classes, tuning)
            itemised = (people[Trait.ITEMISED] < chance) & ~structured

        pair = self._pair(people, grouped, acts)
        per_option = grouped | acts
        dearness = np.searchsorted(tuning.dear_pairs, pair)
        growth = pick(people[Trait.GROWTH], tuning.growth_chances, dearness)
        growth[per_option | itemised] = Growth.POWER
        handling = self._handling_curves(people, pair, growth, per_option, itemised)
        harm = self._harm_curves(people, handling, growth, per_option)
        handling[0], harm[0] = self._empty_set(people, growth, per_option)
        miss, alarm = self._by_class(people, pair * itemised, structured)
        if acts.any() and 0 not in self._handling:
            price = (len(self.labels) - 1) * log_uniform(people[Trait.EMPTY], tuning.triage_empty)
            handling[0] = np.where(acts, price, handling[0])
        costs = Costs(miss.T, (self._between @ handling).T, (self._between @ harm).T)
        if not self._names_known:
            return costs
        costs = replace(costs, alarm=alarm.T, grouping=self._grouping(people, grouped))
        if self._gravity is not None:
            costs = self._in_order(costs, people, by_distance, acts)
        if self._confusions is not None:
            table = self._confusions.astype(np.float32)
            costs = replace(costs, confusion=np.where(np.isnan(table), costs.confusions, table))
        return costs

    def _pair(self, people: Floats, grouped: Bools, acts: Bools) -> Floats:
        """(N,) The handling of a list of two."""
        tuning, quantiles = self._tuning, people[Trait.PAIR]
        if 2 in self._handling:
            known = max(self._handling[2], tuning.pair_handlings[0])
            return np.full(len(quantiles), known, dtype=np.float32)
        allowed = uniform(quantiles, self._pair_quantiles)
        pair = piecewise(allowed, tuning.pair_quantiles, tuning.pair_handlings)
        pair = np.where(grouped, log_uniform(quantiles, tuning.sibling_handlings), pair)
        steps = len(self.labels) - 1
        of_triage: Floats = steps * log_uniform(quantiles, tuning.triage_options)
        return np.asarray(np.where(acts, of_triage, pair))

    def _handling_curves(
        self, people: Floats, pair: Floats, growth: Ints, per_option: Bools, itemised: Bools
    ) -> Floats:
        """(S, N) Handling at `sizes`. Those who pay `per_option` have no ceiling and no cliff."""
        tuning = self._tuning
        size = self.sizes[2:, None].astype(np.float32)
        ceiling = np.maximum(often_one(people[Trait.CEILING], tuning.ceilings), pair * 1.05)
        height = np.maximum(ceiling, 2 * pair)
        papers = (size - 1) / size * (height - (2 * height - 4 * pair) / size)
        saturating = ceiling * (size - 1) / (ceiling / pair - 2 + size)
        power = pair * np.exp(np.log(size - 1) * often_one(people[Trait.POWER], tuning.powers))
        # Half of those who pay for each option stop reading once the list is as bad as a miss.
        power = np.where((people[Trait.CAPPED] < 0.5) & ~per_option, power.clip(max=ceiling), power)
        curve = np.where(growth == Growth.PAPER, papers, saturating)
        curve = np.where(growth == Growth.POWER, power, curve)
        curve = np.where(growth == Growth.FLAT, pair, curve)
        dearness = np.searchsorted(tuning.dear_pairs, pair)
        cliff = upper_tail(people[Trait.CLIFF], np.array(tuning.cliff_chances, "f")[dearness])
        longest = np.where((cliff > 0) & ~per_option, log_uniform(cliff, tuning.cliff_lengths), 1e9)
        handling = np.zeros((len(self.sizes), len(pair)), dtype=np.float32)
        handling[2:] = np.maximum(curve, (size > longest) * ceiling) * ~itemised
        return _through(handling, self.sizes, self._handling) if self._handling else handling

    def _harm_curves(
        self, people: Floats, handling: Floats, growth: Ints, per_option: Bools
    ) -> Floats:
        """(S, N) Harm at `sizes`. It is a line in handling, unless it is stated."""
        kind = pick(people[Trait.HARM], self._tuning.harm_chances, growth)
        level = people[Trait.HARM_LEVEL]
        kind[per_option & (level < 0.8)] = Harm.HANDLING_AND_A_MISS
        start = np.where(kind == Harm.UNDER_A_MISS, (1 + level) / 2, 1)
        start = np.where(kind == Harm.HANDLING_AND_PART, level**2, start)
        # If a wrong list costs one miss in all, handling takes little off the harm of a grave one.
        slope = (kind <= Harm.UNDER_A_MISS) * np.minimum(3 * level + (kind == Harm.UNDER_A_MISS), 1)
        harm = np.ones_like(handling)
        harm[2:] = np.maximum(start - slope * handling[2:], 0)
        if listed := [size for size in self._harm if size]:
            values = np.array([1, *map(self._harm.get, listed)], dtype=np.float32)
            harm[2:] = (interpolation(self.sizes[2:], np.array([1, *listed])) @ values)[:, None]
        return harm

    def _empty_set(
        self, people: Floats, growth: Ints, per_option: Bools
    ) -> tuple[ArrayLike, ArrayLike]:
        """Its handling and harm. It is either a miss, or has a price and does no harm."""
        usual = np.array(self._tuning.priced_empty_chances, "f")[growth]
        priced = upper_tail(people[Trait.EMPTY], np.where(per_option, np.float32(0.8), usual))
        price = (priced > 0) * uniform(priced, self._tuning.empty_prices)
        return self._handling.get(0, price), self._harm.get(0, priced == 0)

    def _by_class(self, people: Floats, price: Floats, structured: Bools) -> tuple[Floats, Floats]:
        """(C, N) Misses and alarms. `price` is the usual one of an itemised option, or 0."""
        tuning = self._tuning
        of_miss, of_alarm = np.split(people[len(Trait) :], 2)
        spread = uniform(people[Trait.SPREAD], tuning.spreads)
        usual = self._grave.all_differ(tuning.graded_chance, tuning.grave_classes, tuning)
        chance = np.where(price > 0, max(usual, 0.75), usual)
        graded = people[Trait.GRADED] < np.where(structured, chance / 3, chance)
        # Where every class differs, or the structure explains a tick, few stand out besides.
        rarity = np.where(graded | structured, np.float32(0.25), np.float32(1))
        grave = upper_tail(of_miss, self._grave.chances(tuning.grave_classes, tuning) * rarity)
        miss = np.exp(spread * graded * self._grave.deviations(of_miss, tuning))
        np.putmask(miss, grave > 0, log_uniform(grave, tuning.grave_misses))

        rarity = np.where((price > 0) | structured, np.float32(0.25), np.float32(self._names_known))
        dear = upper_tail(of_alarm, self._dear.chances(tuning.dear_classes, tuning) * rarity)
        alarm = price * np.exp(spread * self._dear.deviations(of_alarm, tuning))
        np.putmask(alarm, dear > 0, log_uniform(dear, tuning.dear_alarms))
        linked = (dear > 0) & (people[Trait.LINKED] < 0.5 + 0.3 * self._grave.ticked)
        np.putmask(miss, linked, alarm * log_uniform(of_miss, tuning.misses_per_alarm))

        known = ~np.isnan(self._misses)
        miss[known] = self._misses[known, None]
        if self._few:
            ordinary = np.sort(miss, axis=0)[(len(miss) - 1) // 2]
            miss[~known] /= ordinary.clip(0.05, 50)
        known = ~np.isnan(self._alarms)
        alarm[known] = self._alarms[known, None]
        return miss, alarm

    def _grouping(self, people: Floats, grouped: Bools) -> Grouping | None:
        if self._groups is None:
            return None
        within = uniform(people[Trait.NEARNESS] ** 1.5, self._tuning.within_group)
        further = uniform(people[Trait.DISTANCE], self._tuning.further_group)
        within, further = np.where(grouped, within, 1), further * grouped
        if self._known.within_group is not None:
            within[:] = self._known.within_group
        if self._known.further_group is not None:
            further[:] = self._known.further_group
        return Grouping(self._groups, within, further)

    def _in_order(self, costs: Costs, people: Floats, by_distance: Bools, acts: Bools) -> Costs:
        """Confusions grow as a power of the distance, and are dearer in the mild direction."""
        assert self._gravity is not None
        tuning, steps = self._tuning, max(len(self._gravity) - 1, 1)
        too_grave = often_one(people[Trait.NEARNESS], tuning.distance_powers) * by_distance
        too_mild = uniform(people[Trait.DISTANCE], (0.9, tuning.distance_powers[1]))
        too_mild = np.where(acts, too_mild, too_grave)
        directed = upper_tail(people[Trait.DIRECTION], np.where(acts, 1, np.float32(0.6)))
        factor = log_uniform(directed, tuning.too_mild_factors) * steps ** (acts * (1 - too_mild))
        factor = np.where(by_distance & (directed > 0), factor, 1)
        logs = np.log(np.arange(1, steps + 1, dtype=np.float32))[:, None]
        # By the signed distance from the true class to the named one, from −steps to steps.
        by_gap = np.vstack(
            [factor * np.exp(logs[::-1] * too_mild), 0 * factor, np.exp(logs * too_grave)]
        )
        table = by_gap[steps + self._gravity[:, None] - self._gravity] * costs.miss.T
        height = (self._gravity * np.isnan(self._misses) / steps).astype(np.float32)
        miss = costs.miss.T * factor ** height[:, None]
        return replace(costs, miss=miss.T, confusion=table.T, triage=Triage(self._gravity, acts))


class _Ticks:
    """The classes that a person ticked in one question of the opening."""

    def __init__(self, names: Collection[str] | None, classes: tuple[str, ...], labels: Ints):
        self._count, self._classes = None if names is None else len(names), len(classes)
        self.ticked = np.isin(labels, class_indices(names or (), classes, "concerns"))[:, None]

    def all_differ(self, chance: float, standing_out: float, tuning: Tuning) -> float:
        """The chance that every class has its own price, by Bayes' rule on the number of ticks.

        Such a person ticks a share of the classes, and any other about `standing_out` of them.
        """
        if self._count is None:
            return chance

        def likelihood(mean: float) -> float:
            poisson = np.array([1, mean, -1 - mean]) * np.exp(-mean) + [0, 0, 1]
            blurred = (1 - tuning.overlooked) * poisson + tuning.overlooked * PASSED_OVER
            return float(blurred[min(self._count or 0, 2)])

        if_so = chance * likelihood(tuning.ticked_share * self._classes + standing_out / 2)
        return if_so / (if_so + (1 - chance) * likelihood(standing_out))

    def chances(self, standing_out: float, tuning: Tuning) -> Floats:
        """(C, 1) The chance that each class stands out."""
        unticked = standing_out / self._classes * (1 if self._count is None else tuning.overlooked)
        return np.where(self.ticked, tuning.tick_holds, unticked).astype(np.float32)

    def deviations(self, quantiles: Floats, tuning: Tuning) -> Floats:
        """(C, N) How far each class lies from the usual, in standard deviations."""
        scale = np.where(self.ticked, np.float32(0.6), np.float32(1))
        return normal(quantiles) * scale + np.float32(tuning.tick_shift) * self.ticked


def interpolation(wanted: Ints, sizes: Ints) -> Floats:
    """(len(wanted), S) The weights that read a curve between its S sizes, and level past them."""
    places = np.interp(wanted, sizes, np.arange(len(sizes)))
    weights = 1 - np.abs(places[:, None] - np.arange(len(sizes)))
    return np.asarray(weights.clip(0), dtype=np.float32)


def _thinned(known: CostParts, part: str, largest: int) -> dict[int, float]:
    """The stated points of a curve, at few sizes, none larger than a set can be."""
    points = stated.points(known, part)
    sizes = [*points] if len(points) <= MAX_STATED_SIZES else [*stated.SIZES, max(points)]
    kept = {min(size, largest) for size in sizes if min(points) <= size <= max(points)} - {1}
    curve = stated.curve(known, part, largest)
    return {size: curve.item(size) for size in sorted(kept)}


def _through(curves: Floats, sizes: Ints, known: dict[int, float]) -> Floats:
    """The curves, stretched between the known points so as to pass through them."""
    points = {1: 0.0} | {size: value for size, value in known.items() if size}
    places, values = sizes.searchsorted(list(points)), np.array([*points.values()], np.float32)
    before = (places.searchsorted(np.arange(len(sizes)), "right") - 1).clip(0)
    after = np.minimum(before + 1, len(places) - 1)
    risen = curves - curves[places[before]]
    to_rise = np.maximum(curves[places[after]] - curves[places[before]], 1e-6)
    stretch = (values[after] - values[before])[:, None] / to_rise
    return np.asarray(
        values[before, None] + risen * np.where((after > before)[:, None], stretch, 1)
    )
