"""The Tune page's sweep and search."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.export import to_csv
from socialrec_core.evaluation.jobs import problem_of
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.search import Search, searchable
from socialrec_core.evaluation.statistics import NEGLIGIBLE
from socialrec_core.evaluation.sweeps import Sweep, grid, spec_of
from socialrec_core.models.params import Spec, Value, written
from socialrec_core.plots.tuning import search_progress, sweep_curve, sweep_map
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.jobs import on_request, results_of, run_jobs
from socialrec_core.ui.tasks.task import Report
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, download, hint, show_table
from socialrec_core.ui.widgets.model_controls import FOLDS
from socialrec_core.ui.widgets.text import plain

_POINTS = Spec("integer", 11, "points", "How many values are tried.", low=2, high=21, name="points")
_SIDE = Spec(
    "integer", 5, "points a side", "How many values of each parameter are tried.", low=2, high=11, name="side"
)
_REPEATS = Spec(
    "integer", 5, "repeats", "How many folds or seeds each setting is run on.", low=1, high=10, name="repeats"
)
_EARLY = Spec(
    "switch", False, "first iterations", "Also draw iterations 0, 1 and 2, where a start shows.", name="early"
)
_BUDGET = Spec(
    "integer",
    20,
    "time budget in seconds",
    "The search stops after this long.",
    low=2,
    high=1800,
    log=True,
    name="budget",
)
_NO_SECOND = "none"
# The chart fills the window, at one size while it grows and when it is finished.
_SWEEP_CSS = """<style>
.live-chart, .st-key-sweep_chart { height: max(400px, 100vh - 22rem) !important; flex: none !important; }
</style>"""


@dataclass
class Tuning:
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    search: tuple[Hashable, Search | None] = (None, None)
    """The last search, after all that decides its scores."""


def _carry(recipe: Recipe) -> None:
    current_tab().set_sliders(recipe.model, recipe.preset, dict(recipe.values))
    st.toast(plain(f"The sliders are now at {recipe.label}."), icon=":material/tune:")


def _offer(label: str, best: Recipe) -> None:
    help = "Put the best setting found on the sliders."
    st.button(label, help=help, icon=":material/star:", on_click=_carry, args=(best,))


def _values(spec: Spec, points: int, recipe: Recipe) -> list[Value]:
    """A slider for the range to sweep, and the values in it."""
    if spec.kind in ("switch", "choice"):
        return grid(spec, points)
    stops, ranges = spec.stops(), current_tab().keep(Tuning).ranges
    key, usual = f"range:{recipe.model}:{recipe.preset}:{spec.name}", float(spec.preset(recipe.preset))
    near = [stop for stop in stops if not (spec.log and usual) or usual / 10.1 < stop < usual * 10.1]
    ends = ranges.get(key, (near[0], near[-1]))
    low, high = st.select_slider(
        f"Range of {spec.symbol or spec.title}",
        stops,
        ends,
        written,
        key,
        "The lowest and highest value that is tried.",
        lambda: ranges.update({key: st.session_state[key]}),
    )
    return grid(spec, points, low, high)


def _sweep_figure(data: Dataset, sweep: Sweep) -> go.Figure:
    return (sweep_curve if len(sweep.axes) == 1 else sweep_map)(sweep, results_of(data), current=True)


def _hardly_differ(scores: Sequence[float]) -> bool:
    return len(scores) > 1 and bool(np.ptp(scores) < NEGLIGIBLE * abs(scores[0]))


def _draw_sweep(data: Dataset, sweep: Sweep, live: str) -> None:
    results = results_of(data)
    if not (sweep.best(results) or problem_of(sweep.jobs, results)):
        hint(f"Press **Run sweep** to try {len(sweep.points)} settings on validation data.")
        return
    key, table = f"sweep:{hash(sweep.recipe)}", sweep.table(results)
    advice = "Click any point to put it on the sliders."
    if _hardly_differ(table[sweep.metric.name].tolist()):
        advice = (
            f"**All points are within {NEGLIGIBLE:.1%}**, so the best means little. Sweep something else."
        )

    def clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            _carry(sweep.recipe_at(list(sweep.points)[int(np.ravel(point["customdata"])[0])]))

    chart(
        _sweep_figure(data, sweep),
        st.container(key="sweep_chart"),
        height="stretch",
        key=key,
        on_select=clicked,
        selection_mode="points",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if best := sweep.best(results):
            _offer(f"Use {sweep.describe(best)}", sweep.recipe_at(best))

        download("CSV", to_csv(table), "sweep.csv", "A row for each point.")
        st.caption(
            f"{sweep.metric.protocol.title}, on validation data. {advice}",
            help="The band shows how sure the curve's shape is: each fold's own level is taken out first.",
        )
    if problem := problem_of(sweep.jobs, results):
        st.warning(plain(f"Points marked ✕ have no score. {problem}"), icon=":material/warning:")


def _pick_parameters(data: Dataset, recipe: Recipe) -> list[str]:
    options = {name: spec_of(recipe, name).label for name in searchable(data, recipe)}
    first = controls.pick(
        "Sweep", options, "sweep", "The parameter to vary. The rest stay as on the sliders."
    )
    others = {_NO_SECOND: "Nothing"} | {name: label for name, label in options.items() if name != first}
    second = controls.pick("Against", others, "against", "A second parameter gives a heat map.")
    return [first] if second == _NO_SECOND else [first, second]


def show_sweep(data: Dataset, recipe: Recipe, target: str) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="bottom")
    with toolbar:
        names = _pick_parameters(data, recipe)
    with st.expander("Range, points and repeats"), st.container(horizontal=True, gap="medium"):
        points = controls.parameter(_POINTS if len(names) == 1 else _SIDE)
        values = {name: _values(spec_of(recipe, name), points, recipe) for name in names}
        repeats = controls.parameter(_REPEATS)
        help = "Folds change the split. Seeds keep the split and change the model's random start."
        over = controls.pick("Repeat over", {"folds": "Folds", "seeds": "Seeds"}, "over", help)
        early = (0, 1, 2) if len(names) == 1 and controls.parameter(_EARLY) else ()
    sweep = Sweep.of(data, recipe, values, target, repeats, "folds" if over == "folds" else "seeds", early)
    st.html(_SWEEP_CSS)
    draw, figure = partial(_draw_sweep, data, sweep), partial(_sweep_figure, data, sweep)
    run_jobs(data, sweep.jobs, "Run sweep", draw, toolbar, figure)


def _draw_search(search: Search, live: str) -> None:
    # The search goes on meanwhile, on another thread.
    search = copy(search)
    search.trials = dict(search.trials)
    if not (best := search.best):
        return
    left, right = st.columns([3, 2], gap="medium")
    chart(search_progress(search), left, key=f"search:{live}")
    start, label = next(iter(search.trials)), search.metric.label
    rows = [
        (spec.label, *(written(getattr(each.params, spec.name)) for each in (start, best)))
        for spec in search.specs
    ]
    rows.append((label, *(f"{search.trials[each]:.4f}" for each in (start, best))))
    with right:
        show_table(pd.DataFrame(rows, columns=["Setting", "At the start", "Suggested"]))
        if not live:
            _offer("Use these settings", best)
            tried = len(search.trials)
            st.caption(
                f"None of {tried} settings beats the start by {NEGLIGIBLE:.1%}. Keep it, or search others."
                if _hardly_differ([search.trials[start], search.trials[best]])
                else f"The best of {tried} settings is a little lucky. Check it on the Compare page."
            )


def show_search(data: Dataset, recipe: Recipe, target: str) -> None:
    specs = {name: spec_of(recipe, name) for name in searchable(data, recipe)}
    usual = [name for name, spec in specs.items() if spec.main and spec.kind == "number"] or list(specs)[:1]
    labels = {name: spec.label for name, spec in specs.items()}
    help = "The search may change these. The others stay as on the sliders."
    names = controls.pick_several("Parameters", labels, f"search_{recipe.model}", help, usual)
    *sliders, toolbar = st.columns([2, 2, 3], vertical_alignment="bottom", gap="medium")
    with sliders[0]:
        seconds = controls.parameter(_BUDGET)
    with sliders[1]:
        folds = controls.parameter(replace(FOLDS, default=3, low=1), "search_folds")
    # The searched sliders are no part of its identity, so using a suggestion keeps the search on screen.
    fixed = recipe.having({name: specs[name].preset(recipe.preset) for name in names})
    task = (data.fingerprint, fixed, names, target, folds)
    kept, results = current_tab().keep(Tuning), results_of(data)
    search = kept.search[1] if kept.search[0] == task else None

    def work(report: Report) -> None:
        going = search or Search(data, recipe, names, target, folds)
        kept.search = task, going
        for share in going.run(seconds, results):
            report(share, f"{len(going.trials)} settings tried", len(going.trials))

    def draw(live: str) -> None:
        if going := kept.search[1]:
            _draw_search(going, live)

    if names:
        help = "Optuna proposes each setting from the scores of those before it, on validation data."
        row = toolbar.container(horizontal=True, vertical_alignment="center")
        on_request(task, work, "Search on" if search else "Suggest settings", help, draw, row)
    if search and search.best:
        with st.empty().container():
            _draw_search(search, "")
    elif search:
        st.warning(
            "No setting has a score yet. Give the search more time, or fewer folds.",
            icon=":material/warning:",
        )
    else:
        advice = (
            "Press **Suggest settings** to search, starting from the sliders."
            if names
            else "Choose a parameter."
        )
        hint(advice)
