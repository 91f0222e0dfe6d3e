"""EASE's regression of each item on the others, kept to a sparse set of neighbours."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import row_sizes, transpose, with_values


@kernel
def _regress(
    start: int,
    stop: int,
    audiences: Arrays,
    user_count: int,
    curvature: np.ndarray,
    ridge: float,
    sweeps: int,
    weights: Arrays,
) -> None:
    indptr, users, values = audiences
    residual = np.zeros(user_count)
    for target in range(start, stop):
        for cell in range(indptr[target], indptr[target + 1]):
            residual[users[cell]] = values[cell]
        for _ in range(sweeps):
            for entry in range(weights[0][target], weights[0][target + 1]):
                source = weights[1][entry]
                slope = -ridge * weights[2][entry]
                for cell in range(indptr[source], indptr[source + 1]):
                    slope += values[cell] * residual[users[cell]]
                move = slope / curvature[source]
                weights[2][entry] += move
                for cell in range(indptr[source], indptr[source + 1]):
                    residual[users[cell]] -= move * values[cell]
        for cell in range(indptr[target], indptr[target + 1]):
            residual[users[cell]] = 0
        for entry in range(weights[0][target], weights[0][target + 1]):
            source = weights[1][entry]
            for cell in range(indptr[source], indptr[source + 1]):
                residual[users[cell]] = 0


def item_weights(seen: csr_array, neighbours: csr_array, ridge: float, sweeps: int) -> csr_array:
    """The items × items B that minimises ``‖X − XB‖² + ridge·‖B‖²``, by `sweeps` of coordinate descent.

    X is `seen`, and column j of B is zero outside row j of `neighbours`.
    """
    audiences, weights = transpose(seen), with_values(neighbours, np.zeros(neighbours.nnz))
    curvature = (audiences * audiences).sum(axis=1) + ridge
    work = np.concatenate([[0], np.cumsum(row_sizes(audiences)[neighbours.indices])])[neighbours.indptr]
    settings = curvature, float(ridge), sweeps
    over_rows(_regress, work, arrays(audiences), seen.shape[0], *settings, arrays(weights), cost=2 * sweeps)
    return transpose(weights)
