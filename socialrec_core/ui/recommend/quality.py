"""How good a model's lists are on this dataset, said above the list."""

import math
from typing import Any

import streamlit as st

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DataError
from socialrec_core.evaluation.protocols import baselines
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.models.method import method
from socialrec_core.ui.tab.datasets import LIST_MODEL
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.progress import wait_for
from socialrec_core.ui.widgets.text import plain

_METRIC = "topn_ndcg@10"
# A model is poor at lists if it scores less than this share of what plain popularity does.
_POOR = 0.9
# Scoring trains a model a second time. Above this many interactions the usual model is spared that.
_LARGE = 150_000
_HELP = (
    "NDCG@10 is 1 if every user's top ten are items that they went on to like, and 0 if none are. It is "
    "measured on validation data, by a copy of the model that did not see that data."
)


@cached
def _scores(data: Dataset, recipe: Recipe) -> tuple[float, float]:
    """The model's score and that of popularity. They are NaN if the data is too small to score on."""
    try:
        own, popular = finish(data, recipe).scores, baselines(data, recipe.holdout, "top-n")
    except DataError:
        return math.nan, math.nan
    return own.get(_METRIC, math.nan), next(iter(popular.values())).get(_METRIC, math.nan)


def _unsuited(data: Dataset, recipe: Recipe) -> str:
    if recipe.method.task == "top-n" or not recipe.method.reads_values or data.has("ratings"):
        return ""
    return f"{recipe.method.title} is made for ratings, and this dataset holds only counts."


def show(tab: Tab, model: str, where: Any, leading: bool) -> None:
    """Fill the container `where`. If the `leading` model is poor, a button replaces it."""
    data, recipe = tab.data, tab.recipe(model, ["top-n"])
    if model == LIST_MODEL and not recipe.values and data.matrix.nnz > _LARGE:
        return
    with where:
        own, popular = wait_for(
            "Scoring its lists", (data.fingerprint, recipe), lambda: _scores(data, recipe)
        )
    figure = f"NDCG@10 is {own:.3f}" + f", against {popular:.3f} for the most popular items" * (
        model != "popular"
    )
    if own < _POOR * popular or _unsuited(data, recipe):
        verdict = _unsuited(data, recipe) or f"{recipe.method.title} is poor at lists on this dataset."
        with where:
            st.warning(plain(verdict + f" Its {figure}." * (not math.isnan(own))), icon=":material/warning:")
            if leading and model != LIST_MODEL:
                label = f"Use {method(LIST_MODEL).title}, which is made for lists"
                st.button(label, on_click=tab.choose_model, args=(LIST_MODEL,))
    elif not math.isnan(own):
        where.caption(plain(f"Its {figure}."), help=_HELP)
