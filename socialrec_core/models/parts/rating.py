"""What the rating models share: squared error in the data's own unit, by ALS or by a gradient method."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes, with_values
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Step
from socialrec_core.models.params import changed, number, switch
from socialrec_core.models.parts.factorisation import FactorParams, descend, factor_steps, ridge_of
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.fold_in import LossFoldIn
from socialrec_core.models.storable import storable
from socialrec_core.solvers.als import Targets, als
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.losses import Fit, Logistic, Loss, squared
from socialrec_core.solvers.objective import Blocks, Iterate, Objective, measure
from socialrec_core.solvers.penalties import Pull, Ridge
from socialrec_core.solvers.shrinkage import random_start

IMF_PAPER_VALUES = {
    "factors": "15",
    "ridge": "0.02, which is 0.01 here because the paper's eq. 3 has no ½ on the error",
    "learning_rate": "0.002",
}
"""What the IMF paper gives for IMF and for all its rivals."""


@dataclass(frozen=True)
class RatingParams(FactorParams):
    PUBLISHED = IMF_PAPER_VALUES

    solver: str = changed(FactorParams, "solver", default="als", options=("als", "lbfgs", "descent"))
    ridge_by_count: bool = switch(
        False,
        "ridge times each row's count",
        "Multiply a user's or an item's ridge by its number of ratings, as many ALS libraries do.",
        only_if=("scaled_ridge", False),
    )
    average_unrated: bool = switch(
        True,
        "average what has no rating",
        "Give a user or an item with no rating the average vector. ALS leaves it at zero, which predicts 0.",
        only_if=("biases", False),
    )

    def ridge_shape(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        if self.ridge_by_count and not self.scaled_ridge:
            return np.maximum(row_sizes(data.matrix), 1), np.maximum(column_sizes(data.matrix), 1)
        return super().ridge_shape(data)


def social_weight(
    default: float, paper: float, help: str, symbol: str = "λ", title: str = "social weight"
) -> Any:
    """The declaration of a weight on a penalty that the links define."""
    return number(
        default,
        title,
        help,
        0,
        1000,
        paper=paper,
        symbol=symbol,
        log=True,
        main=True,
        needs="links",
        carried_by="scaled_ridge",
    )


def rating_formula(params: FactorParams, penalty: str = "", prediction: str = "") -> str:
    prediction = prediction or r"U_u\cdot V_i"
    prediction = rf"\mu - b_u - b_i - {prediction}" if params.biases else prediction
    return rf"\tfrac12\sum_{{u,i}}(r_{{ui}} - {prediction})^2 + \tfrac\beta2(\|U\|^2+\|V\|^2){penalty}"


@storable
@dataclass(frozen=True)
class RatingLoss:
    """The squared error of ``mean + unit · link(score)``, counted in that unit."""

    mean: float
    unit: float
    link: Logistic | None = None

    def for_person(self, person: Newcomer) -> tuple[np.ndarray, Loss]:
        loss = squared((person.grades.data - self.mean) / self.unit)
        return person.grades.indices, self.link.before(loss) if self.link else loss


@dataclass(frozen=True, eq=False)
class Ratings:
    """Training ratings as ``mean + unit · cells``."""

    cells: csr_array
    targets: Targets
    mean: float
    unit: float

    def fold_in(
        self, data: Dataset, params: FactorParams, objective: Objective, link: Logistic | None = None
    ) -> LossFoldIn:
        return LossFoldIn.of(data, objective, RatingLoss(self.mean, self.unit, link), params.biases)

    def model(self, data: Dataset, point: Blocks, **more: Any) -> FactorModel:
        factors = point["users"], point["items"]
        return FactorModel(data, *factors, mean=self.mean, unit=self.unit, predicts_ratings=True, **more)


@cached
def _ratings(data: Dataset, centred: bool, scaled: bool) -> Ratings:
    mean, unit = biases_of(data).mean if centred else 0, biases_of(data).unit if scaled else 1
    cells = with_values(data.grades, (data.grades.data - mean) / unit)
    return Ratings(cells, Targets.of(cells), mean, unit)


def ratings_of(data: Dataset, params: FactorParams) -> Ratings:
    return _ratings(data, params.biases, params.scaled_ridge)


def usual_start(data: Dataset, params: FactorParams, rng: np.random.Generator) -> Blocks:
    """Small factors beside the fitted biases or, with none to carry the mean, uniform ones on [0, 1]."""
    if params.biases:
        biases = biases_of(data)
        ratio = biases.unit / ratings_of(data, params).unit
        in_unit = replace(biases, users=ratio * biases.users, items=ratio * biases.items)
        return random_start(data.matrix.shape, params.factors, rng, in_unit)
    start = random_start(data.matrix.shape, params.factors, rng, None)
    for block in start.values():
        block[:, :-1] = rng.random(block[:, :-1].shape)
    return start


def _measured(points: Iterator[Blocks], objective: Objective) -> Iterator[Iterate]:
    best = measure(objective, next(points))
    while True:
        yield best
        trial = measure(objective, next(points))
        # At the optimum, float32 rounding can undo more than a sweep gains.
        best = best if best.loss < trial.loss < best.loss * (1 + 1e-4) else trial


def _with_averages(data: Dataset, point: Blocks, social: bool) -> Blocks:
    """Each row that nothing has trained takes the mean row, in which every rating counts once."""
    counts = {"users": row_sizes(data.matrix), "items": column_sizes(data.matrix)}
    trained = {"users": counts["users"] + social * row_sizes(data.friends) > 0, "items": counts["items"] > 0}
    return {
        side: np.where(trained[side][:, None], rows, np.average(rows, 0, counts[side]).astype(rows.dtype))
        for side, rows in point.items()
    }


def factorise(
    data: Dataset,
    params: FactorParams,
    start: Blocks,
    pulls: Mapping[str, Pull] | None = None,
    communities: csr_array | None = None,
    ridge: Ridge | None = None,
) -> Iterator[Step]:
    """Minimise squared error + ridge + `pulls` from `start`. The ridge is that of `params` unless given."""
    ratings, ridge, pulls = ratings_of(data, params), ridge or ridge_of(data, params), pulls or {}
    if params.solver == "als":
        # A sweep needs each pull's slope at the very point whose loss was just measured.
        pulls = {name: pull.remembering() for name, pull in pulls.items()}
    error = Fit(ratings.cells, squared(ratings.cells.data), params.biases, params.biases)
    objective: Objective = {"rating error": error, "ridge": ridge, **pulls}
    if params.solver == "als":
        iterates = _measured(
            als(ratings.targets, start, ridge, list(pulls.values()), params.biases), objective
        )
    else:
        iterates = descend(params, objective, start)
    if isinstance(params, RatingParams) and params.average_unrated and not params.biases:
        iterates = (Iterate(_with_averages(data, point, bool(pulls)), terms) for point, terms in iterates)
    more = {"communities": communities, "fold_in": ratings.fold_in(data, params, objective)}
    return factor_steps(iterates, params, lambda point: ratings.model(data, point, **more))
