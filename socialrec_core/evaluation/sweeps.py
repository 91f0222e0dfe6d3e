"""One model over a grid of one or two parameters, scored on validation data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, Literal

import numpy as np
import pandas as pd

from socialrec_core.data.checks import counted
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import Spec, Value, unknown, written
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.groups import COLD
from socialrec_core.evaluation.jobs import Job, Results, problem_of, scores_of
from socialrec_core.evaluation.protocols import PROTOCOLS, Metric, liked_note, metric
from socialrec_core.evaluation.runs import END_ONLY, Recipe, Watch
from socialrec_core.evaluation.statistics import estimate, shape_margins

MOST_RUNS = 10_000

Over = Literal["folds", "seeds"]
Setting = tuple[Value, ...]
"""A value for each swept parameter."""


def grid(spec: Spec, points: int, low: float | None = None, high: float | None = None) -> list[Value]:
    """Up to `points` positions of a parameter's slider, evenly spread. A switch or choice gives all."""
    stops = spec.stops()
    if spec.kind in ("switch", "choice"):
        return stops
    stops = [stop for stop in stops if (low is None or stop >= low) and (high is None or stop <= high)]
    if len(stops) <= points:
        return stops
    places = np.arange(len(stops)) if spec.log else np.array(stops)
    wanted = np.linspace(places[0], places[-1], points)
    return list(dict.fromkeys(stops[int(np.abs(places - place).argmin())] for place in wanted))


def spec_of(recipe: Recipe, name: str) -> Spec:
    specs = recipe.method.params.specs()
    if name not in specs:
        raise unknown("parameter", name, specs)
    return specs[name]


def tuning_recipe(data: Dataset, recipe: Recipe, target: str | None) -> tuple[Recipe, Metric]:
    """The recipe scored on validation data alone, by the protocol of the `target` metric."""
    if reason := recipe.method.lacks(data):
        raise DataError(reason)
    name, at, k = PROTOCOLS[recipe.protocols[0]].headline.partition("@")
    if at and recipe.ks and int(k) not in recipe.ks:
        k = str(recipe.ks[0])
    chosen = metric(target or name + at + k)
    ks = (chosen.k,) if chosen.k and chosen.k not in chosen.protocol.ks else None
    cold = (COLD if recipe.cold is None else recipe.cold) if chosen.group else None
    settings = recipe.method, recipe.preset, dict(recipe.values), recipe.seed, recipe.holdout.validation()
    return Recipe.of(data, *settings, [chosen.protocol.name], ks, cold), chosen


def repeated(data: Dataset, job: Job, count: int, over: Over = "folds") -> tuple[Job, ...]:
    """A job on `count` validation draws of its training share, or on its own draw with `count` seeds.

    The test part is the same for all of them, and none reads it.
    """
    recipe = job.recipe
    if over == "seeds":
        return tuple(replace(job, recipe=replace(recipe, seed=recipe.seed + step)) for step in range(count))
    return tuple(job.on(holdout) for holdout in recipe.holdout.draws(count, data))


def baseline_recipe(data: Dataset, like: Recipe, protocol: str) -> Recipe | None:
    """The protocol's trivial model on the split of another recipe."""
    name = PROTOCOLS[protocol].baseline
    return (
        None
        if name is None
        else Recipe.of(data, name, holdout=like.holdout, protocols=[protocol], ks=like.ks, cold=like.cold)
    )


