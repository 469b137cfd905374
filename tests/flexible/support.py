"""Made-up test sets, and whole sessions on them."""

import json
import math
from datetime import UTC, datetime
from random import Random

import numpy as np

from benchmarks.people import Person
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.session import Session, start
from hedgemeter.schemas.costs import Costs
from hedgemeter.validation import checked

NOW = datetime(2027, 1, 1, tzinfo=UTC)
RISK = 1e-3
"""The chance that a statistical test fails on sound code, under another seed or processor."""


def calibrated(classes, sharpness, rows, seed=0):
    """Probabilities, and true classes drawn from them."""
    random = np.random.default_rng(seed)
    logits = sharpness * random.normal(size=(rows, classes))
    labels = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), labels


def written(path, classes, sharpness, seed=0, **facts):
    probabilities, labels = calibrated(classes, sharpness, 5000, seed)
    names = [f"c{label}" for label in range(classes)]
    np.savez(path, classes=names, labels=labels, probabilities=probabilities)
    path.with_suffix(".meta.json").write_text(json.dumps(facts))
    return path


def most_failures(trials, rate):
    """The count that so many trials, which each fail at this rate, exceed with chance `RISK`."""
    tail = 1.0
    for count in range(trials + 1):
        tail -= math.comb(trials, count) * rate**count * (1 - rate) ** (trials - count)
        if tail <= RISK:
            break
    return count


def least_mean(values):
    """The lowest true mean that these values allow, at about `RISK`."""
    return np.mean(values) - 3.1 * np.std(values, ddof=1) / math.sqrt(len(values))


def flawless(cost):
    return Person(cost, misjudgement=0, slips=0)


def fears(dangerous, stakes=12, price=0.3):
    """The costs of one who pays a price for any list, and more for a miss of one class."""
    return lambda label, shown: (
        price * (len(shown) > 1) + (label not in shown) * (stakes if label == dangerous else 1)
    )


def begun(material, seed=0, costs=None, **options):
    costs = costs and checked(Costs, costs, "costs")
    options = Options(**{"seed": seed, "utility": "flexible", "costs": costs} | options)
    return Session("id", [start(options, material.dataset, "token", NOW)])


def after(session, event):
    return Session(session.id, [*session.events, event])


def shown(material, batch):
    """The true classes and each side's sets, by name."""
    names, rows = material.dataset.classes, [material.examples[n] for n in batch.examples]
    sets = ([[names[each] for each in side] for side in row] for row in batch.sets(rows))
    return [names[row.label] for row in rows], *zip(*sets, strict=True)


def answered(material, session, person):
    random = Random(session.options.seed)
    while question := session.state.question:
        choice = person.choose(*shown(material, question.batch), random)
        session = after(session, session.answer(material.dataset, question.id, choice, NOW))
    return session


def finished(material, person, **options):
    return answered(material, begun(material, **options), person)
