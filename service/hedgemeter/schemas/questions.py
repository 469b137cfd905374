"""A question, as it is put to the respondent."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from hedgemeter.schemas.common import about

Situation = Literal[
    "right_and_wrong", "right_nested", "right_not_nested", "wrong_nested", "wrong_not_nested"
]
DISPLAY_SCHEMA = {
    "type": "object",
    "description": "What to show of the instance. Treat all of it as text, never as markup.",
    "properties": {
        "text": {"type": "string"},
        "image": {"type": "string", "description": "An https: or data: URL."},
        "fields": {"type": "object", "additionalProperties": True},
    },
}


class Display(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What is shown of an instance."""

    text: str | None = None
    image: str | None = None
    fields: dict[str, Any] | None = None


class Instance(Struct):
    """A real row, with the set that each side predicts for it."""

    id: Annotated[str, about("As uploaded, or else the row's number.", "17")]
    label: Annotated[str, about("The true class.", "saab")]
    a: Annotated[list[str], about("Side a's set, in the order uploaded.", ["opel"])]
    b: Annotated[list[str], about("Side b's set, in the order uploaded.", ["opel", "saab"])]
    situation: Situation
    display: Annotated[Raw, Meta(extra_json_schema=DISPLAY_SCHEMA)]


class Tally(Struct):
    """How many cases get a set of this size, with or without the true class.

    Each of the other fields is there only if it is the same for all of those cases.
    """

    size: Annotated[int, about("How many classes the set has.", 1)]
    correct: bool
    count: Annotated[int, about("How many cases get such a set.", 16)]
    label: Annotated[str, about("The true class.", "saab")] | UnsetType = UNSET
    wrong: (
        Annotated[tuple[str, ...], about("The other classes that the set names.", ["opel"])]
        | UnsetType
    ) = UNSET
    true_group: (
        Annotated[bool, about("With `groups`: whether the set names a class of the true group.")]
        | UnsetType
    ) = UNSET
    other_groups: (
        Annotated[int, about("With `groups`: how many others the set names.", 1)] | UnsetType
    ) = UNSET


class Scenario(Struct):
    """Two hypothetical models on the same cases."""

    a: list[Tally]
    b: list[Tally]


class Trade(Struct):
    """How the sides differ. A side's own tallies and the shared ones add up to all the cases."""

    sentence: Annotated[
        str,
        about(
            "The whole difference, in plain text. Show it above the choices.",
            "A mistakes 1 case of “saab” for “opel”; B gets 4 cases of “bus” right, but adds "
            "“van”.",
        ),
    ]
    a: Annotated[list[Tally], about("What side a has more of than side b, and by how many.")]
    b: Annotated[list[Tally], about("What side b has more of than side a, and by how many.")]
    shared: Annotated[list[Tally], about("What both have, though not always on the same cases.")]


class Sides(Struct):
    """Which model is on each side."""

    a: str
    b: str


class Question(Struct):
    """Which side is better? It has `instances` or a `scenario`.

    Replies to a respondent's token leave out the models and the threshold.
    """

    id: Annotated[str, about("Send it back with the answer.", "q1-5f0c2a9e71")]
    trade: Trade
    instances: list[Instance] | UnsetType = UNSET
    class_count: (
        Annotated[int, about("With `instances`: how many classes exist.", 4)] | UnsetType
    ) = UNSET
    scenario: Scenario | UnsetType = UNSET
    html: (
        Annotated[
            str,
            about(
                "In a session, for a request with `Prefer: question=html`: the fragment, with no "
                "style or opening. It then stands in place of `instances` and `scenario`."
            ),
        ]
        | UnsetType
    ) = UNSET
    models: Sides | UnsetType = UNSET
    threshold: (
        Annotated[float | None, about("The θ at which the sides tie. Null in a check.", 2.0)]
        | UnsetType
    ) = UNSET
    threshold_fraction: Annotated[str, about("The threshold, exactly.", "5/3")] | UnsetType = UNSET
