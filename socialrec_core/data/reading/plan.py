"""Decide what each table is. The plan can be shown, corrected, and saved as dataset.toml."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from socialrec_core.data.dataset import HeldPart
from socialrec_core.data.reading import columns as choose
from socialrec_core.data.reading.files import FORMATS, File
from socialrec_core.data.reading.layouts import published_entries
from socialrec_core.data.reading.mapping import FILE_NAME, Entry, Mapping
from socialrec_core.data.reading.outline import Outline, outline
from socialrec_core.data.reading.tables import Table, tables_in
from socialrec_core.data.reading.vocabulary import INTERACTIONS, LINKS, ROLES, named_role, names_pairs
from socialrec_core.errors import DataError

# Why a table was given its role. Among rivals for one role, only the best reason counts.
_NONE, _HEADER, _NAME, _PLAIN_NAME, _DECLARED = range(5)


@dataclass(frozen=True)
class Reading:
    """How one table will be read. Without a role, it is not used."""

    table: Table
    entry: Entry
    outline: Outline | None = None
    columns: dict[str, int] = field(default_factory=dict)
    problem: str | None = None

    @property
    def role(self) -> str | None:
        return self.entry.role


def held_part(reading: Reading) -> HeldPart | None:
    parts: dict[str, HeldPart] = {"test": "test", "valid": "validation", "validation": "validation"}
    return parts.get(reading.table.file.stem.lower()) if reading.role in INTERACTIONS else None


def interpret(table: Table, entry: Entry) -> Reading:
    """Work out whatever `entry` leaves open. A problem is kept, not raised, so that a page can ask."""
    shape, columns = None, {}
    try:
        if table.is_text:
            tables_in(table.file)  # Stands in for a file that could not be opened: this says why.
        shape = outline(table, entry)
        if entry.role:
            columns = choose.find_columns(shape, entry, entry.role, table.name)
            choose.check_columns(shape, entry.role, columns, table.name, table.file.name)
    except DataError as error:
        return Reading(table, entry, shape, columns, str(error))
    return Reading(table, entry, shape, columns)


def plan(files: list[File], mapping: Mapping) -> list[Reading]:
    entries = [replace(entry, file=_declared_file(entry, files).name) for entry in mapping.entries]
    declared = {entry.file for entry in entries}
    entries += [entry for entry in published_entries(files) if entry.file not in declared]
    ranked: list[tuple[int, Reading]] = []
    for file in files:
        own = [entry for entry in entries if entry.file == file.name]
        if own or file.is_table:
            ranked += _readings(file, own, mapping.ignore)
        elif named_role(file.stem):
            # Such as trust.json: it cannot be read, and the user should hear that it was not.
            ranked.append((_DECLARED, interpret(Table(file), Entry())))
    if not ranked:
        raise DataError(
            f"There is no table here. A dataset needs a file of ratings or check-ins, as {FORMATS}."
        )
    readings = _without_rivals(ranked)
    if not any(reading.role in INTERACTIONS for reading in readings):
        readings = _with_last_resort(readings, [reason for reason, _ in ranked])
    order = [*ROLES, None]
    return sorted(readings, key=lambda reading: order.index(reading.role))


def check_plan(readings: list[Reading]) -> None:
    homes = dict.fromkeys(str(r.table.file.home) for r in readings if r.role in INTERACTIONS)
    if len(homes) > 1 and "." not in homes:
        raise DataError(
            f"This is more than one dataset: {' and '.join(list(homes)[:8])} each hold ratings or check-ins. "
            "Load one of them at a time."
        )
    for reading in readings:
        if reading.role and reading.problem:
            raise DataError(reading.problem)
        if reading.role in INTERACTIONS and reading.outline and not reading.outline.sample:
            raise DataError(f"{reading.table.name} has a header but no rows.")
    for group, noun in ((INTERACTIONS, "ratings or check-ins"), (LINKS, "links")):
        names = [
            reading.table.name for reading in readings if reading.role in group and not held_part(reading)
        ]
        if len(names) > 1:
            raise DataError(
                f"{' and '.join(names)} each hold {noun}; a dataset has one such table. Join them, "
                f'use only one on the Data page, or write ignore = ["{names[-1]}"] in {FILE_NAME}.'
            )
    if not any(reading.role in INTERACTIONS for reading in readings):
        if len(readings) == 1 and readings[0].problem:
            raise DataError(readings[0].problem)
        names = [reading.table.name for reading in readings[:8]]
        raise DataError(
            f"No table of ratings or check-ins was found among {', '.join(names)}. Add one named ratings or "
            f"checkins, or say which it is on the Data page or in {FILE_NAME}."
        )


def as_mapping(readings: list[Reading], mapping: Mapping) -> Mapping:
    """A mapping that declares exactly these readings."""
    entries = []
    for reading in readings:
        if reading.role and (shape := reading.outline):
            names = [name.casefold() for name in shape.header]
            columns: dict[str, int | str | None] = {
                field: shape.header[c] if names and names[c] and names.count(names[c]) == 1 else c + 1
                for field, c in reading.columns.items()
            }
            entry = replace(
                reading.entry, file=reading.table.file.name, sheet=reading.table.sheet, columns=columns
            )
            unwanted = [field for field in interpret(reading.table, entry).columns if field not in columns]
            entries.append(replace(entry, columns=columns | dict.fromkeys(unwanted)))
    ignore = tuple(reading.table.name for reading in readings if not reading.role)
    return replace(mapping, entries=tuple(entries), ignore=ignore)


def _declared_file(entry: Entry, files: list[File]) -> File:
    """A declared name is only ever looked up among the given files, never opened as a path."""
    if entry.file is None:
        tables = [file for file in files if file.is_table]
        found = [file for file in tables if named_role(file.stem) == entry.role] or tables
    else:
        wanted = PurePosixPath(entry.file)
        found = [file for file in files if PurePosixPath(file.name) == wanted]
        if not found and not wanted.is_absolute() and ".." not in wanted.parts:
            found = [file for file in files if PurePosixPath(file.name).name.lower() == wanted.name.lower()]
    if len(found) != 1:
        cause = f"{entry.file} is not among the files" if entry.file else "say which file it is"
        names = ", ".join(file.name for file in files[:12])
        raise DataError(f"{FILE_NAME}, [{entry.role}]: {cause}. The files are {names}.")
    return found[0]


def _readings(file: File, entries: list[Entry], ignore: tuple[str, ...]) -> list[tuple[int, Reading]]:
    try:
        tables = tables_in(file)
    except DataError:
        tables = [Table(file)]
    sheets = [table.sheet for table in tables]
    # Of a workbook's sheets, the file's name describes the longest whose columns are known, if any are.
    plain = [interpret(table, Entry()) for table in tables]
    main = max(
        plain, key=lambda r: (bool(r.outline and choose.role_from_header(r.outline)), r.table.row_count)
    )
    ranked = []
    for entry in entries:
        if entry.sheet and len(tables) > 1 and entry.sheet not in sheets:
            raise DataError(
                f"{file.name} has no sheet {entry.sheet!r}. It has {', '.join(map(str, sheets))}."
            )
        table = tables[sheets.index(entry.sheet)] if entry.sheet and entry.sheet in sheets else main.table
        ranked.append((_DECLARED, interpret(table, entry)))
    declared = {reading.table.name for _, reading in ranked}
    for reading in plain:
        if file.name in ignore or reading.table.name in ignore:
            ranked.append((_DECLARED, reading))
        elif reading.table.name not in declared:
            sheet = reading.table.sheet or ""
            name = file.stem if reading is main and named_role(sheet) is None else sheet
            reason, role = _guess_role(name, reading.outline)
            ranked.append((reason, interpret(reading.table, Entry(role=role)) if role else reading))
    return ranked


def _guess_role(name: str, shape: Outline | None) -> tuple[int, str | None]:
    by_name, by_header = named_role(name), choose.role_from_header(shape) if shape else None
    if by_name == "":
        return _DECLARED, None
    if by_name is None and not names_pairs(name):
        return (_HEADER if by_header else _NONE), by_header
    reason = _PLAIN_NAME if name.lower() in ROLES else _NAME
    if shape is None:
        return reason, by_name or "ratings"
    found = choose.meanings(shape)
    if by_name in (None, "ratings"):
        counts = "rating" not in found and (
            "visits" in found or (by_name is None and by_header == "checkins")
        )
        return reason, "checkins" if counts or choose.lacks_values(shape) else "ratings"
    if by_name == "tags" and by_header in ("tag_names", "items") and "item" not in found:
        return reason, "tag_names"
    if by_name in ("links", "items") and by_header and by_header != "tags":
        # These names say little: movies.csv may hold ratings, and links.csv web addresses.
        return _NAME, by_header
    if by_name == "links" and {"item", "id"} & set(found):
        return _NONE, None
    if (
        by_name == "places"
        and any(found)
        and not {"latitude", "longitude"} & set(found)
        and None not in found
    ):
        return reason, "items"
    return reason, by_name


def _without_rivals(ranked: list[tuple[int, Reading]]) -> list[Reading]:
    """Ratings and links come from the likeliest table. Every table named for tags, places or items counts."""
    readings = []
    for reason, reading in ranked:
        group = next((group for group in (INTERACTIONS, LINKS) if reading.role in group), None)
        best = max(other for other, rival in ranked if rival.role in (group or [reading.role]))
        # Ratings that lie in another folder or archive are another dataset, however they are named.
        elsewhere = (
            group == INTERACTIONS
            and best != _DECLARED
            and not any(
                other == best
                and rival.role in INTERACTIONS
                and reading.table.file.home.is_relative_to(rival.table.file.home)
                for other, rival in ranked
            )
        )
        if reading.role and not elsewhere and reason < (best if group else min(best, _NAME)):
            reading = interpret(reading.table, Entry())
        readings.append(reading)
    return readings


def _with_last_resort(readings: list[Reading], reasons: list[int]) -> list[Reading]:
    """If one table has no role and none holds ratings, it is that one."""
    spare = [n for n, reading in enumerate(readings) if not reading.role and reasons[n] == _NONE]
    if len(spare) > 1:
        spare = [n for n in spare if (shape := readings[n].outline) and shape.width > 1]
    if not spare and len(readings) == 1 and readings[0].role == "items" and reasons[0] == _NAME:
        spare = [0]
    if len(spare) != 1:
        return readings
    table, shape = readings[spare[0]].table, readings[spare[0]].outline
    chosen = interpret(table, Entry(role=_guess_role("ratings", shape)[1]))
    return [chosen if n == spare[0] else reading for n, reading in enumerate(readings)]
