import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.statistics import estimate, paired


def by_user(values, counts=None, root=False):
    return ByUser(np.arange(len(values)), values, np.ones(len(values)) if counts is None else counts, root)


@pytest.mark.parametrize("users", [8, 300, 30_000])
def test_resampling_a_mean_gives_students_interval_and_test(users):
    rng = np.random.default_rng(users)
    first = rng.random(users)
    second = first + rng.normal(0, 0.1, users)
    plain, test = stats.ttest_1samp(first, 0), stats.ttest_rel(first, second)
    assert estimate(by_user(first)).margin == pytest.approx(
        plain.confidence_interval().high - first.mean(), rel=0.07
    )
    gap = paired(by_user(first), by_user(second), Holdout())
    assert gap.margin == pytest.approx(test.confidence_interval().high - gap.mean, rel=0.07)
    assert gap.p == pytest.approx(test.pvalue, abs=0.04)


def test_a_pooled_error_resamples_whole_users_as_scipy_does():
    rng = np.random.default_rng(0)
    counts = rng.geometric(0.1, 400)
    totals = counts * rng.gamma(2, 0.4, 400)
    theirs = stats.bootstrap(
        (totals, counts), lambda t, c, axis: np.sqrt(t.sum(axis) / c.sum(axis)), paired=True, rng=rng
    )
    found = estimate(by_user(totals, counts, root=True))
    assert found.mean == pytest.approx((totals.sum() / counts.sum()) ** 0.5)
    assert found.margin == pytest.approx(1.966 * theirs.standard_error, rel=0.06)


def test_equal_models_differ_in_one_test_of_twenty():
    rng = np.random.default_rng(0)
    pairs = (rng.random((2, 150)) < 0.2 for _ in range(600))
    alarms = [paired(by_user(1.0 * a), by_user(1.0 * b), Holdout()).significant for a, b in pairs]
    assert 0.025 < np.mean(alarms) < 0.075


@given(st.integers(0, 10**6), st.integers(1, 12), st.booleans())
def test_the_interval_leaves_out_zero_exactly_when_the_corrected_p_is_small(seed, comparisons, users):
    first, second = np.random.default_rng(seed).normal([[1.1], [1]], 0.1, (2, 12))
    samples = (by_user(first), by_user(second)) if users else (first, second)
    gap = paired(*samples, Holdout(), comparisons)
    assert gap.p == pytest.approx(min(1, comparisons * paired(*samples, Holdout()).p))
    assert gap.significant == (abs(gap.mean) > gap.margin)


def test_a_model_does_not_differ_from_itself_and_one_user_proves_nothing():
    scores = by_user(np.random.default_rng(0).random(50))
    assert paired(scores, scores, Holdout()).p == 1
    assert np.isnan(paired(by_user(np.ones(1)), by_user(np.zeros(1)), Holdout()).p)
    assert np.isnan(estimate(by_user(np.ones(0))).mean)
