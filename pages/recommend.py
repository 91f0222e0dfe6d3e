"""Pick a user or be one, and see what a model suggests and why."""

import numpy as np
import streamlit as st

from socialrec_core.explain.reasons import row, suggest_friends, suggest_items
from socialrec_core.explain.sentences import display_name
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import methods
from socialrec_core.models.params import Spec
from socialrec_core.plots.maps import TILES_HELP, user_map
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.recommend import downloads, profile, quality, suggestions, you
from socialrec_core.ui.tasks.trained import trained_model
from socialrec_core.ui.widgets import controls, model_controls
from socialrec_core.ui.widgets.display import chart, hint
from socialrec_core.ui.widgets.text import plain

LENGTH = Spec(
    "integer", 10, "list length", "How many suggestions to show and export.", low=1, high=50, name="n"
)

tab = start_page()
data = tab.data

# Pick one model or two.
with st.sidebar:
    model_controls.model_picker(tab)
    others = [name for name, other in methods().items() if name != tab.model and not other.lacks(data)]
    options = {"none": "No second model"} | controls.model_titles(others)
    help = "A second model, with its sliders where you left them on the Train page."
    rival = controls.pick("Beside it", options, "beside", help)
    n = controls.parameter(LENGTH)
    if st.button("Change the model's sliders", icon=":material/tune:", type="tertiary"):
        tab.choose_model(tab.model)
        st.switch_page("pages/train.py")
if reason := tab.method.lacks(data):
    st.info(f"{reason} Choose another model or dataset in the sidebar.")
    st.stop()
chosen = [tab.recipe()] if rival == "none" else [tab.recipe(), tab.recipe(rival)]

# Say who the list is for.
about, lists = st.columns([1, 1.3 if rival == "none" else 2], gap="large" if rival == "none" else "medium")
with about:
    person: int | Newcomer
    whom = {"user": "For a user", "you": "For you"}
    if controls.pick("For whom", whom, "who", "", buttons=True, label_visibility="collapsed") == "you":
        person = you.show(tab)
    else:
        person = profile.pick_user(tab)
        st.header(plain(display_name(data, "users", person)), anchor=False)
        profile.show_history(data, person)

# See what each model suggests, having learned from all the data.
with lists:
    views = {"items": "Items"}
    views |= {"friends": "New friends"} if data.has("links") and isinstance(person, int) else {}
    views |= {"map": "On a map"} if data.has("places") else {}
    view, tiles = "items", False
    if len(views) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            view = controls.pick("Suggest", views, "view", "", buttons=True, label_visibility="collapsed")
            tiles = view == "map" and st.toggle("Street tiles", help=TILES_HELP)
    columns, models, notes = st.columns(len(chosen), gap="medium"), [], []
for column, each in zip(columns, chosen, strict=True):
    with column:
        st.subheader(plain(each.label), anchor=False, help=plain(each.method.summary))
        notes.append(st.container())
        models.append(trained_model(data, each))

if view == "friends" and isinstance(person, int):
    people = [suggest_friends(model, data, person, n) for model in models]
    agreed = {each.user for each in people[0]} & {each.user for other in people[1:] for each in other}
    for column, each, note, found in zip(columns, chosen, notes, people, strict=True):
        if not each.method.suggests_friends:
            able = ", ".join(other.title for other in methods().values() if other.suggests_friends)
            note.caption(plain(f"This model is not made for finding friends. Try {able}."))
        with column:
            suggestions.show_friends(data, found, agreed)
else:
    items = [
        suggest_items(model, data, person, n) if isinstance(person, int) or model.newcomer_reads else []
        for model in models
    ]
    agreed = {each.item for each in items[0]} & {each.item for other in items[1:] for each in other}
    for column, each, model, listed in zip(columns, chosen, models, items, strict=True):
        with column:
            if isinstance(person, Newcomer) and not model.newcomer_reads:
                hint(
                    "This model only scores the users that it was trained on. Choose another in the sidebar."
                )
                continue
            if view == "map":
                visited = row(data.matrix, person)[0] if isinstance(person, int) else person.ratings.indices
                places = np.array([found.item for found in listed])
                chart(user_map(data, visited, places, tiles), key=f"map:{each.model}")
            suggestions.show_items(data, listed, agreed, model.predicts_ratings and data.has("ratings"))
            if isinstance(person, Newcomer):
                you.note_ignored(person, model.newcomer_reads)
            downloads.show(each, model, n)
    if data.has("ratings"):
        lists.caption(plain(data.liked_sentence))
    # These come last, because each may take a while.
    for each, note in zip(chosen, notes, strict=True):
        quality.show(tab, each.model, note, leading=each is chosen[0])

if isinstance(person, int):
    with about:
        profile.show_circle(data, person)
