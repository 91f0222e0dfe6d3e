"""Nothing crosses a split. The data here is pure noise, which only a leak can predict."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.compute.cache import clear_cache
from socialrec_core.data.build import from_frames
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows
from socialrec_core.data.splits import SPLITS, Holdout, split, splitter
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.evaluation.search import Search
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.models.method import Method, Step, method, methods
from socialrec_core.models.params import Params, number
from socialrec_core.models.scoring import Model

USERS, ITEMS, EACH = 200, 300, 20
K = 10
CHANCE = K / (ITEMS - 0.8 * EACH)
FRIEND_CHANCE = K / USERS


def noise(given=False):
    """Random users rate random items 1 or 5 at random times, and tag each with their own name."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "user": np.repeat(np.arange(USERS), EACH),
            "item": np.concatenate([rng.choice(ITEMS, EACH, replace=False) for _ in range(USERS)]),
            "value": rng.choice([1, 5], USERS * EACH),
            "time": rng.permutation(USERS * EACH),
        }
    )
    tags = rows[["user", "item"]].assign(tag="by " + rows.user.astype(str))
    links = pd.DataFrame(rng.integers(USERS, size=(6 * USERS, 2)))
    links = pd.concat([links, links.set_axis([1, 0], axis=1)])
    places = pd.DataFrame(
        {"item": range(ITEMS), "latitude": rng.random(ITEMS), "longitude": rng.random(ITEMS)}
    )
    test = rng.random(len(rows)) < 0.2 * given
    parts = {"test": rows[test]} if given else None
    return from_frames(rows[~test], kind="ratings", links=links, tags=tags, places=places, given=parts)


NOISE, GIVEN_NOISE = noise(), noise(given=True)


def noise_for(kind):
    return GIVEN_NOISE if kind == "given" else NOISE


def surprises(name, kind="random", **values):
    """The scores of `evaluate` that chance cannot explain.

    Too few hits are a leak too: an item that got into training is left out of the user's list.
    """
    chosen = method(name)
    protocols = (
        ["top-n", "order"] + ["error"] * (chosen.task == "ratings") + ["friends"] * chosen.suggests_friends
    )
    if "iterations" in (specs := chosen.params.specs()):
        values["iterations"] = min(specs["iterations"].default, 10)
    scores = sr.evaluate(name, noise_for(kind), 1, split=kind, protocols=protocols, ks=[1, K], **values).loc[
        0
    ]
    plausible = {
        f"recall@{K}": (0.1 * CHANCE, 2.5 * CHANCE),
        f"friend_recall@{K}": (0.1 * FRIEND_CHANCE, 2.5 * FRIEND_CHANCE),
        # Among the users who have a liked item held out, a random order puts one first 55% of the time.
        "ndcg@1": (0, 0.72 if kind != "last" else 1),
        "rmse": (1.97, np.inf),
    }
    return {
        metric: scores[metric]
        for metric, (low, high) in plausible.items()
        if metric in scores and (scores[metric] < low or scores[metric] > high)
    }


@pytest.mark.parametrize("name", methods())
def test_no_model_predicts_noise(name):
    assert surprises(name) == {}


@pytest.mark.parametrize("kind", ["time", "last", "given"])
@pytest.mark.parametrize("name", ["social-ease", "stlistrank-mf", "imf"])
def test_no_other_split_lets_noise_through(name, kind):
    assert surprises(name, kind) == {}


@pytest.fixture
def leak(monkeypatch):
    """Puts a part of the whole dataset back into every training part."""

    def leak(*parts):
        keeping = Dataset.keeping
        monkeypatch.setattr(
            Dataset,
            "keeping",
            lambda data, cells: replace(
                keeping(data, cells), **{part: getattr(data, part) for part in parts}
            ),
        )

    clear_cache()
    yield leak
    clear_cache()


def test_the_noise_shows_leaked_tags(leak):
    leak("tags")
    assert surprises("social-ease")[f"recall@{K}"] > 5 * CHANCE


def test_the_noise_shows_leaked_ratings(leak):
    leak("matrix", "times")
    assert surprises("mf").keys() >= {f"recall@{K}", "rmse"}


def test_the_noise_shows_leaked_friendships(leak, monkeypatch):
    monkeypatch.setattr(
        Holdout, "friendships", lambda self, count: (np.ones(count, bool), np.arange(count) % 5 == 0)
    )
    assert f"friend_recall@{K}" in surprises("adamic-adar")


def cells(matrix):
    return set(zip(entry_rows(matrix).tolist(), matrix.indices.tolist(), strict=True))


@dataclass(frozen=True)
class SpyParams(Params):
    weight: float = number(0.5, "weight", "Does nothing.", low=0, high=1)


@dataclass(eq=False)
class Spy:
    """A model that notes each cell that it is trained on, given a tag of, or scored on."""

    read: set = field(default_factory=set)
    links: set = field(default_factory=set)

    @property
    def method(self):
        return Method(
            "spy", "Spy", "ratings", "", "", "", "ours", SpyParams, self.steps, suggests_friends=True
        )

    def steps(self, data, params, rng):
        read = self.read
        read.update(
            *map(cells, [data.matrix, *data.given.values()]), map(tuple, data.taggings[:, :2].tolist())
        )
        assert data.tags.sum() == len(data.taggings) and len(data.times) == data.matrix.nnz
        self.links |= cells(data.links)

        class Noting(Model):
            def parts(self, users, items):
                read.update(zip(users.tolist(), items.tolist(), strict=True))
                return {"score": np.full(len(users), params.weight)}

            def item_rows(self, users):
                return np.zeros((len(users), ITEMS))

        yield Step(0, {}, Noting(data), converged=True)


@pytest.mark.parametrize("kind", SPLITS)
def test_tuning_never_reads_a_cell_of_the_test_part(kind):
    data, spy = noise_for(kind), Spy()
    holdout = splitter(data, kind, seed=3, hide_links=True)
    recipe = Recipe.of(data, spy.method, holdout=holdout)
    finish(data, recipe.on(holdout.validation()))
    for over in ("folds", "seeds"):
        runs = completed(data, Sweep.of(data, recipe, {"weight": [0, 1]}, repeats=10, over=over).jobs)
        assert not any(run.problem for run in runs.values())
    search = Search(data, recipe, ["weight"])
    next(share for share in search.run(600) if len(search.trials) >= 2)

    test = split(data, search.best.holdout.test())
    assert test is split(data, holdout)
    assert spy.read == cells(test.train.matrix)
    assert not spy.read & cells(test.held)
    assert spy.links and not spy.links & cells(test.held_friends)


@pytest.mark.parametrize("kind", SPLITS)
def test_a_given_test_part_is_never_trained_on(kind):
    spy = Spy()
    sr.evaluate(spy.method, GIVEN_NOISE, split=kind, protocols=["top-n"])
    assert spy.read and not spy.read & cells(GIVEN_NOISE.given["test"])
