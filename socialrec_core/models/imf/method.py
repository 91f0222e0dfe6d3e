"""IMF: ALS that starts from the communities of the user and item networks."""

from collections.abc import Iterator

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.graphs.communities import membership_matrix
from socialrec_core.models.imf.start import IMFParams, community_start
from socialrec_core.models.method import Method, Step
from socialrec_core.models.parts.rating import factorise, rating_formula, usual_start

# A trace of the random start stays, because ALS can never use a factor that starts at exactly zero.
_TRACE = 0.02


def steps(data: Dataset, params: IMFParams, rng: np.random.Generator) -> Iterator[Step]:
    start, communities = usual_start(data, params, rng), None
    if params.start == "communities":
        found = community_start(data, params, start)
        for side, block in found.items():
            start[side][:, :-1] = block.vectors + _TRACE * start[side][:, :-1]
        communities = membership_matrix(found["users"].network.community)
    yield from factorise(data, params, start, communities=communities)


def _objective(params: IMFParams) -> str:
    second = r"\operatorname{mean}_l P_l" if params.mix_neighbours else r"P_u\,(1+\overline{\mathrm{sim}})"
    start = rf",\quad U^*_u = \omega P_u + (1-\omega){second}"
    return rating_formula(params) + start * (params.start == "communities")


METHOD = Method(
    name="imf",
    title="IMF",
    task="ratings",
    summary="Matrix factorisation with a head start: users and items begin near their community's cores.",
    objective=_objective,
    source="Jia, Liu and Chen 2021",
    provenance="printed",
    params=IMFParams,
    steps=steps,
)
