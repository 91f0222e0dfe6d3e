from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from scipy.stats import norm, truncnorm

from socialrec_core.compute import threads as threads_module
from socialrec_core.compute.lanes import to_lanes
from socialrec_core.compute.threads import threads
from socialrec_core.compute.top import top_of_block
from socialrec_core.data.sparse import normalise_rows, with_values
from socialrec_core.solvers.als import Targets, als
from socialrec_core.solvers.biases import estimate_biases
from socialrec_core.solvers.descent import lbfgs
from socialrec_core.solvers.losses import Fit, listwise, pairwise, squared
from socialrec_core.solvers.objective import measure
from socialrec_core.solvers.ordinal import Bands, draw_hidden
from socialrec_core.solvers.penalties import Ridge, toward_each, toward_mean
from socialrec_core.solvers.products import sparse_product, top_products
from socialrec_core.solvers.row_solve import solve_rows
from socialrec_core.solvers.sampled_pairs import PairAscent

seeds = st.integers(0, 10_000)


def sparse(rng, rows, columns, density=0.3):
    return random_array((rows, columns), density=density, format="csr", rng=rng)


@given(seeds, st.integers(1, 40), st.sampled_from([np.float32, np.float64]))
def test_a_sparse_product_equals_the_dense_one_in_the_same_precision(seed, width, precision):
    rng = np.random.default_rng(seed)
    matrix, dense = sparse(rng, 12, 9, 0.2), rng.standard_normal((width, 9)).astype(precision).T
    product = sparse_product(matrix, dense)
    assert product.dtype == precision
    assert product == pytest.approx(matrix.toarray() @ dense, abs=20 * float(np.finfo(precision).eps))


@given(seeds, st.sampled_from([1, 2, 3, 5, 6, 7, 8, 9, 16, 17, 33, 65]), st.integers(1, 40))
def test_row_solves_match_dense_numpy(seed, size, rows):
    rng = np.random.default_rng(seed)
    targets, design = sparse(rng, rows, 250, rng.random() ** 2), rng.normal(size=(250, size))
    precision, (pull, noise) = rng.uniform(1, 3, (rows, size)), rng.normal(size=(2, rows, size))
    offsets, weights = rng.random((2, 250))
    solved = solve_rows(targets, to_lanes(design), precision, pull, offsets, weights, noise)
    for row in range(rows):
        cells = targets[[row]]
        weighted = design[cells.indices].T * weights[cells.indices]
        system = weighted @ design[cells.indices] + np.diag(precision[row])
        mean = np.linalg.solve(system, weighted @ (cells.data - offsets[cells.indices]) + pull[row])
        jolt = np.linalg.solve(np.linalg.cholesky(system).T, noise[row])
        np.testing.assert_allclose(solved[row], mean + jolt, atol=1e-4)


@given(seeds, st.integers(1, 20), st.integers(1, 50), st.integers(1, 12))
def test_top_lists_match_a_stable_sort(seed, rows, columns, n):
    rng = np.random.default_rng(seed)
    left, right = rng.integers(-2, 3, (rows, 3)), rng.integers(-2, 3, (columns, 3))
    excluded = sparse(rng, rows, columns)
    scores = np.where(excluded.toarray() != 0, -np.inf, left @ right.T)
    scores = np.pad(scores, ((0, 0), (0, n)), constant_values=-np.inf)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :n]
    expected = np.where(np.isfinite(np.take_along_axis(scores, order, 1)), order, -1)
    np.testing.assert_array_equal(top_products(left, right, excluded, n).positions, expected)
    np.testing.assert_array_equal(
        top_of_block((left @ right.T).astype(float), excluded, n).positions, expected
    )


@given(seeds)
def test_pulls_match_their_dense_definitions_and_bounds(seed):
    rng = np.random.default_rng(seed)
    ties, rows = sparse(rng, 9, 9, 0.15), rng.normal(size=(9, 3))
    springs = (ties.toarray() * ((rows[:, None] - rows) ** 2).sum(axis=2)).sum()
    first, second = normalise_rows(sparse(rng, 9, 4)), normalise_rows(sparse(rng, 4, 9, 0.6))
    gaps = np.diag(first.sum(axis=1).round()) - (first @ second).toarray()
    for pull, expected in (
        (toward_each("x", 3, ties), springs),
        (toward_mean("x", 3, first, second), ((gaps @ rows) ** 2).sum()),
    ):
        assert pull({"x": rows}, None) == pytest.approx(1.5 * expected)
        assert (np.abs(pull.gram(np.eye(9))).sum(axis=1) <= pull.bound + 1e-9).all()


