"""What the respondent sees of an instance: checked for every row, and built for few."""

import gc
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from hedgemeter.elicitation.data.predictions import Ints
from hedgemeter.ingest import limits
from hedgemeter.ingest.faults import TOO_DEEP, BadCell, quoted, within
from hedgemeter.ingest.table import Column, encode_json, is_blank
from hedgemeter.schemas.questions import Display

IMAGE_URL = re.compile(r"https://[^\s/]|data:image/", re.IGNORECASE)
WIDEST_ESCAPE = len(r"\u0000")


@dataclass(frozen=True, slots=True)
class Displays:
    """The columns to display of some rows. `whole`, `text` and `image` name special ones."""

    columns: Mapping[str, Column]
    whole: str | None = None
    text: str | None = None
    image: str | None = None

    def check(self) -> None:
        for name, column in self.columns.items():
            with within(column=name):
                if _is_too_deep(cells := column.nested()):
                    raise BadCell(TOO_DEEP, [_is_too_deep([cell]) for cell in cells].index(True))
                if name == self.whole:
                    _check_images([item and item.image for item in _displays(column.cells)])
                elif name == self.image:
                    _check_images(column.cells)
        widths = sum(column.widths() + len(name) + 4 for name, column in self.columns.items())
        for row in np.flatnonzero(widths > limits.MAX_DISPLAY_BYTES // WIDEST_ESCAPE).tolist():
            if len(self.build(np.array([row]))[0]) > limits.MAX_DISPLAY_BYTES:
                limit = f"the limit of {limits.in_units(limits.MAX_DISPLAY_BYTES)} for an instance"
                fix = "Shorten the text, link to the image, or leave columns out (`ignore`)."
                raise BadCell(f"there is more to display than {limit}. {fix}", row)

    def build(self, rows: Ints) -> list[bytes]:
        shown = {name: column.shown(rows) for name, column in self.columns.items()}
        cells = ({name: shown[name][at] for name in shown} for at in range(len(rows)))
        return [self._one({n: c for n, c in row.items() if not is_blank(c)}) for row in cells]

    def _one(self, cells: dict[str, Any]) -> bytes:
        display = _displays([cells.pop(self.whole or "", None)])[0] or Display()
        if self.text in cells and not display.text:
            display.text = str(cells.pop(self.text))
        if self.image in cells and not display.image:
            display.image = cells.pop(self.image)
        fields = {name.removeprefix("display.fields."): cell for name, cell in cells.items()}
        display.fields = (display.fields or {}) | fields or None
        display.image = None if is_blank(display.image) else display.image
        return encode_json(display)


def _displays(cells: Any) -> list[Display | None]:
    try:
        return msgspec.convert(cells, list[Display | None])
    except msgspec.ValidationError as error:
        cause, _, place = str(error).rpartition(" - at `")
        at, _, key = place.partition("$[")[2].rstrip("`").partition("]")
        fix = "It is an object with any of `text`, `image` and `fields`, which takes other values."
        raise BadCell(f"`display{key}` is not valid ({cause[:99]}). {fix}", int(at)) from None


def _check_images(urls: Any) -> None:
    for position, url in enumerate(urls if any(urls) else ()):
        if not is_blank(url) and not (isinstance(url, str) and IMAGE_URL.match(url)):
            problem = f"the image {quoted(url)} is not an `https:` or `data:image/` URL."
            raise BadCell(f"{problem} Change it, or leave the column out (`ignore`).", position)


def _is_too_deep(values: Any) -> bool:
    for _ in range(limits.MAX_NESTING):
        values = gc.get_referents(*values)  # The items of every list and dict, in one C call.
    return bool(values)
