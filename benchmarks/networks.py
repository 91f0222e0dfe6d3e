"""Both networks with their communities: time, peak memory, and how good a bounded neighbour search is.

Run ``python -m benchmarks.networks`` with SOCIALREC_DATASETS set. Each dataset gets a process of its own.
"""

import numpy as np

import socialrec_core as sr
from benchmarks.measure import duration, header, in_fresh_process, peak_gb, real, row, timed
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.graphs.networks import EVIDENCE, NEIGHBOURS
from socialrec_core.graphs.similarity import nearest, pair_similarity

SIDES: tuple[Side, ...] = ("users", "items")


def similarity_found(data: Dataset, side: Side, sample: int = 40) -> float:
    """The neighbours' total similarity as a share of the true nearest ones', over a sample of nodes."""
    evidence = dict(zip(("min_overlap", "shrinkage"), EVIDENCE[data.kind], strict=True))
    everyone = np.arange(len(data.ids(side)))
    nodes, best = np.random.default_rng(0).choice(everyone, sample), 0.0
    for node in nodes:
        others = np.delete(everyone, node)
        scores = pair_similarity(data, side, np.full(len(others), node), others, **evidence)
        best += np.sort(scores)[-NEIGHBOURS:].clip(0).sum()
    return nearest(data, side, NEIGHBOURS, **evidence)[nodes].sum() / best


def _cells(source: str | int) -> list[str]:
    sr.network(sr.load("classroom"))
    data = sr.load(real(source)) if isinstance(source, str) else long_tailed(source, 0)
    seconds = sum(timed(sr.network, data, side)[0] for side in SIDES)
    cells = [data.name, duration(seconds), f"{peak_gb():.2f} GB"]
    return cells + [f"{similarity_found(data, side):.0%}" for side in SIDES]


def main() -> None:
    header("both networks", "time", "peak memory", "true neighbours' similarity found: users", "items")
    for source in ("epinions", 10**6, 10**7):
        row(*in_fresh_process(_cells, source))


if __name__ == "__main__":
    main()
