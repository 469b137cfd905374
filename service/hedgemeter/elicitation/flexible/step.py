"""One step of a session under the flexible utility: infer, then stop or ask."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from hedgemeter.elicitation.costs import class_indices
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.decisions.contenders import offers_rule, screen
from hedgemeter.elicitation.flexible import acquisition, findings, loss, rates
from hedgemeter.elicitation.flexible.outcomes import USUAL_PAIRS, Outcomes
from hedgemeter.elicitation.flexible.posterior import Posterior
from hedgemeter.elicitation.flexible.stopping import Risk, Trust
from hedgemeter.elicitation.flexible.tuning import TUNED, Tuning
from hedgemeter.elicitation.options import DEFAULTS, Options
from hedgemeter.elicitation.paper.beliefs import intersect
from hedgemeter.elicitation.paper.diagnosis import USE_SCENARIO
from hedgemeter.elicitation.paper.utility import ROUNDING, THETA_MAX, THETA_MIN, Interval
from hedgemeter.elicitation.questions import Answer, Batch, Question, evidence_of
from hedgemeter.elicitation.state import Findings, State, Status
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.costs import CostParts

MOST_IN_TABLE = 50
"""Each draw of a person with an order, or with stated confusions, has a K × K table."""
QUESTIONS_PER_DOUBT = 4.0, 5.5
"""About how many it takes to divide the doubt by e: that of the choice, and that of θ."""
NOTABLE_CLASSES, NOTABLE_SIZES = 4, 3
"""How many a state lists while the session goes on."""


def obstacle(options: Options, dataset: Dataset | None) -> InvalidInput | None:
    """Why the flexible utility cannot be used, if it cannot."""
    remedy = 'or give "utility": "paper".'
    for field in ("mode", "builder"):
        if (value := getattr(options, field)) != getattr(DEFAULTS, field):
            message = f"The {field} {value!r} works only with the paper's utility."
            return InvalidInput(f"{message} Leave {field} out, {remedy}", field)
    if dataset is None:
        return InvalidInput(f"Give dataset_id, or {USE_SCENARIO}.", "dataset_id")
    if dataset.cells is None:
        message = "This data set was stored without the counts that the flexible utility needs."
        return InvalidInput(f"{message} Upload it again, {remedy}", "utility")
    return None


def check(options: Options, dataset: Dataset | None) -> None:
    if error := obstacle(options, dataset):
        raise error
    assert dataset
    known = options.costs or CostParts()
    if len(dataset.classes) < 2:
        raise InvalidInput("This data set has one class, so there is nothing to weigh.", "dataset_id")
    tables = {"order": options.order, "costs.order": known.order, "costs.confusion": known.confusion}
    others = {"groups": options.groups, "costs.groups": known.groups, "costs.alarm": known.alarm}
    for field in (field for field, value in (tables | others).items() if value):
        if dataset.named is None:
            message = "This data set was stored without the classes that its sets name"
            raise InvalidInput(f"{message}, which {field} needs. Upload it again.", field)
        if field in tables and len(dataset.classes) > MOST_IN_TABLE:
            message = f"A session takes {field} for at most {MOST_IN_TABLE} classes."
            raise InvalidInput(f"{message} Use groups, or type all the costs in a ranking.", field)


def step(
    options: Options,
    dataset: Dataset | None,
    answers: Sequence[Answer],
    id: str,
    random: Random,
    tuning: Tuning = TUNED,
) -> State:
    """The state after these answers. Its question, if it has one, gets this `id`."""
    assert dataset
    now = Inference(options, dataset, answers, tuning, random)
    sure = now.doubt <= 1 and len(answers) >= options.min_questions
    wide = options.goal == "measure" and now.interval.width > options.tolerance + ROUNDING
    status: Status
    question = None
    if now.trust.hopeless:
        status = "inconsistent"
    elif sure and now.trust.trusted and not wide:
        status = "converged" if options.goal == "measure" else "decided"
    elif len(answers) >= options.max_questions:
        status = "out_of_questions"
    else:
        batch = now.next_batch(sure, wide)
        status, question = ("active", Question(id, batch)) if batch else ("exhausted", None)

    doubts = now.doubt, wide * now.interval.width / options.tolerance
    paces = zip(QUESTIONS_PER_DOUBT, doubts, strict=True)
    left = [now.trust.questions_left, *(pace * math.log(max(doubt, 1)) for pace, doubt in paces)]
    # One question serves several aims, so the longest counts most.
    progress = len(answers) / (len(answers) + 1 + (2 * max(left) + sum(left)) / 3)
    return now.state(status, question, progress)


def revised(options: Options, dataset: Dataset, answers: Sequence[Answer], state: State) -> State:
    """An ended session's state, once a rate has been corrected. It stays ended."""
    now = Inference(options, dataset, answers, TUNED, Random(f"{options.seed} {len(answers)}"))
    return replace(now.state(state.status, None, 1), trusted=state.trusted)


