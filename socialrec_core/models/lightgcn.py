"""LightGCN: each user's and item's vector is averaged with those around it in the graph of likes.

Training has two phases. The *search* holds out some likes, and weakens the ridge for as long as the lists
find more of them. The *finish* goes back to the best point, and trains on all likes with a falling rate.
Each step reads all the data, because propagating the whole graph costs the same for a small batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import to_lanes
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import contains, entry_rows, row_sizes, select_entries
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, changed, integer, number, switch
from socialrec_core.models.parts.factorisation import FactorParams
from socialrec_core.models.parts.factors import list_model
from socialrec_core.models.parts.likes import likes_of
from socialrec_core.models.storable import storable
from socialrec_core.solvers.adam import Adam
from socialrec_core.solvers.products import top_products
from socialrec_core.solvers.propagation import Graph

_STEPS_PER_ITERATION = 10
_START_SPREAD = 0.1
# The search starts above the best ridge of any dataset tried. That is higher on small data, so below
# `_LARGE_DATA` likes the start grows with the root of the shortfall, up to `_MOST_RIDGE`.
_FIRST_RIDGE, _LARGE_DATA, _MOST_RIDGE = 0.004, 200_000, 0.015
# Each iteration keeps this share of the ridge, which halves it in five.
_RIDGE_KEPT = 0.87
# Lists first follow popularity and stand still, so these early iterations never count as the best.
_WARM_UP = 4
# The search ends after this many iterations without a better validation score.
_PATIENCE = 5
_FINISH = 6
# This share of the likes of at most this many users is held out, so large data loses very little.
_VALIDATION_SHARE, _VALIDATION_USERS = 0.15, 5000
# Validation lists are longer than the usual 10 or 20, which makes their score less noisy.
_VALIDATION_LENGTH = 50


@dataclass(frozen=True)
class LightGcnParams(Params):
    layers: int = integer(
        3,
        "layers",
        "How many steps through the graph a vector is averaged over. At 0 this is plain BPR.",
        0,
        6,
        symbol="L",
        main=True,
    )
    factors: int = changed(FactorParams, "factors", default=64, high=256, log=True)
    use_friends: bool = switch(
        False,
        "use friends",
        "Add friendships to the graph, so that vectors are averaged over friends too. This is LightGCN-S.",
        main=True,
        needs="links",
    )
    find_ridge: bool = switch(
        True,
        "find the ridge while training",
        "Start with a strong ridge, and weaken it for as long as that helps on validation data.",
        paper=False,
    )
    ridge: float = number(
        0.0001,
        "ridge",
        "Shrinks the vectors toward zero: too little memorises chance, too much leaves only popularity.",
        0,
        0.1,
        symbol="λ",
        log=True,
        only_if=("find_ridge", False),
    )
    learning_rate: float = number(
        0.1,
        "learning rate",
        "About how far Adam moves each number in a step.",
        0.001,
        1,
        symbol="η",
        log=True,
    )
    negatives: int = integer(
        2, "negatives", "How many random items each like is compared with in a step. More is steadier.", 1, 8
    )
    iterations: int = integer(
        80,
        "iteration limit",
        "Each is ten steps. Validation data usually stops training sooner.",
        1,
        300,
        log=True,
    )


@storable
@dataclass(frozen=True, eq=False)
class NeighbourFoldIn:
    """A newcomer's vector is one more step of propagation, from their liked items and their friends."""

    items: np.ndarray
    """One over the root of each item's degree."""
    users: np.ndarray | None
    """The same for each user, if friends are in the graph."""

    @property
    def reads(self) -> tuple[str, ...]:
        return ("history",) if self.users is None else ("history", "friends")

    def row(self, users: np.ndarray, items: np.ndarray, person: Newcomer) -> np.ndarray:
        liked, friends = person.liked.indices, person.friends.indices
        total, degree = self.items[liked] @ items[liked, :-1], len(liked)
        if self.users is not None:
            total, degree = total + self.users[friends] @ users[friends, :-1], degree + len(friends)
        return np.append(total / np.sqrt(max(degree, 1)), 0)


def _held_out(liked: csr_array, rng: np.random.Generator) -> np.ndarray:
    """A mask of the validation likes. Each user keeps at least one like to train on."""
    active = np.flatnonzero(row_sizes(liked))
    held = np.isin(entry_rows(liked), rng.permutation(active)[:_VALIDATION_USERS])
    held &= rng.random(liked.nnz) < _VALIDATION_SHARE
    held[liked.indptr[active] + rng.integers(row_sizes(liked)[active])] = False
    return held


