"""A data set's record: its profile, its tables, then an entry for each example.

Listing data sets thus reads only profiles. To show a question, a worker fetches the tables, whose
size is bounded, and a few examples. Format 1 has a pool in place of the tables.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from hedgemeter.elicitation.data import cells, dataset, examples, outputs, patterns
from hedgemeter.elicitation.data.named import Named
from hedgemeter.elicitation.data.predictions import Ints
from hedgemeter.elicitation.data.sample import Sample, WeightedRows
from hedgemeter.elicitation.paper.kinds import KINDS
from hedgemeter.store.formats.codec import Codec

PROFILE, TABLES, FIRST_EXAMPLE = range(3)
SMALL, INDEX, COUNT, WEIGHT = map(np.dtype, ("<u1", "<i2", "<u4", "<f8"))


class PackedPool(Struct):
    pairs: tuple[tuple[int, int], ...]
    counts: bytes
    positions: bytes


class PackedCounts(Struct):
    models: bytes
    labels: bytes
    sizes: bytes
    counts: bytes


class PackedLabels(Struct):
    """The examples' true classes. Format 2 also stored `sizes` and `held`, which are ignored."""

    labels: bytes


class PackedOutcomes(Struct):
    labels: bytes
    sizes: bytes
    held: bytes


class Tables(Struct):
    """A field of bytes is an array: its little-endian values, row after row."""

    pool: PackedPool
    class_counts: bytes
    size_counts: bytes
    missed: PackedCounts
    held: PackedCounts
    examples: PackedLabels
    patterns: PackedOutcomes
    weights: bytes
    rows: WeightedRows | None = None
    """Format 3 added this and the next two. With probabilities, `sample` is stored in its place."""
    sample: Sample | None = None
    counted: Named | None = None


class FirstExample(Struct):
    """An example in format 1."""

    id: str
    label: int
    sets: tuple[tuple[int, ...] | None, ...]
    display: bytes

    def migrated(self) -> examples.Example:
        return examples.Example.of(self.id, self.label, self.sets, self.display)


class PackedExample(Struct, array_like=True):
    id: str
    label: int
    lengths: bytes
    members: bytes
    display: bytes


PROFILES = Codec(profile=dataset.Profile)
EXAMPLES = Codec(example=(FirstExample, examples.Example), row=(PackedExample, examples.Example))
_TABLES = Codec[PackedPool | Tables](pool=PackedPool, tables=Tables)


def encode_dataset(
    profile: dataset.Profile, kept: dataset.Dataset, pooled: Sequence[examples.Example]
) -> list[bytes]:
    """The entries of a data set's record."""
    assert kept.cells
    assert kept.example_labels is not None
    assert kept.patterns
    pool = kept.pool
    tables = Tables(
        PackedPool(pool.pairs, _packed(pool.counts, SMALL), _packed(pool.positions, COUNT)),
        _packed(kept.cells.class_counts, COUNT),
        _packed(kept.cells.size_counts, COUNT),
        _packed_counts(kept.cells.missed),
        _packed_counts(kept.cells.held),
        PackedLabels(_packed(kept.example_labels, INDEX)),
        _packed_outcomes(kept.patterns.outcomes),
        kept.patterns.weights.astype(WEIGHT).tobytes(),
        None if kept.sample else kept.rows,
        kept.sample,
        kept.counted,
    )
    return [PROFILES.encode(profile), _TABLES.encode(tables), *map(EXAMPLES.encode, pooled)]


def decode_dataset(profile_entry: bytes, tables_entry: bytes) -> dataset.Dataset:
    """A data set of any format, from the first two entries of its record."""
    profile, tables = PROFILES.decode(profile_entry), _TABLES.decode(tables_entry)
    if isinstance(tables, PackedPool):
        return dataset.Dataset(profile.classes, profile.statistics, _pool(tables))
    models = len(profile.statistics.models)
    counted = cells.Cells(
        _integers(tables.class_counts, COUNT),
        _integers(tables.size_counts, COUNT).reshape(models, -1),
        _counts(tables.missed),
        _counts(tables.held),
    )
    return dataset.Dataset(
        profile.classes,
        profile.statistics,
        _pool(tables.pool),
        counted,
        patterns.Patterns(
            _outcomes(tables.patterns, models), np.frombuffer(tables.weights, WEIGHT)
        ),
        np.frombuffer(tables.examples.labels, INDEX),
        tables.sample or tables.rows,
        tables.counted,
    )


def _packed(values: Ints, stored: np.dtype) -> bytes:
    return values.astype(stored).tobytes()


def _integers(packed: bytes, stored: np.dtype) -> Ints:
    return np.frombuffer(packed, stored).astype(np.int64)


def _pool(packed: PackedPool) -> dataset.Pool:
    counts = np.frombuffer(packed.counts, SMALL).reshape(-1, KINDS, 2).astype(np.int16)
    return dataset.Pool(packed.pairs, counts, np.frombuffer(packed.positions, COUNT))


def _packed_counts(counts: cells.Counts) -> PackedCounts:
    models, labels, sizes = (_packed(part, INDEX) for part in counts[:-1])
    return PackedCounts(models, labels, sizes, _packed(counts.counts, COUNT))


def _counts(packed: PackedCounts) -> cells.Counts:
    places = packed.models, packed.labels, packed.sizes
    models, labels, sizes = (_integers(part, INDEX) for part in places)
    return cells.Counts(models, labels, sizes, _integers(packed.counts, COUNT))


def _packed_outcomes(outcomes: outputs.Outcomes) -> PackedOutcomes:
    labels, sizes = _packed(outcomes.labels, INDEX), _packed(outcomes.sizes, INDEX)
    return PackedOutcomes(labels, sizes, outcomes.held.tobytes())


def _outcomes(packed: PackedOutcomes, models: int) -> outputs.Outcomes:
    return outputs.Outcomes(
        np.frombuffer(packed.labels, INDEX),
        np.frombuffer(packed.sizes, INDEX).reshape(models, -1),
        np.frombuffer(packed.held, bool).reshape(models, -1),
    )
