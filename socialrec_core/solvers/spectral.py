"""The leading singular vectors of a product of sparse matrices."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows of length one. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    values, axes = np.linalg.eigh(vectors.T @ vectors)
    real = values > 1e-12 * values.max(initial=0)
    return vectors @ (axes[:, real] / np.sqrt(values[real]))


def _through(factors: Sequence[csr_array], vectors: np.ndarray) -> np.ndarray:
    for factor in reversed(factors):
        vectors = factor @ vectors
    return vectors


def main_axes(factors: Sequence[csr_array], rank: int, passes: int, rng: np.random.Generator) -> np.ndarray:
    """columns × `rank`: the main axes of the rows of the product of `factors`, or as many as it has.

    Subspace iteration from a random start: more `passes` find those axes more exactly.
    """
    backward = [factor.T for factor in reversed(factors)]
    axes = _orthonormal(_through(backward, rng.standard_normal((factors[0].shape[0], rank))))
    for _ in range(passes - 1):
        axes = _orthonormal(_through(backward, _through(factors, axes)))
    return axes


def embed_rows(factors: Sequence[csr_array], rank: int, passes: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of the product of `factors` on its `main_axes`."""
    return _through(factors, main_axes(factors, rank, passes, rng))
