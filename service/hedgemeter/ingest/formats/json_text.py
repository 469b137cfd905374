"""A scanner that lets JSON be decoded a batch of items at a time.

Decoded whole, a document can take thirty times its size, and msgspec cannot stream. So this finds
where the items of one array or object end, and leaves the parsing of them to msgspec.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np

from hedgemeter.elicitation.data.predictions import Ints
from hedgemeter.errors import InvalidInput
from hedgemeter.ingest import faults, limits
from hedgemeter.ingest.faults import TOO_DEEP, in_row, quoted, row_too_long

Level = Annotated[float, msgspec.Meta(gt=0, lt=1)]

SCAN_BYTES = limits.MB
CONTENT = re.compile(rb"\S")
KEY = re.compile(rb'\s*+("(?:[^"\\]|\\.){0,2000}+")\s*+:')
ESCAPE = re.compile(rb"\\.", re.DOTALL)
IS_MARK = bytes(byte in b'"[]{},' for byte in range(256))
STEP = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], dtype=np.int8)
UNDECODABLE = (msgspec.DecodeError, RecursionError, UnicodeError)


def opening(text: memoryview) -> str:
    """The first character of a value, which tells its type."""
    return found[0].decode("latin-1") if (found := CONTENT.search(text)) else ""


class Items:
    """The items of a JSON array or object, found but not yet decoded."""

    def __init__(self, text: memoryview, field: str | None = None, expected: str = "[{") -> None:
        self._text, self.field = text, field
        first = opening(text)
        if not first or first not in expected:
            kinds = " or ".join("an array" if kind == "[" else "an object" for kind in expected)
            what = quoted(field) if field else "The JSON"
            raise InvalidInput(f"{what} must be {kinds}, but it starts with {_start(text)}.", field)
        self.is_object = first == "{"
        self.bounds = _bounds(text)
        """The positions of the opening bracket, of each comma between items, and of the end."""
        if text[self.bounds[-1]] != ord("}" if self.is_object else "]"):
            raise InvalidInput("This is not valid JSON: its brackets do not match.", field)
        if len(self) == 1 and not opening(self.text(0, 1)):
            self.bounds = self.bounds[:1]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def text(self, start: int, stop: int) -> memoryview:
        return self._text[self.bounds[start] + 1 : self.bounds[stop]]

    def batches(self) -> Iterator[tuple[int, Any]]:
        """The items decoded, some at a time, each time with the number of the first."""
        return ((start + 1, self.decode(start, stop)) for start, stop in batches(self.bounds))

    def decode(self, start: int, stop: int) -> Any:
        """A list or a dict of these items."""
        shell = b"{%b}" if self.is_object else b"[%b]"
        with suppress(*UNDECODABLE):
            if len(decoded := msgspec.json.decode(shell % self.text(start, stop))) == stop - start:
                return decoded
        for item in range(start, stop):
            text = (shell if self.is_object else b"%b") % self.text(item, item + 1)
            decode_row(text, item + 1, self.field)
        fix = "If pandas wrote this file, call `reset_index()` first."
        raise InvalidInput(f"A key is repeated, or a comma has no item after it. {fix}", self.field)


def batches(offsets: Ints, size: int = 0) -> Iterator[tuple[int, int]]:
    """Ranges of rows that fit in a batch, given the offset at which each starts, and the end."""
    if len(offsets) > 1 and np.diff(offsets).max() > limits.MAX_ROW_BYTES:
        raise row_too_long()
    later_size = size or limits.later_batch_bytes(int(offsets[-1] - offsets[0]) // len(offsets))
    start = 0
    while start < len(offsets) - 1:
        end = offsets[start] + (later_size if start else size or limits.BATCH_BYTES)
        stop = int(np.searchsorted(offsets, end))
        stop = min(stop, start + limits.BATCH_ROWS, len(offsets) - 1)
        yield start, stop
        start = stop


def members(items: Items) -> dict[str, memoryview]:
    """The text of each value of an object."""
    if len(items) > limits.MAX_COLUMNS:
        raise faults.too_many_columns()
    found = {}
    for position in range(len(items)):
        member = items.text(position, position + 1)
        if (key := KEY.match(member)) is None:
            problem = f"This is not valid JSON: a quoted key is expected at {_start(member)}."
            raise InvalidInput(f"{problem} Check for a comment or a last comma.", items.field)
        name = small_value(memoryview(key[1]), items.field or "a key", str)
        if name in found:
            raise InvalidInput(f"The key {quoted(name)} is there twice. Rename one.", name)
        found[name] = member[key.end() :]
    return found


def small_value(text: memoryview | bytes, field: str, kind: Any) -> Any:
    """Decode a value that does not grow with the number of rows."""
    if len(text) > limits.MAX_ROW_BYTES:
        raise row_too_long()
    try:
        return msgspec.json.decode(text, type=kind)
    except UNDECODABLE as error:
        raise InvalidInput(f"`{field}` is not valid: {error}.", field) from None


def decode_row(text: bytes, row: int, field: str | None = None) -> Any:
    """Decode one row on its own, to say what is wrong with it."""
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        raise in_row(row, TOO_DEEP, field) from None
    except UNDECODABLE as error:
        raise in_row(row, _explained(str(error), text), field) from None


def _start(text: memoryview) -> str:
    return quoted(bytes(text[:40]).decode(errors="replace").strip())


def _explained(error: str, text: bytes) -> str:
    if not text.strip():
        return "this is not valid JSON: a comma has no item after it. Remove the comma."
    if "truncated" in error:
        return "the JSON stops in the middle of a value. Check that the file was not cut short."
    offset = re.search(r"\(byte (\d+)\)", error)
    at = int(offset[1]) if offset else 0
    near = quoted(text[max(at - 30, 0) : at + 20].decode(errors="replace").strip())
    if re.search(rb"NaN|Infinity", text[max(at - 1, 0) : at + 9]):
        return f"JSON has no NaN or Infinity, as in {near}. Give a value, or leave the row out."
    cause = error.removeprefix("JSON is malformed: ").partition(" (byte")[0]
    return f"this is not valid JSON ({cause}) near {near}. Write the file with a JSON library."


def _bounds(text: memoryview) -> Ints:
    found: list[Ints] = []
    count, depth, start, in_string = 0, 0, 0, False
    while start < len(text):
        block = ESCAPE.sub(b"__", text[start : start + SCAN_BYTES])
        if len(block) > 1:
            block = block.removesuffix(b"\\")  # Half an escape waits for the next block.
        places = np.flatnonzero(np.frombuffer(block.translate(IS_MARK), dtype=bool))
        marks = np.frombuffer(block, dtype=np.uint8)[places]
        if len(marks):
            inside = np.logical_xor.accumulate(marks == ord('"')) ^ in_string
            steps = STEP[marks] * ~inside
            depths = np.cumsum(steps, dtype=np.int32) + depth
            if depths.max() > limits.MAX_NESTING:
                raise InvalidInput(f"In this JSON, {TOO_DEEP}")
            between = (depths == 1) & ((steps == 1) | ((marks == ord(",")) & ~inside))
            if (ends := np.flatnonzero(depths <= 0)).size:
                between[ends[0]], between[ends[0] + 1 :] = True, False
            found.append(places[between] + start)
            if (count := count + len(found[-1])) > limits.MAX_ROWS + 1:
                raise faults.too_many_rows()
            if ends.size:
                if opening(text[found[-1][-1] + 1 :]):
                    fix = "If it has one object a line, name it .jsonl (`application/x-ndjson`)."
                    raise InvalidInput(f"More follows the end of the JSON. {fix}")
                return np.concatenate(found)
            depth, in_string = int(depths[-1]), bool(inside[-1])
        start += len(block)
    raise InvalidInput("The JSON stops before its end. Check that the file was not cut short.")
