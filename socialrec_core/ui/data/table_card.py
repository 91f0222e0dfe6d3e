"""A card that shows how one table will be read, and lets the user correct that."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from socialrec_core.data.reading.columns import reference
from socialrec_core.data.reading.layouts import grid_columns
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.plan import Reading
from socialrec_core.data.reading.text import SEPARATORS
from socialrec_core.data.reading.vocabulary import INTERACTIONS, ROLES
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.text import plain

Correct = Callable[[Entry], None]

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 4, 30
_FIELDS = {
    "user": "Who rated, visited, trusts or gave the tag.",
    "item": "The id of the item or place.",
    "rating": "A number on any scale.",
    "visits": "How many visits, plays or clicks. Without it, each row counts once.",
    "friend": "The user who is trusted, or the friend.",
    "weight": "How strong the link is. Zero or less is distrust, and is dropped.",
    "name": "What to show in place of the id.",
    "tag": "A tag, genre or category, or several in one cell.",
    "time": "When it happened. The newest rating wins, and a split by time leaves out what came later.",
    "latitude": "Degrees north, from −90 to 90.",
    "longitude": "Degrees east, from −180 to 180.",
}
_ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "mac-roman",
    "gb18030",
    "big5",
    "cp932",
    "cp949",
)
# For each option of an `Entry`: its label, its choices with their names, and its help.
_OPTIONS: dict[str, tuple[str, dict[Any, str], str]] = {
    "header": (
        "First row",
        {None: "automatic", True: "column names", False: "data"},
        "Whether there is a header.",
    ),
    "separator": ("Separator", {None: "automatic"} | SEPARATORS, "What stands between the cells of a line."),
    "encoding": (
        "Encoding",
        {None: "automatic"} | {name: name for name in _ENCODINGS},
        "Choose one if names look garbled.",
    ),
    "decimal": ("Decimal mark", {None: "automatic", ".": "point", ",": "comma"}, "Tells 1,234 from 1.234."),
    "split": (
        "Several tags in a cell",
        {None: "split at |", ",": "split at commas", ";": "split at semicolons", "": "keep the cell whole"},
        "What parts one tag from the next.",
    ),
}
_INTERACTION_OPTIONS: dict[str, tuple[str, dict[Any, str], str]] = {
    "part": (
        "Part of a split",
        {None: "automatic", "train": "training", "validation": "validation", "test": "test"},
        "Models are never trained on a test part.",
    ),
    "layout": (
        "Layout",
        {
            None: "automatic",
            "rows": "a row for each rating or visit",
            "grid": "a grid of people by items",
            "lists": "a user and their items on each line",
        },
        "How the table is arranged.",
    ),
    "day_first": (
        "Dates",
        {None: "automatic", True: "day before month", False: "month before day"},
        "Tells whether 01/02/2024 is in February or in January.",
    ),
}


def show(reading: Reading, key: str, correct: Correct) -> None:
    card, entry = st.container(border=True), reading.entry
    row = card.container(horizontal=True, vertical_alignment="bottom")
    part = f" :blue-badge[{entry.part} part]" if entry.part else ""
    row.markdown(f":material/table: **{plain(reading.table.name)}**{part}", width="stretch")
    roles: dict[Any, str] = {name: role.label for name, role in ROLES.items()}
    _choose(
        row,
        "Holds",
        f"role:{key}",
        roles | {None: "Not used"},
        entry.role,
        lambda role: correct(entry.holding(role)),
        help="What this table holds.",
        width=340,
    )
    if reading.role:
        _format(row, reading, key, correct)
    if reading.outline is None:
        card.caption(plain(reading.problem))
        return
    if reading.role and entry.layout != "lists":
        _columns(card.container(horizontal=True), reading, key, correct)
    if entry.unrated:
        card.caption(plain(f"Left out as not rated: {', '.join(map(str, entry.unrated))}."))
    card.dataframe(_preview(reading), hide_index=True, row_height=28)


def _choose(
    where: Any,
    label: str,
    key: str,
    names: dict[Any, str],
    value: Any,
    change: Callable[[Any], None],
    **more: Any,
) -> None:
    """A list of `names` that shows the name of `value`, which may be None."""
    values = {name: each for each, name in names.items()}
    controls.held(
        where.selectbox, label, key, names[value], lambda name: change(values[name]), options=values, **more
    )


def _format(where: Any, reading: Reading, key: str, correct: Correct) -> None:
    def change(option: str, value: Any) -> None:
        # Columns that were chosen under another separator, header or layout no longer mean the same.
        columns = {} if option in ("separator", "header", "layout", "encoding") else reading.entry.columns
        correct(replace(reading.entry, columns=columns, **{option: value}))

    popover = where.popover(
        "Format", help="Header, separator, encoding, layout and more.", key=f"format:{key}"
    )
    options = (_INTERACTION_OPTIONS if reading.role in INTERACTIONS else {}) | _OPTIONS
    sides = popover.container(width=560).columns(2)
    shown = [option for option in options if reading.table.is_text or option not in ("separator", "encoding")]
    for position, option in enumerate(shown):
        label, names, meaning = options[option]
        now = getattr(reading.entry, option)
        names = names if now in names else names | {now: str(now)}
        _choose(
            sides[position % 2], label, f"{option}:{key}", names, now, partial(change, option), help=meaning
        )


def _columns(row: Any, reading: Reading, key: str, correct: Correct) -> None:
    assert reading.role and reading.outline
    role, shape = ROLES[reading.role], reading.outline
    fields = ("user", "item", "time") if reading.entry.layout == "grid" else role.fields

    def change(field: str, column: int | None) -> None:
        chosen: dict[str, int | None] = dict(reading.columns)
        # The field that had this column takes the one that is given up.
        chosen |= {other: chosen.get(field) for other, held in reading.columns.items() if held == column}
        chosen[field] = column
        correct(
            reading.entry.choosing(
                **{f: None if c is None else reference(shape, c) for f, c in chosen.items()}
            )
        )

    names: dict[Any, str] = {None: "(none)"} | dict(enumerate(_labels(reading)))
    for field in fields:
        if field in role.required or field in reading.columns or shape.width > len(reading.columns):
            _choose(
                row,
                field.title(),
                f"{field}:{key}",
                names,
                reading.columns.get(field),
                partial(change, field),
                help=_FIELDS[field],
                width=150,
            )


def _labels(reading: Reading) -> list[str]:
    """A distinct label for each column."""
    assert reading.outline
    labels = [reading.outline.label(column) for column in range(reading.outline.width)]
    return [f"{label} ({n})" if labels.count(label) > 1 else label for n, label in enumerate(labels, 1)]


def _preview(reading: Reading) -> pd.DataFrame:
    assert reading.outline
    fields = {column: field for field, column in reading.columns.items()}
    other = "not used"
    if reading.entry.layout == "lists":
        fields, other = {0: "user"}, "item"
    elif reading.entry.layout == "grid":
        fields |= dict.fromkeys(grid_columns(reading.outline, reading.columns), "ratings")
    headings = [f"{label} → {fields.get(column, other)}" for column, label in enumerate(_labels(reading))]
    return pd.DataFrame(reading.outline.sample[:_PREVIEW_ROWS], columns=headings).iloc[:, :_PREVIEW_COLUMNS]
