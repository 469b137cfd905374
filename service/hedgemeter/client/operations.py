"""A method for each operation of the API, under the name that the OpenAPI description gives it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

import msgspec

from hedgemeter.client.connection import Connection, as_json, without_none
from hedgemeter.client.presentation import ReadableAdvice
from hedgemeter.client.uploads import DataOptions, prepared
from hedgemeter.schemas.common import Choice
from hedgemeter.schemas.costs import Costs
from hedgemeter.schemas.datasets import (
    BestSets,
    Classes,
    CostRanking,
    Dataset,
    DatasetPage,
    Ranking,
    Scores,
)
from hedgemeter.schemas.exports import AnswerExport, AnswerRow, SessionExport, SessionRow
from hedgemeter.schemas.groups import Group
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.schemas.questions import Question
from hedgemeter.schemas.sessions import Answer, Answers, Posterior, Project, Session, SessionPage
from hedgemeter.schemas.studies import (
    AdoptedDecision,
    DecisionList,
    DecisionSummary,
    Deliveries,
    History,
    HistoryEntry,
    MemberFilter,
    MemberPage,
    Study,
    StudyMember,
    StudyPage,
    StudySummary,
    Welcome,
)
from hedgemeter.schemas.uploads import UploadPreview

if TYPE_CHECKING:
    from hedgemeter import Rule

LABEL_STUDIO = "label-studio"

Document: TypeAlias = dict[str, Any]
AnyCosts: TypeAlias = Costs | Mapping[str, Any]
"""As a session gives them, or typed in: `{"miss": {"malignant": 20}}`."""


class Floors(TypedDict, total=False):
    """The coverage that a model must have, and the shares of the classes at which it is judged."""

    min_coverage: float
    min_class_coverage: Mapping[Any, float]
    prevalence: Mapping[Any, float]
    """Each class's share in production."""


class Limits(Floors, total=False):
    """What the owner knows of the classes, and what the product must keep to."""

    order: Sequence[Any]
    """Every class, from mild to grave."""
    groups: Mapping[str, Sequence[Any]]
    max_set_size: int
    allow_empty: bool


class Candidacy(Floors, total=False):
    """Which models may be recommended. Calls that read with GET take no other limits."""

    models: Sequence[str]


class Requirements(Candidacy, Limits, total=False):
    pass


class ExportFilter(TypedDict, total=False):
    """What to limit an export to."""

    dataset_id: str
    study_id: str
    session_id: str


class StudySetup(TypedDict, total=False):
    name: str | None
    instructions: str | None
    """What each person reads before the first question."""
    webhook_url: str | None
    options: SessionOptions | Mapping[str, Any]
    """The options of each person's session, as in `{"min_coverage": 0.9}`."""
    invitation_limit: int


