from dataclasses import replace
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.compute.top import Top
from socialrec_core.data.build import from_frames
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.metrics import (
    coverage,
    list_accuracy,
    list_popularity,
    ordering_ndcg,
    rating_errors,
)
from socialrec_core.evaluation.protocols import baselines, checked_ks, metric, score
from socialrec_core.solvers.losses import gains


def values(found):
    return {name: each.value for name, each in found.items()}


def test_errors_pool_all_ratings():
    assert values(rating_errors(np.array([1, 5, 3]), csr_array([[4, 1], [0, 0], [0, 3]]))) == pytest.approx(
        {"rmse": (25 / 3) ** 0.5, "mae": 7 / 3}
    )


def test_ndcg_by_hand_leaves_out_a_user_with_one_item():
    gain = csr_array([[7.0, 1, 3], [0, 31, 0]])
    found = values(ordering_ndcg(gain, np.array([0.1, 0.9, 0.5, 1]), (1, 3)))
    best = 7 + 3 / np.log2(3) + 1 / 2
    assert found == pytest.approx({"ndcg@1": 1 / 7, "ndcg@3": (1 + 3 / np.log2(3) + 7 / 2) / best})


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 2)), min_size=2, max_size=5), st.integers(1, 4))
def test_ties_score_the_mean_over_every_way_to_break_them(items, k):
    gain, scores = np.array(items, float).T

    def dcg(order):
        return sum(gain[item] / np.log2(rank + 2) for rank, item in enumerate(order[:k]))

    orders = list(permutations(range(len(items))))
    fair = np.mean([dcg(order) for order in orders if (np.diff(scores[list(order)]) <= 0).all()])
    assert ordering_ndcg(csr_array([gain]), scores, [k])[f"ndcg@{k}"].value == pytest.approx(
        fair / max(map(dcg, orders))
    )


def test_gains_are_sane_on_any_scale():
    np.testing.assert_allclose(gains(np.array([0.5, 4]), (0.5, 4)), [2**0.5 - 1, 15])
    np.testing.assert_allclose(gains(np.array([-10, 0, 10]), (-10, 10)), [1, 7, 31])


TREC_NAMES = {
    "precision": "P",
    "recall": "recall",
    "topn_ndcg": "ndcg_cut",
    "hit_rate": "success",
    "map": "map_cut",
}


def by_trec_eval(lists, relevant, k):
    """Each metric's mean over the users in `relevant`. Both arguments map a user to items."""
    truth = {str(user): dict.fromkeys(map(str, items), 1) for user, items in relevant.items() if len(items)}
    run = {
        str(user): {str(item): -rank for rank, item in enumerate(items[:k])} for user, items in lists.items()
    }
    asked = {f"{name}.{k}" for name in TREC_NAMES.values()} | {"recip_rank"}
    found = pd.DataFrame(pytrec_eval.RelevanceEvaluator(truth, asked).evaluate(run)).mean(axis=1)
    return {f"{ours}@{k}": found[f"{name}_{k}"] for ours, name in TREC_NAMES.items()} | {
        f"mrr@{k}": found["recip_rank"]
    }


@given(st.integers(0, 10**6), st.integers(1, 15))
def test_list_metrics_agree_with_trec_eval(seed, k):
    rng = np.random.default_rng(seed)
    relevant = rng.random((8, 12)) < 0.25
    relevant[0, 0] = True
    lists = [rng.permutation(12)[: rng.integers(1, 13)] for _ in relevant]
    padded = np.array([np.pad(each, (0, 12 - len(each)), constant_values=-1) for each in lists])
    expected = by_trec_eval(dict(enumerate(lists)), dict(enumerate(map(np.flatnonzero, relevant))), k)
    assert values(list_accuracy(np.arange(8), padded, csr_array(relevant), [k])) == pytest.approx(expected)


def test_a_models_scores_and_groups_agree_with_trec_eval():
    data = sr.load("films")
    parts = split(data, Holdout())
    model, seen, held = sr.fit("mf", parts.train), parts.train.interactions, data.table(parts.held)
    found = score(model, parts, ["error", "top-n"], [200], cold=8)
    lists = model.recommend_all(200).groupby("user").item.agg(list)
    few = {side: held[side].map(seen[side].value_counts()).fillna(0) <= 8 for side in ("user", "item")}
    groups = {
        "": held,
        ":cold_users": held[few["user"]],
        ":active_users": held[~few["user"]],
        ":cold_items": held[few["item"]],
        ":popular_items": held[~few["item"]],
    }
    for group, rows in groups.items():
        liked = rows[rows.value > sum(data.scale) / 2].groupby("user").item.agg(list)
        expected = by_trec_eval(lists, liked, 200)
        expected["mae"] = np.abs(model.predict(rows.user, rows.item) - rows.value).mean()
        assert {name: found[name + group] for name in expected} == pytest.approx(expected)
    assert all(metric(name).name == name for name in found)


def test_coverage_novelty_and_popularity_bias_by_hand():
    lists = np.array([[2, 3], [0, -1]])
    assert coverage(lists, 5, [1, 2]) == {"coverage@1": 2 / 5, "coverage@2": 3 / 5}
    found = list_popularity(np.arange(2), lists, np.array([8, 1, 2, 0, 1]), 8, [2])
    assert values(found) == pytest.approx({"novelty@2": (2 + 3 + 0) / 3, "popularity_bias@2": 10 / 3})


@pytest.fixture(scope="module")
def hated():
    """Everyone saw and hated items 0 to 9. Each of the first 50 users also liked five of the others."""
    rng = np.random.default_rng(0)
    rows = [(user, item, 1) for user in range(60) for item in range(10)]
    rows += [(user, item, 5) for user in range(50) for item in 10 + rng.permutation(20)[:5]]
    return from_frames(pd.DataFrame(rows, columns=["user", "item", "value"]), kind="ratings")


def test_an_item_that_everyone_hated_is_no_hit(hated):
    def hit_rate(data):
        only_hated = hated.items.positions(list(range(10)))
        model = SimpleNamespace(top_items=lambda users, n: Top(np.tile(only_hated, (len(users), 1)), None))
        return score(model, split(data, Holdout()), ["top-n"], [10])["hit_rate@10"]

    assert hit_rate(hated) == 0
    assert hit_rate(replace(hated, lowest_liked=-np.inf)) > 0.8


def test_a_user_who_liked_nothing_held_out_is_not_scored(hated):
    parts = split(hated, Holdout())
    # A list as long as the catalogue holds all that there is to find.
    assert score(sr.fit("popular", parts.train), parts, ["top-n"], [10**6])["recall@1000000"] == 1
    parts = split(replace(hated, lowest_liked=6.0), Holdout())
    assert np.isnan(score(sr.fit("bias", parts.train), parts, ["top-n"], cold=5)["recall@10"])


@pytest.mark.parametrize("name", ["popular", "bpr", "social-ease", "mf"])
def test_a_disliked_item_stays_out_of_its_users_list(hated, name):
    assert sr.fit(name, hated).recommend_all(30).item.astype(int).min() >= 10


@pytest.mark.parametrize("ks", [[0], [-1], [2.5], "10", [True]])
def test_a_list_length_is_a_positive_whole_number(ks):
    with pytest.raises(sr.ParameterError, match="whole number"):
        checked_ks(ks)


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


def test_the_place_weight_makes_clusters_compact():
    parts = split(sr.load("city"), Holdout())
    loose, tight = (
        score(sr.fit("mrnmf", parts.train, beta=beta, iterations=30), parts, ["clusters"])["compactness"]
        for beta in (0, 20)
    )
    assert tight > loose + 0.02
