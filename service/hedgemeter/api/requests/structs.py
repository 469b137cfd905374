"""Read a body as a struct."""

from collections.abc import Callable
from typing import TypeVar

from hedgemeter.api.requests.parsing import json_body

T = TypeVar("T")


def body_reader(struct: type[T]) -> Callable[[], T]:
    return lambda: json_body(struct)
