"""Compiled loops behind `search`: each row against the rows it shares a column with, and given pairs."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from socialrec_core.compute.csr import Arrays
from socialrec_core.compute.threads import kernel
from socialrec_core.compute.top import best_places

# A similarity this small is rounding error.
TINY = 1e-9
# The sums kept for a pair of rows (n, xy, x, y, xx, yy) are padded to a cache line.
_SUMS = 8
# Similarities that round to the same multiple of this are tied.
_TIE_WIDTH = 2.0**-32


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
def _window(rows: np.ndarray, low: int, high: int, own: int, reach: int) -> int:
    """Where `reach` of the sorted ``rows[low:high]`` begin, if they are to lie around `own`."""
    first, last = low, high - reach
    while first < last:
        middle = (first + last) >> 1
        if rows[middle + reach // 2] < own:
            first = middle + 1
        else:
            last = middle
    return first


@kernel
def _meet(
    row: int,
    by_row: Arrays,
    by_column: Arrays,
    reach: int,
    pearson: bool,
    listing: bool,
    sums: np.ndarray,
    met: np.ndarray,
) -> int:
    """Add up the cells that `row` shares with each other row. If `listing`, count those rows into `met`."""
    indptr, indices, values = by_row
    column_ptr, column_rows, column_values = by_column
    count = 0
    for entry in range(indptr[row], indptr[row + 1]):
        x = values[entry]
        low, high = np.int64(column_ptr[indices[entry]]), np.int64(column_ptr[indices[entry] + 1])
        if high - low > reach:
            low = low if pearson else _window(column_rows, low, high, row, reach)
            high = low + reach
        for cell in range(np.uint64(low), np.uint64(high)):
            other = column_rows[cell]
            if listing:
                met[np.uint64(count)] = other
                count += sums[other, 0] == 0
            _add_cell(sums, other, x, column_values[cell])  # type: ignore[call-arg]
    if row < len(sums):
        sums[row, 0] = 0
    return count


@kernel
def _sieve(
    met: np.ndarray,
    sums: np.ndarray,
    pearson: bool,
    min_overlap: int,
    shrinkage: float,
    rivals: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Count the rows `met` with a positive score into `rivals` and `scores`, and clear their sums.

    Each pass writes every candidate and advances only past those that pass: no branch to mispredict.
    """
    passed = positive = 0
    for position in range(len(met)):
        rivals[np.uint64(passed)] = met[position]
        passed += sums[met[position], 0] >= min_overlap
    for position in range(passed):
        other = rivals[position]
        n, xy, x, y = sums[other, 0], sums[other, 1], sums[other, 2], sums[other, 3]
        score = _score(n, xy, x, y, sums[other, 4], sums[other, 5], pearson, shrinkage)
        rivals[np.uint64(positive)], scores[np.uint64(positive)] = other, score
        positive += score > TINY
    for position in range(len(met)):
        other = met[position]
        for lane in range(_SUMS):
            sums[other, lane] = 0
    return positive


