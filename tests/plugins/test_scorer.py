import doctest

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.models.method import methods
from socialrec_core.models.params import number

DATA = sr.load("classroom")
USERS, ITEMS = np.random.default_rng(0).standard_normal((2, 12, 3))
TABLE = USERS @ ITEMS.T
FORMS = {
    "dense": TABLE,
    "sparse": csr_array(TABLE),
    "factors": (USERS, ITEMS),
    "function": lambda users: TABLE[users],
    "frame": pd.DataFrame(TABLE, DATA.users.labels, DATA.items.labels).iloc[::-1, ::-1],
    "vector": TABLE[0],
    "series": pd.Series(TABLE[0], DATA.items.labels).sort_values(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_scores_gives_those_scores(form, monkeypatch):
    monkeypatch.setattr("socialrec_core.models.rows._BLOCK_CELLS", 60)
    model = sr.fit(sr.scorer(lambda data: FORMS[form]), DATA)
    expected = np.tile(TABLE[0], (12, 1)) if form in ("vector", "series") else TABLE
    users, items = np.random.default_rng(1).integers(12, size=(2, 50))
    predicted = model.predict(DATA.users.labels[users], DATA.items.labels[items])
    np.testing.assert_allclose(predicted, expected[users, items], atol=1e-6)
    best = np.where(DATA.matrix.toarray()[1] > 0, -np.inf, expected[1]).argmax()
    assert model.recommend("Bear", n=1).item[0] == DATA.items.labels[best]
    assert np.isfinite(model.predict(["nobody", "Bear"], ["Gym", "nothing"])).all()
    assert model.predict([], []).shape == (0,)


@pytest.mark.parametrize("form", FORMS)
def test_scores_that_are_numbers_can_be_saved(form, tmp_path):
    model = sr.fit(sr.scorer(lambda data: FORMS[form]), DATA)
    if form == "function":
        with pytest.raises(sr.SocialrecError, match="holds a function"):
            model.save(tmp_path / "model.npz")
    else:
        model.save(tmp_path / "model.npz")
        pd.testing.assert_frame_equal(
            sr.load_model(tmp_path / "model.npz").recommend_all(), model.recommend_all()
        )


def test_arguments_become_parameters():
    @sr.scorer(task="ratings")
    def item_mean(data, rng, damping=5.0, rounds=2, loud=False, note="x", own=number(1, "own", "", 0, 3)):  # noqa: B008
        """Each item's mean.

        More.
        """
        assert isinstance(rng, np.random.Generator)
        return np.full(len(data.items), damping + own)

    kinds = {name: spec.kind for name, spec in item_mean.params.specs().items()}
    assert kinds == {"damping": "number", "rounds": "integer", "loud": "switch", "own": "number"}
    assert (item_mean.name, item_mean.title, item_mean.summary) == (
        "item-mean",
        "Item mean",
        "Each item's mean.",
    )
    assert sr.fit(item_mean, DATA, damping=1, own=2).predict("Bear", "Gym") == 3
    assert "rmse" in sr.evaluate(item_mean, DATA, folds=1)


def test_an_annotation_need_not_be_defined_when_the_function_runs():
    @sr.scorer
    def constant(data: OnlyForTypeCheckers, level=3.0):  # noqa: F821
        return np.full(len(data.items), level)

    assert sr.fit(constant, DATA, level=2.0).predict(["Bear"], ["Gym"]).tolist() == [2.0]


def test_a_method_works_unregistered_and_its_name_once_registered():
    own = sr.scorer(lambda data: np.diff(data.liked.tocsc().indptr), name="count")
    expected = sr.evaluate(own, sr.load("city"), folds=1)
    with pytest.raises(sr.ParameterError, match="no model 'count'"):
        sr.fit("count", DATA)
    sr.register(own)
    pd.testing.assert_frame_equal(sr.evaluate("count", sr.load("city"), folds=1), expected)
    sr.register(sr.scorer(lambda data: np.full(12, 7), name="count"))
    assert sr.fit("count", DATA).predict("Bear", "Gym") == 7


def test_names_and_titles_stay_apart():
    with pytest.raises(sr.ParameterError, match="taken by a built-in"):
        sr.register(sr.scorer(lambda data: 0, name="imf"))
    with pytest.raises(sr.ParameterError, match="'seed'"):
        sr.scorer(lambda data, seed=1: 0)
    sr.register(sr.scorer(lambda data: 0, name="mine", title="IMF"))
    assert methods()["mine"].title == "IMF (mine)"


def test_a_plugin_cannot_spoil_the_data_of_other_models():
    @sr.scorer
    def careless(data):
        data.matrix.data[:] = 0
        data.liked.data[:] = 0
        return np.zeros(12)

    sr.fit(careless, DATA)
    assert DATA.matrix.data.min() > 0 < DATA.liked.data.min()


@pytest.mark.parametrize("name", ["fit", "train", "network", "register", "scorer"])
def test_the_examples_in_docstrings_run(name):
    (test,) = doctest.DocTestFinder().find(getattr(sr, name), name, globs={})
    assert doctest.DocTestRunner().run(test) == (0, len(test.examples)) != (0, 0)
