"""Products of factor matrices, taken only where they are needed. Sums do not depend on the thread count."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.lanes import (
    LANES,
    SUMS,
    above,
    lane_zeros,
    larger,
    load,
    load_one,
    lowest_bit,
    splat,
    store,
)
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.compute.top import Top, insert


@kernel
def _inner(left: np.ndarray, right: np.ndarray) -> float:
    result = 0.0
    for index in range(len(left)):
        result += np.float64(left[index]) * right[index]
    return result


def inner(left: np.ndarray, right: np.ndarray) -> float:
    """The sum of elementwise products. BLAS would round it differently at each thread count."""
    return _inner(left.ravel(), right.ravel())


@kernel
def _pair_dots(
    start: int,
    stop: int,
    left: np.ndarray,
    right: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    out: np.ndarray,
) -> None:
    for pair in range(start, stop):
        result = left.dtype.type(0)
        if rows[pair] >= 0 and columns[pair] >= 0:
            row, column = np.uint32(rows[pair]), np.uint32(columns[pair])
            for factor in range(left.shape[1]):
                result += left[row, factor] * right[column, factor]
            if len(offsets):
                result += offsets[column]
        out[pair] = result


def pair_dots(
    left: np.ndarray,
    right: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray | None = None,
) -> np.ndarray:
    """``left[row] · right[column] + offsets[column]`` for each pair; zero where a position is negative."""
    out = np.empty(len(rows))
    factors = np.ascontiguousarray(left), np.ascontiguousarray(right, left.dtype)
    cells = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(columns, np.int32)
    shifts = np.ascontiguousarray(() if offsets is None else offsets, left.dtype)
    over_rows(_pair_dots, len(out), *factors, *cells, shifts, out, cost=1 + left.shape[1] / 8)
    return out


@kernel
def _sparse_product(start: int, stop: int, matrix: Arrays, dense: np.ndarray, out: np.ndarray) -> None:
    indptr, indices, values = matrix
    for row in range(start, stop):
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            weight, other = out.dtype.type(values[cell]), indices[cell]
            for column in range(out.shape[1]):
                out[row, column] += weight * dense[other, column]


def sparse_product(matrix: csr_array, dense: np.ndarray) -> np.ndarray:
    """``matrix @ dense`` on all threads, in the precision of `dense`."""
    dense = np.ascontiguousarray(dense)
    out = np.zeros((matrix.shape[0], dense.shape[1]), dense.dtype)
    over_rows(_sparse_product, matrix.indptr, arrays(matrix), dense, out, cost=1 + dense.shape[1] / 8)
    return out


# Rows scored together. Each load of a column's factors then serves this many of them.
_GROUP = SUMS


@kernel
def _top_products(
    start: int,
    stop: int,
    left: np.ndarray,
    panels: np.ndarray,
    count: int,
    indptr: np.ndarray,
    excluded: np.ndarray,
    given: np.ndarray,
    positions: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Score a group of rows against a panel of sixteen columns at a time, in vector registers.

    Most panels hold nothing that enters a row's list, and their scores are never written to memory.
    """
    rows, size = len(positions), left.shape[1]
    block, worst = np.empty((_GROUP, LANES), np.float32), np.empty(_GROUP, np.float32)
    next_excluded = np.empty(_GROUP, np.int64)
    for first in range(start * _GROUP, stop * _GROUP, _GROUP):
        members = min(_GROUP, rows - first)
        for member in range(_GROUP):
            worst[member] = -np.inf if member < members else np.inf
            next_excluded[member] = indptr[min(first + member, rows)]
        for row in range(first, first + members if len(given) else first):
            for entry in range(indptr[row], indptr[row + 1]):
                if given[entry] > worst[row - first]:
                    worst[row - first] = insert(positions, scores, row, excluded[entry], given[entry])
        for panel in range(len(panels)):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0)
            for factor in range(size):
                right, at = load(panels, (panel * size + factor) * LANES), first * size + factor
                s0 = s0 + right * load_one(left, at)
                s1 = s1 + right * load_one(left, at + size)
                s2 = s2 + right * load_one(left, at + 2 * size)
                s3 = s3 + right * load_one(left, at + 3 * size)
                if _GROUP == 8:
                    s4 = s4 + right * load_one(left, at + 4 * size)
                    s5 = s5 + right * load_one(left, at + 5 * size)
                    s6 = s6 + right * load_one(left, at + 6 * size)
                    s7 = s7 + right * load_one(left, at + 7 * size)
            gap = larger(s0 - load_one(worst, 0), s1 - load_one(worst, 1))
            gap = larger(gap, larger(s2 - load_one(worst, 2), s3 - load_one(worst, 3)))
            if _GROUP == 8:
                gap = larger(gap, larger(s4 - load_one(worst, 4), s5 - load_one(worst, 5)))
                gap = larger(gap, larger(s6 - load_one(worst, 6), s7 - load_one(worst, 7)))
            if not above(gap, splat(0)):
                continue
            for member, result in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)[:_GROUP]):
                store(block, member * LANES, result)
            for member in range(members):
                row, better = first + member, above(load(block, member * LANES), load_one(worst, member))
                while better:
                    lane = lowest_bit(better)
                    better &= better - 1
                    column, entry = panel * LANES + lane, next_excluded[member]
                    while entry < indptr[row + 1] and excluded[entry] < column:
                        entry += 1
                    next_excluded[member] = entry
                    allowed = column < count and (entry == indptr[row + 1] or excluded[entry] != column)
                    if allowed and block[member, lane] > worst[member]:
                        worst[member] = insert(positions, scores, row, column, block[member, lane])


@dataclass(frozen=True, eq=False)
class Columns:
    """The right side of `top_products`. Keep one between calls, and it is only rearranged once."""

    factors: np.ndarray

    @cached_property
    def panels(self) -> np.ndarray:
        """Runs of `LANES` columns, each stored factor by factor, as the kernel reads them."""
        count, size = self.factors.shape
        columns = np.zeros((-(-count // LANES) * LANES, size), np.float32)
        columns[:count] = self.factors
        panels = lane_zeros(columns.size // LANES, LANES).reshape(-1, size, LANES)
        panels[:] = columns.reshape(-1, LANES, size).transpose(0, 2, 1)
        return panels

    def __getstate__(self) -> dict[str, np.ndarray]:
        return {"factors": self.factors}


def top_products(
    left: np.ndarray,
    right: np.ndarray | Columns,
    excluded: csr_array,
    n: int,
    given: np.ndarray | None = None,
) -> Top:
    """The `n` highest of each row of ``left @ right.T``, which is never formed.

    The sorted `excluded` cells are left out, or compete with the scores `given` for them.
    """
    right = right if isinstance(right, Columns) else Columns(right)
    (count, size), groups = right.factors.shape, -(-len(left) // _GROUP)
    rows = np.zeros((groups * _GROUP, size), np.float32)
    rows[: len(left)] = left
    top = Top.empty(len(left), n)
    cells = excluded.indptr.astype(np.int32, copy=False), excluded.indices.astype(np.int32, copy=False)
    given = np.empty(0) if given is None else given
    over_rows(
        _top_products, groups, rows, right.panels, count, *cells, given, *top, cost=count * size * _GROUP / 64
    )
    return top
