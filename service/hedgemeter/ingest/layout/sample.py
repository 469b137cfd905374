"""The rows from which the columns' roles are decided, and the column of their labels."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import eq
from typing import Any

from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import limits
from hedgemeter.ingest.cells.classes import loosely, name_if_class
from hedgemeter.ingest.faults import listed
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.table import Column, Table


class SampleRows:
    """Some rows. `known` has the classes of all rows seen, and `order` those that were declared."""

    def __init__(self, rows: Table, label: str, known: Iterable[Any], order: Sequence[str]) -> None:
        self.table, self.label, self.order = rows, label, order
        self.labels = [name_if_class(cell) or "" for cell in rows[label].cells]
        self.known = {name for name in map(name_if_class, [*known, *order]) if name is not None}
        self.loose = set(map(loosely, self.known))

    def is_sorted(self) -> bool:
        """Whether the rows come in runs of one label, or of one prediction of it."""
        for column in self.table.columns.values():
            if name_if_class(column.first()) in self.known:
                cells = list(map(name_if_class, column.cells))
                in_runs = len(list(groupby(cells))) == len(set(cells))
                if in_runs and 2 * sum(map(eq, cells, self.labels)) >= len(cells):
                    return True
        return False

    def across(self, tables: Iterable[Table]) -> "SampleRows":
        """A sample of about this size from the whole of a file."""
        kept: dict[str, list[Any]] = {name: [] for name in self.table.columns}
        known, seen, step = set(self.known), 0, 1
        for table in tables:
            if len(known) > limits.MAX_CLASSES or seen > limits.MAX_ROWS:
                break
            known.update(name_if_class(cell) or "" for cell in table[self.label].distinct()[0])
            while (seen + table.size) // step > 2 * self.table.size:
                kept, step = {name: cells[::2] for name, cells in kept.items()}, 2 * step
            for name, cells in kept.items():
                cells += table[name][-seen % step :: step].cells
            seen += table.size
        columns = {name: Column(cells) for name, cells in kept.items()}
        rows = replace(self.table, columns=columns, size=len(kept[self.label]))
        return SampleRows(rows, self.label, known, self.order)


def find_labels(table: Table, columns: Collection[str]) -> list[str]:
    """The column of true classes, and then any copies of it."""
    found = [name for name in columns if names.is_label(name)]
    if not (found := found or [name for name in columns if names.may_be_label(name)]):
        problem = f"The label is missing: none of {listed(columns)} is named like the true class."
        raise InvalidInput(f"{problem} Say which column holds it (`label`).", "label")
    found = [name for name in found if not str(table[name].first()).startswith("[")] or found
    found.sort(key=lambda name: (not names.is_truth(name), names.words(name).startswith("label")))
    twins = [name for name in columns if is_twin(table, name, found[0])]
    if set(found[1:]) - set(twins):
        fix = f"Say which one does (`label={found[0]}`)."
        raise InvalidInput(f"Any of {listed(found)} could hold the true class. {fix}", "label")
    return [found[0], *twins]


def is_twin(table: Table, column: str, label: str) -> bool:
    """Whether a column is named like the label, and is the label again, perhaps in other words."""
    if column == label or not names.mentions_label(column) or names.mentions_model(column):
        return False
    (values, codes), (labels, label_codes) = table[column].distinct(), table[label].distinct()
    recoded = table.size >= 2 * len(labels) and set(map(str, values)) != set(map(str, labels))
    return bool((codes == label_codes).all()) and (recoded or values == labels)
