from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.protocols import score
from socialrec_core.graphs.similarity import nearest
from socialrec_core.models.imf.params import IMFParams
from socialrec_core.models.imf.start import community_start
from socialrec_core.models.method import methods
from socialrec_core.models.params import PRESETS
from socialrec_core.models.parts import factorisation
from socialrec_core.models.parts.rating import usual_start
from socialrec_core.models.ranking.pairs import sample_pairs
from socialrec_core.solvers.objective import measure

CLASSROOM, FILMS = sr.load("classroom"), sr.load("films")
BY_GRADIENT = [
    name for name, each in methods().items() if issubclass(each.params, factorisation.FactorParams)
]
RATING = [name for name in BY_GRADIENT if methods()[name].task == "ratings"] + ["bayes-social"]


def rmse(name, data, **values):
    return sr.evaluate(name, data, folds=1, protocols=["error"], **values).rmse[0]


@pytest.mark.parametrize("name", BY_GRADIENT)
@pytest.mark.parametrize("preset", PRESETS)
def test_gradients_agree_with_finite_differences(name, preset, monkeypatch):
    problems, lbfgs = [], factorisation.lbfgs
    monkeypatch.setattr(factorisation, "lbfgs", lambda *args: problems.append(args) or lbfgs(*args))
    sr.fit(name, CLASSROOM, preset, solver="lbfgs", factors=3, iterations=1)
    (objective, start, _), rng = problems[0], np.random.default_rng(0)
    point = {block: rng.normal(0, 0.5, rows.shape) for block, rows in start.items()}
    for term in objective.values():
        gradient = {block: np.zeros_like(rows) for block, rows in point.items()}
        term(point, gradient)
        for block, rows in point.items():
            nudge = 1e-6 * rng.normal(size=rows.shape)
            ahead, behind = (term(point | {block: rows + sign * nudge}, None) for sign in (1, -1))
            assert (ahead - behind) / 2 == pytest.approx((gradient[block] * nudge).sum(), rel=1e-4, abs=1e-11)
    assert np.isfinite(measure(objective, point).loss)


@pytest.mark.parametrize("name", ["mf", "sr2", "socialmf", "sodimrec", "imf"])
@pytest.mark.parametrize("preset", PRESETS)
def test_als_never_raises_its_loss(name, preset):
    losses = [step.loss for step in sr.train(name, FILMS, preset, solver="als", iterations=15)]
    assert (np.diff(losses) <= 0).all()
    assert losses[-1] < losses[1]


@pytest.mark.parametrize("name", RATING)
def test_factors_beat_biases_where_there_is_taste(name):
    assert rmse(name, FILMS) < rmse("bias", FILMS) - 0.03


@pytest.mark.parametrize("name", ["bias", "imf", "pmf", "trustsvd", "bayes-social", "user-knn"])
def test_the_rating_scale_does_not_matter(name):
    moved = replace(FILMS, matrix=with_values(FILMS.matrix, 20 * FILMS.matrix.data - 60))
    assert rmse(name, moved) == pytest.approx(20 * rmse(name, FILMS), rel=5e-3)


def test_descent_that_diverges_ends_on_a_finite_model_and_names_the_rate():
    steps = []
    with pytest.raises(sr.DivergenceError, match="α · learning rate"):
        steps.extend(sr.train("mf", FILMS, "paper", learning_rate=0.02, guarded=False))
    assert np.isfinite(steps[-1].model.item_rows(np.arange(3))).all()


def test_collapsed_factors_are_announced():
    assert "collapsed" in list(sr.train("listrank-mf", FILMS, ridge=100))[-1].notice
    assert not list(sr.train("listrank-mf", FILMS))[-1].notice


@pytest.mark.parametrize("side", ["users", "items"])
def test_knn_is_the_similarity_weighted_mean(side):
    model = sr.fit(f"{side[:-1]}-knn", CLASSROOM, "paper")
    near, ratings = (
        nearest(CLASSROOM, side, 100, min_overlap=2, shrinkage=0).toarray(),
        CLASSROOM.matrix.toarray(),
    )
    votes, weights = (near @ each if side == "users" else each @ near.T for each in (ratings, ratings > 0))
    users, items = np.nonzero(weights)
    np.testing.assert_allclose(
        model.score(users, items), votes[users, items] / weights[users, items], rtol=1e-5
    )


