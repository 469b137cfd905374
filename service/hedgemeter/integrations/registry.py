"""The annotation tools, by name."""

from collections.abc import Callable

from hedgemeter.integrations import label_studio
from hedgemeter.integrations.bridge import Bridge
from hedgemeter.integrations.tool import Tool
from hedgemeter.services.links import LABEL_STUDIO
from hedgemeter.services.service import Service
from hedgemeter.settings import Settings

TOOLS: dict[str, Callable[[Settings], Tool]] = {
    LABEL_STUDIO: label_studio.connect,
}
"""A tool's name is part of its routes, and also names the collection that holds its links."""


def bridge_to(name: str, service: Service) -> Bridge:
    """The bridge to the tool of this name. Raises `Misconfigured` unless that is set up."""
    return Bridge(service, name, TOOLS[name](service.settings))
