import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.filters import filtered


def test_dropping_a_user_can_drop_a_place_and_then_another_user():
    visits = pd.DataFrame(
        [("a", "x", 3), ("b", "y", 2), ("b", "x", 1), ("c", "y", 1)], columns=["user", "place", "visits"]
    )
    data = filtered(from_frames(visits, kind="counts"), min_per_item=3, min_per_user=2)
    assert data.interactions.to_numpy().tolist() == [["a", "x", 3]]


def test_minimum_friends_is_the_k_core():
    data = sr.load("city")
    core = nx.k_core(nx.from_scipy_sparse_array(data.friends), 4)
    assert filtered(data, min_friends=4).users.labels.tolist() == data.users.labels[sorted(core)].tolist()


@given(st.integers(1, 20), st.integers(0, 20), st.integers(0, 3))
def test_every_minimum_holds_and_the_origin_repeats_the_result(per_item, per_user, friends):
    data = filtered(filtered(sr.load("city"), per_item), 0, per_user, friends)
    assert data.matrix.sum(axis=0).min() >= per_item
    assert data.matrix.sum(axis=1).min() >= per_user
    assert data.friends.sum(axis=1).min() >= friends
    assert data.fingerprint == filtered(sr.load(data.origin.source), **data.origin.filters).fingerprint


def test_a_rating_of_zero_counts_and_is_kept():
    ratings = pd.DataFrame({"user": ["a", "a", "b"], "item": ["x", "y", "x"], "rating": [0, 2, 3]})
    assert filtered(from_frames(ratings, kind="ratings"), min_per_user=2).matrix.data.tolist() == [0, 2]


def test_filtering_everything_away_is_refused():
    with pytest.raises(sr.DataError, match="Lower one"):
        filtered(sr.load("classroom"), min_per_user=99)
