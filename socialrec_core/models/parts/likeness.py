"""How alike two items are, for `Model.similar_items`."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.sparse import column_sizes, pattern

# The likeness of an item with n users is multiplied by n / (n + this), since a few users prove little.
_SHRINKAGE = 5


def _shrunk_cosines(products: np.ndarray, lengths: np.ndarray, item: int, seen: csr_array) -> np.ndarray:
    cosines, audience = products / np.maximum(lengths * lengths[item], 1e-30), column_sizes(seen)
    return np.clip(cosines, -1, 1) * audience / (audience + _SHRINKAGE)


def audience_likeness(seen: csr_array, item: int) -> np.ndarray:
    """How far each item's users are the same people as those of `item`."""
    seen = pattern(seen)
    return _shrunk_cosines(seen.T @ seen[:, [item]].toarray()[:, 0], np.sqrt(column_sizes(seen)), item, seen)


def factor_likeness(factors: np.ndarray, seen: csr_array, item: int) -> np.ndarray:
    """How far each item's factors point the same way as those of `item`."""
    return _shrunk_cosines(factors @ factors[item], np.linalg.norm(factors, axis=1), item, seen)
