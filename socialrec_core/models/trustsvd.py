"""TrustSVD: a user's factors are completed by which items they rated and whom they trust."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, row_sizes, unit_rows
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import changed
from socialrec_core.models.parts.factorisation import FactorParams, descend, factor_steps, ridge_of
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.rating import rating_formula, ratings_of, social_weight, usual_start
from socialrec_core.solvers.losses import Fit, squared, weighted
from socialrec_core.solvers.objective import Blocks, Objective
from socialrec_core.solvers.penalties import Ridge

# With the scaled ridge: how much harder than a user's own factors the borrowed ones are shrunk.
_BORROWED_RIDGE = 80


@dataclass(frozen=True)
class TrustSVDParams(FactorParams):
    factors: int = changed(FactorParams, "factors", default=10)
    ridge: float = changed(FactorParams, "ridge", default=1.1, paper=1.2, symbol="λ")
    biases: bool = changed(FactorParams, "biases", paper=True)
    solver: str = changed(FactorParams, "solver", paper="lbfgs")
    social: float = social_weight(
        0.01, 0.9, "How much explaining the trust links counts beside the ratings.", "λt"
    )


def _ridge(data: Dataset, params: TrustSVDParams) -> Ridge:
    if params.scaled_ridge:
        own = ridge_of(data, params).weights
        borrowed = np.array(_BORROWED_RIDGE * own["users"][:, 0].mean())
        return Ridge(own | {"rated": borrowed, "trusted": borrowed})
    # The published n^-½ weights, counted once for each rating that a vector enters, as in its SGD.
    ratings = row_sizes(data.matrix)

    def borrowed_through(cells: csr_array) -> np.ndarray:
        return params.ridge * (pattern(cells).T @ ratings) / np.sqrt(np.maximum(column_sizes(cells), 1))

    weights = {
        "users": params.ridge * np.sqrt(ratings) + params.social * np.sqrt(row_sizes(data.links)),
        "items": params.ridge * np.sqrt(column_sizes(data.matrix)),
        "rated": borrowed_through(data.matrix),
        "trusted": borrowed_through(data.links),
    }
    return Ridge({name: np.maximum(each, params.ridge)[:, None] for name, each in weights.items()})


def steps(data: Dataset, params: TrustSVDParams, rng: np.random.Generator) -> Iterator[Step]:
    ratings = ratings_of(data, params)
    features = {"rated": unit_rows(pattern(data.matrix)), "trusted": unit_rows(data.links)}
    error = Fit(ratings.cells, squared(ratings.cells.data), params.biases, params.biases, features=features)
    trust = Fit(
        data.links, weighted(params.social, squared(data.links.data)), False, False, ("users", "trusted")
    )
    objective: Objective = {"rating error": error, "trust error": trust, "ridge": _ridge(data, params)}
    start = usual_start(data, params, rng)
    start |= {name: np.zeros((each.shape[1], params.factors + 1)) for name, each in features.items()}
    fold_in = ratings.fold_in(data, params, objective)

    def model(point: Blocks) -> FactorModel:
        borrowing = replace(fold_in, borrowed={"history": point["rated"], "friends": point["trusted"]})
        return ratings.model(data, point | {"users": error.left(point)}, fold_in=borrowing)

    return factor_steps(descend(params, objective, start), params, model)


METHOD = Method(
    name="trustsvd",
    title="TrustSVD",
    task="ratings",
    summary="Matrix factorisation that also learns from what you chose to rate and whom you trust.",
    objective=lambda params: rating_formula(
        params,
        r" + \tfrac{\lambda_t}2\sum_{u\to v}(t_{uv} - U_u\cdot W_v)^2",
        r"\big(U_u + \tfrac{\sum_{j\in I_u} Y_j}{\sqrt{|I_u|}}"
        r" + \tfrac{\sum_{v\in T_u} W_v}{\sqrt{|T_u|}}\big)\cdot V_i",
    ).replace(r"\beta", r"\lambda"),
    source="Guo, Zhang and Yorke-Smith 2015",
    provenance="reconstructed",
    params=TrustSVDParams,
    steps=steps,
    needs=("links",),
)
