"""A session's record: an entry for each event."""

from datetime import datetime

from msgspec import Struct, field

from hedgemeter.elicitation import session
from hedgemeter.elicitation.state import Rate
from hedgemeter.schemas.costs import Costs
from hedgemeter.store.formats.codec import Codec

Interval = tuple[float, float]
Tallies = tuple[tuple[int, bool, int], ...]
Cell = tuple[int, bool]
Trade = tuple[tuple[int, int | None, Cell, Cell], ...]
Range = tuple[float, float, float]


class Options(Struct):
    seed: int
    dataset_id: str | None
    models: tuple[str, ...] | None
    respondent: str | None
    mode: str
    builder: str
    goal: str
    interval: Interval
    tolerance: float
    max_regret: float
    min_coverage: float
    max_questions: int
    max_batch_size: int
    closeness: float
    accuracy: float | None
    study_id: str | None = None
    instructions: str | None = None
    utility: str = "paper"
    max_excess: float = 0.1
    costs: Costs | None = None
    earlier: tuple[tuple[Trade, str], ...] = ()
    min_class_coverage: dict[str, float] | None = None
    min_questions: int = 0
    order: tuple[str, ...] | None = None
    groups: dict[str, tuple[str, ...]] | None = None
    prevalence: dict[str, float] | None = None
    max_set_size: int | None = None
    allow_empty: bool = True
    language: str | None = None


class Batch(Struct, omit_defaults=True):
    gap: tuple[int, int, int]
    models: tuple[int, int] | None
    examples: tuple[int, ...]
    scenario: tuple[Tallies, Tallies] | None
    trade: Trade = ()
    forecast: tuple[float, float, float] | None = None


class Question(Struct):
    id: str
    batch: Batch


class PackedDraws(Struct):
    classes: tuple[str, ...]
    sizes: tuple[int, ...]
    values: bytes


class Findings(Struct):
    leader: int
    settled: bool
    confidence: float
    contenders: tuple[int, ...]
    excess: tuple[float, ...]
    clipped: bool
    misses: tuple[tuple[int, Range, bool], ...]
    sizes: tuple[tuple[int, Range, Range, bool, bool], ...]
    rates: tuple[Rate, ...]
    draws: PackedDraws | None
    regret: float = 0.0
    tailored_excess: float | None = None


class State(Struct, omit_defaults=True):
    status: str
    answered: int
    interval: Interval
    estimate: float
    intersection: Interval | None
    question: Question | None
    trusted: bool | None = None
    progress: float | None = None
    density: bytes = b""
    findings: Findings | None = None


class Event(Struct):
    at: datetime
    state: State = field(name="outlook")


class Started(Event):
    options: Options
    token: str


class Answered(Event):
    choice: str


EVENTS = Codec[session.Event](
    started=(Started, session.Started),
    answered=(Answered, session.Answered),
    undone=(Event, session.Undone),
)
FIRST_EVENT = Codec(started=(Started, session.Started))
