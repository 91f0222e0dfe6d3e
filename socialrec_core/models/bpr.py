"""Bayesian personalised ranking: liked items should score above all others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, changed, switch
from socialrec_core.models.parts.factorisation import FactorParams
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.fold_in import LossFoldIn
from socialrec_core.models.parts.likes import hated_items, likes_of, sunk
from socialrec_core.models.storable import storable
from socialrec_core.solvers.losses import Loss, pairwise
from socialrec_core.solvers.products import inner
from socialrec_core.solvers.sampled_pairs import PairAscent

PASSES_PER_ITERATION = 4
# The loss is reported on this many fixed triples.
_WATCHED = 1000
# A newcomer is fitted to about this many pairs of a liked item and another.
_NEWCOMER_PAIRS = 4000


@dataclass(frozen=True)
class BPRParams(Params):
    factors: int = changed(FactorParams, "factors", default=32, paper=5, carried_by="annealed")
    ridge: float = changed(
        FactorParams, "ridge", default=0.015, paper=0.002, symbol="λ", low=0, high=1, carried_by="annealed"
    )
    learning_rate: float = changed(
        FactorParams,
        "learning_rate",
        default=0.05,
        symbol="η",
        low=0.001,
        only_if=None,
        carried_by="annealed",
    )
    biases: bool = changed(
        FactorParams,
        "biases",
        title="item bias",
        help="Give each item an offset that carries its popularity.",
    )
    annealed: bool = switch(
        True,
        "shrink the steps",
        "Let the learning rate fall to zero, so that the sampling noise dies down.",
        paper=False,
    )
    iterations: int = changed(
        FactorParams,
        "iterations",
        default=25,
        title="iterations",
        help="Each is four passes over the data.",
        carried_by="annealed",
    )


@storable
@dataclass(frozen=True, eq=False)
class LikedFirst:
    """BPR's loss for one person: each liked item against a fixed sample of the `rivals`."""

    rivals: np.ndarray

    def for_person(self, person: Newcomer) -> tuple[np.ndarray, Loss]:
        liked = person.liked.indices
        others = np.setdiff1d(self.rivals, liked)
        each = 1 + _NEWCOMER_PAIRS // max(len(liked), 1) if len(others) else 0
        first = np.repeat(np.arange(len(liked)), each)
        drawn, second = np.unique(np.random.default_rng(0).choice(others, len(first)), return_inverse=True)
        ones = np.ones(len(first))
        return np.concatenate([liked, drawn]), pairwise(first, len(liked) + second, ones, ones / max(each, 1))


def steps(data: Dataset, params: BPRParams, rng: np.random.Generator) -> Iterator[Step]:
    likes, k = likes_of(data).matrix, params.factors
    # A row with no like starts at zero, and so gets the fallback.
    start = [
        0.1 / k**0.5 * rng.standard_normal((len(sizes), k), np.float32) * (sizes > 0)[:, None]
        for sizes in (row_sizes(likes), column_sizes(likes))
    ]
    ascent = PairAscent(likes, start[0], start[1], rng)
    users, liked = ascent.cells[rng.integers(likes.nnz, size=_WATCHED)].T
    rivals = rng.integers(likes.shape[1], size=_WATCHED)
    passes = params.iterations * PASSES_PER_ITERATION
    rates = params.learning_rate * (
        np.linspace(1, 0, passes, endpoint=False) if params.annealed else np.ones(passes)
    )
    # Each step shrinks the user once, so their ridge grows with their number of likes.
    sizes = np.array([0, likes.shape[1]])
    fold_in = LossFoldIn(
        LikedFirst(np.flatnonzero(~hated_items(data))), np.stack([sizes, params.ridge * sizes])
    )
    for iteration, schedule in enumerate([(), *rates.reshape(-1, PASSES_PER_ITERATION)]):
        for rate in schedule:
            ascent.run_pass(rate, params.ridge, params.biases)
        tastes = np.pad(ascent.users[:, :k], ((0, 0), (0, 1)))
        items = np.column_stack([ascent.items[:, :k], ascent.bias])
        taste, good, bad = tastes[users], items[liked], items[rivals]
        gaps = np.einsum("ij,ij->i", taste, good - bad) + good[:, -1] - bad[:, -1]
        terms = {
            "ranking loss": float(np.logaddexp(0, -gaps).sum()),
            "ridge": params.ridge / 2 * sum(inner(each, each) for each in (taste, good, bad)),
        }
        whole = {name: value * likes.nnz / _WATCHED for name, value in terms.items()}
        # Sampled ascent has no test of convergence, so the iteration limit always ends it.
        yield Step(iteration, whole, FactorModel(data, tastes, sunk(items, data), fold_in=fold_in))


METHOD = Method(
    name="bpr",
    title="BPR",
    task="ranking",
    summary="Learns to score what a user liked above everything else. It ignores how much they liked it.",
    objective=lambda params: (
        r"-\sum_{u,\,i\text{ liked},\,j\text{ not}}\log g\big(U_u\cdot(V_i-V_j)"
        + " + b_i - b_j" * params.biases
        + r"\big) + \tfrac\lambda2(\|U_u\|^2+\|V_i\|^2+\|V_j\|^2)"
    ),
    source="Rendle et al. 2009",
    provenance="reconstructed",
    params=BPRParams,
    steps=steps,
    reads_values=False,
)
