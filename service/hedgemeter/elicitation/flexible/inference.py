"""All that follows from the answers so far: the posterior, the loss, θ, and the trust."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.decisions.contenders import offers_rule, screen
from hedgemeter.elicitation.flexible import loss
from hedgemeter.elicitation.flexible.outcomes import Repertoire
from hedgemeter.elicitation.flexible.posterior import PosteriorDraws
from hedgemeter.elicitation.flexible.stopping import Risk, Trust
from hedgemeter.elicitation.flexible.tuning import Tuning
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.beliefs import CREDIBILITY, intersect
from hedgemeter.elicitation.paper.utility import ROUNDING, THETA_MAX, THETA_MIN, Interval
from hedgemeter.elicitation.questions import Answer, evidence_of

CREDIBILITIES = (0.995, 0.99, 0.98, 0.965)
"""[β, γ] holds the largest of these shares of the draws that fits the tolerance, if any does."""
NEARLY_FREE = 2.95


class Inference:
    def __init__(
        self,
        options: Options,
        dataset: Dataset,
        answers: Sequence[Answer],
        tuning: Tuning,
        random: Random,
    ) -> None:
        if options.goal == "measure":
            tuning = replace(tuning, wobble_chance=tuning.measuring_wobble_chance)
        self.options, self.dataset, self.answers, self.tuning = options, dataset, answers, tuning
        self.generator = np.random.default_rng(random.getrandbits(64))
        self.evidence = evidence = [*options.earlier, *evidence_of(answers)]
        self.outcomes = outcomes = Repertoire(options, dataset)
        self.posterior = PosteriorDraws(
            options, dataset, outcomes, evidence, tuning, self.generator
        )
        self.trust = Trust(answers, bool(options.earlier), tuning)

        self.models = [model.index for model in screen(dataset, options).passing]
        self.tailored = offers_rule(dataset, options)
        """If so, the loss is the tailored rule's. The decision sets that against the models."""
        self.loss, self.risk = self._weigh()
        self.doubt = self.risk.doubt(len(evidence))
        self.sure = self.doubt <= 1 and len(answers) >= options.min_questions
        """Whether the choice needs no more answers."""

        unclipped = self._thetas()
        self.thetas: Floats = unclipped.clip(*options.interval)
        self.clipped = bool(np.median(unclipped) < THETA_MIN - 1e-6)
        self.intersection = intersect(options.interval, answers)
        self.interval = options.interval
        if evidence or options.costs:
            # After a contradiction the interval rests on the model of noise, which is only a guess.
            least = CREDIBILITY if self.intersection else tuning.wary_credibility
            shares = [*(share for share in CREDIBILITIES if share > least), least]
            spans = [_shortest_interval(self.thetas, share, options.interval) for share in shares]
            interval = next((each for each in spans if each.width <= options.tolerance), spans[-1])
            self.interval = _holding(interval, self.intersection)
        is_wide = self.interval.width > options.tolerance + ROUNDING
        self.measuring = options.goal == "measure" and is_wide
        """Whether θ needs more answers."""

    def _weigh(self) -> tuple[loss.Loss, Risk]:
        options, dataset, tuning = self.options, self.dataset, self.tuning
        draws, prevalence = self.posterior.costs, self.outcomes.prevalence
        if not self.tailored:
            found = loss.of_menu(dataset, self.models, prevalence, draws)
            return found, Risk(found.excess, 0, options.max_excess, tuning.model_target, tuning)
        assert dataset.sample
        found = loss.Tailoring(options, dataset, prevalence, tuning).loss(
            draws, self.posterior.sizes
        )
        besides = dataset.sample.doubt
        return found, Risk(found.excess, besides, options.max_excess, tuning.rule_target, tuning)

    def _thetas(self) -> Floats:
        draws, known = self.posterior.costs, self.options.costs
        share = self.outcomes.mean_pair(draws) / np.maximum(draws.ordinary_miss, 1e-9)
        # As in the paper, θ is read off the trades as they are answered, numbness and all.
        if not (known and known.sizes):
            share **= 1 / self.posterior.habits.exponent
        return np.asarray(THETA_MAX - 4 * share.astype(np.float64))


def _shortest_interval(thetas: Floats, share: float, start: Interval) -> Interval:
    ordered, inside = np.sort(thetas), int(share * len(thetas))
    first = int((ordered[inside:] - ordered[:-inside]).argmin())
    # Outwards to hundredths, but not for the last digits of a float32.
    beta = math.floor(ordered[first] * 100 + 1e-3) / 100
    gamma = math.ceil(ordered[first + inside] * 100 - 1e-3) / 100
    # The prior has nobody to whom a pair is quite free, and no trade could tell them from the next.
    gamma = THETA_MAX if gamma >= NEARLY_FREE else gamma
    return Interval(*np.clip([beta, gamma], *start).tolist())


def _holding(interval: Interval, intersection: Interval | None) -> Interval:
    """The interval, extended to hold the θ of a person who follows the paper's formula exactly.

    An intersection that is apart from it or wider says only that the formula does not fit.
    """
    if intersection is None or intersection.width > interval.width:
        return interval
    whole = Interval(min(interval.beta, intersection.beta), max(interval.gamma, intersection.gamma))
    return whole if whole.width < interval.width + intersection.width else interval
