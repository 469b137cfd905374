"""A warm process that forks a child for each offloaded task.

A worker has threads, so it must not fork. `multiprocessing` has a fork server too, but that needs
a socket whose path is too long under many a TMPDIR, and its children outlive a killed worker.
"""

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any, NoReturn

from hedgemeter.elicitation.options import DEFAULT_BATCH_SIZE
from hedgemeter.elicitation.paper.menu import recipes
from hedgemeter.errors import HedgemeterError, TooLarge, Unavailable, is_exhaustion
from hedgemeter.ingest.formats.media_types import READERS

TASK, OUTCOME, CRASH = "task.pickle", "outcome.pickle", "crash.txt"
PRELOADED = (
    "hedgemeter.services.files",
    "hedgemeter.services.upload_preview",
    *(f"hedgemeter.ingest.formats.{reader}" for reader in READERS.values()),
    "numpy.ma",
    "numpy.random",
)
"""These are imported before forking, or every upload would wait for its child to import them."""
PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
COLLECT_AFTER = 200_000
"""New objects between garbage collections. With Python's 700, reading JSON takes twice as long."""
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

STOPPED = (
    "The process that was reading the file stopped, perhaps for lack of memory or of temporary "
    "space. Try again, or send fewer rows."
)
CANNOT_FIT = (
    "Reading the file asked for more memory than this machine has. Send fewer rows. "
    "In a workbook, delete stray cells far from the table, or save the sheet as CSV."
)


class Launcher:
    """A worker's handle on the process. It sends a task's folder, and gets the child's id back."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        atexit.register(self.stop)

    def start(self) -> subprocess.Popen[bytes]:
        """Start the process unless it is running, and do not wait for it."""
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-c", PROGRAM, *sys.path],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # A library's crash message may quote the user's data.
                env=os.environ | ONE_THREAD,
                process_group=0,
            )
        return self._process

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()

    def launch(self, task: Callable[[], Any], folder: Path) -> int:
        """Start a child that leaves the task's result or error in `folder`, and return its id."""
        (folder / TASK).write_bytes(pickle.dumps(task))
        with self._lock, suppress(BrokenPipeError, ValueError):
            process = self.start()
            assert process.stdin
            assert process.stdout
            process.stdin.write(bytes(folder) + b"\n")
            return int(process.stdout.readline())
        raise Unavailable(STOPPED)


def failure_in(folder: Path) -> HedgemeterError:
    """Why a child left no outcome. A compiled library aborts when it is refused memory."""
    with suppress(FileNotFoundError):
        if b"Aborted" in (folder / CRASH).read_bytes():
            return TooLarge(CANNOT_FIT)
    return Unavailable(STOPPED)


class _WithoutPandas:
    """Hides pandas, which pyarrow would otherwise import although nothing here needs it.

    None in `sys.modules` will not do: pyarrow's compiled code takes that for the module.
    """

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def warm_up() -> None:
    """Fill the caches that a process which is about to fork can share with each child."""
    recipes(DEFAULT_BATCH_SIZE)


def serve() -> None:
    """The process's main loop. When the worker ends, in any way, this kills every child."""
    try:
        sys.meta_path.insert(0, _WithoutPandas())
        for module in PRELOADED:
            import_module(module)
        warm_up()
        gc.freeze()
        gc.set_threshold(COLLECT_AFTER)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then reaps them.
        for line in sys.stdin.buffer:
            if pid := os.fork():
                print(pid, flush=True)
            else:
                _run(Path(os.fsdecode(line.removesuffix(b"\n"))))
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


def _run(folder: Path) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
        faulthandler.enable((folder / CRASH).open("w"))
        unfinished = folder / f"{OUTCOME}.part"
        with unfinished.open("wb") as file:
            pickle.dump(_outcome(folder), file)
        unfinished.rename(folder / OUTCOME)
    finally:
        os._exit(0)


def _outcome(folder: Path) -> Any:
    try:
        return pickle.loads((folder / TASK).read_bytes())()
    except HedgemeterError as error:
        return error
    except MemoryError:
        return TooLarge(CANNOT_FIT)
    except Exception as error:
        if is_exhaustion(error):
            return Unavailable(STOPPED)
        # Report where it happened, but leave out its message, which may quote the user's data.
        frames = [f"{f.name}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)]
        return RuntimeError(f"{type(error).__name__} in {' > '.join(frames)}")
