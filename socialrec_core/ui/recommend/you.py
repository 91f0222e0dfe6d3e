"""You: someone the models never saw, who rates or ticks a few items and picks some friends.

The choices live in the address, as ``you=tea:5,gin:1`` and ``your_friends=ann,bo``.
"""

from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, unquote

import numpy as np
import streamlit as st

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.errors import ParameterError
from socialrec_core.explain.sentences import display_name
from socialrec_core.models.known import Newcomer, known_of
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.text import notify, plain

_HISTORY, _FRIENDS = "you", "your_friends"
_ITEMS_AT_ONCE = 6
_MOST_LEVELS = 6
# A list of every user would be too slow to send. Any other can be typed.
_MOST_FRIENDS_OFFERED = 2000

# A long name wraps beside its buttons. They go below it only in a narrow column, and then in every row.
_CSS = """<style>
[class*="st-key-rating_row"] > :first-child { flex: 1 1 7rem !important; min-width: 7rem; }
[class*="st-key-rating_row"] p { line-height: 1.25; }
[class*="st-key-rating_row"] button { padding-inline: 0.7rem; }
</style>"""


@dataclass
class Browsing:
    search: str = ""
    first: int = 0
    """The place, among the matches, of the first item on offer."""


def _known(ids: Ids, text: str) -> str:
    if ids.position(label := unquote(text)) == UNSEEN:
        raise ParameterError(f"This dataset has nothing with the id {label!r}.")
    return label


def _read_history(data: Dataset, text: str) -> dict[str, float]:
    try:
        pairs = [entry.partition(":") for entry in text.split(",") if entry]
        history = {_known(data.items, item): float(value or data.scale[1]) for item, _, value in pairs}
    except ParameterError:
        raise
    except ValueError:
        raise ParameterError(f"{_HISTORY} must hold entries such as tea:5, not {text!r}.") from None
    known_of(data).newcomer(history)
    return history


def _read_friends(data: Dataset, text: str) -> list[str]:
    return list(dict.fromkeys(_known(data.users, each) for each in text.split(",") if each))


def _recall(tab: Tab, key: str, read: partial) -> str:
    """The text of `key`, once `read` has found nothing wrong with it."""
    return tab.recall(key, "", lambda text: text if read(text) else "", holds_ids=True)


def _rate(tab: Tab, item: str, value: float | None) -> None:
    # Read afresh, since several clicks may arrive before the page is drawn again.
    history = _read_history(tab.data, tab.values.get(_HISTORY, "")) | {item: value}
    entries = [f"{quote(each, safe='')}:{value:.10g}" for each, value in history.items() if value is not None]
    tab.remember(_HISTORY, ",".join(entries) or None)


def _befriend(tab: Tab, typed: list[str]) -> None:
    users, friends = tab.data.users, []
    for text in typed:
        if len(found := users.search(text, row_sizes(tab.data.friends))):
            friends.append(quote(users.labels[found[0]], safe=""))
        else:
            notify(f"There is no user {text!r}.")
    tab.remember(_FRIENDS, ",".join(friends) or None)


def _start_again(tab: Tab) -> None:
    for key in (_HISTORY, _FRIENDS):
        tab.remember(key, None)


@cached
def _levels(data: Dataset) -> list[float]:
    """The ratings on offer: all of a short scale, else its whole numbers, else a few evenly spread."""
    values = np.unique(data.matrix.data)
    for levels in (values, values[values % 1 == 0]):
        if 1 < len(levels) <= _MOST_LEVELS:
            return levels.tolist()
    return np.unique(values[np.linspace(0, len(values) - 1, _MOST_LEVELS - 1).round().astype(int)]).tolist()


@cached
def _by_audience(data: Dataset) -> np.ndarray:
    return np.argsort(-column_sizes(data.matrix), kind="stable")


