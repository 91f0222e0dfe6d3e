"""Training as a generator: the caller owns the loop, so it can draw, pause, step or stop."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DataError, DivergenceError, ParameterError
from socialrec_core.models.method import Method, Step, method
from socialrec_core.models.params import Params
from socialrec_core.models.scoring import Model

# A loss this many times its start is not coming back, and its scores would soon overflow.
_BLOWN_UP = 1e6


def train(
    name: str | Method, data: Dataset, preset: str = "recommended", seed: int = 0, **values: Any
) -> Iterator[Step]:
    """Each step of training model `name` on all of `data`, from iteration 0.

    If the loss blows up, `DivergenceError` follows the last finite step.
    """
    chosen = method(name)
    params = chosen.params.of(preset, values)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ParameterError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    if reason := chosen.lacks(data):
        raise DataError(reason)
    return _until_divergence(chosen, data, params, seed)


def fit(name: str, data: Dataset, preset: str = "recommended", seed: int = 0, **values: Any) -> Model:
    """The model that `train` ends with."""
    return deque(train(name, data, preset, seed, **values), maxlen=1)[0].model


def _until_divergence(chosen: Method, data: Dataset, params: Params, seed: int) -> Iterator[Step]:
    """All the work, a model's preparation included, happens when a step is asked for."""
    steps, limit = chosen.steps(data, params, np.random.default_rng(seed)), math.inf
    while True:
        with np.errstate(over="ignore", invalid="ignore"):
            step = next(steps, None)
        if step is None:
            return
        if not abs(step.loss) < limit:
            rate = params.specs().get("learning_rate")
            advice = f"Lower “{rate.label}” ({rate.name})." if rate else "Return to the recommended preset."
            raise DivergenceError(f"Training diverged at iteration {step.iteration}. {advice}")
        if step.iteration == 0:
            limit = _BLOWN_UP * (1 + abs(step.loss))
        yield step
