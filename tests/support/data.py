"""Made-up predictions that behave like a classifier's."""

import json

import numpy as np

CLASSES = ("bus", "opel", "saab", "van", "tram", "bike")
CUTOFFS = {"bold": 0.25, "wary": 0.1}


def instances(count=600, seed=0, classes=CLASSES, probabilities=False):
    """Rows with a precise model and two set-valued ones, all nested and calibrated."""
    random = np.random.default_rng(seed)
    table = random.dirichlet(np.full(len(classes), 0.25), count)
    rows = []
    for number, chances in enumerate(table):
        top = classes[chances.argmax()]
        predictions = {"precise": [top]}
        for name, cutoff in CUTOFFS.items():
            likely = [classes[index] for index in np.flatnonzero(chances >= cutoff)]
            predictions[name] = likely or [top]
        row = {
            "id": f"row-{number}",
            "label": classes[random.choice(len(classes), p=chances)],
            "predictions": predictions,
            "display": {"fields": {"length": round(random.uniform(2, 12), 1)}},
        }
        if probabilities:
            row["probabilities"] = dict(zip(classes, chances.tolist(), strict=True))
        rows.append(row)
    return rows


def ndjson(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
