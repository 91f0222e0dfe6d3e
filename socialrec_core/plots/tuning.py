"""Sweeps and searches. A clickable point's ``customdata`` is its place in `Sweep.points`."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.spec import written
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.search import Search
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.plots.style import BLUE, GREY, ORANGE, SEQUENTIAL, better, colour, faded, figure

_STAR = {"symbol": "star", "size": 18, "color": ORANGE, "line": {"width": 1, "color": "#16202C"}}
_RING = {"symbol": "circle-open", "size": 24, "color": GREY, "line": {"width": 2}}
_MOST_LABELLED_CELLS = 144
# A click counts for the nearest point at any distance, so all of a cell answers, however wide it is.
_CLICKS: dict[str, Any] = {"clickmode": "event+select", "hovermode": "closest", "hoverdistance": -1}


def _marks(sweep: Sweep, results: Results, current: bool) -> list[tuple[str, int, dict[str, Any]]]:
    """The name, place and look of the best point and of the one that the sliders are at."""
    settings, now = list(sweep.points), tuple(getattr(sweep.recipe.params, name) for name in sweep.names)
    marks = [("On the sliders", now, _RING)] if current else []
    if best := sweep.best(results):
        marks.append((f"Best: {sweep.describe(best)}", best, _STAR))
    return [(name, settings.index(setting), look) for name, setting, look in marks if setting in settings]


def _level(chart: go.Figure, name: str, x: list[Any], value: float) -> None:
    line = {"color": GREY, "dash": "dash", "width": 2}
    label = f"{name}: {value:.4f}"
    chart.add_scatter(x=x, y=[value] * len(x), name=label, mode="lines", line=line, hoverinfo="skip")


def sweep_curve(sweep: Sweep, results: Results, current: bool = False, height: int = 420) -> go.Figure:
    """The metric against one parameter, with its 95% band. `current` rings the recipe's own value."""
    (spec, stops), name = sweep.axes[0], sweep.metric.name
    linear = spec.kind in ("number", "integer") and not spec.log
    x = list(stops) if linear else list(range(len(stops)))
    y_title = better(f"Validation {sweep.metric.label}", sweep.metric.higher_is_better)
    chart = figure(spec.label, y_title, height=height, **_CLICKS)
    room = 0.04 * (np.ptp(np.array(x)) or 1)
    span = [np.min(x) - room, np.max(x) + room]
    chart.update_xaxes(tickvals=x, ticktext=[written(stop) for stop in stops], range=span)
    table = sweep.table(results)
    mean, margin = table[name].to_numpy(), np.nan_to_num(table.band.to_numpy())
    known = np.flatnonzero(np.isfinite(mean))
    for stretch in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        if len(stretch) > 1:
            edge = np.concatenate([(mean + margin)[stretch], (mean - margin)[stretch[::-1]]])
            look = {"fill": "toself", "fillcolor": faded(BLUE, 0.15), "mode": "none", "hoverinfo": "skip"}
            chart.add_scatter(x=np.array(x)[[*stretch, *stretch[::-1]]], y=edge, showlegend=False, **look)
    if np.isfinite(trivial := sweep.trivial(results)):
        _level(chart, sweep.baseline[0].recipe.label, span, trivial)
    for index, iteration in enumerate(sweep.early, start=2):
        line = {"color": colour(index), "width": 2, "dash": "dot"}
        early = sweep.table(results, iteration)[name]
        chart.add_scatter(
            x=x, y=early, name=f"Iteration {iteration}", mode="lines", line=line, hoverinfo="skip"
        )
    chart.add_scatter(
        x=x,
        y=mean.tolist(),
        name=f"Mean of {sweep.repeats}, with its 95% band" if margin.any() else sweep.metric.label,
        mode="lines+markers",
        line={"color": BLUE, "width": 3},
        marker={"size": 10},
        unselected={"marker": {"opacity": 1}},
        customdata=list(range(len(x))),
        text=[f"{sweep.describe(at)}<br>{score:.4f}" for at, score in zip(sweep.points, mean, strict=True)],
        hovertemplate="%{text}<extra></extra>",
    )
    for label, at, look in _marks(sweep, results, current):
        chart.add_scatter(x=[x[at]], y=[mean[at]], name=label, mode="markers", marker=look, hoverinfo="skip")
    for at in np.flatnonzero(table.problem != "").tolist():
        chart.add_annotation(x=x[at], y=0, yref="paper", yanchor="bottom", text="✕ failed", showarrow=False)
    return chart.update_layout(showlegend=True)


