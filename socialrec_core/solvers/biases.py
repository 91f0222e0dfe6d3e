"""Mean + user bias + item bias, with each ridge estimated from the ratings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, row_sizes
from socialrec_core.solvers.products import inner

_ROUNDS = 20
_RIDGE_RANGE = (0.3, 100.0)


@dataclass(frozen=True, eq=False)
class Biases:
    """``rating ≈ mean + unit · (users[u] + items[i])``."""

    mean: float
    unit: float
    """The spread of what the biases leave. Models work in this unit, so the rating scale does not matter."""
    users: np.ndarray
    items: np.ndarray
    user_ridge: float
    item_ridge: float


def estimate_biases(ratings: csr_array) -> Biases:
    """Alternate exact bias updates with MacKay's evidence rule: ridge = noise / variance of the biases."""
    mean, spread = float(ratings.data.mean()), float(ratings.data.std())
    spread = spread if spread > 1e-12 * abs(mean) else 1.0
    cells, by_user, by_item = pattern(ratings), row_sizes(ratings), column_sizes(ratings)
    by_column = cells.T
    user_sums = (ratings.sum(axis=1) - mean * by_user) / spread
    item_sums = (ratings.sum(axis=0) - mean * by_item) / spread
    users, user_ridge, item_ridge = np.zeros(len(by_user)), 5.0, 5.0

    def evidence_ridge(biases: np.ndarray, freedom: float) -> float:
        return float(np.clip(noise * freedom / max(inner(biases, biases), 1e-12), *_RIDGE_RANGE))

    for _ in range(_ROUNDS):
        items = (item_sums - by_column @ users) / (by_item + item_ridge)
        left_to_users = user_sums - cells @ items
        users = left_to_users / (by_user + user_ridge)
        explained = inner(items, 2 * item_sums - by_item * items) + inner(
            users, 2 * left_to_users - by_user * users
        )
        user_freedom = (by_user / (by_user + user_ridge)).sum()
        item_freedom = (by_item / (by_item + item_ridge)).sum()
        noise = np.clip(
            (ratings.nnz - explained) / max(ratings.nnz - user_freedom - item_freedom, 1), 0.01, 1
        )
        user_ridge, item_ridge = evidence_ridge(users, user_freedom), evidence_ridge(items, item_freedom)
    unit = float(np.sqrt(noise))
    return Biases(mean, spread * unit, users / unit, items / unit, user_ridge, item_ridge)


@cached
def biases_of(data: Dataset) -> Biases:
    return estimate_biases(data.grades)
