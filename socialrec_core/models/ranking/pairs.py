"""Pairs of items that one user rated, for the pair-wise models."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows, row_sizes
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Step
from socialrec_core.models.params import changed, integer, switch
from socialrec_core.models.pmf import RIVAL_OF_STLISTRANK
from socialrec_core.models.ranking.training import RIDGE_FORMULA, RankingParams, order_terms, rank
from socialrec_core.models.storable import storable
from socialrec_core.solvers.losses import Loss, pairwise

# With this weight on a rating's pairs, the loss curves about as squared error does, so the same ridge fits.
_BALANCE = 4.0


@dataclass(frozen=True)
class PairParams(RankingParams):
    PUBLISHED = RIVAL_OF_STLISTRANK

    ridge: float = changed(RankingParams, "ridge", paper=10)
    partners: int = integer(
        4,
        "pairs per rating",
        "Each rating is paired with at most this many others, so that cost stays linear.",
        1,
        30,
    )
    balanced: bool = switch(
        True,
        "weigh ratings equally",
        "Give every rating the same weight, however many pairs it is in.",
        paper=False,
    )
    learning_rate: float = changed(RankingParams, "learning_rate", default=0.01)


def sample_pairs(cells: csr_array, partners: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs of entries in one row: all of a short row's, `partners` an entry of a long one's.

    Each row is shuffled into a ring, and an entry meets those that follow it.
    """
    rows = entry_rows(cells)
    ring = np.argsort(rows + rng.random(cells.nnz), kind="stable")
    begin, size = cells.indptr[rows], row_sizes(cells)[rows]
    place = np.arange(cells.nnz) - begin
    first, second = [], []
    for gap in range(1, partners + 1):
        # Halfway round, two entries would meet from both sides.
        meets = (2 * gap < size) | ((2 * gap == size) & (place < gap))
        first.append(ring[meets])
        second.append(ring[(begin + (place + gap) % size)[meets]])
    return np.concatenate(first), np.concatenate(second)


@storable
@dataclass(frozen=True)
class PairLoss:
    """Cross-entropy on sampled pairs. With `ties`, equal ratings are a draw; without, they are left out."""

    partners: int
    balanced: bool
    ties: bool

    def on(self, ratings: csr_array, rng: np.random.Generator) -> Loss:
        first, second = sample_pairs(ratings, self.partners, rng)
        wins = (1 + np.sign(ratings.data[first] - ratings.data[second])) / 2
        weights = np.ones(len(wins))
        if self.balanced:
            sizes = row_sizes(ratings)[entry_rows(ratings)[first]]
            weights = _BALANCE / np.minimum(sizes, 2 * self.partners + 1)
        kept = self.ties | (wins != 0.5)
        return pairwise(first[kept], second[kept], wins[kept], weights[kept])

    def for_person(self, person: Newcomer) -> tuple[np.ndarray, Loss]:
        return person.ratings.indices, self.on(person.ratings, np.random.default_rng(0))


def pair_steps(data: Dataset, params: PairParams, rng: np.random.Generator, ties: bool) -> Iterator[Step]:
    loss = PairLoss(params.partners, params.balanced, ties)
    return rank(data, params, rng, order_terms(data, params, loss.on(data.matrix, rng)), loss)


def pair_formula(params: PairParams, loss: str) -> str:
    gap = r"U_u\cdot(V_i-V_j)" + " + b_i - b_j" * params.biases
    return rf"{loss}{RIDGE_FORMULA},\quad p_{{uij}} = g({gap})"
