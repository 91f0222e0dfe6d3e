"""The filters' controls. A filtered dataset joins the picker, beside the one it came from."""

from functools import partial

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.filters import FILTERS, filtered
from socialrec_core.errors import DataError
from socialrec_core.ui import controls, state
from socialrec_core.ui.text import plain


def _unfiltered_name() -> str:
    """The picker's entry for the dataset that the current one was filtered from, or for itself."""
    name = state.dataset_name()
    whole = st.session_state.get("filtered_from", {}).get(name)
    return whole if whole in state.dataset_names() and state.dataset().origin.filters else name


def _apply(minimums: dict[str, int], name: str, value: int) -> None:
    whole_name = _unfiltered_name()
    whole = state.dataset_named(whole_name)
    try:
        thinned = filtered(whole, **minimums | {name: value})
    except DataError as error:
        st.session_state["filter_problem"] = str(error)
        return
    if thinned is whole:
        state.choose_dataset(whole_name)
    else:
        state.add_dataset(thinned)
        st.session_state.setdefault("filtered_from", {})[state.dataset_name()] = whole_name


def show(data: Dataset) -> None:
    whole_name, minimums = _unfiltered_name(), data.origin.filters
    whole = state.dataset_named(whole_name)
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
            partial(_apply, minimums, name),
            min_value=0,
            step=1,
            help="This dataset has no trust or friend links." if idle else meaning,
            disabled=idle,
        )
    if problem := st.session_state.pop("filter_problem", None):
        st.warning(plain(problem))
    if whole is not data:
        kept = data.matrix.nnz / whole.matrix.nnz
        st.caption(
            f"Every page uses {len(data.users):,} of {len(whole.users):,} users and {kept:.0%} of pairs."
        )
        st.button(
            "Remove filters",
            help="Go back to the whole dataset.",
            on_click=state.choose_dataset,
            args=(whole_name,),
        )
