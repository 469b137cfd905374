"""The models in a table: each is one column of classes, sets or masks, or is spread over many."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from hedgemeter.class_names import in_natural_order, is_number
from hedgemeter.elicitation.data.predictions import Sets
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest.cells import sets
from hedgemeter.ingest.cells.classes import ClassIndex
from hedgemeter.ingest.faults import BadCell, listed, located, quoted
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.class_columns import Family
from hedgemeter.ingest.layout.evidence import ColumnFacts
from hedgemeter.ingest.layout.features import follows_from_sets
from hedgemeter.ingest.layout.roles import OPEN, Layout, ModelReader
from hedgemeter.ingest.table import Table
from hedgemeter.masks import FLAGS
from hedgemeter.schemas.datasets import Notice

FEW_ROWS, ENOUGH_ROWS = 10, 30
LEAST_SKILL = 0.2
"""Cohen's kappa below which a column of numbers is a feature. Fewer rows need more."""
DASH = re.compile(r"\w ?[-\u2013]")
ANSWERS = {"true", "false", "yes", "no"}


def find(layout: Layout) -> list[ColumnFacts]:
    """Take the columns that are surely models, and return those that may be."""
    doubtful = []
    # Sure models go first, so that a column such as a set's size is seen to follow from one.
    for seen in sorted(layout.free(), key=_sureness, reverse=True):
        if layout.is_chosen(seen.name):
            verdict: bool | None = not (seen.has_fractions and names.mentions_score(seen.name))
        elif (verdict := _is_model(seen)) is not False and follows_from_sets(layout, seen):
            continue
        if verdict:
            _add(layout, [seen.name], partial(_of_column, layout, seen))
        elif verdict is None:
            doubtful.append(seen)
    return doubtful


def settle(layout: Layout, doubtful: list[ColumnFacts]) -> None:
    """Decide on columns of single classes, which a feature such as an earlier diagnosis has too."""
    doubtful = [seen for seen in doubtful if not follows_from_sets(layout, seen)]
    sure = list(layout.predicted.values())
    has_features = any(not (seen in doubtful or seen.is_blank) for seen in layout.free())
    # A file that has nothing but classes, none of them called a prediction, is a table of models.
    is_mixed = sure and (has_features or any(map(names.is_prediction, layout.predicted)))
    for seen in doubtful:
        make = partial(_of_column, layout, seen)
        may_be_truth = names.mentions_label(seen.name) and names.words(seen.name) != "label"
        is_tied = any(_is_within(seen, cells) for cells in sure) and not may_be_truth
        if is_tied or layout.hints.models is not None:
            _add(layout, [seen.name], make)
        elif is_mixed or may_be_truth or layout.chosen is not None:
            ask(layout, [seen.name], "holds classes, and may be a model or a feature")
        else:
            _add(layout, [seen.name], make)
            fix = f"If it is a feature, have it shown instead (`display={seen.name}`)."
            message = f"{quoted(seen.name)} holds classes, so it is taken for a model. {fix}"
            layout.notices.append(Notice("taken_for_a_model", message, seen.name))
    for columns, problem in layout.questions:
        every = layout.naming([*layout.having("model"), *columns])
        fix = f"Make it a model (`models={every}`) or show it (`display={layout.naming(columns)}`)."
        others = [other[0] for other, _ in layout.questions if other != columns]
        fix += f" Decide on {listed(others)} too." if others else ""
        layout.doubts.append(InvalidInput(f"{listed(columns)} {problem}. {fix}", "models"))


def ask(layout: Layout, columns: list[str], problem: str) -> None:
    """Leave columns for the caller to decide on, unless the caller has named every model."""
    layout.assign(columns, OPEN if layout.chosen is None else "display")
    if layout.chosen is None:
        layout.questions.append((columns, problem))


def _sureness(seen: ColumnFacts) -> tuple[float, ...]:
    return seen.has_lists, names.is_prediction(seen.name), seen.known_share, seen.coverage


