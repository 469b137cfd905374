"""The embedded store: one SQLite file, shared by the workers of one machine."""

import fcntl
import os
import sqlite3
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from hedgemeter.errors import Misconfigured, Unavailable
from hedgemeter.store.interface import Store
from hedgemeter.store.names import decode_name, encode_name

# Long enough to wait out another worker's largest upload.
LOCK_TIMEOUT_SECONDS = 5.0
APPLICATION_ID = int.from_bytes(b"HDGM")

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
"""
CONNECTION_SETTINGS = """
PRAGMA foreign_keys = ON;
PRAGMA synchronous = FULL;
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
            with _locked(path.parent):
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

    def append(self, collection: str, id: str, position: int, entry: bytes) -> bool:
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

    def delete(self, collection: str, id: str) -> bool:
        with self._transaction("IMMEDIATE") as database:
            deletion = database.execute(
                "DELETE FROM records WHERE collection = ? AND id = ?", (collection, encode_name(id))
            )
            return deletion.rowcount > 0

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
        try:
            try:
                database = self._idle.pop()
            except IndexError:
                database = self._connect()
            try:
                yield database
            finally:
                self._idle.append(database)
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"SQLite is unavailable: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(
            self._path, self._lock_timeout, isolation_level=None, check_same_thread=False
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
        "SELECT number, (SELECT max(position) + 1 FROM entries WHERE record = number)"
        " FROM records WHERE collection = ? AND id = ?",
        (collection, encode_name(id)),
    ).fetchone()
    return _Record(database, *row) if row else None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
