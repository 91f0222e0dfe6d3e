"""Most popular: the trivial baseline of top-N."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params
from socialrec_core.models.rows import gather
from socialrec_core.models.scoring import Model
from socialrec_core.solvers.paths import Paths


class PopularModel(Model):
    keeps_dataset = False
    newcomer_reads = ("history",)

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.audience = column_sizes(data.liked).astype(float)

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        return {"popularity": gather(self.audience, items)}

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.audience, (len(users), 1))

    def top_items(self, users: np.ndarray, n: int) -> Top:
        # With no paths to add, this reads down the most liked items and skips each user's own.
        no_paths = Paths(csr_array((len(self.known.users), 0)), csr_array((0, len(self.audience))))
        return no_paths.top(users, n, self.known.seen, self.audience)

    def for_newcomer(self, person: Newcomer) -> Model:
        return self.alone(person)


def steps(data: Dataset, params: Params, rng: np.random.Generator) -> Iterator[Step]:
    yield Step(0, {}, PopularModel(data), converged=True)


METHOD = Method(
    name="popular",
    title="Most popular",
    task="top-n",
    summary="Gives everyone the items that the most people liked. A personal model has to beat this.",
    objective=r"\mathrm{score}(u,i)=\left|\{v : v \text{ liked } i\}\right|",
    source="A standard baseline",
    provenance="ours",
    params=Params,
    steps=steps,
)