def _is_model(seen: ColumnFacts) -> bool | None:
    """Whether a column is a model. None if it holds classes, but might be a feature."""
    name, items, share, most = seen.name, seen.items, seen.known_share, 2 * len(seen.known) + 10
    named = names.mentions_model(name) and not names.mentions_score(name)
    if not items or name == "display":
        return not (items or seen.has_fractions or seen.vectors) and (seen.has_lists or named)
    # A named prediction is a model even with other classes than the labels: the checks report it.
    if len(items) <= most and (names.is_prediction(name) or (named and seen.has_lists)):
        return not seen.objects or bool(seen.vectors or share)
    if seen.is_mask:
        return len(set(seen.sets)) > 1 and max(seen.sizes) <= most
    if names.is_text(name) or sum(len(cell) > len(set(cell)) + 1 for cell in seen.sets) > 1:
        return False
    if seen.has_lists or (max(seen.sizes) > 1 and share >= 0.5):
        indices = all(item.isdecimal() and int(item) <= len(seen.known) for item in items)
        # A small sample lacks many classes, so any known class is evidence enough.
        is_small = len(seen.sets) < ENOUGH_ROWS
        if indices or max(share, seen.coverage) >= 0.5 or (share and is_small):
            return True
        return None if (share or len(seen.sets) < FEW_ROWS) and len(items) <= most else False
    if seen.coverage == 1:
        return True  # Unless a later row differs, the checks report it as a copy of the label.
    # Counts, folds and coded features look like numbered classes, so these need more proof.
    if 2 * sum(n for i, n in items.items() if is_number(i) or i.lower() in ANSWERS) > items.total():
        labels = seen.sample.labels
        by_chance = sum(items[label] for label in labels) / len(labels) ** 2
        least = LEAST_SKILL if len(labels) >= ENOUGH_ROWS else 0.5
        if seen.coverage - by_chance <= least * (1 - by_chance):
            return None if named and share >= 0.5 else False
    return (named or None) if share >= 0.1 else False


def _is_within(seen: ColumnFacts, cells: list[tuple[str, ...]]) -> bool:
    """Whether a column's class is in every set of a model that does not just list them all."""
    pairs = [({*own}, {*cell}) for own, cell in zip(seen.sets, cells, strict=True) if cell]
    narrow = sum(len(cell) < len(seen.known) for _, cell in pairs)
    return 2 * narrow >= len(cells) and all(own <= cell for own, cell in pairs)


def _add(layout: Layout, columns: Sequence[str], make: Callable[[ClassIndex], ModelReader]) -> None:
    """Take a model, unless the caller has chosen others. It is never displayed either way."""
    layout.assign(columns, OPEN)
    # Faults are reported later, with their row, when the whole file is read.
    with suppress(InvalidInput, BadCell):
        model = make(scratch := ClassIndex(layout.classes.declared, layout.sample.known))
        for name, found in zip(model.names, model.read(layout.sample.table), strict=True):
            members = map(scratch.names.__getitem__, found.members.tolist())
            layout.predicted[name] = [tuple(islice(members, size)) for size in found.sizes]
    if layout.chosen is not None and not any(map(layout.is_chosen, columns)):
        layout.leave_out(columns, "Other models were chosen (`models`), and no model is shown.")
        return
    with layout.deferring():
        layout.models.append(make(layout.classes))
        layout.assign(columns, "model")


def _of_column(layout: Layout, seen: ColumnFacts, classes: ClassIndex) -> ModelReader:
    column, declared = seen.name, names.declared_model(seen.name)
    if column.startswith("masks.") or (seen.is_mask and not declared):
        return _of_masks(seen, layout.hints.levels or layout.sample.table.levels, classes)
    if seen.has_fractions:
        fix = "If they are class scores, send them as such (`probabilities`)."
        raise InvalidInput(f"{quoted(column)} holds fractions, not classes. {fix}", column)
    if seen.is_mask is None and not layout.is_chosen(column):
        problem = f"In {quoted(column)}, [0, 1] may be a set of two classes or a mask. For sets,"
        fix = f"make it a model (`models`). For masks, rename it {quoted('masks.' + column)}."
        raise InvalidInput(f"{problem} {fix}", "models")
    is_ranking = seen.sizes == {len(seen.known)} and len(set(seen.sets)) > 2
    if is_ranking and not (layout.is_chosen(column) or names.mentions_model(column)):
        problem = f"{quoted(column)} is a ranking of every class, not a set."
        raise InvalidInput(f"{problem} Keep the first few, or add a list of scores.", column)
    order = _order_of_range(seen, layout.is_chosen(column))
    read = partial(sets.read_ranges, order=order) if order else sets.read_sets
    return ModelReader([declared or column], [column], lambda table: [read(table[column], classes)])


