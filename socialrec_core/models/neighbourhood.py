"""Nearest-neighbour prediction (IMF's eq. 2), from either side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.sparse import entry_rows, pattern, transpose, with_values
from socialrec_core.graphs.similarity import nearest
from socialrec_core.models.bias import bias_model
from socialrec_core.models.method import Step
from socialrec_core.models.params import Params, integer, number, switch
from socialrec_core.models.scoring import Model, gather_rows


@dataclass(frozen=True)
class NeighbourParams(Params):
    neighbours: int = integer(
        100,
        "neighbours",
        "How many of the most similar have a vote.",
        1,
        300,
        symbol="K",
        log=True,
        main=True,
    )
    damping: float = number(
        1.5,
        "damping",
        "Weight on a vote for the biases' own prediction, so that one faint neighbour cannot decide.",
        0,
        100,
        paper=0,
        symbol="δ",
        log=True,
        main=True,
    )
    shrinkage: int = integer(
        10,
        "shrinkage",
        "A similarity from n shared ratings is multiplied by n / (n + this).",
        0,
        100,
        paper=0,
    )
    biases: bool = switch(
        True,
        "biases",
        "Average what the biases leave of the neighbours' ratings, not the ratings.",
        paper=False,
    )


@kernel
def _votes(
    start: int,
    stop: int,
    rows: np.ndarray,
    columns: np.ndarray,
    near_indptr: np.ndarray,
    near: np.ndarray,
    similarity: np.ndarray,
    indptr: np.ndarray,
    raters: np.ndarray,
    ratings: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each pair, the row's neighbours that have a rating in the column: walk one list, search the other."""
    for pair in range(start, stop):
        row, column = rows[pair], columns[pair]
        if row < 0 or column < 0:
            continue
        low, end = indptr[column], indptr[column + 1]
        for entry in range(near_indptr[row], near_indptr[row + 1]):
            if low < end and raters[low] < near[entry]:
                high = end
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if raters[middle] < near[entry] else (low, middle)
            if low == end:
                break
            if raters[low] == near[entry]:
                sums[0, pair] += similarity[entry] * ratings[low]
                sums[1, pair] += similarity[entry]


class NeighbourModel(Model):
    """The biases' prediction, moved by a weighted vote. A pair with no voter keeps it."""

    predicts_ratings = True

    def __init__(self, data: Dataset, side: Side, params: NeighbourParams) -> None:
        super().__init__(data)
        self.side, self.params, self.fallback = side, params, bias_model(data)
        self.near = nearest(data, side, params.neighbours, min_overlap=2, shrinkage=params.shrinkage)
        self.ratings = data.grades
        if params.biases:
            expected = self.fallback.score(entry_rows(data.matrix), data.matrix.indices)
            self.ratings = with_values(data.grades, data.grades.data - expected)
        self.by_column = transpose(self.ratings) if side == "users" else self.ratings

    def _shift(self, votes: np.ndarray, weights: np.ndarray, expected: np.ndarray) -> np.ndarray:
        gaps = votes if self.params.biases else votes - weights * expected
        return gaps / np.maximum(weights + self.params.damping, 1e-300)

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        parts = self.fallback.parts(users, items)
        del parts["taste match"]
        pairs = (users, items) if self.side == "users" else (items, users)
        sums = np.zeros((2, len(users)))
        arrays = [
            array for each in (self.near, self.by_column) for array in (each.indptr, each.indices, each.data)
        ]
        over_rows(_votes, len(users), *(each.astype(np.int32) for each in pairs), *arrays, sums, cost=50)
        return parts | {f"similar {self.side}": self._shift(*sums, np.asarray(sum(parts.values())))}

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        def vote(ratings: csr_array) -> np.ndarray:
            if self.side == "users":
                return (gather_rows(self.near, users) @ ratings).toarray()
            return (self.near @ gather_rows(ratings, users).T).T.toarray()

        expected = self.fallback.item_rows(users)
        return expected + self._shift(vote(self.ratings), vote(pattern(self.ratings)), expected)


def neighbour_steps(data: Dataset, side: Side, params: NeighbourParams) -> Iterator[Step]:
    """One step: there is no loss to minimise."""
    yield Step(0, {}, NeighbourModel(data, side, params), converged=True)


def neighbour_formula(side: Side, params: NeighbourParams) -> str:
    similarity, voter, cell = ("(u,v)", "v", "vi") if side == "users" else ("(i,j)", "j", "uj")
    weights = rf"\sum_{voter} \mathrm{{sim}}{similarity}"
    centre = cell if params.biases else "ui"
    return rf"\hat r_{{ui}} = b_{{ui}} + \frac{{{weights}\,(r_{{{cell}}} - b_{{{centre}}})}}{{\delta + {weights}}}"
