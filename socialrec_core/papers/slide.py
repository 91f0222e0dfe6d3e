"""What a lesson is made of, and the pictures for data small enough to show whole."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.samples import sample
from socialrec_core.data.sparse import entry_rows
from socialrec_core.models.method import Step, method
from socialrec_core.models.params import Value
from socialrec_core.plots.style import BLUE, GREY, colour, faded, figure

HEIGHT = 410
_ROOMY_COLUMNS = 6
# Pale and opaque, so that dark figures read on every cell in either theme.
_CELLS = [[0, "#F0BC55"], [0.5, "#F1F4F8"], [1, "#74B4E3"]]

Labels = tuple[str, Sequence[Any]]
"""An axis: its title, and the name of each row or column."""


@dataclass(frozen=True)
class Slide:
    title: str
    text: str
    """Markdown."""
    pictures: Callable[[], Sequence[go.Figure]]
    """A function, so that only the slide on screen is drawn."""
    formula: str = ""


@dataclass(frozen=True)
class Lesson:
    model: str
    write: Callable[[Dataset, Any], Iterator[Slide]]
    """Takes the data and the model's parameters."""
    sizes: dict[str, int]
    """Parameters that keep the model small enough for every number to be shown."""
    dial: str
    """The parameter that the lecturer can turn."""
    cover: tuple[str, int]
    """The picture that stands beside the idea: its slide's title, and its place there."""

    def slides(self, preset: str, dial: Value) -> list[Slide]:
        params = method(self.model).params.of(preset, {**self.sizes, self.dial: dial})
        return list(self.write(_classroom(), params))


@cache
def _classroom() -> Dataset:
    """The sample with places of a kind side by side, so that the blocks in its matrices show."""
    data = sample("classroom")
    order = np.argsort(data.planted["items"], kind="stable")
    return replace(
        data,
        items=data.items.take(order),
        matrix=data.matrix[:, order].sorted_indices(),
        tags=data.tags[order],
        coordinates=data.coordinates[order],
        planted=data.planted | {"items": data.planted["items"][order]},
    )


def user_axis(data: Dataset) -> Labels:
    return "User", data.users.labels.tolist()


def item_axis(data: Dataset) -> Labels:
    return "Place", data.items.labels.tolist()


def numbered(title: str, count: int) -> Labels:
    return title, [str(number) for number in range(count)]


def with_gaps(matrix: csr_array) -> np.ndarray:
    """Dense, with NaN where nothing is stored."""
    dense = np.full(matrix.shape, np.nan)
    dense[entry_rows(matrix), matrix.indices] = matrix.data
    return dense


def table(
    title: str,
    values: np.ndarray,
    rows: Labels,
    columns: Labels,
    digits: int = 2,
    marked: np.ndarray | None = None,
) -> go.Figure:
    """A matrix with its numbers: blue above zero, orange below. `marked` cells are bold and in brackets."""
    reach = np.nanmax(np.abs(values), initial=1e-9)
    texts = np.array(
        [["" if np.isnan(v) else f"{v:z.{digits}f}" for v in row] for row in values], dtype=object
    )
    if values.shape[1] > _ROOMY_COLUMNS and digits > 1:
        texts = np.array([[re.sub(r"\b0\.", ".", text) for text in row] for row in texts], dtype=object)
    if marked is not None:
        texts[marked] = "<b>(" + texts[marked] + ")</b>"
    chart = figure(columns[0], rows[0], title, HEIGHT, margin={"t": 34})
    chart.add_heatmap(
        z=values,
        x=list(columns[1]),
        y=list(rows[1]),
        text=texts,
        texttemplate="%{text}",
        textfont={"size": 14, "color": "#16202C"},
        zmin=-reach,
        zmax=reach,
        colorscale=_CELLS,
        showscale=False,
        hoverongaps=False,
        hovertemplate="%{y}, %{x}: %{z:.4~g}<extra></extra>",
        xgap=1,
        ygap=1,
    )
    axis = {"type": "category", "showgrid": False, "dtick": 1}
    return chart.update_xaxes(**axis).update_yaxes(autorange="reversed", **axis)


def ring(
    title: str,
    edges: csr_array,
    names: Sequence[str],
    order: np.ndarray,
    groups: np.ndarray | None = None,
    cores: np.ndarray | None = None,
    directed: bool = False,
) -> go.Figure:
    """A network on a circle, in `order`. Width shows weight, colour `groups`, and stars `cores`."""
    angles = np.pi / 2 - 2 * np.pi * np.argsort(order) / len(order)
    x, y = np.cos(angles), np.sin(angles)
    hidden = {"visible": False, "range": [-1.4, 1.4], "fixedrange": True}
    chart = figure("", "", title, HEIGHT, showlegend=False, margin={"t": 34}, xaxis=hidden, yaxis=hidden)
    for a, b, weight in zip(entry_rows(edges), edges.indices, edges.data, strict=True):
        if directed or a < b:
            width = 1 + 4 * weight / edges.data.max()
            tip = {"symbol": "arrow", "angleref": "previous", "standoff": 12, "size": [0, 0, 14 * directed]}
            chart.add_scatter(
                x=np.linspace(x[a], x[b], 3),
                y=np.linspace(y[a], y[b], 3),
                line={"color": faded(GREY, 0.7), "width": width},
                marker=tip | {"color": GREY, "opacity": 1, "line": {"width": 0}},
                hovertext=f"{names[a]} {'→' if directed else '–'} {names[b]}: {weight:.2f}",
                hoverinfo="text",
            )
    starred = np.zeros(len(order), bool) if cores is None else cores
    marker = {
        "color": BLUE if groups is None else [colour(group) for group in groups],
        "symbol": np.where(starred, "star", "circle"),
        "size": np.where(starred, 34, 22),
        "opacity": 1,
    }
    chart.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip")
    chart.add_scatter(
        x=1.36 * x, y=1.22 * y, mode="text", text=list(names), textfont={"size": 15}, hoverinfo="skip"
    )
    return chart.update_xaxes(range=[-1.85, 1.85])


def lines(title: str, y: str, series: dict[str, Sequence[float]], log: bool = False) -> go.Figure:
    """Values against the iteration."""
    chart = figure(
        "Iteration",
        y,
        title,
        HEIGHT,
        yaxis={"type": "log", "dtick": 1, "exponentformat": "SI"} if log else {},
    )
    for name, values in series.items():
        chart.add_scatter(y=list(values), name=name, mode="lines+markers" if len(values) < 30 else "lines")
    corner = {"orientation": "v", "x": 1, "xanchor": "right", "yanchor": "top", "bgcolor": "rgba(0,0,0,0)"}
    return chart.update_layout(showlegend=True, legend=corner, margin={"t": 34})


def loss_terms(steps: Sequence[Step]) -> go.Figure:
    terms: dict[str, Sequence[float]] = {
        name: [step.terms[name] for step in steps] for name in steps[0].terms
    }
    shown = {name: values for name, values in terms.items() if values[-1] > 0}
    chart = lines("The loss, by term", "Loss, log scale (lower is better)", shown, log=True)
    ends = np.log10([min(values[-1] for values in shown.values()), max(map(max, shown.values()))])
    return chart.update_yaxes(range=[ends[0] - 0.7, ends[1] + 0.7])


def all_scores(step: Step) -> np.ndarray:
    """users × items, as the model would show them."""
    return step.model.clip(step.model.item_rows(np.arange(len(step.model.known.users), dtype=np.int32)))
