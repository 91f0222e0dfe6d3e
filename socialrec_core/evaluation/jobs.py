"""The unit of work of sweeps, searches and comparisons: one run, and what is kept of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Splitter
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.relinking import Links, with_links
from socialrec_core.evaluation.runs import END_ONLY, Recipe, Run, Watch, finish


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    watch: Watch = END_ONLY
    links: Links = "real"

    def on(self, holdout: Splitter) -> Job:
        """The same job on another split."""
        return replace(self, recipe=self.recipe.on(holdout))


Results = dict[Job, Run]
"""The finished jobs of one dataset. Every plan reads from it, so no job is done twice."""


def perform(data: Dataset, job: Job) -> Run:
    """Do one job. One that cannot be done gives a failed run, so that the others go on."""
    try:
        return finish(with_links(data, job.links, job.recipe.seed), job.recipe, job.watch)
    except SocialrecError as error:
        return Run(job.recipe, data.name, data.fingerprint, (), {}, "failed", str(error))


def counted(job: Job, results: Results) -> Run | None:
    """The job's run, unless it is unfinished, has diverged or has failed."""
    run = results.get(job)
    return None if run is None or run.problem else run


def measured(jobs: Sequence[Job], results: Results, read: Callable[[Run], float]) -> np.ndarray:
    """A number from each job's run; NaN where it is unfinished or has failed."""
    runs = (counted(job, results) for job in jobs)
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
