"""The one way to a decision: from people, a data set's candidates, floors and an incumbent.

The people's costs are pooled into one set of costs. All else follows from those, as it does for
one person: the tailored rule, the choice, the leads and their noise, and whether to switch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.costs import NO_COST, Costs
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.decisions import comparisons, doubts, pooling
from hedgemeter.elicitation.decisions.contenders import Terms, offers_rule, reweighted, screen
from hedgemeter.elicitation.decisions.contest import Contest, first_least
from hedgemeter.elicitation.decisions.lineup import Candidate, Lineup
from hedgemeter.elicitation.decisions.members import Outlook, Person, Touched
from hedgemeter.elicitation.decisions.overlap import Overlap, compare
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.rule import Rule
from hedgemeter.elicitation.tailoring import tailor
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import costs as wire
from hedgemeter.schemas.decisions import (
    Challenge,
    Decline,
    Doubt,
    PerThousand,
    Recommendation,
    RuledOut,
    WorstCase,
)

ADOPTED = "adopted"
"""The name of an incumbent that is a rule."""
MOST_OWN_RULES = 12
"""In a larger panel, a member's own rule is the best for them of so many members' rules."""
MOST_OUTLOOKS = 51
"""In a larger panel, so many members say whether the costs are known well enough."""
NOTICEABLE = 0.25
"""As a share of `max_excess`: a choice is a compromise if every member loses more."""

Predictor = str | Rule
"""A candidate's name, or a rule as it was adopted."""


class Standing(NamedTuple):
    """What a decision means for one person."""

    model: str
    """What this person alone should deploy."""
    excess: float
    """How much more the choice costs them than that, as a share."""
    loses: bool


class _Views(NamedTuple):
    """What N people make of M candidates, among which are the members' own rules."""

    means: Floats
    drawbacks: Floats
    own: Ints
    """(N,) Each one's own choice."""
    losses: Floats


def decide(
    dataset: Dataset,
    people: Sequence[Person],
    terms: Terms,
    incumbent: Predictor | None = None,
    awaited: int = 0,
) -> "Decision":
    """What one or more people should deploy.

    Args:
        dataset: The candidates' predictions, with the classes that the people know.
        people: Those who count.
        terms: The models to choose among, the floors and limits, the prevalence and `max_excess`.
        incumbent: What is deployed now.
        awaited: How many more people belong to the panel, and have not finished.

    Raises:
        InvalidInput: If the terms leave no candidate, or the incumbent is none of the data set's.
    """
    if all(person.utility == "paper" for person in people):
        return Decision(dataset, people, replace(terms, utility="paper"), incumbent, awaited)
    dataset.require_cells("costs")
    return Decision(dataset, people, replace(terms, utility="flexible"), incumbent, awaited)