def test_the_printed_start_fills_by_eq_2_and_only_lengthens_the_core():
    params = IMFParams.of("paper", {"factors": 3})
    found = community_start(CLASSROOM, params, usual_start(CLASSROOM, params, np.random.default_rng(0)))[
        "users"
    ]
    net, ratings = found.network, CLASSROOM.matrix.toarray()
    for row, core in enumerate(np.flatnonzero(net.core)):
        members = net.community == net.community[core]
        weights = net.adjacency.toarray()[core] * members
        filled = (weights @ ratings) / np.maximum(weights @ (ratings > 0), 1e-30)
        np.testing.assert_allclose(
            found.filled.toarray()[row], np.where(ratings[core], ratings[core], filled), 1e-6
        )
        lengths = found.vectors[members] / found.cores[row]
        np.testing.assert_allclose(lengths, np.tile(lengths[:, :1], 3), rtol=1e-5)


def test_the_community_start_is_ahead_of_a_random_one_and_feels_omega():
    parts = split(FILMS, Holdout())

    def early(**values):
        return [
            score(step.model, parts, ["error"])["rmse"] for step in sr.train("imf", parts.train, **values)
        ][:3]

    assert (np.array(early()) < early(start="random")).all()
    assert early(omega=0)[0] != pytest.approx(early(omega=1)[0], abs=1e-4)


def test_short_rows_get_every_pair_and_long_ones_a_linear_number():
    sizes = [1, 2, 4, 5, 0, 200]
    cells = csr_array((np.arange(200) < np.array(sizes)[:, None]).astype(float))
    first, second = sample_pairs(cells, 2, np.random.default_rng(0))
    pairs, rows = {frozenset(pair) for pair in zip(first, second, strict=True)}, entry_rows(cells)
    assert (rows[first] == rows[second]).all()
    assert len(pairs) == len(first) == 1 + 6 + 10 + 2 * 200
    assert {frozenset(pair) for pair in combinations(np.flatnonzero(rows == 3), 2)} <= pairs


@pytest.mark.parametrize("name", ["stlistrank-mf", "listrank-mf", "ranknet-mf", "bradley-terry-mf"])
def test_rankers_beat_item_bias_where_there_is_taste(name):
    ours, trivial = (
        sr.evaluate(each, FILMS, folds=1, protocols=["order"])["ndcg@1"][0] for each in (name, "bias")
    )
    assert ours > trivial + 0.02


def test_bpr_beats_popularity_where_there_are_communities():
    ours, trivial = (
        sr.evaluate(name, sr.load("city"), folds=1)["recall@10"][0] for name in ("bpr", "popular")
    )
    assert ours > 1.2 * trivial


def test_bayes_intervals_cover_what_they_promise():
    parts = split(FILMS, Holdout())
    held = replace(FILMS, matrix=parts.held).interactions
    model = sr.fit("bayes-social", parts.train, iterations=10)
    for level in (0.5, 0.9):
        bounds = model.predict_interval(held.user, held.item, level)
        assert held.value.between(bounds.low, bounds.high).mean() == pytest.approx(level, abs=0.05)


def test_bayes_predicts_from_friends_for_a_user_with_no_ratings():
    rng = np.random.default_rng(0)
    users, items = np.indices((60, 20)).reshape(2, -1)
    values = np.where(users % 2 == items % 2, 4.5, 1.5) + rng.choice([-0.5, 0.5], len(users))
    ratings = pd.DataFrame({"user": users.astype(str), "item": items.astype(str), "value": values})
    links = [(str(user), str(hub)) for user in [*range(4, 60), 100, 101] for hub in (user % 2, user % 2 + 2)]
    data = from_frames(ratings, kind="ratings", links=pd.DataFrame(links, columns=["user", "friend"]))
    even, odd = sr.fit("bayes-social", data, friends_vote=False).predict(["100", "101"], ["0", "0"])
    assert even > odd + 1
