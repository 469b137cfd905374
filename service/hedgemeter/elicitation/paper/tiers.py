"""The examples that a session may draw on, in order of preference."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random

import numpy as np

from hedgemeter.elicitation.data.dataset import Dataset, Pool
from hedgemeter.elicitation.data.predictions import Bools, Ints
from hedgemeter.elicitation.paper.kinds import FIRST_WINS, MIRROR, SECOND_WINS
from hedgemeter.elicitation.questions import Batch, Gap

PAIRS_TRIED = 4


@dataclass(frozen=True, eq=False)
class Tier:
    """Part of a pool. Each of its P pairs can be set up either way round, as 2P *matches*."""

    pool: Pool
    pairs: tuple[int, ...]
    clear_only: bool
    supplementary: bool
    """Whether it goes beyond the candidates, to derived models."""

    @cached_property
    def stock(self) -> Ints:
        """(2P, KINDS) How many examples of each kind each match has."""
        counts = self.pool.counts[list(self.pairs)]
        stock = counts[:, :, 0] if self.clear_only else counts.sum(axis=2)
        return np.concatenate([stock, stock[:, MIRROR]])

    @property
    def contested(self) -> Bools:
        """(2P,) Whether each side of a match is better on some example."""
        first, second = (self.stock[:, wins].any(axis=1) for wins in (FIRST_WINS, SECOND_WINS))
        return np.asarray(first & second)

    def draw(self, counts: Mapping[int, int], seen: Collection[int], random: Random) -> Batch:
        """A batch with so many examples of each kind, from a match that has them."""
        able = np.flatnonzero((self.stock[:, list(counts)] >= list(counts.values())).all(axis=1))
        batches = []
        for match in random.sample(able.tolist(), min(len(able), PAIRS_TRIED)):
            batch = self._draw_from(match, counts, seen, random)
            if not (repeats := sum(example in seen for example in batch.examples)):
                return batch
            batches.append((repeats, batch))
        return min(batches, key=lambda each: each[0])[1]

    def _draw_from(
        self, match: int, counts: Mapping[int, int], seen: Collection[int], random: Random
    ) -> Batch:
        mirrored, index = divmod(match, len(self.pairs))
        pair = self.pairs[index]
        examples: list[int] = []
        for kind, count in counts.items():
            clear, not_nested = self.pool.examples(pair, MIRROR.item(kind) if mirrored else kind)
            wanted = len(examples) + count
            for group in (
                [example for example in clear if example not in seen],
                [example for example in clear if example in seen],
                [example for example in not_nested if example not in seen],
                [example for example in not_nested if example in seen],
            ):
                examples += random.sample(group, min(len(group), wanted - len(examples)))
                if len(examples) == wanted:
                    break
        random.shuffle(examples)
        first, second = self.pool.pairs[pair]
        return Batch(
            Gap.of(counts), (second, first) if mirrored else (first, second), tuple(examples)
        )


@lru_cache(maxsize=16)
def tiers(dataset: Dataset, names: tuple[str, ...] | None) -> tuple[Tier, ...]:
    """The tiers of examples, from the most preferred to the least.

    The first has the candidates' examples in the clear situations. The second adds those of derived
    models, unless `names` limits the models. The last has the candidates' unclear examples too.
    """
    pool, models = dataset.pool, dataset.statistics.models
    candidates = {model.index for model in dataset.statistics.candidates(names)}
    own = tuple(index for index, pair in enumerate(pool.pairs) if candidates.issuperset(pair))
    derived = tuple(
        index
        for index, (first, _) in enumerate(pool.pairs)
        if models[first].derived and index not in own
    )
    found = [Tier(pool, own, clear_only=True, supplementary=False)]
    if derived and names is None:
        found.append(Tier(pool, own + derived, clear_only=True, supplementary=True))
    if pool.counts[list(own), :, 1].any():
        found.append(Tier(pool, own, clear_only=False, supplementary=False))
    return tuple(tier for tier in found if tier.pairs)
