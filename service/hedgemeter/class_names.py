"""The one rule for naming a class, which uploads, costs, rules and the client all follow."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

from hedgemeter.errors import InvalidInput

# Numbers as programs print them. `007` and `1e3` are not among them: those are codes.
NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-][0-9]{1,2})?")
# How numpy and PyTorch print a scalar, as in `np.int64(3)`.
PRINTED_SCALAR = re.compile(r"^(?:tensor|np\.\w+)\((-?[\w.+-]+)(?:, \w+=[^()]*)?\)$")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
LONGEST_NAME = 256


class NotAClass(InvalidInput):
    """A value that cannot name a class. The message continues a sentence that says where it is."""


def class_name(value: object) -> str:
    """The text by which a class is known.

    `3`, `3.0`, `"3.0"` and `np.int64(3)` are all `"3"`. `True` and `"TRUE"` are `"true"`, which
    differs from `"1"`. Surrounding spaces and Unicode forms do not count, but case does.
    """
    if isinstance(value, str):
        return _normalised(_short(value))
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return _normalised("")
    if isinstance(value, list | tuple | set | frozenset | Mapping | bytes):
        raise NotAClass(f"a {type(value).__name__} is not a class. Give one name or number.")
    if (text := str(value)) in ("nan", "inf", "-inf", "<NA>", "NaT"):  # Of numpy and pandas.
        return _normalised("")
    return _normalised(_short(text))


def is_number(name: str) -> bool:
    return NUMBER.fullmatch(name) is not None


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Numbers by their value, and then words by the alphabet."""
    return sorted(names, key=lambda n: (float(n) if is_number(n) else math.inf, n.lower(), n))


def _short(text: str) -> str:
    if len(text) > LONGEST_NAME:
        limit = f"the limit of {LONGEST_NAME} characters"
        raise NotAClass(f"the class {text[:40] + '…'!r} is longer than {limit}. Shorten it.")
    return text


@lru_cache(maxsize=8000)
def _normalised(text: str) -> str:
    text = unicodedata.normalize("NFC", PRINTED_SCALAR.sub(r"\1", text.strip()))
    if not text:
        raise NotAClass("the class is missing. Fill it in, or remove the row.")
    if CONTROL_CHARACTER.search(text):
        raise NotAClass(f"the class {text!r} holds a control character. Remove it.")
    if is_number(text) and (number := Decimal(text)) == int(number):
        return str(int(number))
    # Python, JSON and Excel each spell booleans in their own case.
    return text.lower() if text.lower() in ("true", "false") else text
