"""Users into communities and items into clusters at once: what NMTF and MRNMF share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import NOTHING, Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    entry_rows,
    from_entries,
    normalise_rows,
    pattern,
    row_sizes,
    scale_rows,
    transpose,
    with_values,
)
from socialrec_core.graphs.communities import find_communities
from socialrec_core.graphs.places import sorgenfrei
from socialrec_core.graphs.similarity import nearest_rows, strongest
from socialrec_core.models.clustering.nonnegative import (
    NonNegativeParams,
    error_formula,
    minimise,
    prior_formula,
)
from socialrec_core.models.clustering.overlapping import (
    CommunityModel,
    as_shares,
    community_steps,
    leaning,
    starting_shares,
)
from socialrec_core.models.known import Known, Newcomer
from socialrec_core.models.method import Step
from socialrec_core.models.params import integer, number, switch
from socialrec_core.models.parts.friend_paths import shared_items
from socialrec_core.models.parts.likes import likes_of
from socialrec_core.models.rows import gather_rows
from socialrec_core.models.scoring import Model
from socialrec_core.solvers.nonnegative import Symmetric, Target, ThreeFactors
from socialrec_core.solvers.objective import Blocks, SplitTerm
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.products import pair_dots

_USERS_AT_ONCE = 2048
_START_NEIGHBOURS = 10
# Of an item's shared visitors in the starting network, where its place similarities weigh one.
_TOGETHER_WEIGHT = 0.5
# For friend suggestions: the weight of shared items at each damping. Chosen on validation data.
_SHARED_ITEM_WEIGHTS = {0.0: 0.3, 0.5: 3.0}
# The share of a score that comes from places like the user's own, once they have many.
_NEARBY_WEIGHT = 0.3
# That share is halved for a user with this many places.
_FEW_VISITS = 5
# Rounds of expectation–maximisation that share a newcomer's visits out among the communities.
_NEWCOMER_ROUNDS = 20


@dataclass(frozen=True)
class CoClusterParams(NonNegativeParams):
    clusters: int = integer(
        0,
        "place clusters",
        "How many clusters the places are shared among. At 0 there are as many as communities.",
        0,
        60,
        symbol="g",
        paper=35,
        main=True,
        carried_by="community_start",
    )
    alpha: float = number(
        10,
        "social weight",
        "How much the communities must fit the friend network, beside the check-ins.",
        0,
        50,
        symbol="α",
        log=True,
        paper=0.5,
        main=True,
        needs="links",
        carried_by="poisson",
        measure="modularity",
    )
    place_ridge: float = number(
        40,
        "extra regularisation of places",
        "λ is multiplied by this for places. More keeps the recommendations nearer to the most popular.",
        0.1,
        100,
        log=True,
        paper=1,
        carried_by="gamma_prior",
    )
    neighbours: int = integer(
        25,
        "neighbours",
        "How many of its most similar each user and place keeps in the similarity matrices.",
        1,
        50,
    )
    friendships: bool = switch(
        True,
        "fit friendships too",
        "Add the friendships themselves to the Sorgenfrei similarity, which only counts shared friends.",
        paper=False,
        needs="links",
    )
    shared_items: bool = switch(
        True,
        "friends by shared places",
        "Count rarely visited places in common when suggesting friends.",
        paper=False,
        needs="links",
    )


@cached
def _visits(data: Dataset, poisson: bool, by_degree: bool) -> Target:
    return Target.of(pattern(data.matrix), poisson, by_degree)


@cached
def _social(data: Dataset, neighbours: int, friendships: bool, poisson: bool, by_degree: bool) -> Target:
    alike = sorgenfrei(data, neighbours)
    return Target.of(alike + data.friends if friendships else alike, poisson, by_degree)


@cached
def _shared_items(known: Known) -> Paths:
    return Paths.total((weight, shared_items(known, each)) for each, weight in _SHARED_ITEM_WEIGHTS.items())


def first_steps(likes: csr_array) -> csr_array:
    """From each user to their own places: the first half of the `nearby` paths."""
    return scale_rows(pattern(likes), _NEARBY_WEIGHT / (row_sizes(likes) + _FEW_VISITS))


class CoClusterModel(CommunityModel):
    """U is users × communities, H communities × clusters, and L clusters × items.

    An item's score is its share of the user's expected visits, plus what the `nearby` paths give it.
    """

    def __init__(self, data: Dataset, params: CoClusterParams, point: Blocks, nearby: Paths | None) -> None:
        super().__init__(data, params, point["U"])
        self.H, self.L, self.nearby = point["H"], point["L"].T, nearby
        visits = _visits(likes_of(data), params.poisson, params.degree_correction)
        self.user_scale, self.item_scale = visits.row_scale, visits.column_scale
        self.alpha, self.by_shared_items = params.alpha * data.has("links"), params.shared_items

    def cluster_shares(self) -> np.ndarray:
        """items × clusters, each row summing to one."""
        return as_shares(self.L.T)

    @serial_blas()
    def flows(self) -> np.ndarray:
        """communities × clusters: how many user–item pairs the model expects between each two."""
        return np.outer(self.user_scale @ self.U, self.L @ self.item_scale) * self.H

    @cached_property
    def _cluster_sizes(self) -> np.ndarray:
        return (self.L * self.item_scale).sum(axis=1)

    def tastes(self, U: np.ndarray) -> np.ndarray:
        return as_shares(U @ self.H * self._cluster_sizes)

    def appeal(self) -> np.ndarray:
        return self.L.T * self.item_scale[:, None] / self._cluster_sizes

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        return ("history", "friends") if self.alpha else ("history",)

    @serial_blas()
    def for_newcomer(self, person: Newcomer) -> Model:
        """Each friend counts as α visits."""
        chances = self._appeal.factors[person.liked.indices] @ self.tastes(np.eye(len(self.H))).T
        row = circle = self.circle(person, self.alpha)
        for _ in range(_NEWCOMER_ROUNDS):
            row = circle + as_shares(chances * row + np.finfo(float).tiny).sum(axis=0)
        nearby = self.nearby and Paths(first_steps(person.liked), self.nearby.second)
        U = row / (self.H @ self._cluster_sizes)
        return self.alone(person, U=U[None], nearby=nearby, _appeal=self._appeal)

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        nearby = {"like the user's own": self.nearby.pairs(users, items)} if self.nearby else {}
        return super().parts(users, items) | nearby

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return super().item_rows(users) + (self.nearby.rows(users) if self.nearby else 0)

    def top_items(self, users: np.ndarray, n: int) -> Top:
        top = super().top_items(users, n)
        if self.nearby:
            for start in range(0, len(users), _USERS_AT_ONCE):
                span = slice(start, start + _USERS_AT_ONCE)
                top.positions[span], top.scores[span] = self._with_nearby(
                    self.nearby, users[span], top.positions[span]
                )
        return top

    def _with_nearby(self, nearby: Paths, users: np.ndarray, best: np.ndarray) -> Top:
        """Paths only add, so the top lies among the items they reach and the factors' own `best`."""
        count, listed = len(self.known.items), best != NOTHING
        cells = gather_rows(nearby.first, users) @ nearby.second
        # The smallest float stores a cell without changing its score.
        marks = np.full(listed.sum(), np.finfo(float).tiny)
        cells = cells + from_entries(np.nonzero(listed)[0], best[listed], marks, cells.shape)
        scores = with_values(
            cells,
            cells.data
            + pair_dots(self._tastes[users], self._appeal.factors, entry_rows(cells), cells.indices),
        )
        rows, seen = np.arange(len(users)), gather_rows(self.known.seen, users)
        return Paths(eye_array(len(users), format="csr"), scores).top(
            rows, best.shape[1], seen, np.zeros(count)
        )

    def friend_paths(self) -> dict[str, Paths]:
        shared = {"shared items": _shared_items(self.known)} if self.by_shared_items else {}
        return super().friend_paths() | shared


