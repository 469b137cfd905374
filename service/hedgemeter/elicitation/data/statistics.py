"""Running sums over rows, from which each model's figures and the paper's utility follow."""

from collections.abc import Sequence

import numpy as np

from hedgemeter.elicitation.data.dataset import Model, Statistics
from hedgemeter.elicitation.data.outputs import Outcomes
from hedgemeter.elicitation.paper.kinds import LARGEST_SET
from hedgemeter.elicitation.paper.utility import lines

BLOCK_ROWS = 4096


class Totals:
    """Running sums over rows, for M models."""

    def __init__(self, names: Sequence[str], uploaded: int) -> None:
        self._names = names
        self._uploaded = uploaded
        self._rows = 0
        self._counts = np.zeros((4, len(self._names)), dtype=np.int64)
        self._sums = np.zeros(2 * len(self._names))
        """The sums of the rows' utility lines: M intercepts, then M slopes."""
        self._products = np.zeros((len(self._sums), len(self._sums)))

    def add(self, rows: Outcomes) -> None:
        sizes, held = rows.sizes, rows.held
        self._rows += sizes.shape[1]
        self._counts += [
            part.sum(axis=1) for part in (held, sizes, sizes == 0, sizes > LARGEST_SET)
        ]
        outcomes = sizes * held
        table = np.array(lines(np.arange(outcomes.max() + 1)))
        for start in range(0, sizes.shape[1], BLOCK_ROWS):
            block = table.take(outcomes[:, start : start + BLOCK_ROWS], axis=1)
            block = block.reshape(len(self._sums), -1)
            self._sums += block.sum(axis=1)
            self._products += block @ block.T

    def statistics(self) -> Statistics:
        count, means = len(self._names), self._sums / self._rows
        models = tuple(
            Model(
                index=index,
                name=self._names[index],
                derived=index >= self._uploaded,
                coverage=held / self._rows,
                mean_set_size=labels / self._rows,
                empty_sets=empty,
                large_sets=large,
                intercept=float(means[index]),
                slope=float(means[count + index]),
            )
            for index, (held, labels, empty, large) in enumerate(self._counts.T.tolist())
        )
        covariance = (self._products - self._rows * np.outer(means, means)) / max(1, self._rows - 1)
        # By (intercept or slope, intercept or slope, model, model).
        blocks = covariance.reshape(2, count, 2, count).transpose(0, 2, 1, 3)
        own = blocks.diagonal(axis1=2, axis2=3)
        gaps = own[..., None] + own[..., None, :] - blocks - blocks.swapaxes(2, 3)
        terms = np.stack([gaps[0, 0], 2 * gaps[0, 1], gaps[1, 1]], axis=-1).tolist()
        variances = tuple(tuple(map(tuple, row[:index])) for index, row in enumerate(terms))
        return Statistics(self._rows, models, variances)
