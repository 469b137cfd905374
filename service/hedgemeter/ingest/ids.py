"""The instances' ids, which must differ across the whole upload."""

import numpy as np

from hedgemeter.elicitation.predictions import Ints
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import BadCell, quoted
from hedgemeter.ingest.table import Column, is_blank, lengths


class Ids:
    """Remembers 64-bit hashes rather than ids, so that millions of rows take little memory."""

    def __init__(self) -> None:
        self._by_row: list[Ints] = []
        self._sorted = np.empty(0, dtype=np.int64)

    def read(self, column: Column, first_row: int) -> list[str]:
        ids = _texts(column, first_row)
        hashes = np.fromiter(map(hash, ids), np.int64, len(ids))
        self._by_row.append(hashes)
        # A stable sort merges two sorted runs in linear time.
        self._sorted = np.concatenate([self._sorted, np.sort(hashes)])
        self._sorted.sort(kind="stable")
        if (self._sorted[1:] == self._sorted[:-1]).any():
            earlier, later = self._first_repeat()
            position = later + 1 - first_row
            raise BadCell(
                f"the id {quoted(ids[position])} is also that of row {earlier + 1}. "
                "Make the ids differ, or number the rows instead with an empty `id=`.",
                position,
            )
        return ids

    def _first_repeat(self) -> tuple[int, int]:
        hashes = np.concatenate(self._by_row)
        repeats = np.ones(len(hashes), dtype=bool)
        repeats[np.unique(hashes, return_index=True)[1]] = False
        later = int(np.argmax(repeats))
        return int(np.argmax(hashes == hashes[later])), later


def _texts(column: Column, first_row: int) -> list[str]:
    cells = column.cells
    plain = set(map(type, cells)) <= {str, int}
    ids = list(map(str.strip, map(str, cells))) if plain else []
    if not plain or not all(ids):
        ids = [
            _text(cell, position) or str(first_row + position)
            for position, cell in enumerate(cells)
        ]
    if max(map(len, ids)) > limits.MAX_NAME_LENGTH:
        raise BadCell(
            f"the id is longer than the limit of {limits.MAX_NAME_LENGTH} characters. Shorten it.",
            int(np.argmax(lengths(ids) > limits.MAX_NAME_LENGTH)),
        )
    return ids


def _text(cell: object, position: int) -> str:
    if isinstance(cell, list | dict):
        raise BadCell(f"{quoted(cell)} is not an id. Give a name or a number.", position)
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if is_blank(cell) else str(cell).strip()