def _validation_gain(final: np.ndarray, excluded: csr_array, held: csr_array) -> float:
    """The share of each user's held-out likes that their list finds, discounted by rank as in NDCG."""
    users = np.flatnonzero(row_sizes(held))
    top = top_products(final[users], final[held.shape[0] :], excluded[users], _VALIDATION_LENGTH)
    gains = contains(held, users[:, None], top.positions) / np.log2(np.arange(_VALIDATION_LENGTH) + 2)
    return float((gains.sum(axis=1) / row_sizes(held)[users]).sum())


def steps(data: Dataset, params: LightGcnParams, rng: np.random.Generator) -> Iterator[Step]:
    liked, count, k = likes_of(data).matrix, len(data.users), params.factors
    friends = data.friends if params.use_friends and data.has("links") else None
    is_held = _held_out(liked, rng)
    held, rest = select_entries(liked, is_held), select_entries(liked, ~is_held)
    excluded = select_entries(data.matrix, ~contains(held, entry_rows(data.matrix), data.matrix.indices))
    search, whole = (Graph.of(each, friends, params.layers) for each in (rest, liked))
    degrees = row_sizes(whole.adjacency)
    weights = np.maximum(degrees, 1) ** -0.5
    fold_in = NeighbourFoldIn(weights[count:], None if friends is None else weights[:count])
    # A node with no edge starts at zero, and so gets the fallback.
    vectors = to_lanes(_START_SPREAD * rng.standard_normal((len(degrees), k)) * (degrees > 0)[:, None])
    adam = Adam(vectors)

    def iterate(graph: Graph, ridge: float, rates: np.ndarray) -> tuple[dict[str, float], np.ndarray]:
        """A step at each of these shares of the rate. Gives the last loss and the propagated vectors."""
        for rate in rates:
            drawn = rng.integers(len(data.items), size=(graph.liked.nnz, params.negatives), dtype=np.int32)
            terms, gradient = graph.loss(vectors, drawn, ridge)
            adam.step(gradient, rate * params.learning_rate)
        return terms, graph.propagate(vectors)[:, :k]

    def step(iteration: int, terms: dict[str, float], final: np.ndarray, converged: bool = False) -> Step:
        return Step(iteration, terms, list_model(data, final[:count], final[count:], fold_in), converged)

    first_ridge = min(_FIRST_RIDGE * max(_LARGE_DATA / liked.nnz, 1) ** 0.5, _MOST_RIDGE)
    ridge = first_ridge if params.find_ridge else params.ridge
    yield step(0, *iterate(search, ridge, np.zeros(1)))

    # A low iteration limit shortens both phases, so that the held-out likes are always trained on.
    finish = min(_FINISH, -(-params.iterations // 3))
    iteration = best_iteration = 0
    best_gain, best_ridge, best_vectors = -1.0, ridge, vectors.copy()
    while iteration < min(params.iterations - finish, best_iteration + _PATIENCE):
        iteration += 1
        terms, final = iterate(search, ridge, np.ones(_STEPS_PER_ITERATION))
        gain = _validation_gain(final, excluded, held)
        if gain > best_gain or iteration <= _WARM_UP:
            best_iteration, best_gain, best_ridge, best_vectors = iteration, gain, ridge, vectors.copy()
        yield step(iteration, terms, final)
        ridge *= _RIDGE_KEPT if params.find_ridge else 1

    stopped, vectors[:] = iteration == best_iteration + _PATIENCE, best_vectors
    rates = np.linspace(1, 0, finish * _STEPS_PER_ITERATION, endpoint=False)
    for done, shares in enumerate(np.split(rates, finish), 1):
        yield step(
            iteration + done, *iterate(whole, best_ridge, shares), converged=stopped and done == finish
        )


METHOD = Method(
    name="lightgcn",
    title="LightGCN",
    task="top-n",
    summary="A graph neural network. It averages each vector with its neighbours' in the graph of who likes "
    "what, and learns to score liked items above the rest.",
    objective=r"Z=\tfrac1{L+1}\sum_{l=0}^{L}\hat A^lE,\qquad"
    r"-\!\!\sum_{u,\,i\text{ liked},\,j\text{ not}}\!\!\log g\big(Z_u\cdot(Z_i-Z_j)\big)"
    r"+\tfrac\lambda2(\|E_u\|^2+\|E_i\|^2+\|E_j\|^2)",
    source="He et al. 2020",
    provenance="reconstructed",
    params=LightGcnParams,
    steps=steps,
)
