"""Nearest-neighbour prediction (IMF's eq. 2), from either side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.ids import UNSEEN
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.graphs.kernels import TINY
from socialrec_core.graphs.similarity import nearest, similarity_to, strongest
from socialrec_core.models.bias import bias_model
from socialrec_core.models.knn.lists import RankedBallot
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Step
from socialrec_core.models.params import Params, integer, number, switch
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.votes import Ballot, VotedModel, residuals_of

# One shared rating gives no correlation.
_MIN_OVERLAP = 2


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
        3,
        "damping",
        "Weight on a vote for the biases' own prediction, so that one faint neighbour cannot decide.",
        0,
        100,
        paper=0,
        symbol="δ",
        log=True,
        main=True,
        carried_by="biases",
    )
    shrinkage: int = integer(
        10,
        "shrinkage",
        "A similarity from n shared ratings is multiplied by n / (n + this).",
        0,
        100,
        paper=0,
        carried_by="biases",
    )
    biases: bool = switch(
        True,
        "biases",
        "Average what the biases leave of the neighbours' ratings, not the ratings.",
        paper=False,
    )


class NeighbourModel(VotedModel):
    newcomer_reads = ("history",)

    def __init__(self, base: FactorModel, ballot: Ballot, params: NeighbourParams) -> None:
        super().__init__(base, ballot)
        self.neighbours, self.shrinkage = params.neighbours, params.shrinkage

    @cached_property
    def _grades(self) -> csr_array:
        """The training ratings, recovered from the votes."""
        votes = self.ballot.ratings
        usual = self.base.score(entry_rows(votes), votes.indices) if self.ballot.relative else 0
        return with_values(votes, votes.data + usual)

    @cached_property
    def _ranked(self) -> RankedBallot:
        return RankedBallot.of(self.ballot, self.base.unit * self.base.items[:, -1].astype(float))

    def top_items(self, users: np.ndarray, n: int) -> Top:
        offsets = self.base.score(users, np.full(len(users), UNSEEN))
        return self._ranked.top(users, offsets, self.known.seen, n)

    def for_newcomer(self, person: Newcomer) -> VotedModel:
        base, grades = self.base.for_newcomer(person), person.grades
        if self.ballot.side == "users":
            pearson = self.known.kind == "ratings"
            alike = similarity_to(self._grades, grades, pearson, _MIN_OVERLAP, self.shrinkage)
            voters = strongest(csr_array(np.where(alike > TINY, alike, 0)[None]), self.neighbours)
            return VotedModel(base, self.ballot.cast_by(voters))
        usual = base.score(entry_rows(grades), grades.indices) if self.ballot.relative else 0
        return VotedModel(base, replace(self.ballot, ratings=with_values(grades, grades.data - usual)))

    def likeness(self, item: int) -> np.ndarray:
        return (
            self.ballot.near[[item]].toarray()[0] if self.ballot.side == "items" else super().likeness(item)
        )


def neighbour_steps(data: Dataset, side: Side, params: NeighbourParams) -> Iterator[Step]:
    """One step: there is no loss to minimise. A pair with no voter keeps the biases' prediction."""
    near = nearest(data, side, params.neighbours, min_overlap=_MIN_OVERLAP, shrinkage=params.shrinkage)
    votes = residuals_of(data) if params.biases else data.grades
    ballot = Ballot(f"similar {side}", side, near, votes, params.damping, relative=params.biases)
    yield Step(0, {}, NeighbourModel(bias_model(data), ballot, params), converged=True)


def neighbour_formula(side: Side, params: NeighbourParams) -> str:
    similarity, voter, cell = ("(u,v)", "v", "vi") if side == "users" else ("(i,j)", "j", "uj")
    weights = rf"\sum_{voter} \mathrm{{sim}}{similarity}"
    centre = cell if params.biases else "ui"
    votes = rf"{weights}\,(r_{{{cell}}} - b_{{{centre}}})"
    return rf"\hat r_{{ui}} = b_{{ui}} + \frac{{{votes}}}{{\delta + {weights}}}"
