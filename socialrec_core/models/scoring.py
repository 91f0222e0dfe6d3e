"""What every trained model can do. A subclass supplies scores by position; ids and lists are handled here."""

import os
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from socialrec_core.compute.top import NOTHING, Top, top_of_block
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import row_sizes
from socialrec_core.display import card
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.models.known import Known, Newcomer, distinct_positions, known_of
from socialrec_core.models.parts.friend_paths import self_and_friends
from socialrec_core.models.parts.likeness import audience_likeness, factor_likeness
from socialrec_core.models.rows import gather_rows, top_by_blocks
from socialrec_core.models.storable import attributes, storable
lazy from socialrec_core.models.saving import save_model

# Scores below this only break ties, and are no reason to suggest anyone.
NEGLIGIBLE = 1e-5


def _length(n: int, ids: Ids) -> int:
    if not isinstance(n, int | np.integer) or n < 1:
        raise ParameterError(f"n must be a whole number, 1 or more, not {n!r}.")
    return min(int(n), len(ids))


def _best_of(positions: np.ndarray, scores: np.ndarray, n: int) -> Top:
    """One row: the `n` positions that score highest."""
    order = np.argsort(-scores, kind="stable")[:n]
    return Top(positions[None, order], scores[None, order])


def _listing(top: Top, ids: Ids, column: str, names: bool) -> pd.DataFrame:
    listed = top.positions != NOTHING
    positions = top.positions[listed]
    named = {"name": ids.names[positions]} if names else {}
    return pd.DataFrame({column: ids.labels[positions], **named, "score": top.scores[listed]})


class _FactorTable:
    """A property that a subclass may still assign to, as many use these names for their own arrays."""

    def __init__(self, side: int, doc: str) -> None:
        self.side, self.__doc__ = side, doc

    def __get__(self, model: Model | None, owner: type) -> Any:
        if model is None:
            return self
        name, ids = (("user", model.known.users), ("item", model.known.items))[self.side]
        vectors = model.vectors()
        values = np.empty((len(ids), 0)) if vectors is None else vectors[self.side]
        return pd.DataFrame(values, ids.labels.rename(name), copy=True).rename_axis(columns="factor")


