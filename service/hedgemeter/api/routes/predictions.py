"""Using a rule, costs or θ once they are known. These calls store nothing."""

import json
from collections.abc import Iterator
from typing import IO, Any

from flask import Response, request
from marshmallow import fields

from hedgemeter.api.auth import Role, allow
from hedgemeter.api.blueprint import Blueprint
from hedgemeter.api.large_replies import IN_MEMORY_BYTES, streamed
from hedgemeter.api.requests import uploads
from hedgemeter.api.requests.decisions import THETA, decoded
from hedgemeter.api.requests.parsing import described, require_json
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.costs import COSTS_EXAMPLE, Costs
from hedgemeter.schemas.datasets import BestSets, Scores
from hedgemeter.services import files
from hedgemeter.services.offload import offload, offload_to_file
from hedgemeter.validation import checked

blueprint = Blueprint(
    "predictions", "Using a rule, costs or θ once they are known. These calls store nothing."
)

TABLE = {
    "description": "A row for each instance, with a column for each class.",
    "type": "array",
    "items": {"type": "array", "items": {"type": "number"}},
}
# The table can be large, so `ingest` reads it in batches and marshmallow does not see it.
PROBABILITIES = {
    "title": "ClassProbabilities",
    "type": "object",
    "description": (
        "Give one of `rule`, `costs` and `theta`. With `rule`, `classes` defaults to the rule's, "
        "and `logits` may stand in place of `probabilities`."
    ),
    "additionalProperties": False,
    "properties": {
        "theta": {"type": "number", "minimum": THETA_MIN, "maximum": THETA_MAX},
        "costs": {"$ref": "#/components/schemas/Costs"},
        "rule": {"$ref": "#/components/schemas/Rule"},
        "max_set_size": {"type": "integer", "minimum": 1, "description": "Not with `rule`."},
        "allow_empty": {"type": "boolean", "description": "Not with `rule`."},
        "classes": {"type": "array", "items": {"type": ["string", "number", "boolean"]}},
        "probabilities": TABLE,
        "logits": TABLE,
    },
}
EXAMPLE = {"theta": 1.9, "classes": ["opel", "saab"], "probabilities": [[0.6, 0.4], [0.1, 0.9]]}


class ScoresQuery(uploads.UploadQuery):
    theta = fields.Float(validate=THETA, metadata=described("Give this or `costs`."))
    costs = fields.String(
        metadata=described(
            "As JSON. It may also be a field of the form that holds the file.",
            example=json.dumps(COSTS_EXAMPLE),
        )
    )


@blueprint.route("/predictions", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY)
@blueprint.doc(
    requestBody={
        "required": True,
        "content": {"application/json": {"schema": PROBABILITIES, "example": EXAMPLE}},
    }
)
@blueprint.replies(200, BestSets, problems=(413, 415, 422))
def predict_sets() -> Response:
    """Turn class probabilities into the best sets

    Each set has the lowest expected cost, and on a tie is the smaller. A `rule` recalibrates the
    classifier's probabilities first, and holds its floors on coverage. `costs` and `theta` trust
    the probabilities as they are, and carry no coverage guarantee.
    """
    require_json(request)
    with uploads.received_json() as path:
        return streamed(_blocks(offload_to_file(files.best_sets_json, path)))


@blueprint.route("/scores", methods=["POST"])
@allow(Role.KEY, Role.READ_ONLY_KEY)
@blueprint.doc(requestBody=uploads.REQUEST_BODY)
@blueprint.arguments(ScoresQuery, location="query")
@blueprint.replies(200, Scores, problems=(413, 415))
def score_predictions(query: dict[str, Any]) -> Scores:
    """Score predictions by costs, or at a θ

    The body is any file that could be uploaded as a data set.
    """
    given: list[tuple[str, Any]] = [
        (name, query.pop(name)) for name in ("theta", "costs") if name in query
    ]
    with uploads.received(query, form_fields=["costs"]) as upload:
        given += upload.form.items()
        if len(given) != 1:
            raise InvalidInput("Give either theta or costs, once.", "costs" if given else "theta")
        ((name, value),) = given
        values = (
            checked(Costs, decoded(value, name, COSTS_EXAMPLE), name) if name == "costs" else value
        )
        return offload(files.scoring, upload.path, upload.media_type, upload.hints, values)


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while block := file.read(IN_MEMORY_BYTES):
            yield block
