"""The yardstick: 2,000 labelled rows go in, and what comes out is costed on other rows.

The informed rule and all costs here are computed without the service.
"""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchmarks.effort import candidates
from benchmarks.effort.simulation import Material
from benchmarks.people import Field
from hedgemeter.elicitation.data.predictions import Chunk, Description, Sets
from hedgemeter.elicitation.data.summary import summarise

GIVEN_ROWS, FRESH_ROWS = 2000, 4000
FOLDS = 5
LEAST_PROBABILITY = 1e-6
EXHAUSTIVE_CLASSES = 9
SIZES_TRIED = (*range(9), 10, 12, 15, 20, 30, 45)
CLASSES_TOGGLED = 8


@dataclass(frozen=True, eq=False)
class Contest:
    """One classifier's probabilities, and what the owner knows of the classes."""

    name: str
    classes: list[str]
    labels: np.ndarray
    probabilities: np.ndarray
    ordered: bool = False
    groups: dict | None = None

    @classmethod
    def read(cls, path):
        """From an .npz of `classes`, `labels` and `probabilities`, and any .meta.json beside it."""
        meta = path.with_suffix(".meta.json")
        facts = json.loads(meta.read_text()) if meta.exists() else {}
        with np.load(path) as file:
            rows = slice(GIVEN_ROWS + FRESH_ROWS)
            arrays = file["labels"][rows].astype(int), file["probabilities"][rows].astype(float)
            classes = list(map(str, file["classes"]))
        return cls(path.stem, classes, *arrays, facts.get("ordered", False), facts.get("groups"))

    @property
    def given(self):
        return self.probabilities[:GIVEN_ROWS], self.labels[:GIVEN_ROWS]

    @property
    def fresh(self):
        return self.probabilities[GIVEN_ROWS:], self.labels[GIVEN_ROWS:]

    @cached_property
    def field(self):
        """The rarest class stands for the dangerous one."""
        rarest = np.bincount(self.labels, minlength=len(self.classes)).argmin()
        return Field(self.classes, self.classes[rarest], self.groups)

    @property
    def facts(self):
        """The options by which the owner describes the classes."""
        groups = self.groups and {name: tuple(each) for name, each in self.groups.items()}
        return {"order": tuple(self.classes)} if self.ordered else {"groups": groups}

    @cached_property
    def menu(self):
        """The uploaded models' masks: on the given rows, and on the fresh ones.

        No given row helps to set its own cutoffs, or the models would look better than they are.
        """
        (table, labels), folds = self.given, np.array_split(np.arange(GIVEN_ROWS), FOLDS)
        watched = self.classes.index(self.field.dangerous)
        parts = [
            candidates.sweep(
                np.delete(table, rows, 0), np.delete(labels, rows), table[rows], watched
            )
            for rows in folds
        ]
        given = {name: np.vstack([part[name] for part in parts]) for name in parts[0]}
        return given, candidates.sweep(table, labels, self.fresh[0], watched)

    @cached_property
    def conformal(self):
        return candidates.conformal(*self.given, self.fresh[0])

    @cached_property
    def with_menu(self):
        """What the service keeps of the uploaded models alone."""
        return self._material(None)

    @cached_property
    def with_probabilities(self):
        """What it keeps of the probabilities, with the uploaded models beside them."""
        return self._material(self.given[0])

    def informed_cost(self, values):
        """What the rule costs that knows the true costs: see `recalibrated` and `best_sets`."""
        return mean_cost(values, best_sets(values, self.recalibrated), self.fresh[1])

    @cached_property
    def recalibrated(self):
        """The fresh rows, after a temperature and a bias for each class, fitted on the given."""
        logs = np.log(np.maximum(self.probabilities, LEAST_PROBABILITY))
        given, truth = logs[:GIVEN_ROWS], np.eye(len(self.classes))[self.given[1]]

        def loss(weights):
            fitted = log_softmax(weights[0] * given + weights[1:], axis=1)
            errors = np.exp(fitted) - truth
            # The slight ridge keeps the bias of a class without rows finite.
            value = -(fitted * truth).sum() + 0.05 * weights[1:] @ weights[1:]
            return value, np.r_[(errors * given).sum(), errors.sum(axis=0) + 0.1 * weights[1:]]

        weights = minimize(loss, np.eye(1 + len(self.classes))[0], jac=True, method="L-BFGS-B").x
        return softmax(weights[0] * logs[GIVEN_ROWS:] + weights[1:], axis=1)

    def _material(self, probabilities):
        sets = {name: Sets.from_mask(mask) for name, mask in self.menu[0].items()}
        chunk = Chunk(self.classes, self.given[1], sets, probabilities, _describe)
        return Material(self.name, *summarise(_Source(self.classes, chunk)))


def mean_cost(values, mask, labels):
    return float(values.table(mask)[np.arange(len(labels)), labels].mean())


def best_sets(values, probabilities):
    """Each row's set of least expected cost: of all sets, or by a local search among many."""
    classes = probabilities.shape[1]
    if classes <= EXHAUSTIVE_CLASSES:
        every = (np.arange(2**classes)[:, None] >> np.arange(classes) & 1).astype(bool)
        return every[(probabilities @ values.table(every).T).argmin(axis=1)]
    singles = values.table(np.eye(classes, dtype=bool))
    best = np.eye(classes, dtype=bool)[(probabilities @ singles.T).argmin(axis=1)]
    least = np.einsum("nk,nk->n", probabilities, values.table(best))
    # Where one class is all but certain, nothing can beat it by enough to matter.
    unsure = np.flatnonzero(least > 2e-3)
    chances, found, least = probabilities[unsure], best[unsure], least[unsure]

    def offer(mask):
        expected = np.einsum("nk,nk->n", chances, values.table(mask))
        better = expected < least - 1e-12
        found[better], least[better] = mask[better], expected[better]

    order = (-chances * np.median(singles, axis=0)).argsort(axis=1)
    ranks = order.argsort(axis=1)
    for size in {min(size, classes) for size in (*SIZES_TRIED, classes)}:
        offer(ranks < size)
    for rank in [*range(CLASSES_TOGGLED), *range(CLASSES_TOGGLED + 4)]:
        offer(found ^ (ranks == rank))
    best[unsure] = found
    return best


@dataclass
class _Source:
    classes: list
    chunk: Chunk

    def __iter__(self):
        yield self.chunk


def _describe(rows):
    return [Description(str(row), b"{}") for row in rows]
