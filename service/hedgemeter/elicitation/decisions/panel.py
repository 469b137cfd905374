"""One or more people as one set of costs: a weighted mean, in which each has one voice.

A member's *loss* is what a candidate costs them beyond their own best, as a share of that best.
Each member's weight is 1 over that best, so the cheapest candidate for the pooled costs is the one
with the least mean loss. Two bounds keep a few members from deciding for all:

1. Take the candidate that suits most members. A member who loses more than `MAX_LOSS` by it has
   their weight cut until they count as losing only that much.
2. The *outsiders* are those who lose most by that candidate. In a panel of ten or more they are a
   tenth, and get no weight. In a panel of 3 to 9 there is one, who keeps as much weight as is
   possible while the others lose little.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.costs import NO_COST, Costs
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.decisions.contenders import offers_rule
from hedgemeter.elicitation.decisions.contest import Contest, first_least
from hedgemeter.elicitation.decisions.lineup import Candidate, Lineup
from hedgemeter.elicitation.decisions.members import Outlook, Person
from hedgemeter.errors import InvalidInput

MAX_LOSS = 2.0
OUTSIDERS = 10
"""One member in this many is an outsider."""
FEWEST_WITH_OUTSIDER = 3
OUTSIDER_VOICES = 1.0, 0.5, 0.2, 0.05
"""The shares of a voice that the outsider of a small panel is tried with."""
CONCESSION = 2
"""Together, the others may lose this many times `max_excess` for the outsider's sake."""
NEARLY_FREE = 1e-3
"""A member's best candidate is taken to cost at least this share of their dearest one."""
SLIGHT_COST = 0.05
"""Added to each part of the costs, so that parts near 0 do not make two members look far apart."""
FEWEST_OWN_RULES, MOST_OWN_RULES, OWN_RULE_CELLS = 12, 40, 800_000
"""How many members get a rule of their own. For any other, the best of those stands in. A rule's
work grows with the sample's rows × classes, so a large sample gets the fewest."""
MOST_OUTLOOKS = 51
"""Whether the costs are known well enough is judged from at most this many members."""
NOTICEABLE = 0.25
"""A choice is a compromise if every member loses more than this share of `max_excess`."""


class Standing(NamedTuple):
    """What a choice means for one person."""

    model: str
    """What this person alone should deploy."""
    excess: float
    """How much more the panel's choice costs them than their own model, as a share."""
    loses: bool


class _Views(NamedTuple):
    """(N, M) How each of N people fares with each of M candidates, members' own rules included."""

    means: Floats
    drawbacks: Floats
    own: Ints
    """(N,) Each one's own choice."""
    losses: Floats


