"""Penalties ``weight/2 · ‖D X‖²`` on a factor matrix X, written once for ALS and for gradient methods."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.sparse import row_sizes
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.products import inner


@dataclass(frozen=True, eq=False)
class Ridge:
    """``½ Σ weights · X²``. Each block's weights are broadcastable to it."""

    weights: Blocks

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        value = 0.0
        for name, weights in self.weights.items():
            slope = weights * point[name]
            value += inner(slope, point[name]) / 2
            if gradient is not None:
                gradient[name] += slope
        return value


@dataclass(frozen=True, eq=False)
class Pull:
    """``weight/2 · ‖D X‖²`` on one block, for a sparse D that ties rows together."""

    block: str
    weight: float
    gram: Callable[[np.ndarray], np.ndarray]
    """X ↦ DᵀD X."""
    bound: np.ndarray
    """At least each absolute row sum of DᵀD. In its place, it frees the rows and overstates the penalty."""

    def slope(self, rows: np.ndarray) -> np.ndarray:
        return self.weight * self.gram(rows)

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        if not self.weight:
            return 0.0
        slope = self.slope(point[self.block])
        if gradient is not None:
            gradient[self.block] += slope
        return inner(slope, point[self.block]) / 2


def toward_each(block: str, weight: float, ties: csr_array) -> Pull:
    """``Σ ties_if ‖X_i − X_f‖²``: DᵀD is the Laplacian of the ties taken both ways."""
    both = (ties + ties.T).tocsr()
    degree = both.sum(axis=1)
    return Pull(block, weight, lambda rows: degree[:, None] * rows - both @ rows, 2 * degree)


def toward_mean(block: str, weight: float, *averages: csr_array) -> Pull:
    """``Σ ‖X_i − (T X)_i‖²``, where T is the product of the non-negative `averages`, kept factored.

    A row with nothing to average over is left free, not pulled to zero.
    """
    tied = (row_sizes(averages[0]) > 0)[:, None]
    backward = [each.T for each in averages]

    def mean(rows: np.ndarray) -> np.ndarray:
        for each in reversed(averages):
            rows = each @ rows
        return rows

    def spread(rows: np.ndarray) -> np.ndarray:
        for each in backward:
            rows = each @ rows
        return rows

    def gram(rows: np.ndarray) -> np.ndarray:
        gap = tied * rows - mean(rows)
        return gap - spread(gap)

    reach = tied + mean(np.ones(tied.shape))
    return Pull(block, weight, gram, (reach + spread(reach)).ravel())
