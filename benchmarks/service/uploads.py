"""Uploads, against a plain `json.loads` loop over the same rows."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from statistics import median

import psutil

from benchmarks.service.harness import STORES, deployment
from benchmarks.service.inputs import FORMATS, Shape
from benchmarks.tables import table

REPEATS = 7


def formats(sizes):
    rows = {format: {"Format": format} for format in FORMATS}
    for store in STORES:
        with deployment(store) as deployed:
            client = deployed.add_replica()
            for format, row in rows.items():
                shapes = [Shape(size) for size in sizes]
                for shape in shapes:
                    ratios = [_upload(client, shape, format) / _loop(shape) for _ in range(REPEATS)]
                    row.setdefault(f"{shape.rows:,} rows", []).append(f"{median(ratios):.2f}×")
                if store == STORES[-1]:
                    row["Peak memory"] = [f"{_peak_megabytes(client, shapes[-1], format):.0f} MB"]
    return table(
        [
            {k: v if k == "Format" else " / ".join(v) for k, v in row.items()}
            for row in rows.values()
        ]
    )


def shapes(size):
    """How an upload's time grows with its classes and models, beside how its input grows."""
    sets, chances = Shape(size), Shape(size // 10, probabilities=True)
    changes = {
        "32 models, against 3": (sets, replace(sets, models=32)),
        "1,000 classes, against 10": (sets, replace(sets, classes=1000)),
        "The same, with a probability for each": (chances, replace(chances, classes=1000)),
    }
    rows = []
    with deployment("Redis") as deployed:
        client = deployed.add_replica()
        for change, (few, many) in changes.items():
            larger, smaller = (shape.file()[0].stat().st_size for shape in (many, few))
            growth = {"Bytes of NDJSON": larger / smaller}
            for format in ("NDJSON", "CSV", "Parquet"):
                growth[format] = median(
                    _upload(client, many, format) / _upload(client, few, format)
                    for _ in range(REPEATS)
                )
            rows.append({"Change": change} | {name: f"{x:.1f}×" for name, x in growth.items()})
    return table(rows)


def _upload(client, shape, format):
    dataset = client.send_file(*shape.file(format))
    seconds = client.seconds
    assert (dataset["size"], len(dataset["models"])) == (shape.rows, shape.models)
    return seconds


def _loop(shape):
    with shape.file()[0].open() as file:
        began = time.perf_counter()
        for line in file:
            json.loads(line)
        return time.perf_counter() - began


def _peak_megabytes(client, shape, format):
    """How far the memory of all the server's processes rises. Shared pages count once."""

    def memory():
        total = 0
        for process in client.server.children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total

    peak = idle = memory()
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(_upload, client, shape, format)
        while not upload.done():
            peak = max(peak, memory())
            time.sleep(0.02)
    upload.result()
    return (peak - idle) / 1e6
