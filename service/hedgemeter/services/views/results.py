"""An ended session's result, as rates that the respondent can check against their own feeling."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from hedgemeter.elicitation.paper.utility import EVERY_THETA, THETA_MAX, Interval
from hedgemeter.elicitation.session import Session
from hedgemeter.elicitation.state import Findings, State
from hedgemeter.languages import _, listed, ngettext, plain, quoted
from hedgemeter.schemas.results import Rate, Result

KINDS = ("miss", "alarm", "empty")
FEW_OTHERS = 3
"""If no more than this many classes share a rate, the sentence names each of them."""


def result(log: Session, classes: Sequence[str]) -> Result | None:
    """What the respondent is told at the end, or None while the session goes on."""
    options, state = log.started.options, log.state
    if state.question:
        return None
    if not log.steps:
        return Result([_("No answer from you would change the result.")], [], [])
    if state.status == "inconsistent":
        mixed = _("Your answers point in different directions, so they give no reliable figure.")
        try_again = _(
            "That can happen when the task is unclear or a finger slips. You can undo answers and "
            "give them again, or ask the person who sent the link for a new one."
        )
        return Result([_undecided(log) or mixed], [try_again], [])
    reasons = list(_why_it_ended(state))
    if state.trusted is False:
        too_few = _("Your answers were too few, or too mixed, to give a reliable figure.")
        return Result([_undecided(log) or too_few], reasons, [])

    if state.findings:
        rates = _flexible_rates(state.findings, classes)
    else:
        rates = list(_paper_rates(state, options.interval))
    notes = [*_limits(state, options.interval, rates), *reasons]
    if not rates:
        no_figure = _("Your answers do not show how many lists you would accept to avoid a miss.")
        return Result([_undecided(log) or no_figure], notes, [])
    for rate in rates:
        rate.amount = amount(rate)
        rate.correction = log.corrections.get((rate.kind, rate.label))
    named = {rate.label for rate in rates if _drawback(rate) == "miss"} - {None}
    others = [name for name in classes if name not in named] if named else None
    sentences = [sentence(rate, others) for rate in rates]
    return Result(sentences, notes, rates, correctable=state.findings is not None)


def sentence(rate: Rate, others: Sequence[str] | None = None) -> str:
    """A rate in words. If some classes have a rate of their own, `others` are the rest."""
    if rate.kind == "relative_miss" and rate.label is None and not others:
        return _("Your answers make no case much worse to miss than the others.")
    worth = amount(rate)
    if rate.low and rate.high and rate.estimate:
        # The bounds are rounded outwards, so they claim no more than the answers showed.
        low, high = _rounded(rate.low, ROUND_FLOOR), _rounded(rate.high, ROUND_CEILING)
        if low < high:
            worth = _(
                "{amount} (your answers fit {low} to {high})", amount=worth, low=low, high=high
            )
    names = [rate.label] if rate.label is not None else others
    name = listed(map(quoted, names), "or") if names and len(names) <= FEW_OTHERS else None
    if _drawback(rate) == "empty":
        said = _("Getting no answer for a case is as bad for you as {worth}.", worth=worth)
    elif _drawback(rate) == "alarm":
        said = _(
            "Being offered {name} without cause is as bad for you as {worth}.",
            name=name,
            worth=worth,
        )
    elif name:
        said = _("Missing a case of {name} is as bad for you as {worth}.", name=name, worth=worth)
    elif others:
        said = _("Missing any other case is as bad for you as {worth}.", worth=worth)
    else:
        said = _("Missing a case is as bad for you as {worth}.", worth=worth)
    return plain(said)


def amount(rate: Rate) -> str:
    """The figure that leads, as in "about 12 lists of 2 options"."""
    if rate.estimate:
        return _("about {lists}", lists=_lists(_rounded(rate.estimate, ROUND_HALF_UP), rate.size))
    if rate.low:
        return _("at least {lists}", lists=_lists(_rounded(rate.low, ROUND_FLOOR), rate.size))
    assert rate.high
    return _("at most {lists}", lists=_lists(_rounded(rate.high, ROUND_CEILING), rate.size))


def _drawback(rate: Rate) -> str:
    """What a rate prices, whatever its unit."""
    return rate.kind.removeprefix("relative_")


def _lists(count: Decimal, size: int) -> str:
    if size == 1:
        return ngettext("{count} ordinary miss", "{count} ordinary misses", count)
    if not size:
        return ngettext("{count} case with no answer", "{count} cases with no answer", count)
    options = ngettext("{count} option", "{count} options", size)
    return ngettext(
        "{count} list of {options}", "{count} lists of {options}", count, options=options
    )


def _rounded(rate: float, rounding: str) -> Decimal:
    """Round to one or two significant digits, as in 0.4, 1.5, 7, 15 and 230."""
    exact = Decimal(f"{rate:.6g}")
    digits = 2 if 1 <= exact < 3 or exact >= 10 else 1
    step = Decimal(1).scaleb(exact.adjusted() - digits + 1)
    return Decimal(f"{exact.quantize(step, rounding).normalize():f}")


def _undecided(log: Session) -> str | None:
    """Why there is no figure, if most answers chose neither side."""
    ((usual, times),) = Counter(step.event.choice for step in log.steps).most_common(1)
    reasons = {
        "skip": _("You mostly chose “Can’t say”, so your answers give no figure."),
        "tie": _("You mostly found A and B equally good, so your answers give no figure."),
    }
    return reasons.get(usual) if 2 * times > len(log.steps) else None


def _why_it_ended(state: State) -> Iterator[str]:
    match state.status:
        case "decided":
            yield _("Your answers were enough to choose a model, so no more questions were needed.")
        case "exhausted":
            yield _("The cases that we have allow no finer question.")
        case "out_of_questions":
            yield _("The questions ran out before they could tell more.")


def _limits(state: State, start: Interval, rates: list[Rate]) -> Iterator[str]:
    if any(rate.size != 1 for rate in rates):
        yield _("These lists hold the true answer, but leave you to pick it out.")
    if any(rate.size == 1 for rate in rates):
        yield _("An ordinary miss is a wrong answer for a case that does not stand out.")
    match state.interval.beyond(start):
        case "above":
            yield _(
                "The questions were set to go only so high, and your limit may lie beyond them."
            )
        case "below":
            yield _("The questions were set to go only so low, and your limit may lie beyond them.")
    if rates and not state.findings:
        yield _("This takes all misses to be equally bad.")


def _flexible_rates(findings: Findings, classes: Sequence[str]) -> list[Rate]:
    """The rates to state: misses, the gravest first, then false alarms, and then no answer."""
    rates: dict[tuple[str, str | None], Rate] = {}
    for found in findings.rates:
        name = None if found.label is None else classes[found.label]
        kind = found.kind
        estimate = found.estimate if found.low and found.high else None
        # Stored format 2 may have several rates for a class, of which the first says most.
        rates.setdefault(
            (kind, name), Rate(name, found.size, found.low, estimate, found.high, kind)
        )
    named = {rate.label for rate in rates.values() if _drawback(rate) == "miss"}
    others = len(set(classes) - named)

    def precedence(rate: Rate) -> tuple[int, bool, float]:
        # "Any other case" can be understood only after the cases that are named.
        unnamed = rate.label is None and others > FEW_OTHERS
        return KINDS.index(_drawback(rate)), unnamed, -(rate.estimate or rate.low or 0)

    needed = (rate for rate in rates.values() if others or rate.label or _drawback(rate) != "miss")
    return sorted(needed, key=precedence)


def _paper_rates(state: State, start: Interval) -> Iterator[Rate]:
    """The rate that the interval of θ implies. An end that no answer has moved gives no bound."""
    low, high = (
        None if theta in (*start, *EVERY_THETA) else _pairs_per_miss(theta)
        for theta in state.interval
    )
    if low or high:
        yield Rate(None, 2, low, _pairs_per_miss(state.estimate) if low and high else None, high)


def _pairs_per_miss(theta: float) -> float:
    """How many right pairs are as bad as one miss. A pair costs (3 − θ)/4, and a miss costs 1."""
    return round(4 / (THETA_MAX - theta), 2)
