"""The small batches that a tier of examples can make.

A *recipe* is a few kinds with a count for each. Recipes are the same for all data, so they are
listed once, and a menu is the best of those for which a tier has the examples.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product

import numpy as np

from hedgemeter.elicitation.data.pairs import QUOTA
from hedgemeter.elicitation.data.predictions import Floats, Ints
from hedgemeter.elicitation.options import DEFAULT_BATCH_SIZE
from hedgemeter.elicitation.paper import kinds, noise
from hedgemeter.elicitation.paper.noise import Cuts
from hedgemeter.elicitation.paper.tiers import Tier
from hedgemeter.elicitation.paper.utility import THETA_MAX, THETA_MIN

MOST_KINDS = 3
MOST_MIXED_ROWS = 10
"""Recipes of three kinds are many, and seldom worth their reading past this size."""
SMALL_SET = 2
"""Sets this small give few thresholds, so their recipes of three kinds may be longer."""
LABEL_SHARE = 0.4
"""The share of reading that goes to labels, in a row with a singleton and a pair."""
STEP = 0.002
"""Thresholds this close count as one, which keeps menus short."""
SLOTS = QUOTA + 1


@dataclass(frozen=True, slots=True)
class Menu:
    """n recipes, with the cut that each makes."""

    cuts: Cuts
    reading: Floats
    """(n,) What each recipe takes to read, counted in rows."""
    parts: Ints
    """(MOST_KINDS, n) Each part of a recipe is `kind * SLOTS + count`; an unused one is 0."""

    def recipe(self, index: int) -> dict[int, int]:
        return dict(divmod(part, SLOTS) for part in self.parts[:, index].tolist() if part)

    def select(self, which: Ints) -> "Menu":
        cuts = Cuts(self.cuts.thresholds[which], self.cuts.grades[which])
        return Menu(cuts, self.reading[which], self.parts[:, which])


@lru_cache(maxsize=256)
def menu(tier: Tier, max_rows: int) -> Menu:
    """At each threshold the shortest recipe, and any longer one that is sharper."""
    every, rows, steps = recipes(
        DEFAULT_BATCH_SIZE if max_rows <= DEFAULT_BATCH_SIZE else 2 * QUOTA
    )
    # Each bit says whether one match has the examples for a part. A word holds 64 matches.
    enough = (tier.stock.T[:, None, :] >= np.arange(SLOTS)[:, None]).reshape(-1, len(tier.stock))
    words = np.packbits(np.pad(enough, [(0, 0), (0, -len(tier.stock) % 64)]), axis=1)
    able = np.zeros(len(rows), dtype=np.uint64)
    for word in np.ascontiguousarray(words).view(np.uint64).T:
        able |= np.bitwise_and.reduce(word[every.parts])
    possible = np.flatnonzero((able > 0) & (rows <= max_rows))
    # Among recipes with one step, keep each that is sharper than all the shorter ones.
    record = np.minimum.accumulate(every.cuts.grades[possible] - noise.GRADES * steps[possible])
    best = possible[np.diff(record, prepend=noise.GRADES) < 0]
    return every.select(best[np.argsort(every.cuts.thresholds[best], kind="stable")])


@cache
def recipes(max_rows: int) -> tuple[Menu, Ints, Ints]:
    """Every recipe that cuts [1, 3], with its rows and its step; by step, then by reading."""
    differing = np.flatnonzero(kinds.FIRST != kinds.SECOND)
    small = differing[np.maximum(kinds.FIRST, kinds.SECOND)[differing] <= SMALL_SET]
    kind, count = np.hstack(
        [
            _mixes(differing, 2, range(max_rows + 1)),
            _mixes(differing, MOST_KINDS, range(MOST_MIXED_ROWS + 1)),
            _mixes(small, MOST_KINDS, range(MOST_MIXED_ROWS + 1, min(max_rows, QUOTA) + 1)),
        ]
    )
    slopes, rows = (kinds.SLOPE[kind] * count).sum(axis=1), count.sum(axis=1)
    thresholds = -(kinds.INTERCEPT[kind] * count).sum(axis=1) / slopes
    labels = (kinds.LABELS[kind] * count).sum(axis=1)
    reading = (1 - LABEL_SHARE) * rows + LABEL_SHARE * labels / kinds.LABELS[kinds.kind(1, 2)]
    cuts = Cuts(thresholds, noise.grade(np.sqrt(rows) * kinds.UNIT / slopes))
    steps = np.rint(thresholds / STEP).astype(np.int64)
    order = np.lexsort((cuts.grades, reading, steps))
    every = Menu(cuts, reading, (kind * SLOTS + count).T).select(order)
    return every, rows[order], steps[order]


def _mixes(among: Ints, size: int, rows: range) -> Ints:
    """(2, n, MOST_KINDS) The kinds and the counts of the recipes that have `size` kinds."""
    kind = np.array(list(combinations(among.tolist(), size)))
    # A kind and its mirror cancel out: they would be reading for nothing.
    kind = kind[(kind[:, :, None] != kinds.MIRROR[kind][:, None, :]).all(axis=(1, 2))]
    count = np.array(list(product(range(1, min(rows[-1], QUOTA) + 1), repeat=size)))
    count = count[np.isin(count.sum(axis=1), rows)]
    intercepts, slopes = kinds.INTERCEPT[kind] @ count.T, kinds.SLOPE[kind] @ count.T
    # Only rising gaps are listed, since a falling one is the same batch with sides swapped.
    cutting = (intercepts + THETA_MIN * slopes < 0) & (intercepts + THETA_MAX * slopes > 0)
    sharp = np.sqrt(count.sum(axis=1)) * kinds.UNIT < noise.BLUNTEST * slopes
    which_kinds, which_counts = np.nonzero(cutting & sharp)
    mixes = np.array([kind[which_kinds], count[which_counts]])
    return np.pad(mixes, [(0, 0), (0, 0), (0, MOST_KINDS - size)])
