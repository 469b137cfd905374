"""Which of the remaining columns respondents see. What a model said would sway their answers."""

import re
from typing import Any

import numpy as np

from hedgemeter.ingest import faults, limits
from hedgemeter.ingest.cells.classes import name_if_class
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.evidence import ColumnFacts, correlations
from hedgemeter.ingest.layout.roles import Layout
from hedgemeter.ingest.table import Table
from hedgemeter.schemas.datasets import Notice

URL = re.compile(r"\w+://|(data|javascript):", re.IGNORECASE)
LOG_CHANCE = np.log(0.01)
"""A pattern counts as real if the chance that it is an accident is below this."""
CLOSE_CORRELATION, ENOUGH_ROWS = 0.98, 10
SHOW = "If it is a feature, have it shown (`display={}`)."
OUTPUT = f"What a model said, or what follows from it, would sway respondents. {SHOW}"
SCORES = "Scores are used if they are marked as probabilities (`probabilities={}`) or as logits"
SCORES += f" (`logits={{}}`). {SHOW}"
WEIGHTS = f"Weights are not supported: every row counts the same. {SHOW}"


def find(layout: Layout) -> None:
    for seen in layout.free():
        if seen.is_blank and names.is_index(seen.name):
            layout.assign([seen.name], "ignored")  # A trailing separator, and no column.
        elif _is_output(layout, seen) or follows_from_sets(layout, seen):
            layout.leave_out([seen.name], SCORES if seen.has_fractions else OUTPUT)
        else:
            layout.assign([seen.name], "display")
            if seen.has_every_class and layout.chosen is None:
                problem = "uses the classes' values but hardly agrees with the labels"
                fix = "so it is shown as a feature. If it is a model, say so (`models`)."
                message = f"{faults.quoted(seen.name)} {problem}, {fix}"
                layout.notices.append(Notice("taken_for_a_feature", message))
    for name in layout.having("display"):
        cells = layout.sample.table[name].cells
        if name == "display" and not any(isinstance(cell, str) for cell in cells):
            layout.special["whole"] = name
        elif names.is_text(name):
            layout.special.setdefault("text", name)
        elif names.is_image(name) and any(URL.match(str(cell)) for cell in cells):
            layout.special.setdefault("image", name)


def admit(layout: Layout, table: Table, first_row: int) -> None:
    """Take in the keys that JSON rows first use after the sample, by their names alone."""
    for name in [name for name in table.columns if name not in layout.roles]:
        if names.declared_model(name) or name in ("id", "probabilities"):
            position = next((at for at, c in enumerate(table[name].cells) if c is not None), 0)
            problem = "earlier rows do not have this. Give it in every row or in none."
            raise faults.in_row(first_row + position, problem, name)
        if len(layout.roles) >= limits.MAX_COLUMNS:
            raise faults.too_many_columns()
        if names.is_weight(name) or names.is_prediction(name) or names.mentions_score(name):
            layout.leave_out([name], WEIGHTS if names.is_weight(name) else OUTPUT)
        else:
            layout.assign([name], "display")
            layout.special |= {"whole": name} if name == "display" else {}


def has_weights(seen: ColumnFacts) -> bool:
    """Whether it holds sampling weights. A patient's `weight` has many values, all above 1."""
    if seen.numbers is None or not names.mentions_weight(seen.name) or seen.is_blank:
        return False
    few = len(set(seen.values.tolist())) <= min(max(len(seen.known), 5), len(seen.values) / 3)
    is_bare = " " not in names.words(seen.name)
    return names.is_weight(seen.name) or few or (is_bare and bool((seen.values <= 1).any()))


