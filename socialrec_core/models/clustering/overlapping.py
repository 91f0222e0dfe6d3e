"""What the models that share users out among communities have in common: parameters, start and scores."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from socialrec_core.compute.blas import serial_blas, serially
from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, row_sizes, select_entries
from socialrec_core.graphs.communities import ISOLATED, find_communities
from socialrec_core.graphs.networks import network
from socialrec_core.models.known import Known, Newcomer
from socialrec_core.models.method import Step
from socialrec_core.models.params import Params, integer, switch
from socialrec_core.models.parts.friend_paths import self_and_friends, shared_friends, three_steps
from socialrec_core.models.parts.likes import hated_items, likes_of
from socialrec_core.models.rows import gather, gather_rows
from socialrec_core.models.scoring import Model
from socialrec_core.models.storable import attributes
from socialrec_core.solvers.objective import Blocks, Iterate, until_converged
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.products import Columns, pair_dots, top_products
from socialrec_core.solvers.spectral import unit_rows

_MOST_AUTOMATIC = 30
# The part of a starting row that lies outside its own community. Multiplying cannot revive a zero.
_OPEN_SHARE = 0.3
# How much each kind of evidence counts in a friend suggestion. They were chosen on validation data.
_FRIEND_WEIGHTS = {"shared friends": 0.25, "three steps": 3.0, "same community": 3.0, "popularity": 8.0}
# No third step leaves someone with more friends than this. It would add next to nothing to each of them,
# and would take most of the time on large data.
_HUB_FRIENDS = 100
# A newcomer starts as this many imaginary friends or visits of an average user.
_AVERAGE_EVIDENCE = 1.0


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
        paper=500,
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
def _short_paths(known: Known) -> Paths:
    ends, last_step = three_steps(known).first, three_steps(known).second
    last_step = select_entries(last_step, last_step.data >= 1 / _HUB_FRIENDS)
    routes = {"shared friends": shared_friends(known), "three steps": Paths(ends, last_step)}
    return Paths.total((_FRIEND_WEIGHTS[name], paths) for name, paths in routes.items())


class CommunityModel(Model):
    """Users as non-negative rows `U` over communities. Items score ``tastes · appeal``."""

    keeps_dataset = False
    reason = "chosen by the user's communities"

    def __init__(self, data: Dataset, params: CommunityParams, U: np.ndarray) -> None:
        super().__init__(data)
        self.U, self.by_shared_friends, self.hated = U, params.shared_friends, hated_items(data)

    @cached_property
    def _shares(self) -> np.ndarray:
        return as_shares(self.U)

    def shares(self) -> np.ndarray:
        return self._shares

    @abstractmethod
    def tastes(self, U: np.ndarray) -> np.ndarray:
        """len(U) × k, each row summing to one."""

    @abstractmethod
    def appeal(self) -> np.ndarray:
        """items × k."""

    @cached_property
    @serial_blas()
    def _tastes(self) -> np.ndarray:
        """With an average user as the last row, which is where `UNSEEN` points."""
        tastes = self.tastes(self.U)
        return np.vstack([tastes, tastes.mean(axis=0)])

    @cached_property
    @serial_blas()
    def _appeal(self) -> Columns:
        return Columns(self.appeal() * ~self.hated[:, None])

    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        return self._tastes[:-1], self._appeal.factors

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        return {self.reason: pair_dots(self._tastes, self._appeal.factors, users % len(self._tastes), items)}

    @serial_blas()
    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return self._tastes[users] @ self._appeal.factors.T

    def top_items(self, users: np.ndarray, n: int) -> Top:
        return top_products(self._tastes[users], self._appeal, gather_rows(self.known.seen, users), n)

    def circle(self, person: Newcomer, weight: float) -> np.ndarray:
        """Evidence for each community, from the average user and from each friend at this `weight`."""
        friends = self._shares[person.friends.indices].sum(axis=0)
        return _AVERAGE_EVIDENCE * self._shares.mean(axis=0) + weight * friends

    @cached_property
    def _friendships(self) -> np.ndarray:
        """users × communities: each user's share of the friendships in a community, times its weight."""
        ends = self._shares * (row_sizes(self.known.friends)[:, None] + 1e-3)
        return _FRIEND_WEIGHTS["same community"] * ends / np.maximum(ends.sum(axis=0), 1e-12)

    @cached_property
    def _popularity(self) -> np.ndarray:
        friends = self.known.friends
        return _FRIEND_WEIGHTS["popularity"] * row_sizes(friends) / max(friends.nnz, 1)

    def friend_paths(self) -> dict[str, Paths]:
        """The named parts of a friend's score that add up paths."""
        return {"friends of friends": _short_paths(self.known)} if self.by_shared_friends else {}

    @serial_blas()
    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        by_paths = {name: paths.rows(users) for name, paths in self.friend_paths().items()}
        if not self.by_shared_friends:
            directions = unit_rows(self._shares)
            return {"same community": gather(directions, users) @ directions.T} | by_paths
        return {
            "same community": gather(self._shares, users) @ self._friendships.T,
            **by_paths,
            "popularity": np.broadcast_to(self._popularity, (len(users), len(self._popularity))),
        }

    def top_friends(self, users: np.ndarray, n: int) -> Top:
        if not self.by_shared_friends:
            return super().top_friends(users, n)
        paths = Paths.total((1, each) for each in self.friend_paths().values())
        factors = gather(self._shares, users), self._friendships
        return paths.top(users, n, self_and_friends(self.known), self._popularity, factors)


class FriendsOnlyModel(CommunityModel):
    """Communities that were found without looking at any item."""

    def __init__(self, data: Dataset, params: FriendsOnlyParams, U: np.ndarray, seed: int) -> None:
        super().__init__(data, params, U)
        self.seed, self.likes = seed, likes_of(data).matrix if params.community_items else None
        if not params.community_items:
            self.reason = "chance"

    def __getstate__(self) -> dict[str, Any]:
        """What each community liked is all that scoring needs, so what each user liked is left out."""
        return attributes(self) | {"likes": None, "_appeal": self._appeal}

    def tastes(self, U: np.ndarray) -> np.ndarray:
        return as_shares(U)

    def appeal(self) -> np.ndarray:
        if self.likes is None:
            return np.random.default_rng(self.seed).random((len(self.known.items), self.U.shape[1]))
        # Each community also counts an average community's choices, or a small one would be all noise.
        everyone = column_sizes(self.likes)[:, None] / self.U.shape[1]
        chosen = pattern(self.likes).T @ self._shares + everyone
        return chosen / chosen.sum(axis=0)

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        return () if self.reason == "chance" else ("friends",)

    def for_newcomer(self, person: Newcomer) -> Model:
        return self.alone(person, U=self.circle(person, 1)[None], _appeal=self._appeal)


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
