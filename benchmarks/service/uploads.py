"""Uploads, against a plain `json.loads` loop over the same rows, and against release 0.2.0."""

import json
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks.service.figures import milliseconds, ratio
from benchmarks.service.harness import deployment
from benchmarks.service.inputs import FORMATS, Shape
from benchmarks.tables import table

SMALL, LARGE = Shape(2000), Shape(100_000)
REPEATS = 4
COMMON_FORMATS = "NDJSON", "CSV", "Parquet"
RELEASE_COMMIT = "22edaef"


def formats():
    rows = []
    with deployment("Redis") as deployed:
        client = deployed.add_replica()
        for format in FORMATS:
            _, *small = (_upload(client, SMALL, format) for _ in range(REPEATS + 1))
            turns = [(_upload(client, LARGE, format), _loop(LARGE)) for _ in range(REPEATS)]
            large, loop = zip(*turns, strict=True)
            rows.append(
                {
                    "Format": format,
                    f"{SMALL.rows:,} rows": milliseconds(small),
                    f"{LARGE.rows:,} rows": milliseconds(large),
                    "Against the loop": ratio(large, loop),
                    "Added memory": f"{_peak_megabytes(client, LARGE, format):.0f} MB",
                }
            )
    return table(rows)


def shapes():
    """How an upload's time grows with its rows, classes and models, beside how its file grows."""
    sets, chances = Shape(30_000), Shape(3000, probabilities=True)
    changes = {
        "300,000 rows, against 30,000": (sets, replace(sets, rows=300_000)),
        "32 models, against 3": (sets, replace(sets, models=32)),
        "1,000 classes, against 10": (sets, replace(sets, classes=1000)),
        "The same, with probabilities, on 3,000 rows": (chances, replace(chances, classes=1000)),
    }
    rows = []
    with deployment("Redis") as deployed:
        client = deployed.add_replica()
        _upload(client, SMALL, "CSV")
        for change, (few, many) in changes.items():
            larger, smaller = (shape.file()[0].stat().st_size for shape in (many, few))
            row = {"Change": change, "Bytes of NDJSON": f"{larger / smaller:.1f}×"}
            for format in COMMON_FORMATS:
                turns = [[_upload(client, each, format) for each in (many, few)] for _ in range(3)]
                row[format] = ratio(*zip(*turns, strict=True))
            rows.append(row)
    return table(rows)


def against_the_last_release():
    """That release kept neither the classes that sets name nor a calibration."""
    uploads = {
        "2,000 rows of sets": SMALL,
        "100,000 rows of sets": LARGE,
        "2,000 rows, with probabilities": replace(SMALL, probabilities=True),
        "100,000 rows, with probabilities": replace(LARGE, probabilities=True),
        "10,000 rows, with probabilities of 77 classes": Shape(10_000, 77, probabilities=True),
    }
    with deployment("Redis") as new, deployment("Redis") as old, _last_release() as under:
        clients = new.add_replica(), old.add_replica(under=under)
        paths = clients[1].call("GET", "/openapi.json")["paths"]
        assert not any(path.endswith("/rule") for path in paths), "This is not the old release."

        def cell(shape, format):
            _, *turns = (
                [_upload(client, shape, format) for client in clients] for _ in range(REPEATS + 1)
            )
            return ratio(*zip(*turns, strict=True))

        return table(
            [
                {"Upload": name} | {format: cell(shape, format) for format in COMMON_FORMATS}
                for name, shape in uploads.items()
            ]
        )


@contextmanager
def _last_release():
    """A command under which `hedgemeter` is that release, taken from this clone's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = [
            "git",
            "archive",
            "--format=zip",
            f"--output={folder}/source.zip",
            RELEASE_COMMIT,
        ]
        subprocess.run(archive, cwd=Path(__file__).parents[2], check=True)
        shutil.unpack_archive(f"{folder}/source.zip", folder)
        yield "env", f"PYTHONPATH={folder}/service"


def _upload(client, shape, format):
    dataset = client.send_file(*shape.file(format))
    seconds = client.seconds
    assert dataset["size"] == shape.rows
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
