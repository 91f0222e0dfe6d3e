"""Finding a user, and what is known of them."""

from functools import partial
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from socialrec_core.compute.cache import cached
from socialrec_core.data.build import counted
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN
from socialrec_core.data.sparse import row_sizes
from socialrec_core.errors import ParameterError
from socialrec_core.explain.reasons import row
from socialrec_core.graphs.networks import network
from socialrec_core.plots.network_scene import community_name
from socialrec_core.plots.style import GREY, faded
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.progress import wait_for
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.text import plain

# A list of every user would be too slow to send and to filter.
_MOST_LISTED = 200
_MOST_ROWS = 1000

# Streamlit's own grid cuts long names off. These wrap.
_CSS = f"""<style>
.profile {{ max-height: max(15rem, 30vh); overflow-y: auto; font-size: 0.875rem; }}
.profile table {{ width: 100%; border-collapse: collapse; }}
.profile tr > * {{ padding: 0.25rem 0.4rem 0.25rem 0; border-bottom: 1px solid {faded(GREY, 0.35)}; }}
.profile tr > :first-child {{ text-align: left; overflow-wrap: anywhere; }}
.profile tr > :last-child {{ text-align: right; }}
</style>"""


@cached
def _by_interest(data: Dataset) -> np.ndarray:
    """Users with both a history and friends first: they have the most to explain."""
    items, friends = row_sizes(data.matrix), row_sizes(data.friends)
    return np.lexsort((-items, -np.minimum(items, 40) * (1 + np.minimum(friends, 15))))


def matching_users(data: Dataset, text: str) -> np.ndarray:
    """The positions of users whose name holds `text`, in any case; an exact match first."""
    order = _by_interest(data)
    names = data.users.names[order]
    found = order[names.str.contains(text, case=False, regex=False)]
    return found[np.argsort(data.users.names[found] != text, kind="stable")]


def _known_user(data: Dataset, label: str) -> str:
    if data.users.positions(label)[0] == UNSEEN:
        raise ParameterError(f"{data.name} has no user {label!r}.")
    return label


def pick_user(data: Dataset) -> int:
    """A search box and a list. Returns the chosen user's position."""
    labels = data.users.labels

    def jump() -> None:
        if len(found := matching_users(data, st.session_state["user_search"].strip())):
            current_tab().remember("user", labels[found[0]])

    help = "Type part of a name and press Enter. The list below then holds the matches."
    text = st.text_input(
        "Search users", key="user_search", help=help, icon=":material/search:", on_change=jump
    )
    found = matching_users(data, text.strip())
    if not len(found):
        st.caption(f"No user's name holds “{plain(text)}”. Try fewer letters.")
    chosen = current_tab().recall("user", labels[_by_interest(data)[0]], partial(_known_user, data))
    controls.held(
        st.selectbox,
        "User",
        "user",
        chosen,
        partial(current_tab().remember, "user"),
        options=list(dict.fromkeys([*labels[found[:_MOST_LISTED]], chosen])),
        help=f"Up to {_MOST_LISTED} users, those with a history and friends first. Search for any other.",
    )
    return int(data.users.positions(chosen)[0])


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
        table = pd.DataFrame({"Item": data.items.names[items], value: values})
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
        core = plain(data.users.names[net.leaders[community]])
        st.markdown(f"**{community_name(community)}** · {net.sizes[community]:,} users", help=help)
        st.caption(f"Its core is user {core}.")
    if not data.has("links"):
        return
    help = "Linked to this user in either direction. Shared is the number of items in both histories."
    st.markdown(f"**Friends** · {len(friends):,}", help=help)
    if len(friends):
        common = data.matrix[friends][:, row(data.matrix, user)[0]]
        table = pd.DataFrame({"Friend": data.users.names[friends], "Shared": row_sizes(common)})
        table = table.sort_values("Shared", ascending=False, kind="stable")
        _table(table)
