"""ListRank-MF: factors that reproduce which item each user would put first."""

from collections.abc import Iterator

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import Method, Step
from socialrec_core.models.ranking.training import ListLoss, ListParams, list_formula, list_terms, rank


def steps(data: Dataset, params: ListParams, rng: np.random.Generator) -> Iterator[Step]:
    return rank(data, params, rng, list_terms(data, params), ListLoss.of(data, params))


METHOD = Method(
    name="listrank-mf",
    title="ListRank-MF",
    task="ranking",
    summary="Learns the order of each user's whole list, with most care for its top.",
    objective=list_formula,
    source="Shi, Larson and Hanjalic 2010",
    provenance="reconstructed",
    params=ListParams,
    steps=steps,
)
