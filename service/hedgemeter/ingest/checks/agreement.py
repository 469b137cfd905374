"""Checks that a sample's predictions and labels are what they seem, from how they agree."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from operator import add, le

import numpy as np

from hedgemeter.class_names import is_number
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.cells.classes import unordered
from hedgemeter.ingest.faults import listed, quoted
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.roles import OPEN, Layout
from hedgemeter.masks import is_out_of_order
from hedgemeter.schemas.datasets import Notice

FEW_ROWS, ENOUGH_ROWS = 5, 20

Pairs = Counter[tuple[str, str]]
"""How often each label has each class in its set."""


def check_agreement(layout: Layout) -> None:
    sample, classes = layout.sample, layout.classes
    used = {name for model in layout.models for name in model.names} | {"probabilities"}
    if len(sample.labels) >= FEW_ROWS and not (layout.hints.label or names.is_truth(layout.label)):
        _check_label(layout)
    if len(sample.labels) >= ENOUGH_ROWS and layout.chosen is None:
        _check_parts(layout)
    numbered = all(name.removeprefix("-").isdecimal() for name in sample.known)
    for model in sorted(used & layout.predicted.keys()) if numbered else ():
        rows = zip(sample.labels, layout.predicted[model], strict=True)
        pairs = Counter((label, member) for label, cell in rows for member in cell)
        noise = (pairs.total() / len(sample.known)) ** 0.5
        if classes.assumed and _hits(pairs, {name: name for name in sample.known}, True) < noise:
            raise unordered(classes.assumed)
        _check_shift(model, pairs, sorted(sample.known, key=int), bool(classes.source))
    if classes.assumed and layout.chances is not None:
        labels = np.array([int(label or 0) for label in sample.labels])
        common = np.bincount(labels)[labels] >= ENOUGH_ROWS
        if common.any() and is_out_of_order(layout.chances[common], labels[common]):
            raise unordered(classes.assumed)


def _check_label(layout: Layout) -> None:
    """Many tools call their prediction `label`, and leave the truth under its own name."""
    label, labels, cause = layout.label, layout.sample.labels, ""
    plain = [s for s in layout.evidence.values() if not (s.has_lists or s.name in layout.patterns)]
    rivals = [seen for seen in plain if layout.roles[seen.name] in ("model", OPEN)]
    rivals = [s for s in rivals if 0 < s.coverage < 1 and not names.mentions_model(s.name)]
    right = [model for model, sets in layout.predicted.items() if sets == [(y,) for y in labels]]
    if layout.chances is not None and right == ["probabilities"]:
        cause = "is the class with the top probability in every row"
        message = f"{quoted(label)} {cause}. Check that it is not a prediction."
        layout.notices.append(Notice("always_right", message))
        # The true labels may use other names for the classes.
        if (1 - layout.chances.max(axis=1)).sum() > FEW_ROWS:
            shown = [seen for seen in plain if layout.roles[seen.name] == "display"]
            rivals += [seen for seen in shown if len(seen.items) == len(set(labels)) > 1]
    if not (rival := next((seen for seen in rivals if seen.sizes == {1}), None)):
        return
    following = dict(zip(layout.evidence, [*layout.evidence][1:], strict=False)).get(label, "")
    if names.words(label) == "label" and names.words(following) in ("score", "confidence"):
        cause = cause or f"has its own {quoted(following)}"
    for model, sets in layout.predicted.items():
        # A true class may be in every set too, but it would not always come first.
        leads = all(cell[0] == y for cell, y in zip(sets, labels, strict=True) if cell)
        if leads and max(map(len, sets)) > 1 and len(labels) >= ENOUGH_ROWS:
            missed = sum(own[0] not in cell for own, cell in zip(rival.sets, sets, strict=True))
            cause = cause or (f"leads every set of {quoted(model)}" if missed > 2 else "")
    if cause:
        guess = f"so it seems to be a prediction, and {quoted(rival.name)} the true class"
        fix = f"Say which is true (`label={rival.name}`)."
        raise InvalidInput(f"{quoted(label)} {cause}, {guess}. {fix}", "label")


def _check_parts(layout: Layout) -> None:
    """Refuse two columns that are parts of one set: they never agree, or one is always higher."""
    known, predicted = layout.sample.known, layout.predicted
    varied = [name for name in layout.having("model") if len(set(predicted.get(name, ()))) > 1]
    for pair in combinations([name for name in varied if max(layout.evidence[name].sizes) < 2], 2):
        rows = list(map(add, *(predicted[name] for name in pair)))
        both = [row for row in rows if len(row) == 2 and known.issuperset(row)]
        differing = [row for row in both if row[0] != row[1]]
        are_ends = len(known) > 2 and all(map(is_number, known)) and len(differing) >= 2 * FEW_ROWS
        are_ends = are_ends and len({le(*map(float, row)) for row in differing}) == 1
        if are_ends or (both and differing == both):
            problem = f"{listed(pair)} seem to be parts of one set, not a model each."
            fix = "Join them, as in `a|b` or the range `2-4`, or say which are models (`models`)."
            raise InvalidInput(f"{problem} {fix}", pair[1])


def _check_shift(model: str, pairs: Pairs, true: list[str], sure: bool) -> None:
    """Refuse a model that counts the classes from another number than the labels do."""
    used = {member for _, member in pairs}
    foreign, lacking = bool(used - set(true)), bool(set(true) - used)
    readings = [{str(at): name for at, name in enumerate(true, start)} for start in (0, 1)]
    readings += [{str(int(name) + step): name for name in true} for step in (-1, 1)]
    as_it_is = _hits(pairs, {name: name for name in true}, not foreign)
    for reading in readings if len(used) > 1 else ():
        gain = (_hits(pairs, reading, not foreign) - as_it_is) / (pairs.total() / 2) ** 0.5
        unproven = foreign and gain > (-1 if lacking and used <= reading.keys() else 1)
        if (plain := gain > 3 and foreign) or (not sure and ((lacking and gain > 3) or unproven)):
            other = "" if plain else " If it does mean these, list every class (`classes`)."
            problem = f"{quoted(model)} uses {listed(sorted(used))} and the labels {listed(true)},"
            fix = "Replace them with classes, as `classes_[i]` does."
            raise InvalidInput(f"{problem} so it seems to hold column indices. {fix}{other}", model)


def _hits(pairs: Pairs, reading: Mapping[str, str], net: bool) -> float:
    """How many predicted classes are the label, once renamed. With `net`, less those by chance."""
    labels, total = Counter(label for label, _ in pairs.elements()), pairs.total()
    read = ((y, reading.get(member, ""), count) for (y, member), count in pairs.items())
    return sum(count * ((member == y) - net * labels[member] / total) for y, member, count in read)
