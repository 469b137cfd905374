"""What happens to every request, whatever its route."""

from flask import Flask

from hedgemeter.api.middleware import proxies
from hedgemeter.api.middleware.cors import Cors
from hedgemeter.api.middleware.envelope import Envelope
from hedgemeter.api.middleware.journal import EXTENSION, Journal
from hedgemeter.settings import Settings


def install(app: Flask, settings: Settings) -> None:
    """What is not configured is not installed, and so costs nothing."""
    app.extensions[EXTENSION] = journal = Journal()
    if settings.cors_origins:
        app.wsgi_app = Cors(app, settings.cors_origins)  # type: ignore[method-assign]
    proxies.install(app, settings)
    app.wsgi_app = Envelope(app.wsgi_app, journal)  # type: ignore[method-assign]
