"""SR2: each user is pulled toward each person they trust, more so if they rate alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.graphs.similarity import pair_similarity
from socialrec_core.models.method import Method, Step
from socialrec_core.models.parts.rating import (
    IMF_PAPER_VALUES,
    RatingParams,
    factorise,
    rating_formula,
    social_weight,
    usual_start,
)
from socialrec_core.solvers.penalties import toward_each


@dataclass(frozen=True)
class SR2Params(RatingParams):
    PUBLISHED = IMF_PAPER_VALUES

    social: float = social_weight(0.02, 10, "How strongly a user is pulled toward each person they trust.")


@cached
def _ties(data: Dataset) -> csr_array:
    """Each link's weight times the Pearson similarity of its ends, mapped to [0, 1]."""
    links = data.links
    return with_values(
        links, links.data * (1 + pair_similarity(data, "users", entry_rows(links), links.indices)) / 2
    )


def steps(data: Dataset, params: SR2Params, rng: np.random.Generator) -> Iterator[Step]:
    pull = toward_each("users", params.social, _ties(data))
    return factorise(data, params, usual_start(data, params, rng), {"social": pull})


METHOD = Method(
    name="sr2",
    title="SR2",
    task="ratings",
    summary="Matrix factorisation with a spring on every trust link, stiffer between people who rate alike.",
    objective=lambda params: rating_formula(
        params, r" + \tfrac\lambda2\sum_{u\to f}\mathrm{sim}(u,f)\|U_u-U_f\|^2"
    ),
    source="Ma et al. 2011",
    provenance="reconstructed",
    params=SR2Params,
    steps=steps,
    needs=("links",),
)
