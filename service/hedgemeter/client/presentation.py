"""Studies and results as sentences, and as HTML for a notebook, in which every name is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from hedgemeter.errors import InvalidInput
from hedgemeter.schemas import studies
from hedgemeter.schemas.datasets import Classes, Dataset
from hedgemeter.schemas.decisions import PlainCounts, Recommendation
from hedgemeter.wording import counted

TAILORED = "tailored"

# The classes keep MathJax from reading text between dollar signs as a formula.
FRAME = Markup(
    '<div class="tex2jax_ignore mathjax_ignore" style="max-width:50em;overflow-wrap:anywhere">{}'
    "</div>"
)
HEADLINE = Markup('<p style="font-size:1.25em;font-weight:bold">{}</p>')
PARAGRAPH = Markup("<p>{}</p>")
LINK = Markup('<p>{}: <a href="{url}" target="_blank" rel="noreferrer">{url}</a></p>')
FOLDED = Markup("<details><summary>{}</summary>{}</details>")
CELL = Markup('<{tag} style="text-align:{side};padding:.2em .8em">{}</{tag}>')


@dataclass(frozen=True, repr=False)
class ReadableTable:
    """Rows under a header, which print as text and show in a notebook as a table."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    numeric: bool = True
    """Whether the columns after the first hold figures."""

    def __repr__(self) -> str:
        lines = [list(map(str, line)) for line in (self.header, *self.rows)]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(
                cell.rjust(width) if at and self.numeric else cell.ljust(width)
                for at, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        )

    def __html__(self) -> Markup:
        rows = Markup().join(self._row(row, "td") for row in self.rows)
        table = Markup('<table style="margin-left:0"><thead>{}</thead><tbody>{}</tbody></table>')
        return table.format(self._row(self.header, "th"), rows)

    def _repr_html_(self) -> str:
        return FRAME.format(self)

    def _row(self, cells: Sequence[str | int], tag: str) -> Markup:
        return Markup("<tr>{}</tr>").format(
            Markup().join(
                CELL.format(cell, tag=tag, side="right" if at and self.numeric else "left")
                for at, cell in enumerate(cells)
            )
        )


class ReadableAdvice(studies.Advice):
    """What the panel should deploy. It prints, and shows in a notebook, as a few sentences."""

    def __repr__(self) -> str:
        return "\n".join(verdict(self))

    def _repr_html_(self) -> str:
        best = self.recommendation
        excesses = {best.model: best.excess} | {rival.model: rival.excess for rival in best.rivals}
        rows = [(model, f"{excess:.1%}") for model, excess in excesses.items()]
        ranking = ReadableTable(("Candidate", "Expected cost above the best"), rows)
        parts = [HEADLINE.format(self.model), *map(PARAGRAPH.format, verdict(self))]
        return _framed([*parts, FOLDED.format("All candidates", ranking)])


def turnout(study: studies.StudySummary) -> str:
    reasons = [f"{count:,} {why.replace('_', ' ')}" for why, count in study.not_counted.items()]
    others = f" ({', '.join(reasons)})" if reasons else ""
    return f"{study.joined:,} joined, {study.counted:,} counted{others}."


def adoption(decision: studies.DecisionSummary) -> str:
    when, panel = f"{decision.adopted_at:%Y-%m-%d}", counted(decision.counted, "member")
    note = f" {decision.note}" if decision.note else ""
    return f"Adopted {decision.model} on {when}, with {panel} counted (id {decision.id}).{note}"


def adoption_status(study: studies.StudySummary) -> list[str]:
    """What was adopted, if anything, and whether the advice has moved since."""
    lines = [adoption(study.adopted)] if study.adopted else []
    return lines + ["Today's advice differs from that."] * study.advice_differs


def verdict(advice: studies.Advice) -> list[str]:
    """The decision first, and then its grounds."""
    is_the_best = advice.model == advice.recommendation.model
    return [advice.summary, *(evidence(advice.recommendation) if is_the_best else ())]


