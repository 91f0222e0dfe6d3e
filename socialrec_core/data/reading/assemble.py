"""Carry out a plan: read each table, and hand its parts to `from_frames`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from socialrec_core.data.build import from_frames
from socialrec_core.data.checks import counted
from socialrec_core.data.dataset import Dataset, HeldPart, Kind
from socialrec_core.data.reading import layouts, limits
from socialrec_core.data.reading.cells import read_frame
from socialrec_core.data.reading.columns import reference
from socialrec_core.data.reading.mapping import Mapping
from socialrec_core.data.reading.plan import Reading
from socialrec_core.data.reading.scale import checked_ratings
from socialrec_core.data.reading.table_questions import check_first_row, check_plan, check_unused_links
from socialrec_core.data.reading.tags import tag_tables
from socialrec_core.data.reading.vocabulary import INTERACTIONS, LINKS, ROLES
from socialrec_core.errors import DataError

Progress = Callable[[float, str], None]
"""Told the share that is done and what is going on. It may raise to cancel."""


def quiet(share: float, message: str) -> None:
    """A `Progress` that shows nothing."""


def assemble(readings: list[Reading], mapping: Mapping, name: str, progress: Progress = quiet) -> Dataset:
    """The dataset, or a `Question` if the tables leave room for doubt."""
    check_plan(readings)
    readings = _without_needless_times(readings)
    used = [reading for reading in readings if reading.role and reading.outline and reading.outline.sample]
    notes = [_describe(reading) for reading in readings]
    tables = list(zip(used, _read_all(used, progress), strict=True))
    progress(0.9, "Building the dataset")
    kind, pairs = _interactions([table for table in tables if table[0].role in INTERACTIONS], notes)
    tables = [*pairs, *(table for table in tables if table[0].role not in INTERACTIONS)]
    interactions = pairs[0][1]
    users = interactions["user"].cat.categories
    check_unused_links(readings, users)
    role, links = None, None
    for reading, frame in tables:
        if reading.role in (*INTERACTIONS, *LINKS):
            check_first_row(reading, frame, users)
        if reading.role in LINKS:
            role, links = reading.role, frame[[field for field in ROLES["links"].fields if field in frame]]
    given: dict[HeldPart, pd.DataFrame] = {
        "test" if reading.entry.part == "test" else "validation": frame for reading, frame in pairs[1:]
    }
    about_items = [frame for _, frame in tables if "item" in frame]
    data = from_frames(
        interactions,
        kind=kind,
        given=given,
        links=links,
        directed=None if role == "links" else role == "trust",
        tags=tag_tables(tables, mapping, notes),
        places=[frame[["item", "latitude", "longitude"]] for frame in about_items if _located(frame)],
        items=[frame[["item", "name"]] for frame in about_items if "name" in frame],
        name=mapping.name or name,
        synthetic=mapping.synthetic,
    )
    return replace(data, notes=(*notes, *data.notes), credit=mapping.credit)


def _without_needless_times(readings: list[Reading]) -> list[Reading]:
    """Only a split by time needs the times of tags and links. Without one, an odd date is no obstacle."""
    timed = any("time" in each.columns for each in readings if each.role in INTERACTIONS)
    return [
        each
        if each.role in INTERACTIONS or (timed and "user" in each.columns)
        else replace(each, columns={field: at for field, at in each.columns.items() if field != "time"})
        for each in readings
    ]


def _interactions(
    tables: list[tuple[Reading, pd.DataFrame]], notes: list[str]
) -> tuple[Kind, list[tuple[Reading, pd.DataFrame]]]:
    """Whether these are ratings or counts, and the tables without the rows that are not rated."""
    rated = [reading for reading, frame in tables if "rating" in frame]
    if not rated:
        return "counts", tables
    if all((frame["rating"] == 1).all() for _, frame in tables if "rating" in frame):
        notes.append("Every rating is 1, so there is no scale to predict: read as counts.")
        return "counts", tables
    if bare := [reading for reading, frame in tables if "rating" not in frame]:
        raise DataError(
            f"{rated[0].table.name} has ratings and {bare[0].table.name} has none. "
            "The parts of a split need the same columns."
        )
    first = rated[0]
    assert first.outline
    column = reference(first.outline, first.columns["rating"]) if "rating" in first.columns else None
    frames = checked_ratings([(reading.entry, frame) for reading, frame in tables], column, notes)
    return "ratings", list(zip(rated, frames, strict=True))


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
    entry, used = reading.entry, set(reading.columns.values())
    if entry.layout == "lists":
        taken, used = ["a line is a user, and then their items"], set(range(shape.width))
    elif entry.layout == "grid":
        across = layouts.grid_columns(shape, reading.columns)
        taken.append(
            f"a column for each of {counted(len(across), 'user' if 'item' in reading.columns else 'item')}"
        )
        used |= set(across)
    part = f"the {entry.part} part of the " if entry.part else ""
    sentence = f"{reading.table.name}: read as {part}{reading.role.replace('_', ' ')} ({', '.join(taken)})"
    encoding = entry.encoding or (reading.table.file.survey.encoding if reading.table.is_text else "utf-8")
    if not encoding.lower().startswith("utf-8"):
        sentence += f", in {encoding}"
    if unused := [shape.label(c) for c in range(shape.width) if c not in used and shape.values(c)]:
        sentence += f"; not used: {', '.join(unused)}"
    if shape.skipped:
        sentence += f"; {counted(shape.skipped, reading.table.unit)} above the table skipped"
    return sentence + "."
