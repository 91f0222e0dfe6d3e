import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.sparse import entry_rows, row_sizes
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.comparisons import Comparison, verdict
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.jobs import Job, perform
from socialrec_core.evaluation.network_test import can_drop_network, may_read_network
from socialrec_core.evaluation.relinking import with_links
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Watch
from socialrec_core.evaluation.statistics import estimate, paired, shape_margins
from socialrec_core.models.method import methods

FILMS = sr.load("films")


@pytest.fixture(scope="module")
def compared():
    recipes = [Recipe.of(FILMS, "mf"), Recipe.of(FILMS, "mf", "paper", {"iterations": 5})]
    comparison = Comparison.of(FILMS, recipes, ["error"], 3, seed=1, watch=Watch(NOW_AND_THEN), cold=5)
    return comparison, completed(FILMS, comparison.jobs)


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_intervals_and_p_values_agree_with_scipy(seed, folds):
    first, second = np.random.default_rng(seed).normal(1, 0.1, (2, folds))
    assert first.mean() + estimate(first).margin == pytest.approx(
        stats.ttest_1samp(first, 0).confidence_interval().high
    )
    corrected = stats.ttest_rel(first, second).statistic / np.sqrt(1 + folds * 0.2 / 0.8)
    assert paired(first, second, Holdout(0.8)).p == pytest.approx(2 * stats.t.sf(abs(corrected), folds - 1))


def test_a_steady_but_negligible_difference_is_none():
    scores = np.array([0.8, 0.9, 0.7])
    assert [paired(scores + gap, scores, Holdout()).sign for gap in (-0.01, 0, 1e-5, 0.01)] == [-1, 0, 0, 1]
    assert np.isnan(paired(scores[:1], scores[1:2], Holdout()).p)


def test_a_folds_own_level_is_no_part_of_the_band():
    parallel = np.add.outer([1.0, 2.0, np.nan], [0.0, 5.0, 9.0])
    np.testing.assert_allclose(shape_margins(parallel), [0, 0, np.nan], atol=1e-12)


def test_the_table_has_evaluates_numbers_and_tests_against_the_baseline(compared):
    comparison, results = compared
    table = comparison.table(results, "rmse")
    own, trivial = (sr.evaluate(name, FILMS, folds=3, seed=1).rmse.to_numpy() for name in ("mf", "bias"))
    assert table.rmse[[0, 2]].tolist() == [own.mean(), trivial.mean()]
    assert table.difference[0] == pytest.approx((own - trivial).mean())
    assert table.verdict[1:].tolist() == ["worse", ""]
    assert comparison.curve(results, "MF", "rmse").iloc[-1].tolist() == own.tolist()


def test_groups_score_their_own_users(compared):
    comparison, results = compared
    parts = split(FILMS, comparison.holdouts[0])
    users, model = entry_rows(parts.held), sr.fit("mf", parts.train, seed=1)
    errors = (
        model.predict(FILMS.users.labels[users], FILMS.items.labels[parts.held.indices]) - parts.held.data
    )
    groups = results[comparison.rows["MF"][0]].scores
    cold, alone = row_sizes(parts.train.matrix)[users] <= 5, row_sizes(FILMS.friends)[users] == 0
    for name, members in {"cold_users": cold, "active_users": ~cold, "without_friends": alone}.items():
        assert groups[f"mae:{name}"] == pytest.approx(np.abs(errors[members]).mean())


@pytest.mark.parametrize("name", ["films", "city"])
def test_shuffling_keeps_the_networks_shape_and_who_is_linked(name):
    data = sr.load(name)
    shuffled = with_links(data, "shuffled", 0)
    before, after = row_sizes(data.friends), row_sizes(shuffled.friends)
    assert sorted(before) == sorted(after)
    assert ((before > 0) == (after > 0)).all()
    assert (shuffled.friends * data.friends).nnz < 0.1 * data.friends.nnz


@pytest.mark.parametrize("model", [name for name, each in methods().items() if can_drop_network(each)])
def test_every_model_trains_with_no_network(model):
    data = sr.load("classroom")
    assert perform(data, Job(Recipe.of(data, model, protocols=["top-n"]), links="none")).scores


def test_a_network_that_alone_predicts_taste_is_found_to_help():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(400), np.where(np.arange(400) < 100, 30, 2))
    items = rng.integers(0, 40, len(users))
    values = 3 + (-1.0) ** (users + items) + rng.normal(0, 0.2, len(users))
    trusting = np.repeat(np.arange(100, 400), 5)
    links = pd.DataFrame({"user": trusting, "friend": 2 * rng.integers(0, 50, 1500) + trusting % 2})
    data = from_frames(
        pd.DataFrame({"user": users, "item": items, "value": values}), kind="ratings", links=links
    )
    table = sr.compare(data, "ratings", [Recipe.of(data, "socialmf", values={"social": 10}), "bias"])
    assert table.tables["network-test"].answer.startswith("Yes")
    assert "the network helped SocialMF" in table.answer


def test_the_models_that_the_network_can_change_are_known_beforehand():
    data = sr.load("classroom")
    unsocial = [recipe for name in methods() if not may_read_network(recipe := Recipe.of(data, name))]
    assert {"mf", "popular"} <= {recipe.model for recipe in unsocial}
    for recipe in unsocial:
        real, none = (perform(data, Job(recipe, links=links)).scores for links in ("real", "none"))
        assert real == pytest.approx(none, nan_ok=True), recipe.model


def test_the_verdict_never_contradicts_p():
    scores = np.array([0.8, 0.9, 0.7])
    gaps = ([-0.01] * 3, [-1e-5] * 3, [0.1, -0.1, 0.01], [0.01] * 3)
    assert [verdict(paired(scores + gap, scores, Holdout()), False) for gap in gaps] == [
        "better",
        "better by under 0.1%",
        "within noise",
        "worse",
    ]
