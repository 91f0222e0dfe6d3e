"""Tables that do not have a row for each rating: grids of people by items, and a list of items a line."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialrec_core.data.reading.outline import Outline, shape_of
from socialrec_core.data.reading.text import Block, is_number
from socialrec_core.data.reading.times import are_times

PEOPLE = ("user", "user name", "name")
_LARGEST_MARK = 100

Batch = tuple[np.ndarray, dict[str, pa.Array]]
"""The line or row of each entry, and each field's cells."""


def _holds_marks(shape: Outline, column: int) -> bool:
    cells = shape.values(column)
    return not cells or (any(map(is_number, cells)) and not are_times(cells))


def grid_columns(shape: Outline, keys: Mapping[str, int | None]) -> list[int]:
    """The columns that hold ratings, beside the `keys` that say whose they are and from when."""
    about_the_row = (*PEOPLE, "id", "time", "other", "review")
    return [
        column
        for column, meaning in enumerate(shape.meanings)
        if column not in keys.values()
        and shape.label(column) in shape.header
        and meaning not in about_the_row
        and _holds_marks(shape, column)
    ]


def grid_key(shape: Outline) -> int | None:
    """The column that names a grid's rows. A survey may be anonymous, and have none."""
    for meanings in (PEOPLE, ("item",), ("id",)):
        for column, meaning in enumerate(shape.meanings):
            if meaning in meanings and shape.values(column):
                return column
    words = (c for c, meaning in enumerate(shape.meanings) if meaning is None and not _holds_marks(shape, c))
    first = next((c for c in words if not are_times(shape.values(c))), None)
    return (
        0 if shape.meanings[0] is None and not are_times(shape.values(0)) else first if first == 1 else None
    )


def could_be_grid(shape: Outline) -> bool:
    """Whether the table has a row for each person or item, and several columns of marks."""
    known = set(shape.meanings)
    if not shape.header or "rating" in known or "latitude" in known or {"user", "item"} <= known:
        return False
    key = grid_key(shape)
    names, columns = [] if key is None else shape.values(key), grid_columns(shape, {"user": key})
    marks = [cell.replace(",", ".") for column in columns for cell in shape.values(column)]
    small = sum(
        bool(re.fullmatch(r"-?\d*\.?\d+", mark)) and abs(float(mark)) <= _LARGEST_MARK for mark in marks
    )
    # Somebody may have answered twice.
    return len(columns) > 1 and len(set(names)) >= 0.8 * len(names) and small > 0.6 * len(marks)


def is_grid(shape: Outline) -> bool:
    """Whether it can be nothing else, and its header says if the rows are people or items."""
    if not could_be_grid(shape):
        return False
    key = grid_key(shape)
    columns = grid_columns(shape, {"user": key})
    told = shape.meanings[0] == "time" if key is None else shape.meanings[key] in (*PEOPLE, "item")
    return (
        told and len(columns) > 2 and sum(shape.meanings[c] is not None for c in columns) < len(columns) / 3
    )


def could_be_lists(shape: Outline) -> bool:
    """Whether each line could be one user, and then their items."""
    users = shape.values(0)
    later = [cell for row in shape.sample for cell in row[2:] if cell]
    measured = any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in later) or are_times(
        later[-1:] + later[:1], False
    )
    return not shape.header and not measured and (len(set(users)) == len(users) or max(shape.lengths) <= 2)


def is_lists(shape: Outline, in_split: bool) -> bool:
    """Whether the lines differ in length as no table's do. The parts of a split are often lists."""
    if not shape.sample or not could_be_lists(shape):
        return False
    lengths = set(shape.lengths)
    alike = len({shape_of(cell) for row in shape.sample for cell in row[1:] if cell}) == 1
    timed = are_times([row[-1] for row in shape.sample if row[-1]]) and not are_times(shape.values(1))
    if in_split:
        return len(lengths) > 1 and max(lengths) > 2 and not timed
    return len(lengths) > 2 and max(lengths) > 4 and alike and not timed


def _cells(rows: pa.ListArray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Every cell, trimmed, with its row and its column."""
    row = pc.list_parent_indices(rows).to_numpy()
    starts = rows.offsets.to_numpy()
    return pc.utf8_trim_whitespace(rows.flatten()), row, np.arange(len(row)) - (starts - starts[0])[row]


def from_lists(blocks: Iterator[Block]) -> Iterator[Batch]:
    for block in blocks:
        cells, row, column = _cells(block.rows)
        listed = np.flatnonzero((column > 0) & (pc.binary_length(cells).to_numpy() > 0))
        yield (
            block.numbers[row[listed]],
            {"user": cells.take(listed - column[listed]), "item": cells.take(listed)},
        )


def from_grid(
    blocks: Iterator[Block], shape: Outline, keys: dict[str, int], missing: list[str]
) -> Iterator[Batch]:
    """`keys` gives the column of the users or of the items, if there is one, and that of the time."""
    down, across = ("item", "user") if "item" in keys else ("user", "item")
    columns = grid_columns(shape, keys)
    # A form heads each column with the question, and then the item in square brackets.
    inner = [re.fullmatch(r"(.*)\[(.+)\]", shape.header[column]) for column in columns]
    asked = {match[1] if match else None for match in inner}
    names = list(shape.header)
    for position, match in zip(columns, inner, strict=True):
        names[position] = match[2] if match and len(asked) == 1 else names[position]
    for block in blocks:
        cells, row, column = _cells(block.rows)
        empty = pc.is_in(pc.utf8_lower(cells), pa.array(missing)).to_numpy(zero_copy_only=False)
        rated = np.flatnonzero(np.isin(column, columns) & ~empty)
        numbers, starts = block.numbers[row[rated]], rated - column[rated]
        lengths = pc.list_value_length(block.rows).to_numpy()[row[rated]]
        fields = {down: pa.array(np.char.add("row ", numbers.astype(str)), pa.string())}
        fields |= {
            field: cells.take(pa.array(starts + key, mask=key >= lengths)) for field, key in keys.items()
        }
        yield numbers, fields | {across: pa.array(names).take(column[rated]), "rating": cells.take(rated)}
