"""From tidy tables to a `Dataset`: ids become positions, duplicates are resolved, and each step is noted."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset, Kind
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import from_entries, row_sizes, select_entries, transpose
from socialrec_core.errors import DataError

LARGEST_VALUE = 1e15
_ALIASES = {"place": "item", "rating": "value", "visits": "value"}


Frames: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame] | None


def from_frames(
    interactions: pd.DataFrame,
    *,
    kind: Kind,
    links: pd.DataFrame | None = None,
    directed: bool | None = True,
    tags: Frames = None,
    places: Frames = None,
    items: Frames = None,
    name: str = "data",
    synthetic: bool = False,
) -> Dataset:
    """Build a dataset from DataFrames. Ids of any type are taken as text.

    ==============  ============================================================
    interactions    user, item (or place), value (or rating; or visits, optional)
    links           a user, the user they trust, optionally a weight: by position
    tags            item, tag
    places          place (or item), latitude, longitude, optionally category
    items           item, name
    ==============  ============================================================

    With ``directed=None``, links are mutual if every one is listed both ways.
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
        _refuse_decimal_ids(links, user_ids)
        user_ids = Ids(_in_order(interactions["user"], links["user"], links["friend"]))
    matrix = _matrix(interactions, kind, user_ids, item_ids, notes)
    if silent := int((row_sizes(matrix) == 0).sum()):
        notes.append(f"{counted(silent, 'user')} known only from the links: kept.")
    notes += _lookalikes(user_ids, "user") + _lookalikes(item_ids, "item")
    link_matrix, directed = _links(links, directed, user_ids, notes)
    tagged = [_about_items(frame, "tags", item_ids, notes, "tag") for frame in _several(tags)]
    for frame in _several(places):
        if "category" in frame:
            categories = frame.rename(columns={"category": "tag"})
            tagged.append(_about_items(categories, "places", item_ids, notes, "tag").drop_duplicates())
    tag_matrix, tag_names = _tags(tagged, len(item_ids), notes)
    coordinates = _coordinates(_several(places), item_ids, notes)
    item_ids = _named(_several(items), item_ids, notes)
    return Dataset(
        name=name,
        kind=kind,
        users=user_ids,
        items=item_ids,
        matrix=matrix,
        links=link_matrix,
        directed=directed,
        tags=tag_matrix,
        tag_names=tag_names,
        coordinates=coordinates,
        notes=tuple(dict.fromkeys(notes)),
        synthetic=synthetic,
    )


def _several(frames: Frames) -> Sequence[pd.DataFrame]:
    return [] if frames is None else [frames] if isinstance(frames, pd.DataFrame) else frames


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
        raise DataError(f"{frame.attrs['file']}, {row}: {problem.replace('{}', shown, 1)}{more}")


def _checked(frame: pd.DataFrame, role: str, *needed: str) -> pd.DataFrame:
    """The frame under the standard column names, with its ids as categories of text."""
    frame = frame.rename(columns=_ALIASES)
    frame.attrs.setdefault("file", f"The {role} table")
    for column in needed:
        if column not in frame:
            raise DataError(f"{frame.attrs['file']} has no {column} column.")
        if column in ("user", "item", "friend"):
            _require_ids(frame, column)
            ids = frame[column].astype("category")
            frame[column] = ids.cat.rename_categories(ids.cat.categories.astype("str"))
    return frame


def _require_ids(frame: pd.DataFrame, column: str) -> None:
    if (empty := frame[column].isna()).any():
        rest = ", ".join(map(str, frame[empty].iloc[0].dropna()))[:60]
        beside = f" beside {rest!r}" if rest else ""
        refuse_rows(frame, empty, column, f"the {column} id is empty{beside}. Fill it in or delete the row.")


def _in_order(*columns: pd.Series) -> pd.Index:
    """The distinct ids, whole numbers first and by size, so that the order of rows does not matter."""
    used = [column.cat.categories[pd.unique(column.cat.codes)] for column in columns]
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


def _refuse_decimal_ids(links: pd.DataFrame, users: Ids) -> None:
    """An export that turns one column's 7 into 7.0 would make a new user of everybody in it."""
    for column in ("user", "friend"):
        labels = links[column].cat.categories
        mangled = (users.positions(labels) == UNSEEN) & (
            users.positions(labels.str.removesuffix(".0")) != UNSEEN
        )
        problem = 'the id {} is a known user\'s with ".0" added. Ids are text: save them as whole numbers.'
        refuse_rows(links, mangled[links[column].cat.codes], column, problem)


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
    # Only rows that lost an entry are searched, which spares a hash table of every cell.
    suspect = (np.bincount(rows, minlength=shape[0]) > row_sizes(matrix))[rows]
    del matrix
    last = ~suspect
    last[suspect] = ~pd.Index(rows[suspect].astype(np.int64) * shape[1] + columns[suspect]).duplicated("last")
    return from_entries(rows[last], columns[last], values[last], shape)