class Inference:
    """All that follows from the answers so far."""

    def __init__(
        self,
        options: Options,
        dataset: Dataset,
        answers: Sequence[Answer],
        tuning: Tuning,
        random: Random,
    ) -> None:
        self._options, self._dataset, self._answers = options, dataset, answers
        self._tuning, self._random = tuning, random
        self._generator = np.random.default_rng(random.getrandbits(64))
        self._evidence = evidence = [*options.earlier, *evidence_of(answers)]
        self._outcomes = outcomes = Outcomes(options, dataset)
        self._posterior = Posterior(options, dataset, outcomes, evidence, tuning, self._generator)
        self.trust = Trust(answers, bool(options.earlier), tuning)
        self._models = [model.index for model in screen(dataset, options).passing]
        self._tailored = offers_rule(dataset, options)
        self._loss, self._risk = self._weigh()
        self.doubt = self._risk.doubt(len(evidence))

        draws = self._posterior.costs
        # θ is read off trades as they are answered, as in the paper, so numbness is part of it.
        share = outcomes.mean_pair(draws) / np.maximum(draws.ordinary_miss, 1e-9)
        if not (options.costs and options.costs.sizes):
            share **= 1 / self._posterior.habits.exponent
        unclipped = THETA_MAX - 4 * share.astype(np.float64)
        self._thetas = unclipped.clip(*options.interval)
        self._clipped = bool(np.median(unclipped) < THETA_MIN - 1e-6)
        self._intersection = intersect(options.interval, answers)
        self.interval = options.interval
        if evidence or options.costs:
            interval = findings.credible_interval(self._thetas, options.interval)
            self.interval = _holding(interval, self._intersection)

    def next_batch(self, sure: bool, measuring: bool) -> Batch | None:
        """`sure` says that the choice needs no more answers, and `measuring` that θ does."""
        tuning, draws = self._tuning, self._posterior.costs
        targets = [acquisition.regret_targets(self._loss, tuning) * (0.5 if sure else 1)]
        if measuring:
            steps = np.quantile(self._thetas, [0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97])
            above = (self._thetas[:, None] > steps).astype(np.float32)
            above /= above.std(axis=0) + 0.1
            targets.append(acquisition.weighted(above, tuning.theta_weight))
            # θ can be no sharper than the classes and the person's noise are known to be.
            spread = np.log(draws.miss + 1e-6).std(axis=1) > 0.01
            hindrances = np.column_stack([spread, self._posterior.habits.noise < tuning.noises[0]])
            targets.append(acquisition.weighted(hindrances * 1.0, tuning.hindrance_weight))
            tuning = replace(tuning, row_effort=tuning.measuring_row_effort)
        likely = np.argsort(-np.log(draws.miss + 1e-6).var(axis=0))[: rates.MOST_NAMED]
        pair = self._outcomes.mean_pair(draws, USUAL_PAIRS)
        stated_later = [rates.rate(draws, "miss", label, pair) for label in [None, *likely]]
        targets.append(acquisition.weighted(np.log(stated_later).T, tuning.rate_weight))

        chooser = acquisition.Acquisition(
            self._posterior, self._outcomes, np.hstack(targets), self._options.max_batch_size, tuning
        )
        proposed = self._outcomes.propose(tuning.outcomes, self._loss.sizes, self._generator)
        weight = tuning.trust_weight * (len(self._answers) + 3) * (3 if sure and not measuring else 1)
        batch = chooser.best(proposed, self._answers, self.trust, weight, self._random)
        return batch and self.trust.placed(batch, self._random)

    def state(self, status: Status, question: Question | None, progress: float) -> State:
        median = round(float(np.median(self._thetas)), 4)
        return State(
            status,
            len(self._answers),
            self.interval,
            min(max(median, self.interval.beta), self.interval.gamma),
            self._intersection,
            question,
            self.trust.trusted,
            progress,
            findings.density(self._thetas),
            self._findings(ended=question is None),
        )

    def _weigh(self) -> tuple[loss.Loss, Risk]:
        options, dataset, tuning = self._options, self._dataset, self._tuning
        draws, prevalence = self._posterior.costs, self._outcomes.prevalence
        if not self._tailored:
            found = loss.of_menu(dataset, self._models, prevalence, draws)
            return found, Risk(found.excess, 0, options.max_excess, tuning.model_target, tuning)
        assert dataset.sample
        found = loss.Tailoring(options, dataset, prevalence, tuning).loss(draws, tuning.rules)
        besides = tuning.irreducible_excess + dataset.sample.doubt
        return found, Risk(found.excess, besides, options.max_excess, tuning.rule_target, tuning)

    def _findings(self, ended: bool) -> Findings:
        options, dataset, evidence = self._options, self._dataset, self._evidence
        draws, sizes, found = self._posterior.costs, self._posterior.sizes, self._loss
        known, typed = options.costs or CostParts(), rates.corrected(options, dataset.classes)
        ticked = [*options.concerns.grave, *options.concerns.alarms] if options.concerns else []
        met = {*class_indices(ticked, dataset.classes, "concerns"), *(each for _, each in typed)}
        for rows in (rows for trade, _ in evidence for rows in trade):
            met |= {rows.label, *rows.a.named[:3], *rows.b.named[:3]}
        every = range(len(dataset.classes))
        labels = np.array([n for n in every if n in met or len(every) <= 12], dtype=np.intp)

        estimate = findings.tidied(found.estimate)
        if not options.costs:
            draws = draws.scaled(1 / draws.ordinary_miss)
            shared = findings.pack(estimate[None], labels, sizes, dataset.classes)
            estimate = findings.unpack(shared, options, dataset.classes)[0]
        if not known.miss:
            estimate = estimate.scaled(1 / estimate.ordinary_miss) if not options.costs else estimate
        menu = found if not self._tailored else None
        if self._tailored and self._models and ended:
            menu = loss.of_menu(dataset, self._models, self._outcomes.prevalence, draws[:128])
        misses = findings.miss_estimates(draws, labels, evidence)
        by_size = findings.size_estimates(draws, sizes, evidence, known)
        summary = Findings(
            leader=self._models[menu.leader] if menu else -1,
            settled=self._risk.settled and self.trust.trusted,
            confidence=round(self._risk.confidence, 3),
            contenders=tuple(self._models) if menu else (),
            excess=tuple(menu.regrets.mean(axis=0, dtype=float).round(4).tolist()) if menu else (),
            clipped=self._clipped,
            misses=tuple(misses if ended else misses[:NOTABLE_CLASSES]),
            sizes=tuple(sorted(by_size if ended else by_size[:NOTABLE_SIZES])),
            regret=rates.ranges((found.excess * found.least)[None])[0].high,
            estimate=findings.pack(estimate[None], labels, sizes, dataset.classes),
            tailored_excess=round(self._risk.expected, 4) if self._tailored else None,
        )
        if not ended:
            return summary
        pair = self._outcomes.mean_pair(draws, USUAL_PAIRS)
        saw_empty = any(0 in (r.a.size, r.b.size) for trade, _ in evidence for r in trade)
        subjects = dict.fromkeys([*rates.subjects(draws, pair, saw_empty), *typed])
        kept = _spread(found.regrets[:, found.leader], self._thetas)
        return replace(
            summary,
            rates=rates.rates(draws, pair, subjects) if evidence else (),
            draws=findings.pack(draws[kept], labels, sizes, dataset.classes),
        )


def _spread(regrets: Floats, thetas: Floats) -> list[int]:
    """A few draws, evenly along the leader's regret, so that they agree with all on how good it is."""
    order, count = np.lexsort((thetas, regrets)), findings.KEPT_DRAWS
    return list(order[(np.arange(count) * 2 + 1) * len(order) // (2 * count)])


def _holding(interval: Interval, intersection: Interval | None) -> Interval:
    """The interval, extended to hold the θ of a person who follows the paper's formula exactly.

    An intersection that is apart from it or wider says only that the formula does not fit.
    """
    if intersection is None or intersection.width > interval.width:
        return interval
    whole = Interval(min(interval.beta, intersection.beta), max(interval.gamma, intersection.gamma))
    return whole if whole.width < interval.width + intersection.width else interval
