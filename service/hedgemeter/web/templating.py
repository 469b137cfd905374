"""The templates. They need no Flask app, so that any front door can render them."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hedgemeter import languages, wording
from hedgemeter.web.respondent import phrases

STATIC = Path(__file__).with_name("static")

_ENVIRONMENT = Environment(
    loader=PackageLoader("hedgemeter.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.globals.update(
    _=languages._,
    ngettext=languages.ngettext,
    plural_forms=languages.plural_forms,
    languages=languages,
    phrases=phrases,
    wording=wording,
)
_ENVIRONMENT.filters["breakable"] = languages.breakable


def render(template: str, **context: Any) -> str:
    """A template's HTML, in which all text is escaped."""
    return _ENVIRONMENT.get_template(template).render(context).lstrip()


def stylesheet(name: str) -> str:
    return (STATIC / name).read_text("utf-8")
