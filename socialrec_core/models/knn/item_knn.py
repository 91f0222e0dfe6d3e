"""Item-based nearest neighbours."""

from socialrec_core.models.knn.neighbourhood import NeighbourParams, neighbour_formula, neighbour_steps
from socialrec_core.models.method import Method

METHOD = Method(
    name="item-knn",
    title="Item kNN",
    task="ratings",
    summary="Predicts from your own ratings of the items that are rated most like this one.",
    objective=lambda params: neighbour_formula("items", params),
    source="As in Jia, Liu and Chen 2021, eq. 2",
    provenance="printed",
    params=NeighbourParams,
    steps=lambda data, params, rng: neighbour_steps(data, "items", params),
)
