"""What a trained model's user communities and item clusters hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.describe import foremost, typical

# A user straddles communities when the second holds at least this much of what the first does.
STRADDLING = 0.5
# A community's favourite clusters are the fewest that hold this share of its visits.
FAVOURITE_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Blocks:
    """The interaction matrix, sorted by group and coarsened."""

    filled: np.ndarray
    """The share of each tile's cells that hold an interaction."""
    users: np.ndarray
    items: np.ndarray
    """The group of each row, and of each column, in the sorted matrix."""


def main_groups(shares: np.ndarray) -> np.ndarray:
    """Each row's largest share; `ISOLATED` where the model tells no group from another."""
    undecided = (np.ptp(shares, axis=1) < 1e-6) & (shares.shape[1] > 1)
    return np.where(undecided, ISOLATED, shares.argmax(axis=1))


def straddlers(shares: np.ndarray) -> np.ndarray:
    """Which users belong to a second community nearly as much as to their first."""
    if shares.shape[1] < 2:
        return np.zeros(len(shares), bool)
    second, first = np.partition(shares, -2, axis=1)[:, -2:].T
    return (second >= STRADDLING * first) & (main_groups(shares) != ISOLATED)


def visit_shares(flows: np.ndarray) -> np.ndarray:
    """communities × clusters: how each community's visits divide."""
    totals = flows.sum(axis=1, keepdims=True)
    return flows / np.where(totals > 0, totals, 1)


def favourite_clusters(flows: np.ndarray, community: int) -> np.ndarray:
    """The most visited first."""
    shares = visit_shares(flows)[community]
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    return order[: np.searchsorted(np.cumsum(shares[order]), FAVOURITE_SHARE) + 1]


def describe_communities(data: Dataset, shares: np.ndarray) -> pd.DataFrame:
    """A row for each community that is somebody's main one, indexed by its number."""
    labels = main_groups(shares)
    table = pd.DataFrame(
        {
            "Users": np.bincount(labels + 1)[1:],
            "Straddling": np.bincount(labels + 1, straddlers(shares))[1:].astype(int),
            "Best connected": foremost(labels, row_sizes(data.friends), data.users.names),
            "Typical items": typical(labels, data.liked, data.items.names),
        }
    )
    return table[table["Users"] > 0]


def describe_clusters(data: Dataset, labels: np.ndarray) -> pd.DataFrame:
    """A row for each cluster that is some item's main one, indexed by its number."""
    visitors = column_sizes(data.matrix)
    table = pd.DataFrame(
        {
            "Size": np.bincount(labels + 1)[1:],
            "Interactions": np.bincount(labels + 1, visitors)[1:].astype(int),
        }
    )
    if data.has("tags"):
        table["Top categories"] = typical(labels, data.tags, pd.Index(data.tag_names))
    table["Most popular"] = foremost(labels, visitors, data.items.names)
    return table[table["Size"] > 0]


def cluster_order(flows: np.ndarray) -> np.ndarray:
    """Clusters by the community that favours them most, which puts the blocks on a diagonal."""
    return np.argsort(visit_shares(flows).argmax(axis=0), kind="stable")


def blocks(data: Dataset, users: np.ndarray, items: np.ndarray, order: np.ndarray, tiles: int = 90) -> Blocks:
    """Sort users by community, and items by their cluster's place in `order`. The ungrouped come last."""
    keys = (
        np.where(users == ISOLATED, users.max() + 1, users),
        np.append(np.argsort(order), len(order))[items],
    )
    user_order, item_order = (np.argsort(key, kind="stable") for key in keys)
    rows, columns = (
        np.argsort(each) * min(tiles, len(each)) // len(each) for each in (user_order, item_order)
    )
    area = np.outer(np.bincount(rows), np.bincount(columns))
    cells = rows[entry_rows(data.matrix)] * area.shape[1] + columns[data.matrix.indices]
    counts = np.bincount(cells, minlength=area.size).reshape(area.shape)
    return Blocks(counts / area, users[user_order], items[item_order])
