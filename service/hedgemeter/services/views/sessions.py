"""Sessions and their history, in full for an owner and blind for a respondent."""

from collections.abc import Iterator
from contextlib import suppress

from hedgemeter.elicitation import session
from hedgemeter.elicitation.decisions.members import looks_random
from hedgemeter.elicitation.planning import density, progress
from hedgemeter.elicitation.session import Snapshot
from hedgemeter.errors import NotFound
from hedgemeter.languages import ENGLISH, speaking
from hedgemeter.schemas.common import Interval
from hedgemeter.schemas.costs import Costs
from hedgemeter.schemas.sessions import Answer, Concerns, LastAnswer, Posterior, Session
from hedgemeter.services.options import expected_questions, question_range, shown
from hedgemeter.services.service import Service
from hedgemeter.services.views import costs
from hedgemeter.services.views.common import interval_or_none, page_link
from hedgemeter.services.views.questions import open_question, question
from hedgemeter.services.views.results import result
from hedgemeter.store.formats.codec import Unreadable
from hedgemeter.wording import PAPER_ASSUMES


def live_session(
    service: Service, log: session.Session, root_url: str | None, blind: bool
) -> Session:
    """A session with what it takes to go on with it: the open question and the last answer."""
    snapshot, options = log.snapshot, log.started.options
    reply = _blind_session(snapshot) if blind else full_session(service, snapshot, root_url)
    reply.study_name, reply.language = _study_name(service, options.study_id), options.language
    reply.instructions = options.instructions
    reply.question = open_question(service, snapshot, blind)
    last = log.steps[-1] if log.steps else None
    reply.last_answer = last and LastAnswer(last.question.id, last.event.choice)
    dataset = service.sessions.dataset(options)
    classes = dataset.classes if dataset else ()
    reply.result = result(log, classes)
    reply.concerns = log.concerns and Concerns(*map(list, log.concerns))
    takes_concerns = options.utility == "flexible" and reply.question and not log.steps
    if takes_concerns or (reply.result and reply.result.correctable):
        reply.classes = list(options.order or classes)
    return reply


def _study_name(service: Service, study_id: str | None) -> str | None:
    """The study's name. None if the study is damaged or half deleted, so members can go on."""
    with suppress(NotFound, Unreadable):
        return service.studies.get(study_id).setup.name if study_id else None
    return None


def _blind_session(snapshot: Snapshot) -> Session:
    state = snapshot.latest.state
    reply = Session(
        id=snapshot.id,
        status=state.status,
        answered=state.answered,
        progress=progress(snapshot.started.options, state),
        expected_questions=expected_questions(snapshot.started.options),
        question_range=list(question_range(snapshot.started.options)),
        respondent=snapshot.started.options.respondent,
    )
    if state.status != "active":
        reply.interval, reply.estimate = Interval(*state.interval), state.estimate
    return reply


def full_session(service: Service, snapshot: Snapshot, root_url: str | None) -> Session:
    """A session as its owner sees it. Without `root_url`, it has no link, and so no token."""
    options, state = snapshot.started.options, snapshot.latest.state
    reply = _blind_session(snapshot)
    reply.interval, reply.estimate = Interval(*state.interval), state.estimate
    reply.intersection = interval_or_none(state.intersection)
    reply.recommendation = service.sessions.recommendation(snapshot)
    reply.utility, reply.costs = options.utility, estimated_costs(service, snapshot)
    reply.assumptions = PAPER_ASSUMES if options.utility == "paper" else None
    reply.study_id = options.study_id
    if root_url:
        reply.respondent_url = respondent_url(snapshot, root_url)
    reply.dataset_id = options.dataset_id
    reply.options = shown(options)
    reply.created_at, reply.updated_at = snapshot.started.at, snapshot.latest.at
    return reply


def estimated_costs(service: Service, snapshot: Snapshot) -> Costs | None:
    """A flexible session's costs, or None if its answers look random."""
    options, state = snapshot.started.options, snapshot.latest.state
    if state.findings is None or looks_random(state):
        return None
    dataset = service.sessions.dataset(options)
    assert dataset
    return costs.estimate(options, state.findings, dataset.classes)


def respondent_url(snapshot: Snapshot, root_url: str) -> str:
    return page_link(root_url, "respond", snapshot.id, snapshot.started.token)


def answers(
    service: Service, log: session.Session, blind: bool, language: str = ENGLISH
) -> Iterator[Answer]:
    """The answers that stand. They are made one at a time, since each holds its whole question."""

    options = log.started.options

    def answer(step: session.Step) -> Answer:
        asked, event = step
        with speaking(language):
            put = question(service, asked, options.dataset_id, blind, options.groups)
        reply = Answer(asked.id, event.choice, event.at, put)
        if not blind:
            reply.interval, reply.estimate = Interval(*event.state.interval), event.state.estimate
        return reply

    return map(answer, log.steps)


def posterior(service: Service, log: session.Session) -> Posterior:
    options, state = log.started.options, log.state
    thetas, probabilities = density(options, service.sessions.dataset(options), log.answers, state)
    intervals = Interval(*state.interval), interval_or_none(state.intersection)
    return Posterior(thetas.tolist(), probabilities.tolist(), *intervals)