def _item_row(tab: Tab, item: int, history: dict[str, float]) -> None:
    data = tab.data
    label, name = data.items.labels[item], plain(display_name(data, "items", item))
    value, key = history.get(label), f"you:{item}"
    if not data.has("ratings") or len(_levels(data)) == 1:
        ticked = data.scale[1] if data.has("ratings") else 1.0
        controls.held(
            st.checkbox, name, key, label in history, lambda on: _rate(tab, label, ticked if on else None)
        )
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"rating_row_{item}"):
        st.markdown(name, width="stretch")
        controls.held(
            st.segmented_control,
            name,
            key,
            value,
            partial(_rate, tab, label),
            options=sorted({*_levels(data), *([] if value is None else [value])}),
            format_func="{:g}".format,
            label_visibility="collapsed",
        )


def _show_offer(tab: Tab, history: dict[str, float]) -> np.ndarray:
    """A few items to rate: the best known, or those that match the search. Returns them."""
    data, browsing = tab.data, tab.keep(Browsing)

    def search(text: str) -> None:
        browsing.search, browsing.first = text, 0

    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Rate a few items" if data.has("ratings") else "Tick a few that you like"
        options = {"placeholder": "Search by name", "icon": ":material/search:"}
        controls.held(st.text_input, label, "item_search", browsing.search, search, **options)
        searching = bool(browsing.search.strip())
        matches = (
            data.items.search(browsing.search, column_sizes(data.matrix)) if searching else _by_audience(data)
        )
        first = browsing.first if browsing.first < len(matches) else 0
        turn = partial(setattr, browsing, "first", first + _ITEMS_AT_ONCE)
        st.button("Others", on_click=turn, disabled=len(matches) <= _ITEMS_AT_ONCE, icon=":material/refresh:")
    if not len(matches):
        st.caption(f"No item's name holds “{plain(browsing.search)}”. Try fewer letters.")
    offered = matches[first : first + _ITEMS_AT_ONCE]
    for item in offered.tolist():
        _item_row(tab, item, history)
    return offered


def _pick_friends(tab: Tab, friends: list[str]) -> None:
    users = tab.data.users
    best_connected = users.labels[
        np.argsort(-row_sizes(tab.data.friends), kind="stable")[:_MOST_FRIENDS_OFFERED]
    ]
    offered = [*friends, *best_connected]
    positions = users.positions(offered).tolist()
    names = {
        label: display_name(tab.data, "users", each) for label, each in zip(offered, positions, strict=True)
    }
    controls.held(
        st.multiselect,
        "Your friends",
        _FRIENDS,
        friends,
        partial(_befriend, tab),
        options=list(dict.fromkeys([*best_connected, *friends])),
        format_func=lambda label: names.get(label, label),
        select_all=False,
        placeholder="Choose or type some users",
        accept_new_options=len(users) > _MOST_FRIENDS_OFFERED,
    )


def show(tab: Tab) -> Newcomer:
    """The controls with which you say who you are."""
    st.html(_CSS)
    data = tab.data
    history = _read_history(data, _recall(tab, _HISTORY, partial(_read_history, data)))
    friends = _read_friends(data, _recall(tab, _FRIENDS, partial(_read_friends, data)))
    with st.container(gap="xsmall"):
        offered = _show_offer(tab, history)
    if data.has("links"):
        _pick_friends(tab, friends)
    if earlier := [item for item in data.items.positions(list(history)).tolist() if item not in offered]:
        with st.container(gap="xsmall"):
            st.markdown("**Your other choices**")
            for item in earlier:
                _item_row(tab, item, history)
    if history or friends:
        st.button("Start again", on_click=_start_again, args=(tab,), icon=":material/undo:", type="tertiary")
    return known_of(data).newcomer(history, friends)


def note_ignored(person: Newcomer, reads: tuple[str, ...]) -> None:
    """Say so if the list cannot answer to a part of what you gave."""
    if person.friends.nnz and "friends" not in reads:
        st.caption("This model takes no account of your friends.")
    if person.ratings.nnz and "history" not in reads:
        st.caption("This model goes by your friends alone. Your own items are only left out of the list.")