def _order_of_range(seen: ColumnFacts, chosen: bool) -> Sequence[str]:
    """The classes in order, if a cell such as `[2, 4]` or `2-4` gives the two ends of its set."""
    named, every = names.mentions_range(seen.name), {*seen.known, *seen.items}
    has_dashes = any(type(cell) is str and DASH.search(cell) for cell in seen.head)
    are_pairs = max(seen.sizes) == 2 and (named or has_dashes or 1 not in seen.sizes)
    if not are_pairs or seen.objects or len(every) < 3:
        return ()
    order = in_natural_order(every) if all(map(is_number, every)) else seen.sample.order
    if named and not order:
        fix = "List every class, from the lowest to the highest (`classes`)."
        raise InvalidInput(f"{quoted(seen.name)} seems to hold ranges. {fix}", "classes")
    places = {name: at for at, name in enumerate(order)}
    rows = [(*c, y) for c, y in zip(seen.sets, seen.sample.labels, strict=True) if len(c) == 2]
    low, high, true = np.array([[places.get(name, -1) for name in row] for row in rows]).T
    if not all(map(places.__contains__, seen.items)) or (low > high).any():
        return ()
    if (named and (high - low > 1).any()) or (low == high).mean() > 0.05:
        return order
    # A class inside a range is about as likely as an end. One between a pair is far less so.
    inside = ((low < true) & (true < high)).sum() / max((high - low - 1).sum(), 1)
    if inside > ((true == low) | (true == high)).mean() / 4 and not chosen:
        problem = f"{quoted(seen.name)} has two classes in order, which may be the ends of a range."
        fix = "If so, put 'range' in its name. If they are pairs, make it a model (`models`)."
        raise InvalidInput(f"{problem} {fix}", "models")
    return ()


def _of_masks(seen: ColumnFacts, levels: Sequence[float], classes: ClassIndex) -> ModelReader:
    with located(name := seen.name, 1):
        first = sets.numbers_in(seen.column.first())
    indices = classes.by_position(name, len(first), seen.known)
    depth = len(first[0]) if first and isinstance(first[0], list) else 0
    if depth > 1 and depth != len(levels):
        problem = f"{quoted(name)} has {depth} levels on its last axis, not {len(levels)}."
        raise InvalidInput(f"{problem} Give every confidence level (`levels=0.9,0.95`).", "levels")
    levels = levels if len(levels) == max(depth, 1) else ()
    model, ends = names.declared_model(name) or name, [f"_{x * 100:g}" for x in levels if depth]
    titles = [model + end for end in ends if depth > 1 or not model.endswith(end)] or [model]
    read = partial(sets.read_masks, indices=indices, levels=depth)
    return ModelReader(titles, [name], lambda table: read(table[name]), True, levels)


def add_flags(layout: Layout, family: Family) -> None:
    """Take a mask that has a column for each class."""
    columns, known = list(family.classes), layout.sample.known

    def make(classes: ClassIndex) -> ModelReader:
        indices = family.indices(classes, known, complete=False)
        ends = {family.classes[columns[0]], family.classes[columns[-1]]} - known
        if ends and not (family.affix or classes.declared or min(ends).isdecimal()):
            problem = f"{quoted(min(ends))} stands beside a mask, and may be a class or a feature."
            raise InvalidInput(f"{problem} List every class (`classes`).", "classes")

        def read(table: Table) -> list[Sets]:
            return [sets.from_flags(np.column_stack([table[c].flags() for c in columns]), indices)]

        return ModelReader([family.title], columns, read, is_mask=True)

    _add(layout, columns, make)


def add_ranks(layout: Layout, columns: Sequence[str]) -> None:
    title = columns[0] if names.is_index(columns[1]) else names.without_rank(columns[0]) or "sets"

    def make(classes: ClassIndex) -> ModelReader:
        return ModelReader([title], columns, lambda t: [sets.read_ranked(t, columns, classes)])

    _add(layout, columns, make)


def find_ranks(layout: Layout) -> Iterator[list[str]]:
    """Numbered columns with the places of one set. Unlike models, they never agree in a row."""
    by_stem, stem = defaultdict(list), ""
    for seen in layout.free():
        stem = stem if names.is_index(seen.name) else names.without_rank(seen.name)
        if not (seen.has_lists or names.declared_model(seen.name)):
            by_stem[stem, layout.is_chosen(seen.name)].append(seen)
    for (stem, _), ranks in by_stem.items():
        ranks.sort(key=lambda seen: int("0" + "".join(filter(str.isdecimal, seen.name))))
        if len(ranks) < 2 or ranks[0].known_share < 0.5:
            continue
        if ranks[1].is_blank and max(ranks[0].sizes) > 1:
            continue  # Whole sets, and then a trailing separator.
        rows = layout.sample.table.zipped([seen.name for seen in ranks]).cells
        kept = [[c for c in row if not sets.is_padding(c, ranks[0].known)] for row in rows]
        if all(r[: len({*map(str, k)})] == k for r, k in zip(rows, kept, strict=True)):
            are_flags = all(FLAGS.issuperset(seen.items) for seen in ranks)
            sure = len(rows) >= FEW_ROWS or names.mentions_set(stem) or stem == "top"
            if min(map(len, kept)) < len(ranks) or (sure and not are_flags):
                yield [seen.name for seen in ranks]
