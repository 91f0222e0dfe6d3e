"""IMF's steps 1 to 5: from the two networks and their cores to the starting factors U* and V*."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.sparse import (
    entry_rows,
    normalise_rows,
    row_sizes,
    select_entries,
    transpose,
    with_values,
)
from socialrec_core.graphs.communities import ISOLATED, membership_matrix
from socialrec_core.graphs.networks import Network, network
from socialrec_core.graphs.similarity import pair_similarity, ranks_in_rows
from socialrec_core.models.imf.params import SIDES, IMFParams
from socialrec_core.models.parts.factorisation import ridge_of
from socialrec_core.models.parts.rating import ratings_of
from socialrec_core.models.parts.votes import residuals_of, with_turnout
from socialrec_core.solvers.als import OTHER, Targets, als, solve_side
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.penalties import Ridge

_CORE_SWEEPS = 6
# Filling reads at most this many ratings, or as many as the data has, so that it stays linear.
_FILL_READS = 200_000
# Filled ratings are averages, so they are less noisy and need less ridge.
_CORE_RIDGE = 0.5
# The cores that a node has no edge to count together as one edge of this weight.
_FAINT_EDGE = 0.05


def filled_rows(ratings: csr_array, net: Network) -> csr_array:
    """The cores' rows of `ratings`, with gaps filled by eq. 2 from their neighbours in the same community."""
    cores = np.flatnonzero(net.core)
    edges = net.adjacency[cores]
    edges = select_entries(edges, net.community[cores][entry_rows(edges)] == net.community[edges.indices])
    ranks = ranks_in_rows(edges)
    reads = np.cumsum(np.bincount(ranks, row_sizes(ratings)[edges.indices]))
    donors = select_entries(edges, ranks < np.searchsorted(reads, max(_FILL_READS, ratings.nnz), "right"))
    both = with_turnout(ratings)
    # A core's own rating outweighs all its neighbours' beyond float precision.
    sums = donors @ both + both[cores] * 2.0**80
    sums.sort_indices()
    return with_values(sums, sums.data.real / sums.data.imag)


@cached
def _filled(data: Dataset, side: Side, settings: tuple[tuple[str, Any], ...], residual: bool) -> csr_array:
    ratings = residuals_of(data) if residual else data.grades
    return filled_rows(
        ratings if side == "users" else transpose(ratings), network(data, side, **dict(settings))
    )


def _factorise_cores(
    filled: csr_array, side: Side, core: np.ndarray, start: Blocks, ridge: Ridge
) -> np.ndarray:
    """The cores' vectors from ALS on their filled rows alone."""

    def of_cores(blocks: Blocks, scale: float = 1) -> Blocks:
        return {"users": scale * blocks[side][core], "items": scale * blocks[OTHER[side]]}

    sweeps = als(
        Targets.of(filled), of_cores(start), Ridge(of_cores(ridge.weights, _CORE_RIDGE)), biased=False
    )
    return next(islice(sweeps, _CORE_SWEEPS, None))["users"]


def _lengthened(
    data: Dataset, net: Network, vectors: np.ndarray, reading: str
) -> tuple[np.ndarray, np.ndarray]:
    """Eqs. 6 to 9, which change only the length of the leading core's vector.

    The paper's worked example of eq. 7 shortens a vector, which takes the printed formula without its
    ``P +``. A node with no neighbour to count keeps the P of eq. 6.
    """
    members = np.flatnonzero(net.community != ISOLATED)
    leaders = net.leaders[net.community[members]]
    from_cores = np.zeros_like(vectors)
    from_cores[members] = vectors[leaders] * (1 + pair_similarity(data, net.side, members, leaders))[:, None]
    edges = net.adjacency
    if reading != "all":
        edges = select_entries(edges, net.community[entry_rows(edges)] != net.community[edges.indices])
    counts = row_sizes(edges)
    mean_similarity = edges.sum(axis=1) / np.maximum(counts, 1)
    stretch = np.where(counts > 0, mean_similarity + (reading != "example"), 1)
    return from_cores, from_cores * stretch[:, None]


def _mixed(net: Network, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The similarity-weighted mean of the community's cores, and then of the neighbours' such means."""
    edges, members = net.adjacency, membership_matrix(net.community)
    own_cores = net.core[edges.indices] & (net.community[entry_rows(edges)] == net.community[edges.indices])
    to_cores = select_entries(edges, own_cores)
    core_means = members @ (members.T @ vectors / (members.T @ net.core)[:, None])
    from_cores = (to_cores @ vectors + _FAINT_EDGE * core_means) / (to_cores.sum(axis=1) + _FAINT_EDGE)[
        :, None
    ]
    from_cores[net.core] = vectors[net.core]
    return from_cores, normalise_rows(edges) @ from_cores


def _spread(
    data: Dataset, net: Network, cores: np.ndarray, params: IMFParams, fallback: np.ndarray
) -> np.ndarray:
    """Every node's vector from its community's `cores` and its neighbours, weighed by ω."""
    vectors = np.zeros(fallback.shape)
    vectors[net.core] = cores
    from_cores, from_neighbours = (
        _mixed(net, vectors) if params.mix_neighbours else _lengthened(data, net, vectors, params.equation_7)
    )
    vectors = params.omega * from_cores + (1 - params.omega) * from_neighbours
    vectors[net.core] = cores
    isolated = net.community == ISOLATED
    vectors[isolated] = cores.mean(axis=0) if params.place_isolated and len(cores) else fallback[isolated]
    return vectors


@dataclass(frozen=True, eq=False)
class SideStart:
    """What steps 1 to 5 give for the users, or for the items."""

    network: Network
    filled: csr_array
    """cores × the other side: ratings, or what the biases leave of them, with gaps filled."""
    cores: np.ndarray
    """cores × k: the paper's H or B."""
    vectors: np.ndarray
    """nodes × k: U* or V*."""


def community_start(data: Dataset, params: IMFParams, random: Blocks) -> dict[Side, SideStart]:
    """Steps 1 to 5. `random` is the start that plain factorisation would take."""
    ridge, unit = ridge_of(data, params), ratings_of(data, params).unit
    found: dict[Side, SideStart] = {}
    for side in SIDES:
        settings = params.network_settings(side)
        net = network(data, side, **settings)
        filled = _filled(data, side, tuple(settings.items()), params.biases)
        targets = with_values(filled, filled.data / unit)
        if side == "items" and params.shared_space:
            users = np.pad(found["users"].vectors, ((0, 0), (0, 1)))
            cores = solve_side(targets, users, False, ridge.weights[side][net.core])[:, :-1]
        else:
            cores = _factorise_cores(targets, side, net.core, random, ridge)[:, :-1]
        found[side] = SideStart(net, filled, cores, _spread(data, net, cores, params, random[side][:, :-1]))
    return found
