"""Data losses. Each is a function of the scores of the observed cells, and `Fit` ties one to the factors.

A factor matrix has k columns and then one for the row's bias.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import entry_rows, row_sizes, with_values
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
    """A loss on ``U_u · V_i + b_u + b_i`` over the stored `cells`. Without `biased`, biases get no gradient."""

    cells: csr_array
    loss: Loss
    biased: bool
    blocks: tuple[str, str] = ("users", "items")

    @cached_property
    def rows(self) -> np.ndarray:
        return entry_rows(self.cells)

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        left, right = (point[name] for name in self.blocks)
        right_design = design(right, self.biased)
        scores = pair_dots(left, right_design, self.rows, self.cells.indices, right[:, -1] * self.biased)
        value, slope = self.loss(scores)
        if gradient is not None:
            slopes = with_values(self.cells, slope)
            gradient[self.blocks[0]] += slopes @ right_design
            gradient[self.blocks[1]] += slopes.T @ design(left, self.biased)
        return value


def squared(targets: np.ndarray) -> Loss:
    """``½ Σ (score − target)²``."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        errors = scores - targets
        return inner(errors, errors) / 2, errors

    return loss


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


@kernel
def _softmax(
    start: int, stop: int, indptr: np.ndarray, scores: np.ndarray, shares: np.ndarray, normalisers: np.ndarray
) -> None:
    for row in range(start, stop):
        entries = range(indptr[row], indptr[row + 1])
        peak, total = -np.inf, 0.0
        for entry in entries:
            peak = max(peak, scores[entry])
        for entry in entries:
            shares[entry] = np.exp(scores[entry] - peak)
            total += shares[entry]
        for entry in entries:
            shares[entry] /= total
        normalisers[row] = peak + np.log(total) if len(entries) else 0.0


def top_one(cells: csr_array, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The softmax of `scores` within each row, and the log of each row's normaliser."""
    shares, normalisers = np.empty(cells.nnz), np.empty(cells.shape[0])
    over_rows(_softmax, cells.indptr, cells.indptr, scores, shares, normalisers, cost=3)
    return shares, normalisers


def listwise(targets: csr_array, by_length: bool) -> Loss:
    """``−Σ_u w_u Σ_i softmax(targets_u)_i · log softmax(scores_u)_i``, w being 1 or the list's length.

    The targets' own entropy, a constant that would dwarf the rest, is subtracted.
    """
    lengths = row_sizes(targets)
    row_weights = lengths.astype(float) if by_length else np.ones(len(lengths))
    weights = np.repeat(row_weights, lengths)
    shares, normalisers = top_one(targets, targets.data)
    wanted = weights * shares
    entropy = inner(row_weights, normalisers) - inner(wanted, targets.data)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        shares, normalisers = top_one(targets, scores)
        return inner(row_weights, normalisers) - inner(wanted, scores) - entropy, weights * shares - wanted

    return loss


def pairwise(first: np.ndarray, second: np.ndarray, wins: np.ndarray, weights: np.ndarray) -> Loss:
    """Weighted cross-entropy between `wins`, the chance that cell `first` beats `second`, and g(score gap)."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        gaps = scores[first] - scores[second]
        value = inner(weights, np.maximum(gaps, 0) + np.log1p(np.exp(-np.abs(gaps))) - wins * gaps)
        slope = weights * (np.tanh(gaps / 2) / 2 + 0.5 - wins)
        return value, np.bincount(first, slope, len(scores)) - np.bincount(second, slope, len(scores))

    return loss
