"""One made-up test set whose right reading is known, and a caller who follows any advice."""

import csv
import io
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hedgemeter.errors import InvalidInput
from tests.ingest.support import read

TREES = ("ash", "elm", "fir", "oak")
SPACED = ("cork oak", "fir", "red ash", "wych elm")
FROM_0, FROM_1 = (0, 1, 2, 3), (1, 2, 3, 4)
BINARY, SIGNS, HAM = (0, 1), (-1, 1), ("ham", "spam")
LISTS = ("models", "probabilities", "logits", "display", "ignore", "classes")


class Known:
    """Labels, probabilities, the top class and two models' sets, likeliest class first."""

    def __init__(self, classes, size, seed=0, order=None):
        self.random = random = np.random.default_rng(seed)
        self.classes, self.size, width = list(classes), size, len(classes)
        truth = np.concatenate([np.arange(width), random.integers(width, size=size)])[:size]
        logits = random.normal(size=(size, width)) + 1.5 * np.eye(width)[truth]
        logits[0, :2] = -1, 3  # So that no model is always right.
        chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        keys = {"label": truth, "prediction": logits.argmax(axis=1), None: np.arange(size)}
        rows = np.argsort(keys[order], kind="stable")
        self.truth, self.logits, self.chances = truth[rows], logits[rows], chances[rows].round(6)
        self.labels = [classes[at] for at in self.truth]
        self.ranking = [[classes[at] for at in row] for row in np.argsort(-self.chances)]
        self.top = [row[0] for row in self.ranking]
        self.mask, self.wide_mask = self.chances > 0.9 / width, self.chances > 0.4 / width
        self.sets = [row[:k] for row, k in zip(self.ranking, self.mask.sum(1), strict=True)]
        self.wide = [row[:k] for row, k in zip(self.ranking, self.wide_mask.sum(1), strict=True)]
        self.sizes, self.held = self.mask.sum(axis=1), self.mask[np.arange(size), self.truth]
        self.ids = [f"r{number:04}" for number in range(size)]
        self.girth = random.normal(size=size).round(3)

    def spread(self, pattern, table):
        """A column for each class. `{i}` and `{j}` count from 0 and 1."""
        return {
            pattern.format(name, i=at, j=at + 1): np.asarray(table)[:, at]
            for at, name in enumerate(self.classes)
        }

    def joined(self, joint, sets=None):
        return [joint.join(map(str, members)) for members in sets or self.sets]

    def ranked(self, pattern, padding=None):
        width = max(*map(len, self.sets), 2)
        rows = [[*members, *[padding] * width] for members in self.sets]
        return {pattern.format(i=at, j=at + 1): [row[at] for row in rows] for at in range(width)}

    def scored(self, sets):
        """Each set as a dict of its classes' probabilities."""
        return [
            {str(name): float(row[self.classes.index(name)]) for name in members}
            for members, row in zip(sets, self.chances, strict=True)
        ]


@dataclass
class File:
    """An upload, and what reading it must give."""

    data: object
    models: list
    """Each model's classes or sets."""
    probabilities: bool = False
    extension: str = "csv"
    hints: dict = field(default_factory=dict)
    shown: tuple = ()
    not_models: tuple = ()
    refused: str | None = None
    """A cause for which it may be refused."""
    final: bool = False
    """Whether only a change to the file's cells can get past that refusal."""
    likeliest: int = 0
    """If it has the probabilities of only each row's likeliest classes, how many."""
    any_order: bool = False
    """Whether following the advice may reorder the rows."""


def written_as(data, extension):
    if not isinstance(data, dict | pd.DataFrame) or extension == "json":
        return data
    frame = pd.DataFrame(data)
    if extension == "jsonl":
        return frame.to_json(orient="records", lines=True)
    return frame.to_parquet() if extension == "parquet" else frame.to_csv(index=False)


def read_following_advice(file, known):
    """The content, or None at a dead end; and the refusals on the way."""
    data, hints, refusals = written_as(file.data, file.extension), dict(file.hints), []
    for _ in range(4):
        try:
            return read(data, file.extension, **hints), refusals
        except InvalidInput as error:
            refusals.append(message := str(error))
            if recipe := re.search(r"`(df(?:\.columns)? = .*?)`", message):
                header = [0, 1] if "two header rows" in message else 0
                scope = {"df": pd.read_csv(io.StringIO(data), header=header)}
                exec(recipe[1], scope)
                data = scope["df"].to_csv(index=False)
                hints = {name: hints[name] for name in hints.keys() - {"ignore", "models"}}
            elif advice := re.findall(r"`(\w+)=([^`]*)`", message):
                # The caller knows which columns are no model.
                name, value = advice[-1] if advice[-1][1] in file.not_models else advice[0]
                value = ",".join([*hints.get(name, ()), value]) if name == "display" else value
                hints[name] = tuple(next(csv.reader([value]))) if name in LISTS else value
            elif "`classes`" in message and "classes" not in hints:
                hints["classes"] = tuple(map(str, known.classes))
            else:
                break
    return None, refusals


def assert_right(content, file, known):
    def comparable(labels, cells):
        sets = (sorted(map(str, c if isinstance(c, list | set) else [c])) for c in cells)
        rows = list(zip(map(str, labels), sets, strict=True))
        return sorted(rows) if file.any_order else rows

    assert file.any_order or content.labels == list(map(str, known.labels))
    found = [comparable(content.labels, cells) for cells in content.models.values()]
    wanted = [comparable(known.labels, cells) for cells in file.models]
    assert sorted(found) == sorted(wanted), content.columns
    assert bool(content.probabilities) == bool(file.probabilities or file.likeliest), (
        content.columns
    )
    if content.probabilities:
        table = [[row.get(str(name), 0) for name in known.classes] for row in content.probabilities]
        least = np.sort(known.chances)[:, [-file.likeliest]]
        np.testing.assert_allclose(table, known.chances * (known.chances >= least), atol=1e-3)
