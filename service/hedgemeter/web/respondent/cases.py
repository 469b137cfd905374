"""A question's real rows, as people read them: folded, with verdicts in words and round numbers."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import msgspec

from hedgemeter.languages import _, decimal_mark, ngettext
from hedgemeter.schemas.questions import Display, Instance, Question
from hedgemeter.trade import Kind, Likeness, Prediction, kind, same_sets, same_size
from hedgemeter.web.respondent import phrases

FEW_GROUPS = 3
LIKENESSES: tuple[Likeness, ...] = (
    same_sets,
    same_size,
    lambda outcome: (outcome.size, outcome.correct),
    kind,
)
"""What two predictions must share to be folded together, from the strictest to the loosest."""

SIGNIFICANT_DIGITS, DECIMALS = 4, 2
# A table's cells can arrive as text. With fewer decimals, one may be a code or a version.
LONG_DECIMAL = re.compile(r"-?\d{1,15}\.\d{7,}(e-?\d\d?)?", re.ASCII | re.IGNORECASE)


class ShownSet(NamedTuple):
    """One side's set for a case, with what it is called."""

    options: list[str]
    kind: Kind
    verdict: str
    extent: str | None
    """How much of what is possible a list holds."""


class Case(NamedTuple):
    """One real row, ready to show."""

    id: str
    label: str
    predictions: dict[str, ShownSet]
    text: str | None
    image: str | None
    fields: list[tuple[str, str]]


class LikeCases(NamedTuple):
    """Like cases. The first stands for the others."""

    caption: str
    cases: list[Case]


def groups(question: Question, image_url: Callable[[int], str] | None = None) -> list[LikeCases]:
    """A question's rows, with like ones together.

    `image_url` gives another address for a `data:` image, from the place of its row.
    """
    instances = question.instances or []
    cases = [_case(instance, question.class_count or 0) for instance in instances]
    if image_url:
        cases = [
            case._replace(image=image_url(place)) if is_embedded(case.image) else case
            for place, case in enumerate(cases)
        ]
    alike = ([cases[place] for place in places] for places in fold(instances))
    return [LikeCases(_caption(each), each) for each in alike]


def fold(instances: Sequence[Instance]) -> list[list[int]]:
    """The places of the rows in each group. A group's first row is the one that is in view.

    Rows are alike if they have the same true class and sets. Where that leaves many groups, a
    looser likeness is used. As in the sentence, the rows on which A falls short come first.
    """
    outcomes = [
        (Prediction.of(row.a, row.label), Prediction.of(row.b, row.label)) for row in instances
    ]
    foldings = []
    for likeness in LIKENESSES:
        groups: dict[Hashable, list[int]] = {}
        for place, (a, b) in enumerate(outcomes):
            groups.setdefault((likeness(a), likeness(b)), []).append(place)
        foldings.append(list(groups.values()))

    def precedence(group: list[int]) -> tuple[bool, bool]:
        a, b = outcomes[group[0]]
        return kind(a) == "right", a.correct and b.correct

    return sorted(min(foldings, key=lambda groups: max(len(groups), FEW_GROUPS)), key=precedence)


def is_embedded(image: str | None) -> bool:
    return image is not None and image[:5].lower() == "data:"


def _caption(cases: list[Case]) -> str:
    count = len(cases)
    if count == 1:
        return _("1 case")
    sizes = {tuple(len(each.options) for each in case.predictions.values()) for case in cases}
    if len(sizes) == 1:
        return ngettext("{count} case like this", "{count} cases like this", count)
    return ngettext(
        "{count} case like this, with lists of various lengths",
        "{count} cases like this, with lists of various lengths",
        count,
    )


def _case(instance: Instance, class_count: int) -> Case:
    display = msgspec.json.decode(instance.display, type=Display)
    predictions = {
        side: _prediction(options, instance.label, class_count)
        for side, options in (("A", instance.a), ("B", instance.b))
    }
    fields = [(name, _as_text(value)) for name, value in (display.fields or {}).items()]
    return Case(instance.id, instance.label, predictions, display.text, display.image, fields)


def _prediction(options: list[str], label: str, class_count: int) -> ShownSet:
    outcome = Prediction.of(options, label)
    verdict, _meaning = phrases.legend()[kind(outcome)]
    if outcome.size <= 1:
        return ShownSet(options, kind(outcome), verdict, None)
    extent = _("{size} of {total} possible", size=outcome.size, total=class_count)
    return ShownSet(options, kind(outcome), verdict if outcome.correct else _("Wrong list"), extent)


def _as_text(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return _rounded(float(value)) if LONG_DECIMAL.fullmatch(value) else value
    if isinstance(value, float):
        return _rounded(value)
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _rounded(value: float) -> str:
    """To 4 significant digits or to 2 decimals, whichever keeps more."""
    small = abs(value) < 10 ** (SIGNIFICANT_DIGITS - DECIMALS)
    digits = f"{value:.{SIGNIFICANT_DIGITS}g}" if small else str(round(value, DECIMALS))
    # Thousands are not set apart, since a whole number may be a year or a code.
    return digits.removesuffix(".0").replace(".", decimal_mark())
