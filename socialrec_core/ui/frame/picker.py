"""The sidebar's dataset picker, with the settings that belong to the dataset."""

from functools import partial

import numpy as np
import streamlit as st

from socialrec_core.compute.cache import cached
from socialrec_core.data import world
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.liked import Liked
from socialrec_core.data.spec import Spec, Value
from socialrec_core.data.splits import SPLITS, possible_splits
from socialrec_core.ui.tab import datasets, server
from socialrec_core.ui.tab.address import DIALS
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls

_PAGES_THAT_SPLIT = ("Train", "Tune", "Compare")
# There the world's dials start folded, so that the model's sliders stay in view.
_PAGES_WITH_SLIDERS = ("Train", "Tune", "Clusters")
_MOST_RATINGS_OFFERED = 10


def show(tab: Tab) -> None:
    data = tab.data
    help = "Every page uses this dataset. Add your own on the Data page."
    options = datasets.names(tab.shelf)
    controls.held(
        st.selectbox, "Dataset", "dataset", tab.source.name, tab.choose_dataset, options=options, help=help
    )
    badges = ":violet-badge[Synthetic] " * data.synthetic + ":orange-badge[Filtered] " * bool(
        data.origin.filters
    )
    what = "ratings" if data.has("ratings") else "counts"
    st.caption(f"{badges}{len(data.users):,} users · {data.matrix.nnz:,} {what}")
    if tab.source.name in tab.shelf.datasets and tab.location.page == "Data":
        help = "Free its memory. Its runs stay in the history."
        st.button(
            "Remove this dataset", None, help, tab.remove_dataset, icon=":material/delete:", type="tertiary"
        )
    settings = [_liked] * data.has("ratings") + [choose_split] * (tab.location.page in _PAGES_THAT_SPLIT)
    for setting, column in zip(settings, st.columns(len(settings) or 1, gap="xsmall"), strict=False):
        with column:
            setting(tab)
    if tab.source.name == world.NAME and world.NAME not in server.datasets:
        with st.expander("The world's dials", expanded=tab.location.page not in _PAGES_WITH_SLIDERS):
            for key, dial in DIALS.items():
                value = tab.source.dials.get(dial.name, dial.default)
                controls.spec_widget(dial, key, value, partial(_turn, tab, dial))


def _turn(tab: Tab, dial: Spec, value: Value) -> None:
    tab.adjust_data(dials=datasets.turned(tab.source.dials | {dial.name: value}))


@cached
def _lowest_ratings(data: Dataset) -> list[float]:
    """The ratings to offer as the lowest that is liked: all but the lowest of all, or a few of many."""
    ratings = np.unique(data.matrix.data)[1:]
    if len(ratings) > _MOST_RATINGS_OFFERED:
        return [float(f"{each:.2g}") for each in np.linspace(*data.scale, _MOST_RATINGS_OFFERED + 1)[1:-1]]
    return ratings.tolist()


def liked_label(liked: str | float) -> str:
    return (
        {"middle": "Top half", "any": "Any rating"}[liked] if isinstance(liked, str) else f"{liked:g} or more"
    )


def _liked(tab: Tab) -> None:
    now = tab.data.origin.liked
    ratings = {*_lowest_ratings(tab.data), *([] if isinstance(now, str) else [now])}
    settings: list[str | float] = ["middle", "any", *sorted(ratings)]
    labels = {liked: liked_label(liked) for liked in settings}

    def change(liked: Liked) -> None:
        tab.adjust_data(liked=None if liked == tab.unfiltered.origin.liked else liked)

    help = (
        f"{tab.data.liked_sentence} Models that make lists aim at liked items, and only those count as hits."
        " Top half means above the middle of the rating scale. Most papers count any rating."
    )
    controls.held(
        st.selectbox, "Liked", "liked", now, change, options=list(labels), format_func=labels.get, help=help
    )


def choose_split(tab: Tab) -> None:
    possible = possible_splits(tab.data)
    meanings = [
        f"**{kind.title()}.** {each.title}. {'' if kind in possible else each().lacks(tab.data)}"
        for kind, each in SPLITS.items()
    ]
    help = "\n\n".join(["How the data that is scored is hidden from training.", *meanings])
    change = partial(setattr, tab, "split")
    controls.held(
        st.selectbox,
        "Split",
        "split",
        tab.holdout.kind,
        change,
        options=list(possible),
        format_func=str.title,
        help=help,
    )
