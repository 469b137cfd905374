"""A script that writes each sheet of a workbook as `<position>.csv` and prints the sheets' names.

It prints no names if the file is no workbook, and dies of a signal past a cap. It imports
nothing of Hedgemeter's, so that it starts quickly.
"""

import csv
import json
import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum


def export(source: Path, folder: Path, byte_limit: int) -> list[str]:
    with source.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    for position, name in enumerate(names):
        sheet = workbook.get_sheet_by_name(name)
        _cap(resource.RLIMIT_FSIZE, byte_limit)
        with (folder / f"{position}.csv").open("w", encoding="utf-8", newline="") as file:
            if sheet.start is not None:
                rows = sheet.iter_rows(preserve_errors=True)
                csv.writer(file).writerows(map(_text, row) for row in rows)
            byte_limit -= file.tell()
    return names


def _text(cell: object) -> object:
    if isinstance(cell, CellError):
        return cell.value
    # Excel stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _cap(kind: int, amount: int) -> None:
    with suppress(ValueError):  # The cap is lower already, or this system has none.
        resource.setrlimit(kind, (amount, amount))


def main(source: str, folder: str, memory: str, seconds: str, byte_limit: str) -> None:
    _cap(resource.RLIMIT_CORE, 0)
    _cap(resource.RLIMIT_AS, int(memory))
    _cap(resource.RLIMIT_CPU, int(seconds))
    try:
        names = export(Path(source), Path(folder), int(byte_limit))
    except (MemoryError, OSError):
        os.abort()
    except BaseException as error:  # A panic in the library is no `Exception`.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            os.abort()
        names = []
    print(json.dumps(names))


if __name__ == "__main__":
    main(*sys.argv[1:])
