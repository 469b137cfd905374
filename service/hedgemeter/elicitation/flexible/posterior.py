"""Draws from the posterior, rebuilt from the answers alone, so that any replica can make them.

It is sequential Monte Carlo (Del Moral, Doucet and Jasra, 2006). The likelihood is raised to a
power that grows to 1. At each stage, particles are resampled by their weight and moved by
Metropolis steps. The work has a fixed bound.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from hedgemeter.elicitation.costs import Costs, Ledger
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.flexible import rates, response
from hedgemeter.elicitation.flexible.outcomes import Outcome, Repertoire, as_sets
from hedgemeter.elicitation.flexible.parameters import Trait
from hedgemeter.elicitation.flexible.prior import Prior
from hedgemeter.elicitation.flexible.response import REPLY, Habits, SideTotals
from hedgemeter.elicitation.flexible.tuning import Tuning
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.questions import Evidence

POWERS = np.geomspace(1, 0.02, 12, dtype=np.float32)
"""The shares of the remaining power that a stage may take."""
STEP_SIZES = (1, 1, 0.4, 0.1)
SHARE_MOVED = 0.16
CORRECTION_ERROR = 0.07
"""How far, in its log, a rate may lie from what the person typed."""


class PosteriorDraws:
    """Equally likely draws of a person, over all the classes."""

    def __init__(
        self,
        options: Options,
        dataset: Dataset,
        outcomes: Repertoire,
        evidence: Sequence[Evidence],
        tuning: Tuning,
        random: np.random.Generator,
    ) -> None:
        cells = [cell for trade, _ in evidence for rows in trade for cell in (rows.a, rows.b)]
        names_known = dataset.named is not None and all(cell.has_names for cell in cells)
        prior = Prior(options, dataset.classes, names_known, tuning)
        people = random.random((prior.dimensions, tuning.particles), dtype=np.float32)
        if evidence or options.corrections:
            likelihood = Likelihood(options, dataset, outcomes, evidence, names_known, tuning)
            known = len(Trait) + likelihood.prior.labels
            axes = [*range(len(Trait)), *known, *(known + len(dataset.classes))]
            people[axes] = _sample(likelihood.log, len(axes), tuning, random)
        people = people[:, : tuning.draws].copy()
        self.sizes = prior.sizes
        self.costs: Costs = prior.costs(people)
        self.habits = Habits.of(people, tuning)


class Likelihood:
    """How well people's costs and habits explain the answers and the corrected rates."""

    def __init__(
        self,
        options: Options,
        dataset: Dataset,
        outcomes: Repertoire,
        evidence: Sequence[Evidence],
        names_known: bool,
        tuning: Tuning,
    ) -> None:
        shown = [
            (side, number, rows.cases, Outcome.of(rows.label, cell))
            for number, (trade, _) in enumerate(evidence)
            for rows in trade
            for side, cell in enumerate((rows.a, rows.b))
        ]
        self._corrections = rates.corrected(options, dataset.classes)
        pairs = outcomes.usual_pairs if self._corrections else {}
        every = [*(outcome for *_, outcome in shown), *pairs]
        wanted = {label for each in every for label in (each.label, *each.members)}
        wanted |= {label for _, label in self._corrections if label is not None}
        longest = max(len(each.members) for each in every)
        self.prior = Prior(options, dataset.classes, names_known, tuning, wanted, longest)
        self._tuning, self._replies = tuning, [REPLY[choice] for _, choice in evidence]

        # A row of weights for each side of each question, and a last one for the usual pair.
        weights = np.zeros((2 * len(evidence) + 1, len(every)), dtype=np.float32)
        for column, (side, number, cases, _) in enumerate(shown):
            weights[side * len(evidence) + number, column] = cases
        weights[-1, len(shown) :] = list(pairs.values())
        self._ledger = Ledger(*as_sets(every, self.prior.labels), weights)
        marks = np.array([(each.is_bad, each.is_right_list) for each in every], dtype=np.float32)
        self._bad_cases, self._lists = (weights[:-1] @ marks).T.reshape(2, 2, -1, 1)

    def log(self, people: Floats) -> Floats:
        """(N,) The log-likelihood of each person."""
        costs = self.prior.costs(people)
        totals = self._ledger.totals(costs).T
        sides = SideTotals(
            totals[:-1].reshape(2, -1, people.shape[1]), self._bad_cases, self._lists
        )
        chances = response.chances(sides, Habits.of(people, self._tuning))
        logs = np.log(chances[self._replies, range(len(self._replies))]).sum(axis=0)
        for (kind, label), typed in self._corrections.items():
            place = None if label is None else int(self.prior.labels.searchsorted(label))
            error = np.log(rates.rate(costs, kind, place, totals[-1]) / typed) / CORRECTION_ERROR
            # Nearly normal, but a rate far from all the particles does not single one of them out.
            logs -= 40 * np.log1p(error**2 / 80)
        return np.asarray(logs)


def _sample(
    log_likelihood: Callable[[Floats], Floats],
    dimensions: int,
    tuning: Tuning,
    random: np.random.Generator,
) -> Floats:
    """(dimensions, particles) Equally likely points of the cube, in no order."""
    count, steps = tuning.particles, _steps(dimensions, tuning.particles)
    people = random.random((dimensions, tuning.first_particles), dtype=np.float32)
    logs, power = log_likelihood(people), 0.0
    for stages_left in range(tuning.max_stages, 0, -1):
        share = _bearable_share((1 - power) * logs, tuning.effective_particles)
        share = max(share, 1 / stages_left**2)
        kept = _resample(share * (1 - power) * logs, count, random)
        people, logs = people.take(kept, axis=1), logs[kept]
        power += share * (1 - power)
        for _ in range(tuning.moves):
            start = random.integers(steps.shape[1] - count)
            moved = people + steps[:, start : start + count]
            moved -= np.floor(moved)
            moved_logs = log_likelihood(moved)
            accepted = power * (logs - moved_logs) < random.standard_exponential(count)
            people, logs = np.where(accepted, moved, people), np.where(accepted, moved_logs, logs)
        if share == 1:
            break
    return people


def _bearable_share(logs: Floats, wanted: int) -> float:
    """The largest share of these log-weights that leaves enough effective particles."""
    weights = np.exp(np.maximum(POWERS[:, None] * (logs - logs.max()), -30))
    effective = weights.sum(axis=1) ** 2 / np.einsum("pn,pn->p", weights, weights)
    return float(POWERS[effective >= wanted].max(initial=POWERS[-1]))


def _resample(logs: Floats, count: int, random: np.random.Generator) -> Ints:
    """Systematic resampling, shuffled so that any slice of the particles is a fair sample."""
    totals = np.exp(logs - logs.max(), dtype=np.float64).cumsum()
    places = (np.arange(count) + random.random()) * (totals[-1] / count)
    return random.permutation(totals.searchsorted(places).clip(max=len(logs) - 1))


def _steps(dimensions: int, count: int) -> Floats:
    """Symmetric steps, each along a few axes. Slicing these is far cheaper than drawing anew."""
    return _step_table(1 << dimensions.bit_length(), count)[:dimensions]


@lru_cache(maxsize=4)
def _step_table(dimensions: int, count: int) -> Floats:
    random = np.random.default_rng(0)
    shape = dimensions, 3 * count
    steps = random.random(shape, dtype=np.float32) - 0.5
    steps *= random.choice(np.array(STEP_SIZES, "f"), shape[1])
    return np.asarray(steps * (random.random(shape, dtype=np.float32) < SHARE_MOVED))
