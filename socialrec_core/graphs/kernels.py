"""Compiled loops behind `similarity`: each row against the rows it shares a column with, and given pairs."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from socialrec_core.compute.threads import kernel

# A similarity this small is rounding error.
TINY = 1e-9
# The sums kept for a pair of rows (n, xy, x, y, xx, yy) are padded to a cache line.
_SUMS = 8


@intrinsic
def _add_cell(typing: Any, sums: Any, row: Any, x: Any, y: Any) -> Any:
    """``sums[row] += (1, xy, x, y, xx, yy)`` as one vector operation, which numba would not find itself."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array, row, x, y = args
        kind, zero, one = ir.VectorType(ir.DoubleType(), _SUMS), ir.DoubleType()(0), ir.DoubleType()(1)

        def vector(*values: Any) -> Any:
            result = kind(None)
            for lane, value in enumerate(values):
                result = builder.insert_element(result, value, ir.IntType(32)(lane))
            return result

        # A polynomial in y, whose coefficients stay in registers while a column is read.
        terms = vector(zero, zero, zero, zero, zero, one)
        for coefficients in (vector(zero, x, zero, one), vector(one, zero, x, zero, builder.fmul(x, x))):
            product = builder.fmul(terms, vector(*[y] * _SUMS), flags=("contract",))
            terms = builder.fadd(product, coefficients, flags=("contract",))
        first = context.make_array(signature.args[0])(context, builder, array).data
        address = builder.gep(builder.bitcast(first, kind.as_pointer()), [row])
        builder.store(builder.fadd(builder.load(address, align=8, typ=kind), terms), address, align=8)

    return types.none(sums, types.uint64, types.float64, types.float64), code


@kernel
def _score(
    n: float, xy: float, x: float, y: float, xx: float, yy: float, pearson: bool, shrinkage: float
) -> float:
    """Similarity from sums over `n` shared cells. For cosine the rows already have length one."""
    if not pearson:
        return xy * n / (n + shrinkage)
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    score = (n * xy - x * y) * n / (np.sqrt(spread_x * spread_y) * (n + shrinkage))
    return score if (spread_x > TINY * n * xx) & (spread_y > TINY * n * yy) else 0.0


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
    steps: np.ndarray,
    k: int,
    reach: int,
    pearson: bool,
    min_overlap: int,
    shrinkage: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's `k` best matches: how many it has, then all their positions and scores, unsorted.

    Only `reach` entries of a column are read: its first for Pearson, those around the row's own for cosine.
    `steps` counts the entries read, cumulatively by row.
    """
    indptr, indices, values = by_row
    column_ptr, column_rows, column_values = by_column
    rows = len(indptr) - 1
    memory = np.zeros((rows + 1) * _SUMS)
    skip = (64 - np.int64(memory.ctypes.data) % 64) // 8
    sums = memory[skip : skip + rows * _SUMS].reshape(rows, _SUMS)
    met, rivals, rival_scores = (
        np.empty(rows + 1, np.uint32),
        np.empty(rows + 1, np.uint32),
        np.empty(rows + 1),
    )
    sizes = np.empty(stop - start, np.int32)
    found, scores = np.empty((stop - start) * k, np.int32), np.empty((stop - start) * k)
    keys = np.empty(k, np.int64)
    base = 0
    for row in range(start, stop):
        # Such a row looks at every other afterwards, which is quicker than listing those it meets.
        meets_many, count = steps[row + 1] - steps[row] > 2 * rows, 0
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
                other = np.uint32(column_rows[cell])
                if not meets_many:
                    met[np.uint64(count)] = other
                    count += sums[other, 0] == 0
                _add_cell(sums, other, x, column_values[cell])  # type: ignore[call-arg]

        # Each sieve writes every candidate and advances only past those that pass: no branch to mispredict.
        sums[row, 0] = passed = positive = size = 0
        for position in range(rows if meets_many else count):
            other = np.uint32(position) if meets_many else met[position]
            rivals[np.uint64(passed)] = other
            passed += sums[other, 0] >= min_overlap
        for position in range(passed):
            other = rivals[position]
            n, xy, x, y = sums[other, 0], sums[other, 1], sums[other, 2], sums[other, 3]
            score = _score(n, xy, x, y, sums[other, 4], sums[other, 5], pearson, shrinkage)
            rivals[np.uint64(positive)], rival_scores[np.uint64(positive)] = other, score
            positive += score > TINY
        for position in range(rows if meets_many else count):
            other = np.uint32(position) if meets_many else met[position]
            for lane in range(_SUMS):
                sums[other, lane] = 0

        for position in range(positive):
            other, score = rivals[position], rival_scores[position]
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
            n = xy = x = y = xx = yy = 0.0
            for cell in range(np.uint64(indptr[partners[pair]]), np.uint64(indptr[partners[pair] + 1])):
                column = np.uint32(indices[cell])
                shared, mine = own[column, 0], own[column, 1]
                theirs = values[cell] * shared
                n, xy, x, y = n + shared, xy + mine * theirs, x + mine, y + theirs
                xx, yy = xx + mine * mine, yy + theirs * theirs
            scores[pair] = _score(n, xy, x, y, xx, yy, pearson, shrinkage) if n >= min_overlap else 0.0
        for entry in range(first, last):
            own[indices[entry], 0] = own[indices[entry], 1] = 0
