"""`hedgemeter label-studio`."""

import os
import time
from contextlib import closing
from itertools import count

import click

from hedgemeter.integrations.registry import bridge_to
from hedgemeter.services.links import LABEL_STUDIO
from hedgemeter.services.service import Service
from hedgemeter.settings import Settings

ROUNDS_BETWEEN_ENDED = 60
"""Ended sessions are read only once in this many rounds: they pile up, and seldom change."""


@click.group("label-studio")
def label_studio() -> None:
    """Work with sessions that are answered in Label Studio."""


@label_studio.command()
@click.option(
    "--every",
    default=2.0,
    show_default=True,
    type=click.FloatRange(0.1, 86_400),
    help="Seconds between rounds.",
)
@click.option("--once", is_flag=True, help="Stop after one round, and fail if any session did.")
def poll(every: float, once: bool) -> None:
    """Read answers and add tasks, for when webhooks are lost or refused.

    Give it the service's settings. It is safe to run beside webhooks and other pollers.
    """
    with closing(Service(Settings.from_environment(os.environ))) as service:
        bridge = bridge_to(LABEL_STUDIO, service)
        reported: list[str] = []
        for round in count():
            failures = list(bridge.poll(ended_too=round % ROUNDS_BETWEEN_ENDED == 0))
            for failure in failures:
                if failure not in reported:
                    click.echo(failure, err=True)
            if once:
                raise SystemExit(1 if failures else 0)
            reported = failures
            time.sleep(every)
