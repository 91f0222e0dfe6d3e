"""The trained form of every factor model."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING, Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.models.known import Known, Newcomer
from socialrec_core.models.parts.fold_in import FoldIn
from socialrec_core.models.parts.likes import list_prior, sunk
from socialrec_core.models.rows import gather, gather_rows
from socialrec_core.models.scoring import Model
from socialrec_core.solvers.losses import Logistic, design
from socialrec_core.solvers.products import Columns, pair_dots, top_products


class FactorModel(Model):
    """``mean + unit · link(U_u · V_i + b_u + b_i)``. Each matrix has k factor columns, then the bias."""

    keeps_dataset = False

    def __init__(
        self,
        data: Dataset | Known,
        users: np.ndarray,
        items: np.ndarray,
        *,
        mean: float = 0,
        unit: float = 1,
        link: Logistic | None = None,
        predicts_ratings: bool = False,
        communities: csr_array | None = None,
        fold_in: FoldIn | None = None,
    ) -> None:
        super().__init__(data)
        self.users, self.items = users, items
        self.mean, self.unit, self.link = mean, unit, link
        self.predicts_ratings = predicts_ratings
        self.communities, self.fold_in = communities, fold_in
        self.columns = Columns(items)

    def _output(self, scores: np.ndarray) -> np.ndarray:
        return self.mean + self.unit * (self.link(scores) if self.link else scores)

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        # The product leaves the biases out if either side's is zero, so the smaller side is copied.
        if len(self.users) < len(self.items):
            taste = pair_dots(design(self.users, biased=False), self.items, users, items)
        else:
            taste = pair_dots(self.users, design(self.items, biased=False), users, items)
        return self._output(taste + gather(self.users[:, -1], users) + gather(self.items[:, -1], items))

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        if self.users.shape[1] > 1 and not (self.items[:, -1].any() or self.users[:, -1].any()):
            return {"taste match": self.score(users, items)}
        # Under a link the parts are not additive, so each is what it adds to those before it.
        nobody = np.full(len(users), UNSEEN)
        average, for_user = self.score(nobody, nobody), self.score(users, nobody)
        biases = self._output(
            gather(self.users[:, -1], users).astype(float) + gather(self.items[:, -1], items)
        )
        taste = self.score(users, items) - biases
        parts = {"average": average, "user's bias": for_user - average} if self.predicts_ratings else {}
        parts["item's bias"] = biases - for_user
        return parts | {"taste match": taste} if self.users.shape[1] > 1 else parts

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        vectors = gather(self.users, users)
        return self._output(design(vectors, biased=True) @ self.items.T + vectors[:, -1:])

    def top_items(self, users: np.ndarray, n: int, shifts: csr_array | None = None) -> Top:
        """`shifts`, len(users) × items, is added to the scores of a model with no link."""
        vectors, cells, given = gather(self.users, users), gather_rows(self.known.seen, users), None
        left = design(vectors, biased=True)
        if shifts is not None:
            cells = with_values(cells, np.full(cells.nnz, -np.inf)) + shifts
            given = pair_dots(left, self.items, entry_rows(cells), cells.indices) + cells.data / self.unit
        top = top_products(left, self.columns, cells, n, given)
        scores = self._output(top.scores + vectors[:, -1:])
        return Top(top.positions, np.where(top.positions == NOTHING, -np.inf, scores))

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        tastes = self.users[:, :-1]
        if not tastes.size:
            return super().friend_parts(users)
        tastes = tastes / np.maximum(np.linalg.norm(tastes, axis=1, keepdims=True), 1e-12)
        return {"similar taste": gather(tastes, users) @ tastes.T}

    def vectors(self) -> tuple[np.ndarray, np.ndarray] | None:
        return (self.users[:, :-1], self.items[:, :-1]) if self.users.shape[1] > 1 else None

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        return self.fold_in.reads if self.fold_in else ()

    def for_newcomer(self, person: Newcomer) -> FactorModel:
        assert self.fold_in
        return self.with_row(person, self.fold_in.row(self.users, self.items, person))

    def with_row(self, person: Newcomer, row: np.ndarray) -> FactorModel:
        """`for_newcomer`, where the person's factors and bias are known."""
        return self.alone(person, users=row[None].astype(self.items.dtype), communities=None)

    def shares(self) -> np.ndarray | None:
        if self.communities is None or not self.communities.nnz:
            return None
        shares = self.communities.toarray()
        shares[~shares.any(axis=1)] = 1 / shares.shape[1]
        return shares


def list_model(data: Dataset, users: np.ndarray, items: np.ndarray, fold_in: FoldIn) -> FactorModel:
    """A model of lists from factors that have no biases."""
    items = np.column_stack([items, list_prior(data).astype(items.dtype)])
    return FactorModel(data, np.pad(users, ((0, 0), (0, 1))), sunk(items, data), fold_in=fold_in)
