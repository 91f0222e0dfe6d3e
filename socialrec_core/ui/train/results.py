"""Under the Train page's curves: the formula, and the final figures."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.protocols import PROTOCOLS, metric
from socialrec_core.evaluation.runs import Run
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.progress import follow
from socialrec_core.ui.tasks.trained import training
from socialrec_core.ui.train.player import KS, Player, at_usual_lengths, lines_to_beat
from socialrec_core.ui.widgets.text import plain


def _tables(data: Dataset, runs: Sequence[Run], part: str) -> None:
    """A table for each protocol: a row for each run and baseline."""
    rows = {run.recipe.label: run.scores for run in runs}
    lines = lines_to_beat(data, replace(runs[0].recipe, ks=KS))
    for protocol in (PROTOCOLS[name] for name in runs[0].recipe.protocols):
        measures = [each for each in map(metric, runs[0].scores) if each.protocol is protocol]
        found = rows | {f"{label} (baseline)": scores for label, scores in lines.items()}
        table = pd.DataFrame(found).T[[each.name for each in measures]].dropna(how="all")
        table.columns = [f"{each.label} {'↑' if each.higher_is_better else '↓'}" for each in measures]
        st.markdown(f"**{protocol.title}** · {part} part, all users", help=protocol.help)
        shown = table.map(lambda value: f"{value:,.0f}" if value > 1 and value % 1 == 0 else f"{value:.4f}")
        st.table(shown.rename(index=plain, columns=plain))


def final_figures(player: Player) -> None:
    """Validation scores of the finished runs, and their test scores on request."""
    st.subheader("Results", anchor=False, help="↑ higher is better; ↓ lower is better.")
    if player.unfinished:
        st.caption("Press Play to finish the run. Its final figures appear here.")
        return
    runs = [at_usual_lengths(live.run) for live in player.runs if live.run]
    _tables(player.data, runs, "validation")
    recipes = [run.recipe.on(run.recipe.holdout.test()) for run in runs]
    if [run.recipe for run in player.tested] != recipes:
        place = st.empty()
        help = "Retrains on the whole training share and scores data that no curve has seen. Do it last."
        if not place.button("Score on the test part", help=help, icon=":material/flag:"):
            return
        place.empty()
        tasks = [training(player.data, recipe) for recipe in recipes]
        for task in tasks:
            task.resume()
        if not all(follow(task, resumable=False) for task in tasks):
            return
        player.tested = [task.result for task in tasks]
        for run in player.tested:
            current_tab().record(run)
    _tables(player.data, player.tested, "test")