class Operations(Connection):
    def upload_dataset(
        self,
        data: Any,
        predictions: Any = None,
        *,
        name: str | None = None,
        **reading: Unpack[DataOptions],
    ) -> Dataset:
        """Store a test set, given as to `Client.study`."""
        with prepared(data, predictions, reading) as (file, query):
            query |= {"name": name}
            return self._call(Dataset, "POST", "datasets", query=query, file=file)

    def preview_upload(
        self, data: Any, predictions: Any = None, **reading: Unpack[DataOptions]
    ) -> UploadPreview:
        """How a test set would be read, or why it would be refused. Nothing is stored."""
        with prepared(data, predictions, reading) as (file, query):
            return self._call(UploadPreview, "POST", "uploads", "preview", query=query, file=file)

    def list_datasets(self) -> Iterator[Dataset]:
        """Every data set, oldest first."""
        return self._every(DatasetPage, "datasets")

    def get_dataset(self, dataset_id: str) -> Dataset:
        return self._get(Dataset, "datasets", dataset_id)

    def delete_dataset(
        self, dataset_id: str, *, with_sessions: bool = False, with_follow_ups: bool | None = None
    ) -> None:
        scope = {"with_sessions": with_sessions, "with_follow_ups": with_follow_ups}
        self._delete("datasets", dataset_id, **scope)

    def describe_classes(self, dataset_id: str, models: Sequence[str] | None = None) -> Classes:
        """Each model's misses, coverage and hedging, for each true class."""
        return self._get(Classes, "datasets", dataset_id, "classes", models=models)

    def rank_models(
        self, dataset_id: str, beta: float = 1, gamma: float = 3, **required: Unpack[Candidacy]
    ) -> Ranking:
        """Which model is best where, for θ from `beta` to `gamma`."""
        return self._get(
            Ranking, "datasets", dataset_id, "ranking", beta=beta, gamma=gamma, **required
        )

    def rank_models_by_costs(
        self, dataset_id: str, costs: AnyCosts, **required: Unpack[Requirements]
    ) -> CostRanking:
        return self._post(CostRanking, "datasets", dataset_id, "ranking", costs=costs, **required)

    def tailor_rule(self, dataset_id: str, costs: AnyCosts, **limits: Unpack[Limits]) -> "Rule":
        """The rule for known costs. `hedgemeter.fit_rule` makes one without a service."""
        return _rule(self._post(Document, "datasets", dataset_id, "rule", costs=costs, **limits))

    def summarise_group(self, dataset_id: str, **required: Unpack[Candidacy]) -> Group:
        """Everybody who has answered on a data set, and the model that serves them best."""
        return self._get(Group, "datasets", dataset_id, "group", **required)

    def get_dataset_report(self, dataset_id: str, **required: Unpack[Candidacy]) -> str:
        """A self-contained HTML page."""
        return self._get(str, "datasets", dataset_id, "report", **required)

    def score_predictions(
        self,
        data: Any,
        predictions: Any = None,
        *,
        costs: AnyCosts | None = None,
        theta: float | None = None,
        **reading: Unpack[DataOptions],
    ) -> Scores:
        """What a test set's models cost, by `costs` or at `theta`. Nothing is stored."""
        # In the form, since the costs of many classes are too long for a query.
        form = None if costs is None else {"costs": as_json(costs).decode()}
        with prepared(data, predictions, reading) as (file, query):
            query |= {"theta": theta}
            return self._call(Scores, "POST", "scores", query=query, file=file, form=form)

    def predict_sets(
        self,
        probabilities: Any,
        classes: Any = None,
        *,
        costs: AnyCosts | None = None,
        theta: float | None = None,
        rule: "Rule | Document | None" = None,
    ) -> list[list[Any]]:
        """Each row's set. `hedgemeter.best_sets` and `Rule` make the same without a service."""
        rule = rule if rule is None or isinstance(rule, dict) else rule.to_dict()
        rows = probabilities.to_numpy() if hasattr(probabilities, "to_numpy") else probabilities
        body = without_none({"classes": classes, "costs": costs, "theta": theta, "rule": rule})
        reply = self._post(BestSets, "predictions", probabilities=rows, **body)
        return msgspec.json.decode(reply.sets, type=list[list[Any]])

    def start_session(
        self, dataset_id: str | None = None, *, respondent: str | None = None, **options: Any
    ) -> Session:
        """A session outside any study. `options` are the fields of `SessionOptions`."""
        return self._post(
            Session, "sessions", dataset_id=dataset_id, respondent=respondent, **options
        )

    def list_sessions(self, dataset_id: str | None = None) -> Iterator[Session]:
        """Every session, oldest first."""
        return self._every(SessionPage, "sessions", dataset_id=dataset_id)

    def get_session(self, session_id: str) -> Session:
        return self._get(Session, "sessions", session_id)

    def delete_session(self, session_id: str) -> None:
        self._delete("sessions", session_id)

    def get_posterior(self, session_id: str) -> Posterior:
        return self._get(Posterior, "sessions", session_id, "posterior")

    def get_question(self, session_id: str) -> Question:
        """The open question. An instance's `display` is JSON, for `msgspec.json.decode`."""
        return self._get(Question, "sessions", session_id, "question")

    def get_question_text(self, session_id: str) -> str:
        return self._get(str, "sessions", session_id, "question.txt")

    def get_question_html(self, session_id: str, *, style: bool = True) -> str:
        return self._get(str, "sessions", session_id, "question.html", style=style)

    def state_concerns(
        self, session_id: str, grave: Sequence[Any] = (), alarms: Sequence[Any] = ()
    ) -> Session:
        """Before the first answer: the classes that are grave to miss, or dear to name wrongly."""
        return self._post(Session, "sessions", session_id, "concerns", grave=grave, alarms=alarms)

    def correct_rate(self, session_id: str, estimate: float | None, **rate: Any) -> Session:
        """Change a rate of the result, named by `kind` and `label`. None takes the change back."""
        return self._post(Session, "sessions", session_id, "corrections", estimate=estimate, **rate)

    def answer_question(self, session_id: str, question_id: str, choice: Choice) -> Session:
        """The session after the answer, with its next question."""
        body = {"question_id": question_id, "choice": choice}
        return self._post(Session, "sessions", session_id, "answers", **body)

    def list_answers(self, session_id: str) -> list[Answer]:
        return self._get(Answers, "sessions", session_id, "answers").answers

    def undo_answer(self, session_id: str, question_id: str) -> Session:
        return self._call(Session, "DELETE", "sessions", session_id, "answers", question_id)

    def get_session_rule(self, session_id: str) -> "Rule":
        return _rule(self._get(Document, "sessions", session_id, "rule"))

    def get_session_report(self, session_id: str) -> str:
        """A self-contained HTML page."""
        return self._get(str, "sessions", session_id, "report")

    def open_project(self, session_id: str, tool: str = LABEL_STUDIO) -> Project:
        """Have the session answered in an annotation tool."""
        return self._post(Project, "sessions", session_id, "integrations", tool)

    def delete_project(self, session_id: str, tool: str = LABEL_STUDIO) -> None:
        self._delete("sessions", session_id, "integrations", tool)

    def export_sessions(self, **within: Unpack[ExportFilter]) -> list[SessionRow]:
        return self._get(SessionExport, "export", "sessions", **within).sessions

    def export_answers(self, **within: Unpack[ExportFilter]) -> list[AnswerRow]:
        return self._get(AnswerExport, "export", "answers", **within).answers

    def open_study(self, dataset_id: str, **setup: Unpack[StudySetup]) -> Study:
        return self._post(Study, "studies", dataset_id=dataset_id, **setup)

    def list_studies(
        self, *, name: str | None = None, dataset_id: str | None = None
    ) -> Iterator[StudySummary]:
        """Every study, or those of one name or on one data set, newest first."""
        return self._every(StudyPage, "studies", name=name, dataset_id=dataset_id)

    def get_study(self, study_id: str) -> Study:
        return self._get(Study, "studies", study_id)

    def get_study_summary(self, study_id: str, *, within: float | None = None) -> StudySummary:
        """The cheap call to poll with. `within` allows it one attempt of so many seconds."""
        return self._call(StudySummary, "GET", "studies", study_id, "summary", within=within)

    def change_study(self, study_id: str, **changes: Any) -> Study:
        """`changes` are the fields of `StudyChange`."""
        return self._patch(Study, "studies", study_id, **changes)

    def delete_study(self, study_id: str, *, with_follow_ups: bool | None = None) -> None:
        """Delete a study and its sessions. Its data set stays."""
        self._delete("studies", study_id, with_follow_ups=with_follow_ups)

    def get_study_recommendation(
        self, study_id: str, *, dataset_id: str | None = None, incumbent: str | None = None
    ) -> ReadableAdvice:
        """What the panel should deploy, of the study's models or those of another data set."""
        query = {"dataset_id": dataset_id, "incumbent": incumbent}
        return self._get(ReadableAdvice, "studies", study_id, "recommendation", **query)

    def get_study_rule(self, study_id: str, *, dataset_id: str | None = None) -> "Rule":
        """The panel's rule as of today, for the study's probabilities or another data set's."""
        return _rule(self._get(Document, "studies", study_id, "rule", dataset_id=dataset_id))

    def adopt_decision(self, study_id: str, **advice: Any) -> AdoptedDecision:
        """`advice` are the fields of `NewDecision`. With none, today's advice is adopted."""
        return self._post(AdoptedDecision, "studies", study_id, "decisions", **advice)

    def list_decisions(self, study_id: str) -> list[DecisionSummary]:
        return self._get(DecisionList, "studies", study_id, "decisions").decisions

    def get_decision(self, study_id: str, decision_id: str) -> AdoptedDecision:
        return self._get(AdoptedDecision, "studies", study_id, "decisions", decision_id)

    def get_decision_rule(self, study_id: str, decision_id: str) -> "Rule":
        return _rule(self._get(Document, "studies", study_id, "decisions", decision_id, "rule"))

    def get_decision_report(self, study_id: str, decision_id: str) -> str:
        """A self-contained HTML page."""
        return self._get(str, "studies", study_id, "decisions", decision_id, "report")

    def get_history(self, study_id: str) -> Iterator[HistoryEntry]:
        return self._every(History, "studies", study_id, "history")

    def open_follow_up(self, study_id: str, dataset_id: str, **changes: Any) -> Study:
        """A study of other models, in which each member starts from their answers."""
        return self._post(
            Study, "studies", study_id, "follow-ups", dataset_id=dataset_id, **changes
        )

    def join_study(self, study_id: str, respondent: str | None = None) -> Session:
        return self._post(Session, "studies", study_id, "sessions", respondent=respondent)

    def list_members(
        self, study_id: str, only: MemberFilter | None = None, *, name: str | None = None
    ) -> Iterator[StudyMember]:
        return self._every(MemberPage, "studies", study_id, "members", only=only, name=name)

    def change_member(self, study_id: str, session_id: str, *, left_out: bool) -> StudyMember:
        return self._patch(
            StudyMember, "studies", study_id, "members", session_id, left_out=left_out
        )

    def get_invitation(self, study_id: str) -> Welcome:
        return self._get(Welcome, "studies", study_id, "invitation")

    def change_invitation(
        self, study_id: str, *, open: bool | None = None, limit: int | None = None
    ) -> Study:
        body = without_none({"open": open, "limit": limit})
        return self._patch(Study, "studies", study_id, "invitation", **body)

    def replace_invitation(self, study_id: str) -> Study:
        return self._post(Study, "studies", study_id, "invitation")

    def replace_results_link(self, study_id: str) -> Study:
        return self._post(Study, "studies", study_id, "results-link")

    def revoke_results_link(self, study_id: str) -> None:
        self._delete("studies", study_id, "results-link")

    def get_study_dataset(self, study_id: str) -> Dataset:
        return self._get(Dataset, "studies", study_id, "dataset")

    def describe_study_classes(self, study_id: str) -> Classes:
        return self._get(Classes, "studies", study_id, "classes")

    def rank_study_models(
        self, study_id: str, costs: AnyCosts, **required: Unpack[Requirements]
    ) -> CostRanking:
        return self._post(CostRanking, "studies", study_id, "ranking", costs=costs, **required)

    def get_study_report(self, study_id: str) -> str:
        """A self-contained HTML page."""
        return self._get(str, "studies", study_id, "report")

    def preview_study(self, study_id: str) -> Question:
        """A first question, which nobody is asked."""
        return self._get(Question, "studies", study_id, "preview")

    def preview_dataset(self, dataset_id: str, **options: Any) -> Question:
        """A first question of a study that would have these session options."""
        return self._post(Question, "datasets", dataset_id, "preview", options=options)

    def rotate_webhook_secret(self, study_id: str) -> Study:
        return self._post(Study, "studies", study_id, "webhook-secret")

    def get_deliveries(self, study_id: str) -> Deliveries:
        return self._get(Deliveries, "studies", study_id, "deliveries")


def _rule(document: Document) -> "Rule":
    from hedgemeter import Rule  # It loads numpy, which commands do without.

    return Rule.from_dict(document)
