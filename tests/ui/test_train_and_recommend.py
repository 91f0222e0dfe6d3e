"""The pages run without a browser, on the smallest sample."""

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.models.method import methods
from socialrec_core.models.params import PRESETS
from socialrec_core.models.popular import PopularModel
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.tab import server


def opened(page="train", **query):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.session_state["more_settings"] = True
    app.query_params.update({"dataset": "classroom"} | {name: str(value) for name, value in query.items()})
    return checked(app.run())


def checked(app):
    assert not app.exception, app.exception[0].stack_trace
    return app


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("model", methods())
def test_every_model_recommends(model, preset):
    short = {"iterations": 5} if "iterations" in methods()[model].params.specs() else {}
    app = opened("recommend", model=model, preset=preset, **short)
    assert len(app.get("download_button")) == 1 + (model != "popular") and not app.error


def test_a_dataset_too_small_to_split_gives_a_message(monkeypatch):
    frame = pd.DataFrame({"user": ["a"], "item": ["x"], "value": [3]})
    monkeypatch.setattr(server, "datasets", {"one": from_frames(frame, kind="ratings", name="one")})
    assert opened("recommend", dataset="one").info


def test_searching_picks_the_user():
    name = sr.load("classroom").users.names[7]
    app = opened("recommend", model="adamic-adar", view="friends")
    checked(app.text_input(key="user_search").set_value(name.upper()).run())
    assert app.selectbox(key="widget:user").value == name


def test_a_model_with_intervals_shows_them(monkeypatch):
    monkeypatch.setattr(
        PopularModel, "bounds", lambda self, users, items, level: (items * 0 + level, items * 0 + 4)
    )
    assert any(
        "90%: 0.9 to 4.0" in block.proto.body for block in opened("recommend", model="popular").get("html")
    )
