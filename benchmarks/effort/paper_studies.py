"""The paper's utility, against its own procedure and QUEST+. Each study yields Markdown."""

import math
from statistics import fmean, geometric_mean

from benchmarks.effort.quest import quest_plus
from benchmarks.effort.simulation import Effort, hedgemeter, simulate
from benchmarks.respondents import ERRING, FLAWLESS, RANDOM_CLICKER
from benchmarks.tables import table
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.diagnosis import require_questions
from hedgemeter.elicitation.paper.ranking import least_regret
from hedgemeter.errors import InvalidInput

WIDTH = 0.1
FLOOR_ROWS = 2 * math.log2(2 / WIDTH)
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


def reading(materials, sessions):
    """Rows and labels to reach WIDTH in `exact` mode, for each builder: a table, and its means."""
    efforts = [
        {method: Effort.of(exact_trials([material], sessions, method)) for method in EXACT_METHODS}
        for material in materials
    ]

    def row(name, group):
        def cell(field, combine=geometric_mean, form=".1f"):
            figures = (combine([getattr(e[m], field) for e in group]) for m in EXACT_METHODS)
            return " / ".join(format(figure, form) for figure in figures)

        def saving(peer):
            return f"{geometric_mean(e[peer].rows / e['compact'].rows for e in group):.2f}×"

        return {
            "Data set, against": name,
            "Questions": cell("questions"),
            "Rows": cell("rows"),
            "Labels": cell("labels", form=".0f"),
            "Largest batch": cell("largest_batch", max, "d"),
            "Converged": cell("converged", fmean, ".0%"),
            "Holds θ": cell("coverage", fmean, ".0%"),
            "Fewer rows than halving, loose": f"{saving('halving')}, {saving('loose')}",
        }

    names = (f"{material.name}, `{material.models[-1]}`" for material in materials)
    rows = [row(name, [effort]) for name, effort in zip(names, efforts, strict=True)]
    means = row("**Geometric mean**", efforts)
    summary = (
        f"{means['Questions']} questions, {means['Rows']} rows and {means['Labels']} labels, "
        f"and {means['Converged']} converge."
    )
    return table([*rows, means]), summary


def erring(materials, sessions):
    """The tolerant mode, with respondents who make mistakes."""
    rows = []
    for name, respondent in {**ERRING, "Clicks at random": RANDOM_CLICKER}.items():
        trials = simulate(hedgemeter, materials, respondent, sessions)
        effort = Effort.of(trials)
        rows.append(
            {
                "Simulated respondent": name,
                "Holds θ": f"{effort.coverage:.1%}" if name in ERRING else "",
                "Questions": f"{effort.questions:.1f}",
                "Rows": f"{effort.rows:.0f}",
                "Labels": f"{effort.labels:.0f}",
                "Largest batch": effort.largest_batch,
                "Converged": f"{effort.converged:.1%}",
                "Inconsistent": f"{fmean(t.status == 'inconsistent' for t in trials):.1%}",
            }
        )
    return table(rows)


def against_quest(materials, sessions):
    """The tolerant mode against QUEST+, with the same values of θ: a table, and its means."""

    def row(name, ours, theirs):
        ours, theirs = Effort.of(ours), Effort.of(theirs)
        return {
            "Simulated respondent": name,
            "Holds θ": f"{ours.coverage:.0%} / {theirs.coverage:.0%}",
            "Converged": f"{ours.converged:.0%} / {theirs.converged:.0%}",
            "Questions": f"{ours.questions:.1f} / {theirs.questions:.1f}",
            "Rows": f"{ours.rows:.0f} / {theirs.rows:.0f}",
            "Labels": f"{ours.labels:.0f} / {theirs.labels:.0f}",
            "Fewer rows": f"{theirs.rows / ours.rows:.1f}×",
            "Faster step": f"{theirs.step_seconds / ours.step_seconds:.0f}×",
        }

    rows, all_ours, all_theirs = [], [], []
    for name, respondent in ERRING.items():
        ours = simulate(hedgemeter, materials, respondent, sessions)
        theirs = simulate(quest_plus, materials, respondent, sessions)
        rows.append(row(name, ours, theirs))
        all_ours += ours
        all_theirs += theirs
    means = row("**All**", all_ours, all_theirs)
    summary = (
        f"Hedgemeter / QUEST+ hold θ in {means['Holds θ']} of sessions, after {means['Questions']} "
        f"questions and {means['Rows']} rows. Hedgemeter's step is {means['Faster step']} faster."
    )
    return table([*rows, means]), summary


def choosing(materials, sessions):
    """`choose_model` against `measure`, with every model a candidate."""
    flipping = ERRING["10% of answers flipped"]
    rows = []
    for goal, mode, respondent in [
        ("choose_model", "exact", FLAWLESS),
        ("choose_model", "tolerant", FLAWLESS),
        ("measure", "tolerant", FLAWLESS),
        ("choose_model", "tolerant", flipping),
        ("measure", "tolerant", flipping),
    ]:
        trials = simulate(hedgemeter, materials, respondent, sessions, goal=goal, mode=mode)
        regrets = list(map(_regret, trials))
        rows.append(
            {
                "Goal": f"`{goal}`",
                "Mode": f"`{mode}`",
                "Answers flipped": f"{respondent.flips:.0%}",
                "Questions": f"{Effort.of(trials).questions:.2f}",
                "Mean regret": f"{fmean(regrets):.4f}",
                "Worst regret": f"{max(regrets):.4f}",
            }
        )
    return table(rows)


def _regret(trial):
    models = trial.material.dataset.statistics.candidates()
    chosen, _ = least_regret(models, trial.interval)
    return max(model.utility(trial.theta) for model in models) - chosen.utility(trial.theta)
