"""From a request body to bytes on disk, and from those to text, within the limits."""

import codecs
import gzip
import re
import tempfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

from hedgemeter.errors import InvalidInput, TooLarge, UnsupportedFormat
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import quoted, row_too_long

# Python also has codecs that are no character set, such as `punycode` and `unicode_escape`.
CHARACTER_SETS = re.compile(r"utf-(8|16|32)|ascii|cp\d|iso8859|mac-|koi8|shift_jis|euc_|gb|big5")


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@contextmanager
def spool(stream: Readable, limit: int | None = None, what: str = "The upload") -> Iterator[Path]:
    """Copy a stream to a private file that lasts as long as the context."""
    limit = limit or limits.MAX_BYTES
    with tempfile.NamedTemporaryFile(prefix="hedgemeter-") as file:
        while block := stream.read(limits.MB):
            check_size(file.tell() + len(block), limit, what)
            file.write(block)
        file.flush()
        yield Path(file.name)


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TooLarge(
            f"{what} is larger than the limit of {limits.in_units(limit)}. "
            "Send a random sample of the rows, or less to display."
        )


def starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself or, if it is gzipped, its content."""
    with ExitStack() as stack:
        if starts_with(path, b"\x1f\x8b"):
            packed = stack.enter_context(gzip.open(path))
            try:
                path = stack.enter_context(
                    spool(packed, limits.MAX_UNPACKED_BYTES, "Once decompressed, the upload")
                )
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise InvalidInput(
                    "The gzip data is damaged or cut short. Send the whole file again, "
                    "as binary (with curl, `--data-binary`)."
                ) from None
        yield path


def text_blocks(
    path: Path, encoding: str, *, whole_lines: bool = True
) -> Generator[str, None, None]:
    """The text of a file, a batch at a time, with every kind of line end as `\\n`."""
    try:
        with path.open(encoding=_codec(encoding)) as file:
            while block := file.read(limits.BATCH_BYTES):
                if whole_lines and not block.endswith("\n"):
                    block += file.readline(limits.MAX_ROW_BYTES)
                    if len(block) - block.rfind("\n", 0, -1) - 1 > limits.MAX_ROW_BYTES:
                        raise row_too_long()
                yield block
    except UnicodeError:
        raise InvalidInput(
            f"The file is not {encoding} text. Save it as UTF-8, or name its encoding: Excel on "
            "Windows writes `encoding=cp1252`, or `encoding=utf-16` for Unicode text.",
            "encoding",
        ) from None


def _codec(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        name = ""
    if not CHARACTER_SETS.match(name):
        raise UnsupportedFormat(
            f"{quoted(encoding)} is not a known encoding. Use one such as utf-8, utf-16 or cp1252.",
            "encoding",
        )
    return "utf-8-sig" if name == "utf-8" else name
