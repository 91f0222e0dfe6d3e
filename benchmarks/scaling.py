"""How much longer each job takes for ten times the data: ``python -m benchmarks.scaling``.

The data is synthetic, with 100,000 and 1M ratings. It has ten times the users and the items too, so work
that compares every user with every item would take a hundred times as long.
"""

import timeit
from collections.abc import Callable, Iterator
from functools import partial

import socialrec_core as sr
from benchmarks.measure import duration, header, row
from socialrec_core.compute.cache import clear_cache
from socialrec_core.data.splits import Holdout, split
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.evaluation.protocols import score

SIZES = (100_000, 1_000_000)


def jobs(data: sr.Dataset) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "both networks", lambda: [sr.network(data, side) for side in ("users", "items")]
    yield "fit `user-knn`", partial(sr.fit, "user-knn", data)
    for name in ("popular", "bias", "item-knn"):
        yield f"everyone's top 10, `{name}`", sr.fit(name, data).recommend_all
    parts = split(data, Holdout(hide_links=True))
    for name in ("adamic-adar", "nmf", "mrnmf"):
        yield f"friend scoring, `{name}`", partial(score, sr.fit(name, parts.train), parts, ["friends"])


def main() -> None:
    small, large = (
        {
            name: min(timeit.repeat(work, clear_cache, number=1, repeat=3))
            for name, work in jobs(long_tailed(size))
        }
        for size in SIZES
    )
    header("from an empty cache", "100,000 ratings", "1M", "ratio (≤ 15×)")
    for name in small:
        row(name, duration(small[name]), duration(large[name]), f"{large[name] / small[name]:.0f}×")


if __name__ == "__main__":
    main()
