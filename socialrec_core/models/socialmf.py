"""SocialMF: PMF in which each user is pulled toward the mean of the people they trust."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import normalise_rows
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import changed, switch
from socialrec_core.models.parts.rating import factorise, rating_formula, social_weight, usual_start
from socialrec_core.models.pmf import RIVAL_OF_STLISTRANK, PMFParams, logistic_formula, logistic_steps
from socialrec_core.solvers.penalties import toward_mean


@dataclass(frozen=True)
class SocialMFParams(PMFParams):
    """With `social` at zero this is exactly PMF, so the two differ by trust alone."""

    PUBLISHED = RIVAL_OF_STLISTRANK

    solver: str = changed(PMFParams, "solver", options=("lbfgs", "descent", "als"))
    social: float = social_weight(
        0.5, 10, "How strongly a user is pulled toward the mean of those they trust.", "λt"
    )
    logistic: bool = switch(
        True,
        "logistic link",
        "Pass scores through PMF's S-shaped curve. The als solver cannot, and always leaves it out.",
    )

    @property
    def linked(self) -> bool:
        return self.logistic and self.solver != "als"


def steps(data: Dataset, params: SocialMFParams, rng: np.random.Generator) -> Iterator[Step]:
    pulls = {"social": toward_mean("users", params.social, normalise_rows(data.links))}
    if params.linked:
        return logistic_steps(data, params, rng, pulls, {})
    return factorise(data, params, usual_start(data, params, rng), pulls)


def _objective(params: SocialMFParams) -> str:
    own = logistic_formula(params) if params.linked else rating_formula(params).replace("beta", "lambda")
    return own + r" + \tfrac{\lambda_t}2\|U - TU\|^2"


METHOD = Method(
    name="socialmf",
    title="SocialMF",
    task="ratings",
    summary="Matrix factorisation in which your taste is expected to be the average of your friends' tastes.",
    objective=_objective,
    source="Jamali and Ester 2010",
    provenance="reconstructed",
    params=SocialMFParams,
    steps=steps,
    needs=("links",),
)
