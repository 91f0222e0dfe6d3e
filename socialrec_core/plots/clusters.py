"""Pictures of a co-clustering: the map, H, the sorted matrix, and one user's memberships."""

from html import unescape
from textwrap import shorten

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from socialrec_core.data.dataset import Dataset
from socialrec_core.explain.clusters import Blocks
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.plots.maps import Layer, place_map
from socialrec_core.plots.network_scene import community_name
from socialrec_core.plots.style import GREY, ORANGE, PALETTE, SEQUENTIAL, colour, faded, figure

# There are more clusters than colours, so each round of the palette has its own shape.
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "cross", "x")
_HEIGHT = 440
_MOST_IN_LEGEND = 10


def cluster_map(
    data: Dataset, labels: np.ndarray, table: pd.DataFrame, lit: np.ndarray | None, tiles: bool
) -> go.Figure:
    """Places coloured by cluster. If some clusters are `lit`, the rest turn grey."""
    shown = [number for number in (table.index if lit is None else lit) if number in table.index]
    size = float(np.clip(300 / np.sqrt(len(labels)), 4, 10))
    rest = np.flatnonzero(~np.isin(labels, shown))
    layers = [Layer("Other", rest, GREY, size=size - 1, opacity=0.25, backdrop=True)] if len(rest) else []
    categories = table.get("Top categories", {})
    for number in shown:
        category = shorten(categories.get(number, "").split(", ")[0], 16, placeholder="…")
        name = f"{number} · {category}" if category else str(number)
        symbol = _SYMBOLS[number // len(PALETTE) % len(_SYMBOLS)]
        members = np.flatnonzero(labels == number)
        layers.append(Layer(name, members, colour(number), size + (lit is not None), symbol=symbol))
    # A legend of every cluster would scroll, so it names the largest. Tooltips name them all.
    clusters = sorted(layers[bool(len(rest)) :], key=lambda layer: -len(layer.items))
    unlisted = {layer.name for layer in clusters[_MOST_IN_LEGEND:]}
    title = f"{_MOST_IN_LEGEND} largest of {len(clusters)}" if unlisted else "Cluster"
    legend = {"orientation": "v", "x": 1, "yanchor": "top", "itemsizing": "constant", "title": title}
    chart = place_map(data, layers, np.arange(len(labels)), tiles, height=470)
    chart.update_traces(showlegend=False, selector=lambda trace: unescape(trace.name) in unlisted)
    return chart.update_layout(legend=legend, legend_font_size=12, margin_t=8)


def core_heat_map(values: np.ndarray, order: np.ndarray, chosen: int | None, meaning: str) -> go.Figure:
    """communities × clusters, the clusters in `order`. A click selects a point whose y is the community."""
    values = values[:, order]
    rows, columns = np.indices(values.shape).reshape(2, -1)
    chart = figure("Cluster", "Community", height=_HEIGHT, showlegend=False, dragmode=False, margin_t=8)
    chart.add_heatmap(z=values, zmin=0, hoverinfo="skip", xgap=1, ygap=1, **_scale(meaning))
    # Heat maps report no clicks, so invisible points lie on the cells.
    chart.add_scatter(
        x=columns,
        y=rows,
        mode="markers",
        marker={"color": "rgba(0,0,0,0)", "size": 14},
        customdata=np.column_stack([order[columns], values.ravel()]),
        hovertemplate="Community %{y} → cluster %{customdata[0]}: %{customdata[1]:.3g}<extra></extra>",
    )
    if chosen is not None:
        chart.add_hrect(chosen - 0.5, chosen + 0.5, line={"color": ORANGE, "width": 2.5})
    height, width = values.shape
    across, down = slice(None, None, width // 21 + 1), slice(None, None, height // 31 + 1)
    chart.update_xaxes(tickvals=np.arange(width)[across], ticktext=order[across], range=[-0.5, width - 0.5])
    chart.update_yaxes(tickvals=np.arange(height)[down], range=[height - 0.5, -0.5])
    return _plain_axes(chart)


def block_matrix(blocks: Blocks, chosen: int | None, noun: str) -> go.Figure:
    """The sorted interaction matrix, with a line between groups."""
    users, items = len(blocks.users), len(blocks.items)
    chart = figure(f"{noun.title()}, by cluster", "Users, by community", height=_HEIGHT, margin_t=8)
    dy, dx = np.divide((users, items), blocks.filled.shape)
    chart.add_heatmap(
        z=100 * blocks.filled,
        zmin=0,
        # A few very full tiles would wash out the rest.
        zmax=100 * np.quantile(blocks.filled[blocks.filled > 0], 0.98),
        x0=dx / 2,
        dx=dx,
        y0=dy / 2,
        dy=dy,
        hovertemplate="%{z:.2f}% of these pairs<extra></extra>",
        **_scale("Pairs with an interaction (%)"),
    )
    shapes = []
    for axis, across, groups in (("x", "y", blocks.items), ("y", "x", blocks.users)):
        starts = np.flatnonzero(np.diff(groups, prepend=groups[0] - 1))
        stops = np.append(starts[1:], len(groups))
        wide = (stops - starts > len(groups) / 28) & (groups[starts] != ISOLATED)
        ticks = {"tickvals": ((starts + stops) / 2)[wide], "ticktext": groups[starts][wide]}
        chart.update_layout({f"{axis}axis": ticks})
        span = {f"{across}ref": "paper", f"{across}0": 0, f"{across}1": 1}
        line = {"type": "line", "line": {"color": faded(GREY, 0.4), "width": 0.5}, **span}
        shapes += [{f"{axis}0": start, f"{axis}1": start, **line} for start in starts[1:]]
    chart.update_layout(shapes=shapes, xaxis_range=[0, items], yaxis_range=[users, 0])
    if len(members := np.flatnonzero(blocks.users == chosen)):
        chart.add_hrect(members[0], members[-1] + 1, line={"color": ORANGE, "width": 2.5})
    return _plain_axes(chart)


def membership_bars(shares: np.ndarray, most: int = 5) -> go.Figure:
    """One user's largest memberships."""
    top = np.argsort(-shares, kind="stable")[:most]
    top = top[shares[top] >= min(0.005, shares.max())][::-1]
    chart = figure("Share of membership", "", height=70 + 26 * len(top), margin_t=0)
    names, colours = [community_name(each) for each in top], [colour(each) for each in top]
    chart.add_bar(x=shares[top], y=names, orientation="h", marker_color=colours, texttemplate="%{x:.0%}")
    return chart.update_traces(hoverinfo="skip").update_xaxes(range=[0, 1], tickformat=".0%")


def _scale(meaning: str) -> dict[str, object]:
    return {
        "colorscale": SEQUENTIAL,
        "colorbar": {"title": {"text": meaning, "side": "right"}, "thickness": 12},
    }


def _plain_axes(chart: go.Figure) -> go.Figure:
    plain = {"showgrid": False, "tickfont_size": 11, "tickangle": 0, "title_standoff": 16}
    return chart.update_xaxes(**plain).update_yaxes(**plain)
