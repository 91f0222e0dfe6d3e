"""Weights on the links that users declared."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, with_values


@cached
def trust_weights(data: Dataset) -> csr_array:
    """STListRank-MF's eq. 2 on each link u → k, ``sqrt(in(k) / (out(u) + in(k)))``, times the link's weight.

    Trust counts for more when few are trusted, and when many trust the same person. Rows are not normalised.
    """
    links = data.links
    trusted_by, trusts = column_sizes(links)[links.indices], row_sizes(links)[entry_rows(links)]
    return with_values(links, links.data * np.sqrt(trusted_by / (trusts + trusted_by)))
