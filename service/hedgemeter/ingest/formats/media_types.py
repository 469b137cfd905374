"""The media types of uploads, and the reader of each."""

import re
from collections.abc import Generator
from importlib import import_module
from pathlib import Path, PurePath

from hedgemeter.errors import InvalidInput, UnsupportedFormat
from hedgemeter.ingest.faults import quoted
from hedgemeter.ingest.files import opened
from hedgemeter.ingest.hints import Hints
from hedgemeter.ingest.table import Table

JSON, NDJSON, NPZ = "application/json", "application/x-ndjson", "application/x-npz"
CSV, TSV, PARQUET = "text/csv", "text/tab-separated-values", "application/vnd.apache.parquet"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# Modules, by name: pyarrow takes memory and starts threads, so only a process that reads loads it.
READERS = {JSON: "json_document", NDJSON: "json_rows", CSV: "delimited", TSV: "delimited"}
READERS |= {PARQUET: "parquet", XLSX: "workbook", NPZ: "npz"}
MEDIA_TYPES = tuple(READERS)
EXTENSIONS = {".json": JSON, ".jsonl": NDJSON, ".ndjson": NDJSON, ".csv": CSV, ".tsv": TSV}
EXTENSIONS |= {".parquet": PARQUET, ".xlsx": XLSX, ".npz": NPZ}
ALIASES = {f"application/{n}": NDJSON for n in ("jsonl", "jsonlines", "x-jsonlines", "ndjson")}
# Browsers on Windows send a CSV file with Excel's media type.
ALIASES |= {"application/csv": CSV, "application/vnd.ms-excel": CSV}
SIGNATURES = {rb"PK\x03\x04.{26}[^/]+?\.npy": NPZ, rb"PK\x03\x04": XLSX, rb"PAR1\x15": PARQUET}


def media_type_of(declared: str, filename: str = "") -> str:
    """One of `MEDIA_TYPES`, if the stated type or else the file's name identifies it."""
    extension = PurePath(filename.lower().removesuffix(".gz")).suffix
    fallback = EXTENSIONS.get(extension) or ALIASES.get(declared, declared)
    return declared if declared in READERS else fallback


def read_tables(path: Path, media_type: str, hints: Hints) -> Generator[Table, None, None]:
    with opened(path) as file:
        start = file.read(512)
    if not start:
        raise InvalidInput("The upload is empty. Check that the file was written and attached.")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        problem = "This is an old `.xls` workbook, or one with a password."
        raise UnsupportedFormat(f"{problem} Save it as plain xlsx or CSV.")
    signed = (SIGNATURES[mark] for mark in SIGNATURES if re.match(mark, start, re.DOTALL))
    if (media_type := next(signed, media_type_of(media_type))) not in READERS:
        problem = f"The Content-Type {quoted(media_type)} does not say what format the file has."
        fix = f"Set it to one of {', '.join(MEDIA_TYPES)}, or send the file in a form, by its name"
        raise UnsupportedFormat(f"{problem} {fix} (`curl -F file=@sets.csv`).", "Content-Type")
    yield from import_module(f"{__package__}.{READERS[media_type]}").read(path, hints)
