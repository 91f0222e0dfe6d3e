"""What a sweep and a search share: how a setting that they found is described and put on the sliders."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.statistics import NEGLIGIBLE
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.widgets.text import notify

DRAWS_HELP = (
    "A validation draw is an eighth of the training share, held out to score on. More draws take longer and"
    " give a surer mean. The test part is never read."
)


def use(recipe: Recipe) -> None:
    current_tab().set_sliders(recipe.model, recipe.preset, dict(recipe.values))
    notify(f"The sliders are now at {recipe.label}.", ":material/tune:")


def offer(label: str, best: Recipe) -> None:
    help = "Put the best setting found on the sliders."
    st.button(label, help=help, icon=":material/star:", on_click=use, args=(best,))


def hardly_differ(scores: Sequence[float]) -> bool:
    return len(scores) > 1 and bool(np.ptp(scores) < NEGLIGIBLE * abs(scores[0]))
