"""The filters' controls. They are part of the address, so every page uses the filtered data."""

from functools import partial

import streamlit as st

from socialrec_core.data.filters import FILTERS
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls


def _apply(tab: Tab, name: str, value: int) -> None:
    minimums = tab.source.filters | {name: value}
    tab.adjust_data(filters={name: minimum for name, minimum in minimums.items() if minimum})


def show(tab: Tab) -> None:
    data, whole, minimums = tab.data, tab.unfiltered, tab.source.filters
    unit = "ratings" if whole.has("ratings") else "visits"
    labels = {
        "min_per_item": f"Minimum {unit} per {'place' if whole.has('places') else 'item'}",
        "min_per_user": f"Minimum {unit} per user",
        "min_friends": "Minimum friends",
    }
    st.subheader(
        "Filters", anchor=False, help="Applied together, again and again, until all who are left pass."
    )
    for name, meaning in FILTERS.items():
        idle = name == "min_friends" and not whole.has("links")
        controls.held(
            st.number_input,
            labels[name],
            name,
            minimums.get(name, 0),
            partial(_apply, tab, name),
            min_value=0,
            step=1,
            help="This dataset has no trust or friend links." if idle else meaning,
            disabled=idle,
        )
    if minimums:
        kept = data.matrix.nnz / whole.matrix.nnz
        st.caption(
            f"Every page uses {len(data.users):,} of {len(whole.users):,} users and {kept:.0%} of pairs."
        )
        st.button(
            "Remove filters",
            help="Go back to the whole dataset.",
            on_click=partial(tab.adjust_data, filters={}),
        )
