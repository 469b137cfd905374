"""Replies that are slow to make or large to hold, kept within the replica's budget."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO

import msgspec
from flask import Response

from hedgemeter.services import budget
from hedgemeter.services.budget import MB, Queue, Resource

IN_MEMORY_BYTES = MB
WORKING_BYTES = 64 * MB
"""What a report or an export takes while it is being made."""

_slow_replies = Queue()


@contextmanager
def slow() -> Iterator[None]:
    """Queue a slow block or route, so that it runs alone and holds up no respondent's answer."""
    with _slow_replies.turn():
        budget.take(Resource.MEMORY, WORKING_BYTES)
        yield


def json_list(name: str, items: Iterable[object]) -> Iterator[bytes]:
    """`{name: [items]}`, an item at a time."""
    yield f'{{"{name}":['.encode()
    for number, encoded in enumerate(map(msgspec.json.encode, items)):
        if number:
            yield b","
        yield encoded
    yield b"]}"


def spooled(parts: Iterable[bytes]) -> IO[bytes]:
    """The whole reply as a file, so that a failure gives an error and not a shorter reply."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES))
        for part in parts:
            budget.take(Resource.SPOOL, len(part))
            file.write(part)
        size = file.tell()
        file.seek(0)
        if size <= IN_MEMORY_BYTES:
            return io.BytesIO(file.read())
        on_failure.pop_all()
    return file


def streamed(parts: Iterator[bytes]) -> Response:
    """JSON that, if it is large, is made only as fast as the caller reads it.

    A failure after the first megabyte breaks the reply off, which HTTP clients report as an error.
    """
    start = bytearray()
    for part in parts:
        start += part
        if len(start) > IN_MEMORY_BYTES:
            return Response(chain([bytes(start)], parts), mimetype="application/json")
    return Response(bytes(start), mimetype="application/json")
