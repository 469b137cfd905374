"""xlsx: the sheet with the predictions, read by way of CSV.

The library builds a whole sheet in memory, gaps included, and aborts the process if it cannot. A
file of a few kilobytes can ask for that, so it runs in a process of its own, under a cap.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from hedgemeter.errors import InvalidInput, TooLarge
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import listed, quoted
from hedgemeter.ingest.files import unpacked
from hedgemeter.ingest.formats import delimited
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.table import Table

EXPORTER = Path(__file__).with_name("workbook_export.py")


def read(path: Path, hints: Hints) -> Iterator[Table]:
    hints = replace(hints, separator=",", encoding="utf-8")
    with tempfile.TemporaryDirectory(prefix="hedgemeter-") as folder, unpacked(path) as content:
        names = _export(content, folder)
        sheets = {name: Path(folder, f"{at}.csv") for at, name in enumerate(names)}
        yield from delimited.read(_chosen(sheets, hints), hints)


def _export(path: Path, folder: str) -> list[str]:
    caps = limits.MAX_WORKBOOK_MEMORY, limits.MAX_WORKBOOK_SECONDS, limits.MAX_UNPACKED_BYTES
    command = [sys.executable, "-P", str(EXPORTER), str(path), folder, *map(str, caps)]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode < 0:
        raise TooLarge(
            "The workbook takes more to open than the limit of "
            f"{limits.in_units(limits.MAX_WORKBOOK_MEMORY)} and {limits.MAX_WORKBOOK_SECONDS} "
            "seconds. Delete stray cells far from the table, or save the sheet as CSV."
        )
    done.check_returncode()
    names = msgspec.json.decode(done.stdout, type=list[str])
    if not names:
        raise InvalidInput(
            "This is not an xlsx workbook that can be opened: it is damaged, cut short, protected "
            "by a password or another kind of file. Save it again, as xlsx or CSV."
        )
    return names


def _chosen(sheets: dict[str, Path], hints: Hints) -> Path:
    if hints.sheet is not None:
        if hints.sheet not in sheets:
            raise InvalidInput(
                f"There is no sheet {quoted(hints.sheet)}. Choose from {listed(sheets)}.", "sheet"
            )
        return sheets[hints.sheet]
    headers = {name: delimited.find_header(path, hints) for name, path in sheets.items()}
    tables = [name for name, header in headers.items() if header.has_label]
    if len(tables) > 1:
        raise InvalidInput(
            f"The sheets {listed(tables)} all have a label column. "
            f"Choose one, as in `sheet={tables[0]}`.",
            "sheet",
        )
    return sheets[tables[0] if tables else max(headers, key=lambda name: headers[name].width)]
