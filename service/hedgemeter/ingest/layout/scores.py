"""The class scores in a table: probabilities, or logits and p-values that resemble them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from hedgemeter.class_names import in_natural_order
from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.data.probabilities import TOLERANCE, softmax, sums_to_one
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.cells import probabilities as cells
from hedgemeter.ingest.faults import BadCell, as_list, listed, quoted
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.class_columns import Family, between, readings
from hedgemeter.ingest.layout.evidence import HEAD, ColumnFacts, correlations
from hedgemeter.ingest.layout.features import SCORES
from hedgemeter.ingest.layout.roles import Layout
from hedgemeter.ingest.table import Column, Table
from hedgemeter.schemas.datasets import Notice

Kind = Literal["probability", "logit", "scores"]
Reader = Callable[[Table], Floats]


class ScoreColumns(NamedTuple):
    """A score for each class, or for the likeliest few."""

    columns: Sequence[str]
    kind: Kind
    family: Family | None = None
    """Set if there is a column for each class."""
    beside: Sequence[str] = ()
    """The columns that say which classes the scores are for, if others do."""


def set_aside(layout: Layout, scores: ScoreColumns) -> ScoreColumns:
    """Keep scores from being taken for a model or shown, whether or not they are used."""
    every = [*scores.columns, *scores.beside]
    layout.leave_out([name for name in every if name not in layout.roles], SCORES)
    return scores


def beside_ranks(layout: Layout, ranks: list[str]) -> ScoreColumns | None:
    """A ranking such as `top_1, score_1, top_2, score_2`, in which the scores fall."""
    if layout.is_chosen(ranks[0]) or layout.evidence[ranks[-1]].sizes != {1}:
        return None
    by_stem = defaultdict(list)
    for name, seen in layout.evidence.items():
        if seen.has_fractions and seen.numbers is not None and layout.roles.get(name) != "display":
            by_stem[names.without_rank(name)].append(name)
    for columns in [each for each in by_stem.values() if len(each) == len(ranks)]:
        table = np.column_stack([layout.evidence[name].column.numbers() for name in columns])
        if (np.diff(table) <= 0).all() and layout.roles.get(columns[0]) != "ignored":
            layout.patterns |= dict.fromkeys(columns, columns)
            return set_aside(layout, ScoreColumns(columns, "probability", beside=ranks))
    return None


def in_cells(layout: Layout) -> Iterator[ScoreColumns]:
    """The columns whose cells each hold a row's scores."""
    named = [layout.evidence[n] for n in [*layout.having("probability"), *layout.having("logit")]]
    lists = [s for s in [*layout.free(), *named] if s.has_lists or s.vectors]
    for seen in [seen for seen in lists if not layout.is_chosen(seen.name)]:
        name, (sizes, values) = seen.name, seen.vectors or (np.zeros(1, int), np.zeros(0))
        called = names.mentions_probability(name) or seen in named
        sums = np.bincount(np.repeat(np.arange(len(sizes)), sizes), values, len(sizes))
        summing = abs(sums - 1) <= TOLERANCE
        beside = [s.name for s in lists if _go_together(s, seen) and not layout.is_chosen(s.name)]
        # A set's size varies. A ranking is cut at one length, is of logarithms, or sums to 1.
        is_cut = min(sizes) == max(sizes) > 1 or (values < 0).any() or summing.all()
        is_set = names.mentions_set(beside[0] if beside else name) and max(sizes) < len(seen.known)
        is_ranking = bool(is_cut and not is_set)
        if seen.objects:
            found = bool(is_ranking and seen.known_share and set(values.tolist()) - {0, 1})
        else:
            likely = names.mentions_score(name) or names.mentions_model(name) or summing.all()
            found = bool(seen.vectors and seen.has_fractions and (likely or beside))
        if found or (seen.has_lists and called):
            beside = beside[:1] if is_ranking or seen in named else []
            is_listed = (seen.objects or beside) and (sums <= 1 + TOLERANCE).all()
            meant = called or summing.mean() >= 0.5 or is_listed
            kind: Kind = "probability" if meant else "scores"
            kind = "logit" if names.mentions_logits(name) else kind
            yield set_aside(layout, ScoreColumns([name], kind, beside=beside))


def _go_together(classes: ColumnFacts, scores: ColumnFacts) -> bool:
    """Whether a column lists the classes of another's scores: by falling score, or in one order."""
    if not scores.vectors or scores.objects or classes.objects or classes.known_share < 0.5:
        return False
    (sizes, values), heads = scores.vectors, [len(cell) for cell in classes.sets[:HEAD] if cell]
    is_falling = {*np.flatnonzero(np.diff(values) > 0) + 1} <= {*sizes.cumsum()}
    is_fixed = len(set(classes.sets)) == 1 and not names.mentions_model(classes.name)
    fits = heads == [*filter(None, sizes)] and not classes.is_mask
    return fits and (is_falling or is_fixed or len({*heads}) > 1)


