"""Which column fills which field: as declared, else by name, else by position if there is no header."""

import re

from socialrec_core.data.reading import layouts
from socialrec_core.data.reading.mapping import FILE_NAME, Entry
from socialrec_core.data.reading.outline import Outline
from socialrec_core.data.reading.text import is_number
from socialrec_core.data.reading.times import are_times
from socialrec_core.data.reading.vocabulary import (
    FIELD_WORDS,
    INTERACTIONS,
    LINKS,
    NUMERIC_FIELDS,
    ROLES,
    column_meaning,
)
from socialrec_core.errors import DataError

_SIGN_WORDS = re.compile("(dis)?trust|true|false", re.IGNORECASE)


def is_time(shape: Outline, column: int) -> bool:
    """The first two columns usually hold ids, which may be as long as a Unix time."""
    return are_times(shape.values(column), numbers_too=column > 1)


def unnamed(shape: Outline) -> list[int]:
    """Columns that hold something other than times, under a name that says nothing or without a header."""
    return [
        column
        for column, meaning in enumerate(shape.meanings)
        if meaning is None
        and shape.values(column)
        and not is_time(shape, column)
        and (not shape.header or shape.header[column])
    ]


def is_numeric(shape: Outline, column: int) -> bool:
    """Whether most cells are numbers. A bad cell is for the reader to name."""
    cells = shape.values(column)
    return 2 * sum(bool(is_number(cell) or _SIGN_WORDS.fullmatch(cell)) for cell in cells) > len(cells)


