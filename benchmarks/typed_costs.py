"""`python -m benchmarks.typed_costs`: what rules from typed costs lose on fresh rows.

A rule is fitted on 2,000 rows and costed on the others, by simulated people's own costs. Those are
typed in as nearly as the form of `costs` allows.
"""

from collections import defaultdict
from pathlib import Path
from random import Random

import click
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.effort.contest import FRESH_ROWS, GIVEN_ROWS, Contest, best_sets
from benchmarks.effort.trials import SUITS
from benchmarks.people import KINDS
from benchmarks.tables import publish, table
from hedgemeter import fit_rule

PAGE = Path(__file__).parents[1] / "docs/using/rules.md"
TRAINING_ROWS = 1500
RARER = 20
MISS_RATIOS = (2, 5, 10, 20)
FLOORS = {"overall": 0.97, "class": 0.95}
FLOORED_COSTS = {"sizes": [{"size": 1000, "handling": 400}]}
LEARNERS = {
    "Naive Bayes, 2 classes": (2, GaussianNB()),
    "Logistic regression, 2 classes": (2, LogisticRegression()),
    "Boosting, 2 classes": (2, HistGradientBoostingClassifier(max_iter=60)),
    "One tree, 3 classes": (3, DecisionTreeClassifier(random_state=0)),
    "Random forest, 5 ordered classes": (5, RandomForestClassifier(50, random_state=0)),
    "Nearest neighbours, 8 classes": (8, KNeighborsClassifier(10)),
    "Naive Bayes, 24 classes in groups": (24, GaussianNB()),
}


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--people", default=4, show_default=True, help="Of each kind, on each data set.")
@click.option("--splits", default=200, show_default=True, help="For the floors.")
def main(files, people, splits):
    """Rewrite the tables of docs/using/rules.md, or print them for FILES.

    Each is an .npz of `classes`, `labels` and `probabilities`. With none, scikit-learn makes data.
    """
    threadpool_limits(1)
    contests = list(map(Contest.read, files)) or [generated(name) for name in LEARNERS]
    page = None if files else PAGE
    publish("excess", excesses(contests, people), page)
    publish("floors", table([floors(contest, splits) for contest in contests]), page)
    if pairs := [contest for contest in contests if len(contest.classes) == 2]:
        publish("thresholds", table(list(map(thresholds, pairs))), page)


def generated(name):
    count, learner = LEARNERS[name]
    features, labels = make_classification(
        TRAINING_ROWS + GIVEN_ROWS + FRESH_ROWS,
        n_features=30,
        n_informative=10,
        n_redundant=12,
        n_classes=count,
        n_clusters_per_class=1 + (count < 5),
        weights=np.linspace(3, 1, count) / (2 * count),
        class_sep=1.2,
        random_state=len(name),
    )
    learner.fit(features[:TRAINING_ROWS], labels[:TRAINING_ROWS])
    classes = [f"c{label}" for label in range(count)]
    groups = {f"g{n}": classes[n::4] for n in range(4)} if "groups" in name else None
    rows = labels[TRAINING_ROWS:], learner.predict_proba(features[TRAINING_ROWS:])
    return Contest(name, classes, *rows, "ordered" in name, groups)


def excesses(contests, people):
    """Over the informed rule, as the rows are and with one class rarer in production."""
    by_line = defaultdict(list)
    for contest in contests:
        for kind in (kind for kind in KINDS if SUITS.get(kind, bool)(contest)):
            for number in range(people):
                random = Random(f"{contest.name} {kind} {number}")
                values = KINDS[kind](contest.field, random)
                costs, rarer = typed(values, contest, kind), np.ones(len(contest.classes))
                rarer[random.randrange(len(rarer))] /= RARER
                both = [change(contest, values, costs, ratios) for ratios in (None, rarer)]
                for line in (contest.name, "All"):
                    by_line[line].append(both)
    by_line["All"] = by_line.pop("All")
    return table(
        [
            {
                "Classifier": line,
                "Mean excess": f"{np.maximum(changes, 0).mean(axis=0)[0]:.1%}",
                f"With a class {RARER}× rarer": f"{np.maximum(changes, 0).mean(axis=0)[1]:.1%}",
                "Mean change in cost": f"{np.mean(changes, axis=0)[0]:+.1%}",
            }
            for line, changes in by_line.items()
        ]
    )


def change(contest, values, costs, ratios):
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


def typed(values, contest, kind):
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


def floors(contest, splits):
    """Mean coverage on fresh rows, without floors and with each."""
    random, rarest = np.random.default_rng(0), contest.classes.index(contest.field.dangerous)
    terms = [
        {},
        {"min_coverage": FLOORS["overall"]},
        {"min_class_coverage": {rarest: FLOORS["class"]}},
    ]
    found = []
    for _ in range(splits):
        given, fresh = np.split(random.permutation(len(contest.labels)), [GIVEN_ROWS])
        rows, labels = (contest.labels[given], contest.probabilities[given]), contest.labels[fresh]
        rules = (fit_rule(*rows, costs=FLOORED_COSTS, **each) for each in terms)
        masks = (rule.predict(contest.probabilities[fresh]) for rule in rules)
        plain, overall, by_class = (mask[np.arange(len(labels)), labels] for mask in masks)
        own = labels == rarest
        found.append([each.mean() for each in (plain, overall, plain[own], by_class[own])])
    headings = ["Coverage with no floor", f"With {FLOORS['overall']:.0%}"]
    headings += ["Of the rarest class, with no floor", f"With {FLOORS['class']:.0%}"]
    means = (f"{mean:.2%}" for mean in np.mean(found, axis=0))
    return {"Classifier": contest.name} | dict(zip(headings, means, strict=True))


class Given(ClassifierMixin, BaseEstimator):
    """A classifier of two classes whose features are its probabilities."""

    def fit(self, probabilities, labels):
        self.classes_ = np.arange(2)
        return self

    def predict_proba(self, probabilities):
        return probabilities


def thresholds(contest, splits=20):
    """The cost of single answers, as a share of that with scikit-learn's tuned threshold."""
    row, random = {"Classifier": contest.name}, np.random.default_rng(0)
    rarest = contest.classes.index(contest.field.dangerous)
    for ratio in MISS_RATIOS:

        def cost(labels, answers, ratio=ratio):
            return np.mean((labels != answers) * np.where(labels == rarest, ratio, 1))

        costs, limits = {"miss": {rarest: ratio}}, {"max_set_size": 1, "allow_empty": False}
        scorer, found = make_scorer(cost, greater_is_better=False), []
        for _ in range(splits):
            parts = np.split(random.permutation(len(contest.labels)), [GIVEN_ROWS])
            (given, known), (fresh, labels) = (
                (contest.probabilities[at], contest.labels[at]) for at in parts
            )
            tuned = TunedThresholdClassifierCV(Given(), scoring=scorer).fit(given, known)
            ours = fit_rule(known, given, costs=costs, **limits).predict(fresh).argmax(axis=1)
            found.append([cost(labels, ours), cost(labels, tuned.predict(fresh))])
        row[f"Misses at {ratio} to 1"] = f"{np.divide(*np.mean(found, axis=0)):.3f}"
    return row


if __name__ == "__main__":
    main()
