"""Ratings as bands of a hidden Gaussian score, so that a five means "five or more"."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from socialrec_core.compute.threads import over_rows

_MOST_LEVELS = 24
_TINY = 1e-12
_PROPAGATION_ROUNDS = 5
# Beyond this many standard deviations a band's edge is as good as infinite.
_FAR = 30.0


@dataclass(frozen=True, eq=False)
class Bands:
    """The rating is ``levels[l]`` when the hidden score lies between ``edges[l]`` and ``edges[l + 1]``."""

    levels: np.ndarray
    edges: np.ndarray
    lowest: np.ndarray
    """The lowest rating in each band."""

    @classmethod
    def of(cls, ratings: np.ndarray, spread: float) -> tuple[Bands, np.ndarray]:
        """Bands that hold each rating's share of N(0, spread²), and each rating's band.

        A finer scale than `_MOST_LEVELS` is first cut at its quantiles.
        """
        values = np.unique(ratings)
        if len(values) > _MOST_LEVELS:
            values = np.unique(np.quantile(ratings, np.arange(_MOST_LEVELS) / _MOST_LEVELS, method="lower"))
        band = np.searchsorted(values, ratings, "right") - 1
        counts = np.bincount(band)
        edges = spread * ndtri(np.cumsum([0, *counts]) / len(ratings))
        return cls(np.bincount(band, ratings) / counts, edges, values), band

    def around(self, ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper edge of each rating's band."""
        band = np.maximum(np.searchsorted(self.lowest, ratings, "right") - 1, 0)
        return self.edges[band], self.edges[band + 1]

    def expected(self, scores: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        """The mean rating when the hidden score is N(scores, spreads²)."""
        result = np.full(scores.shape, self.levels[0])
        for edge, rise in zip(self.edges[1:-1], np.diff(self.levels), strict=True):
            result += rise * ndtr((scores - edge) / spreads)
        return result

    def interval(
        self, scores: np.ndarray, spreads: np.ndarray, level: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Ends between which the rating lies with a chance near `level`.

        With only five levels, ordinary quantiles would cover about 97% when 90% is asked for. So a level
        is left out once more than half of its chance lies in a tail. Whatever chance one tail then leaves
        unused is given to the other.
        """
        below = ndtr((self.edges - scores[:, None]) / spreads[:, None])
        chances, middles = np.diff(below), (below[:, 1:] + below[:, :-1]) / 2
        above = (chances * (middles > (1 + level) / 2)).sum(axis=1, keepdims=True)
        lower = 1 - level - above
        upper = level + (chances * (middles < lower)).sum(axis=1, keepdims=True)

        def end(share: np.ndarray) -> np.ndarray:
            passed = np.clip((share - middles[:, :-1]) / np.maximum(np.diff(middles), _TINY), 0, 1)
            return self.levels[0] + (passed * np.diff(self.levels)).sum(axis=1)

        return end(lower), end(upper)


def draw_hidden(
    low: np.ndarray, high: np.ndarray, scores: np.ndarray, spreads: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of N(scores, spreads²) held between `low` and `high`, and the chance of each band."""
    hidden, chance = rng.random(len(scores)), np.empty(len(scores))

    def draw(start: int, stop: int) -> None:
        span = slice(start, stop)
        centre, spread = scores[span], spreads[span]
        below = ndtr((low[span] - centre) / spread)
        chance[span] = np.maximum(ndtr((high[span] - centre) / spread) - below, _TINY)
        place = np.clip(below + chance[span] * hidden[span], _TINY, 1 - _TINY)
        hidden[span] = np.clip(centre + spread * ndtri(place), low[span], high[span])

    over_rows(draw, len(scores), cost=20)
    return hidden, chance


def _truncated(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of a standard normal held between `low` and `high`, and the share of its variance lost."""
    # By symmetry the band can lie in the lower tail, where its chance is accurate however small.
    sign = np.where(low > -high, -1, 1)
    low, high = np.sort(sign * np.array([low, high]), axis=0)
    high = np.clip(high, -_FAR, _FAR)
    low = np.clip(low, -2 * _FAR, high - 1e-6)
    log_chance = log_ndtr(high) + np.log(-np.expm1(np.minimum(log_ndtr(low) - log_ndtr(high), -_TINY)))
    at_low, at_high = (np.exp(-(each**2) / 2 - log_chance) / np.sqrt(2 * np.pi) for each in (low, high))
    mean = at_low - at_high
    return sign * mean, np.clip(mean**2 - low * at_low + high * at_high, 0, 1)


def banded_regression(
    design: np.ndarray,
    offsets: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    noise: np.ndarray,
    evidence: float,
) -> tuple[np.ndarray, float]:
    """The mean of standard normal weights w, given that each ``offsets + design @ w + ε`` lies in its band.

    The variance of ε is `noise` times a level, which starts at one with the weight of `evidence`
    observations. Also returns the variance of one more such score. The method is expectation propagation
    (Minka, 2001): each band is replaced by the Gaussian observation that has the same effect.
    """
    count, basis = len(design), None
    if count < design.shape[1]:
        # Only the directions that the observations span can move, and there are fewer of those.
        basis, triangle = np.linalg.qr(design.T)
        design = triangle.T
    level = 1.0
    # The mean and variance of each score, given all the other observations.
    mean, variance = np.zeros(count), (design**2).sum(axis=1)
    for _ in range(_PROPAGATION_ROUNDS):
        spread = np.sqrt(variance + level * noise)
        shift, lost = _truncated((low - offsets - mean) / spread, (high - offsets - mean) / spread)
        precision = lost / (spread**2 - variance * lost)
        pull = precision * (mean + variance * shift / spread) + shift / spread
        squares = level * (1 + level * noise / spread**2 * (shift**2 - lost))
        level = 1 + (squares.sum() - count) / (evidence + count)
        covariance = np.linalg.inv(np.eye(design.shape[1]) + (design.T * precision) @ design)
        weights, own = covariance @ (pull @ design), ((design @ covariance) * design).sum(axis=1)
        left = np.maximum(1 - own * precision, _TINY)
        mean, variance = (design @ weights - own * pull) / left, own / left
    return weights if basis is None else basis @ weights, float((variance + level * noise).mean())
