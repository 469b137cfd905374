"""Post studies' events to their webhooks, as the Standard Webhooks specification says."""

import asyncio
import logging
import ssl
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from http import HTTPStatus
from time import monotonic

import httpx
import msgspec
import standardwebhooks
from werkzeug.http import parse_date

from hedgemeter.errors import InvalidInput, NotFound
from hedgemeter.proxy import proxy_for
from hedgemeter.schemas.studies import WebhookEvent
from hedgemeter.services.service import Service
from hedgemeter.services.studies.destinations import destination
from hedgemeter.services.studies.outbox import Failure, Outbox
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.services.studies.upkeep import Rounds, lease_outboxes
from hedgemeter.services.views.studies import webhook_event

TIMEOUT_SECONDS = 15
"""The limit on a whole attempt, so that a receiver cannot hold a worker by replying slowly."""
TURN_SECONDS = 5
"""How long a worker starts new attempts for one study. With one timeout, it fits in a lease."""
LOOK_SECONDS = 1
"""How often a worker looks for new events while it waits for slow receivers."""

logger = logging.getLogger(__name__)


def deliver_due(rounds: Rounds) -> None:
    """Post the events that are due, and any that fall due before the last receiver has replied."""
    asyncio.run(_deliver_all(rounds))


async def _deliver_all(rounds: Rounds) -> None:
    sending: dict[str, asyncio.Task[None]] = {}
    try:
        while True:
            # This runs on a thread, since a slow decision would make the open attempts time out.
            for outbox in await asyncio.to_thread(lease_outboxes, rounds, set(sending)):
                sending[outbox.study.id] = asyncio.create_task(_deliver(rounds.service, outbox))
            if sending:
                await asyncio.wait(sending.values(), timeout=LOOK_SECONDS)
            for id in [id for id, task in sending.items() if task.done()]:
                with suppress(NotFound):
                    sending.pop(id).result()
            if not sending:
                return
    finally:
        # One study's failure must not cancel the others' attempts.
        await asyncio.gather(*sending.values(), return_exceptions=True)


async def _deliver(service: Service, outbox: Outbox) -> None:
    study, deadline = outbox.study, monotonic() + TURN_SECONDS
    delivered, failure = outbox.progress.delivered, None
    for sequence, event in outbox.pending:
        if monotonic() > deadline or service.studies.get(study.id).setup != study.setup:
            break
        message = webhook_event(service, study, sequence, event)
        if failure := await _post(study, message, service.settings.webhook_hosts):
            logger.warning("A webhook of the study %s failed.", study.id)
            break
        delivered = sequence
    service.studies.outboxes.release(outbox, delivered, failure, datetime.now(UTC))


async def _post(study: StudyLog, event: WebhookEvent, hosts: Collection[str]) -> Failure | None:
    body = msgspec.json.encode(event).decode()
    try:
        url = destination(study.setup.webhook.url or "", hosts)
        # As a stream, so that a body of any length is left unread.
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            httpx.AsyncClient(
                verify=_tls_context(), proxy=proxy_for(url), trust_env=False, timeout=None
            ) as client,
            client.stream(
                "POST", url, content=body, headers=_headers(study, event.id, body)
            ) as reply,
        ):
            return None if reply.is_success else _refusal(reply)
    except InvalidInput as unlisted:
        return Failure(str(unlisted))
    except TimeoutError:
        return Failure(f"The receiver did not reply within {TIMEOUT_SECONDS} s.")
    except Exception as error:  # Whatever it is, the owner must be able to see that it failed.
        return Failure(f"The receiver could not be reached ({type(error).__name__}).")


def _headers(study: StudyLog, id: str, body: str) -> dict[str, str]:
    webhook = study.setup.webhook
    now, secrets = datetime.now(UTC), [webhook.secret]
    if webhook.old_secret and now < webhook.old_secret[1]:
        secrets.append(webhook.old_secret[0])
    signatures = (standardwebhooks.Webhook(secret).sign(id, now, body) for secret in secrets)
    return {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


def _refusal(reply: httpx.Response) -> Failure:
    reason = f"The receiver replied {reply.status_code}."
    if reply.status_code == HTTPStatus.GONE:
        return Failure(f"{reason} Nothing is sent until webhook_url is set again.", is_gone=True)
    asked = reply.headers.get("Retry-After", "")
    if asked.isdecimal():
        return Failure(reason, float(asked))
    if until := parse_date(asked):
        return Failure(reason, (until - datetime.now(UTC)).total_seconds())
    return Failure(reason + " Redirects are not followed." * reply.is_redirect)


@cache
def _tls_context() -> ssl.SSLContext:
    """It is made once, since loading the certificates takes far longer than a delivery."""
    return httpx.create_ssl_context()
