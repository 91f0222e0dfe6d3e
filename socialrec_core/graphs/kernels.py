"""Compiled loops behind `similarity`: each row against the rows it shares a column with, and given pairs."""

import numpy as np

from socialrec_core.compute.threads import kernel

# A similarity this small is rounding error.
TINY = 1e-9


@kernel
def _score(
    n: float, xy: float, x: float, y: float, xx: float, yy: float, pearson: bool, shrinkage: float
) -> float:
    """Similarity from sums over `n` shared cells. For cosine the rows already have length one."""
    if not pearson:
        return xy * n / (n + shrinkage)
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    if spread_x <= TINY * n * xx or spread_y <= TINY * n * yy:
        return 0.0
    return (n * xy - x * y) * n / (np.sqrt(spread_x * spread_y) * (n + shrinkage))


@kernel
def _first_at_least(indices: np.ndarray, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if indices[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def top_rows(
    start: int,
    stop: int,
    by_row: tuple[np.ndarray, np.ndarray, np.ndarray],
    by_column: tuple[np.ndarray, np.ndarray, np.ndarray],
    k: int,
    reach: int,
    pearson: bool,
    min_overlap: int,
    shrinkage: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's `k` best matches: how many it has, then all their positions and scores, unsorted.

    Only `reach` entries of a column are read: its first for Pearson, those around the row's own for cosine.
    """
    indptr, indices, values = by_row
    column_ptr, column_rows, column_values = by_column
    rows = len(indptr) - 1
    sums = np.zeros((rows, 6 if pearson else 2))
    met = np.empty(rows + 1, np.uint32)
    sizes = np.empty(stop - start, np.int32)
    found, scores = np.empty((stop - start) * k, np.int32), np.empty((stop - start) * k)
    keys = np.empty(k, np.int64)
    base = 0
    for row in range(start, stop):
        count = 0
        for entry in range(indptr[row], indptr[row + 1]):
            x = values[entry]
            low, high = np.int64(column_ptr[indices[entry]]), np.int64(column_ptr[indices[entry] + 1])
            if high - low > reach:
                if not pearson:
                    own = _first_at_least(column_rows, low, high, np.int64(row))
                    low = min(max(low, own - reach // 2), high - reach)
                high = low + reach
            # Unsigned positions spare the check for negative indices.
            for cell in range(np.uint64(low), np.uint64(high)):
                other, y = np.uint32(column_rows[cell]), column_values[cell]
                met[np.uint64(count)] = other
                count += sums[other, 0] == 0
                sums[other, 0] += 1
                sums[other, 1] += x * y
                if pearson:
                    sums[other, 2] += x
                    sums[other, 3] += y
                    sums[other, 4] += x * x
                    sums[other, 5] += y * y

        size = 0
        for position in range(count):
            other = met[position]
            n, xy, x, y, xx, yy = sums[other, 0], sums[other, 1], 0.0, 0.0, 0.0, 0.0
            sums[other, 0] = sums[other, 1] = 0
            if pearson:
                x, y, xx, yy = sums[other, 2], sums[other, 3], sums[other, 4], sums[other, 5]
                sums[other, 2] = sums[other, 3] = sums[other, 4] = sums[other, 5] = 0
            if n < min_overlap or other == row:
                continue
            score = _score(n, xy, x, y, xx, yy, pearson, shrinkage)
            if score <= TINY:
                continue
            # Ties fall to a hash of the pair: by position, the first rows would become hubs.
            mixed = (row * 0x2545F491 + np.int64(other) * 0x61C88647) & 0x7FFFFFFF
            mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D >> 11) & 0xFFFFF
            key = (np.int64(score * 2.0**40 + 0.5) << 20) | mixed
            # A heap with the weakest match on top.
            if size < k:
                slot = size
                size += 1
                while slot > 0 and keys[(slot - 1) >> 1] > key:
                    parent = (slot - 1) >> 1
                    keys[slot] = keys[parent]
                    found[base + slot], scores[base + slot] = found[base + parent], scores[base + parent]
                    slot = parent
            elif key > keys[0]:
                slot = 0
                while 2 * slot + 1 < k:
                    child = 2 * slot + 1
                    child += child + 1 < k and keys[child + 1] < keys[child]
                    if keys[child] >= key:
                        break
                    keys[slot] = keys[child]
                    found[base + slot], scores[base + slot] = found[base + child], scores[base + child]
                    slot = child
            else:
                continue
            keys[slot], found[base + slot], scores[base + slot] = key, other, score
        sizes[row - start] = size
        base += size
    return sizes, found[:base], scores[:base]


@kernel
def score_pairs(
    start: int,
    stop: int,
    by_row: tuple[np.ndarray, np.ndarray, np.ndarray],
    width: int,
    pair_ptr: np.ndarray,
    partners: np.ndarray,
    pearson: bool,
    min_overlap: int,
    shrinkage: float,
    scores: np.ndarray,
) -> None:
    """Fill `scores` with each row's similarity to its `partners`, which `pair_ptr` groups by row."""
    indptr, indices, values = by_row
    own = np.zeros((width, 2))
    for row in range(start, stop):
        first, last = indptr[row], indptr[row + 1]
        for entry in range(first, last):
            own[indices[entry], 0], own[indices[entry], 1] = 1, values[entry]
        for pair in range(pair_ptr[row], pair_ptr[row + 1]):
            low, high = np.int64(indptr[partners[pair]]), np.int64(indptr[partners[pair] + 1])
            n = xy = x = y = xx = yy = 0.0
            # A far longer partner is searched, not read, so that a hub costs each pair only a logarithm.
            search = high - low > 16 * (last - first)
            for step in range(last - first if search else high - low):
                cell = low + step
                if search:
                    cell = low = _first_at_least(indices, low, high - 1, np.int64(indices[first + step]))
                    if indices[cell] != indices[first + step]:
                        continue
                column = np.uint32(indices[np.uint64(cell)])
                shared, mine = own[column, 0], own[column, 1]
                theirs = values[np.uint64(cell)] * shared
                n, xy, x, y = n + shared, xy + mine * theirs, x + mine, y + theirs
                xx, yy = xx + mine * mine, yy + theirs * theirs
            scores[pair] = _score(n, xy, x, y, xx, yy, pearson, shrinkage) if n >= min_overlap else 0.0
        for entry in range(first, last):
            own[indices[entry], 0] = own[indices[entry], 1] = 0