def formula(params: CoClusterParams, places: bool = False) -> str:
    errors = [error_formula(params, "R", "UHL"), r"\alpha\," + error_formula(params, "V", r"UU^\top")]
    errors += [r"\beta\," + error_formula(params, "O", r"L^\top L")] * places
    return r"\min_{U,H,L\ge 0}\ " + "+".join([*errors, prior_formula(params, "U", "H", "L")])


@cached
def _item_partition(data: Dataset, places: Target | None, count: int, seed: int) -> np.ndarray:
    """Of the network that joins items which are close and alike, or which the same users choose."""
    together = nearest_rows(transpose(pattern(data.matrix)), _START_NEIGHBOURS, min_overlap=2, shrinkage=2)
    chosen = _TOGETHER_WEIGHT * normalise_rows(together)
    if places:
        chosen = chosen + normalise_rows(strongest(places.matrix, _START_NEIGHBOURS))
    return find_communities(chosen + chosen.T, count, seed)


@serial_blas()
def _starting_shapes(
    data: Dataset, params: CoClusterParams, places: Target | None, rng: np.random.Generator
) -> Blocks:
    """Random factors, or else each side's own partition, and in H how much more than by chance they meet."""
    users = starting_shares(data, params, rng)
    clusters = params.clusters or users.shape[1]
    middle = 1 - rng.random((users.shape[1], clusters))
    items = as_shares(1 - rng.random((len(data.items), clusters)))
    if params.community_start:
        items = leaning(items, _item_partition(data, places, clusters, int(rng.integers(2**31))))
        visits = users.T @ (pattern(data.matrix) @ items)
        middle = visits / np.outer(visits.sum(axis=1), visits.sum(axis=0))
    return {"U": users, "H": middle, "L": items}


@serial_blas()
def _start(shapes: Blocks, visits: Target, similarities: dict[str, Target]) -> Blocks:
    """`shapes` scaled so that each product has its target's total."""
    levels = {name: similarities[name].level if name in similarities else visits.level for name in "UL"}
    users, items = (shapes[name] * np.sqrt(levels[name] * shapes[name].shape[1]) for name in "UL")
    middle = shapes["H"] * visits.level / (users.mean(axis=0) @ shapes["H"] @ items.mean(axis=0))
    return {"U": users, "L": items, "H": middle}


def cocluster(
    data: Dataset,
    params: CoClusterParams,
    rng: np.random.Generator,
    places: Symmetric | None = None,
    nearby: Paths | None = None,
) -> Iterator[Step]:
    form = params.poisson, params.degree_correction
    social = Symmetric(_social(data, params.neighbours, params.friendships, *form), "U", params.alpha)
    named = {"friends": social, "place similarity": places}
    used = {name: term for name, term in named.items() if term and term.weight and term.target.matrix.nnz}
    likes = likes_of(data)
    visits = _visits(likes, *form)
    errors: dict[str, SplitTerm] = {"check-ins": ThreeFactors(visits), **used}
    similarities = {term.blocks[0]: term.target for term in used.values()}
    start = _start(_starting_shapes(likes, params, similarities.get("L"), rng), visits, similarities)
    iterates = minimise(params, errors, start, {"U": 1, "H": 1, "L": params.place_ridge})
    return community_steps(iterates, params, lambda point: CoClusterModel(data, params, point, nearby))
