"""Social EASE at its defaults against most-popular, tuned EASE and tuned `implicit` ALS.

Run ``python -m benchmarks.top_n [DATASET ...]`` where `implicit` is installed, with SOCIALREC_DATASETS set.
Each peer's settings are searched on the validation part, and every model is scored once on the test part.
"""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, csr_matrix

import socialrec_core as sr
from benchmarks.measure import header, real, row
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, select_entries
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.protocols import score
from socialrec_core.models.scoring import Model

DATASETS = ("foursquare-nyc", "gowalla", "lastfm", "filmtrust", "movielens-small", "yelp")
LARGEST_INVERSE = 6000
"""EASE is exact if the users or the items are no more than this. Otherwise it sees this many top items."""


class Peer(Model):
    def __init__(self, data: Dataset, rows: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(data)
        self.rows = rows

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        return {"score": self.rows(users)[np.arange(len(users)), items]}

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return self.rows(users)


def _matrix(data: Dataset, values: str) -> csr_array:
    if values == "graded":
        matrix = data.grades / data.grades.data.mean()
    else:
        matrix = pattern(data.liked if values == "liked" else data.matrix)
    return matrix.astype(np.float32)


def _inverse_gram(matrix: csr_array, ridge: float) -> np.ndarray:
    gram = (matrix @ matrix.T).toarray()
    gram[np.diag_indices_from(gram)] += ridge
    return inv(gram, overwrite_a=True, assume_a="pos")


def ease(data: Dataset, ridge: float, values: str) -> Peer:
    """Steck's closed form. An unseen item's score is −(X P) / diag(P), with P = (XᵀX + λI)⁻¹."""
    seen = _matrix(data, values)
    users, items = seen.shape
    if users <= min(items, LARGEST_INVERSE):
        # By Woodbury's identity X P = (XXᵀ + λI)⁻¹ X, which needs only the smaller inverse.
        product = seen.T.tocsr() @ _inverse_gram(seen, ridge)
        diagonal = (1 - (seen.T * product).sum(axis=1)) / ridge
        return Peer(data, lambda rows: -product[:, rows].T / diagonal)
    kept = np.argsort(-column_sizes(seen), kind="stable")[:LARGEST_INVERSE]
    seen = seen[:, kept]
    inverse = _inverse_gram(seen.T, ridge)
    weights = np.ascontiguousarray(-inverse / inverse.diagonal())

    def rows(chosen: np.ndarray) -> np.ndarray:
        scores = np.full((len(chosen), items), -1, np.float32)
        scores[:, kept] = seen[chosen] @ weights
        return scores

    return Peer(data, rows)


def als(data: Dataset, regularization: float, alpha: float, factors: int, values: str) -> Peer:
    from implicit.cpu.als import AlternatingLeastSquares

    peer = AlternatingLeastSquares(factors, regularization, alpha, random_state=0)
    seen = _matrix(data, values)
    peer.fit(csr_matrix(select_entries(seen, seen.data > 0)), show_progress=False)
    return Peer(data, lambda rows: peer.user_factors[rows] @ peer.item_factors.T)


PEERS = {
    "EASE": (
        ease,
        {
            "ridge": (1, 3, 10, 30, 60, 100, 200, 400, 1000, 3000, 10_000, 100_000),
            "values": ("liked", "binary", "graded"),
        },
    ),
    "implicit ALS": (
        als,
        {
            "regularization": (0.1, 1, 10, 30, 60, 100, 300),
            "alpha": (1, 2, 4, 8, 16, 32, 64),
            "factors": (4, 8, 16, 32, 64, 128, 256),
            "values": ("liked", "binary", "graded"),
        },
    ),
}


def search(data: Dataset, fit: Callable[..., Peer], grid: dict[str, tuple]) -> dict[str, object]:
    """From the middle of the grid, move one setting a notch at a time while validation NDCG@10 rises."""
    parts = split(data, Holdout(part="validation"))

    def settings(notches: tuple[int, ...]) -> dict[str, object]:
        return {name: values[notch] for (name, values), notch in zip(grid.items(), notches, strict=True)}

    @cache
    def quality(notches: tuple[int, ...]) -> float:
        return score(fit(parts.train, **settings(notches)), parts, ["top-n"])["topn_ndcg@10"]

    best, before = tuple((len(values) - 1) // 2 for values in grid.values()), None
    while best != before:
        before = best
        for axis, values in enumerate(grid.values()):
            near = [
                notch for notch in (best[axis], best[axis] - 1, best[axis] + 1) if 0 <= notch < len(values)
            ]
            best = max(((*best[:axis], notch, *best[axis + 1 :]) for notch in near), key=quality)
    return settings(best)


def _cells(data: Dataset) -> list[str]:
    parts = split(data, Holdout(hide_links=True))
    rivals, cells = [], []
    for fit, grid in ((lambda train: sr.fit("popular", train), {}), *PEERS.values()):
        settings = search(data, fit, grid)
        rivals.append(score(fit(parts.train, **settings), parts, ["top-n"])["topn_ndcg@10"])
        chosen = ", ".join(f"{setting} {value}" for setting, value in settings.items())
        cells.append(f"{rivals[-1]:.4f}" + (f" ({chosen})" if chosen else ""))
    model = sr.fit("social-ease", parts.train)
    ours = score(model, parts, ["top-n"])["topn_ndcg@10"]
    cells += [f"{ours:.4f}", f"{ours / max(rivals) - 1:+.1%}"]
    if not data.has("links"):
        return [*cells, "", "", ""]
    theirs, ours = (
        score(each, parts, ["friends"])["friend_recall@10"]
        for each in (sr.fit("adamic-adar", parts.train), model)
    )
    return [*cells, f"{theirs:.4f}", f"{ours:.4f}", f"{ours / theirs - 1:+.1%}"]


def main(names: tuple[str, ...] = DATASETS) -> None:
    items = ["NDCG@10: most popular", *PEERS, "social-ease", "over the best"]
    header("dataset", *items, "friend R@10: Adamic–Adar", "social-ease", "over it")
    for name in names:
        row(name, *_cells(sr.load(real(name))))


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or DATASETS)
