import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.explain.reasons import suggest_friends, suggest_items

# The mean rating is 3.4. People rate "near" as they rate "own", and "far" the other way round.
RATINGS = {
    "me": {"own": 5, "far": 4, "hated": 1},
    "fan": {"own": 5, "near": 5, "far": 1},
    "critic": {"own": 1, "near": 1, "far": 5},
    "stranger": {"own": 5, "near": 5, "far": 2, "other": 4},
    "hermit": {"hated": 3, "other": 4},
}


@pytest.fixture(scope="module")
def small():
    rows = [(user, item, value) for user, row in RATINGS.items() for item, value in row.items()]
    links = [("me", "fan"), ("critic", "me"), ("fan", "stranger")]
    tags = [("own", "warm"), ("near", "warm"), ("near", "loud"), ("hated", "loud"), ("near", "rare")]
    return from_frames(
        pd.DataFrame(rows, columns=["user", "item", "value"]),
        kind="ratings",
        links=pd.DataFrame(links, columns=["user", "friend"]),
        tags=pd.DataFrame(tags, columns=["item", "tag"]),
    )


def test_item_reasons_agree_with_a_hand_worked_case(small):
    first, second = suggest_items(sr.fit("popular", small), small, small.users.positions("me")[0], 5)
    assert list(small.items.labels[[first.item, second.item]]) == ["near", "other"]
    assert first.parts == {"popularity": 2}
    assert list(small.users.labels[first.friends]) == ["fan"]
    assert list(small.items.labels[first.near]) == ["own"]
    assert [small.tag_names[tag] for tag in first.tags] == ["warm"]
    assert (second.friends, second.tags, second.interval) == ([], [], None)


def test_friend_reasons_agree_with_a_hand_worked_case(small):
    first, *rest = suggest_friends(sr.fit("adamic-adar", small), small, small.users.positions("me")[0], 5)
    assert small.users.labels[first.user] == "stranger"
    assert first.score == pytest.approx(1 / np.log(2), abs=1e-3)
    assert list(small.users.labels[first.friends]) == ["fan"]
    assert list(small.items.labels[first.items]) == ["own"]
    assert {small.users.labels[each.user] for each in rest} <= {"hermit"}


@pytest.mark.parametrize("name", ["imf", "user-knn", "mrnmf", "bayes-social"])
def test_suggestions_are_the_models_own_and_their_parts_add_up(name):
    data = sr.load("classroom")
    model = sr.fit(name, data)
    for user, label in enumerate(data.users.labels):
        items, people = suggest_items(model, data, user, 3), suggest_friends(model, data, user, 3)
        assert [data.items.labels[each.item] for each in items] == list(model.recommend(label, 3)["item"])
        assert [data.users.labels[each.user] for each in people] == list(
            model.recommend_friends(label, 3)["user"]
        )
        for each in [*items, *people]:
            assert sum(each.parts.values()) == pytest.approx(each.score, abs=1e-4)
        assert all((each.interval is not None) == (name == "bayes-social") for each in items)


def test_a_user_who_has_seen_everything_gets_nothing():
    frame = pd.DataFrame({"user": ["a", "a", "b"], "item": ["x", "y", "x"], "value": [1, 2, 3]})
    data = from_frames(frame, kind="counts")
    assert suggest_items(sr.fit("popular", data), data, 0, 5) == []