@given(seeds, st.booleans(), st.floats(0, 100))
def test_no_als_sweep_raises_the_loss(seed, biased, weight):
    rng = np.random.default_rng(seed)
    cells, ridge = sparse(rng, 20, 15), Ridge({"users": np.array(0.1), "items": np.array(0.1)})
    pulls = [toward_each("users", weight, sparse(rng, 20, 20, 0.1))]
    pulls.append(toward_mean("items", weight, normalise_rows(sparse(rng, 15, 15, 0.1))))
    objective = dict(enumerate([Fit(cells, squared(cells.data), biased, biased), ridge, *pulls]))
    start = {"users": rng.normal(size=(20, 4)), "items": rng.normal(size=(15, 4))}
    points = islice(als(Targets.of(cells), start, ridge, pulls, biased), 8)
    losses = np.array([measure(objective, point).loss for point in points])
    assert (np.diff(losses) <= 1e-5 * losses[:-1]).all()


def test_als_and_lbfgs_both_reach_the_soft_thresholded_svd():
    rng = np.random.default_rng(0)
    full = rng.normal(size=(12, 8))
    left, values, right = np.linalg.svd(full, full_matrices=False)
    cells, ridge = csr_array(full), Ridge({"users": np.array(2.0), "items": np.array(2.0)})
    start = {"users": rng.normal(size=(12, 9)), "items": rng.normal(size=(8, 9))}
    objective = {"error": Fit(cells, squared(cells.data), False, False), "ridge": ridge}
    by_als = next(islice(als(Targets.of(cells), start, ridge, biased=False), 500, None))
    by_lbfgs = next(islice(lbfgs(objective, start, dict.fromkeys(start, np.ones(1))), 200, None)).point
    for point in (by_als, by_lbfgs):
        np.testing.assert_allclose(
            point["users"] @ point["items"].T, left * np.maximum(values - 2, 0) @ right, atol=2e-3
        )


def test_bias_ridges_recover_the_variances_that_made_the_data():
    rng = np.random.default_rng(0)
    cells = sparse(rng, 1500, 1000, 0.02).tocoo()
    values = (
        3
        + rng.normal(0, 0.5, 1500)[cells.row]
        + rng.normal(0, 1, 1000)[cells.col]
        + rng.normal(0, 1, cells.nnz)
    )
    biases = estimate_biases(with_values(cells.tocsr(), values))
    assert (biases.unit, biases.user_ridge, biases.item_ridge) == pytest.approx((1, 4, 1), rel=0.12)


def test_ranking_losses_match_hand_worked_cases():
    # Targets of 3 : 1 against level scores: the divergence of (¾, ¼) from (½, ½).
    value, slope = listwise(csr_array([[np.log(3) + 1, 1]]), by_length=False)(np.zeros(2))
    assert value == pytest.approx(0.75 * np.log(1.5) + 0.25 * np.log(0.5))
    np.testing.assert_allclose(slope, [-0.25, 0.25])
    # One rating of log 3 beside one anchor is the same list, and counts as two.
    assert listwise(csr_array([[np.log(3)]]), True, anchor=1)(np.zeros(1))[0] == pytest.approx(2 * value)
    draw = pairwise(np.array([0]), np.array([1]), np.array([0.5]), np.ones(1))
    assert draw(np.array([np.log(3), 0]))[0] == pytest.approx(-np.log(0.75 * 0.25) / 2)


def test_hidden_scores_follow_the_truncated_normal():
    ones = np.ones(20_000)
    hidden, chance = draw_hidden(ones, 3 * ones, 0.5 * ones, 2 * ones, np.random.default_rng(0))
    assert hidden.mean() == pytest.approx(truncnorm(0.25, 1.25, 0.5, 2).mean(), abs=0.02)
    assert chance[0] == pytest.approx(norm.cdf(1.25) - norm.cdf(0.25))


@pytest.mark.parametrize("levels", [5, 1000])
def test_bands_give_back_the_mean_rating(levels):
    ratings = np.random.default_rng(0).integers(levels, size=5000) ** 2.0
    bands, _ = Bands.of(ratings, 1.5)
    assert bands.expected(np.zeros(1), np.full(1, 1.5))[0] == pytest.approx(ratings.mean())


def test_grouped_pair_ascent_repeats_at_any_thread_count_and_learns(monkeypatch):
    monkeypatch.setattr(threads_module, "_WORK_PER_THREAD", 500)
    users, items = np.indices((1200, 800))
    seen = csr_array((users % 2 == items % 2) & (np.random.default_rng(0).random(users.shape) < 0.3))
    results = []
    for count in (1, 4):
        rng = np.random.default_rng(1)
        ascent = PairAscent(seen, rng.normal(0, 0.1, (1200, 4)), rng.normal(0, 0.1, (800, 4)), rng)
        with threads(count):
            for _ in range(5):
                ascent.run_pass(0.05, 0.01, True)
        results.append(ascent.users @ ascent.items.T)
    assert len(ascent.ends) > 1
    np.testing.assert_array_equal(*results)
    assert ((results[0] > 0) == (users % 2 == items % 2)).mean() > 0.99
