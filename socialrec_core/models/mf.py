"""Plain matrix factorisation."""

from collections.abc import Iterator

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import Method, Step
from socialrec_core.models.parts.rating import RatingParams, factorise, rating_formula, usual_start


def steps(data: Dataset, params: RatingParams, rng: np.random.Generator) -> Iterator[Step]:
    return factorise(data, params, usual_start(data, params, rng))


METHOD = Method(
    name="mf",
    title="MF",
    task="ratings",
    summary="Gives each user and item a short list of numbers whose product matches the known ratings.",
    objective=rating_formula,
    source="As in Jia, Liu and Chen 2021, eq. 3",
    provenance="printed",
    params=RatingParams,
    steps=steps,
)
