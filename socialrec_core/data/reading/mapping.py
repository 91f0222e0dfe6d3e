"""dataset.toml: which file and column is what, where their names do not say."""

import io
import tomllib
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import tomli_w

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.vocabulary import INTERACTIONS, ROLES
from socialrec_core.errors import DataError

VERSION = 2
FILE_NAME = "dataset.toml"

Layout = Literal["rows", "grid", "lists"]
SplitPart = Literal["train", "validation", "test"]

_SETTINGS = {"version": int, "name": str, "credit": str, "synthetic": bool, "ignore": list}
_OPTIONS = {
    "file": str,
    "sheet": str,
    "encoding": str,
    "separator": str,
    "header": bool,
    "decimal": str,
    "split": str,
}
_INTERACTION_OPTIONS = {"part": str, "layout": str, "day_first": bool, "unrated": list, "rated": list}
_CHOICES = {
    "decimal": (".", ","),
    "part": ("train", "validation", "test"),
    "layout": ("rows", "grid", "lists"),
}
_FIELD_ALIASES = {"place": "item", "category": "tag", "tags": "tag", "trusted": "friend"}


@dataclass(frozen=True)
class Entry:
    """What is declared of one table. Whatever is left out is worked out from the table."""

    file: str | None = None
    sheet: str | None = None
    role: str | None = None
    columns: dict[str, int | str | None] = field(default_factory=dict)
    """For each field a column's name, its number from 1, or None for no column."""
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    split: str | None = None
    """What parts several tags in one cell, by default "|". Empty keeps cells whole."""
    part: SplitPart | None = None
    layout: Layout | None = None
    day_first: bool | None = None
    unrated: tuple[float | str, ...] = ()
    """Cells that mean "not rated". Their rows are left out."""
    rated: tuple[float, ...] = ()
    """Values that are ratings although they stand apart from the others."""

    def choosing(self, **columns: int | str | None) -> Entry:
        return replace(self, columns=self.columns | columns)

    def holding(self, role: str | None) -> Entry:
        """The same table in another role, without the choices that this role has no use for."""
        fields = ROLES[role].fields if role else ()
        entry = replace(self, role=role, columns={f: c for f, c in self.columns.items() if f in fields})
        if role in INTERACTIONS:
            return entry
        return replace(entry, part=None, layout=None, day_first=None, unrated=(), rated=())


@dataclass(frozen=True)
class Mapping:
    entries: tuple[Entry, ...] = ()
    ignore: tuple[str, ...] = ()
    name: str | None = None
    credit: str = ""
    synthetic: bool = False
    version: int = VERSION
    others: tuple[Entry, ...] = ()
    """Entries about files of the same folder that are not being loaded. They are only written back."""


def is_mapping(file: File) -> bool:
    """A browser may have saved it as "dataset (1).toml"."""
    return file.path.suffix == ".toml" and file.path.name.startswith("dataset")


