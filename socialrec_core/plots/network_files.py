"""A network as files for other tools."""

import re
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from socialrec_core.graphs.networks import Network
from socialrec_core.plots.network_scene import Scene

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
    "interaction": {"hover": True, "hideEdgesOnDrag": True},
}
_PIXELS = 8
_INK = "#16202C"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_html(scene: Scene, title: str) -> bytes:
    """The scene as one pyvis page that needs no network."""
    from pyvis.network import Network as Drawing

    nodes, edges = scene.content["nodes"], scene.content["edges"]
    left_out = f" Not drawn: {scene.omitted}." if scene.omitted else ""
    key = "" if scene.content["map"] else " Colour is community, size is degree, and diamonds are cores."
    drawing = Drawing(heading=f"{title}.{key}{left_out}", cdn_resources="in_line")
    # Assigned whole, because pyvis's add_edge is quadratic.
    drawing.nodes = [
        {
            "id": node,
            "label": nodes["name"][node],
            "title": f"{nodes['name'][node]}\n{nodes['note'][node]}",
            "x": nodes["x"][node] * _PIXELS,
            "y": nodes["y"][node] * _PIXELS,
            "size": nodes["radius"][node] * _PIXELS * (1.5 if marked else 1),
            "shape": "diamond" if marked else "dot",
            "borderWidth": 3 if marked else 1,
            "color": {"background": nodes["colour"][node], "border": _INK if marked else "white"},
        }
        for node, marked in enumerate(nodes["marked"])
    ]
    drawing.edges = [
        {
            "from": source,
            "to": target,
            "width": 0.5 + 2 * weight,
            "color": {"color": _INK if declared else nodes["colour"][source], "opacity": 0.25},
            "arrows": "to" if scene.content.get("directed") else "",
        }
        for source, target, weight, declared in zip(*edges.values(), strict=True)
    ]
    drawing.options = _OPTIONS
    drawing.template = drawing.templateEnv.from_string(_TEMPLATE)
    return drawing.generate_html(notebook=True).encode()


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
