"""The Recommend page, without a browser."""

import re

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.models.method import methods
from socialrec_core.models.popular import PopularModel
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.tab import server
from tests.ui.finding import control


def opened(**query):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120)
    app.switch_page("pages/recommend.py")
    app.query_params.update({"dataset": "classroom"} | {name: str(value) for name, value in query.items()})
    return checked(app.run())


def listed(app):
    return [name for block in app.get("html") for name in re.findall("<b>(.*?)</b>", block.proto.body)]


def checked(app):
    assert not app.exception, app.exception[0].stack_trace
    return app


@pytest.mark.parametrize("model", methods())
def test_every_model_recommends(model):
    short = {"iterations": 5} if "iterations" in methods()[model].params.specs() else {}
    app = opened(model=model, **short)
    assert listed(app) and len(app.get("download_button")) == 3 and not app.error


def test_a_dataset_too_small_to_split_gives_a_message(monkeypatch):
    frame = pd.DataFrame({"user": ["a"], "item": ["x"], "value": [3]})
    monkeypatch.setattr(server, "datasets", {"one": from_frames(frame, kind="ratings", name="one")})
    assert opened(dataset="one").info


def test_searching_picks_the_user():
    name = sr.load("classroom").users.names[7]
    app = opened(model="adamic-adar", view="friends")
    checked(control(app.text_input, "user_search").set_value(name.upper()).run())
    assert control(app.selectbox, "user").value == name
    checked(control(app.text_input, "user_search").set_value("").run())
    assert control(app.selectbox, "user").value == name


def test_it_opens_on_a_list_model_and_a_typical_user():
    data, app = sr.load("films"), opened(dataset="films")
    user, sizes = control(app.selectbox, "user").value, data.interactions["user"].value_counts()
    assert app.subheader[0].value == "Social EASE" and not app.warning
    assert sizes.quantile(0.25) <= sizes[user] <= sizes.quantile(0.75)
    assert listed(app) == sr.fit("social-ease", data).recommend(user, names=True)["name"].tolist()


@pytest.mark.parametrize(("dataset", "words"), [("films", "poor at lists"), ("city", "made for ratings")])
def test_a_poor_or_unsuited_model_says_so_with_its_figure(dataset, words):
    data, app = sr.load(dataset), opened(dataset=dataset, model="bias")
    figure = finish(data, Recipe.of(data, "bias", protocols=["top-n"])).scores["topn_ndcg@10"]
    said = app.warning[0].value.replace("\\", "")
    assert words in said and f"{figure:.3f}" in said


def test_a_link_holds_who_you_are():
    app = opened(model="socialmf", who="you", you="Gym:5,Diner:1", your_friends="Bear")
    expected = sr.fit("socialmf", sr.load("classroom")).recommend(
        history={"Gym": 5, "Diner": 1}, friends=["Bear"]
    )
    assert listed(app) == expected["item"].tolist()


@pytest.mark.parametrize("you", ["Gym:50", "Gym:good", "Nowhere:5"])
def test_a_link_that_makes_no_sense_says_so(you):
    app = opened(model="popular", who="you", you=you)
    assert "Ignored" in app.toast[0].value and len(listed(app)) == 10


def test_a_model_that_cannot_serve_you_says_so():
    app = opened(model="fcm", preset="paper", who="you", you="Gym:5")
    assert "only scores the users" in app.info[0].value


def test_a_model_with_intervals_shows_them(monkeypatch):
    monkeypatch.setattr(
        PopularModel, "bounds", lambda self, users, items, level: (items * 0 + level, items * 0 + 4)
    )
    assert any("90% sure: 0.9 to 4.0" in block.proto.body for block in opened(model="popular").get("html"))
