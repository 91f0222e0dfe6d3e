"""The map of taste: users and items in one plane of their factors.

Factors can be rotated without changing any score, so two runs need not agree on what their axes mean. Every
set of factors is therefore seen from the direction in which it looks most like one reference layout, which
comes from the data alone. The view is an orthogonal projection: it turns the factors, and never bends them.
"""

from dataclasses import dataclass

import numpy as np

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, row_sizes, unit_rows
from socialrec_core.graphs.communities import ISOLATED, membership_matrix
from socialrec_core.graphs.networks import Network, link_network, network
from socialrec_core.models.imf.params import IMFParams
from socialrec_core.models.params import Params
from socialrec_core.models.parts.votes import residuals_of
from socialrec_core.models.scoring import Model
from socialrec_core.solvers.spectral import embed_rows

MOST_USERS, MOST_ITEMS = 800, 200
"""More points than these only blur the picture, and slow the browser."""

# Beyond this many communities around the reference's ring, neighbours on it could not be told apart.
_RING_SEATS = 10
# The reference needs only the rough direction of the data's main axes.
_AXES, _PASSES = 6, 4
# Directions with less than this share of the factors' variance count for little in choosing the plane.
_FAINT_SHARE = 0.1
# One side's reach is that of this share of its points, so that a lone outlier does not set it.
_MOST = 0.99


@dataclass(frozen=True, eq=False)
class Layout:
    """Who is on a dataset's map, and the reference toward which their factors are turned."""

    users: np.ndarray
    """Positions in the dataset, the most active first."""
    items: np.ndarray
    """Positions in the dataset, the best-known first."""
    reference: np.ndarray
    """len(users) × 2."""


@dataclass(frozen=True, eq=False)
class View:
    """How one set of factors is seen. `users` and `items` give the places of any rows of those factors."""

    axes: np.ndarray
    """k × 2, orthonormal."""
    user_mean: np.ndarray
    item_mean: np.ndarray
    balance: float

    def users(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.user_mean) @ self.axes * self.balance

    def items(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.item_mean) @ self.axes / self.balance


def _largest(sizes: np.ndarray, most: int) -> np.ndarray:
    return np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))]


def _main_axes(points: np.ndarray) -> np.ndarray:
    """The points on their two main axes, with a mean square of one on each."""
    left = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0][:, :2]
    return np.pad(left, ((0, 0), (0, 2 - left.shape[1]))) * len(points) ** 0.5


def _ring(points: np.ndarray, community: np.ndarray) -> np.ndarray:
    """Each member of a large community at its seat on a ring. Seats follow the order of the `points`."""
    members = membership_matrix(np.where(community < _RING_SEATS, community, ISOLATED))
    centres = members.T @ (points[:, 0] + 1j * points[:, 1])
    if not len(centres):
        return np.zeros_like(points)
    seats = np.exp(2j * np.pi * np.argsort(np.argsort(np.angle(centres))) / len(centres))
    # The ring is turned to agree with the points, or the two would cancel.
    seats *= np.exp(1j * np.angle(np.vdot(seats, centres)))
    return members @ np.column_stack([seats.real, seats.imag])


@cached
def layout_of(data: Dataset, by_ratings: bool) -> Layout:
    """The map's layout, for models that learn from ratings or for those that learn who chose what.

    The reference is the data's two main axes plus a ring of its communities, so that of all the planes
    through the factors, the map shows one in which they spread widely and communities lie apart.
    """
    users, items = (
        _largest(row_sizes(data.matrix), MOST_USERS),
        _largest(column_sizes(data.matrix), MOST_ITEMS),
    )
    cells = residuals_of(data) if by_ratings else pattern(data.matrix)
    points = _main_axes(embed_rows([unit_rows(cells[users])], _AXES, _PASSES, np.random.default_rng(0)))
    return Layout(users, items, points / 4 + _ring(points, network(data).community[users]))


def view_of(users: np.ndarray, items: np.ndarray, reference: np.ndarray) -> View:
    """The plane in which the factors `users` best predict `reference`, turned to match it.

    Both sides are centred. Scaling users up and items down changes no score, so both get the same reach.
    """
    user_mean, item_mean = users.mean(axis=0, dtype=float), items.mean(axis=0, dtype=float)
    centred = users - user_mean
    scatter = centred.T @ centred
    ridge = (_FAINT_SHARE * np.trace(scatter) or 1) * np.eye(len(scatter))
    left, _, right = np.linalg.svd(
        np.linalg.solve(scatter + ridge, centred.T @ reference), full_matrices=False
    )
    axes = left @ right
    user_reach, item_reach = (
        np.quantile(np.linalg.norm(side @ axes, axis=1), _MOST) for side in (centred, items - item_mean)
    )
    balance = (item_reach / user_reach) ** 0.5 if user_reach and item_reach else 1.0
    return View(axes, user_mean, item_mean, balance)


def project(users: np.ndarray, items: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """The places of `users` and then of `items`, turned toward `reference` or the users' own main axes."""
    view = view_of(users, items, _main_axes(users) if reference is None else reference)
    return np.vstack([view.users(users), view.items(items)])


def has_factors(model: Model) -> bool:
    vectors = model.vectors()
    return vectors is not None and vectors[0].shape[1] > 0


def places_of(model: Model, layout: Layout) -> np.ndarray:
    """Where a model that has factors puts the layout's users, and then its items."""
    vectors = model.vectors()
    assert vectors is not None
    return project(vectors[0][layout.users], vectors[1][layout.items], layout.reference)


def own_network(model: Model, params: Params, train: Dataset) -> Network | None:
    """The communities and cores that a model works with, if it has any."""
    if isinstance(params, IMFParams):
        return network(train, **params.network_settings("users")) if params.uses_networks else None
    shares = model.shares()
    return None if shares is None or not train.has("links") else link_network(train, shares.argmax(axis=1))
