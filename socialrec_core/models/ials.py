"""iALS: matrix factorisation of who likes what, in which every other cell counts as a weak no."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.blas import serially
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, transpose, with_values
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, changed, integer, number, switch
from socialrec_core.models.parts.factorisation import FactorParams
from socialrec_core.models.parts.factors import list_model
from socialrec_core.models.parts.likes import likes_of
from socialrec_core.models.storable import storable
from socialrec_core.solvers.confidence import improve_rows
from socialrec_core.solvers.objective import Iterate, until_converged
from socialrec_core.solvers.products import inner, pair_dots

_START_SPREAD = 0.01


@dataclass(frozen=True)
class IalsParams(Params):
    factors: int = changed(FactorParams, "factors", default=64, high=256, log=True)
    confidence: float = number(
        12,
        "confidence",
        "How much more a liked item counts than an empty cell.",
        0.1,
        1000,
        symbol="α",
        log=True,
        main=True,
    )
    ridge: float = number(
        0.65,
        "ridge",
        "Shrinks the factors toward zero: too little memorises chance, too much leaves only popularity.",
        0.001,
        1000,
        paper=60,
        symbol="λ",
        log=True,
        main=True,
    )
    scaled_ridge: bool = switch(
        True,
        "ridge scaled to the data",
        "Count the ridge in multiples of the level at which factors fitted to random likes would vanish.",
        paper=False,
    )
    iterations: int = integer(
        30, "iteration limit", "Training stops here if it has not converged.", 1, 300, log=True
    )


@storable
@dataclass(frozen=True, eq=False)
class Confidence:
    """How much each like counts. It also folds in a newcomer, by the solve that a sweep approximates."""

    weight: float
    ridge: float
    usual_grade: float | None
    """The mean of log(1 + count), by which counts are graded. Liked ratings all count the same."""
    reads = ("history",)

    def of(self, liked: csr_array) -> csr_array:
        grades = np.log1p(liked.data) / self.usual_grade if self.usual_grade else np.ones(liked.nnz)
        return with_values(liked, self.weight * grades)

    def row(self, users: np.ndarray, items: np.ndarray, person: Newcomer) -> np.ndarray:
        factors, extra = items[:, :-1], self.of(person.liked).data
        own = factors[person.liked.indices]
        system = factors.T @ factors + (own.T * extra) @ own + self.ridge * np.eye(own.shape[1])
        return np.append(np.linalg.solve(system, (1 + extra) @ own), 0)


def loss_terms(confidence: csr_array, users: np.ndarray, items: np.ndarray, ridge: float) -> dict[str, float]:
    """The sum over all cells follows from two small Gram matrices, so only the liked cells are visited."""
    scores = pair_dots(users, items, entry_rows(confidence), confidence.indices)
    everywhere = inner(users.T @ users, items.T @ items)
    return {
        "liked cells": inner(1 + confidence.data, (1 - scores) ** 2),
        "other cells": everywhere - inner(scores, scores),
        "ridge": ridge * (inner(users, users) + inner(items, items)),
    }


def _sweeps(confidence: csr_array, ridge: float, factors: int, rng: np.random.Generator) -> Iterator[Iterate]:
    by_item = transpose(confidence)
    users, items = (
        _START_SPREAD * rng.standard_normal((len(sizes), factors), np.float32) * (sizes > 0)[:, None]
        for sizes in (row_sizes(confidence), row_sizes(by_item))
    )
    while True:
        yield Iterate({"users": users, "items": items}, loss_terms(confidence, users, items, ridge))
        items = improve_rows(by_item, items, users, ridge)
        users = improve_rows(confidence, users, items, ridge)


def _noise_edge(liked: csr_array, confidence: float) -> float:
    """About the largest singular value of as many likes at random, times the weight of a like."""
    means = (sizes[sizes > 0].mean() for sizes in (row_sizes(liked), column_sizes(liked)))
    return (1 + confidence) * float(sum(map(np.sqrt, means)))


def steps(data: Dataset, params: IalsParams, rng: np.random.Generator) -> Iterator[Step]:
    liked = likes_of(data).matrix
    ridge = params.ridge * (_noise_edge(liked, params.confidence) if params.scaled_ridge else 1)
    usual_grade = float(np.log1p(liked.data).mean()) if data.kind == "counts" else None
    confidence = Confidence(params.confidence, ridge, usual_grade)
    sweeps = serially(_sweeps(confidence.of(liked), ridge, params.factors, rng))
    for iteration, (point, terms), converged in until_converged(sweeps, params.iterations):
        yield Step(iteration, terms, list_model(data, point["users"], point["items"], confidence), converged)


METHOD = Method(
    name="ials",
    title="iALS",
    task="top-n",
    summary="Matrix factorisation of who likes what. Every item that a user has not liked counts as a weak "
    "no, and every liked one as a confident yes.",
    objective=r"\sum_{u,i}(1+\alpha\,c_{ui})\,(x_{ui}-U_u\cdot V_i)^2+\lambda(\|U\|^2+\|V\|^2)",
    source="Hu, Koren and Volinsky 2008",
    provenance="reconstructed",
    params=IalsParams,
    steps=steps,
)
