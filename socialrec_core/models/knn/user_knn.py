"""User-based nearest neighbours."""

from socialrec_core.models.knn.neighbourhood import NeighbourParams, neighbour_formula, neighbour_steps
from socialrec_core.models.method import Method

METHOD = Method(
    name="user-knn",
    title="User kNN",
    task="ratings",
    summary="Predicts from the ratings of the people who rate most like you.",
    objective=lambda params: neighbour_formula("users", params),
    source="As in Jia, Liu and Chen 2021, eq. 2",
    provenance="printed",
    params=NeighbourParams,
    steps=lambda data, params, rng: neighbour_steps(data, "users", params),
)
