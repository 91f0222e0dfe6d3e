"""From tidy tables to a `Dataset`: ids become positions, duplicates are resolved, and each step is noted."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset, Kind
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import from_entries, row_sizes
from socialrec_core.errors import DataError

LARGEST_VALUE = 1e15
_ALIASES = {"place": "item", "rating": "value", "visits": "value"}


def from_frames(
    interactions: pd.DataFrame,
    *,
    kind: Kind,
    links: pd.DataFrame | None = None,
    directed: bool = True,
    tags: pd.DataFrame | None = None,
    places: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    name: str = "data",
    synthetic: bool = False,
) -> Dataset:
    """Build a dataset from DataFrames. Ids of any type are taken as text.

    ==============  ==========================================================
    interactions    user, item (or place), value (or rating; or visits, optional)
    links           a user, the user they trust, optionally a weight: by position
    tags            item, tag
    places          place (or item), latitude, longitude, optionally category
    items           item, name
    ==============  ==========================================================

    A bad row is named by its index, and by ``frame.attrs["file"]`` where that is set.
    """
    notes: list[str] = []
    interactions = _checked(interactions, "interactions", "user", "item", *["value"] * (kind == "ratings"))
    interactions = _usable_interactions(interactions, kind, notes)
    item_ids = Ids(_in_order(interactions["item"]))
    user_ids = Ids(_in_order(interactions["user"]))
    if links is not None and len(links):
        links = links.iloc[:, :3].set_axis(["user", "friend", "weight"][: links.shape[1]], axis=1)
        links = _checked(links, "links", "user", "friend")
        _require_match(links, ["user", "friend"], user_ids, "user")
        user_ids = Ids(_in_order(interactions["user"], links["user"], links["friend"]))
    matrix = _matrix(interactions, kind, user_ids, item_ids, notes)
    if silent := int((row_sizes(matrix) == 0).sum()):
        notes.append(f"{counted(silent, 'user')} known only from the links: kept.")
    tagged = [] if tags is None else [_about_items(tags, "tags", item_ids, notes, "tag")]
    coordinates = np.full((len(item_ids), 2), np.nan)
    if places is not None:
        coordinates = _coordinates(places, item_ids, notes)
        if "category" in places:
            categories = places.rename(columns={"category": "tag"})
            tagged.append(_about_items(categories, "places", item_ids, [], "tag").drop_duplicates())
    if items is not None:
        item_ids = _named(item_ids, _about_items(items, "items", item_ids, notes, "name"))
    tag_matrix, tag_names = _tags(tagged, len(item_ids))
    link_matrix = _links(links, directed, user_ids, notes)
    return Dataset(
        name, kind, user_ids, item_ids, matrix, link_matrix, directed, tag_matrix, tag_names, coordinates,
        notes=tuple(notes), synthetic=synthetic,
    )  # fmt: skip


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def refuse_rows(frame: pd.DataFrame, bad: np.ndarray | pd.Series, column: str, problem: str) -> None:
    """Name the first row where `bad` holds. `problem` may quote the cell as ``{}``."""
    positions = np.flatnonzero(bad)
    if len(positions):
        cell = frame[column].iloc[positions[0]]
        shown = f"{cell:.15g}" if isinstance(cell, float) else repr(str(cell)[:60])
        more = f" {counted(len(positions) - 1, 'more row')} like it." if len(positions) > 1 else ""
        row = f"{frame.attrs.get('unit', 'row')} {frame.index[positions[0]]}"
        raise DataError(f"{frame.attrs['file']}, {row}: {problem.format(shown)}{more}")


def _checked(frame: pd.DataFrame, role: str, *needed: str) -> pd.DataFrame:
    """The frame under the standard column names, with its ids as categories of text."""
    frame = frame.rename(columns=_ALIASES)
    frame.attrs.setdefault("file", f"The {role} table")
    for column in needed:
        if column not in frame:
            raise DataError(f"{frame.attrs['file']} has no {column} column.")
        if column in ("user", "item", "friend"):
            refuse_rows(frame, frame[column].isna(), column, f"the {column} id is empty.")
            ids = frame[column].astype("category")
            frame[column] = ids.cat.rename_categories(ids.cat.categories.astype("str"))
    return frame


def _in_order(*columns: pd.Series) -> pd.Index:
    """The distinct ids, whole numbers first and by size, so that the order of rows does not matter."""
    used = [column.cat.categories[np.bincount(column.cat.codes, minlength=len(column.cat.categories)) > 0]
            for column in columns]  # fmt: skip
    labels = used[0].append(used[1:]).unique().sort_values()
    digits = np.where(labels.str.fullmatch("[0-9]+"), labels.str.len(), np.inf)
    return labels[np.argsort(digits, kind="stable")]


def _positions(column: pd.Series, ids: Ids) -> np.ndarray:
    return ids.positions(column.cat.categories)[column.cat.codes]


def _require_match(frame: pd.DataFrame, columns: Iterable[str], ids: Ids, noun: str) -> None:
    if len(frame) and all((_positions(frame[column], ids) == UNSEEN).all() for column in columns):
        example = frame[next(iter(columns))].iloc[0]
        raise DataError(
            f"{frame.attrs['file']}: none of its {noun} ids match the ratings or visits. It has ids such as "
            f"{example!r}, and they have {ids.labels[0]!r}. Ids are compared as text: check the columns."
        )


def _numbers(frame: pd.DataFrame, column: str, noun: str) -> np.ndarray:
    """The column's values, or ones where there is no such column."""
    if column not in frame:
        return np.ones(len(frame))
    values = frame[column].to_numpy(np.float64)
    refuse_rows(frame, np.isnan(values), column, f"the {noun} is missing. Fill it in or delete the row.")
    refuse_rows(frame, np.abs(values) > LARGEST_VALUE, column, f"the {noun} {{}} is too large.")
    return values


