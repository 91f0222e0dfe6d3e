import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.compute.cache import clear_cache
from socialrec_core.data.sparse import entry_rows
from socialrec_core.data.splits import Holdout, split
from socialrec_core.data.world import DIALS, world
from socialrec_core.evaluation.protocols import score
from socialrec_core.models.imf.pull import level_of


def training_part(data):
    return split(data, Holdout(part="validation"))


def best(data, model, names, values):
    parts = training_part(data)
    models = [sr.fit(model, parts.train, **dict.fromkeys(names, value)) for value in values]
    return values[np.argmin([score(each, parts, ["error"])["rmse"] for each in models])]


small_dials = {name: st.sampled_from(dial.stops()) for name, dial in DIALS.items() if name != "seed"}


@given(st.fixed_dictionaries(small_dials | {"users": st.integers(30, 200), "seed": st.integers(0, 99)}))
def test_any_dials_give_a_world_that_its_source_makes_again(dials):
    data = world(**dials)
    clear_cache()
    assert sr.load(*data.origin.source).fingerprint == data.fingerprint
    assert data.synthetic and data.has("links") and data.has("tags")
    assert data.has("ratings") != data.has("places")
    assert len(data.users) == dials["users"] and len(set(data.planted["users"])) == dials["communities"]
    assert len(data.planted["items"]) == len(data.items)


def test_friends_and_likes_follow_the_planted_communities():
    data = world()
    users, items = data.planted["users"], data.planted["items"]
    own = users[entry_rows(data.matrix)] == items[data.matrix.indices]
    assert np.mean(users[entry_rows(data.links)] == users[data.links.indices]) > 0.9
    assert data.matrix.data[own].mean() > data.matrix.data[~own].mean() + 1


def test_the_dials_for_sparsity_and_noise_do_what_they_say():
    assert world(activity=10).matrix.nnz < 0.4 * world(activity=30).matrix.nnz
    calm, noisy = (sr.evaluate("mf", world(noise=noise), folds=1).rmse[0] for noise in (0, 1))
    assert noisy > calm + 0.3


def test_the_best_omega_follows_where_taste_comes_from():
    found = [best(world(circle=circle), "imf", ["omega"], [0, 0.3, 0.7, 1]) for circle in (0, 1)]
    assert found[0] >= 0.7 and found[1] <= 0.3


def test_the_best_pull_follows_how_alike_friends_are():
    worlds = [world(likeness=likeness) for likeness in (0, 0.5, 1)]
    social = [best(data, "socialmf", ["social"], [0, 1, 3, 10]) for data in worlds]
    assert social[0] < social[1] < social[2]
    # IMF's λ counts in multiples of a level that itself follows the data.
    pulls = [
        level_of(training_part(data).train).pull * best(data, "imf", ["pull"], [0.3, 1, 3]) for data in worlds
    ]
    assert pulls[0] < pulls[1] < pulls[2]


@pytest.mark.parametrize("planted", [3, 10])
def test_the_best_number_of_communities_is_the_planted_one(planted):
    counts = ["user_communities", "item_communities"]
    assert best(world(communities=planted), "imf", counts, [2, 3, 6, 10, 25]) == planted


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("world:nois=1", "Did you mean noise"),
        ("world:users=1e9", "from 30 to 20000"),
        ("world:noise", "a number"),
    ],
)
def test_a_bad_dial_is_named(source, message):
    with pytest.raises(sr.ParameterError, match=message):
        sr.load(source)
