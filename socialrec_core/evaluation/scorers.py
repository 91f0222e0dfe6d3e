"""What each protocol asks of a model. It asks once, and the answer can then be scored group by group."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING, Top
from socialrec_core.data.sparse import (
    column_sizes,
    contains,
    entry_rows,
    row_sizes,
    select_entries,
    with_values,
)
from socialrec_core.data.splits import Split
from socialrec_core.evaluation import metrics
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.graphs.communities import overlapping_modularity
from socialrec_core.graphs.places import place_similarity
from socialrec_core.models.clustering.coclustering import CoClusterModel
from socialrec_core.models.scoring import Model
from socialrec_core.solvers.losses import gains

Values = Mapping[str, ByUser | float]
Scorer = Callable[[np.ndarray | None], Values]
"""Scores what a model has predicted: on all held-out cells, or on those of the items in a mask."""

# Neighbours, kilometres and least tag similarity. They are fixed, so that no slider moves the measure itself.
_YARDSTICK = (25, 1.0, 0.2)


def _of_items(cells: csr_array, items: np.ndarray | None) -> csr_array:
    return cells if items is None else select_entries(cells, items[cells.indices])


def predictions(model: Model, cells: csr_array) -> csr_array:
    return with_values(cells, model.score(entry_rows(cells), cells.indices))


def error(model: Model, parts: Split, ks: Sequence[int]) -> Scorer:
    held, seen, predicted = parts.held, parts.train.matrix, predictions(model, parts.held)
    unseen = (row_sizes(seen)[entry_rows(held)] == 0) | (column_sizes(seen)[held.indices] == 0)
    return lambda items: {
        **metrics.rating_errors(model.clip(_of_items(predicted, items).data), _of_items(held, items)),
        "unseen": int(unseen.sum()),
    }


def order_by(predicted: csr_array, parts: Split, ks: Sequence[int]) -> Scorer:
    gain = with_values(parts.held, gains(parts.held.data, parts.train.scale))
    return lambda items: metrics.ordering_ndcg(_of_items(gain, items), _of_items(predicted, items).data, ks)


def order(model: Model, parts: Split, ks: Sequence[int]) -> Scorer:
    return order_by(predictions(model, parts.held), parts, ks)


def _lists(
    top: Callable[[np.ndarray, int], Top], relevant: csr_array, ks: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The users who have something to find, and a list for each."""
    users = np.flatnonzero(row_sizes(relevant)).astype(np.int32)
    length = min(max(ks), relevant.shape[1])
    return users, (top(users, length) if len(users) else Top.empty(0, length)).positions


def _without(top: Callable[[np.ndarray, int], Top], known: csr_array, users: np.ndarray, n: int) -> Top:
    """The lists of `top`, less the cells of `known`. Users with about as many of those are asked together."""
    lists, tiers = Top.empty(len(users), n), np.ceil(np.log2(1 + row_sizes(known)[users])).astype(int)
    for tier in np.unique(tiers):
        block = users[tiers == tier]
        longer = top(block, min(n + 2**tier - 1, known.shape[1])).positions
        dropped = contains(known, block[:, None], longer)
        places = np.argsort(dropped, axis=1, kind="stable")[:, :n]
        lists.positions[tiers == tier] = np.take_along_axis(
            np.where(dropped, NOTHING, longer), places, axis=1
        )
    return lists


def top_n(model: Model, parts: Split, ks: Sequence[int]) -> Scorer:
    liked, seen = parts.train.only_liked(parts.held), parts.train.matrix
    top: Callable[[np.ndarray, int], Top] = model.top_items
    if "validation" in parts.train.given:
        # The user has seen these items too, though the model did not train on them.
        top = partial(_without, top, parts.train.given["validation"])
    users, lists = _lists(top, liked, ks)
    of_lists: Values = {
        **metrics.coverage(lists, seen.shape[1], ks),
        **metrics.list_popularity(
            users, lists, column_sizes(seen), int(np.count_nonzero(row_sizes(seen))), ks
        ),
    }
    return lambda items: {
        **metrics.list_accuracy(users, lists, _of_items(liked, items), ks),
        **(of_lists if items is None else {}),
    }


def friends(model: Model, parts: Split, ks: Sequence[int]) -> Scorer:
    found = metrics.list_accuracy(*_lists(model.top_friends, parts.held_friends, ks), parts.held_friends, ks)
    values = {f"friend_{name}@{k}": found[f"{name}@{k}"] for k in ks for name in ("precision", "recall")}
    return lambda items: values if items is None else {}


def communities(model: Model, parts: Split, ks: Sequence[int]) -> Scorer:
    shares = model.shares()
    modularity = 0.0 if shares is None else overlapping_modularity(parts.train.friends, shares)
    return lambda items: {"modularity": modularity}


def clusters(model: Model, parts: Split, ks: Sequence[int]) -> Scorer:
    assert isinstance(model, CoClusterModel)
    compactness = overlapping_modularity(place_similarity(parts.train, *_YARDSTICK), model.cluster_shares())
    return lambda items: {"compactness": compactness}
