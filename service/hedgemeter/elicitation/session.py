"""A session is a log of events that only grows, and its state is a function of that log.

Each event records the state that it led to. So the log holds every question as it was shown,
an upgrade cannot rewrite history, and the first and last events alone say where a session stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from hedgemeter.elicitation.costs import class_indices
from hedgemeter.elicitation.data.dataset import Dataset
from hedgemeter.elicitation.flexible.step import revised
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.planning import begin, plan, progress
from hedgemeter.elicitation.questions import (
    Answer,
    Cell,
    Choice,
    Concerns,
    Correction,
    Evidence,
    Question,
    RateKind,
    Rows,
    evidence_of,
)
from hedgemeter.elicitation.state import State
from hedgemeter.elicitation.stated import distinct_classes
from hedgemeter.errors import Conflict, InvalidInput

MAX_UNDOS = 100
MAX_REVISIONS = 50
"""The most changes to concerns and rates. With `MAX_UNDOS`, it bounds the size of a log."""
UNDOS_MARK = "-u"
MAX_CARRIED = 60
"""How many of a person's latest answers a follow-up starts from."""
HONOURED = 1.5
"""A rate follows a correction if it comes within this factor of it."""

Rates = dict[tuple[RateKind, str | None], float | None]


@dataclass(frozen=True, slots=True)
class Started:
    at: datetime
    options: Options
    token: str
    state: State


@dataclass(frozen=True, slots=True)
class Answered:
    at: datetime
    choice: Choice
    state: State


@dataclass(frozen=True, slots=True)
class Undone:
    at: datetime
    state: State


@dataclass(frozen=True, slots=True)
class Concerned:
    at: datetime
    concerns: Concerns
    state: State


@dataclass(frozen=True, slots=True)
class Corrected:
    at: datetime
    correction: Correction
    state: State


Event = Started | Answered | Undone | Concerned | Corrected


class Step(NamedTuple):
    """A question with the answer that stands."""

    question: Question
    event: Answered


class Snapshot(NamedTuple):
    """Where a session stands, without its history."""

    id: str
    started: Started
    latest: Event


def start(options: Options, dataset: Dataset | None, token: str, at: datetime) -> Started:
    return Started(at, options, token, begin(options, dataset))


class Session:
    def __init__(self, id: str, events: Sequence[Event]) -> None:
        first = events[0]
        assert isinstance(first, Started)
        self.id = id
        self.events = events
        self.started = first
        self.steps: list[Step] = []
        self.state = first.state
        self._undone: list[str] = []
        """The question of each answer that was taken back."""
        self._opening = first.state
        """The state before the first answer."""
        self.concerns = first.options.concerns
        self.corrections = {(kind, name): rate for kind, name, rate in first.options.corrections}
        """The typed rates that stand, by kind and class."""
        for event in events[1:]:
            match event:
                case Answered():
                    assert self.state.question
                    self.steps.append(Step(self.state.question, event))
                case Undone():
                    self._undone.append(self.steps.pop().question.id)
                case Concerned():
                    self.concerns, self._opening = event.concerns, event.state
                case Corrected(correction=correction):
                    self.corrections = _with(self.corrections, correction)
            self.state = event.state

    @property
    def options(self) -> Options:
        """The options, with all that the person has said besides their answers."""
        corrections = _listed(self.corrections)
        return replace(self.started.options, concerns=self.concerns, corrections=corrections)

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.id, self.started, self.events[-1])

    @property
    def answers(self) -> list[Answer]:
        return [Answer(question.batch, event.choice) for question, event in self.steps]

    def answer(
        self, dataset: Dataset | None, question_id: str, choice: Choice, at: datetime
    ) -> Answered | None:
        """The event that records this answer, or None if it is recorded already."""
        question = self.state.question
        if question and question.id == question_id:
            answers = [*self.answers, Answer(question.batch, choice)]
            options = self.options
            state = plan(options, dataset, answers, progress(options, self.state))
            return Answered(at, choice, _after_undos(state, len(self._undone)))
        for step in self.steps:
            if step.question.id == question_id:
                if step.event.choice == choice:
                    return None
                raise Conflict(
                    f"That question already has the answer {step.event.choice!r}. "
                    "To change an answer, undo it first."
                )
        if question:
            raise Conflict(f"That question is not open. The open one is {question.id}.")
        raise Conflict(f"The session has ended ({self.state.status}) and has no open question.")

    def undo(self, question_id: str, at: datetime) -> Undone | None:
        """The event that takes back the latest answer, or None if that has just been done."""
        if isinstance(self.events[-1], Undone) and self._undone[-1] == question_id:
            return None
        if not self.steps:
            raise Conflict("There is no answer to undo.")
        if (latest := self.steps[-1].question.id) != question_id:
            raise Conflict(f"Only the latest answer can be undone: the one to {latest}.")
        if len(self._undone) >= MAX_UNDOS:
            raise Conflict(f"A session allows {MAX_UNDOS} undos. Go on, or start a new session.")
        before = self.steps[-2].event.state if len(self.steps) > 1 else self._opening
        return Undone(at, _after_undos(before, len(self._undone) + 1))

    def state_concerns(
        self, dataset: Dataset | None, grave: Sequence[str], alarms: Sequence[str], at: datetime
    ) -> Concerned | None:
        """The event that records these concerns, or None if they are recorded already."""
        dataset = self._revisable(dataset, "no opening")
        distinct_classes(grave, dataset.classes, "grave")
        distinct_classes(alarms, dataset.classes, "alarms")
        if (concerns := Concerns(tuple(grave), tuple(alarms))) == self.concerns:
            return None
        if self.steps:
            raise Conflict(
                "Concerns come before the first answer. To state them, undo the answers."
            )
        state = plan(replace(self.options, concerns=concerns), dataset, [])
        return Concerned(at, concerns, _after_undos(state, len(self._undone)))

    def correct(
        self,
        dataset: Dataset | None,
        kind: RateKind,
        label: str | None,
        estimate: float | None,
        at: datetime,
    ) -> Corrected | None:
        """The event that sets a rate or, given no estimate, withdraws it. None for no change."""
        dataset = self._revisable(dataset, "no rates to correct")
        class_indices([] if label is None else [label], dataset.classes, "label")
        if kind != "miss" and (label is None) != kind.endswith("empty"):
            message = "An alarm or a relative miss has a class, and an empty set has none."
            raise InvalidInput(message, "label")
        if self.corrections.get((kind, label)) == estimate:
            return None
        if self.state.question:
            raise Conflict("Rates can be corrected once the session has ended.")
        correction = Correction(kind, label, estimate)
        options = replace(self.options, corrections=_listed(_with(self.corrections, correction)))
        uncorrected = self.steps[-1].event.state if self.steps else self._opening
        if not (options.corrections or self._undone or self.started.options.corrections):
            return Corrected(at, correction, uncorrected)
        state = revised(options, dataset, self.answers, self.state)
        wanted = _honoured(self.options, dataset, self.state) | {(kind, label)}
        if estimate is not None and not wanted <= _honoured(options, dataset, state):
            raise InvalidInput(
                "No costs that fit the answers and the other corrections give a rate of "
                f"{estimate:g}, so it was not saved. Give one nearer to the present rate.",
                "estimate",
            )
        return Corrected(at, correction, state)

    def _revisable(self, dataset: Dataset | None, lacking: str) -> Dataset:
        if dataset is None or self.started.options.utility != "flexible":
            raise Conflict(f"The paper's utility treats all classes alike, so it has {lacking}.")
        if sum(isinstance(each, Concerned | Corrected) for each in self.events) >= MAX_REVISIONS:
            raise Conflict(f"A session allows {MAX_REVISIONS} changes to its concerns and rates.")
        return dataset


