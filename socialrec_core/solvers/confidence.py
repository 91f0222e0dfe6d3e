"""Alternating least squares for implicit feedback (Hu, Koren and Volinsky, 2008), by conjugate gradients."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.blocks import over_blocks
from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows

# Each sweep starts from the last one's answer, so two steps of conjugate gradients are enough.
_STEPS = 2


@kernel
def _improve(start: int, stop: int, confidence: Arrays, other: np.ndarray, own: np.ndarray) -> None:
    """A few steps on each row's ``(I + Σ c·yyᵀ) x = Σ (1 + c)·y``, from where it stands."""
    indptr, indices, values = confidence
    size = own.shape[1]
    residual, direction, product = (
        np.empty(size, np.float32),
        np.empty(size, np.float32),
        np.empty(size, np.float32),
    )
    for row in range(start, stop):
        length = np.float32(0)
        # Pass 0 multiplies the row itself by the system's matrix, which gives the first residual.
        for step in range(_STEPS + 1):
            for k in range(size):
                if step == 0:
                    direction[k], residual[k] = own[row, k], 0
                product[k] = direction[k]
            for cell in range(indptr[row], indptr[row + 1]):
                column, dot = indices[cell], np.float32(0)
                for k in range(size):
                    dot += other[column, k] * direction[k]
                amount = np.float32(values[cell] * dot - (step == 0) * (1 + values[cell]))
                for k in range(size):
                    product[k] += amount * other[column, k]
            move = np.float32(1)
            if step:
                curvature = np.float32(0)
                for k in range(size):
                    curvature += direction[k] * product[k]
                move = length / curvature
                for k in range(size):
                    own[row, k] += move * direction[k]
            before, length = length, np.float32(0)
            for k in range(size):
                residual[k] -= move * product[k]
                length += residual[k] * residual[k]
            if length < 1e-20:
                break
            kept = length / before if step else np.float32(0)
            for k in range(size):
                direction[k] = residual[k] + kept * direction[k]


def improve_rows(confidence: csr_array, own: np.ndarray, other: np.ndarray, ridge: float) -> np.ndarray:
    """Float32 rows X that lower ``Σ (1 + c)·(p − x·y)² + ridge·‖X‖²`` below what `own` gives.

    The sum is over every cell: p is one and c the `confidence` where that is stored, and elsewhere zero.
    """
    # Changing to axes in which YᵀY + ridge·I is the identity takes care of all the empty cells at once,
    # so the work for a row depends only on its stored cells.
    root = np.linalg.cholesky((other.T @ other).astype(float) + ridge * np.eye(other.shape[1]))
    back = np.linalg.inv(root).astype(np.float32)
    rows = _times(own, root.astype(np.float32), np.empty_like(own))
    others = _times(other, back.T, np.empty_like(other))
    over_rows(_improve, confidence.indptr, arrays(confidence), others, rows, cost=own.shape[1] / 2)
    return _times(rows, back, rows)


def _times(tall: np.ndarray, square: np.ndarray, out: np.ndarray) -> np.ndarray:
    over_blocks(lambda rows: np.matmul(tall[rows], square, out=out[rows]), len(tall), square.size / 64)
    return out
