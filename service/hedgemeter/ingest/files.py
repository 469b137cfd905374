"""An upload as a file on disk, and as text, within the limits."""

import codecs
import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hedgemeter.errors import InvalidInput, TooLarge, UnsupportedFormat
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import quoted, row_too_long

# Python also has codecs that are no character set, such as `punycode` and `unicode_escape`.
CHARACTER_SETS = re.compile(r"utf-(8|16|32)|ascii|cp\d|iso8859|mac-|koi8|shift_jis|euc_|gb|big5")
UNPACKED = "Once decompressed, the upload"


@contextmanager
def spool(stream: Any, limit: int | None = None, what: str = "The upload") -> Iterator[Path]:
    """Copy anything that has `read` to a private file that lasts as long as the context."""
    limit = limit or limits.MAX_BYTES
    with tempfile.NamedTemporaryFile(prefix="hedgemeter-") as file:
        while block := stream.read(limits.MB):
            check_size(file.tell() + len(block), limit, what)
            file.write(block)
        file.flush()
        yield Path(file.name)


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        fix = "Send a random sample of the rows, or less to display."
        raise TooLarge(f"{what} is larger than the limit of {limits.in_units(limit)}. {fix}")


@contextmanager
def unpacked(path: Path, limit: int | None = None) -> Iterator[Path]:
    """The file itself or, if it is gzipped, a copy of its content: for readers that must seek."""
    with opened(path) as file:
        if isinstance(file, gzip.GzipFile):
            with spool(file, limit or limits.MAX_UNPACKED_BYTES, UNPACKED) as content:
                yield content
        else:
            yield path


def text_blocks(path: Path, encoding: str, whole_lines: bool = True) -> Generator[str, None, None]:
    """The text of a file, a batch at a time, with every kind of line end as `\\n`."""
    size = limits.BATCH_BYTES
    try:
        with opened(path) as binary, io.TextIOWrapper(binary, _codec(encoding)) as file:
            while block := file.read(size):
                if whole_lines and not block.endswith("\n"):
                    block += file.readline(limits.MAX_ROW_BYTES)
                    if len(block) - block.rfind("\n", 0, -1) - 1 > limits.MAX_ROW_BYTES:
                        raise row_too_long()
                check_size(binary.tell(), limits.MAX_UNPACKED_BYTES, UNPACKED)
                yield block
                size = limits.later_batch_bytes(len(block) // max(block.count("\n"), 1))
    except UnicodeError:
        problem = f"The file is not {encoding} text. Save it as UTF-8, or name its encoding."
        fix = "Excel on Windows writes cp1252 (`encoding=cp1252`), or utf-16 for Unicode text."
        raise InvalidInput(f"{problem} {fix}", "encoding") from None


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """The file's content, which is unpacked as it is read if the file is gzipped."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
    except (EOFError, gzip.BadGzipFile, zlib.error):
        fix = "Send the whole file again, as binary (`curl --data-binary`)."
        raise InvalidInput(f"The gzip data is damaged or cut short. {fix}") from None


def _codec(encoding: str) -> str:
    name = ""
    with suppress(LookupError, ValueError):
        name = codecs.lookup(encoding).name
    if not CHARACTER_SETS.match(name):
        fix = "Use one such as utf-8, utf-16 or cp1252."
        raise UnsupportedFormat(f"{quoted(encoding)} is not a known encoding. {fix}", "encoding")
    return "utf-8-sig" if name == "utf-8" else name
