"""The flexible utility, against other ways to choose. Each study yields Markdown tables by name."""

from collections import defaultdict
from functools import partial
from itertools import compress
from random import Random
from statistics import fmean

import numpy as np

from benchmarks.effort import simulation
from benchmarks.effort.trials import CAREFUL, counts_clicker, in_parallel, load, run, trials
from benchmarks.people import CLICKERS, OTHER_TRADES, one_grave_class
from benchmarks.respondents import ERRING
from benchmarks.tables import mean, table

FAR_OFF = 0.1
MANY_CLASSES = 50


def excess(results):
    return mean(each.excess for each in results)


def stated(results):
    return mean(each.stated for each in results)


def far_off(results):
    return mean(each.excess > FAR_OFF for each in results)


def questions(results):
    return mean((each.questions for each in results), ".1f")


def by(results, key):
    groups = defaultdict(list)
    for each in results:
        groups[key(each.trial)].append(each)
    return groups


def choosing(paths, sessions):
    """Careful and biased people of every kind, with probabilities and with uploaded models only."""

    def results(**settings):
        return in_parallel(run, trials(paths, sessions, **settings))

    rule, menu = (results(tailored=each, baselines=True) for each in (True, False))
    biased_rule, biased_menu = (results(tailored=each, biased=True) for each in (True, False))
    others = [results(kinds=OTHER_TRADES, tailored=each, baselines=True) for each in (True, False)]
    return {
        "rule": _against_others("Hedgemeter’s rule", rule, biased_rule),
        "menu": _against_others("Hedgemeter’s choice", menu, biased_menu),
        "kinds": _by_kind(rule, biased_rule, menu, biased_menu),
        "other-trades": _other_trades(*others),
        "data": _by_data(rule, menu),
        "honesty": _honesty({"Rule": (rule, biased_rule), "Menu": (menu, biased_menu)}),
        "reading": _reading(rule, menu),
    }


def _against_others(name, careful, biased):
    ours = {
        "How the predictor is chosen": f"**{name}**",
        "Careful people": f"**{excess(careful)}**",
        "Over 10%": far_off(careful),
        "Biased people": f"**{excess(biased)}**",
        "Questions, careful / biased": f"{questions(careful)} / {questions(biased)}",
    }
    rows = [ours]
    for other in reversed(careful[0].others):
        values = [each.others[other] for each in careful]
        cells = other, mean(values), mean(each > FAR_OFF for each in values), mean(values), "0"
        rows.append(dict(zip(ours, cells, strict=True)))
    return table(rows)


def _by_kind(*results):
    rule, biased_rule, menu, biased_menu = (by(each, lambda trial: trial.kind) for each in results)
    return table(
        [
            {
                "Kind": kind,
                "Rule, careful": excess(rule[kind]),
                "Over 10%": f"{fmean(each.excess > FAR_OFF for each in rule[kind]):.0%}",
                "Questions": questions(rule[kind]),
                "Rule, biased": excess(biased_rule[kind]),
                "Menu, careful": excess(menu[kind]),
                "Menu, biased": excess(biased_menu[kind]),
            }
            for kind in rule
        ]
    )


def _other_trades(*results):
    rule, menu = (by(each, lambda trial: trial.kind) for each in results)

    def row(kind, found):
        return {
            "Kind": kind,
            "Rule": excess(found),
            "Stated": stated(found),
            "Settled, yet over 10%": far_off(each for each in found if each.settled),
            "Counted": mean(each.counted for each in found),
            **{name: mean(each.others[name] for each in found) for name in found[0].others},
            "Menu": excess(menu[kind]),
        }

    return table([row(*each) for each in rule.items()])


def _by_data(*results):
    rule, menu = (by(each, lambda trial: trial.path) for each in results)
    return table(
        [
            {
                "Data set": path.stem,
                "Classes": len(load(path).classes),
                "Rule": excess(rule[path]),
                "Questions": questions(rule[path]),
                "Menu": excess(menu[path]),
            }
            for path in sorted(rule, key=lambda path: len(load(path).classes))
        ]
    )


