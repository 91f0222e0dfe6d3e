"""Move a slider and watch the model retrain."""

import streamlit as st

from socialrec_core.evaluation.protocols import PROTOCOLS, default_protocols, possible_protocols
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.models.method import methods
from socialrec_core.models.params import Spec
from socialrec_core.plots.grid import grid
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.tab import address
from socialrec_core.ui.train import guide, live, results
from socialrec_core.ui.train.player import KS
from socialrec_core.ui.widgets import controls, model_controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.live_chart import LiveChart

SLOW = Spec(
    "switch", False, "slow motion", "One iteration at a time, slowly enough to talk over.", name="slow"
)

tab = start_page()
data = tab.data
player, live_chart = live.player_for(data), LiveChart(place_later=True)
live.answer_slider(player, tab, live_chart)

# Choose a model and set its parameters.
toolbar = st.container(horizontal=True, vertical_alignment="bottom")
with toolbar:
    model_controls.model_picker(tab)
    model_controls.preset_picker(tab)
with st.sidebar:
    model_controls.parameter_panel(tab)
if reason := tab.method.lacks(data):
    st.info(f"{reason} Choose another model or dataset, or add the file on the Data page.")
    st.stop()

# Choose how it is scored, and what it is compared with.
usual = default_protocols(tab.method, data)
usual = usual[:1] if tab.method.task == "ratings" else usual
with st.sidebar:
    titles = {name: PROTOCOLS[name].title for name in possible_protocols(tab.method, data)}
    meanings = "\n\n".join(f"**{title}.** {PROTOCOLS[name].help}" for name, title in titles.items())
    # A choice made for one kind of model would not suit the next.
    if (kept := tab.keep(live.Playing)).usual not in (None, usual):
        tab.remember("scored_by", None)
    kept.usual = usual
    unset = "The model's usual"
    protocols = (
        controls.pick_several("Scored by", titles, "scored_by", meanings, usual, placeholder=unset) or usual
    )
    slow = controls.parameter(SLOW)
shared = {
    name: [each for each in protocols if each in possible_protocols(other, data)]
    for name, other in methods().items()
    if name != tab.model and not other.lacks(data)
}
on_offer = [name for name in shared if shared[name]]
with toolbar:
    rivals = controls.pick_several(
        "Overlay",
        controls.model_titles(on_offer),
        "overlay",
        "Other models on the same split, each with this preset's own values.",
        known=methods(),
        placeholder="Add models",
        select_all=False,
        wrap=False,
    )
address.report_unknown(tab)

recipe = tab.recipe(protocols=protocols, ks=KS)
overlaid = [
    Recipe.of(data, name, recipe.preset, {}, recipe.seed, recipe.holdout, shared[name], KS) for name in rivals
]
player.load([recipe, *overlaid])

# Watch it train.
with toolbar:
    play_button = live.transport(player)
with st.container(gap="xsmall"):
    guide.introduce(tab, protocols[0], rivals, on_offer)
    curves = st.container(gap="xsmall")
guide.formula(tab)
with curves:
    more_panels = live.play(player, live_chart, play_button, slow)

# Read the results.
if more_panels:
    chart(grid(more_panels))
results.final_figures(player)
