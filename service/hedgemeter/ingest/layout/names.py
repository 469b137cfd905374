"""What a column's name says about it, in any case and with any punctuation."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.faults import listed, quoted

LABEL = re.compile(
    r"labels?|targets?|y (true|test|val)|ytrue|(ground ?)?truth|actual|gold|gt"
    r"|(true|actual|gold|target|ground truth|class) (label|class|y)"
)
# These also name features, so they count only where no column has one of the names above.
LOOSE_LABEL = re.compile(r"y|class|category|true|obs|observed|outcome|reference|expected")
LOOSE_ID = re.compile(r"(instance|sample|example|row|item|image|case|record) ?id|u?uid|idx")
INDEX = re.compile(r"unnamed \d+( \d+)?|index|index level \d+|level 0|")
MODEL = re.compile(
    r"\b(y?pred\w*|y?hat|model|sets?|top|precise|lac|r?aps|conformal|mapie|crepes|clf|classifier)\b"
)
BOOKKEEPING = re.compile(
    r"\b(size|len|length|count|n|num|fold|split|seed|version|rank|correct|covered|is|has|id)\b"
)


def words(name: str) -> str:
    """`yTrue`, `Y_TRUE` and `y.true` are all `y true`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_plainly_label(name: str) -> bool:
    return bool(LABEL.fullmatch(words(name)))


def may_be_label(name: str) -> bool:
    return is_plainly_label(name) or bool(LOOSE_LABEL.fullmatch(words(name)))


def label_column(columns: Collection[str]) -> str:
    for pattern in (LABEL, LOOSE_LABEL):
        found = [name for name in columns if pattern.fullmatch(words(name))]
        if len(found) == 1:
            return found[0]
        if found:
            raise InvalidInput(
                f"Any of {listed(found)} could hold the true class. "
                f"Say which, as in `label={found[0]}`.",
                "label",
            )
    raise InvalidInput(
        f"The label is missing: none of {listed(columns)} is named like the true class. "
        "Call that column `label`, or name it with `label=`.",
        "label",
    )


def is_id(name: str) -> bool:
    return words(name) in ("id", "ids")


def may_be_id(name: str) -> bool:
    return bool(LOOSE_ID.fullmatch(words(name)))


def is_index(name: str) -> bool:
    """Whether this is what pandas or R calls a column that had no name."""
    return bool(INDEX.fullmatch(words(name)))


def is_text(name: str) -> bool:
    return words(name) in ("text", "display text", "display")


def is_image(name: str) -> bool:
    return words(name) in ("image", "image url", "img", "display image")


def suggests_model(name: str) -> bool:
    return bool(MODEL.search(words(name))) and not suggests_bookkeeping(name)


def suggests_bookkeeping(name: str) -> bool:
    return bool(BOOKKEEPING.search(words(name)))


def declared_model(column: str) -> str | None:
    """The model's name, if the column comes from under `predictions` or `masks`."""
    parent, _, name = column.partition(".")
    return name if name and parent in ("predictions", "masks") else None


def select(parameter: str, patterns: Iterable[str], columns: Collection[str]) -> list[str]:
    """The columns that a query parameter names."""
    selected: dict[str, None] = {}
    for pattern in patterns:
        glob = re.sub(r"[\[?]", r"[\g<0>]", pattern.strip().lower())
        if parameter == "probabilities" and pattern not in columns and "*" not in glob:
            glob += "*"  # A bare prefix.
        found = [name for name in columns if pattern in (name, declared_model(name))] or [
            name for name in columns if fnmatchcase((declared_model(name) or name).lower(), glob)
        ]
        if not found:
            raise InvalidInput(
                f"`{parameter}` names {quoted(pattern)}, which is no column or has another role. "
                f"Choose from {listed(columns, 20)}.",
                parameter,
            )
        selected |= dict.fromkeys(found)
    return list(selected)
