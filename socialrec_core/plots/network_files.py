"""A network as files for other tools."""

import re
from collections.abc import Collection
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
lazy from pyvis.network import Network as Drawing

from socialrec_core.graphs.networks import Network
from socialrec_core.plots.network_scene import EDGE_KINDS, Scene

# pyvis's own template asks a CDN for Bootstrap, and reads every tooltip as HTML once one contains "href".
_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Network</title>
<style>{% include 'lib/vis-9.1.2/vis-network.css' %}
body { margin: 0; height: 100vh; display: grid; grid-template-rows: auto minmax(0, 1fr); }
p { margin: 0.6em 1em; font-family: sans-serif; }</style>
<script>{% include 'lib/vis-9.1.2/vis-network.min.js' %}</script>
<p>{{ heading|e }}</p>
<div id="drawing"></div>
<script>
const graph = {nodes: {{ nodes|tojson }}, edges: {{ edges|tojson }}};
window.network = new vis.Network(document.getElementById("drawing"), graph, {{ options|safe }});
</script>
</html>"""

_GRAPHML = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="name" attr.type="string"/>
<key id="c" for="node" attr.name="community" attr.type="long"/>
<key id="o" for="node" attr.name="core" attr.type="boolean"/>
<key id="d" for="node" attr.name="degree" attr.type="long"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>
<key id="k" for="edge" attr.name="kind" attr.type="string"/>
<graph edgedefault="{direction}">
{elements}</graph>
</graphml>
"""

_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "edges": {"smooth": False},
    "nodes": {"scaling": {"label": {"maxVisible": 1000}}},
    "interaction": {"hover": True, "hideEdgesOnDrag": True},
}
_PIXELS = 8
# pyvis hides text that its zoom has made too small, so the names of communities are sized for the whole view.
_LINES_IN_VIEW = 50
# “Community 10”, in font sizes.
_WIDEST_NAME = 6.5
_INK = "#16202C"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_html(scene: Scene, title: str, hidden: Collection[str] = (), selected: int | None = None) -> bytes:
    """The scene as one pyvis page that needs no network.

    `hidden` names the kinds of edge that are switched off, "similar" or "declared". As on screen, the edges
    of the `selected` node are drawn all the same.
    """
    content = scene.content
    left_out = [
        scene.omitted,
        *(f"edges of the kind “{content['legend'][kind]}”" for kind in hidden if kind in content["legend"]),
    ]
    note = f" Not drawn: {', '.join(filter(None, left_out))}." * any(left_out)
    key = (
        "Area is size." if content["map"] else "Colour is community, size is degree, and diamonds are cores."
    )
    drawing = Drawing(heading=f"{title}. {key}{note}", cdn_resources="in_line")
    # Assigned whole, because pyvis's add_edge is quadratic.
    drawing.nodes = _nodes(content)
    keys, colours = content["nodes"]["key"], content["nodes"]["colour"]
    drawing.edges = [
        {
            "from": source,
            "to": target,
            "width": _font_size(content) * (0.07 + weight) if content["map"] else 0.5 + 2 * weight,
            "color": {"color": _INK if declared else colours[source], "opacity": 0.25},
            "arrows": "to" if content.get("directed") else "",
        }
        for source, target, weight, declared in zip(*content["edges"].values(), strict=True)
        if EDGE_KINDS[declared] not in hidden or selected in (keys[source], keys[target])
    ]
    drawing.options = _OPTIONS
    drawing.template = drawing.templateEnv.from_string(_TEMPLATE)
    return drawing.generate_html(notebook=True).encode()


def _font_size(content: dict[str, Any]) -> float:
    left, top, right, bottom = content["bounds"]
    return _PIXELS * max(right - left, bottom - top) / _LINES_IN_VIEW


def _nodes(content: dict[str, Any]) -> list[dict[str, Any]]:
    """A pyvis node for each node or bubble, and one of text above each community's disc that has room."""
    nodes, size = content["nodes"], _font_size(content)
    drawn = []
    for node, marked in enumerate(nodes["marked"]):
        name, note, radius = nodes["name"][node], nodes["note"][node], nodes["radius"][node] * _PIXELS
        look = {
            "id": node,
            "label": name,
            "title": f"{name}\n{note}",
            "x": nodes["x"][node] * _PIXELS,
            "y": nodes["y"][node] * _PIXELS,
            "size": radius * (1.5 if marked else 1),
            "shape": "diamond" if marked else "dot",
            "borderWidth": 3 if marked else 1,
            "color": {"background": nodes["colour"][node], "border": _INK if marked else "white"},
        }
        if content["map"]:
            # A dot's label hangs below it, and is moved up to its middle. A small bubble gets its number.
            lines = (
                [name, note.partition("\n")[0]] if radius > _WIDEST_NAME * size / 2 else [name.split()[-1]]
            )
            font = {"size": size, "color": "black", "vadjust": -radius - size * (0.2 + 0.55 * len(lines))}
            look |= {"label": "\n".join(lines), "font": font}
        drawn.append(look)
    return drawn + [
        {
            "id": disc["label"],
            "label": disc["label"],
            "shape": "text",
            "x": disc["x"] * _PIXELS,
            "y": (disc["y"] - disc["radius"]) * _PIXELS - size / 2,
            "font": {"size": size, "color": _INK, "strokeWidth": size / 4},
        }
        for disc in content["discs"]
        if disc["radius"] * _PIXELS > _WIDEST_NAME * size / 2
    ]


def _legal(text: str) -> str:
    """A control character, which XML cannot hold, is spelt out as in Python."""
    return _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def to_graphml(net: Network) -> bytes:
    """Every node and edge. networkx's writer is many times slower, and igraph's replaces the ids."""
    ids, kinds = [quoteattr(_legal(label)) for label in net.ids.labels], ("similarity", net.graph.label)
    nodes = (each.tolist() for each in (net.ids.names, net.community, net.core, net.degree))
    edges = (each.tolist() for each in net.edges_among(np.arange(len(ids))))
    elements = [
        f'<node id={node}><data key="n">{escape(_legal(name))}</data><data key="c">{community}</data>'
        f'<data key="o">{str(core).lower()}</data><data key="d">{degree}</data></node>\n'
        for node, name, community, core, degree in zip(ids, *nodes, strict=True)
    ] + [
        f'<edge source={ids[source]} target={ids[target]}><data key="w">{weight}</data>'
        f'<data key="k">{kinds[declared]}</data></edge>\n'
        for source, target, weight, declared in zip(*edges, strict=True)
    ]
    direction = "directed" if net.directed else "undirected"
    return _GRAPHML.format(direction=direction, elements="".join(elements)).encode()
