"""Charts about a network."""

from collections.abc import Mapping

import plotly.graph_objects as go

from socialrec_core.plots.style import BLUE, GREY, ORANGE, better, figure


def threshold_chart(points: Mapping[float, tuple[float, float]], current: float) -> go.Figure:
    """Modularity, and the share of nodes left isolated, at each threshold in `points`."""
    thresholds = sorted(points)
    quality, isolated = zip(*(points[threshold] for threshold in thresholds), strict=True)
    chart = figure("Similarity threshold", better("Modularity", True), height=340, hovermode="x unified")
    chart.add_scatter(x=thresholds, y=quality, name="Modularity", line_color=BLUE, yhoverformat=".3f")
    line = {"color": ORANGE, "dash": "dash"}
    chart.add_scatter(x=thresholds, y=isolated, name="Isolated nodes", line=line, yaxis="y2")
    chart.add_vline(current, line={"color": GREY, "dash": "dot"}, annotation_text="now")
    right = {"overlaying": "y", "side": "right", "tickformat": ".0%", "showgrid": False, "automargin": True}
    return chart.update_traces(mode="lines+markers").update_layout(
        yaxis={"range": [min(0, *quality), 1.03], "dtick": 0.2},
        yaxis2={"title": better("Isolated", False), "range": [0, 1.03], "dtick": 0.2, **right},
    )
