"""Suggest settings: an Optuna search on validation data, within a time budget."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing

import numpy as np
lazy import optuna

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import Value
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.executors import Executor, complete
from socialrec_core.evaluation.jobs import Job, Results, problem_of, scores_of
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import repeated, spec_of, tuning_recipe

# This many proposals in a row that were all tried before mean that the search has run dry.
_MOST_REPEATS = 40


def searchable(data: Dataset, recipe: Recipe) -> list[str]:
    """The parameters that do something on this data: first the main weights, the model's own leading."""
    declared = reversed(recipe.method.params.specs().values())
    specs = sorted(declared, key=lambda spec: (not spec.main, spec.kind != "number"))
    return [spec.name for spec in specs if not recipe.params.idle_reason(spec.name, data)]


class Search:
    """Starts from `recipe`, so its best is never worse. It proposes only values that the sliders have.

    Each setting is scored on `folds` validation draws. The recipe's test part is never read.
    """

    def __init__(
        self, data: Dataset, recipe: Recipe, names: Sequence[str], metric: str | None = None, folds: int = 3
    ) -> None:
        if not names:
            raise ParameterError("A search needs at least one parameter.")
        self.data, self.folds = data, folds
        self.recipe, self.metric = tuning_recipe(data, recipe, metric)
        self.specs = [spec_of(recipe, name) for name in names]
        self.scores: dict[Recipe, np.ndarray] = {}
        """The score on each validation draw of each setting tried, in order; NaN where it failed."""
        self.problem = ""
        """Why the last setting that failed did."""
        self._stops = {
            spec.name: sorted({*spec.stops(), getattr(recipe.params, spec.name)}) for spec in self.specs
        }
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._study = optuna.create_study(
            direction="maximize" if self.metric.higher_is_better else "minimize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=6, seed=recipe.seed % 2**32),
        )
        start = {name: stops.index(getattr(recipe.params, name)) for name, stops in self._stops.items()}
        self._study.enqueue_trial(start)
        self._open: optuna.Trial | None = None

    @property
    def trials(self) -> dict[Recipe, float]:
        """The mean score of each setting tried."""
        return {recipe: float(scores.mean()) for recipe, scores in self.scores.items()}

    @property
    def best(self) -> Recipe | None:
        scored = {recipe: score for recipe, score in self.trials.items() if not np.isnan(score)}
        pick = max if self.metric.higher_is_better else min
        return pick(scored, key=scored.__getitem__, default=None)

    def run(
        self, seconds: float, results: Results | None = None, executor: Executor | None = None
    ) -> Generator[float]:
        """Search, and keep telling the share of `seconds` spent. Stop at any time; call again to go on."""
        results = {} if results is None else results
        started, repeats = time.monotonic(), 0

        def spent() -> float:
            return min((time.monotonic() - started) / seconds, 1)

        while spent() < 1 and repeats < _MOST_REPEATS:
            self._open = trial = self._open or self._study.ask()
            recipe = self.recipe.having(self._proposal(trial))
            jobs = repeated(self.data, Job(recipe), self.folds)
            with closing(complete(self.data, jobs, results, executor)) as progress:
                for finished in progress:
                    if finished < len(jobs):
                        yield spent()
                        if spent() == 1:
                            return
            repeats = repeats + 1 if recipe in self.scores else 0
            self.scores[recipe] = scores_of(jobs, results, self.metric.name)
            score, self.problem = float(self.scores[recipe].mean()), problem_of(jobs, results) or self.problem
            worst = -np.inf if self.metric.higher_is_better else np.inf
            self._study.tell(trial, worst if np.isnan(score) else score)
            self._open = None
            yield spent()

    def _proposal(self, trial: optuna.Trial) -> dict[str, Value]:
        proposal = {}
        for spec in self.specs:
            stops = self._stops[spec.name]
            if spec.kind == "choice":
                proposal[spec.name] = stops[int(trial.suggest_categorical(spec.name, range(len(stops))))]
            else:
                proposal[spec.name] = stops[trial.suggest_int(spec.name, 0, len(stops) - 1)]
        return proposal
