"""The curves of runs in progress."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap

from socialrec_core.evaluation.protocols import PROTOCOLS, Metric, Scores, metric
from socialrec_core.evaluation.runs import Point
from socialrec_core.plots.grid import Panel, Plain
from socialrec_core.plots.style import BLUE, GREY, PALETTE, colour, faded

_TICKS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_ENDS = (5, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
# A value this many times further out than the spread of the results is left off the chart.
_REACH = 2.5
_EARLIER = "Earlier runs"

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

    def settled(self, name: str, tolerance: float) -> int | None:
        """From which iteration `name` stays within this share of its last value; None if only at the end."""
        iterations, values = self.series(name)
        far = (at for at, value in enumerate(values) if abs(value - values[-1]) > tolerance * abs(values[-1]))
        first = max(far, default=-1) + 1
        return iterations[first] if first < len(values) - 1 else None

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
        "x": x,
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


def _direction(measure: Metric) -> str:
    return f"{'higher' if measure.higher_is_better else 'lower'} is better"


def _level(name: str, value: float, axis: Plain, shade: str, width: float, dash: str) -> Plain:
    trace = _line(name, axis["range"], [value, value], shade, width, dash=dash)
    return trace | {"mode": "lines", "hovertemplate": f"{name}: %{{y:.4~g}}<extra></extra>"}


def _dashes(baselines: Mapping[str, Scores], name: str) -> list[tuple[str, str]]:
    """The baselines that have this metric, each with its pattern."""
    known = [label for label, scores in baselines.items() if math.isfinite(scores.get(name, math.nan))]
    return list(zip(known, ("dash", "dot"), strict=False))


def metric_panel(
    name: str, runs: Sequence[Curve], earlier: Sequence[Curve], baselines: Mapping[str, Scores]
) -> Panel:
    """One validation metric against the iteration. `earlier` runs, the newest last, are faint."""
    measure, axis = metric(name), _time_axis([*runs, *earlier])
    title = f"<b>{measure.label}</b> · {_direction(measure)}"
    panel = Panel(title, f"{measure.protocol.title}, validation", "Iteration", measure.label, xaxis=axis)
    results: list[float] = []
    others: list[float] = []
    for age, curve in enumerate(reversed(earlier)):
        iterations, values = curve.series(name)
        shade = faded(GREY, 0.65 / (1 + 0.5 * age))
        if len(values) == 1:
            panel.traces.append(_level(curve.label, values[0], axis, shade, 2, "solid") | {"name": _EARLIER})
        elif values:
            panel.traces.append(_over_time(curve.label, (iterations, values), shade, 2) | {"name": _EARLIER})
        others += values[-1:] if age == 0 else []
    for label, dash in _dashes(baselines, name):
        value = baselines[label][name]
        results.append(value)
        panel.traces.append(_level(label, value, axis, GREY, 2, dash) | {"showlegend": False})
        # The label takes the side of its line that the leading curve does not end on.
        side = "top" if runs[0].latest.get(name, value) > value else "bottom"
        place = {"x": 1, "y": value, "xanchor": "right", "yanchor": side}
        panel.notes.append(place | {"text": label, "font": {"size": 12}})
    for index, curve in reversed(list(enumerate(runs))):
        iterations, values = curve.series(name)
        if not values:
            continue
        panel.traces.append(
            _over_time(curve.label, (iterations, values), colour(index)) | {"legendrank": index}
        )
        if not curve.points[-1].terms and len(values) == 1:
            # A model that learns in one step is a level to compare with.
            panel.traces.append(_level(curve.label, values[0], axis, colour(index), 3, "solid"))
        results += [values[-1], max(values) if measure.higher_is_better else min(values)]
        others += values
    if bounds := focus(results, others):
        panel.yaxis = {"range": bounds}
        start = runs[0].series(name)[1][:1]
        if start and not bounds[0] <= start[0] <= bounds[1]:
            above = start[0] > bounds[1]
            place = {"x": 0.3, "y": bounds[above], "xanchor": "left", "yanchor": "top" if above else "bottom"}
            text = f"{'↑' if above else '↓'} starts at {start[0]:.3g}"
            panel.notes.append(place | {"text": text, "font": {"size": 12}})
    return panel


def loss_panel(run: Curve, axis: Plain) -> Panel:
    """The loss and each of its terms that is not always zero."""
    terms = {name: run.series(name, "terms") for name in run.points[-1].terms}
    terms = {name: series for name, series in terms.items() if any(series[1])}
    total = [point.iteration for point in run.points], [point.loss for point in run.points]
    logarithmic = bool(terms) and all(min(values) >= 0 for _, values in terms.values())
    scale = "Loss (log scale)" if logarithmic else "Loss"
    panel = Panel("<b>Loss</b> · lower is better", "What training minimises, by term", "Iteration", scale)
    panel.xaxis, panel.own_legend = axis, True
    if len(terms) != 1:
        panel.traces.append(_over_time("total", total, BLUE))
    for index, (name, series) in enumerate(terms.items()):
        shade, width = (BLUE, 3) if len(terms) == 1 else (PALETTE[-1 - index % (len(PALETTE) - 1)], 2)
        panel.traces.append(
            _over_time("<br>".join(wrap(name, 12, break_long_words=False)), series, shade, width)
        )
    if logarithmic:
        low, high = min(value for _, values in terms.values() for value in values if value), max(total[1])
        if high > 30 * low:
            bounds = [math.log10(max(low, high / 1e5)) - 0.2, math.log10(high) + 0.2]
            panel.yaxis = {"type": "log", "range": bounds, "dtick": 1, "exponentformat": "SI"}
        else:
            panel.y = "Loss"
    return panel


def fit_panel(run: Curve, axis: Plain) -> Panel:
    """Training beside validation error."""
    title, subtitle = "<b>Training against validation</b> · lower is better", "A growing gap is overfitting"
    panel = Panel(title, subtitle, "Iteration", "Rating error", xaxis=axis, own_legend=True)
    for name, shade in (("rmse", BLUE), ("mae", PALETTE[6])):
        for part, word, dash in (("held", "val.", "solid"), ("training", "train", "dot")):
            label = f"{metric(name).label} {word}"
            panel.traces.append(_over_time(label, run.series(name, part), shade, 2, dash=dash))
    return panel


def length_panel(
    base: str, ks: Sequence[int], runs: Sequence[Curve], baselines: Mapping[str, Scores]
) -> Panel:
    """A metric such as ``ndcg`` against the length of the list, at each run's latest iteration."""
    names = [f"{base}@{k}" for k in ks]
    measure = metric(names[0])
    label = f"{measure.protocol.labels[base]}@k"
    title = f"<b>{label}</b> · {_direction(measure)}"
    panel = Panel(title, f"{measure.protocol.title}, validation", "List length k", label)
    panel.xaxis = {"tickvals": list(ks)}
    for line, dash in _dashes(baselines, names[0]):
        values = [baselines[line][name] for name in names]
        panel.traces.append(_line(line, ks, values, GREY, 2, dash=dash) | {"showlegend": False})
        place = {"x": 1, "y": values[-1] if dash == "dash" else values[len(ks) // 2], "yanchor": "top"}
        panel.notes.append(place | {"text": line, "xanchor": "right", "font": {"size": 12}})
    for index, curve in reversed(list(enumerate(runs))):
        if names[0] in curve.latest:
            values = [curve.latest[name] for name in names]
            panel.traces.append(_line(curve.label, ks, values, colour(index), 3) | {"legendrank": index})
    return panel


def training_panels(
    protocols: Sequence[str],
    ks: Sequence[int],
    runs: Sequence[Curve],
    earlier: Sequence[Curve],
    baselines: Mapping[str, Scores],
) -> list[Panel]:
    """Every chart of the first run, with the others beside it; the most telling ones first."""
    leading: list[Panel] = []
    trailing: list[Panel] = []
    for protocol in (PROTOCOLS[name] for name in protocols):
        # Two metrics say enough of a protocol while training goes on. The final table has them all.
        bases = list(protocol.labels)[:2]
        names = [f"{base}@{k}" for base in bases for k in protocol.ks] or bases
        over_time = [metric_panel(name, runs, earlier, baselines) for name in names]
        (leading if len(leading) + len(over_time) <= 5 else trailing).extend(over_time)
        trailing += [length_panel(base, ks, runs, baselines) for base in bases if protocol.ks]
    if runs[0].points[-1].terms:
        leading.append(loss_panel(runs[0], leading[0].xaxis))
        if runs[0].series("rmse", "training")[0]:
            leading.append(fit_panel(runs[0], leading[0].xaxis))
    return leading + trailing
