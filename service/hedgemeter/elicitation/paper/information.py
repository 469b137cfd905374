"""What the reply to a question would tell, for every threshold and grade at once."""

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.paper import noise
from hedgemeter.elicitation.paper.noise import CELL, CELLS, GRADES, Cuts

MERGED = 4
"""Cells are merged into bins here, as no respondent is sharp enough for it to matter."""
BINS = CELLS // MERGED
BIN_EDGES = noise.EDGES[::MERGED]
TINY = np.float32(1e-12)

_REPLIES = noise.REPLIES.reshape(GRADES * 3 * 2 * BINS, MERGED, -1).mean(axis=1)
_MERGE = np.eye(BINS, dtype=np.float32).repeat(MERGED, axis=1)
_GRADE_SPACING = 4
_GRADED_EDGES = (BIN_EDGES + _GRADE_SPACING * np.arange(GRADES)[:, None]).ravel()


def by_edge(joint: Floats, borders: Floats) -> Floats:
    """(GRADES, BINS + 1) For a cut at each edge, what its reply would say of θ's region.

    This is mutual information. `joint` is the posterior over (CELLS, R), and `borders` divide
    [1, 3] into regions.
    """
    by_offset = _REPLIES @ (_MERGE @ joint).T
    # A reply depends on θ less the threshold, so each threshold's chances lie along a diagonal.
    offset, bin = by_offset.strides
    along_edges = np.ndarray(
        (GRADES * 3, BINS + 1, BINS),
        by_offset.dtype,
        by_offset,
        offset=BINS * offset,
        strides=(2 * BINS * offset, -offset, offset + bin),
    )
    # By region, grade, reply and edge.
    chances = (_shares(borders) @ along_edges.reshape(-1, BINS).T).reshape(-1, GRADES, 3, BINS + 1)
    chances += TINY
    of_region = chances[:, :1, :, :1].sum(axis=2, keepdims=True)
    if_independent = chances.sum(axis=0) * (of_region / of_region.sum())
    return np.asarray((chances * np.log(chances / if_independent)).sum(axis=0).sum(axis=1))


def at(cuts: Cuts, table: Floats) -> Floats:
    """Read a table from `by_edge` between its edges, with the grades laid end to end."""
    places = cuts.thresholds + _GRADE_SPACING * cuts.grades
    return np.asarray(np.interp(places, _GRADED_EDGES, table.ravel()))


def _shares(borders: Floats) -> Floats:
    """(regions, BINS) How much of each bin lies in each region."""
    ends = np.array([-np.inf, *borders, np.inf])[:, None]
    below = ((ends - BIN_EDGES[:-1]) / (MERGED * CELL)).clip(0, 1)
    return np.asarray(below[1:] - below[:-1], dtype=np.float32)
