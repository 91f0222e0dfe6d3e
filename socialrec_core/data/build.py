"""From tidy tables to a `Dataset`: ids become positions, duplicates are resolved, and each step is noted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.about_items import coordinates_of, named, tags_of
from socialrec_core.data.checks import (
    checked,
    counted,
    folded,
    numbers_in,
    positions_of,
    refuse_rows,
    require_match,
)
from socialrec_core.data.dataset import Dataset, HeldPart, Kind
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import (
    contains,
    entry_rows,
    from_entries,
    row_sizes,
    select_entries,
    transpose,
    with_values,
)
from socialrec_core.errors import DataError

type Frames = pd.DataFrame | Sequence[pd.DataFrame] | None


def from_frames(
    interactions: pd.DataFrame,
    *,
    kind: Kind,
    links: pd.DataFrame | None = None,
    directed: bool | None = True,
    tags: Frames = None,
    places: Frames = None,
    items: Frames = None,
    given: Mapping[HeldPart, pd.DataFrame] | None = None,
    name: str = "data",
    synthetic: bool = False,
) -> Dataset:
    """Build a dataset from DataFrames. Ids of any type are taken as text.

    ==============  ============================================================
    interactions    user, item (or place), value (or rating; or visits, optional),
                    optionally time, in seconds since 1970
    given           a validation and a test part, each like the interactions
    links           a user, the user they trust, optionally a weight: by position
                    optionally a column time
    tags            item, tag, optionally the user who gave it and the time
    places          place (or item), latitude, longitude, optionally category
    items           item, name
    ==============  ============================================================

    With ``directed=None``, links are mutual if every one is listed both ways.
    A bad row is named by its index, and by ``frame.attrs["file"]`` where that is set.
    """
    notes: list[str] = []
    interactions = _usable_interactions(interactions, kind, notes)
    held = {part: _usable_interactions(frame, kind, notes) for part, frame in (given or {}).items()}
    frames = [interactions, *held.values()]
    item_ids = Ids(_in_order(*(frame["item"] for frame in frames)))
    user_ids = raters = Ids(_in_order(*(frame["user"] for frame in frames)))
    for frame in held.values():
        _require_same_ids(frame, interactions)
    if links is not None and len(links):
        plain = links.drop(columns="time", errors="ignore").iloc[:, :3]
        plain = plain.set_axis(["user", "friend", "weight"][: plain.shape[1]], axis=1)
        links = plain.assign(time=links["time"].to_numpy()) if "time" in links else plain
        links = checked(links, "links", "user", "friend")
        require_match(links, ["user", "friend"], raters, "user")
        _refuse_decimal_ids(links, ["user", "friend"], raters)
        user_ids = Ids(_in_order(*(frame["user"] for frame in frames), links["user"], links["friend"]))
    matrix, times, revisits = _matrix(interactions, kind, user_ids, item_ids, notes)
    if silent := len(user_ids) - len(raters):
        notes.append(f"{counted(silent, 'user')} known only from the links: kept.")
    notes += _lookalikes(user_ids, "user") + _lookalikes(item_ids, "item")
    link_matrix, directed = _links(links, directed, user_ids, notes)
    categories = [
        checked(frame, "places", "item")[["item", "category"]]
        .drop_duplicates()
        .rename(columns={"category": "tag"})
        for frame in _several(places)
        if "category" in frame
    ]
    tag_matrix, tag_names, taggings, tagging_times = tags_of(
        [*_several(tags), *categories], user_ids, item_ids, notes
    )
    data = Dataset(
        name=name,
        kind=kind,
        users=user_ids,
        matrix=matrix,
        links=link_matrix,
        directed=directed,
        tags=tag_matrix,
        tag_names=tag_names,
        coordinates=coordinates_of(_several(places), item_ids, notes),
        items=named(_several(items), item_ids, notes),
        times=times,
        revisits=revisits,
        taggings=taggings,
        tagging_times=tagging_times,
        link_times=_link_times(links, directed, user_ids),
        synthetic=synthetic,
    )
    if held:
        parts = {part: _matrix(frame, kind, user_ids, item_ids, notes)[0] for part, frame in held.items()}
        data = _with_given(data, parts, notes)
    return replace(data, notes=tuple(dict.fromkeys(notes)))


def _several(frames: Frames) -> Sequence[pd.DataFrame]:
    return [] if frames is None else [frames] if isinstance(frames, pd.DataFrame) else frames


def _in_order(*columns: pd.Series) -> pd.Index:
    """The distinct ids, whole numbers first and by size, so that the order of rows does not matter."""
    used = [column.cat.categories[pd.unique(column.cat.codes)] for column in columns]
    labels = used[0].append(used[1:]).unique().sort_values()
    digits = np.where(labels.str.fullmatch("[0-9]+"), labels.str.len(), np.inf)
    return labels[np.argsort(digits, kind="stable")]


def _refuse_decimal_ids(frame: pd.DataFrame, columns: list[str], known: Ids) -> None:
    """An export that turns one column's 7 into 7.0 would make a new user of everybody in it."""
    for column in columns:
        labels = frame[column].cat.categories
        mangled = (known.positions(labels) == UNSEEN) & (
            known.positions(labels.str.removesuffix(".0")) != UNSEEN
        )
        problem = 'the id {} is a known one with ".0" added. Ids are text: save them as whole numbers.'
        refuse_rows(frame, mangled[frame[column].cat.codes], column, problem)


def _require_same_ids(held: pd.DataFrame, training: pd.DataFrame) -> None:
    """A test part may hold only new users or only new items, but not both."""
    known = {column: Ids(training[column].cat.categories) for column in ("user", "item")}
    for column, ids in known.items():
        _refuse_decimal_ids(held, [column], ids)
    if (positions_of(held["item"], known["item"]) == UNSEEN).all():
        require_match(held, ["user"], known["user"], "user or item")