def evidence(best: Recommendation) -> list[str]:
    winner, runner_up = best.per_thousand.winner, best.per_thousand.runner_up
    against = f"; {runner_up.model} {_misses_and_hedges(runner_up)}" if runner_up else ""
    lines = [f"In 1,000 cases, {winner.model} {_misses_and_hedges(winner)}{against}."]
    if best.model == TAILORED and best.tailored:
        usual = best.tailored.over_usual_95
        change = f"{abs(usual.saving):.0%} {'less' if usual.saving >= 0 else 'more'}"
        lines.append(
            f"The rule costs {change} than the usual 95%, which {_misses_and_hedges(usual.other)}."
        )
    if worst := best.worst_class:
        lines.append(f"It serves “{worst.label}” worst: {worst.missed} of {worst.count} missed.")
    if close := [rival.model for rival in best.rivals if rival.too_close_to_call]:
        lines.append(f"The test set is too small to tell it from {', '.join(close)}.")
    return lines


def _misses_and_hedges(counts: PlainCounts) -> str:
    """As on the console's pages, an empty set is told apart from a miss."""
    declines = f", gives no answer on {counts.empty:,.0f}" if round(counts.empty) else ""
    hedges = "" if counts.hedged is None else f" and hedges on {counts.hedged:,.0f}"
    return f"misses {counts.missed - counts.empty:,.0f}{declines}{hedges}"


def misses(evidence: Classes, models: Sequence[str]) -> ReadableTable:
    """The misses of some models in each class; of every model, if none is named."""
    known = list(next(iter(evidence.classes.values())).models)
    if unknown := [model for model in models if model not in known]:
        raise InvalidInput(f"There is no {unknown[0]!r}. Choose from {', '.join(known)}.", "models")
    models = models or known
    rows: list[Sequence[str | int]] = [
        (name, each.count, *(each.models[model].missed for model in models))
        for name, each in evidence.classes.items()
    ]
    return ReadableTable(("Class", "Rows", *(f"Missed by {model}" for model in models)), rows)


def study_html(
    status: studies.Study, dataset: Dataset, left_out: Mapping[str, str], is_local: bool
) -> str:
    parts = [HEADLINE.format(status.name or "Study"), PARAGRAPH.format(turnout(status))]
    if best := status.recommendation:
        grounds = evidence(best) if best.model == status.model else []
        lead = Markup("<p>So far, deploy <b>{}</b>. {}</p>")
        parts.append(lead.format(status.model, " ".join(grounds)))
    parts += map(PARAGRAPH.format, adoption_status(status))
    for title, url in (("Invitation", status.invite_url), ("Results", status.results_url)):
        if url and url.startswith(("http://", "https://")):
            parts.append(LINK.format(title, url=url))
    if is_local:
        only_here = (status.invite_url or "").startswith("http://127.0.0.1:")
        where = ", and only on this machine. To change that, use Client(share=True)"
        parts.append(PARAGRAPH.format(f"The links work while Python runs{where * only_here}."))
    figures = [
        (name, f"{model.coverage:.1%}", f"{model.mean_set_size:.2f}", f"{model.empty_sets:,}")
        for name, model in dataset.models.items()
        if not model.derived
    ]
    title = f"{counted(len(figures), 'uploaded model')} on {counted(dataset.size, 'row')}"
    header = ("Model", "Coverage", "Mean set size", "Empty sets")
    parts.append(FOLDED.format(title, ReadableTable(header, figures)))
    if left_out:
        reasons = ReadableTable(
            ("Method and level", "Why"), sorted(left_out.items()), numeric=False
        )
        parts.append(FOLDED.format(f"{len(left_out)} left out", reasons))
    utility = status.options.utility or None
    if warnings := [each for each in dataset.warnings if each.bears_on(utility)]:
        notices = Markup().join(PARAGRAPH.format(each.message) for each in warnings)
        parts.append(FOLDED.format(counted(len(warnings), "warning"), notices))
    return _framed([*parts, Markup("<p><small>Id: <code>{}</code></small></p>").format(status.id)])


def _framed(parts: Sequence[Markup]) -> str:
    return FRAME.format(Markup().join(parts))
