"""The Compare page's choices, tables, charts and exports."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.export import to_csv
from socialrec_core.evaluation.comparisons import Comparison, can_drop_network, network_answer
from socialrec_core.evaluation.protocols import PROTOCOLS, baselines, metric, possible_protocols
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Watch
from socialrec_core.evaluation.tables import caption, readable, readable_groups, to_latex
from socialrec_core.models.method import methods
from socialrec_core.plots import comparing
from socialrec_core.plots.report import html_report
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.jobs import results_of, run_jobs
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, download, hint, show_table
from socialrec_core.ui.widgets.model_controls import USUAL_MODELS
from socialrec_core.ui.widgets.text import plain

_VERSIONS = {"recommended": "Recommended", "paper": "Paper", "sliders": "My sliders"}
# Convergence curves score this many users. Ranking a whole catalogue costs far more than scoring ratings.
_WATCHED_USERS = {"error": 5000, "order": 5000}
_WATCHED_FOR_LISTS = 300


def scorable(data: Dataset, protocol: str) -> list[str]:
    """The models that can train on `data` and be scored by this protocol."""
    return [
        name
        for name, each in methods().items()
        if not each.lacks(data) and protocol in possible_protocols(each, data)
    ]


def protocols_for(data: Dataset) -> list[str]:
    return [name for name in PROTOCOLS if scorable(data, name)]


def pick_models(data: Dataset, protocol: str) -> tuple[str, ...]:
    names = [name for name in scorable(data, protocol) if name != PROTOCOLS[protocol].baseline]
    usual = [name for name in USUAL_MODELS[protocol] if name in names]
    help = "They all get the same folds. The trivial baseline is always added."
    return controls.pick_several(
        "Models", controls.model_titles(names), f"models_{protocol}", help, usual, wrap=True
    )


def pick_network_model(data: Dataset, protocol: str, chosen: Sequence[str]) -> str:
    help = "The model that gets the real network, a shuffled one and none, in the first of the versions."
    titles = controls.model_titles(
        [name for name in scorable(data, protocol) if can_drop_network(methods()[name])]
    )
    usual = next((name for name in chosen if name in titles), None)
    return controls.pick("Network test on", titles, "network_model", help, usual)


def pick_versions() -> tuple[str, ...]:
    help = "Each model's presets, or its sliders as you last left them on the Train or Tune page."
    return controls.pick_several("Versions", _VERSIONS, "versions", help, ["recommended"], wrap=True) or (
        "recommended",
    )


def recipes_of(data: Dataset, model: str, versions: Sequence[str]) -> list[Recipe]:
    """A recipe for each version of a model that differs from those before it."""
    preset, params = current_tab().sliders_of(model)
    recipes: dict[object, Recipe] = {}
    for version in versions:
        recipe = Recipe.of(
            data, model, *((preset, params.changes(preset)) if version == "sliders" else (version,))
        )
        recipes.setdefault(recipe.params, recipe)
    return list(recipes.values())


def plan(data: Dataset, recipes: Sequence[Recipe], protocol: str, folds: int, seed: int) -> Comparison:
    watch = Watch(NOW_AND_THEN, _WATCHED_USERS.get(protocol, _WATCHED_FOR_LISTS))
    return Comparison.of(
        data, recipes, [protocol], folds, seed, watch=watch, groups=protocol != "communities"
    )


def show_scores(data: Dataset, comparison: Comparison, name: str, live: str) -> None:
    """The table, with what its numbers are. An ordering is shown with the floor that chance sets."""
    show_table(readable(comparison, results_of(data), name))
    floor = ""
    if metric(name).protocol.name == "order" and not live:
        chance = np.mean(
            [baselines(data, each, "order")["Random order"][name] for each in comparison.holdouts]
        )
        floor = f" A random order scores {metric(name).label} {chance:.4f}."
    st.caption(plain(caption(data, comparison, name) + floor))


def _groups(data: Dataset, comparison: Comparison, name: str, live: str) -> None:
    results = results_of(data)
    if comparison.by_group(results, name):
        help = "Users are grouped by their training part. A group with nobody to score is left out."
        st.subheader("By group", anchor=False, help=help)
        chart(comparing.by_group(comparison, results, name), key=f"groups:{live}")
        show_table(readable_groups(comparison, results, name))


def _draw_models(data: Dataset, comparison: Comparison, name: str, live: str) -> None:
    results = results_of(data)
    if not any(job in results for job in comparison.jobs):
        hint(f"Press **Compare** to run {plain(', '.join(comparison.rows))} on the same folds.")
        return
    show_scores(data, comparison, name, live)
    left, right = st.columns(2, gap="medium")
    help = "Of one fold, with several running at once. Networks that were built earlier cost nothing."
    left.subheader("Accuracy against training time", anchor=False, help=help)
    chart(comparing.accuracy_against_time(comparison, results, name), left, key=f"time:{live}")
    right.subheader(
        "Convergence", anchor=False, help="For looking only: no model stops early by these curves."
    )
    chart(comparing.convergence(comparison, results, name), right, key=f"convergence:{live}")
    _groups(data, comparison, name, live)


def _exports(data: Dataset, comparison: Comparison, name: str) -> None:
    results = results_of(data)
    download("CSV", to_csv(comparison.table(results, name)), "comparison.csv", "At full precision.")
    latex = to_latex(readable(comparison, results, name), caption(data, comparison, name))
    download("LaTeX", latex, "comparison.tex", "The table, for the booktabs package.")


def show_models(
    data: Dataset, comparison: Comparison, network_test: Comparison | None, name: str, toolbar: Any
) -> None:
    if run_jobs(data, comparison.jobs, "Compare", partial(_draw_models, data, comparison, name), toolbar):
        results = results_of(data)
        tested = network_test if network_test and all(job in results for job in network_test.jobs) else None
        with toolbar:
            _exports(data, comparison, name)
            report = partial(html_report, data, comparison, dict(results), name, tested)
            help = "One offline HTML file with these tables and charts, and the network test if you ran it."
            download("Report", report, "comparison.html", help)


def _draw_network_test(data: Dataset, test: Comparison, name: str, live: str) -> None:
    results = results_of(data)
    if not any(job in results for job in test.jobs):
        hint(
            f"Press **Run the test** to train {plain(test.jobs[0].recipe.label)} with the real network, with"
            " none, and with a shuffled one, in which linked users trade places: it has the same shape and"
            " no meaning."
        )
        return
    if all(job in results for job in test.jobs):
        st.subheader(
            plain(f"{test.jobs[0].recipe.label}. {network_answer(test, results, name)}"), anchor=False
        )
    show_scores(data, test, name, live)
    _groups(data, test, name, live)


def show_network_test(data: Dataset, test: Comparison, name: str, toolbar: Any) -> None:
    if run_jobs(data, test.jobs, "Run the test", partial(_draw_network_test, data, test, name), toolbar):
        with toolbar:
            _exports(data, test, name)
