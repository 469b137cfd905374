"""What the page, the plain text and the annotation tools all say, in the current language."""

from collections.abc import Sequence

from hedgemeter.languages import _, listed, ngettext
from hedgemeter.schemas.questions import Tally
from hedgemeter.trade import Kind, kind


def question() -> str:
    return _("Which model would you rather work with?")


def choices() -> dict[str, str]:
    return {
        "a": _("A is better"),
        "b": _("B is better"),
        "tie": _("Equally good"),
        "skip": _("Can’t say"),
    }


def task() -> str:
    return _(
        "Each question shows two ways in which a computer model could answer the same cases. Think "
        "of what those answers would lead to in your work, and choose the one that you prefer."
    )


def rules() -> list[str]:
    return [
        _("A and B change each time, so judge each question by itself."),
        _("There is no right answer to these questions. Your own judgement is what counts."),
    ]


def legend() -> dict[Kind, tuple[str, str]]:
    """What each kind of prediction is called, and what that means."""
    return {
        "right": (_("Right"), _("One answer, the true one.")),
        "list": (_("Right list"), _("Several options, with the true one among them.")),
        "miss": (_("Miss"), _("A wrong answer, or a list without the true one.")),
        "empty": (_("No answer"), _("The model offers nothing.")),
    }


def expectation(question_range: Sequence[int]) -> str:
    low, high = question_range
    if low == high:
        return ngettext("Expect {count} question.", "Expect {count} questions.", high)
    return ngettext(
        "Expect {low} to {count} question.", "Expect {low} to {count} questions.", high, low=low
    )


def imagine(cases: int) -> str:
    return ngettext(
        "Imagine that both models answer the same case.",
        "Imagine that both models answer the same {count} cases.",
        cases,
    )


def outcomes(tally: Tally) -> str:
    """So many predictions of one sort, as in "3 right lists of 2"."""
    count, size = tally.count, tally.size
    match kind(tally):
        case "right":
            return ngettext("{count} right answer", "{count} right answers", count)
        case "list":
            return ngettext(
                "{count} right list of {size}", "{count} right lists of {size}", count, size=size
            )
        case "miss":
            return ngettext("{count} miss", "{count} misses", count)
        case "empty":
            return ngettext("{count} case with no answer", "{count} cases with no answer", count)


def all_outcomes(tallies: Sequence[Tally]) -> str:
    return listed(map(outcomes, tallies))


def thanks() -> str:
    return _("Thank you, that was the last question")


def saved() -> str:
    return _("Your answers are saved, and you can close this page.")
