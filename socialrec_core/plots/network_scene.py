"""A network as a scene: plain lists of what to draw where, for the dashboard's canvas and for pyvis."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import triu

from socialrec_core.graphs.communities import ISOLATED, between_communities
from socialrec_core.graphs.layout import Arrangement, arrange, node_radii
from socialrec_core.graphs.networks import Network
from socialrec_core.plots.style import GREY, PALETTE, colour

MOST_NODES = 2500
MOST_EDGES = 12_000
MOST_BUBBLES = 40
MOST_NEIGHBOURS = 5000
"""Of the selected node. They are drawn on top of the other limits."""

EDGE_KINDS = ("similar", "declared")
"""The legend's names for the edges, by whether they are declared."""

_EDGE_NAMES = {"trust": "Trust", "friend": "Friendship", "tag": "Shared tags"}


@dataclass(frozen=True, eq=False)
class Scene:
    content: dict[str, Any]
    """Ready for JSON. `nodes` and `edges` hold a list for each attribute; a node's key is its position."""
    arrangement: Arrangement
    """Pass it to the next scene, and little will move."""
    colours: dict[int, str]
    """Of each community that is drawn."""
    omitted: str
    """What is not drawn, in words."""


@dataclass(frozen=True, eq=False)
class Marks:
    """The nodes drawn as diamonds."""

    nodes: np.ndarray
    meaning: str
    named: bool = False


def community_name(number: int) -> str:
    """Numbered as in Python and in exports."""
    return "No community" if number == ISOLATED else f"Community {number}"


def is_large(net: Network) -> bool:
    return net.sizes.sum() > MOST_NODES


def _nodes_to_draw(net: Network, among: np.ndarray, selected: int | None, limit: int) -> np.ndarray:
    """Up to `limit` of the mask `among`, cores first and then by degree, and the selected node's circle."""
    priority = net.degree / (net.degree.max() + 1) + 2 * net.core
    candidates = np.flatnonzero(among)
    best = np.sort(candidates[np.argsort(-priority[candidates], kind="stable")[:limit]])
    if selected is None or not net.degree[selected]:
        return best
    edges = net.adjacency[[selected]]
    return np.union1d(best, [selected, *edges.indices[np.argsort(-edges.data)[:MOST_NEIGHBOURS]]])


def node_scene(
    net: Network,
    among: np.ndarray,
    previous: Arrangement | None = None,
    *,
    selected: int | None = None,
    limit: int = MOST_NODES,
    marks: Marks | None = None,
    palette: dict[int, str] | None = None,
) -> Scene:
    """The nodes of the mask `among`, at least one. Colours follow `previous`, unless `palette` fixes them.

    The `selected` node's neighbours and edges are always drawn, whichever community they lead to.
    """
    nodes = _nodes_to_draw(net, among, selected, limit)
    marks = marks or Marks(net.core, "Core", named=True)
    degree, community, marked = net.degree[nodes], net.community[nodes], marks.nodes[nodes]
    radii = node_radii(degree)
    layout = arrange(net.adjacency, net.community, nodes, radii, len(PALETTE), previous)
    numbers = np.unique(community).tolist()
    colours = dict(zip(numbers, map(colour, layout.colours), strict=True))
    if palette:
        colours = {number: palette.get(number, GREY) for number in numbers}
    source, target, weight, declared = net.edges_among(nodes)
    kept = _edges_to_draw(weight, declared, min(MOST_EDGES, 2000 + 7 * len(nodes)))
    own = np.flatnonzero((nodes[source] == selected) | (nodes[target] == selected))
    kept = np.concatenate([kept, np.setdiff1d(own, kept)])
    notes = [
        f"{community_name(number)}\nDegree {count:,}" + f"\n{marks.meaning}" * mark
        for number, count, mark in zip(community.tolist(), degree.tolist(), marked.tolist(), strict=True)
    ]
    legend = {"node": f"{net.side[:-1].title()}: colour is community, size is degree", "mark": marks.meaning}
    if not declared[kept].all():
        legend["similar"] = "Similarity"
    if declared.any():
        legend["declared"] = _EDGE_NAMES[net.graph.label] + ", toward the trusted" * net.directed
    content = {
        "map": False,
        "directed": net.directed,
        "nameMarked": marks.named,
        "summary": f"A network of {len(nodes):,} {net.side} in {len(numbers):,} communities",
        "legend": legend,
        "nodes": _nodes(nodes, layout.places, radii, layout.disc, [colours[each] for each in community])
        | {"name": net.ids.names[nodes].tolist(), "note": notes, "marked": marked.astype(int).tolist()},
        "edges": _edges(source[kept], target[kept], weight[kept], declared[kept]),
        "discs": [
            {"x": at.real, "y": at.imag, "radius": radius, "colour": colours[n], "label": community_name(n)}
            for n, at, radius in zip(numbers, layout.centres.tolist(), layout.radii.tolist(), strict=True)
        ],
    }
    omitted = {
        f"{net.side} of lower degree": among.sum() - among[nodes].sum(),
        "weaker edges": len(weight) - len(kept),
    }
    return _scene(content, layout, colours, omitted)


