"""Applying a tailored rule in Python, against MAPIE's APS on the same probabilities."""

import time

import numpy as np
from mapie.classification import SplitConformalClassifier

from benchmarks.rivals import GivenProbabilities
from benchmarks.service.figures import milliseconds, ratio
from benchmarks.tables import table
from hedgemeter import fit_rule

SHAPES = (1_000_000, 10), (100_000, 300)
FITTING_ROWS, REPEATS = 5000, 5
SIZES = [{"size": 0, "handling": 0.5, "harm": 0}, {"size": 2, "handling": 0.1, "harm": 0.8}]


def _costs(classes):
    """Costs of three kinds. With the later two, a set is not simply the likeliest few classes."""
    by_class = {
        "miss": {0: 20, 1: 5},
        "sizes": [*SIZES, {"size": classes, "handling": classes / 10}],
    }
    groups = {f"group {first}": range(first, first + 5) for first in range(0, classes, 5)}
    alarmed = by_class | {"alarm": {0: 0.3}}
    grouped = alarmed | {"groups": groups, "within_group": 0.3, "further_group": 0.1}
    return {"By class and size": by_class, "Also an alarm": alarmed, "Also groups": grouped}


def against_aps():
    rows = []
    for count, classes in SHAPES:
        random = np.random.default_rng(classes)
        probabilities = random.dirichlet(np.full(classes, 1 / classes), count)
        known = probabilities[:FITTING_ROWS]
        labels = random.multinomial(1, known).argmax(axis=1)
        model = GivenProbabilities().fit(known, labels)
        aps = SplitConformalClassifier(model, 0.95, "aps").conformalize(known, labels)
        rules = {
            kind: fit_rule(labels, known, costs=costs, classes=range(classes))
            for kind, costs in _costs(classes).items()
        }
        ways = [aps.predict_set, *(rule.predict for rule in rules.values())]
        # The first turn also pays for the memory that the process grows by.
        _, *turns = ([_cpu_seconds(way, probabilities) for way in ways] for _ in range(REPEATS + 1))
        of_aps, *of_rules = zip(*turns, strict=True)
        for kind, seconds in zip(rules, of_rules, strict=True):
            row = {"Rows × classes": f"{count:,} × {classes}", "Costs": kind}
            rows.append(
                row | {"The rule": milliseconds(seconds), "APS takes": ratio(of_aps, seconds)}
            )
    return table(rows)


def _cpu_seconds(function, argument):
    began = time.process_time()
    function(argument)
    return time.process_time() - began
