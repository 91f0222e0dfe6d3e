"""Charts of a comparison. A model has one colour in all of them, and baselines are grey."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from socialrec_core.evaluation.comparisons import NETWORKS, Comparison, Series
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.runs import Point
from socialrec_core.evaluation.statistics import Estimate, estimate
from socialrec_core.plots.grid import grid
from socialrec_core.plots.style import GREY, better, colour, faded, figure, safe
from socialrec_core.plots.training import Curve, metric_panel

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x")


def _is_baseline(comparison: Comparison, label: str) -> bool:
    return label in comparison.references.values() and label != NETWORKS["real"]


def _rivals(comparison: Comparison) -> list[str]:
    return [label for label in comparison.rows if not _is_baseline(comparison, label)]


def _add(
    chart: go.Figure, comparison: Comparison, label: str, x: Any, found: Sequence[Estimate], **more: Any
) -> None:
    """One row's estimates, with their intervals."""
    trivial = _is_baseline(comparison, label)
    index = 0 if trivial else _rivals(comparison).index(label)
    shade = GREY if trivial else colour(index)
    chart.add_scatter(
        x=x,
        y=[each.mean for each in found],
        name=safe(label),
        error_y={"array": [each.margin for each in found], "color": faded(shade, 0.5), "width": 0},
        line={"color": shade, "width": 2, "dash": "dash" if trivial else "solid"},
        marker={"color": shade, "size": 10, "symbol": _SYMBOLS[index % len(_SYMBOLS)]},
        hovertext=[f"{safe(label)}<br>{each}" for each in found],
        hoverinfo="text",
        **{"mode": "lines+markers"} | more,
    )


def _scored(x: str, name: str, label: str = "", **layout: Any) -> go.Figure:
    chosen = metric(name)
    return figure(
        x, better(label or chosen.label, chosen.higher_is_better), height=360, showlegend=True, **layout
    )


def _labels(comparison: Comparison, name: str) -> list[str]:
    return comparison.labels(metric(name).protocol.name)


def accuracy_against_time(comparison: Comparison, results: Results, name: str) -> go.Figure:
    chart = _scored("Training seconds, log scale (lower is better)", name, xaxis={"type": "log", "dtick": 1})
    for label in _labels(comparison, name):
        found = [estimate(comparison.scores(results, label, name))]
        _add(chart, comparison, label, [comparison.seconds(results, label)], found, mode="markers")
    return chart


def convergence(comparison: Comparison, results: Results, name: str, training: bool = False) -> go.Figure:
    """Each model's mean over the folds against the iteration. Training curves show their whole range."""
    curves, lines = [], {}
    for label in comparison.rows:
        mean = comparison.curve(results, label, name, training).mean(axis=1).dropna()
        points = [Point(iteration, 0, {}, {name: value}) for iteration, value in mean.items()]
        if not _is_baseline(comparison, label):
            curves.append(Curve(safe(label), points or [Point(0, 0, {})]))
        elif points:
            lines[safe(label)] = points[-1].held
    panel = metric_panel(name, curves, [], lines)
    panel.subtitle = f"{'Training' if training else 'Test'} part, mean over folds"
    if training:
        panel.yaxis, panel.notes = {}, [note for note in panel.notes if note["text"] in lines]
    return grid([panel]).update_layout(height=360, margin={"t": 76 + 22 * (len(curves) > 3)})


def by_group(comparison: Comparison, results: Results, name: str) -> go.Figure:
    """All users and each group side by side, a marker a row."""
    labels = _labels(comparison, name)
    everyone = {label: estimate(comparison.scores(results, label, name)) for label in labels}
    groups = {"All users": everyone} | comparison.by_group(results, name)
    places = np.arange(len(groups))
    ticks = {"tickvals": places, "ticktext": list(groups), "range": [-0.5, len(groups) - 0.5]}
    chart = _scored("Users, by their training interactions and links", name, xaxis=ticks)
    for label, shift in zip(labels, np.linspace(-0.35, 0.35, len(labels) + 2)[1:-1], strict=True):
        _add(
            chart, comparison, label, places + shift, [row[label] for row in groups.values()], mode="markers"
        )
    return chart


def by_length(comparison: Comparison, results: Results, name: str) -> go.Figure:
    """A metric such as ``precision@10`` at every list length that was scored."""
    base, protocol = name.partition("@")[0], metric(name).protocol
    names = [each.name for each in comparison.metrics(protocol.name) if each.name.startswith(base + "@")]
    ks = [int(each.partition("@")[2]) for each in names]
    chart = _scored("List length K", name, f"{protocol.labels[base]}@K", xaxis={"tickvals": ks})
    for label in _labels(comparison, name):
        _add(
            chart,
            comparison,
            label,
            ks,
            [estimate(comparison.scores(results, label, each)) for each in names],
        )
    return chart


def series(plan: Series, results: Results, name: str) -> go.Figure:
    x, first = np.array(list(plan.comparisons)), next(iter(plan.comparisons.values()))
    chart = _scored(plan.title, name, xaxis={"tickvals": x})
    for label in _labels(first, name):
        _add(
            chart,
            first,
            label,
            x,
            [estimate(each.scores(results, label, name)) for each in plan.comparisons.values()],
        )
    return chart
