"""What tables say about items: their tags and who gave them, their coordinates and their names."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.checks import checked, counted, folded, positions_of, refuse_rows, require_match
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import from_entries


def _about_items(frame: pd.DataFrame, role: str, items: Ids, notes: list[str], *columns: str) -> pd.DataFrame:
    """The position and `columns` of each row that describes a known item and has no empty cell."""
    frame = checked(frame, role, "item", *columns)
    require_match(frame, ["item"], items, "item")
    rows = frame[list(columns)].assign(position=positions_of(frame["item"], items))
    known = rows["position"] != UNSEEN
    if unknown := frame["item"][~known].nunique():
        notes.append(
            f"{frame.attrs['file']}: {counted(unknown, 'item')} that nobody rated or visited: left out."
        )
    return rows[known].dropna()


def coordinates_of(frames: Sequence[pd.DataFrame], items: Ids, notes: list[str]) -> np.ndarray:
    coordinates = np.full((len(items), 2), np.nan)
    for places in frames:
        places = checked(places, "places", "item", "latitude", "longitude")
        for column, limit in (("latitude", 90), ("longitude", 180)):
            problem = f"the {column} {{}} is out of range: it must lie between −{limit} and {limit} degrees."
            refuse_rows(places, places[column].abs() > limit, column, problem)
        rows = _about_items(places, "places", items, notes, "latitude", "longitude")
        rows = rows.drop_duplicates("position", keep="last")
        coordinates[rows["position"]] = rows[["latitude", "longitude"]].to_numpy(np.float64) + 0.0
    if frames and (missing := int(np.isnan(coordinates[:, 0]).sum())):
        notes.append(f"{counted(missing, 'place')} without coordinates: kept, but not on the map.")
    return coordinates


def named(frames: Sequence[pd.DataFrame], items: Ids, notes: list[str]) -> Ids:
    if not frames:
        return items
    names = items.labels.to_numpy(object, copy=True)
    for frame in frames:
        rows = _about_items(frame, "items", items, notes, "name").drop_duplicates("position", keep="last")
        names[rows["position"]] = rows["name"].astype("str")
    return Ids(items.labels, names)


def tags_of(
    frames: Sequence[pd.DataFrame], users: Ids, items: Ids, notes: list[str]
) -> tuple[csr_array, tuple[str, ...], np.ndarray, np.ndarray | None]:
    """A dataset's `tags`, `tag_names`, `taggings` and `tagging_times`.

    A frame holds item, tag and perhaps user and time. Each row counts once, unless a column `restated` is
    true in it.
    """
    tagged = []
    for frame in frames:
        frame = frame.assign(
            giver=users.positions(frame["user"].astype("str").fillna("")) if "user" in frame else UNSEEN,
            restated=frame.get("restated", False),
            # A row with an empty cell is dropped, and a tag needs no time.
            time=frame["time"].fillna(-np.inf) if "time" in frame else -np.inf,
        )
        tagged.append(_about_items(frame, "tags", items, notes, "tag", "giver", "restated", "time"))
    if not sum(map(len, tagged)):
        return csr_array((len(items), 0)), (), np.empty((0, 3), np.int32), None
    rows = pd.concat(tagged)
    counts = ~rows["restated"].to_numpy(bool)
    codes, spellings = pd.factorize(rows["tag"].astype("str"), sort=True)
    by_use = spellings[np.argsort(-np.bincount(codes[counts], minlength=len(spellings)), kind="stable")]
    commonest = pd.Series(by_use, by_use).groupby(folded(by_use)).transform("first")
    merged, names = pd.factorize(commonest[spellings], sort=True)
    if variants := len(spellings) - len(names):
        notes.append(
            f"{counted(variants, 'tag')} spelled like a commoner one but for case or a full stop: merged."
        )
    triples = np.column_stack([rows["giver"], rows["position"], merged[codes]]).astype(np.int32)
    matrix = from_entries(
        triples[counts, 1], triples[counts, 2], np.ones(counts.sum()), (len(items), len(names))
    )
    known = triples[:, 0] != UNSEEN
    taggings, times = triples[known], rows["time"].to_numpy(np.float64)[known]
    order = np.lexsort([times, *taggings.T[::-1]])
    return matrix, tuple(names), taggings[order], times[order] if np.isfinite(times).any() else None
