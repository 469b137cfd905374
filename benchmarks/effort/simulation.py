"""Run sessions in process, with simulated respondents."""

import time
from dataclasses import dataclass, field, replace
from random import Random
from statistics import fmean

from hedgemeter import ingest
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.data.examples import Example
from hedgemeter.elicitation.data.summary import summarise
from hedgemeter.elicitation.flexible.tuning import TUNED
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.paper.utility import Interval
from hedgemeter.elicitation.planning import plan
from hedgemeter.elicitation.questions import Answer


@dataclass(frozen=True)
class Material:
    """A data set, and the models that sessions on it may use."""

    name: str
    dataset: Dataset
    examples: list[Example]
    models: tuple[str, ...] | None = None

    @classmethod
    def read(cls, path):
        dataset, examples = summarise(ingest.read(path, "application/x-ndjson"))
        return cls(path.name.partition(".")[0], dataset, examples)

    def only(self, *models):
        return replace(self, models=models)

    def sides(self, batch):
        """Each side's sets, as (size, whether it is right)."""
        if batch.scenario:
            return [
                [(tally.size, tally.correct) for tally in side for _ in range(tally.cases)]
                for side in batch.scenario
            ]
        rows = [self.examples[number] for number in batch.examples]
        return [
            [(len(shown), row.label in shown) for row, shown in zip(rows, side, strict=True)]
            for side in zip(*batch.sets(rows), strict=True)
        ]


@dataclass
class Trial:
    """One simulated person's session, and what it cost them."""

    material: Material
    theta: float
    random: Random
    status: str = "active"
    interval: Interval | None = None
    batches: list[int] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)
    """Before each batch, and at the end."""
    labels: int = 0
    seconds: float = 0.0
    """Processor time spent on choosing questions."""

    def ask(self, respondent, batch):
        sides = self.material.sides(batch)
        self.batches.append(len(sides[0]))
        self.labels += sum(size for side in sides for size, _ in side)
        a, b = ([size * right for size, right in side] for side in sides)
        return respondent.choose(a, b, self.theta, self.random)

    def note(self, interval):
        self.interval = interval
        self.widths.append(interval.width)

    @property
    def holds(self):
        return self.interval.beta - 1e-9 <= self.theta <= self.interval.gamma + 1e-9


def hedgemeter(trial, respondent, utility="paper", tuning=TUNED, **options):
    material, answers = trial.material, []
    options = Options(
        seed=trial.random.getrandbits(31), models=material.models, utility=utility, **options
    )
    while True:
        began = time.process_time()
        state = plan(options, material.dataset, answers, tuning=tuning)
        trial.seconds += time.process_time() - began
        trial.note(state.interval)
        if state.question is None:
            trial.status = state.status
            return
        batch = state.question.batch
        answers.append(Answer(batch, trial.ask(respondent, batch)))


def simulate(method, materials, respondent, sessions, seed=0, **options):
    """θ is uniform on [1, 3], one draw from each of equal strata, and the same for every method."""
    trials = []
    for number in range(sessions):
        random = Random(f"{seed} {number}")
        theta = 1 + 2 * (number + random.random()) / sessions
        trials.append(Trial(materials[number % len(materials)], theta, random))
        method(trials[-1], respondent, **options)
    return trials


@dataclass(frozen=True)
class Effort:
    """Means over sessions, but for the largest batch."""

    questions: float
    rows: float
    labels: float
    largest_batch: int
    coverage: float
    converged: float
    step_seconds: float

    @classmethod
    def of(cls, trials):
        return cls(
            questions=fmean(len(trial.batches) for trial in trials),
            rows=fmean(sum(trial.batches) for trial in trials),
            labels=fmean(trial.labels for trial in trials),
            largest_batch=max(max(trial.batches, default=0) for trial in trials),
            coverage=fmean(trial.holds for trial in trials),
            converged=fmean(trial.status in ("converged", "decided") for trial in trials),
            step_seconds=sum(t.seconds for t in trials) / sum(len(t.widths) for t in trials),
        )