def _usable_interactions(frame: pd.DataFrame, kind: Kind, notes: list[str]) -> pd.DataFrame:
    values = _numbers(frame, "value", "rating" if kind == "ratings" else "count")
    frame = frame.assign(value=values + 0.0)  # Adding zero turns −0 into 0.
    if kind == "counts":
        refuse_rows(frame, values < 0, "value", "the count {} is negative. Only ratings may be.")
        if zeros := int((values == 0).sum()):
            notes.append(f"{counted(zeros, 'row')} with a count of zero: dropped.")
            frame = frame[values > 0]
    if frame.empty:
        raise DataError(f"{frame.attrs['file']} holds no ratings or visits.")
    return frame


def _last_of_each(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    """A matrix in which the last entry of a repeated cell wins."""
    matrix = from_entries(rows, columns, values, shape)
    if matrix.nnz == len(values):
        return matrix
    last = ~pd.Index(rows.astype(np.int64) * shape[1] + columns).duplicated(keep="last")
    return from_entries(rows[last], columns[last], values[last], shape)


def _matrix(frame: pd.DataFrame, kind: Kind, users: Ids, items: Ids, notes: list[str]) -> csr_array:
    resolve = _last_of_each if kind == "ratings" else from_entries
    rows, columns = _positions(frame["user"], users), _positions(frame["item"], items)
    matrix = resolve(rows, columns, frame["value"].to_numpy(), (len(users), len(items)))
    if repeats := len(frame) - matrix.nnz:
        outcome = "the last rating wins" if kind == "ratings" else "visits add up"
        notes.append(f"{counted(repeats, 'duplicate row')} for the same user and item: {outcome}.")
    return matrix


def _links(frame: pd.DataFrame | None, directed: bool, users: Ids, notes: list[str]) -> csr_array:
    shape = (len(users), len(users))
    if frame is None or frame.empty:
        return csr_array(shape)
    rows, columns = _positions(frame["user"], users), _positions(frame["friend"], users)
    weights, other = _numbers(frame, "weight", "trust value"), rows != columns
    links = _last_of_each(rows[other], columns[other], weights[other], shape)
    if own := int((~other).sum()):
        notes.append(f"{counted(own, 'self-link')}: dropped.")
    if repeats := int(other.sum()) - links.nnz:
        notes.append(f"{counted(repeats, 'duplicate link')}: the last wins.")
    if distrust := int((links.data <= 0).sum()):
        notes.append(f"{counted(distrust, 'link')} of zero or negative weight (distrust): dropped.")
        links.data[links.data < 0] = 0
        links.eliminate_zeros()
    if directed:
        return links
    links = links.maximum(links.T.tocsr())
    notes.append(f"{counted(len(frame), 'link row')} read as {counted(links.nnz // 2, 'mutual friendship')}.")
    return links


def _about_items(frame: pd.DataFrame, role: str, items: Ids, notes: list[str], *columns: str) -> pd.DataFrame:
    """The position and `columns` of each row that describes a known item and has no empty cell."""
    frame = _checked(frame, role, "item", *columns)
    _require_match(frame, ["item"], items, "item")
    frame = frame[list(columns)].assign(position=_positions(frame["item"], items))
    known = frame["position"] != UNSEEN
    if unknown := int((~known).sum()):
        notes.append(f"{counted(unknown, 'row')} of {role} for items that nobody rated or visited: left out.")
    return frame[known].dropna()


def _coordinates(places: pd.DataFrame, items: Ids, notes: list[str]) -> np.ndarray:
    places = _checked(places, "places", "item", "latitude", "longitude")
    for column, limit in (("latitude", 90), ("longitude", 180)):
        problem = f"the {column} {{}} is outside −{limit} to {limit}. Coordinates are in degrees."
        refuse_rows(places, places[column].abs() > limit, column, problem)
    rows = _about_items(places, "places", items, notes, "latitude", "longitude")
    rows = rows.drop_duplicates("position", keep="last")
    coordinates = np.full((len(items), 2), np.nan)
    coordinates[rows["position"]] = rows[["latitude", "longitude"]].to_numpy(np.float64) + 0.0
    if missing := len(items) - len(rows):
        notes.append(f"{counted(missing, 'place')} without coordinates: kept, but not on the map.")
    return coordinates


def _named(items: Ids, rows: pd.DataFrame) -> Ids:
    rows = rows.drop_duplicates("position", keep="last")
    names = items.labels.to_numpy(object, copy=True)
    names[rows["position"]] = rows["name"].astype("str")
    return Ids(items.labels, names)


def _tags(tagged: list[pd.DataFrame], item_count: int) -> tuple[csr_array, tuple[str, ...]]:
    if not tagged:
        return csr_array((item_count, 0)), ()
    rows = pd.concat(tagged)
    codes, names = pd.factorize(rows["tag"].astype("str"), sort=True)
    shape = (item_count, len(names))
    return from_entries(rows["position"].to_numpy(), codes, np.ones(len(rows)), shape), tuple(names)
