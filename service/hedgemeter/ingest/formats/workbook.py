"""xlsx: the sheet with the predictions, read by way of CSV."""

import csv
import re
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from hedgemeter.errors import InvalidInput, TooLarge
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import listed, quoted
from hedgemeter.ingest.files import UNPACKED, check_size, unpacked
from hedgemeter.ingest.formats import delimited
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.table import Table

FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*+><[vif]')
SMALL_BYTES = 8 * limits.MB


def read(path: Path, hints: Hints) -> Iterator[Table]:
    hints = replace(hints, separator=",", encoding="utf-8")
    with tempfile.TemporaryDirectory(prefix="hedgemeter-") as folder, unpacked(path) as content:
        try:
            _check_extent(content)
            sheets = dict(_exported(content, Path(folder)))
        except (CalamineError, BadZipFile, zlib.error, RuntimeError):
            sheets = {}
        if not sheets:
            problem = "it is damaged, cut short, protected by a password or another kind of file"
            raise InvalidInput(f"This workbook cannot be opened: {problem}. Save it again.")
        yield from delimited.read(_chosen(sheets, hints), hints)


def _check_extent(path: Path) -> None:
    """The library builds a sheet with all its gaps, so a small file can ask for gigabytes."""
    with ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_size(size, limits.MAX_UNPACKED_BYTES, UNPACKED)
        for name in archive.namelist() if size <= SMALL_BYTES else ():
            cells = FILLED_CELL.findall(archive.read(name)) or [(b"A", b"1")]
            column = max({letters for letters, _ in cells}, key=lambda text: (len(text), text))
            width = sum((code - 64) * 26**at for at, code in enumerate(reversed(column)))
            if width * int(cells[-1][1]) > limits.MAX_EMPTY_CELLS + len(cells):
                problem = f"A sheet is nearly empty up to {(column + cells[-1][1]).decode()}."
                raise TooLarge(f"{problem} Delete stray cells far from the table, or use CSV.")


def _exported(path: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    with path.open("rb") as source:
        workbook = CalamineWorkbook.from_filelike(source)
    for at, about in enumerate(workbook.sheets_metadata):
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            with (folder / f"{at}.csv").open("w", encoding="utf-8", newline="") as file:
                rows = () if sheet.start is None else sheet.iter_rows(preserve_errors=True)
                csv.writer(file).writerows(map(_text, row) for row in rows)
            yield about.name, Path(file.name)


def _text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():  # Excel stores every number as a float.
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell


def _chosen(sheets: dict[str, Path], hints: Hints) -> Path:
    if hints.sheet is not None and hints.sheet not in sheets:
        raise InvalidInput(f"There is no sheet {quoted(hints.sheet)} in {listed(sheets)}.", "sheet")
    names = [hints.sheet] if hints.sheet else list(sheets)
    headers = {name: delimited.find_header(sheets[name], hints) for name in names}
    if len(tables := [name for name in names if headers[name].has_label]) > 1:
        fix = f"Choose one (`sheet={tables[0]}`)."
        raise InvalidInput(f"The sheets {listed(tables)} all have a label column. {fix}", "sheet")
    return sheets[tables[0] if tables else max(names, key=lambda name: len(headers[name].cells))]
