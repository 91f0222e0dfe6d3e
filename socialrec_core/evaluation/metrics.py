"""Metrics as functions of arrays. Each is kept user by user, so that users can be grouped and resampled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING
from socialrec_core.data.sparse import contains, entry_rows, row_sizes


@dataclass(frozen=True, eq=False)
class ByUser:
    """One metric, as each scored user's share of it. The metric is ``sum(totals) / sum(counts)``.

    A mean over users has counts of one. An error that is pooled over ratings counts each user's ratings.
    Who is scored depends on the held-out part alone, so two models' arrays on one split line up.
    """

    users: np.ndarray
    totals: np.ndarray
    counts: np.ndarray
    root: bool = False
    """The metric is the square root of the ratio, as RMSE is."""

    def ratio(self, total: np.ndarray, count: np.ndarray) -> np.ndarray:
        """The metric from sums of `totals` and of `counts`; NaN where there is nothing to score."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.sqrt(total / count) if self.root else total / count

    @property
    def value(self) -> float:
        return float(self.ratio(self.totals.sum(), self.counts.sum()))

    def among(self, members: np.ndarray) -> ByUser:
        """The same metric for the users where the mask `members` is true."""
        kept = members[self.users]
        return replace(self, users=self.users[kept], totals=self.totals[kept], counts=self.counts[kept])


def _averaged(users: np.ndarray, values: np.ndarray) -> ByUser:
    return ByUser(users, values, np.ones(len(users)))


def rating_errors(predicted: np.ndarray, actual: csr_array) -> dict[str, ByUser]:
    """RMSE and MAE, pooled over all ratings. `predicted` has a value for each stored cell of `actual`."""
    errors, sizes = predicted - actual.data, row_sizes(actual)
    users = np.flatnonzero(sizes)

    def pooled(values: np.ndarray, root: bool) -> ByUser:
        return ByUser(users, np.add.reduceat(values, actual.indptr[users]), sizes[users], root)

    return {"rmse": pooled(errors**2, True), "mae": pooled(np.abs(errors), False)}


def _discounts(ranks: np.ndarray) -> np.ndarray:
    return 1 / np.log2(ranks + 2)


def ordering_ndcg(gain: csr_array, scores: np.ndarray, ks: Sequence[int]) -> dict[str, ByUser]:
    """NDCG@k of ordering each row's entries by `scores`.

    Tied entries share their mean gain, which is what a random order gives on average. Rows with
    fewer than two entries, or with no gain, are left out.
    """
    rows, count = entry_rows(gain), gain.shape[0]
    order = np.lexsort((-scores, rows))
    ranks = np.arange(gain.nnz) - gain.indptr[rows]
    ties = np.cumsum((ranks == 0) | (np.diff(scores[order], prepend=0) != 0)) - 1
    earned = (np.bincount(ties, gain.data[order]) / np.bincount(ties))[ties] * _discounts(ranks)
    ideal = gain.data[np.lexsort((-gain.data, rows))] * _discounts(ranks)
    users = np.flatnonzero((row_sizes(gain) >= 2) & (np.bincount(rows, ideal, count) > 0))

    def dcg(values: np.ndarray, k: int) -> np.ndarray:
        return np.bincount(rows, values * (ranks < k), count)[users]

    return {f"ndcg@{k}": _averaged(users, dcg(earned, k) / dcg(ideal, k)) for k in ks}


def list_accuracy(
    users: np.ndarray, lists: np.ndarray, relevant: csr_array, ks: Sequence[int]
) -> dict[str, ByUser]:
    """Precision, recall, NDCG, hit rate, MRR and MAP at each k, as trec_eval defines them.

    `lists` has a row of item positions for each of `users`, best first. Every stored cell of `relevant`
    is a hit, and a user who has none is left out.
    """
    wanted = row_sizes(relevant)[users]
    users, lists, wanted = users[wanted > 0], lists[wanted > 0], wanted[wanted > 0]
    # Hits are few, so everything is summed over them alone.
    rows, ranks = np.nonzero(contains(relevant, users[:, None], lists))
    hits_so_far = np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows)
    best_dcg = np.cumsum(_discounts(np.arange(wanted.max(initial=0))))

    def summed(values: np.ndarray | float, k: int) -> np.ndarray:
        return np.bincount(rows, values * (ranks < k), len(users))

    results: dict[str, np.ndarray] = {}
    for k in ks:
        found = summed(1.0, k)
        results |= {
            f"precision@{k}": found / k,
            f"recall@{k}": found / wanted,
            f"topn_ndcg@{k}": summed(_discounts(ranks), k) / best_dcg[np.minimum(wanted, k) - 1],
            f"hit_rate@{k}": np.minimum(found, 1),
            f"mrr@{k}": summed((hits_so_far == 1) / (ranks + 1), k),
            f"map@{k}": summed(hits_so_far / (ranks + 1), k) / wanted,
        }
    return {name: _averaged(users, values) for name, values in results.items()}


def list_popularity(
    users: np.ndarray, lists: np.ndarray, audiences: np.ndarray, population: int, ks: Sequence[int]
) -> dict[str, ByUser]:
    """How well known the listed items are. `audiences` counts each item's users, out of `population`.

    Novelty is the mean of −log₂(audience / population), in bits; an item that nobody has counts as having
    one user. Popularity bias is the mean audience, also known as average recommendation popularity.
    """
    listed = lists != NOTHING
    of_item = {"novelty": np.log2(population / np.maximum(audiences, 1)), "popularity_bias": audiences}
    return {
        f"{name}@{k}": ByUser(users, (values[lists[:, :k]] * listed[:, :k]).sum(1), listed[:, :k].sum(1))
        for k in ks
        for name, values in of_item.items()
    }


def coverage(lists: np.ndarray, catalogue: int, ks: Sequence[int]) -> dict[str, float]:
    """The share of the catalogue that appears in anyone's list."""
    shown = {k: lists[:, :k][lists[:, :k] != NOTHING] for k in ks}
    return {f"coverage@{k}": np.count_nonzero(np.bincount(items)) / catalogue for k, items in shown.items()}
