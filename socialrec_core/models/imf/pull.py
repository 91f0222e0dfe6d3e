"""IMF's lasting pull, which keeps each node near its community and its neighbours at the optimum too.

The ridge says that a vector lies near zero, and the pull that it lies near its network's. So the pull takes
over a part of the ridge, and ratings held out of the training data decide how large a part.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.filters import restricted
from socialrec_core.data.sparse import column_sizes, normalise_rows, scale_rows, transpose
from socialrec_core.graphs.communities import ISOLATED, membership_matrix
from socialrec_core.graphs.networks import Network, network
from socialrec_core.models.imf.params import SIDES, IMFParams
from socialrec_core.models.parts.factorisation import ridge_of
from socialrec_core.models.parts.rating import ratings_of
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.penalties import Pull, Ridge, toward_mean
from socialrec_core.solvers.shrinkage import (
    FEWEST_FOR_TRIALS,
    Trials,
    shrinkage_of,
    standard_ratings,
    trial_ridge,
)

CORE_WEIGHT = 3
"""In a community's mean, a core counts as this many other members."""
# On validation data, items bear twice the pull that users do: their network also knows their tags.
_SIDE_WEIGHTS = {"users": 0.7, "items": 1.4}


@dataclass(frozen=True)
class Level:
    """A node's pull and what is left of its ridge, both as shares of the ridge that plain MF gives it."""

    pull: float
    ridge: float


# The weakest is not zero, so that λ always has an effect to show. It is too weak to do harm.
_LEVELS = (Level(0.1, 0.9), Level(0.27, 0.75), Level(0.5, 0.55), Level(1.0, 0.35), Level(1.7, 0.15))
# The trials build both networks again, so on larger data they take a sample of about this many ratings.
_MOST_FOR_TRIALS = 1_000_000

Networks = dict[Side, Network]


def networks_of(data: Dataset, params: IMFParams) -> Networks:
    return {side: network(data, side, **params.network_settings(side)) for side in SIDES}


def mixed_mean(net: Network, omega: float) -> tuple[csr_array, csr_array]:
    """Two factors of ``ω·C + (1−ω)·N``, where C averages a node's community and N its neighbours."""
    members = membership_matrix(net.community)
    community_means = normalise_rows(transpose(scale_rows(members, np.where(net.core, CORE_WEIGHT, 1))))
    mix = hstack([omega * members, (1 - omega) * normalise_rows(net.adjacency)], format="csr")
    return mix, vstack([community_means, eye_array(len(net.ids))], format="csr")


def _penalties(
    networks: Networks, omega: float, level: Level, ridge: Ridge, row_weights: dict[Side, np.ndarray]
) -> tuple[Ridge, dict[str, Pull]]:
    """The ridge that is left, and each side's pull. An isolated node has no pull, and keeps its ridge."""
    weights: dict[str, np.ndarray] = {}
    pulls = {}
    for side, net in networks.items():
        weights[side] = ridge.weights[side].copy()
        weights[side][net.community != ISOLATED, :-1] *= level.ridge
        mean = mixed_mean(net, omega)
        pulls[f"pull on {side}"] = toward_mean(
            side, _SIDE_WEIGHTS[side] * level.pull, *mean, row_weights=row_weights[side]
        )
    return Ridge(weights), pulls


def _sample(data: Dataset) -> Dataset:
    """Random users, with all their ratings and the links among them."""
    count = -(-len(data.users) * _MOST_FOR_TRIALS // data.matrix.nnz)
    users = np.sort(np.random.default_rng(0).choice(len(data.users), count, replace=False))
    return restricted(replace(data, given={}), users, np.flatnonzero(column_sizes(data.matrix[users])))


@cached
def level_of(data: Dataset) -> Level:
    """The level that best predicts held-out ratings, at the default settings, so that no slider moves it."""
    if data.matrix.nnz > _MOST_FOR_TRIALS:
        data = _sample(data)
    if data.matrix.nnz < FEWEST_FOR_TRIALS:
        return _LEVELS[0]
    trials, params = Trials(standard_ratings(data), np.random.default_rng(0)), IMFParams()
    ridge = trial_ridge(shrinkage_of(data), 1, biases_of(data))
    row_weights = {side: ridge.weights[side][:, 0] for side in SIDES}
    # Networks that had seen the held-out ratings would make any pull look good.
    networks = [networks_of(data.keeping(mask), params) for mask in trials.masks]

    def penalties(level: Level, fold: int) -> tuple[Ridge, list[Pull]]:
        left, pulls = _penalties(networks[fold], params.omega, level, ridge, row_weights)
        return left, list(pulls.values())

    return trials.best(_LEVELS, penalties)


def lasting_pull(data: Dataset, params: IMFParams) -> tuple[Ridge, dict[str, Pull]]:
    """The ridge and the pulls at λ times the data's level. The ridge gives way only up to λ = 1."""
    found, shrinkage = level_of(data), shrinkage_of(data)
    level = Level(params.pull * found.pull, 1 - min(params.pull, 1) * (1 - found.ridge))
    unit = biases_of(data).unit / ratings_of(data, params).unit
    row_weights: dict[Side, np.ndarray] = {"users": unit * shrinkage.users, "items": unit * shrinkage.items}
    return _penalties(networks_of(data, params), params.omega, level, ridge_of(data, params), row_weights)
