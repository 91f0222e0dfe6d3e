from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import kl_div

from socialrec_core.solvers.fuzzy_means import fuzzy_means
from socialrec_core.solvers.nonnegative import (
    GammaPrior,
    Symmetric,
    Target,
    ThreeFactors,
    multiplicative_updates,
)
from socialrec_core.solvers.objective import measure
from socialrec_core.solvers.penalties import Ridge
from socialrec_core.solvers.spectral import embed_rows

either = pytest.mark.parametrize


def problem(seed, poisson, by_degree, gamma, alpha=0.7, ridge=0.3):
    rng = np.random.default_rng(seed)

    def target(rows, columns):
        cells = rng.exponential(size=(rows, columns)) * (rng.random((rows, columns)) < 0.3)
        cells[0] = 0
        return Target.of(csr_array(cells + cells.T if rows == columns else cells), poisson, by_degree)

    point = {"U": rng.random((7, 3)) + 0.1, "L": rng.random((9, 4)) + 0.1, "H": rng.random((3, 4)) + 0.1}
    weights = {"U": np.array(ridge), "L": np.array(2 * ridge), "H": np.array(ridge)}
    objective = {
        "R": ThreeFactors(target(7, 9)),
        "V": Symmetric(target(7, 7), "U", alpha),
        "O": Symmetric(target(9, 9), "L", 0.4),
        "prior": GammaPrior(weights, {"U": 0.5, "L": 2, "H": 1}) if gamma else Ridge(weights, poisson),
    }
    return objective, point


@either("poisson", [False, True])
@either("by_degree", [False, True])
def test_errors_equal_the_dense_sums(poisson, by_degree):
    objective, point = problem(0, poisson, by_degree, gamma=False)
    U, L, H = point.values()
    for name, weight, product in (("R", 1, U @ H @ L.T), ("V", 0.7, U @ U.T), ("O", 0.4, L @ L.T)):
        target = objective[name].target
        actual, fitted = target.matrix.toarray(), np.outer(target.row_scale, target.column_scale) * product
        cells = kl_div(actual, fitted) if poisson else (actual - fitted) ** 2
        assert objective[name].value(point) == pytest.approx(weight * cells.sum())


@either("poisson", [False, True])
@either("by_degree", [False, True])
@either("gamma", [False, True])
def test_gradients_agree_with_finite_differences(poisson, by_degree, gamma):
    objective, point = problem(1, poisson, by_degree, gamma)
    gradient = {name: np.zeros_like(block) for name, block in point.items()}
    measure(objective, point, gradient)
    for name, block in point.items():
        for cell in np.ndindex(block.shape):
            nudge = np.zeros_like(block)
            nudge[cell] = 1e-6
            above, below = (measure(objective, point | {name: block + by}).loss for by in (nudge, -nudge))
            assert gradient[name][cell] == pytest.approx((above - below) / 2e-6, abs=1e-5)


@either("poisson", [False, True])
@given(
    st.integers(0, 999),
    st.booleans(),
    st.booleans(),
    st.sampled_from([0, 1, 50]),
    st.sampled_from([0, 0.1, 100]),
)
def test_multiplicative_updates_never_raise_the_loss(poisson, seed, by_degree, gamma, alpha, ridge):
    iterates = list(
        islice(multiplicative_updates(*problem(seed, poisson, by_degree, gamma, alpha, ridge), poisson), 20)
    )
    losses = np.array([each.loss for each in iterates])
    assert (np.diff(losses) <= 1e-10 * losses[0]).all()
    assert losses[-1] < losses[0]
    assert all((block > 0).all() for each in iterates for block in each.point.values())


@either("poisson", [False, True])
def test_multiplicative_updates_end_where_the_gradient_vanishes(poisson):
    objective, start = problem(2, poisson, by_degree=True, gamma=True, ridge=3)
    point = next(islice(multiplicative_updates(objective, start, poisson), 1500, None)).point
    gradient = {name: np.zeros_like(block) for name, block in point.items()}
    measure(objective, point, gradient)
    assert max(np.abs(block).max() for block in gradient.values()) < 0.01


def test_a_fuzzy_step_worked_by_hand():
    points, hard = np.array([[0.0], [2], [10]]), np.array([[1.0, 0], [1, 0], [0, 1]])
    start, after = islice(fuzzy_means(points, hard, 2), 2)
    assert start.loss == pytest.approx(2)
    assert after.point["U"] == pytest.approx(np.array([[100 / 101, 1 / 101], [64 / 65, 1 / 65], [0, 1]]))


@given(st.integers(0, 999), st.floats(1.1, 3))
def test_fuzzy_means_never_raises_the_loss_on_sparse_or_dense_points(seed, fuzzifier):
    rng = np.random.default_rng(seed)
    points, shares = (rng.random((12, 5)) < 0.4) * 1.0, rng.dirichlet(np.ones(3), 12)
    dense, sparse = (
        [at.loss for at in islice(fuzzy_means(each, shares, fuzzifier), 8)]
        for each in (points, csr_array(points))
    )
    assert dense == pytest.approx(sparse)
    assert (np.diff(dense) < 1e-9).all()


@either("rank", [2, 9])
def test_embedding_is_the_truncated_singular_value_decomposition(rank):
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(12, 5)), rng.normal(size=(5, 7))
    left, values, _ = np.linalg.svd(first @ second, full_matrices=False)
    found, exact = embed_rows([csr_array(first), csr_array(second)], rank, 60, rng), (left * values)[:, :rank]
    assert found @ found.T == pytest.approx(exact @ exact.T, abs=1e-6)
