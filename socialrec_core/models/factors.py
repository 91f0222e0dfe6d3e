"""The trained form of every factor model."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING, Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN
from socialrec_core.models.scoring import Model, gather, gather_rows
from socialrec_core.solvers.losses import Logistic, design
from socialrec_core.solvers.products import pair_dots, top_products


class FactorModel(Model):
    """``mean + unit · link(U_u · V_i + b_u + b_i)``. Each matrix has k factor columns, then the bias."""

    def __init__(
        self,
        data: Dataset,
        users: np.ndarray,
        items: np.ndarray,
        *,
        mean: float = 0,
        unit: float = 1,
        link: Logistic | None = None,
        predicts_ratings: bool = False,
        communities: csr_array | None = None,
    ) -> None:
        super().__init__(data)
        self.users, self.items = users, items
        self.mean, self.unit, self.link = mean, unit, link
        self.predicts_ratings = predicts_ratings
        self.communities = communities

    def _output(self, scores: np.ndarray) -> np.ndarray:
        return self.mean + self.unit * (self.link(scores) if self.link else scores)

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        taste = pair_dots(self.users, design(self.items, biased=False), users, items)
        return self._output(taste + gather(self.users[:, -1], users) + gather(self.items[:, -1], items))

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        # Under a link the parts are not additive, so each is what it adds to those before it.
        nobody = np.full(len(users), UNSEEN)
        average, for_user = self.score(nobody, nobody), self.score(users, nobody)
        biases = self._output(
            gather(self.users[:, -1], users).astype(float) + gather(self.items[:, -1], items)
        )
        taste = self.score(users, items) - biases
        if not self.predicts_ratings:
            return {"item's bias": biases, "taste match": taste}
        return {
            "average": average,
            "user's bias": for_user - average,
            "item's bias": biases - for_user,
            "taste match": taste,
        }

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        vectors = gather(self.users, users)
        return self._output(design(vectors, biased=True) @ self.items.T + vectors[:, -1:])

    def top_items(self, users: np.ndarray, n: int) -> Top:
        vectors = gather(self.users, users)
        top = top_products(design(vectors, biased=True), self.items, gather_rows(self.data.matrix, users), n)
        scores = self._output(top.scores + vectors[:, -1:])
        return Top(top.positions, np.where(top.positions == NOTHING, -np.inf, scores))

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        tastes = self.users[:, :-1]
        tastes = tastes / np.maximum(np.linalg.norm(tastes, axis=1, keepdims=True), 1e-12)
        return {"similar taste": gather(tastes, users) @ tastes.T}

    def shares(self) -> np.ndarray | None:
        if self.communities is None or not self.communities.nnz:
            return None
        shares = self.communities.toarray()
        shares[~shares.any(axis=1)] = 1 / shares.shape[1]
        return shares
