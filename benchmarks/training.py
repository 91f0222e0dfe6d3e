"""Training and listing against LensKit, implicit and Surprise: ``python -m benchmarks.training``."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

import socialrec_core as sr
from benchmarks.measure import duration, fastest, header, real, row, timed
from socialrec_core.compute.cache import clear_cache
from socialrec_core.data.sparse import pattern
from socialrec_core.data.splits import Holdout, Split, split
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.evaluation.metrics import rating_errors
from socialrec_core.evaluation.protocols import score
from socialrec_core.models.bpr import PASSES_PER_ITERATION, BPRParams
from socialrec_core.models.parts.factors import FactorModel

THREADS = 2


def als_sweeps(data: sr.Dataset) -> None:
    """Ours also learns the biases and measures the loss in each sweep."""
    from lenskit.als import BiasedMFScorer
    from lenskit.config import ParallelSettings
    from lenskit.data import from_interactions_df
    from lenskit.parallel import init_threading
    from lenskit.training import TrainingOptions

    init_threading(ParallelSettings(num_threads=THREADS))
    cells = data.matrix.tocoo()
    table = from_interactions_df(
        pd.DataFrame({"user_id": cells.row, "item_id": cells.col, "rating": cells.data})
    )
    header("ALS sweep, 1M synthetic ratings", "LensKit", "socialrec", "ratio", "target")
    for factors, target in ((5, 2), (16, 3.5), (64, 2)):
        trainer = BiasedMFScorer(embedding_size=factors).create_trainer(table, TrainingOptions(rng=0))
        steps = sr.train("mf", data, factors=factors)
        next(steps)
        theirs, ours = fastest(trainer.train_epoch), fastest(next, steps)
        row(f"k = {factors}", duration(theirs), duration(ours), f"{theirs / ours:.1f}×", f"≥ {target}×")


def _their_bpr(parts: Split, factors: int, passes: int, rate: float = 0.01, ridge: float = 0.01):
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    model = BayesianPersonalizedRanking(
        factors, rate, ridge, iterations=passes, num_threads=THREADS, random_state=0
    )
    model.fit(csr_matrix(pattern(parts.train.matrix), dtype=np.float32), show_progress=False)
    return model


def _ndcg(model, parts: Split) -> float:
    if not isinstance(model, FactorModel):
        sides = (np.pad(each, ((0, 0), (0, 1))) for each in (model.user_factors, model.item_factors))
        model = FactorModel(parts.train, *sides)
    return score(model, parts, ["top-n"])["topn_ndcg@10"]


def bpr(datasets: list[sr.Dataset]) -> None:
    """Whole fits of equally many samples. implicit's rate and ridge are searched on the validation part."""
    factors, passes = BPRParams().factors, BPRParams().iterations * PASSES_PER_ITERATION
    header(
        f"BPR, k = {factors}",
        "implicit, samples/s",
        "socialrec",
        "ratio (≥ 3×)",
        "NDCG@10: implicit",
        "socialrec",
    )
    for data in datasets:
        tuning, parts = split(data, Holdout(part="validation")), split(data, Holdout())
        grid = product((0.003, 0.01, 0.05), (0.003, 0.03))
        best = max(grid, key=lambda each: _ndcg(_their_bpr(tuning, factors, passes, *each), tuning))
        theirs = fastest(_their_bpr, parts, factors, passes, *best, repeats=2)
        ours = fastest(sr.fit, "bpr", parts.train, repeats=2)
        rates = (f"{passes * parts.train.matrix.nnz / each / 1e6:.0f}M" for each in (theirs, ours))
        models = _their_bpr(parts, factors, passes, *best), sr.fit("bpr", parts.train)
        row(data.name, *rates, f"{theirs / ours:.1f}×", *(f"{_ndcg(each, parts):.4f}" for each in models))


def top_ten(datasets: list[sr.Dataset]) -> None:
    """The same factors go to both. Ours also builds a table of text ids."""
    from implicit.cpu.als import AlternatingLeastSquares

    header("top 10 for all users, k = 32", "implicit", "socialrec", "ratio (≥ 1×)")
    for data in datasets:
        model, peer = sr.fit("bpr", data, iterations=5), AlternatingLeastSquares(num_threads=THREADS)
        peer.user_factors, peer.item_factors = (each[:, :-1].copy() for each in (model.users, model.items))
        theirs = fastest(peer.recommend, np.arange(len(data.users)), csr_matrix(data.matrix), repeats=2)
        ours = fastest(model.recommend_all, repeats=2)
        row(data.name, duration(theirs), duration(ours), f"{theirs / ours:.1f}×")


def _their_svd(parts: Split, factors: int, epochs: int, rate: float, ridge: float) -> tuple[float, float]:
    """Seconds to fit, and RMSE."""
    from surprise import SVD, Dataset, Reader

    table = Dataset.load_from_df(parts.train.interactions, Reader(rating_scale=parts.train.scale))
    model = SVD(factors, epochs, lr_all=rate, reg_all=ridge, random_state=0)
    seconds, _ = timed(model.fit, table.build_full_trainset())
    held, users, items = parts.held.tocoo(), parts.train.users.labels, parts.train.items.labels
    predicted = [model.predict(*pair).est for pair in zip(users[held.row], items[held.col], strict=True)]
    return seconds, rating_errors(np.array(predicted), parts.held)["rmse"].value


def time_to(name: str, parts: Split, rmse: float) -> tuple[float, float]:
    """Seconds of training, from an empty cache, until the error is `rmse` or less; and the final error."""
    clear_cache()
    steps, spent, reached, error = sr.train(name, parts.train), 0.0, np.inf, np.inf
    while True:
        seconds, step = timed(next, steps, None)
        if step is None:
            return reached, error
        spent, error = spent + seconds, score(step.model, parts, ["error"])["rmse"]
        reached = min(reached, spent) if error <= rmse else reached


def svd(datasets: list[sr.Dataset]) -> None:
    """Surprise's settings are searched on the validation part. Our time includes finding the ridge."""
    header(
        "time to Surprise's tuned SVD",
        "its RMSE",
        "its time",
        "`mf` gets there in",
        "ratio (≥ 5×)",
        "`mf` ends at",
    )
    for data in datasets:
        tuning, parts = split(data, Holdout(part="validation")), split(data, Holdout())
        grid = product((15, 100), (20, 50), (0.005, 0.01), (0.05, 0.1, 0.2))
        theirs, rmse = _their_svd(parts, *min(grid, key=lambda each: _their_svd(tuning, *each)[1]))
        ours, final = min(time_to("mf", parts, rmse) for _ in range(3))
        row(
            data.name,
            f"{rmse:.4f}",
            duration(theirs),
            duration(ours),
            f"{theirs / ours:.1f}×",
            f"{final:.4f}",
        )


def main() -> None:
    million = long_tailed(1_000_000)
    # With any rating liked, both libraries' BPR learns from the same pairs.
    filmtrust, yelp, lastfm, gowalla = (
        sr.load(real(name), liked="any") for name in ("filmtrust", "yelp", "lastfm", "gowalla")
    )
    als_sweeps(million)
    # The peer learns from every rating, so ours must too, or it would take fewer samples.
    bpr([filmtrust.with_liked("any"), lastfm, gowalla])
    top_ten([filmtrust, gowalla, million])
    svd([filmtrust, yelp])


if __name__ == "__main__":
    main()
