"""Both networks with their communities: time, peak memory, and how good a bounded neighbour search is.

Run ``python -m benchmarks.networks`` with SOCIALREC_DATASETS set. Each dataset gets a process of its own.
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import socialrec_core as sr
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.graphs.networks import EVIDENCE, NEIGHBOURS
from socialrec_core.graphs.similarity import nearest, pair_similarity

SIDES: tuple[Side, ...] = ("users", "items")


def similarity_found(data: Dataset, side: Side, sample: int = 40) -> float:
    """The neighbours' total similarity as a share of the true nearest ones', over a sample of nodes."""
    evidence = dict(zip(("min_overlap", "shrinkage"), EVIDENCE[data.kind], strict=True))
    everyone = np.arange(len(data.ids(side)))
    rows, best = np.random.default_rng(0).choice(everyone, sample), 0.0
    for row in rows:
        others = np.delete(everyone, row)
        scores = pair_similarity(data, side, np.full(len(others), row), others, **evidence)
        best += np.sort(scores)[-NEIGHBOURS:].clip(0).sum()
    return nearest(data, side, NEIGHBOURS, **evidence)[rows].sum() / best


def _row(source: str | int) -> str:
    sr.network(sr.load("classroom"))
    real = isinstance(source, str)
    data = sr.load(Path(os.environ["SOCIALREC_DATASETS"]) / source) if real else long_tailed(source, 0)
    start, cpu = time.perf_counter(), time.process_time()
    for side in SIDES:
        sr.network(data, side)
    seconds = f"{time.perf_counter() - start:.2f} s | {time.process_time() - cpu:.2f} s"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    found = " | ".join(f"{similarity_found(data, side):.0%}" for side in SIDES)
    return f"| {data.name} | {seconds} | {peak:.2f} GB | {found} |"


def main() -> None:
    print(
        "| both networks | time | CPU time | peak memory | similarity found: users | items |\n|" + "---|" * 6
    )
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for row in pool.map(_row, ("filmtrust", "epinions", 10**6, 10**7)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
