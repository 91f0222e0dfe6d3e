"""Symmetric NMF of the friend network."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.clustering.nonnegative import (
    NonNegativeParams,
    error_formula,
    minimise,
    prior_formula,
)
from socialrec_core.models.clustering.overlapping import (
    FriendsOnlyModel,
    FriendsOnlyParams,
    community_steps,
    starting_shares,
)
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import changed
from socialrec_core.solvers.nonnegative import Symmetric, Target


@dataclass(frozen=True)
class NmfParams(NonNegativeParams, FriendsOnlyParams):
    ridge: float = changed(NonNegativeParams, "ridge", default=0.5, paper=0.1, carried_by="gamma_prior")


def formula(params: NmfParams) -> str:
    return r"\min_{U\ge 0}\ " + error_formula(params, "G", r"UU^\top") + "+" + prior_formula(params, "U")


def steps(data: Dataset, params: NmfParams, rng: np.random.Generator) -> Iterator[Step]:
    friends = Target.of(data.friends, params.poisson, params.degree_correction)
    shares, seed = starting_shares(data, params, rng), int(rng.integers(2**31))
    start = {"U": shares * np.sqrt(friends.level * shares.shape[1])}
    iterates = minimise(params, {"friends": Symmetric(friends, "U", 1)}, start, {"U": 1})
    yield from community_steps(iterates, params, lambda at: FriendsOnlyModel(data, params, at["U"], seed))


METHOD = Method(
    name="nmf",
    title="Symmetric NMF",
    task="top-n",
    summary="Finds overlapping communities from friendships alone: two users should be friends "
    "as far as they belong to the same communities.",
    objective=formula,
    source="Lee and Seung, 1999, in symmetric form",
    provenance="reconstructed",
    params=NmfParams,
    steps=steps,
    needs=("links",),
    suggests_friends=True,
    finds_communities=True,
)
