"""Cross-origin calls to the API, from the origins that the operator lists."""

import re
from collections.abc import Sequence

from flask import Flask
from flask_cors import CORS

from hedgemeter.api.middleware import left_out
from hedgemeter.api.middleware.tracking import ID_HEADER

PREFLIGHT_SECONDS = 600


def install(app: Flask, origins: Sequence[str]) -> None:
    if not origins:
        return
    # They are escaped, or flask-cors would take the brackets of an IPv6 address for a pattern.
    exact = [re.compile(re.escape(origin), re.IGNORECASE) for origin in origins]
    CORS(
        app,
        resources="/v1/.*",
        origins="*" if "*" in origins else exact,
        expose_headers=[
            ID_HEADER,
            left_out.HEADER,
            "ETag",
            "Question-Id",
            "Retry-After",
            "Content-Disposition",
        ],
        max_age=PREFLIGHT_SECONDS,
        always_send=False,
    )
