"""The templates. They need no Flask app, so that any front door can render them."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hedgemeter.web import words

_ENVIRONMENT = Environment(
    loader=PackageLoader("hedgemeter.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.globals["words"] = words


def render(template: str, **context: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(context)


def stylesheet(name: str) -> str:
    return (files("hedgemeter.web") / "static" / name).read_text("utf-8")
