"""PMF: matrix factorisation through a logistic link."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import changed
from socialrec_core.models.parts.factorisation import (
    FactorParams,
    descend,
    factor_steps,
    positive_start_switch,
    ridge_of,
    start_without_biases,
)
from socialrec_core.models.parts.rating import Ratings, ratings_of, usual_start
from socialrec_core.solvers.losses import Fit, Logistic, squared
from socialrec_core.solvers.objective import Blocks, Objective

RIVAL_OF_STLISTRANK = {"factors": "5, for STListRank-MF and all its rivals"}
"""The one value that the STListRank-MF paper gives for the methods that it is compared with."""


@dataclass(frozen=True)
class PMFParams(FactorParams):
    PUBLISHED = RIVAL_OF_STLISTRANK

    factors: int = changed(FactorParams, "factors", paper=5)
    ridge: float = changed(FactorParams, "ridge", paper=7, symbol="λ")
    learning_rate: float = changed(FactorParams, "learning_rate", default=0.01, symbol="η")
    iterations: int = changed(FactorParams, "iterations", paper=300)
    positive_start: bool = positive_start_switch()


def _link(data: Dataset, ratings: Ratings, params: PMFParams) -> Logistic:
    """g stretched over the rating scale.

    With biases it is centred on the mean, with a slope of one there and four times the span. Held to the
    scale itself, it flattens on the side where most ratings lie and loses to the biases alone.
    """
    low, high = ((end - ratings.mean) / ratings.unit for end in data.scale)
    if not params.biases:
        return Logistic(low, high - low)
    span = 4 * max(high - low, 1)
    return Logistic(-span / 2, span, steepness=4 / span)


def logistic_steps(
    data: Dataset, params: PMFParams, rng: np.random.Generator, more_terms: Objective, more_blocks: Blocks
) -> Iterator[Step]:
    """PMF, with whatever another model adds to its objective and unknowns."""
    ratings = ratings_of(data, params)
    link = _link(data, ratings, params)
    error = Fit(ratings.cells, link.before(squared(ratings.cells.data)), params.biases, params.biases)
    objective: Objective = {"rating error": error, "ridge": ridge_of(data, params), **more_terms}
    if params.biases:
        start = usual_start(data, params, rng)
    else:
        start = start_without_biases(data, params.factors, rng, params.positive_start)
    iterates = descend(params, objective, start | more_blocks)
    fold_in = ratings.fold_in(data, params, objective, link)
    return factor_steps(
        iterates, params, lambda point: ratings.model(data, point, link=link, fold_in=fold_in)
    )


def logistic_formula(params: PMFParams) -> str:
    score = "b_u + b_i + " * params.biases + r"U_u\cdot V_i"
    return rf"\tfrac12\sum_{{u,i}}\big(r_{{ui}} - g({score})\big)^2 + \tfrac\lambda2(\|U\|^2+\|V\|^2)"


METHOD = Method(
    name="pmf",
    title="PMF",
    task="ratings",
    summary="Matrix factorisation whose scores pass through an S-shaped curve that damps extremes.",
    objective=logistic_formula,
    source="Salakhutdinov and Mnih 2007",
    provenance="reconstructed",
    params=PMFParams,
    steps=lambda data, params, rng: logistic_steps(data, params, rng, {}, {}),
)
