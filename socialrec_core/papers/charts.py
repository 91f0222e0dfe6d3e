"""The charts of the lessons, whose data is small enough to show whole, and those of the experiments."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from socialrec_core.evaluation.protocols import metric
from socialrec_core.models.method import Step
from socialrec_core.papers.report import Line, Panel
from socialrec_core.papers.slide import Chart, Table
from socialrec_core.plots.style import BLUE, GREY, better, colour, faded, figure

HEIGHT = 380
_PANEL_HEIGHT = 320
# The automatic margin lets the title of the y axis touch its ticks.
_ROOM_FOR_TICKS = 70


def blank_chart(x: str, y: str, **layout: object) -> go.Figure:
    """It has no title, because the tab above it does."""
    return figure(x, y, "", HEIGHT, **layout).update_layout(margin_l=_ROOM_FOR_TICKS if y else 0)


def ring(
    title: str,
    edges: Table,
    groups: np.ndarray | None = None,
    cores: np.ndarray | None = None,
    directed: bool = False,
) -> Chart:
    """A network on a circle. Width shows weight, colour `groups`, and stars `cores`."""
    names = list(edges.rows[1])

    def draw() -> go.Figure:
        angles = np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)
        x, y, weights = np.cos(angles), np.sin(angles), edges.array()
        hidden = {"visible": False, "range": [-1.4, 1.4], "fixedrange": True}
        chart = blank_chart("", "", showlegend=False, margin={"t": 0}, xaxis=hidden, yaxis=hidden)
        tip = {"symbol": "arrow", "angleref": "previous", "standoff": 12, "size": [0, 0, 14 * directed]}
        for a, b in np.argwhere(weights > 0):
            if directed or a < b:
                first, second = names[a], names[b]
                chart.add_scatter(
                    x=np.linspace(x[a], x[b], 3),
                    y=np.linspace(y[a], y[b], 3),
                    line={"color": faded(GREY, 0.7), "width": 1 + 4 * weights[a, b] / np.nanmax(weights)},
                    marker=tip | {"color": GREY, "opacity": 1, "line": {"width": 0}},
                    hovertext=f"{first} {'→' if directed else '–'} {second}: {edges[first, second]}",
                    hoverinfo="text",
                )
        starred = np.zeros(len(names), bool) if cores is None else cores
        marker = {
            "color": BLUE if groups is None else [colour(group) for group in groups],
            "symbol": np.where(starred, "star", "circle"),
            "size": np.where(starred, 34, 22),
            "opacity": 1,
        }
        chart.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip")
        chart.add_scatter(x=1.36 * x, y=1.22 * y, mode="text", text=names, textfont_size=15, hoverinfo="skip")
        return chart.update_xaxes(range=[-1.85, 1.85])

    return Chart(title, draw)


def lines(y: str, series: dict[str, list[float]]) -> go.Figure:
    """Values against the iteration."""
    chart = blank_chart("Iteration", y, showlegend=True)
    for name, values in series.items():
        chart.add_scatter(y=values, name=name, mode="lines+markers" if len(values) < 30 else "lines")
    return chart


def loss_terms(steps: Sequence[Step]) -> Chart:
    def draw() -> go.Figure:
        last = steps[-1].terms
        terms = {name: [step.terms[name] for step in steps] for name in last if last[name] > 0}
        ends = np.log10([min(last[name] for name in terms), max(map(max, terms.values()))])
        return lines("Loss, log scale (lower is better)", terms).update_yaxes(
            type="log", dtick=1, exponentformat="power", range=[ends[0] - 0.7, ends[1] + 0.7]
        )

    return Chart("The loss, by term", draw)


def _bars(line: Line) -> dict[str, object]:
    return {"array": line.margins, "thickness": 1.5, "width": 3, "visible": bool(line.margins)}


def panel_chart(panel: Panel) -> go.Figure:
    """An experiment's chart. The x axis is numeric, so its points lie as far apart as their values."""
    measure, lines = metric(panel.metric), panel.lines
    label = better(panel.y_title or measure.label, measure.higher_is_better)
    if not lines[0].x:
        chart = figure(
            label, "", "", _PANEL_HEIGHT, showlegend=False, yaxis={"autorange": "reversed", "dtick": 1}
        )
        for place, line in enumerate(lines):
            marker = {"size": 10, "color": colour(0) if not place else GREY}
            chart.add_scatter(
                x=line.y, y=[line.label], name="", mode="markers", marker=marker, error_x=_bars(line)
            )
        return chart
    chart = figure(
        panel.x_title, label, "", _PANEL_HEIGHT, showlegend=len(lines) > 1, xaxis={"type": "linear"}
    )
    for line in lines:
        mode = "lines+markers" if line.margins else "lines"
        chart.add_scatter(x=line.x, y=line.y, name=line.label, mode=mode, error_y=_bars(line))
    chart.update_layout(margin_l=_ROOM_FOR_TICKS)
    if panel.claimed is not None:
        chart.add_vline(panel.claimed, line={"dash": "dot", "color": GREY}, annotation_text="claimed best")
    return chart
