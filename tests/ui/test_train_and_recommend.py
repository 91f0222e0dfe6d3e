"""The pages run without a browser, on the smallest sample."""

from dataclasses import replace

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.models.method import methods
from socialrec_core.models.params import PRESETS
from socialrec_core.models.popular import PopularModel
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.tab import server
from socialrec_core.ui.train.live import Playing
from socialrec_core.ui.train.player import Player


def opened(page="train", **query):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.session_state["more_settings"] = True
    app.query_params.update({"dataset": "classroom"} | {name: str(value) for name, value in query.items()})
    return checked(app.run())


def checked(app):
    assert not app.exception, app.exception[0].stack_trace
    return app


def click(app, label):
    return checked(next(button for button in app.button if button.label == label).click().run())


def player_of(app):
    return app.session_state["tab"].keep(Playing).player


def leading(app):
    return player_of(app).runs[0]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("model", methods())
def test_every_model_trains_and_recommends(model, preset):
    short = {"iterations": 5} if "iterations" in methods()[model].params.specs() else {}
    app = opened(model=model, preset=preset, **short)
    assert leading(app).run and app.get("bidi_component") and not app.error
    app = checked(app.switch_page("pages/recommend.py").run())
    assert len(app.get("download_button")) == 1 + (model != "popular") and not app.error


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("model", methods())
def test_every_control_at_one_end_gives_no_traceback(model, end):
    specs = methods()[model].params.specs()
    values = {name: spec.stops()[end] for name, spec in specs.items()}
    if "iterations" in values:
        values["iterations"] = min(values["iterations"], 5)
    app = opened(model=model, train_share=(0.1, 0.9)[end], **values)
    assert not app.toast and (app.get("bidi_component") or app.error)


def test_the_page_gives_the_numbers_of_a_plain_run_and_scores_the_test_part_only_when_asked():
    app, data = opened(model="imf", omega=0.33), sr.load("classroom")
    expected = finish(data, Recipe.of(data, "imf", values={"omega": 0.33}, protocols=["error"]))
    assert leading(app).run.scores == expected.scores
    assert not player_of(app).tested
    (tested,) = player_of(click(app, "Score on the test part")).tested
    assert tested.scores["rmse"] == sr.evaluate("imf", data, folds=1, omega=0.33)["rmse"][0]


def test_reset_step_and_play_go_on_with_one_generator():
    app = opened(model="mf")
    whole = leading(app).run
    live = leading(click(app, "Reset"))
    assert live.progress.iteration == 0
    click(click(app, "Step"), "Step")
    assert leading(app) is live and live.progress.iteration == 2
    assert leading(click(app, "Play")) is live and live.run.scores == whole.scores


def test_one_click_overlays_the_rivals_and_another_hides_them():
    app = click(opened(model="imf"), "Show its rivals")
    assert [live.recipe.model for live in player_of(app).runs] == [
        "imf",
        "mf",
        "sr2",
        "socialmf",
    ]
    assert len(player_of(click(app, "Hide the rivals")).runs) == 1


def test_a_models_own_weights_come_before_its_counts_and_the_common_sliders():
    app = opened(dataset="city", model="mrnmf", iterations=1)
    assert [slider.label[0] for slider in app.select_slider[:5]] == list("αβcgλ")


def test_earlier_runs_show_only_beside_runs_on_the_same_split():
    data = sr.load("classroom")
    player, first = Player(data), Recipe.of(data, "mf")
    for recipe in (first, first.having({"factors": 2})):
        player.load([recipe])
        player.runs[0].advance()
    assert [curve.label for curve in player.earlier] == [first.label]
    player.load([Recipe.of(data, "mf", holdout=replace(first.holdout, seed=1))])
    assert player.earlier == []


def test_divergence_keeps_the_curve_and_names_the_slider():
    rate = methods()["mf"].params.specs()["learning_rate"]
    app = opened(dataset="films", model="mf", preset="paper", learning_rate=rate.high, guarded=False)
    assert leading(app).run.ending == "diverged" and app.get("bidi_component")
    assert "learning rate" in app.warning[0].value


def test_each_model_keeps_its_sliders_and_a_preset_puts_them_back():
    app = opened(model="imf", omega=0.2)
    for model in ("mf", "imf"):
        checked(app.selectbox(key="widget:model").set_value(model).run())
    assert app.select_slider(key="widget:imf:omega").value == 0.2
    assert leading(click(app, "Restore the preset")).recipe.values == ()
    assert "omega" not in app.query_params


@pytest.fixture
def ratings_alone(monkeypatch):
    frame = sr.load("classroom").interactions
    monkeypatch.setattr(server, "datasets", {"bare": from_frames(frame, kind="ratings", name="bare")})


def test_missing_data_is_named(ratings_alone):
    assert "needs trust or friend links" in opened(dataset="bare", model="adamic-adar").info[0].value
    app = opened(dataset="bare", model="stlistrank-mf", iterations=3)
    assert app.select_slider(key="widget:stlistrank-mf:tags").disabled and leading(app).run
    assert any("needs item tags" in caption.value for caption in app.caption)


def test_a_dataset_too_small_to_split_gives_a_message(monkeypatch):
    frame = pd.DataFrame({"user": ["a"], "item": ["x"], "value": [3]})
    monkeypatch.setattr(server, "datasets", {"one": from_frames(frame, kind="ratings", name="one")})
    assert "too few" in opened(dataset="one").error[0].value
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
