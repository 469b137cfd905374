"""Rules from typed costs, with no respondent. Each study yields Markdown tables by name."""

from functools import partial
from random import Random

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from benchmarks.effort.contest import GIVEN_ROWS, best_sets
from benchmarks.effort.trials import in_parallel, load, trials
from benchmarks.rivals import GivenProbabilities
from benchmarks.tables import mean, table
from hedgemeter import fit_rule

RARER = 20
MISS_RATIOS = (2, 5, 10, 20)
OVERALL_FLOOR, CLASS_FLOOR = 0.97, 0.95
FLOORED_COSTS = {"sizes": [{"size": 1000, "handling": 400}]}


def excesses(paths, people):
    """Over the informed rule, as the rows are and with one class rarer in production."""
    every = trials(paths, people)
    changes = np.array(in_parallel(_changes, every))

    def row(name, found):
        usual, rarer = found.T
        return {
            "Data set": name,
            "Excess": mean(usual.clip(0)),
            f"With a class {RARER}× rarer": mean(rarer.clip(0)),
            "Change in cost": mean(usual, "+.1%"),
        }

    rows = [row(path.stem, changes[[each.path == path for each in every]]) for path in paths]
    return {"typed": table([*rows, row("All", changes)])}


def _changes(trial):
    contest, random = load(trial.path), Random(f"{trial.kind} {trial.number}")
    values = trial.values(contest.field, random)
    costs, rarer = _typed(values, contest, trial.kind), np.ones(len(contest.classes))
    rarer[random.randrange(len(rarer))] /= RARER
    return [_change(contest, values, costs, ratios) for ratios in (None, rarer)]


def _change(contest, values, costs, ratios):
    """The rule's cost over the informed rule's, less 1. `ratios` reweigh the classes."""
    (given, known), (fresh, labels) = contest.given, contest.fresh
    informed, weights, prevalence = contest.recalibrated, None, None
    if ratios is not None:
        shares = np.bincount(known, minlength=len(ratios)) * ratios
        prevalence = dict(zip(contest.classes, shares / shares.sum(), strict=True))
        informed, weights = informed * ratios / (informed @ ratios)[:, None], ratios[labels]
    names = np.array(contest.classes)
    rule = fit_rule(names[known], given, classes=names, costs=costs, prevalence=prevalence)
    ours, theirs = (
        np.average(values.table(mask)[np.arange(len(labels)), labels], weights=weights)
        for mask in (rule.predict(fresh), best_sets(values, informed))
    )
    return ours / theirs - 1


