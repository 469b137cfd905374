"""The candidates under one set of costs: which to choose, and whether to leave another for it.

The best of many challengers looks better than it is, because it was picked for its luck as well.
So it must beat the sampling noise by more, the more challengers there are (Bonferroni's bound).
That protects the model that is deployed, and also the tailored rule, which was not picked at all.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from hedgemeter.elicitation.costs import Costs
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.decisions.lineup import Candidate, Gaps, Lineup
from hedgemeter.elicitation.paper.utility import ROUNDING
from hedgemeter.elicitation.tailoring import Tailored, tailor
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.decisions import Challenge

RISK = 0.05
"""The accepted chance of preferring a challenger when none is truly better."""


@dataclass(frozen=True, eq=False)
class Contest:
    """A lineup under one person's or one panel's costs. If it has a tailored rule, that is last."""

    lineup: Lineup
    costs: Costs
    tailored: Tailored | None = None
    obstacle: InvalidInput | None = None
    """Why there is no rule, although it was on offer."""

    @classmethod
    def with_rule(cls, models: Lineup, costs: Costs) -> "Contest":
        """The models, and the rule for these costs unless the floors and limits allow none."""
        try:
            tailored = tailor(models.dataset, costs, models.terms)
        except InvalidInput as error:
            if not models.candidates:
                raise
            return cls(models, costs, obstacle=error)
        rule = models.applied(models.dataset.tailored_name, tailored.sets)
        return cls(models.plus(rule), costs, tailored)

    @cached_property
    def means(self) -> Floats:
        """(M,) What a case costs with each candidate."""
        return self.lineup.mean_costs(self.costs)

    @cached_property
    def allowances(self) -> Floats:
        return self.lineup.allowances(self.costs)

    @cached_property
    def handicaps(self) -> Floats:
        """(M,) By how much each model must look cheaper than the tailored rule, to be chosen."""
        if not (self.tailored and self.lineup.indices):
            return np.zeros(len(self.means))
        differences, errors = self._from_rule
        # A large file's models are scored on more rows than the rule. Only the shared rows count.
        unpaired = self.means - self.means[-1]
        handicaps = differences - unpaired + self._critical_value * errors + 2 * ROUNDING
        return np.append(handicaps[:-1], 0)

    def choose(self, drawbacks: Floats) -> int:
        """The index of the candidate to deploy, given (M,) what each costs beyond the best."""
        return int(first_least(drawbacks + self.allowances + self.handicaps))

    def gaps(self, baseline: int) -> Gaps:
        if self.tailored and baseline == len(self.means) - 1:
            return self._from_rule
        return self.lineup.gaps(self.costs, baseline)

    def challenge(self, incumbent: Candidate, choice: int) -> tuple[Challenge, bool]:
        """The incumbent's best challenger, and whether its gain is more than sampling noise.

        A challenger whose gain is beyond the noise is preferred to any whose gain is not.
        """
        if incumbent not in self.lineup.candidates:
            whole = replace(self, lineup=self.lineup.plus(incumbent), tailored=None)
            return whole.challenge(incumbent, choice)
        own = self.lineup.candidates.index(incumbent)
        if not (others := [place for place in range(len(self.means)) if place != own]):
            return Challenge(incumbent.name, None, 0, 0, 0), False
        differences, errors = self.gaps(own)
        needed = self._critical_value * errors + (self.allowances - self.allowances[own]).clip(0)
        # If the incumbent is the choice, it stays: unlike these gaps, the choice allows for doubt
        # about the costs.
        beats = (-differences > needed + ROUNDING) & (own != choice)
        best = min(others, key=lambda at: (not beats[at], at != choice, differences[at]))
        unit = self.means[own] or self.means.max() or 1
        gain, error, enough = (np.array([0 - differences, errors, needed])[:, best] / unit).tolist()
        found = Challenge(incumbent.name, self.lineup.names[best], gain, error, enough)
        return found, bool(beats[best])

    @cached_property
    def _from_rule(self) -> Gaps:
        return self.lineup.gaps(self.costs, len(self.means) - 1)

    @property
    def _critical_value(self) -> float:
        return NormalDist().inv_cdf(1 - RISK / (len(self.means) - 1))


def first_least(values: Floats) -> Ints:
    """(...) The place of the least of (..., M) values. A near tie goes to the first."""
    return np.asarray((values <= values.min(axis=-1, keepdims=True) + ROUNDING).argmax(axis=-1))
