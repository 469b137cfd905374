"""The embedded store: one SQLite file, shared by the workers of one machine.

A deleted record's entries are overwritten where they lie, and their rows stay until the file is
rebuilt. Deleting rows would make SQLite move their neighbours, and even with `secure_delete` that
leaves stray copies, which outlast the neighbours' own deletion.
"""

import fcntl
import sqlite3
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from hedgemeter.errors import Misconfigured, Unavailable
from hedgemeter.store.interface import Store, Version, decode_name, encode_name

# Long enough to wait out another worker's largest upload.
LOCK_TIMEOUT_SECONDS = 5.0
APPLICATION_ID = int.from_bytes(b"HDGM")
# Emptying the log holds up writers while it waits for readers, such as a backup.
SCRUB_SECONDS = 1.0
# The file is rebuilt once this share of it is deleted entries.
MOST_WASTE = 0.25
DELETED = ""
"""The collection that deleted records are moved to."""

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS records (
    number INTEGER PRIMARY KEY,
    collection TEXT NOT NULL,
    id BLOB NOT NULL,
    parent BLOB,
    UNIQUE (collection, id)
);
CREATE INDEX IF NOT EXISTS records_by_parent ON records (collection, parent, id);
CREATE TABLE IF NOT EXISTS entries (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    position INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (record, position)
);
CREATE TABLE IF NOT EXISTS touches (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    count INTEGER NOT NULL
);
"""
CONNECTION_SETTINGS = """
PRAGMA foreign_keys = ON;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 16777216;  -- or the log stays as large as the largest upload
"""
INSERT_ENTRY = "INSERT INTO entries (record, position, body) VALUES (?, ?, ?)"


class SqliteStore(Store):
    """A `Store` in an SQLite file. Every write is on disk before it returns."""

    def __init__(self, path: Path, lock_timeout: float = LOCK_TIMEOUT_SECONDS) -> None:
        self._path = path
        self._lock_timeout = lock_timeout
        self._idle: deque[sqlite3.Connection] = deque()
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Workers start together, and SQLite does not wait for the lock that turns WAL on.
            # The lock is on a file that is open for writing, since NFS allows no other.
            (lock_file := path.with_suffix(".lock")).touch(mode=0o600)
            with lock_file.open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                path.touch(mode=0o600)
                with self._connection() as database:
                    database.executescript(SCHEMA)
        except (OSError, Unavailable) as error:
            self.close()
            raise Misconfigured(
                f"Set HEDGEMETER_DATA_DIR to a folder that can hold {path.name}. {error}"
            ) from error

    def put(
        self, collection: str, id: str, entries: Sequence[bytes], parent: str | None = None
    ) -> bool:
        with self._transaction("IMMEDIATE") as database:
            if record := _find(database, collection, id):
                return record.entry(0) == entries[0]
            number = database.execute(
                "INSERT INTO records (collection, id, parent) VALUES (?, ?, ?)",
                (collection, encode_name(id), None if parent is None else encode_name(parent)),
            ).lastrowid
            database.executemany(INSERT_ENTRY, ((number, *entry) for entry in enumerate(entries)))
            return True

    def get_many(
        self, collection: str, ids: Sequence[str], positions: Sequence[int] | None = None
    ) -> list[list[bytes] | None]:
        with self._transaction("DEFERRED") as database:
            records = (_find(database, collection, id) for id in ids)
            return [record.entries(positions) if record else None for record in records]

    def append(
        self, collection: str, id: str, position: int, entry: bytes, even_if_full: bool = False
    ) -> bool:
        with self._transaction("IMMEDIATE") as database:
            record = _find(database, collection, id)
            if record is None or not 0 <= position <= record.length:
                return False
            if position < record.length:
                return record.entry(position) == entry
            database.execute(INSERT_ENTRY, (record.number, position, entry))
            return True

    def ids(
        self, collection: str, parent: str | None = None, after: str = "", limit: int = 100
    ) -> list[str]:
        with self._connection() as database:
            if parent is None:
                rows = database.execute(
                    "SELECT id FROM records WHERE collection = ? AND id > ? ORDER BY id LIMIT ?",
                    (collection, encode_name(after), limit),
                )
            else:
                rows = database.execute(
                    "SELECT id FROM records WHERE collection = ? AND parent = ? AND id > ?"
                    " ORDER BY id LIMIT ?",
                    (collection, encode_name(parent), encode_name(after), limit),
                )
            return [decode_name(id) for (id,) in rows]

    def parents(self, collection: str, ids: Sequence[str]) -> dict[str, str | None]:
        with self._transaction("DEFERRED") as database:
            return {
                id: None if parent is None else decode_name(parent)
                for id in ids
                for (parent,) in database.execute(
                    "SELECT parent FROM records WHERE collection = ? AND id = ?",
                    (collection, encode_name(id)),
                )
            }

    def versions(self, collection: str, ids: Sequence[str]) -> dict[str, Version]:
        with self._transaction("DEFERRED") as database:
            records = ((id, _find(database, collection, id)) for id in ids)
            return {id: Version(each.length, each.touches) for id, each in records if each}

    def touch(self, collection: str, id: str) -> bool:
        with self._transaction("IMMEDIATE") as database:
            if record := _find(database, collection, id):
                database.execute(
                    "INSERT INTO touches VALUES (?, 1)"
                    " ON CONFLICT (record) DO UPDATE SET count = count + 1",
                    (record.number,),
                )
            return record is not None

    def delete(self, collection: str, id: str, revision: int | None = None) -> bool:
        with self._transaction("IMMEDIATE") as database:
            record = _find(database, collection, id)
            if record is None or revision not in (None, record.length + record.touches):
                return False
            database.execute(
                "UPDATE entries SET body = zeroblob(length(body)) WHERE record = ?",
                (record.number,),
            )
            database.execute(
                "UPDATE records SET collection = ?, id = number, parent = NULL WHERE number = ?",
                (DELETED, record.number),
            )
            return True

    def scrub(self) -> None:
        """Empty the write-ahead log. If a long reader prevents it, `compact` does so later."""
        deadline = time.monotonic() + SCRUB_SECONDS
        with _reported(), closing(self._connect(SCRUB_SECONDS)) as database:
            # SQLite does not wait for another connection's checkpoint, but says that it is busy.
            while _pragma(database, "wal_checkpoint(TRUNCATE)") and time.monotonic() < deadline:
                time.sleep(0.01)

    def compact(self) -> None:
        # `user_version` is 1 if no row has been deleted since the file was last rebuilt.
        with self._transaction("IMMEDIATE") as database:
            (waste,) = database.execute(
                "SELECT total(length(body)) FROM entries JOIN records ON record = number"
                " WHERE collection = ?",
                (DELETED,),
            ).fetchone()
            size = _pragma(database, "page_count") * _pragma(database, "page_size")
            if waste > MOST_WASTE * size:
                database.execute("DELETE FROM records WHERE collection = ?", (DELETED,))
                database.execute("PRAGMA user_version = 0")
        with self._connection() as database:
            if not _pragma(database, "user_version"):
                database.executescript("VACUUM; PRAGMA user_version = 1")
        self.scrub()

    def check(self) -> None:
        with self._transaction("IMMEDIATE") as database:
            # A real write that touches no record.
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, kind: Literal["DEFERRED", "IMMEDIATE"]) -> Iterator[sqlite3.Connection]:
        with self._connection() as database, database:
            database.execute(f"BEGIN {kind}")
            yield database

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection to one thread."""
        with _reported():
            try:
                database = self._idle.pop()
            except IndexError:
                database = self._connect(self._lock_timeout)
            try:
                yield database
            finally:
                self._idle.append(database)

    def _connect(self, lock_timeout: float) -> sqlite3.Connection:
        database = sqlite3.connect(
            self._path, timeout=lock_timeout, isolation_level=None, check_same_thread=False
        )
        try:
            database.executescript(CONNECTION_SETTINGS)
        except sqlite3.DatabaseError:
            database.close()
            raise
        return database


