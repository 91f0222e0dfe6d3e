"""Everyone's lists from the two strongest models: ``python -m benchmarks.lists [DATASET ...]``."""

import sys
import time

import socialrec_core as sr
from benchmarks.measure import duration, header, in_fresh_process, peak_gb, real, row
from socialrec_core.compute.threads import threads
from socialrec_core.data.synthetic import long_tailed

DATASETS = ("published/douban-book", "published/yelp", "gowalla")


def social_ease(name: str) -> tuple[float, float, float]:
    """Seconds of processor time to fit and to list, and the peak memory."""
    sr.fit("social-ease", sr.load("city")).recommend_all()  # Loads the kernels.
    data, start = sr.load(real(name)), time.process_time()
    model = sr.fit("social-ease", data)
    fitted = time.process_time()
    model.recommend_all(20)
    return fitted - start, time.process_time() - fitted, peak_gb()


def bayes_social() -> float:
    """The model is as wide after six iterations as it ever gets."""
    sr.fit("bayes-social", sr.load("classroom"), iterations=1).recommend_all()
    model = sr.fit("bayes-social", long_tailed(1_000_000), iterations=6)
    with threads(1):
        start = time.process_time()
        model.recommend_all(10)
    return time.process_time() - start


def main(names: tuple[str, ...] = DATASETS) -> None:
    header("dataset", "fit `social-ease`", "everyone's top 20", "both, in processor time", "memory (≤ 1 GB)")
    for name in names:
        fit, lists, memory = in_fresh_process(social_ease, name)
        row(name, duration(fit), duration(lists), duration(fit + lists), f"{memory:.2f} GB")
    header("dataset", "everyone's top 10 from `bayes-social`, on one core")
    row("1M, synthetic", duration(bayes_social()))


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or DATASETS)
