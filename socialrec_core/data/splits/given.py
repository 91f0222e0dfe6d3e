"""The split that came with the data."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits.base import Splitter, cut


@dataclass(frozen=True)
class Given(Splitter):
    """Score the dataset's own test or validation part.

    Without a validation part of its own, one is cut at random from the training part.
    """

    kind = "given"
    title = "As given"

    def cells(self, data: Dataset) -> tuple[Dataset, csr_array]:
        if self.part not in data.given or self.draw:
            return cut(data, *self.at_random(data.matrix.nnz, train_share=1, fold=0, stream=0))
        train = data.keeping(np.ones(data.matrix.nnz, bool))
        if self.part == "test" and "validation" in data.given:
            # It is not what is scored, so a model may use it to decide when to stop.
            train = replace(train, given={"validation": data.given["validation"]})
        return train, data.given[self.part]

    def draws(self, count: int, data: Dataset) -> list[Given]:
        return super().draws(count, data)[: 1 if "validation" in data.given else None]

    def lacks(self, data: Dataset) -> str:
        if "test" in data.given:
            return ""
        return "This dataset came with no test part. Load a folder with a train file and a test file."
