"""The public datasets, each a click away."""

from functools import partial

import streamlit as st

from socialrec_core.data.catalogue import CATALOGUE, fetch, is_cached
from socialrec_core.errors import DataError
from socialrec_core.ui.data.loading import load_with_progress
from socialrec_core.ui.widgets.text import plain


def show() -> None:
    st.caption("Each is downloaded from its publisher once, checked, and kept on this machine.")
    status, chosen = st.container(), None
    for position, (name, entry) in enumerate(CATALOGUE.items()):
        if position % 2 == 0:
            columns = st.columns(2, border=True)
        with columns[position % 2]:
            row = st.container(horizontal=True, vertical_alignment="center")
            row.subheader(entry.title, anchor=False, width="stretch")
            label, meaning = (
                ("Open", "It is already downloaded.")
                if is_cached(name)
                else ("Download", "Fetch it and open it.")
            )
            if row.button(label, f"fetch_{name}", meaning, type="primary"):
                chosen = name
            st.markdown(entry.holds)
            files = ", ".join(f"[{address.rsplit('/', 1)[1]}]({address})" for address in entry.addresses)
            st.caption(
                f"**Credit:** {plain(entry.credit)}.  \n**Terms:** {plain(entry.terms)}  \n**Files:** {files}"
            )
    if chosen:
        with status:
            try:
                if load_with_progress(partial(fetch, chosen)):
                    st.rerun()
            except DataError as error:
                st.error(plain(error), icon=":material/error:")
