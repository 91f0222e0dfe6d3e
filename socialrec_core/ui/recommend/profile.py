"""Finding a user, and what is known of them."""

from dataclasses import dataclass
from functools import partial
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from socialrec_core.compute.cache import cached
from socialrec_core.data.checks import counted
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import row_sizes
from socialrec_core.explain.reasons import row
from socialrec_core.explain.sentences import display_name
from socialrec_core.graphs.networks import network
from socialrec_core.plots.network_scene import community_name
from socialrec_core.plots.style import GREY, faded
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.progress import wait_for
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.text import plain

# A list of every user would be too slow to send and to filter.
_MOST_LISTED = 200
_MOST_ROWS = 1000

# Streamlit's own grid cuts long names off. These wrap.
_CSS = f"""<style>
.profile {{ max-height: max(11rem, 26vh); overflow-y: auto; font-size: 0.875rem; }}
.profile table {{ width: 100%; border-collapse: collapse; }}
.profile tr > * {{ padding: 0.25rem 0.4rem 0.25rem 0; border-bottom: 1px solid {faded(GREY, 0.35)}; }}
.profile tr > :first-child {{ text-align: left; overflow-wrap: anywhere; }}
.profile tr > :last-child {{ text-align: right; }}
</style>"""


@dataclass
class Searching:
    text: str = ""


@cached
def _typicality(data: Dataset) -> np.ndarray:
    """Highest for users whose numbers of items and of friends are the medians, among those who have any."""
    counts = [row_sizes(data.liked), *([row_sizes(data.friends)] if data.has("links") else [])]
    distance = np.zeros(len(data.users))
    for each in (each for each in counts if each.any()):
        distance += np.where(each > 0, np.abs(np.log1p(each) - np.median(np.log1p(each[each > 0]))), np.inf)
    return -distance


def pick_user(tab: Tab) -> int:
    """A search box and a list. Returns the chosen user's position."""
    data, searching, merit = tab.data, tab.keep(Searching), _typicality(tab.data)
    users, chosen = data.users, tab.recall_id("user", data.users)
    chosen = int(merit.argmax()) if chosen is None else chosen

    def search(text: str) -> None:
        # A blank search finds nobody, so clearing it keeps the user.
        searching.text = text
        if len(found := users.search(text, merit)):
            tab.remember("user", users.labels[found[0]])

    text = searching.text.strip()
    found = users.search(text, merit) if text else np.argsort(-merit, kind="stable")
    names = {users.labels[each]: users.names[each] for each in [*found[:_MOST_LISTED], chosen]}
    with st.container(horizontal=True):
        controls.held(
            st.text_input, "Search users", "user_search", searching.text, search, icon=":material/search:"
        )
        controls.held(
            st.selectbox,
            "User",
            "user",
            users.labels[chosen],
            partial(tab.remember, "user"),
            options=list(names),
            format_func=lambda label: names.get(label, label),
            help=f"Up to {_MOST_LISTED} users, the most typical first. Search for any other.",
        )
    if not len(found):
        st.caption(f"No user's name holds “{plain(text)}”. Try fewer letters.")
    return chosen


def _table(table: pd.DataFrame) -> None:
    """Names and one number, in a narrow column."""
    head = "".join(f"<th>{name}</th>" for name in table)
    rows = "".join(
        f"<tr><td>{escape(name)}</td><td>{value:,.7g}</td></tr>"
        for name, value in table.head(_MOST_ROWS).itertuples(index=False)
    )
    st.html(f'{_CSS}<div class="profile" tabindex="0"><table><tr>{head}</tr>{rows}</table></div>')
    if len(table) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS:,}.")


def show_history(data: Dataset, user: int) -> None:
    items, values = row(data.matrix, user)
    value, help = ("Rating", "Their ratings") if data.has("ratings") else ("Count", "Their visits or plays")
    st.markdown(f"**History** · {counted(len(items), 'item')}", help=f"{help}, the highest first.")
    if len(items):
        table = pd.DataFrame({"Item": [display_name(data, "items", each) for each in items], value: values})
        _table(table)
    else:
        st.caption("Known only from links, so a model has their friends to go on, or nothing.")


def show_circle(data: Dataset, user: int) -> None:
    """The user's community, as the Networks page first draws it, and their friends."""
    net = wait_for("Finding communities", data.fingerprint, partial(network, data, "users"))
    community, friends = int(net.community[user]), row(data.friends, user)[0]
    help = "In the network of links and similar tastes, with the Networks page's default settings."
    if community < 0:
        st.markdown("**No community** · no link or similar user", help=help)
    else:
        core = plain(display_name(data, "users", net.leaders[community]))
        st.markdown(f"**{community_name(community)}** · {net.sizes[community]:,} users", help=help)
        st.caption(f"Its core is {core}.")
    if not data.has("links"):
        return
    help = "Linked to this user in either direction. Shared is the number of items in both histories."
    st.markdown(f"**Friends** · {len(friends):,}", help=help)
    if len(friends):
        common = data.matrix[friends][:, row(data.matrix, user)[0]]
        table = pd.DataFrame(
            {"Friend": [display_name(data, "users", each) for each in friends], "Shared": row_sizes(common)}
        )
        table = table.sort_values("Shared", ascending=False, kind="stable")
        _table(table)
