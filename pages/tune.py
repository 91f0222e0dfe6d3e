"""Sweep a parameter, let a search suggest settings, or look back at earlier runs."""

import streamlit as st

from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation.protocols import possible_protocols
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.search import searchable
from socialrec_core.ui import controls, history, model_controls, state, work
from socialrec_core.ui.page import start_page
from socialrec_core.ui.tune import tuning

TOOLS = {"sweep": "Sweep", "suggest": "Suggest settings", "history": "Run history"}

data = start_page()
settings = state.settings()

# Choose a tool.
toolbar = st.container(horizontal=True, vertical_alignment="bottom")
with toolbar:
    meaning = "Sweeps and suggestions use validation data only. The history holds the Train page's runs."
    tool = controls.pick("Tool", TOOLS, "tool", meaning, buttons=True)
if tool == "history":
    history.show_history(data, toolbar)
    st.stop()

# Choose the model, the settings to start from, and what counts as better.
with toolbar:
    model_controls.model_picker(settings)
with st.sidebar:
    model_controls.preset_picker(settings)
    model_controls.parameter_panel(settings, data)
if reason := settings.method.lacks(data):
    st.info(f"{reason} Choose another model or dataset.")
    st.stop()
with toolbar:
    target = work.pick_metric(possible_protocols(settings.method, data))
holdout = Holdout(settings.train_share, seed=settings.seed, part="validation")
recipe = Recipe.of(data, settings.model, settings.preset, settings.changes, settings.seed, holdout)

# Tune it.
if not searchable(data, recipe):
    st.info(f"{settings.method.title} has nothing to tune. Choose another model.")
elif tool == "sweep":
    tuning.show_sweep(data, recipe, target)
else:
    tuning.show_search(data, recipe, target)
