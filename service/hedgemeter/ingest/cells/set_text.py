"""The text of a cell that holds a set of classes, as programs print it and as people type it.

`ast.literal_eval` will not do: it reads numpy's `['bus' 'opel']` as `['busopel']`.
Every pattern here is possessive or bounded, so parsing takes time in proportion to the text.
"""

import ast
import re
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any
from warnings import catch_warnings

import msgspec

from hedgemeter.class_names import is_number
from hedgemeter.ingest.faults import BadCell, quoted

EMPTY = {"", "∅", "character(0)", "integer(0)"}
CLOSING = {"[": "]", "{": "}", "(": ")"}
CALL = re.compile(r"(?s)(?:np\.)?(?:array|Index|tensor|DenseVector|frozenset|set|list|c)\((.*)\)")
KEYWORDS = re.compile(r",\s{0,99}(?:dtype|device|shape|grad_fn)=[^\]]{1,99}\Z")
PANDAS_ARRAY = re.compile(r"<\w++>\s*+(\[.*\])\s++Length: \d++, dtype: \S++", re.DOTALL)
# The most common form, which is JSON but for its quotes.
_PLAIN = r"""(?:'[^'"\\\x00-\x1f]*+'|[1-9][0-9]{0,8}|0)"""
PLAIN_LIST = re.compile(rf"\[(?:{_PLAIN}(?:, {_PLAIN})*+)?\]")
PUNCTUATION = re.compile(r"""['"()\[\]{}]""")

_LITERAL = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[^\s,'"()\[\]{}]++"""
_ITEM = rf"(?:(?:np|numpy)\.\w++|tensor)\(({_LITERAL})\)|({_LITERAL})"
ITEM = re.compile(rf"(?:{_ITEM})(?:\s*+,\s*+|\s++|\Z)", re.DOTALL)
# What people and programs put between the classes of a set. Names hold these too.
JOINT = re.compile(r",?\s++(?:or|OR|and|-)\s++|\s*+[;,/+&:\u2013]\s*+|(?<=\w)[_-]|\s++")
SEPARATORS = [
    re.compile(r"[;,]\s*+"),
    re.compile(r",?\s++(?:or|OR|and)\s++|\s*+[;,/+&]\s*+"),
    re.compile(r"\s++"),
    JOINT,
]
SURE_SEPARATORS = 2
"""The first two are rare in names, so they split a cell if half of its parts are classes."""
LONGEST_JOINED = 2000
R_RANGE = re.compile(r"(\d{1,3}):(\d{1,3})")


def parse_plain_lists(cells: Sequence[Any]) -> list[list[str | int]] | None:
    """Many cells at once, if each is a list as Python prints it and has no escapes."""
    if set(map(type, cells)) != {str} or not all(map(PLAIN_LIST.fullmatch, cells)):
        return None
    return msgspec.json.decode(f"[{','.join(cells)}]".replace("'", '"'), type=list)


def parse_set(text: str, known: Container[str] = ()) -> list[str]:
    """The classes in a cell. `known` classes settle whether `a, b` is one class or two."""
    if (text := text.strip()) in EMPTY:
        return []
    if text in known:
        return [text]
    if not (inner := bracketed(text)):
        return _typed_items(text, known) if inner is None else []
    if inner in known and inner[0] not in "'\"":
        return [inner]
    items = _printed(inner) if PUNCTUATION.search(inner) else _plain_items(inner, known)
    if "..." in items and "..." not in known:
        raise BadCell("numpy has left out part of this cell. Save arrays with `.tolist()`.")
    return items


def bracketed(text: str) -> str | None:
    """What stands between the brackets of `[…]`, `{…}`, `(…)` or `array([…])`, if it is one."""
    if call := CALL.fullmatch(text) or PANDAS_ARRAY.fullmatch(text):
        text = KEYWORDS.sub("", call[1]).strip()
        if text[:1] not in CLOSING:
            return text
    if text[:1] not in CLOSING:
        return None
    if text[-1] == CLOSING[text[0]]:
        return text[1:-1].strip()
    if text[0] != "(" and CLOSING[text[0]] not in text and text[-1] != ")":
        raise BadCell(f"the set {quoted(text)} is never closed. Check that it was not cut short.")
    return None  # A name such as `(a) first`, or a bin such as `(0, 5]`.


def _printed(inner: str) -> list[str]:
    items, position = [], 0
    while position < len(inner):
        if (item := ITEM.match(inner, position)) is None:
            fix = "Write it as `['a', 'b']` or as `a|b`."
            raise BadCell(f"the set cannot be read from {quoted(inner[position:])} on. {fix}")
        literal, position = item[1] or item[2], item.end()
        items.append(_unquoted(literal) if literal[0] in "'\"" else literal)
    return items


def _plain_items(inner: str, known: Container[str]) -> list[str]:
    """Between brackets and without quotes: `1, 2`, `1 2` or `sea lion, seal`."""
    if "," in inner:
        return [item.strip() for item in inner.removesuffix(",").split(",")]
    if all(is_number(word) or word in ("True", "False", "...") for word in inner.split()):
        return inner.split()
    return _typed_items(inner, known)


def _typed_items(text: str, known: Container[str]) -> list[str]:
    if "|" in text:
        return text.split("|")
    if ends := R_RANGE.fullmatch(text):
        first, last = int(ends[1]), int(ends[2])
        return list(map(str, range(first, last + 1) or range(first, last - 1, -1)))
    if len(text) > LONGEST_JOINED or not JOINT.search(text):
        return [text]
    best, most = [text], 0.0
    for at, separator in enumerate(SEPARATORS):
        parts = separator.split(text.rstrip(";,"))
        if (share := sum(part in known for part in parts) / len(parts)) == 1:
            return parts
        if at < SURE_SEPARATORS and share >= 0.5 and share > most:
            best, most = parts, share
    return best


def _unquoted(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    # Only JSON writes a character beyond U+FFFF as two escapes.
    with suppress(msgspec.DecodeError, ValueError):
        return msgspec.json.decode(literal, type=str)
    with suppress(ValueError, SyntaxError), catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal)).encode().decode()
    raise BadCell(f"{quoted(literal)} has an escape that is no character. Write the name as it is.")
