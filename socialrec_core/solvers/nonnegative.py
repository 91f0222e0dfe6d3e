"""Non-negative factorisation of sparse matrices, by multiplicative updates or projected gradient descent.

Each term splits its gradient into non-negative parts, and both solvers work from that split. Only stored
cells are visited: the sum over all the others follows from column sums or small Gram matrices.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.blocks import over_blocks
from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import entry_rows, transpose
from socialrec_core.solvers.objective import Blocks, Iterate, Slope, SplitTerm, measure
from socialrec_core.solvers.products import inner, pair_dots

FLOOR = 1e-12
"""No factor falls below this: zero would have no logarithm, and could never grow again."""
# Added to every degree, so that an empty row or column can still get a positive score.
LEAST_DEGREE = 0.2


@kernel
def _poisson_pull(
    start: int, stop: int, target: Arrays, left: np.ndarray, right: np.ndarray, out: np.ndarray
) -> None:
    """``(target / (left · rightᵀ)) · right``, reading each row of `right` once for both products."""
    indptr, indices, values = target
    for row in range(start, stop):
        for cell in range(indptr[row], indptr[row + 1]):
            column, fitted = indices[cell], 0.0
            for factor in range(left.shape[1]):
                fitted += left[row, factor] * right[column, factor]
            ratio = values[cell] / fitted
            for factor in range(left.shape[1]):
                out[row, factor] += ratio * right[column, factor]


@dataclass(frozen=True, eq=False)
class Target:
    """A matrix to approximate by ``diag(row_scale) · left · rightᵀ · diag(column_scale)``."""

    matrix: csr_array
    poisson: bool
    row_scale: np.ndarray
    column_scale: np.ndarray

    @classmethod
    def of(cls, matrix: csr_array, poisson: bool, by_degree: bool) -> Target:
        """With `by_degree` the scales explain how busy each row and column is, and the factors the rest."""
        if not by_degree:
            return cls(matrix, poisson, np.ones(matrix.shape[0]), np.ones(matrix.shape[1]))
        rows, columns = (matrix.sum(axis=axis) + LEAST_DEGREE for axis in (1, 0))
        return cls(matrix, poisson, rows / np.sqrt(rows.sum()), columns / np.sqrt(columns.sum()))

    @cached_property
    def transposed(self) -> Target:
        return Target(transpose(self.matrix), self.poisson, self.column_scale, self.row_scale)

    @cached_property
    def level(self) -> float:
        """The one value of ``left · rightᵀ`` that gives the right total."""
        return float(self.matrix.sum() / (self.row_scale.sum() * self.column_scale.sum()))

    @cached_property
    def norm(self) -> float:
        """The largest singular value, roughly, by power iteration."""
        vector = np.ones(self.matrix.shape[1])
        for _ in range(10):
            vector = self.matrix.T @ (self.matrix @ (vector / np.linalg.norm(vector)))
        return float(np.sqrt(np.linalg.norm(vector)))

    @cached_property
    def _rows(self) -> np.ndarray:
        return entry_rows(self.matrix)

    @cached_property
    def _cell_scale(self) -> np.ndarray:
        return self.row_scale[self._rows] * self.column_scale[self.matrix.indices]

    @cached_property
    def _constant(self) -> float:
        return inner(self.matrix.data, np.log(self.matrix.data) - 1)

    def error(self, left: np.ndarray, right: np.ndarray) -> float:
        """Over every cell: the generalised Kullback–Leibler divergence, or else the squared error."""
        actual, fitted = self.matrix.data, pair_dots(left, right, self._rows, self.matrix.indices)
        fitted *= self._cell_scale
        if self.poisson:
            expected = inner(self.row_scale @ left, self.column_scale @ right)
            return self._constant - inner(actual, np.log(fitted, out=fitted)) + expected
        left, right = left * self.row_scale[:, None], right * self.column_scale[:, None]
        return inner(actual, actual - 2 * fitted) + inner(left.T @ left, right.T @ right)

    def pull_and_push(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two parts of the error's gradient by `left`."""
        if self.poisson:
            pull, factors = np.zeros(left.shape), map(np.ascontiguousarray, (left, right))
            over_rows(_poisson_pull, self.matrix.indptr, arrays(self.matrix), *factors, pull, cost=4)
            return pull, np.outer(self.row_scale, self.column_scale @ right)
        right, scale = right * self.column_scale[:, None], self.row_scale[:, None]
        return 2 * scale * (self.matrix @ right), 2 * scale**2 * (left @ (right.T @ right))

    def squared_error_and_slope(self, left: np.ndarray, right: np.ndarray) -> tuple[float, np.ndarray]:
        """The error and its gradient by `left`. A quadratic's value follows from its gradient's parts."""
        pull, push = self.pull_and_push(left, right)
        error = inner(self.matrix.data, self.matrix.data) - inner(left, pull) + inner(left, push) / 2
        return error, push - pull