class Model(ABC):
    """A trained model.

    Users call the methods that take ids: `predict`, `recommend`, `recommend_all`, `recommend_friends`,
    `similar_items` and `save`. A subclass writes `parts` and `item_rows`, which take int32 positions in
    the dataset's matrices. A position may be `UNSEEN`, and then gets the model's fallback.
    """

    predicts_ratings = False
    """Scores are on the rating scale, and `predict` clips them to it."""
    keeps_dataset: ClassVar[bool] = True
    """The training data stays in `data`, and is saved too. Built-in models keep only `known` instead."""
    description = ""
    """Which model this is, and with which settings it was trained on which data. `fit` sets it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        storable(cls)

    def __init__(self, data: Dataset | Known) -> None:
        self.known = data if isinstance(data, Known) else known_of(data)
        if self.keeps_dataset and isinstance(data, Dataset):
            self.data = data

    def __getstate__(self) -> dict[str, Any]:
        """What a pickle or a model file holds."""
        return attributes(self)

    def __repr__(self) -> str:
        known, name = self.known, self.description or type(self).__name__
        return f"Model({name}: {len(known.users)} users, {len(known.items)} items)"

    def _repr_html_(self) -> str:
        known = self.known
        figures: dict[str, object] = {
            "Users": len(known.users),
            "Items": len(known.items),
            "Trained on pairs": known.seen.nnz,
        }
        if (vectors := self.vectors()) is not None:
            figures["Factors"] = vectors[0].shape[1]
        scores = (
            "Its scores are predicted ratings."
            if self.predicts_ratings
            else "Its scores only order a user's items."
        )
        calls = "Ask it to predict(users, items), recommend(user) or similar_items(item), or save(path) it."
        return card(self.description or type(self).__name__, figures, [f"{scores} {calls}"])

    # By position: what a subclass supplies, and what the rest of the package calls.

    @abstractmethod
    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        """The score of each pair, split into plainly named parts that add up to it."""

    @abstractmethod
    def item_rows(self, users: np.ndarray) -> np.ndarray:
        """len(users) × items: every item's score, in a new array. Called with few users at a time."""

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        """Named parts, each len(users) × users, that add up to every user's score as a friend."""
        return {"popularity": np.tile(row_sizes(self.known.friends).astype(float), (len(users), 1))}

    def shares(self) -> np.ndarray | None:
        """users × communities, each row summing to one; None if the model has no communities."""
        return None

    def vectors(self) -> tuple[np.ndarray, np.ndarray] | None:
        """users × k and items × k, whose products are the match of tastes; None without factors."""
        return None

    def bounds(
        self, users: np.ndarray, items: np.ndarray, level: float
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The interval that holds each rating with probability `level`; None if the model gives none."""
        return None

    def likeness(self, item: int) -> np.ndarray:
        """How like `item` each item is: the cosine of their factors or, without any, of their audiences."""
        if (vectors := self.vectors()) is None:
            return audience_likeness(self.known.seen, item)
        return factor_likeness(vectors[1], self.known.seen, item)

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        """Which of "history" and "friends" `for_newcomer` learns from."""
        return ()

    def for_newcomer(self, person: Newcomer) -> Model:
        """A model whose only user, at position 0, is `person`. Nothing is trained again."""
        raise NotImplementedError

    def alone(self, person: Newcomer, **changes: Any) -> Self:
        """For `for_newcomer`: a copy that knows only `person`, with some attributes changed to suit."""
        copy = object.__new__(type(self))
        vars(copy).update(attributes(self), known=self.known.only(person), **changes)
        return copy

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Unclipped, so that the top of a ranking has no false ties."""
        return sum(self.parts(users, items).values(), np.zeros(len(users)))

    def clip(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(scores, *self.known.scale) if self.predicts_ratings else scores

    def top_items(self, users: np.ndarray, n: int) -> Top:
        """Each user's best items of the whole catalogue, less those they have seen."""
        return top_by_blocks(self.item_rows, users, self.known.seen, n)

    def top_friends(self, users: np.ndarray, n: int) -> Top:
        """Each user's best new friends."""
        return top_by_blocks(
            lambda block: np.asarray(sum(self.friend_parts(block).values())),
            users,
            self_and_friends(self.known),
            n,
        )

    def friend_list(self, user: int, n: int) -> tuple[Top, dict[str, np.ndarray]]:
        """One user's `top_friends` and `friend_parts`.

        If the model has nothing to go on and scores everyone zero, the best-connected people stand in.
        """
        users, n = np.array([user], np.int32), _length(n, self.known.users)
        top, parts = self.top_friends(users, n), self.friend_parts(users)
        if (np.abs(top.scores[top.positions != NOTHING]) < NEGLIGIBLE).all():
            parts = Model.friend_parts(self, users)
            degrees = np.where(parts["popularity"] > 0, parts["popularity"], -np.inf)
            top = top_of_block(degrees, gather_rows(self_and_friends(self.known), users), n)
        return top, parts

    def welcome(self, history: Any = None, friends: Any = None) -> Model:
        """`for_newcomer`, from the arguments of `recommend`."""
        if not (reads := self.newcomer_reads):
            raise ParameterError(
                "This model cannot take history= or friends=, because it only scores the users that it was "
                "trained on. social-ease and bayes-social can."
            )
        person = self.known.newcomer(history, friends)
        given = [name for name, row in (("history", person.ratings), ("friends", person.friends)) if row.nnz]
        if given and not set(given) & set(reads):
            raise ParameterError(f"This model learns nothing from {given[0]}= alone. Pass {reads[0]}= too.")
        return self.for_newcomer(person)

    # By id: what users call.

    def _pairs(self, users: Any, items: Any) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = self.known.users.positions(users), self.known.items.positions(items)
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise ParameterError(f"Pairs need as many users as items, not {len(rows)} and {len(columns)}.")
        rows, columns = np.broadcast_arrays(rows, columns)
        return rows.copy(), columns.copy()

    def predict(self, users: Any, items: Any) -> np.ndarray:
        """One score for each pair of ids. A single id on one side is paired with all on the other.

        A rating model's scores lie on the rating scale. Other models' scores only put items in order.
        An unknown user or item gets the model's fallback, such as the average rating.
        """
        return self.clip(self.score(*self._pairs(users, items)))

    def predict_interval(self, users: Any, items: Any, level: float = 0.9) -> pd.DataFrame:
        """low, high: where each pair's rating lies with probability `level`."""
        if not 0 < level < 1:
            raise ParameterError(f"level must lie between 0 and 1, not {level!r}.")
        if (bounds := self.bounds(*self._pairs(users, items), level)) is None:
            raise ParameterError("This model gives no intervals. bayes-social does.")
        return pd.DataFrame({"low": bounds[0], "high": bounds[1]})

    def _items(self, top: Top, names: bool) -> pd.DataFrame:
        return _listing(Top(top.positions, self.clip(top.scores)), self.known.items, "item", names)

    def recommend(
        self,
        user: Any = None,
        n: int = 10,
        *,
        candidates: Any = None,
        history: Any = None,
        friends: Any = None,
        names: bool = False,
    ) -> pd.DataFrame:
        """The best `n` items that a person has not yet rated or visited, as a table of item and score.

        Parameters
        ----------
        user : the id of a user in the training data. An unknown id gets the list for a stranger.
        candidates : item ids. Only these are ranked, such as the items that are in stock.
        history : in place of `user`, a new person's ``{item: rating or count}``, or a list of liked items.
        friends : in place of `user`, the ids of that person's friends.
        names : add a column with each item's name.

        Ids in `candidates`, `history` and `friends` that the model does not know are skipped.

        Example::

            model.recommend("ann", n=5, names=True)
            model.recommend(history={"tea": 5, "gin": 1}, friends=["ann"])
        """
        n, is_new = _length(n, self.known.items), history is not None or friends is not None
        if is_new == (user is not None):
            raise ParameterError("Pass either a user's id, or history= and friends= for someone new.")
        model = self.welcome(history, friends) if is_new else self
        users = np.array([0 if is_new else self.known.users.position(user)], np.int32)
        if candidates is None:
            return self._items(model.top_items(users, n), names)
        items = distinct_positions(self.known.items, candidates, "candidates")
        items = np.setdiff1d(items, gather_rows(model.known.seen, users).indices).astype(np.int32)
        return self._items(_best_of(items, model.score(np.repeat(users, len(items)), items), n), names)

    def recommend_all(self, n: int = 10, *, names: bool = False) -> pd.DataFrame:
        """user, rank, item, score: `recommend` for every user, far faster than one at a time."""
        labels = self.known.users.labels
        top = self.top_items(np.arange(len(labels), dtype=np.int32), _length(n, self.known.items))
        users, ranks = np.nonzero(top.positions != NOTHING)
        return pd.DataFrame({"user": labels[users], "rank": ranks + 1}).join(self._items(top, names))

    def recommend_friends(self, user: Any, n: int = 10, *, names: bool = False) -> pd.DataFrame:
        """user, score: the best `n` people who are not yet the user's friends.

        If the model knows nothing of the user, it lists the people with the most friends.
        """
        if not self.known.friends.nnz:
            raise DataError("Friend suggestions need trust or friend links, and this dataset has none.")
        top, _ = self.friend_list(self.known.users.position(user), n)
        return _listing(top, self.known.users, "user", names)

    def similar_items(self, item: Any, n: int = 10, *, names: bool = False) -> pd.DataFrame:
        """item, score: the `n` other items that are most like this one, with a likeness of at most 1."""
        if (position := self.known.items.position(item)) == UNSEEN:
            raise ParameterError(f"The model knows no item {item!r}.")
        likeness = self.likeness(position)
        others = np.setdiff1d(np.flatnonzero(likeness), position)
        top = _best_of(others, likeness[others], _length(n, self.known.items))
        return _listing(top, self.known.items, "item", names)

    user_factors = _FactorTable(0, "user id × factor, without biases. It has no columns if there are none.")
    item_factors = _FactorTable(1, "item id × factor. A product with a user's factors is their taste match.")

    @property
    def memberships(self) -> pd.DataFrame:
        """user id × community; rows sum to one. A model without communities has everyone in one."""
        shares = self.shares()
        return pd.DataFrame(
            np.ones((len(self.known.users), 1)) if shares is None else shares,
            index=self.known.users.labels.rename("user"),
        ).rename_axis(columns="community")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one ``.npz`` file, which `load_model` reads.

        The file says who has seen which item and who is friends with whom, so treat it as you do the data.
        """
        save_model(self, path)
