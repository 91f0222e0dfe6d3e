"""What every registered model must do. A new model joins these tests by existing."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.compute import threads as threads_module
from socialrec_core.compute.cache import clear_cache
from socialrec_core.compute.threads import threads
from socialrec_core.data.build import from_frames
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.data.splits import Holdout, split
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS

every_model = pytest.mark.parametrize("name", methods())
sample = cache(sr.load)


def brief(name, iterations=3):
    return {"iterations": iterations} if "iterations" in method(name).params.specs() else {}


def all_scores(model, users=12):
    return model.item_rows(np.arange(users, dtype=np.int32))


@every_model
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("dataset", ["classroom", "films", "city"])
def test_both_presets_score_on_every_sample(name, preset, dataset):
    results = sr.evaluate(name, sample(dataset), folds=1, preset=preset, **brief(name))
    assert len(results) == 1
    assert np.isfinite(results.to_numpy()).all()
    assert dataset != "city" or "rmse" not in results


@every_model
def test_a_seed_gives_one_result_at_any_thread_count(name, monkeypatch):
    monkeypatch.setattr(threads_module, "_WORK_PER_THREAD", 500)
    results = []
    for count in (1, 3):
        clear_cache()
        with threads(count):
            steps = list(sr.train(name, sample("films"), seed=4, **brief(name)))
            results.append(([step.loss for step in steps], steps[-1].model.recommend_all(3)))
    assert results[0][0] == results[1][0]
    pd.testing.assert_frame_equal(results[0][1], results[1][1], check_exact=True)


@every_model
def test_held_out_ratings_change_nothing_learned(name):
    data = sample("classroom")
    held = split(data, Holdout()).held.toarray()[entry_rows(data.matrix), data.matrix.indices] != 0
    altered = replace(
        data, matrix=with_values(data.matrix, np.where(held, 6 - data.matrix.data, data.matrix.data))
    )
    scores = []
    for each in (data, altered):
        clear_cache()
        scores.append(all_scores(sr.fit(name, split(each, Holdout()).train, **brief(name))))
    np.testing.assert_array_equal(*scores)


@every_model
def test_a_step_does_not_change_afterwards(name):
    steps = [(step, all_scores(step.model)) for step in sr.train(name, sample("classroom"), **brief(name))]
    assert [step.iteration for step, _ in steps] == list(range(len(steps)))
    for step, then in steps:
        np.testing.assert_array_equal(all_scores(step.model), then)


@every_model
def test_unseen_ids_get_a_fallback(name):
    data = sample("classroom")
    model, user, item = sr.fit(name, data, **brief(name)), data.users.labels[0], data.items.labels[0]
    assert np.isfinite(model.predict(["nobody", user, "nobody"], [item, "nothing", "nothing"])).all()
    assert len(model.recommend("nobody", n=3)) == 3
    assert len(model.recommend_friends("nobody", n=3)) == 3
    assert model.predict([], []).shape == (0,)


@every_model
def test_lists_follow_the_scores_and_leave_out_what_is_known(name):
    data = sample("city")
    model, table = sr.fit(name, data, **brief(name)), data.interactions
    for position in (0, 17):
        user = data.users.labels[position]
        listed = model.recommend(user, n=8)
        unseen = data.items.labels.difference(table.item[table.user == user])
        scores = model.predict(user, unseen)
        assert listed.item.isin(unseen).all()
        assert listed.score.is_monotonic_decreasing
        np.testing.assert_allclose(listed.score, np.sort(scores)[::-1][:8], rtol=1e-4, atol=1e-5)
        known = {user, *data.users.labels[data.friends[[position]].indices]}
        assert not known & set(model.recommend_friends(user, n=8).user)
    np.testing.assert_allclose(model.memberships.sum(axis=1), 1, rtol=1e-5)


@every_model
def test_parts_and_rows_agree_with_the_score(name):
    model = sr.fit(name, sample("classroom"), **brief(name))
    users, items = np.indices((12, 12), np.int32).reshape(2, -1)
    scores = model.score(users, items)
    np.testing.assert_allclose(sum(model.parts(users, items).values()), scores, rtol=1e-4, atol=1e-5)
    unseen = model.known.seen.toarray().ravel() == 0
    np.testing.assert_allclose(all_scores(model).ravel()[unseen], scores[unseen], rtol=1e-4, atol=1e-5)


@every_model
@pytest.mark.parametrize("preset", PRESETS)
def test_the_ends_of_every_control_train_or_name_the_slider(name, preset):
    for parameter, spec in method(name).params.specs().items():
        for value in spec.stops() if spec.kind == "choice" else (spec.stops()[0], spec.stops()[-1]):
            values = {parameter: value} | brief(name, 2)
            try:
                assert np.isfinite(all_scores(sr.fit(name, sample("classroom"), preset, **values))).all(), (
                    values
                )
            except sr.DivergenceError as error:
                assert "learning_rate" in str(error), values


@every_model
@pytest.mark.parametrize("values", [[3.0], [3.0] * 6, [0, 0, 1, 0, 1, 0], [-2, 0, 2, 1e4, 0, -1]], ids=str)
def test_tiny_and_odd_data_trains(name, values):
    ratings = pd.DataFrame({"user": list("aabbcc"), "item": list("xyyzxz")}).head(len(values))
    links = pd.DataFrame({"user": ["a"], "friend": ["d"]})
    data = from_frames(ratings.assign(value=values), kind="ratings", links=links)
    assert np.isfinite(sr.fit(name, data, **brief(name)).predict(["a", "d"], ["z", "x"])).all()


@every_model
def test_missing_links_are_named(name):
    data = from_frames(sample("classroom").interactions, kind="ratings")
    if "links" in method(name).needs:
        with pytest.raises(sr.DataError, match="trust or friend links"):
            sr.fit(name, data)
    else:
        assert np.isfinite(all_scores(sr.fit(name, data, **brief(name)))).all()
