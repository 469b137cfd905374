"""The console's pages, and the reports, each of which is one HTML file that needs nothing else."""

from contextlib import suppress
from datetime import UTC, datetime
from ipaddress import ip_address
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from hedgemeter.ingest import in_plain_words
from hedgemeter.languages import LANGUAGES, name_of
from hedgemeter.web import charts, figures
from hedgemeter.web.policy import REPORT_POLICY
from hedgemeter.web.templating import render, stylesheet

REPORT_STYLE = "".join(stylesheet(f"{name}.css") for name in ("base", "evidence", "report"))
HELPERS = {
    "charts": charts,
    "figures": figures,
    "in_plain_words": in_plain_words,
    "language_names": [(code, name_of(code)) for code in LANGUAGES],
}


class Visitor(NamedTuple):
    """Who is looking, and from where."""

    root: str
    """The path that every link starts with."""
    root_url: str
    nonce: str | None
    """What the page's requests must carry. None unless the visitor is signed in."""
    has_key: bool
    may_write: bool

    @property
    def is_local(self) -> bool:
        """Whether the links that the service gives this visitor work on one machine only."""
        host = urlsplit(self.root_url).hostname or ""
        with suppress(ValueError):
            return ip_address(host).is_loopback or ip_address(host).is_unspecified
        return host == "localhost" or host.endswith(".localhost")


def console(name: str, visitor: Visitor, **content: object) -> str:
    """A page of the console, or a part of one, as HTML."""
    return render(f"console/{name}.html", visitor=visitor, **HELPERS, **content)


def report(subject: Literal["session", "dataset", "study"], facts: dict[str, Any]) -> str:
    """Render what `services.evidence` has gathered on this subject."""
    frame = {"style": REPORT_STYLE, "policy": REPORT_POLICY, "now": datetime.now(UTC)}
    return render(f"reports/{subject}.html", **HELPERS, **frame, **facts)