def continued(
    session: Session, classes: Sequence[str], options: Options, new_classes: Sequence[str]
) -> Options:
    """The options of a follow-up that starts from all that a person said in a flexible session.

    The classes are the same, in any order. Answers that were not trusted are left out.
    """
    before = session.options
    given = evidence_of(session.answers) if session.state.trusted else []
    places = class_indices(classes, new_classes, "dataset_id")

    def moved(rows: Rows) -> Rows:
        a, b = (Cell(k, held, tuple(places[n] for n in named)) for k, held, named in rows[2:])
        return Rows(rows.cases, None if rows.label is None else places[rows.label], a, b)

    earlier = [Evidence(tuple(map(moved, t)), choice) for t, choice in (*before.earlier, *given)]
    return replace(
        options,
        earlier=tuple(earlier[-MAX_CARRIED:]),
        concerns=before.concerns,
        corrections=before.corrections,
    )


def planned_id(question: Question) -> str:
    """The part of a question's id that stays the same when it is asked again."""
    return question.id.partition(UNDOS_MARK)[0]


def _after_undos(state: State, undos: int) -> State:
    """Give the open question an id that the log has never had.

    An answer or an undo that was meant for an earlier asking, and comes late, then matches nothing.
    """
    if not (undos and state.question):
        return state
    id = f"{planned_id(state.question)}{UNDOS_MARK}{undos}"
    return replace(state, question=replace(state.question, id=id))


def _honoured(options: Options, dataset: Dataset, state: State) -> set[tuple[RateKind, str | None]]:
    """The corrections that the state's rates follow, by kind and class."""
    assert state.findings
    names = dict[int | None, str](enumerate(dataset.classes))
    estimates = {(r.kind, names.get(r.label)): r.estimate for r in state.findings.rates}
    return {
        (kind, label)
        for kind, label, meant in options.corrections
        if meant and meant / HONOURED <= estimates.get((kind, label), 0) <= meant * HONOURED
    }


def _with(rates: Rates, correction: Correction) -> Rates:
    changed = rates | {(correction.kind, correction.label): correction.estimate}
    return {subject: rate for subject, rate in changed.items() if rate is not None}


def _listed(rates: Rates) -> tuple[Correction, ...]:
    return tuple(Correction(kind, label, rate) for (kind, label), rate in rates.items())