def choose(layout: Layout, found: list[ScoreColumns]) -> None:
    """Use the scores that the caller has named, or else the only ones that are probabilities."""
    if named := layout.having("logit") or layout.having("probability"):
        _use(layout, _named(layout, named, found))
        return
    single = [set_aside(layout, each) for each in _single(layout)]
    if layout.hints.probabilities is not None:
        return
    is_alone = not (layout.models or layout.doubts or layout.questions)
    choices = [each for each in found if each.kind == "probability"]
    if not choices and is_alone:
        choices = [each for each in single if each.kind == "probability"] or [*found, *single][:1]
    if len(options := [layout.naming(each.columns) for each in choices]) > 1:
        problem = f"There are several sets of probabilities, {listed(options)}, and only one"
        fix = f"model's can be used. Choose one (`probabilities={options[0]}`)."
        raise InvalidInput(f"{problem} {fix}", "probabilities")
    if choices:
        _use(layout, choices[0])
    elif len(spare := [*_spare(layout, found, single)]) == 1:
        with suppress(InvalidInput):  # The upload can go on without these scores.
            _use(layout, spare[0])


def _spare(
    layout: Layout, found: list[ScoreColumns], single: list[ScoreColumns]
) -> Iterator[ScoreColumns]:
    """Scores to use unasked: logits, and those behind a file's only model, which has no rival."""
    yield from (each for each in found if each.kind == "logit")
    if len(layout.models) == 1:
        seen = layout.evidence[layout.models[0].columns[0]]
        if seen.objects and seen.sizes == {1} and ((seen.values > 0) & (seen.values < 1)).any():
            yield ScoreColumns([seen.name], "probability")
        for each in single if seen.sizes == {1} else ():
            rising = np.argsort(layout.evidence[each.columns[0]].column.numbers())
            if np.count_nonzero(np.diff(seen.column.distinct()[1][rising])) == 1:
                yield each


def _single(layout: Layout) -> Iterator[ScoreColumns]:
    """Columns that may hold the score of one of two classes."""
    for seen in layout.free() if len(layout.sample.known) == 2 else ():
        name, values = seen.name, seen.values
        hinted = names.mentions_score(name) or names.is_prediction(name) or "oof" in name.lower()
        hinted &= "true" in seen.known or "true" not in names.words(name)
        # A confidence in the predicted class is never below a half.
        if hinted and seen.numbers is not None and seen.has_fractions and values.min() < 0.5:
            if names.mentions_logits(name):
                yield ScoreColumns([name], "logit")
            elif values.min() >= 0 and values.max() <= 1 + TOLERANCE:
                yield ScoreColumns(
                    [name], "scores" if names.mentions_p_values(name) else "probability"
                )
            elif not layout.models:
                yield ScoreColumns([name], "scores")


def _named(layout: Layout, columns: list[str], found: list[ScoreColumns]) -> ScoreColumns:
    """The scores in the columns that the caller has named."""
    kind: Kind = "logit" if layout.hints.logits else "probability"
    known, seen = layout.sample.known, layout.evidence[columns[0]]
    patterns = layout.hints.logits or layout.hints.probabilities or ()
    layout.patterns |= dict.fromkeys(columns if columns[1:] else (), patterns)
    if same := [each for each in found if each.columns == columns]:
        return same[0]._replace(kind=kind)
    if len(columns) == 1:
        if seen.numbers is None or (len(known) == 2 and (seen.values < 0.5).any()):
            return ScoreColumns(columns, kind)
        # It is a confidence, most likely in the model that stands nearest before it.
        order = list(layout.evidence)
        tops = [name for name in layout.having("model") if layout.evidence[name].sizes == {1}]
        tops.sort(key=lambda name: (order.index(seen.name) - order.index(name)) % len(order))
        return ScoreColumns(columns, kind, beside=tops[:1] if kind == "probability" else ())
    given = (
        between(*affixes, columns, known) for affixes in (patterns[0].partition("*")[::2], ("", ""))
    )
    families = chain(readings(columns, known), given)
    family = next(each for each in families if len(each.classes) == len(columns))
    if len(known) == 2 and known.isdisjoint(family.classes.values()) and not family.is_numbered:
        problem = f"{listed(columns)} name no class, so each may be one model's probability of a"
        fix = f"class. Only one model's can be used: choose it (`probabilities={columns[0]}`)."
        raise InvalidInput(f"{problem} {fix}", "probabilities")
    return ScoreColumns(columns, kind, family)


