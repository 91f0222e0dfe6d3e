"""EASE, iALS and LightGCN against dense NumPy and finite differences."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.compute.lanes import to_lanes
from socialrec_core.data.build import from_frames
from socialrec_core.data.sparse import entry_rows
from socialrec_core.models import ease
from socialrec_core.solvers.adam import Adam
from socialrec_core.solvers.propagation import Graph


def random_ratings(seed, shape):
    rng = np.random.default_rng(seed)
    users, items = np.nonzero(rng.random(shape) < 0.4)
    values = rng.choice([1, 4, 5], len(users), p=[0.2, 0.4, 0.4])
    return from_frames(pd.DataFrame({"user": users, "item": items, "value": values}), kind="ratings")


def all_scores(model):
    return model.item_rows(np.arange(len(model.known.users), dtype=np.int32))


def regressions(likes, ridge):
    """EASE by its definition: each item is regressed on all the others."""
    weights = np.zeros((likes.shape[1],) * 2)
    for item in range(len(weights)):
        others = np.arange(len(weights)) != item
        design = likes[:, others]
        gram = design.T @ design + ridge * np.eye(others.sum())
        weights[others, item] = np.linalg.solve(gram, design.T @ likes[:, item])
    return weights


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
@given(seed=st.integers(0, 999), ridge=st.sampled_from([1, 10, 300]))
def test_ease_is_each_items_ridge_regression_on_the_others(shape, seed, ridge):
    data = random_ratings(seed, shape)
    likes = (data.matrix.toarray() > 3).astype(float)
    weights, model, wanted = regressions(likes, ridge), sr.fit("ease", data, ridge=ridge), likes.any(axis=0)
    np.testing.assert_allclose(all_scores(model)[:, wanted], (likes @ weights)[:, wanted], atol=2e-5)
    newcomer = model.welcome(dict(zip(data.items.labels[:3], [5, 4, 1], strict=True)))
    np.testing.assert_allclose(all_scores(newcomer)[0, wanted], weights[:2].sum(axis=0)[wanted], atol=2e-5)


def test_ease_on_large_data_says_that_it_is_cut_to_neighbours_and_stays_close(monkeypatch):
    data = random_ratings(0, (60, 20))
    exact = all_scores(sr.fit("ease", data))
    monkeypatch.setattr(ease, "LARGEST_EXACT", 10)
    (step,) = sr.train("ease", data)
    assert "most similar items only" in step.notice
    np.testing.assert_allclose(all_scores(step.model), exact, atol=2e-3)
    best = np.where(data.matrix.toarray() > 0, -np.inf, all_scores(step.model)).argmax(axis=1)
    assert step.model.recommend_all(1).item.tolist() == data.items.labels[best].tolist()


def test_ials_reports_the_dense_loss_and_ends_where_its_gradient_vanishes():
    data, values = random_ratings(1, (25, 18)), {"confidence": 3, "ridge": 4, "scaled_ridge": False}
    steps = list(sr.train("ials", data, factors=3, iterations=300, **values))
    (users, items), likes = steps[-1].model.vectors(), data.matrix.toarray() > 3
    errors, weights = users @ items.T - likes, 1 + 3 * likes
    loss = (weights * errors**2).sum() + 4 * ((users**2).sum() + (items**2).sum())
    assert steps[-1].loss == pytest.approx(loss, rel=1e-4)
    assert steps[-1].converged
    assert (np.diff([step.loss for step in steps]) < 1e-3).all()
    assert np.abs((weights * errors) @ items + 4 * users).max() < 0.05
    history = dict(zip(data.items.labels[likes[0]], [5] * likes[0].sum(), strict=True))
    np.testing.assert_allclose(steps[-1].model.welcome(history).vectors()[0][0], users[0], atol=0.01)


@pytest.mark.parametrize("layers", [0, 1, 3])
@pytest.mark.parametrize("social", [False, True])
def test_lightgcn_has_the_dense_loss_and_the_gradient_of_finite_differences(layers, social):
    rng = np.random.default_rng(layers)
    likes, ties = rng.random((6, 7)) < 0.4, np.triu(rng.random((6, 6)) < 0.4, 1) * social
    liked, edges = csr_array(likes * 1.0), np.block([[ties + ties.T, likes], [likes.T, np.zeros((7, 7))]])
    roots = np.sqrt(np.maximum(edges.sum(axis=1), 1))
    powers = [np.linalg.matrix_power(edges / np.outer(roots, roots), layer) for layer in range(layers + 1)]
    uses = np.append(likes.sum(axis=1), likes.sum(axis=0) + likes.sum() / 7)
    drawn = rng.integers(7, size=(liked.nnz, 3))
    users, items = entry_rows(liked)[:, None], liked.indices[:, None]

    def dense_loss(vectors):
        final = np.mean(powers, axis=0) @ vectors
        scores = final[:6] @ final[6:].T
        losses = np.logaddexp(0, scores[users, drawn] - scores[users, items]) * ~likes[users, drawn]
        return losses.mean(axis=1).sum() + 0.1 / 2 * uses @ (vectors**2).sum(axis=1)

    vectors = rng.standard_normal((13, 18)) / 2
    graph = Graph.of(liked, csr_array((ties + ties.T) * 1.0) if social else None, layers)
    terms, gradient = graph.loss(to_lanes(vectors), drawn, 0.1)
    nudges = 1e-6 * np.eye(vectors.size).reshape(-1, *vectors.shape)
    expected = [(dense_loss(vectors + each) - dense_loss(vectors - each)) / 2e-6 for each in nudges]
    assert sum(terms.values()) == pytest.approx(dense_loss(vectors), rel=1e-5)
    np.testing.assert_allclose(gradient[:, :18].ravel(), expected, atol=1e-5)


def test_adam_follows_its_formula():
    point, expected, mean, square = np.zeros(5, np.float32), np.zeros(5), 0, 0
    adam = Adam(point)
    for count, gradient in enumerate(np.random.default_rng(0).standard_normal((4, 5), np.float32), 1):
        adam.step(gradient, 0.1)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        expected -= 0.1 * mean / (1 - 0.9**count) / np.sqrt(square / (1 - 0.99**count))
    np.testing.assert_allclose(point, expected, atol=1e-5)


def test_lightgcn_stops_by_itself_and_friends_reach_a_user_who_liked_nothing():
    films = sr.load("films")
    data = films.keeping(entry_rows(films.matrix) != (silent := np.diff(films.friends.indptr).argmax()))
    *_, last = sr.train("lightgcn", data, factors=8, use_friends=True)
    assert last.converged
    assert last.iteration < 80
    assert last.model.vectors()[0][silent].any()
    assert not sr.fit("lightgcn", data, iterations=1).vectors()[0][silent].any()


@pytest.mark.parametrize("name", ["ease", "ials", "lightgcn"])
def test_each_beats_popularity_and_falls_back_on_it(name):
    data = sr.load("films")
    own, popular = (sr.evaluate(each, data, folds=1)["recall@10"][0] for each in (name, "popular"))
    assert own > 1.05 * popular
    brief = {"iterations": 2} if name != "ease" else {}
    lists = (
        model.recommend("nobody").item for model in (sr.fit(name, data, **brief), sr.fit("popular", data))
    )
    pd.testing.assert_series_equal(*lists)
