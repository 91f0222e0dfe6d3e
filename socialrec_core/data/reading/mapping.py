"""dataset.toml: which file and column is what, where their names do not say."""

import io
import tomllib
from dataclasses import dataclass, field
from typing import Any

import tomli_w

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.vocabulary import ROLES
from socialrec_core.errors import DataError

VERSION = 1
FILE_NAME = "dataset.toml"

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
_FIELD_ALIASES = {"place": "item", "category": "tag", "tags": "tag", "trusted": "friend"}


@dataclass(frozen=True)
class Entry:
    """What is declared of one table. Whatever is left out is worked out from the table."""

    file: str | None = None
    sheet: str | None = None
    role: str | None = None
    columns: dict[str, int | str | None] = field(default_factory=dict)
    """For each field a column's name, its number from 1, or None for no column."""
    encoding: str = "utf-8"
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    split: str = "|"
    """What parts several tags in one cell. Empty keeps cells whole."""


@dataclass(frozen=True)
class Mapping:
    entries: tuple[Entry, ...] = ()
    ignore: tuple[str, ...] = ()
    name: str | None = None
    credit: str = ""
    synthetic: bool = False


def mapping_in(files: list[File]) -> Mapping:
    """The mapping among the files, or an empty one. A browser may have saved it as "dataset (1).toml"."""
    found = [file for file in files if file.path.suffix == ".toml" and file.path.name.startswith("dataset")]
    if not found:
        return Mapping()
    file = min(found, key=lambda file: len(file.name))
    limits.within(file.size, limits.MAX_LINE, "bytes", file.name, "Is it a mapping?")
    try:
        return parse_mapping(file.read().decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise DataError(f"{file.name} is not valid TOML in UTF-8: {error}.") from error


def parse_mapping(text: str) -> Mapping:
    document = tomllib.loads(text)
    if document.get("version", VERSION) != VERSION:
        raise DataError(
            f"{FILE_NAME} has version {document['version']!r}, and this release reads version {VERSION}. "
            "Upgrade socialrec."
        )
    settings = {key: value for key, value in document.items() if key not in ROLES}
    _check(settings, _SETTINGS, FILE_NAME, also=tuple(ROLES))
    entries = [
        _entry(role, section)
        for role, sections in document.items()
        if role in ROLES
        for section in (sections if isinstance(sections, list) else [sections])
    ]
    settings.pop("version", None)
    return Mapping(tuple(entries), tuple(map(str, settings.pop("ignore", ()))), **settings)


def _check(values: dict[str, Any], types: dict[str, type], where: str, also: tuple[str, ...]) -> None:
    examples = {int: "a whole number", str: "text in quotes", bool: "true or false", list: "a list"}
    for key, value in values.items():
        if key not in types:
            raise DataError(f"{where}: {key!r} is unknown. Choose from {', '.join([*types, *also])}.")
        if not isinstance(value, types[key]):
            raise DataError(f"{where}: {key} must be {examples[types[key]]}, not {value!r}.")


def _entry(role: str, section: Any) -> Entry:
    where = f"{FILE_NAME}, [{role}]"
    section = section if isinstance(section, dict) else {"file": section}
    options = {_FIELD_ALIASES.get(key, key): value for key, value in section.items()}
    columns = {name: options.pop(name) for name in ROLES[role].fields if name in options}
    _check(options, _OPTIONS, where, also=ROLES[role].fields)
    for name, column in columns.items():
        if column is True or not isinstance(column, int | str):
            raise DataError(f"{where}: {name} must be a column's name, its number or false, not {column!r}.")
    entry = Entry(
        role=role, columns={name: None if c is False else c for name, c in columns.items()}, **options
    )
    if entry.decimal not in (None, ".", ","):
        raise DataError(f'{where}: decimal must be "." or ",".')
    if entry.separator not in (None, "::") and len(entry.separator or "") != 1:
        raise DataError(f'{where}: separator must be one character, or "::".')
    try:
        io.TextIOWrapper(io.BytesIO(), entry.encoding)
    except (LookupError, ValueError) as error:
        raise DataError(f'{where}: the encoding {entry.encoding!r} is unknown. Try "cp1252".') from error
    return entry


def write_mapping(mapping: Mapping) -> str:
    settings = {key: getattr(mapping, key) for key in _SETTINGS if getattr(mapping, key, None)}
    parts = [tomli_w.dumps({"version": VERSION, **settings})]
    roles = [entry.role for entry in mapping.entries]
    for entry in mapping.entries:
        options = {key: getattr(entry, key) for key in _OPTIONS if getattr(entry, key) != getattr(Entry, key)}
        columns = {name: False if column is None else column for name, column in entry.columns.items()}
        heading = f"[[{entry.role}]]" if roles.count(entry.role) > 1 else f"[{entry.role}]"
        parts.append(f"{heading}\n{tomli_w.dumps(options | columns)}")
    return "\n".join(parts)
