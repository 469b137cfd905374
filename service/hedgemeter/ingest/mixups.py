"""Mistakes that no single row shows: labels and predictions that speak of different things."""

import re
from collections.abc import Sequence

import numpy as np

from hedgemeter.elicitation.predictions import Chunk, Ints
from hedgemeter.ingest.classes import is_number
from hedgemeter.ingest.faults import in_row, listed, quoted
from hedgemeter.ingest.table import owner

PLACEHOLDER = re.compile(r"nan|n/?a|<na>|null|-?inf(inity)?|totals?|[-?]|#[a-z/0]+[!?]?", re.I)


class Sightings:
    """The row in which each class was first a label, and first predicted by each model."""

    def __init__(self, label_column: str) -> None:
        self._label_column = label_column
        self._labels: dict[str, int] = {}
        self._predicted: dict[str, dict[str, int]] = {}

    def note(self, chunk: Chunk, first_row: int) -> None:
        for name, position in _unseen(chunk.labels, chunk.classes, self._labels):
            self._labels[name] = first_row + position
        for model, sets in chunk.predictions.items():
            seen = self._predicted.setdefault(model, {})
            for name, position in _unseen(sets.members, chunk.classes, seen):
                seen[name] = first_row + owner(sets.sizes, position)
        if chunk.probabilities is not None:
            seen = self._predicted.setdefault("probabilities", {})
            for index in np.flatnonzero(chunk.probabilities.any(axis=0)).tolist():
                if chunk.classes[index] not in seen:
                    position = int(np.argmax(chunk.probabilities[:, index] > 0))
                    seen[chunk.classes[index]] = first_row + position

    def check(self) -> None:
        for model, predicted in self._predicted.items():
            self._check_for_indices(model, predicted)
        everything = set(self._labels).union(*self._predicted.values())
        words = {name for name in everything if not is_number(name)}
        # Among numbers, a word or two that only one side uses is a note typed into a cell.
        strays = words if 2 * len(words) < len(everything) else set()
        strays |= set(filter(PLACEHOLDER.fullmatch, words))

        ever_predicted = set().union(*self._predicted.values())
        _refuse(strays - ever_predicted, self._labels, self._label_column, "no model predicts it")
        for model, predicted in self._predicted.items():
            if model != "probabilities":
                odd = {name for name in predicted if name in strays or self._is_a_set(name)}
                _refuse(odd - set(self._labels), predicted, model, "it is never a label")

    def _is_a_set(self, name: str) -> bool:
        """Whether a cell was taken for one class only because its parts had not been met yet."""
        return any(part.strip() in self._labels for part in re.split("[;,]", name)) and not any(
            re.search("[;,]", label) for label in self._labels
        )

    def _check_for_indices(self, model: str, predicted: dict[str, int]) -> None:
        if not predicted or not self._labels.keys().isdisjoint(predicted):
            return
        if _are_indices(predicted) != _are_indices(self._labels):
            raise in_row(
                min(predicted.values()),
                f"it has {listed(predicted, 3)} where the labels are {listed(self._labels, 3)}, so "
                "one side seems to hold column indices and the other class names. Replace indices "
                "with names, as `classes_[i]` does. If this is no model, name it in `display`.",
                model,
            )


def _unseen(indices: Ints, names: Sequence[str], seen: dict[str, int]) -> list[tuple[str, int]]:
    """The classes among `indices` that are not in `seen`, each with its first position."""
    present = np.flatnonzero(np.bincount(indices)).tolist()
    if all(names[index] in seen for index in present):
        return []
    found = zip(*np.unique(indices, return_index=True), strict=True)
    return [(names[index], int(at)) for index, at in found if names[index] not in seen]


def _are_indices(names: dict[str, int]) -> bool:
    return all(name.isdecimal() and is_number(name) for name in names)


def _refuse(suspects: set[str], first_rows: dict[str, int], column: str, reason: str) -> None:
    if found := [(row, name) for name, row in first_rows.items() if name in suspects]:
        row, name = min(found)
        raise in_row(
            row,
            f"{quoted(name)} does not look like a class, and {reason}. Correct or remove the row. "
            "If it is a class, list every class in `classes`.",
            column,
        )
