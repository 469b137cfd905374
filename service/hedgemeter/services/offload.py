"""Work on a user's file in a process of its own, within the replica's budget.

A file's size says little of what it takes to read: a kilobyte can unpack to gigabytes. So the
process is charged for what it really uses. In a thread, the work could not be measured or stopped,
it would hold the interpreter's lock while respondents wait, and its memory would stay behind.
"""

import logging
import os
import pickle
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, Concatenate, ParamSpec, TypeVar

import psutil

from hedgemeter.services import budget
from hedgemeter.services.budget import BULK_SHARE, MB, Claim, Queue, Resource
from hedgemeter.services.launcher import OUTCOME, Launcher, failure_in

SMALL_BYTES = 256 * 1024
"""Files up to this size have a queue of their own, so that they never wait for a large one."""
POLL_SECONDS = 0.002, 0.02
"""Bounds on the pause between looks at a child, which is a twentieth of its running time."""
MEMORY_HEADROOM = 48 * MB
"""A child is charged this much more than it uses, since it may grow before it is next measured."""
COPIES_OF_RESULT = 3
"""A result is in memory this many times: the worker's copy, and those made in storing it."""

P = ParamSpec("P")
T = TypeVar("T")

launcher = Launcher()
_small_files, _large_files = Queue(), Queue()

logger = logging.getLogger(__name__)


def offload(
    work: Callable[Concatenate[Path, P], T], path: Path, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Call `work`. It, its arguments and its result must be picklable."""
    with _finished(partial(work, path, *args, **kwargs), path) as result:
        return result  # type: ignore[no-any-return]


def offload_to_file(work: Callable[[Path], Iterable[bytes]], path: Path) -> IO[bytes]:
    """Write what `work` yields to a nameless file, which the caller must close."""
    with _finished(partial(_write, work, path), path) as written:
        file: IO[bytes] = written.open("rb")
        return file


def _write(work: Callable[[Path], Iterable[bytes]], path: Path) -> Path:
    with tempfile.NamedTemporaryFile(delete=False) as file:
        file.writelines(work(path))
    return Path(file.name)


@contextmanager
def _finished(task: Callable[[], Any], path: Path) -> Iterator[Any]:
    """The task's result, with its temporary folder still in place."""
    is_small = path.stat().st_size <= SMALL_BYTES
    with tempfile.TemporaryDirectory(prefix="hedgemeter-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with (_small_files if is_small else _large_files).turn(), budget.borrowing():
            _run(task, folder)
        if not (outcome := folder / OUTCOME).exists():
            raise failure_in(folder)
        budget.take(Resource.MEMORY, COPIES_OF_RESULT * outcome.stat().st_size)
        with outcome.open("rb") as file:
            result = pickle.load(file)
        if isinstance(result, RuntimeError):
            logger.error("Reading a file failed: %s", result)
        if isinstance(result, Exception):
            raise result
        yield result


def _run(task: Callable[[], Any], folder: Path) -> None:
    """Run a task in a child until it ends, and charge the request for what the child uses."""
    claim = budget.current_claim()
    memory_before, spool_before = claim.held
    claim.take(Resource.MEMORY, 2 * MEMORY_HEADROOM, BULK_SHARE)
    began, (shortest, longest) = time.monotonic(), POLL_SECONDS
    with suppress(psutil.NoSuchProcess), ExitStack() as at_the_end:
        child = psutil.Process(launcher.launch(task, folder))
        at_the_end.callback(_kill, child)
        while not (folder / OUTCOME).exists():
            time.sleep(min(max((time.monotonic() - began) / 20, shortest), longest))
            memory = memory_before + child.memory_info().rss + MEMORY_HEADROOM
            _charge(child, claim, Resource.MEMORY, memory, BULK_SHARE)
            # It may use the whole spool, or uploads waiting behind it could leave it no room.
            _charge(child, claim, Resource.SPOOL, spool_before + _bytes_in(folder), share=1)


def _charge(
    child: psutil.Process, claim: Claim, resource: Resource, total: int, share: float
) -> None:
    """Raise the claim to `total`. While there is no room, the child is paused."""
    more = total - claim.held[resource]
    if more > 0 and not claim.try_to_take(resource, more, share):
        child.suspend()
        claim.take(resource, more, share)
        child.resume()


def _kill(child: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        child.kill()


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total
