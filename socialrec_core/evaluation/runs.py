"""One run: its recipe, the generator that trains and scores it, and the record that it leaves.

The Train page, sweeps, comparisons and copied code all come through here, so their numbers agree.
"""

import sys
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout, Split, split
from socialrec_core.errors import DivergenceError
from socialrec_core.evaluation.protocols import Scores, checked_protocols, sample_users, score
from socialrec_core.models.method import Step, method
from socialrec_core.models.params import Params, Value, written
from socialrec_core.models.training import train

VALIDATION = Holdout(part="validation")
EVERY_ITERATION = range(sys.maxsize)
NOW_AND_THEN = frozenset(round(1.25**power) for power in range(60)) | {0}
"""Each of the first six iterations, then ever further apart."""

# Lists leave out what a user has seen, so only these can be scored on the training part.
_SCORED_ON_TRAINING = ("error", "order")

Ending = Literal["converged", "limit", "diverged"]


@dataclass(frozen=True)
class Recipe:
    """All that decides a run's numbers, but for the dataset. Made by `of`, equal runs have equal recipes."""

    model: str
    preset: str
    values: tuple[tuple[str, Value], ...]
    """The parameters that differ from the preset, in the order of their declaration."""
    seed: int
    holdout: Holdout
    protocols: tuple[str, ...]
    ks: tuple[int, ...] | None = None
    """List lengths to score, if not each protocol's usual ones."""

    @classmethod
    def of(
        cls,
        data: Dataset,
        model: str,
        preset: str = "recommended",
        values: Mapping[str, Any] | None = None,
        seed: int = 0,
        holdout: Holdout = VALIDATION,
        protocols: Iterable[str] | None = None,
        ks: Iterable[int] | None = None,
    ) -> "Recipe":
        """A checked recipe. Friendships are held out whenever friend suggestions are scored."""
        chosen = method(model)
        changes = chosen.params.of(preset, values).changes(preset)
        names = checked_protocols(chosen, data, protocols)
        holdout = replace(holdout, hide_links=holdout.hide_links or "friends" in names)
        return cls(model, preset, tuple(changes.items()), seed, holdout, names, tuple(ks) if ks else None)

    @property
    def params(self) -> Params:
        return method(self.model).params.of(self.preset, dict(self.values))

    def having(self, values: Mapping[str, Any]) -> "Recipe":
        """The same recipe with some parameters set."""
        params = self.params.having(values)
        return replace(self, values=tuple(params.changes(self.preset).items()))

    @property
    def label(self) -> str:
        """Such as ``IMF (paper) ω=0.4``."""
        chosen = method(self.model)
        specs = chosen.params.specs()
        changes = (f"{specs[name].symbol or name}={written(value)}" for name, value in self.values)
        return " ".join([chosen.title + " (paper)" * (self.preset == "paper"), *changes])


@dataclass(frozen=True)
class Watch:
    """What is scored while training goes on. It never changes the model or the final scores."""

    iterations: Collection[int] = EVERY_ITERATION
    sample: int | None = None
    """Score a fixed sample of at most this many users."""
    training: bool = False
    """Score the training part too."""


END_ONLY = Watch(iterations=())


@dataclass(frozen=True)
class Point:
    """One iteration on a run's curves. Its scores are empty if it was not watched."""

    iteration: int
    seconds: float
    """Spent training so far: scoring, drawing and pauses are left out."""
    terms: dict[str, float]
    held: Scores = field(default_factory=dict)
    training: Scores = field(default_factory=dict)

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


@dataclass(frozen=True)
class Run:
    """A finished run, without its model: small enough to keep and to send between machines."""

    recipe: Recipe
    dataset: str
    fingerprint: str
    curve: tuple[Point, ...]
    scores: Scores
    """Of the last finite model, on all held-out users."""
    ending: Ending
    notice: str = ""
    """The last step's notice, or which parameter to lower after divergence."""
    sample: int | None = None
    """How many users the curve's held-out scores come from, if not all."""

    @property
    def seconds(self) -> float:
        return self.curve[-1].seconds

    @property
    def iterations(self) -> int:
        return self.curve[-1].iteration


@dataclass(frozen=True, eq=False)
class Moment:
    """How far a run has come."""

    step: Step
    curve: tuple[Point, ...]
    sample: int | None
    """How many users the curve's held-out scores come from, if not all."""
    run: Run | None = None
    """Set on the last moment alone, which repeats the last step and has always scored it."""


def moments(data: Dataset, recipe: Recipe, watch: Watch = END_ONLY) -> Iterator[Moment]:
    """Train: a moment for each iteration, then one more that holds the `Run`.

    Divergence ends the run with its last finite model. It is raised only if there is none.
    """
    parts = split(data, recipe.holdout)
    watched = sample_users(parts, watch.sample)
    sample = None if watched is parts else watch.sample
    own = [name for name in recipe.protocols if watch.training and name in _SCORED_ON_TRAINING]
    seen = sample_users(replace(parts, held=parts.train.matrix), watch.sample) if own else parts

    def scores(step: Step, on: Split = watched, protocols: Iterable[str] = recipe.protocols) -> Scores:
        return score(step.model, on, protocols, recipe.ks)

    curve: tuple[Point, ...] = ()
    seconds, failure, resumed = 0.0, "", time.perf_counter()
    try:
        for step in train(recipe.model, parts.train, recipe.preset, recipe.seed, **dict(recipe.values)):
            seconds += time.perf_counter() - resumed
            point = Point(step.iteration, seconds, {name: float(term) for name, term in step.terms.items()})
            if step.iteration in watch.iterations:
                point = replace(point, held=scores(step), training=scores(step, seen, own))
            curve += (point,)
            yield Moment(step, curve, sample)
            resumed = time.perf_counter()
    except DivergenceError as error:
        if not curve:
            raise
        failure = str(error)
    if not point.held:
        point = replace(point, held=scores(step), training=scores(step, seen, own))
    curve, final = (*curve[:-1], point), scores(step, parts) if sample else point.held
    ending: Ending = "diverged" if failure else "converged" if step.converged else "limit"
    run = Run(recipe, data.name, data.fingerprint, curve, final, ending, failure or step.notice, sample)
    yield Moment(step, curve, sample, run)


def finish(data: Dataset, recipe: Recipe, watch: Watch = END_ONLY) -> Run:
    """The run that `moments` ends with."""
    run = deque(moments(data, recipe, watch), maxlen=1)[0].run
    assert run is not None
    return run
