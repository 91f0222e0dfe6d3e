"""Bayesian personalised ranking: seen items should score above unseen ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, changed, switch
from socialrec_core.models.parts.factorisation import FactorParams
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.solvers.products import inner
from socialrec_core.solvers.sampled_pairs import PairAscent

PASSES_PER_ITERATION = 4
# The loss is reported on this many fixed triples.
_WATCHED = 1000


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


def steps(data: Dataset, params: BPRParams, rng: np.random.Generator) -> Iterator[Step]:
    seen, k = data.matrix, params.factors
    # A row with no interaction starts at zero, and so gets the fallback.
    start = [
        0.1 / k**0.5 * rng.standard_normal((len(sizes), k), np.float32) * (sizes > 0)[:, None]
        for sizes in (row_sizes(seen), column_sizes(seen))
    ]
    ascent = PairAscent(seen, start[0], start[1], rng)
    users, liked = ascent.cells[rng.integers(seen.nnz, size=_WATCHED)].T
    rivals = rng.integers(seen.shape[1], size=_WATCHED)
    passes = params.iterations * PASSES_PER_ITERATION
    rates = params.learning_rate * (
        np.linspace(1, 0, passes, endpoint=False) if params.annealed else np.ones(passes)
    )
    for iteration, schedule in enumerate([(), *rates.reshape(-1, PASSES_PER_ITERATION)]):
        for rate in schedule:
            ascent.run_pass(rate, params.ridge, params.biases)
        model = FactorModel(
            data,
            np.pad(ascent.users[:, :k], ((0, 0), (0, 1))),
            np.column_stack([ascent.items[:, :k], ascent.bias]),
        )
        taste, good, bad = model.users[users], model.items[liked], model.items[rivals]
        gaps = np.einsum("ij,ij->i", taste, good - bad) + good[:, -1] - bad[:, -1]
        terms = {
            "ranking loss": float(np.logaddexp(0, -gaps).sum()),
            "ridge": params.ridge / 2 * sum(inner(each, each) for each in (taste, good, bad)),
        }
        whole = {name: value * seen.nnz / _WATCHED for name, value in terms.items()}
        yield Step(iteration, whole, model, converged=params.annealed and iteration == params.iterations)


METHOD = Method(
    name="bpr",
    title="BPR",
    task="ranking",
    summary="Learns to score what a user has seen above what they have not. It ignores the ratings' values.",
    objective=lambda params: (
        r"-\sum_{u,\,i\text{ seen},\,j\text{ unseen}}\log g\big(U_u\cdot(V_i-V_j)"
        + " + b_i - b_j" * params.biases
        + r"\big) + \tfrac\lambda2(\|U_u\|^2+\|V_i\|^2+\|V_j\|^2)"
    ),
    source="Rendle et al. 2009",
    provenance="reconstructed",
    params=BPRParams,
    steps=steps,
    reads_values=False,
)
