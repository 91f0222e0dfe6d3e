"""STListRank-MF: ListRank-MF with users pulled toward those they trust, items toward like tags."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, cast

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import normalise_rows
from socialrec_core.graphs.similarity import tag_neighbours
from socialrec_core.graphs.social import trust_weights
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import integer, number
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.rating import social_weight
from socialrec_core.models.parts.votes import VotedModel, friends_ballot, friends_vote, residuals_of
from socialrec_core.models.ranking.training import (
    ListLoss,
    ListParams,
    list_formula,
    list_targets,
    list_terms,
    rank,
)
from socialrec_core.solvers.penalties import toward_mean


@dataclass(frozen=True)
class STListParams(ListParams):
    PUBLISHED: ClassVar = {"factors": "5", "ridge": "0.3", "social": "0.15"}

    social: float = social_weight(
        0.5, 0.15, "How strongly a user is pulled toward the mean of those they trust.", "λu", "trust weight"
    )
    tags: float = number(
        1,
        "tag weight",
        "How strongly an item is pulled toward the mean of the items tagged most like it.",
        0,
        1000,
        paper=0.3,
        symbol="λv",
        log=True,
        main=True,
        needs="tags",
        carried_by="scaled_ridge",
    )
    tag_neighbours: int = integer(
        20,
        "tag neighbours",
        "How many similarly tagged items each is pulled toward.",
        1,
        50,
        symbol="K",
        main=True,
        needs="tags",
    )
    friends_vote: bool = friends_vote(paper=False)


def steps(data: Dataset, params: STListParams, rng: np.random.Generator) -> Iterator[Step]:
    terms = list_terms(data, params)
    if data.has("links"):
        terms["trust"] = toward_mean("users", params.social, normalise_rows(trust_weights(data)))
    if data.has("tags"):
        terms["tags"] = toward_mean(
            "items", params.tags, normalise_rows(tag_neighbours(data, params.tag_neighbours))
        )
    targets, unit = list_targets(data, params)
    ballot = friends_ballot(data, residuals_of(targets) / unit) if params.friends_vote else None
    for step in rank(data, params, rng, terms, ListLoss.of(data, params)):
        yield replace(step, model=VotedModel(cast(FactorModel, step.model), ballot)) if ballot else step


METHOD = Method(
    name="stlistrank-mf",
    title="STListRank-MF",
    task="ranking",
    summary="Learns each user's order of preference, leaning on those they trust and on the items' tags.",
    objective=lambda params: list_formula(
        params, r" + \tfrac{\lambda_u}2\|U-TU\|^2 + \tfrac{\lambda_v}2\|V-SV\|^2"
    ),
    source="Lian, Lin, Xu and Lin 2017",
    provenance="reconstructed",
    params=STListParams,
    steps=steps,
)