def numbers_of(shape: Outline, column: int) -> list[float]:
    cells = (cell.replace(",", ".").replace("−", "-") for cell in shape.values(column))
    return [float(cell) for cell in cells if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", cell)]


def could_be_values(shape: Outline, column: int) -> bool:
    """Whether a column without a telling name could hold ratings or counts."""
    numbers = numbers_of(shape, column)
    if not is_numeric(shape, column) or re.search(r"([\W_][iI][dD]|[a-z]I[dD])$", shape.label(column)):
        return False
    if not numbers:
        return True
    if "latitude" in shape.meanings:
        # Logs of check-ins carry many measurements, of which only a rating would matter.
        return min(numbers) >= 0 and max(numbers) <= 10
    counter = len(numbers) > 10 and numbers == [numbers[0] + step for step in range(len(numbers))]
    whole = all(number >= 0 and number.is_integer() for number in numbers)
    return not counter and (whole or (min(numbers) >= -10 and max(numbers) <= 100))


def reference(shape: Outline, column: int) -> int | str:
    """How dataset.toml names a column: by its name if that is its own, else by its number."""
    names = [name.casefold() for name in shape.header]
    named = names and names[column] and names.count(names[column]) == 1 and not shape.published
    return shape.header[column] if named else column + 1


def find_columns(
    shape: Outline, entry: Entry, table: str, format_1: bool = False
) -> tuple[dict[str, int], dict[str, list[int]]]:
    """The position of each field's column, if certain, and the rivals where several bear its name."""
    assert entry.role
    role = ROLES[entry.role]
    columns = {
        field: _position(shape, column, table)
        for field, column in entry.columns.items()
        if column is not None
    }
    if entry.layout == "lists":
        return {}, {}
    if entry.layout == "grid":
        return _grid_keys(shape, entry, columns), {}
    complete = set(role.required) <= set(columns)
    rivals = {}
    for field in (field for field in role.fields if field not in entry.columns):
        meanings = shape.meanings
        if format_1 and complete and field not in ("time", "user"):
            meanings = [None if shape.published else column_meaning(name, True) for name in shape.header]
        fitting = _by_name(shape, meanings, entry.role, field, set(columns.values()))
        if len(fitting) > 1 and (field in role.required or field == "visits"):
            rivals[field] = fitting
        if fitting:
            columns[field] = fitting[0]
    if entry.role in INTERACTIONS and "name" not in entry.columns and not _names_items(shape, columns):
        columns.pop("name", None)
    free = [column for column in unnamed(shape) if column not in columns.values()]
    wanted = [field for field in role.fields if field not in columns and field not in entry.columns]
    missing = [field for field in wanted if field in role.required]
    if shape.header:
        # The one column left can only be the one id left, and a friendship has no direction to get wrong.
        certain = len(missing) == 1 or entry.role == "friends"
        if certain and len(free) == len(missing) and not set(missing) & set(NUMERIC_FIELDS):
            columns |= dict(zip(missing, free, strict=True))
        for column in free if "weight" in wanted else ():
            if {cell.lower() for cell in shape.values(column)} <= {"trust", "distrust"}:
                columns["weight"] = column
    elif not complete or (shape.width == 3 and entry.role in ("checkins", *LINKS)):
        # A column that is declared unwanted still has its place in the order.
        placed = by_position(
            shape, entry.role, [field for field in role.fields if field not in columns], free
        )
        columns |= {field: column for field, column in placed.items() if field in wanted}
    if not shape.header and "time" in wanted:
        times = [c for c in range(shape.width) if c not in columns.values() and is_time(shape, c)]
        columns |= {"time": times[0]} if len(times) == 1 else {}
    return columns, rivals


def _grid_keys(shape: Outline, entry: Entry, declared: dict[str, int]) -> dict[str, int]:
    keys = {field: column for field, column in declared.items() if field in ("user", "item", "time")}
    if not {"user", "item"} & set(entry.columns) and (key := layouts.grid_key(shape)) is not None:
        keys["item" if shape.meanings[key] == "item" else "user"] = key
    if "time" not in entry.columns and (times := _by_name(shape, shape.meanings, "ratings", "time", set())):
        keys["time"] = times[0]
    return keys


def _words(role: str, field: str, meanings: list[str | None]) -> tuple[str, ...]:
    if role == "tag_names":
        return ("tag id", "id") if field == "tag" else ("name", "tag")
    if role in INTERACTIONS and field == "item":
        return ("item", "name")
    if role in LINKS and field == "user":
        return (
            ("user", "source", "user name", "id") if "friend" in meanings else ("source", "user", "user name")
        )
    if role == "tags" and field == "user":
        return ("user", "user name")
    return FIELD_WORDS[field]


def _by_name(shape: Outline, meanings: list[str | None], role: str, field: str, taken: set[int]) -> list[int]:
    """The free columns whose names fit the field best: one called after the field, else an id."""
    for word in _words(role, field, meanings):
        fitting = [
            column for column, meaning in enumerate(meanings) if meaning == word and column not in taken
        ]
        if field == "time":
            # A time of day alone orders nothing. Of the rest, a number is the most exact.
            fitting = [c for c in fitting if is_numeric(shape, c) or are_times(shape.values(c))]
            return sorted(fitting, key=lambda column: not is_numeric(shape, column))[:1]
        if fitting and role in LINKS:
            return fitting[:1]
        if fitting:
            names = {column: shape.header[column].casefold().split(":")[0] for column in fitting}
            ranks = {
                c: (name.startswith((field, "place")), name.endswith("id"), name == field)
                for c, name in names.items()
            }
            return [column for column in fitting if ranks[column] == max(ranks.values())]
    return []


def _names_items(shape: Outline, columns: dict[str, int]) -> bool:
    """Beside ratings, a column of names may be the users' or the reviews'. An item has just one."""
    if "name" not in columns or "item" not in columns:
        return False
    if "review" in shape.meanings and shape.header[columns["name"]].lower() == "title":
        return False
    pairs = {(row[columns["item"]], row[columns["name"]]) for row in shape.sample if row[columns["name"]]}
    items, names = {item for item, _ in pairs}, {name for _, name in pairs}
    return len(pairs) == len(items) < 2 * len(names)


def _position(shape: Outline, column: int | str, table: str) -> int:
    names = [name.casefold() for name in shape.header]
    if isinstance(column, str) and column.strip().casefold() in names:
        return names.index(column.strip().casefold())
    if isinstance(column, int) and 1 <= column <= shape.width:
        return column - 1
    present = ", ".join(shape.header) or f"numbered 1 to {shape.width}"
    raise DataError(f"{table} has no column {column!r}, which {FILE_NAME} names. Its columns are {present}.")


def by_position(shape: Outline, role: str, wanted: list[str], free: list[int]) -> dict[str, int]:
    """The wanted fields in their documented order, or none if more columns are free than they can use."""
    fields = ROLES[role].fields[: len(ROLES[role].required) + ROLES[role].ordered]
    fields = tuple(field for field in fields if field in wanted)
    if len(free) > len(fields):
        free = free[: len(fields)] + [c for c in free[len(fields) :] if set(shape.values(c)) != {"1"}]
    if role == "items" and len(free) == 3 and not any("|" in cell for cell in shape.values(free[2])):
        return {}
    return dict(zip(fields, free, strict=False)) if len(free) <= len(fields) else {}