class Panel:
    """Some people's choice among a lineup of models and, if it is on offer, the tailored rule."""

    def __init__(self, people: Sequence[Person], models: Lineup) -> None:
        self._people, self._models, self._max_excess = people, models, models.terms.max_excess
        self._own_rules: list[Candidate] = []
        self.weights: Floats = np.ones(1)
        """(N,) The weight of each member's costs in the pooled costs."""
        if len(people) == 1:
            self.contest = self._contest(people[0].costs(models.dataset.classes))
            drawbacks = people[0].drawbacks(self.contest.lineup, self.contest.means)
        else:
            self.contest = self._pool(_stacked(people, models.dataset.classes))
            drawbacks = self.contest.means
        self.choice = self.contest.choose(drawbacks)
        """The index of the chosen candidate in the contest's lineup."""

    def standings(self, people: Sequence[Person]) -> list[Standing]:
        """What the choice means for any people of the panel's utility, members or not."""
        if not people:
            return []
        views = self._views if people is self._people else self._views_of(people)
        return [
            Standing(self._with_own_rules.names[own], loss, loss > self._max_excess)
            for own, loss in zip(
                views.own.tolist(), views.losses[:, self.choice].tolist(), strict=True
            )
        ]

    @property
    def excess(self) -> Floats:
        """(M,) One person's expected excess with each contender, or the members' mean loss."""
        if len(self._people) == 1:
            return self._outlooks[0].excess
        return _mean_losses(self._views.losses, self.choice)[: len(self.contest.means)]

    @property
    def regret(self) -> Floats:
        """(M,) The most that each contender may cost any member beyond their best."""
        regrets = [outlook.regret for outlook in self._outlooks]
        if len(self._people) > len(regrets):
            regrets.append(self._views.drawbacks.max(axis=0))
        return np.asarray(np.max(regrets, axis=0)[: len(self.contest.means)])

    @property
    def sure(self) -> bool:
        """Whether most members' costs are known well enough."""
        return 2 * sum(outlook.sure for outlook in self._outlooks) > len(self._outlooks)

    @property
    def compromise(self) -> bool:
        if len(self._people) == 1:
            return False
        return bool(self._views.losses[:, self.choice].min() > NOTICEABLE * self._max_excess)

    def _contest(self, costs: Costs) -> Contest:
        if offers_rule(self._models.dataset, self._models.terms):
            return Contest.with_rule(self._models, costs)
        return Contest(self._models, costs)

    def _pool(self, members: Costs) -> Contest:
        """Weigh the members, and hold the contest for their pooled costs."""
        self._own_rules = list(self._rules_of(members))
        contests: dict[bytes, Contest] = {}

        def contest_of(weights: Floats) -> Contest:
            if (key := weights.tobytes()) not in contests:
                contests[key] = self._contest(_pooled(members, weights))
            return contests[key]

        def judged(lineup: Lineup) -> Floats:
            return np.asarray((lineup.mean_costs(members) + lineup.allowances(members)).clip(0))

        def outcome(weights: Floats) -> Floats:
            contest = contest_of(weights)
            chosen = contest.lineup.candidates[contest.choose(contest.means)]
            return judged(contest.lineup.only(chosen))[:, 0]

        every = self._models.plus(*self._own_rules)
        means = judged(every if every.candidates else contest_of(np.ones(len(members.miss))).lineup)
        self.weights = _weights(means, outcome, self._max_excess)
        return contest_of(self.weights)

    def _rules_of(self, members: Costs) -> Iterator[Candidate]:
        """The rules that the members, or some who span the panel, would each have alone."""
        if offers_rule(self._models.dataset, self._models.terms):
            affordable = OWN_RULE_CELLS // self._models.sample.raw.size
            count = min(max(affordable, FEWEST_OWN_RULES), MOST_OWN_RULES)
            for member in _representatives(members, count):
                # The floors may be out of reach for one member's costs, and not for the panel's.
                with suppress(InvalidInput):
                    lineup = self._contest(members[member]).lineup
                    yield from lineup.candidates[len(lineup.indices) :]

    @cached_property
    def _with_own_rules(self) -> Lineup:
        """The contenders, and then the members' own rules."""
        return self.contest.lineup.plus(*self._own_rules)

    @cached_property
    def _views(self) -> _Views:
        return self._views_of(self._people)

    def _views_of(self, people: Sequence[Person]) -> _Views:
        lineup, contest = self._with_own_rules, self.contest
        costs = _stacked(people, lineup.dataset.classes)
        means, models = lineup.mean_costs(costs), len(lineup.indices)
        rows = zip(people, means, strict=True)
        drawbacks = np.array([person.drawbacks(lineup, row) for person, row in rows])
        judged = drawbacks + lineup.allowances(costs)
        if contest.tailored:
            # The noise is taken to be the same share of everybody's cost as of the pooled one.
            scales = means[:, models:].min(axis=1, keepdims=True) / max(contest.means[-1], NO_COST)
            judged[:, :models] += scales * contest.handicaps[:models]
        own = first_least(judged)
        beyond_own = means - np.take_along_axis(means, own[:, None], axis=1)
        return _Views(means, drawbacks, own, beyond_own.clip(0) / _units_of(means)[:, None])

    @cached_property
    def _outlooks(self) -> list[Outlook]:
        if len(self._people) == 1:
            return [self._people[0].outlook(self.contest.lineup, self.contest.means, self.choice)]
        means, _, own, _ = self._views
        some = means.min(axis=1).argsort()[:: -(-len(means) // MOST_OUTLOOKS)].tolist()
        return [
            self._people[at].outlook(self._with_own_rules, means[at], own.item(at)) for at in some
        ]


def pooled_costs(people: Sequence[Person], weights: Floats, classes: Sequence[str]) -> Costs:
    """The weighted mean of some people's costs, over the classes of any data set."""
    return _pooled(_stacked(people, classes), weights)


def _stacked(people: Sequence[Person], classes: Sequence[str]) -> Costs:
    return Costs.stacked([person.costs(classes) for person in people])


def _weights(means: Floats, outcome: Callable[[Floats], Floats], max_excess: float) -> Floats:
    """(N,) The weight of each member's costs.

    Args:
        means: (N, M) What each candidate costs each member.
        outcome: Gives (N,) what each member pays for the choice that some weights lead to.
        max_excess: What a member may lose without being named as a loser.
    """
    units, count = _units_of(means), len(means)
    losses = (means - means.min(axis=1, keepdims=True)) / units[:, None]
    insiders = count - max(count // OUTSIDERS, count >= FEWEST_WITH_OUTSIDER)
    least = np.sort(losses, axis=0)[:insiders]
    common = np.lexsort((losses.sum(axis=0), least.clip(max=MAX_LOSS).sum(axis=0)))[0]
    voices = _capped(losses[:, common]) / units
    inside = losses[:, common] <= least[-1, common]
    if inside.all() or count >= OUTSIDERS:
        return np.asarray(voices * inside)

    def loss_of_others(weights: Floats) -> float:
        return float((outcome(weights) / units) @ inside)

    bearable = loss_of_others(voices * inside) + CONCESSION * max_excess
    trials = (voices * np.where(inside, 1, voice) for voice in OUTSIDER_VOICES)
    return next((trial for trial in trials if loss_of_others(trial) <= bearable), voices * inside)


def _pooled(members: Costs, weights: Floats) -> Costs:
    """The weighted mean of the members' costs."""
    heard = np.flatnonzero(weights)
    return members[heard[0]] if len(heard) == 1 else members[heard].pooled(weights[heard])


def _units_of(means: Floats) -> Floats:
    """(N,) What each member's own best costs them, from the (N, M) costs of the candidates."""
    return np.asarray(np.maximum(means.min(axis=1), NEARLY_FREE * means.max(axis=1) + NO_COST))


def _mean_losses(losses: Floats, choice: int) -> Floats:
    """(M,) The members' mean loss by each candidate, within the bounds on a voice.

    A member's losses are all scaled alike, so that a copy of a candidate fares as the candidate.
    """
    rank = len(losses) - 1 - len(losses) // OUTSIDERS
    trimmed = np.minimum(losses, np.partition(losses, rank, axis=0)[rank])
    return np.asarray(_capped(trimmed[:, choice]) @ trimmed / len(losses))


def _representatives(members: Costs, most: int) -> Ints:
    """The places of a few members who span the panel: the most central, then each farthest one."""
    pair = min(2, members.miss.shape[1])
    parts = np.hstack([members.miss, members.alarms, members.handling[:, [0, pair]]])
    points = np.log(parts / (members.ordinary_miss[:, None] + NO_COST) + SLIGHT_COST)
    if len(points) <= most:
        return np.arange(len(points))

    def distances(to: Floats) -> Floats:
        return np.asarray(np.square(points - to).sum(axis=1))

    chosen = [distances(np.median(points, axis=0)).argmin()]
    nearest = distances(points[chosen[0]])
    while len(chosen) < most and nearest.any():
        chosen.append(nearest.argmax())
        nearest = np.minimum(nearest, distances(points[chosen[-1]]))
    return np.array(chosen)


def _capped(losses: Floats) -> Floats:
    """The factors that bring these losses down to `MAX_LOSS`."""
    return np.asarray(MAX_LOSS / np.maximum(losses, MAX_LOSS))
