"""The current dataset: its counts, its distributions, a preview, and what loading did."""

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.describe import counts, previews, remarks
from socialrec_core.data.samples import SAMPLES
from socialrec_core.plots.distributions import distributions
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.text import plain


def show(data: Dataset) -> None:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.subheader(plain(data.name), anchor=False, width="stretch")
    heading.page_link("pages/networks.py", label="See its networks", icon=":material/hub:")
    heading.page_link("pages/train.py", label="Train a model", icon=":material/play_arrow:")
    if about := f"{SAMPLES.get(data.name, '')} {data.credit}".strip():
        st.caption(plain(about))
    _counts(data)
    st.caption(plain(" ".join(remarks(data))))
    figures = distributions(data)
    row = st.container(horizontal=True)
    for figure in figures:
        chart(figure, row, config={"displayModeBar": False})
    preview, notes = st.columns(2, gap="large")
    with preview:
        st.subheader(
            "Preview", anchor=False, help="The first ratings and links; the commonest items and tags."
        )
        tables = previews(data)
        for tab, table in zip(st.tabs(list(tables)), tables.values(), strict=True):
            tab.dataframe(table, hide_index=True, height=280, placeholder="")
    with notes:
        st.subheader("What loading did", anchor=False)
        st.markdown("\n".join(f"- {plain(note)}" for note in data.notes) or "Nothing needed changing.")


def _counts(data: Dataset) -> None:
    row = st.container(horizontal=True, horizontal_alignment="distribute", border=True)
    for label, value, meaning in counts(data):
        row.metric(label, value if isinstance(value, str) else f"{value:,}", help=meaning, width="content")
