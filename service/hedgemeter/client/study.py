"""A study, from its invitation to what is deployed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack
from urllib.parse import quote

from hedgemeter.client import presentation
from hedgemeter.client.connection import logger, progress_bar
from hedgemeter.client.operations import Operations, StudySetup
from hedgemeter.client.presentation import TAILORED, ReadableAdvice, ReadableTable
from hedgemeter.client.uploads import DataOptions
from hedgemeter.errors import (
    Conflict,
    HedgemeterError,
    InvalidInput,
    Misconfigured,
    NotFound,
    Unavailable,
)
from hedgemeter.schemas import studies
from hedgemeter.schemas.studies import (
    AdoptedDecision,
    DecisionSummary,
    HistoryEntry,
    StudyMember,
    StudySummary,
)

if TYPE_CHECKING:
    from hedgemeter import Rule
    from hedgemeter.client.sweep.predictor import Predictor

DEPLOYED = "deployed"
CHECK_NAME = "Checked by study {}"
"""A check gives its upload this name, so that deleting the study can find and delete it too."""
USUAL_IN_A_SWEEP = ("large_sets", "many_empty_sets")
"""Warnings that a sweep keeps quiet: its lowest and highest levels always cause them."""
SHORTEST_POLL_SECONDS = 0.1
LONGEST_POLL_SECONDS = 3
POLL_TIMEOUT_SECONDS = 10


class TimedOut(HedgemeterError, TimeoutError):
    """Too few people answered in the time that was allowed. The study goes on."""


class SweepOptions(TypedDict, total=False):
    classes: Any
    """With scores in place of a classifier: the class of each column."""
    logits: bool
    """Whether those scores are logits, and not probabilities."""
    levels: Sequence[float]
    """Confidence levels. By default 0.8, 0.9, 0.95, 0.98 and 0.99."""
    methods: Sequence[str]
    """By default all of `lac`, `aps`, `raps`, `class_conditional` and `top_k`."""
    display: Any
    """What respondents see of each row, or False. By default the features, if at most 50."""
    seed: int
    """The seed for splitting the rows, and for methods that draw random numbers to calibrate."""


class Workspace(Operations):
    """A service, and the folder on this machine in which sweeps keep their classifiers."""

    data_dir: Path

    def sweep_path(self, dataset_id: str) -> Path:
        return self.data_dir / "sweeps" / f"{quote(dataset_id, safe='')}.pickle"

    @contextmanager
    def uploaded(
        self, labels: Any, predictions: Any, quiet: Sequence[str] = (), **details: Any
    ) -> Iterator[str]:
        """Upload a data set and yield its id. It is deleted if the block's request is refused."""
        dataset = self.upload_dataset(labels, predictions, **details)
        for notice in dataset.warnings:
            if notice.code not in quiet and notice.bears_on():
                logger.warning("%s", notice.message)
        try:
            yield dataset.id
        except (InvalidInput, Conflict, Misconfigured):
            self.discard(dataset.id)
            raise

    def discard(self, dataset_id: str) -> None:
        """Delete a data set and its sweep, unless something still uses them."""
        with suppress(Conflict, FileNotFoundError, NotADirectoryError):
            with suppress(NotFound):
                self.delete_dataset(dataset_id)
            self.sweep_path(dataset_id).unlink()