class Decision:
    """A choice, and the evidence for it. What only some callers need is worked out on demand."""

    def __init__(
        self,
        dataset: Dataset,
        people: Sequence[Person],
        terms: Terms,
        incumbent: Predictor | None,
        awaited: int,
    ) -> None:
        self.dataset, self.people, self.terms = dataset, people, terms
        self._incumbent, self._awaited = incumbent, awaited
        self._screening = screen(dataset, terms)
        self._models = Lineup.of(dataset, terms, self._screening.passing)
        self._own_rules: list[Candidate] = []
        self._weights: Floats = np.ones(1)
        if len(people) == 1:
            self.contest = self._contest(people[0].costs(dataset.classes))
            drawbacks = people[0].drawbacks(self.contest.lineup, self.contest.means)
        else:
            self.contest = self._pool(_stacked(people, dataset))
            drawbacks = self.contest.means
        self.choice = self.contest.choose(drawbacks)
        """A place in the contest's lineup."""
        self.model = self.contest.lineup.names[self.choice]
        """The best candidate, whatever is deployed."""
        self.challenge, self.switch = self._weigh_incumbent()
        """Both are None without an incumbent. One that is ruled out has no challenge."""

    @property
    def advised(self) -> str:
        """What to deploy: the incumbent, unless a switch is worth it."""
        if not self.challenge:
            return self.model
        return (self.switch and self.challenge.challenger) or self.challenge.incumbent

    @cached_property
    def recommendation(self) -> Recommendation:
        contest, lineup, choice = self.contest, self.contest.lineup, self.choice
        winner, cost = lineup.candidates[choice], contest.means.item(choice)
        rivals = comparisons.rivals(contest, choice, self.excess)
        runner_up = lineup.candidates[lineup.names.index(rivals[0].model)] if rivals else None
        ruled_out = list(self._screening.breaches)
        if contest.obstacle:
            ruled_out.append(
                RuledOut(self.dataset.tailored_name, "max_set_size", None, str(contest.obstacle))
            )
        found = list(self._doubts())
        losses = self._views.losses[:, choice] if len(self.people) > 1 else np.zeros(1)
        return Recommendation(
            model=self.model,
            settled=not found,
            excess=self.excess.item(choice),
            max_regret=self._regret.item(choice),
            cost=cost,
            utility=1 - cost,
            too_close_to_call=any(rival.too_close_to_call for rival in rivals),
            rivals=rivals,
            best_derived=comparisons.best_derived(contest, winner),
            per_thousand=PerThousand(
                winner.per_thousand, runner_up.per_thousand if runner_up else None
            ),
            worst_class=comparisons.worst_class(lineup, winner, runner_up),
            differences=comparisons.differences(contest, winner, runner_up) if runner_up else [],
            doubts=found,
            compromise=bool(losses.min() > NOTICEABLE * self.terms.max_excess),
            candidates=[candidate.per_thousand for candidate in self.candidates],
            ruled_out=ruled_out,
            floor_costs=list(comparisons.floor_costs(contest, choice, self._screening)),
            tailored=comparisons.rule_evidence(contest),
        )

    @cached_property
    def candidates(self) -> list[Candidate]:
        """All that were on offer, also those that the terms rule out."""
        lineup = self.contest.lineup
        rules = lineup.candidates[len(lineup.indices) :]
        return [*map(lineup.scored, self._screening.offered), *rules]

    @cached_property
    def excess(self) -> Floats:
        """(M,) One person's expected excess with each contender, or a panel's mean loss."""
        if len(self.people) == 1:
            return self._outlooks[0].excess
        return pooling.mean_losses(self._views.losses, self.choice)[: len(self.contest.means)]

    @cached_property
    def rule(self) -> Rule:
        """The tailored rule, even if a model was chosen. Raises `Conflict` if there can be none."""
        return (self.contest.tailored or tailor(self.dataset, self.contest.costs, self.terms)).rule

    @cached_property
    def stated_costs(self) -> wire.Costs:
        """The pooled costs, as they would be typed in."""
        costs = stated.written(self.contest.costs, self.dataset.classes, self.terms.groups)
        if self._touched:
            sizes = [each.size for each in costs.sizes]
            costs.untouched = doubts.never_touched(self.dataset.classes, sizes, self._touched)
        return costs

    @property
    def worst_case(self) -> WorstCase:
        safest = int(self._regret.argmin())
        return WorstCase(self.contest.lineup.names[safest], self._regret.item(safest))

    @cached_property
    def losers(self) -> list[bool]:
        """Whether each of the people loses more than `max_excess` by the choice."""
        return [standing.loses for standing in self.standings(self.people)]

    def standings(self, people: Sequence[Person]) -> list[Standing]:
        """What the choice means for any people of the panel's utility, counted or not."""
        if not people:
            return []
        views = self._views if people is self.people else self._views_of(people)
        names, losses = self._every.names, views.losses[:, self.choice].tolist()
        return [
            Standing(names[own], loss, loss > self.terms.max_excess)
            for own, loss in zip(views.own.tolist(), losses, strict=True)
        ]

    @cached_property
    def overlap(self) -> Overlap:
        return compare([person.interval for person in self.people])

    @property
    def majority(self) -> Interval | None:
        return self.overlap.majority

    @property
    def answered(self) -> int:
        """How many of the people have given any answer."""
        return sum(person.answered for person in self.people)

    @property
    def more_answers_help(self) -> bool:
        """Whether the choice is in doubt for want of answers, and not only of data."""
        codes = {doubt.code for doubt in self.recommendation.doubts}
        return bool(codes & {"unsure_costs", "few_finished"})

    @cached_property
    def untouched(self) -> list[str]:
        """In words, what the choice could turn on that most people were never asked about."""
        return doubts.untouched_parts(self.contest, self.choice, self._touched)

    def decline(self, earlier: Dataset, chosen: Predictor) -> Decline | None:
        """The incumbent, or else the choice, against what was chosen on an earlier data set.

        It is None if that data set cannot score what was chosen, or these costs.
        """
        now = self._alone(self.dataset, self._incumbent or self.model)
        try:
            return comparisons.decline(self._alone(earlier, chosen), now)
        except InvalidInput:
            return None

    def _contest(self, costs: Costs) -> Contest:
        if offers_rule(self.dataset, self.terms):
            return Contest.with_rule(self._models, costs)
        return Contest(self._models, costs)

    def _pool(self, members: Costs) -> Contest:
        """Weigh the members, and hold the contest for their pooled costs."""
        if offers_rule(self.dataset, self.terms):
            for member in pooling.representatives(members, MOST_OWN_RULES):
                lineup = self._contest(members[member]).lineup
                self._own_rules += lineup.candidates[len(lineup.indices) :]
        contests: dict[bytes, Contest] = {}

        def contest_of(weights: Floats) -> Contest:
            if (key := weights.tobytes()) not in contests:
                contests[key] = self._contest(pooling.pooled(members, weights))
            return contests[key]

        def judged(lineup: Lineup) -> Floats:
            return np.asarray((lineup.mean_costs(members) + lineup.allowances(members)).clip(0))

        def outcome(weights: Floats) -> Floats:
            contest = contest_of(weights)
            chosen = contest.lineup.candidates[contest.choose(contest.means)]
            return judged(contest.lineup.only(chosen))[:, 0]

        means = judged(self._models.plus(*self._own_rules))
        self._weights = pooling.weights(means, outcome, self.terms.max_excess)
        return contest_of(self._weights)

    def _weigh_incumbent(self) -> tuple[Challenge | None, bool | None]:
        lineup, incumbent = self.contest.lineup, self._incumbent
        if incumbent is None:
            return None, None
        if incumbent in lineup.names:
            candidate = lineup.candidates[lineup.names.index(incumbent)]
        else:
            (candidate,) = self._alone(self.dataset, incumbent).lineup.candidates
            if isinstance(incumbent, str):
                return None, True
        return self.contest.challenge(candidate, self.choice)

    def _alone(self, dataset: Dataset, predictor: Predictor) -> Contest:
        """One predictor on any data set, under the pooled costs, whatever the floors say of it."""
        lineup = Lineup.of(dataset, self.terms, [])
        costs = pooling.pooled(_stacked(self.people, dataset), self._weights)
        models = {model.name: model for model in dataset.statistics.candidates()}
        if isinstance(predictor, Rule):
            return Contest(lineup.plus(_adopted(lineup, predictor)), costs)
        if predictor in models:
            (model,) = reweighted(dataset, [models[predictor]], lineup.shares)
            return Contest(lineup.plus(lineup.scored(model)), costs)
        if predictor == dataset.tailored_name and dataset.sample:
            return Contest.with_rule(lineup, costs)
        raise InvalidInput(
            f"This data set has no candidate {predictor!r}. Upload the deployed model's "
            "predictions beside the new ones, or choose from: "
            f"{', '.join(self.contest.lineup.names)}.",
            "incumbent",
        )

    @cached_property
    def _every(self) -> Lineup:
        """The contenders, and then the members' own rules."""
        return self.contest.lineup.plus(*self._own_rules)

    @cached_property
    def _views(self) -> _Views:
        return self._views_of(self.people)

    def _views_of(self, people: Sequence[Person]) -> _Views:
        lineup, contest, costs = self._every, self.contest, _stacked(people, self.dataset)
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
        return _Views(means, drawbacks, own, beyond_own.clip(0) / pooling.units_of(means)[:, None])

    @cached_property
    def _outlooks(self) -> list[Outlook]:
        if len(self.people) == 1:
            return [self.people[0].outlook(self.contest.lineup, self.contest.means, self.choice)]
        means, _, own, _ = self._views
        some = means.min(axis=1).argsort()[:: -(-len(means) // MOST_OUTLOOKS)].tolist()
        return [self.people[at].outlook(self._every, means[at], own.item(at)) for at in some]

    @cached_property
    def _regret(self) -> Floats:
        """(M,) The most that each contender may cost any of the people beyond their best."""
        regrets = [outlook.regret for outlook in self._outlooks]
        if len(self.people) > len(regrets):
            regrets.append(self._views.drawbacks.max(axis=0))
        return np.asarray(np.max(regrets, axis=0)[: len(self.contest.means)])

    @cached_property
    def _touched(self) -> list[Touched]:
        return [touched for person in self.people if (touched := person.touched)]

    def _doubts(self) -> Iterator[Doubt]:
        if len(self.candidates) == 1 and not self.contest.tailored:
            yield doubts.one_candidate(self.model)
        if not self.answered:
            yield doubts.NO_ANSWERS
        if self._awaited >= len(self.people):
            yield doubts.few_finished(len(self.people), self._awaited)
        if 2 * sum(outlook.sure for outlook in self._outlooks) <= len(self._outlooks):
            yield doubts.UNSURE_COSTS
        if doubt := doubts.few_rows(self.contest, self.choice):
            yield doubt


def _stacked(people: Sequence[Person], dataset: Dataset) -> Costs:
    return Costs.stacked([person.costs(dataset.classes) for person in people])


def _adopted(lineup: Lineup, rule: Rule) -> Candidate:
    """A rule that was fitted elsewhere, as it does on this data set's probabilities."""
    dataset = lineup.dataset
    if dataset.sample is None:
        raise InvalidInput(
            "The deployed predictor is a rule, and this data set has no probabilities to apply it "
            "to. Upload them too, or name the incumbent.",
            "incumbent",
        )
    return lineup.applied(ADOPTED, rule.predict(dataset.sample.raw, classes=dataset.classes))