def _is_output(layout: Layout, seen: ColumnFacts) -> bool:
    """Whether it holds a model's scores, or has a class inside an object."""
    name, values, chances = seen.name, seen.values, layout.chances
    if seen.objects or (seen.has_lists and not seen.vectors):
        cells: list[Any] = [*seen.objects] or [cell for cell in seen.head if type(cell) is list]
        found = sum(_has_class_inside(cell, seen.known) for cell in cells)
        return name != "display" and (2 * found > len(seen.head) or names.is_prediction(name))
    if names.is_prediction(name) or not len(values):
        return names.is_prediction(name)
    if chances is not None and seen.numbers is not None and len(chances) >= ENOUGH_ROWS:
        labels = np.array(seen.sample.labels)[:, None] == layout.classes.names[: chances.shape[1]]
        true, ranked = (chances * labels).sum(axis=1), np.sort(chances)
        entropy = -(chances * np.log(chances + 1e-12)).sum(axis=1)
        margin = ranked[:, -1] - ranked[:, -2:][:, 0]
        doubts = np.column_stack([ranked[:, -1], margin, entropy, true, np.log(true + 1e-12)])
        if abs(correlations(seen.numbers[:, None], doubts)).max() > CLOSE_CORRELATION:
            return True
    # `credit_score` and `pred_dose_mg` are features, as their values show.
    is_share = values.min() >= 0 and values.max() <= 1
    is_plain = names.mentions_probability(name) or "confidence" in names.words(name)
    hinted = names.mentions_score(name) or names.words(name).startswith(("pred", "oof"))
    return is_plain or names.mentions_logits(name) or bool(is_share and hinted)


def _has_class_inside(cell: Any, known: set[str], depth: int = 3) -> bool:
    """Whether a nested cell names a class. A number counts only under a key such as `pred`."""
    if isinstance(cell, dict) and depth:
        keys = [*filter(names.is_prediction, map(str, cell)), *cell.keys() & {"class", "label"}]
        if any(name_if_class(cell.get(key)) in known for key in keys):
            return True
        cell = [*cell, *cell.values()]
    if isinstance(cell, list):
        return depth > 0 and any(_has_class_inside(part, known, depth - 1) for part in cell)
    return isinstance(cell, str) and cell.strip() in known


def follows_from_sets(layout: Layout, seen: ColumnFacts) -> bool:
    """Whether a model's sets fix the column, as with their size, or whether they hold the label."""
    counts = np.bincount(codes := seen.column.distinct()[1])
    most = 20 if seen.has_fractions else len(codes) + seen.has_lists
    for cells in layout.predicted.values() if 1 < len(counts) < most else ():
        if seen.has_lists and all(
            sorted(cell + own) == sorted(seen.known)
            for cell, own in zip(cells, seen.sets, strict=True)
        ):
            return True  # It lists the classes that the set leaves out.
        for fact in _facts(seen, cells):
            # Rows with the same fact must have the same cell, and that must be no accident.
            chance = len(set(fact)) * np.log(len(counts)) + counts @ np.log(counts / len(codes))
            equal = seen.numbers is not None and fact[2:] and seen.numbers.tolist() == fact
            pairs = set(zip(fact, codes.tolist(), strict=True))
            is_proof = chance < LOG_CHANCE and (len(codes) > ENOUGH_ROWS or seen.known_share < 1)
            if len(pairs) == len(set(fact)) and (equal or is_proof):
                return True
    return False


def _facts(seen: ColumnFacts, cells: list[tuple[str, ...]]) -> list[list[Any]]:
    """What a column might say about each of these sets."""
    sizes, held = [*map(len, cells)], [*map(tuple.__contains__, cells, seen.sample.labels)]
    facts: list[list[Any]] = []
    is_recoded = sizes == [*map(len, seen.sets)] and set(seen.items) != set().union(*cells)
    is_named = names.mentions_model(seen.name) or names.is_label(seen.name)
    if is_recoded and (seen.has_lists or is_named):
        facts.append(cells)
    if not (seen.has_lists or names.is_prediction(seen.name)):
        facts += [sizes, held, list(zip(sizes, held, strict=True))]
        ends = [end for end in (min, max) if end.__name__ in names.words(seen.name).split()]
        facts += [[end(cell, default="") for cell in cells] for end in ends]
    return facts