class ThreeFactors(SplitTerm):
    """The error of ``U · H · Lᵀ``. L is kept with a row for each of the target's columns."""

    blocks = ("U", "H", "L")

    def __init__(self, target: Target) -> None:
        self.target = target

    def value(self, point: Blocks) -> float:
        return self.target.error(point["U"] @ point["H"], point["L"])

    def slope(self, point: Blocks, name: str) -> Slope:
        users, middle, items = (point[each] for each in self.blocks)
        if name == "L":
            return Slope(*self.target.transposed.pull_and_push(items, users @ middle))
        parts = self.target.pull_and_push(users @ middle, items)
        return Slope(*(part @ middle.T if name == "U" else users.T @ part for part in parts))

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        if gradient is None or self.target.poisson:
            return super().__call__(point, gradient)
        users, middle, items = (point[each] for each in self.blocks)
        tastes = users @ middle
        error, by_tastes = self.target.squared_error_and_slope(tastes, items)
        gradient["U"] += by_tastes @ middle.T
        gradient["H"] += users.T @ by_tastes
        gradient["L"] += self.target.transposed.squared_error_and_slope(items, tastes)[1]
        return error

    def curvature(self, start: Blocks) -> float:
        # The first part holds when the three factors are of equal size. The second is the curvature in H
        # when other terms have set the sizes of U and L.
        users, items = (np.linalg.norm(start[name].T @ start[name], 2) for name in "UL")
        return float(6 * self.target.norm ** (4 / 3) + 2 * users * items)


class Symmetric(SplitTerm):
    """`weight` times the error of ``X · Xᵀ`` against a symmetric target."""

    def __init__(self, target: Target, block: str, weight: float) -> None:
        self.target, self.blocks, self.weight = target, (block,), weight

    def value(self, point: Blocks) -> float:
        return self.weight * self.target.error(point[self.blocks[0]], point[self.blocks[0]])

    def slope(self, point: Blocks, name: str) -> Slope:
        pull, push = self.target.pull_and_push(point[name], point[name])
        return Slope(2 * self.weight * pull, steep_push=2 * self.weight * push)

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        if gradient is None or self.target.poisson:
            return super().__call__(point, gradient)
        factors = point[self.blocks[0]]
        error, slope = self.target.squared_error_and_slope(factors, factors)
        gradient[self.blocks[0]] += 2 * self.weight * slope
        return self.weight * error

    def curvature(self, start: Blocks) -> float:
        return 8 * self.weight * self.target.norm


class GammaPrior(SplitTerm):
    """``Σ (x/m − 1 − log(x/m))`` about each block's centre m: `weight` imagined counts in each row."""

    def __init__(self, weights: Mapping[str, float], centres: Mapping[str, float]) -> None:
        self.weights, self.blocks, self.centres = weights, tuple(weights), centres

    def value(self, point: Blocks) -> float:
        ratios = {name: point[name] / self.centres[name] for name in self.blocks}
        return sum(
            self.weights[name] * len(x) * (x.mean() - 1 - np.log(x).mean()) for name, x in ratios.items()
        )

    def slope(self, point: Blocks, name: str) -> Slope:
        count = self.weights[name] / point[name].shape[1]
        return Slope(count / point[name], count / self.centres[name])


def multiplicative_updates(
    objective: Mapping[str, SplitTerm], start: Blocks, poisson: bool
) -> Iterator[Iterate]:
    """Multiply each block in turn by the ratios that minimise a bound on the loss. Yields the start first.

    Let y be an entry's ratio, squared under squared error. Jensen's inequality, ``z ≥ 1 + log z`` and
    ``ab ≤ (a² + b²)/2`` bound the loss by a constant plus a positive multiple of
    ``Σ x·(steep_push·y²/2 + push·y − pull·log y)``, with equality at y = 1. That is convex in each y, so its
    minimum, even when cut off at `FLOOR`, cannot raise the loss.
    """
    point = start
    while True:
        yield measure(objective, point)
        for name in start:
            slopes = [term.slope(point, name) for term in objective.values() if name in term.blocks]
            point = point | {name: _updated(point[name], slopes, poisson)}


def _updated(factors: np.ndarray, slopes: list[Slope], poisson: bool) -> np.ndarray:
    updated = np.empty(factors.shape)

    def update(rows: slice) -> None:
        pull, push, steep_push = (
            sum(part[rows] if isinstance(part, np.ndarray) else part for part in parts)
            for parts in zip(*slopes, strict=True)
        )
        ratio = 2 * pull / (push + np.sqrt(push * push + 4 * steep_push * pull))
        updated[rows] = np.maximum(factors[rows] * (ratio if poisson else np.sqrt(ratio)), FLOOR)

    over_blocks(update, len(factors), cost=3 * factors.shape[1])
    return updated
