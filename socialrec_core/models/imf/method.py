"""IMF: ALS that starts from the communities of the user and item networks, and is pulled toward them."""

from collections.abc import Iterator

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.graphs.communities import membership_matrix
from socialrec_core.models.imf.params import IMFParams
from socialrec_core.models.imf.pull import lasting_pull, networks_of
from socialrec_core.models.imf.start import community_start
from socialrec_core.models.method import Method, Step
from socialrec_core.models.parts.rating import factorise, rating_formula, usual_start

# A trace of the random start stays, because ALS can never use a factor that starts at exactly zero.
_TRACE = 0.02


def steps(data: Dataset, params: IMFParams, rng: np.random.Generator) -> Iterator[Step]:
    start, communities = usual_start(data, params, rng), None
    # On large data the start fills the cache, which would push out the ridge that the pull needs too.
    ridge, pulls = lasting_pull(data, params) if params.pull else (None, None)
    if params.start == "communities":
        for side, block in community_start(data, params, start).items():
            start[side][:, :-1] = block.vectors + _TRACE * start[side][:, :-1]
    if params.uses_networks:
        communities = membership_matrix(networks_of(data, params)["users"].community)
    yield from factorise(data, params, start, pulls, communities, ridge)


def _objective(params: IMFParams) -> str:
    pull = r" + \tfrac\lambda2\sum_{X=U,V}\|X - (\omega C + (1-\omega)N)X\|^2"
    stretch = r"\overline{\mathrm{sim}}" if params.equation_7 == "example" else r"(1+\overline{\mathrm{sim}})"
    second = r"\operatorname{mean}_l P_l" if params.mix_neighbours else rf"P_u\,{stretch}"
    start = rf",\quad U^*_u = \omega P_u + (1-\omega){second}"
    return rating_formula(params, pull * (params.pull > 0)) + start * (params.start == "communities")


METHOD = Method(
    name="imf",
    title="IMF",
    task="ratings",
    summary="Matrix factorisation in which users and items start near their community's cores and "
    "their neighbours. A lasting pull can hold them there.",
    objective=_objective,
    source="Jia, Liu and Chen 2021",
    provenance="printed",
    params=IMFParams,
    steps=steps,
)
