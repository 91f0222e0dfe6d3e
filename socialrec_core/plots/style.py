"""One look for every chart. Colours read on white and on near-black, and stay apart for colour-blind eyes."""

import html
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
lazy from plotly.io import renderers

BLUE, ORANGE, GREEN, RED, PINK, SKY = "#2B83C6", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY = "#858E99"
"""For baselines, earlier runs and whatever belongs to no group."""

PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, "#8E6FD8", "#999933", "#A9744F", "#44C7B8")
"""Begins with Okabe and Ito's colours."""

SEQUENTIAL = [[0, "rgba(43,131,198,0.05)"], [1, "rgba(43,131,198,1)"]]
"""A colour scale that fades into either background."""

CHART_CONFIG: dict[str, Any] = {
    # Plotly would otherwise offer a button that uploads the chart's data to its cloud.
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"],
    "toImageButtonOptions": {"format": "svg", "filename": "chart"},
}
"""The tool bar of every chart, on the pages and in exported files. Its camera saves SVG."""


class Chart(go.Figure):
    """A figure that keeps `CHART_CONFIG` wherever a user shows or saves it, as in a notebook."""

    def show(self, *args: Any, **options: Any) -> None:
        super().show(*args, **{"config": dict(CHART_CONFIG)} | options)

    def to_html(self, *args: Any, **options: Any) -> str:
        return super().to_html(*args, **{"config": CHART_CONFIG} | options)

    def write_html(self, *args: Any, **options: Any) -> None:
        super().write_html(*args, **{"config": CHART_CONFIG} | options)

    def _ipython_display_(self) -> None:
        if renderers.render_on_display and renderers.default:
            self.show()
        else:
            super()._ipython_display_()


def colour(index: int) -> str:
    """The colour of a series or group; grey for a negative index, which means none."""
    return GREY if index < 0 else PALETTE[index % len(PALETTE)]


def faded(hex_colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(hex_colour), opacity)


def safe(text: object) -> str:
    """Users' text for a Plotly title, legend, tick or tooltip, which would otherwise read its markup."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def better(label: str, higher_is_better: bool) -> str:
    """An axis title that says which way is better."""
    return f"{label} ({'higher' if higher_is_better else 'lower'} is better)"


def base_layout(x: str, y: str, title: str = "", height: int = 320) -> dict[str, Any]:
    """Named axes, tight margins and a legend above the plot. Text and grid take the theme's colours."""
    fonts = {"tickfont": {"size": 13}, "automargin": True, "zeroline": False}
    return {
        "height": height,
        "colorway": PALETTE,
        "title": {"text": title, "font": {"size": 16}, "x": 0, "y": 1, "yanchor": "top", "pad": {"t": 6}},
        "xaxis": {"title": {"text": x, "font": {"size": 14}, "standoff": 6}, **fonts},
        "yaxis": {"title": {"text": y, "font": {"size": 14}, "standoff": 8}, **fonts},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13}},
        "margin": {"l": 8, "r": 12, "t": 56 if title else 30, "b": 8},
        "hoverlabel": {"font": {"size": 14}, "namelength": -1},
    }


def figure(x: str, y: str, title: str = "", height: int = 320, **layout: Any) -> go.Figure:
    """An empty chart with axes named `x` and `y`. `layout` is as for `update_layout`."""
    return Chart(layout=base_layout(x, y, title, height)).update_layout(**layout)
