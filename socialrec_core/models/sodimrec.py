"""SoDimRec: users are pulled toward their own communities, and toward those that theirs are tied to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows, normalise_rows, row_sizes, select_entries, transpose
from socialrec_core.graphs.communities import find_communities, membership_matrix
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import integer
from socialrec_core.models.parts.rating import (
    IMF_PAPER_VALUES,
    RatingParams,
    factorise,
    rating_formula,
    social_weight,
    usual_start,
)
from socialrec_core.solvers.penalties import toward_mean


@dataclass(frozen=True)
class SoDimRecParams(RatingParams):
    PUBLISHED = IMF_PAPER_VALUES | {"social": "10", "weak_ties": "100"}

    social: float = social_weight(
        0.5, 10, "How strongly a user is pulled toward their own communities.", "λ₁", "own communities"
    )
    weak_ties: float = social_weight(
        0.05,
        100,
        "How strongly a user is pulled toward the communities tied to theirs.",
        "λ₂",
        "tied communities",
    )
    user_communities: int = integer(
        20, "communities", "How many communities to find in the trust network.", 2, 100, symbol="c", main=True
    )


@cached
def _dimensions(data: Dataset, count: int) -> tuple[csr_array, csr_array, csr_array]:
    """Users' memberships, the ties between communities, and each community's members; all row-normalised.

    A user belongs to each community by the share of their circle, themselves included, that lies in it.
    """
    home = membership_matrix(find_communities(data.friends, count))
    memberships = normalise_rows(home + data.friends @ home)
    between = (home.T @ data.friends @ home).tocsr()
    ties = select_entries(between, entry_rows(between) != between.indices)
    return memberships, normalise_rows(ties), normalise_rows(transpose(memberships))


def steps(data: Dataset, params: SoDimRecParams, rng: np.random.Generator) -> Iterator[Step]:
    memberships, ties, members = _dimensions(data, params.user_communities)
    with_ties = normalise_rows(select_entries(memberships, row_sizes(ties)[memberships.indices] > 0))
    pulls = {
        "own communities": toward_mean("users", params.social, memberships, members),
        "tied communities": toward_mean("users", params.weak_ties, with_ties, ties, members),
    }
    return factorise(data, params, usual_start(data, params, rng), pulls, memberships)


METHOD = Method(
    name="sodimrec",
    title="SoDimRec",
    task="ratings",
    summary="Matrix factorisation in which you resemble your circles of friends, and a little those nearby.",
    objective=lambda params: rating_formula(
        params, r" + \tfrac{\lambda_1}2\|U - P\bar U\|^2 + \tfrac{\lambda_2}2\|U - PW\bar U\|^2"
    ),
    source="Tang et al. 2016",
    provenance="reconstructed",
    params=SoDimRecParams,
    steps=steps,
    needs=("links",),
)
