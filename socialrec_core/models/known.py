"""What a trained model keeps of its dataset, and how it sees someone who was not in it."""

import hashlib
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Kind
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import from_entries, pattern, select_entries, with_values
from socialrec_core.errors import ParameterError
from socialrec_core.models.storable import storable

_YOU = Ids(["you"])


@dataclass(frozen=True, eq=False)
class Newcomer:
    """Someone who was not in the training data. Each matrix has one row."""

    ratings: csr_array
    """1 × items: their ratings or counts."""
    grades: csr_array
    """The same cells as `Dataset.grades` would hold them."""
    liked: csr_array
    """Those of `ratings` that count as liked."""
    friends: csr_array
    """1 × users: one for each friend."""


@storable
@dataclass(frozen=True, eq=False)
class Known:
    """The ids, and who already has which item or friend, so that lists can leave those out."""

    users: Ids
    items: Ids
    seen: csr_array
    """users × items: one where the user rated or visited the item, whatever they thought of it."""
    friends: csr_array
    """users × users: one where a link runs in either direction."""
    kind: Kind
    scale: tuple[float, float]
    like_threshold: float

    @cached_property
    def fingerprint(self) -> str:
        """The key under which `cached` functions of the two matrices keep their results."""
        digest = hashlib.sha256(str(self.seen.shape).encode())
        for matrix in (self.seen, self.friends):
            digest.update(matrix.indptr.tobytes() + matrix.indices.tobytes())
        return digest.hexdigest()

    def only(self, person: Newcomer) -> Known:
        """The same items, with `person` as the only user."""
        return replace(self, users=_YOU, seen=pattern(person.ratings), friends=person.friends)

    def newcomer(self, history: Any = None, friends: Any = None) -> Newcomer:
        """A person from `history`, which maps item ids to values or lists liked items, and friends' ids."""
        ids, values = self._checked_history({} if history is None else history)
        items = known_positions(self.items, ids, "items in history")
        # As in a file, the last value given for an item is the one that counts.
        latest = {item: value for item, value in zip(items, values, strict=True) if item != UNSEEN}
        ratings = _row(list(latest), list(latest.values()), len(self.items))
        people = distinct_positions(self.users, () if friends is None else friends, "friends")
        return Newcomer(
            ratings,
            ratings if self.kind == "ratings" else with_values(ratings, np.log1p(ratings.data)),
            select_entries(ratings, ratings.data >= self.like_threshold),
            _row(people, np.ones(len(people)), len(self.users)),
        )

    def _checked_history(self, history: Any) -> tuple[list[Any], list[float]]:
        rated, (low, high) = self.kind == "ratings", self.scale
        if isinstance(history, list | tuple | set | np.ndarray | pd.Index):
            return list(history), [high if rated else 1.0] * len(history)
        if not isinstance(history, Mapping | pd.Series):
            raise ParameterError(
                "history must be a dict from item ids to ratings or counts, or a list of liked items, "
                f"not a {type(history).__name__}."
            )
        ids, values = [], []
        for item, value in history.items():
            amount = float(value) if isinstance(value, numbers.Real) else np.nan
            if not (low <= amount <= high if rated else 0 < amount < np.inf):
                expected = f"a rating from {low:g} to {high:g}" if rated else "a count above 0"
                raise ParameterError(f"history gives item {item!r} the value {value!r}. It needs {expected}.")
            ids.append(item)
            values.append(amount)
        return ids, values


@cached
def known_of(data: Dataset) -> Known:
    """Every step of a run shares one."""
    return Known(
        data.users, data.items, pattern(data.matrix), data.friends, data.kind, data.scale, data.like_threshold
    )


def known_positions(ids: Ids, given: Any, what: str) -> np.ndarray:
    """A few unknown ids are normal, since a catalogue grows. If all are unknown, they may be names."""
    positions = ids.positions(list(given) if isinstance(given, set | frozenset) else given)
    if len(positions) and (positions == UNSEEN).all():
        warn(f"The model knows none of the {what}. Pass ids such as {ids.labels[0]!r}.", stacklevel=5)
    return positions


def distinct_positions(ids: Ids, given: Any, what: str) -> np.ndarray:
    """The sorted positions of those `given` ids that are known."""
    positions = np.unique(known_positions(ids, given, what))
    return positions[positions != UNSEEN]


def _row(columns: Any, values: Any, width: int) -> csr_array:
    return from_entries(np.zeros(len(columns)), columns, values, (1, width))