def _usable_interactions(frame: pd.DataFrame, kind: Kind, notes: list[str]) -> pd.DataFrame:
    frame = checked(frame, "interactions", "user", "item", *["value"] * (kind == "ratings"))
    values = numbers_in(frame, "value", "rating" if kind == "ratings" else "count")
    frame = frame.assign(value=values + 0.0)  # Adding zero turns −0 into 0.
    if kind == "counts":
        refuse_rows(frame, values < 0, "value", "the count {} is negative. Only ratings may be.")
        if zeros := int((values == 0).sum()):
            notes.append(f"{counted(zeros, 'row')} with a count of zero: dropped.")
            frame = frame[values > 0]
    if frame.empty:
        raise DataError(f"{frame.attrs['file']} holds no ratings or visits.")
    return frame


def _winning_rows(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], rank: np.ndarray | None = None
) -> csr_array:
    """A matrix that holds for each cell the number of the entry of highest `rank`, or else of the last."""
    cells = csr_array((np.arange(len(rows), dtype=np.int32), (rows, columns)), shape=shape)
    if cells.nnz == len(rows):
        return cells
    # Only the rows of the matrix that lost an entry are searched, which spares a hash table of every cell.
    wins = (np.bincount(rows, minlength=shape[0]) == row_sizes(cells))[rows]
    del cells
    rivals = np.flatnonzero(~wins)
    if rank is not None:
        rivals = rivals[np.argsort(np.nan_to_num(rank[rivals], nan=-np.inf), kind="stable")]
    wins[rivals] = ~pd.Index(rows[rivals].astype(np.int64) * shape[1] + columns[rivals]).duplicated("last")
    return csr_array((np.flatnonzero(wins).astype(np.int32), (rows[wins], columns[wins])), shape=shape)


def _matrix(
    frame: pd.DataFrame, kind: Kind, users: Ids, items: Ids, notes: list[str]
) -> tuple[csr_array, np.ndarray | None, np.ndarray]:
    """A `Dataset`'s matrix, times and revisits. A cell has the time of its newest rating or first visit."""
    rows, columns = positions_of(frame["user"], users), positions_of(frame["item"], items)
    values, shape = frame["value"].to_numpy(), (len(users), len(items))
    times = frame["time"].to_numpy(np.float64) if "time" in frame and frame["time"].notna().any() else None
    revisits = np.empty((0, 3))
    if kind == "ratings":
        winners = _winning_rows(rows, columns, shape, times)
        matrix = with_values(winners, values[winners.data])
        outcome = f"the {'last' if times is None else 'newest'} rating wins"
    else:
        matrix, outcome = from_entries(rows, columns, values, shape), "visits add up"
        if times is not None:
            winners = _winning_rows(rows, columns, shape, -times)
            cells = with_values(matrix, np.arange(matrix.nnz))[rows, columns]
            later = times > times[winners.data][cells]
            revisits = np.column_stack([cells[later], times[later], values[later]])
    if repeats := len(frame) - matrix.nnz:
        notes.append(f"{counted(repeats, 'duplicate row')} for the same user and item: {outcome}.")
    return matrix, None if times is None else times[winners.data], revisits


def _with_given(data: Dataset, parts: dict[HeldPart, csr_array], notes: list[str]) -> Dataset:
    """No pair is in two parts, and no tag on a held-out pair stays. The test part is kept as it was given."""

    def outside(cells: csr_array, name: str, part: HeldPart) -> np.ndarray:
        keep = ~contains(parts[part], entry_rows(cells), cells.indices)
        if not keep.any():
            raise DataError(
                f"Every pair of the {name} part is in the {part} part too. Load parts that differ."
            )
        if shared := int((~keep).sum()):
            notes.append(
                f"{counted(shared, 'pair')} in both the {name} and the {part} part: kept only for {part}."
            )
        return keep

    if len(parts) == 2:
        parts["validation"] = select_entries(
            parts["validation"], outside(parts["validation"], "validation", "test")
        )
    for part in parts:
        data = replace(data, given={part: parts[part]}).keeping(outside(data.matrix, "training", part))
    return replace(data, given=parts, lowest_liked=None)


def _links(
    frame: pd.DataFrame | None, directed: bool | None, users: Ids, notes: list[str]
) -> tuple[csr_array, bool]:
    shape = (len(users), len(users))
    if frame is None or frame.empty:
        return csr_array(shape), True
    rows, columns = positions_of(frame["user"], users), positions_of(frame["friend"], users)
    weights, other = numbers_in(frame, "weight", "trust value"), rows != columns
    last = _winning_rows(rows[other], columns[other], shape)
    links = with_values(last, weights[other][last.data])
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


def _link_times(frame: pd.DataFrame | None, directed: bool, users: Ids) -> np.ndarray:
    if frame is None or frame.empty or "time" not in frame:
        return np.empty((0, 3))
    ends = {end: positions_of(frame[end], users) for end in ("user", "friend")}
    rows = pd.DataFrame(ends | {"time": frame["time"].to_numpy(np.float64)}).dropna()
    if not directed:
        rows = pd.concat([rows, rows.rename(columns={"user": "friend", "friend": "user"})])
    return rows.groupby(["user", "friend"], as_index=False).min().to_numpy(np.float64)


def _lookalikes(ids: Ids, noun: str) -> list[str]:
    plain = folded(ids.labels)
    repeated = plain[plain.duplicated()]
    if repeated.empty:
        return []
    first, second = ids.labels[plain == repeated[0]][:2]
    alike = f"{counted(len(repeated), f'{noun} id')} spelled almost like another"
    return [f"{alike}, as {first!r} and {second!r} are: kept apart, because ids are exact text."]
