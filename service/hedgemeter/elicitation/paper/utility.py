"""What a predicted set is worth: θ/k + (1 − θ)/k² if its k classes hold the true one, else 0.

An *outcome* is that k, or 0 for a wrong or empty set. Utility is a line in θ for each outcome.
"""

from typing import Literal, NamedTuple, Self

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.errors import InvalidInput

THETA_MIN, THETA_MAX = 1.0, 3.0
U65, U80 = 1.6, 2.2
ROUNDING = 1e-9
"""Utilities, costs or values of θ that differ by less are equal."""


class Interval(NamedTuple):
    """The values of θ from β to γ."""

    beta: float
    gamma: float

    @classmethod
    def checked(cls, beta: float, gamma: float, field: str = "interval") -> Self:
        if not THETA_MIN <= beta <= gamma <= THETA_MAX:
            raise InvalidInput(
                f"[{beta:g}, {gamma:g}] is not an interval within [1, 3]. "
                "Give 1 ≤ beta ≤ gamma ≤ 3.",
                field,
            )
        return cls(beta, gamma)

    @property
    def width(self) -> float:
        return self.gamma - self.beta

    @property
    def midpoint(self) -> float:
        return (self.beta + self.gamma) / 2

    def meets(self, other: "Interval") -> bool:
        return self.beta <= other.gamma and other.beta <= self.gamma

    def beyond(self, start: "Interval") -> Literal["below", "above"] | None:
        """The side of a narrow start on which θ may lie, if answers have pushed this to its end."""
        if start.beta < self.beta and self.gamma == start.gamma < THETA_MAX:
            return "above"
        if self.gamma < start.gamma and self.beta == start.beta > THETA_MIN:
            return "below"
        return None


EVERY_THETA = Interval(THETA_MIN, THETA_MAX)


def check_theta(theta: float) -> None:
    if not THETA_MIN <= theta <= THETA_MAX:
        raise InvalidInput(
            f"theta is {theta}, and must lie in [1, 3]. u65 is 1.6 and u80 is 2.2.", "theta"
        )


def lines(outcomes: Ints) -> tuple[Floats, Floats]:
    """The intercept and the slope of each outcome's utility, both shaped like `outcomes`."""
    share = (outcomes > 0) / np.maximum(outcomes, 1)
    intercepts = share * share
    return intercepts, share - intercepts


def worth(outcomes: Ints, theta: float | Floats) -> Floats:
    """The utility of each outcome."""
    intercepts, slopes = lines(outcomes)
    return intercepts + slopes * theta
