"""SocialMF: each user is pulled toward the mean of the people they trust."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import normalise_rows
from socialrec_core.models.method import Method, Step
from socialrec_core.models.parts.rating import (
    RatingParams,
    factorise,
    rating_formula,
    social_weight,
    usual_start,
)
from socialrec_core.solvers.penalties import toward_mean


@dataclass(frozen=True)
class SocialMFParams(RatingParams):
    social: float = social_weight(
        0.5, 10, "How strongly a user is pulled toward the mean of those they trust."
    )


def steps(data: Dataset, params: SocialMFParams, rng: np.random.Generator) -> Iterator[Step]:
    pull = toward_mean("users", params.social, normalise_rows(data.links))
    return factorise(data, params, usual_start(data, params, rng), {"social": pull})


METHOD = Method(
    name="socialmf",
    title="SocialMF",
    task="ratings",
    summary="Matrix factorisation in which your taste is expected to be the average of your friends' tastes.",
    objective=lambda params: rating_formula(params, r" + \tfrac\lambda2\|U - TU\|^2"),
    source="Jamali and Ester 2010",
    provenance="reconstructed",
    params=SocialMFParams,
    steps=steps,
    needs=("links",),
)
