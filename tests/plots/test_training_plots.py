import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from socialrec_core.evaluation.runs import Point
from socialrec_core.plots.style import safe
from socialrec_core.plots.training import Curve, focus, metric_chart, training_charts

BASELINES = {"Mean + biases": {"rmse": 0.8, "mae": 0.6}}


def curve(label, errors):
    scores = [{"rmse": error, "mae": error - 0.2} for error in errors]
    return Curve(
        label, [Point(i, 0, {"error": 100 / (i + 1), "ridge": i}, s, s) for i, s in enumerate(scores)]
    )


def test_a_wild_start_is_left_off_and_named():
    layout = metric_chart("rmse", [curve("run", [3.1, 0.81, 0.79, 0.785])], BASELINES).layout
    low, high = layout.yaxis.range
    assert 0.77 < low < 0.785 and 0.81 < high < 0.87
    assert [note.text for note in layout.annotations] == ["↑ starts at 3.1"]


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.lists(st.floats(-1e9, 1e9)))
def test_the_range_holds_every_result(results, others):
    low, high = focus([*results, math.nan], others)
    assert low <= min(results) and max(results) <= high


def test_each_run_is_named_once_in_a_legend_under_the_chart():
    runs = [curve("one", [0.9, 0.8]), curve("two", [0.85, math.nan, 0.82])]
    loss, _, rmse, mae = training_charts(["error"], (), runs, BASELINES)
    assert [trace.name for trace in loss.data] == ["total", "error", "ridge"]
    assert [trace.name for trace in rmse.data] == ["one", "two", "Mean + biases"]
    assert mae.data[1].y == pytest.approx((0.65, 0.62)) and mae.layout.legend.y == 0


def test_text_loses_its_markup():
    assert not set("<>$") & set(safe("<a href='x'>$1$</a>")) and "%{" not in safe("%{y}")
