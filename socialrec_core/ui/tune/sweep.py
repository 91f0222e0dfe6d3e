"""The Tune page's sweep."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.export import to_csv
from socialrec_core.data.spec import Spec, Value
from socialrec_core.evaluation.jobs import Results, problem_of, scores_of
from socialrec_core.evaluation.protocols import liked_note, metric
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.search import searchable
from socialrec_core.evaluation.statistics import NEGLIGIBLE
from socialrec_core.evaluation.sweeps import Setting, Sweep, exported, grid, spec_of
from socialrec_core.plots.tuning import sweep_curve, sweep_map
from socialrec_core.ui.tasks.jobs import results_of, run_jobs
from socialrec_core.ui.tune.settings import DRAWS_HELP, hardly_differ, offer, use
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, download, hint
from socialrec_core.ui.widgets.text import plain

_POINTS = Spec("integer", 11, "points", "How many values are tried.", low=2, high=21, name="points")
_SIDE = Spec(
    "integer", 5, "points a side", "How many values of each parameter are tried.", low=2, high=11, name="side"
)
_REPEATS = Spec("integer", 5, "repeats", "How often each setting is run.", low=1, high=10, name="repeats")
_EARLY = Spec(
    "switch", False, "first iterations", "Also draw iterations 0, 1 and 2, where a start shows.", name="early"
)
_NO_SECOND = "none"
# A logarithmic slider is first swept from a tenth of its preset to ten times it, both ends included.
_USUAL_REACH = 10.1
# The chart fills the window, at one size while it grows and when it is finished.
_CSS = """<style>
[class*="st-key-sweep_chart"] { height: max(360px, 100vh - 24rem) !important; flex: none !important; }
</style>"""


def pick_parameters(data: Dataset, recipe: Recipe) -> list[Spec]:
    """One or two parameters. The first on offer is one that acts on the model's own score."""
    specs = {name: spec_of(recipe, name) for name in searchable(data, recipe)}
    labels = {name: spec.label for name, spec in specs.items()}
    usual = next((name for name, spec in specs.items() if not spec.measure), None)
    help = "The parameter to vary. The rest stay as on the sliders."
    first = controls.pick("Sweep", labels, "sweep", help, usual)
    others = {_NO_SECOND: "Nothing"} | {name: label for name, label in labels.items() if name != first}
    second = controls.pick("Against", others, "against", "A second parameter gives a heat map.")
    return [specs[name] for name in (first, second) if name != _NO_SECOND]


def _values(spec: Spec, points: int, recipe: Recipe) -> list[Value]:
    """Sliders for both ends of the range to sweep, and the values in it."""
    if spec.kind in ("switch", "choice"):
        return grid(spec, points)
    stops, usual = [float(stop) for stop in spec.stops()], float(spec.preset(recipe.preset))
    if spec.log and usual:
        stops = [stop for stop in stops if 1 / _USUAL_REACH < stop / usual < _USUAL_REACH] or stops
    ends = []
    for end, stop in (("lowest", stops[0]), ("highest", stops[-1])):
        title, help = f"{end} {spec.symbol or spec.title}", f"The {end} value that is tried."
        control = replace(
            spec, default=spec.check(stop), paper=None, published="", title=title, symbol="", help=help
        )
        ends.append(controls.parameter(control, f"{end}_{recipe.model}_{spec.name}"))
    return grid(spec, points, *sorted(ends)) or sorted(ends)


def _advice(data: Dataset, sweep: Sweep, results: Results, best: Setting | None) -> str:
    """What the figures are, how they relate to Train's, and what to do next."""
    table, measure = sweep.table(results), sweep.metric
    said = [f"{measure.protocol.title}, on validation data, split {sweep.recipe.holdout.label}."]
    said.append(liked_note(data, measure))
    if best and len(sweep.points[best]) > 1:
        first = scores_of(sweep.points[best], results, measure.name)[0]
        said.append(
            f"Each point is the mean of {sweep.repeats}. Train scores only the first of them, which gives"
            f" **{first:.4f}** at the best point."
        )
    if not hardly_differ(table[measure.name].tolist()):
        return " ".join([*said, "Click any point to put it on the sliders."])
    others = [metric(spec.measure).label for spec, _ in sweep.axes if spec.measure not in ("", measure.name)]
    instead = f"Judge it by {others[0].lower()}, on which it acts." if others else "Sweep something else."
    return " ".join(
        [*said, f"**All points are within {NEGLIGIBLE:.1%}**, so the best means little.", instead]
    )


def _draw(data: Dataset, sweep: Sweep, live: str) -> None:
    results = results_of(data)
    best, problem = sweep.best(results), problem_of(sweep.jobs, results)
    if not (best or problem or live):
        hint(f"Press **Run sweep** to try {len(sweep.points)} settings on validation data.")
        return
    figure = (sweep_curve if len(sweep.axes) == 1 else sweep_map)(sweep, results, current=True)
    area, key = st.container(key=f"sweep_chart{live}"), f"sweep:{hash(sweep.recipe)}{live}"
    if live:
        chart(figure, area, height="stretch", key=key)
        return

    def clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            use(sweep.recipe_at(list(sweep.points)[int(np.ravel(point["customdata"])[0])]))

    chart(figure, area, height="stretch", key=key, on_select=clicked, selection_mode="points")
    with st.container(horizontal=True, vertical_alignment="center"):
        if best:
            offer(f"Use {sweep.describe(best)}", sweep.recipe_at(best))
        download("CSV", to_csv(exported(data, sweep, results)), "sweep.csv", "A row for each point.")
        st.container().caption(_advice(data, sweep, results, best))
    if problem:
        st.warning(plain(f"Points marked ✕ have no score. {problem}"), icon=":material/warning:")


def show_sweep(data: Dataset, recipe: Recipe, specs: Sequence[Spec], target: str, toolbar: Any) -> None:
    with st.expander("Range, points and repeats"), st.container(horizontal=True, gap="medium"):
        points = controls.parameter(_POINTS if len(specs) == 1 else _SIDE)
        values = {spec.name: _values(spec, points, recipe) for spec in specs}
        repeats = controls.parameter(_REPEATS)
        help = f"{DRAWS_HELP} Seeds keep the first draw, and change the model's random start."
        over = controls.pick("Repeat over", {"folds": "Validation draws", "seeds": "Seeds"}, "over", help)
        early = (0, 1, 2) if len(specs) == 1 and controls.parameter(_EARLY) else ()
    sweep = Sweep.of(data, recipe, values, target, repeats, "folds" if over == "folds" else "seeds", early)
    st.html(_CSS)
    run_jobs(data, sweep.jobs, "Run sweep", partial(_draw, data, sweep), toolbar)
