"""Adamic–Adar: the trivial baseline of friend suggestions."""

from collections.abc import Iterator

import numpy as np

from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import row_sizes
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params
from socialrec_core.models.parts.friend_paths import self_and_friends, shared_friends
from socialrec_core.models.popular import PopularModel

# Small enough that popularity only breaks ties.
_TIE_BREAK = 1e-9


class AdamicAdarModel(PopularModel):
    @property
    def tie_break(self) -> np.ndarray:
        return _TIE_BREAK * row_sizes(self.known.friends)

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "shared friends": shared_friends(self.known).rows(users),
            "popularity": np.tile(self.tie_break, (len(users), 1)),
        }

    def top_friends(self, users: np.ndarray, n: int) -> Top:
        return shared_friends(self.known).top(users, n, self_and_friends(self.known), self.tie_break)


def steps(data: Dataset, params: Params, rng: np.random.Generator) -> Iterator[Step]:
    yield Step(0, {}, AdamicAdarModel(data), converged=True)


METHOD = Method(
    name="adamic-adar",
    title="Adamic–Adar",
    task="top-n",
    summary="Suggests friends of friends, and counts a shared friend for more if they have few others. "
    "A friend suggester has to beat this. For items it gives the most popular.",
    objective=r"\mathrm{score}(u,v)=\sum_{w\in N_u\cap N_v}\frac{1}{\log|N_w|}",
    source="Adamic and Adar, 2003",
    provenance="printed",
    params=Params,
    steps=steps,
    needs=("links",),
    suggests_friends=True,
)
