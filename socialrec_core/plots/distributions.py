"""How a dataset's values and degrees are spread."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.plots.style import BLUE, GREEN, ORANGE, PINK, figure

_MOST_BARS = 20
_MOST_TICKS = 5
_HEIGHT = 230


def distributions(data: Dataset) -> list[go.Figure]:
    """Values, then interactions by user and by item, then links by user if there are any."""
    rated = data.has("ratings")
    given, received = ("ratings", "ratings") if rated else ("items", "users")
    charts = [
        _ratings(data.matrix.data)
        if rated
        else _doubling(data.matrix.data, "Counts", "count", "pairs", BLUE),
        _doubling(row_sizes(data.matrix), "User activity", given, "users", ORANGE),
        _doubling(column_sizes(data.matrix), "Item popularity", received, "items", GREEN),
    ]
    if data.has("links"):
        charts.append(_doubling(row_sizes(data.friends), "Links per user", "links", "users", PINK))
    return charts


def _ratings(values: np.ndarray) -> go.Figure:
    if len(pd.unique(values)) <= _MOST_BARS:
        places, heights = np.unique(values, return_counts=True)
    else:
        heights, edges = np.histogram(values, _MOST_BARS)
        places = (edges[:-1] + edges[1:]) / 2
    chart = _bars(places.tolist(), heights, f"Ratings, mean {values.mean():.3g}", "rating", "ratings", BLUE)
    return chart.update_xaxes(tickvals=places) if len(places) <= _MOST_TICKS else chart


def _doubling(values: np.ndarray, title: str, x: str, y: str, colour: str) -> go.Figure:
    """A bar for each number where they are few; for a long tail, ranges that double."""
    whole = np.ceil(values).astype(np.int64)
    doubling = whole.max() > _MOST_BARS
    heights = np.bincount(np.frexp(whole)[1] if doubling else whole)
    edges = [2**bar // 2 if doubling else bar for bar in range(len(heights) + 1)]
    ranges = [f"{low:,}" if high == low + 1 else f"{low:,}–{high - 1:,}" for low, high in pairwise(edges)]
    first = int(np.flatnonzero(heights)[0])
    chart = _bars(ranges[first:], heights[first:], f"{title}, median {np.median(values):,.6g}", x, y, colour)
    ticks = range(first, len(heights), -(-(len(heights) - first) // _MOST_TICKS))
    return chart.update_xaxes(
        title_text=f"{x} (doubling bins)" if doubling else x,
        type="category",
        tickvals=[bar - first for bar in ticks],
        ticktext=[f"{edges[bar]:,}" if edges[bar] < 10_000 else f"{edges[bar] // 1000:,}k" for bar in ticks],
        tickangle=0,
    )


def _bars(places: list, heights: np.ndarray, title: str, x: str, y: str, colour: str) -> go.Figure:
    hover = f"{x} %{{x}}: %{{y:,}} {y}<extra></extra>"
    chart = figure(x, y, title, _HEIGHT, bargap=0.12, margin={"t": 36})
    return chart.add_bar(x=places, y=heights, marker_color=colour, hovertemplate=hover)
