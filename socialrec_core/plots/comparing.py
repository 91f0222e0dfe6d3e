"""Charts of a comparison. A model has one colour in all of them, and baselines are grey.

An error bar is the 95% interval of a row's paired difference from the reference row, which is what p tests.
It reaches the reference's score exactly when that difference is within noise.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.protocols import PROTOCOLS, metric
from socialrec_core.evaluation.statistics import Estimate, written_p
from socialrec_core.plots.style import GREY, better, colour, faded, figure, safe
from socialrec_core.plots.training import focus

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x")
_ITERATIONS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_ZERO = {"zeroline": True, "zerolinecolor": GREY, "zerolinewidth": 1}


def _is_baseline(comparison: Comparison, label: str) -> bool:
    trivial = [PROTOCOLS[name].baseline for name in comparison.protocols]
    return any(job.recipe.model in trivial for job in comparison.rows[label])


def _look(comparison: Comparison, label: str) -> tuple[str, str]:
    """A row's colour and symbol."""
    if _is_baseline(comparison, label):
        return GREY, _SYMBOLS[0]
    index = [each for each in comparison.rows if not _is_baseline(comparison, each)].index(label)
    return colour(index), _SYMBOLS[index % len(_SYMBOLS)]


def _with_bar(comparison: Comparison, results: Results, label: str, name: str) -> Estimate:
    """A row's score, with the margin of its difference from the reference. With no reference, its own."""
    found = comparison.estimate(results, label, name)
    if comparison.reference(name) is None:
        return found
    return Estimate(found.mean, comparison.from_reference(results, label, name).margin)


