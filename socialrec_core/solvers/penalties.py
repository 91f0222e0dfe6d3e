"""Penalties ``weight/2 · ‖D X‖²`` on a factor matrix X, written once for ALS and for gradient methods."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.sparse import row_sizes, transpose
from socialrec_core.solvers.objective import Blocks, Slope, SplitTerm
from socialrec_core.solvers.products import inner, sparse_product


class Ridge(SplitTerm):
    """``½ Σ weights · X²``. Each block's weights are broadcastable to it.

    Set `steep` where multiplicative updates minimise it beside a Poisson loss.
    """

    def __init__(self, weights: Blocks, steep: bool = False) -> None:
        self.weights, self.blocks, self.steep = weights, tuple(weights), steep

    def value(self, point: Blocks) -> float:
        return sum(inner(self.weights[name] * point[name], point[name]) for name in self.blocks) / 2

    def slope(self, point: Blocks, name: str) -> Slope:
        push = self.weights[name] * point[name]
        return Slope(steep_push=push) if self.steep else Slope(push=push)

    def curvature(self, start: Blocks) -> float:
        return max(float(weights.max()) for weights in self.weights.values())


@dataclass(frozen=True, eq=False)
class Pull:
    """``weight/2 · ‖D X‖²`` on one block, for a sparse D that ties rows together."""

    block: str
    weight: float
    gram: Callable[[np.ndarray], np.ndarray]
    """X ↦ DᵀD X."""
    bound: np.ndarray
    """At least each absolute row sum of DᵀD. ALS uses this diagonal for DᵀD, so that rows solve apart."""

    def slope(self, rows: np.ndarray) -> np.ndarray:
        return self.weight * self.gram(rows)

    def remembering(self) -> Pull:
        """The same pull, which keeps its last product. It is for a solver that never changes an array."""
        last: list[np.ndarray] = []

        def gram(rows: np.ndarray) -> np.ndarray:
            if not last or last[0] is not rows:
                last[:] = rows, self.gram(rows)
            return last[1]

        return replace(self, gram=gram)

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
    return Pull(block, weight, lambda rows: degree[:, None] * rows - sparse_product(both, rows), 2 * degree)


def toward_mean(block: str, weight: float, *averages: csr_array, row_weights: np.ndarray | float = 1) -> Pull:
    """``Σ row_weights_i ‖X_i − (T X)_i‖²``, where T is the product of the non-negative `averages`.

    T is never formed. A row with nothing to average over is left free, not pulled to zero.
    """
    tied = (row_sizes(averages[0]) > 0)[:, None]
    weights = np.reshape(row_weights, (-1, 1))
    backward = [transpose(each) for each in averages]

    def mean(rows: np.ndarray) -> np.ndarray:
        for each in reversed(averages):
            rows = sparse_product(each, rows)
        return rows

    def spread(rows: np.ndarray) -> np.ndarray:
        for each in backward:
            rows = sparse_product(each, rows)
        return rows

    def gram(rows: np.ndarray) -> np.ndarray:
        gap = tied * rows - mean(rows)
        gap *= weights.astype(rows.dtype)
        return gap - spread(gap)

    reach = weights * (tied + mean(np.ones(tied.shape)))
    return Pull(block, weight, gram, (reach + spread(reach)).ravel())
