"""Who resembles whom: Pearson over co-rated cells for ratings, cosine for counts and tags.

A similarity over n shared cells is shrunk by n / (n + shrinkage).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from socialrec_core.compute.cache import cached
from socialrec_core.compute.csr import arrays
from socialrec_core.compute.threads import over_rows
from socialrec_core.compute.top import best_entries
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.sparse import (
    column_sizes,
    entry_rows,
    pattern,
    row_sizes,
    select_entries,
    transpose,
    unit_rows,
    with_values,
)
from socialrec_core.graphs.kernels import TINY, group_pairs, score_pairs, top_rows

# An exact search takes Σ (column length)² steps. Past the larger of these, long columns are read in part.
EXACT_STEPS = 250_000_000
STEPS_PER_ENTRY = 40


@dataclass(frozen=True)
class _Profiles:
    """Rows ready to compare: standardised for Pearson, of length one for cosine."""

    matrix: csr_array
    pearson: bool
    order: np.ndarray
    """Rows in the order in which a long column offers them: the most active first, or by length."""


@cached
def nearest(data: Dataset, side: Side, k: int, *, min_overlap: int = 3, shrinkage: float = 10) -> csr_array:
    """Row i holds the `k` users or items most similar to i. Only positive similarities are kept."""
    return _search(_profiles(data, side), k, min_overlap, shrinkage)


def nearest_rows(matrix: csr_array, k: int, *, min_overlap: int = 1, shrinkage: float = 0) -> csr_array:
    """Row i holds the `k` other rows of `matrix` with the highest positive cosine to row i."""
    return _search(_cosine_profiles(matrix), k, min_overlap, shrinkage)


def pair_similarity(
    data: Dataset,
    side: Side,
    rows: np.ndarray,
    columns: np.ndarray,
    *,
    min_overlap: int = 1,
    shrinkage: float = 10,
) -> np.ndarray:
    """The signed similarity of each pair of positions; zero where it is undefined."""
    return _score(_profiles(data, side), rows, columns, min_overlap, shrinkage)


def pair_cosines(matrix: csr_array, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The cosine of each pair of rows of `matrix`."""
    return _score(_cosine_profiles(matrix), rows, others, 1, 0)


def similarity_to(
    matrix: csr_array, row: csr_array, pearson: bool, min_overlap: int, shrinkage: float
) -> np.ndarray:
    """The similarity of every row of `matrix` to one more `row`."""
    both, count = vstack([matrix, row], format="csr"), matrix.shape[0]
    profiles = _pearson_profiles(both) if pearson else _cosine_profiles(both)
    return _score(profiles, np.full(count, count), np.arange(count), min_overlap, shrinkage)


@cached
def tag_weights(data: Dataset) -> csr_array:
    """items × tags: tf · log(N / df). A tag that every item has says nothing, and is left out."""
    rarity = np.log(len(data.items) / np.maximum(column_sizes(data.tags), 1))
    weights = with_values(data.tags, data.tags.data * rarity[data.tags.indices])
    return select_entries(weights, weights.data > 0)


@cached
def tag_neighbours(data: Dataset, k: int) -> csr_array:
    """Row i holds the `k` items whose tf-idf tag vectors have the highest cosine to item i's."""
    return nearest_rows(tag_weights(data), k)


def ranks_in_rows(matrix: csr_array) -> np.ndarray:
    """Each entry's place in its row, 0 for the largest."""
    rows = entry_rows(matrix)
    ranks = np.empty(matrix.nnz, np.int32)
    # Complex numbers sort by their real part first, so one sort orders the entries by row and then by value.
    ranks[np.argsort(rows - 1j * matrix.data, kind="stable")] = np.arange(matrix.nnz) - matrix.indptr[rows]
    return ranks


def strongest(matrix: csr_array, k: int) -> csr_array:
    """The `k` largest entries of each row."""
    return select_entries(matrix, best_entries(matrix, k))


@cached
def _profiles(data: Dataset, side: Side) -> _Profiles:
    matrix = data.grades if side == "users" else transpose(data.grades)
    return _pearson_profiles(matrix) if data.kind == "ratings" and matrix.nnz else _cosine_profiles(matrix)


def _pearson_profiles(matrix: csr_array) -> _Profiles:
    # Pearson ignores shift and scale, and its sums lose less to rounding near zero.
    standard = with_values(matrix, (matrix.data - matrix.data.mean()) / (matrix.data.std() or 1))
    return _Profiles(standard, True, np.argsort(-row_sizes(matrix), kind="stable"))


def _cosine_profiles(matrix: csr_array) -> _Profiles:
    matrix = csr_array(matrix, dtype=np.float64).sorted_indices()
    lengths = np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))
    # Equal rows have equal lengths, so this order puts them side by side.
    order = np.argsort(lengths, kind="stable")
    return _Profiles(unit_rows(matrix), False, order)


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


def _search(profiles: _Profiles, k: int, min_overlap: int, shrinkage: float) -> csr_array:
    count = profiles.matrix.shape[0]
    k = int(min(k, count - 1))
    if k < 1 or not profiles.matrix.nnz:
        return csr_array((count, count))
    # A row shorter than the overlap asked for matches nothing, and long tails are mostly such rows.
    order = profiles.order[row_sizes(profiles.matrix)[profiles.order] >= min_overlap]
    matrix = profiles.matrix[order]
    by_column = transpose(matrix)
    lengths = row_sizes(by_column).astype(np.int64)
    reach = _reach(lengths)
    exact = reach >= lengths.max()
    steps = np.append(0, np.cumsum(pattern(matrix) @ np.minimum(lengths, reach))).astype(np.int64)
    # Part of a cosine is a lower bound on the whole, so it may nominate on any overlap.
    overlap = max(int(min_overlap), 1) if exact or profiles.pearson else 1
    settings = (steps, k if exact else 2 * k, reach, profiles.pearson, overlap, float(shrinkage))
    parts = over_rows(top_rows, steps, arrays(matrix), arrays(by_column), *settings)
    sizes, found, scores = (np.concatenate(each) for each in zip(*parts, strict=True))
    indptr = np.append(0, np.cumsum(sizes)).astype(np.int32)
    matches = csr_array((np.minimum(scores, 1), found.view(np.int32), indptr), shape=(len(order),) * 2)
    if not exact:
        # The partial sums only nominated candidates; the similarities returned are exact.
        ends = order[entry_rows(matches)], order[matches.indices]
        scores = _score(profiles, *ends, min_overlap, shrinkage)
        matches = strongest(select_entries(with_values(matches, scores), scores > TINY), k)
    return _renumbered_transpose(_renumbered_transpose(matches, order, count), order, count)


def _renumbered_transpose(matrix: csr_array, numbers: np.ndarray, count: int) -> csr_array:
    """Column j becomes row ``numbers[j]`` of `count`. Transposing sorts each row, in linear time."""
    columns = numbers.astype(np.int32)[matrix.indices]
    return transpose(csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], count)))


def _score(
    profiles: _Profiles, rows: np.ndarray, columns: np.ndarray, min_overlap: int, shrinkage: float
) -> np.ndarray:
    matrix, scores = profiles.matrix, np.empty(len(rows))
    pairs, steps = group_pairs(*(np.array(each, np.int32) for each in (rows, columns, row_sizes(matrix))))
    settings = (profiles.pearson, max(int(min_overlap), 1), float(shrinkage))
    over_rows(score_pairs, steps, arrays(matrix), matrix.shape[1], pairs, *settings, scores)
    return scores
