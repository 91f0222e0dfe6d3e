"""Where to draw nodes: a disc for each community, moving little from the last picture."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial import KDTree

from socialrec_core.data.sparse import pattern, row_sizes
from socialrec_core.graphs.communities import between_communities, seeded_igraph, to_igraph

# The picture's width over its height, to suit a screen.
_ASPECT = 1.6
# Discs are placed on a grid with this many steps each way.
_GRID = 120
# The share of a disc that its nodes cover, and the room kept around a node, in units of the smallest one.
_FILL = 0.5
_MARGIN = 0.45


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Places are complex numbers, x + iy. Discs are numbered from 0, in the order of their labels."""

    nodes: np.ndarray
    """Positions in the dataset, ascending."""
    disc: np.ndarray
    offset: np.ndarray
    """Each node's place in its disc, whose radius counts as one."""
    centres: np.ndarray
    radii: np.ndarray
    colours: np.ndarray
    """Each disc's place in the palette."""

    @property
    def places(self) -> np.ndarray:
        return self.centres[self.disc] + self.radii[self.disc] * self.offset


def node_radii(degree: np.ndarray) -> np.ndarray:
    """From 1 to 3.2; area grows with degree. One hub does not shrink everyone else."""
    top = max(np.quantile(degree, 0.995), 12) if len(degree) else 1
    return np.sqrt(1 + 9 * np.minimum(degree / top, 1))


def arrange(
    adjacency: csr_array,
    labels: np.ndarray,
    nodes: np.ndarray,
    sizes: np.ndarray | None,
    palette: int,
    previous: Arrangement | None = None,
) -> Arrangement:
    """Lay out `nodes`, whose radii are `sizes`; without those, only their communities' discs.

    A community takes the place and colour of the one that most of its members were in before.
    """
    disc = np.unique(labels[nodes], return_inverse=True)[1]
    if previous and np.array_equal(nodes, previous.nodes) and np.array_equal(disc, previous.disc):
        return previous
    adjacency = adjacency[nodes][:, nodes]
    room = np.full(len(nodes), 2.0) if sizes is None else sizes + _MARGIN
    radii = np.sqrt(np.bincount(disc, room**2) / _FILL) + 1
    was = np.full(len(nodes), -1) if previous is None else pd.Index(previous.nodes).get_indexer(nodes)
    known = was >= 0
    origin, stayed, offset = (
        np.full(len(radii), -1),
        np.zeros(len(nodes), bool),
        np.zeros(len(nodes), complex),
    )
    colours = np.arange(len(radii)) % palette
    if previous is None or not known.any():
        wanted = _force_layout(between_communities(adjacency, disc)) * radii.max()
    else:
        shared = np.zeros((len(radii), len(previous.radii)))
        np.add.at(shared, (disc[known], previous.disc[was[known]]), 1)
        origin = best_match(shared)
        stayed = known & (previous.disc[was] == origin[disc])
        offset[stayed] = previous.offset[was[stayed]]
        colours = inherit_colours(shared @ np.eye(palette)[previous.colours % palette])
        # The whole picture is rescaled to fit the screen, so places are kept relative to its size.
        growth = np.linalg.norm(radii) / np.linalg.norm(previous.radii)
        wanted = previous.centres[np.where(origin >= 0, origin, shared.argmax(axis=1))] * growth * 0.97
    centres = _pack(wanted, radii)
    if sizes is not None:
        offset = _spread(_fill_discs(adjacency, disc, offset, stayed), disc, radii, room)
    return Arrangement(nodes, disc, offset, centres, radii, colours)


def best_match(shared: np.ndarray) -> np.ndarray:
    """For each row a different column, so that they share the most in all; -1 if it shares nothing."""
    rows, columns = linear_sum_assignment(shared, maximize=True)
    match = np.full(len(shared), -1)
    match[rows] = np.where(shared[rows, columns] > 0, columns, -1)
    return match


def inherit_colours(members: np.ndarray) -> np.ndarray:
    """Each disc's colour, from how many of its `members` had each before. The first discs all differ."""
    count, palette = members.shape
    colours = np.where(members.any(axis=1), members.argmax(axis=1), np.arange(count) % palette)
    colours[:palette] = best_match(members[:palette] + 1 / (2 + np.arange(palette)))
    return colours


