"""The Train page in plain words: what the model does, what to try, and its formula."""

from collections.abc import Collection, Sequence

import streamlit as st

from socialrec_core.models.method import method
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets.model_controls import USUAL_MODELS, leading_slider
from socialrec_core.ui.widgets.text import plain

_HEADLINES = {
    "error": "It predicts ratings that were hidden from it. **RMSE** is its typical miss, in rating points.",
    "order": "It sorts items whose ratings were hidden from it. **NDCG** is 1 for a perfect order.",
    "top-n": "It suggests ten items, and **precision** is the share that the user really chose.",
    "friends": "It suggests ten people, and **precision** is the share who really are friends.",
    "communities": "**Modularity** is 0 if its communities hold no more friendships than chance would.",
}
_FACTORS = (
    "Matrix factorisation gives every user a short list of numbers, U, and every item another, V. Think of"
    " them as tastes, such as how much someone likes comedy and how funny a film is. Multiply the two lists"
    " pair by pair and add up, and you have a score. Each iteration adjusts the numbers to fit the known data"
    " better. The ridge keeps them small, so that they do not learn noise."
)
_PROVENANCE = {
    "printed": "The formula is as printed there, but for any repairs that are on.",
    "reconstructed": "The formula is reconstructed from its prose.",
    "ours": "The formula is this project's own.",
}


def _what_to_try(tab: Tab) -> str:
    slider = leading_slider(tab.params, tab.data)
    repaired = any(spec.is_repair for spec in tab.params.specs().values())
    if repaired and tab.preset == "paper":
        return "This is the published form: turn on the **repairs** one at a time."
    if slider is None:
        return "Overlay other models, and see which beats the dashed baseline."
    more = ", or choose **Paper** for the published form" if repaired else ""
    return f"Drag **{slider.label}** and watch it retrain{more}."


def introduce(tab: Tab, protocol: str, overlaid: Sequence[str], on_offer: Collection[str]) -> None:
    """What the model does and what to try, with a button that overlays its usual rivals."""
    st.markdown(f"**{tab.method.title}.** {plain(tab.method.summary)} {_HEADLINES[protocol]}")
    rivals = () if overlaid else tuple(name for name in USUAL_MODELS[protocol] if name in on_offer)
    with st.container(horizontal=True, vertical_alignment="center", key="what_to_try"):
        st.markdown(f":material/lightbulb: {_what_to_try(tab)}", width="stretch")
        titles = ", ".join(method(name).title for name in rivals)
        st.button(
            "Hide the rivals" if overlaid else "Show its rivals",
            help=f"Overlay {titles}." if rivals else "Empty the overlay.",
            icon=":material/stacked_line_chart:",
            disabled=not (rivals or overlaid),
            on_click=tab.remember,
            args=("overlay", rivals),
        )
        st.markdown("[Formula and how it works](#how-it-works)", width="content")


def formula(tab: Tab) -> None:
    chosen = tab.method
    st.subheader("How it works", anchor="how-it-works")
    st.latex(chosen.formula(tab.params))
    st.caption(f"{plain(chosen.source.rstrip('.'))}. {_PROVENANCE[chosen.provenance]}")
    if "factors" in tab.params.specs():
        st.markdown(_FACTORS)
