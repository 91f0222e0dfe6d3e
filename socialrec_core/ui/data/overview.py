"""The current dataset: its counts, its distributions, a preview, and what loading did."""

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.describe import previews, remarks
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
    facts = data.summary()
    pairs = "Ratings" if data.has("ratings") else "Pairs"
    links = "Trust links" if data.directed else "Friendships"
    shown = [
        ("Users", facts["users"], f"{facts['active_users']:,} have rated or visited something."),
        ("Items", facts["items"], "Everything that was rated or visited."),
        (
            f"Training {pairs.lower()}" if data.given else pairs,
            facts["interactions"],
            "Distinct pairs of a user and an item, after duplicates are resolved.",
        ),
        *(
            (
                f"{part.title()} {pairs.lower()}",
                data.given[part].nnz,
                f"The {part} part that came with the data. It is not in the other counts of pairs.",
            )
            for part in ("validation", "test")
            if part in data.given
        ),
        (
            "Density",
            f"{100 * float(facts['density']):.3g}%",
            "The share of all user and item pairs with a value.",
        ),
        (links, facts["links"], "Trust runs one way. A friendship is mutual and counts once."),
        ("Tags", facts["tags"], "Distinct tags, genres and categories of items."),
        ("Places", facts["places"], "Items that have coordinates."),
    ]
    row = st.container(horizontal=True, horizontal_alignment="distribute", border=True)
    for label, value, meaning in shown:
        row.metric(label, value if isinstance(value, str) else f"{value:,}", help=meaning, width="content")
