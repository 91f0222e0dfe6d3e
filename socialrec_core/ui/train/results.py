"""Under the Train page's playground: every score of the finished runs, and more charts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.protocols import PROTOCOLS, metric
from socialrec_core.evaluation.runs import Run
from socialrec_core.plots.style import safe
from socialrec_core.plots.training import Curve, training_charts
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.progress import follow, wait_for
from socialrec_core.ui.tasks.trained import training
from socialrec_core.ui.train.lineup import KS, Lineup, Visit, at_usual_lengths
from socialrec_core.ui.train.playground import RECORDER
from socialrec_core.ui.train.recording import lines_to_beat, with_training_error
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.text import plain


def _finished(lineup: Lineup) -> list[Run]:
    """The main run and its rivals. Until they are all there, a note stands in their place."""
    recordings = [(order, RECORDER.get(order.key)) for order in lineup.real]
    runs = [recording.run_for(order) for order, recording in recordings if recording and recording.done]
    if len(runs) == len(recordings) and runs[0]:
        return [run for run in runs if run]
    st.caption("These appear when the run has ended.")
    return []


def more_charts(lineup: Lineup) -> None:
    if runs := _finished(lineup):
        data, recipe = lineup.main.data, runs[0].recipe
        if "error" in recipe.protocols:
            runs[0] = wait_for(
                "Scoring the training part", lineup.main.key, partial(with_training_error, data, recipe)
            )
        curves = [Curve(safe(run.recipe.label), run.curve) for run in runs]
        lines = lines_to_beat(data, recipe, runs[0].sample)
        charts = training_charts(recipe.protocols, KS, curves, lines)
        for at in range(0, len(charts), 2):
            for column, figure in zip(st.columns(2), charts[at : at + 2], strict=False):
                chart(figure, column)


def _tables(data: Dataset, runs: Sequence[Run], part: str) -> None:
    """A table for each protocol: a row for each run and baseline."""
    rows = {run.recipe.label: run.scores for run in runs}
    lines = lines_to_beat(data, replace(runs[0].recipe, ks=KS))
    for protocol in (PROTOCOLS[name] for name in runs[0].recipe.protocols):
        measures = [each for each in map(metric, runs[0].scores) if each.protocol is protocol]
        measures = [each for each in measures if each.group in ("", "cold_users")]
        found = rows | {f"{label} (baseline)": scores for label, scores in lines.items()}
        table = pd.DataFrame(found).T[[each.name for each in measures]].dropna(how="all")
        table.columns = [f"{each.label} {'↑' if each.higher_is_better else '↓'}" for each in measures]
        st.markdown(f"**{protocol.title}** · {part} part", help=protocol.help)
        shown = table.map(lambda value: f"{value:,.0f}" if value > 1 and value % 1 == 0 else f"{value:.4f}")
        st.table(shown.rename(index=plain, columns=plain))
        if protocol.name == "top-n":
            st.caption(data.liked_sentence)


def final_figures(tab: Tab, lineup: Lineup) -> None:
    """Validation scores of the finished runs, and their test scores on request."""
    visit, runs = tab.keep(Visit), [at_usual_lengths(run) for run in _finished(lineup)]
    if not runs:
        return
    _tables(tab.data, runs, "validation")
    st.caption("↑ means that higher is better, and ↓ that lower is.")
    recipes = [run.recipe.on(run.recipe.holdout.test()) for run in runs]
    if [(run.fingerprint, run.recipe) for run in visit.tested] != [
        (tab.data.fingerprint, each) for each in recipes
    ]:
        asked, visit.to_test = visit.to_test == recipes, []
        if not asked:
            help = "Retrains on the whole training share and scores data that no curve has seen. Do it last."
            ask = partial(setattr, visit, "to_test", recipes)
            controls.button("Score on the test part", ask, help=help, icon=":material/flag:")
            return
        tasks = [training(tab.data, recipe) for recipe in recipes]
        for task in tasks:
            task.resume()
        if not all(follow(task, resumable=False) for task in tasks):
            return
        visit.tested = [task.result for task in tasks]
        for run in visit.tested:
            tab.record(run)
    _tables(tab.data, visit.tested, "test")
