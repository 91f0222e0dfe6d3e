"""No split at all, for a model that is to be used and not scored."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits.base import Splitter


@dataclass(frozen=True)
class AllData(Splitter):
    """Train on every interaction, as `fit` does. A given test part is not among them."""

    kind = "all"
    title = "All the data"

    def cells(self, data: Dataset) -> tuple[Dataset, csr_array]:
        return data, csr_array(data.matrix.shape)


ALL_DATA = AllData()
