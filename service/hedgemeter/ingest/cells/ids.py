"""The instances' ids, which must differ across the whole upload."""

from collections.abc import Sequence

import numpy as np

from hedgemeter.elicitation.data.predictions import Ints
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import BadCell, in_row, located, quoted
from hedgemeter.ingest.table import Table, is_blank


class Ids:
    """The ids met so far, as 64-bit hashes so that millions of rows take little memory."""

    def __init__(self, column: str = "") -> None:
        self._name, self._latest = column, list[str]()
        self._hashes: list[Ints] = [np.zeros(0, np.int64)]

    def read(self, table: Table, first_row: int) -> Sequence[str | int]:
        """A row without an id has its number."""
        if not self._name:
            return range(first_row, first_row + table.size)
        cells = table[self._name].cells
        ids = list(map(str.strip, map(str, cells))) if set(map(type, cells)) <= {str, int} else [""]
        if not all(ids) or max(map(len, ids)) > limits.MAX_NAME_LENGTH:
            with located(self._name, first_row):
                texts = table[self._name].each(_text)
            ids = [text or str(row) for row, text in enumerate(texts, first_row)]
        self._latest = ids
        self._hashes.append(np.fromiter(map(hash, ids), np.int64, len(ids)))
        return ids

    def check(self) -> None:
        hashes = np.concatenate(self._hashes)
        if np.diff(np.sort(hashes)).all():
            return
        firsts = np.unique(hashes, return_index=True)[1]
        later = int(np.setdiff1d(np.arange(len(hashes)), firsts)[0])
        first, from_end = int(np.argmax(hashes == hashes[later])), len(hashes) - later
        name = f" {quoted(self._latest[-from_end])}" if from_end <= len(self._latest) else ""
        fix = (
            "Give each instance one row. If these are no ids, give the column another role (`id=`)."
        )
        raise in_row(later + 1, f"the id{name} is also that of row {first + 1}. {fix}", self._name)


def _text(cell: object) -> str:
    if isinstance(cell, list | dict):
        raise BadCell(f"{quoted(cell)} is not an id. Give a name or a number.")
    cell = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    if len(text := "" if is_blank(cell) else str(cell).strip()) > limits.MAX_NAME_LENGTH:
        raise BadCell(f"the id is longer than the limit of {limits.MAX_NAME_LENGTH} characters.")
    return text
