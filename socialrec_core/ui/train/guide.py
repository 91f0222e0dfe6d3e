"""The Train page in plain words: what the model does, and its formula."""

import streamlit as st

from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets.text import plain

_FACTORS = (
    "Matrix factorisation gives every user a short list of numbers, U, and every item another, V. These are "
    "the **factors**. Think of them as tastes, such as how much someone likes comedy and how funny a film "
    "is. Multiply the two lists pair by pair and add up, and you have a score. Each iteration adjusts the "
    "numbers to fit the known data better. The ridge keeps them small, so that they do not learn noise."
)
_MAP = (
    "The **map of taste** shows the factors from one side. People who lie close together have similar "
    "tastes, and favour the items that lie in their direction from the middle. Colours are "
    "communities, as on the Networks page. A core is one of the best-connected members of its community."
)
_PROVENANCE = {
    "printed": "The formula is as printed there, but for any repairs that are on.",
    "reconstructed": "The formula is reconstructed from its prose.",
    "ours": "The formula is this project's own.",
}


def introduce(tab: Tab) -> None:
    st.markdown(f"**{plain(tab.method.title)}.** {plain(tab.method.summary)}")


def how_it_works(tab: Tab) -> None:
    chosen, specs = tab.method, tab.params.specs()
    st.latex(chosen.formula(tab.params))
    st.caption(f"{plain(chosen.source.rstrip('.'))}. {_PROVENANCE[chosen.provenance]}")
    if "factors" in specs:
        st.markdown(f"{_FACTORS}\n\n{_MAP}")
    st.markdown(
        "\n".join(f"- **{plain(spec.label)}.** {plain(spec.help)}" for spec in specs.values() if spec.main)
    )
