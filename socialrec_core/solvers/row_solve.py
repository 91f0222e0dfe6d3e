"""The k × k solve behind every ALS sweep and Gibbs draw."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import LANES, SUMS, lane_zeros, larger, load, load_one, root, splat, store
from socialrec_core.compute.threads import inlined, kernel, over_rows

# Entries summed at a time, so that a long row's vectors stay in the first-level cache between tiles.
_CHUNK = 96


@inlined
def _factor_column(systems: np.ndarray, pivot_row: int, end: int, a: int, last: int, stride: int) -> None:
    """One column of the Cholesky factor, in up to four rows. If they are fewer, the `last` is done again.

    The rows are given by their offsets in `systems`, and the column by its offset `end` in a row.
    """
    b, c, d = min(a + stride, last), min(a + 2 * stride, last), last
    sa, sb = load(systems, a + end), load(systems, b + end)
    sc, sd = load(systems, c + end), load(systems, d + end)
    for at in range(0, end, LANES):
        pivot = load(systems, pivot_row + at)
        sa, sb = sa - load(systems, a + at) * pivot, sb - load(systems, b + at) * pivot
        sc, sd = sc - load(systems, c + at) * pivot, sd - load(systems, d + at) * pivot
    inverse = load(systems, pivot_row + end)
    store(systems, a + end, sa * inverse)
    store(systems, b + end, sb * inverse)
    store(systems, c + end, sc * inverse)
    store(systems, d + end, sd * inverse)


@kernel
def _solve_batch(systems: np.ndarray, size: int, noise: np.ndarray) -> None:
    """Cholesky solves of sixteen systems at once, one in each lane.

    ``systems[a, b]`` holds the lower triangles. Row `size` holds the right-hand sides, then the answers.
    """
    stride = size * LANES
    answers = size * stride
    # Four rows are finished at a time. They stay in the first-level cache, and share each load of a pivot.
    for first in range(0, size + 1, 4):
        last = min(first + 3, size)
        for column in range(min(last + 1, size)):
            pivot_row, end = column * stride, column * LANES
            if column >= first:
                diagonal = remainder = load(systems, pivot_row + end)
                for at in range(0, end, LANES):
                    remainder = remainder - load(systems, pivot_row + at) * load(systems, pivot_row + at)
                # Rounding can push a tiny ridge's pivot below zero.
                store(systems, pivot_row + end, splat(1) / root(larger(remainder, diagonal * splat(1e-6))))
            if column < last:
                _factor_column(
                    systems, pivot_row, end, max(first, column + 1) * stride, last * stride, stride
                )
    for column in range(size - 1, -1, -1):
        remainder = load(systems, answers + column * LANES) + load(noise, column * LANES)
        for row in range(size - 1, column, -1):
            remainder = remainder - load(systems, row * stride + column * LANES) * load(
                systems, answers + row * LANES
            )
        store(systems, answers + column * LANES, remainder * load(systems, column * stride + column * LANES))


@kernel
def _add(gram: np.ndarray, at: int, sums: Any, first: bool) -> None:
    store(gram, at, sums if first else sums + load(gram, at))


@kernel
def _solve_rows(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    design: np.ndarray,
    offsets: np.ndarray,
    roots: np.ndarray,
    precision: np.ndarray,
    pull: np.ndarray,
    noise: np.ndarray,
    grams: np.ndarray,
    systems: np.ndarray,
    out: np.ndarray,
) -> None:
    size, width = out.shape[1], design.shape[1]
    batch_noise = systems[size + 1]
    # The Gram matrix is summed in tiles of `SUMS` rows. With 8 or 16 factors, the bias is one row too many.
    # That row is summed along with the right-hand side instead of getting a tile of its own.
    tiled = size - (size % SUMS == 1)
    for first in range(start, stop, LANES):
        members = min(LANES, stop - first)
        for lane in range(members):
            row, gram = np.uint32(first + lane), grams[lane]
            begin, end = int(indptr[row]), int(indptr[row + 1])
            for low in range(begin, max(end, begin + 1), _CHUNK):
                entries = range(np.uint64(low), np.uint64(min(low + _CHUNK, end)))
                for left in range(0, size, LANES):
                    target = last = splat(0)
                    for entry in entries:
                        other = np.uint32(indices[entry])
                        x = load(design, other * width + left)
                        target = target + x * splat(roots[other] * (values[entry] - offsets[other]))
                        last = last + x * load_one(design, other * width + size - 1)
                    _add(gram, width * width + left, target, low == begin)
                    if tiled < size:
                        _add(gram, tiled * width + left, last, low == begin)
                    for top in range(left, tiled, SUMS):
                        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0)
                        for entry in entries:
                            other = np.uint32(indices[entry])
                            x = load(design, other * width + left)
                            at = other * width + top
                            s0 = s0 + x * load_one(design, at)
                            s1 = s1 + x * load_one(design, at + 1)
                            s2 = s2 + x * load_one(design, at + 2)
                            s3 = s3 + x * load_one(design, at + 3)
                            if SUMS == 8:
                                s4 = s4 + x * load_one(design, at + 4)
                                s5 = s5 + x * load_one(design, at + 5)
                                s6 = s6 + x * load_one(design, at + 6)
                                s7 = s7 + x * load_one(design, at + 7)
                        for line, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)[:SUMS]):
                            _add(gram, (top + line) * width + left, sums, low == begin)
        # Line by line, so that the part of `systems` being filled stays in the first-level cache.
        for a in range(size):
            for lane in range(members):
                row = np.uint32(first + lane)
                for b in range(a):
                    systems[a, b, lane] = grams[lane, a, b]
                systems[a, a, lane] = grams[lane, a, a] + precision[row, a]
                systems[size, a, lane] = grams[lane, width, a] + (pull[row, a] if len(pull) else 0)
                if len(noise):
                    batch_noise[a, lane] = noise[row, a]
        _solve_batch(systems, size, batch_noise)
        for lane in range(members):
            for a in range(size):
                out[first + lane, a] = systems[size, a, lane]


def solve_rows(
    targets: csr_array,
    design: np.ndarray,
    precision: np.ndarray,
    pull: np.ndarray | None = None,
    offsets: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    noise: np.ndarray | None = None,
) -> np.ndarray:
    """Solve ``(Σⱼ wⱼ xⱼxⱼᵀ + diag(precisionᵢ)) yᵢ = Σⱼ wⱼ (targetsᵢⱼ − offsetsⱼ) xⱼ + pullᵢ`` for each row i.

    `design` holds the xⱼ, laid out by `to_lanes`. `precision`, `pull` and `noise` are rows × k, like the
    float32 result. With standard normal `noise`, each yᵢ is a draw from the Gaussian with that precision.
    """
    size, (others, width) = precision.shape[1], design.shape
    out = np.empty(precision.shape, np.float32)
    absent, roots = np.empty((0, size)), np.ones(others, np.float32)
    if weights is not None:
        # Scaling each xⱼ by the root of its weight here spares the kernel a product in its inner loop.
        roots = np.sqrt(weights, dtype=np.float32)
        design = np.multiply(design, roots[:, None], out=lane_zeros(others, width))
    arrays = [
        np.ascontiguousarray(array, np.float32)
        for array in (
            targets.data,
            design,
            np.zeros(others) if offsets is None else offsets,
            roots,
            precision,
            absent if pull is None else pull,
            absent if noise is None else noise,
        )
    ]

    def solve(start: int, stop: int) -> None:
        grams = lane_zeros(LANES * (width + 1), width).reshape(LANES, -1, width)
        systems = lane_zeros((size + 2) * size, LANES).reshape(-1, size, LANES)
        _solve_rows(start, stop, targets.indptr, targets.indices, *arrays, grams, systems, out)

    per_entry = width * (size + SUMS) / 64
    over_rows(solve, targets.indptr, cost=per_entry, row_cost=14 * per_entry)
    return out
