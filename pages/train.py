"""Move a slider and watch the model retrain."""

import streamlit as st

from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.tab import address
from socialrec_core.ui.train import guide, options, playground, results, what_if
from socialrec_core.ui.train.lineup import Lineup
from socialrec_core.ui.widgets import controls, model_controls

tab = start_page()
editing = tab.recall("view", "", lambda view: view if view == "what-if" and what_if.suits(tab.data) else "")

# Choose a model.
top = st.container(gap="xsmall")
toolbar = top.container(horizontal=True, vertical_alignment="center", gap="xsmall")
with toolbar:
    model_controls.model_picker(tab, label_visibility="collapsed", width=200)
    model_controls.preset_picker(tab, label_visibility="collapsed")
if reason := tab.method.lacks(tab.data):
    st.info(f"{reason} Choose another model or dataset, or add the file on the Data page.")
    st.stop()

# Either edit the data and see what changes...
if editing:
    toolbar.button(
        "Back to training", icon=":material/arrow_back:", on_click=tab.remember, args=("view", None)
    )
    with st.sidebar:
        model_controls.parameter_panel(tab)
    with top:
        what_if.show(tab)
    address.report_unknown(tab, also=(*options.URL_KEYS, *playground.URL_KEYS))
    st.stop()

# ...or choose how it is scored and what it is compared with, and watch it train.
with st.sidebar:
    protocols, cold = options.protocols(tab), options.cold_cutoff(tab)
    model_controls.parameter_panel(tab, with_sliders=False)
with toolbar:
    lineup = Lineup.of(tab, protocols, options.rivals(tab, protocols), cold)
scores, charts, formula = map(controls.fold, ("All scores", "More charts", "How it works"))
with top:
    guide.introduce(tab)
    playground.show(tab, lineup, reruns_when_done=bool(scores.open or charts.open))
address.report_unknown(tab, also=what_if.URL_KEYS)

# The rest is a click away.
if formula.open:
    with formula:
        guide.how_it_works(tab)
if charts.open:
    with charts:
        results.more_charts(lineup)
if scores.open:
    with scores:
        results.final_figures(tab, lineup)
