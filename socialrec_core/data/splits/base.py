"""What all ways of splitting share, and the parts that they give."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows, select_entries
from socialrec_core.errors import DataError, ParameterError

TRAIN_SHARE = 0.8
VALIDATION_SHARE = 0.125
"""Of what the test part leaves: 70/10/20 at the default training share."""

Masks = tuple[np.ndarray, np.ndarray]
"""Which things train, and which are scored."""


@dataclass(frozen=True, eq=False)
class Split:
    """The parts of one dataset."""

    train: Dataset
    """Has every id of the whole dataset, so positions agree."""
    held: csr_array
    """users × items: the values to predict."""
    held_friends: csr_array
    """users × users, symmetric: the friendships to predict."""


@dataclass(frozen=True, kw_only=True)
class Splitter(ABC):
    """Names one split of any dataset. Which cell goes where never depends on the cells' values."""

    kind: ClassVar[str]
    """Its name in `evaluate`, on the command line and in saved runs."""
    title: ClassVar[str]

    seed: int = 0
    part: Literal["validation", "test"] = "test"
    """What is scored. Validation cells are cut from the training share, and the test cells go unused."""
    hide_links: bool = False
    """Split friendships too, at random, to score friend suggestions."""
    draw: int = 0
    """Which of several validation parts. All of them lie inside the same training share."""

    def __post_init__(self) -> None:
        for name in ("seed", "draw"):
            if not isinstance(value := getattr(self, name), int | np.integer) or value < 0:
                raise ParameterError(f"The {name} must be a whole number, 0 or more, not {value!r}.")
        if self.part not in ("validation", "test"):
            raise ParameterError(f"The part must be validation or test, not {self.part!r}.")
        if self.draw and self.part == "test":
            raise ParameterError("A split has one test part. Only its validation part has several draws.")

    @abstractmethod
    def cells(self, data: Dataset) -> tuple[Dataset, csr_array]:
        """The data to train on, and the values to predict."""

    def friendships(self, count: int) -> Masks:
        """Links seldom have times, and come with no test part, so they are split at random."""
        return self.at_random(count, TRAIN_SHARE, fold=0, stream=1)

    @property
    def label(self) -> str:
        """Words that follow "split", such as ``by time, 80% to train``."""
        return self.title.lower()

    @property
    def steps_back(self) -> int:
        """How many parts lie between this one and the end, in a split that goes by time."""
        return 0 if self.part == "test" else 1 + self.draw

    def lacks(self, data: Dataset) -> str:
        """Why `data` cannot be split this way; empty if it can."""
        return ""

    def validation(self, draw: int = 0) -> Self:
        """The same split, scored on a validation part."""
        return replace(self, part="validation", draw=draw)

    def test(self) -> Self:
        """The same split, trained on the whole training share and scored on the test part."""
        return replace(self, part="test", draw=0)

    def draws(self, count: int, data: Dataset) -> list[Self]:
        """Up to `count` different validation parts. None of them trains on, or scores, a cell of `test`."""
        return [self.validation(draw) for draw in range(checked_count(count))]

    def folds(self, count: int) -> list[Self]:
        """The splits of a cross-validation. Only a random split has more than one."""
        checked_count(count)
        return [self]

    def at_random(self, count: int, train_share: float, fold: int, stream: int) -> Masks:
        """Shuffle `count` things onto a ring, and hold out arcs of it.

        The test part is an arc of length ``1 − train_share``, after `fold` such arcs. The validation
        draws follow it one after another, and are shuffled anew once they have used up the ring.
        """
        start, stop = (int(count * (1 - train_share) * arcs + 1e-6) for arcs in (fold, fold + 1))
        place = (np.random.default_rng([self.seed, stream]).permutation(count) - start) % max(count, 1)
        place -= stop - start
        rest = place >= 0
        if self.part == "test" or not rest.any():
            return rest, ~rest & (self.part == "test")
        size = int(np.ceil(rest.sum() * VALIDATION_SHARE))
        lap, arc = divmod(self.draw, int(rest.sum()) // size)
        if lap:
            place[rest] = np.random.default_rng([self.seed, stream, lap]).permutation(place[rest])
        held = place // size == arc
        return rest & ~held, held


def checked_count(count: int) -> int:
    if not isinstance(count, int | np.integer) or count < 1:
        raise ParameterError(f"The number of folds must be 1 or more, not {count!r}.")
    return count


def check_share(train_share: float) -> None:
    if not 0 < train_share < 1:
        raise ParameterError(f"The training share must lie between 0 and 1, not {train_share}.")


def cut(data: Dataset, train: np.ndarray, held: np.ndarray) -> tuple[Dataset, csr_array]:
    """What `Splitter.cells` returns, from two masks over the stored cells."""
    if not train.any() or not held.any():
        raise DataError(f"{data.matrix.nnz} interactions are too few to split this way. Load more data.")
    return data.keeping(train), select_entries(data.matrix, held)


def _friendship_of(links: csr_array) -> np.ndarray:
    """A key for each link that both its directions share."""
    rows, columns = entry_rows(links).astype(np.int64), links.indices
    return np.minimum(rows, columns) * links.shape[0] + np.maximum(rows, columns)


@cached
def split(data: Dataset, holdout: Splitter) -> Split:
    """The parts of `data` that `holdout` names. A held-out friendship is gone in both directions."""
    if reason := holdout.lacks(data):
        raise DataError(reason)
    train, held = holdout.cells(data)
    if not holdout.hide_links:
        return Split(train, held, csr_array(data.links.shape))
    friendships, of_friend = np.unique(_friendship_of(data.friends), return_inverse=True)
    kept, hidden = holdout.friendships(len(friendships))
    links = select_entries(train.links, kept[np.searchsorted(friendships, _friendship_of(train.links))])
    return Split(replace(train, links=links), held, select_entries(data.friends, hidden[of_friend]))
