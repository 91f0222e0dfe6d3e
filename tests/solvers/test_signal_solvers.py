import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax
from threadpoolctl import threadpool_info

from socialrec_core.compute.blas import serial_blas
from socialrec_core.solvers.confidence import improve_rows
from socialrec_core.solvers.item_weights import item_weights
from socialrec_core.solvers.matches import closeness, tag_matches
from socialrec_core.solvers.mix import Choices, fit_mix


@pytest.fixture
def seen():
    rng = np.random.default_rng(0)
    return rng.integers(1, 4, (30, 8)) * (rng.random((30, 8)) < 0.3) * 1.0


def test_item_weights_with_every_neighbour_are_ease(seen):
    inverse = np.linalg.inv(seen.T @ seen + 5 * np.eye(8))
    found = item_weights(csr_array(seen), csr_array(1 - np.eye(8)), 5, sweeps=100)
    assert found.toarray() == pytest.approx(np.eye(8) - inverse / inverse.diagonal())


def test_item_weights_regress_each_item_on_its_own_neighbours(seen):
    found = item_weights(csr_array(seen), csr_array(np.eye(8, k=1)), 5, sweeps=1).toarray()
    slopes = (seen[:, 1:] * seen[:, :-1]).sum(axis=0) / ((seen[:, 1:] ** 2).sum(axis=0) + 5)
    assert found == pytest.approx(np.diag(slopes, -1))


def test_improved_rows_approach_the_weighted_least_squares_solution(seen):
    other = np.random.default_rng(1).standard_normal((8, 5), np.float32)
    rows, losses = np.zeros((30, 5), np.float32), []
    for _ in range(25):
        losses.append(((1 + seen) * ((seen > 0) - rows @ other.T) ** 2).sum() + 2 * (rows**2).sum())
        rows = improve_rows(csr_array(seen), rows, other, 2)
    exact = [
        np.linalg.solve(other.T * (1 + c) @ other + 2 * np.eye(5), other.T @ ((1 + c) * (c > 0)))
        for c in seen
    ]
    assert rows == pytest.approx(np.array(exact), abs=1e-4)
    assert (np.diff(losses) < 1e-4).all()


def test_the_mix_is_the_minimum_that_a_general_optimiser_finds():
    rng = np.random.default_rng(0)
    features, context = rng.standard_normal((80, 6, 3), np.float32), rng.normal(size=(80, 2))
    offered, usual, ridge = np.tile(np.arange(6) < 5, (80, 1)), np.array([0.5, 0, 0]), rng.random((2, 3)) + 1
    chosen = offered * (features[..., 1] * context[:, :1] + rng.normal(size=(80, 6)) > 1) * 0.7

    def entropy(weights):
        scores = np.einsum("unf,uf->un", features, usual + context @ weights.reshape(2, 3))
        return -(chosen[:, :5] * log_softmax(scores[:, :5], axis=1)).sum()

    best = minimize(lambda weights: entropy(weights) + ridge.ravel() @ weights**2 / 2, np.zeros(6)).x
    weights, reported = fit_mix(Choices(features, context, offered, chosen), usual, ridge)
    assert weights.ravel() == pytest.approx(best, abs=0.02)
    assert reported == pytest.approx(entropy(weights), rel=1e-5)


def test_tag_matches_equal_the_dense_sums(seen):
    tags, owned = seen[:8, :5], (seen > 0) * 1.0
    counts, df, has = owned @ (tags > 0), (tags > 0).sum(axis=0) + 5, (tags > 0).T
    sizes = np.maximum(owned.sum(axis=1, keepdims=True), 1)
    expected = np.dstack(
        [owned @ tags @ tags.T / sizes, counts**2 / df @ has / sizes, (counts / df) ** 2 @ has]
    )
    candidates = np.tile(np.arange(-1, 8, dtype=np.int32), (30, 1))
    found = tag_matches(csr_array(owned), csr_array(tags), candidates)
    assert found[:, 1:] == pytest.approx(expected)
    assert not found[:, 0].any()


def test_closeness_worked_by_hand():
    points = np.array([[0, 0, 0], [0, 3, 4], [np.nan] * 3])
    found = closeness(
        csr_array([[1.0, 1, 0], [0, 0, 0]]), points, points, np.array([[0, 2, -1]] * 2, np.int32)
    )
    assert found[0, 0] == pytest.approx([1 + (0.05 / 5.05) ** 2, (1 + 0.2 / 5.2) / 2, 0.75])
    assert np.count_nonzero(found) == 3


def test_serial_blas_lasts_until_its_last_holder_leaves():
    def counts():
        return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

    before, first, second = counts(), serial_blas(), serial_blas()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    during = counts()
    second.__exit__(None, None, None)
    assert not before or 1 in during
    assert counts() == before
