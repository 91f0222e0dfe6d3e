"""Who resembles whom: Pearson over co-rated cells for ratings, cosine for counts and tags.

A similarity over n shared cells is shrunk by n / (n + shrinkage).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import best_entries
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.sparse import (
    column_sizes,
    entry_rows,
    row_sizes,
    select_entries,
    transpose,
    unit_rows,
    with_values,
)
from socialrec_core.graphs.search import Measure, search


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


def _score(
    profiles: _Profiles, rows: np.ndarray, columns: np.ndarray, min_overlap: int, shrinkage: float
) -> np.ndarray:
    return Measure(profiles.pearson, min_overlap, shrinkage).of_pairs(profiles.matrix, rows, columns)


def _search(profiles: _Profiles, k: int, min_overlap: int, shrinkage: float) -> csr_array:
    return search(profiles.matrix, profiles.order, Measure(profiles.pearson, min_overlap, shrinkage), k)
