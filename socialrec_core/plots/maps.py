"""Places on a map. Nothing is fetched from the internet unless street tiles are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.dataset import Dataset
from socialrec_core.plots.style import BLUE, GREY, ORANGE, figure, safe

TILES_HELP = (
    "Fetches streets from OpenStreetMap, which then sees the area you look at. Off, nothing is fetched."
)
# Past this many points SVG is slow, and WebGL is worth its start-up.
_MOST_SVG_POINTS = 4000


@dataclass(frozen=True, eq=False)
class Layer:
    """Places that share a legend entry and a look."""

    name: str
    items: np.ndarray
    colour: str
    size: float = 7
    opacity: float = 0.85
    symbol: str = "circle"
    backdrop: bool = False
    """There for orientation, with no tooltip."""


def first_view(coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """South-west and north-east corners around the places, less any that lie far from all the others."""
    distance = np.linalg.norm(coordinates - np.median(coordinates, axis=0), axis=1)
    near = coordinates[distance <= max(2 * np.quantile(distance, 0.9, method="lower"), 0.05)]
    margin = np.maximum(0.05 * np.ptp(near, axis=0), 0.002)
    return near.min(axis=0) - margin, near.max(axis=0) + margin


def place_map(
    data: Dataset, layers: Sequence[Layer], wanted: np.ndarray, tiles: bool, height: int
) -> go.Figure:
    """Later layers lie on top. The first view frames the places `wanted`; a note counts those it misses."""
    located = data.located
    points = data.coordinates[wanted[located[wanted]]]
    low, high = first_view(points if len(points) else data.coordinates[located])
    latitude, longitude = (low + high) / 2
    stretch = 1 / max(np.cos(np.radians(latitude)), 0.05)
    chart = figure("Longitude (°)", "Latitude (°)", height=height, dragmode="pan", hovermode="closest")
    scatter = go.Scattergl if sum(len(layer.items) for layer in layers) > _MOST_SVG_POINTS else go.Scatter
    for layer in layers:
        items = layer.items[located[layer.items]]
        y, x = data.coordinates[items].T
        look = {
            "name": safe(layer.name),
            "mode": "markers",
            "marker": {"color": layer.colour, "size": layer.size, "opacity": layer.opacity},
            "text": None if layer.backdrop else _captions(data, items),
            "hoverinfo": "skip" if layer.backdrop else "text+name",
        }
        if tiles:
            chart.add_scattermap(lat=y, lon=x, **look)
        else:
            chart.add_trace(scatter(x=x, y=y, marker_symbol=layer.symbol, **look))
    if tiles:
        # At zoom 0, 512 pixels hold 360 degrees.
        zoom = np.log2(0.8 * height / 512 * 360 / max((high - low) * [stretch, 1]))
        centre = {"lat": latitude, "lon": longitude}
        chart.update_layout(map={"style": "open-street-map", "center": centre, "zoom": zoom})
        chart.update_xaxes(visible=False).update_yaxes(visible=False)
    else:
        chart.update_xaxes(range=[low[1], high[1]], showgrid=True)
        # A map of continents shrinks its frame, because widening its range would run past the poles.
        give = "domain" if high[1] - low[1] > 90 else "range"
        chart.update_yaxes(range=[low[0], high[0]], scaleanchor="x", scaleratio=stretch, constrain=give)
    left_out = {
        "far off (zoom out to see)": np.count_nonzero(((points < low) | (points > high)).any(axis=1)),
        "without coordinates": len(wanted) - len(points),
    }
    if note := " · ".join(f"{count:,} {reason}" for reason, count in left_out.items() if count):
        chart.add_annotation(text=note, xref="paper", yref="paper", x=1, y=0, showarrow=False)
    return chart


def user_map(data: Dataset, visited: np.ndarray, suggested: np.ndarray, tiles: bool = False) -> go.Figure:
    """One user's visited and suggested places, by position, over the rest of the catalogue."""
    everything = np.flatnonzero(data.located)
    sample = everything[:: len(everything) // 3000 + 1]
    layers = [
        Layer("Other places", sample, GREY, size=4, opacity=0.3, backdrop=True),
        Layer("Visited", np.asarray(visited, int), BLUE, size=9),
        Layer("Suggested", np.asarray(suggested, int), ORANGE, size=14, opacity=1),
    ]
    return place_map(data, layers, np.union1d(layers[1].items, layers[2].items), tiles, height=420)


def _captions(data: Dataset, items: np.ndarray) -> list[str]:
    """Each place's name over its main category."""
    names = [safe(name) for name in data.items.names[items]]
    if not data.has("tags") or not len(items):
        return names
    tags = data.tags[items]
    return [
        f"{name}<br>{safe(data.tag_names[main])}" if count else name
        for name, main, count in zip(names, tags.argmax(axis=1), np.diff(tags.indptr), strict=True)
    ]
