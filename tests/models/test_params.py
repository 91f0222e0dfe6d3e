from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS

IMF = method("imf").params


@pytest.mark.parametrize("name", methods())
def test_every_stop_is_valid_and_holds_both_presets(name):
    params = method(name).params
    for spec in params.specs().values():
        assert spec.help.endswith(".")
        assert [spec.check(str(stop)) for stop in spec.stops()] == spec.stops()
        assert {spec.preset(preset) for preset in PRESETS} <= set(spec.stops())
    assert all(method(name).formula(params.of(preset)) for preset in PRESETS)


def test_the_paper_preset_has_the_published_values():
    paper = IMF.of("paper")
    assert (paper.factors, paper.ridge, paper.omega, paper.biases) == (15, 0.02 / 2, 0.6, False)
    assert IMF.of("paper", {"omega": "0.3", "biases": "on"}).changes("paper") == {
        "omega": 0.3,
        "biases": True,
    }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"omgea": 0.5}, "Did you mean omega"),
        ({"omega": 2}, "from 0 to 1"),
        ({"omega": float("nan")}, "from 0 to 1"),
        ({"factors": 2.5}, "whole number"),
        ({"biases": "perhaps"}, "true or false"),
        ({"solver": "newton"}, "one of als"),
        ({"preset": "papers"}, "Did you mean paper"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_setting_is_refused_before_training(call, message):
    with pytest.raises(sr.ParameterError, match=message):
        sr.train("imf", sr.load("classroom"), **call)


@pytest.mark.parametrize("name", methods())
def test_the_paper_with_every_repair_is_the_recommended_preset(name):
    params = method(name).params
    on, off = ({spec.name: spec.preset(preset) for spec in params.repairs()} for preset in PRESETS)
    assert params.of("paper", on) == params.ladder()[-1][1] == params.of("recommended")
    assert params.of("recommended", off) == params.ladder()[0][1] == params.of("paper")


def test_a_repair_carries_its_values_unless_they_are_given():
    assert IMF.of("paper", {"scaled_ridge": True}).ridge == 1
    assert IMF.of("paper", {"scaled_ridge": True, "ridge": 0.02}).ridge == 0.02
    tuned = IMF.of("paper", {"ridge": 5, "omega": 0.2})
    assert tuned.having({"scaled_ridge": True}).changes("paper") == {"scaled_ridge": True, "omega": 0.2}
    assert tuned.having({"biases": True}).ridge == 5


@given(st.data(), st.sampled_from(list(methods())), st.sampled_from(PRESETS))
def test_the_changes_from_either_preset_give_the_same_parameters_again(draw, name, preset):
    kind = method(name).params
    presets = {
        key: st.sampled_from([each.default, each.preset("paper")]) for key, each in kind.specs().items()
    }
    params = kind(**draw.draw(st.fixed_dictionaries(presets)))
    assert kind.of(preset, params.changes(preset)) == params


def test_an_idle_parameter_says_why():
    params, films = method("mrnmf").params(), sr.load("films")
    assert params.idle_reason("beta", films) == ""
    untagged = replace(films, tags=films.tags[:, :0], tag_names=())
    assert "needs place coordinates or item tags" in params.idle_reason("beta", untagged)
    assert "unless “Solver” is gradient" in params.idle_reason("learning_rate", films)
    assert params.idle_reason("learning_rate", films, varied=["solver"]) == ""
