"""Choosing the best few of many scores. Every top-k of the library's kernels is built from this module.

`insert` keeps a short list in order while scores stream past. `best_places` picks, in no order of merit,
from scores that are all at hand, and stays linear however many are wanted.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows

NOTHING = -1
# With this many times more keys than are wanted, a quick first pass that drops most of them pays off.
_MANY_KEYS = 10


class Top(NamedTuple):
    """rows × n, best first; ties go to the position offered first. A short list ends in `NOTHING`."""

    positions: np.ndarray
    scores: np.ndarray

    @classmethod
    def empty(cls, rows: int, n: int) -> Top:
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
def _lower_bound(keys: np.ndarray, k: int) -> float:
    """A value that at least `k` keys reach: the smallest of the maxima of `k` separate runs of keys."""
    bound, length = np.inf, len(keys) // k
    for first in range(0, k * length, length):
        best = -np.inf
        for place in range(np.uint64(first), np.uint64(first + length)):
            best = max(best, keys[place])
        bound = min(bound, best)
    return bound


@kernel
def _kth_largest(keys: np.ndarray, k: int) -> tuple[float, int]:
    """That key, and how many of its equals are among the `k` largest. This overwrites `keys`."""
    count = len(keys)
    # Quickselect, with the median of three keys as the pivot.
    while True:
        a, b, c = keys[0], keys[count >> 1], keys[count - 1]
        pivot, above, equal, kept = max(min(a, b), min(max(a, b), c)), 0, 0, 0
        for place in range(count):
            above += keys[place] > pivot
            equal += keys[place] == pivot
        if above < k <= above + equal:
            return pivot, k - above
        upward = k <= above
        for place in range(count):
            key = keys[place]
            keys[np.uint64(kept)] = key
            kept += key > pivot if upward else key < pivot
        count, k = kept, k if upward else k - above - equal


@kernel
def best_places(keys: np.ndarray, k: int, spare: np.ndarray, places: np.ndarray) -> int:
    """Write the places of the `k` highest `keys` into `places`, ascending, and return how many there are.

    Ties go to the lower place, and NaN is never chosen. `spare` and `places` are at least as long as `keys`.
    """
    if k < 1:
        return 0
    bound, count = _lower_bound(keys, k) if len(keys) > _MANY_KEYS * k else -np.inf, 0
    # Both loops write every candidate and advance only past those that stay, which needs no branch.
    for place in range(len(keys)):
        places[np.uint64(count)], spare[np.uint64(count)] = place, keys[place]
        count += keys[place] >= bound
    if count <= k:
        return count
    (lowest, ties), kept = _kth_largest(spare[:count], k), 0
    for slot in range(count):
        places[np.uint64(kept)], key = places[slot], keys[places[slot]]
        ties -= key == lowest
        kept += (key > lowest) | ((key == lowest) & (ties >= 0))
    return kept


@kernel
def _mark_best(start: int, stop: int, matrix: Arrays, k: int, longest: int, kept: np.ndarray) -> None:
    indptr, _, values = matrix
    spare, places = np.empty(longest), np.empty(longest, np.uint32)
    for row in range(start, stop):
        for slot in range(best_places(values[indptr[row] : indptr[row + 1]], k, spare, places)):
            kept[indptr[row] + places[slot]] = True


def best_entries(matrix: csr_array, k: int) -> np.ndarray:
    """A mask of the stored entries that are among the `k` largest of their row."""
    kept, longest = np.zeros(matrix.nnz, bool), int(np.diff(matrix.indptr).max(initial=0))
    over_rows(_mark_best, matrix.indptr, arrays(matrix), int(k), longest, kept, cost=5)
    return kept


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
