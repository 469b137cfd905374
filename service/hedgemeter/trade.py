"""A question's trade: how its two sides differ, as counts and as one sentence.

Each side's clause says where that side falls short of a single right answer. If each side has one
drawback, the clause names the true class and what was said instead. A mixed batch would take too
long to tell in that way, so its predictions are counted by their size and by the class missed.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from markupsafe import Markup
from msgspec import UNSET, UnsetType

from hedgemeter.languages import _, listed, ngettext, plain, quoted
from hedgemeter.schemas.questions import Instance, Scenario, Tally, Trade

Kind = Literal["right", "list", "miss", "empty"]

MOST_NAMED = 3
"""How many wrong options a sentence names. If there are more, it names two and counts the rest."""


class Prediction(NamedTuple):
    """One prediction for one case. In an imagined case, only the first two fields are known."""

    size: int
    correct: bool
    label: str | UnsetType = UNSET
    wrong: tuple[str, ...] | UnsetType = UNSET
    true_group: bool | UnsetType = UNSET
    other_groups: int | UnsetType = UNSET

    @classmethod
    def of(
        cls, options: Sequence[str], label: str, group_of: Mapping[str, str] | None = None
    ) -> "Prediction":
        wrong = tuple(option for option in options if option != label)
        if options and not wrong:
            return cls(1, True)
        prediction = cls(len(options), label in options, label, wrong)
        if not (group_of and options):
            return prediction
        # A class that is in no group is a group of its own.
        own, *named = (group_of.get(name, (name,)) for name in (label, *options))
        return prediction._replace(true_group=own in named, other_groups=len(set(named) - {own}))


Likeness = Callable[[Prediction], Hashable]
"""What two predictions must share to be counted together."""


def same_sets(prediction: Prediction) -> Hashable:
    return prediction.label, prediction.correct, frozenset(prediction.wrong or ())


def same_drawback(prediction: Prediction) -> Hashable:
    """Right lists that add the same options are one drawback, whatever their true classes."""
    return same_size(prediction), frozenset(prediction.wrong or ())


def same_size(prediction: Prediction) -> Hashable:
    """Sets of one size are alike if both are right, or if both miss the same true class."""
    return prediction.size, prediction.correct, prediction.correct or prediction.label


def kind(prediction: Prediction | Tally) -> Kind:
    """Whether a prediction is a right answer, a right list, a miss or no answer."""
    if prediction.correct:
        return "right" if prediction.size == 1 else "list"
    return "miss" if prediction.size else "empty"


def kinds(tallies: Iterable[Tally]) -> list[Kind]:
    """The kind of each case."""
    return [kind(tally) for tally in tallies for _case in range(tally.count)]


def of_instances(
    instances: Sequence[Instance], class_count: int, group_of: Mapping[str, str] | None = None
) -> Trade:
    """The trade in a question on real rows. `group_of` gives each class's group, if any."""
    a = [Prediction.of(each.a, each.label, group_of) for each in instances]
    b = [Prediction.of(each.b, each.label, group_of) for each in instances]
    trade = _difference(a, b, same_sets, same_drawback)
    if any(len(_drawbacks(side)) > 1 for side in (trade.a, trade.b)):
        trade = _difference(a, b, same_size, same_size)
    return _worded(trade, class_count)


def of_scenario(scenario: Scenario) -> Trade:
    """The trade in a question on imagined cases."""
    a, b = (
        list(Counter({Prediction(t.size, t.correct): t.count for t in side}).elements())
        for side in (scenario.a, scenario.b)
    )
    return _worded(_difference(a, b, same_size, same_size), UNSET)


def _difference(
    a: list[Prediction], b: list[Prediction], equal: Likeness, alike: Likeness
) -> Trade:
    """Cancel predictions that are `equal` across the sides, and count those that are `alike`."""
    shared = Counter(map(equal, a)) & Counter(map(equal, b))

    def parted(side: list[Prediction]) -> tuple[list[Prediction], list[Prediction]]:
        own: list[Prediction] = []
        cancelled: list[Prediction] = []
        left = shared.copy()
        for prediction in side:
            left[equal(prediction)] -= 1
            (own if left[equal(prediction)] < 0 else cancelled).append(prediction)
        return own, cancelled

    (own_a, cancelled), (own_b, _same) = parted(a), parted(b)
    sides = (own_a, a), (own_b, b), (cancelled, a + b)
    # Where predictions that differ were cancelled, it is arbitrary which of them are left.
    return Trade("", *(_tallies(own, among, equal, alike) for own, among in sides))


def _tallies(
    predictions: list[Prediction], among: list[Prediction], equal: Likeness, alike: Likeness
) -> list[Tally]:
    """Count the predictions that are alike: misses first, then by size, the commonest first.

    A tally says only what holds for every prediction `among` these that it might stand for.
    """
    counts, present = Counter(map(alike, predictions)), set(map(equal, predictions))
    members: dict[Hashable, list[Prediction]] = {}
    for prediction in dict.fromkeys(among):
        if equal(prediction) in present:
            members.setdefault(alike(prediction), []).append(prediction)
    tallies = (_tally(members[key], count) for key, count in counts.items())
    return sorted(tallies, key=lambda t: (t.correct, t.size, -t.count, t.label or ""))


def _tally(predictions: list[Prediction], count: int) -> Tally:
    first = predictions[0]
    common: dict[str, Any] = {
        field: value
        for field, value in first._asdict().items()
        if all(getattr(each, field) == value for each in predictions)
    }
    if len(set(map(same_drawback, predictions))) == 1:
        common["wrong"] = first.wrong  # The rows may list them in different orders.
    return Tally(count=count, **common)


