"""The Train page without a browser: what it tells the playground."""

import json

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.models.method import methods
from socialrec_core.models.params import PRESETS
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.tab import server
from socialrec_core.ui.train import playground
from socialrec_core.ui.train.lineup import Visit, what_differs
from socialrec_core.ui.train.recorder import Recorder
from socialrec_core.ui.train.recording import Order
from socialrec_core.ui.train.responses import flat_note, response, stops_of
from socialrec_core.ui.train.what_if import Edits
from tests.ui.finding import control


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """The first letter waits for the run, since no browser asks for a second."""
    monkeypatch.setattr(playground, "_FIRST_PATIENCE_SECONDS", 100)


def ran(app, *folds):
    for fold in folds:
        app.session_state[fold] = True
    app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def opened(*folds, **query):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120).switch_page("pages/train.py")
    app.query_params.update({"dataset": "classroom"} | {name: str(value) for name, value in query.items()})
    return ran(app, *folds)


def click(app, label, *folds):
    next(button for button in app.button if button.label == label).click()
    return ran(app, *folds)


def sent(app, component="courier"):
    (proto,) = [each.proto for each in app.get("bidi_component") if each.proto.component_name == component]
    return json.loads(proto.json, parse_constant=pytest.fail)


def main_run(app):
    return sent(app)["runs"][sent(app)["scene"]["main"]["key"]]


def sliders(app):
    return {each["name"]: each for each in sent(app)["scene"]["sliders"]}


def short(model):
    return {"iterations": 5} if "iterations" in methods()[model].params.specs() else {}


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("model", methods())
def test_every_model_trains_and_every_slider_stands_on_the_main_run(model, preset):
    app = opened(model=model, preset=preset, person="Ant", **short(model))
    run = main_run(app)
    assert run["done"] and not run["error"] and sent(app)["scene"]["headline"] in run["final"]
    assert all(each["keys"][each["at"]] == run["key"] for each in sliders(app).values())


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("model", methods())
def test_every_control_at_one_end_gives_no_traceback(model, end):
    values = {name: spec.stops()[end] for name, spec in methods()[model].params.specs().items()}
    app = opened(model=model, train_share=(0.1, 0.9)[end], **values | short(model))
    assert not app.toast and "log says more" not in main_run(app)["notice"]


def test_the_page_gives_the_numbers_of_a_plain_run_and_scores_the_test_part_only_when_asked():
    app, data = (
        opened("All scores", "More charts", "How it works", model="imf", omega=0.33),
        sr.load("classroom"),
    )
    expected = finish(data, Recipe.of(data, "imf", values={"omega": 0.33}, protocols=["error"]))
    assert main_run(app)["final"]["rmse"] == pytest.approx(expected.scores["rmse"], abs=1e-6)
    visit = app.session_state["tab"].keep(Visit)
    assert not visit.tested and len(app.get("plotly_chart")) == 4
    click(app, "Score on the test part", "All scores")
    assert visit.tested[0].scores["rmse"] == sr.evaluate("imf", data, folds=1, omega=0.33)["rmse"][0]


def test_the_models_own_name_in_the_overlay_leaves_the_other_rivals():
    app = opened(model="imf", overlay="mf,imf,sr2")
    assert [each["label"] for each in sent(app)["scene"]["rivals"]] == ["MF", "SR2"]
    assert not sent(click(app, "Hide the rivals"))["scene"]["rivals"]
    assert len(sent(click(app, "Show its rivals"))["scene"]["rivals"]) == 3


def test_a_rival_needs_to_share_only_one_way_of_scoring():
    app = opened(model="mf", scored_by="error,top-n", overlay="popular")
    (rival,) = sent(app)["scene"]["rivals"]
    assert "precision@10" in sent(app)["runs"][rival["key"]]["final"]


@pytest.mark.parametrize("model", ["bpr", "bayes-social", "mf"])
def test_a_run_that_ends_at_its_limit_does_not_claim_to_have_converged(model):
    ending = main_run(opened(dataset="films", model=model, iterations=2))["ending"]
    assert ending.startswith("Reached its limit at iteration 2 ")


def test_each_slider_shows_the_measure_that_it_acts_on():
    found = sliders(opened(dataset="city", model="mrnmf", iterations=1))
    assert [each["label"][0] for each in found.values()][:5] == list("αβcgλ")
    measures = [found[name]["measure"] for name in ("alpha", "beta", "ridge")]
    assert measures == ["modularity", "compactness", "precision@10"]


def test_users_with_few_ratings_can_be_the_scored_group():
    app = opened(dataset="films", model="mf", scored_users="few", iterations=2)
    final = main_run(app)["final"]
    assert sliders(app)["ridge"]["measure"] == sent(app)["scene"]["headline"] == "rmse:cold_users"
    assert (
        final["rmse:cold_users"]
        > main_run(opened(dataset="films", model="mf", iterations=2))["final"]["rmse"]
    )


def test_the_ladder_runs_from_the_paper_to_the_recommended_preset():
    paper, recommended = (
        sent(opened(model="imf", preset=each))["scene"] for each in ("paper", "recommended")
    )
    assert paper["deck"] == "repairs" and recommended["deck"] == "sliders"
    assert paper["ladder"][0]["key"] == paper["main"]["key"]
    assert paper["ladder"][-1]["key"] == recommended["main"]["key"]


