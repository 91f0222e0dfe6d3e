"""The Tune page's Suggest settings."""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from socialrec_core.data.checks import counted
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import Spec, written
from socialrec_core.evaluation.protocols import liked_note
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.search import Search, searchable
from socialrec_core.evaluation.statistics import NEGLIGIBLE
from socialrec_core.evaluation.sweeps import spec_of
from socialrec_core.plots.tuning import search_progress
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.jobs import on_request, results_of
from socialrec_core.ui.tasks.task import Report
from socialrec_core.ui.tune.settings import DRAWS_HELP, hardly_differ, offer
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, hint, show_table
from socialrec_core.ui.widgets.text import plain

_DRAWS = Spec("integer", 3, "validation draws", DRAWS_HELP, low=1, high=10, name="search_folds")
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


@dataclass
class LastSearch:
    key: Hashable = None
    """All that decides its scores."""
    search: Search | None = None


def _before_and_after(search: Search, start: Recipe, best: Recipe) -> pd.DataFrame:
    rows = [
        (spec.label, *(written(getattr(each.params, spec.name)) for each in (start, best)))
        for spec in search.specs
    ]
    label, draws = search.metric.label, len(search.scores[best])
    if draws > 1:
        rows.append(
            (f"{label}, mean of {draws} draws", *(f"{search.trials[each]:.4f}" for each in (start, best)))
        )
    first = f"{label} on the first draw, as on Train" if draws > 1 else f"{label}, as on Train"
    rows.append((first, *(f"{search.scores[each][0]:.4f}" for each in (start, best))))
    return pd.DataFrame(rows, columns=["Setting", "At the start", "Suggested"])


def _draw(search: Search, live: str) -> None:
    # The search goes on meanwhile, on another thread.
    search = copy(search)
    search.scores = dict(search.scores)
    if not (best := search.best):
        return
    left, right = st.columns([3, 2], gap="medium")
    chart(search_progress(search), left, key=f"search:{live}")
    start, tried = next(iter(search.scores)), len(search.scores)
    with right:
        show_table(_before_and_after(search, start, best))
        if live:
            return
        offer("Use these settings", best)
        if note := liked_note(search.data, search.metric):
            st.caption(note)
        if len(search.scores[best]) > 1:
            st.caption(
                "The search goes by the mean of several validation draws. Train scores only the first of"
                " them, so it shows the last row's figure."
            )
        st.caption(
            f"No setting so far beats the start by {NEGLIGIBLE:.1%}. Keep it, or search others."
            if hardly_differ([search.trials[start], search.trials[best]])
            else f"The best of {tried} settings is a little lucky. For a figure to report, score it on the"
            " test part, on Train or Compare."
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
        draws = controls.parameter(_DRAWS)
    # The searched sliders are no part of its key, so using a suggestion keeps the search on screen.
    fixed = recipe.having({name: specs[name].preset(recipe.preset) for name in names})
    key = (data.fingerprint, fixed, names, target, draws)
    last, results = current_tab().shelf.keep(LastSearch), results_of(data)
    search = last.search if last.key == key else None

    def work(report: Report) -> None:
        going = (last.key == key and last.search) or Search(data, recipe, names, target, draws)
        last.key, last.search = key, going
        for share in going.run(seconds, results):
            report(share, f"{counted(len(going.scores), 'setting')} tried", len(going.scores))

    def draw(live: str) -> None:
        if last.key == key and last.search:
            _draw(last.search, live)

    if names:
        help = "Optuna proposes each setting from the scores of those before it, on validation data."
        row = toolbar.container(horizontal=True, vertical_alignment="center")
        on_request(key, work, "Search on" if search else "Suggest settings", help, draw, row)
    if search and search.best:
        with st.empty().container():
            _draw(search, "")
    elif search:
        advice = search.problem or "Give the search more time, or fewer draws."
        st.warning(plain(f"No setting has a score yet. {advice}"), icon=":material/warning:")
    else:
        hint(
            "Press **Suggest settings** to search, starting from the sliders."
            if names
            else "Choose a parameter."
        )
