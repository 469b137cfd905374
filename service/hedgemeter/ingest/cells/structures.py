"""Cells that are more than a class or a list of them: vectors, and classes with scores."""

import ast
import re
from contextlib import suppress
from typing import Any

from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import BadCell, quoted

# The start of a printed dict, or of a list of dicts or of pairs.
PRINTED = re.compile(r"""\[?\{(?:'[^']*+'|"[^"]*+"|[\w.()']++):|\[[(\[][^,]++, ?[^,.]*+\.\d""")
WRAPPED = re.compile(r"(?:np\.\w++|tensor)\(([^()]*+)\)")
JSON_CONSTANT = re.compile(r"(?<=:)\s?(true|false|null)\b")
SCORE_KEY = re.compile(r"\w*(score|prob|conf)\w*|logit|p|value")
CLASS_KEY = re.compile(r"label|name|token|class|intent|category")
LONGEST_RECORD = 8
SPARK_KEYS = {"type", "size", "indices", "values"}


def structured(cell: Any) -> Any:
    """Spark's vector as a list, and classes with scores as a dict. Other cells stay as they are."""
    if isinstance(cell, str) and PRINTED.match(cell):
        cell = _literal(cell)
    if isinstance(cell, dict) and "values" in cell and cell.keys() <= SPARK_KEYS:
        if cell.get("indices") is None:
            return cell["values"]
        with suppress(TypeError, KeyError):
            given = dict(zip(cell["indices"], cell["values"], strict=False))
            return [given.get(at, 0.0) for at in range(min(cell["size"], limits.MAX_CLASSES + 1))]
    # A pipeline gives one record, a list of them, or that list inside another.
    items = [cell] if isinstance(cell, dict) else cell
    if type(items) is list and len(items) == 1 and type(items[0]) is list:
        items = items if _pair(items[0]) else items[0]
    if type(items) is list and items and _pair(items[0]) and all(pairs := [*map(_pair, items)]):
        return dict(filter(None, pairs))
    return cell


def given(scores: dict[Any, Any]) -> dict[Any, Any]:
    """The items that a row really has. Parquet fills in the keys that it left out with null."""
    return {name: score for name, score in scores.items() if score is not None}


def members(scores: dict[Any, Any]) -> list[Any]:
    """The set that `{"a": 0.6, "b": 0.3}` or `{"a": true, "c": false}` stands for."""
    are_flags = all(score in (0, 1, None) for score in scores.values())
    return [name for name, score in given(scores).items() if score or not are_flags]


def _pair(item: Any) -> tuple[Any, float] | None:
    """The class and the score in `{"label": "a", "score": 0.6}` or `("a", 0.6)`."""
    if isinstance(item, dict) and len(item) <= LONGEST_RECORD:
        keys = [key for key in item if SCORE_KEY.fullmatch(str(key))]
        others = [key for key in item if key not in keys]
        named = [key for key in others if CLASS_KEY.fullmatch(str(key))]
        named = named or [key for key in others if len(item) == 2 and type(item[key]) is str]
        if keys and named and type(item[keys[0]]) in (int, float):
            item = item[named[0]], float(item[keys[0]])
    if isinstance(item, list | tuple) and len(item) == 2 and type(item[0]) in (str, int):
        return (item[0], item[1]) if isinstance(item[1], float) else None
    return None


def _literal(text: str) -> Any:
    python = JSON_CONSTANT.sub(lambda m: m[1].title().replace("Null", "None"), text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(text) <= limits.MAX_DISPLAY_BYTES:
            return ast.literal_eval(WRAPPED.sub(r"\1", python))
    raise BadCell(f"{quoted(text)} cannot be read. Check that it was not cut short.")
