"""Bradley-Terry-MF: the likelihood of the strictly ordered pairs of rated items."""

from socialrec_core.models.method import Method
from socialrec_core.models.ranking.pairs import PairParams, pair_formula, pair_steps

METHOD = Method(
    name="bradley-terry-mf",
    title="Bradley-Terry-MF",
    task="ranking",
    summary="Treats a user's ratings as matches between items, and learns strengths that explain who won.",
    objective=lambda params: pair_formula(params, r"-\sum_{r_{ui}>r_{uj}}\log p_{uij}"),
    source="Liu, Cao, Zhao et al. 2010",
    provenance="reconstructed",
    params=PairParams,
    steps=lambda data, params, rng: pair_steps(data, params, rng, ties=False),
)
