import re

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.explain.reasons import suggest_friends, suggest_items
from socialrec_core.explain.sentences import item_reason
from socialrec_core.models.method import methods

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


FRIEND_PARTS = ("friends", "friends' ratings")


def all_pairs(data, users=60):
    return np.indices((users, len(data.items)), np.int32).reshape(2, -1)


@pytest.mark.parametrize("preset", ["recommended", "paper"])
@pytest.mark.parametrize("name", methods())
def test_named_parts_agree_with_the_data(name, preset, fitted):
    data = sr.load("films")
    model, (users, items), table = fitted(name, "films", preset), all_pairs(data), data.interactions
    parts = pd.DataFrame(model.parts(users, items))
    np.testing.assert_allclose(parts.sum(axis=1), model.score(users, items), rtol=1e-4, atol=1e-4)
    means = {
        side: table.groupby(side[:-1])["value"].mean().reindex(data.ids(side).labels).to_numpy()
        for side in ("users", "items")
    }
    if "average" in parts:
        np.testing.assert_allclose(parts["average"], table["value"].mean(), atol=0.01)
    if "user's bias" in parts:
        generosity, bias = means["users"][users] - table["value"].mean(), parts["user's bias"]
        assert (bias[generosity > 0.4] > 0).mean() > 0.9
        assert (bias[generosity < -0.4] < 0).mean() > 0.9
    fans = data.liked.toarray() > 0
    if "item's bias" in parts and parts["item's bias"].max() > 0:
        truth = (
            means["items"]
            if methods()[name].reads_values and methods()[name].task != "top-n"
            else fans.sum(axis=0)
        )
        assert parts["item's bias"].corr(pd.Series(truth[items]), method="spearman") > 0.5
    if "popularity" in parts:
        famous = fans.sum(axis=0)[items] >= np.sort(fans.sum(axis=0))[-10]
        assert parts["popularity"][famous].min() >= 0
    for part in set(FRIEND_PARTS) & set(parts):
        known = fans if part == "friends" else data.matrix.toarray() > 0
        from_friends = (data.friends @ known)[users, items] > 0
        assert parts[part][from_friends].any() and not parts[part][~from_friends].any()


@pytest.mark.parametrize("name", methods())
def test_each_line_of_reason_is_short_and_true(name, fitted):
    data, model = sr.load("films"), fitted(name, "films")
    fans = data.liked.toarray() > 0
    for user in range(0, 100, 25):
        for found in suggest_items(model, data, user, 5):
            line, friends = item_reason(data, found), data.friends[[user]].indices
            assert 0 < len(line) < 70
            if count := re.fullmatch(r"Liked by (\d+) (people|friends)", line):
                assert (
                    int(count[1]) == fans[friends if count[2] == "friends" else slice(None), found.item].sum()
                )
            if re.search(r"a friend|\d friends", line):
                assert any(found.parts.get(part, 0) > 0 for part in FRIEND_PARTS)
            if line.startswith("Goes with"):
                assert fans[user, found.near[0]] and (fans[:, found.near[0]] & fans[:, found.item]).sum() >= 2


@pytest.mark.parametrize("name", methods())
def test_no_list_of_friends_is_all_zeros(name, small):
    model = sr.fit(name, small)
    for user in ("hermit", "someone new"):
        listed = model.recommend_friends(user)
        assert listed["score"].abs().max() > 1e-3
    assert all(each.score for each in suggest_friends(model, small, small.users.position("hermit"), 5))


def test_a_newcomers_reasons_use_their_own_items_and_friends(small):
    model = sr.fit("popular", small)
    first = suggest_items(model, small, model.known.newcomer({"own": 5, "far": 1}, ["fan"]), 1)[0]
    assert small.items.labels[first.item] == "near"
    assert (list(small.users.labels[first.friends]), list(small.items.labels[first.near])) == (
        ["fan"],
        ["own"],
    )


def test_bayes_social_finds_filmtrusts_generous_raters_generous(real):
    data = real("filmtrust")
    ratings = data.interactions.groupby("user")["value"].agg(["mean", "size"])
    users = data.users.positions(ratings.query("mean > 3.3 and size >= 10").index)
    parts = sr.fit("bayes-social", data, iterations=2).parts(users, np.zeros_like(users))
    assert len(users) > 100 and (parts["user's bias"] > 0).all()
    np.testing.assert_allclose(parts["average"], 3.0, atol=0.01)
