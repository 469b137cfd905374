"""Where a session stands. A state holds all that a read needs, so reading runs no inference."""

from dataclasses import dataclass
from typing import NamedTuple

from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.questions import Question, RateKind
from hedgemeter.schemas.common import Status as Status


class Range(NamedTuple):
    """A median, between the 5th and 95th percentiles."""

    low: float
    estimate: float
    high: float


class MissEstimate(NamedTuple):
    label: int
    miss: Range
    touched: bool
    """Whether it was stated, or an answer was about it. If not, the range is the prior's."""


class SizeEstimate(NamedTuple):
    size: int
    handling: Range
    harm: Range
    handling_touched: bool
    harm_touched: bool


class Rate(NamedTuple):
    """How many right lists, or for a relative rate ordinary misses, are as bad as one fault."""

    label: int | None
    """The class that is missed, or named without cause. None for an ordinary class."""
    size: int
    """The size of the lists: 2, or 1 if relative. Stored format 2 has other sizes, and 0."""
    low: float | None
    """In stored format 2, `low` or `high` is None if the answers set no such bound."""
    estimate: float
    high: float | None
    kind: RateKind = "miss"
    """A single wrong answer, a right pair whose other class is `label`, or an empty set."""


@dataclass(frozen=True, slots=True)
class PackedDraws:
    """D draws of a person's costs, which need neither the prior nor the data set to be read."""

    classes: tuple[str, ...]
    sizes: tuple[int, ...]
    values: bytes
    """(D, C + 1 + 2S) little-endian float32: the miss of each of these classes and of any other,
    then the handling at each size, then the harm."""
    alarms: bytes = b""
    """(D, C + 1) The alarms. This and the fields below are empty if the costs lack that part."""
    grouping: bytes = b""
    """(D, 2) `within_group` and `further_group`."""
    confusion: bytes = b""
    """(D, C, C)"""
    acts: bytes = b""
    """(D,) A byte each: whether the gravest class listed is acted on."""


@dataclass(frozen=True, slots=True)
class Findings:
    """What the flexible utility makes of the answers. Models and classes are given by index."""

    leader: int
    """The uploaded contender with the least expected excess, or −1 if none was weighed."""
    settled: bool
    """This, `confidence` and `regret` describe the tailored rule, if that is a candidate."""
    confidence: float
    """The chance that the leader's excess is within `max_excess`."""
    contenders: tuple[int, ...]
    excess: tuple[float, ...]
    """The expected excess of each contender."""
    clipped: bool
    """Whether a pair probably costs so much that θ would be under 1."""
    misses: tuple[MissEstimate, ...]
    """The cost of a miss, for each class that was ticked or asked about."""
    sizes: tuple[SizeEstimate, ...]
    rates: tuple[Rate, ...] = ()
    """The rates that the result states. These and `draws` are set once the session has ended."""
    draws: PackedDraws | None = None
    regret: float = 0.0
    """The 95th percentile of the leader's cost per instance less the best contender's."""
    estimate: PackedDraws | None = None
    """The one draw that best stands for the person. Stored format 2 has none."""
    tailored_excess: float | None = None
    """The tailored rule's expected excess over the informed rule, if it is a candidate."""


@dataclass(frozen=True, slots=True)
class State:
    status: Status
    answered: int
    interval: Interval
    estimate: float
    intersection: Interval | None
    """The values of θ at which the paper's utility agrees with every answer."""
    question: Question | None
    trusted: bool | None = None
    """Whether the answers are unlike random clicks. This and `progress` are None in format 1."""
    progress: float | None = None
    """From 0 to 1. It does not go back while the person answers."""
    density: bytes = b""
    """For `flexible`: the probability of θ in equal bins of [1, 3], scaled to a peak of 255."""
    findings: Findings | None = None
    """Only the flexible utility has findings."""
