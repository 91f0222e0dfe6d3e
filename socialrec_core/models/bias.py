"""Mean + biases: the trivial baseline of rating prediction."""

from collections.abc import Iterator

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.fold_in import LossFoldIn
from socialrec_core.models.parts.rating import RatingLoss
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.losses import Fit, squared
from socialrec_core.solvers.objective import measure
from socialrec_core.solvers.penalties import Ridge


def bias_model(data: Dataset) -> FactorModel:
    """A factor model with no factors."""
    biases = biases_of(data)
    columns = biases.users[:, None], biases.items[:, None]
    fold_in = LossFoldIn(RatingLoss(biases.mean, biases.unit), np.zeros((2, 1)), biases.user_ridge)
    return FactorModel(
        data, *columns, mean=biases.mean, unit=biases.unit, predicts_ratings=True, fold_in=fold_in
    )


def steps(data: Dataset, params: Params, rng: np.random.Generator) -> Iterator[Step]:
    biases, model = biases_of(data), bias_model(data)
    error = Fit(data.grades, squared((data.grades.data - biases.mean) / biases.unit), True, True)
    ridge = Ridge({"users": np.array(biases.user_ridge), "items": np.array(biases.item_ridge)})
    fitted = measure({"rating error": error, "ridge": ridge}, {"users": model.users, "items": model.items})
    yield Step(0, fitted.terms, model, converged=True)


METHOD = Method(
    name="bias",
    title="Mean + biases",
    task="ratings",
    summary="The average rating, plus how generous the user is, plus how well liked the item is. "
    "It knows nothing of taste, and is hard to beat.",
    objective=r"\tfrac12\sum_{u,i}(r_{ui}-\mu-b_u-b_i)^2+\tfrac{\lambda_u}2\|b_u\|^2+\tfrac{\lambda_i}2\|b_i\|^2",
    source="A standard baseline",
    provenance="ours",
    params=Params,
    steps=steps,
)
