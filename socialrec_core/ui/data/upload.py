"""Uploading files, and correcting which is what. They stay in this tab's memory."""

import dataclasses
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.assemble import assemble
from socialrec_core.data.reading.files import FORMATS, from_uploads
from socialrec_core.data.reading.mapping import FILE_NAME, Mapping, mapping_in, write_mapping
from socialrec_core.data.reading.plan import Reading, as_mapping, check_plan, interpret, plan
from socialrec_core.data.reading.text import SEPARATORS
from socialrec_core.data.reading.vocabulary import ROLES
from socialrec_core.errors import DataError
from socialrec_core.ui.data.loading import load_with_progress
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.widgets.text import plain

_PREVIEW_ROWS = 4
_FIELDS = {
    "user": "Who rated, visited or trusts.",
    "item": "The id of the item or place.",
    "rating": "A number on any scale.",
    "visits": "How many visits, plays or clicks. Without it, each row counts once.",
    "friend": "The user who is trusted, or the friend.",
    "weight": "How strong the link is. Zero or less is distrust, and is dropped.",
    "name": "What to show in place of the id.",
    "tag": "A tag, genre or category, or several in one cell.",
    "latitude": "Degrees north, from −90 to 90.",
    "longitude": "Degrees east, from −180 to 180.",
}
_ENCODINGS = ("utf-8", "cp1252", "latin-1", "utf-16", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")
# For each option of an `Entry`: its label, its choices with their names, and its help.
_OPTIONS: dict[str, tuple[str, dict[Any, str], str]] = {
    "header": (
        "First row",
        {None: "automatic", True: "column names", False: "data"},
        "Whether there is a header.",
    ),
    "separator": ("Separator", {None: "automatic"} | SEPARATORS, "What stands between the cells of a line."),
    "encoding": ("Encoding", {name: name for name in _ENCODINGS}, "Excel on Windows often saves cp1252."),
    "decimal": ("Decimal mark", {None: "automatic", ".": "point", ",": "comma"}, "Tells 1,234 from 1.234."),
    "split": (
        "Several tags in a cell",
        {"|": "split at |", ",": "split at commas", ";": "split at semicolons", "": "keep the cell whole"},
        "What parts one tag from the next.",
    ),
}
_WHAT_TO_UPLOAD = f"""
One table of ratings or check-ins is enough. Columns are found by name, or by position if there is no header,
and you can correct them before loading.

| file name | columns | |
|---|---|---|
| `ratings` | user, item, rating | any scale |
| or `checkins` | user, place, optionally visits | or plays, clicks, purchases |
| `trust` or `friends` | user, friend, optionally weight | optional; trust is directed, friends are mutual |
| `tags` | item, tag | optional |
| `places` | place, latitude, longitude, optionally category | optional |
| `items` | item, name | optional |

Up to {limits.MAX_ROWS // 10**6} million rows. Your files are seen by this tab alone, and are not saved.
"""


@dataclass
class Planned:
    """How the uploaded files are to be read."""

    files: list[str] = dataclasses.field(default_factory=list)
    mapping: Mapping = dataclasses.field(default_factory=Mapping)
    readings: list[Reading] = dataclasses.field(default_factory=list)

    def forget(self) -> None:
        self.files, self.readings = [], []


def show() -> None:
    uploads = st.file_uploader(
        "Tables, or a zip of them",
        accept_multiple_files=True,
        help=f"{FORMATS}. Add a saved {FILE_NAME} to apply its choices.",
    )
    if not uploads:
        current_tab().keep(Planned).forget()
        st.markdown(_WHAT_TO_UPLOAD)
        return
    try:
        mapping, guesses = _planned(uploads)
    except DataError as error:
        st.error(plain(error), icon=":material/error:")
        return
    actions = st.container()
    # Keyed by what was guessed, so that corrections survive when one more file is added.
    readings = [
        _corrected(guess, f"{n}:{guess.table.name}:{guess.table.file.size}:{guess.entry}")
        for n, guess in enumerate(guesses)
    ]
    with actions:
        single = len(uploads) == 1
        _actions(readings, mapping, mapping.name or (uploads[0].name.split(".")[0] if single else "my data"))


def _planned(uploads: list[Any]) -> tuple[Mapping, list[Reading]]:
    """Worked out once for each set of files."""
    identity = [upload.file_id for upload in uploads]
    planned = current_tab().keep(Planned)
    if planned.files != identity:
        with st.spinner("Looking at the files"):
            # A file uploaded again, as after mending it, replaces its earlier self.
            files = from_uploads({upload.name: upload.getvalue() for upload in uploads}.items())
            mapping = mapping_in(files)
            planned.files, planned.mapping, planned.readings = identity, mapping, plan(files, mapping)
    return planned.mapping, planned.readings


def _actions(readings: list[Reading], mapping: Mapping, default_name: str) -> None:
    try:
        check_plan(readings)
        problem = None
    except DataError as error:
        problem = str(error)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name = row.text_input("Name", default_name, 60, help="How the dataset picker lists it.", width=260)
    mapping = replace(mapping, name=(name or "").strip() or "my data")
    pressed = row.button(
        "Load dataset", type="primary", disabled=bool(problem), help="Read the files as shown below."
    )
    row.download_button(
        f"Save {FILE_NAME}",
        "" if problem else write_mapping(as_mapping(readings, mapping)),
        FILE_NAME,
        help="Keep it beside your files, or upload it with them, and they load this way every time.",
        disabled=bool(problem),
        on_click="ignore",
    )
    if problem:
        st.warning(plain(problem), icon=":material/help:")
    elif pressed:
        load_with_progress(partial(assemble, readings, mapping, default_name))


def _corrected(guess: Reading, key: str) -> Reading:
    """A card that shows how a table will be read, and returns the user's version of that."""
    card = st.container(border=True)
    row = card.container(horizontal=True, vertical_alignment="center")
    row.markdown(f":material/table: **{plain(guess.table.name)}**", width="stretch")
    roles = {name: role.label for name, role in ROLES.items()} | {"": "Not used"}
    role = row.selectbox(
        "Holds",
        roles,
        list(roles).index(guess.role or ""),
        roles.__getitem__,
        key=f"role:{key}",
        help="What this table holds.",
        width=340,
    )
    entry = replace(guess.entry, role=role or None, **_options(row, guess, key))
    if entry.role != guess.role:
        entry = replace(entry, columns={})
    reading = guess if entry == guess.entry else interpret(guess.table, entry)
    if reading.outline is None:
        card.caption(plain(reading.problem))
        return reading
    if reading.role:
        columns = _columns(card.container(horizontal=True), reading, f"{key}:{entry}")
        reading = interpret(guess.table, replace(entry, columns=columns))
    card.dataframe(_preview(reading), hide_index=True, row_height=28)
    return reading


def _options(where: Any, guess: Reading, key: str) -> dict[str, Any]:
    chosen = {}
    with where.popover(
        "Format", help="Header, separator, encoding, decimal mark, and tags that share a cell."
    ):
        for option, (label, names, meaning) in _OPTIONS.items():
            if guess.table.is_text or option not in ("separator", "encoding"):
                now = getattr(guess.entry, option)
                values = {name: value for value, name in ({now: str(now)} | names).items()}
                chosen[option] = values[st.selectbox(label, values, key=f"{option}:{key}", help=meaning)]
    return chosen


def _columns(row: Any, reading: Reading, key: str) -> dict[str, int | str | None]:
    assert reading.role and reading.outline
    role, shape = ROLES[reading.role], reading.outline
    labels = ["(none)", *_labels(reading)]
    columns: dict[str, int | str | None] = {}
    for field in role.fields:
        if field in role.required or field in reading.columns or shape.width > len(reading.columns):
            number = row.selectbox(
                field.title(),
                range(len(labels)),
                reading.columns.get(field, -1) + 1,
                labels.__getitem__,
                key=f"{field}:{key}",
                help=_FIELDS[field],
                width=122,
            )
            columns[field] = number or None
    return columns


def _labels(reading: Reading) -> list[str]:
    """A distinct label for each column."""
    assert reading.outline
    labels = [reading.outline.label(column) for column in range(reading.outline.width)]
    return [f"{label} ({n})" if labels.count(label) > 1 else label for n, label in enumerate(labels, 1)]


def _preview(reading: Reading) -> pd.DataFrame:
    assert reading.outline
    fields = {column: field for field, column in reading.columns.items()}
    headings = [
        f"{label} → {fields.get(column, 'not used')}" for column, label in enumerate(_labels(reading))
    ]
    return pd.DataFrame(reading.outline.sample[:_PREVIEW_ROWS], columns=headings)