@kernel
def _untied(row: int, others: np.ndarray, scores: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Keys in the order of the scores, with ties broken by a hash of the pair of rows.

    If ties went to the lower position, the first rows would be everyone's neighbours.
    """
    for place in range(len(scores)):
        mixed = (row * 0x2545F491 + np.int64(others[place]) * 0x61C88647) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D >> 11) & 0xFFFFF
        keys[place] = np.rint(scores[place] / _TIE_WIDTH) + np.int32(mixed) / 2**20
    return keys[: len(scores)]


@kernel
def top_rows(
    start: int,
    stop: int,
    asked: np.ndarray,
    by_row: Arrays,
    by_column: Arrays,
    steps: np.ndarray,
    rows: int,
    reach: int,
    k: int,
    pearson: bool,
    min_overlap: int,
    shrinkage: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `k` best matches of each row `asked`: their number, then all positions and scores, unsorted.

    Matches are sought among the first `rows` rows, which are all that `by_column` holds.
    Only `reach` entries of a column are read: its first for Pearson, those around the row's own for cosine.
    `steps` counts the entries read, cumulatively by row.
    """
    memory = np.zeros((rows + 1) * _SUMS)
    skip = (64 - np.int64(memory.ctypes.data) % 64) // 8
    sums = memory[skip : skip + rows * _SUMS].reshape(rows, _SUMS)
    everyone, met = np.empty(rows, np.uint32), np.empty(rows + 1, np.uint32)
    for row in range(rows):
        everyone[row] = row
    rivals, rival_scores = np.empty(rows + 1, np.uint32), np.empty(rows + 1)
    keys, spare, places = np.empty(rows), np.empty(rows), np.empty(rows, np.uint32)
    sizes = np.empty(stop - start, np.int32)
    found, scores, total = np.empty((stop - start) * k, np.uint32), np.empty((stop - start) * k), 0
    for slot in range(start, stop):
        row = int(np.int64(asked[slot]))
        # A row that meets most others looks at them all, which is quicker than listing those it meets.
        listing = steps[slot + 1] - steps[slot] <= 2 * rows
        count = _meet(row, by_row, by_column, reach, pearson, listing, sums, met)
        candidates = met[:count] if listing else everyone
        count = _sieve(candidates, sums, pearson, min_overlap, shrinkage, rivals, rival_scores)
        sizes[slot - start] = best_places(_untied(row, rivals, rival_scores[:count], keys), k, spare, places)
        for place in places[: sizes[slot - start]]:
            found[total], scores[total] = rivals[place], rival_scores[place]
            total += 1
    return sizes, found[:total], scores[:total]


@kernel
def group_pairs(rows: np.ndarray, columns: np.ndarray, sizes: np.ndarray) -> tuple[Arrays, np.ndarray]:
    """Pairs by their longer row, as an indptr, the shorter rows and each pair's first place; and the work.

    The longer row is spread out once and the shorter one read, so a hub costs its partners nothing extra.
    """
    ends, steps = np.zeros(len(sizes) + 2, np.int64), np.zeros(len(sizes) + 1, np.int64)
    for pair in range(len(rows)):
        one, other = rows[pair], columns[pair]
        longer = one if sizes[one] >= sizes[other] else other
        ends[longer + 2] += 1
        steps[longer + 1] += min(sizes[one], sizes[other])
    for row in range(len(sizes)):
        ends[row + 2] += ends[row + 1]
        steps[row + 1] += steps[row]
    partners, places = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint32)
    for pair in range(len(rows)):
        one, other = rows[pair], columns[pair]
        longer = one if sizes[one] >= sizes[other] else other
        partners[ends[longer + 1]], places[ends[longer + 1]] = one + other - longer, pair
        ends[longer + 1] += 1
    return (ends[:-1], partners, places), steps


@kernel
def score_pairs(
    start: int,
    stop: int,
    by_row: Arrays,
    width: int,
    pairs: Arrays,
    pearson: bool,
    min_overlap: int,
    shrinkage: float,
    scores: np.ndarray,
) -> None:
    """Fill `scores` with the similarity of the `pairs` that `group_pairs` gave."""
    pair_ptr, partners, places = pairs
    indptr, indices, values = by_row
    own = np.full(width, np.nan)
    for row in range(start, stop):
        first, last = indptr[row], indptr[row + 1]
        for entry in range(first, last):
            own[indices[entry]] = values[entry]
        for pair in range(pair_ptr[row], pair_ptr[row + 1]):
            n = xy = x = y = xx = yy = 0.0
            for cell in range(np.uint64(indptr[partners[pair]]), np.uint64(indptr[partners[pair] + 1])):
                mine = own[indices[cell]]
                shared, mine = (0.0, 0.0) if np.isnan(mine) else (1.0, mine)
                theirs = values[cell] * shared
                n, xy, x, y = n + shared, xy + mine * theirs, x + mine, y + theirs
                xx, yy = xx + mine * mine, yy + theirs * theirs
            score = _score(n, xy, x, y, xx, yy, pearson, shrinkage) if n >= min_overlap else 0.0
            scores[places[pair]] = min(max(score, -1.0), 1.0)
        for entry in range(first, last):
            own[indices[entry]] = np.nan
