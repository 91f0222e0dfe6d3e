"""Sparse matrices as kernels take them."""

import numpy as np
from scipy.sparse import csr_array

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]
"""indptr, indices and values."""


def arrays(matrix: csr_array) -> Arrays:
    """A matrix's three arrays, always in the same types, so that each kernel compiles only once.

    The positions are unsigned, which spares numba a check for negative indices at every use.
    """
    indptr, indices = (np.asarray(each, np.int32).view(np.uint32) for each in (matrix.indptr, matrix.indices))
    return indptr, indices, np.asarray(matrix.data, np.float64)