@dataclass(frozen=True)
class Sweep:
    """A plan. Run its `jobs`, then read its `table` from the results, however many are finished."""

    recipe: Recipe
    axes: tuple[tuple[Spec, tuple[Value, ...]], ...]
    metric: Metric
    points: dict[Setting, tuple[Job, ...]]
    baseline: tuple[Job, ...]
    over: Over
    early: tuple[int, ...]
    """Iterations that are scored besides the last. A starting point shows only in these."""

    @classmethod
    def of(
        cls,
        data: Dataset,
        recipe: Recipe,
        values: Mapping[str, Sequence[Any]],
        metric: str | None = None,
        repeats: int = 5,
        over: Over = "folds",
        early: Sequence[int] = (),
    ) -> Sweep:
        """Sweep `values`, a list for each of one or two parameters, with the rest as in `recipe`.

        Each point is run `repeats` times: over "folds", which are validation draws inside the recipe's
        training share, or over "seeds". The recipe's test part is never read.
        """
        if len(values) not in (1, 2) or not all(map(len, values.values())):
            raise ParameterError("A sweep takes one or two parameters, each with at least one value.")
        if not 1 <= (runs := repeats * prod(map(len, values.values()))) <= MOST_RUNS:
            raise ParameterError(f"A sweep takes 1 to {MOST_RUNS:,} runs, not {runs:,}.")
        recipe, target = tuning_recipe(data, recipe, metric)
        for name in values:
            if reason := recipe.params.idle_reason(name, data, values):
                raise ParameterError(reason)
        specs = [spec_of(recipe, name) for name in values]
        axes = tuple((spec, tuple(dict.fromkeys(map(spec.check, values[spec.name])))) for spec in specs)
        watch = Watch(tuple(early)) if early else END_ONLY
        points = {
            setting: repeated(
                data, Job(recipe.having(dict(zip(values, setting, strict=True))), watch), repeats, over
            )
            for setting in product(*(stops for _, stops in axes))
        }
        trivial = baseline_recipe(data, recipe, target.protocol.name)
        baseline = repeated(data, Job(trivial), repeats, over) if trivial else ()
        return cls(recipe, axes, target, points, baseline, over, tuple(early))

    @cached_property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(*jobs for jobs in (self.baseline, *self.points.values())))

    @property
    def names(self) -> list[str]:
        return [spec.name for spec, _ in self.axes]

    @property
    def repeats(self) -> str:
        """What each point is run on, such as ``5 validation draws``."""
        count = len(next(iter(self.points.values())))
        return counted(count, "seed" if self.over == "seeds" else "validation draw")

    def table(self, results: Results, iteration: int | None = None) -> pd.DataFrame:
        """A row a point: its values, the mean, its 95% margin, the `shape_margins` band, and any problem.

        A point that is unfinished or has failed is NaN.
        """
        scores = np.array(
            [scores_of(jobs, results, self.metric.name, iteration) for jobs in self.points.values()]
        )
        columns = {
            self.metric.name: scores.mean(axis=1),
            "margin": [estimate(row).margin for row in scores],
            "band": shape_margins(scores),
            "problem": [problem_of(jobs, results) for jobs in self.points.values()],
        }
        return pd.DataFrame(list(self.points), columns=self.names).assign(**columns)

    def best(self, results: Results) -> Setting | None:
        """The finished point with the best mean."""
        means = self.table(results)[self.metric.name].to_numpy() * (1 if self.metric.higher_is_better else -1)
        return None if np.isnan(means).all() else list(self.points)[int(np.nanargmax(means))]

    def trivial(self, results: Results) -> float:
        """The baseline's mean; NaN if there is none yet."""
        return float(scores_of(self.baseline, results, self.metric.name).mean()) if self.baseline else np.nan

    def recipe_at(self, setting: Setting) -> Recipe:
        return self.recipe.having(dict(zip(self.names, setting, strict=True)))

    def describe(self, setting: Setting) -> str:
        """Such as ``ω = 0.6``."""
        pairs = zip(self.axes, setting, strict=True)
        return ", ".join(f"{spec.symbol or spec.title} = {written(value)}" for (spec, _), value in pairs)


def exported(data: Dataset, sweep: Sweep, results: Results) -> pd.DataFrame:
    """A sweep's table for a file, in which list scores say what counted as liked."""
    table = sweep.table(results)
    return table.assign(liked=data.origin.liked) if liked_note(data, sweep.metric) else table
