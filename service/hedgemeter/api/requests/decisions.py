"""What a query says about costs, and about the models that may be recommended."""

import json
from dataclasses import replace
from typing import Any

from marshmallow import Schema, fields, post_load, validate
from webargs.fields import DelimitedList

from hedgemeter.api.requests.parsing import described
from hedgemeter.elicitation.options import DEFAULTS
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN
from hedgemeter.errors import InvalidInput
from hedgemeter.schemas.costs import COSTS_EXAMPLE, FLOORS_EXAMPLE, ClassFloors
from hedgemeter.schemas.options import PREVALENCE_EXAMPLE, Prevalence
from hedgemeter.validation import checked

THETA = validate.Range(THETA_MIN, THETA_MAX)
KNOWN_COSTS_EXAMPLES = {"A costly class, and referrals": {"costs": COSTS_EXAMPLE}}


def decoded(text: str, field: str, example: Any) -> Any:
    """The JSON that is written in a parameter or a form's field."""
    # Unlike msgspec, this reads NaN, which can then be refused by the name of its field.
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InvalidInput(
            f"{field}: Write it as JSON, as in {json.dumps(example)}.", field
        ) from None


class _Json(fields.String):
    """A parameter that holds JSON of some type."""

    def __init__(self, kind: Any, description: str, example: Any) -> None:
        super().__init__(metadata=described(f"{description} As JSON.", example=json.dumps(example)))
        self._kind, self._example = kind, example

    def _deserialize(self, value: Any, attr: str | None, *_: Any, **__: Any) -> Any:
        return checked(self._kind, decoded(value, str(attr), self._example), str(attr))


class ModelsQuery(Schema):
    """The parameter that names some of the candidates."""

    models = DelimitedList(
        fields.String(), validate=validate.Length(min=1), metadata=described("Compare only these.")
    )


class CandidatesQuery(ModelsQuery):
    """The terms of a decision. They are loaded as one, `terms`."""

    min_coverage = fields.Float(
        validate=validate.Range(0, 1),
        metadata=described("Rule out models whose coverage is lower."),
    )
    min_class_coverage = _Json(
        ClassFloors,
        "Rule out models whose coverage of one of these classes is lower.",
        FLOORS_EXAMPLE,
    )
    prevalence = _Json(
        Prevalence, "Each class's share of the cases in production.", PREVALENCE_EXAMPLE
    )

    @post_load
    def gather_terms(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        names = ("models", "min_coverage", "min_class_coverage", "prevalence")
        given = {name: data.pop(name) for name in names if name in data}
        return {"terms": replace(DEFAULTS, **given), **data}
