"""Times a sweep and a whole lesson on FilmTrust, each from an empty cache: `python -m benchmarks.sweeps`."""

from collections.abc import Sequence

import socialrec_core as sr
from benchmarks.measure import duration, header, real, row, timed
from socialrec_core.compute.cache import clear_cache
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.jobs import Job, Results, perform
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.papers import PAPERS
from socialrec_core.papers.trial import Trial


def _sweep_jobs(data: sr.Dataset) -> list[Job]:
    return Sweep.of(data, Recipe.of(data, "imf"), {"omega": [step / 10 for step in range(11)]}).jobs


def sweep(data: sr.Dataset) -> Sequence[Job]:
    return list(completed(data, _sweep_jobs(data)))


def sweep_without_reuse(data: sr.Dataset) -> Sequence[Job]:
    jobs = _sweep_jobs(data)
    for job in jobs:
        clear_cache()
        perform(data, job)
    return jobs


def trial(data: sr.Dataset) -> Sequence[Job]:
    """Every experiment and verdict of the IMF paper, under all three readings."""
    work, results = Trial.of(PAPERS["imf"], data), Results()
    while jobs := work.pending(results):
        results |= completed(work.data, jobs)
    work.report(results)
    return list(results)


def main() -> None:
    data = sr.load(real("filmtrust"))
    for model, preset in (
        ("imf", "recommended"),
        ("imf", "paper"),
        ("sr2", "paper"),
        ("sodimrec", "recommended"),
    ):
        sr.fit(model, data, preset, iterations=1)  # Compiles the kernels.
    header("FilmTrust", "runs", "time", "target")
    for title, work, target in (
        ("11-point ω sweep", sweep, "≤ 5 s"),
        ("the same, one run at a time and nothing reused", sweep_without_reuse, ""),
        ("the whole IMF trial, three readings", trial, "≤ 60 s"),
    ):
        clear_cache()
        seconds, runs = timed(work, data)
        row(title, len(runs), duration(seconds), target)


if __name__ == "__main__":
    main()
