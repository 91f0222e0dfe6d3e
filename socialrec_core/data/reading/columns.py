"""Which column fills which field: as declared, else by name, else by position. Where in doubt, it asks."""

import re

from socialrec_core.data.reading.mapping import FILE_NAME, Entry
from socialrec_core.data.reading.outline import Outline, is_number
from socialrec_core.data.reading.vocabulary import (
    FIELD_WORDS,
    INTERACTIONS,
    LINKS,
    NUMERIC_FIELDS,
    ROLES,
    column_meaning,
)
from socialrec_core.errors import DataError

_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?([T ].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?")
_UNIX_TIME = re.compile(r"([6-9]\d{8}|[12]\d{9})(\d{3}|\.\d+)?")
_SIGNED = re.compile(r"[-+]?(1([.,]0*)?|0([.,]\d*)?)|(dis)?trust", re.IGNORECASE)


def meanings(outline: Outline) -> list[str | None]:
    return [column_meaning(name) for name in outline.header]


def role_from_header(outline: Outline) -> str | None:
    found = meanings(outline)
    known = set(found)
    people = sum(meaning in ("user", "source", "friend") for meaning in found)
    person, thing = people or "user name" in known, known & {"item", "id", "name"}
    if person and "friend" in known and people > 1 and "item" not in known:
        words = " ".join(outline.header).lower()
        return "trust" if re.search("trust|follow", words) else "friends" if "friend" in words else "links"
    if person and known & {"item", "name"} and known & {"rating", "value"}:
        return "ratings"
    if (
        person
        and "item" in known
        and (known & {"visits", "weight", "latitude"} or not known & {"tag", "tag id"})
    ):
        return "ratings" if not known & {"visits", "weight"} and _unnamed_numbers(outline) else "checkins"
    if thing and {"latitude", "longitude"} <= known:
        return "places"
    if known in ({"tag id", "tag"}, {"tag id", "name"}):
        return "tag_names"
    if {"item", "name"} <= known:
        return "items"
    return "tags" if "item" in known and known & {"tag", "tag id"} else None


def _is_time(outline: Outline, column: int) -> bool:
    values = outline.values(column)
    patterns = (_DATE, _UNIX_TIME) if column > 1 else (_DATE,)
    return bool(values) and any(all(map(pattern.fullmatch, values)) for pattern in patterns)


def _unnamed(outline: Outline) -> list[int]:
    """Columns that hold something other than times, under a name that says nothing or without a header."""
    found = meanings(outline) or [None] * outline.width
    return [
        column
        for column, meaning in enumerate(found)
        if meaning is None
        and outline.values(column)
        and not _is_time(outline, column)
        and (not outline.header or outline.header[column])
    ]


def _unnamed_numbers(outline: Outline) -> list[int]:
    """Those of them that are mostly numbers: a bad cell is for the reader to name."""
    numeric = {column: list(map(is_number, outline.values(column))) for column in _unnamed(outline)}
    return [column for column, cells in numeric.items() if 2 * sum(cells) > len(cells)]


def lacks_values(outline: Outline) -> bool:
    """Whether a table has users and items alone, with nothing that could be a rating."""
    found = meanings(outline)
    if any(meaning in FIELD_WORDS["rating"] for meaning in found):
        return False
    if not outline.header:
        return sum(not _is_time(outline, column) for column in range(outline.width)) <= 2
    return len(_unnamed(outline)) + sum(meaning not in (None, "time") for meaning in found) <= 2


def find_columns(outline: Outline, entry: Entry, role: str, table: str) -> dict[str, int]:
    """The position of each field's column. A field that cannot be told is left out."""
    columns = {
        field: _position(outline, column, table)
        for field, column in entry.columns.items()
        if column is not None
    }
    wanted = [field for field in ROLES[role].fields if field not in entry.columns]
    found = meanings(outline)
    for field in wanted:
        for word in _words(role, field, found):
            if fitting := [
                c for c, meaning in enumerate(found) if meaning == word and c not in columns.values()
            ]:
                columns[field] = (
                    fitting[0] if role in LINKS else _likeliest(outline, fitting, field, role, table)
                )
                break
    if role in INTERACTIONS and "name" in wanted and not _names_items(outline, columns):
        columns.pop("name", None)
    free = [column for column in _unnamed(outline) if column not in columns.values()]
    wanted = [field for field in wanted if field not in columns]
    if any(found):
        return columns | _by_elimination(outline, role, wanted, free)
    if len(entry.columns) >= len(ROLES[role].required) and not set(wanted) & set(ROLES[role].required):
        # Declared in full. One column more can only be the count or the weight.
        ordered = wanted[:1] if role in ("checkins", *LINKS) and len(free) == 1 and outline.width == 3 else []
        return columns | dict(zip(ordered, free, strict=False))
    return columns | _by_position(outline, role, wanted, free)


def _words(role: str, field: str, found: list[str | None]) -> tuple[str, ...]:
    if role == "tag_names":
        return ("tag id", "id") if field == "tag" else ("name", "tag")
    if role in INTERACTIONS and field == "item":
        return ("item", "name")
    if role in LINKS and field == "user":
        return ("user", "source", "user name", "id") if "friend" in found else ("source", "user", "user name")
    return FIELD_WORDS[field]


def _likeliest(outline: Outline, fitting: list[int], field: str, role: str, table: str) -> int:
    """Of columns that mean the same, the one called after the field, else the id."""
    names = {column: outline.header[column].casefold() for column in fitting}
    ranks = {
        c: (name.startswith((field, "place")), name.endswith("id"), name == field)
        for c, name in names.items()
    }
    best = [column for column in fitting if ranks[column] == max(ranks.values())]
    if len(best) > 1 and (field in ROLES[role].required or field == "visits"):
        raise DataError(
            f"{table}: {' and '.join(repr(outline.header[c]) for c in best)} could each be the {field}. "
            f"Choose one on the Data page or in {FILE_NAME}, or rename the other."
        )
    return best[0]


def _names_items(outline: Outline, columns: dict[str, int]) -> bool:
    """Beside ratings, a column of names may be the users' or the reviews'. An item has just one."""
    if "name" not in columns or "item" not in columns:
        return False
    pairs = {(row[columns["item"]], row[columns["name"]]) for row in outline.sample if row[columns["name"]]}
    items, names = {item for item, _ in pairs}, {name for _, name in pairs}
    return len(pairs) == len(items) < 2 * len(names)


def _position(outline: Outline, column: int | str, table: str) -> int:
    names = [name.casefold() for name in outline.header]
    if isinstance(column, str) and column.strip().casefold() in names:
        return names.index(column.strip().casefold())
    if isinstance(column, int) and 1 <= column <= outline.width:
        return column - 1
    present = ", ".join(outline.header) or f"numbered 1 to {outline.width}"
    raise DataError(f"{table} has no column {column!r}, which {FILE_NAME} names. Its columns are {present}.")


def _by_elimination(outline: Outline, role: str, wanted: list[str], free: list[int]) -> dict[str, int]:
    """In a header that is partly known: the fields still missing, if just as many columns are left."""
    missing = [field for field in wanted if field in ROLES[role].required]
    if set(missing) & set(NUMERIC_FIELDS):
        if len(missing) > 1:
            return {}  # As likely a grid, with a column for each item.
        free = [column for column in free if column in _unnamed_numbers(outline)]
    if missing:
        return dict(zip(missing, free, strict=True)) if len(free) == len(missing) else {}
    # A column of signs must not be passed over, or distrust would count as trust.
    signs = [column for column in free if _holds_signs(outline.values(column))]
    return {"weight": signs[0]} if "weight" in wanted and len(signs) == 1 else {}


def _holds_signs(cells: list[str]) -> bool:
    negative = all(map(is_number, cells)) and any(cell[0] in "-−" for cell in cells)
    return negative or all(map(_SIGNED.fullmatch, cells))


def _by_position(outline: Outline, role: str, wanted: list[str], free: list[int]) -> dict[str, int]:
    fields = ROLES[role].fields[: len(ROLES[role].required) + ROLES[role].ordered]
    fields = tuple(field for field in fields if field in wanted)
    if len(free) > len(fields):
        free = free[: len(fields)] + [c for c in free[len(fields) :] if set(outline.values(c)) != {"1"}]
    if role == "items" and len(free) == 3 and not any("|" in cell for cell in outline.values(free[2])):
        return {}
    return dict(zip(fields, free, strict=False)) if len(free) <= len(fields) else {}


def check_columns(outline: Outline, role: str, columns: dict[str, int], table: str, file: str) -> None:
    """Refuse a choice of columns that is incomplete or uses one twice, and say how to mend it."""
    required = ROLES[role].required
    if missing := [field for field in required if field not in columns]:
        if outline.width < len(required):
            raise DataError(
                f"{table} has too few columns ({', '.join(outline.header) or outline.width}): it needs "
                f"{', '.join(required)}, separated by commas, semicolons, tabs, spaces or ::."
            )
        names = ", ".join(outline.header[:12])
        cause = (
            f"none of its columns ({names}) is named as the {' or the '.join(missing)}"
            if outline.header
            else f"it has {outline.width} columns and no header, so they cannot be told apart"
        )
        example = "; ".join(f"{field} = {n}" for n, field in enumerate(required, 1))
        raise DataError(
            f"{table}: {cause}. Give it a header with the names {', '.join(required)}, choose the columns "
            f"on the Data page, or number them in {FILE_NAME} beside it, a line each, such as: "
            f'[{role}]; file = "{file}"; {example}'
        )
    exclusive = [column for field, column in columns.items() if field != "name"]
    if len(set(exclusive)) < len(exclusive):
        twice = max(exclusive, key=exclusive.count)
        raise DataError(f"{table}: {outline.label(twice)} is chosen twice. Choose a column for each field.")
