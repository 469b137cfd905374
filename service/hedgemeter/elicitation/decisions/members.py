"""The people behind a decision: what is known of each one's costs, and whether they count."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from hedgemeter.elicitation.costs import Costs, excess
from hedgemeter.elicitation.data.dataset import Dataset, Statistics
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.decisions.lineup import Lineup
from hedgemeter.elicitation.flexible.findings import cost_draws, estimated_costs
from hedgemeter.elicitation.options import Options, Utility
from hedgemeter.elicitation.paper.utility import EVERY_THETA, Interval
from hedgemeter.elicitation.state import Findings, State
from hedgemeter.schemas.groups import Exclusion

ENOUGH_TO_TRUST = 8
"""An attentive person is trusted after this many answers. Before that, distrust means little."""
SETTLED = 0.9
"""The share of draws in which a choice must be within `max_excess` of the best."""
REGRET_QUANTILE = 0.95
ACROSS_INTERVAL = np.linspace(0, 1, 9)


class Outlook(NamedTuple):
    """How M candidates may serve a person, over all the costs that the person may have."""

    excess: Floats
    """(M,) The expected excess."""
    regret: Floats
    """(M,) The most that each may cost per case beyond the best."""
    sure: bool
    """Whether the costs are known well enough to stand by the person's own choice."""


class Touched(NamedTuple):
    """What one person's answers were about, or what was stated for them."""

    classes: frozenset[str]
    handling: frozenset[int]
    """The sizes whose handling they were about."""
    harm: frozenset[int]


class Person(ABC):
    """Somebody who has a say in a decision. `means` are the (M,) candidates' costs to them."""

    utility: ClassVar[Utility] = "flexible"

    @abstractmethod
    def costs(self, classes: Sequence[str]) -> Costs:
        """The costs that best stand for the person, over these classes."""

    def drawbacks(self, lineup: Lineup, means: Floats) -> Floats:
        """(M,) What each candidate costs beyond the best, as the person's own choice weighs it."""
        return np.asarray(means - means.min())

    def outlook(self, lineup: Lineup, means: Floats, choice: int) -> Outlook:
        """How sure the person's own choice is. It may take a few milliseconds."""
        return Outlook(excess(means), self.drawbacks(lineup, means), sure=True)

    @property
    def answered(self) -> bool:
        """Whether anything is known of this person in particular."""
        return True

    @property
    def interval(self) -> Interval:
        return EVERY_THETA

    @property
    def touched(self) -> Touched | None:
        """What the person's answers were about. None if no part of their costs is a guess."""
        return None


@dataclass(frozen=True, eq=False)
class KnownPerson(Person):
    """Somebody whose costs were typed in, for the classes of one data set."""

    known: Costs

    def costs(self, classes: Sequence[str]) -> Costs:
        return self.known


@dataclass(frozen=True, eq=False)
class PaperPerson(Person):
    """Somebody with the paper's utility. Their choice has the least worst regret over `thetas`."""

    utility: ClassVar[Utility] = "paper"
    thetas: Interval
    max_regret: float = 0.0
    """A choice with no more regret than this is settled, whatever its excess."""
    trusted: bool = True
    has_answers: bool = True

    def costs(self, classes: Sequence[str]) -> Costs:
        return Costs.paper(self.thetas.midpoint, len(classes))

    def drawbacks(self, lineup: Lineup, means: Floats) -> Floats:
        # Regret is convex in θ, so it peaks at an end of the interval.
        ends = lineup.at_thetas(np.array(self.thetas))
        return np.asarray((ends - ends.min(axis=1, keepdims=True)).max(axis=0))

    def outlook(self, lineup: Lineup, means: Floats, choice: int) -> Outlook:
        excesses = excess(lineup.at_thetas(self.thetas.beta + self.thetas.width * ACROSS_INTERVAL))
        regret = self.drawbacks(lineup, means)
        close = excesses[:, choice].max() <= lineup.terms.max_excess
        sure = self.trusted and (close or regret[choice] <= self.max_regret)
        return Outlook(excesses.mean(axis=0), regret, bool(sure))

    @property
    def answered(self) -> bool:
        return self.has_answers

    @property
    def interval(self) -> Interval:
        return self.thetas


