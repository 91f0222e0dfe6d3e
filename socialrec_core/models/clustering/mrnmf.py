"""MRNMF: check-ins, friends and place similarity in one non-negative factorisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    column_sizes,
    normalise_rows,
    with_values,
)
from socialrec_core.graphs.places import place_similarity
from socialrec_core.models.clustering.coclustering import CoClusterParams, cocluster, first_steps, formula
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import changed, number, switch
from socialrec_core.models.parts.likes import hated_items
from socialrec_core.solvers.nonnegative import Symmetric, Target
from socialrec_core.solvers.paths import Paths

Similarity = tuple[int, float, float]
"""The settings of `place_similarity`."""

# Added to each place's visitors, so that a place that nobody has visited can still be reached.
_EXTRA_VISITORS = 0.2


@dataclass(frozen=True)
class MrnmfParams(CoClusterParams):
    PUBLISHED: ClassVar = {
        "communities": "18 on Foursquare and 30 on Gowalla",
        "clusters": "35 on Foursquare and 30 on Gowalla",
        "alpha": "0.5",
        "beta": "0.1",
    }

    solver: str = changed(CoClusterParams, "solver", paper="gradient")
    learning_rate: float = changed(CoClusterParams, "learning_rate", main=True)
    beta: float = number(
        2,
        "place weight",
        "How much the clusters must hold places that are close and alike.",
        0,
        50,
        symbol="β",
        log=True,
        paper=0.1,
        main=True,
        carried_by="poisson",
        needs=("places", "tags"),
        measure="compactness",
    )
    distance_scale: float = number(
        1,
        "distance scale (km)",
        "Two places this far apart are half as similar as two at one spot.",
        0.01,
        100,
        log=True,
        needs="places",
    )
    tag_floor: float = number(
        0.2,
        "least tag similarity",
        "What neighbouring places with no tag in common still count for.",
        0,
        1,
        paper=0.0,
        needs="places",
        carried_by="nearby_places",
    )
    nearby_places: bool = switch(
        True,
        "places like one's own",
        "Also score each place by its similarity to the user's own, which a few clusters cannot resolve.",
        paper=False,
    )


@cached
def _places(data: Dataset, similarity: Similarity, poisson: bool, by_degree: bool) -> Target:
    return Target.of(place_similarity(data, *similarity), poisson, by_degree)


@cached
def _nearby(data: Dataset, similarity: Similarity) -> Paths:
    """One step from a visited place to a similar one, the more popular the likelier."""
    similar = place_similarity(data, *similarity)
    popularity = (column_sizes(data.liked) + _EXTRA_VISITORS) * ~hated_items(data)
    onward = with_values(similar, similar.data * popularity[similar.indices])
    return Paths(first_steps(data.liked), normalise_rows(onward))


def steps(data: Dataset, params: MrnmfParams, rng: np.random.Generator) -> Iterator[Step]:
    similarity = params.neighbours, params.distance_scale, params.tag_floor
    places = Symmetric(_places(data, similarity, params.poisson, params.degree_correction), "L", params.beta)
    nearby = _nearby(data, similarity) if params.nearby_places and places.target.matrix.nnz else None
    yield from cocluster(data, params, rng, places, nearby)


METHOD = Method(
    name="mrnmf",
    title="MRNMF",
    task="top-n",
    summary="Shares users out among communities and places among clusters at once, from check-ins, "
    "friendships and how close and alike places are. It recommends both places and friends.",
    objective=partial(formula, places=True),
    source="Gong, Jin, Pei and Mei",
    provenance="reconstructed",
    params=MrnmfParams,
    steps=steps,
    suggests_friends=True,
    finds_communities=True,
)
