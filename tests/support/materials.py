"""Data sets for the method's tests, without the service around them."""

import tempfile
from pathlib import Path

from benchmarks.effort.simulation import Material
from tests.support.data import ndjson


def material(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.jsonl"
        path.write_bytes(ndjson(rows))
        return Material.read(path)


def repeated(*groups):
    """Rows with the label "x", from (count, precise model's set, cautious model's set)."""
    return [
        {"label": "x", "predictions": {"precise": list(precise), "cautious": list(cautious)}}
        for count, precise, cautious in groups
        for _ in range(count)
    ] + [{"label": name, "predictions": {"precise": [name], "cautious": [name]}} for name in "yz"]
