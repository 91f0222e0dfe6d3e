"""Decide what each table is. The plan can be shown, corrected, and saved as dataset.toml."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from socialrec_core.data.reading import layouts, roles
from socialrec_core.data.reading.column_questions import check_columns
from socialrec_core.data.reading.columns import find_columns, is_time, reference
from socialrec_core.data.reading.files import FORMATS, File
from socialrec_core.data.reading.mapping import FILE_NAME, Entry, Mapping, SplitPart
from socialrec_core.data.reading.outline import Outline, outline
from socialrec_core.data.reading.published import published_entries
from socialrec_core.data.reading.roles import DECLARED, HEADER, NAME, NO_REASON
from socialrec_core.data.reading.tables import Table, tables_in
from socialrec_core.data.reading.vocabulary import INTERACTIONS, LINKS, ROLES, named_part, named_role
from socialrec_core.errors import DataError


@dataclass(frozen=True)
class Reading:
    """How one table will be read. Without a role, it is not used."""

    table: Table
    entry: Entry
    outline: Outline | None = None
    columns: dict[str, int] = field(default_factory=dict)
    problem: DataError | None = None
    reason: int = NO_REASON
    """Why it has its role, or why it has none."""
    passed_over: str | None = None
    """The role that it would have, if another table had not a better claim."""

    @property
    def role(self) -> str | None:
        return self.entry.role

    @property
    def is_held_out(self) -> bool:
        return self.entry.part in ("validation", "test")


def interpret(table: Table, entry: Entry, reason: int = DECLARED, format_1: bool = False) -> Reading:
    """Work out whatever `entry` leaves open. A problem is kept, not raised, so that a page can show it."""
    entry = replace(entry, file=table.file.name, sheet=table.sheet)
    shape = None
    columns: dict[str, int] = {}
    try:
        if table.is_text:
            tables_in(table.file)  # For a file that could not be opened, this says why.
        shape = outline(table, entry)
        if entry.role in INTERACTIONS and not entry.layout and not entry.columns:
            if layouts.is_grid(shape):
                entry = replace(entry.holding("ratings"), layout="grid")
            elif layouts.is_lists(shape, in_split=entry.part is not None):
                entry = replace(entry.holding("checkins"), layout="lists")
        if entry.role:
            columns, rivals = find_columns(shape, entry, table.name, format_1)
            check_columns(shape, entry, columns, rivals, table.name)
    except DataError as error:
        return Reading(table, entry, shape, columns, error, reason)
    return Reading(table, entry, shape, columns, None, reason)


def plan(files: list[File], mapping: Mapping) -> list[Reading]:
    """A reading of every table, those in use first."""
    entries = [replace(entry, file=declared_file(entry, files).name) for entry in mapping.entries]
    declared = {entry.file for entry in entries} | set(mapping.ignore)
    entries += [entry for entry in published_entries(files) if entry.file not in declared]
    readings: list[Reading] = []
    for file in files:
        own = [entry for entry in entries if entry.file == file.name]
        if own or file.is_table:
            readings += _readings(file, own, mapping)
        elif role := named_role(file.stem):
            # Such as trust.pdf: it cannot be read, and the user should hear that it was not.
            unread = interpret(Table(file), Entry())
            readings.append(replace(unread, passed_over=None if file.name in mapping.ignore else role))
    if not readings:
        raise DataError(
            f"There is no table here. A dataset needs a file of ratings or check-ins, as {FORMATS}."
        )
    # Format 1 knew no splits, so the one table of ratings that it names is all of them.
    if mapping.version > 1 or not any(entry.role in INTERACTIONS for entry in mapping.entries):
        readings = _with_parts(readings)
    readings = _without_rivals(readings)
    if not any(reading.role in INTERACTIONS for reading in readings):
        readings = _with_last_resort(readings)
    order = [*ROLES, None]
    return sorted(
        readings, key=lambda r: (not r.role, r.role not in INTERACTIONS, r.is_held_out, order.index(r.role))
    )


def declaring(mapping: Mapping, readings: list[Reading], changes: Iterable[Entry]) -> Mapping:
    """The mapping with these entries in place of what it said of their tables."""
    changes = list(changes)
    groups = [_group(change.role) for change in changes if change.role]
    entries, ignore = [], list(mapping.ignore)
    for reading in readings:
        entry = reading.entry
        change = next((new for new in changes if _replaces(new, reading, readings)), None)
        if change is not None:
            names = (reading.table.name, reading.table.file.name)
            ignore = [name for name in ignore if name not in names] + [names[0]] * (not change.role)
            entry = change
        # A declared table wins over the others of its kind, so those that are in use are declared with it.
        if entry.role and (change is not None or reading.reason == DECLARED or _group(entry.role) in groups):
            entries.append(entry)
    return replace(mapping, entries=tuple(entries), ignore=tuple(ignore))


def _replaces(change: Entry, reading: Reading, readings: list[Reading]) -> bool:
    """One table may be read twice, as ratings and as tags. A change is then to the reading of its kind."""
    same = [r for r in readings if (r.entry.file, r.entry.sheet) == (change.file, change.sheet)]
    akin = [r for r in same if _group(r.role) == _group(change.role)]
    return any(reading is r for r in (akin or same[-1:] if change.role else same))


def as_mapping(readings: list[Reading], mapping: Mapping) -> Mapping:
    """A mapping that declares exactly these readings."""
    entries = []
    for reading in readings:
        if reading.role and (shape := reading.outline):
            entry = reading.entry.choosing(**{f: reference(shape, c) for f, c in reading.columns.items()})
            again = interpret(reading.table, entry)
            unwanted = [field for field in again.columns if field not in reading.columns]
            entries.append(entry.choosing(**dict.fromkeys(unwanted)))
    ignore = tuple(reading.table.name for reading in readings if not reading.role)
    return replace(mapping, entries=tuple(entries), ignore=ignore)


def declared_file(entry: Entry, files: list[File]) -> File:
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


def part_by_name(table: Table) -> SplitPart | None:
    return named_part(table.sheet or "") or named_part(table.file.keyword or table.file.path.name)


def _group(role: str | None) -> tuple[str | None, ...]:
    return next((group for group in (INTERACTIONS, LINKS) if role in group), (role,))


def _readings(file: File, entries: list[Entry], mapping: Mapping) -> list[Reading]:
    try:
        tables = tables_in(file)
    except DataError:
        tables = [Table(file)]
    sheets = [table.sheet for table in tables]
    # Of a workbook's sheets, the file's name describes the longest whose columns are known, if any are.
    plain = [interpret(table, Entry()) for table in tables]
    main = max(
        plain, key=lambda r: (bool(r.outline and roles.role_from_header(r.outline)), r.table.row_count)
    )
    readings = []
    for entry in entries:
        if entry.sheet and len(tables) > 1 and entry.sheet not in sheets:
            raise DataError(
                f"{file.name} has no sheet {entry.sheet!r}. It has {', '.join(map(str, sheets))}."
            )
        table = tables[sheets.index(entry.sheet)] if entry.sheet and entry.sheet in sheets else main.table
        readings.append(interpret(table, entry, format_1=mapping.version == 1))
    declared = {reading.table.name for reading in readings}
    for reading in plain:
        if file.name in mapping.ignore or reading.table.name in mapping.ignore:
            readings.append(reading)
        elif file.aside and not entries:
            readings.append(replace(reading, reason=NO_REASON))
        elif reading.table.name not in declared:
            sheet = reading.table.sheet or ""
            name = file.stem if reading is main and named_role(sheet) is None else sheet
            reason, role = roles.guess_role(name, reading.outline)
            readings.append(
                interpret(reading.table, Entry(role=role), reason)
                if role
                else replace(reading, reason=reason)
            )
    return readings


def _with_parts(readings: list[Reading]) -> list[Reading]:
    """Tables named for training and for testing are a given split, unless the whole lies beside them."""
    parts = [
        reading.entry.part or part_by_name(reading.table)
        if reading.role in INTERACTIONS or (not reading.role and reading.reason == NO_REASON)
        else None
        for reading in readings
    ]
    whole = [r for r, part in zip(readings, parts, strict=True) if r.role in INTERACTIONS and not part]
    asked = any(r.table.file.keyword and part for r, part in zip(readings, parts, strict=True))
    named = "train" in parts and len(set(parts) - {None}) > 1 and all(r.reason <= NAME for r in whole)
    if not (asked or named):
        return readings
    result = []
    for reading, part in zip(readings, parts, strict=True):
        if part and not reading.entry.part:
            role = reading.role or roles.interactions_role(reading.outline, named_ratings=False)
            reason = max(reading.reason, roles.PLAIN_NAME)
            reading = interpret(reading.table, replace(reading.entry, role=role, part=part), reason)
        result.append(reading)
    return _with_lists(result)


def _with_lists(readings: list[Reading]) -> list[Reading]:
    """Short lists of items look like a table's rows, so the parts of a split vouch for each other."""
    parts = [
        reading for reading in readings if reading.entry.part and reading.outline and reading.outline.sample
    ]
    possible = {
        reading.table.name: reading.outline
        for reading in parts
        if reading.outline
        and not (reading.entry.layout or reading.entry.columns)
        and layouts.could_be_lists(reading.outline)
    }
    # Tables of one split have the same columns. Lines that all hold a time are no lists.
    uneven = len(possible) == len(parts) and len({shape.width for shape in possible.values()}) > 1
    timed = any(is_time(shape, shape.width - 1) for shape in possible.values())
    if not (any(reading.entry.layout == "lists" for reading in parts) or (uneven and not timed)):
        return readings
    return [
        interpret(reading.table, replace(reading.entry.holding("checkins"), layout="lists"), reading.reason)
        if reading.entry.part and reading.table.name in possible
        else reading
        for reading in readings
    ]