def _honesty(results):
    def row(choice, way, found):
        settled = [each for each in found if each.settled]
        return {
            "Choice": choice,
            "People": way,
            "True excess": excess(found),
            "Stated excess": stated(found),
            "Settled": mean(each.settled for each in found),
            "Settled: true": excess(settled),
            "Settled: stated": stated(settled),
            "Settled: over 10%": far_off(settled),
            "Counted": mean(each.counted for each in found),
        }

    rows = []
    for choice, (careful, biased) in results.items():
        ways = {"Everybody": careful + biased, CAREFUL: careful, "All biased": biased}
        ways |= by(biased, lambda trial: trial.way)
        rows += [row(choice, *each) for each in ways.items()]
    return table(rows)


def _reading(rule, menu):
    def column(found):
        asked = np.array([each.questions - 1 for each in found])
        simple = sum(each.simple for each in found) / asked.sum()
        low, high = np.quantile(asked, [0.05, 0.95], method="nearest")
        return {
            "Questions after the opening, in nine sessions of ten": f"{low} to {high}",
            "Cases shown in a session": mean((each.rows for each in found), ".0f"),
            "Questions with one drawback a side": f"{simple:.1%}",
            "Ranges in the result that hold the true rate": mean(x for e in found for x in e.rates),
            "Classes 5× as grave that the result names": mean(x for e in found for x in e.named),
        }

    rule, menu = column(rule), column(menu)
    return table(
        [{"Careful people": name, "Rule": rule[name], "Menu": menu[name]} for name in rule]
    )


def one_in_many(paths, sessions):
    """One class among many is 30 times as grave to miss."""
    paths = [path for path in paths if len(load(path).classes) >= MANY_CLASSES]

    def row(tailored, opening):
        kinds = {"One grave class": one_grave_class}
        found = in_parallel(run, trials(paths, sessions, kinds, tailored=tailored, opening=opening))
        return {
            "Choice": "Rule" if tailored else "Menu",
            "Opening": "Answered" if opening else "Left out",
            "Excess": excess(found),
            "Over 10%": far_off(found),
            "Settled, and over 10%": mean(e.settled and e.excess > FAR_OFF for e in found),
        }

    rows = [row(tailored, opening) for tailored in (True, False) for opening in (True, False)]
    return {"one-in-many": table(rows)} if paths else {}


def measure(paths, respondent, sessions, number, **options):
    """One of the paper's people under `measure`. θ is drawn from the number's share of [1, 3]."""
    contest, random = load(paths[number // 2 % len(paths)]), Random(f"theta {number}")
    material = contest.with_probabilities if number % 2 else contest.with_menu
    trial = simulation.Trial(material, 1 + 2 * (number + random.random()) / sessions, random)
    simulation.hedgemeter(trial, respondent, "flexible", **options)
    return trial.holds, len(trial.batches), trial.status == "converged"


def measuring(paths, sessions):
    def row(name, respondent):
        found = in_parallel(partial(measure, paths, respondent, sessions), range(sessions))
        holds, asked, converged = zip(*found, strict=True)
        return {
            "Simulated respondent": name,
            "Holds θ": mean(holds),
            "Questions": mean(asked, ".1f"),
            "Converged": mean(converged),
            "Holds θ, if converged": mean(compress(holds, converged)),
        }

    return {"measuring": table([row(*each) for each in ERRING.items()])}


def clicking(paths, sessions):
    def row(name, clicker):
        # Somebody who always presses one button gives the same result each time.
        count = 2 * sessions if len(clicker.buttons) > 1 else sessions // 5 + 2
        return {"Clicker": name, "Sessions": count} | {
            f"`{goal}`": mean(
                in_parallel(partial(counts_clicker, paths, clicker, goal), range(count))
            )
            for goal in ("choose_model", "measure")
        }

    return {"clicking": table([row(*each) for each in CLICKERS.items()])}