def _drawbacks(tallies: list[Tally]) -> list[Tally]:
    return [tally for tally in tallies if kind(tally) != "right"]


def _worded(trade: Trade, class_count: int | UnsetType) -> Trade:
    said = [f"{side} {plain(clause)}" for side, clause in clauses(trade, class_count).items()]
    trade.sentence = " ".join(filter(None, [preamble(trade), *said]))
    return trade


def preamble(trade: Trade) -> str:
    """What the sentence says before its clauses, or in place of them."""
    if not trade.a:
        return _("A and B have the same numbers of right answers, lists and misses.")
    return _("Apart from what they share,") if _drawbacks(trade.shared) else ""


def clauses(trade: Trade, class_count: int | UnsetType) -> dict[str, str]:
    """What the sentence says of each side after its letter, as HTML. Empty if they are alike."""
    if not trade.a:
        return {}
    a, b = (_clause(side, class_count) for side in (trade.a, trade.b))
    # Translators: Each clause follows the letter of its side, as in "A misses 1 case; B gives…".
    return {"A": _("{clause};", clause=a), "B": _("{clause}.", clause=b)}


def _clause(tallies: list[Tally], class_count: int | UnsetType) -> Markup:
    drawbacks = _drawbacks(tallies)
    if not drawbacks:
        return _marked("right", _("gives <b>just the right answer</b>"))
    if len(drawbacks) == 1 and drawbacks[0].wrong:
        return _marked(kind(drawbacks[0]), _named(drawbacks[0], class_count))
    phrases = []
    for _size, of_one_size in groupby(drawbacks, lambda tally: (tally.size, tally.correct)):
        alike = list(of_one_size)
        phrases.append(_marked(kind(alike[0]), _counted(alike, class_count)))
    return listed(phrases)


def _named(tally: Tally, class_count: int | UnsetType) -> str:
    """The phrase for cases that all get the same wrong options."""
    count, of, wrong = tally.count, _of_classes([tally]), _options(tally.wrong or ())
    if tally.size == class_count and tally.size > MOST_NAMED + 1:
        return _counted([tally], class_count)
    if tally.correct:
        # Translators: {wrong} is one or more class names. {of} is empty, or " of “low”".
        phrase = ngettext(
            "gets <b>{count} case</b>{of} right, but <b>adds</b> {wrong}",
            "gets <b>{count} cases</b>{of} right, but <b>adds</b> {wrong}",
            count,
            of=of,
            wrong=wrong,
        )
    elif tally.size == 1:
        phrase = ngettext(
            "<b>mistakes {count} case</b>{of} for {wrong}",
            "<b>mistakes {count} cases</b>{of} for {wrong}",
            count,
            of=of,
            wrong=wrong,
        )
    else:
        phrase = ngettext(
            "<b>misses {count} case</b>{of}, and lists {wrong} instead",
            "<b>misses {count} cases</b>{of}, and lists {wrong} instead",
            count,
            of=of,
            wrong=wrong,
        )
    if tally.other_groups is UNSET:
        return phrase
    return _("{phrase} ({aside})", phrase=phrase, aside=_groups(tally.other_groups, tally))


def _counted(tallies: list[Tally], class_count: int | UnsetType) -> str:
    """The phrase for right lists of one size, or for misses with sets of one size."""
    size, count = tallies[0].size, sum(tally.count for tally in tallies)
    of = _of_classes(tallies)
    options = ngettext("{count} option", "{count} options", size)
    if size == class_count:
        return ngettext(
            "<b>lists every option</b> for <b>{count} case</b>{of}",
            "<b>lists every option</b> for <b>{count} cases</b>{of}",
            count,
            of=of,
        )
    if tallies[0].correct:
        return ngettext(
            "gives <b>{count} right list of {options}</b>",
            "gives <b>{count} right lists of {options}</b>",
            count,
            options=options,
        )
    if size == 0:
        return ngettext(
            "gives <b>no answer for {count} case</b>{of}",
            "gives <b>no answer for {count} cases</b>{of}",
            count,
            of=of,
        )
    if size == 1:
        return ngettext(
            "<b>misses {count} case</b>{of}", "<b>misses {count} cases</b>{of}", count, of=of
        )
    return ngettext(
        "<b>misses {count} case</b>{of} with a wrong list of {options}",
        "<b>misses {count} cases</b>{of} with a wrong list of {options}",
        count,
        of=of,
        options=options,
    )


def _of_classes(tallies: list[Tally]) -> str:
    """The true classes, as in " of “high”" or " (2 of “mid” and 1 of “high”)"."""
    counts = {quoted(tally.label): tally.count for tally in tallies if tally.label is not UNSET}
    if len(counts) > 1:
        parts = (_("{count} of {name}", count=count, name=name) for name, count in counts.items())
        return _(" ({classes})", classes=listed(parts))
    # Translators: This follows "3 cases", and keeps its space.
    return _(" of {name}", name=next(iter(counts))) if counts else ""


def _options(names: Sequence[str]) -> Markup:
    if len(names) <= MOST_NAMED:
        return listed(map(quoted, names))
    named, rest = names[: MOST_NAMED - 1], len(names) - MOST_NAMED + 1
    others = ngettext("<b>{count} other option</b>", "<b>{count} other options</b>", rest)
    return listed([*map(quoted, named), others])


def _groups(others: int, tally: Tally) -> str:
    if not others:
        return _("within the right group")
    if tally.true_group:
        return ngettext(
            "the right group and {count} other", "the right group and {count} others", others
        )
    return _("outside the right group")


def _marked(kind: Kind, phrase: str) -> Markup:
    return Markup('<span class="hm-{}">{}</span>').format(kind, phrase)
