"""Each row's most similar rows, in time that grows no faster than the data.

An exact search takes Σ (column length)² steps. Where that is too many, there are two ways to take fewer.

- Read long columns only in part. That nominates candidates, whose similarities are then computed exactly.
- Compare every row exactly, but only with a pool of the longest rows. Pearson's shrinkage favours a large
  overlap, so most true neighbours are among those. A trial on a sample of rows tells whether they are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import arrays
from socialrec_core.compute.stopping import checkpoint
from socialrec_core.compute.threads import over_rows
from socialrec_core.compute.top import best_entries
from socialrec_core.data.sparse import (
    column_sizes,
    entry_rows,
    pattern,
    row_sizes,
    select_entries,
    transpose,
    with_values,
)
from socialrec_core.graphs.kernels import TINY, group_pairs, score_pairs, top_rows

# Columns are read whole up to the larger of these two numbers of steps.
EXACT_STEPS = 250_000_000
STEPS_PER_ENTRY = 40
# A pool is tried once an exact search would take more steps than this.
POOL_FROM_STEPS = 80_000_000
# The sums for a pool of at most this many rows stay in the processor's cache, so its steps are cheap.
_LARGEST_POOL = 4096
POOL_STEPS_PER_ENTRY = 200
# The pool is used if, for a sample of this many rows, it finds this share of what the slower way does.
_TRIAL_ROWS, _GOOD_ENOUGH = 200, 0.95


@dataclass(frozen=True)
class Measure:
    """How two rows are compared. Rows come standardised for Pearson, and of length one for the cosine."""

    pearson: bool
    min_overlap: int
    shrinkage: float

    def of_pairs(self, matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The signed similarity of each pair of rows of `matrix`; zero where it is undefined."""
        scores = np.empty(len(rows))
        pairs, steps = group_pairs(*(np.array(each, np.int32) for each in (rows, columns, row_sizes(matrix))))
        settings = self.pearson, max(int(self.min_overlap), 1), float(self.shrinkage)
        over_rows(score_pairs, steps, arrays(matrix), matrix.shape[1], pairs, *settings, scores)
        return scores


@dataclass(frozen=True, eq=False)
class _Search:
    """Looks for neighbours among the first `pool` rows, and reads at most `reach` entries of a column."""

    matrix: csr_array
    measure: Measure
    pool: int
    reach: int

    @cached_property
    def by_column(self) -> csr_array:
        return transpose(self.matrix if self.pool == self.matrix.shape[0] else self.matrix[: self.pool])

    def matches(self, rows: np.ndarray, k: int) -> csr_array:
        """len(rows) × all rows: the `k` best neighbours of each of these, in no order."""
        matrix, measure, lengths = self.matrix, self.measure, row_sizes(self.by_column)
        whole = self.reach >= lengths.max()
        asked = matrix if len(rows) == matrix.shape[0] else matrix[rows]
        steps = np.append(0, np.cumsum(pattern(asked) @ np.minimum(lengths, self.reach))).astype(np.int64)
        # Part of a cosine is a lower bound on the whole, so it may nominate on any overlap.
        overlap = max(int(measure.min_overlap), 1) if whole or measure.pearson else 1
        scope = self.pool, self.reach, k if whole else 2 * k
        settings = steps, *scope, measure.pearson, overlap, float(measure.shrinkage)
        parts = over_rows(top_rows, steps, rows, arrays(matrix), arrays(self.by_column), *settings)
        sizes, found, scores = (np.concatenate(each) for each in zip(*parts, strict=True))
        cells = found.view(np.int32), np.append(0, np.cumsum(sizes)).astype(np.int32)
        matches = csr_array((np.minimum(scores, 1), *cells), shape=(len(rows), matrix.shape[0]))
        if whole:
            return matches
        exact = with_values(matches, measure.of_pairs(matrix, rows[entry_rows(matches)], matches.indices))
        return select_entries(exact, best_entries(exact, k) & (exact.data > TINY))


def _reach(lengths: np.ndarray) -> int:
    """The most entries of a column that each of its rows can afford to read."""
    budget = max(EXACT_STEPS, STEPS_PER_ENTRY * int(lengths.sum()))
    low, high = 1, int(lengths.max())
    if lengths @ lengths <= budget:
        return high
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if lengths @ np.minimum(lengths, middle) <= budget else (low, middle - 1)
    return low


def _chosen_search(matrix: csr_array, measure: Measure, k: int) -> _Search:
    count, lengths = matrix.shape[0], column_sizes(matrix).astype(np.int64)
    by_columns = _Search(matrix, measure, count, _reach(lengths))
    if not measure.pearson or lengths @ lengths <= POOL_FROM_STEPS:
        return by_columns
    # A row in the pool is met once by every other rater of each of its columns.
    costs = np.cumsum(pattern(matrix[:_LARGEST_POOL]) @ lengths)
    pool = max(1, int(np.searchsorted(costs, POOL_STEPS_PER_ENTRY * matrix.nnz, "right")))
    pooled = _Search(matrix, measure, pool, pool)
    sample = np.unique(np.linspace(0, count - 1, _TRIAL_ROWS).astype(np.int32))
    found, rival = (search.matches(sample, k).data.sum() for search in (pooled, by_columns))
    return pooled if found >= _GOOD_ENOUGH * rival else by_columns


def search(matrix: csr_array, order: np.ndarray, measure: Measure, k: int) -> csr_array:
    """Row i holds the `k` other rows of `matrix` with the highest positive similarity to row i.

    `order` lists the rows as a long column should offer them: for Pearson, the longest first.
    """
    count = matrix.shape[0]
    # A row shorter than the overlap asked for matches nothing, and long tails are mostly such rows.
    order, k = order[row_sizes(matrix)[order] >= measure.min_overlap], int(min(k, count - 1))
    ordered = matrix[order]
    if k < 1 or not ordered.nnz:
        return csr_array((count, count))
    matches = _chosen_search(ordered, measure, k).matches(np.arange(len(order), dtype=np.int32), k)
    return _renumbered_transpose(_renumbered_transpose(matches, order, count), order, count)


def _renumbered_transpose(matrix: csr_array, numbers: np.ndarray, count: int) -> csr_array:
    """Column j becomes row ``numbers[j]`` of `count`. Transposing sorts each row, in linear time."""
    checkpoint()
    columns = numbers.astype(np.int32)[matrix.indices]
    return transpose(csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], count)))
