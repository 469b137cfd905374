"""What an ended session tells the person who answered it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from hedgemeter.schemas.common import ClassName, about

RateKind = Annotated[
    Literal["miss", "alarm", "empty", "relative_miss", "relative_alarm", "relative_empty"],
    about(
        "A single wrong answer, a class that is offered without cause, or no answer. They are "
        "counted in right lists, and the relative kinds, for `max_set_size` 1, in ordinary misses."
    ),
]


class Rate(Struct):
    """How many right lists, or ordinary misses, are as bad as one drawback."""

    label: Annotated[str | None, about("The class. Null for all that are not named.", "malignant")]
    size: Annotated[
        int, about("The lists' size: 2, or 1 for a relative kind. Stored format 2 has others.", 2)
    ]
    low: Annotated[float | None, about("Null if the answers set no lower bound.", 9.2)]
    estimate: Annotated[float | None, about("Null unless the answers set both bounds.", 12.1)]
    high: Annotated[float | None, about("Null if the answers set no upper bound.", 15.8)]
    kind: RateKind = "miss"
    amount: Annotated[
        str, about("The words of its sentence to stress.", "about 12 lists of 2 options")
    ] = ""
    correction: Annotated[float | None, about("The person's own figure, if they gave one.")] = None


class Correction(Struct, forbid_unknown_fields=True):
    """A rate as the person means it."""

    estimate: Annotated[
        Annotated[float, Meta(ge=0.01, le=10_000)] | None,
        about(
            "In right lists of 2, or ordinary misses for a relative kind. Null takes it back.", 15
        ),
    ]
    kind: RateKind = "miss"
    label: Annotated[ClassName | None, about("Any class, or null as in a rate.")] = None


class Result(Struct):
    """What the answers showed, in counts that the respondent can check. It names no model."""

    sentences: Annotated[
        list[str],
        about(
            "One for each rate, or else one that says why there is none. Plain text.",
            [
                "Missing a case of “malignant” is as bad for you as about 12 lists of 2 options "
                "(your answers fit 9 to 16)."
            ],
        ),
    ]
    notes: Annotated[list[str], about("Caveats on the rates, and why the questions stopped.")]
    rates: Annotated[list[Rate], about("The gravest first, in the order of `sentences`.")]
    correctable: Annotated[bool, about("Whether the session takes corrections.")] = False
