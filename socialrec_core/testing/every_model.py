"""What every model must do, on the bundled samples."""

from functools import cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.compute import threads
from socialrec_core.compute.cache import clear_cache
from socialrec_core.data.build import from_frames
from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import Method, ModelName, method
from socialrec_core.models.params import PRESETS
from socialrec_core.models.scoring import Model

SAMPLES = ("classroom", "films", "city")

_load = cache(sr.load)


def _suited(chosen: Method, *datasets: Dataset) -> Dataset:
    """The first of these that has what the model needs. Without one, the test is skipped."""
    for data in datasets:
        if not chosen.lacks(data):
            return data
    pytest.skip(chosen.lacks(datasets[0]))


def _sample(chosen: Method, preferred: str) -> Dataset:
    return _suited(chosen, *map(_load, (preferred, *SAMPLES)))


def _brief(chosen: Method, iterations: int = 3) -> dict[str, Any]:
    """Values that keep a run short."""
    spec = chosen.params.specs().get("iterations")
    return {"iterations": int(np.clip(iterations, spec.low, spec.high))} if spec else {}


def _fit(chosen: Method, data: Dataset) -> Model:
    return sr.fit(chosen, data, **_brief(chosen))


def _rows(model: Model) -> np.ndarray:
    """The first twelve users' scores."""
    return model.item_rows(np.arange(12, dtype=np.int32))


class ModelTests:
    """Subclass this in a test file, name your model, and run pytest on that file.

    Examples
    --------
    >>> class TestMine(ModelTests):
    ...     model = METHOD
    """

    model: ClassVar[ModelName]

    @pytest.fixture
    def chosen(self) -> Method:
        return method(self.model)

    @pytest.mark.parametrize("preset", PRESETS)
    @pytest.mark.parametrize("sample", SAMPLES)
    def test_both_presets_score_on_every_sample(self, chosen: Method, preset: str, sample: str) -> None:
        data = _suited(chosen, _load(sample))
        results = sr.evaluate(chosen, data, folds=1, preset=preset, **_brief(chosen))
        assert len(results) == 1
        assert np.isfinite(results.to_numpy()).all()
        assert data.kind == "ratings" or "rmse" not in results

    def test_a_seed_gives_one_result_at_any_thread_count(
        self, chosen: Method, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        monkeypatch.setattr(threads, "_WORK_PER_THREAD", 500)
        losses, lists = [], []
        for count in (1, 3):
            clear_cache()
            with threads.threads(count):
                steps = list(sr.train(chosen, _sample(chosen, "films"), seed=4, **_brief(chosen)))
                losses.append([step.loss for step in steps])
                lists.append(steps[-1].model.recommend_all(3))
        assert losses[0] == losses[1]
        pd.testing.assert_frame_equal(*lists, check_exact=True)

    def test_a_step_does_not_change_afterwards(self, chosen: Method) -> None:
        training = sr.train(chosen, _sample(chosen, "classroom"), **_brief(chosen))
        steps = [(step, _rows(step.model)) for step in training]
        assert [step.iteration for step, _ in steps] == list(range(len(steps)))
        for step, then in steps:
            np.testing.assert_array_equal(_rows(step.model), then)

    def test_unseen_ids_get_a_fallback(self, chosen: Method) -> None:
        data = _sample(chosen, "classroom")
        model, user, item = _fit(chosen, data), data.users.labels[0], data.items.labels[0]
        assert np.isfinite(model.predict(["nobody", user, "nobody"], [item, "nothing", "nothing"])).all()
        assert len(model.recommend("nobody", n=3)) == 3
        assert len(model.recommend_friends("nobody", n=3)) == 3
        assert model.predict([], []).shape == (0,)

    def test_lists_follow_the_scores_and_leave_out_what_is_known(self, chosen: Method) -> None:
        data = _sample(chosen, "city")
        model, table = _fit(chosen, data), data.interactions
        for position in (0, 17 % len(data.users)):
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

    def test_parts_and_rows_agree_with_the_score(self, chosen: Method) -> None:
        model = _fit(chosen, _sample(chosen, "classroom"))
        users, items = np.indices((12, 12), np.int32).reshape(2, -1)
        scores, parts = model.score(users, items), list(model.parts(users, items).values())
        np.testing.assert_allclose(np.sum(parts, axis=0), scores, rtol=1e-4, atol=1e-5)
        unseen = model.known.seen[users, items] == 0
        np.testing.assert_allclose(_rows(model)[users, items][unseen], scores[unseen], rtol=1e-4, atol=1e-5)

    @pytest.mark.parametrize("preset", PRESETS)
    def test_the_ends_of_every_control_train_or_name_the_slider(self, chosen: Method, preset: str) -> None:
        for name, spec in chosen.params.specs().items():
            for value in spec.stops() if spec.kind == "choice" else (spec.stops()[0], spec.stops()[-1]):
                values = {name: value} | _brief(chosen, 2)
                try:
                    model = sr.fit(chosen, _sample(chosen, "classroom"), preset, **values)
                except sr.DivergenceError as error:
                    assert "learning_rate" in str(error), values
                else:
                    assert np.isfinite(_rows(model)).all(), values

    @pytest.mark.parametrize(
        "values", [[3.0], [3.0] * 6, [0, 0, 1, 0, 1, 0], [-2, 0, 2, 1e4, 0, -1]], ids=str
    )
    def test_tiny_and_odd_data_trains(self, chosen: Method, values: list[float]) -> None:
        ratings = pd.DataFrame({"user": list("aabbcc"), "item": list("xyyzxz")}).head(len(values))
        links = pd.DataFrame({"user": ["a"], "friend": ["d"]})
        data = _suited(chosen, from_frames(ratings.assign(value=values), kind="ratings", links=links))
        assert np.isfinite(_fit(chosen, data).predict(["a", "d"], ["z", "x"])).all()

    def test_missing_links_are_named(self, chosen: Method) -> None:
        data = from_frames(_load("classroom").interactions, kind="ratings")
        if "links" in chosen.needs:
            with pytest.raises(sr.DataError, match="trust or friend links"):
                sr.fit(chosen, data)
        else:
            assert np.isfinite(_rows(_fit(chosen, _suited(chosen, data)))).all()
