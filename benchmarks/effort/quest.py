"""QUEST+, from the `questplus` package, choosing among the batches that Hedgemeter could ask.

It has the same grid for θ, the same stopping rule, and a range of noise that spans Hedgemeter's.
"""

import time
from functools import cache

import numpy as np
import questplus

from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.paper.beliefs import shortest_interval
from hedgemeter.elicitation.paper.menu import menu
from hedgemeter.elicitation.paper.noise import THETAS
from hedgemeter.elicitation.paper.tiers import tiers
from hedgemeter.elicitation.paper.utility import Interval

SPREADS = (0.04, 0.07, 0.115, 0.19, 0.3)
LAPSES = (0.01, 0.05, 0.1, 0.15)
OUTCOMES = DECISIVE, CAUTIOUS = "decisive", "cautious"


@cache
def _set_up(tier):
    """The procedure, and the shortest recipe at each threshold."""
    choices = menu(tier, DEFAULTS.max_batch_size)
    longest_first = np.argsort(-choices.reading).tolist()
    recipes = {choices.cuts.thresholds.item(i): choices.recipe(i) for i in longest_first}
    procedure = questplus.QuestPlus(
        stim_domain={"intensity": sorted(recipes)},
        param_domain={"mean": THETAS, "sd": SPREADS, "lapse_rate": LAPSES},
        outcome_domain={"response": OUTCOMES},
        func="norm_cdf_2",
        stim_scale="linear",
    )
    return procedure, recipes, {}


def quest_plus(trial, respondent):
    tier = tiers(trial.material.dataset, trial.material.models)[0]
    procedure, recipes, steps = _set_up(tier)
    procedure.posterior, history = procedure.prior.copy(), ()
    while True:
        below = np.concatenate([[0], procedure.marginal_posterior["mean"].cumsum()])
        trial.note(Interval(*shortest_interval(below)))
        narrow = trial.interval.width <= DEFAULTS.tolerance
        if narrow or len(history) == DEFAULTS.max_questions:
            trial.status = "converged" if narrow else "out_of_questions"
            return
        # A step depends on the answers alone, so it is taken and timed once.
        if history not in steps:
            began = time.process_time()
            steps[history] = procedure.next_stim, time.process_time() - began
        stimulus, seconds = steps[history]
        trial.seconds += seconds
        batch = tier.draw(recipes[stimulus["intensity"]], (), trial.random)
        batch = batch.mirrored() if trial.random.random() < 0.5 else batch
        choice = trial.ask(respondent, batch)
        # It has no tie, so a person who sees none must guess.
        choice = trial.random.choice("ab") if choice == "tie" else choice
        outcome = CAUTIOUS if choice == batch.gap.cautious_side else DECISIVE
        procedure.update(stim=stimulus, outcome={"response": outcome})
        history += (outcome,)
