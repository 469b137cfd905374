"""Every session or answer, as JSON or CSV."""

from collections.abc import Iterable
from itertools import chain

import msgspec
from flask import Response, request, send_file
from marshmallow import Schema, fields, validate

from hedgemeter.api import spreadsheet
from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import service
from hedgemeter.api.large_replies import json_list, slow, spooled
from hedgemeter.api.requests.parsing import described
from hedgemeter.elicitation.session import Session
from hedgemeter.schemas.exports import AnswerExport, AnswerRow, SessionExport, SessionRow
from hedgemeter.services.listing import each_usable
from hedgemeter.services.views.exports import Participation, answer_rows, session_row

blueprint = Blueprint("export", "Flat tables, for analysis elsewhere.")

FORMATS = {"application/json": "json", "text/csv": "csv"}
CSV_TOO = {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}}


class ExportQuery(Schema):
    format = fields.String(
        load_default=None,
        validate=validate.OneOf(["json", "csv"]),
        metadata=described("Default: as the `Accept` header prefers, or else `json`."),
    )
    dataset_id = fields.String(load_default=None, metadata=described("Only this data set's."))
    study_id = fields.String(load_default=None, metadata=described("Only this study's."))
    session_id = fields.String(load_default=None, metadata=described("Only this session's."))


@blueprint.route("/export/sessions")
@allow(Role.KEY)
@blueprint.doc(responses=CSV_TOO)
@blueprint.arguments(ExportQuery, location="query", as_kwargs=True)
@blueprint.replies(200, SessionExport, problems=(404,))
def export_sessions(format: str | None, **filters: str | None) -> Response:
    """Export sessions, a row for each"""
    app, participation = service(), Participation(service())
    rows = each_usable(_sessions(**filters), lambda s: session_row(app, s.snapshot, participation))
    return _download("sessions", format, SessionRow, rows)


@blueprint.route("/export/answers")
@allow(Role.KEY)
@blueprint.doc(responses=CSV_TOO)
@blueprint.arguments(ExportQuery, location="query", as_kwargs=True)
@blueprint.replies(200, AnswerExport, problems=(404,))
def export_answers(format: str | None, **filters: str | None) -> Response:
    """Export answers, a row for each"""
    app, participation = service(), Participation(service())
    tables = each_usable(_sessions(**filters), lambda s: list(answer_rows(app, s, participation)))
    return _download("answers", format, AnswerRow, chain.from_iterable(tables))


def _sessions(
    dataset_id: str | None, study_id: str | None, session_id: str | None
) -> Iterable[Session]:
    """The sessions that pass every filter. A filter with an unknown id raises `NotFound`."""
    app = service()
    if dataset_id is not None:
        app.datasets.profile(dataset_id)
    if study_id is None:
        found = app.sessions.every(dataset_id)
    else:
        found = app.sessions.with_ids(sorted(app.studies.get(study_id).places))
    return (
        session
        for session in (found if session_id is None else [app.sessions.get(session_id)])
        if dataset_id in (None, session.started.options.dataset_id)
        and study_id in (None, session.started.options.study_id)
    )


def _download(
    name: str, format: str | None, row_type: type[msgspec.Struct], rows: Iterable[msgspec.Struct]
) -> Response:
    format = format or FORMATS[request.accept_mimetypes.best_match(FORMATS, "application/json")]
    if format == "csv":
        parts, media_type = spreadsheet.lines(row_type.__struct_fields__, rows), "text/csv"
    else:
        parts, media_type = json_list(name, rows), "application/json"
    with slow():
        file = spooled(parts)
    return send_file(file, media_type, as_attachment=True, download_name=f"{name}.{format}")
