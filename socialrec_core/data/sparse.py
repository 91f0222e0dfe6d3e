"""Small operations on CSR matrices. All keep stored zeros, because zero is a valid rating."""

import numpy as np
from scipy.sparse import csr_array


def from_entries(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    """A float64 matrix with sorted int32 indices. Repeated cells add up."""
    cells = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    return csr_array((np.asarray(values, np.float64), cells), shape=shape)


def row_sizes(matrix: csr_array) -> np.ndarray:
    return np.diff(matrix.indptr)


def column_sizes(matrix: csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def entry_rows(matrix: csr_array) -> np.ndarray:
    """The row of each stored entry, as ``matrix.indices`` gives its column."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_sizes(matrix))


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    """The same cells holding other values."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def pattern(matrix: csr_array) -> csr_array:
    """One in every stored cell."""
    return with_values(matrix, np.ones(matrix.nnz))


def select_entries(matrix: csr_array, keep: np.ndarray) -> csr_array:
    """The entries where the mask `keep` is true."""
    kept_before = np.concatenate([[0], np.cumsum(keep)])
    indptr = kept_before[matrix.indptr].astype(matrix.indptr.dtype)
    return csr_array((matrix.data[keep], matrix.indices[keep], indptr), shape=matrix.shape)


def contains(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Which of these cells the matrix stores. Its indices are sorted, and a negative column is no cell."""
    width = np.int64(matrix.shape[1])
    stored = np.append(entry_rows(matrix) * width + matrix.indices, np.iinfo(np.int64).max)
    asked = rows * width + columns
    return (stored[np.searchsorted(stored, asked)] == asked) & (columns >= 0)


def scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    return with_values(matrix, matrix.data * np.repeat(factors, row_sizes(matrix)))


def normalise_rows(matrix: csr_array) -> csr_array:
    """Rows scaled to sum to one. An empty row stays empty."""
    sums = matrix.sum(axis=1)
    return scale_rows(matrix, 1 / np.where(sums > 0, sums, 1))


def unit_rows(matrix: csr_array) -> csr_array:
    """Rows scaled to length one. An empty row stays empty."""
    lengths = np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))
    return scale_rows(matrix, 1 / np.where(lengths > 0, lengths, 1))


def transpose(matrix: csr_array) -> csr_array:
    return matrix.T.tocsr()
