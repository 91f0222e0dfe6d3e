"""Training as a generator: the caller owns the loop, so it can draw, pause, step or stop."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.display import progress
from socialrec_core.errors import DataError, DivergenceError, ParameterError
from socialrec_core.graphs.social import with_relative_links
from socialrec_core.models.guard import blamed_on, guard_model, own_copy, place_of
from socialrec_core.models.method import Method, ModelName, Step, method
from socialrec_core.models.params import Params
from socialrec_core.models.scoring import Model

# A loss this many times its start is not coming back, and its scores would soon overflow.
_BLOWN_UP = 1e6


def train(
    name: ModelName, data: Dataset, preset: str = "recommended", seed: int = 0, **values: Any
) -> Iterator[Step]:
    """Train a model one iteration at a time, so that you can watch it, pause it or stop it early.

    The arguments are those of `fit`. They are checked at once, but no work is done until a step is asked
    for. To stop training, stop asking.

    Yields
    ------
    Step
        ``iteration`` counts from 0, which is the starting point. ``terms`` holds the loss term by term,
        and ``loss`` is their sum. ``model`` is the model at that moment, and later steps do not change it.
        ``converged`` is true on the last step, unless the iteration limit ended the run.

    Raises
    ------
    DivergenceError
        After the last finite step, if the loss blows up. The message names the parameter to lower.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> steps = list(sr.train("mf", sr.load("classroom"), factors=2, iterations=3))
    >>> [step.iteration for step in steps]
    [0, 1, 2, 3]
    >>> steps[-1].loss < steps[0].loss
    True
    """
    chosen = method(name)
    params = chosen.params.of(preset, values)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ParameterError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    if reason := chosen.lacks(data):
        raise DataError(reason)
    return _until_divergence(chosen, data, params, seed)


def fit(name: ModelName, data: Dataset, preset: str = "recommended", seed: int = 0, **values: Any) -> Model:
    """Train a model on a dataset, and return it ready to predict and recommend.

    Most models minimise a loss on the known ratings or choices, plus penalties that hold the model back
    or pull friends together. ``socialrec models`` lists the models, and ``socialrec models NAME`` lists
    one model's parameters. Nothing is held out for scoring here: use `evaluate` to learn how good a model
    is. A test part that came with the data is never trained on.

    Parameters
    ----------
    name : str or Method
        A model's name, such as "imf" or "social-ease", or a model of your own (see `scorer`).
    data : Dataset
        From `load`.
    preset : "recommended" or "paper"
        The values to start from. "paper" is the published form, and "recommended" adds our repairs.
    seed : int
        The same seed gives the same model, at any number of threads.
    **values
        Parameters that differ from the preset, such as ``factors=8``.

    Returns
    -------
    Model
        ``predict(users, items)`` gives an array with a score for each pair of ids. ``recommend(user, n)``
        gives a table of item and score, best first, without the items that the user already has.

    Raises
    ------
    ParameterError
        If the model or a parameter is unknown, or a value is out of its range.
    DataError
        If the model needs something that the data lacks, such as links.
    DivergenceError
        If training blows up.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> model = sr.fit("imf", sr.load("classroom"), factors=2, omega=0.4)
    >>> model.predict("Bear", ["Diner", "Gym"]).shape
    (2,)
    >>> list(model.recommend("Bear", n=3))
    ['item', 'score']
    """
    steps, chosen = train(name, data, preset, seed, **values), method(name)
    limit = max(getattr(chosen.params.of(preset, values), "iterations", 1), 1)
    with progress(title := f"Training {chosen.title}") as report:
        for step in steps:
            report(step.iteration / limit, title)
    settings = ", ".join([preset, *(f"{parameter}={value}" for parameter, value in values.items())])
    step.model.description = f"{chosen.title} ({settings}) on {data.name}"
    return step.model


def _plugin_steps(chosen: Method, data: Dataset, params: Params, rng: np.random.Generator) -> Iterator[Step]:
    """The steps of a user's own model, checked, with every error traced to the user's file."""
    step = None
    with blamed_on(place_of(chosen.steps)):
        for step in chosen.steps(own_copy(data), params, rng):
            if not isinstance(step, Step):
                raise TypeError(f"steps must yield Step objects, not {type(step).__name__}")
            guard_model(step.model, data)
            yield replace(step, terms={name: float(term) for name, term in step.terms.items()})
        if step is None:
            raise ValueError("steps yields no Step")


def _until_divergence(chosen: Method, data: Dataset, params: Params, seed: int) -> Iterator[Step]:
    """All the work, a model's preparation included, happens when a step is asked for."""
    begin = chosen.steps if chosen.built_in else partial(_plugin_steps, chosen)
    steps, limit = begin(with_relative_links(data), params, np.random.default_rng(seed)), math.inf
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
