"""Lists that skip most of the candidates equal those from scoring every one."""

from functools import cache

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.ids import UNSEEN
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.models.params import PRESETS
from socialrec_core.models.scoring import Model

data = cache(long_tailed)
USERS = np.array([*range(0, 500, 3), UNSEEN], np.int32)


@pytest.mark.parametrize("n", [1, 10, 200])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("popular", {}),
        ("item-knn", {}),
        ("item-knn", {"damping": 0}),
        ("item-knn", {"biases": False}),
        ("user-knn", {}),
        ("user-knn", {"biases": False}),
    ],
    ids=str,
)
def test_item_lists(name, values, n):
    model = sr.fit(name, data(20_000), **values)
    quick, full = model.top_items(USERS, n), Model.top_items(model, USERS, n)
    np.testing.assert_allclose(quick.scores, full.scores, atol=1e-9)
    listed = quick.positions >= 0
    own = model.score(USERS[np.nonzero(listed)[0]], quick.positions[listed])
    np.testing.assert_allclose(own, quick.scores[listed], atol=1e-9)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", ["nmf", "mrnmf"])
def test_friend_lists(name, preset):
    model = sr.fit(name, data(20_000), preset, iterations=3)
    np.testing.assert_allclose(
        model.top_friends(USERS, 10).scores, Model.top_friends(model, USERS, 10).scores
    )
