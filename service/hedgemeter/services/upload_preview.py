"""The dry run of an upload: how each column would be read, and how to have it read otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlencode

import numpy as np

from hedgemeter import ingest
from hedgemeter.errors import InvalidInput, TooLarge, UnsupportedFormat
from hedgemeter.ingest.cells.classes import name_if_class
from hedgemeter.ingest.faults import as_list
from hedgemeter.ingest.layout import names
from hedgemeter.ingest.table import Column, encode_json, is_blank
from hedgemeter.schemas.uploads import ColumnPreview, ColumnRole, Refusal, RoleChoice, UploadPreview
from hedgemeter.services import files

SAMPLES = 3
SAMPLE_LENGTH = 80
ROWS_FOR_SAMPLES = 30
LISTS: dict[str, str] = {
    "model": "models",
    "probability": "probabilities",
    "logit": "logits",
    "display": "display",
    "ignored": "ignore",
}
"""The query parameter that lists the columns of each role."""


def preview(path: Path, media_type: str, hints: ingest.Hints, name: str | None) -> UploadPreview:
    """Read the whole file as an upload would, so that it is refused or warned of just the same."""
    reading = ingest.read(path, media_type, hints)
    try:
        profile = files.summarised(reading, name)[0]
    except (TooLarge, UnsupportedFormat):
        raise
    except InvalidInput as error:
        refusal = Refusal(str(error), ingest.in_plain_words(str(error)), error.field, error.row)
        return UploadPreview(name or reading.name, _columns(reading), refusal)
    return UploadPreview(
        profile.name,
        _columns(reading),
        size=reading.size,
        classes=tuple(reading.classes),
        models=tuple(model.name for model in profile.statistics.candidates()),
        warnings=tuple(profile.notices),
        plain_warnings=tuple(
            ingest.in_plain_words(each.message) for each in profile.notices if each.bears_on()
        ),
    )


def _columns(reading: ingest.Reading) -> list[ColumnPreview]:
    layout, roles = reading.layout, reading.columns
    for parameter in ("probabilities", "logits", "display", "ignore"):
        for pattern, columns in _named(reading, parameter).items():
            layout.patterns |= dict.fromkeys(columns if len(columns) > 1 else (), (pattern,))
    groups = {name: _group_name(patterns) for name, patterns in layout.patterns.items()}
    choices: dict[str, list[RoleChoice]] = {}
    found = []
    for name in dict.fromkeys([*reading.sample.columns, *roles]):
        if (key := groups.get(name, name)) not in choices:
            together = [each for each in groups if groups[each] == key] or [name]
            choices[key] = [
                RoleChoice(role, _query(_corrected(reading, together, role)))
                for role in _possible_roles(reading, together)
                if role != roles.get(name)
            ]
        role = cast(ColumnRole | None, roles.get(name))
        samples = _samples(reading.sample[name])
        found.append(ColumnPreview(name, role, samples, groups.get(name), choices[key]))
    return found


def _named(reading: ingest.Reading, parameter: str) -> dict[str, list[str]]:
    """The columns under each pattern that the caller has given for a parameter."""
    columns, found = reading.sample.columns, {}
    for pattern in getattr(reading.layout.hints, parameter) or ():
        glob = pattern if names.matching(pattern, columns) else f"{pattern}*"  # A bare prefix.
        found[glob] = names.matching(glob, columns)
    return found


def _group_name(patterns: Sequence[str]) -> str:
    return ", ".join(patterns) if len(patterns) <= 3 else f"{patterns[0]} … {patterns[-1]}"


def _samples(column: Column) -> list[str]:
    cells = (cell for cell in column[:ROWS_FOR_SAMPLES].cells if not is_blank(cell))
    texts = (cell if isinstance(cell, str) else encode_json(cell).decode() for cell in cells)
    cut = (text if len(text) <= SAMPLE_LENGTH else f"{text[:SAMPLE_LENGTH]}…" for text in texts)
    return list(dict.fromkeys(cut))[:SAMPLES]


def _possible_roles(reading: ingest.Reading, columns: Sequence[str]) -> Iterator[ColumnRole]:
    """The roles that the values of a column, or of a group of them, do not rule out."""
    name, seen = columns[0], reading.layout.evidence.get(columns[0])
    # Some column must be the label: it is changed by giving that role to another.
    if name not in reading.sample.columns or name == reading.layout.label:
        return
    values = reading.sample[name].distinct()[0]
    is_quantity = (
        seen.has_fractions if seen else any(isinstance(v, float) and v % 1 for v in values)
    )
    are_flags = len(columns) > 1 and len(values) <= 2
    if len(columns) == 1 and not is_quantity and all(map(name_if_class, values)):
        all_differ = len(values) == reading.sample.size
        if not (seen and seen.has_lists) and (not all_differ or len(values) < 10):
            yield "label"
        if all_differ:
            yield "id"
    if seen and not is_quantity and (seen.known_share or seen.is_mask or are_flags):
        yield "model"
    if seen and (seen.vectors or (is_quantity and (len(columns) > 1 or len(seen.known) == 2))):
        scores = np.nan_to_num(seen.vectors[1] if seen.vectors else seen.column.numbers())
        if (scores % 1).any():
            yield "probability" if scores.min() >= 0 and scores.max() <= 1 else "logit"
    yield from ("display", "ignored")


def _corrected(reading: ingest.Reading, columns: Sequence[str], role: ColumnRole) -> ingest.Hints:
    """The caller's hints, changed so that `columns` have this role and no other."""
    layout, hints, changes = reading.layout, reading.layout.hints, dict[str, Any]()
    for listed, parameter in LISTS.items():
        given = [name for each in _named(reading, parameter).values() for name in each]
        if listed == role:
            # `models` leaves out every model that it does not name. There is one set of scores.
            kept = {"model": layout.having("model"), "probability": [], "logit": []}
            given = [*kept.get(listed, given), *columns]
        elif {listed, role} == {"probability", "logit"}:
            changes[parameter] = None
            continue
        elif set(given).isdisjoint(columns):
            continue
        else:
            given = [name for name in given if name not in columns]
        changes[parameter] = [p for name in given for p in layout.patterns.get(name, [name])]
    if layout.roles.get(columns[0]) == "id":
        changes["id"] = ""
    if role in ("label", "id"):
        changes[role] = columns[0]
    return replace(hints, **changes)


def _query(hints: ingest.Hints) -> str:
    defaults = asdict(ingest.Hints(filename=hints.filename))
    parameters = {
        name: value if isinstance(value, str) else as_list(dict.fromkeys(map(str, value)))
        for name, value in asdict(hints).items()
        if value is not None and value != defaults[name] and (value or defaults[name] is None)
    }
    return urlencode(parameters, safe="*,")
