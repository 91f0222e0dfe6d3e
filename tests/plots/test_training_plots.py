import math

import plotly.graph_objects as go
from hypothesis import given
from hypothesis import strategies as st

from socialrec_core.evaluation.runs import Point
from socialrec_core.plots.grid import grid
from socialrec_core.plots.style import safe
from socialrec_core.plots.training import Curve, focus, metric_panel, training_panels

BASELINES = {"Mean + biases": {"rmse": 0.8, "mae": 0.6}}


def curve(label, errors):
    scores = [{"rmse": error, "mae": error - 0.2} for error in errors]
    return Curve(
        label, [Point(i, 0, {"error": 100 / (i + 1), "ridge": i}, s, s) for i, s in enumerate(scores)]
    )


def test_a_wild_start_is_left_off_and_named():
    panel = metric_panel("rmse", [curve("run", [3.1, 0.81, 0.79, 0.785])], [], BASELINES)
    low, high = panel.yaxis["range"]
    assert 0.77 < low < 0.785 and 0.81 < high < 0.87
    assert "↑ starts at 3.1" in [note["text"] for note in panel.notes]


def test_a_bad_earlier_run_does_not_squash_the_current_one():
    panel = metric_panel("rmse", [curve("run", [0.8, 0.785])], [curve("before", [1.4, 1.2])], BASELINES)
    assert panel.yaxis["range"][1] < 0.87


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.lists(st.floats(-1e9, 1e9)))
def test_the_range_holds_every_result(results, others):
    low, high = focus([*results, math.nan], others)
    assert low <= min(results) and max(results) <= high


def test_the_unchecked_figure_passes_plotlys_own_checks_and_names_each_run_once():
    runs = [curve("one", [0.9, 0.8]), curve("two", [0.85, math.nan, 0.82])]
    panels = training_panels(["error"], (), runs, [curve("a", [1, 0.9]), curve("b", [0.9])], BASELINES)
    figure = go.Figure(grid(panels).to_dict())
    listed = [trace.name for trace in figure.data if trace.showlegend and trace.legend == "legend"]
    assert sorted(listed) == ["Earlier runs", "one", "two"]
    assert [panel.y for panel in panels] == ["RMSE", "MAE", "Loss (log scale)", "Rating error"]


def test_text_loses_its_markup():
    assert not set("<>$") & set(safe("<a href='x'>$1$</a>")) and "%{" not in safe("%{y}")


def test_a_curve_has_settled_only_once_it_never_leaves_the_tolerance_again():
    def settled(*values):
        points = [Point(2 * at, 0, {}, {"rmse": value}) for at, value in enumerate(values)]
        return Curve("run", points).settled("rmse", 0.01)

    assert settled(2, 1, 1.1, 1.005, 1) == 6
    assert settled(1, 1) == 0
    assert settled(3, 2, 1) is settled(1) is settled() is None
