"""Scores that add up two-step paths, such as user → friend → item, without forming the product."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.compute.top import NOTHING, Top, best_places, insert
from socialrec_core.data.sparse import from_entries

_SAMPLED_STEPS = 500


@kernel
def _rows(start: int, stop: int, rows: np.ndarray, first: Arrays, second: Arrays, out: np.ndarray) -> None:
    for place in range(start, stop):
        row = rows[place]
        if row >= 0:
            for step in range(first[0][row], first[0][row + 1]):
                middle, weight = first[1][step], first[2][step]
                for cell in range(second[0][middle], second[0][middle + 1]):
                    out[place, second[1][cell]] += weight * second[2][cell]


@kernel
def _at(
    start: int,
    stop: int,
    rows: np.ndarray,
    first: Arrays,
    second: Arrays,
    width: int,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    # Only the wanted columns are zeroed for each row. The others collect rubbish that is never read.
    sums = np.zeros(width)
    for place in range(start, stop):
        row = rows[place]
        if row >= 0:
            for slot in range(columns.shape[1]):
                sums[columns[place, slot]] = 0
            for step in range(first[0][row], first[0][row + 1]):
                middle, weight = first[1][step], first[2][step]
                for cell in range(second[0][middle], second[0][middle + 1]):
                    sums[second[1][cell]] += weight * second[2][cell]
            for slot in range(columns.shape[1]):
                if columns[place, slot] != NOTHING:
                    out[place, slot] = sums[columns[place, slot]]


@kernel
def _dot(left: np.ndarray, row: int, right: np.ndarray, column: int) -> float:
    result = 0.0
    for factor in range(left.shape[1]):
        result += left[row, factor] * right[column, factor]
    return result


@kernel
def _top(
    start: int,
    stop: int,
    rows: np.ndarray,
    first: Arrays,
    second: Arrays,
    excluded: Arrays,
    prior: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    ceilings: np.ndarray,
    by_ceiling: np.ndarray,
    positions: np.ndarray,
    scores: np.ndarray,
) -> None:
    sums, reached = np.zeros(len(prior)), np.zeros(len(prior), np.bool_)
    ends, best = np.empty(len(prior) + 1, np.uint32), np.empty(len(prior), np.uint32)
    totals, spare = np.empty(len(prior)), np.empty(len(prior))
    for place in range(start, stop):
        row, count, worst = rows[place], 0, -np.inf
        if row >= 0:
            for cell in range(excluded[0][row], excluded[0][row + 1]):
                ends[count] = excluded[1][cell]
                sums[ends[count]], reached[ends[count]] = -np.inf, True
                count += 1
            for step in range(first[0][row], first[0][row + 1]):
                middle, weight = first[1][step], first[2][step]
                for cell in range(second[0][middle], second[0][middle + 1]):
                    end = second[1][cell]
                    ends[count] = end
                    count += not reached[end]
                    reached[end] = True
                    sums[end] += weight * second[2][cell]
        for slot in range(count):
            totals[slot] = sums[ends[slot]] + ceilings[ends[slot]]
        # Without factors a ceiling is the score itself, so only the best few need a second look.
        chosen = count if left.shape[1] else best_places(totals[:count], scores.shape[1], spare, best)
        for pick in range(chosen):
            slot = pick if left.shape[1] else int(np.int64(best[pick]))
            if totals[slot] > worst:
                column = np.int64(ends[slot])
                score = sums[column] + prior[column] + _dot(left, place, right, column)
                if score > worst:
                    worst = insert(positions, scores, place, column, score)
        # A column that no path reaches scores at most its ceiling, so the first few are enough.
        for column in by_ceiling:
            if ceilings[column] <= worst:
                break
            if not reached[column]:
                score = prior[column] + _dot(left, place, right, column)
                if score > worst:
                    worst = insert(positions, scores, place, column, score)
        for slot in range(count):
            sums[ends[slot]], reached[ends[slot]] = 0, False


class Grid(NamedTuple):
    """Pairs of positions packed by row, so that those of one row share the walk along its paths."""

    rows: np.ndarray
    columns: np.ndarray
    """len(rows) × n, padded with `NOTHING`."""
    cells: tuple[np.ndarray, np.ndarray]
    """Where each pair went."""

    @classmethod
    def of(cls, rows: np.ndarray, columns: np.ndarray) -> Grid:
        order = np.argsort(rows, kind="stable")
        ordered, back = rows[order], np.argsort(order)
        width = 1 + len(rows) // max(len(np.unique(rows)), 1)
        slots = (np.arange(len(rows)) - np.searchsorted(ordered, ordered)) % width
        cells = (np.cumsum(slots == 0) - 1)[back], slots[back]
        packed = np.full((np.count_nonzero(slots == 0), width), NOTHING, np.int32)
        packed[cells] = columns
        return cls(ordered[slots == 0], packed, cells)


@dataclass(frozen=True, eq=False)
class Paths:
    """The matrix ``first @ second``. A negative row position stands for an empty row."""

    first: csr_array
    second: csr_array

    @classmethod
    def total(cls, weighted: Iterable[tuple[float, Paths]]) -> Paths:
        firsts, seconds = zip(*((weight * each.first, each.second) for weight, each in weighted), strict=True)
        return cls(hstack(firsts, format="csr"), vstack(seconds, format="csr"))

    def _run(self, function: Callable[..., None], rows: np.ndarray, *args: object) -> None:
        # Most first steps lead to hubs, so the length of a second step is taken from a sample of them.
        middles = self.first.indices[:: 1 + self.first.nnz // _SAMPLED_STEPS]
        onward = (self.second.indptr[middles + 1] - self.second.indptr[middles]).sum() / max(len(middles), 1)
        steps = onward * self.first.nnz / max(self.first.shape[0], 1)
        both = arrays(self.first), arrays(self.second)
        over_rows(function, len(rows), np.asarray(rows, np.int32), *both, *args, cost=100 + steps)

    def rows(self, rows: np.ndarray) -> np.ndarray:
        """len(rows) × columns, dense."""
        out = np.zeros((len(rows), self.second.shape[1]))
        self._run(_rows, rows, out)
        return out

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The cells that `columns`, len(rows) × n, picks from each row; zero for `NOTHING`."""
        out = np.zeros(columns.shape)
        self._run(_at, rows, self.second.shape[1], np.ascontiguousarray(columns, np.int32), out)
        return out

    def top(
        self,
        rows: np.ndarray,
        n: int,
        excluded: csr_array,
        prior: np.ndarray,
        factors: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Top:
        """Each row's `n` best columns once `prior` is added to it, less its `excluded` cells.

        `factors` are len(rows) × k and columns × k, and their product is added too. They are non-negative,
        and each row of the first sums to one at most.
        """
        top, no_factors = Top.empty(len(rows), n), (np.empty((len(rows), 0)), np.empty((len(prior), 0)))
        left, right = (np.ascontiguousarray(each, float) for each in factors or no_factors)
        ceilings = prior + right.max(axis=1, initial=0)
        order = np.argsort(-ceilings, kind="stable")
        self._run(_top, rows, arrays(excluded), prior, left, right, ceilings, order, *top)
        return top

    def strongest(self, n: int) -> csr_array:
        """Each row's `n` largest positive cells."""
        shape = self.first.shape[0], self.second.shape[1]
        top = self.top(np.arange(shape[0]), n, csr_array(shape), np.zeros(shape[1]))
        kept = top.scores > 0
        return from_entries(np.nonzero(kept)[0], top.positions[kept], top.scores[kept], shape)

    def pairs(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The cell of each pair of positions."""
        grid = Grid.of(rows, columns)
        return self.at(grid.rows, grid.columns)[grid.cells]