def _matrix(frame: pd.DataFrame, kind: Kind, users: Ids, items: Ids, notes: list[str]) -> csr_array:
    resolve = _last_of_each if kind == "ratings" else from_entries
    rows, columns = _positions(frame["user"], users), _positions(frame["item"], items)
    matrix = resolve(rows, columns, frame["value"].to_numpy(), (len(users), len(items)))
    if repeats := len(frame) - matrix.nnz:
        outcome = "the last rating wins" if kind == "ratings" else "visits add up"
        notes.append(f"{counted(repeats, 'duplicate row')} for the same user and item: {outcome}.")
    return matrix


def _links(
    frame: pd.DataFrame | None, directed: bool | None, users: Ids, notes: list[str]
) -> tuple[csr_array, bool]:
    shape = (len(users), len(users))
    if frame is None or frame.empty:
        return csr_array(shape), True
    rows, columns = _positions(frame["user"], users), _positions(frame["friend"], users)
    weights, other = _numbers(frame, "weight", "trust value"), rows != columns
    links = _last_of_each(rows[other], columns[other], weights[other], shape)
    if own := int((~other).sum()):
        notes.append(f"{counted(own, 'self-link')}: dropped.")
    if repeats := int(other.sum()) - links.nnz:
        notes.append(f"{counted(repeats, 'duplicate link')}: the last wins.")
    if distrust := int((links.data <= 0).sum()):
        notes.append(f"{counted(distrust, 'link')} of zero or negative weight (distrust): dropped.")
        links = select_entries(links, links.data > 0)
    if directed or (directed is None and (links != links.T).nnz):
        return links, True
    links = links.maximum(transpose(links))
    notes.append(f"{counted(len(frame), 'link row')} read as {counted(links.nnz // 2, 'mutual friendship')}.")
    return links, False


def _about_items(frame: pd.DataFrame, role: str, items: Ids, notes: list[str], *columns: str) -> pd.DataFrame:
    """The position and `columns` of each row that describes a known item and has no empty cell."""
    frame = _checked(frame, role, "item", *columns)
    _require_match(frame, ["item"], items, "item")
    rows = frame[list(columns)].assign(position=_positions(frame["item"], items))
    known = rows["position"] != UNSEEN
    if unknown := frame["item"][~known].nunique():
        notes.append(
            f"{frame.attrs['file']}: {counted(unknown, 'item')} that nobody rated or visited: left out."
        )
    return rows[known].dropna()


def _coordinates(frames: Sequence[pd.DataFrame], items: Ids, notes: list[str]) -> np.ndarray:
    coordinates = np.full((len(items), 2), np.nan)
    for places in frames:
        places = _checked(places, "places", "item", "latitude", "longitude")
        for column, limit in (("latitude", 90), ("longitude", 180)):
            problem = f"the {column} {{}} is out of range: it must lie between −{limit} and {limit} degrees."
            refuse_rows(places, places[column].abs() > limit, column, problem)
        rows = _about_items(places, "places", items, notes, "latitude", "longitude")
        rows = rows.drop_duplicates("position", keep="last")
        coordinates[rows["position"]] = rows[["latitude", "longitude"]].to_numpy(np.float64) + 0.0
    if frames and (missing := int(np.isnan(coordinates[:, 0]).sum())):
        notes.append(f"{counted(missing, 'place')} without coordinates: kept, but not on the map.")
    return coordinates


def _named(frames: Sequence[pd.DataFrame], items: Ids, notes: list[str]) -> Ids:
    if not frames:
        return items
    names = items.labels.to_numpy(object, copy=True)
    for frame in frames:
        rows = _about_items(frame, "items", items, notes, "name").drop_duplicates("position", keep="last")
        names[rows["position"]] = rows["name"].astype("str")
    return Ids(items.labels, names)


def _folded(texts: pd.Index) -> pd.Index:
    """Without what typing changes by accident: letter case, full-width letters, a closing full stop."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC")
    return texts.str.lower().str.replace(r"(\w)\.$", r"\1", regex=True)


def _lookalikes(ids: Ids, noun: str) -> list[str]:
    folded = _folded(ids.labels)
    repeated = folded[folded.duplicated()]
    if repeated.empty:
        return []
    first, second = ids.labels[folded == repeated[0]][:2]
    alike = f"{counted(len(repeated), f'{noun} id')} spelled almost like another"
    return [f"{alike}, as {first!r} and {second!r} are: kept apart, because ids are exact text."]


def _tags(tagged: list[pd.DataFrame], item_count: int, notes: list[str]) -> tuple[csr_array, tuple[str, ...]]:
    if not sum(map(len, tagged)):
        return csr_array((item_count, 0)), ()
    rows = pd.concat(tagged)
    codes, spellings = pd.factorize(rows["tag"].astype("str"), sort=True)
    by_use = spellings[np.argsort(-np.bincount(codes), kind="stable")]
    commonest = pd.Series(by_use, by_use).groupby(_folded(by_use)).transform("first")
    merged, names = pd.factorize(commonest[spellings], sort=True)
    if variants := len(spellings) - len(names):
        notes.append(
            f"{counted(variants, 'tag')} spelled like a commoner one but for case or a full stop: merged."
        )
    shape = (item_count, len(names))
    return from_entries(rows["position"].to_numpy(), merged[codes], np.ones(len(rows)), shape), tuple(names)
