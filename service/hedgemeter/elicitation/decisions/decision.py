"""Decide what to deploy, given people, a data set's candidates, floors and an incumbent.

The people's costs are pooled into one set of costs. All else follows from those, as it does for
one person: the tailored rule, the choice, the leads and their noise, and whether to switch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from hedgemeter.elicitation import stated
from hedgemeter.elicitation.data.dataset import Dataset, Statistics
from hedgemeter.elicitation.data.predictions import Floats, Sets
from hedgemeter.elicitation.decisions import comparisons, doubts
from hedgemeter.elicitation.decisions.contenders import Terms, gave_way_to_rule, reweighted, screen
from hedgemeter.elicitation.decisions.contest import Contest
from hedgemeter.elicitation.decisions.lineup import Candidate, Lineup
from hedgemeter.elicitation.decisions.members import Person, Touched
from hedgemeter.elicitation.decisions.panel import Panel, Standing, pooled_costs
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.paper.ranking import overlap_of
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

Predictor = str | Rule
"""A candidate's name, or a rule as it was adopted."""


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
        self._earlier_weights: dict[Statistics, Floats] = {}
        self._screening = screen(dataset, terms)
        self._panel = Panel(people, Lineup.of(dataset, terms, self._screening.passing))
        self.contest, self.choice = self._panel.contest, self._panel.choice
        self.model = self.contest.lineup.names[self.choice]
        """The best candidate, whatever is deployed."""
        self.challenge, self.switch = self._weigh_incumbent()
        """Without an incumbent, both are None. If the terms rule it out, they are None and True."""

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
        excess = self._panel.excess
        rivals = comparisons.rivals(contest, choice, excess)
        runner_up = lineup.candidates[lineup.names.index(rivals[0].model)] if rivals else None
        ruled_out = list(self._screening.breaches)
        if contest.obstacle:
            ruled_out.append(
                RuledOut(self.dataset.tailored_name, "max_set_size", None, str(contest.obstacle))
            )
        found = list(self._doubts())
        return Recommendation(
            model=self.model,
            settled=not found,
            excess=excess.item(choice),
            max_regret=self._panel.regret.item(choice),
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
            compromise=self._panel.compromise,
            candidates=[candidate.per_thousand for candidate in self.candidates],
            ruled_out=ruled_out,
            floor_costs=list(comparisons.floor_costs(contest, choice, self._screening)),
            tailored=comparisons.rule_evidence(contest),
        )

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Every candidate that was on offer, including those that the terms rule out."""
        lineup = self.contest.lineup
        rules = lineup.candidates[len(lineup.indices) :]
        return [*map(lineup.scored, self._screening.offered), *rules]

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
        regret = self._panel.regret
        return WorstCase(self.contest.lineup.names[regret.argmin()], float(regret.min()))

    @cached_property
    def losers(self) -> list[bool]:
        """Whether each of the people loses more than `max_excess` by the choice."""
        return [standing.loses for standing in self.standings(self.people)]

    def standings(self, people: Sequence[Person]) -> list[Standing]:
        """What the choice means for any people of the panel's utility, counted or not."""
        return self._panel.standings(people)

    @cached_property
    def majority(self) -> Interval | None:
        """The values of θ that suit more than half of the people."""
        return overlap_of([person.interval for person in self.people]).majority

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
        """Compare the incumbent, or else the choice, with what was chosen on an earlier data set.

        It is None if that data set cannot score what was chosen, or these costs.
        """
        try:
            weights = self._weights_on(earlier)
            then = self._alone(earlier, chosen, weights)
        except InvalidInput:
            return None
        now = self._alone(self.dataset, self._incumbent or self.model, weights)
        return comparisons.decline(then, now)

    def _weights_on(self, earlier: Dataset) -> Floats:
        """The members' weights on the earlier data set, which a decline is measured with.

        A member's weight falls as their best candidate gets dearer, so on the new data set those
        whom a broken model hurts most would count least.
        """
        if earlier.statistics not in self._earlier_weights:
            given = self.terms
            terms = replace(DEFAULTS, prevalence=given.prevalence, max_excess=given.max_excess)
            panel = decide(earlier, self.people, terms)._panel
            self._earlier_weights[earlier.statistics] = panel.weights
        return self._earlier_weights[earlier.statistics]

    def _weigh_incumbent(self) -> tuple[Challenge | None, bool | None]:
        lineup, incumbent = self.contest.lineup, self._incumbent
        if incumbent is None:
            return None, None
        if incumbent in lineup.names:
            candidate = lineup.candidates[lineup.names.index(incumbent)]
        else:
            dataset, terms = self.dataset, self.terms
            (candidate,) = self._alone(dataset, incumbent, self._panel.weights).lineup.candidates
            if isinstance(incumbent, str) and not gave_way_to_rule(dataset, terms, incumbent):
                return None, True
        return self.contest.challenge(candidate, self.choice)

    def _alone(self, dataset: Dataset, predictor: Predictor, weights: Floats) -> Contest:
        """One predictor on any data set, under the pooled costs, whatever the floors say of it."""
        lineup = Lineup.of(dataset, self.terms, [])
        costs = pooled_costs(self.people, weights, dataset.classes)
        models = {model.name: model for model in dataset.statistics.candidates()}
        if isinstance(predictor, Rule):
            return Contest(lineup.plus(_adopted(lineup, predictor)), costs)
        if model := models.get(predictor):
            if model.derived and dataset.sample and self.terms.utility != "paper":
                # Only the sample knows which classes a derived model's sets name.
                sets = dataset.sets_on_sample(model)
                return Contest(lineup.plus(lineup.applied(predictor, sets)), costs)
            (model,) = reweighted(dataset, [model], lineup.shares)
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
    def _touched(self) -> list[Touched]:
        return [touched for person in self.people if (touched := person.touched)]

    def _doubts(self) -> Iterator[Doubt]:
        if len(self.candidates) == 1 and not self.contest.tailored:
            yield doubts.one_candidate(self.model)
        if not self.answered:
            yield doubts.NO_ANSWERS
        if self._awaited >= len(self.people):
            yield doubts.few_finished(len(self.people), self._awaited)
        if not self._panel.sure:
            yield doubts.UNSURE_COSTS
        if doubt := doubts.few_rows(self.contest, self.choice):
            yield doubt


def _adopted(lineup: Lineup, rule: Rule) -> Candidate:
    """A rule that was fitted elsewhere, as it does on this data set's probabilities."""
    dataset = lineup.dataset
    if dataset.sample is None:
        raise InvalidInput(
            "The deployed predictor is a rule, and this data set has no probabilities to apply it "
            "to. Upload them too, or name the incumbent.",
            "incumbent",
        )
    mask = rule.predict(dataset.sample.raw, classes=dataset.classes)
    return lineup.applied(ADOPTED, Sets.from_mask(mask))
