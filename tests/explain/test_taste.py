import base64

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import socialrec_core as sr
from socialrec_core.explain.taste import MOST_ITEMS, MOST_USERS, has_factors, layout_of, places_of, project
from socialrec_core.graphs.networks import network
from socialrec_core.models.method import methods
from socialrec_core.plots import taste_map


@pytest.fixture(scope="module")
def world():
    return sr.world(users=300, communities=4)


def user_places(data, **values):
    layout = layout_of(data, True)
    return places_of(sr.fit("imf", data, **values), layout)[: len(layout.users)]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 8), st.floats(0.1, 10))
def test_what_changes_no_score_moves_no_point(seed, k, scale):
    rng = np.random.default_rng(seed)
    users, items, reference = rng.normal(size=(30, k)), rng.normal(size=(20, k)), rng.normal(size=(30, 2))
    rotation = np.linalg.qr(rng.normal(size=(k, k)))[0]
    moved = project(users @ rotation * scale, items @ rotation / scale, reference)
    assert moved == pytest.approx(project(users, items, reference), abs=1e-8)


def test_two_factors_are_shown_without_distortion():
    rng = np.random.default_rng(0)
    users, items = rng.normal(size=(12, 2)), rng.normal(size=(9, 2))
    places = project(users, items, rng.normal(size=(12, 2)))
    assert places[:12] @ places[12:].T == pytest.approx((users - users.mean(0)) @ (items - items.mean(0)).T)
    assert np.ptp(pdist(places[:12]) / pdist(users)) < 1e-9


@pytest.mark.parametrize("users", [np.zeros((5, 3)), np.arange(5.0)[:, None]])
def test_collapsed_factors_and_a_single_one_still_have_places(users):
    assert np.isfinite(project(users, users[:2], np.eye(5, 2))).all()


def test_another_seed_and_another_count_of_factors_give_the_same_picture(world):
    first, second = user_places(world), user_places(world, seed=1, factors=8)
    assert np.linalg.norm(first - second) < 0.25 * np.linalg.norm(first)


def test_the_pull_draws_friends_together_and_omega_gathers_communities(world):
    users = layout_of(world, True).users
    friends, community = np.array(taste_map.friendships(world, users)), network(world).community[users]
    together = pdist(community[:, None]) == 0

    def friends_apart(places):
        return (
            np.linalg.norm(places[friends[:, 0]] - places[friends[:, 1]], axis=1).mean()
            / pdist(places).mean()
        )

    def members_apart(places):
        return pdist(places)[together].mean() / pdist(places).mean()

    assert friends_apart(user_places(world, pull=5)) < 0.8 * friends_apart(user_places(world, pull=0))
    assert members_apart(user_places(world, pull=5, omega=1)) < 0.9 * members_apart(
        user_places(world, pull=5, omega=0)
    )


@pytest.mark.parametrize(
    "name", [name for name, each in methods().items() if "factors" in each.params.specs()]
)
def test_every_factor_model_has_a_map(name):
    data = sr.load("classroom")
    model = next(sr.train(name, data)).model if name != "social-ease" else sr.fit(name, data)
    assert has_factors(model)
    assert places_of(model, layout_of(data, True)).shape == (24, 2)


def test_a_large_dataset_is_sampled_and_says_so():
    cast = taste_map.cast_of(sr.load("films"), True)
    assert (cast["users"], len(cast["names"])) == (MOST_USERS, MOST_USERS + MOST_ITEMS)
    assert "800 most active of 1,500 users" in cast["sampled"]
    assert not taste_map.cast_of(sr.load("classroom"), True)["sampled"]


def test_a_models_communities_wear_the_colours_of_the_networks_page():
    shown, own = np.array([0, 0, 0, 1, 1, 2, 2, -1]), np.array([2, 2, 1, 1, 1, 0, 0, -1])
    assert taste_map.colours_like(own, shown).tolist() == [0, 0, 1, 1, 1, 2, 2, -1]
    assert taste_map.colours_like(np.full(8, -1), shown).tolist() == [-1] * 8


def test_a_frame_keeps_its_places():
    places = np.random.default_rng(0).normal(size=(50, 2))
    frame = taste_map.frame(places)
    read = np.frombuffer(base64.b64decode(frame["xy"]), "<i2").reshape(-1, 2) * frame["scale"]
    assert read == pytest.approx(places, abs=1e-4)
