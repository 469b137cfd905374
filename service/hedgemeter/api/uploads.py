"""A file in a request, and what the query says about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from flask import request
from marshmallow import Schema, fields
from webargs.fields import DelimitedList

from hedgemeter import ingest

REQUEST_BODY = {
    "required": True,
    "content": {
        media_type: {"schema": {"type": "string", "format": "binary"}}
        for media_type in ingest.MEDIA_TYPES
    },
}


class UploadQuery(Schema):
    label = fields.String()
    id = fields.String()
    models = DelimitedList(fields.String())
    classes = DelimitedList(fields.String())


class Upload(NamedTuple):
    path: Path
    media_type: str
    hints: ingest.Hints


@contextmanager
def received(query: dict[str, Any]) -> Iterator[Upload]:
    """The request's file, on disk for as long as the context lasts."""
    media_type = ingest.media_type_of(request.mimetype)
    hints: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in query.items()
    }
    with ingest.spool(request.stream) as path:
        yield Upload(path, media_type, ingest.Hints(**hints))


@contextmanager
def received_json() -> Iterator[Path]:
    """A large JSON body, on disk for as long as the context lasts."""
    with ingest.spool(request.stream) as path:
        yield path
