"""The Train page's Streamlit controls: how runs are scored, and which rivals are drawn."""

from collections.abc import Sequence
from functools import partial

from socialrec_core.evaluation.protocols import PROTOCOLS, possible_protocols
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.models.method import methods
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.train.lineup import few_ratings_cutoff
from socialrec_core.ui.widgets import controls, model_controls

URL_KEYS = ("scored_by", "scored_users", "overlay")


def protocols(tab: Tab) -> tuple[str, ...]:
    usual = Recipe.of(tab.data, tab.method, holdout=tab.holdout).protocols
    usual = usual[:1] if tab.method.task == "ratings" else usual
    titles = {name: PROTOCOLS[name].title for name in possible_protocols(tab.method, tab.data)}
    meanings = "\n\n".join(f"**{title}.** {PROTOCOLS[name].help}" for name, title in titles.items())
    unset = "The model's usual"
    return (
        controls.pick_several("Scored by", titles, "scored_by", meanings, usual, placeholder=unset) or usual
    )


def cold_cutoff(tab: Tab) -> int | None:
    """The most ratings that a scored user may have; None if all users are scored."""
    few = f"Users with few {'ratings' if tab.data.has('ratings') else 'visits'}"
    group = controls.pick("Scored on", {"all": "All users", "few": few}, "scored_users", "")
    return few_ratings_cutoff(tab) if group == "few" else None


def rivals(tab: Tab, scored_by: Sequence[str]) -> tuple[str, ...]:
    """The models that are drawn beside this one, with a button that adds its usual rivals."""
    on_offer = [
        name
        for name, other in methods().items()
        if name != tab.model
        and not other.lacks(tab.data)
        and set(scored_by) & set(possible_protocols(other, tab.data))
    ]
    chosen = controls.pick_several(
        "Overlay",
        controls.model_titles(on_offer),
        "overlay",
        "",
        known=methods(),
        label_visibility="collapsed",
        placeholder="Add rivals",
        select_all=False,
        wrap=False,
    )
    usual = (
        ()
        if chosen
        else tuple(name for name in model_controls.USUAL_MODELS[scored_by[0]] if name in on_offer)
    )
    controls.button(
        "Hide the rivals" if chosen else "Show its rivals",
        partial(tab.remember, "overlay", usual or None),
        disabled=not (usual or chosen),
    )
    return chosen
