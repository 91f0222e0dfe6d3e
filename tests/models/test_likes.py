"""List models aim at what was liked, and no model minds the unit of the link weights."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.models.method import method, methods

LIST_MODELS = [name for name, each in methods().items() if each.task == "top-n" or not each.reads_values]


@cache
def two_camps():
    """Each camp likes its own genre and dislikes the other, but tries both as often. All hate the flops."""
    rng, rows, links = np.random.default_rng(0), [], []
    for user in range(120):
        for genre in (0, 1):
            stars = 5 if genre == user % 2 else 2
            rows += [(user, f"g{genre}-{item}", stars) for item in rng.choice(30, 10, replace=False)]
        rows += [(user, f"flop-{item}", 1) for item in range(4) if rng.random() < 0.7]
        links += [(user, friend) for friend in rng.choice(np.arange(user % 2, 120, 2), 4) if friend != user]
    rows.append((0, "rare", 5))
    ratings = pd.DataFrame(rows, columns=["user", "item", "value"]).astype({"user": str})
    return from_frames(ratings, kind="ratings", links=pd.DataFrame(links).astype(str))


@pytest.mark.parametrize("name", LIST_MODELS)
def test_what_everyone_hated_comes_last_and_dislikes_stay_out(name):
    data = two_camps()
    model = sr.fit(name, data)
    lists = model.recommend_all(len(data.items))
    flop = lists["item"].str.startswith("flop")
    assert flop.groupby(lists["user"]).is_monotonic_increasing.all()
    assert lists.merge(data.interactions).empty
    assert not model.recommend("a stranger", 61)["item"].str.startswith("flop").any()
    if name not in ("popular", "adamic-adar"):
        top = model.recommend_all(5)
        assert (top["item"].str[:2] == "g" + (top["user"].astype(int) % 2).astype(str)).mean() > 0.9


def test_popularity_counts_likes_unless_any_rating_is_one():
    data = two_camps()
    fives = (data.interactions.query("item == 'g0-0'")["value"] == 5).sum()
    assert sr.fit("popular", data).predict("0", ["g0-0", "rare", "flop-0"]).tolist() == [fives, 1, 0]
    assert sr.fit("popular", data.with_liked("any")).recommend("new", 1)["item"][0].startswith("flop")


def test_a_list_model_needs_something_liked():
    with pytest.raises(sr.DataError, match="liked"):
        sr.fit("bpr", replace(two_camps(), lowest_liked=6))


def test_social_ease_learns_nothing_from_tags_that_give_its_validation_items_away():
    rng = np.random.default_rng(0)
    pairs = pd.DataFrame(
        [(f"u{user}", f"i{item}") for user in range(150) for item in rng.choice(300, 20, replace=False)],
        columns=["user", "item"],
    )
    data = from_frames(pairs.assign(value=1), kind="counts", tags=pairs.assign(tag=pairs["user"]))
    losses = [step.loss for step in sr.train("social-ease", data, factors=0)]
    # Each tag is its giver's name. A leak would cut the loss by several units once tags come in.
    assert losses[-1] > losses[0] - 0.2


@pytest.mark.parametrize("name", methods())
def test_the_unit_of_link_weights_changes_nothing(name):
    data = sr.load("classroom")
    weights = 1.0 + (entry_rows(data.links) + data.links.indices) % 3
    brief = {"iterations": 3} if "iterations" in method(name).params.specs() else {}
    lists = [
        sr.fit(name, replace(data, links=with_values(data.links, unit * weights)), **brief).recommend_all()
        for unit in (1, 1e-3, 1000, 2e7)
    ]
    for other in lists[1:]:
        pd.testing.assert_frame_equal(other, lists[0])


@pytest.mark.parametrize(
    "name", [name for name, each in methods().items() if "iterations" in each.params.specs()]
)
def test_a_run_that_its_limit_ends_has_not_converged(name):
    assert not any(step.converged for step in sr.train(name, sr.load("classroom"), iterations=2))
