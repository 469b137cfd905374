"""Where the tailored rule will come from. No data set offers one yet."""

from typing import Any

from hedgemeter.errors import Conflict

Tailored = Any


class Rule:
    pass


def tailor(*_: Any) -> Any:
    raise Conflict("No rule can be tailored yet.")
