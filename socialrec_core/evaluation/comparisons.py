"""Several models on the same test data, and how sure their differences are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout, Splitter
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.groups import GROUPS, group_title
from socialrec_core.evaluation.jobs import Job, Results, counted, measured, problem_of, scores_of
from socialrec_core.evaluation.protocols import Measured, Metric, metric, metrics_of, possible_protocols
from socialrec_core.evaluation.runs import END_ONLY, Recipe, Run, Watch
from socialrec_core.evaluation.statistics import NEGLIGIBLE, Difference, Estimate, Sample, estimate, paired
from socialrec_core.evaluation.sweeps import baseline_recipe


def verdict(gap: Difference, higher_is_better: bool) -> str:
    """A difference in words, which always agree with its p."""
    if np.isnan(gap.p):
        return ""
    if not gap.significant:
        return "within noise"
    word = "better" if (gap.mean > 0) == higher_is_better else "worse"
    return word if gap.sign else f"{word} by under {NEGLIGIBLE:.1%}"


@dataclass(frozen=True)
class Comparison:
    """A plan. Run its `jobs`, then read from the results, however many are finished."""

    rows: dict[str, tuple[Job, ...]]
    """A job for each fold, by the row's label. A row of `imported` has none."""
    references: dict[str, str]
    """For each protocol, the row that the others are tested against, if there is one."""
    protocols: tuple[str, ...]
    holdouts: tuple[Splitter, ...]
    imported: dict[str, Measured] = field(default_factory=dict)
    """The scores of results that were made elsewhere."""

    @classmethod
    def of(
        cls,
        data: Dataset,
        recipes: Iterable[Recipe] | Mapping[str, Recipe],
        protocols: Sequence[str],
        folds: int = 5,
        seed: int = 0,
        *,
        holdout: Splitter | None = None,
        ks: Sequence[int] | None = None,
        cold: int | None = None,
        watch: Watch = END_ONLY,
        baseline: bool = True,
    ) -> Comparison:
        """The model, preset and values of each recipe, beside each protocol's trivial `baseline`.

        They are scored on the test part of `holdout`, by default a random split, or on its `folds`.
        """
        named = dict(recipes) if isinstance(recipes, Mapping) else {each.label: each for each in recipes}
        if not named:
            raise ParameterError("A comparison needs at least one model.")
        hide_links = "friends" in protocols
        holdouts: Sequence[Splitter] = (
            replace(holdout or Holdout(seed=seed), hide_links=hide_links).test().folds(folds)
        )
        watch = replace(watch, by_user=len(holdouts) == 1)

        def scored(recipe: Recipe) -> Recipe:
            chosen = recipe.method
            if reason := chosen.lacks(data):
                raise DataError(reason)
            # With none possible, asking for all of them gives the error that names the choices.
            names = [name for name in protocols if name in possible_protocols(chosen, data)] or protocols
            values = dict(recipe.values)
            return Recipe.of(data, chosen, recipe.preset, values, seed, holdouts[0], names, ks, cold)

        named, references = {label: scored(recipe) for label, recipe in named.items()}, {}
        for name in protocols if baseline else ():
            if trivial := baseline_recipe(data, next(iter(named.values())), name):
                references[name] = trivial.label
                named.setdefault(trivial.label, scored(trivial))
        rows = {
            label: tuple(Job(recipe, watch).on(each) for each in holdouts) for label, recipe in named.items()
        }
        return cls(rows, references, tuple(protocols), tuple(holdouts))

    def against(self, rival: str) -> Comparison:
        """The same comparison, with every row tested against the row `rival`."""
        return replace(self, references=dict.fromkeys(self.protocols, rival))

    @cached_property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(*jobs for jobs in self.rows.values()))

    def labels(self, protocol: str) -> list[str]:
        """The rows that this protocol scores."""
        return [
            label for label, jobs in self.rows.items() if not jobs or protocol in jobs[0].recipe.protocols
        ]

    def metrics(self, protocol: str) -> list[Metric]:
        return metrics_of(protocol, self.jobs[0].recipe.ks)

    def reference(self, name: str) -> str | None:
        """The row that the others are tested against on the metric `name`."""
        return self.references.get(metric(name).protocol.name)

    def tests(self, name: str) -> int:
        """How many rows are tested against the reference, which is what each p is corrected for."""
        return max(len(self.labels(metric(name).protocol.name)) - 1, 1)

    def scores(self, results: Results, label: str, name: str) -> np.ndarray:
        """A row's score in each fold."""
        if label in self.imported:
            return np.array([self.imported[label].scores.get(name, np.nan)], float)
        return scores_of(self.rows[label], results, name)

    def sample(self, results: Results, label: str, name: str) -> Sample:
        """What a row's interval rests on: its users if there is one test part, and otherwise its folds."""
        scored = self.imported.get(label) or counted(self.rows[label][0], results)
        return (
            scored.by_user[name] if scored and name in scored.by_user else self.scores(results, label, name)
        )

    def estimate(self, results: Results, label: str, name: str) -> Estimate:
        return estimate(self.sample(results, label, name))

    def seconds(self, results: Results, label: str) -> float:
        seconds = measured(self.rows[label], results, lambda run: run.seconds)
        return float(seconds.mean()) if len(seconds) else np.nan

    def runs(self, results: Results, label: str) -> list[Run]:
        """A row's runs; none until every fold has one."""
        runs = [run for job in self.rows[label] if (run := counted(job, results))]
        return runs if len(runs) == len(self.holdouts) else []

    def difference(self, results: Results, first: str, second: str, name: str, tests: int = 1) -> Difference:
        """The row `first` less the row `second`, as one of this many `tests`."""
        samples = self.sample(results, first, name), self.sample(results, second, name)
        return paired(*samples, self.holdouts[0], tests)

    def from_reference(self, results: Results, label: str, name: str) -> Difference:
        """A row less the reference, corrected for all the rows that are tested against it."""
        reference = self.reference(name)
        if reference is None or reference == label:
            return Difference()
        return self.difference(results, label, reference, name, self.tests(name))

    def tested(self, results: Results, label: str, name: str) -> dict[str, object]:
        """The columns of a table that hold `from_reference`."""
        gap = self.from_reference(results, label, name)
        words = verdict(gap, metric(name).higher_is_better)
        return {"difference": gap.mean, "difference margin": gap.margin, "p": gap.p, "verdict": words}

    def table(self, results: Results, name: str) -> pd.DataFrame:
        """A row a model: the metric `name`, its paired test, and the rest of its protocol's metrics."""
        protocol, rows = metric(name).protocol.name, []
        for label in self.labels(protocol):
            row: dict[str, object] = {"model": label}
            for each in dict.fromkeys([name, *(each.name for each in self.metrics(protocol))]):
                found = self.estimate(results, label, each)
                row |= {each: found.mean, f"{each} margin": found.margin}
                row |= self.tested(results, label, name) if each == name else {}
            problem = problem_of(self.rows[label], results)
            rows.append(row | {"seconds": self.seconds(results, label), "problem": problem})
        return pd.DataFrame(rows)

    def groups(self, results: Results, name: str) -> dict[str, str]:
        """The metric `name` on each group that has someone to score, by the group's title."""
        cold, whole = self.jobs[0].recipe.cold, name.partition(":")[0]
        if cold is None:
            return {}
        names = {group_title(group, cold): f"{whole}:{group}" for group in GROUPS}
        return {
            title: each
            for title, each in names.items()
            if any(np.isfinite(self.scores(results, label, each)).all() for label in self.rows)
        }

    def curve(self, results: Results, label: str, name: str, training: bool = False) -> pd.DataFrame:
        """A watched iteration × fold table of one row's scores. A fold that ends early keeps its last."""
        folds = [
            pd.Series(
                {p.iteration: (p.training if training else p.held).get(name) for p in run.curve if p.held}
            )
            for run in self.runs(results, label)
        ]
        if not folds:
            return pd.DataFrame()
        # A fold's own last iteration is scored in that fold alone, so it says nothing of the others.
        watched = self.rows[label][0].watch.iterations
        table = pd.concat(folds, axis=1).sort_index().astype(float).ffill()
        return table[[step in watched or step == table.index[-1] for step in table.index]]
