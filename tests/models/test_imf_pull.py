from dataclasses import replace

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.sparse import with_values
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.protocols import score
from socialrec_core.models.imf import pull
from socialrec_core.models.imf.params import IMFParams
from socialrec_core.models.imf.pull import CORE_WEIGHT, lasting_pull, level_of, mixed_mean, networks_of
from socialrec_core.solvers.objective import measure

PARTS = Holdout(part="validation")


def error(name, data, **values):
    parts = split(data, PARTS)
    return score(sr.fit(name, parts.train, **values), parts, ["error"])["rmse"]


def test_the_mixed_mean_is_that_of_the_community_and_of_the_neighbours():
    net = networks_of(sr.load("classroom"), IMFParams())["users"]
    rows, edges = np.random.default_rng(0).normal(size=(12, 3)), net.adjacency.toarray()
    mix, means = mixed_mean(net, 0.3)
    for node, found in enumerate(mix @ (means @ rows)):
        members = (net.community == net.community[node]) * np.where(net.core, CORE_WEIGHT, 1)
        expected = 0.3 * np.average(rows, 0, members) + 0.7 * np.average(rows, 0, edges[node])
        np.testing.assert_allclose(found, expected)


def test_the_pulls_gradient_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    _, pulls = lasting_pull(sr.load("classroom"), IMFParams(factors=2, pull=3))
    point, way = ({side: rng.normal(size=(12, 3)) for side in ("users", "items")} for _ in range(2))
    gradient = {side: np.zeros((12, 3)) for side in point}
    measure(pulls, point, gradient)
    ahead, behind = (measure(pulls, {s: point[s] + step * way[s] for s in point}) for step in (1e-4, -1e-4))
    slope = sum((gradient[side] * way[side]).sum() for side in point)
    assert (ahead.loss - behind.loss) / 2e-4 == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("pull", [1, 100])
@pytest.mark.parametrize("omega", [0, 1])
def test_the_loss_never_rises(pull, omega):
    losses = [step.loss for step in sr.train("imf", sr.load("films"), pull=pull, omega=omega, iterations=12)]
    assert (np.diff(losses) <= 0).all()


def test_without_the_pull_and_the_start_imf_is_mf():
    films = sr.load("films")
    assert error("imf", films, pull=0, start="random") == error("mf", films)


def test_the_planted_communities_count():
    films = sr.load("films")
    parts = split(films, PARTS)
    curve = [score(step.model, parts, ["error"])["rmse"] for step in sr.train("imf", parts.train)]
    assert curve[-1] < error("mf", films) - 0.015
    assert curve[-1] < curve[1] < curve[0] and curve[-1] < min(curve) + 0.002
    two, six = (error("imf", films, user_communities=count, item_communities=count) for count in (2, 6))
    assert two > six + 0.015


def test_ratings_that_are_pure_noise_get_the_weakest_pull():
    films = sr.load("films")
    shuffled = with_values(films.matrix, np.random.default_rng(0).permutation(films.matrix.data))
    assert level_of(replace(films, matrix=shuffled)).pull == 0.1 < level_of(films).pull


def test_a_sample_of_large_data_tells_taste_from_noise_too(monkeypatch):
    monkeypatch.setattr(pull, "_MOST_FOR_TRIALS", 30_000)
    data = sr.world(users=1500, seed=5)
    shuffled = with_values(data.matrix, np.random.default_rng(0).permutation(data.matrix.data))
    assert pull._sample(data).matrix.nnz == pytest.approx(30_000, rel=0.1) != data.matrix.nnz
    assert level_of(replace(data, matrix=shuffled)).pull == 0.1 < level_of(data).pull


@pytest.mark.parametrize(("name", "lead"), [("movielens-small", 0.005), ("filmtrust", -0.001)])
def test_on_real_data_the_pull_helps_or_does_no_harm(real, name, lead):
    assert error("imf", real(name)) < error("mf", real(name)) - lead
