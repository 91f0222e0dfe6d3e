"""The network drawing and the map of taste as Plotly figures, for use outside the dashboard."""

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.explain.taste import project
from socialrec_core.graphs.networks import Network
from socialrec_core.models.scoring import Model
from socialrec_core.plots.network_scene import community_map, is_large, node_scene
from socialrec_core.plots.style import BLUE, GREY, ORANGE, faded, figure, safe

_HEIGHT = 560
# The most active users and the most popular items that the map of taste shows.
_TASTE_POINTS = 500


def _plane(title: str, caption: str) -> go.Figure:
    """A chart whose axes mean nothing but distance."""
    chart = figure(caption, "", title, _HEIGHT, hovermode="closest")
    chart.update_xaxes(showticklabels=False, showgrid=False, title_font_size=12)
    return chart.update_yaxes(visible=False, scaleanchor="x")


def network_chart(net: Network) -> go.Figure:
    """The nodes in their communities, or the communities alone if the network is large."""
    if not len(net.sizes):
        raise DataError("This network has no edges to draw. Lower its threshold.")
    scene = community_map(net, [""] * len(net.sizes)) if is_large(net) else node_scene(net, net.degree > 0)
    nodes, edges = scene.content["nodes"], scene.content["edges"]
    key = "Area is size." if is_large(net) else "Colour is community, size is degree, and diamonds are cores."
    chart = _plane(f"Network of {net.side}", key + f" Not drawn: {scene.omitted}." * bool(scene.omitted))
    x, y, radii = (np.array(nodes[name]) for name in ("x", "y", "radius"))
    ends, gaps = (edges["source"], edges["target"]), np.full(len(edges["source"]), np.nan)
    lines = {
        name: np.column_stack([at[ends[0]], at[ends[1]], gaps]).ravel() for name, at in (("x", x), ("y", y))
    }
    chart.add_scatter(**lines, mode="lines", line={"color": faded(GREY, 0.1), "width": 0.5}, hoverinfo="skip")
    pixels = 0.8 * _HEIGHT / (max(np.ptp(x), np.ptp(y)) + 2 * radii.max())
    chart.add_scatter(
        x=x,
        y=y,
        mode="markers",
        marker={
            "color": nodes["colour"],
            "size": np.maximum(2 * pixels * radii, 3),
            "symbol": np.where(nodes["marked"], "diamond", "circle"),
            "opacity": 1,
            "line_width": 0,
        },
        hovertext=[
            "<br>".join(map(safe, [name, *note.splitlines()]))
            for name, note in zip(nodes["name"], nodes["note"], strict=True)
        ],
        hoverinfo="text",
    )
    return chart.update_layout(showlegend=False)


def taste_chart(model: Model) -> go.Figure:
    """Users and items in the plane that shows most of their factors."""
    if (vectors := model.vectors()) is None:
        raise ParameterError(
            'This model has no factors to draw. To chart its scores, call charts(data, "NAME").'
        )
    known = model.known
    users, items = (
        np.argsort(-sizes(known.seen), kind="stable")[:_TASTE_POINTS] for sizes in (row_sizes, column_sizes)
    )
    places = project(vectors[0][users], vectors[1][items])
    chart = _plane("Map of taste", "People lie in the direction of the items that they like.")
    for name, names, at, marker in (
        ("Most active users", known.users.names[users], places[: len(users)], {"color": BLUE}),
        (
            "Most popular items",
            known.items.names[items],
            places[len(users) :],
            {"color": ORANGE, "symbol": "square"},
        ),
    ):
        chart.add_scatter(
            x=at[:, 0],
            y=at[:, 1],
            name=name,
            mode="markers",
            marker=marker | {"size": 6, "opacity": 0.7},
            hovertext=list(map(safe, names)),
            hoverinfo="text",
        )
    return chart
