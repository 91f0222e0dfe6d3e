"""Nearest-neighbour prediction (IMF's eq. 2), from either side."""

from collections.abc import Iterator
from dataclasses import dataclass

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.graphs.similarity import nearest
from socialrec_core.models.bias import bias_model
from socialrec_core.models.method import Step
from socialrec_core.models.params import Params, integer, number, switch
from socialrec_core.models.parts.votes import Ballot, VotedModel, residuals_of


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


def neighbour_steps(data: Dataset, side: Side, params: NeighbourParams) -> Iterator[Step]:
    """One step: there is no loss to minimise. A pair with no voter keeps the biases' prediction."""
    near = nearest(data, side, params.neighbours, min_overlap=2, shrinkage=params.shrinkage)
    votes = residuals_of(data) if params.biases else data.grades
    ballot = Ballot(f"similar {side}", side, near, votes, params.damping, relative=params.biases)
    yield Step(0, {}, VotedModel(bias_model(data), ballot), converged=True)


def neighbour_formula(side: Side, params: NeighbourParams) -> str:
    similarity, voter, cell = ("(u,v)", "v", "vi") if side == "users" else ("(i,j)", "j", "uj")
    weights = rf"\sum_{voter} \mathrm{{sim}}{similarity}"
    centre = cell if params.biases else "ui"
    votes = rf"{weights}\,(r_{{{cell}}} - b_{{{centre}}})"
    return rf"\hat r_{{ui}} = b_{{ui}} + \frac{{{votes}}}{{\delta + {weights}}}"
