"""Several small charts as one figure, which a browser redraws in one go."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import plotly.graph_objects as go

from socialrec_core.plots.style import base_layout

Plain = dict[str, Any]
"""Part of a Plotly figure as a dict. Checking each part would take longer than a training step."""

_ROW_HEIGHT = 280
# Shares of the figure's width, and of one row's height.
_COLUMN_GAP, _LEGEND_WIDTH, _ROW_GAP = 0.085, 0.1, 0.52


@dataclass
class Panel:
    title: str
    subtitle: str
    x: str
    y: str
    traces: list[Plain] = field(default_factory=list)
    xaxis: Plain = field(default_factory=dict)
    yaxis: Plain = field(default_factory=dict)
    notes: list[Plain] = field(default_factory=list)
    """Annotations. `x` is a share of the panel's width, and `y` a value."""
    own_legend: bool = False
    """Its traces are named beside it, not in the legend that all panels share."""


def _span(index: int, count: int, gap: float) -> list[float]:
    size = (1 - gap * (count - 1)) / count
    return [index * (size + gap), min(1, index * (size + gap) + size)]


def grid(panels: Sequence[Panel], remark: str = "") -> go.Figure:
    """The panels in rows of two or three, under one legend and beside it a `remark`."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = -(-len(panels) // columns)
    layout = base_layout("", "", height=rows * _ROW_HEIGHT + 40)
    layout["margin"] = {"l": 64, "r": 10, "t": 76, "b": 46}
    layout["legend"] |= {"y": 1, "yref": "container", "yanchor": "top"}
    layout |= {"annotations": [], "showlegend": True, "template": {}, "hovermode": "closest"}
    if remark:
        beside = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "bottom"}
        layout["annotations"].append(
            beside | {"text": remark, "yshift": 50, "showarrow": False, "font": {"size": 13}}
        )
    traces, named = [], set()
    for index, panel in enumerate(panels):
        n = str(index + 1) if index else ""
        across = _span(index % columns, columns, _COLUMN_GAP)
        across[1] -= _LEGEND_WIDTH * panel.own_legend
        down = _span(rows - 1 - index // columns, rows, _ROW_GAP / rows)
        axes = base_layout(panel.x, panel.y)
        placed = {"automargin": False, "ticklabelstandoff": 4}
        layout[f"xaxis{n}"] = axes["xaxis"] | placed | {"domain": across, "anchor": f"y{n}"} | panel.xaxis
        layout[f"yaxis{n}"] = axes["yaxis"] | placed | {"domain": down, "anchor": f"x{n}"} | panel.yaxis
        note = {"xref": f"x{n} domain", "yref": f"y{n}", "showarrow": False, "yanchor": "bottom"}
        title = f"{panel.title}<br><span style='font-size:82%'>{panel.subtitle}</span>"
        heading = {"text": title, "x": 0, "y": 1, "yref": f"y{n} domain", "xanchor": "left", "align": "left"}
        layout["annotations"] += [note | each for each in (heading | {"font": {"size": 15}}, *panel.notes)]
        legend = f"legend{index + 2}" if panel.own_legend else "legend"
        if panel.own_legend:
            corner = {"x": across[1], "y": down[1], "xanchor": "left", "yanchor": "top"}
            layout[legend] = corner | {"font": {"size": 12}, "bgcolor": "rgba(0,0,0,0)", "tracegroupgap": 0}
        for trace in panel.traces:
            entry = (legend, trace["name"])
            shown = {"legend": legend, "legendgroup": " ".join(entry), "showlegend": entry not in named}
            traces.append({"type": "scatter", "xaxis": f"x{n}", "yaxis": f"y{n}"} | shown | trace)
            if trace.get("showlegend", True):
                named.add(entry)
    return go.Figure({"data": traces, "layout": layout}, _validate=False)
