"""The user and item networks of IMF's steps 1 to 3: edges, communities, cores.

Each step is cached on the settings it reads, so a slider redoes only the steps after its own.
"""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu
lazy import networkx

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import PART_NAMES, Dataset, Side
from socialrec_core.data.ids import Ids
from socialrec_core.data.sparse import entry_rows, pattern, row_sizes, select_entries, transpose, with_values
from socialrec_core.display import card, progress
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.graphs.communities import (
    ISOLATED,
    MAX_COMMUNITIES,
    centrality_ranks,
    find_communities,
    find_cores,
    modularity,
)
from socialrec_core.graphs.similarity import (
    nearest,
    pair_similarity,
    ranks_in_rows,
    strongest,
    tag_neighbours,
)
from socialrec_core.graphs.social import trust_weights

Source = Literal["all", "links", "tags"]

THRESHOLD = 0.15
NEIGHBOURS = 10
_COMMUNITIES_LISTED = 8
# The least weight of a trust edge: two friends may have rated nothing in common.
TRUST_FLOOR = 0.1
# Minimum overlap and shrinkage. Cosine already discounts a small overlap; Pearson over two cells is ±1.
EVIDENCE = {"ratings": (3, 10), "counts": (2, 2)}


@dataclass(frozen=True, eq=False)
class Edges:
    adjacency: csr_array
    """Symmetric, with positive weights and no loops."""
    declared: csr_array
    """The edges that come from links or tags, not from ratings. A trust link keeps its direction."""
    label: str
    """What those are called: trust, friend or tag."""


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Every user or item of a dataset as a node. Arrays are in the dataset's order."""

    ids: Ids
    side: Side
    source: Source
    graph: Edges
    community: np.ndarray
    """Numbered from 0 by falling size; -1 for a node with no edge."""
    rank: np.ndarray
    """A node's place in its community by edges inside it, 0 for the leading core."""
    core: np.ndarray
    modularity: float

    def __repr__(self) -> str:
        return (
            f"Network({len(self.ids)} {self.side}, {self.adjacency.nnz // 2} edges, "
            f"{len(self.sizes)} communities, modularity {self.modularity:.3f})"
        )

    def _repr_html_(self) -> str:
        figures = {
            self.side.title(): len(self.ids),
            "Edges": self.adjacency.nnz // 2,
            "Communities": len(self.sizes),
            "Modularity": f"{self.modularity:.3f}",
            "Without edges": int((self.degree == 0).sum()),
        }
        leaders = self.leaders[:_COMMUNITIES_LISTED]
        numbers = self.community[leaders]
        largest = pd.DataFrame(
            {"community": numbers, self.side: self.sizes[numbers], "leading core": self.ids.names[leaders]}
        )
        return card(f"Network of {self.side}", figures, ["sr.charts(network) draws it."], largest)

    @property
    def adjacency(self) -> csr_array:
        return self.graph.adjacency

    @property
    def directed(self) -> bool:
        return self.source == "links" and self.graph.label == "trust"

    @property
    def degree(self) -> np.ndarray:
        return row_sizes(self.adjacency)

    @property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each community."""
        return np.bincount(self.community + 1)[1:]

    @property
    def leaders(self) -> np.ndarray:
        """The position of each community's most central node."""
        leaders = np.flatnonzero(self.core & (self.rank == 0))
        return leaders[np.argsort(self.community[leaders])]

    @property
    def nodes(self) -> pd.DataFrame:
        """A row a node: id, community, core, degree."""
        columns = {"community": self.community, "core": self.core, "degree": self.degree}
        return pd.DataFrame({"id": self.ids.labels, **columns})

    @property
    def edges(self) -> pd.DataFrame:
        """A row an edge: source, target, weight, kind."""
        sources, targets, weights, declared = self.edges_among(np.arange(len(self.ids)))
        kinds = pd.Index(["similarity", self.graph.label])[declared.astype(int)]
        labels = self.ids.labels
        return pd.DataFrame(
            {"source": labels[sources], "target": labels[targets], "weight": weights, "kind": kinds}
        )

    def edges_among(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Both ends, as places in `nodes`, then each edge's weight and whether it is declared."""
        declared = self.graph.declared[nodes][:, nodes]
        edges = declared.tocoo() if self.directed else triu(self.adjacency[nodes][:, nodes], format="coo")
        if not edges.nnz:
            return edges.row, edges.col, edges.data, np.zeros(0, bool)
        return edges.row, edges.col, edges.data, (declared + declared.T)[edges.row, edges.col] > 0

    def to_networkx(self) -> networkx.Graph:
        """Nodes keyed by id, edges with `weight` and `kind`. The trust network is a DiGraph."""
        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        nodes = self.nodes.assign(name=self.ids.names).set_index("id")
        graph.add_nodes_from(nodes.to_dict("index").items())
        edges = zip(*(column.tolist() for _, column in self.edges.items()), strict=True)
        graph.add_edges_from((a, b, {"weight": weight, "kind": kind}) for a, b, weight, kind in edges)
        return graph


def network(
    data: Dataset,
    side: Side = "users",
    *,
    threshold: float = THRESHOLD,
    neighbours: int = NEIGHBOURS,
    communities: int = 0,
    cores: int = 1,
    core_share: float = 0,
    source: Source = "all",
    seed: int = 0,
) -> Network:
    """The network of a dataset's users or items, with its communities and their cores.

    This is steps 1 to 3 of IMF. Each node is joined to the nodes that are most similar to it. Similarity
    is Pearson's correlation over shared ratings, or the cosine for counts. Users are also joined by their
    trust or friend links, and items by similar tags. The Leiden method then finds *communities*: groups
    with more edge weight inside than chance would give, as measured by modularity. The *cores* of a
    community are its members with the most edges inside it.

    Parameters
    ----------
    data : Dataset
        From `load`.
    side : "users" or "items"
        What the nodes are.
    threshold : float, from -1 to 1
        The least similarity that makes an edge.
    neighbours : int, from 0 to 1000
        The most edges that a node chooses. A node can have more, because others choose it too.
    communities : int
        How many communities to find. With 0, modularity decides.
    cores, core_share : int, float
        A community has `cores` cores, or `core_share` of its nodes if that is more.
    source : "all", "links" or "tags"
        "links" gives the users' trust network alone, and "tags" the items' tag network.
    seed : int
        Seeds the search for communities.

    Returns
    -------
    Network
        ``nodes`` is a table of id, community, core and degree, and ``edges`` one of source, target, weight
        and kind. A node without edges has community -1. ``to_networkx()`` gives a networkx graph.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> net = sr.network(sr.load("films"), "users", communities=6)
    >>> len(net.sizes), list(net.nodes)
    (6, ['id', 'community', 'core', 'degree'])

    References
    ----------
    Jia, Liu and Chen, Computer Engineering 47(9), 2021. Traag, Waltman and van Eck, "From Louvain to
    Leiden", Scientific Reports 9, 2019.
    """
    _check_source(data, side, source)
    _check_range("threshold", threshold, Real, -1, 1)
    _check_range("core_share", core_share, Real, 0, 1)
    _check_range("neighbours", neighbours, Integral, 0, 1000)
    _check_range("communities", communities, Integral, 0, MAX_COMMUNITIES)
    _check_range("cores", cores, Integral, 1, np.inf)
    if source == "links":
        threshold, neighbours = 0, 0
    with progress(f"Finding similar {side}") as report:
        graph = _edges(data, side, source, threshold, neighbours)
        report(0.5, "Finding communities")
        labels, ranks, quality = _partition(data, side, source, threshold, neighbours, communities, seed)
    core = find_cores(labels, ranks, cores, core_share)
    return Network(data.ids(side), side, source, graph, labels, ranks, core, quality)


def link_network(data: Dataset, labels: np.ndarray) -> Network:
    """The trust or friend network, with communities that a model found and numbered."""
    graph = _edges(data, "users", "links", 0, 0)
    labels = np.where(row_sizes(graph.adjacency) > 0, labels, ISOLATED)
    ranks, quality = centrality_ranks(graph.adjacency, labels), modularity(graph.adjacency, labels)
    return Network(data.users, "users", "links", graph, labels, ranks, find_cores(labels, ranks), quality)


def _check_source(data: Dataset, side: Side, source: Source) -> None:
    if side not in ("users", "items"):
        raise ParameterError(f"A network is of 'users' or 'items', not {side!r}.")
    own = "links" if side == "users" else "tags"
    if source not in ("all", own):
        raise ParameterError(f"The source of a network of {side} is 'all' or {own!r}, not {source!r}.")
    if source != "all" and not data.has(source):
        raise DataError(f"This network needs {PART_NAMES[source]}, and the dataset has none.")


def _check_range(name: str, value: float, kind: type, low: float, high: float) -> None:
    if not isinstance(value, kind) or not low <= value <= high:
        number = "a whole number" if kind is Integral else "a number"
        raise ParameterError(f"{name} must be {number} from {low} to {high}, not {value!r}.")


@cached
def _partition(
    data: Dataset, side: Side, source: Source, threshold: float, neighbours: int, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray, float]:
    adjacency = _edges(data, side, source, threshold, neighbours).adjacency
    start = None
    if source != "links" and (threshold, neighbours) != (THRESHOLD, NEIGHBOURS):
        # From scratch, a few edges more or less would lead to quite another partition of the same quality.
        start = _partition(data, side, source, THRESHOLD, NEIGHBOURS, 0, seed)[0]
    labels = find_communities(adjacency, count, seed, start)
    return labels, centrality_ranks(adjacency, labels), modularity(adjacency, labels)


@cached
def _edges(data: Dataset, side: Side, source: Source, threshold: float, neighbours: int) -> Edges:
    label = "tag" if side == "items" else "trust" if data.directed else "friend"
    if source == "links":
        return Edges(_symmetric(trust_weights(data)), trust_weights(data), label)
    if source == "tags":
        tagged = _symmetric(_at_least(tag_neighbours(data, neighbours), threshold))
        return Edges(tagged, tagged, label)
    min_overlap, shrinkage = EVIDENCE[data.kind]
    alike = _at_least(
        nearest(data, side, neighbours, min_overlap=min_overlap, shrinkage=shrinkage), threshold
    )
    if side == "users":
        declared = _link_edges(data)
    else:
        alike, declared = _take_turns(
            alike, _at_least(tag_neighbours(data, neighbours), threshold), neighbours
        )
    return Edges(_symmetric(alike.maximum(declared)), declared, label)


@cached
def _link_edges(data: Dataset) -> csr_array:
    """Links weighted by the similarity of their ends."""
    links = data.links
    if not links.nnz:
        return links
    min_overlap, shrinkage = EVIDENCE[data.kind]
    ends = entry_rows(links), links.indices
    similarity = pair_similarity(data, "users", *ends, min_overlap=min_overlap, shrinkage=shrinkage)
    return with_values(links, np.maximum(similarity, TRUST_FLOOR))


def _take_turns(first: csr_array, second: csr_array, k: int) -> tuple[csr_array, csr_array]:
    """Cut two lists of neighbours to `k` a row in all. Their scales differ, so they alternate by rank."""
    if not second.nnz:
        return first, second
    turns = [with_values(part, 1 / (ranks_in_rows(part) + lag)) for part, lag in ((first, 1), (second, 1.5))]
    chosen = pattern(strongest(turns[0].maximum(turns[1]), k))
    return first * chosen, second * chosen


def _at_least(matrix: csr_array, threshold: float) -> csr_array:
    return select_entries(matrix, matrix.data >= threshold)


def _symmetric(matrix: csr_array) -> csr_array:
    return matrix.maximum(transpose(matrix))
