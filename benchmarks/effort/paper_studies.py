"""The paper's utility, against its own procedure and QUEST+. Each study yields Markdown."""

from benchmarks.effort.quest import quest_plus
from benchmarks.effort.simulation import Effort, hedgemeter, simulate
from benchmarks.respondents import ERRING, FLAWLESS, RANDOM_CLICKER
from benchmarks.tables import mean, table
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.diagnosis import require_questions
from hedgemeter.errors import InvalidInput

WIDTH = 0.1
EXACT_METHODS = {
    "compact": {},
    "halving": {"builder": "greedy", "closeness": 0.05},
    "loose": {"builder": "greedy", "closeness": 0.25},
}


def allows_questions(material):
    try:
        require_questions(material.dataset, Options(seed=0, models=material.models))
    except InvalidInput:
        return False
    return True


def exact_trials(materials, sessions, method):
    # The paper's procedure has no cap on a batch, and one for `compact` alone would let it stop
    # early. So each gets all that the pool holds.
    options = {"mode": "exact", "tolerance": WIDTH, "max_batch_size": 500, **EXACT_METHODS[method]}
    return simulate(hedgemeter, materials, FLAWLESS, sessions, **options)


def reading(pairs, sessions):
    """The reading that each builder takes to reach WIDTH in `exact` mode, over pairs of models."""

    def row(name, materials, method):
        efforts = [Effort.of(exact_trials([each], sessions, method)) for each in materials]
        return {
            "Sets": name,
            "Builder": method,
            "Questions": mean((each.questions for each in efforts), ".1f"),
            "Rows": mean((each.rows for each in efforts), ".0f"),
            "Labels": mean((each.labels for each in efforts), ".0f"),
            "Converged": mean(each.converged for each in efforts),
        }

    return table([row(*each, method) for each in pairs.items() for method in EXACT_METHODS])


def _figures(trials):
    return {
        "Questions": mean((len(trial.batches) for trial in trials), ".1f"),
        "Rows": mean((sum(trial.batches) for trial in trials), ".0f"),
        "Converged": mean(trial.status == "converged" for trial in trials),
    }


def erring(materials, sessions):
    """The tolerant mode, with respondents who make mistakes."""

    def row(name, respondent):
        trials = simulate(hedgemeter, materials, respondent, sessions)
        holds = mean(trial.holds for trial in trials if name in ERRING)
        return {"Simulated respondent": name, "Holds θ": holds, **_figures(trials)}

    return table([row(*each) for each in {**ERRING, "Clicks at random": RANDOM_CLICKER}.items()])


def against_quest(materials, sessions):
    """The tolerant mode against QUEST+, with the same respondents and values of θ."""

    def row(name, method):
        trials = [
            t for each in ERRING.values() for t in simulate(method, materials, each, sessions)
        ]
        steps = (1000 * trial.seconds / len(trial.widths) for trial in trials)
        holds = mean(trial.holds for trial in trials)
        return {
            "Method": name,
            "Holds θ": holds,
            **_figures(trials),
            "Step, ms": mean(steps, ".1f"),
        }

    return table([row("`tolerant`", hedgemeter), row("QUEST+", quest_plus)])
