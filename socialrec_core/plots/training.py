"""Charts of how runs went: a metric against the iteration or the list's length, and the loss."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from socialrec_core.evaluation.protocols import PROTOCOLS, Scores, metric
from socialrec_core.evaluation.runs import Point
from socialrec_core.plots.style import BLUE, GREY, PALETTE, better, colour, figure

_TICKS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_ENDS = (5, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
# A value this many times further out than the spread of the results is left off the chart.
_REACH = 2.5
# The ratios between a loss's largest and smallest term that each kind of axis can show.
_WIDEST_LINEAR, _WIDEST_LOGARITHMIC = 30, 1e5

Plain = dict[str, Any]
Series = tuple[list[int], list[float]]


@dataclass(frozen=True)
class Curve:
    label: str
    points: Sequence[Point]

    def series(self, name: str, part: str = "held") -> Series:
        """The iterations where `name` is known, and its values there. `part` is a field of `Point`."""
        pairs = [(point.iteration, getattr(point, part).get(name, math.nan)) for point in self.points]
        pairs = [pair for pair in pairs if math.isfinite(pair[1])]
        return [iteration for iteration, _ in pairs], [value for _, value in pairs]

    @property
    def latest(self) -> Scores:
        return next((point.held for point in reversed(self.points) if point.held), {})


def focus(results: Iterable[float], others: Iterable[float]) -> list[float] | None:
    """An axis range that holds all `results`, and those `others` that would not squash their differences."""
    kept = [value for value in results if math.isfinite(value)]
    if not kept:
        return None
    reach = _REACH * max(max(kept) - min(kept), 0.01 * abs(max(kept)))
    low, high = min(kept) - reach, max(kept) + reach
    kept += [min(max(value, low), high) for value in others]
    margin = 0.15 * (max(kept) - min(kept)) or 0.02 * abs(kept[0]) or 0.1
    return [min(kept) - margin, max(kept) + margin]


def _line(name: str, x: Sequence[float], y: Sequence[float], shade: str, width: float, **line: str) -> Plain:
    return {
        "name": name,
        "x": list(x),
        "y": y,
        "mode": "lines+markers" if len(x) <= (31 if width > 2 else 1) else "lines",
        "line": {"color": shade, "width": width, **line},
        "marker": {"size": 6},
    }


def _over_time(name: str, series: Series, shade: str, width: float = 3, **line: str) -> Plain:
    """Iterations lie on a square-root scale, so that the first few, where most happens, have room."""
    iterations, values = series
    trace = _line(name, [round(math.sqrt(each), 3) for each in iterations], values, shade, width, **line)
    hover = f"{name}<br>iteration %{{customdata}}: %{{y:.4~g}}<extra></extra>"
    return trace | {"customdata": iterations, "hovertemplate": hover}


def _time_axis(curves: Iterable[Curve]) -> Plain:
    last = max((curve.points[-1].iteration for curve in curves), default=0)
    end = next((end for end in _ENDS if end >= last), last)
    ticks = [tick for tick in _TICKS if tick < end / 1.6 and (tick == 0 or tick * 60 >= end)] + [end]
    width = math.sqrt(end)
    return {
        "range": [-0.03 * width, 1.03 * width],
        "tickvals": list(map(math.sqrt, ticks)),
        "ticktext": ticks,
    }


def _chart(title: str, x: str, y: str, traces: Sequence[Plain], **axes: Plain) -> go.Figure:
    """The legend lies under the chart, which grows to hold it, so that it never covers the title."""
    legend = {"y": 0, "yref": "container", "yanchor": "bottom"}
    chart = figure(
        x, y, title, 330 + 10 * len(traces), legend=legend, showlegend=True, margin={"t": 34}, **axes
    )
    return chart.add_traces([go.Scatter(trace) for trace in traces])


def _level(name: str, value: float, axis: Plain, shade: str, width: float, dash: str) -> Plain:
    trace = _line(name, axis["range"], [value, value], shade, width, dash=dash)
    return trace | {"mode": "lines", "hovertemplate": f"{name}: %{{y:.4~g}}<extra></extra>"}


def _dashes(baselines: Mapping[str, Scores], name: str) -> list[tuple[str, str]]:
    """The baselines that have this metric, each with its pattern."""
    known = [label for label, scores in baselines.items() if math.isfinite(scores.get(name, math.nan))]
    return list(zip(known, ("dash", "dot"), strict=False))


def metric_chart(
    name: str, runs: Sequence[Curve], baselines: Mapping[str, Scores] | None = None, part: str = "validation"
) -> go.Figure:
    """One metric against the iteration, beside dashed `baselines`. `part` says what was scored."""
    measure, axis, lines = metric(name), _time_axis(runs), baselines or {}
    traces: list[Plain] = []
    results: list[float] = []
    others: list[float] = []
    for index, curve in enumerate(runs):
        iterations, values = curve.series(name)
        if not values:
            continue
        if len(curve.points) == 1:
            # A model that learns in one step is a level to compare with.
            traces.append(_level(curve.label, values[0], axis, colour(index), 3, "solid"))
        else:
            traces.append(_over_time(curve.label, (iterations, values), colour(index)))
        results += [values[-1], max(values) if measure.higher_is_better else min(values)]
        others += values
    for label, dash in _dashes(lines, name):
        results.append(lines[label][name])
        traces.append(_level(label, results[-1], axis, GREY, 2, dash))
    bounds, y = focus(results, others), better(measure.label, measure.higher_is_better)
    chart = _chart(f"{measure.label}, {part}", "Iteration", y, traces, xaxis=axis, yaxis={"range": bounds})
    if bounds and others and not bounds[0] <= others[0] <= bounds[1]:
        above = others[0] > bounds[1]
        place = {"x": 1, "xref": "paper", "y": bounds[above], "yanchor": "top" if above else "bottom"}
        chart.add_annotation(
            place, text=f"{'↑' if above else '↓'} starts at {others[0]:.3g}", showarrow=False
        )
    return chart


def loss_chart(run: Curve) -> go.Figure:
    """The loss and each of its terms that is not always zero."""
    terms = {name: run.series(name, "terms") for name in run.points[-1].terms}
    terms = {name: series for name, series in terms.items() if any(series[1])}
    total = [point.iteration for point in run.points], [point.loss for point in run.points]
    traces = [] if len(terms) == 1 else [_over_time("total", total, BLUE)]
    for index, (name, series) in enumerate(terms.items()):
        shade, width = (BLUE, 3) if len(terms) == 1 else (PALETTE[-1 - index % (len(PALETTE) - 1)], 2)
        traces.append(_over_time(name, series, shade, width))
    sizes = [value for _, values in terms.values() for value in values if value]
    y, scale = "Loss", {}
    if sizes and 0 < _WIDEST_LINEAR * min(sizes) < max(total[1]):
        low, high = max(min(sizes), max(total[1]) / _WIDEST_LOGARITHMIC), max(total[1])
        bounds = [math.log10(low) - 0.2, math.log10(high) + 0.2]
        y, scale = "Loss (log scale)", {"type": "log", "range": bounds, "dtick": 1, "exponentformat": "SI"}
    return _chart(
        "What training minimises, by term", "Iteration", y, traces, xaxis=_time_axis([run]), yaxis=scale
    )


def fit_chart(run: Curve) -> go.Figure:
    """Training beside validation error."""
    traces = [
        _over_time(f"{metric(name).label}, {word}", run.series(name, part), shade, 2, dash=dash)
        for name, shade in (("rmse", BLUE), ("mae", PALETTE[6]))
        for part, word, dash in (("held", "validation", "solid"), ("training", "training", "dot"))
    ]
    return _chart(
        "A growing gap is overfitting", "Iteration", "Rating error", traces, xaxis=_time_axis([run])
    )


def length_chart(
    base: str, ks: Sequence[int], runs: Sequence[Curve], baselines: Mapping[str, Scores]
) -> go.Figure:
    """A metric such as ``ndcg`` against the length of the list, at each run's latest iteration."""
    names = [f"{base}@{k}" for k in ks]
    measure = metric(names[0])
    label = f"{measure.protocol.labels[base]}@k"
    traces = [
        _line(curve.label, ks, [curve.latest[name] for name in names], colour(index), 3)
        for index, curve in enumerate(runs)
        if names[0] in curve.latest
    ]
    for line, dash in _dashes(baselines, names[0]):
        traces.append(_line(line, ks, [baselines[line][name] for name in names], GREY, 2, dash=dash))
    y = better(label, measure.higher_is_better)
    return _chart(f"{label}, validation", "List length k", y, traces, xaxis={"tickvals": list(ks)})


def training_charts(
    protocols: Sequence[str], ks: Sequence[int], runs: Sequence[Curve], baselines: Mapping[str, Scores]
) -> list[go.Figure]:
    """Every chart of the first run, with the others beside it."""
    charts = [loss_chart(runs[0])] if runs[0].points[-1].terms else []
    if charts and runs[0].series("rmse", "training")[0]:
        charts.append(fit_chart(runs[0]))
    for protocol in (PROTOCOLS[name] for name in protocols):
        # Two metrics say enough of a protocol. The table of scores has them all.
        for base in list(protocol.labels)[:2]:
            charts.append(metric_chart(base + "".join(f"@{k}" for k in protocol.ks[-1:]), runs, baselines))
            if protocol.ks:
                charts.append(length_chart(base, ks, runs, baselines))
    return charts
