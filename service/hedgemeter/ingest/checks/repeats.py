"""A check for long tables, which have several rows for each instance and must not be pooled."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from hedgemeter.elicitation.data.predictions import Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import listed, quoted
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.layout.roles import OPEN, Layout
from hedgemeter.ingest.table import Column, Table

MOST_SUSPECTS, ENOUGH_REPEATS, COMPARED = 4, 20, slice(500)
METHOD = r"methods?|^models?( name| id)?$|algo\w*|classifier|estimator|variable|candidate"
LEVEL = "alpha|eps|epsilon|significance|confidence|^level$|conf level"
INSTANCE = "^ids?|instance|sample|example|row|item|index|idx|obs|unnamed"
is_method, is_instance = names.has(METHOD, LEVEL), names.has(INSTANCE)


class Repeats:
    """Checks the first rows, and checks again when a column that was constant changes."""

    def __init__(self, layout: Layout, first: Table) -> None:
        self._layout, self._start, label = layout, first.rows(COMPARED), layout.label
        plain = [s for n, s in layout.evidence.items() if n not in layout.patterns and n != label]
        counts = {seen.name: len(seen.column.distinct()[0]) for seen in plain if not seen.has_lists}
        most = max(limits.MAX_MODELS, len(layout.evidence[layout.label].known))
        keys = [n for n in counts if counts[n] > 1 and not self._holds_classes(n)]
        self._keys = sorted(keys, key=is_instance, reverse=True)[:MOST_SUSPECTS]
        """The columns that may say which instance a row is about."""
        few = [name for name in counts if counts[name] <= min(most, first.size / 2)]
        few.sort(key=lambda name: (layout.roles.get(name) == "model") - is_method(name))
        self._few = few[:MOST_SUSPECTS]
        """The columns of few values, such as a method, that may tell an instance's rows apart."""
        self._constant = [name for name in self._few if len(first[name].distinct()[0]) == 1]
        self._check(first)

    def note(self, table: Table) -> None:
        for name in list(self._constant):
            cells, value = table[name].cells, self._start[name].first()
            if cells.count(value) < table.size:
                at = next(at for at, cell in enumerate(cells) if cell != value)
                start, later = self._start, table.rows(slice(at, None)).rows(COMPARED)
                both = {n: Column([*start[n].cells, *later[n].cells]) for n in start.columns}
                self._check(Table(both, start.size + later.size))
                if later.size >= ENOUGH_REPEATS:
                    self._constant.remove(name)

    def _holds_classes(self, name: str) -> bool:
        seen = self._layout.evidence[name]
        return self._layout.roles[name] in ("model", OPEN) or seen.has_every_class

    def _check(self, table: Table) -> None:
        few, labels = self._few, table[self._layout.label].distinct()[1]
        models = [name for name in few if self._holds_classes(name)]
        keys = [key for key in self._keys if few or is_instance(key)]
        codes = {name: table[name].distinct()[1] for name in [*keys, *few]}
        keys = [key for key in keys if codes[key].max() > labels.max()]
        suspects = [(k, codes[k], [*combinations(few, 1), *combinations(few, 2)]) for k in keys]
        for name in [n for n in few if n not in models or is_method(n)]:
            suspects += [("", each, [(name,)]) for each in _by_position(name, codes[name], labels)]
        for key, instances, choices in suspects:
            earlier = np.unique(instances, return_index=True)[1][instances]
            often = table.size - instances.max() > min(ENOUGH_REPEATS, max(table.size / 4, 2))
            repeated = often and (labels == labels[earlier]).all()
            for by in choices if repeated else ():
                cells = np.column_stack([instances, *(codes[name] for name in by)])
                if key not in by and len(np.unique(cells, axis=0)) == table.size:
                    self._judge(table, key, by, earlier.tolist())
            if repeated and is_instance(key) and labels.any():
                columns = {**table.columns, "copy": Column(_places(instances).tolist())}
                self._judge(Table(columns, table.size), key, ["copy"], earlier.tolist())

    def _judge(self, table: Table, key: str, by: Sequence[str], earlier: list[int]) -> None:
        """Refuse repeated rows, unless their features differ, as one patient's visits do."""
        roles, hints, label = self._layout.roles, self._layout.hints, self._layout.label
        cells = {name: list(table[name].cells) for name in table.columns if name not in by}
        varying = [name for name in cells if cells[name] != [cells[name][at] for at in earlier]]
        settling = key if key and (by[0] == "copy" or self._holds_classes(by[0])) else by[0]
        is_plain = any(map(is_method, by)) and settling != key
        shown = [name for name in varying if roles.get(name) == "display"]
        has_features = any(table[n].distinct()[1].max() > 1 for n in shown) and not is_instance(key)
        harmless = by == ["copy"] and "model" not in map(roles.get, varying)
        if not is_plain and (has_features or harmless or settling in hints.display + hints.ignore):
            return
        index = [key or "row", *(name for name in cells if name not in (key, *varying))][:20]
        values = [name for name in varying if roles.get(name) != "id"] or varying
        counted = f"copy=df.groupby({key!r})" if key else f"row=df.groupby({[by[0], label]})"
        start = "df" if key and by != ["copy"] else f"df.assign({counted}.cumcount())"
        recipe = f"df = {start}.pivot(index={index}, columns={list(by)}, values={values[:20]}); "
        recipe += "df.columns = ['_'.join(map(str, c)) for c in df.columns]; df = df.reset_index()"
        kinds, codes = table[by[0]].distinct()
        # With a row for each class, no instance lacks one. With a row for each member, most do.
        has_gaps = len(kinds) < _runs(codes) <= len(kinds) * (len(set(earlier)) - 1)
        if settling == key and start == "df" and has_gaps:
            recipe = f"df = df.groupby({index})[{by[0]!r}].agg(list).reset_index()"
        problem = f"This is a long table: each instance is repeated, once for each {listed(by)}."
        fix = f"Give each one row{'' if key else ', by an id or in the order made'}: `{recipe}`."
        if not is_plain:
            fix += f" If they differ, have {quoted(settling)} shown (`display={settling}`)."
        raise InvalidInput(f"{problem} {fix}", by[0])


def _by_position(name: str, methods: Ints, labels: Ints) -> Iterator[Ints]:
    """Ways to number the instances of a table that has no key, if this column holds its methods."""
    # The n-th row of each method is the same instance, and so has the same label. Sorted or cyclic
    # labels would pass that test by accident. With those, the column must be named like a method,
    # and its values must come in blocks or take turns.
    places, own = _places(methods), labels[methods == 0]
    cyclic = any((own[by:] == own[:-by]).all() for by in range(1, 25)[: len(own) // 2])
    mixed = _runs(own) > max(labels.max() + 1, 8) and not cyclic
    regular = any(_runs(each) == each.max() + 1 for each in (methods, places))
    if (mixed or (regular and is_method(name))) and "fold" not in name:
        yield places
    # Even in shuffled rows, each method has each label equally often.
    places = _places(methods * len(labels) + labels) * len(labels) + labels
    _, places, counts = np.unique(places, return_inverse=True, return_counts=True)
    if is_method(name) and counts.min() > methods.max():
        yield places


def _runs(codes: Ints) -> int:
    return 1 + int(np.count_nonzero(np.diff(codes)))


def _places(codes: Ints) -> Ints:
    """How many earlier rows have the same code."""
    order = np.argsort(codes, kind="stable")
    return (np.arange(len(codes)) - np.searchsorted(codes[order], codes[order]))[np.argsort(order)]
