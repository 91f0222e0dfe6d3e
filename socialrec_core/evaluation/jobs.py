"""The unit of work of sweeps, searches and comparisons: one run, and what is kept of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Part
from socialrec_core.data.sparse import entry_rows, from_entries, row_sizes
from socialrec_core.data.splits import Holdout, split
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.protocols import Scores, only_users, score
from socialrec_core.evaluation.runs import END_ONLY, Recipe, Run, Watch, moments

COLD = 5
"""A cold user has at most this many interactions in the training part."""

Links = Literal["real", "shuffled", "none"]


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    watch: Watch = END_ONLY
    links: Links = "real"
    groups: bool = False
    """Also score each group of `user_groups` apart."""

    def on(self, holdout: Holdout) -> "Job":
        """The same job on another split. It keeps hiding links if it did."""
        holdout = replace(holdout, hide_links=holdout.hide_links or self.recipe.holdout.hide_links)
        return replace(self, recipe=replace(self.recipe, holdout=holdout))


@dataclass(frozen=True)
class Outcome:
    """A run, or the reason why there is none to count. Such a job leaves a gap in tables and curves."""

    run: Run | None = None
    groups: dict[str, Scores] = field(default_factory=dict)
    problem: str = ""


Results = dict[Job, Outcome]
"""The finished jobs of one dataset. Every plan reads from it, so no job is done twice."""


def perform(data: Dataset, job: Job, cancelled: Callable[[], bool] = bool) -> Outcome:
    """Do one job. `cancelled` is asked after each iteration."""
    try:
        for moment in moments(with_links(data, job.links, job.recipe.seed), job.recipe, job.watch):
            if moment.run is None and cancelled():
                return Outcome(problem="Stopped.")
    except SocialrecError as error:
        return Outcome(problem=str(error))
    run, recipe = moment.run, job.recipe
    assert run is not None
    if run.ending == "diverged":
        return Outcome(problem=run.notice)
    if not job.groups:
        return Outcome(run)
    parts = split(data, recipe.holdout)
    groups = {
        name: score(moment.step.model, only_users(parts, members), recipe.protocols, recipe.ks)
        for name, members in user_groups(parts.train).items()
    }
    return Outcome(run, groups)


def user_groups(train: Dataset) -> dict[str, np.ndarray]:
    """A mask of users for each group."""
    cold, linked = row_sizes(train.matrix) <= COLD, row_sizes(train.friends) > 0
    by_links = {"With friends": linked, "Without friends": ~linked} if linked.any() else {}
    return {f"Cold (≤ {COLD})": cold, f"Active (> {COLD})": ~cold} | by_links


class _Unlinked(Dataset):
    """Has a network in which nobody is linked, so that a model that needs a network still trains."""

    def has(self, part: Part) -> bool:
        return part == "links" or super().has(part)

    @cached_property
    def fingerprint(self) -> str:
        return f"{super().fingerprint} unlinked"


def with_links(data: Dataset, links: Links, seed: int) -> Dataset:
    return data if links == "real" else _relinked(data, links, seed)


@cached
def _relinked(data: Dataset, links: Links, seed: int) -> Dataset:
    """Shuffling makes the linked users trade places: the network keeps its shape and loses its meaning."""
    if links == "none":
        parts = {part.name: getattr(data, part.name) for part in fields(Dataset)}
        return _Unlinked(**parts | {"links": csr_array(data.links.shape)})
    linked = np.flatnonzero(row_sizes(data.friends))
    moved = np.arange(len(data.users))
    moved[linked] = np.random.default_rng(seed).permutation(linked)
    ends = moved[entry_rows(data.links)], moved[data.links.indices]
    return replace(data, links=from_entries(*ends, data.links.data, data.links.shape))


def measured(jobs: Sequence[Job], results: Results, read: Callable[[Run], float]) -> np.ndarray:
    """A number from each job's run; NaN where it is unfinished or has failed."""
    runs = (results.get(job, Outcome()).run for job in jobs)
    return np.array([np.nan if run is None else read(run) for run in runs], dtype=float)


def scores_of(jobs: Sequence[Job], results: Results, metric: str, iteration: int | None = None) -> np.ndarray:
    """Each job's final held-out score, or its score at a watched iteration or at an earlier end."""

    def read(run: Run) -> float:
        early = iteration is not None and iteration < run.iterations
        scores = next(p.held for p in run.curve if p.iteration == iteration) if early else run.scores
        return scores.get(metric, np.nan)

    return measured(jobs, results, read)


def problem_of(jobs: Iterable[Job], results: Results) -> str:
    """Why the first of these jobs that failed did; empty if none has."""
    return next((results[job].problem for job in jobs if job in results and results[job].problem), "")
