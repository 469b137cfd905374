"""What it costs to decide now, while the person's costs are still in doubt.

The loss is the *excess*: how much more the choice costs than the best would, as a share. With a
menu, the best is the cheapest model. With probabilities, it is the rule for the true costs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hedgemeter.elicitation.cheapest_sets import cheapest_sets
from hedgemeter.elicitation.costs import Costs, Ledger
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.predictions import Bools, Floats, Ints, Sets
from hedgemeter.elicitation.flexible.prior import interpolation
from hedgemeter.elicitation.flexible.tuning import Tuning
from hedgemeter.elicitation.options import Options

WORST_EXCESS = 3
"""Greater excesses count as this, or one draw in a thousand could make the choice."""
NEGLIGIBLE_COST = 1e-7
MANY_CLASSES = 300
FEWEST_ROWS, MOST_ROWS = 100, 400


class Loss(NamedTuple):
    """R candidates under D draws of the person."""

    regrets: Floats
    """(D, R) The excess of each candidate."""
    plausibility: Floats
    """(R,) The chance that each is the best."""
    excess: Floats
    """(D,) The excess of the choice."""
    least: Floats
    """(D,) What the best costs an instance."""
    estimate: Costs
    """The mean of the draws, each in the unit of its best cost. It has the least mean excess."""
    sizes: Floats
    """How often the plausible candidates give each size of set."""


def of_menu(
    dataset: Dataset, models: Sequence[int], prevalence: Floats | None, draws: Costs
) -> Loss:
    """The loss of choosing the uploaded model of least expected excess."""
    assert dataset.cells
    regrets, least = _regrets(dataset.mean_costs(draws, models, prevalence))
    plausibility = np.bincount(regrets.argmin(axis=1), minlength=len(models)) / len(regrets)
    sizes = (plausibility + 0.01) @ dataset.cells.size_counts[list(models)]
    excess = regrets[:, regrets.mean(axis=0).argmin()]
    return Loss(regrets, plausibility, excess, least, _estimate(draws, least), sizes)


class Tailoring:
    """Compares the rules of some draws, by their expected cost on some hundreds of rows."""

    def __init__(
        self, options: Options, dataset: Dataset, prevalence: Floats | None, tuning: Tuning
    ) -> None:
        assert dataset.sample
        sample = dataset.sample.at(prevalence)
        self._limits = options.max_set_size, options.allow_empty
        # Rules differ where the classifier is unsure, so such rows are sampled more often.
        doubt = np.sqrt(np.maximum(1 - sample.probabilities.max(axis=1), 0)) + 0.02
        order = doubt.argsort(kind="stable")
        totals = (doubt * sample.weights)[order].cumsum()
        count = int(np.clip(tuning.rule_cells // len(dataset.classes), FEWEST_ROWS, MOST_ROWS))
        rows = order[totals.searchsorted((np.arange(count) + 0.5) * totals[-1] / count)]
        self._probabilities = sample.probabilities[rows].astype(np.float32)
        self._rules = tuning.rules if len(dataset.classes) < MANY_CLASSES else tuning.rules // 2
        weights = 1 / doubt[rows]
        self._chances = (self._probabilities * weights[:, None] / weights.sum()).astype(np.float32)

    def loss(self, draws: Costs, knots: Ints) -> Loss:
        """The candidates are the rules of the first few draws, and the choice is the estimate's."""
        rules = self._rules
        masks = cheapest_sets(self._probabilities, draws[:rules], *self._limits)
        costs = expected_costs(self._chances, masks, draws, knots)
        regrets, least = _regrets(costs)
        estimate = _estimate(draws, least)
        chosen = cheapest_sets(self._probabilities, estimate[None], *self._limits)
        cost = np.maximum(
            expected_costs(self._chances, chosen, draws, knots)[:, 0], NEGLIGIBLE_COST
        )
        # The other draws have no rule of their own. Each is taken to gain from one as much as one
        # of the first does, beside the best of the others' rules.
        borrowed = (costs[:rules] + np.diag(np.full(rules, np.inf))).min(axis=1)
        gains = least[:rules] / np.minimum(borrowed, cost[:rules]).clip(least[:rules])
        least[rules:] = np.minimum(least, cost)[rules:] * np.resize(gains, len(least) - rules)
        excess = (cost / least - 1).clip(0, WORST_EXCESS)
        sizes = np.bincount(masks.sum(axis=-1).ravel()).astype(np.float32)
        return Loss(regrets, np.full(rules, 1 / rules), excess, least, estimate, sizes)


def expected_costs(chances: Floats, masks: Bools, draws: Costs, sizes: Ints) -> Floats:
    """(D, R) The cost of each of R rules, from its (n, K) mask and each row's chance of each class.

    It is the formula of `Costs`, summed over the rows before it meets the draws. Their curves must
    be linear between `sizes`.
    """
    if draws.confusion is not None:
        return _by_outcome(chances, masks).totals(draws)
    by_size = interpolation(np.arange(masks.shape[-1] + 1), sizes)[masks.sum(axis=-1)]
    by_size, listed = by_size.transpose(0, 2, 1), masks.astype(np.float32)
    rows = chances.sum(axis=1)

    def harm(missed: Floats) -> Floats:
        stakes = (by_size @ missed).reshape(-1, masks.shape[-1]) @ draws.miss.T
        by_rule = stakes.reshape(len(masks), len(sizes), -1)
        return np.asarray(np.einsum("rsd,sd->rd", by_rule, draws.harm.T[sizes]))

    missed = chances - chances * listed
    costs = (by_size @ rows) @ draws.handling.T[sizes] + harm(missed)
    costs += np.einsum("rnk,nk->rk", listed, rows[:, None] - chances) @ draws.alarms.T
    if draws.grouping:
        groups, within_group, further_group = draws.grouping
        has_group = listed @ draws.grouping.belongs > 0
        costs -= harm(missed * has_group[..., groups]) * (1 - within_group)
        costs += ((has_group.sum(axis=-1) - 1).clip(0) @ rows)[:, None] * further_group
    return np.asarray(costs.T)


def _by_outcome(chances: Floats, masks: Bools) -> Ledger:
    """Each distinct set with each true class, and how likely each rule makes that."""
    rules, rows, classes = masks.shape
    codes = masks @ (1 << np.arange(classes))
    _, firsts, sets = np.unique(codes, return_index=True, return_inverse=True)
    uses = np.zeros((rules, len(firsts), rows), dtype=np.float32)
    uses[np.arange(rules)[:, None], sets.reshape(rules, rows), np.arange(rows)] = 1
    weights = (uses @ chances).reshape(rules, -1)
    likely = np.flatnonzero(weights.max(axis=0) > 1e-6)
    distinct = masks.reshape(-1, classes)[firsts[likely // classes]]
    return Ledger(likely % classes, Sets.from_mask(distinct), weights[:, likely])


def _regrets(costs: Floats) -> tuple[Floats, Floats]:
    least = np.maximum(costs.min(axis=1), NEGLIGIBLE_COST)
    return (costs / least[:, None] - 1).clip(0, WORST_EXCESS).astype(np.float32), least


def _estimate(draws: Costs, least: Floats) -> Costs:
    # A draw to which some candidate is all but free would otherwise outweigh all the others.
    units = np.maximum(least, np.median(least) / 5)
    mean = draws.scaled((1 / units).astype(np.float32)).pooled(np.ones_like(draws.miss[:, 0]))
    return mean.scaled(np.float32(1 / np.mean(1 / units)))
