"""Ratings as bands of a hidden Gaussian score, so that a five means "five or more"."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from socialrec_core.compute.threads import over_rows

_MOST_LEVELS = 24
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Bands:
    """The rating is ``levels[l]`` when the hidden score lies between ``edges[l]`` and ``edges[l + 1]``."""

    levels: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, ratings: np.ndarray, spread: float) -> tuple["Bands", np.ndarray]:
        """Bands that hold each rating's share of N(0, spread²), and each rating's band.

        A finer scale than `_MOST_LEVELS` is first cut at its quantiles.
        """
        values = np.unique(ratings)
        if len(values) > _MOST_LEVELS:
            values = np.unique(np.quantile(ratings, np.arange(_MOST_LEVELS) / _MOST_LEVELS, method="lower"))
        band = np.searchsorted(values, ratings, "right") - 1
        counts = np.bincount(band)
        edges = spread * ndtri(np.cumsum([0, *counts]) / len(ratings))
        return cls(np.bincount(band, ratings) / counts, edges), band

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
