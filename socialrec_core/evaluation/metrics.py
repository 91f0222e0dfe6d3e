"""Metrics as functions of arrays."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING
from socialrec_core.data.sparse import entry_rows, row_sizes


def mean(values: np.ndarray) -> float:
    """NaN, without a warning, where there is nothing to score."""
    return float(values.mean()) if len(values) else np.nan


def rating_errors(predicted: np.ndarray, actual: np.ndarray) -> dict[str, float]:
    """Pooled over all ratings."""
    errors = predicted - actual
    return {"rmse": mean(errors**2) ** 0.5, "mae": mean(np.abs(errors))}


def _discounts(ranks: np.ndarray) -> np.ndarray:
    return 1 / np.log2(ranks + 2)


def ordering_ndcg(gain: csr_array, scores: np.ndarray, ks: Sequence[int]) -> dict[str, float]:
    """Mean NDCG@k of ordering each row's entries by `scores`.

    Tied entries share their mean gain, which is what a random order gives on average. Rows with
    fewer than two entries, or with no gain, are left out.
    """
    rows, count = entry_rows(gain), gain.shape[0]
    order = np.lexsort((-scores, rows))
    ranks = np.arange(gain.nnz) - gain.indptr[rows]
    ties = np.cumsum((ranks == 0) | (np.diff(scores[order], prepend=0) != 0)) - 1
    earned = (np.bincount(ties, gain.data[order]) / np.bincount(ties))[ties] * _discounts(ranks)
    ideal = gain.data[np.lexsort((-gain.data, rows))] * _discounts(ranks)
    scored = (row_sizes(gain) >= 2) & (np.bincount(rows, ideal, count) > 0)

    def dcg(values: np.ndarray, k: int) -> np.ndarray:
        return np.bincount(rows, values * (ranks < k), count)[scored]

    return {f"ndcg@{k}": mean(dcg(earned, k) / dcg(ideal, k)) for k in ks}


def list_quality(lists: np.ndarray, relevant: csr_array, ks: Sequence[int]) -> dict[str, float]:
    """Precision, recall and NDCG, averaged over rows, and the share of the catalogue that the lists cover.

    `lists` is rows × max(ks) positions. Every stored cell of `relevant` counts, and no row of it is empty.
    """
    catalogue, wanted = relevant.shape[1], row_sizes(relevant)
    cells = np.append(
        entry_rows(relevant).astype(np.int64) * catalogue + relevant.indices, np.iinfo(np.int64).max
    )
    listed = np.arange(len(lists))[:, None] * catalogue + lists
    hits = (cells[np.searchsorted(cells, listed)] == listed) & (lists != NOTHING)
    discounts = _discounts(np.arange(lists.shape[1]))
    results = {}
    for k in ks:
        found, shown = hits[:, :k].sum(axis=1), lists[:, :k]
        ideal = np.cumsum(discounts)[np.minimum(wanted, k) - 1]
        results[f"precision@{k}"] = mean(found / k)
        results[f"recall@{k}"] = mean(found / wanted)
        results[f"topn_ndcg@{k}"] = mean((hits[:, :k] * discounts[:k]).sum(axis=1) / ideal)
        results[f"coverage@{k}"] = np.count_nonzero(np.bincount(shown[shown != NOTHING])) / catalogue
    return results