def _add(
    chart: go.Figure, comparison: Comparison, label: str, x: Any, found: Sequence[Estimate], **more: Any
) -> None:
    """One row's estimates, with their intervals."""
    trivial, (shade, symbol) = _is_baseline(comparison, label), _look(comparison, label)
    chart.add_scatter(
        x=x,
        y=[each.mean for each in found],
        name=safe(label),
        error_y={"array": [each.margin for each in found], "color": faded(shade, 0.5), "width": 0},
        line={"color": shade, "width": 2, "dash": "dash" if trivial else "solid"},
        marker={"color": shade, "size": 10, "symbol": symbol},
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


def _far_behind(comparison: Comparison, results: Results, name: str) -> set[str]:
    """The rows that score under half of what the trivial baseline does. Drawn, they would squash the rest."""
    scores = {label: comparison.scores(results, label, name).mean() for label in comparison.rows}
    floor = max((scores[label] for label in scores if _is_baseline(comparison, label)), default=0) / 2
    if not (metric(name).higher_is_better and metric(name).is_accuracy):
        return set()
    return {label for label in scores if scores[label] < floor and label != comparison.reference(name)}


def _hiding(chart: go.Figure, labels: set[str]) -> go.Figure:
    """These rows appear on a click in the legend."""
    names = set(map(safe, labels))
    return chart.update_traces(visible="legendonly", selector=lambda trace: trace.name in names)


def _against(comparison: Comparison, name: str) -> str:
    """The title of an axis of differences."""
    chosen = metric(name)
    return better(f"{chosen.label}, against {safe(comparison.reference(name))}", chosen.higher_is_better)


def differences(comparison: Comparison, results: Results, name: str) -> go.Figure:
    """Each row's difference from the reference, best at the top. A bar that crosses zero is within noise."""
    scores = {label: comparison.scores(results, label, name).mean() for label in _labels(comparison, name)}
    labels = sorted(
        (label for label in scores if np.isfinite(scores[label])),
        key=scores.__getitem__,
        reverse=metric(name).higher_is_better,
    )
    rows = {"tickvals": list(range(len(labels))), "ticktext": list(map(safe, labels)), "showgrid": False}
    chart = figure(
        _against(comparison, name),
        "",
        height=100 + 30 * len(labels),
        showlegend=False,
        yaxis=rows | {"range": [len(labels) - 0.4, -0.6]},
        xaxis={"showgrid": True, **_ZERO},
    )
    far_behind = _far_behind(comparison, results, name)
    for place, label in enumerate(labels):
        gap, (shade, symbol) = comparison.from_reference(results, label, name), _look(comparison, label)
        if label in far_behind:
            text = f"← far behind, at {Estimate(gap.mean, gap.margin).signed}"
            chart.add_annotation(text=text, x=0, xref="paper", xanchor="left", y=place, showarrow=False)
            continue
        test = f"<br>{Estimate(gap.mean, gap.margin).signed}, p {safe(written_p(gap.p))}"
        chart.add_scatter(
            x=[0 if label == comparison.reference(name) else gap.mean],
            y=[place],
            name=safe(label),
            mode="markers",
            marker={"color": shade, "size": 10, "symbol": symbol},
            error_x={"array": [gap.margin], "color": shade, "width": 4},
            hovertext=[safe(label) + ("" if np.isnan(gap.p) else test)],
            hoverinfo="text",
        )
    return chart


def accuracy_against_time(comparison: Comparison, results: Results, name: str) -> go.Figure:
    chart = _scored("Training seconds, log scale (lower is better)", name, xaxis={"type": "log", "dtick": 1})
    for label in _labels(comparison, name):
        if comparison.runs(results, label):
            found = [_with_bar(comparison, results, label, name)]
            _add(chart, comparison, label, [comparison.seconds(results, label)], found, mode="markers")
    return _hiding(chart, _far_behind(comparison, results, name))


def convergence(comparison: Comparison, results: Results, name: str, training: bool = False) -> go.Figure:
    """Each model's mean over the folds against the iteration. Training curves show their whole range."""
    chart = _scored(f"Iteration, scored on the {'training' if training else 'test'} part", name)
    curves = {label: comparison.curve(results, label, name, training) for label in comparison.rows}
    means = {label: mean for label, curve in curves.items() if len(mean := curve.mean(axis=1).dropna())}
    last = max((mean.index[-1] for mean in means.values()), default=0) or 1
    for label, mean in means.items():
        # A model that trains in one step is a level line.
        iterations, values = (mean.index, mean) if len(mean) > 1 else ([0, last], [mean.iloc[0]] * 2)
        found = [Estimate(value, np.nan) for value in values]
        _add(chart, comparison, label, np.sqrt(iterations), found, mode="lines")
    # On a square-root scale the first few iterations, where most happens, have room.
    ticks = [tick for tick in _ITERATIONS if tick <= last and (tick == 0 or tick * 100 >= last)]
    chart.update_xaxes(tickvals=np.sqrt(ticks), ticktext=ticks)
    shown = means.keys() - _far_behind(comparison, results, name)
    starts, ends = ([means[label].iloc[place] for label in shown] for place in (0, -1))
    return chart if training else chart.update_yaxes(range=focus(ends, starts))


def by_group(comparison: Comparison, results: Results, name: str) -> go.Figure:
    """Each row's difference from the reference, on everyone and on each group."""
    labels = [label for label in _labels(comparison, name) if label != comparison.reference(name)]
    groups = {"Everyone": name.partition(":")[0]} | comparison.groups(results, name)
    places = np.arange(len(groups))
    titles = [safe(title).replace(" (", "<br>(") for title in groups]
    ticks = {"tickvals": places, "ticktext": titles, "range": [-0.5, len(groups) - 0.5]}
    y = _against(comparison, groups["Everyone"]).replace(", against", "<br>against")
    chart = figure("", y, height=400, showlegend=True, xaxis=ticks, yaxis=_ZERO)
    for label, shift in zip(labels, np.linspace(-0.42, 0.42, len(labels) + 2)[1:-1], strict=True):
        gaps = (comparison.from_reference(results, label, each) for each in groups.values())
        found = [Estimate(gap.mean, gap.margin) for gap in gaps]
        _add(chart, comparison, label, places + shift, found, mode="markers")
    return _hiding(chart, _far_behind(comparison, results, name))
