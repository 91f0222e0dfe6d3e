"""How sure a score is, and whether two scores differ.

With several folds, the evidence is how a score varies between them. With one test part, it is how the
score varies when that part's users are drawn again with replacement (the bootstrap).
"""

from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import stdtr, stdtrit

from socialrec_core.data.splits import TRAIN_SHARE, VALIDATION_SHARE, Splitter
from socialrec_core.evaluation.metrics import ByUser

LEVEL = 0.95
NEGLIGIBLE = 0.001
"""A difference below this share of the scores is too small to matter, however steady it is."""
RESAMPLES = 2000
"""With this many, a standard error is itself within about 2% of its limit."""

# More users than this are pooled at random into this many lots, and the lots are resampled. That estimates
# the same standard error at a cost that does not grow with the data.
_LOTS = 2000

Sample = np.ndarray | ByUser
"""A score in each fold, or one test part's score user by user."""


@dataclass(frozen=True)
class Estimate:
    """A mean and the half-width of its 95% interval. Any missing value makes both NaN."""

    mean: float
    margin: float

    def __str__(self) -> str:
        return written_score(self.mean) + (f" ± {self.margin:.4f}" if np.isfinite(self.margin) else "")

    @property
    def signed(self) -> str:
        """As a difference is written."""
        return "+" * (self.mean > 0) + str(self).replace("-", "−")


def written_score(score: float) -> str:
    return "–" if np.isnan(score) else f"{score:.{4 if abs(score) < 100 else 1}f}"


def written_share(share: float) -> str:
    """The size of a relative difference, such as ``12%`` or ``0.43%``."""
    size = abs(share) * 100
    if not np.isfinite(size):
        return "far"
    return f"{size:.0f}%" if size >= 9.95 else "under 0.01%" if size < 0.01 else f"{size:.2g}%"


def written_p(p: float) -> str:
    """Such as ``= 0.012`` or ``< 0.001``. Rounding never carries p across 0.05."""
    if p < 0.001:
        return "< 0.001"
    return f"= {min(p, 0.049) if p < 1 - LEVEL else p:.3f}"


@lru_cache(maxsize=8)
def _multiplicities(lots: int) -> np.ndarray:
    """resamples × lots: how often each lot is drawn. It is fixed, so that two models meet the same draws."""
    rng = np.random.default_rng(0)
    drawn = (np.bincount(rng.integers(0, lots, lots), minlength=lots) for _ in range(RESAMPLES))
    return np.array(list(drawn), np.float32)


_resamples: WeakKeyDictionary[ByUser, np.ndarray] = WeakKeyDictionary()


def _resampled(scores: ByUser) -> np.ndarray:
    """The score of each resample of the users. Tables and charts ask many times, so it is kept."""
    if scores not in _resamples:
        _resamples[scores] = _resample(scores)
    return _resamples[scores]


def _resample(scores: ByUser) -> np.ndarray:
    users = len(scores.users)
    lots = min(users, _LOTS)
    lot_of = np.random.default_rng(0).permutation(users) % lots
    sums = np.array([np.bincount(lot_of, values) for values in (scores.totals, scores.counts)])
    # Only the departures from the mean lot go through single precision, so no digit of the score is lost.
    centred = (sums - sums.mean(axis=1, keepdims=True)).astype(np.float32)
    totals, counts = centred @ _multiplicities(lots).T + sums.sum(axis=1, keepdims=True)
    return scores.ratio(np.maximum(totals, 0), counts)


def _standard_error(resampled: np.ndarray, users: int) -> float:
    # The bootstrap's variance is too small by (n − 1) / n, which shows in a small group.
    finite = resampled[np.isfinite(resampled)]
    return float(finite.std() * (users / (users - 1)) ** 0.5) if len(finite) else np.nan


def _margin(error: float, freedom: int, comparisons: int = 1) -> float:
    return float(stdtrit(freedom, 1 - (1 - LEVEL) / 2 / comparisons) * error)


def mean_of(sample: Sample) -> float:
    return sample.value if isinstance(sample, ByUser) else float(sample.mean())


def _size(sample: Sample) -> int:
    return len(sample.users if isinstance(sample, ByUser) else sample)


def estimate(sample: Sample) -> Estimate:
    """A score with Student's t interval. A single fold or user gives no margin."""
    count = _size(sample)
    if count < 2:
        return Estimate(mean_of(sample), np.nan)
    if isinstance(sample, ByUser):
        return Estimate(sample.value, _margin(_standard_error(_resampled(sample), count), count - 1))
    return Estimate(mean_of(sample), _margin(sample.std(ddof=1) / count**0.5, count - 1))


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
    """One score less another. The interval leaves out zero exactly when p is below 0.05."""

    mean: float = np.nan
    margin: float = np.nan
    p: float = np.nan
    """Two-sided and corrected for the number of comparisons; NaN where there is nothing to test with."""
    share: float = np.nan
    """`mean` as a share of the second score."""

    @property
    def significant(self) -> bool:
        return self.p < 1 - LEVEL

    @property
    def sign(self) -> int:
        """1 or −1 where the difference is significant and not negligible, else 0."""
        return int(np.sign(self.mean)) if self.significant and abs(self.share) > NEGLIGIBLE else 0


def paired(first: Sample, second: Sample, holdout: Splitter, comparisons: int = 1) -> Difference:
    """`first` less `second`, tested on the same folds or on the same resampled users.

    Folds share training data, so the plain t-test's variance s²/k is too small. This one uses
    s²·(1/k + held-out size / training size), after Nadeau and Bengio (2003).

    Where the test is one of several `comparisons`, p is multiplied by their number and the interval is
    widened to match (Bonferroni's correction).
    """
    level, count = mean_of(second), _size(first)
    mean = mean_of(first) - level
    share = mean / abs(level) if level else mean and np.sign(mean) * np.inf
    if count < 2 or count != _size(second) or np.isnan(mean):
        return Difference(mean, share=share)
    if isinstance(first, ByUser) and isinstance(second, ByUser):
        error = _standard_error(_resampled(first) - _resampled(second), count)
    else:
        held = (
            VALIDATION_SHARE
            if holdout.part == "validation"
            else 1 - getattr(holdout, "train_share", TRAIN_SHARE)
        )
        error = (
            np.std(np.asarray(first) - np.asarray(second), ddof=1) * (1 / count + held / (1 - held)) ** 0.5
        )
    p = float(2 * stdtr(count - 1, -abs(mean) / error)) if error else float(mean == 0)
    return Difference(mean, _margin(error, count - 1, comparisons), min(p * comparisons, 1), share)
