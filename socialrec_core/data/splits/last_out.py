"""Predict the last thing that each user did."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows
from socialrec_core.data.splits.base import Splitter, cut
from socialrec_core.data.splits.by_time import lacks_times, times_of


@dataclass(frozen=True)
class LastOut(Splitter):
    """Hold out each user's last interaction. Validation is the one before, and each draw steps back again.

    A user's first interaction always trains. The seed orders those that happened at the same moment.
    """

    kind = "last"
    title = "Each user's last"

    def cells(self, data: Dataset) -> tuple[Dataset, csr_array]:
        users, starts, count = entry_rows(data.matrix), data.matrix.indptr, data.matrix.nnz
        place = np.empty(count, np.int64)
        place[np.lexsort((np.random.default_rng(self.seed).random(count), times_of(data), users))] = (
            np.arange(count)
        )
        first, later = place == starts[users], starts[users + 1] - 1 - place
        train = first | (later > self.steps_back)
        past, future = cut(data, train, ~first & (later == self.steps_back))
        moments = np.full(len(data.users), np.inf)
        np.minimum.at(moments, users[~train], times_of(data)[~train])
        return past.before(moments), future

    @property
    def label(self) -> str:
        return "before each user's last"

    def lacks(self, data: Dataset) -> str:
        return lacks_times(data)
