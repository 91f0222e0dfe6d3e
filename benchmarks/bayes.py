"""bayes-social against myFM on one 80/20 split: ``python -m benchmarks.bayes [DATASET ...]``."""

import sys

import numpy as np
from scipy.sparse import csr_matrix, eye_array, hstack

import socialrec_core as sr
from benchmarks.measure import duration, header, real, row, timed
from benchmarks.training import time_to
from socialrec_core.data.sparse import entry_rows, pattern, transpose, unit_rows
from socialrec_core.data.splits import Holdout, Split, split
from socialrec_core.evaluation.metrics import rating_errors

DATASETS = ("filmtrust", "movielens-small", "yelp")
RANK, SAMPLES = 10, 200


def myfm(parts: Split) -> tuple[float, float]:
    """Seconds to fit, and RMSE. It gets who rated what on both sides, as in its authors' best set-up."""
    from myfm import MyFMRegressor, RelationBlock

    seen = pattern(parts.train.matrix)
    sides = [
        csr_matrix(hstack([eye_array(each.shape[0]), unit_rows(each)])) for each in (seen, transpose(seen))
    ]

    def blocks(cells):
        return [RelationBlock(*each) for each in zip((entry_rows(cells), cells.indices), sides, strict=True)]

    model, groups = MyFMRegressor(RANK, random_seed=0), [*seen.shape, *reversed(seen.shape)]
    options = {
        "X_rel": blocks(seen),
        "group_shapes": groups,
        "n_iter": SAMPLES,
        "n_kept_samples": SAMPLES - 10,
    }
    seconds, _ = timed(model.fit, None, parts.train.matrix.data, **options)
    predicted = np.clip(model.predict(None, blocks(parts.held)), *parts.train.scale)
    return seconds, rating_errors(predicted, parts.held)["rmse"].value


def main(names: tuple[str, ...] = DATASETS) -> None:
    sr.fit("bayes-social", sr.load("classroom"))  # Compiles the kernels.
    ours = (
        "`bayes-social` gets there in",
        "share of its time (≤ 0.2)",
        "ends at",
        "after",
        "90% intervals cover",
    )
    header("dataset", "myFM's RMSE", "its time", *ours)
    for name in names:
        parts = split(sr.load(real(name)), Holdout())
        theirs, rmse = myfm(parts)
        reached, final = time_to("bayes-social", parts, rmse)
        whole, model = timed(sr.fit, "bayes-social", parts.train)
        low, high = model.bounds(entry_rows(parts.held), parts.held.indices, 0.9)
        covered = ((low <= parts.held.data) & (parts.held.data <= high)).mean()
        speed = duration(theirs), duration(reached), f"{reached / theirs:.2f}"
        row(name, f"{rmse:.4f}", *speed, f"{final:.4f}", duration(whole), f"{covered:.1%}")


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or DATASETS)
