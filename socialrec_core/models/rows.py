"""Rows by position, where a position may be `UNSEEN`, and scores taken from blocks of such rows."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import Top, top_of_block
from socialrec_core.data.ids import UNSEEN

# Cells of one dense block of scores: small enough to stay in the processor's cache.
_BLOCK_CELLS = 2**21


def gather(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The rows of `values` at `positions`, and zeros for `UNSEEN`."""
    rows = values[positions]
    rows[positions == UNSEEN] = 0
    return rows


def gather_rows(matrix: csr_array, positions: np.ndarray) -> csr_array:
    """The rows of a sparse matrix at `positions`, and empty ones for `UNSEEN`."""
    known = positions != UNSEEN
    rows = matrix[positions[known]]
    indptr = rows.indptr[np.concatenate([[0], np.cumsum(known)])]
    return csr_array((rows.data, rows.indices, indptr), shape=(len(positions), matrix.shape[1]))


def pairs_from_rows(
    rows: Callable[[np.ndarray], np.ndarray], users: np.ndarray, items: np.ndarray, width: int
) -> np.ndarray:
    """The scores of pairs, for a model that can only score whole `rows`. An `UNSEEN` item gets zero."""
    distinct, row_of = np.unique(users, return_inverse=True)
    scores, order = np.empty(len(users)), np.argsort(row_of)
    firsts = np.arange(0, len(distinct), max(1, _BLOCK_CELLS // width))
    for pairs in np.split(order, np.searchsorted(row_of[order], firsts))[1:]:
        low, high = row_of[pairs[0]], row_of[pairs[-1]] + 1
        scores[pairs] = rows(distinct[low:high])[row_of[pairs] - low, items[pairs]]
    return np.where(items == UNSEEN, 0, scores)


def top_by_blocks(
    rows: Callable[[np.ndarray], np.ndarray], users: np.ndarray, excluded: csr_array, n: int
) -> Top:
    """Each user's `n` best columns of `rows`, less the `excluded`, scored a few users at a time."""
    top = Top.empty(len(users), n)
    height = max(1, _BLOCK_CELLS // excluded.shape[1])
    for start in range(0, len(users), height):
        span = slice(start, start + height)
        block = rows(users[span])
        top.positions[span], top.scores[span] = top_of_block(block, gather_rows(excluded, users[span]), n)
    return top
