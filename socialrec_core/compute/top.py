"""The best few columns of each row of scores."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.threads import kernel, over_rows

NOTHING = -1


class Top(NamedTuple):
    """rows × n, best first; ties go to the lower position. A short list ends in `NOTHING`."""

    positions: np.ndarray
    scores: np.ndarray

    @classmethod
    def empty(cls, rows: int, n: int) -> "Top":
        return cls(np.full((rows, n), NOTHING, np.int32), np.full((rows, n), -np.inf))


@kernel
def insert(positions: np.ndarray, scores: np.ndarray, row: int, position: int, score: float) -> float:
    """Put a score that beats the row's worst in its place, and return the new worst."""
    last = place = scores.shape[1] - 1
    while place > 0 and scores[row, place - 1] < score:
        positions[row, place], scores[row, place] = positions[row, place - 1], scores[row, place - 1]
        place -= 1
    positions[row, place], scores[row, place] = position, score
    return scores[row, last]


@kernel
def _select(
    start: int,
    stop: int,
    block: np.ndarray,
    indptr: np.ndarray,
    excluded: np.ndarray,
    positions: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(start, stop):
        for entry in range(indptr[row], indptr[row + 1]):
            block[row, excluded[entry]] = -np.inf
        worst = -np.inf
        for column in range(block.shape[1]):
            if block[row, column] > worst:
                worst = insert(positions, scores, row, column, block[row, column])


def top_of_block(block: np.ndarray, excluded: csr_array, n: int) -> Top:
    """The `n` highest of each row of `block`, which is overwritten, leaving out the `excluded` cells."""
    top = Top.empty(len(block), n)
    block = np.require(block, requirements=("C", "W"))
    cells = excluded.indptr.astype(np.int32, copy=False), excluded.indices.astype(np.int32, copy=False)
    over_rows(_select, len(block), block, *cells, *top, cost=block.shape[1] / 4)
    return top
