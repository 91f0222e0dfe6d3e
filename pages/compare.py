"""Put models on the same folds, and ask whether the social network helps."""

import streamlit as st

from socialrec_core.evaluation.comparisons import NETWORK_TEST_PROTOCOLS, Comparison
from socialrec_core.evaluation.protocols import metric
from socialrec_core.ui.compare import comparing
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import hint
from socialrec_core.ui.widgets.model_controls import FOLDS, pick_metric

QUESTIONS = {"models": "Which model is best?", "network": "Does the network help?"}

tab = start_page()
data = tab.data
seed = tab.seed

# Choose what counts as better, and which models.
with st.sidebar:
    target = pick_metric(comparing.protocols_for(data))
    protocol = metric(target).protocol.name
    models = comparing.pick_models(data, protocol)
    versions = comparing.pick_versions()
    folds = controls.parameter(FOLDS)
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    question = controls.pick(
        "Question", QUESTIONS, "question", "Both use test folds.", buttons=True, label_visibility="collapsed"
    )
recipes = [recipe for name in models for recipe in comparing.recipes_of(data, name, versions)]
comparison = comparing.plan(data, recipes, protocol, folds, seed) if recipes else None

network_test = None
if data.has("links") and protocol in NETWORK_TEST_PROTOCOLS:
    with st.sidebar:
        tested = comparing.pick_network_model(data, protocol, models)
    recipe = comparing.recipes_of(data, tested, versions)[0]
    network_test = Comparison.of_networks(data, recipe, protocol, folds, seed)

# Run them, and read the answer.
if question == "models" and comparison:
    comparing.show_models(data, comparison, network_test, target, toolbar)
elif question == "models":
    hint("Choose at least one model in the sidebar.")
elif network_test:
    comparing.show_network_test(data, network_test, target, toolbar)
elif data.has("links"):
    st.info("Here the network is itself what is predicted. Judge by a rating or list metric instead.")
else:
    st.info(
        "This dataset has no trust or friend links. Add them on the Data page, or choose another dataset."
    )
