"""From "which model?" to an answer: a comparison, its ranking, and a network test of the best."""

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import unknown, written
from socialrec_core.data.splits import Holdout, Splitter, split
from socialrec_core.data.splits.base import checked_count
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.executors import Executor, complete
from socialrec_core.evaluation.groups import COLD
from socialrec_core.evaluation.imported import measure_table
from socialrec_core.evaluation.jobs import Job, Results
from socialrec_core.evaluation.lineup import lineup
from socialrec_core.evaluation.network_test import (
    NETWORK_TEST_PROTOCOLS,
    can_drop_network,
    may_read_network,
    network_finding,
    network_test,
)
from socialrec_core.evaluation.protocols import Measured, checked_ks, metric
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Watch
from socialrec_core.evaluation.statistics import written_p, written_score, written_share
from socialrec_core.models.method import Method, method

Entrant = str | Method | Recipe

# Convergence curves score this many users. Ranking a whole catalogue costs far more than scoring ratings.
_WATCHED_USERS = {"error": 5000, "order": 5000}
_WATCHED_FOR_LISTS = 300


def name_of(recipe: Recipe) -> str:
    """A row's name in Python and on the command line, such as ``imf`` or ``imf (paper) omega=0.4``."""
    changes = (f"{name}={written(value)}" for name, value in recipe.values)
    return " ".join([recipe.model + " (paper)" * (recipe.preset == "paper"), *changes])


def _recipe(data: Dataset, entrant: Entrant, holdout: Splitter, folds: int) -> Recipe:
    """Tuned values may be scored only on the test part of the split on which they were tuned."""
    if not isinstance(entrant, Recipe):
        return Recipe.of(data, entrant)
    if entrant.values and folds > 1:
        raise ParameterError(
            f"{entrant.label} has tuned values, and the other folds test on cells that tuning has read. "
            "Compare it on one test part."
        )
    if entrant.values and replace(entrant.holdout, hide_links=False).test() != holdout:
        tuned = entrant.holdout
        raise ParameterError(
            f"{entrant.label} was set on another split ({tuned.label}, seed {tuned.seed}), so tuning may "
            "have read this test part. Compare it on that split, or tune it on this one."
        )
    return entrant


