"""The parts of the Clusters page."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.explain import clusters
from socialrec_core.graphs.communities import ISOLATED, overlapping_modularity
from socialrec_core.graphs.networks import link_network
from socialrec_core.models.clustering.coclustering import CoClusterModel
from socialrec_core.models.method import methods
from socialrec_core.plots.clusters import cluster_map, core_heat_map, membership_bars
from socialrec_core.plots.maps import TILES_HELP
from socialrec_core.plots.network_scene import Marks, community_name, node_scene
from socialrec_core.plots.style import colour
from socialrec_core.ui.networks.panels import node_title, show_recovery
from socialrec_core.ui.tab.state import Tab, current_tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.network_view import continued, search_box, show_scene

_DEFAULT_MODEL = "mrnmf"
_EVERYONE = "all"


@dataclass(frozen=True)
class Choice:
    """The community that is lit up and the user who is selected, which the address holds."""

    user: int | None
    community: int | None


def _choose(user: str | None, community: object) -> None:
    current_tab().remember("member", user)
    current_tab().remember("light_up", community)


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


def pick_community(tab: Tab, homes: np.ndarray, communities: pd.DataFrame) -> Choice:
    """A selected user lights up their own main community, which a slider may change."""
    labels = {_EVERYONE: "All communities"}
    labels |= {
        str(number): f"{community_name(number)} · {size:,} users"
        for number, size in communities["Users"].items()
    }
    user = tab.recall_id("member", tab.data.users)
    lit = tab.recall("light_up", _EVERYONE, lambda text: text if text in labels else _EVERYONE)
    if user is not None:
        lit = _EVERYONE if homes[user] == ISOLATED else str(homes[user])
    help = "Lights up its members, and the clusters they visit. A click on a user or on H chooses too."
    options = {"options": list(labels), "format_func": labels.get, "help": help, "width": 232}
    controls.held(st.selectbox, "Light up", "community", lit, partial(_choose, None), **options)
    return Choice(user, None if lit == _EVERYONE else int(lit))


def show_figures(data: Dataset, shares: np.ndarray, communities: pd.DataFrame) -> None:
    """How well the communities fit."""
    figure = partial(st.metric, width="content")
    if data.has("links"):
        help = "How well the memberships fit the links. Higher is better: 0 is chance, and 1 the limit."
        figure("Overlapping modularity", f"{overlapping_modularity(data.friends, shares):.3f}", help=help)
    help = "Those that are some user's main community, of all that the model has."
    figure("Communities in use", f"{len(communities)} of {shares.shape[1]}", help=help)
    help = "Users whose second community holds at least half as much of them as their first."
    figure("Straddling users", f"{communities['Straddling'].sum():,}", help=help)
    show_recovery(data, "users", clusters.main_groups(shares))


def show_friends(data: Dataset, shares: np.ndarray, preset: str, choice: Choice) -> None:
    """The friend network by main community, and the memberships of a clicked user."""
    if not data.has("links"):
        st.info(
            "This dataset has no trust or friend links, so there is no network to draw. The communities"
            " come from what users chose, and the table on this page describes them."
        )
        return
    net = link_network(data, clusters.main_groups(shares))
    if not (placed := net.community != ISOLATED).any():
        advice = "Try the recommended preset." if preset == "paper" else "Try moving its sliders back."
        st.info(f"The model gives every linked user equal memberships. {advice}")
        return

    def pick(user: int | None) -> None:
        _choose(None if user is None else data.users.labels[user], None)

    marks = Marks(clusters.straddlers(shares), "Straddles communities")
    lit = (
        range(shares.shape[1]) if choice.user is not None or choice.community is None else [choice.community]
    )
    palette = {number: colour(number) for number in lit}
    build = partial(node_scene, net, placed, selected=choice.user, marks=marks, palette=palette)
    scene = continued("friends", data.identity, build)
    show_scene(scene, "friends", data.identity, choice.user, pick, height=400)
    if choice.user is not None:
        own = shares[choice.user]
        st.markdown(f"**{node_title(net, choice.user)}** is {own.max():.0%} in community {own.argmax()}.")
        chart(membership_bars(own), config={"displayModeBar": False})
    unplaced = np.count_nonzero(~placed)
    omitted = ", ".join(
        filter(None, [scene.omitted, f"{unplaced:,} without links or community" * bool(unplaced)])
    )
    st.caption("Click a user for their membership shares." + f" Not drawn: {omitted}." * bool(omitted))
    search_box(net, f"find friend:{data.identity}", pick)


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
    scaled = controls.toggle("Scale H to shares of visits", "scale_h", help, default=True)
    values = 100 * clusters.visit_shares(model.flows()) if scaled else model.H

    def clicked() -> None:
        for point in st.session_state["core_heat_map"].selection.points:
            _choose(None, int(point["y"]))

    figure = core_heat_map(
        values, order, choice.community, "Share of visits (%)" if scaled else "H as fitted"
    )
    chart(figure, area, key="core_heat_map", on_select=clicked, selection_mode="points")
