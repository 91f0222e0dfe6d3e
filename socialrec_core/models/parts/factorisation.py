"""The parameters and the training loop that all factor models share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import Step
from socialrec_core.models.params import Params, choice, integer, number, switch
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.descent import lbfgs, plain_descent
from socialrec_core.solvers.losses import Fit
from socialrec_core.solvers.objective import Blocks, Iterate, Objective, until_converged
from socialrec_core.solvers.penalties import Pull, Ridge
from socialrec_core.solvers.products import inner
from socialrec_core.solvers.shrinkage import random_start, ridge_for, shrinkage_of

# About the square of a fitted factor: what one rating adds to a factor's curvature. To a bias's it adds one.
_FACTOR_CURVATURE = 0.1
_COLLAPSED = 1e-5


@dataclass(frozen=True)
class FactorParams(Params):
    factors: int = integer(
        15,
        "factors",
        "How many hidden tastes describe each user and item.",
        1,
        64,
        symbol="k",
        main=True,
        carried_by="scaled_ridge",
    )
    ridge: float = number(
        1,
        "ridge",
        "Shrinks the factors toward zero: too little memorises noise, too much leaves only the biases.",
        0.001,
        100,
        paper=0.01,
        symbol="β",
        log=True,
        main=True,
        carried_by="scaled_ridge",
    )
    biases: bool = switch(
        True,
        "biases",
        "Give users and items an offset of their own, so that the factors only have to explain taste.",
        paper=False,
    )
    scaled_ridge: bool = switch(
        True,
        "ridge scaled to the data",
        "Count the ridge in multiples of a level found from the training data's noise and each row's size.",
        paper=False,
    )
    solver: str = choice(
        "lbfgs",
        "solver",
        "als solves each row exactly, lbfgs finds its own step length, descent follows the learning rate.",
        ("lbfgs", "descent"),
        paper="descent",
    )
    learning_rate: float = number(
        0.002,
        "learning rate",
        "The length of each step of plain descent: too low crawls, too high overshoots.",
        0.00001,
        10,
        symbol="α",
        log=True,
        main=True,
        only_if=("solver", "descent"),
        carried_by="solver",
    )
    guarded: bool = switch(
        True,
        "halve a rate that overshoots",
        "Halve the learning rate whenever a step would raise the loss. Turn it off to see descent diverge.",
        only_if=("solver", "descent"),
    )
    iterations: int = integer(
        100,
        "iteration limit",
        "Training stops here if it has not converged.",
        1,
        1000,
        log=True,
        carried_by="solver",
    )

    def ridge_shape(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """What `ridge` is multiplied by, for each user and for each item."""
        if self.scaled_ridge:
            return shrinkage_of(data).users, shrinkage_of(data).items
        return np.ones(len(data.users)), np.ones(len(data.items))


def positive_start_switch() -> Any:
    return switch(
        True,
        "start above zero",
        "Start every factor above zero. The users then agree on one direction, which does a bias's work.",
        only_if=("biases", False),
    )


def start_without_biases(data: Dataset, factors: int, rng: np.random.Generator, positive: bool) -> Blocks:
    """Small random factors. Positive ones are uniform, and give scores near ¼ whatever their number."""
    start = random_start(data.matrix.shape, factors, rng, None)
    for block in start.values() if positive else ():
        block[:, :-1] = rng.random(block[:, :-1].shape) / factors**0.5
    return start


def ridge_of(data: Dataset, params: FactorParams) -> Ridge:
    users, items = params.ridge_shape(data)
    return ridge_for(params.ridge * users, params.ridge * items, params.factors, biases_of(data))


def descend(params: FactorParams, objective: Objective, start: Blocks) -> Iterator[Iterate]:
    """Minimise `objective` by the gradient method that the parameters choose."""
    if params.solver == "descent":
        return plain_descent(objective, start, params.learning_rate, guarded=params.guarded)
    per_rating = np.append(np.full(params.factors, _FACTOR_CURVATURE), 1)
    curvature = dict.fromkeys(start, per_rating)
    for term in objective.values():
        if isinstance(term, Fit):
            for name, counts in term.counts().items():
                curvature[name] = curvature[name] + np.outer(counts, per_rating)
        elif isinstance(term, Ridge):
            curvature |= {name: curvature[name] + weights for name, weights in term.weights.items()}
        elif isinstance(term, Pull):
            curvature[term.block] = curvature[term.block] + term.weight * term.bound[:, None] / 2
    return lbfgs(objective, start, curvature)


def factor_steps(
    iterates: Iterator[Iterate], params: FactorParams, model_at: Callable[[Blocks], FactorModel]
) -> Iterator[Step]:
    for iteration, iterate, converged in until_converged(iterates, params.iterations):
        model = model_at(iterate.point)
        last = converged or iteration == params.iterations
        yield Step(iteration, iterate.terms, model, converged, _collapse(model, params) if last else "")


def _collapse(model: FactorModel, params: FactorParams) -> str:
    users, items = (inner(side[:, :-1], side[:, :-1]) / len(side) for side in (model.users, model.items))
    if users * items > _COLLAPSED**2:
        return ""
    left = "only the biases are left" if params.biases else "every item scores the same"
    return f"The factors have collapsed to zero, so {left}. Lower “{params.specs()['ridge'].label}”."