def test_on_large_data_responses_wait_to_be_asked(monkeypatch):
    assert not sliders(opened(model="mf", seed=71))["ridge"]["waits"]
    monkeypatch.setattr(playground, "LARGE_INTERACTIONS", 100)
    assert sliders(opened(model="mf", seed=71))["ridge"]["waits"]


def test_earlier_runs_are_labelled_by_what_differed_and_show_only_on_the_same_split():
    app = opened(model="imf")
    tab = app.session_state["tab"]
    for values in ({"pull": 3}, {"omega": 0.2}):
        tab.set_parameters("imf", values)
        scene = sent(ran(app))["scene"]
    assert [each["label"] for each in scene["earlier"]] == ["earlier: ω = 0.6, λ = 1", "earlier: ω = 0.6"]
    assert scene["main"]["label"] == "IMF, ω = 0.2"
    tab.seed = 1
    assert sent(ran(app))["scene"]["earlier"] == []


def test_a_repair_is_named_without_the_values_that_it_carries():
    data = sr.load("classroom")
    recommended, paper = (Recipe.of(data, "mf", preset) for preset in PRESETS)
    unscaled = Order.of(data, recommended.having({"scaled_ridge": False}))
    assert what_differs(unscaled, Order.of(data, recommended)) == "ridge scaled to the data off"
    assert what_differs(Order.of(data, paper), Order.of(data, recommended)) == "Paper"


def test_divergence_keeps_the_curve_and_names_the_slider():
    run = main_run(opened(dataset="films", model="mf", preset="paper", learning_rate=10, guarded=False))
    assert (
        run["ending"].startswith("Diverged")
        and run["diverged"]
        and run["at"]
        and "learning rate" in run["notice"]
    )


def test_each_model_keeps_its_sliders_and_a_preset_puts_them_back():
    app = opened(model="imf", omega=0.2)
    for model in ("mf", "imf"):
        ran(control(app.selectbox, "model").set_value(model).run())
    omega = sliders(app)["omega"]
    assert omega["values"][omega["at"]] == 0.2
    assert "omega" not in click(app, "Restore the preset").query_params


def test_missing_data_is_named(monkeypatch):
    frame = sr.load("classroom").interactions
    monkeypatch.setattr(server, "datasets", {"bare": from_frames(frame, kind="ratings", name="bare")})
    assert "needs trust or friend links" in opened(dataset="bare", model="adamic-adar").info[0].value
    assert (
        "this dataset has none"
        in sliders(opened(dataset="bare", model="stlistrank-mf", iterations=3))["tags"]["idle"]
    )


def test_a_dataset_too_small_to_split_gives_a_message(monkeypatch):
    frame = pd.DataFrame({"user": ["a"], "item": ["x"], "value": [3]})
    monkeypatch.setattr(server, "datasets", {"one": from_frames(frame, kind="ratings", name="one")})
    assert "too few" in main_run(opened(dataset="one"))["notice"]


def test_a_long_range_of_counts_gets_few_stops_and_keeps_a_value_between_them():
    stops = stops_of(methods()["imf"].params.specs()["user_communities"], 23)
    assert len(stops) <= 21 and {0, 2, 6, 23, 60} <= set(stops)


def test_a_slider_is_called_flat_only_where_it_is():
    data, recorder = sr.load("classroom"), Recorder()

    def note(name, **values):
        main = Order.of(data, Recipe.of(data, "imf", values=values, protocols=["error"]))
        found = response(main, main.params.specs()[name], "rmse")
        assert not flat_note(found, [None] * len(found.orders))
        recorder.want("a", found.orders)
        assert recorder.wait([order.key for order in found.orders], 100)
        return flat_note(found, [recorder.get(order.key) for order in found.orders])

    assert note("omega", pull=0, ridge=100).startswith("Makes no difference here. ")
    assert note("omega", pull=20) == ""


def test_what_if_shows_the_model_before_and_after_the_edits():
    data = sr.load("classroom")
    content = sent(opened(model="imf", view="what-if", edits="0:0:1,0:7:,0:11"), "what_if")
    before, after = content["before"], content["after"]
    assert (before["ratings"][0][0], after["ratings"][0][0], after["ratings"][0][7]) == (5, 1, None)
    assert [0, 11] in [edge[:2] for edge in after["edges"]] and [0, 11] not in [
        e[:2] for e in before["edges"]
    ]
    for outcome, source in ((before, data), (after, Edits.parse(data, content["edits"]).applied_to(data))):
        expected = sr.fit("imf", source).predict("Bear", data.items.labels)
        assert outcome["predictions"][1] == pytest.approx(expected, abs=1e-3)
    assert not np.allclose(before["predictions"], after["predictions"], atol=0.05)


def test_an_edit_and_its_undoing_leave_the_data_as_it_was():
    data = sr.load("classroom")
    assert Edits.parse(data, "0:0:1,3:5,0:0:5,5:3") == Edits()
    assert Edits().applied_to(data).fingerprint == data.fingerprint


@pytest.mark.parametrize("text", ["0", "0:0", "0:12", "-1:0:3", "0:0:9", "0:0:nan", "a:b"])
def test_a_nonsensical_edit_is_refused(text):
    with pytest.raises(ParameterError, match="not an edit"):
        Edits.parse(sr.load("classroom"), text)