def _use(layout: Layout, scores: ScoreColumns) -> None:
    """Make the reader of checked probabilities. The sample shows which scale the scores are on."""
    columns = scores.columns
    values = np.concatenate([layout.evidence[name].values for name in columns])
    if scores.kind == "scores" and names.mentions_p_values(columns[0]):
        fix = "Send the sets at your significance level instead: `p_values > 0.1` is a mask."
        raise InvalidInput(f"{listed(columns)} are conformal p-values. {fix}", columns[0])
    if scores.kind == "logit" and len(values) >= 20 and ((values >= 0) & (values <= 1)).all():
        problem = "lie between 0 and 1, so they are probabilities or p-values, not logits"
        raise InvalidInput(f"The values of {listed(columns)} {problem}.", "logits")
    are_logs = scores.kind == "logit" or 20 * (values < -TOLERANCE).sum() > len(values)
    read = _reader(layout, scores, -np.inf if are_logs else 0.0)
    lists_classes = bool(scores.beside or layout.evidence[columns[0]].objects)
    convert: Callable[[Floats], Floats] = softmax if scores.kind == "logit" else np.asarray
    is_cut, advice = False, " Or do without these columns (`probabilities=`)."
    with suppress(BadCell):  # The fault is reported later, when the whole file is read.
        layout.classes.indices(Column(sorted(layout.sample.known) if lists_classes else []))
        sample = read(layout.sample.table)
        table = np.exp(sample.clip(max=1)) if are_logs else sample
        short, leaves_out = ~sums_to_one(table), (table == 0).any(axis=1).mean() >= 0.5
        is_cut = leaves_out and (lists_classes or short.mean() > 0.1)
        fits = are_logs and (table.sum(axis=1) <= 1 + TOLERANCE).all()
        if fits and (is_cut or lists_classes or not short.any()):
            convert = cells.from_logarithms if is_cut else softmax
        _note_sample(layout, cells.checked(convert(sample), is_cut), columns if is_cut else ())
    if are_logs and convert is np.asarray:
        advice = f" If they are logits, mark them so (`logits={layout.naming(columns)}`)."
    layout.probabilities = lambda table: cells.checked(convert(read(table)), is_cut, advice)
    used = [name for name in (*columns, *scores.beside) if layout.roles[name] != "model"]
    layout.assign(used, "probability" if convert is np.asarray else "logit")


def _note_sample(layout: Layout, chances: Floats, truncated: Sequence[str]) -> None:
    layout.chances, classes = chances, layout.classes.names
    ties = 1e-9 * (np.array(layout.sample.labels)[:, None] == classes)
    layout.predicted["probabilities"] = [(classes[at],) for at in (chances + ties).argmax(axis=1)]
    if truncated and (rest := 1 - chances.sum(axis=1).mean()) > TOLERANCE:
        message = f"{listed(truncated)} gives only the likeliest classes. On average {rest:.0%}"
        rule = "of a row's probability is unassigned, and the other classes share it."
        layout.notices.append(Notice("truncated", f"{message} {rule}"))


def _reader(layout: Layout, scores: ScoreColumns, missing: float) -> Reader:
    """What reads the scores into a column for each class. A class left out gets `missing`."""
    columns, beside, classes = scores.columns, scores.beside, layout.classes
    seen = layout.evidence[name := columns[0]]
    if scores.family:
        indices = scores.family.indices(classes, seen.known, complete=True)
        return lambda t: classes.placed(cells.from_columns(t, columns, missing), indices, missing)
    if beside and seen.vectors:
        return lambda table: cells.from_two_lists(table[beside[0]], table[name], classes, missing)
    if beside:
        return lambda t: cells.from_two_lists(t.zipped(beside), t.zipped(columns), classes, missing)
    if seen.objects or (seen.has_lists and not seen.vectors):
        return lambda table: cells.from_objects(table[name], classes, missing)
    if seen.vectors:
        indices = classes.by_position(name, int(seen.vectors[0][0]), seen.known)
        return lambda t: classes.placed(cells.from_lists(t[name], len(indices)), indices, missing)
    # Logits of -z/2 and z/2 give the sigmoid of z.
    slopes, offsets = ([-0.5, 0.5], [0, 0]) if scores.kind == "logit" else ([-1, 1], [1, 0])
    indices = classes.add(_two_classes(seen, classes.declared), name, complete=True)
    return lambda t: classes.placed(
        cells.from_columns(t, columns) * slopes + offsets, indices, missing
    )


def _two_classes(seen: ColumnFacts, declared: Sequence[str] | None) -> list[str]:
    """The classes, ending with the one whose score a single column holds."""
    pair = list(declared or in_natural_order(seen.known))
    if len(pair) != 2:
        problem = "has one number a row, which needs two classes or a predicted class beside it"
        raise InvalidInput(f"{quoted(seen.name)} {problem}.", "probabilities")
    for family in readings([seen.name], set(pair)):
        if family.classes[seen.name] in pair:
            return sorted(pair, key=family.classes[seen.name].__eq__)
    is_second = np.array([label == pair[1] for label in seen.sample.labels], dtype=float)
    if not declared and correlations(seen.column.numbers(), is_second) <= 0:
        problem = f"does not say which class it is for, and does not rise with {quoted(pair[1])}"
        fix = f"List both classes, with that one last (`classes={as_list(pair[::-1])}`)."
        raise InvalidInput(f"{quoted(seen.name)} {problem}. {fix}", "classes")
    return pair
