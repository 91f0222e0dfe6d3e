"""A factor model's scores, moved by a weighted vote of neighbours (IMF's eq. 2)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.sparse import entry_rows, transpose, with_values
from socialrec_core.models.known import Newcomer
from socialrec_core.models.params import switch
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.rows import gather_rows
from socialrec_core.models.scoring import Model
from socialrec_core.models.storable import attributes, storable
from socialrec_core.solvers.biases import biases_of

# Users whose votes are held at once while listing their best items. Work can stop only between such groups.
_USERS_AT_ONCE = 256
# One friend's rating is weak evidence: it takes this many to move a score half-way to their view.
_FRIEND_DAMPING = 15


@cached
def residuals_of(data: Dataset) -> csr_array:
    """What the mean and the biases leave of each rating."""
    biases, grades = biases_of(data), data.grades
    offsets = biases.users[entry_rows(grades)] + biases.items[grades.indices]
    return with_values(grades, grades.data - biases.mean - biases.unit * offsets)


def with_turnout(ratings: csr_array) -> csr_array:
    """Each rating as the real part of a complex number whose imaginary part is one.

    A weighted sum of these holds eq. 2's numerator in its real part and its denominator in the other.
    """
    return with_values(ratings, ratings.data + 1j)


@kernel
def _count(
    start: int,
    stop: int,
    rows: np.ndarray,
    columns: np.ndarray,
    near_indptr: np.ndarray,
    near: np.ndarray,
    weights: np.ndarray,
    indptr: np.ndarray,
    raters: np.ndarray,
    ratings: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Meet each pair's neighbours with its column's raters, skipping ahead in whichever list is behind."""
    for pair in range(start, stop):
        row, column = rows[pair], columns[pair]
        if row < 0 or column < 0:
            continue
        voter, last_voter = near_indptr[row], near_indptr[row + 1]
        rater, last_rater = indptr[column], indptr[column + 1]
        while voter < last_voter and rater < last_rater:
            if near[voter] < raters[rater]:
                voter = _skip(near, voter, last_voter, raters[rater])
            elif near[voter] > raters[rater]:
                rater = _skip(raters, rater, last_rater, near[voter])
            else:
                sums[pair] += weights[voter] * (ratings[rater] + 1j)
                voter, rater = voter + 1, rater + 1


@kernel
def _skip(values: np.ndarray, low: int, end: int, wanted: int) -> int:
    """The first place after `low` that may hold `wanted`, or a little short of it."""
    stride = 1
    while low + 2 * stride < end and values[low + 2 * stride] <= wanted:
        stride *= 2
    return low + stride


@storable
@dataclass(frozen=True, eq=False)
class Ballot:
    """Who votes, and with what. It does not change during training."""

    label: str
    side: Side
    near: csr_array
    """Each user's or item's voters, with their weights."""
    ratings: csr_array
    """users × items: the votes."""
    damping: float
    """The weight of a vote for no change."""
    relative: bool = True
    """The votes are changes to the score. Otherwise they are ratings, which replace it."""

    def __getstate__(self) -> dict[str, Any]:
        return attributes(self)

    def cast_by(self, voters: csr_array) -> Ballot:
        """The ballot of one new user, whose voters and their weights are the one row of `voters`."""
        return replace(self, near=csr_array(voters.data[None]), ratings=self.ratings[voters.indices])

    @cached_property
    def _by_column(self) -> csr_array:
        return transpose(self.ratings) if self.side == "users" else self.ratings

    @cached_property
    def _product(self) -> tuple[csr_array, csr_array]:
        votes = with_turnout(self.ratings)
        return (self.near, votes) if self.side == "users" else (votes, transpose(self.near))

    def sums(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For each pair, ``Σ weight · (vote + i)``."""
        pairs = (users, items) if self.side == "users" else (items, users)
        lists = [
            part for each in (self.near, self._by_column) for part in (each.indptr, each.indices, each.data)
        ]
        sums = np.zeros(len(users), complex)
        over_rows(_count, len(users), *(each.astype(np.int32) for each in pairs), *lists, sums, cost=50)
        return sums

    def row_sums(self, users: np.ndarray) -> csr_array:
        """The same for every item of these users that has a voter."""
        sums = gather_rows(self._product[0], users) @ self._product[1]
        sums.sort_indices()
        return sums


def friends_vote(**more: Any) -> Any:
    """The declaration of the switch for `friends_ballot`."""
    help = "Add what the user's friends thought of this very item, which shared factors cannot carry."
    return switch(True, "friends' own ratings", help, needs="links", **more)


def friends_ballot(data: Dataset, residuals: csr_array) -> Ballot | None:
    if not data.has("links"):
        return None
    return Ballot("friends' ratings", "users", data.friends, residuals, _FRIEND_DAMPING)


class VotedModel(Model):
    """The `base` model's score plus the votes. A newcomer's voters are their friends."""

    keeps_dataset = False

    def __init__(self, base: FactorModel, ballot: Ballot) -> None:
        super().__init__(base.known)
        self.base, self.ballot = base, ballot
        self.predicts_ratings = base.predicts_ratings

    def _shift(self, sums: np.ndarray, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        gaps = sums.real if self.ballot.relative else sums.real - sums.imag * self.base.score(users, items)
        return gaps / np.maximum(sums.imag + self.ballot.damping, 1e-300)

    def _row_shifts(self, users: np.ndarray) -> csr_array:
        sums = self.ballot.row_sums(users)
        return with_values(sums, self._shift(sums.data, users[entry_rows(sums)], sums.indices))

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.base.score(users, items) + self._shift(self.ballot.sums(users, items), users, items)

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        shift = self._shift(self.ballot.sums(users, items), users, items)
        return self.base.parts(users, items) | {self.ballot.label: shift}

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return self.base.item_rows(users) + self._row_shifts(users).toarray()

    def top_items(self, users: np.ndarray, n: int) -> Top:
        groups = np.array_split(users, 1 + len(users) // _USERS_AT_ONCE)
        tops = [self.base.top_items(group, n, self._row_shifts(group)) for group in groups]
        return Top(*map(np.concatenate, zip(*tops, strict=True)))

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.base.friend_parts(users)

    def vectors(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.base.vectors()

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        return ("history", "friends") if self.base.newcomer_reads else ()

    def for_newcomer(self, person: Newcomer) -> VotedModel:
        return VotedModel(self.base.for_newcomer(person), self.ballot.cast_by(person.friends))
