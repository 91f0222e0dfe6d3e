"""Newcomers, candidates, similar items, names and factors, for every model."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import socialrec_core as sr
from benchmarks.newcomers import as_newcomer, in_and_out
from socialrec_core.data.build import from_frames
from socialrec_core.models.method import methods
from socialrec_core.solvers.ordinal import banded_regression

every_model = pytest.mark.parametrize("name", methods())
films = cache(lambda: sr.load("films"))


@every_model
def test_a_users_own_history_and_friends_give_nearly_their_own_list(name, fitted):
    data, model, overlaps = films(), fitted(name, "films"), []
    before = model.recommend_all(3)
    for user in np.argsort(-np.diff(data.matrix.indptr))[20:200:15]:
        given = as_newcomer(data, user)
        listed = model.recommend(n=20, **given)
        assert len(listed) == 20 and listed["score"].is_monotonic_decreasing
        assert not listed["item"].isin(given["history"]).any()
        overlaps.append(listed["item"].isin(model.recommend(data.users.labels[user], 20)["item"]).mean())
    assert np.mean(overlaps) > 0.6
    pd.testing.assert_frame_equal(model.recommend_all(3), before)


@pytest.mark.parametrize("name", ["bias", "user-knn", "item-knn"])
def test_where_folding_in_is_exact_it_gives_the_trained_scores(name):
    data = films()
    model, label, given = sr.fit(name, data), data.users.labels[5], as_newcomer(data, 5)
    items = model.recommend(label, 50)["item"]
    listed = model.recommend(candidates=items, n=50, **given)
    # The newcomer's nearest neighbour is their trained self, who takes one other's place.
    tolerance = 0.1 if name == "user-knn" else 1e-3
    np.testing.assert_allclose(listed["score"], model.predict(label, listed["item"]), atol=tolerance)


def test_users_left_out_of_training_lose_little():
    inside, outside, _ = in_and_out("social-ease", sr.load("city"))
    assert outside >= 0.9 * inside > 0
    inside, outside, _ = in_and_out("bayes-social", films(), iterations=10)
    assert outside <= 1.02 * inside


def test_banded_regression_agrees_with_integration():
    design, low, high = (
        np.array([[1.0], [0.5], [-1.0]]),
        np.array([0.5, -np.inf, -1]),
        np.array([np.inf, 1, 0]),
    )
    grid = np.linspace(-6, 6, 2001)
    chances = norm.cdf(high[:, None] - design * grid) - norm.cdf(low[:, None] - design * grid)
    density = norm.pdf(grid) * chances.prod(axis=0)
    weights, _ = banded_regression(design, np.zeros(3), low, high, np.ones(3), np.inf)
    assert weights[0] == pytest.approx(grid @ density / density.sum(), abs=0.005)


@every_model
@pytest.mark.parametrize("preset", ["recommended", "paper"])
def test_odd_newcomers_get_a_list_or_a_clear_error(name, preset, fitted):
    data, model = sr.load("classroom"), fitted(name, preset=preset)
    everything = dict.fromkeys(data.items.labels, 5)
    for given in ({"history": {}}, {"history": {"Gym": 1}}, {"friends": ["Bear"]}, {"history": everything}):
        try:
            listed = model.recommend(n=3, **given)
        except sr.ParameterError as error:
            assert "history=" in str(error)
            assert next(iter(given)) not in model.newcomer_reads
        else:
            assert len(listed) == 3 * (given.get("history") is not everything)
            assert np.isfinite(listed["score"]).all()


def test_a_history_may_be_a_dict_a_series_or_a_list_of_liked_items(fitted):
    model = fitted("mf")
    expected = model.recommend(history={"Gym": 5})
    for history in (["Gym"], {"Gym"}, pd.Series({"Gym": 5.0}), {"Gym": 5, "not sold here": 3}):
        pd.testing.assert_frame_equal(model.recommend(history=history), expected)
    with pytest.warns(UserWarning, match="none of the items"):
        model.recommend(history={"not sold here": 3})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either"),
        ({"user": "Bear", "history": {"Gym": 5}}, "either"),
        ({"user": ["Bear"]}, "An id"),
        ({"user": {"Gym": 5}}, "An id"),
        ({"history": {"Gym": 50}}, "from 1 to 5"),
        ({"history": {"Gym": float("nan")}}, "from 1 to 5"),
        ({"history": {"Gym": "good"}}, "from 1 to 5"),
        ({"history": "Gym"}, "must be a dict"),
        ({"friends": ["Bear"]}, "history="),
    ],
)
def test_wrong_arguments_are_named(arguments, message, fitted):
    with pytest.raises(sr.ParameterError, match=message):
        fitted("mf").recommend(**arguments)


def test_numbers_match_the_ids_that_spell_them():
    frame = pd.DataFrame({"user": ["1", "1", "2"], "item": ["1", "2", "3"], "value": [5, 1, 3]})
    model = sr.fit("bias", from_frames(frame, kind="ratings"))
    assert model.predict([1.0], [1.0]) == model.predict("1", "1") != model.predict("?", "?")
    assert set(model.recommend(history={1.0: 4})["item"]) == {"2", "3"}


@every_model
def test_candidates_are_ranked_as_predict_scores_them(name, fitted):
    data, model = films(), fitted(name, "films")
    user, seen = data.users.labels[0], list(as_newcomer(data, 0)["history"])
    offered = data.items.labels[::9].difference(seen)
    listed = model.recommend(user, 5, candidates=[*offered, *offered, *seen, "not sold here"])
    assert listed["item"].isin(offered).all() and listed["item"].is_unique
    np.testing.assert_allclose(listed["score"], np.sort(model.predict(user, offered))[::-1][:5], rtol=1e-5)
    assert model.recommend(user, candidates=[]).empty


@every_model
def test_similar_items_lie_in_one_planted_cluster(name, fitted):
    sample = "films" if methods()[name].task != "top-n" and methods()[name].reads_values else "city"
    data, model, same = sr.load(sample), fitted(name, sample), []
    clusters = data.planted["items"]
    for item in np.argsort(-np.bincount(data.matrix.indices))[:30]:
        listed = model.similar_items(data.items.labels[item], n=5)
        assert list(listed) == ["item", "score"] and listed["score"].is_monotonic_decreasing
        assert data.items.labels[item] not in set(listed["item"]) and (listed["score"] <= 1).all()
        same += list(clusters[data.items.positions(listed["item"])] == clusters[item])
    # Who rated a film says nothing of its cluster, and those are all that these two models know of it.
    assert name in ("bias", "user-knn") or np.mean(same) > 1.5 / len(set(clusters))
    with pytest.raises(sr.ParameterError, match="no item"):
        model.similar_items("not sold here")


def test_lists_can_show_names(fitted):
    data, model = films(), fitted("mf", "films")
    names, user = dict(zip(data.items.labels, data.items.names, strict=True)), data.users.labels[0]
    for listed in (
        model.recommend(user, names=True),
        model.recommend_all(2, names=True),
        model.similar_items(data.items.labels[0], names=True),
    ):
        assert listed["name"].tolist() == listed["item"].map(names).tolist() != listed["item"].tolist()


def test_factors_come_by_id_and_give_the_taste_match(fitted):
    model = fitted("bpr")
    users, items = model.user_factors, model.item_factors
    position = [np.array([side.index.get_loc(label)]) for side, label in ((users, "Bear"), (items, "Gym"))]
    assert users.loc["Bear"] @ items.loc["Gym"] == pytest.approx(
        model.parts(*position)["taste match"][0], abs=1e-5
    )
    users.iloc[:] = 0
    assert model.user_factors.to_numpy().any()
    assert fitted("popular").item_factors.shape == (12, 0)
