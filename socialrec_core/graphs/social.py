"""Weights on the links that users declared."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, with_values

# A link stays a link, however light it is beside the heaviest.
_LIGHTEST = 1e-12


def with_relative_links(data: Dataset) -> Dataset:
    """The dataset as models get it: its heaviest link weighs one, whatever unit the weights had."""
    return data if (data.links.data == 1).all() else _rescaled(data)


@cached
def _rescaled(data: Dataset) -> Dataset:
    # Rounding to single precision removes the last digits, in which two units would differ.
    weights = np.maximum((data.links.data / data.links.data.max()).astype(np.float32), _LIGHTEST)
    return replace(data, links=with_values(data.links, weights.astype(float)))


@cached
def trust_weights(data: Dataset) -> csr_array:
    """STListRank-MF's eq. 2 on each link u → k, ``sqrt(in(k) / (out(u) + in(k)))``, times the link's weight.

    Trust counts for more when few are trusted, and when many trust the same person. Rows are not normalised.
    """
    links = data.links
    trusted_by, trusts = column_sizes(links)[links.indices], row_sizes(links)[entry_rows(links)]
    return with_values(links, links.data * np.sqrt(trusted_by / (trusts + trusted_by)))
