"""Results made elsewhere: predictions or ranked lists, checked against a split and scored like a model's."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN
from socialrec_core.data.sparse import contains, entry_rows, from_entries, row_sizes
from socialrec_core.data.splits import Split
from socialrec_core.errors import DataError
from socialrec_core.evaluation.protocols import PROTOCOLS, Measured, measure
from socialrec_core.models.scoring import Model

_HEADERS = {
    "user": ("user", "userid", "uid"),
    "item": ("item", "itemid", "iid", "movie", "movieid"),
    "rank": ("rank", "position"),
    "score": ("prediction", "predicted", "predictedrating", "pred", "estimate", "est", "score"),
    "value": ("rating", "value", "truth", "actual", "rui"),
}
"""The names that each column may have, in lower case and without anything but letters."""

# Lists drawn at random would miss this many expected test pairs about once in 20,000 files.
_SURE_TO_MEET = 10

_USE_THE_SPLIT = "Export this split, train on its training part alone, and predict for its test part."


class _Answers(Model):
    """Answers from a table what a trained model would be asked."""

    def __init__(self, data: Dataset, cells: csr_array, predicts_ratings: bool) -> None:
        super().__init__(data)
        self.cells, self.predicts_ratings = cells, predicts_ratings

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        return {"given": self.cells[users, items]}

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        raise NotImplementedError("A file scores only the pairs that it holds.")

    def top_items(self, users: np.ndarray, n: int) -> Top:
        """For lists, a cell holds its item's rank, from 1."""
        top, ranks = Top.empty(len(users), n), self.cells[users]
        kept = ranks.data <= n
        top.positions[entry_rows(ranks)[kept], ranks.data[kept].astype(int) - 1] = ranks.indices[kept]
        return top


def _by_position(table: pd.DataFrame, lists: bool) -> pd.DataFrame:
    """A table without a header, where only one reading of it is possible."""
    if lists and (table.shape[1] == 2 or table[0].is_unique):
        items = table.iloc[:, 1:].to_numpy(object)
        rows, places = np.nonzero(pd.notna(items) & (items != ""))
        return pd.DataFrame({"user": table[0].to_numpy()[rows], "item": items[rows, places]})
    if not lists and table.shape[1] == 3:
        return table.set_axis(["user", "item", "score"], axis=1)
    wanted = "user, item, rank (or user, item, score)" if lists else "user, item, prediction"
    raise DataError(f"Its columns have no names. Add a first line such as: {wanted}.")


def _named(table: pd.DataFrame, lists: bool) -> pd.DataFrame:
    """The columns user and item, and those of rank, score and value that the table has."""
    if not any(isinstance(name, str) for name in table.columns):
        return _by_position(table.set_axis(range(table.shape[1]), axis=1), lists)
    plain = ["".join(filter(str.isalpha, str(name).lower())) for name in table.columns]
    columns = {}
    for role, names in _HEADERS.items():
        found = [place for place, name in enumerate(plain) if name in names]
        if len(found) > 1:
            both = " and ".join(repr(table.columns[place]) for place in found)
            raise DataError(f"Both {both} could be the {role}. Keep one of them.")
        if found:
            columns[role] = table.iloc[:, found[0]]
    if "score" not in columns and "value" in columns:
        columns["score"] = columns.pop("value")
    ordered = "score" in columns or (lists and ("rank" in columns or table.shape[1] == 2))
    if not ({"user", "item"} <= columns.keys() and ordered):
        wanted = "user, item and either rank or score" if lists else "user, item and prediction"
        raise DataError(f"It needs the columns {wanted}, and it has {', '.join(map(str, table.columns))}.")
    return pd.DataFrame(columns).reset_index(drop=True)


def _pair(rows: pd.DataFrame) -> str:
    return f"user {rows.user.iloc[0]} with item {rows.item.iloc[0]}"


def _numbers(rows: pd.DataFrame, column: str) -> np.ndarray:
    numbers = pd.to_numeric(rows[column], errors="coerce").to_numpy(float, na_value=np.nan)
    if len(bad := rows[~np.isfinite(numbers)]):
        raise DataError(f"The {column} of {_pair(bad)} is {str(bad[column].iloc[0])!r}, which is no number.")
    return numbers


