"""One run as the Train page replays it: its curves, the frames of its map, and its users' best items."""

import hashlib
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import Value
from socialrec_core.data.splits import split
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.protocols import Scores, baselines
from socialrec_core.evaluation.runs import NOW_AND_THEN, Point, Recipe, Run, Runner, Watch, finish
from socialrec_core.explain.recovery import recovery
from socialrec_core.explain.taste import Layout, has_factors, layout_of, own_network, places_of, view_of
from socialrec_core.models.params import Params
from socialrec_core.plots import taste_map

BEST_ITEMS = 5
# A live point ranks about this many items and friends in all, but for no fewer users than the least.
_LIVE_CELLS, _LEAST_USERS, _MOST_USERS = 4_000_000, 300, 3000
# Above this many interactions, the map reuses the training part's network rather than wait for a second.
_MOST_FOR_TWO_NETWORKS = 1_000_000
# Rating error is cheap to score, so its curve has every early iteration.
_EARLY_AND_THEN = NOW_AND_THEN | set(range(31))


@dataclass(frozen=True, eq=False)
class Order:
    """A run that a tab wants: `base` with other `values` of its parameters.

    A page names two hundred of these each time it is drawn, so their recipes are made only when needed.
    """

    data: Dataset
    base: Recipe
    values: Mapping[str, Value]
    footing: str
    """Everything but the parameters that decides the run's numbers."""

    @classmethod
    def of(cls, data: Dataset, recipe: Recipe) -> Order:
        scoring = recipe.seed, recipe.holdout, recipe.protocols, recipe.ks, recipe.cold
        return cls(data, recipe, vars(recipe.params), repr((data.fingerprint, id(recipe.method), scoring)))

    def having(self, name: str, value: Value) -> Order:
        """The order with one parameter at a valid value. A repair that flips brings the values it carries."""
        spec = self.params.specs()[name]
        flips = spec.is_repair and self.params.is_repaired(name) != (value != spec.paper)
        values = vars(self.params.having({name: value})) if flips else {**self.values, name: value}
        return Order(self.data, self.base, values, self.footing)

    @cached_property
    def key(self) -> str:
        """Equal for runs that give the same numbers, whichever tab, preset or slider led to them."""
        return hashlib.sha256(f"{self.footing} {[*self.values.values()]}".encode()).hexdigest()[:16]

    @cached_property
    def params(self) -> Params:
        return self.base.method.params(**self.values)

    @property
    def recipe(self) -> Recipe:
        return replace(self.base, values=tuple(self.params.changes(self.base.preset).items()))

    @property
    def mapped(self) -> Dataset:
        """The data whose network lays out and colours the map: by default, that of the Networks page."""
        is_huge = self.data.matrix.nnz > _MOST_FOR_TWO_NETWORKS
        return split(self.data, self.base.holdout).train if is_huge else self.data

    @property
    def _by_ratings(self) -> bool:
        """Whether the model learns from the ratings' values, not only from who chose what."""
        method = self.base.method
        return self.data.has("ratings") and method.task != "top-n" and method.reads_values

    @property
    def layout(self) -> Layout:
        return layout_of(self.mapped, self._by_ratings)

    @property
    def cast(self) -> dict[str, Any]:
        return taste_map.cast_of(self.mapped, self._by_ratings)


@dataclass(frozen=True, eq=False)
class Favourites:
    """The best new items of each user on the map."""

    top: Top
    places: np.ndarray
    """users × items × 2: where they lie on the map, which may not draw them otherwise."""
    are_ratings: bool


