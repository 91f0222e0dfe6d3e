"""Fuzzy c-means on the friend network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import diags_array, eye_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import row_sizes
from socialrec_core.models.clustering.overlapping import (
    FriendsOnlyModel,
    FriendsOnlyParams,
    community_steps,
    starting_shares,
)
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import number, switch
from socialrec_core.solvers.fuzzy_means import fuzzy_means
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.spectral import embed_rows, unit_rows


@dataclass(frozen=True)
class FcmParams(FriendsOnlyParams):
    PUBLISHED: ClassVar = {"fuzzifier": "2, as a rival of MRNMF"}

    fuzzifier: float = number(
        1.15,
        "fuzzifier",
        "Near 1 each user has one community. Higher values spread them, and at last evenly.",
        1.1,
        3.1,
        symbol="m",
        paper=2.0,
        main=True,
        carried_by="embed",
    )
    embed: bool = switch(
        True,
        "embed the network first",
        "Cluster each user's spectral coordinates. Raw rows of friends are all about equally far apart.",
        paper=False,
    )


@cached
@serial_blas()
def _embedding(data: Dataset, size: int) -> np.ndarray:
    """Unit rows of the leading eigenvectors of the normalised friend network, for users with friends."""
    degrees = row_sizes(data.friends)
    friends, degrees = data.friends[degrees > 0][:, degrees > 0], degrees[degrees > 0]
    # Raised degrees keep stray pairs from taking the leading axes. The shift puts negative eigenvalues last.
    scale = diags_array(1 / np.sqrt(degrees + degrees.mean()))
    shifted = (scale @ friends @ scale + 0.5 * eye_array(len(degrees))).tocsr()
    return unit_rows(embed_rows([shifted], size, 20, np.random.default_rng(0)))


def steps(data: Dataset, params: FcmParams, rng: np.random.Generator) -> Iterator[Step]:
    start, seed = starting_shares(data, params, rng), int(rng.integers(2**31))
    linked = row_sizes(data.friends) > 0
    points = _embedding(data, start.shape[1]) if params.embed else data.friends[linked]

    def model(point: Blocks) -> FriendsOnlyModel:
        shares = np.full_like(start, 1 / start.shape[1])
        shares[linked] = point["U"]
        return FriendsOnlyModel(data, params, shares, seed)

    yield from community_steps(fuzzy_means(points, start[linked], params.fuzzifier), params, model)


METHOD = Method(
    name="fcm",
    title="Fuzzy c-means",
    task="top-n",
    summary="Treats each user as a point placed by their friendships, and gives them a share in each "
    "community by how near its centre is.",
    objective=r"\min_{U,\,z}\ \sum_i\sum_{k=1}^{c}U_{ik}^{\,m}\,\|x_i-z_k\|^2,\qquad\sum_k U_{ik}=1",
    source="Bezdek, 1981",
    provenance="reconstructed",
    params=FcmParams,
    steps=steps,
    needs=("links",),
    suggests_friends=True,
    finds_communities=True,
)
