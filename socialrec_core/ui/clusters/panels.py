"""The parts of the Clusters page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.explain import clusters
from socialrec_core.graphs.communities import ISOLATED, overlapping_modularity
from socialrec_core.graphs.networks import Network
from socialrec_core.models.clustering.coclustering import CoClusterModel
from socialrec_core.models.method import methods
from socialrec_core.plots.clusters import cluster_map, core_heat_map, membership_bars
from socialrec_core.plots.maps import TILES_HELP
from socialrec_core.plots.network_scene import Marks, choose_nodes, community_name, node_scene
from socialrec_core.plots.style import GREY, colour
from socialrec_core.ui.networks.panels import node_title
from socialrec_core.ui.tab.state import Tab, current_tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.network_view import continued, search_box, show_scene

_DEFAULT_MODEL = "mrnmf"
_EVERYONE = -1


@dataclass
class Choice:
    """What this tab has picked in one dataset."""

    subject: str = ""
    user: int | None = None
    community: int | None = None


def choice_for(data: Dataset) -> Choice:
    if (choice := current_tab().keep(Choice)).subject != data.fingerprint:
        choice.subject, choice.user, choice.community = data.fingerprint, None, None
    return choice


def choose_model(tab: Tab) -> str:
    """The Train page's model if it finds communities, or else the default that does."""
    able = [name for name, method in methods().items() if method.finds_communities]
    model = tab.model if tab.model in able else _DEFAULT_MODEL
    titles = controls.model_titles(able)
    help = "The models that find communities. The choice and the sliders are shared with the Train page."
    options = {"options": able, "format_func": titles.get, "help": help}
    controls.held(st.selectbox, "Model", "cluster_model", model, tab.choose_model, **options)
    if model != tab.model:
        st.caption(f"{tab.method.title}, chosen on the Train page, has no clusters to show.")
    return model


def show_figures(data: Dataset, shares: np.ndarray, communities: pd.DataFrame, choice: Choice) -> None:
    """The community picker, and how well the communities fit."""
    if choice.community not in communities.index:
        choice.community = None
    labels = {_EVERYONE: "All communities"}
    labels |= {
        number: f"{community_name(number)} · {size:,} users" for number, size in communities["Users"].items()
    }

    def change(number: int) -> None:
        choice.user, choice.community = None, None if number == _EVERYONE else number

    with st.container(horizontal=True, gap="medium"):
        help = "Lights up its members, and the clusters they visit. A click on a user or on H chooses too."
        options = {"options": list(labels), "format_func": labels.get, "help": help, "width": 280}
        value = _EVERYONE if choice.community is None else choice.community
        controls.held(st.selectbox, "Light up", "community", value, change, **options)
        st.metric(
            "Overlapping modularity",
            f"{overlapping_modularity(data.friends, shares):.3f}",
            help="How well the memberships fit the links. Higher is better: 0 is chance, and 1 the limit.",
        )
        help = "Those that are some user's main community, of all that the model has."
        st.metric("Communities in use", f"{len(communities)} of {shares.shape[1]}", help=help)
        help = "Users whose second community holds at least half as much of them as their first."
        st.metric("Straddling users", f"{communities['Straddling'].sum():,}", help=help)


def show_friends(net: Network, shares: np.ndarray, choice: Choice) -> None:
    """The friend network by main community, and the memberships of a clicked user."""

    def pick(user: int | None) -> None:
        choice.user = user
        choice.community = None if user is None else int(clusters.main_groups(shares[[user]])[0])

    nodes = choose_nodes(net, net.community != ISOLATED, choice.user)
    if not len(nodes):
        st.info("The model gives every linked user equal memberships. Try the recommended preset.")
        return
    marks = Marks(clusters.straddlers(shares), "Straddles communities")
    palette = {
        number: colour(number) if choice.user is not None or choice.community in (None, number) else GREY
        for number in range(shares.shape[1])
    }
    scene = continued(
        "friends", choice.subject, lambda last: node_scene(net, nodes, last, marks=marks, palette=palette)
    )
    show_scene(scene, "friends", choice.subject, choice.user, pick, height=400)
    if choice.user is not None:
        own = shares[choice.user]
        st.markdown(f"**{node_title(net, choice.user)}** is {own.max():.0%} in community {own.argmax()}.")
        chart(membership_bars(shares[choice.user]), config={"displayModeBar": False})
    unlinked = np.count_nonzero(net.community == ISOLATED)
    omitted = ", ".join(
        filter(None, [scene.omitted, f"{unlinked:,} without links or community" if unlinked else ""])
    )
    st.caption("Click a user for their membership shares." + f" Not drawn: {omitted}." * bool(omitted))
    search_box(net, f"find friend:{choice.subject}", pick)


def show_map(
    data: Dataset, model: CoClusterModel, labels: np.ndarray, table: pd.DataFrame, choice: Choice
) -> None:
    lit = None if choice.community is None else clusters.favourite_clusters(model.flows(), choice.community)
    area = st.container()
    if lit is not None:
        st.caption(
            f"Lit: {len(lit)} of {model.H.shape[1]} clusters, to which H sends at least "
            f"{clusters.FAVOURITE_SHARE:.0%} of community {choice.community}'s visits."
        )
    tiles = st.toggle("Street tiles", help=TILES_HELP)
    chart(cluster_map(data, labels, table, lit, tiles), area)


def show_core(model: CoClusterModel, order: np.ndarray, choice: Choice) -> None:
    """H as a heat map. A click on a row chooses that community."""
    area = st.container()
    help = "H's scale trades off against U's and L's. Scaled, a row is how one community's visits divide."
    scaled = st.toggle("Scale H to shares of visits", value=True, help=help)
    values = 100 * clusters.visit_shares(model.flows()) if scaled else model.H

    def clicked() -> None:
        for point in st.session_state["core_heat_map"].selection.points:
            choice.user, choice.community = None, int(point["y"])

    figure = core_heat_map(
        values, order, choice.community, "Share of visits (%)" if scaled else "H as fitted"
    )
    chart(figure, area, key="core_heat_map", on_select=clicked, selection_mode="points")
