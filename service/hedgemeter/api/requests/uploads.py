"""A file in a request, and what the query says about it."""

import csv
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from gzip import GzipFile
from pathlib import Path, PureWindowsPath
from tempfile import NamedTemporaryFile
from typing import IO, Any, NamedTuple

from flask import request
from marshmallow import Schema, ValidationError, fields, validate
from webargs.fields import DelimitedList
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge
from werkzeug.formparser import MultiPartParser
from werkzeug.http import parse_options_header

from hedgemeter import ingest
from hedgemeter.api.requests.parsing import described
from hedgemeter.errors import InvalidInput, UnsupportedFormat
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import listed, quoted
from hedgemeter.ingest.files import UNPACKED, check_size, opened
from hedgemeter.services import budget

FORM = "multipart/form-data"
MAX_FORM_PARTS = 20
MAX_NAME_LENGTH = 200

_FILE = {"type": "string", "format": "binary"}
_EXAMPLES: dict[str, Any] = {
    "application/json": {
        "classes": ["opel", "saab"],
        "labels": ["saab", "opel"],
        "predictions": {"precise": ["opel", "opel"]},
        "masks": {"hedging": [[True, True], [True, True]]},
    },
    "application/x-ndjson": (
        '{"label": "saab", "predictions": {"precise": ["opel"], "hedging": ["opel", "saab"]}}\n'
        '{"label": "opel", "predictions": {"precise": ["opel"], "hedging": ["opel", "saab"]}}\n'
    ),
    "text/csv": "label,precise,hedging\nsaab,opel,opel|saab\nopel,opel,opel|saab\n",
}
_CONTENT: dict[str, dict[str, Any]] = {kind: {"schema": _FILE} for kind in ingest.MEDIA_TYPES}
_CONTENT["application/json"] = {"schema": {"type": "object", "additionalProperties": True}}
_CONTENT[FORM] = {"schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}}
REQUEST_BODY = {
    "description": (
        "A row for each instance, with its label and each model's class or set of classes, or "
        "class probabilities. JSON may be an array of rows, rows under `instances`, a data frame "
        "by column, or arrays under `labels`, `predictions`, `masks` and `probabilities`. "
        f"It may be gzipped, and takes at most {limits.in_units(limits.MAX_BYTES)} as sent."
    ),
    "required": True,
    "content": {
        kind: content | ({"example": _EXAMPLES[kind]} if kind in _EXAMPLES else {})
        for kind, content in _CONTENT.items()
    },
}


class Names(fields.List[str]):
    """A parameter repeated for each name, or given once as a line of CSV: `a,"b, c"`."""

    def __init__(self, description: str) -> None:
        how = "Separate them with commas, or repeat the parameter."
        super().__init__(fields.String(), metadata=described(f"{description} {how}"))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        try:
            return tuple(value if len(value) > 1 else next(csv.reader(value, strict=True)))
        except csv.Error:
            raise ValidationError(
                "A quote is not closed. Or repeat the parameter for each name."
            ) from None


class UploadQuery(Schema):
    label = fields.String(metadata=described("The column of true classes."))
    id = fields.String(metadata=described("The column of ids. Empty: number the rows."))
    models = Names("The columns of predictions; `*` stands for any text.")
    probabilities = Names("The columns of class probabilities, as in `proba_*`. Empty: none.")
    logits = Names("The columns of logits, to be turned into probabilities by softmax.")
    display = Names("Columns to show to respondents, whatever they look like.")
    ignore = Names("Columns to leave out.")
    classes = Names("Every class, in the order of the values in masks and lists of probabilities.")
    levels = DelimitedList(
        fields.Float(validate=validate.Range(0, 1, min_inclusive=False, max_inclusive=False)),
        metadata=described("The confidence levels of masks, in the order of their last axis."),
    )
    separator = fields.String(metadata=described("Of CSV: one character, or `tab`."))
    encoding = fields.String(metadata=described("Of text that is not UTF-8, as in `cp1252`."))
    sheet = fields.String(metadata=described("The name of the workbook's sheet to read."))


class Upload(NamedTuple):
    path: Path
    media_type: str
    hints: ingest.Hints
    form: dict[str, str]
    """The fields that came beside the file."""


@contextmanager
def received(query: dict[str, Any], form_fields: Collection[str] = ()) -> Iterator[Upload]:
    """The request's file, on disk for as long as the context lasts."""
    form: dict[str, str] = {}
    with ExitStack() as files:
        if request.mimetype == FORM:
            part, form = _parts_of_form(files, form_fields)
            path = Path(part.stream.name)
            filename = part.filename or ""
            media_type = ingest.media_type_of(part.mimetype, filename)
            charset = part.mimetype_params.get("charset")
        else:
            disposition = parse_options_header(request.headers.get("Content-Disposition"))
            filename = disposition[1].get("filename", "")
            media_type = ingest.media_type_of(request.mimetype, filename)
            path = files.enter_context(_spooled(limits.MAX_BYTES))
            charset = request.mimetype_params.get("charset")
        defaults: dict[str, Any] = {"encoding": charset} if charset else {}
        hints = ingest.Hints(**defaults | query, filename=_without_folders(filename))
        yield Upload(path, media_type, hints, form)


def _without_folders(filename: str) -> str | None:
    """The file's own name, or None. Some clients send a path, and browsers `blob` for no name."""
    name = "".join(filter(str.isprintable, PureWindowsPath(filename).name)).strip()
    return None if name in ("", "blob", "-") else name[:MAX_NAME_LENGTH]


@contextmanager
def received_json() -> Iterator[Path]:
    """A large JSON body, on disk for as long as the context lasts."""
    with _unpacked(limits.MAX_DOCUMENT_BYTES, limits.MAX_DOCUMENT_BYTES) as path:
        yield path


class _Charged(NamedTuple):
    """A stream of unknown length, which takes room in the spool for each block that it gives."""

    stream: IO[bytes] | GzipFile

    def read(self, size: int) -> bytes:
        block = self.stream.read(size)
        budget.take(budget.Resource.SPOOL, len(block))
        return block


@contextmanager
def _unpacked(limit: int, unpacked_limit: int) -> Iterator[Path]:
    with _spooled(limit) as body, opened(body) as content:
        if isinstance(content, GzipFile):
            with ingest.spool(_Charged(content), unpacked_limit, UNPACKED) as path:
                yield path
        else:
            yield body


@contextmanager
def _spooled(limit: int) -> Iterator[Path]:
    if (coding := (request.content_encoding or "").lower()) not in ("", "identity", "gzip"):
        raise UnsupportedFormat(
            f"The Content-Encoding {quoted(coding)} is not read. Use gzip, or none.",
            "Content-Encoding",
        )
    length = request.content_length or 0
    check_size(length, limit, "The upload")
    budget.take(budget.Resource.SPOOL, length)
    with ingest.spool(request.stream if length else _Charged(request.stream), limit) as path:
        budget.current_claim().release_slot()  # Work on a file must hold up no answer.
        yield path


def _parts_of_form(
    files: ExitStack, allowed: Collection[str]
) -> tuple[FileStorage, dict[str, str]]:
    def new_file(*_: Any, **__: Any) -> IO[bytes]:
        return files.enter_context(NamedTemporaryFile(prefix="hedgemeter-"))

    parser = MultiPartParser(new_file, limits.MB, max_form_parts=MAX_FORM_PARTS)
    boundary = request.mimetype_params.get("boundary", "").encode()
    with _unpacked(limits.MAX_BYTES, limits.MAX_UNPACKED_BYTES) as path, path.open("rb") as stream:
        budget.take(budget.Resource.SPOOL, path.stat().st_size)
        try:
            form, parts = parser.parse(stream, boundary, None)
        except (ValueError, RequestEntityTooLarge):
            raise BadRequest(
                "The form is malformed or cut short, or has no file. Send one file, with its name "
                "(`curl -F file=@predictions.csv`), and let the client set Content-Type."
            ) from None
    found = [part for _, part in parts.items(multi=True)]
    if len(found) != 1:
        raise InvalidInput(
            f"The form has {len(found)} files. Send one (`curl -F file=@predictions.csv`).",
            "file",
        )
    if strays := [name for name in form if name not in allowed]:
        raise InvalidInput(
            f"The form has {listed(strays)} beside the file. Put options in the query string.",
            strays[0],
        )
    for name, values in form.lists():
        if len(values) > 1:
            raise InvalidInput(f"{name}: It is given more than once. Give it once.", name)
    return found[0], form.to_dict()
