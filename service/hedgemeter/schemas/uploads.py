"""The dry run of an upload."""

from typing import Annotated, Literal

from msgspec import Struct

from hedgemeter.schemas.common import about
from hedgemeter.schemas.datasets import Notice

ColumnRole = Literal["label", "id", "model", "probability", "logit", "display", "ignored"]


class RoleChoice(Struct):
    """Another role that a column's values would allow."""

    role: ColumnRole
    query: Annotated[
        str,
        about(
            "The whole query string that gives it this role and keeps the earlier choices, for "
            "another preview or for the upload.",
            "ignore=fold&label=species",
        ),
    ]


class ColumnPreview(Struct):
    """How a column would be read."""

    name: str
    role: Annotated[ColumnRole | None, about("Null where the refusal leaves it open.")]
    samples: Annotated[list[str], about("A few different cells, cut short.", ["opel", "saab"])]
    group: Annotated[
        str | None,
        about("Set on columns that are read together, and change role together.", "proba_*"),
    ]
    choices: list[RoleChoice]


class Refusal(Struct):
    """Why the upload would get a 422, in the fields of that problem."""

    detail: str
    plain: Annotated[str, about("The detail without its query parameters, to show beside a form.")]
    field: str | None
    row: int | None


class UploadPreview(Struct):
    """What an upload would give. With a `refusal`, only `name` and `columns` are filled in."""

    name: Annotated[str | None, about("What the data set would be called.", "predictions.csv")]
    columns: Annotated[list[ColumnPreview], about("Empty if the file cannot be read as a table.")]
    refusal: Refusal | None = None
    size: Annotated[int | None, about("The number of rows.", 254)] = None
    classes: tuple[str, ...] = ()
    models: Annotated[tuple[str, ...], about("The candidates' names.", ["precise", "lac_95"])] = ()
    warnings: tuple[Notice, ...] = ()
    plain_warnings: Annotated[
        tuple[str, ...], about("Those for default sessions, without parameters.")
    ] = ()