def _positions(rows: pd.DataFrame, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    if (blank := rows[["user", "item"]].isna().any(axis=1)).any():
        raise DataError(f"{blank.sum():,} of its rows lack a user or an item.")
    users, items = data.users.positions(rows.user), data.items.positions(rows.item)
    for side, found in {"user": users, "item": items}.items():
        if len(unknown := rows[side][found == UNSEEN].unique()):
            raise DataError(
                f"{len(unknown):,} of its {side}s are not in this dataset, such as {str(unknown[0])!r}. "
                "Use the dataset's own ids, not a library's internal numbers."
            )
    if len(twice := rows[pd.DataFrame({"user": users, "item": items}).duplicated()]):
        raise DataError(f"{len(twice):,} of its pairs come twice, such as {_pair(twice)}.")
    return users, items


def _mismatch(faults: list[str]) -> DataError:
    return DataError(f"It does not match the split: {'; '.join(faults)}. {_USE_THE_SPLIT}")


def _predictions(rows: pd.DataFrame, parts: Split) -> csr_array:
    (users, items), held, scores = _positions(rows, parts.train), parts.held, _numbers(rows, "score")
    cells, faults = from_entries(users, items, scores, held.shape), []
    if len(absent := parts.train.table(held)[~contains(cells, entry_rows(held), held.indices)]):
        faults.append(f"it lacks {len(absent):,} of the {held.nnz:,} test pairs, such as {_pair(absent)}")
    trained = contains(parts.train.matrix, users, items)
    strays = {"in the training part": trained, "in neither part": ~trained & ~contains(held, users, items)}
    for where, mask in strays.items():
        if mask.any():
            faults.append(f"{mask.sum():,} of its pairs are {where}, such as {_pair(rows[mask])}")
    if (
        not faults
        and "value" in rows
        and len(other := rows[~np.isclose(_numbers(rows, "value"), held[users, items])])
    ):
        faults.append(
            f"{len(other):,} of its true ratings differ from the test part's, as for {_pair(other)}"
        )
    if faults:
        raise _mismatch(faults)
    if np.array_equal(cells.data, held.data):
        raise DataError("It holds the test ratings themselves. Put the predictions in a column prediction.")
    return cells


def _ranks(rows: pd.DataFrame, users: np.ndarray) -> np.ndarray:
    """Each row's place in its user's list, from 1: by rank, else by score, else as the rows stand."""
    if "rank" in rows:
        key = _numbers(rows, "rank")
        if len(tied := rows[pd.DataFrame({"user": users, "rank": key}).duplicated()]):
            raise DataError(f"User {tied.user.iloc[0]} has two items at rank {tied['rank'].iloc[0]}.")
    else:
        key = -_numbers(rows, "score") if "score" in rows else np.arange(len(rows))
    return pd.Series(key).groupby(users).rank(method="first").to_numpy()


def _lists(rows: pd.DataFrame, parts: Split, length: int) -> csr_array:
    train, faults = parts.train, []
    users, items = _positions(rows, train)
    cells = from_entries(users, items, _ranks(rows, users), parts.held.shape)
    tested, sizes = contains(parts.held, users, items), row_sizes(cells)
    if tested.all():
        raise DataError(
            "It holds only test pairs, so it is a file of predictions, which the goal “ratings” scores. "
            "A list is chosen from the whole catalogue."
        )
    if len(seen := rows[contains(train.matrix, users, items)]):
        faults.append(f"{len(seen):,} listed items are in their user's training part, such as {_pair(seen)}")
    scored = row_sizes(train.only_liked(parts.held)) > 0
    if len(absent := train.users.labels[scored & (sizes == 0)]):
        faults.append(f"{len(absent):,} of the {scored.sum():,} test users have no list, such as {absent[0]}")
    if not tested.any() and sizes @ row_sizes(parts.held) / len(train.items) > _SURE_TO_MEET:
        faults.append("no list holds a single test item, as happens when a model has trained on them")
    if faults:
        raise _mismatch(faults)
    if (longest := sizes.max()) < min(
        length, len(train.items) - row_sizes(train.matrix)[scored].min(initial=len(train.items))
    ):
        raise DataError(
            f"Its longest list has {longest} items, too few to score at k = {length}. "
            f"Write longer lists, or choose k = {longest}."
        )
    return cells


def measure_table(
    name: str,
    table: pd.DataFrame,
    parts: Split,
    protocol: str,
    ks: Sequence[int] | None = None,
    cold: int | None = None,
) -> Measured:
    """Score a table of predictions or of ranked lists exactly as a model is scored on `parts`.

    Predictions have a row for each test pair: user, item, prediction. Lists have a row for each listed
    item: user, item, and rank or score. A table that cannot have come from this split raises a
    `DataError` that starts with `name` and says how the two differ.
    """
    try:
        if protocol not in ("error", "order", "top-n"):
            raise DataError("Only predictions of ratings and lists of items can be brought in.")
        if table.empty:
            raise DataError("It has no rows.")
        rows = _named(table, lists := protocol == "top-n")
        cells = _lists(rows, parts, max(ks or PROTOCOLS[protocol].ks)) if lists else _predictions(rows, parts)
    except DataError as error:
        raise DataError(f"{name} was refused. {error}") from None
    return measure(_Answers(parts.train, cells, protocol == "error"), parts, [protocol], ks, cold)
