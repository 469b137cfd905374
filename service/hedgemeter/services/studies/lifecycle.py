"""Open a study, and change its settings. `by` is the fingerprint of the key that does so."""

import base64
import secrets
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from msgspec import UNSET, structs

from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.planning import begin
from hedgemeter.elicitation.questions import Question
from hedgemeter.errors import Conflict
from hedgemeter.schemas.options import SessionOptions
from hedgemeter.schemas.studies import InvitationChange, NewStudy, StudyChange
from hedgemeter.services.datasets import missing_as_bad_input
from hedgemeter.services.idempotency import IdempotencyKey, create_once
from hedgemeter.services.ids import new_token
from hedgemeter.services.options import options_of
from hedgemeter.services.service import Service
from hedgemeter.services.sessions import require_floors_in_reach
from hedgemeter.services.studies.destinations import destination
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.views.common import given_fields
from hedgemeter.store.collections import STUDIES
from hedgemeter.store.formats.studies import (
    CHANGES,
    OPENINGS,
    Change,
    InvitationLink,
    Opened,
    Setup,
    Webhook,
)

SECRET_BYTES = 32
SECRETS_OVERLAP = timedelta(days=1)


def open_study(
    service: Service, given: NewStudy, key: IdempotencyKey | None = None, by: str | None = None
) -> StudyLog:
    """Store a new study, with an open invitation."""
    with missing_as_bad_input():
        id = create_once(
            service.store, key, STUDIES, lambda: first_entries(service, given, by), given.dataset_id
        )
    return service.studies.get(id)


def first_entries(service: Service, given: NewStudy, by: str | None = None) -> list[bytes]:
    """A new study's log."""
    now, options = datetime.now(UTC), study_options(service, given.dataset_id, given.options)
    webhook = with_address(service, Webhook(None, new_secret(), now), given.webhook_url)
    # Try the options now, so that a fault is shown to the owner and not to the first respondent.
    first_question(service, options)
    opened = Opened(
        now, replace(options, instructions=None), given.options.seed not in (UNSET, None)
    )
    invitation = InvitationLink(new_token(), given.invitation_limit)
    setup = Setup(
        given.name, given.instructions or options.instructions, invitation, new_token(), webhook
    )
    return [OPENINGS.encode(opened), CHANGES.encode(Change(now, by, setup))]


def study_options(service: Service, dataset_id: str, given: SessionOptions) -> Options:
    """The options of a study's sessions. Defaults are filled in, so no upgrade changes them."""
    service.datasets.get(dataset_id)
    return options_of(service.datasets, given, dataset_id=dataset_id, goal="choose_model")


def first_question(service: Service, options: Options) -> Question | None:
    """What a session with these options would begin with. Nothing is stored.

    Raises `InvalidInput` if such a session could not start, or could not be given advice.
    """
    dataset = service.datasets.load(options.dataset_id or "")
    state = begin(options, dataset)
    require_floors_in_reach(options, dataset, state)
    return state.question


def revise(service: Service, id: str, given: StudyChange, by: str | None) -> StudyLog:
    """Change a study's name, instructions, webhook, floors or production shares."""

    def edit(study: StudyLog) -> Setup:
        if given.settings_revision not in (None, study.setup_position):
            raise Conflict(
                "The study's settings have changed since you read them. Read them again, and "
                "repeat your change.",
                "settings_revision",
            )
        parts = {
            name: part
            for name, part in given_fields(given).items()
            if name in ("name", "instructions")
        }
        if given.options is not UNSET:
            parts["options"] = options = study.setup.options | given_fields(given.options)
            if "min_coverage" in options:
                options["min_coverage"] = options["min_coverage"] or 0.0
            _check_options(service, replace(study, setup=structs.replace(study.setup, **parts)))
        if given.webhook_url is not UNSET:
            webhook = study.setup.webhook
            if given.webhook_url and not webhook.url:
                model = service.studies.rosters.model(service.studies.rosters.of(study))
                webhook = structs.replace(webhook, since=datetime.now(UTC), model=model)
            parts["webhook"] = with_address(service, webhook, given.webhook_url)
        return structs.replace(study.setup, **parts)

    study = _revise(service, id, by, edit)
    service.studies.notice_events(id)
    return study


def with_address(service: Service, webhook: Webhook, url: str | None) -> Webhook:
    """The webhook at this address. It gets a new secret if it had another address before."""
    if url is not None:
        destination(url, service.settings.webhook_hosts)
    if webhook.url not in (None, url):
        webhook = structs.replace(webhook, secret=new_secret(), old_secret=None)
    return structs.replace(webhook, url=url, number=webhook.number + bool(url))


def rotate_secret(service: Service, id: str, by: str | None) -> StudyLog:
    """Give the webhook a new secret. The old one signs too for a while, so no event is refused."""

    def edit(study: StudyLog) -> Setup:
        old = study.setup.webhook.secret, datetime.now(UTC) + SECRETS_OVERLAP
        webhook = structs.replace(study.setup.webhook, secret=new_secret(), old_secret=old)
        return structs.replace(study.setup, webhook=webhook)

    return _revise(service, id, by, edit)


def revise_invitation(
    service: Service, id: str, given: InvitationChange, by: str | None
) -> StudyLog:
    def edit(study: StudyLog) -> Setup:
        invitation = structs.replace(study.setup.invitation, **given_fields(given))
        return structs.replace(study.setup, invitation=invitation)

    return _revise(service, id, by, edit)


def replace_invitation(service: Service, id: str, by: str | None) -> StudyLog:
    """Make a new link, which has admitted nobody. A closed invitation stays closed."""

    def edit(study: StudyLog) -> Setup:
        old = study.setup.invitation
        invitation = structs.replace(old, token=new_token(), number=old.number + 1)
        return structs.replace(study.setup, invitation=invitation)

    return _revise(service, id, by, edit)


def set_results_token(service: Service, id: str, token: str | None, by: str | None) -> StudyLog:
    """Replace the results link or, with None, revoke it."""
    return _revise(service, id, by, lambda study: structs.replace(study.setup, results_token=token))


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(SECRET_BYTES)).decode()


def _check_options(service: Service, study: StudyLog) -> None:
    """Raise `InvalidInput` unless a study with these options can still ask and decide."""
    first_question(service, study.options)
    if (roster := replace(service.studies.roster(study.id), study=study)).counted:
        service.studies.rosters.decision(roster, study.dataset_id, study.opened.incumbent)


def _revise(
    service: Service, id: str, by: str | None, edit: Callable[[StudyLog], Setup]
) -> StudyLog:
    def draft(study: StudyLog) -> Change | None:
        setup = edit(study)
        return None if setup == study.setup else Change(datetime.now(UTC), by, setup)

    return service.studies.change(id, draft)
