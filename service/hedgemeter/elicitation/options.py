"""What the caller decides about a session."""

from dataclasses import dataclass
from typing import Literal

from hedgemeter.elicitation.paper.utility import EVERY_THETA, Interval
from hedgemeter.elicitation.questions import Concerns, Correction, Evidence
from hedgemeter.schemas.costs import Costs

DEFAULT_BATCH_SIZE = 20

Utility = Literal["flexible", "paper"]


@dataclass(frozen=True, kw_only=True)
class Options:
    seed: int
    dataset_id: str | None = None
    study_id: str | None = None
    models: tuple[str, ...] | None = None
    respondent: str | None = None
    instructions: str | None = None
    """What the owner tells the respondent."""
    utility: Utility = "paper"
    """If the caller names none, `planning.default_utility` says which it is."""
    mode: str = "tolerant"
    builder: str = "compact"
    goal: str = "measure"
    interval: Interval = EVERY_THETA
    tolerance: float = 0.3
    max_regret: float = 0.005
    """For `paper`: the utility per instance that a decided model may lose."""
    max_excess: float = 0.1
    """For `flexible`: the excess within which the recommendation is settled."""
    costs: Costs | None = None
    """For `flexible`: the parts that are known, and so are not asked about."""
    earlier: tuple[Evidence, ...] = ()
    """For `flexible`: this person's answers in an earlier session, from `session.continued`."""
    concerns: Concerns | None = None
    corrections: tuple[Correction, ...] = ()
    """These and `concerns` come from an earlier session. `Session.options` adds this one's."""
    min_questions: int = 0
    """For `flexible`: how many questions to ask even if the choice already seems sure."""
    min_coverage: float = 0.0
    min_class_coverage: dict[str, float] | None = None
    order: tuple[str, ...] | None = None
    """The classes, from mild to grave."""
    groups: dict[str, tuple[str, ...]] | None = None
    prevalence: dict[str, float] | None = None
    """Each class's share of the cases in production."""
    max_set_size: int | None = None
    allow_empty: bool = True
    language: str | None = None
    max_questions: int = 30
    max_batch_size: int = DEFAULT_BATCH_SIZE
    closeness: float = 0.1
    """For `greedy`: how near the midpoint a threshold must be, as a share of the width."""
    accuracy: float | None = None
    """For `scenario`: how often the precise model is right."""


DEFAULTS = Options(seed=0)
