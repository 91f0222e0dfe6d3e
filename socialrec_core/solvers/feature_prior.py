"""A Gaussian prior on factor rows whose mean is a learned linear function of sparse features."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import LANES, lane_zeros, load, root, splat, store, to_lanes
from socialrec_core.compute.threads import kernel
from socialrec_core.data.sparse import row_sizes, transpose

OVERSHOOT = 0.5
"""Adler's over-relaxation: a draw lands past its mean, away from the old value, so averages settle sooner."""

# The Gamma prior on every precision is worth two observations of a small variance.
_PRIOR_COUNT = 2.0
_PRIOR_VARIANCE = 0.05
_START_RIDGE = 60.0
# Left free, the sampler switches off the weak factors one by one, and then predicts worse.
_HIGHEST_FACTOR_PRECISION = 12.0


class Normals:
    """Standard normal draws, cut from random places in one long run that is drawn once.

    Drawing fresh numbers each time would double the time of a sweep.
    """

    def __init__(self, most: int, rng: np.random.Generator) -> None:
        self._run, self._rng = rng.standard_normal(most + 2**18, np.float32), rng

    def __call__(self, rows: int, columns: int) -> np.ndarray:
        first = self._rng.integers(len(self._run) - rows * columns)
        return self._run[first : first + rows * columns].reshape(rows, columns)


@kernel
def _draw_weights(
    indptr: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    precision: np.ndarray,
    ridge: np.ndarray,
    noise: np.ndarray,
    weights: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """Redraw each feature's weights given all the others, and keep `gaps`, rows less their means, current."""
    width = gaps.shape[1]
    for feature in range(len(weights)):
        entries = range(np.uint64(indptr[feature]), np.uint64(indptr[feature + 1]))
        for k in range(0, width, LANES):
            evidence, mass, at = splat(0), np.float32(0), feature * width + k
            for entry in entries:
                evidence = evidence + splat(values[entry]) * load(gaps, rows[entry] * width + k)
                mass += values[entry] * values[entry]
            old, certainty = load(weights, at), load(precision, k) * splat(mass) + load(ridge, k)
            mean = load(precision, k) * (evidence + splat(mass) * old) / certainty
            scatter = splat(np.sqrt(1 - OVERSHOOT**2)) * load(noise, at) / root(certainty)
            change = splat(1 + OVERSHOOT) * (mean - old) + scatter
            store(weights, at, old + change)
            for entry in entries:
                cell = rows[entry] * width + k
                store(gaps, cell, load(gaps, cell) - splat(values[entry]) * change)


def _draw_precision(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Of each column of zero-mean samples."""
    squares = _PRIOR_COUNT * _PRIOR_VARIANCE + np.einsum("ij,ij->j", samples, samples)
    return (rng.chisquare(_PRIOR_COUNT + len(samples), len(squares)) / squares).astype(np.float32)


class _Group:
    """Features that share a prior on their weights. Those that no observed row has are dropped."""

    def __init__(self, features: csr_array, observed: np.ndarray, size: int) -> None:
        features = features.astype(np.float32)
        by_feature = transpose(features[observed])
        self.used = used = row_sizes(by_feature) > 0
        self.by_feature, self.unobserved = by_feature[used], features[~observed][:, used]
        self.weights = lane_zeros(int(used.sum()), size)
        self.ridge = np.full(self.weights.shape[1], _START_RIDGE, np.float32)


class FeaturePrior:
    """``row ~ N(centre + Σ_groups features · weights, diag(1 / precision))``, all of it sampled.

    Only `observed` rows, which have ratings, teach it. The others are predicted by their mean.
    """

    def __init__(
        self, groups: Sequence[csr_array], observed: np.ndarray, centre: np.ndarray, precision: np.ndarray
    ) -> None:
        self.centre, self.precision = centre.astype(np.float32), precision.astype(np.float32)
        self._groups = [_Group(features, observed, len(centre)) for features in groups]
        self.means = np.tile(self.centre, (int(observed.sum()), 1))

    def unobserved_means(self) -> np.ndarray:
        learned = np.asarray(sum(group.unobserved @ group.weights for group in self._groups))
        return self.centre + learned[:, : len(self.centre)]

    def weights(self) -> np.ndarray:
        """A row for each feature of each group in turn. The first feature also carries the centre."""
        used, size = np.concatenate([group.used for group in self._groups]), len(self.centre)
        weights = np.zeros((len(used), size), np.float32)
        weights[used] = np.vstack([group.weights[:, :size] for group in self._groups])
        weights[0] += self.centre
        return weights

    def redraw(self, rows: np.ndarray, normals: Normals, rng: np.random.Generator) -> None:
        """One Gibbs pass over the weights and precisions, given the observed `rows`."""
        gaps, precision, size = to_lanes(rows - self.means), to_lanes(self.precision[None]), rows.shape[1]
        for group in self._groups:
            cells = group.by_feature.indptr, group.by_feature.indices, group.by_feature.data
            _draw_weights(*cells, precision, group.ridge, normals(*group.weights.shape), group.weights, gaps)
            group.ridge = _draw_precision(group.weights, rng)
        self.precision = _draw_precision(gaps, rng)[:size]
        self.precision[:-1] = np.minimum(self.precision[:-1], _HIGHEST_FACTOR_PRECISION)
        self.means = rows - gaps[:, :size]
