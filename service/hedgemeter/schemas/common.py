"""Parts that many replies have."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct


def about(description: str, *examples: Any) -> Meta:
    return Meta(description=description, examples=list(examples) or None)


Id = Annotated[str, Meta(examples=["0664a3c1f0a9b25d0c7e41b98a3f"])]
ClassName = Annotated[str, Meta(extra={"class_name": True})]
"""In a request it may also be a number or a boolean, as in an upload. In a reply it is text."""
Moment = Annotated[datetime, Meta(tz=True)]
Cursor = Annotated[str | None, about("Pass it as `after` for the next page. Null on the last.")]

Choice = Literal["a", "b", "tie", "skip"]
Status = Literal["active", "converged", "decided", "exhausted", "out_of_questions", "inconsistent"]


class Interval(Struct, gc=False):
    """The values of θ from β to γ."""

    beta: Annotated[float, Meta(examples=[1.75])]
    gamma: Annotated[float, Meta(examples=[2.0])]