def mapping_in(files: list[File]) -> Mapping:
    """The mapping among the files, or an empty one. One beside an archive wins over one inside."""
    found = list(filter(is_mapping, files))
    if not found:
        return Mapping()
    file = min(found, key=lambda file: (file.source.suffix.lower() == ".zip", len(file.name)))
    limits.within(file.size, limits.MAX_LINE, "bytes", file.name, "Is it a mapping?")
    try:
        document = tomllib.loads(file.read().decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise DataError(f"{file.name} is not valid TOML in UTF-8: {error}.") from error
    return from_document(document)


def from_document(document: dict[str, Any], source: str = FILE_NAME) -> Mapping:
    if document.get("version", 1) not in (1, VERSION):
        raise DataError(
            f"{source} has version {document['version']!r}, and this release reads versions 1 to {VERSION}. "
            "Upgrade socialrec."
        )
    settings = {key: value for key, value in document.items() if key not in ROLES}
    _check(settings, _SETTINGS, source, also=tuple(ROLES))
    entries = [
        _entry(role, section, f"{source}, [{role}]")
        for role, sections in document.items()
        if role in ROLES
        for section in (sections if isinstance(sections, list) else [sections])
    ]
    # Format 1 did not require its number, so a file without one is of that format unless it says more.
    newer = any("time" in e.columns or _declared(e, _INTERACTION_OPTIONS) for e in entries)
    settings.setdefault("version", VERSION if newer else 1)
    return Mapping(tuple(entries), tuple(map(str, settings.pop("ignore", ()))), **settings)


def _check(values: dict[str, Any], types: dict[str, type], where: str, also: tuple[str, ...]) -> None:
    examples = {int: "a whole number", str: "text in quotes", bool: "true or false", list: "a list"}
    for key, value in values.items():
        if key not in types:
            raise DataError(f"{where}: {key!r} is unknown. Choose from {', '.join([*types, *also])}.")
        if not isinstance(value, types[key]):
            raise DataError(f"{where}: {key} must be {examples[types[key]]}, not {value!r}.")
        if key in _CHOICES and value not in _CHOICES[key]:
            choices = " or ".join(f'"{choice}"' for choice in _CHOICES[key])
            raise DataError(f"{where}: {key} must be {choices}.")


def _entry(role: str, section: Any, where: str) -> Entry:
    section = section if isinstance(section, dict) else {"file": section}
    options = {_FIELD_ALIASES.get(key, key): value for key, value in section.items()}
    columns = {name: options.pop(name) for name in ROLES[role].fields if name in options}
    _check(
        options, _OPTIONS | (_INTERACTION_OPTIONS if role in INTERACTIONS else {}), where, ROLES[role].fields
    )
    for name, column in columns.items():
        if column is True or not isinstance(column, int | str):
            raise DataError(f"{where}: {name} must be a column's name, its number or false, not {column!r}.")
    for key, kinds in (("unrated", int | float | str), ("rated", int | float)):
        options[key] = tuple(options.get(key, ()))
        if not all(isinstance(value, kinds) for value in options[key]):
            raise DataError(f"{where}: {key} must list values as the table has them, such as [0].")
    entry = Entry(
        role=role, columns={name: None if c is False else c for name, c in columns.items()}, **options
    )
    if entry.separator not in (None, "::") and len(entry.separator or "") != 1:
        raise DataError(f'{where}: separator must be one character, or "::".')
    try:
        io.TextIOWrapper(io.BytesIO(), entry.encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise DataError(
            f"{where}: the encoding {entry.encoding!r} is unknown. Delete the line to have it detected."
        ) from error
    return entry


def _declared(entry: Entry, keys: dict[str, type]) -> dict[str, Any]:
    values = {key: getattr(entry, key) for key in keys if getattr(entry, key) != getattr(Entry, key)}
    return {key: list(value) if isinstance(value, tuple) else value for key, value in values.items()}


def section_of(entry: Entry) -> dict[str, Any]:
    """An entry's keys and values, as dataset.toml holds them."""
    columns = {name: False if column is None else column for name, column in entry.columns.items()}
    return _declared(entry, _OPTIONS | _INTERACTION_OPTIONS) | columns


def write_mapping(mapping: Mapping) -> str:
    def lines(values: dict[str, Any]) -> str:
        # tomli-w would give each element of a list a line of its own.
        return "".join(
            f"{key} = [{', '.join(tomli_w.dumps({'_': each})[4:-1] for each in value)}]\n"
            if isinstance(value, list | tuple)
            else tomli_w.dumps({key: value})
            for key, value in values.items()
        )

    settings = {key: getattr(mapping, key) for key in _SETTINGS if getattr(mapping, key)}
    parts = [lines(settings | {"version": VERSION})]
    entries = (*mapping.entries, *mapping.others)
    roles = [entry.role for entry in entries]
    for entry in entries:
        heading = f"[[{entry.role}]]" if roles.count(entry.role) > 1 else f"[{entry.role}]"
        parts.append(f"{heading}\n{lines(section_of(entry))}")
    return "\n".join(parts)
