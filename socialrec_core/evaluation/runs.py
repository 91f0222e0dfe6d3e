"""One run: its recipe, the runner that trains and scores it, and the record that it leaves.

Python, the commands and every page come through here, so their numbers agree.
"""

import math
import sys
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from socialrec_core.compute.clock import work_clock
from socialrec_core.compute.stopping import checkpoint
from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.spec import Value, written
from socialrec_core.data.splits import ALL_DATA, Holdout, Split, Splitter, split, splitter
from socialrec_core.errors import DataError, DivergenceError
from socialrec_core.evaluation.groups import checked_cold
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.protocols import (
    Scores,
    checked_ks,
    checked_protocols,
    measure,
    sample_users,
    score,
)
from socialrec_core.models.method import Method, Step, method
from socialrec_core.models.params import Params
from socialrec_core.models.scoring import Model
from socialrec_core.models.training import train

EVERY_ITERATION = range(sys.maxsize)
NOW_AND_THEN = frozenset(round(1.25**power) for power in range(60)) | {0}
"""Each of the first six iterations, then ever further apart."""

# Lists leave out what a user has seen, so only these can be scored on the training part.
_SCORED_ON_TRAINING = ("error", "order")

Ending = Literal["converged", "limit", "diverged", "failed"]


@dataclass(frozen=True)
class Recipe:
    """All that decides a run's numbers, but for the dataset. Made by `of`, equal runs have equal recipes."""

    model: str
    preset: str
    values: tuple[tuple[str, Value], ...]
    """The parameters that differ from the preset, in the order of their declaration."""
    seed: int
    holdout: Splitter
    protocols: tuple[str, ...]
    ks: tuple[int, ...] | None = None
    """List lengths to score, if not each protocol's usual ones."""
    cold: int | None = None
    """Also score groups apart, counting users and items with at most this many interactions as cold."""
    own: Method | None = None
    """The model itself, if it is not built in."""

    @classmethod
    def of(
        cls,
        data: Dataset,
        model: str | Method,
        preset: str = "recommended",
        values: Mapping[str, Any] | None = None,
        seed: int = 0,
        holdout: Splitter | None = None,
        protocols: Iterable[str] | None = None,
        ks: Iterable[int] | None = None,
        cold: int | None = None,
    ) -> Recipe:
        """A checked recipe, by default scored on the validation part of the dataset's usual split.

        Friendships are held out whenever friend suggestions are scored. They can be split only at
        random, so under any other split that protocol has to be asked for.
        """
        chosen, holdout = method(model), holdout or splitter(data).validation()
        changes = tuple(chosen.params.of(preset, values).changes(preset).items())
        names = checked_protocols(chosen, data, protocols)
        if protocols is None and not isinstance(holdout, Holdout):
            names = tuple(name for name in names if name != "friends")
        scoring, own = (names, checked_ks(ks), checked_cold(cold)), None if chosen.built_in else chosen
        return cls(chosen.name, preset, changes, seed, holdout, *scoring, own).on(holdout)

    @property
    def method(self) -> Method:
        return self.own or method(self.model)

    @property
    def params(self) -> Params:
        return self.method.params.of(self.preset, dict(self.values))

    def on(self, holdout: Splitter) -> Recipe:
        """The same recipe on another split. It keeps hiding links if it did. `ALL_DATA` scores nothing."""
        if holdout == ALL_DATA:
            return replace(self, holdout=holdout, protocols=(), ks=None, cold=None)
        hide_links = holdout.hide_links or self.holdout.hide_links or "friends" in self.protocols
        return replace(self, holdout=replace(holdout, hide_links=hide_links))

    def having(self, values: Mapping[str, Any]) -> Recipe:
        """The same recipe with some parameters set."""
        params = self.params.having(values)
        return replace(self, values=tuple(params.changes(self.preset).items()))

    @property
    def label(self) -> str:
        """Such as ``IMF (paper) ω=0.4``."""
        specs = self.method.params.specs()
        changes = (f"{specs[name].symbol or name}={written(value)}" for name, value in self.values)
        return " ".join([self.method.title + " (paper)" * (self.preset == "paper"), *changes])


@dataclass(frozen=True)
class Watch:
    """What is scored while training goes on. It never changes the model or the final scores."""

    iterations: Collection[int] = EVERY_ITERATION
    sample: int | None = None
    """Score a fixed sample of at most this many users."""
    training: bool = False
    """Score the training part too."""
    by_user: bool = False
    """Keep each user's share of the final scores, so that users can be resampled."""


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
    identity: str = ""
    """The dataset's, under which a saved run is filed."""
    origin: Origin = field(default_factory=Origin)
    """The dataset's source, filters and liked setting."""
    by_user: dict[str, ByUser] = field(default_factory=dict, compare=False, repr=False)
    """Each user's share of `scores`, if `Watch.by_user` asked for it. It is not saved."""

    @property
    def seconds(self) -> float:
        return self.curve[-1].seconds if self.curve else math.nan

    @property
    def iterations(self) -> int:
        return self.curve[-1].iteration if self.curve else 0

    @property
    def problem(self) -> str:
        """Why this run's scores do not count; empty if they do. Such a run is a gap in tables and sweeps."""
        return self.notice if self.ending in ("diverged", "failed") else ""


