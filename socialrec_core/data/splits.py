"""Training, validation and test parts.

Which cell goes where depends on the seed and the cells alone, never on their values.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows, select_entries
from socialrec_core.errors import DataError, ParameterError

VALIDATION_SHARE = 0.125
"""Of what the test part leaves: 70/10/20 at the default training share."""


@dataclass(frozen=True)
class Holdout:
    """Names one split of any dataset.

    Cells are shuffled onto a ring. The test part is an arc of length ``1 − train_share``, and `fold`
    says how many such arcs to skip, so the folds of a share of 0.8 are 5-fold cross-validation.
    """

    train_share: float = 0.8
    fold: int = 0
    seed: int = 0
    part: Literal["validation", "test"] = "test"
    """What is scored. Validation cells are cut from the training share, and the test cells go unused."""
    hide_links: bool = False
    """Split friendships too, to score friend suggestions."""

    def __post_init__(self) -> None:
        if not 0 < self.train_share < 1:
            raise ParameterError(f"The training share must lie between 0 and 1, not {self.train_share}.")
        if self.seed < 0:
            raise ParameterError(f"The seed must be 0 or more, not {self.seed}.")


@dataclass(frozen=True, eq=False)
class Split:
    train: Dataset
    """Has every id of the whole dataset, so positions agree."""
    held: csr_array
    """users × items: the values to predict."""
    held_friends: csr_array
    """users × users, symmetric: the friendships to predict."""


def _masks(count: int, holdout: Holdout, stream: int) -> tuple[np.ndarray, np.ndarray]:
    """Which of `count` things train, and which are scored."""
    share = 1 - holdout.train_share
    start, stop = (int(count * share * fold + 1e-6) for fold in (holdout.fold, holdout.fold + 1))
    place = (np.random.default_rng([holdout.seed, stream]).permutation(count) - start) % max(count, 1)
    low, high = 0, stop - start
    if holdout.part == "validation":
        low, high = high, high + int(np.ceil((count - high) * VALIDATION_SHARE))
    return place >= high, (low <= place) & (place < high)


def _friendship_of(links: csr_array) -> np.ndarray:
    """A key for each link that both its directions share."""
    rows, columns = entry_rows(links).astype(np.int64), links.indices
    return np.minimum(rows, columns) * links.shape[0] + np.maximum(rows, columns)


@cached
def split(data: Dataset, holdout: Holdout) -> Split:
    train, held = _masks(data.matrix.nnz, holdout, stream=0)
    if not train.any() or not held.any():
        raise DataError(f"{data.matrix.nnz} interactions are too few to split this way. Load more data.")
    links, held_friends = data.links, csr_array(data.links.shape)
    if holdout.hide_links:
        friendships, of_friend = np.unique(_friendship_of(data.friends), return_inverse=True)
        kept, hidden = _masks(len(friendships), holdout, stream=1)
        links = select_entries(links, kept[np.searchsorted(friendships, _friendship_of(links))])
        held_friends = select_entries(data.friends, hidden[of_friend])
    rest = replace(data.keeping(train), links=links)
    return Split(rest, select_entries(data.matrix, held), held_friends)


def fold_holdouts(folds: int, seed: int = 0, hide_links: bool = False) -> list[Holdout]:
    """Cross-validation: every cell is tested once. One fold means a single 80/20 split."""
    if folds < 1:
        raise ParameterError(f"The number of folds must be 1 or more, not {folds}.")
    share = 1 - 1 / folds if folds > 1 else 0.8
    return [Holdout(share, fold, seed, hide_links=hide_links) for fold in range(folds)]
