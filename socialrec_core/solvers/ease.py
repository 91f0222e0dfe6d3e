"""EASE in closed form (Steck, 2019), through the users' or the items' Gram matrix, whichever is smaller."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.stopping import checkpoint
from socialrec_core.data.sparse import transpose

# Rows of a dense product that are formed at once.
_BLOCK = 512


def _inverse_gram(rows: csr_array, ridge: float) -> np.ndarray:
    """``(rows · rowsᵀ + ridge · I)⁻¹``, built and inverted in one float32 array."""
    gram, columns = np.empty((rows.shape[0],) * 2, np.float32), transpose(rows)
    for first in range(0, len(gram), _BLOCK):
        checkpoint()
        gram[first : first + _BLOCK] = (rows[first : first + _BLOCK] @ columns).toarray()
    gram[np.diag_indices_from(gram)] += ridge
    with serial_blas():
        root, failed = spotrf(gram.T, overwrite_a=True)
        if failed:
            raise FloatingPointError("The ridge is lost in the rounding of so large a Gram matrix.")
        checkpoint()
        inverse = spotri(root, overwrite_c=True)[0].T
    # LAPACK fills one triangle only.
    inverse += np.tril(inverse, -1).T
    return inverse


@dataclass(frozen=True, eq=False)
class ExactEase:
    """The items × items B with a zero diagonal that minimises ``‖X − XB‖² + ridge·‖B‖²``.

    With P = (XᵀX + ridge·I)⁻¹, it is B = I − P / diag(P). Where users are fewer than items, P is never
    formed: by Woodbury's identity, ridge·P = I − Xᵀ K X with K = (XXᵀ + ridge·I)⁻¹.
    """

    inverse: np.ndarray
    """P, or K."""
    diagonal: np.ndarray
    """Of P, or of ridge·P."""
    by_item: csr_array | None
    """Xᵀ, if `inverse` is K."""

    @classmethod
    def of(cls, chosen: csr_array, ridge: float) -> ExactEase:
        chosen = chosen.astype(np.float32)
        by_item = transpose(chosen)
        if chosen.shape[1] <= chosen.shape[0]:
            inverse = _inverse_gram(by_item, ridge)
            return cls(inverse, inverse.diagonal().copy(), None)
        inverse, explained = _inverse_gram(chosen, ridge), []
        for first in range(0, chosen.shape[1], _BLOCK):
            checkpoint()
            block = by_item[first : first + _BLOCK]
            explained.append((block * (block @ inverse)).sum(axis=1))
        return cls(inverse, 1 - np.concatenate(explained), by_item)

    def scores(self, histories: csr_array) -> np.ndarray:
        """``histories @ B``, dense."""
        histories = histories.astype(np.float32)
        own = histories.toarray()
        if self.by_item is None:
            return own - histories @ self.inverse / self.diagonal
        with serial_blas():
            weights = self.inverse @ (histories @ self.by_item).toarray().T
        return own - (own - (self.by_item @ weights).T) / self.diagonal
