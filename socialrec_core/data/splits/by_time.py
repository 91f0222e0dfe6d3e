"""Train on the past and predict the future."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits.base import TRAIN_SHARE, VALIDATION_SHARE, Splitter, check_share, cut


def times_of(data: Dataset) -> np.ndarray:
    """The time of each stored cell. One whose time is unknown counts as the oldest."""
    assert data.times is not None
    return np.where(np.isnan(data.times), -np.inf, data.times)


def lacks_times(data: Dataset) -> str:
    if data.times is None:
        return "This split needs the time of each rating or visit, and this dataset has none."
    times = times_of(data)
    return "" if times.min() < times.max() else "This split needs times, and here they are all the same."


def _latest(times: np.ndarray, among: np.ndarray, share: float) -> np.ndarray:
    """About the latest `share` of the cells in the mask `among`. Cells of one moment stay together."""
    moments, before = np.unique(np.sort(times[among]), return_index=True)
    if len(moments) < 2:
        return np.zeros_like(among)
    nearest = np.abs(before[1:] - (1 - share) * among.sum()).argmin()
    return among & (times >= moments[1 + nearest])


@dataclass(frozen=True)
class ByTime(Splitter):
    """Hold out everything after one moment.

    Validation is the latest of what remains. Each further draw steps back in time, and trains only
    on what came before it.
    """

    kind = "time"
    title = "By time"

    train_share: float = TRAIN_SHARE

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share(self.train_share)

    def cells(self, data: Dataset) -> tuple[Dataset, csr_array]:
        times, train = times_of(data), np.ones(data.matrix.nnz, bool)
        for share in [1 - self.train_share] + [VALIDATION_SHARE] * self.steps_back:
            held = _latest(times, train, share)
            train &= ~held
        past, future = cut(data, train, held)
        return past.before(np.full(len(data.users), times[held].min())), future

    @property
    def label(self) -> str:
        return f"by time, {self.train_share:.0%} to train"

    def lacks(self, data: Dataset) -> str:
        return lacks_times(data)