def _without_rivals(readings: list[Reading]) -> list[Reading]:
    """Ratings and links come from the likeliest table. Every table named for tags, places or items counts."""
    result = []
    for reading in readings:
        group = _group(reading.role)
        rivals = [r for r in readings if r.role in group and _slot(r) == _slot(reading)]
        best = max(rival.reason for rival in rivals)
        # Ratings that lie in another folder or archive are another dataset, however they are named.
        home = reading.table.file.home
        elsewhere = (
            group == INTERACTIONS
            and best != DECLARED
            and not any(
                rival.reason == best and home.is_relative_to(rival.table.file.home) for rival in rivals
            )
        )
        needed = best if len(group) > 1 else min(best, NAME)
        if reading.role and not elsewhere and reading.reason < needed and not reading.table.file.keyword:
            reading = replace(
                interpret(reading.table, Entry(), max(reading.reason, HEADER)), passed_over=reading.role
            )
        result.append(reading)
    return result


def _slot(reading: Reading) -> str | None:
    return reading.entry.part if reading.is_held_out else None


def _with_last_resort(readings: list[Reading]) -> list[Reading]:
    """If one table has no role and none holds ratings, it is that one."""
    spare = [r for r in readings if not r.role and r.reason == NO_REASON and not r.table.file.aside]
    if len(spare) > 1:
        spare = [reading for reading in spare if reading.outline and reading.outline.width > 1]
    if len(spare) > 1:
        spare = [reading for reading in spare if reading.outline and layouts.is_grid(reading.outline)]
    if not spare and len(readings) == 1 and readings[0].role == "items" and readings[0].reason <= NAME:
        spare = readings
    if len(spare) != 1:
        return readings
    role = roles.interactions_role(spare[0].outline, named_ratings=True)
    chosen = interpret(spare[0].table, Entry(role=role), NO_REASON)
    return [chosen if reading is spare[0] else reading for reading in readings]