def _typed(values, contest, kind):
    """A person's costs in their JSON shape, read off what they say that some sets cost."""
    classes, count = contest.classes, len(contest.classes)
    single = np.eye(count, dtype=bool)
    prefixes = np.tri(count + 1, count, -1, dtype=bool)
    of_singles = values.table(single)
    if kind == "Triage":
        handling = values.table(prefixes[:, ::-1])[:, -1]
        rows = (dict(zip(classes, row, strict=True)) for row in of_singles.T)
        return {
            "confusion": dict(zip(classes, rows, strict=True)),
            "order": classes,
            "act_on_gravest": True,
            "sizes": [{"size": k, "handling": each} for k, each in enumerate(handling)],
        }
    if kind == "Taxonomy":
        (first, sibling, *_), (stranger, *_) = list(contest.groups.values())[:2]
        each = values(first, [first, sibling])
        empty = {"size": 0, "handling": values(first, []), "harm": 0}
        return {
            "groups": contest.groups,
            "within_group": values(first, [sibling]),
            "further_group": values(first, [first, stranger]) - each,
            "sizes": [empty, {"size": count, "handling": each * (count - 1)}],
        }
    after = np.roll(np.arange(count), -1)
    naming = values.table(single | single[after])[np.arange(count), after]
    alarm = (naming - naming.min()).round(12)
    miss = of_singles[after, np.arange(count)] - alarm[after]
    harm, handling = np.linalg.lstsq(np.c_[miss, np.ones(count)], values.table(prefixes[:1])[0])[0]
    sizes = [{"size": 0, "handling": max(handling, 0), "harm": max(harm, 0)}]
    # Where a wrong list costs no more than a wrong answer, one harm cannot suit every class. So it
    # is read off the class with the ordinary miss, which comes last and is left out.
    usual = miss.argsort()[(count - 1) // 2]
    growing = np.roll(prefixes, usual + 1, axis=1)
    by_size = values.table(growing) - (growing @ alarm)[:, None] + growing * alarm
    for size in range(2, count + 1):
        handling = max(by_size[size, after[usual]], 0)
        harm = max(by_size[size, usual] - handling, 0) / miss[usual]
        sizes.append({"size": size, "handling": handling, "harm": harm})
    alarms = {name: each for name, each in zip(classes, alarm, strict=True) if each}
    return {"miss": dict(zip(classes, miss, strict=True)), "alarm": alarms, "sizes": sizes}


def floors(paths, splits):
    """Mean coverage on fresh rows, without floors and with each."""
    headings = ["Coverage with no floor", f"With {OVERALL_FLOOR:.0%}"]
    headings += ["Of the rarest class, with no floor", f"With {CLASS_FLOOR:.0%}"]

    def row(path):
        columns = np.transpose(in_parallel(partial(_coverages, path), range(splits)))
        cells = (mean(column, ".2%") for column in columns)
        return {"Data set": path.stem} | dict(zip(headings, cells, strict=True))

    return {"floors": table(list(map(row, paths)))}


def _coverages(path, seed):
    rarest, (given, known), (fresh, labels) = _split(path, seed)

    def covered(**floor):
        rule = fit_rule(known, given, costs=FLOORED_COSTS, **floor)
        return rule.predict(fresh)[np.arange(len(labels)), labels]

    plain, overall = covered(), covered(min_coverage=OVERALL_FLOOR)
    by_class, own = covered(min_class_coverage={rarest: CLASS_FLOOR}), labels == rarest
    return [each.mean() for each in (plain, overall, plain[own], by_class[own])]


def thresholds(paths, splits):
    """The cost of single answers, as a share of that with scikit-learn's tuned threshold."""
    headings = [f"Misses at {ratio} to 1" for ratio in MISS_RATIOS]
    shares = {
        path.stem: np.array(in_parallel(partial(_against_tuned_threshold, path), range(splits)))
        for path in paths
    }
    shares["All"] = np.mean(list(shares.values()), axis=0)

    def row(name, found):
        cells = (mean(column, ".3f") for column in found.T)
        return {"Data set": name} | dict(zip(headings, cells, strict=True))

    return {"thresholds": table([row(*each) for each in shares.items()])}


def _against_tuned_threshold(path, seed):
    """For each ratio of misses, where the task is to tell the rarest class from the rest."""
    rarest, *parts = _split(path, seed)
    (given, known), (fresh, labels) = (_against_the_rest(rarest, *part) for part in parts)

    def share(ratio):
        def cost(labels, answers):
            return np.mean((labels != answers) * np.where(labels, ratio, 1))

        scorer = make_scorer(cost, greater_is_better=False)
        tuned = TunedThresholdClassifierCV(GivenProbabilities(), scoring=scorer).fit(given, known)
        rule = fit_rule(known, given, costs={"miss": {1: ratio}}, max_set_size=1, allow_empty=False)
        return cost(labels, rule.predict(fresh).argmax(axis=1)) / cost(labels, tuned.predict(fresh))

    return list(map(share, MISS_RATIOS))


def _against_the_rest(label, probabilities, labels):
    """The probabilities and labels of two classes, of which this one is the second."""
    rest = np.delete(probabilities, label, axis=1).sum(axis=1)
    both = np.column_stack([rest, probabilities[:, label]])
    return both / both.sum(axis=1, keepdims=True), (labels == label).astype(int)


def _split(path, seed):
    """The rarest class, and the probabilities and labels of given and of fresh rows."""
    contest = load(path)
    order = np.random.default_rng(seed).permutation(len(contest.labels))
    parts = (
        (contest.probabilities[at], contest.labels[at]) for at in np.split(order, [GIVEN_ROWS])
    )
    return contest.classes.index(contest.field.dangerous), *parts