class Study:
    """A study on a service. Its fields are as of opening it, and its methods ask the service."""

    def __init__(self, client: Workspace, summary: StudySummary) -> None:
        self.client = client
        self.id = summary.id
        self.name = summary.name
        self.dataset_id = summary.dataset_id
        self.invite_url = summary.invite_url or None
        """The one link to send to everybody who is to answer. A read-only key has none."""
        self.results_url = summary.results_url or None
        """A read-only link, which shows no instance."""
        self.left_out: dict[str, str] = {}
        """Straight after `Client.sweep`: why each other method and level is no candidate."""

    def status(self) -> studies.Study:
        """Who has joined, who counts, and the recommendation so far."""
        return self.client.get_study(self.id)

    def members(self) -> list[StudyMember]:
        return list(self.client.list_members(self.id))

    def wait(self, respondents: int = 1, timeout: float | None = None) -> ReadableAdvice:
        """The result, once so many people have finished and count. Random clickers do not.

        It outlasts a restart of the service. After `timeout` seconds it raises `TimeoutError`.
        """
        if respondents < 1:
            raise InvalidInput("Wait for at least 1 respondent.", "respondents")
        began = time.monotonic()
        deadline = began + (inf if timeout is None else timeout)
        style = {"bar_format": "{desc} {n}/{total} [{elapsed}{postfix}]", "miniters": 0}
        with progress_bar(self.client.progress, "Waiting for answers", respondents, **style) as bar:
            while True:
                try:
                    summary = self.client.get_study_summary(self.id, within=POLL_TIMEOUT_SECONDS)
                    if summary.counted >= respondents:
                        return self.result()
                except Unavailable as error:
                    state = str(error)
                else:
                    state = presentation.turnout(summary)
                    bar.n = summary.counted
                bar.set_postfix_str(state, refresh=False)
                bar.update(0)
                if (now := time.monotonic()) >= deadline:
                    raise TimedOut(f"Waited {timeout:g} s for {respondents} to count. {state}")
                pause = min(max((now - began) / 10, SHORTEST_POLL_SECONDS), LONGEST_POLL_SECONDS)
                time.sleep(min(pause, deadline - now))

    def result(self, incumbent: str | None = None) -> ReadableAdvice:
        """What to deploy, by the answers so far. With `incumbent`, whether to leave that model."""
        return self.client.get_study_recommendation(self.id, incumbent=incumbent)

    def misses(self, *models: str) -> ReadableTable:
        """How many rows of each class the models miss: by default the winner and the runner-up."""
        if not models and (best := self.client.get_study_summary(self.id).recommendation):
            models = (best.model, *(rival.model for rival in best.rivals[:1]))
        return presentation.misses(self.client.describe_study_classes(self.id), models)

    def adopt(self, note: str | None = None, *, model: str | None = None) -> AdoptedDecision:
        """Record today's advice as the decision, which later answers do not change.

        Pass the `model` that you were advised, to get a `Conflict` if the advice has changed.
        """
        return self.client.adopt_decision(self.id, note=note, model=model)

    def decisions(self) -> list[DecisionSummary]:
        """What has been adopted, newest first."""
        return self.client.list_decisions(self.id)

    def history(self) -> list[HistoryEntry]:
        """What owners have done to the study, newest first."""
        return list(self.client.get_history(self.id))

    def rule(self, *, adopted: bool = True) -> "Rule":
        """The rule that was adopted; before that, or with `adopted=False`, today's."""
        if adopted and (decision := self.client.get_study_summary(self.id).adopted):
            return self.client.get_decision_rule(self.id, decision.id)
        return self.client.get_study_rule(self.id)

    def predictor(
        self, model: str | None = None, *, calibration: tuple[Any, Any] | None = None
    ) -> "Predictor":
        """What was adopted in a study that `Client.sweep` opened; before that, today's advice.

        Args:
            model: Another candidate. `tailored` is the rule for the answers as they are today.
            calibration: Features and labels on which to calibrate it again. Choosing favours a
                conformal method that was lucky, so only unseen rows make its guarantee exact.
        """
        from hedgemeter.client.sweep.predictor import Candidates

        decision = None if model else self.client.get_study_summary(self.id).adopted
        candidates = Candidates.load(self.client.sweep_path((decision or self).dataset_id))
        model = model or (decision or self.result()).model
        if model == TAILORED or (decision and decision.has_rule):
            return candidates.tailored(self.rule(adopted=bool(decision)), calibration)
        if model == DEPLOYED:
            raise Conflict("The advice is to keep the deployed predictor, so there is no new one.")
        return candidates.predictor(model, calibration)

    def check(
        self,
        labels: Any,
        predictions: Any = None,
        *,
        incumbent: str | None = None,
        adopt: bool = False,
        **reading: Unpack[DataOptions],
    ) -> ReadableAdvice:
        """Judge new models, given as to `Client.study`, by the answers that the panel gave.

        The upload is deleted again, unless a follow-up is advised or a decision is adopted.

        Args:
            incumbent: The one among them that is deployed. By default it is the adopted one.
            adopt: Whether to adopt the advice, if that is to switch.
        """
        with self._judging(labels, predictions, incumbent, adopt, **reading) as result:
            return result

    def recheck(
        self,
        classifier: Any,
        features: Any = None,
        labels: Any = None,
        *,
        deployed: Any = None,
        adopt: bool = False,
        **options: Unpack[SweepOptions],
    ) -> tuple[ReadableAdvice, "Predictor"]:
        """Refit the rule and the sweep for a retrained classifier, from the stored answers.

        The predictor that is returned is the new winner if it beats the deployed one beyond
        sampling noise, and otherwise the deployed one. Neither may have seen the rows.

        Args:
            deployed: The predictor in use; by default `predictor()`. With scores in place of a
                classifier, pass its sets for the same rows.
            adopt: Whether to adopt the advice, if that is to switch.
        """
        from hedgemeter.client.sweep.run import Sweep

        deployed = self.predictor() if deployed is None else deployed
        swept = Sweep(classifier, features, labels, self.client.progress, **options)
        sets = {DEPLOYED: swept.sets_of(deployed)} | swept.predictions
        details = swept.details | {"quiet": USUAL_IN_A_SWEEP}
        with self._judging(swept.labels, sets, DEPLOYED, adopt, **details) as result:
            if result.follow_up_advised or (adopt and result.switch):
                swept.candidates.save(self.client.sweep_path(result.dataset_id))
            if not result.switch:
                return result, deployed
            if result.model != TAILORED:
                return result, swept.candidates.predictor(result.model)
            rule = self.client.get_study_rule(self.id, dataset_id=result.dataset_id)
            return result, swept.candidates.tailored(rule)

    def follow_up(self, result: ReadableAdvice, **changes: Unpack[StudySetup]) -> "Study":
        """Ask the panel about the models of a check. Each member has a `respondent_url`."""
        opened = self.client.open_follow_up(
            self.id, result.dataset_id, incumbent=result.incumbent or "", **changes
        )
        return Study(self.client, opened)

    def delete(self, *, with_follow_ups: bool | None = None) -> None:
        """Delete the study and its answers; also its data sets and sweeps, unless others use them.

        If it has follow-ups, say whether they go too.
        """
        client, status = self.client, self.status()
        doomed = [self.id, *(status.follow_ups if with_follow_ups else ())]
        dataset_ids = {client.get_study_summary(id).dataset_id for id in doomed}
        checks = {CHECK_NAME.format(id) for id in doomed}
        dataset_ids |= {each.id for each in client.list_datasets() if each.name in checks}
        if status.follows:
            # The earlier study may have adopted a model from this one's data set.
            with suppress(NotFound):
                dataset_ids -= {each.dataset_id for each in client.list_decisions(status.follows)}
        client.delete_study(self.id, with_follow_ups=with_follow_ups)
        for dataset_id in dataset_ids:
            client.discard(dataset_id)

    @contextmanager
    def _judging(
        self, labels: Any, predictions: Any, incumbent: str | None, adopt: bool, **details: Any
    ) -> Iterator[ReadableAdvice]:
        """Upload models and yield the advice on them. The upload is kept until the block ends."""
        self.result()  # If nobody counts, this raises before a long upload.
        name = CHECK_NAME.format(self.id)
        with self.client.uploaded(labels, predictions, name=name, **details) as dataset_id:
            judged = {"dataset_id": dataset_id, "incumbent": incumbent}
            yield (result := self.client.get_study_recommendation(self.id, **judged))
            if adopt and result.switch:
                self.client.adopt_decision(self.id, model=result.model, **judged)
            elif not result.follow_up_advised:
                self.client.discard(dataset_id)

    def __repr__(self) -> str:
        return f"Study(id={self.id!r}, name={self.name!r})"

    def _repr_html_(self) -> str:
        dataset = self.client.get_study_dataset(self.id)
        return presentation.study_html(self.status(), dataset, self.left_out, self.client.is_local)
