"""The steps that give each column its role: first the caller's hints, and then the values."""

from collections.abc import Callable, Iterable, Sequence

from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import faults, limits
from hedgemeter.ingest.cells.classes import name_if_class, name_in
from hedgemeter.ingest.faults import listed, quoted
from hedgemeter.ingest.layout import class_columns, features, models, names, scores
from hedgemeter.ingest.layout.evidence import ColumnFacts
from hedgemeter.ingest.layout.roles import Layout
from hedgemeter.ingest.layout.sample import SampleRows, find_labels, is_twin
from hedgemeter.ingest.table import Table

COPY = "A copy of the label is no model."


def plan(layout: Layout, table: Table, whole_file: Callable[[], Iterable[Table]] | None) -> None:
    """Fill in a layout from a file's first table. `whole_file` reads it again, if it has more."""
    _follow_hints(layout, table)
    sample = _take_sample(layout, table)
    layout.sample = sample.across(whole_file()) if whole_file and sample.is_sorted() else sample
    layout.classes.known = layout.sample.known
    layout.evidence = {name: ColumnFacts(name, layout.sample) for name in table.columns}
    _find_id(layout, table)
    for seen in map(layout.evidence.__getitem__, _unclaimed(layout, table)):
        if features.has_weights(seen):
            layout.leave_out([seen.name], features.WEIGHTS)
        elif is_twin(layout.sample.table, seen.name, layout.label):
            layout.leave_out([seen.name], COPY)
            # This is the label again, under other names.
            layout.assign([seen.name] if seen.coverage < 1 else [], "display")
    found = [*_find_ranks(layout), *_find_class_columns(layout), *scores.in_cells(layout)]
    doubtful = models.find(layout)
    with layout.deferring():
        scores.choose(layout, found)
    models.settle(layout, doubtful)
    features.find(layout)
    with layout.deferring():
        _check_models(layout)


def _unclaimed(layout: Layout, table: Table) -> list[str]:
    return [n for n in table.columns if n not in layout.roles and not layout.is_chosen(n)]


def _follow_hints(layout: Layout, table: Table) -> None:
    """What the caller names is set aside first, so that no guess can take it."""
    hints = layout.hints

    def take(parameter: str, patterns: Sequence[str] | None) -> list[str]:
        return names.select(parameter, patterns or (), _unclaimed(layout, table))

    for role, name in (("label", hints.label), ("id", hints.id)):
        layout.assign(take(role, [name] if name else [])[:1], role)
    layout.chosen = None if hints.models is None else take("models", hints.models)
    layout.assign(take("logits", hints.logits), "logit")
    layout.assign([] if hints.logits else take("probabilities", hints.probabilities), "probability")
    layout.assign(take("display", hints.display), "display")
    layout.assign(take("ignore", hints.ignore), "ignored")
    if hints.models is None:
        layout.chosen = list(filter(names.declared_model, _unclaimed(layout, table))) or None


def _take_sample(layout: Layout, table: Table) -> SampleRows:
    rows, unclaimed = table.thinned(), _unclaimed(layout, table)
    labels = layout.having("label") or find_labels(rows, unclaimed)
    samples = [SampleRows(rows, n, table[n].distinct()[0], layout.classes.names) for n in labels]
    others = [name for name in table.columns if name not in labels and labels[1:]]
    # The label may be there twice, as names and as numbers. Take the one that the models use.
    sample = max(samples, key=lambda s: sum(ColumnFacts(name, s).coverage for name in others))
    layout.label, layout.roles[sample.label] = sample.label, "label"
    with faults.located(sample.label, 1):
        name_in(table[sample.label].first())
    return sample


def _find_id(layout: Layout, table: Table) -> None:
    free = _unclaimed(layout, table)
    named = [*filter(names.may_be_id, free), *filter(names.is_index, free)]
    unique = [n for n in named if len({*map(name_if_class, table[n].cells)} - {None}) == table.size]
    layout.leave_out([*filter(names.is_index, unique)], "An index is used only as the id.")
    if layout.hints.id is None:
        layout.assign([*filter(names.is_id, free), *unique][:1], "id")


def _find_ranks(layout: Layout) -> Iterable[scores.ScoreColumns]:
    """Take the sets that have a column for each place. With a score for each, they are scores."""
    for columns in models.find_ranks(layout):
        layout.patterns |= dict.fromkeys(columns, columns)
        if ranking := scores.beside_ranks(layout, columns):
            yield ranking
        else:
            models.add_ranks(layout, columns)


def _find_class_columns(layout: Layout) -> Iterable[scores.ScoreColumns]:
    """Take the masks that have a column for each class, and give the scores that do."""
    for family, kind in class_columns.find(layout):
        columns, glob = list(family.classes), f"{family.prefix}*{family.suffix}"
        is_exact = names.matching(glob, layout.evidence) == columns
        layout.patterns |= dict.fromkeys(columns, [glob] if is_exact else columns)
        if kind == "mask":
            models.add_flags(layout, family)
        elif kind == "mask or features":
            models.ask(layout, columns, "may be a flag for each class of a set, or features")
        elif kind == "label":
            layout.leave_out(columns, COPY)
        elif kind != "features":
            yield scores.set_aside(layout, scores.ScoreColumns(columns, kind, family))


def _check_models(layout: Layout) -> None:
    order = [*(layout.chosen or ()), *layout.evidence]
    layout.models.sort(key=lambda model: order.index(model.columns[0]))
    found = [name for model in layout.models for name in model.names]
    if len(found) > limits.MAX_MODELS:
        raise faults.too_many("models", limits.MAX_MODELS, "Choose some (`models`).", "models")
    for name in found:
        if found.count(name) > 1:
            raise InvalidInput(f"Two models are named {quoted(name)}. Rename one.", "models")
    if not found and not layout.probabilities:
        problem = f"There are no predictions or probabilities in {listed(layout.evidence)}."
        rule = "A model's cells are classes or sets of classes, spelled as the labels are."
        fix = "Add one, or say which columns hold a model (`models`) or scores (`probabilities`)."
        raise InvalidInput(f"{problem} {rule} {fix}", "predictions")
