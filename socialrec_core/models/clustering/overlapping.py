"""What the models that share users out among communities have in common: parameters, start and scores."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialrec_core.compute.blas import serial_blas, serially
from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, row_sizes
from socialrec_core.graphs.communities import ISOLATED, find_communities
from socialrec_core.graphs.networks import network
from socialrec_core.models.method import Step
from socialrec_core.models.params import Params, integer, switch
from socialrec_core.models.parts.friend_paths import shared_friends, three_steps
from socialrec_core.models.scoring import Model, gather, gather_rows
from socialrec_core.solvers.objective import Blocks, Iterate, until_converged
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.products import pair_dots, top_products
from socialrec_core.solvers.spectral import unit_rows

_MOST_AUTOMATIC = 30
# The part of a starting row that lies outside its own community. Multiplying cannot revive a zero.
_OPEN_SHARE = 0.3


@dataclass(frozen=True)
class CommunityParams(Params):
    communities: int = integer(
        0,
        "user communities",
        "How many communities the users are shared among. At 0 the friend network decides.",
        0,
        60,
        symbol="c",
        paper=18,
        main=True,
        carried_by="community_start",
    )
    community_start: bool = switch(
        True,
        "start from communities",
        "Start from the Leiden partition of the user network, not from random numbers.",
        paper=False,
    )
    shared_friends: bool = switch(
        True,
        "friends by shared friends",
        "Suggest friends by short paths and popularity too, not by likeness of memberships alone.",
        paper=False,
        needs="links",
    )
    iterations: int = integer(
        150,
        "iterations",
        "The most updates before training stops.",
        1,
        1000,
        paper=200,
        carried_by="community_start",
    )

    @property
    def tolerance(self) -> float:
        """The relative change of the loss at which training stops."""
        return 1e-3


@dataclass(frozen=True)
class FriendsOnlyParams(CommunityParams):
    community_items: bool = switch(
        True,
        "items by community",
        "Recommend what a user's communities chose. Without this, items come in random order.",
        paper=False,
    )


def as_shares(weights: np.ndarray) -> np.ndarray:
    """Positive rows scaled to sum to one."""
    return weights / weights.sum(axis=1, keepdims=True)


@cached
def _partition(data: Dataset, count: int, seed: int) -> np.ndarray:
    """Of the friend network, or failing that of the network of similar users."""
    if data.has("links"):
        return find_communities(data.friends, count, seed)
    return network(data, "users", communities=count, seed=seed).community


def community_count(data: Dataset, params: CommunityParams) -> int:
    """As given, or else how many of the network's communities hold a hundredth of it."""
    if params.communities:
        return params.communities
    labels = _partition(data, 0, 0)
    sizes = np.bincount(labels[labels != ISOLATED])
    return int(np.clip(np.count_nonzero(100 * sizes >= sizes.sum()), 2, _MOST_AUTOMATIC))


def starting_shares(data: Dataset, params: CommunityParams, rng: np.random.Generator) -> np.ndarray:
    """users × communities, each row positive and summing to one."""
    count, seed = community_count(data, params), int(rng.integers(2**31))
    shares = as_shares(1 - rng.random((len(data.users), count)))
    return leaning(shares, _partition(data, count, seed)) if params.community_start else shares


def leaning(shares: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`shares` with most of each row moved to the group it is labelled with. Isolated rows stay."""
    own = labels[:, None] == np.arange(shares.shape[1])
    return np.where(labels[:, None] == ISOLATED, shares, _OPEN_SHARE * shares + (1 - _OPEN_SHARE) * own)


@cached
def _short_paths(data: Dataset) -> Paths:
    return Paths.total([(0.25, shared_friends(data)), (3.0, three_steps(data))])


class CommunityModel(Model):
    """Users as non-negative rows `U` over communities. Items score ``tastes · appeal``."""

    reason = "chosen by the user's communities"

    def __init__(self, data: Dataset, params: CommunityParams, U: np.ndarray) -> None:
        super().__init__(data)
        self.params, self.U = params, U
        self._shares = as_shares(U)

    def shares(self) -> np.ndarray:
        return self._shares

    @abstractmethod
    def factors(self) -> tuple[np.ndarray, np.ndarray]:
        """users × k and items × k."""

    @cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        """With an average user as the last row, which is where `UNSEEN` points."""
        with serial_blas():
            tastes, appeal = self.factors()
        return np.vstack([tastes, tastes.mean(axis=0)]), appeal

    def _sides(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._factors[0][users], self._factors[1]

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        tastes, appeal = self._factors
        return {self.reason: pair_dots(tastes, appeal, users % len(tastes), items)}

    @serial_blas()
    def item_rows(self, users: np.ndarray) -> np.ndarray:
        tastes, appeal = self._sides(users)
        return tastes @ appeal.T

    def top_items(self, users: np.ndarray, n: int) -> Top:
        return top_products(*self._sides(users), gather_rows(self.data.matrix, users), n)

    @cached_property
    def _friendships(self) -> np.ndarray:
        """communities × users: each user's share of the friendships in a community."""
        ends = self._shares.T * (row_sizes(self.data.friends) + 1e-3)
        return ends / np.maximum(ends.sum(axis=1, keepdims=True), 1e-12)

    @serial_blas()
    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        if not self.params.shared_friends:
            directions = unit_rows(self._shares)
            return {"same community": gather(directions, users) @ directions.T}
        popularity = 8 * row_sizes(self.data.friends) / max(self.data.friends.nnz, 1)
        return {
            "same community": 3 * gather(self._shares, users) @ self._friendships,
            "shared friends": _short_paths(self.data).rows(users),
            "popularity": np.broadcast_to(popularity, (len(users), len(popularity))),
        }


class FriendsOnlyModel(CommunityModel):
    """Communities that were found without looking at any item."""

    params: FriendsOnlyParams

    def __init__(self, data: Dataset, params: FriendsOnlyParams, U: np.ndarray, seed: int) -> None:
        super().__init__(data, params, U)
        self.seed = seed
        if not params.community_items:
            self.reason = "chance"

    def factors(self) -> tuple[np.ndarray, np.ndarray]:
        if not self.params.community_items:
            return self._shares, np.random.default_rng(self.seed).random(
                (len(self.data.items), self.U.shape[1])
            )
        # Each community also counts an average community's choices, or a small one would be all noise.
        everyone = column_sizes(self.data.matrix)[:, None] / self.U.shape[1]
        chosen = pattern(self.data.matrix).T @ self._shares + everyone
        return self._shares, chosen / chosen.sum(axis=0)


def community_steps(
    iterates: Iterator[Iterate],
    params: CommunityParams,
    model: Callable[[Blocks], CommunityModel],
) -> Iterator[Step]:
    for iteration, iterate, converged in until_converged(
        serially(iterates), params.iterations, params.tolerance
    ):
        trained = model(iterate.point)
        collapsed = iteration > 0 and trained.U.shape[1] > 1 and np.ptp(trained.shares(), axis=0).max() < 0.01
        notice = "Every user has the same memberships: the communities have collapsed." * bool(collapsed)
        yield Step(iteration, iterate.terms, trained, converged, notice)