def _watch(data: Dataset, recipe: Recipe) -> Watch:
    ranked = len(data.items) * ("top-n" in recipe.protocols) + len(data.users) * (
        "friends" in recipe.protocols
    )
    sample = min(max(round(_LIVE_CELLS // max(ranked, 1), -2), _LEAST_USERS), _MOST_USERS)
    iterations = _EARLY_AND_THEN if recipe.protocols == ("error",) else NOW_AND_THEN
    return Watch(iterations, sample)


@cached
def with_training_error(data: Dataset, recipe: Recipe) -> Run:
    """The run again, scored on its training part too. Few look at that, so it waits to be asked for."""
    return finish(data, recipe, replace(_watch(data, recipe), training=True))


def lines_to_beat(data: Dataset, recipe: Recipe, sample: int | None = None) -> dict[str, Scores]:
    """Each baseline's scores on the recipe's split."""
    found = (
        baselines(data, recipe.holdout, name, recipe.ks, sample, recipe.cold) for name in recipe.protocols
    )
    return {label: scores for lines in found for label, scores in lines.items()}


class Recording:
    """Any thread may `advance` it while others read it. Once done, it holds no model and no dataset."""

    def __init__(self, order: Order) -> None:
        self.curve: tuple[Point, ...] = ()
        self.sample: int | None = None
        self.frames: tuple[dict[str, Any], ...] = ()
        self.has_map = True
        self.marks = ""
        self.recovery = ""
        self.favourites: Favourites | None = None
        self.live_baselines: dict[str, Scores] = {}
        self.final_baselines: dict[str, Scores] = {}
        self.run: Run | None = None
        self.error = ""
        recipe = order.recipe
        self._work: tuple[Order, Runner] | None = (
            order,
            Runner(order.data, recipe, _watch(order.data, recipe)),
        )
        self._drawn = -1
        self._lock = threading.Lock()

    @property
    def done(self) -> bool:
        return self._work is None

    def advance(self) -> None:
        """Do the next small piece of work. If that is stopped, the next call does it again."""
        with self._lock:
            try:
                if self._work:
                    self._advance(*self._work)
            except SocialrecError as error:
                self.error, self._work = str(error), None
            except Exception as error:
                logging.getLogger(__name__).exception("Training failed")
                self.error, self._work = f"Training failed: {error!r}. The server's log says more.", None

    def _advance(self, order: Order, runner: Runner) -> None:
        if runner.run:
            self._finish(order, runner)
        elif runner.progress and runner.progress.iteration > self._drawn:
            self.live_baselines = self.live_baselines or lines_to_beat(order.data, runner.recipe, self.sample)
            if runner.progress.iteration in NOW_AND_THEN:
                self._draw(order, runner)
            self._drawn = runner.progress.iteration
        else:
            self.sample = runner.advance().sample
            self.curve = runner.curve

    def _draw(self, order: Order, runner: Runner) -> None:
        self.has_map, iteration = has_factors(runner.model), self.curve[-1].iteration
        if not self.has_map:
            return
        layout = order.layout
        if not self.frames or runner.run:
            own = own_network(runner.model, order.params, runner.parts.train)
            self.marks = taste_map.user_marks(order.mapped, layout, own)
            found = own and recovery(order.data, "users", own.community)
            self.recovery = f"Synthetic: {found.share:.0%} are in their planted community." if found else ""
        if not self.frames or self.frames[-1]["at"] < iteration:
            self.frames += (taste_map.frame(places_of(runner.model, layout), iteration),)

    def _finish(self, order: Order, runner: Runner) -> None:
        self._draw(order, runner)
        if self.has_map:
            self.favourites = _favourites(runner, order.layout)
        self.final_baselines = lines_to_beat(order.data, runner.recipe)
        self.run, self._work = runner.run, None

    def run_for(self, order: Order) -> Run | None:
        """The finished run under this tab's names, because another tab may have trained it."""
        return self.run and replace(self.run, recipe=order.recipe, dataset=order.data.name)


def _favourites(runner: Runner, layout: Layout) -> Favourites:
    model, vectors = runner.model, runner.model.vectors()
    assert vectors is not None
    top = model.top_items(layout.users.astype(np.int32), min(BEST_ITEMS, len(vectors[1])))
    view = view_of(vectors[0][layout.users], vectors[1][layout.items], layout.reference)
    places = view.items(vectors[1][top.positions]).astype(np.float32)
    return Favourites(Top(top.positions, model.clip(top.scores)), places, model.predicts_ratings)