def community_map(net: Network, captions: list[str], previous: Arrangement | None = None) -> Scene:
    """The largest communities as bubbles, each keyed by its number, joined by the weight between them."""
    count = min(len(net.sizes), MOST_BUBBLES)
    members = np.flatnonzero((net.community != ISOLATED) & (net.community < count))
    layout = arrange(net.adjacency, net.community, members, None, len(PALETTE), previous)
    colours = dict(enumerate(map(colour, layout.colours)))
    ties = triu(between_communities(net.adjacency, net.community)[:count, :count], k=1, format="coo")
    kept = np.argsort(ties.data)[-3 * count :]
    numbers = np.arange(count)
    words = {
        "name": [community_name(number) for number in range(count)],
        "note": [
            f"{size:,} {net.side}\n{text}" for size, text in zip(net.sizes[:count], captions, strict=False)
        ],
        "marked": [0] * count,
    }
    content = {
        "map": True,
        "summary": f"A map of {count} communities",
        "legend": {"node": "Community: area is size; click to open", "declared": "Edge weight between two"},
        "nodes": _nodes(numbers, layout.centres, 0.85 * layout.radii, numbers, list(colours.values()))
        | words,
        "edges": _edges(ties.row[kept], ties.col[kept], ties.data[kept], np.ones(len(kept), bool)),
        "discs": [],
    }
    smaller = f"smaller communities with {net.sizes[count:].sum():,} {net.side} in all"
    return _scene(
        content, layout, colours, {smaller: len(net.sizes) - count, "weaker ties": ties.nnz - len(kept)}
    )


def _edges_to_draw(weight: np.ndarray, declared: np.ndarray, limit: int) -> np.ndarray:
    """The same share of each kind, the strongest. Declared edges come last, so that they lie on top."""
    share = min(1, limit / max(len(weight), 1))
    kinds = np.split(np.lexsort((weight, declared)), [np.count_nonzero(~declared)])
    return np.concatenate([kind[round(len(kind) * (1 - share)) :] for kind in kinds])


def _nodes(
    keys: np.ndarray, places: np.ndarray, radii: np.ndarray, disc: np.ndarray, colours: list[str]
) -> dict[str, list]:
    columns = {"key": keys, "x": places.real, "y": places.imag, "radius": radii, "disc": disc}
    return {name: column.round(2).tolist() for name, column in columns.items()} | {"colour": colours}


def _edges(
    source: np.ndarray, target: np.ndarray, weight: np.ndarray, declared: np.ndarray
) -> dict[str, list]:
    relative = (weight / weight.max(initial=1e-300)).round(2)
    columns = {"source": source, "target": target, "weight": relative, "declared": declared.astype(int)}
    return {name: column.tolist() for name, column in columns.items()}


def _scene(
    content: dict[str, Any], layout: Arrangement, colours: dict[int, str], omitted: dict[str, int]
) -> Scene:
    corner = layout.radii * (1 + 1j)
    low, high = layout.centres - corner, layout.centres + corner
    content["bounds"] = [
        float(edge) for edge in (min(low.real), min(low.imag), max(high.real), max(high.imag))
    ]
    content["digest"] = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
    return Scene(content, layout, colours, ", ".join(f"{n:,} {what}" for what, n in omitted.items() if n))