@dataclass(frozen=True, eq=False)
class FlexiblePerson(Person):
    """Somebody with a flexible session. Among the models that it compared, its own choice holds."""

    options: Options
    state: State
    findings: Findings
    own_classes: Sequence[str]
    own_statistics: Statistics
    """These identify the session's data set, without keeping all of it in memory."""
    _costs: dict[Sequence[str], Costs] = field(default_factory=dict)

    def costs(self, classes: Sequence[str]) -> Costs:
        if classes not in self._costs:
            # In float32, rounding alone could part a model from its copy.
            estimate = estimated_costs(self.options, self.state, classes)
            self._costs[classes] = estimate.scaled(np.float64(1))
        return self._costs[classes]

    def drawbacks(self, lineup: Lineup, means: Floats) -> Floats:
        at_estimate = super().drawbacks(lineup, means)
        if not self._asked_about(lineup):
            return at_estimate
        # The session's leader has the least excess over all its draws, and so stays in front.
        behind = np.array(self.findings.excess) - min(self.findings.excess)
        return np.where(behind, np.maximum(behind * means.min(), at_estimate), 0)

    def outlook(self, lineup: Lineup, means: Floats, choice: int) -> Outlook:
        findings, regret = self.findings, self.drawbacks(lineup, means)
        if lineup.rules:
            # The excess is over the informed rule, which knows the person's true costs.
            informed = means[len(lineup.indices) :].min() / (1 + (findings.tailored_excess or 0))
            expected = excess(np.append(means, informed))[:-1]
            sure = findings.settled and findings.tailored_excess is not None
            return Outlook(expected, regret + findings.regret, sure)
        expected, sure = excess(means), False
        if self.state.status != "active":
            draws = lineup.mean_costs(cost_draws(self.options, self.state, lineup.dataset.classes))
            regrets = np.sort(draws - draws.min(axis=1, keepdims=True), axis=0)
            regret, excesses = regrets[int(REGRET_QUANTILE * len(regrets))], excess(draws)
            close = (excesses[:, choice] <= lineup.terms.max_excess).mean() >= SETTLED
            expected, sure = excesses.mean(axis=0), bool(close and self.state.trusted)
        if self._asked_about(lineup):
            expected, sure = np.array(findings.excess), findings.settled
            regret[findings.contenders.index(findings.leader)] = findings.regret
        return Outlook(expected, regret, sure)

    @property
    def answered(self) -> bool:
        return _has_answers(self.options, self.state)

    @property
    def interval(self) -> Interval:
        return self.state.interval

    @cached_property
    def touched(self) -> Touched:
        asked = {self.own_classes[each.label] for each in self.findings.misses if each.touched}
        stated = self.options.costs.miss if self.options.costs else {}
        return Touched(
            frozenset({*asked, *stated}),
            frozenset(each.size for each in self.findings.sizes if each.handling_touched),
            frozenset(each.size for each in self.findings.sizes if each.harm_touched),
        )

    def _asked_about(self, lineup: Lineup) -> bool:
        """Whether the session chose among these very models, on these rows."""
        statistics = lineup.dataset.statistics
        return (
            not lineup.rules
            and self.findings.tailored_excess is None
            and list(self.findings.contenders) == lineup.indices
            and self.options.prevalence == lineup.terms.prevalence
            and (statistics is self.own_statistics or statistics == self.own_statistics)
        )


def person_of(options: Options, state: State, dataset: Dataset) -> Person:
    """The person behind a session. They can also judge other data sets with the same classes."""
    if state.findings:
        return FlexiblePerson(options, state, state.findings, dataset.classes, dataset.statistics)
    # Only a trusted session could reach its goal, so stored format 1 needs no flag for that.
    trusted = state.status in ("converged", "decided") if state.trusted is None else state.trusted
    return PaperPerson(state.interval, options.max_regret, trusted, _has_answers(options, state))


def why_not_counted(options: Options, state: State) -> Exclusion | None:
    """Why a session has no voice in a group or a study, or None if it has one.

    A state of stored format 1 needs `trusted` filled in.
    """
    if state.status == "active":
        return "unfinished"
    if state.status == "inconsistent":
        return "inconsistent"
    if not state.answered and not options.earlier:
        # In a study that needs no question, there is nothing more that a member could do.
        return None if options.study_id and state.status != "exhausted" else "uninformative"
    if not state.findings and state.interval in (options.interval, EVERY_THETA):
        return "uninformative"
    return None if state.trusted else "untrusted"


def looks_random(state: State) -> bool:
    """Whether the answers are so like random clicks that no recommendation should rest on them."""
    if state.status == "active" or not state.findings:
        return state.status == "inconsistent"
    return state.status == "inconsistent" or (
        not state.trusted and state.answered >= ENOUGH_TO_TRUST
    )


def has_view(state: State) -> bool:
    """Whether a session can say which model is best for its person, even if it does not count."""
    return not looks_random(state) and not (state.findings and state.status == "active")


def _has_answers(options: Options, state: State) -> bool:
    known = options.earlier or options.costs or options.interval != EVERY_THETA
    return bool(state.answered or known)
