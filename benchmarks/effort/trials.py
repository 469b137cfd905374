"""Whole sessions of simulated people, and what the result costs each of them."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.effort.contest import Contest, mean_cost
from benchmarks.people import BIASES, KINDS, Person
from hedgemeter.elicitation.decisions.decision import decide
from hedgemeter.elicitation.decisions.members import person_of, why_not_counted
from hedgemeter.elicitation.flexible.tuning import TUNED, Tuning
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer, Concerns

SUITS = {
    "Clinician": lambda contest: len(contest.classes) <= 3,
    "Agent": lambda contest: len(contest.classes) >= 20,
    "Triage": lambda contest: contest.ordered,
    "Taxonomy": lambda contest: contest.groups,
}
"""The data sets on which these kinds work. The others work on all."""
CAREFUL = "Careful"

load = cache(Contest.read)


@dataclass(frozen=True)
class Trial:
    """One simulated person on one data set."""

    path: Path
    kind: str
    values: object
    """A function of a `Field` and a source of chance, as in `KINDS`."""
    number: int
    way: str = CAREFUL
    tailored: bool = True
    """Whether the service gets the probabilities, or only the uploaded models."""
    opening: bool = True
    baselines: bool = False
    tuning: Tuning = TUNED
    options: dict = field(default_factory=dict)


@dataclass
class Result:
    trial: Trial
    excess: float
    stated: float
    """The excess that the service expected."""
    settled: bool
    counted: bool
    questions: int
    """The opening counts as one."""
    rows: int
    simple: int
    """How many questions had one drawback a side."""
    rates: list
    """For each rate of a miss in the result, whether its range holds the truth."""
    named: list
    """For each class that is at least 5 times as grave as usual, whether the result names it."""
    width: float
    """Of the range that the result gives for an ordinary miss, in natural logs. 0 without one."""
    others: dict
    """The excess of other ways to choose, by name."""


def trials(paths, sessions, kinds=KINDS, biased=False, **settings):
    """So many of each kind, in turn on the data sets that suit it, and with each bias in turn."""
    found = []
    for place, (kind, values) in enumerate(kinds.items()):
        suited = [path for path in paths if SUITS.get(kind, bool)(load(path))]
        for number in range(sessions if suited else 0):
            # Each bias meets each data set, whatever their number.
            way = [*BIASES][(number // len(suited) + number % len(suited) + place) % len(BIASES)]
            path = suited[(number + place) % len(suited)]
            found.append(Trial(path, kind, values, number, way if biased else CAREFUL, **settings))
    return found


def in_parallel(function, items, workers=None):
    with ProcessPoolExecutor(workers, get_context("fork")) as pool:
        return list(pool.map(function, items, chunksize=4))


def session(material, options, person, random, tuning=TUNED):
    """The last state, and the answers."""
    answers, names = [], material.dataset.classes
    while (state := plan(options, material.dataset, answers, tuning=tuning)).question:
        batch = state.question.batch
        examples = [material.examples[number] for number in batch.examples]
        rows = [[[names[n] for n in side] for side in row] for row in batch.sets(examples)]
        labels = [names[example.label] for example in examples]
        answers.append(Answer(batch, person.choose(labels, *zip(*rows, strict=True), random)))
    return state, answers


def run(trial):
    contest, seed = load(trial.path), f"{trial.kind} {trial.number}"
    values, random = trial.values(contest.field, Random(seed)), Random(f"{seed} {trial.way}")
    person = Person(values, **(BIASES[trial.way](random) if trial.way in BIASES else {}))
    material = contest.with_probabilities if trial.tailored else contest.with_menu
    concerns = Concerns(*person.concerns(random)) if trial.opening else None
    given = {"goal": "choose_model", **contest.facts, **trial.options}
    options = Options(seed=random.getrandbits(31), utility="flexible", concerns=concerns, **given)
    state, answers = session(material, options, person, random, trial.tuning)

    # A rule is costed on fresh rows, and a menu on the rows by which its best model is known.
    menu, labels = contest.menu[trial.tailored], (contest.given, contest.fresh)[trial.tailored][1]
    if trial.tailored:
        best = contest.informed_cost(values)
    else:
        best = min(mean_cost(values, mask, labels) for mask in menu.values())

    def excess(mask):
        return max(mean_cost(values, mask, labels) / max(best, 1e-9) - 1, 0)

    def deployed(options, state):
        """If the service would recommend nothing, its leader stands, and is charged for."""
        decision = decide(material.dataset, [person_of(options, state, material.dataset)], options)
        mask = menu.get(decision.model)
        mask = decision.rule.predict(contest.fresh[0]) if mask is None else mask
        return excess(mask), decision.recommendation.excess, decision.recommendation.settled

    others = {}
    if trial.baselines:
        unasked = replace(options, concerns=None, max_questions=0)
        others["Always 95%"] = excess(menu["lac_95"])
        others["No questions"] = deployed(unasked, plan(unasked, material.dataset, []))[0]
        if trial.tailored:
            others["Best conformal, in hindsight"] = min(map(excess, contest.conformal.values()))
    return Result(
        trial,
        *deployed(options, state),
        counted=why_not_counted(options, state) is None,
        questions=len(answers) + trial.opening,
        rows=sum(len(batch.examples) for batch, _ in answers),
        simple=sum(_has_one_drawback_a_side(batch.trade) for batch, _ in answers),
        **_of_rates(trial, values, state.findings.rates),
        width=sum(
            np.log(rate.high / rate.low)
            for rate in state.findings.rates
            if (rate.kind, rate.label) == ("miss", None)
        ),
        others=others,
    )


def counts_clicker(paths, clicker, goal, number, tuning=TUNED):
    """Whether a panel would give this clicker a voice."""
    contest, random = load(paths[number // 2 % len(paths)]), Random(number)
    material = contest.with_probabilities if number % 2 else contest.with_menu
    options = Options(seed=number, utility="flexible", goal=goal, **contest.facts)
    state, _ = session(material, options, clicker, random, tuning)
    return why_not_counted(options, state) is None


def _has_one_drawback_a_side(trade):
    faults = [
        {(rows.label, rows[side]) for rows in trade if rows[side][:2] != (1, True)}
        for side in (2, 3)
    ]
    return all(len(each) == 1 for each in faults)


def _of_rates(trial, values, rates):
    """Rates have a plain truth only for people whose costs do not depend on what is named."""
    single = np.eye(len(values.classes), dtype=bool)
    wrong = np.where(single, np.nan, values.table(single))
    pairs = values.table(single | np.roll(single, 1, axis=1)).diagonal()
    misses = np.nanmax(wrong, axis=0)
    if np.ptp(pairs) > 1e-9 or not np.allclose(misses, np.nanmin(wrong, axis=0)):
        return {"rates": [], "named": []}
    usual = np.sort(misses)[(len(misses) - 1) // 2]
    stated = [rate for rate in rates if rate.kind == "miss"]
    truths = [(usual if rate.label is None else misses[rate.label]) / pairs[0] for rate in stated]
    named = {rate.label for rate in stated}
    return {
        "rates": [
            rate.low <= truth <= rate.high for rate, truth in zip(stated, truths, strict=True)
        ],
        "named": [label in named for label in np.flatnonzero(misses >= 5 * usual)],
    }
