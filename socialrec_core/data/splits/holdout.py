"""The random split, and cross-validation."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits.base import TRAIN_SHARE, Masks, Splitter, check_share, checked_count, cut
from socialrec_core.errors import ParameterError

# Keeps 1 / (1 − 0.8), which is 5.000000000000001 in floating point, from counting as more than five.
_ROUNDING = 1e-6


@dataclass(frozen=True, init=False)
class Holdout(Splitter):
    """Hold out cells at random. Folds 0 to 4 of a training share of 0.8 are 5-fold cross-validation."""

    kind = "random"
    title = "At random"

    train_share: float = TRAIN_SHARE
    fold: int = 0

    def __init__(
        self,
        train_share: float = TRAIN_SHARE,
        fold: int = 0,
        seed: int = 0,
        part: Literal["validation", "test"] = "test",
        hide_links: bool = False,
        draw: int = 0,
    ) -> None:
        super().__init__(seed=seed, part=part, hide_links=hide_links, draw=draw)
        vars(self).update(train_share=train_share, fold=fold)
        check_share(train_share)
        last = math.ceil(1 / (1 - train_share) - _ROUNDING) - 1
        if not 0 <= fold <= last or fold % 1:
            raise ParameterError(
                f"There is no fold {fold}. At a training share of {train_share:g}, the fold must be 0 or more"
                f" and at most {last}."
            )

    def cells(self, data: Dataset) -> tuple[Dataset, csr_array]:
        return cut(data, *self.at_random(data.matrix.nnz, self.train_share, self.fold, stream=0))

    def friendships(self, count: int) -> Masks:
        return self.at_random(count, self.train_share, self.fold, stream=1)

    @property
    def label(self) -> str:
        return f"at random, {self.train_share:.0%} to train"

    def folds(self, count: int) -> list[Holdout]:
        """Cross-validation, which tests every cell once. One fold is this split itself."""
        if checked_count(count) == 1:
            return [self]
        return [replace(self, train_share=1 - 1 / count, fold=fold) for fold in range(count)]