def _force_layout(adjacency: csr_array) -> np.ndarray:
    """Fruchterman and Reingold's layout, evened out over the unit disc."""
    graph, _ = to_igraph(adjacency)
    with seeded_igraph(0):
        points = np.array(graph.layout_fruchterman_reingold(niter=120).coords) @ [1, 1j]
    points -= np.median(points.real) + 1j * np.median(points.imag)
    ranks = np.argsort(np.argsort(np.abs(points)))
    distance = np.sqrt((ranks + 0.5) / len(points)) if len(points) > 8 else 0.6 * (len(points) > 1)
    return 0.92 * distance * np.exp(1j * np.angle(points))


def _pack(wanted: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Put each disc, largest first, on the free spot nearest to where it is wanted."""
    gap = 0.05 * np.linalg.norm(radii)
    # Each disc keeps its own share of the gap, so that many specks do not crowd out the large ones.
    radii = radii + np.minimum(gap, 0.35 * radii)
    steps = np.linspace(-1, 1, _GRID + 1) * 2.2 * np.linalg.norm(radii)
    spots = (steps[:, None] * 1.3 + 1j * steps).ravel()
    clearance = np.full(len(spots), np.inf)
    centres = np.zeros(len(radii), complex)
    low, high = np.zeros(2), np.zeros(2)
    points = np.column_stack([spots.real / _ASPECT, spots.imag])
    for disc in np.argsort(-radii, kind="stable"):
        free = np.flatnonzero(clearance >= min(radii[disc], clearance.max()))
        reach = radii[disc] / np.array([_ASPECT, 1])
        aim = [wanted[disc].real / _ASPECT, wanted[disc].imag]
        # Growing the picture shrinks everything on screen, so it costs more than moving.
        frame = (np.maximum(high, points[free] + reach) - np.minimum(low, points[free] - reach)).max(axis=1)
        best = free[np.argmin(np.hypot(*(points[free] - aim).T) + 2.5 * frame)]
        centres[disc] = spots[best]
        low, high = np.minimum(low, points[best] - reach), np.maximum(high, points[best] + reach)
        clearance = np.minimum(clearance, np.abs(spots - spots[best]) - radii[disc])
    middle = (low + high) / 2
    return centres - (middle[0] * _ASPECT + 1j * middle[1])


def _fill_discs(adjacency: csr_array, disc: np.ndarray, offset: np.ndarray, stayed: np.ndarray) -> np.ndarray:
    """Newcomers settle by their neighbours. A disc of mostly newcomers is laid out afresh."""
    offset, rng = offset.copy(), np.random.default_rng(0)
    for members in pd.Series(disc).groupby(disc).indices.values():
        settled = stayed[members]
        if settled.all():
            continue
        inside = pattern(adjacency[members][:, members])
        if settled.mean() < 0.4 or len(members) < 30:
            fresh = _force_layout(inside)
            offset[members] = fresh * np.exp(1j * np.angle(np.vdot(fresh, offset[members])))
        else:
            pull = inside @ offset[members] / np.maximum(row_sizes(inside), 1)
            scatter = np.sqrt(rng.random(len(members))) * np.exp(2j * np.pi * rng.random(len(members)))
            offset[members[~settled]] = (pull + 0.85 * (1 - np.abs(pull)) * scatter)[~settled]
    return offset


def _spread(offset: np.ndarray, disc: np.ndarray, radii: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Push overlapping nodes apart, within their discs."""
    # The discs are laid far apart on a line, so that one tree finds the overlaps within all of them.
    home, limit = disc * 4 * radii.max(), radii[disc] - room
    places = offset * radii[disc] + 1e-3 * np.exp(1j * np.arange(len(disc)))
    for step in range(40):
        if step % 8 == 0:
            tree = KDTree(np.column_stack([places.real + home, places.imag]))
            first, second = tree.query_pairs(2.2 * room.max(), output_type="ndarray").T
        apart = places[first] - places[second]
        push = apart * np.maximum((room[first] + room[second]) / (np.abs(apart) + 1e-9) - 1, 0) * 0.45
        np.add.at(places, first, push)
        np.subtract.at(places, second, push)
        places *= np.minimum(1, limit / (np.abs(places) + 1e-9))
    return places / radii[disc]