@dataclass(frozen=True, eq=False)
class Contest:
    """A plan for one dataset and one deciding metric. `play` runs it, and the rest reads what is finished."""

    data: Dataset
    comparison: Comparison
    metric: str
    names: dict[str, str]
    """Each row's name, by its label."""
    rival: str | None = None
    """The row that the others are tested against; None for the best."""
    network_row: str | None = None
    """The row to test the network on; None for the best of those that read it."""

    @classmethod
    def of(
        cls,
        data: Dataset,
        name: str,
        holdout: Splitter,
        models: Iterable[Entrant] | None = None,
        *,
        folds: int = 1,
        ks: Iterable[int] | None = None,
        cold: int = COLD,
        rival: str | None = None,
        tables: Mapping[str, pd.DataFrame] | None = None,
    ) -> Contest:
        """`models`, or the usual ones, judged by the metric `name` on the test part of `holdout`.

        `tables` are results made elsewhere, by name. A `rival` is a row's name, or one more model's.
        """
        judge, tables = metric(name), tables or {}
        protocol, holdout = judge.protocol.name, replace(holdout, hide_links=False).test()
        if checked_count(folds) > 1 and not isinstance(holdout, Holdout):
            raise ParameterError(f"Only a random split has folds, and this one is {holdout.label}.")
        if models is None and not (models := lineup(data, protocol)):
            raise DataError(f"No model can be scored by {judge.label} on this dataset.")
        recipes = [_recipe(data, each, holdout, folds) for each in models]
        by_name = {name_of(recipe): recipe for recipe in recipes}
        if rival is not None and rival not in by_name and rival not in tables:
            by_name[rival] = _rival(data, rival, [*by_name, *tables])
        titles = [recipe.label for recipe in by_name.values()]
        # A plug-in may have taken another model's title.
        labels = {key: each.label if titles.count(each.label) == 1 else key for key, each in by_name.items()}
        usual = judge.protocol.ks if judge.k in judge.protocol.ks else ()
        ks = checked_ks([*(checked_ks(ks) or usual), judge.k]) if judge.k else None
        comparison = Comparison.of(
            data,
            {labels[key]: recipe for key, recipe in by_name.items()},
            [protocol],
            folds,
            holdout.seed,
            holdout=holdout,
            ks=None if ks == judge.protocol.ks else ks,
            cold=cold,
            watch=Watch(NOW_AND_THEN, _WATCHED_USERS.get(protocol, _WATCHED_FOR_LISTS)),
            baseline=False,
        )
        contest = cls(data, comparison, name, {label: key for key, label in labels.items()})
        for label, table in tables.items():
            contest = contest.with_row(label, contest.measure(label, table))
        return contest if rival is None else replace(contest, rival=labels.get(rival, rival))

    def measure(self, label: str, table: pd.DataFrame) -> Measured:
        """The scores of a table of predictions or lists, which must match this contest's split."""
        plan, recipe = self.comparison, self.comparison.jobs[0].recipe
        if len(plan.holdouts) > 1:
            raise ParameterError(f"{label} was made for one test part, so it cannot be compared over folds.")
        parts = split(self.data, recipe.holdout)
        return measure_table(label, table, parts, plan.protocols[0], recipe.ks, recipe.cold)

    def with_row(self, label: str, scores: Measured) -> Contest:
        """The same contest with one more row, of results made elsewhere."""
        while label in self.names or label in self.names.values():
            label += " (imported)"
        plan = self.comparison
        plan = replace(plan, rows=plan.rows | {label: ()}, imported=plan.imported | {label: scores})
        return replace(self, comparison=plan, names=self.names | {label: label})

    def ranking(self, results: Results) -> list[str]:
        """The rows that have a score, best first."""
        sign = -1 if metric(self.metric).higher_is_better else 1
        scores = {row: self.comparison.scores(results, row, self.metric).mean() for row in self.names}
        return sorted((row for row in scores if np.isfinite(scores[row])), key=lambda row: sign * scores[row])

    def ranked(self, results: Results) -> Comparison:
        """The comparison with its best row first, and with the rival as its reference."""
        order = list(dict.fromkeys([*self.ranking(results), *self.names]))
        rows = {label: self.comparison.rows[label] for label in order}
        return replace(self.comparison, rows=rows).against(self.reference(results))

    def reference(self, results: Results) -> str:
        """The row that the others are tested against."""
        return self.rival or [*self.ranking(results), *self.names][0]

    @property
    def network_rows(self) -> list[str]:
        """The rows on which the network can be tested."""
        if not self.data.has("links") or self.comparison.protocols[0] not in NETWORK_TEST_PROTOCOLS:
            return []
        recipes = {label: jobs[0].recipe for label, jobs in self.comparison.rows.items() if jobs}
        return [
            row for row, each in recipes.items() if can_drop_network(each.method) and may_read_network(each)
        ]

    def network_test(self, results: Results) -> Comparison | None:
        """Until the best is known, the first row stands in for it, so that no core waits for the slowest."""
        rows = self.network_rows
        if self.network_row is None and all(job in results for job in self.comparison.jobs):
            rows = [row for row in self.ranking(results) if row in rows]
        return network_test(self.comparison, self.network_row or rows[0]) if rows else None

    def jobs(self, results: Results) -> list[Job]:
        """What is to be run, as far as `results` tell."""
        test = self.network_test(results)
        return list(dict.fromkeys([*self.comparison.jobs, *(test.jobs if test else ())]))

    def finished(self, results: Results) -> bool:
        return all(job in results for job in self.jobs(results))

    def play(self, results: Results, executor: Executor | None = None) -> Generator[tuple[int, int]]:
        """Add the missing runs to `results`, and keep telling how many are finished out of how many."""
        while not self.finished(results):
            jobs = self.jobs(results)
            with closing(complete(self.data, jobs, results, executor)) as counts:
                yield from ((count, len(jobs)) for count in counts)

    def answer(self, results: Results) -> str:
        """One sentence: which model wins, by how much, how surely, and whether the network helped."""
        if not (ranking := self.ranking(results)):
            return "No model has a score, because each failed or the test part holds nothing to score."
        network = self._network_clause(results)
        return self._lead(results, *ranking[:2]) + (f", and {network}." if network else ".")

    def _lead(self, results: Results, best: str, second: str | None = None) -> str:
        plan, name = self.comparison, self.metric
        score = f"{metric(name).label} {written_score(plan.scores(results, best, name).mean())}"
        if second is None:
            return f"{best} scores {score}"
        gap = plan.difference(results, best, second, name, plan.tests(name))
        if gap.mean == 0:
            return f"{best} and {second} tie with {score}"
        lead = f"with {score}, {written_share(gap.share)} better than {second}"
        if np.isnan(gap.p):
            return f"{best} comes first {lead} (one test part cannot say how surely)"
        if gap.significant:
            return f"{best} wins {lead} (a clear lead, p {written_p(gap.p)})"
        return f"{best} comes first {lead} (a lead within noise, p {written_p(gap.p)})"

    def _network_clause(self, results: Results) -> str:
        if self.comparison.protocols[0] not in NETWORK_TEST_PROTOCOLS:
            return ""
        if not self.data.has("links"):
            return "this dataset has no network that could help"
        if test := self.network_test(results):
            return network_finding(test, results, self.metric)[1]
        return "no model here uses the network as an aid"


def _rival(data: Dataset, name: str, rows: list[str]) -> Recipe:
    try:
        return Recipe.of(data, method(name))
    except ParameterError:
        raise unknown("rival", name, rows) from None
