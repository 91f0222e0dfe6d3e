"""The kinds of evidence that a user will choose a candidate, which is an item or a new friend.

A signal has a users' side, `own`, with a row for each user, and a candidates' side. Giving it one new
row is all that it takes to score a newcomer.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.ids import UNSEEN
from socialrec_core.models.rows import gather_rows
from socialrec_core.models.storable import storable
from socialrec_core.solvers.matches import closeness, tag_matches
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.products import Columns, pair_dots


@dataclass(frozen=True, eq=False)
class Signal:
    reason: str
    """The part of the score that it adds to."""
    usual: float
    """The weight of its features together, where validation data says nothing."""
    own: Any
    profile: str = field(default="", kw_only=True)
    """The name of `own` among a newcomer's profiles."""

    long_tailed: ClassVar[bool] = True
    """Its values go through arcsinh before they are weighed."""

    def at(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """features × users × n, for users × n `candidates`."""
        raise NotImplementedError

    def usual_weights(self, features: int) -> np.ndarray:
        return np.full(features, self.usual / features)


@storable
@dataclass(frozen=True, eq=False)
class Trait(Signal):
    """Facts about each candidate, the same for every user."""

    values: np.ndarray
    """features × candidates."""

    long_tailed = False

    def at(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return self.values.take(candidates, axis=1) * (candidates != UNSEEN)


@storable
@dataclass(frozen=True, eq=False)
class Walk(Signal):
    """The sum over two-step paths, such as user → friend → item."""

    onward: csr_array
    nomination: float
    """Its weight in choosing the shortlist."""

    @property
    def paths(self) -> Paths:
        return Paths(self.own, self.onward)

    def at(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return self.paths.at(users, candidates)[None]


@storable
@dataclass(frozen=True, eq=False)
class Match(Signal):
    """The product of the user's and the candidate's factors."""

    columns: Columns
    nominates: bool = False
    """Its highest products join the shortlist."""
    fame: np.ndarray | None = None
    """The log of each candidate's audience. With it the match is also squared, since its worth levels off,
    and multiplied by the fame, since it says more of an obscure item than of one that everybody chose."""

    long_tailed = False

    def at(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        rows = np.repeat(users, candidates.shape[1])
        match = pair_dots(self.own, self.columns.factors, rows, candidates.ravel()).reshape(candidates.shape)
        return (
            match[None] if self.fame is None else np.stack([match, match**2, match * self.fame[candidates]])
        )

    def usual_weights(self, features: int) -> np.ndarray:
        return self.usual * (np.arange(features) == 0)


@storable
@dataclass(frozen=True, eq=False)
class SharedTags(Signal):
    """How the candidate's tags match those of the user's own items."""

    tags: csr_array

    def at(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return np.moveaxis(tag_matches(gather_rows(self.own, users), self.tags, candidates), 2, 0)


@storable
@dataclass(frozen=True, eq=False)
class Nearness(Signal):
    """How near the candidate's point is to the user's own places."""

    places: np.ndarray
    points: np.ndarray

    def at(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return np.moveaxis(
            closeness(gather_rows(self.own, users), self.places, self.points, candidates), 2, 0
        )
