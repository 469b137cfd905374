"""Add, read and delete data sets."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from hedgemeter.elicitation.data.dataset import Dataset, Profile
from hedgemeter.elicitation.data.examples import Example
from hedgemeter.errors import Conflict, InvalidInput, NotFound
from hedgemeter.ingest import Hints
from hedgemeter.services import budget, files
from hedgemeter.services.idempotency import IdempotencyKey, create_once
from hedgemeter.services.ids import Page, batches, id_page
from hedgemeter.services.listing import read_many
from hedgemeter.services.offload import offload
from hedgemeter.services.records import HasChildren, delete
from hedgemeter.store import Store
from hedgemeter.store.collections import DATASETS
from hedgemeter.store.formats.datasets import (
    EXAMPLES,
    FIRST_EXAMPLE,
    PROFILE,
    PROFILES,
    TABLES,
    decode_dataset,
)

CACHED_DATASET_BYTES = 96 * 2**20
CACHED_EXAMPLE_BYTES = 32 * 2**20
EXAMPLE_OVERHEAD_BYTES = 2000
EXAMPLES_AT_ONCE = 32
COPIES_OF_EXAMPLE = 4
"""How many copies of an example are in memory while a reply is made."""
NO_SUCH_DATASET = "There is no such data set. GET /v1/datasets lists them."


class _Loaded(NamedTuple):
    dataset: Dataset
    size: int
    """About how many bytes it takes, once a few sessions have used it."""


class Datasets:
    """The stored data sets. They never change, so what is read of them is cached."""

    def __init__(self, store: Store) -> None:
        self._store = store
        loaded: LRUCache[Any, _Loaded] = LRUCache(CACHED_DATASET_BYTES, lambda each: each.size)
        self._cached = cached(loaded, lock=threading.Lock())(self._load)
        self._examples: LRUCache[tuple[str, int], Example] = LRUCache(
            CACHED_EXAMPLE_BYTES, lambda example: EXAMPLE_OVERHEAD_BYTES + len(example.display)
        )
        self._examples_lock = threading.Lock()

    def add(
        self,
        path: Path,
        media_type: str,
        hints: Hints,
        name: str | None,
        key: IdempotencyKey | None = None,
    ) -> tuple[str, Profile]:
        """Read a file and store it. Returns the new data set's id and profile."""
        if key:
            with path.open("rb") as file:
                key = key.covering(file_digest(file, "sha256").digest())
        read = partial(offload, files.dataset_entries, path, media_type, hints, name)
        id = create_once(self._store, key, DATASETS, read)
        return id, self.profile(id)

    def load(self, id: str) -> Dataset:
        """A data set. It may come from the cache even after its deletion, which `get` rules out."""
        return self._cached(id).dataset

    def profile(self, id: str) -> Profile:
        """A data set's profile. It is never cached, so a deleted one raises `NotFound`."""
        return PROFILES.decode(*self._entries(id, [PROFILE]))

    def get(self, id: str) -> Dataset:
        """A data set that still exists."""
        if self._store.revision(DATASETS, id) is None:
            raise NotFound(NO_SUCH_DATASET)
        return self.load(id)

    def examples(self, id: str, numbers: Sequence[int]) -> list[Example]:
        """Read examples by number. The request is charged for them, since images can be large."""
        found: list[Example] = []
        for batch in batches(numbers, EXAMPLES_AT_ONCE):
            found += (some := self._some_examples(id, batch))
            size = sum(len(example.display) for example in some)
            budget.take(budget.Resource.MEMORY, COPIES_OF_EXAMPLE * size, share=1)
        return found

    def _some_examples(self, id: str, numbers: Sequence[int]) -> list[Example]:
        with self._examples_lock:
            found = {n: self._examples[id, n] for n in numbers if (id, n) in self._examples}
        if missing := [number for number in numbers if number not in found]:
            entries = self._entries(id, [FIRST_EXAMPLE + number for number in missing])
            found.update(zip(missing, map(EXAMPLES.decode, entries), strict=True))
            with self._examples_lock:
                self._examples.update({(id, number): found[number] for number in missing})
        return [found[number] for number in numbers]

    def page(self, after: str, limit: int) -> Page[tuple[str, Profile]]:
        ids, next = id_page(self._store, DATASETS, None, after, limit)
        return Page(read_many(self._store, DATASETS, ids, _with_profile, [PROFILE]), next)

    def delete(self, id: str, with_sessions: bool) -> None:
        try:
            found = delete(self._store, DATASETS, id, with_children=with_sessions)
        except HasChildren:
            raise Conflict(
                "This data set has sessions or studies, whose answers would be lost. "
                "To delete them too, add with_sessions=true."
            ) from None
        if not found:
            raise NotFound(NO_SUCH_DATASET)

    def _load(self, id: str) -> _Loaded:
        entries = self._entries(id, [PROFILE, TABLES])
        return _Loaded(decode_dataset(*entries), budget.MB + 3 * sum(map(len, entries)))

    def _entries(self, id: str, positions: Sequence[int]) -> list[bytes]:
        if entries := self._store.get(DATASETS, id, positions):
            return entries
        raise NotFound(NO_SUCH_DATASET)


@contextmanager
def missing_as_bad_input() -> Iterator[None]:
    """Turn `NotFound` into a fault of `dataset_id`, where a body or a query names the data set."""
    try:
        yield
    except NotFound as error:
        raise InvalidInput(str(error), "dataset_id") from None


def _with_profile(id: str, entries: list[bytes]) -> tuple[str, Profile]:
    return id, PROFILES.decode(*entries)
