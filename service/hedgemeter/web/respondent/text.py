"""A question as plain text, for a chat or a terminal. It names no model and no threshold."""

import re
from collections.abc import Iterator

from hedgemeter.languages import _, listed, ngettext, plain, quoted
from hedgemeter.schemas.questions import Question, Scenario
from hedgemeter.schemas.sessions import Session
from hedgemeter.web.respondent import phrases
from hedgemeter.web.respondent.cases import Case, LikeCases, groups, is_embedded

# Line breaks, terminal escapes and direction overrides could each forge a line of plain text.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def render_text(question: Question, session: Session | None = None, *, folded: bool = True) -> str:
    """The question as lines of text. With `session`, the opening comes before the first."""
    lines = list(_opening(session)) if session and not session.answered else []
    if question.scenario:
        lines += _scenario(question.scenario)
    else:
        lines += _groups(groups(question), folded)
    replies = _(
        "Reply 1 if A is better, 2 if B is better, 3 if they are equally good, 4 if you can’t say."
    )
    lines += ["", question.trade.sentence, "", phrases.question(), replies]
    return "".join(CONTROLS.sub(" ", line) + "\n" for line in lines)


def _opening(session: Session) -> Iterator[str]:
    if session.instructions:
        yield from (*(f"> {line}" for line in session.instructions.splitlines()), "")
    yield phrases.task()
    yield from (f"  {_entry(name, meaning)}" for name, meaning in phrases.legend().values())
    yield from (phrases.expectation(session.question_range), *phrases.rules(), "")


def _scenario(scenario: Scenario) -> Iterator[str]:
    yield phrases.imagine(sum(tally.count for tally in scenario.a))
    for side, tallies in (("A", scenario.a), ("B", scenario.b)):
        yield f"  {_model(side, phrases.all_outcomes(tallies))}"


def _groups(alike: list[LikeCases], folded: bool) -> Iterator[str]:
    total = sum(len(group.cases) for group in alike)
    yield ngettext(
        "Here are two ways of answering the same case.",
        "Here are two ways of answering the same {count} cases.",
        total,
    )
    for caption, cases in alike:
        yield from ("", _entry(caption, "").rstrip())
        for case in cases[:1] if folded else cases:
            yield "  " + _("Case {id}", id=case.id)
            yield from (f"    {line}" for line in _case(case))


def _case(case: Case) -> Iterator[str]:
    if case.text:
        yield _entry(_("Text"), case.text)
    if case.image:
        shown = _("(not shown in plain text)") if is_embedded(case.image) else case.image
        yield _entry(_("Image"), shown)
    if case.fields:
        yield _entry(_("Details"), "; ".join(f"{name} = {value}" for name, value in case.fields))
    yield _entry(_("True answer"), quoted(case.label))
    for side, (options, _kind, verdict, extent) in case.predictions.items():
        aside = f"{verdict}, {extent}" if extent else verdict
        said = _("{phrase} ({aside})", phrase=listed(map(quoted, options), "or"), aside=aside)
        yield _model(side, said if options else verdict)


def _model(side: str, said: str) -> str:
    return _entry(_("Model {side}", side=side), said)


def _entry(name: str, value: str) -> str:
    return plain(_("{name}: {value}", name=name, value=value))
