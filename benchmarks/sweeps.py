"""Times a sweep and a whole lesson on FilmTrust, each from an empty cache: `python -m benchmarks.sweeps`."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

import socialrec_core as sr
from socialrec_core.compute.reuse import forget
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.jobs import Job, perform
from socialrec_core.evaluation.papers import PAPERS
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.plots.lessons import LESSONS


def _sweep_jobs(data: sr.Dataset) -> list[Job]:
    return Sweep.of(data, Recipe.of(data, "imf"), {"omega": [step / 10 for step in range(11)]}).jobs


def sweep(data: sr.Dataset) -> Sequence[Job]:
    return list(completed(data, _sweep_jobs(data)))


def sweep_without_reuse(data: sr.Dataset) -> Sequence[Job]:
    jobs = _sweep_jobs(data)
    for job in jobs:
        forget()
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
    if not os.environ.get("SOCIALREC_DATASETS"):
        raise SystemExit("Set SOCIALREC_DATASETS to a folder that holds filmtrust.")
    data = sr.load(Path(os.environ["SOCIALREC_DATASETS"]) / "filmtrust")
    for model, preset in (
        ("imf", "recommended"),
        ("imf", "paper"),
        ("sr2", "paper"),
        ("sodimrec", "recommended"),
    ):
        sr.fit(model, data, preset, iterations=1)  # Compiles the kernels.
    print("| FilmTrust, 5 folds | runs | seconds | CPU seconds | target |\n|---|---|---|---|---|")
    for title, work, target in (
        ("11-point ω sweep", sweep, "≤ 5"),
        ("the same, one run at a time and nothing reused", sweep_without_reuse, ""),
        ("the whole IMF lesson, both presets", lesson, "≤ 60"),
    ):
        forget()
        wall, cpu = time.perf_counter(), time.process_time()
        runs = len(work(data))
        print(
            f"| {title} | {runs} | {time.perf_counter() - wall:.1f} | {time.process_time() - cpu:.1f} |"
            f" {target} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
