"""SoRec: the same user factors must explain both the ratings and the trust links."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.graphs.social import trust_weights
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import changed
from socialrec_core.models.parts.rating import social_weight
from socialrec_core.models.pmf import PMFParams, logistic_formula, logistic_steps
from socialrec_core.solvers.losses import Fit, Logistic, squared, weighted
from socialrec_core.solvers.objective import Objective
from socialrec_core.solvers.penalties import Ridge
from socialrec_core.solvers.shrinkage import START_SPREAD, shrinkage_of


@dataclass(frozen=True)
class SoRecParams(PMFParams):
    factors: int = changed(PMFParams, "factors", paper=10)
    ridge: float = changed(PMFParams, "ridge", paper=0.001)
    iterations: int = changed(PMFParams, "iterations", paper=None)
    social: float = social_weight(
        0.3, 10, "How much explaining the trust links counts beside the ratings.", "λc"
    )


def steps(data: Dataset, params: SoRecParams, rng: np.random.Generator) -> Iterator[Step]:
    trust = trust_weights(data)
    loss = weighted(params.social, Logistic().before(squared(trust.data)))
    level = shrinkage_of(data).users.mean() if params.scaled_ridge else 1
    terms: Objective = {
        "trust error": Fit(trust, loss, False, params.biases, ("users", "trustees")),
        "trustee ridge": Ridge({"trustees": np.array(params.ridge * level)}),
    }
    trustees = START_SPREAD * rng.standard_normal((len(data.users), params.factors + 1))
    return logistic_steps(data, params, rng, terms, {"trustees": trustees})


METHOD = Method(
    name="sorec",
    title="SoRec",
    task="ratings",
    summary="Factorises the ratings and the trust network together, with one set of user factors for both.",
    objective=lambda params: (
        logistic_formula(params)
        + r" + \tfrac{\lambda_c}2\sum_{u\to v}\big(t_{uv} - g(U_u\cdot Z_v)\big)^2 + \tfrac\lambda2\|Z\|^2"
    ),
    source="Ma, Yang, Lyu and King 2008",
    provenance="reconstructed",
    params=SoRecParams,
    steps=steps,
    needs=("links",),
)
