"""MRNMF and its baselines: training time and memory, or with ``accuracy`` their scores over five folds.

Run ``python -m benchmarks.places [accuracy]`` with SOCIALREC_DATASETS set.
"""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import socialrec_core as sr
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout, split

DATASETS = ("foursquare-nyc", "gowalla")
METRICS = ("precision@10", "recall@10", "friend_precision@10", "friend_recall@10", "modularity")


def _load(name: str) -> Dataset:
    return sr.load(Path(os.environ["SOCIALREC_DATASETS"]) / name)


def _timed(dataset: str, model: str) -> str:
    sr.fit(model, sr.load("city"))  # Compiles the kernels.
    train = split(_load(dataset), Holdout(hide_links=True)).train
    began = time.perf_counter()
    steps = sum(1 for _ in sr.train(model, train)) - 1
    trained = time.perf_counter()
    next(sr.train(model, train, ridge=3))
    again = time.perf_counter() - trained
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"| {dataset} | {model} | {steps} | {trained - began:.2f} | {1000 * again:.0f} | {peak:.0f} |"


def main() -> None:
    print("| dataset | model | iterations | training, s | iteration 0 after a slider, ms | peak, MB |")
    print("|---" * 6 + "|")
    # A process a row, so that each starts with an empty cache and has a peak of its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for dataset in DATASETS:
            for model in ("mrnmf", "social-ease"):
                print(pool.submit(_timed, dataset, model).result(), flush=True)


def accuracy() -> None:
    """The paper presets are slow and far behind, so they get one split."""
    print(f"| dataset | model | preset | folds | {' | '.join(METRICS)} |\n|{'---|' * (4 + len(METRICS))}")
    runs = [(model, "recommended", 5) for model in ("popular", "adamic-adar", "fcm", "nmf", "nmtf", "mrnmf")]
    runs += [(model, "paper", 1) for model in ("fcm", "nmf", "nmtf", "mrnmf")]
    for dataset in DATASETS:
        data = _load(dataset)
        for model, preset, folds in runs:
            means = sr.evaluate(model, data, folds, preset=preset).mean()
            cells = (f"{means[metric]:.4f}" if metric in means else "" for metric in METRICS)
            print(f"| {dataset} | {model} | {preset} | {folds} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    accuracy() if sys.argv[1:] == ["accuracy"] else main()
