"""Checks that the labels and the predictions speak of the same classes, over all the rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hedgemeter.class_names import is_number
from hedgemeter.elicitation.data.predictions import Chunk, Ints, Sets
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.cells.classes import loosely
from hedgemeter.ingest.cells.set_text import JOINT, parse_set
from hedgemeter.ingest.faults import TWO_HEADERS, as_list, in_row, listed, quoted
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.roles import Layout
from hedgemeter.schemas.datasets import Notice

FEW_ROWS, OFTEN, BY_CHANCE = 10, 5, 3
NO_SET = "Write several classes as `a|b`, and leave the cell blank for an empty set"
NEVER_A_LABEL = f"is never a label, and may stand for several classes or for none. {NO_SET}"
PLACEHOLDER = re.compile(r"None|(?i:nan|n/?a|<na>|null|-?inf(inity)?|totals?|[-?]|#[a-z/0!?]+)")
HEDGE = re.compile(r"(?i)-1|both|all|any|n?either|none|empty|abstain|reject|un(sure|certain|known)")
LIST = re.compile(r"\[(['\"].*|np\..*|[01.]+(,? [01.]+)+)\]")
SCORED = "probabilities"


class ClassUsage:
    """The row in which each class was first a label, and first predicted by each model."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._rows = layout, 0
        self._typed = {m.names[0] for m in layout.models if layout.evidence[m.columns[0]].is_typed}
        """The models in whose cells no quotes or lists say where a class ends."""
        self._labels: dict[str, int] = {}
        self._label_counts: Counter[str] = Counter()
        self._predicted: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._perfect = {name: model.columns for model in layout.models for name in model.names}
        """The columns of the models that have always given the label, and nothing else."""

    def note(self, chunk: Chunk) -> None:
        first_row, classes = self._rows + 1, chunk.classes
        self._rows += len(chunk.labels)
        self._label_counts.update(_counts(chunk.labels, classes))
        _note(self._labels, Sets(np.ones_like(chunk.labels), chunk.labels), classes, first_row)
        for model, sets in chunk.predictions.items():
            _note(self._predicted[model], sets, classes, first_row)
            if not (np.array_equal(sets.members, chunk.labels) and sets.sizes.all()):
                self._perfect.pop(model, None)
        if chunk.probabilities is not None and len(self._predicted[SCORED]) < len(classes):
            scored = chunk.probabilities > 0
            for index in np.flatnonzero(scored.any(axis=0)).tolist():
                if (name := classes[index]) not in self._predicted[SCORED]:
                    self._predicted[SCORED][name] = first_row + int(scored[:, index].argmax())

    def check(self) -> Iterator[Notice]:
        """Refuse or warn about doubtful classes. Those that the caller has listed are trusted."""
        if not self._layout.classes.declared:
            self._check_shared()
            self._check_names()
            yield from self._check_unlabelled()
        for model, columns in self._perfect.items() if self._rows >= OFTEN else ():
            problem = f"{quoted(model)} equals the label in every row, so it may be a copy of it."
            if not (self._layout.is_chosen(columns[0]) or names.mentions_model(columns[0])):
                fix = f"Leave it out (`ignore={as_list(columns)}`), or make it a model (`models`)."
                raise InvalidInput(f"{problem} {fix}", model)
            yield Notice("always_right", problem, model)

    def _check_shared(self) -> None:
        labels = self._labels
        for model, rows in self._predicted.items():
            indices = all(map(str.isdecimal, rows)) or all(map(str.isdecimal, labels))
            plain = indices or (self._rows >= FEW_ROWS and len(labels) > 1)
            if plain and rows and {*map(loosely, labels)}.isdisjoint(map(loosely, rows)):
                problem = f"{listed(rows, 3)} shares no class with the labels, {listed(labels, 3)}"
                fix = "Replace column indices, as `classes_[i]` does" if indices else NO_SET
                other = "or leave the column out (`ignore`)"
                raise in_row(min(rows.values()), f"{problem}. {fix}, {other}.", model)

    def _check_names(self) -> None:
        """Refuse a name that is no class, wherever it stands. The commonest are taken first."""
        places = {n: (m, row) for m, rows in self._predicted.items() for n, row in rows.items()}
        predicted = set(places)
        places |= {name: (self._layout.label, row) for name, row in self._labels.items()}
        numbered = 2 * sum(map(_is_numeric, places)) > len(places)
        spellings: dict[str, str] = {}
        for name in sorted(places, key=lambda n: (n not in predicted, -self._label_counts[n])):
            (column, row), usual = places[name], spellings.setdefault(loosely(name), name)
            is_shared = name in predicted and name in self._labels
            if usual != name and not self._layout.classes.source:
                name, usual = (usual, name) if usual not in self._labels else (name, usual)
                doubt = f"differs from {quoted(usual)} only in case or form. Spell them alike"
                raise _doubt(*places[name], name, doubt)
            if not is_shared and (cause := self._as_a_set(name, column, predicted)):
                raise _doubt(column, row, name, cause)
            is_odd = PLACEHOLDER.fullmatch(name) or (numbered and not _is_numeric(name))
            is_rare = not is_shared or self._label_counts[name] == 1
            if name not in predicted and (name == column or (row == 1 and names.is_label(name))):
                raise _doubt(column, row, name, f"looks like a second header. {TWO_HEADERS[:-1]}")
            if is_odd and name not in self._labels and column != SCORED:
                raise _doubt(column, row, name, NEVER_A_LABEL)
            if (is_odd and is_rare) or self._is_total(name, row):
                fix = "Correct it, or remove the row if it is a note or a row of totals"
                raise _doubt(column, row, name, f"does not look like a class. {fix}")

    def _is_total(self, name: str, row: int) -> bool:
        """Where classes are numbers, a spreadsheet's sum of the labels would pass for one."""
        counts = self._label_counts
        is_last = row == self._rows > FEW_ROWS and name in counts and all(map(is_number, counts))
        return is_last and sum(float(each) * counts[each] for each in counts) == 2 * float(name)

    def _as_a_set(self, name: str, column: str, predicted: set[str]) -> str | None:
        """Why a name that only the labels use, or only the models, seems to be several classes."""
        labels = self._labels.keys()
        if name in labels:
            cuts = ({part.strip() for part in name.split(mark)} for mark in "|," if mark in name)
            if LIST.fullmatch(name):
                return "looks like a list. Give each row one true class"
            if any(parts <= predicted - labels for parts in cuts):
                return "seems to be cut in parts in the sets. Quote their classes: `['a, b', 'c']`"
            if name not in self._layout.sample.known and len(parse_set(name, predicted)) > 1:
                return f"holds what separates the classes of a set. {NO_SET}"
        elif column in self._typed and not _is_numeric(name):
            usual = {mark.strip() for mark in JOINT.findall("\0".join(labels))}
            marks = [mark for mark in JOINT.findall(name) if mark.strip() not in usual]
            starts = [name.removesuffix(end) for end in labels if end[1:] and name.endswith(end)]
            has_two = any(start.startswith(tuple(labels)) for start in starts)
            if has_two or any((predicted | labels).intersection(name.split(m)) for m in marks):
                return f"looks like a set of classes. {NO_SET}"
        return None

    def _check_unlabelled(self) -> Iterator[Notice]:
        """A class that only models use must be in a set with others, or be rare enough to miss."""
        predicted, labels = self._layout.predicted, self._layout.sample.labels
        lists = (cell for sets in predicted.values() for cell in sets if len(cell) > 1)
        vouched = {name for cell in lists for name in cell if name != "-1"}
        vouched.update(self._predicted.get(SCORED, ()))
        # The share of labels that occur once estimates the share of unseen classes (Good-Turing).
        once = [name for name, count in self._label_counts.items() if count == 1]
        expected = BY_CHANCE + len(labels) * (2 * len(once) / self._rows + 0.002)
        strays = [name for name in once if all(name not in p for p in self._predicted.values())]
        if 0 < len(strays) <= BY_CHANCE and self._rows > FEW_ROWS * BY_CHANCE:
            problem = f"The label {listed(strays)} occurs once, and is never predicted."
            yield Notice("never_predicted", f"{problem} Check the spelling.")
        for model, rows in self._predicted.items():
            foreign = sorted(rows.keys() - self._labels, key=rows.__getitem__)
            unproven = [name for name in foreign if name not in vouched]
            often = sum(predicted.get(model, []).count((name,)) for name in unproven) >= expected
            for name in unproven:
                if (often and len(self._labels) > 1) or HEDGE.fullmatch(name):
                    raise _doubt(model, rows[name], name, NEVER_A_LABEL)
            if foreign and not self._layout.classes.source:
                message = f"{quoted(model)} predicts {listed(foreign)}, which no label is."
                fix = "Check the spelling, or list every class (`classes`)."
                yield Notice(
                    "never_a_label", f"{message} {fix}", None if model == SCORED else model
                )


def _doubt(column: str, row: int, name: str, doubt: str) -> InvalidInput:
    fix = "If it is a class of its own, list every class (`classes`)."
    return in_row(row, f"{quoted(name)} {doubt}. {fix}", column)


def _counts(indices: Ints, classes: Sequence[str]) -> dict[str, int]:
    return {name: n for name, n in zip(classes, np.bincount(indices).tolist(), strict=False) if n}


def _note(first_rows: dict[str, int], sets: Sets, classes: Sequence[str], first_row: int) -> None:
    """Add the row in which each class that is new to `first_rows` occurs first."""
    if len(first_rows) < len(classes) and _counts(sets.members, classes).keys() - first_rows:
        indices, positions = np.unique(sets.members, return_index=True)
        rows = first_row + np.searchsorted(sets.sizes.cumsum(), positions, side="right")
        for index, row in zip(indices.tolist(), rows.tolist(), strict=True):
            first_rows.setdefault(classes[index], row)


def _is_numeric(name: str) -> bool:
    return name.isdecimal() or is_number(name)
