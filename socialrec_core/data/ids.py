"""The one place where users' text ids meet matrix positions."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like, is_scalar

from socialrec_core.errors import ParameterError

UNSEEN = -1

# From here on a float no longer tells neighbouring whole numbers apart.
_EXACT_FLOATS = 2.0**53


class Ids:
    """Distinct text ids in matrix order, each with a name to show."""

    def __init__(self, labels: Iterable[str], names: Iterable[str] | None = None) -> None:
        self.labels = pd.Index(labels, dtype="str")
        self.names = self.labels if names is None else pd.Index(names, dtype="str")

    def __len__(self) -> int:
        return len(self.labels)

    def position(self, one: Any) -> int:
        """The position of one id, or `UNSEEN`. A list or a dict is no id, and raises `ParameterError`."""
        _require_id(one)
        return int(self.positions(one)[0])

    def positions(self, ids: Any) -> np.ndarray:
        """The position of one id or of each of several; `UNSEEN` for an unknown one.

        Text must match exactly. A number finds the id that spells it, so 7 and 7.0 both find "7", or
        else "007". What cannot be an id, such as None or a list within the list, raises `ParameterError`.
        """
        asked = _as_index(ids)
        if asked.dtype == object:
            return self._mixed_positions(asked)
        if asked.dtype.kind == "f":
            return self._float_positions(asked.to_numpy())
        found = self.labels.get_indexer(asked.astype("str")).astype(np.int32)
        if asked.dtype.kind in "iu" and (unseen := found == UNSEEN).any():
            found[unseen] = self._spelled_otherwise(asked.to_numpy(np.float64)[unseen])
        return found

    def search(self, text: str, merit: np.ndarray) -> np.ndarray:
        """The positions whose id or name holds `text`, in any case. Blank text finds none.

        The exact id comes first, then exact names, then the rest by falling `merit`.
        """
        if not (text := text.strip()):
            return np.empty(0, np.int64)
        holds = [index.str.contains(text, case=False, regex=False) for index in (self.labels, self.names)]
        found = np.flatnonzero(holds[0] | holds[1])
        exact = 2 * (self.labels[found] == text) + (self.names[found].str.lower() == text.lower())
        return found[np.lexsort((-merit[found], -exact))]

    def take(self, positions: np.ndarray) -> Ids:
        return Ids(self.labels[positions], self.names[positions])

    def _mixed_positions(self, asked: pd.Index) -> np.ndarray:
        for one in asked:
            _require_id(one)
        found = self.labels.get_indexer(asked.astype("str")).astype(np.int32)
        for place, one in enumerate(asked):
            if isinstance(one, float | np.floating) or (found[place] == UNSEEN and _is_int64(one)):
                found[place] = self.positions(np.array([one]))[0]
        return found

    def _float_positions(self, numbers: np.ndarray) -> np.ndarray:
        if (rounded := np.abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1)).any():
            raise ParameterError(
                f"The id {numbers[rounded][0]} is too long for a decimal number, which may have changed its "
                "last digits. Pass ids as text or as whole numbers."
            )
        whole = numbers == np.floor(numbers)
        found = np.empty(len(numbers), np.int32)
        found[whole] = self.positions(numbers[whole].astype(np.int64))
        found[~whole] = self._spelled_otherwise(numbers[~whole].astype(str).astype(np.float64))
        return found

    def _spelled_otherwise(self, numbers: np.ndarray) -> np.ndarray:
        """The positions of ids such as "007" and "7.0", which pandas reads as the number 7."""
        if not len(numbers):
            return np.empty(0, np.int32)
        known = self._by_number
        repeated = known.index.duplicated(keep=False)
        if len(unclear := numbers[np.isin(numbers, known.index[repeated])]):
            first, second = self.labels[known.loc[unclear[0]].to_numpy()[:2]]
            raise ParameterError(
                f"The id {unclear[0]:.15g} could be {first!r} or {second!r}. Pass it as text."
            )
        return known[~repeated].reindex(numbers, fill_value=UNSEEN).to_numpy(np.int32)

    @cached_property
    def _by_number(self) -> pd.Series:
        numeric = np.flatnonzero(self.labels.str.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?"))
        known = pd.Series(numeric, self.labels[numeric].astype(np.float64))
        return known[np.abs(known.index) < _EXACT_FLOATS]


def _is_int64(one: Any) -> bool:
    return isinstance(one, int | np.integer) and abs(int(one)) < _EXACT_FLOATS


def _require_id(one: Any) -> None:
    if is_list_like(one) or (is_scalar(one) and pd.isna(one)):
        raise ParameterError(f"An id is one piece of text or one number, not {str(one)[:60]}.")


def _as_index(ids: Any) -> pd.Index:
    """One or several ids as a flat index without missing values, of one type where they share one."""
    if isinstance(ids, np.ndarray) and ids.ndim == 0:
        ids = ids.item()
    if isinstance(ids, Mapping) or getattr(ids, "ndim", 1) > 1:
        raise ParameterError(f"Ids come one at a time or as a flat list, not as this {type(ids).__name__}.")
    if not hasattr(ids, "__array__") or not is_list_like(ids):
        ids = list(ids) if is_list_like(ids) else [ids]
        # Among floats, pandas would round a long whole number.
        ids = pd.Series(ids, dtype=object if infer_dtype(ids).startswith("mixed") else None)
    asked = pd.Index(ids, tupleize_cols=False)
    if asked.hasnans:
        _require_id(asked[asked.isna()][0])
    if isinstance(asked, pd.CategoricalIndex):
        asked = pd.Index(np.asarray(asked))
    if asked.dtype == object and infer_dtype(asked) in ("string", "integer", "floating"):
        return asked.infer_objects()
    return asked
