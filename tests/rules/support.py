"""Classifiers whose true probabilities are known, and costs of every shape."""

from random import Random

import numpy as np
from scipy.special import softmax

from hedgemeter.elicitation.data.predictions import Chunk, Description, Sets

SHAPES = ["sizes", "harm", "alarm", "confusion", "groups", "order"]


def classified(rows, classes, seed=0, temperature=1.0, tilt=0.0, sharpness=2.5, shares=None):
    """Labels, the classifier's probabilities, and the true ones.

    Its logits are the true ones times `temperature`, plus a bias that grows to `tilt`.
    """
    random = np.random.default_rng(seed)
    shares = np.full(classes, 1 / classes) if shares is None else np.array(shares)
    labels = random.choice(classes, rows, p=shares)
    evidence = sharpness * (
        random.normal(size=(rows, classes)) + sharpness * np.eye(classes)[labels]
    )
    given = softmax(evidence * temperature + np.linspace(0, tilt, classes), axis=1)
    return labels, given, softmax(evidence + np.log(shares), axis=1)


def names(classes):
    return [str(label) for label in range(classes)]


class Streamed:
    """Rows of a classifier, with two models that list each class above some probability."""

    def __init__(self, labels, probabilities, chunk_rows=9000):
        self.classes, self.chunk_rows = names(probabilities.shape[1]), chunk_rows
        self.labels, self.probabilities = labels, probabilities

    def sets(self, rows=slice(None)):
        return {
            str(least): Sets.from_mask(self.probabilities[rows] > least) for least in (0.5, 0.02)
        }

    def costs(self, costs):
        return np.array([costs.of_sets(self.labels, each) for each in self.sets().values()])

    def __iter__(self):
        for start in range(0, len(self.labels), self.chunk_rows):
            at = slice(start, start + self.chunk_rows)
            parts = self.labels[at], self.sets(at), self.probabilities[at]
            yield Chunk(self.classes, *parts, lambda rows: [Description("", b"{}")] * len(rows))


def some_costs(classes, parts, seed=0):
    """Costs in their JSON shape, with these of `SHAPES`."""
    random, every = Random(seed), names(classes)
    harm = random.choice([0, 0.4, 1.2]) if "harm" in parts else 1
    costs = {
        "miss": {name: random.uniform(0.5, 4) for name in every},
        "sizes": [
            {"size": 0, "handling": random.random(), "harm": random.random()},
            {"size": 2, "handling": (each := random.uniform(0.02, 0.3)), "harm": harm},
            {"size": 12, "handling": 11 * each, "harm": harm},
        ],
    }
    if "alarm" in parts:
        costs["alarm"] = {name: random.random() / 2 for name in every[::2]}
    if "confusion" in parts:
        costs["confusion"] = {
            y: {c: 3 * random.random() for c in every if c != y} for y in every[: classes // 2]
        }
    if "groups" in parts:
        costs["groups"] = {"even": every[:-1:2], "odd": every[1:-1:2]}
        costs["within_group"] = random.choice([0, 0.3, 0.7])
        costs["further_group"] = random.random() / 3
    if "order" in parts:
        costs |= {"order": random.sample(every, classes), "act_on_gravest": True}
    return costs


def covered(mask, labels):
    return mask[np.arange(len(labels)), labels]
