"""Folding in: fitting one new user's factors to their history, while every item's factors stay fixed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
lazy from scipy.optimize import minimize

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import row_sizes
from socialrec_core.models.known import Newcomer
from socialrec_core.models.storable import storable
from socialrec_core.solvers.losses import Loss
from socialrec_core.solvers.objective import Objective
from socialrec_core.solvers.penalties import Pull, Ridge


class FoldIn(Protocol):
    """What a `FactorModel` needs in order to serve newcomers. Mark the class `storable`."""

    @property
    def reads(self) -> tuple[str, ...]:
        """Which of "history" and "friends" it learns from."""

    def row(self, users: np.ndarray, items: np.ndarray, person: Newcomer) -> np.ndarray:
        """The person's factors and then their bias, given the model's two matrices."""


class PersonalLoss(Protocol):
    def for_person(self, person: Newcomer) -> tuple[np.ndarray, Loss]:
        """Some items, and the training loss as a function of the person's scores for them."""


def by_size(sizes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A table for `np.interp`: each distinct size, above the mean of the values that have it."""
    distinct, group, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    return np.stack([distinct, np.bincount(group, values) / counts])


@storable
@dataclass(frozen=True, eq=False)
class LossFoldIn:
    """Minimises the training objective over one row.

    The person gets the ridge of users who have as many ratings. Each social penalty becomes a pull toward
    their friends' mean, as stiff as it is for users who have as many friends.
    """

    loss: PersonalLoss
    ridges: np.ndarray
    """The ridge on the factors, `by_size` of the history."""
    bias_ridge: float | None = None
    """None if users have no bias."""
    pulls: np.ndarray | None = None
    """The pull, `by_size` of the circle of friends."""
    borrowed: dict[str, np.ndarray] = field(default_factory=dict)
    """TrustSVD's vectors for each item ("history") and user ("friends"), which add to a person's own."""

    @classmethod
    def of(cls, data: Dataset, objective: Objective, loss: PersonalLoss, biased: bool) -> LossFoldIn:
        """The penalties on users are read from `objective`. `biased` says whether users have a bias."""
        terms, count = objective.values(), len(data.users)
        ridge = next(each.weights["users"] for each in terms if isinstance(each, Ridge))
        ridge = np.broadcast_to(ridge, (count, ridge.shape[1] if ridge.ndim == 2 else 1))
        # A pull's bound is twice its own stiffness on a row, because it covers the other ends too.
        pulls = [
            each.weight * each.bound / 2 for each in terms if isinstance(each, Pull) and each.block == "users"
        ]
        return cls(
            loss,
            by_size(row_sizes(data.matrix), ridge[:, 0]),
            float(np.median(ridge[:, -1])) if biased else None,
            by_size(row_sizes(data.friends), np.sum(pulls, axis=0)) if np.any(pulls) else None,
        )

    @property
    def reads(self) -> tuple[str, ...]:
        social = self.pulls is not None or "friends" in self.borrowed
        return ("history", "friends") if social else ("history",)

    def row(self, users: np.ndarray, items: np.ndarray, person: Newcomer) -> np.ndarray:
        size, friends = users.shape[1], person.friends.indices
        precision = np.full(size, np.interp(person.ratings.nnz, *self.ridges))
        precision[-1] = self.bias_ridge or 1
        centre = _borrowed(self.borrowed, person, size)
        if self.pulls is not None and len(friends):
            pull = np.interp(len(friends), *self.pulls)
            centre = (precision * centre + pull * users[friends].mean(axis=0)) / (precision + pull)
            precision += pull
        centre[-1] *= self.bias_ridge is not None
        rated, loss = self.loss.for_person(person) if person.ratings.nnz else ((), None)
        if loss is None or not len(rated):
            return centre
        design, offsets = items[rated].astype(float), items[rated, -1]
        design[:, -1] = self.bias_ridge is not None

        def objective(row: np.ndarray) -> tuple[float, np.ndarray]:
            value, slope = loss(design @ row + offsets)
            held = precision * (row - centre)
            return value + held @ (row - centre) / 2, design.T @ slope + held

        return minimize(objective, centre, jac=True, method="L-BFGS-B").x


def _borrowed(vectors: Mapping[str, np.ndarray], person: Newcomer, size: int) -> np.ndarray:
    total = np.zeros(size)
    for name, cells in (("history", person.ratings), ("friends", person.friends)):
        if name in vectors and cells.nnz:
            total += vectors[name][cells.indices].sum(axis=0) / np.sqrt(cells.nnz)
    return total