@dataclass(frozen=True, eq=False)
class Progress:
    """How far a run has come."""

    step: Step
    curve: tuple[Point, ...]
    sample: int | None
    """How many users the curve's held-out scores come from, if not all."""

    @property
    def model(self) -> Model:
        return self.step.model

    @property
    def iteration(self) -> int:
        return self.step.iteration


class Runner:
    """Trains and scores one recipe. Iterating over it gives a `Progress` an iteration, then one `Run`.

    Divergence ends the run with its last finite model, and is raised only if there is none. Inside
    `stop_when`, a stop interrupts training or scoring, and the next `advance` goes on from there.
    """

    def __init__(self, data: Dataset, recipe: Recipe, watch: Watch = END_ONLY) -> None:
        self.data, self.recipe, self.watch = data, recipe, watch
        self.progress: Progress | None = None
        self.run: Run | None = None
        self._steps: Iterator[Step] | None = None
        self._unscored: tuple[Step, Point] | None = None
        self._divergence = ""
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[Progress | Run]:
        while isinstance(report := self.advance(), Progress):
            yield report
        yield report

    def advance(self) -> Progress | Run:
        """Train one more iteration or, if none is left, give the run."""
        with self._lock:
            if self.run is None:
                checkpoint()
                self._unscored = self._unscored or self._train()
                if self._unscored:
                    self.progress, self._unscored = self._scored(*self._unscored), None
                    return self.progress
                self.run = self._ended()
            return self.run

    def finish(self) -> Run:
        """Go on to the end."""
        while isinstance(report := self.advance(), Progress):
            pass
        return report

    @cached_property
    def parts(self) -> Split:
        return split(self.data, self.recipe.holdout)

    @property
    def model(self) -> Model:
        """The latest finite model. There is one after the first `advance`."""
        assert self.progress is not None
        return self.progress.model

    @property
    def curve(self) -> tuple[Point, ...]:
        latest = self.run or self.progress
        return latest.curve if latest else ()

    @property
    def share(self) -> float:
        """How much of the iteration limit is used. A run that converges jumps to one."""
        limit = max(getattr(self.recipe.params, "iterations", 1), 1)
        return 1.0 if self.run else min(self.progress.iteration / limit, 1.0) if self.progress else 0.0

    def _train(self) -> tuple[Step, Point] | None:
        """The next step, or None at the end."""
        recipe, curve = self.recipe, self.curve
        if self._divergence:
            return None
        # An interrupted generator cannot go on. Training is seeded, so a new one retraces its steps.
        steps, self._steps = self._steps, None
        if steps is None:
            if reason := recipe.method.lacks_after_split(self.data, self.parts.train):
                raise DataError(reason)
            steps = train(recipe.method, self.parts.train, recipe.preset, recipe.seed, **dict(recipe.values))
            for _ in curve:
                checkpoint()
                next(steps)
        started = work_clock()
        try:
            step = next(steps, None)
        except DivergenceError as error:
            if not curve:
                raise
            step, self._divergence = None, str(error)
        self._steps = steps
        if step is None:
            return None
        seconds = work_clock() - started + (curve[-1].seconds if curve else 0)
        return step, Point(step.iteration, seconds, {name: float(term) for name, term in step.terms.items()})

    @cached_property
    def _watched(self) -> Split:
        return sample_users(self.parts, self.watch.sample)

    def _score(self, model: Model, parts: Split, protocols: Iterable[str]) -> Scores:
        return score(model, parts, protocols, self.recipe.ks, self.recipe.cold)

    def _on_training(self, model: Model) -> Scores:
        names = [name for name in self.recipe.protocols if name in _SCORED_ON_TRAINING]
        if not (names and self.watch.training):
            return {}
        seen = sample_users(replace(self.parts, held=self.parts.train.matrix), self.watch.sample)
        return self._score(model, seen, names)

    def _scored(self, step: Step, point: Point) -> Progress:
        if step.iteration in self.watch.iterations:
            held = self._score(step.model, self._watched, self.recipe.protocols)
            point = replace(point, held=held, training=self._on_training(step.model))
        sample = None if self._watched is self.parts else self.watch.sample
        return Progress(step, (*self.curve, point), sample)

    def _ended(self) -> Run:
        assert self.progress is not None
        recipe, step, sample, point = self.recipe, self.progress.step, self.progress.sample, self.curve[-1]
        scores, by_user = point.held, {}
        if sample or not scores or self.watch.by_user:
            final = measure(step.model, self.parts, recipe.protocols, recipe.ks, recipe.cold)
            scores, by_user = final.scores, final.by_user if self.watch.by_user else {}
        if not point.held:
            held = self._score(step.model, self._watched, recipe.protocols) if sample else scores
            point = replace(point, held=held, training=self._on_training(step.model))
        ending: Ending = "diverged" if self._divergence else "converged" if step.converged else "limit"
        result = (*self.curve[:-1], point), scores, ending, self._divergence or step.notice, sample
        data = self.data
        origin = data.origin if data.has("ratings") else replace(data.origin, liked="any")
        return Run(recipe, data.name, data.fingerprint, *result, data.identity, origin, by_user)


def finish(data: Dataset, recipe: Recipe, watch: Watch = END_ONLY) -> Run:
    """Train and score `recipe` on `data`. The result's `scores` are its final metrics, by name."""
    return Runner(data, recipe, watch).finish()
