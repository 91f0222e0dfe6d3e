"""Clusters: the user communities and place clusters that a trained model found, and how they meet."""

import streamlit as st

from socialrec_core.explain import clusters
from socialrec_core.models.clustering.coclustering import CoClusterModel
from socialrec_core.models.method import method
from socialrec_core.plots.clusters import block_matrix
from socialrec_core.plots.style import colour
from socialrec_core.ui.clusters import panels
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.networks.panels import coloured_table, show_recovery
from socialrec_core.ui.tasks.trained import trained_model
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.model_controls import parameter_panel, preset_picker
from socialrec_core.ui.widgets.text import plain

tab = start_page()
data = tab.data
with st.sidebar:
    name = panels.choose_model(tab)
    preset_picker(tab, name)
    parameter_panel(tab, name)
if reason := method(name).lacks(data):
    st.info(f"{reason} Choose another dataset in the sidebar: the sample “city” has friends and places.")
    st.stop()

# Train on all the data, and choose a community to follow through every picture.
recipe = tab.recipe(name)
st.caption(
    f"**{plain(recipe.label)}**, from the {recipe.preset} preset, is trained anew on **all the data** here."
    " The Train page holds a part out, so its figures differ a little."
)
model = trained_model(data, recipe)
shares = model.memberships.to_numpy()
homes, communities = clusters.main_groups(shares), clusters.describe_communities(data, shares)
figures = st.container(horizontal=True, horizontal_alignment="distribute")
with figures:
    choice = panels.pick_community(tab, homes, communities)
    panels.show_figures(data, shares, communities)

people, places = st.columns(2, gap="medium")
with people:
    st.subheader("Users by main community", anchor=False)
    panels.show_friends(data, shares, recipe.preset, choice)

if isinstance(model, CoClusterModel):
    noun = "places" if data.has("places") else "items"
    labels, order = clusters.main_groups(model.cluster_shares()), clusters.cluster_order(model.flows())
    table = clusters.describe_clusters(data, labels)
    show_recovery(data, "items", labels, figures)
    if data.has("places"):
        with places:
            st.subheader("Places by cluster", anchor=False)
            panels.show_map(data, model, labels, table, choice)
        core, matrix = st.columns(2, gap="medium")
    else:
        core, matrix = places, st.container()
    with core:
        st.subheader("H: which community goes where", anchor=False, help="Click a row to light it up.")
        panels.show_core(model, order, choice)
    with matrix:
        help = (
            "Rows and columns are sorted by group. Clear blocks mean that communities keep to their clusters."
        )
        st.subheader("The data, sorted by cluster", anchor=False, help=help)
        chart(block_matrix(clusters.blocks(data, homes, labels, order), choice.community, noun))
    st.subheader(f"Clusters of {noun}", anchor=False)
    if choice.community is not None:
        visits = clusters.visit_shares(model.flows())[choice.community, table.index]
        table.insert(
            0, f"% of community {choice.community}'s visits, by H", (100 * visits).round().astype(int)
        )
        table = table.iloc[(-visits).argsort(kind="stable")]
    coloured_table(table, {number: colour(number) for number in table.index}, "Cluster")
    places = st.container()
else:
    places.info(f"{method(name).title} groups users only. Choose MRNMF or NMTF to see clusters of items too.")

with places:
    st.subheader("Communities of users", anchor=False)
    coloured_table(communities, {number: colour(number) for number in communities.index}, "Community")
