"""What is particular to the SQLite store: its file, its locks and its disk."""

import multiprocessing
import os
import resource
import signal
import sqlite3
import stat
from contextlib import closing

import pytest

from hedgemeter.errors import Misconfigured, Unavailable
from hedgemeter.settings import Settings
from hedgemeter.store import open_store
from hedgemeter.store.sqlite import SqliteStore


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.sqlite3"


@pytest.fixture
def store(path):
    with closing(SqliteStore(path, lock_timeout=0.05)) as store:
        store.put("logs", "a", [b"0"])
        yield store


def in_processes(*calls):
    """Forked, as gunicorn's workers are. Returns their exit codes."""
    processes = [multiprocessing.get_context("fork").Process(target=call) for call in calls]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def test_the_folder_and_its_files_are_private(tmp_path):
    folder = tmp_path / "new" / "data"
    with closing(open_store(Settings(data_dir=str(folder)))) as store:
        store.put("logs", "a", [b"0"])
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert [stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()] == [0o600] * 3


def test_a_folder_that_cannot_hold_the_file_names_the_setting(path):
    path.write_text("not a folder, and not a database either")
    for unusable in (path / "store.sqlite3", path):
        with pytest.raises(Misconfigured, match="HEDGEMETER_DATA_DIR"):
            SqliteStore(unusable)


def test_a_killed_worker_loses_nothing_acknowledged_and_leaves_nothing_half_put(path):
    class Fatal(list):
        def __iter__(self):
            yield from [bytes(1 << 20)] * 5
            os.kill(os.getpid(), signal.SIGKILL)

    def work():
        store = SqliteStore(path)
        store.put("logs", "a", [b"0"])
        store.append("logs", "a", 1, b"1")
        store.put("logs", "b", Fatal())

    assert in_processes(work) == [-signal.SIGKILL]
    with closing(SqliteStore(path)) as store:
        assert store.get_many("logs", store.ids("logs")) == [[b"0", b"1"]]


def test_workers_that_start_together_share_one_log(path):
    def work(name):
        store = SqliteStore(path)
        store.put("logs", "a", [b"start"])
        for turn in range(20):
            while not store.append(
                "logs", "a", len(store.get("logs", "a")), b"%d %d" % (name, turn)
            ):
                pass

    assert in_processes(*(lambda name=name: work(name) for name in range(4))) == [0] * 4
    with closing(SqliteStore(path)) as store:
        entries = store.get("logs", "a")
    assert len(entries) == len(set(entries)) == 1 + 4 * 20


def test_a_locked_file_is_read_but_not_written(path, store):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for write in (store.check, lambda: store.append("logs", "a", 1, b"1")):
            with pytest.raises(Unavailable, match="locked"):
                write()
        assert store.get("logs", "a") == [b"0"]
    assert store.append("logs", "a", 1, b"1")


def test_a_disk_that_takes_no_more_is_unavailable_until_it_does(path):
    def work():
        store = SqliteStore(path)
        store.put("logs", "a", [b"0"])
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
        for write in (store.check, lambda: store.put("logs", "b", [b"0"])):
            with pytest.raises(Unavailable):
                write()
        assert store.get_many("logs", store.ids("logs")) == [[b"0"]]
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert store.put("logs", "b", [b"0"])

    assert in_processes(work) == [0]
