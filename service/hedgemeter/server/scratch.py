"""A folder for a server's temporary files. After `kill -9`, the next server removes it."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "hedgemeter-"
LOCK = "lock-of-a-server"


class Scratch:
    """A folder that is locked while its server lives, so the next can tell what is abandoned."""

    def __enter__(self) -> None:
        _remove_abandoned()
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        self._owner = os.getpid()
        self._lock = (self.path / "new").open("w")  # NFS locks only what is open for writing.
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        # The file gets its name only once it is locked, or another server might remove the folder.
        (self.path / "new").rename(self.path / LOCK)

    def __exit__(self, *_: object) -> None:
        self._lock.close()
        # Workers were forked inside the block, and leave through it as well.
        if os.getpid() == self._owner:
            shutil.rmtree(self.path, ignore_errors=True)

    def move_into(self, worker_number: int) -> None:
        """Keep the temporary files of this process, and of its children, in a folder of its own."""
        folder = self.path / str(worker_number)
        folder.mkdir(exist_ok=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)

    def clear(self, worker_number: int) -> None:
        shutil.rmtree(self.path / str(worker_number), ignore_errors=True)


def _remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        # An error means that the folder is in use, is not a server's, or has just been removed.
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / LOCK).open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
