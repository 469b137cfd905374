"""`hedgemeter serve`."""

import os
from contextlib import closing

import click
from msgspec.structs import replace

from hedgemeter.server.application import Server
from hedgemeter.services import sign_in
from hedgemeter.services.demo.study import load_demo
from hedgemeter.services.keys import key_path, local_key
from hedgemeter.services.service import Service
from hedgemeter.services.views.studies import Viewer, summary
from hedgemeter.settings import Settings

ANY_HOST = ("0.0.0.0", "::")

DEMO = """
Join three simulated people in choosing a model that tells poisonous mushrooms from edible ones:

  {link}
"""


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--workers", default=2, show_default=True, type=click.IntRange(1), help="One for each core."
)
@click.option("--demo", is_flag=True, help="Load a small study, and print a link to try.")
def serve(host: str, port: int, workers: int, demo: bool) -> None:
    """Serve the API, the console and the respondents' page."""
    settings = Settings.from_environment(os.environ)
    address = _address(host, port)
    reachable = _address("localhost", port) if host in ANY_HOST else address
    url = (settings.public_url or f"http://{reachable}").rstrip("/")
    greeting = [f"Hedgemeter is at {url}, and its API is described at {url}/docs"]
    has_own_key = not settings.api_keys
    if has_own_key:
        key = local_key(settings)
        settings = replace(settings, api_keys=(key,))
        greeting.append(f"\nYour API key, which is kept in {key_path(settings)}:\n\n  KEY={key}")
    # An operator's keys stay out of a deployment's log, and so does a link that stands for one.
    if has_own_key or demo:
        link = sign_in.link(settings.api_keys[0], url)
        greeting.append(f"\nOpen the console. This link signs you in, for a day:\n\n  {link}")
    # Open the store here too, so that a wrong setting stops the command before any worker starts.
    with closing(Service(settings)) as service:
        if demo:
            study = summary(service, load_demo(service), Viewer(url, has_key=True, may_write=True))
            greeting.append(DEMO.format(link=study.invite_url))
    Server(settings, address, workers, lambda: click.echo("\n".join(greeting))).run()


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
