"""What is particular to the SQLite store: its file, its locks and its disk."""

import multiprocessing
import os
import random
import re
import resource
import signal
import sqlite3
import stat
from contextlib import closing

import pytest

from hedgemeter.errors import Misconfigured, Unavailable
from hedgemeter.settings import Settings
from hedgemeter.store import open_store, sqlite
from hedgemeter.store.sqlite import SqliteStore

NAME = rb"nurse \d{4}"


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
        assert [stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()] == [0o600] * 4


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


def names_in(folder):
    return {name for file in folder.iterdir() for name in re.findall(NAME, file.read_bytes())}


def test_no_file_holds_a_deleted_name_however_records_lay_in_its_pages(path, monkeypatch):
    settings = f"{sqlite.CONNECTION_SETTINGS} PRAGMA synchronous = OFF;"
    monkeypatch.setattr(sqlite, "CONNECTION_SETTINGS", settings)
    # Deleting rows, even under `secure_delete`, fails this.
    generator, lengths = random.Random(0), {}
    with closing(SqliteStore(path)) as store:
        for step in range(6000):
            draw, padding = generator.random(), b"." * generator.randrange(400)
            id = generator.choice(list(lengths)) if lengths and draw > 0.3 else f"nurse {step:04}"
            if id not in lengths:
                lengths[id] = store.put("logs", id[6:], [padding + id.encode() + padding])
            elif draw < 0.8:
                lengths[id] += store.append("logs", id[6:], lengths[id], padding + id.encode())
            else:
                store.delete("logs", id[6:])
                del lengths[id]
            if step % 500 == 499:
                store.scrub()
                assert names_in(path.parent) == {id.encode() for id in lengths}
            if step == 4000:
                store.compact()


def test_compacting_gives_space_back_and_keeps_the_rest(path, store):
    store.put("logs", "large", [bytes(1 << 20)] * 4)
    store.delete("logs", "large")
    store.compact()
    assert sum(file.stat().st_size for file in path.parent.iterdir()) < 1 << 18
    assert store.get_many("logs", store.ids("logs")) == [[b"0"]]


def test_compacting_clears_out_what_an_earlier_release_deleted(path, store):
    store.put("logs", "b", [b"nurse 0001" * 2000])
    with closing(sqlite3.connect(path, isolation_level=None)) as earlier:
        earlier.executescript(
            "PRAGMA secure_delete = OFF; PRAGMA foreign_keys = ON;"
            "DELETE FROM records WHERE id = CAST('b' AS BLOB); PRAGMA wal_checkpoint(TRUNCATE)"
        )
    assert names_in(path.parent)
    store.compact()
    assert not names_in(path.parent)


def test_a_long_reader_puts_scrubbing_off_and_does_not_fail_it(path, store, monkeypatch):
    monkeypatch.setattr(sqlite, "SCRUB_SECONDS", 0.05)
    store.put("logs", "b", [b"nurse 0001"])
    with closing(sqlite3.connect(path, isolation_level=None)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM entries").fetchone()
        store.delete("logs", "b")
        store.scrub()
    store.compact()
    assert not names_in(path.parent)
