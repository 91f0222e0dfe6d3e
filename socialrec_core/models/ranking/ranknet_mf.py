"""RankNet-MF: cross-entropy on pairs of rated items, with ties as draws."""

from socialrec_core.models.method import Method
from socialrec_core.models.ranking.pairs import PairParams, pair_formula, pair_steps

METHOD = Method(
    name="ranknet-mf",
    title="RankNet-MF",
    task="ranking",
    summary="Looks at two of a user's rated items at a time, and learns which one wins. Equal ratings draw.",
    objective=lambda params: pair_formula(params, r"-\sum_{u,i,j} y\log p_{uij} + (1-y)\log(1-p_{uij})"),
    source="Liu and Aberer 2014",
    provenance="reconstructed",
    params=PairParams,
    steps=lambda data, params, rng: pair_steps(data, params, rng, ties=True),
)
