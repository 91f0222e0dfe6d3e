"""Sweep a parameter, let a search suggest settings, or look back at earlier runs."""

import streamlit as st

from socialrec_core.evaluation.protocols import metric, possible_protocols
from socialrec_core.evaluation.search import searchable
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.history.panel import show_history
from socialrec_core.ui.tune.search import show_search
from socialrec_core.ui.tune.sweep import pick_parameters, show_sweep
from socialrec_core.ui.widgets import controls, model_controls
from socialrec_core.ui.widgets.model_controls import pick_metric

TOOLS = {"sweep": "Sweep", "suggest": "Suggest settings", "history": "Run history"}

tab = start_page()
data = tab.data

# Choose a tool.
toolbar = st.container(horizontal=True, vertical_alignment="bottom")
with toolbar:
    meaning = "Sweeps and suggestions use validation data only. The history holds the Train page's runs."
    tool = controls.pick("Tool", TOOLS, "tool", meaning, buttons=True)
if tool == "history":
    show_history(data, toolbar)
    st.stop()

# Choose the model, the settings to start from, and what counts as better.
with toolbar:
    model_controls.model_picker(tab)
with st.sidebar:
    model_controls.preset_picker(tab)
    model_controls.parameter_panel(tab)
if reason := tab.method.lacks(data):
    st.info(f"{reason} Choose another model or dataset.")
    st.stop()
recipe, protocols = tab.recipe(), possible_protocols(tab.method, data)
if not searchable(data, recipe):
    st.info(f"{tab.method.title} has nothing to tune. Choose another model.")
    st.stop()

# Tune it.
if tool == "sweep":
    with (sweep_bar := st.container(horizontal=True, vertical_alignment="bottom")):
        specs = pick_parameters(data, recipe)
    # A parameter that acts on another measure than the model's own is first judged by that one.
    own = metric(specs[0].measure).protocol.name if specs[0].measure else None
    with toolbar:
        target = pick_metric(sorted(protocols, key=lambda name: name != own))
    show_sweep(data, recipe, specs, target, sweep_bar)
else:
    with toolbar:
        target = pick_metric(protocols)
    show_search(data, recipe, target)
