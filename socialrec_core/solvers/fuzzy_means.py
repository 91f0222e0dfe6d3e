"""Fuzzy c-means."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.solvers.objective import Iterate
from socialrec_core.solvers.products import inner

_TINY = 1e-12


def fuzzy_means(points: np.ndarray | csr_array, shares: np.ndarray, fuzzifier: float) -> Iterator[Iterate]:
    """Minimise ``Σ shareᵐ · ‖point − centre‖²`` by centres and shares in turn, yielding the start first."""
    lengths = (points * points).sum(axis=1)[:, None]
    while True:
        weights = shares**fuzzifier
        centres = points.T @ weights / np.maximum(weights.sum(axis=0), np.finfo(float).tiny)
        distances = np.maximum(lengths - 2 * (points @ centres) + (centres**2).sum(axis=0), _TINY)
        yield Iterate({"U": shares}, {"distance to centres": inner(weights, distances)})
        nearness = (distances.min(axis=1, keepdims=True) / distances) ** (1 / (fuzzifier - 1))
        shares = nearness / nearness.sum(axis=1, keepdims=True)
