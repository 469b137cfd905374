"""The body of a request for sets: how to choose them, and a table that may be large."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.rule import Rule
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.cells.classes import ClassIndex
from hedgemeter.ingest.cells.probabilities import from_lists
from hedgemeter.ingest.faults import BadCell, located, quoted
from hedgemeter.ingest.formats.json_text import Items, members, small_value
from hedgemeter.ingest.limits import MAX_CLASSES
from hedgemeter.ingest.table import Column

SETTINGS = {"theta": float, "costs": dict, "max_set_size": Any, "allow_empty": Any}
FIX = (
    'Send a body like `{"theta": 1.6, "classes": ["a", "b"], "probabilities": [[0.6, 0.4]]}`, '
    "or with `costs` or `rule` in place of `theta`."
)


class PredictionRequest(NamedTuple):
    """Either a rule, or the `settings` that `best_sets` takes."""

    rule: Rule | None
    settings: dict[str, Any]
    classes: list[Any]
    """As they were given."""
    names: Sequence[str]
    """The classes as text, as an upload would name them."""
    table: Floats
    """(n, K) Its values are not checked yet."""
    has_logits: bool


def read_probabilities(body: bytes) -> PredictionRequest:
    given = members(Items(memoryview(body), expected="{"))
    table = "logits" if "rule" in given and "logits" in given else "probabilities"
    if "rule" in given:
        needed, optional = ["rule", table], ["classes"]
    else:
        needed = ["costs" if "costs" in given else "theta", "classes", table]
        optional = ["max_set_size", "allow_empty"]
    for key in needed:
        if key not in given:
            raise InvalidInput(f"{quoted(key)} is missing. {FIX}", key)
    for key in given:
        if key not in needed + optional:
            raise InvalidInput(f"{quoted(key)} does not go with {quoted(needed[0])}. {FIX}", key)

    settings = {k: small_value(given[k], k, kind) for k, kind in SETTINGS.items() if k in given}
    rule = _rule(small_value(given["rule"], "rule", dict)) if "rule" in given else None
    classes = list(rule.classes) if rule else []
    if "classes" in given:
        classes = small_value(given["classes"], "classes", list[Any])
    names = ClassIndex(classes).names
    if rule:
        rule.columns_of(names)
    parts: list[Floats] = [np.empty((0, width := len(names)))]
    for first_row, rows in Items(given[table], table, expected="[").batches():
        with located(table, first_row):
            if not _are_numbers(rows):
                at = next(at for at, row in enumerate(rows) if not _are_numbers([row]))
                raise BadCell(f"{quoted(rows[at])} is not a list of numbers, one a class.", at)
            parts.append(from_lists(Column(rows), width))
    return PredictionRequest(
        rule, settings, classes, names, np.concatenate(parts), table == "logits"
    )


def _rule(document: dict[str, Any]) -> Rule:
    if isinstance(classes := document.get("classes"), list) and len(classes) > MAX_CLASSES:
        limit = f"The service applies rules for up to {MAX_CLASSES:,} classes."
        raise InvalidInput(f"{limit} Apply this one with hedgemeter.Rule.", "rule.classes")
    return Rule.from_dict(document)


def _are_numbers(rows: list[Any]) -> bool:
    """Unlike a file's cells, these are typed: text and booleans are mistakes."""
    return set(map(type, rows)) == {list} and set(map(type, chain(*rows))) <= {int, float}
