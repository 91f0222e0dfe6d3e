"""Data losses. Each is a function of the scores of the observed cells, and `Fit` ties one to the factors.

A factor matrix has k columns and then one for the row's bias.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, with_values
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.products import inner, pair_dots

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""Scores ↦ the loss, and its slope in each score."""


def design(factors: np.ndarray, biased: bool) -> np.ndarray:
    """What multiplies the other side's rows: these factors, and a one for that side's bias."""
    result = factors.copy()
    result[:, -1] = biased
    return result


@dataclass(frozen=True, eq=False)
class Fit:
    """A loss on ``U_u · V_i + b_u + b_i`` over the stored `cells`. A bias that is off gets no gradient."""

    cells: csr_array
    loss: Loss
    user_bias: bool
    item_bias: bool
    blocks: tuple[str, str] = ("users", "items")
    features: Mapping[str, csr_array] = field(default_factory=dict)
    """For each block named here, ``features @ block`` is added to U."""

    @cached_property
    def rows(self) -> np.ndarray:
        return entry_rows(self.cells)

    def counts(self) -> Blocks:
        """How many cells each row of each block bears on."""
        rows = row_sizes(self.cells)
        through = {name: (features * features).T @ rows for name, features in self.features.items()}
        return {self.blocks[0]: rows, self.blocks[1]: column_sizes(self.cells), **through}

    def left(self, point: Blocks) -> np.ndarray:
        return sum(
            (features @ point[name] for name, features in self.features.items()), point[self.blocks[0]]
        )

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        left, right = self.left(point), point[self.blocks[1]]
        right_design = design(right, self.user_bias)
        scores = pair_dots(left, right_design, self.rows, self.cells.indices, right[:, -1] * self.item_bias)
        value, slope = self.loss(scores)
        if gradient is not None:
            slopes = with_values(self.cells, slope)
            left_slope = slopes @ right_design
            gradient[self.blocks[0]] += left_slope
            for name, features in self.features.items():
                gradient[name] += features.T @ left_slope
            gradient[self.blocks[1]] += slopes.T @ design(left, self.item_bias)
        return value


def squared(targets: np.ndarray) -> Loss:
    """``½ Σ (score − target)²``."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        errors = scores - targets
        return inner(errors, errors) / 2, errors

    return loss


def weighted(weight: float, loss: Loss) -> Loss:
    def scaled(scores: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(scores)
        return weight * value, weight * slope

    return scaled


@dataclass(frozen=True)
class Logistic:
    """The link ``low + span · g(steepness · score)``; by default, plain g."""

    low: float = 0
    span: float = 1
    steepness: float = 1

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.low + self.span * expit(self.steepness * scores)

    def before(self, loss: Loss) -> Loss:
        """`loss` of the linked scores."""

        def linked(scores: np.ndarray) -> tuple[float, np.ndarray]:
            share = expit(self.steepness * scores)
            value, slope = loss(self.low + self.span * share)
            return value, slope * (self.span * self.steepness) * share * (1 - share)

        return linked


def gains(ratings: np.ndarray, scale: tuple[float, float]) -> np.ndarray:
    """NDCG's 2^r − 1. Scales beyond 0 to 10 are first mapped to 1 to 5, or it would be negative or huge."""
    if scale[0] < 0 or scale[1] > 10:
        ratings = np.interp(ratings, scale, (1, 5))
    return 2.0 ** np.clip(ratings, 0, 10) - 1


@kernel
def _softmax(
    start: int,
    stop: int,
    indptr: np.ndarray,
    scores: np.ndarray,
    anchor: float,
    shares: np.ndarray,
    logs: np.ndarray,
) -> None:
    for row in range(start, stop):
        entries = range(indptr[row], indptr[row + 1])
        peak = 0.0 if anchor else -np.inf
        for entry in entries:
            peak = max(peak, scores[entry])
        total = anchor * np.exp(-peak) if anchor else 0.0
        for entry in entries:
            shares[entry] = np.exp(scores[entry] - peak)
            total += shares[entry]
        for entry in entries:
            shares[entry] /= total
        logs[row] = peak + np.log(total) if len(entries) else 0.0


def top_one(cells: csr_array, scores: np.ndarray, anchor: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The softmax of `scores` within each row, and the log of each row's normaliser.

    Each row also holds `anchor` imaginary entries that score zero.
    """
    shares, logs = np.empty(cells.nnz), np.empty(cells.shape[0])
    over_rows(_softmax, cells.indptr, cells.indptr, scores, float(anchor), shares, logs, cost=3)
    return shares, logs


def listwise(targets: csr_array, by_length: bool, anchor: float = 0) -> Loss:
    """``−Σ_u w_u Σ_i softmax(targets_u)_i · log softmax(scores_u)_i``, w being 1 or the list's length.

    The targets' own entropy, a constant that would dwarf the rest, is subtracted.
    """
    lengths = row_sizes(targets)
    row_weights = lengths + float(anchor) if by_length else np.ones(len(lengths))
    weights = np.repeat(row_weights, lengths)
    shares, logs = top_one(targets, targets.data, anchor)
    wanted = weights * shares
    entropy = inner(row_weights, logs) - inner(wanted, targets.data)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        shares, logs = top_one(targets, scores, anchor)
        return inner(row_weights, logs) - inner(wanted, scores) - entropy, weights * shares - wanted

    return loss


def pairwise(first: np.ndarray, second: np.ndarray, wins: np.ndarray, weights: np.ndarray) -> Loss:
    """Weighted cross-entropy between `wins`, the chance that `first` beats `second`, and g(score gap)."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        gaps = scores[first] - scores[second]
        value = inner(weights, np.maximum(gaps, 0) + np.log1p(np.exp(-np.abs(gaps))) - wins * gaps)
        slope = weights * (np.tanh(gaps / 2) / 2 + 0.5 - wins)
        return value, np.bincount(first, slope, len(scores)) - np.bincount(second, slope, len(scores))

    return loss
