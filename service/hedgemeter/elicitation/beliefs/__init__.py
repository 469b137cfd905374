"""Modes: the ways to turn answers into an interval."""

from collections.abc import Callable, Sequence

from hedgemeter.elicitation.beliefs.exact import ExactBelief
from hedgemeter.elicitation.beliefs.interface import Belief
from hedgemeter.elicitation.beliefs.tolerant import TolerantBelief
from hedgemeter.elicitation.goals import Goal
from hedgemeter.elicitation.questions import Answer
from hedgemeter.elicitation.utility import Interval

MODES: dict[str, Callable[[Interval, Sequence[Answer], Goal], Belief]] = {
    "tolerant": TolerantBelief,
    "exact": ExactBelief,
}
