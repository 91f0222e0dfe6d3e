"""Means over folds, and whether two of them differ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from socialrec_core.data.splits import VALIDATION_SHARE, Holdout

LEVEL = 0.95
NEGLIGIBLE = 0.001
"""A difference below this share of the scores counts as none, however steady it is."""


@dataclass(frozen=True)
class Estimate:
    """A mean and the half-width of its 95% interval. Any missing value makes both NaN."""

    mean: float
    margin: float

    def __str__(self) -> str:
        if np.isnan(self.mean):
            return "–"
        return f"{self.mean:.4f}" + (f" ± {self.margin:.4f}" if np.isfinite(self.margin) else "")


def estimate(values: np.ndarray) -> Estimate:
    """Student's t interval. One value has no margin."""
    count = len(values)
    if count < 2:
        return Estimate(float(values[0]), np.nan)
    margin = stdtrit(count - 1, (1 + LEVEL) / 2) * values.std(ddof=1) / count**0.5
    return Estimate(float(values.mean()), float(margin))


def shape_margins(scores: np.ndarray) -> np.ndarray:
    """For settings × folds, each setting's 95% margin once every fold's own level is taken out.

    An easy fold lowers a whole curve and says nothing of its shape, yet dominates the plain margin.
    """
    whole = scores[~np.isnan(scores).any(axis=1)]
    if len(whole) > 1:
        # Taking out a mean of m values shrinks their variance by (m − 1) / m.
        scores = (scores - whole.mean(axis=0)) * (len(whole) / (len(whole) - 1)) ** 0.5
    return np.array([estimate(row).margin for row in scores])


@dataclass(frozen=True)
class Difference:
    mean: float
    p: float
    """Two-sided; NaN with fewer than two folds."""
    sign: int
    """1 or -1 where the difference is significant and not negligible, else 0."""


def paired(first: np.ndarray, second: np.ndarray, holdout: Holdout) -> Difference:
    """`first` less `second`, fold by fold: the corrected resampled t-test.

    Folds share training data, so the plain test's variance s²/k is too small. This one uses
    s²·(1/k + held-out size / training size).
    """
    gaps = first - second
    mean, count = float(gaps.mean()), len(gaps)
    if count < 2 or np.isnan(mean):
        return Difference(mean, np.nan, 0)
    held = VALIDATION_SHARE if holdout.part == "validation" else 1 - holdout.train_share
    error = gaps.std(ddof=1) * (1 / count + held / (1 - held)) ** 0.5
    p = float(2 * stdtr(count - 1, -abs(mean) / error)) if error else float(mean == 0)
    matters = p < 1 - LEVEL and abs(mean) > NEGLIGIBLE * np.abs(second).mean()
    return Difference(mean, p, int(np.sign(mean)) if matters else 0)