def sweep_map(sweep: Sweep, results: Results, current: bool = False) -> go.Figure:
    """The metric over two parameters. The stronger the colour, the better."""
    (across, columns), (down, rows) = sweep.axes
    table, higher = sweep.table(results), sweep.metric.higher_is_better
    mean = table[sweep.metric.name].to_numpy()
    x, y = np.divmod(np.arange(len(mean)), len(rows))
    chart = figure(across.label, down.label, height=460, **_CLICKS)
    for update, stops in ((chart.update_xaxes, columns), (chart.update_yaxes, rows)):
        ticks = {"tickvals": list(range(len(stops))), "ticktext": [written(stop) for stop in stops]}
        update(range=[-0.5, len(stops) - 0.5], showgrid=False, **ticks)
    # One wild corner would wash out the differences near the best, so the worst fifth shares a colour.
    known = mean[np.isfinite(mean)]
    low, high = np.quantile(known, [0.2, 1] if higher else [0, 0.8]) if len(known) else (0, 1)
    title = better(f"Validation {sweep.metric.label}", higher)
    chart.add_heatmap(
        z=mean.reshape(len(columns), len(rows)).T,
        zmin=low,
        zmax=high,
        colorscale=SEQUENTIAL,
        opacity=0.75,
        reversescale=not higher,
        colorbar={"title": {"text": title, "side": "right"}, "thickness": 14},
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    texts = [
        "✕ failed" if problem else "" if np.isnan(m) else f"{m:.4f}"
        for m, problem in zip(mean, table.problem, strict=True)
    ]
    # A heat map reports no clicks, so an unseen marker lies on each cell.
    chart.add_scatter(
        x=x,
        y=y,
        mode="markers+text" if len(mean) <= _MOST_LABELLED_CELLS else "markers",
        marker={"size": 30, "opacity": 0},
        text=texts,
        textfont={"size": 14},
        customdata=list(range(len(mean))),
        hovertext=[f"{sweep.describe(at)}<br>{text}" for at, text in zip(sweep.points, texts, strict=True)],
        hovertemplate="%{hovertext}<extra></extra>",
        showlegend=False,
    )
    for label, at, look in _marks(sweep, results, current):
        corner = x[at] + (0.36 if look is _STAR else -0.36)
        chart.add_scatter(
            x=[corner], y=[y[at]], name=label, mode="markers", marker=look | {"size": 16}, hoverinfo="skip"
        )
    return chart.update_layout(showlegend=True)


def search_progress(search: Search) -> go.Figure:
    """Each trial's score, and the best so far."""
    scores, higher = np.array(list(search.trials.values())), search.metric.higher_is_better
    best, trials = (np.fmax if higher else np.fmin).accumulate(scores), np.arange(1, len(scores) + 1)
    chart = figure("Trial", better(f"Validation {search.metric.label}", higher), height=380)
    chart.update_xaxes(tick0=0, dtick=int(np.ceil(len(scores) / 10)))
    title = search.recipe.method.title
    chart.add_scatter(
        x=trials, y=best, name="Best so far", mode="lines", line={"color": ORANGE, "width": 3, "shape": "hv"}
    )
    chart.add_scatter(
        x=trials,
        y=scores,
        name=f"A setting of {title}",
        mode="markers",
        marker={"color": BLUE, "size": 9},
        text=[recipe.label for recipe in search.trials],
        hovertemplate="%{text}<br>%{y:.4f}<extra></extra>",
    )
    _level(chart, "Where the search began", [1, max(len(scores), 2)], scores[0])
    return chart
