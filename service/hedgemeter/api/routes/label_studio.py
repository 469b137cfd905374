"""Answering a session in an annotation tool, such as Label Studio."""

from contextlib import suppress

from flask import Response, request
from flask.blueprints import BlueprintSetupState
from werkzeug.exceptions import Unauthorized

from hedgemeter.api.auth import Role, allow, same_secret
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.context import EXTENSION, root_url, service
from hedgemeter.errors import Misconfigured, NotFound
from hedgemeter.integrations import callbacks
from hedgemeter.integrations.registry import TOOLS, bridge_to
from hedgemeter.schemas.sessions import Project

blueprint = Blueprint("label-studio", "Answering a session in Label Studio.", url_prefix="")

TOOL = f"<any({', '.join(map(repr, TOOLS))}):tool>"
PROJECT = f"/v1/sessions/<session_id>/integrations/{TOOL}"
CALLBACKS = f"/integrations/{TOOL}/<session_id>"
SECRET = {
    "in": "header",
    "name": callbacks.SECRET_HEADER,
    "required": True,
    "description": "Given to the tool when the project is opened.",
    "schema": {"type": "string"},
}
# An SVG image that is opened on its own could otherwise run script as this service.
IMAGE_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"
}


@blueprint.record_once
def connect_early(state: BlueprintSetupState) -> None:
    """Connect to each tool at start-up. An SDK takes seconds to import, too long for a webhook."""
    for connect in TOOLS.values():
        with suppress(Misconfigured):
            connect(state.app.extensions[EXTENSION].settings)


@blueprint.route(PROJECT, methods=["POST"])
@allow(Role.KEY)
@blueprint.replies(200, Project, problems=(404, 409, 503))
def open_project(session_id: str, tool: str) -> Project:
    """Open a project for the session

    The call is safe to repeat: it gives the same project, brought up to date, or a new one if
    that was deleted. It gets 409 unless the operator has set the tool's address and token.
    """
    return bridge_to(tool, service()).open(session_id, root_url())


@blueprint.route(PROJECT, methods=["DELETE"])
@allow(Role.KEY)
@blueprint.replies(204, problems=(404, 409, 503))
def delete_project(session_id: str, tool: str) -> None:
    """Delete the session's project

    Its answers are read one last time, and stay in the session.
    """
    bridge_to(tool, service()).close(session_id)


@blueprint.route(f"{CALLBACKS}/webhook", methods=["POST"])
@allow(Role.NOBODY)
@blueprint.doc(security=[], parameters=[SECRET])
@blueprint.replies(204, problems=(401, 404, 409, 503))
def receive_webhook(tool: str, session_id: str) -> None:
    """Have a project read again

    The tool calls this. The body is ignored. The next task exists by the time of the reply.
    """
    link = service().links(tool).get(session_id)
    given = request.headers.get(callbacks.SECRET_HEADER, "")
    if not (link and same_secret(given, callbacks.webhook_secret(link))):
        raise Unauthorized(f"{callbacks.SECRET_HEADER} is not the secret of any project here.")
    bridge_to(tool, service()).sync(session_id)


@blueprint.route(f"{CALLBACKS}/images/<int:example>/<signature>")
@allow(Role.NOBODY)
@blueprint.doc(security=[], responses={200: {"content": {"image/*": {}}}})
@blueprint.replies(200, problems=(404,))
def get_task_image(tool: str, session_id: str, example: int, signature: str) -> Response:
    """Read an image that a task shows

    Tools strip `data:` images, so tasks point here instead. A signature opens one image.
    """
    link = service().links(tool).get(session_id)
    if not (link and same_secret(signature, callbacks.image_signature(link, example))):
        raise NotFound(callbacks.NO_SUCH_IMAGE)
    content, media_type = callbacks.image(service(), link, example)
    return Response(content, headers=IMAGE_HEADERS, content_type=media_type)
