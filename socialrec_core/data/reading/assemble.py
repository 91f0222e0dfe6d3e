"""Carry out a plan: read each table, and hand its parts to `from_frames`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from socialrec_core.data.build import from_frames
from socialrec_core.data.checks import counted
from socialrec_core.data.dataset import Dataset, Kind
from socialrec_core.data.reading import limits
from socialrec_core.data.reading.cells import read_frame
from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.headers import links_start_with_header, refuse_doubtful_header
from socialrec_core.data.reading.mapping import FILE_NAME, Mapping, mapping_in
from socialrec_core.data.reading.plan import Reading, check_plan, held_part, plan
from socialrec_core.data.reading.vocabulary import INTERACTIONS, LINKS, ROLES

Progress = Callable[[float, str], None]
"""Told the share that is done and what is going on. It may raise to cancel."""

_NO_TAG = ["", "(no genres listed)"]


def quiet(share: float, message: str) -> None:
    """A `Progress` that shows nothing."""


def read_files(files: list[File], name: str, progress: Progress = quiet) -> Dataset:
    """The dataset in these files, read as their names and their dataset.toml say."""
    mapping = mapping_in(files)
    return assemble(plan(files, mapping), mapping, name, progress)


def assemble(readings: list[Reading], mapping: Mapping, name: str, progress: Progress = quiet) -> Dataset:
    check_plan(readings)
    used = [reading for reading in readings if reading.role and reading.outline and reading.outline.sample]
    parts = list(zip(used, _read_all(used, progress), strict=True))
    given = {part: frame for reading, frame in parts if (part := held_part(reading))}
    parts = [(reading, frame) for reading, frame in parts if not held_part(reading)]
    progress(0.9, "Building the dataset")
    notes = [_describe(reading) for reading in readings]
    interactions = next(frame for reading, frame in parts if reading.role in INTERACTIONS)
    kind: Kind = "ratings" if "rating" in interactions else "counts"
    if kind == "ratings" and (interactions["rating"] == 1).all():
        kind = "counts"
        notes.append("Every rating is 1, so there is no scale to predict: read as counts.")
    role, links = None, None
    for reading, frame in parts:
        if reading.role in INTERACTIONS:
            refuse_doubtful_header(reading, frame)
        elif reading.role in LINKS:
            role, links = reading.role, frame[[field for field in ROLES["links"].fields if field in frame]]
            if links_start_with_header(reading, links, interactions["user"]):
                notes.append(
                    f"{reading.table.name}: its first row names no known user, so it is taken for a header. "
                    f"If it is a link, say so under Format on the Data page or header = false in {FILE_NAME}."
                )
                links = links[1:]
    lookups = [frame for reading, frame in parts if reading.role == "tag_names"]
    about_items = [(reading, frame) for reading, frame in parts if "item" in frame]
    data = from_frames(
        interactions,
        kind=kind,
        links=links,
        given=given,
        directed=None if role == "links" else role == "trust",
        tags=[_tags(reading, frame, lookups) for reading, frame in about_items if "tag" in frame],
        places=[frame.drop(columns="tag", errors="ignore") for _, frame in about_items if _located(frame)],
        items=[frame for _, frame in about_items if "name" in frame],
        name=mapping.name or name,
        synthetic=mapping.synthetic,
    )
    return replace(data, notes=(*notes, *data.notes), credit=mapping.credit)


def _located(frame: pd.DataFrame) -> bool:
    return "latitude" in frame and "longitude" in frame


def _read_all(readings: list[Reading], progress: Progress) -> list[pd.DataFrame]:
    total = size = done = 0
    for reading in readings:
        progress(0, f"Measuring {reading.table.name}")
        rows, more = reading.table.measure()
        total, size = total + rows, size + more
        limits.within_size(total, size, "The data")

    def advance(name: str, rows: int) -> None:
        nonlocal done
        done += rows
        progress(0.9 * min(done / max(total, 1), 1), f"Reading {name}")

    return [read_frame(reading, partial(advance, reading.table.name)) for reading in readings]


def _describe(reading: Reading) -> str:
    shape = reading.outline
    if not reading.role or shape is None:
        return f"{reading.table.name}: not used. {reading.problem or ''}".strip()
    if not shape.sample:
        return f"{reading.table.name}: a header but no rows."
    taken = [
        field if shape.label(column).lower() == field else f"{field} from {shape.label(column)}"
        for field, column in reading.columns.items()
    ]
    sentence = f"{reading.table.name}: read as {reading.role.replace('_', ' ')} ({', '.join(taken)})"
    if reading.entry.encoding != "utf-8":
        sentence += f", in {reading.entry.encoding}"
    if unused := [
        shape.label(c) for c in range(shape.width) if c not in reading.columns.values() and shape.values(c)
    ]:
        sentence += f"; not used: {', '.join(unused)}"
    if shape.skipped:
        sentence += f"; {counted(shape.skipped, reading.table.unit)} above the table skipped"
    return sentence + "."


def _tags(reading: Reading, frame: pd.DataFrame, lookups: list[pd.DataFrame]) -> pd.DataFrame:
    """A row for each tag. Only a table of tags counts repeats: elsewhere they just restate the item."""
    tags = frame[["item", "tag", *["user"] * ("user" in frame)]]
    if reading.role != "tags":
        restated = tags.duplicated(["item", "tag"])
        # A column that is the same on all of an item's rows describes the item, whoever rated it.
        if "user" in tags and (not restated.any() or tags["item"][~restated].duplicated().any()):
            tags = tags.drop_duplicates()
        else:
            tags = tags.loc[~restated, ["item", "tag"]]
    tags = tags.assign(tag=tags["tag"].astype("str"))
    if reading.entry.split and tags["tag"].str.contains(reading.entry.split, regex=False).any():
        tags = tags.assign(tag=tags["tag"].str.split(reading.entry.split, regex=False)).explode("tag")
        tags["tag"] = tags["tag"].astype("str").str.strip()
    for lookup in lookups:
        names = lookup.dropna().astype("str").drop_duplicates("tag", keep="last").set_index("tag")["name"]
        # A table may hold tags in words beside another that holds their ids.
        if np.mean(tags["tag"].isin(names.index)) > 0.5:
            tags["tag"] = tags["tag"].map(names).fillna(tags["tag"])
    tags["tag"] = tags["tag"].mask(tags["tag"].isin(_NO_TAG))
    if reading.role != "tags" and "user" in tags:
        tags = tags.drop_duplicates()
        tags["restated"] = tags.duplicated(["item", "tag"])
    tags.attrs = frame.attrs
    return tags
