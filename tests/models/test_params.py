import pytest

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
    assert (paper.factors, paper.ridge, paper.omega, paper.biases) == (15, 0.02, 0.6, False)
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
