"""Communities by modularity, and the core nodes of each."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.sparse import csr_array, triu
lazy import igraph

from socialrec_core.data.sparse import entry_rows, from_entries, row_sizes
from socialrec_core.errors import ParameterError

ISOLATED = -1
MAX_COMMUNITIES = 1000
# How many surplus communities are merged one by one. Any smaller ones are pooled first.
_MERGES = 200
# Past this many edges, a second round of Leiden takes seconds and adds next to no modularity.
_ONE_ROUND_EDGES = 2_000_000

_igraph_lock = threading.Lock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """igraph has one random generator for the whole process, so its callers take turns."""
    with _igraph_lock:
        igraph.set_random_number_generator(random.Random(int(seed)))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


def to_igraph(adjacency: csr_array) -> tuple[igraph.Graph, list[float]]:
    """A symmetric matrix as an undirected graph and its edges' weights."""
    edges = triu(adjacency, k=1, format="coo")
    graph = igraph.Graph(n=adjacency.shape[0])
    graph.add_edges(zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    return graph, edges.data.tolist()


def find_communities(
    adjacency: csr_array, count: int = 0, seed: int = 0, start: np.ndarray | None = None
) -> np.ndarray:
    """Each node's community by the Leiden method, numbered by falling size; `ISOLATED` without an edge.

    `adjacency` is symmetric. With a `count`, there are exactly that many, or one a node if nodes are fewer:
    the resolution rises until there are enough, and the surplus is merged at the least cost in modularity.
    The search begins from the labels `start`, if given, and so tends to end near them.
    """
    if not 0 <= count <= MAX_COMMUNITIES:
        raise ParameterError(f"communities must be 0 (automatic) to {MAX_COMMUNITIES}, not {count}.")
    labels = np.full(adjacency.shape[0], ISOLATED, np.int32)
    linked = np.flatnonzero(row_sizes(adjacency))
    if not len(linked):
        return labels
    adjacency = adjacency[linked][:, linked]
    found = np.arange(len(linked))
    if count < len(linked):
        if start is not None:
            found = _by_size(np.where(start[linked] == ISOLATED, -1 - found, start[linked]))
        found = _leiden(adjacency, found, count, seed)
    labels[linked] = _by_size(_merge(adjacency, found, count) if count else found)
    return labels


def _leiden(adjacency: csr_array, start: np.ndarray, at_least: int, seed: int) -> np.ndarray:
    graph, weights = to_igraph(adjacency)
    nodes, resolution = adjacency.shape[0], 1.0
    while True:
        with seeded_igraph(seed):
            found = graph.community_leiden(
                "modularity",
                weights,
                resolution=resolution,
                initial_membership=start.tolist(),
                n_iterations=1 if len(weights) > _ONE_ROUND_EDGES else 2,
            )
        labels = _by_size(np.array(found.membership))
        sizes = np.bincount(labels)
        # Tiny communities, such as an isolated pair, do not count toward the number that was asked for.
        sizeable = int(np.count_nonzero(sizes * 10 * at_least >= nodes))
        if sizeable >= at_least or sizes[0] * at_least <= nodes:
            return labels
        resolution *= np.clip(at_least / max(sizeable, 1), 1.3, 4)


def _by_size(labels: np.ndarray) -> np.ndarray:
    _, first, compact, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[compact]


def _merge(adjacency: csr_array, labels: np.ndarray, count: int) -> np.ndarray:
    labels = np.minimum(labels, count + _MERGES)
    between = between_communities(adjacency, labels).toarray() / adjacency.sum()
    gain = between - np.outer(between.sum(axis=1), between.sum(axis=1))
    np.fill_diagonal(gain, -np.inf)
    target = np.arange(len(gain))
    for _ in range(len(gain) - count):
        kept, merged = np.unravel_index(gain.argmax(), gain.shape)
        gain[kept] = gain[:, kept] = gain[kept] + gain[merged]
        gain[merged] = gain[:, merged] = -np.inf
        target[target == merged] = kept
    return target[labels]


def membership_matrix(labels: np.ndarray) -> csr_array:
    """nodes × communities: a one for each node's community. An isolated node's row is empty."""
    members = np.flatnonzero(labels != ISOLATED)
    shape = (len(labels), int(labels.max(initial=ISOLATED)) + 1)
    return from_entries(members, labels[members], np.ones(len(members)), shape)


def between_communities(adjacency: csr_array, labels: np.ndarray) -> csr_array:
    """communities × communities: the total weight of the edges from one to another."""
    members = membership_matrix(labels)
    return (members.T @ (adjacency @ members)).tocsr()


def modularity(adjacency: csr_array, labels: np.ndarray) -> float:
    """The share of edge weight inside communities, less the share that chance would put there."""
    return overlapping_modularity(adjacency, membership_matrix(labels))


def overlapping_modularity(adjacency: csr_array, memberships: np.ndarray | csr_array) -> float:
    """``Q = 1/2m Σ_c Σ_ij (G_ij − k_i k_j / 2m) P_ic P_jc``, P being the row-normalised `memberships`."""
    total = adjacency.sum()
    if not total:
        return 0.0
    sums = memberships.sum(axis=1)
    shares = memberships * (1 / np.where(sums > 0, sums, 1))[:, None]
    inside = ((adjacency @ shares) * shares).sum()
    volumes = shares.T @ adjacency.sum(axis=1)
    return float(inside / total - np.sum((volumes / total) ** 2))


def centrality_ranks(adjacency: csr_array, labels: np.ndarray) -> np.ndarray:
    """Each node's place in its community by its number of edges inside it (IMF's eq. 5), 0 for the most.

    The weight of those edges breaks ties.
    """
    rows = entry_rows(adjacency)
    inside = labels[rows] == labels[adjacency.indices]
    degree = np.bincount(rows[inside], minlength=len(labels))
    weight = np.bincount(rows[inside], adjacency.data[inside], minlength=len(labels))
    order = np.lexsort((-weight, -degree, labels))
    ranks = np.empty(len(labels), np.int32)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def find_cores(labels: np.ndarray, ranks: np.ndarray, count: int = 1, share: float = 0) -> np.ndarray:
    """Which nodes are cores: each community's `count` most central, or its top `share` if that is more."""
    sizes = np.bincount(labels + 1)[labels + 1]
    return (labels != ISOLATED) & (ranks < np.maximum(count, np.round(share * sizes)))
