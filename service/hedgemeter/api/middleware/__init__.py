"""What happens to every request, whatever its route."""

from flask import Flask

from hedgemeter.api.middleware import cors, proxies
from hedgemeter.api.middleware.envelope import Envelope
from hedgemeter.api.middleware.metrics import EXTENSION, Metrics
from hedgemeter.settings import Settings


def install(app: Flask, settings: Settings) -> None:
    """What is not configured is not installed, and so costs nothing."""
    app.extensions[EXTENSION] = metrics = Metrics()
    cors.install(app, settings.cors_origins)
    proxies.install(app, settings)
    app.wsgi_app = Envelope(app.wsgi_app, metrics)  # type: ignore[method-assign]
