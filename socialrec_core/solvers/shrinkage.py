"""How hard to shrink the factors, worked out from the training data so that one default suits any dataset.

A row's ridge grows with its number of ratings. Its level is a share of the *noise edge*: the ridge at
which factors fitted to pure noise just vanish. The share is chosen on ratings held out of the training data.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, select_entries, with_values
from socialrec_core.solvers.als import Targets, als
from socialrec_core.solvers.biases import Biases, biases_of
from socialrec_core.solvers.losses import Fit, squared
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.penalties import Pull, Ridge
from socialrec_core.solvers.products import inner

_SHARES = (0.85, 0.73, 0.62, 0.53, 0.45, 0.37, 0.3, 0.23)
TRIAL_FACTORS = 7
_TRIAL_SWEEPS = 3
_TRIAL_FOLDS = 8
FEWEST_FOR_TRIALS = 4 * _TRIAL_FOLDS
# Small data is tried on several folds, until this many ratings have been held out.
_ENOUGH_HELD = 2000
# A looser ridge must lower the squared error by this share, because short trials hide its overfitting.
_WORTHWHILE = 0.002
_POWER_STEPS = 30
# A row's ridge is in proportion to its number of ratings plus this.
_BASE_RATINGS = 50
START_SPREAD = 0.1


def random_start(
    shape: tuple[int, int], factors: int, rng: np.random.Generator, biases: Biases | None
) -> Blocks:
    """Small random factors beside the given biases, or beside zeros."""
    start = {
        side: START_SPREAD * rng.standard_normal((rows, factors + 1), np.float32)
        for side, rows in zip(("users", "items"), shape, strict=True)
    }
    start["users"][:, -1], start["items"][:, -1] = (biases.users, biases.items) if biases else (0, 0)
    return start


def ridge_for(user_weights: np.ndarray, item_weights: np.ndarray, factors: int, biases: Biases) -> Ridge:
    """Each row's weight on its factors, and the biases' own ridge on the last column."""

    def block(weights: np.ndarray, on_bias: float) -> np.ndarray:
        result = np.empty((len(weights), factors + 1), np.float32)
        result[:], result[:, -1] = weights[:, None], on_bias
        return result

    return Ridge(
        {"users": block(user_weights, biases.user_ridge), "items": block(item_weights, biases.item_ridge)}
    )


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """The ridge on each user's and each item's factors, in the biases' unit."""

    users: np.ndarray
    items: np.ndarray


def _profile(counts: np.ndarray) -> np.ndarray:
    """One for a row of average size."""
    return (_BASE_RATINGS + counts) / (_BASE_RATINGS + counts[counts > 0].mean())


def _noise_edge(ratings: csr_array, biases: Biases, rng: np.random.Generator) -> Shrinkage:
    """Random signs turn the residuals into noise of the same sizes, whose top singular value is the edge."""
    rows, columns = entry_rows(ratings), ratings.indices
    users, items = _profile(row_sizes(ratings)), _profile(column_sizes(ratings))
    residuals = ratings.data - biases.users[rows] - biases.items[columns]
    signs = 2 * rng.integers(2, size=ratings.nnz, dtype=np.int8) - 1
    noise = with_values(ratings, signs * residuals / np.sqrt(users[rows] * items[columns]))
    backward, vector = noise.T, rng.standard_normal(len(items))
    for _ in range(_POWER_STEPS):
        vector = backward @ (noise @ vector)
        length = max(inner(vector, vector) ** 0.5, 1e-2)
        vector /= length
    return Shrinkage(length**0.5 * users, length**0.5 * items)


class Trials:
    """Short, small fits to most of the ratings, each starting from the last and scored on the rest."""

    def __init__(self, ratings: csr_array, rng: np.random.Generator) -> None:
        fold_of = rng.permutation(ratings.nnz) % _TRIAL_FOLDS
        folds = range(min(_TRIAL_FOLDS, -(-_ENOUGH_HELD * _TRIAL_FOLDS // ratings.nnz)))
        self.masks = [fold_of != fold for fold in folds]
        """For each fold, the ratings that it trains on."""
        self._targets = [Targets.of(select_entries(ratings, mask)) for mask in self.masks]
        held = [select_entries(ratings, ~mask) for mask in self.masks]
        self._errors = [Fit(cells, squared(cells.data), True, True) for cells in held]
        self._points = [random_start(ratings.shape, TRIAL_FACTORS, rng, None) for _ in folds]

    def best[T](
        self, candidates: Sequence[T], penalties: Callable[[T, int], tuple[Ridge, Sequence[Pull]]]
    ) -> T:
        """Go through `candidates` while the held-out error clearly falls. `penalties` also takes the fold."""
        best, lowest = candidates[0], np.inf
        for candidate in candidates:
            sweeps = _TRIAL_SWEEPS * (2 if candidate == candidates[0] else 1)
            self._points = [
                next(islice(als(targets, point, *penalties(candidate, fold)), sweeps, None))
                for fold, (targets, point) in enumerate(zip(self._targets, self._points, strict=True))
            ]
            error = sum(fit(point, None) for fit, point in zip(self._errors, self._points, strict=True))
            if error > (1 - _WORTHWHILE) * lowest:
                break
            best, lowest = candidate, error
        return best


def trial_ridge(level: Shrinkage, share: float, biases: Biases) -> Ridge:
    """A share of this level, for a trial. It sees fewer ratings, and noise grows with their number's root."""
    share *= np.sqrt(1 - 1 / _TRIAL_FOLDS)
    return ridge_for(share * level.users, share * level.items, TRIAL_FACTORS, biases)


def standard_ratings(data: Dataset) -> csr_array:
    """The grades less their mean, in the biases' unit."""
    biases = biases_of(data)
    return with_values(data.grades, (data.grades.data - biases.mean) / biases.unit)


@cached
def shrinkage_of(data: Dataset) -> Shrinkage:
    biases, ratings, rng = biases_of(data), standard_ratings(data), np.random.default_rng(0)
    edge, share = _noise_edge(ratings, biases, rng), _SHARES[len(_SHARES) // 2]
    if ratings.nnz >= FEWEST_FOR_TRIALS:
        share = Trials(ratings, rng).best(_SHARES, lambda share, _: (trial_ridge(edge, share, biases), ()))
    return Shrinkage(share * edge.users, share * edge.items)
