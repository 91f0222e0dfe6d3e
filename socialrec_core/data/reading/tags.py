"""Tags from every table that has some, as rows of item, tag and, where known, who gave it and when."""

import numpy as np
import pandas as pd

from socialrec_core.data.checks import counted
from socialrec_core.data.reading.mapping import Mapping
from socialrec_core.data.reading.plan import Reading
from socialrec_core.data.reading.vocabulary import INTERACTIONS

_NO_TAG = ["", "(no genres listed)"]
_KEY = ["user", "item", "tag"]


def tag_tables(
    tables: list[tuple[Reading, pd.DataFrame]], mapping: Mapping, notes: list[str]
) -> list[pd.DataFrame]:
    lookups = [frame for reading, frame in tables if reading.role == "tag_names"]
    tagged = [(reading, frame) for reading, frame in tables if {"item", "tag"} <= set(frame)]
    result = []
    if on_rows := [(reading, frame) for reading, frame in tagged if reading.role in INTERACTIONS]:
        rows = _from_interactions([frame for _, frame in on_rows])
        rows = _spelled(rows, on_rows[0][0], lookups)
        if "user" in rows:
            # Such a tag counts once for its item, however many gave it.
            rows = _earliest(rows)
            rows = rows.assign(restated=rows.duplicated(["item", "tag"]))
        result.append(rows)
    # Format 1 added up the tables that it listed, even if they held the same rows.
    listed = {entry.file for entry in mapping.entries} if mapping.version == 1 else set()
    earlier: list[np.ndarray] = []
    for reading, frame in tagged:
        if reading.role == "tags":
            rows = frame.filter([*_KEY, "time"])
            if reading.entry.file not in listed and len(tagged) > 1:
                rows = _not_seen(rows, earlier, notes)
            result.append(_spelled(rows, reading, lookups))
        elif reading.role not in INTERACTIONS:
            result.append(_spelled(frame[["item", "tag"]].drop_duplicates(), reading, lookups))
    return result


def _earliest(rows: pd.DataFrame) -> pd.DataFrame:
    """Each user's tag on an item once, at the time when it was first given."""
    return (rows.sort_values("time", kind="stable") if "time" in rows else rows).drop_duplicates(_KEY)


def _from_interactions(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that is the same on all of an item's rows describes the item. Any other is the users' own."""
    distinct = pd.concat([frame[["item", "tag"]].drop_duplicates() for frame in frames]).drop_duplicates()
    rows = distinct
    # Where few items have two rows, the column has had little chance to differ.
    if distinct["item"].duplicated().any() or 4 * len(distinct) > 3 * sum(map(len, frames)):
        rows = pd.concat([_earliest(frame.filter([*_KEY, "time"]).dropna(subset=_KEY)) for frame in frames])
    rows.attrs = frames[0].attrs
    return rows


def _not_seen(rows: pd.DataFrame, earlier: list[np.ndarray], notes: list[str]) -> pd.DataFrame:
    """Without a user's tags that an earlier table has too, or without any if it is that table again."""
    keys = pd.util.hash_pandas_object(rows.filter(_KEY), index=False).to_numpy()
    again = np.zeros(len(rows), bool)
    for other in earlier:
        if "user" in rows or np.array_equal(np.sort(keys), np.sort(other)):
            again |= np.isin(keys, other)
    earlier.append(keys)
    if again.any():
        notes.append(
            f"{rows.attrs['file']}: {counted(int(again.sum()), 'tag')} that another table has too: read once."
        )
    return rows[~again]


def _spelled(rows: pd.DataFrame, reading: Reading, lookups: list[pd.DataFrame]) -> pd.DataFrame:
    """A row for each single tag, by its name."""
    assert reading.outline
    split = reading.entry.split
    if split is None:
        # RecBole parts the values of a sequence with spaces.
        split = " " if reading.outline.label(reading.columns["tag"]).endswith(":token_seq") else "|"
    tags = rows.assign(tag=rows["tag"].astype("str"))
    if split and tags["tag"].str.contains(split, regex=False).any():
        tags = tags.assign(tag=tags["tag"].str.split(split, regex=False)).explode("tag")
        tags["tag"] = tags["tag"].astype("str").str.strip()
    for lookup in lookups:
        names = lookup.dropna().astype("str").drop_duplicates("tag", keep="last").set_index("tag")["name"]
        # A table may hold tags in words beside another that holds their ids.
        if tags["tag"].isin(names.index).mean() > 0.5:
            tags["tag"] = tags["tag"].map(names).fillna(tags["tag"])
    tags["tag"] = tags["tag"].mask(tags["tag"].isin(_NO_TAG))
    tags.attrs = rows.attrs
    return tags
