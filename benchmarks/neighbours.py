"""Pearson neighbours on MovieLens small, against Surprise's similarity matrix.

Run ``python -m benchmarks.neighbours`` where scikit-surprise is installed, with SOCIALREC_DATASETS set.
Surprise is timed on its dense matrix alone: choosing the neighbours from it would come on top.
"""

import os
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import socialrec_core as sr
from socialrec_core.compute.reuse import forget
from socialrec_core.data.sparse import entry_rows, transpose
from socialrec_core.graphs.similarity import nearest

K = 40


def main() -> None:
    from surprise.similarities import pearson

    data = sr.load(Path(os.environ["SOCIALREC_DATASETS"]) / "movielens-small")
    print(f"| Pearson neighbours, k = {K} | Surprise | socialrec | ratio | largest difference |")
    print("|---" * 5 + "|")
    for side, columns in (("users", transpose(data.matrix)), ("items", data.matrix)):
        raters = {column: [] for column in range(columns.shape[0])}
        for column, *entry in zip(
            *(each.tolist() for each in (entry_rows(columns), columns.indices, columns.data)), strict=True
        ):
            raters[column].append(tuple(entry))
        peer = partial(pearson, columns.shape[1], raters, 3)
        search = partial(nearest, data, side, K, min_overlap=3, shrinkage=0)
        found = search().tocoo()
        difference = np.abs(peer()[found.row, found.col] - found.data).max()
        theirs, ours = (
            min(timeit.repeat(peer, number=1, repeat=2)),
            min(timeit.repeat(search, forget, number=1)),
        )
        print(
            f"| {side} | {theirs:.3f} s | {ours:.3f} s | {theirs / ours:.1f}× | {difference:.0e} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
