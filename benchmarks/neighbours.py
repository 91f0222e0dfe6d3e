"""Pearson neighbours on MovieLens small, against Surprise's similarity matrix.

Run ``python -m benchmarks.neighbours`` where scikit-surprise is installed, with SOCIALREC_DATASETS set.
Surprise is timed on its dense matrix alone: choosing the neighbours from it would come on top.
"""

import timeit
from functools import partial

import numpy as np

import socialrec_core as sr
from benchmarks.measure import duration, fastest, header, real, row
from socialrec_core.compute.cache import clear_cache
from socialrec_core.data.sparse import entry_rows, transpose
from socialrec_core.graphs.similarity import nearest

K = 40


def main() -> None:
    from surprise.similarities import pearson

    data = sr.load(real("movielens-small"))
    header(f"Pearson neighbours, k = {K}", "Surprise", "socialrec", "ratio (≥ 10×)", "largest difference")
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
        theirs, ours = fastest(peer, repeats=3), min(timeit.repeat(search, clear_cache, number=1, repeat=10))
        row(side, duration(theirs), duration(ours), f"{theirs / ours:.1f}×", f"{difference:.0e}")


if __name__ == "__main__":
    main()
