import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING
from socialrec_core.solvers.nominees import nominees, strongest_cells
from socialrec_core.solvers.paths import Paths

seeds = st.integers(0, 999)


def example(seed):
    """Paths, and their dense product with a last row and column of zeros for negative positions."""
    rng = np.random.default_rng(seed)
    first, second = (rng.normal(size=shape) * (rng.random(shape) < 0.3) for shape in ((6, 5), (5, 9)))
    return rng, Paths(csr_array(first), csr_array(second)), np.pad(first @ second, (0, 1))


@given(seeds, st.integers(0, 40))
def test_rows_and_pairs_equal_the_dense_product(seed, count):
    rng, paths, dense = example(seed)
    rows, columns = rng.integers(-1, 6, count), rng.integers(-1, 9, count)
    assert paths.rows(rows) == pytest.approx(dense[rows, :-1])
    assert paths.pairs(rows, columns) == pytest.approx(dense[rows, columns])


@given(seeds, st.integers(1, 9))
def test_top_equals_sorting_the_dense_product(seed, n):
    rng, paths, dense = example(seed)
    excluded, prior, rows = rng.random((6, 9)) < 0.3, rng.normal(size=9), np.arange(-1, 6)
    scores = np.where(np.pad(excluded, ((0, 1), (0, 0))), -np.inf, dense[:, :-1] + prior)[rows]
    top, best = paths.top(rows, n, csr_array(excluded * 1.0), prior), -np.sort(-scores)[:, :n]
    assert top.scores == pytest.approx(best)
    assert (top.positions == np.where(best > -np.inf, np.argsort(-scores)[:, :n], NOTHING)).all()


@given(seeds)
def test_totals_and_strongest_cells(seed):
    (_, one, a), (_, other, b) = example(seed), example(seed + 1)
    total, dense = Paths.total([(2, one), (0.5, other)]), (2 * a + b / 2)[:-1, :-1]
    kept = (dense > 0) & (dense >= np.sort(dense)[:, [-2]])
    assert total.strongest(2).toarray() == pytest.approx(dense * kept)


@given(seeds, st.integers(1, 120))
def test_long_lists_with_ties_hold_the_highest_scores(seed, n):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(2, size=(4, 5)), rng.integers(3, size=(5, 120))
    top = Paths(csr_array(first), csr_array(second)).top(np.arange(4), n, csr_array((4, 120)), np.zeros(120))
    assert (top.scores == -np.sort(-first @ second)[:, :n]).all()
    assert (np.take_along_axis(first @ second, top.positions, 1) == top.scores).all()


@pytest.mark.parametrize(("columns", "n"), [(5, 8), (70, 3), (700, 6)])
def test_nominees_are_the_best_cells_of_the_dense_sum(columns, n):
    rng = np.random.default_rng(columns)

    def sparse(*shape):
        return csr_array(rng.random(shape) * (rng.random(shape) < 0.2))

    weighted = [(weight, Paths(sparse(9, 12), sparse(12, columns))) for weight in (0.5, 2)]
    rows, prior, excluded = np.array([3, -1, 0, 8]), rng.random(columns), sparse(4, columns)
    dense = sum(weight * (each.first @ each.second).toarray() for weight, each in weighted)
    dense = np.where(excluded.toarray() > 0, -np.inf, dense[rows] * (rows >= 0)[:, None] + prior)
    for listed, scores in zip(nominees(weighted, rows, excluded, prior, n).positions, dense, strict=True):
        best = np.argsort(-scores)[:n]
        assert listed[listed >= 0].tolist() == sorted(best[np.isfinite(scores[best])])
    paths = weighted[0][1]
    np.testing.assert_allclose(strongest_cells(paths, n).toarray(), paths.strongest(n).toarray(), rtol=1e-5)
