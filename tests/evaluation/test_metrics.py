from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.metrics import list_quality, ordering_ndcg, rating_errors
from socialrec_core.evaluation.protocols import baselines, metric, score
from socialrec_core.solvers.losses import gains


def test_errors_pool_all_ratings():
    assert rating_errors(np.array([1, 5, 3]), np.array([4, 1, 3])) == pytest.approx(
        {"rmse": (25 / 3) ** 0.5, "mae": 7 / 3}
    )


def test_ndcg_by_hand_leaves_out_a_user_with_one_item():
    gain = csr_array([[7.0, 1, 3], [0, 31, 0]])
    found = ordering_ndcg(gain, np.array([0.1, 0.9, 0.5, 1]), (1, 3))
    best = 7 + 3 / np.log2(3) + 1 / 2
    assert found == pytest.approx({"ndcg@1": 1 / 7, "ndcg@3": (1 + 3 / np.log2(3) + 7 / 2) / best})


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 2)), min_size=2, max_size=5), st.integers(1, 4))
def test_ties_score_the_mean_over_every_way_to_break_them(items, k):
    gain, scores = np.array(items, float).T

    def dcg(order):
        return sum(gain[item] / np.log2(rank + 2) for rank, item in enumerate(order[:k]))

    orders = list(permutations(range(len(items))))
    fair = np.mean([dcg(order) for order in orders if (np.diff(scores[list(order)]) <= 0).all()])
    assert ordering_ndcg(csr_array([gain]), scores, [k])[f"ndcg@{k}"] == pytest.approx(
        fair / max(map(dcg, orders))
    )


def test_gains_are_sane_on_any_scale():
    np.testing.assert_allclose(gains(np.array([0.5, 4]), (0.5, 4)), [2**0.5 - 1, 15])
    np.testing.assert_allclose(gains(np.array([-10, 0, 10]), (-10, 10)), [1, 7, 31])


def test_list_metrics_by_hand():
    relevant = csr_array([[1, 0, 0, 1, 1], [0, 1, 0, 0, 0]])
    found = list_quality(np.array([[2, 3], [0, -1]]), relevant, [2])
    second = 1 / np.log2(3)
    expected = {
        "precision@2": 1 / 4,
        "recall@2": 1 / 6,
        "topn_ndcg@2": second / (1 + second) / 2,
        "coverage@2": 3 / 5,
    }
    assert found == pytest.approx(expected)


def test_unseen_ids_stay_in_and_are_counted():
    parts = split(sr.load("films"), Holdout(0.1))
    seen, held = parts.train.matrix.toarray() != 0, parts.held.toarray() != 0
    unseen = (held & ~np.outer(seen.any(axis=1), seen.any(axis=0))).sum()
    assert score(sr.fit("mf", parts.train), parts, ["error"])["unseen"] == unseen > 0


def test_a_random_order_is_the_floor():
    lines = baselines(sr.load("films"), Holdout(), "order")
    assert 0.4 < lines["Random order"]["ndcg@1"] < lines["Item bias"]["ndcg@1"]


def test_counts_get_no_rating_error():
    with pytest.raises(sr.ParameterError, match="top-n"):
        sr.evaluate("mf", sr.load("city"), protocols=["error"])
    assert not metric("rmse").higher_is_better
