"""What every trained model can do. A subclass supplies scores by position; ids and lists are handled here."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array

from socialrec_core.compute.top import NOTHING, Top, top_of_block
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import row_sizes
from socialrec_core.errors import DataError, ParameterError

# Cells of one dense block of scores: small enough to stay in the processor's cache.
_BLOCK_CELLS = 2**21


def gather(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The rows of `values` at `positions`, and zeros for `UNSEEN`."""
    rows = values[positions]
    rows[positions == UNSEEN] = 0
    return rows


def gather_rows(matrix: csr_array, positions: np.ndarray) -> csr_array:
    """The rows of a sparse matrix at `positions`, and empty ones for `UNSEEN`."""
    known = positions != UNSEEN
    rows = matrix[positions[known]]
    indptr = rows.indptr[np.concatenate([[0], np.cumsum(known)])]
    return csr_array((rows.data, rows.indices, indptr), shape=(len(positions), matrix.shape[1]))


def _top_by_blocks(
    rows: Callable[[np.ndarray], np.ndarray], users: np.ndarray, excluded: csr_array, n: int
) -> Top:
    top = Top.empty(len(users), n)
    height = max(1, _BLOCK_CELLS // excluded.shape[1])
    for start in range(0, len(users), height):
        span = slice(start, start + height)
        block = rows(users[span])
        top.positions[span], top.scores[span] = top_of_block(block, gather_rows(excluded, users[span]), n)
    return top


def _length(n: int, ids: Ids) -> int:
    if not isinstance(n, int | np.integer) or n < 1:
        raise ParameterError(f"n must be a whole number, 1 or more, not {n!r}.")
    return min(int(n), len(ids))


def _listing(top: Top, ids: Ids, column: str) -> pd.DataFrame:
    listed = top.positions != NOTHING
    return pd.DataFrame({column: ids.labels[top.positions[listed]], "score": top.scores[listed]})


class Model(ABC):
    """A trained model. Methods that take positions accept `UNSEEN` and give it the fallback."""

    predicts_ratings = False
    """Scores are on the rating scale, and `predict` clips them to it."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    @abstractmethod
    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        """The score of each pair, split into plainly named parts that add up to it."""

    @abstractmethod
    def item_rows(self, users: np.ndarray) -> np.ndarray:
        """len(users) × items: every item's score, in a new array. Called with few users at a time."""

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        """Named parts, each len(users) × users, that add up to every user's score as a friend."""
        return {"popularity": np.tile(row_sizes(self.data.friends).astype(float), (len(users), 1))}

    def shares(self) -> np.ndarray | None:
        """users × communities, each row summing to one; None if the model has no communities."""
        return None

    def bounds(
        self, users: np.ndarray, items: np.ndarray, level: float
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The interval that holds each rating with probability `level`; None if the model gives none."""
        return None

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Unclipped, so that the top of a ranking has no false ties."""
        return sum(self.parts(users, items).values(), np.zeros(len(users)))

    def clip(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(scores, *self.data.scale) if self.predicts_ratings else scores

    def top_items(self, users: np.ndarray, n: int) -> Top:
        """Each user's best items of the whole catalogue, less those they have seen."""
        return _top_by_blocks(self.item_rows, users, self.data.matrix, n)

    def top_friends(self, users: np.ndarray, n: int) -> Top:
        """Each user's best new friends."""
        excluded = self.data.friends + eye_array(len(self.data.users), format="csr")
        return _top_by_blocks(
            lambda block: np.asarray(sum(self.friend_parts(block).values())), users, excluded, n
        )

    def _pairs(self, users: Any, items: Any) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = self.data.users.positions(users), self.data.items.positions(items)
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise ParameterError(f"Pairs need as many users as items, not {len(rows)} and {len(columns)}.")
        rows, columns = np.broadcast_arrays(rows, columns)
        return rows.copy(), columns.copy()

    def predict(self, users: Any, items: Any) -> np.ndarray:
        """One score for each pair of ids. A single id on one side is paired with all on the other."""
        return self.clip(self.score(*self._pairs(users, items)))

    def predict_interval(self, users: Any, items: Any, level: float = 0.9) -> pd.DataFrame:
        """low, high: where each pair's rating lies with probability `level`."""
        if not 0 < level < 1:
            raise ParameterError(f"level must lie between 0 and 1, not {level!r}.")
        if (bounds := self.bounds(*self._pairs(users, items), level)) is None:
            raise ParameterError("This model gives no intervals. bayes-social does.")
        return pd.DataFrame({"low": bounds[0], "high": bounds[1]})

    def _best(self, users: np.ndarray, n: int) -> Top:
        top = self.top_items(users, _length(n, self.data.items))
        return Top(top.positions, self.clip(top.scores))

    def recommend(self, user: Any, n: int = 10) -> pd.DataFrame:
        """item, score: the user's best `n` unseen items, scored as `predict` does."""
        return _listing(self._best(self.data.users.positions([user]), n), self.data.items, "item")

    def recommend_all(self, n: int = 10) -> pd.DataFrame:
        """user, rank, item, score: `recommend` for every user."""
        top = self._best(np.arange(len(self.data.users), dtype=np.int32), n)
        users, ranks = np.nonzero(top.positions != NOTHING)
        listed = _listing(top, self.data.items, "item")
        return pd.DataFrame({"user": self.data.users.labels[users], "rank": ranks + 1}).join(listed)

    def recommend_friends(self, user: Any, n: int = 10) -> pd.DataFrame:
        """user, score: the best `n` people who are not yet the user's friends."""
        if not self.data.has("links"):
            raise DataError("Friend suggestions need trust or friend links, and this dataset has none.")
        top = self.top_friends(self.data.users.positions([user]), _length(n, self.data.users))
        return _listing(top, self.data.users, "user")

    @property
    def memberships(self) -> pd.DataFrame:
        """user id × community; rows sum to one. A model without communities has everyone in one."""
        shares = self.shares()
        return pd.DataFrame(
            np.ones((len(self.data.users), 1)) if shares is None else shares,
            index=self.data.users.labels.rename("user"),
        ).rename_axis(columns="community")
