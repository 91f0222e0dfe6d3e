"""Pick a user, and see what two models suggest to them and why."""

from functools import partial

import numpy as np
import streamlit as st

from socialrec_core.data.export import to_csv
from socialrec_core.explain.reasons import row, suggest_friends, suggest_items
from socialrec_core.models.method import methods
from socialrec_core.models.params import Spec
from socialrec_core.models.scoring import Model
from socialrec_core.plots.maps import TILES_HELP, user_map
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.recommend import profile, suggestions
from socialrec_core.ui.tasks.trained import trained_model
from socialrec_core.ui.widgets import controls, model_controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.text import plain

LENGTH = Spec(
    "integer", 10, "list length", "How many suggestions to show and export.", low=1, high=50, name="n"
)


def every_list(model: Model, n: int) -> bytes:
    """All users' lists as CSV, with the items' names."""
    table, items = model.recommend_all(n), model.known.items
    table.insert(3, "name", items.names[items.positions(table["item"])])
    return to_csv(table)


tab = start_page()
data = tab.data

# Pick a user and two models.
with st.sidebar:
    user = profile.pick_user(data)
    model_controls.model_picker(tab)
    others = [name for name, other in methods().items() if name != tab.model and not other.lacks(data)]
    options = {"none": "No second model"} | controls.model_titles(others)
    help = "A second model, with its sliders where you left them on the Train page."
    rival = controls.pick("Beside it", options, "beside", help, "popular" if "popular" in others else "none")
    n = controls.parameter(LENGTH)
    st.page_link("pages/train.py", label="Change the models' sliders", icon=":material/tune:")
if reason := tab.method.lacks(data):
    st.info(f"{reason} Choose another model or dataset in the sidebar.")
    st.stop()
chosen = [tab.recipe()] if rival == "none" else [tab.recipe(), tab.recipe(rival)]

# See who they are.
about, lists = st.columns([1, 2.6], gap="medium")
with about:
    st.header(f"User {plain(data.users.names[user])}", anchor=False)
    profile.show_history(data, user)

# See what each model suggests, having learned from all the data.
with lists:
    views = {"items": "Items"}
    views |= {"friends": "New friends"} if data.has("links") else {}
    views |= {"map": "On a map"} if data.has("places") else {}
    view, tiles = "items", False
    if len(views) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            view = controls.pick("Suggest", views, "view", "What to suggest to this user.", buttons=True)
            tiles = view == "map" and st.toggle("Street tiles", help=TILES_HELP)
    columns, models = st.columns(len(chosen), gap="medium"), []
for column, each in zip(columns, chosen, strict=True):
    with column:
        st.subheader(plain(each.label), anchor=False, help=plain(each.method.summary))
        models.append(trained_model(data, each))

if view == "friends":
    people = [suggest_friends(model, data, user, n) for model in models]
    agreed = {each.user for each in people[0]} & {each.user for other in people[1:] for each in other}
    for column, each, found in zip(columns, chosen, people, strict=True):
        with column:
            if not each.method.suggests_friends:
                able = ", ".join(other.title for other in methods().values() if other.suggests_friends)
                st.caption(f"Not made for finding friends. Try {able}.")
            suggestions.show_friends(data, found, agreed)
else:
    items = [suggest_items(model, data, user, n) for model in models]
    agreed = {each.item for each in items[0]} & {each.item for other in items[1:] for each in other}
    for column, each, model, listed in zip(columns, chosen, models, items, strict=True):
        with column:
            if view == "map":
                places = np.array([found.item for found in listed])
                chart(user_map(data, row(data.matrix, user)[0], places, tiles), key=f"map:{each.model}")
            suggestions.show_items(data, listed, agreed)
            st.download_button(
                f"Every user's top {n} as CSV",
                partial(every_list, model, n),
                f"{each.model}-top-{n}.csv",
                "text/csv",
                key=f"export:{each.model}",
                help="A row for each user and rank: user, rank, item, name, score.",
                on_click="ignore",
                icon=":material/download:",
            )

# Last, because a large dataset's communities take a while.
with about:
    profile.show_circle(data, user)
