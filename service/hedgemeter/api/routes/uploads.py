"""Try an upload without storing it."""

from typing import Any

from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.requests import uploads
from hedgemeter.api.routes.datasets import NewDatasetQuery
from hedgemeter.schemas.uploads import UploadPreview
from hedgemeter.services.offload import offload
from hedgemeter.services.upload_preview import preview

blueprint = Blueprint("uploads", "How a file would be read. This stores nothing.")


@blueprint.route("/uploads/preview", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY)
@blueprint.doc(requestBody=uploads.REQUEST_BODY)
@blueprint.arguments(NewDatasetQuery, location="query")
@blueprint.replies(200, UploadPreview, problems=(413, 415))
def preview_upload(query: dict[str, Any]) -> UploadPreview:
    """Preview an upload

    The body and the query are those of an upload. The reply gives each column's role, some of its
    values, and the query for each other role that it could have. A file that an upload would
    refuse with a 422 gets a 200 here, with the cause under `refusal`.
    """
    name = query.pop("name", None)
    with uploads.received(query) as upload:
        return offload(preview, upload.path, upload.media_type, upload.hints, name)
