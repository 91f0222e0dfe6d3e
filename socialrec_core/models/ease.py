"""EASE: each item is predicted from the other items that the same people liked."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import pattern, row_sizes, transpose
from socialrec_core.errors import DivergenceError
from socialrec_core.graphs.similarity import nearest_rows
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, integer, number
from socialrec_core.models.parts.likes import likes_of, list_prior
from socialrec_core.models.rows import gather, gather_rows, pairs_from_rows
from socialrec_core.models.scoring import Model
from socialrec_core.models.storable import storable
from socialrec_core.solvers.ease import ExactEase
from socialrec_core.solvers.item_weights import item_weights
from socialrec_core.solvers.paths import Paths

LARGEST_EXACT = 4000
"""EASE is exact if the users or the items are no more than this. Its inverse then takes 64 MB at most."""
# Sweeps of coordinate descent on larger data. The lists are then within 3% of the exact ones in recall.
_SWEEPS = 4

storable(ExactEase)


@dataclass(frozen=True)
class EaseParams(Params):
    ridge: float = number(
        200,
        "ridge",
        "Holds the item-to-item weights back: too little memorises chance, too much leaves popularity.",
        1,
        100_000,
        symbol="λ",
        log=True,
        main=True,
    )
    neighbours: int = integer(
        200,
        "neighbours on large data",
        f"With over {LARGEST_EXACT:,} users and as many items, each item is predicted from only this many "
        "similar ones. Smaller data is solved exactly, and ignores this.",
        10,
        1000,
        log=True,
    )


class EaseModel(Model):
    keeps_dataset = False
    newcomer_reads = ("history",)

    def __init__(self, data: Dataset, weights: ExactEase | csr_array) -> None:
        super().__init__(data)
        self.liked, self.weights, self.prior = pattern(data.liked), weights, list_prior(data)

    def _rows(self, users: np.ndarray) -> np.ndarray:
        if isinstance(self.weights, ExactEase):
            return self.weights.scores(gather_rows(self.liked, users))
        return Paths(self.liked, self.weights).rows(users)

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        weighted = pairs_from_rows(self._rows, users, items, len(self.prior))
        return {"item-to-item weights": weighted, "popularity": gather(self.prior, items)}

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return self._rows(users) + self.prior

    def top_items(self, users: np.ndarray, n: int) -> Top:
        if isinstance(self.weights, ExactEase):
            return super().top_items(users, n)
        return Paths(self.liked, self.weights).top(users, n, self.known.seen, self.prior)

    def for_newcomer(self, person: Newcomer) -> Model:
        return self.alone(person, liked=pattern(person.liked))


def steps(data: Dataset, params: EaseParams, rng: np.random.Generator) -> Iterator[Step]:
    """One step, because the minimum has a closed form."""
    liked = pattern(likes_of(data).matrix)
    active = liked[row_sizes(liked) > 0]
    if min(active.shape) <= LARGEST_EXACT:
        try:
            exact = ExactEase.of(active, params.ridge)
        except FloatingPointError as error:
            raise DivergenceError(f"{error} Raise “{params.specs()['ridge'].label}” (ridge).") from None
        yield Step(0, {}, EaseModel(data, exact), converged=True)
        return
    near = nearest_rows(transpose(liked), params.neighbours, shrinkage=3)
    notice = (
        f"This data is too large for EASE's exact form, so each item is predicted from its "
        f"{params.neighbours} most similar items only."
    )
    yield Step(0, {}, EaseModel(data, item_weights(liked, near, params.ridge, _SWEEPS)), True, notice)


METHOD = Method(
    name="ease",
    title="EASE",
    task="top-n",
    summary="Predicts whether you like an item from the other items that you like, by one linear regression "
    "for each item. It is simple, and hard to beat.",
    objective=r"\min_{B,\ B_{jj}=0}\ \|X-XB\|^2+\lambda\|B\|^2",
    source="Steck 2019",
    provenance="reconstructed",
    params=EaseParams,
    steps=steps,
)
