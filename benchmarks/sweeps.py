"""Times a sweep and a whole lesson on FilmTrust, each from an empty cache: `python -m benchmarks.sweeps`."""

from collections.abc import Sequence

import socialrec_core as sr
from benchmarks.measure import duration, header, real, row, timed
from socialrec_core.compute.cache import clear_cache
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.jobs import Job, perform
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.papers import LESSONS, PAPERS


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


def lesson(data: sr.Dataset) -> Sequence[Job]:
    """Every slide's pictures, and every experiment and verdict with both presets."""
    for slide in LESSONS["imf"].slides("paper", 0.6):
        slide.pictures()
    plans = [(each, plan) for each in PAPERS["imf"].experiments for plan in each.plans(data).values()]
    results = completed(data, [job for _, plan in plans for job in plan.jobs])
    for experiment, plan in plans:
        for claim in experiment.claims:
            claim.finding(plan, results)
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
    header("FilmTrust, 5 folds", "runs", "time", "target")
    for title, work, target in (
        ("11-point ω sweep", sweep, "≤ 5 s"),
        ("the same, one run at a time and nothing reused", sweep_without_reuse, ""),
        ("the whole IMF lesson, both presets", lesson, "≤ 60 s"),
    ):
        clear_cache()
        seconds, runs = timed(work, data)
        row(title, len(runs), duration(seconds), target)


if __name__ == "__main__":
    main()
