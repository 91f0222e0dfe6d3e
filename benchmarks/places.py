"""Training time and memory on check-ins: ``python -m benchmarks.places``."""

import socialrec_core as sr
from benchmarks.measure import duration, header, in_fresh_process, peak_gb, real, row, timed
from socialrec_core.data.splits import Holdout, split


def _cells(dataset: str, model: str) -> tuple[str, str]:
    sr.fit(model, sr.load("city"))  # Compiles the kernels.
    train = split(sr.load(real(dataset)), Holdout(hide_links=True)).train
    return duration(timed(sr.fit, model, train)[0]), f"{peak_gb():.2f} GB"


def main() -> None:
    header("dataset", "model", "training from an empty cache", "peak memory")
    for dataset in ("foursquare-nyc", "gowalla"):
        for model in ("mrnmf", "social-ease"):
            row(dataset, f"`{model}`", *in_fresh_process(_cells, dataset, model))


if __name__ == "__main__":
    main()