class _Record(NamedTuple):
    """A record as one transaction sees it."""

    database: sqlite3.Connection
    number: int
    length: int
    touches: int

    def entry(self, position: int) -> bytes:
        body: bytes = self.database.execute(
            "SELECT body FROM entries WHERE record = ? AND position = ?",
            (self.number, position + self.length if position < 0 else position),
        ).fetchone()[0]
        return body

    def entries(self, positions: Sequence[int] | None) -> list[bytes] | None:
        if positions is not None:
            if not all(-self.length <= position < self.length for position in positions):
                return None
            return [self.entry(position) for position in positions]
        rows = self.database.execute(
            "SELECT body FROM entries WHERE record = ? ORDER BY position", (self.number,)
        )
        return [body for (body,) in rows]


def _find(database: sqlite3.Connection, collection: str, id: str) -> _Record | None:
    row = database.execute(
        "SELECT number, (SELECT max(position) + 1 FROM entries WHERE record = number),"
        " coalesce((SELECT count FROM touches WHERE record = number), 0)"
        " FROM records WHERE collection = ? AND id = ?",
        (collection, encode_name(id)),
    ).fetchone()
    return _Record(database, *row) if row else None


def _pragma(database: sqlite3.Connection, name: str) -> int:
    value: int = database.execute(f"PRAGMA {name}").fetchone()[0]
    return value


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise Unavailable(f"SQLite is unavailable: {error}.") from error
