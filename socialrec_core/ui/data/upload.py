"""Uploading files, answering questions about them, and loading them."""

import base64
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import FORMATS
from socialrec_core.data.reading.mapping import FILE_NAME, Entry, write_mapping
from socialrec_core.data.reading.plan import Reading, as_mapping, declaring, plan
from socialrec_core.data.reading.questions import Question
from socialrec_core.errors import DataError
from socialrec_core.ui.data import table_card
from socialrec_core.ui.data.loading import load_with_progress
from socialrec_core.ui.data.uploaded import Uploaded
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.text import notify, plain

_WHAT_TO_UPLOAD = f"""
One table of ratings or check-ins is enough. Columns are found by name, or by position if there is no header,
and you are asked where that leaves a doubt.

| file name | columns | |
|---|---|---|
| `ratings` | user, item, rating, optionally time | any scale; or a grid of people by items |
| or `checkins` | user, place, optionally visits | or plays, clicks, purchases |
| or `train` and `test` | as either of those, or a user and their items on each line | a given split |
| `trust` or `friends` | user, friend, optionally weight | optional; trust is directed, friends are mutual |
| `tags` | item, tag, optionally user | optional |
| `places` | place, latitude, longitude, optionally category | optional |
| `items` | item, name | optional |

Up to {limits.MAX_ROWS // 10**6} million rows. Your files are seen by this tab alone, and are not saved.
"""


def show(tab: Tab) -> None:
    uploaded = tab.shelf.keep(Uploaded)
    key = f"upload:{uploaded.batches}"
    st.file_uploader(
        "Tables, or a zip of them",
        accept_multiple_files=True,
        key=key,
        on_change=partial(_take, uploaded, key),
        help=f"{FORMATS}. Add a saved {FILE_NAME} to apply its choices.",
    )
    if not uploaded.contents:
        st.markdown(_WHAT_TO_UPLOAD)
        return
    _files(uploaded)
    message, actions = st.container(), st.container()
    if isinstance(uploaded.problem, Question):
        _ask(message.container(border=True), uploaded, uploaded.problem)
    elif uploaded.problem:
        message.error(plain(uploaded.problem), icon=":material/error:")
    for position, reading in enumerate(_shown_readings(uploaded)):
        table_card.show(reading, f"{position}:{reading.table.name}", partial(_correct, uploaded))
    if uploaded.attempt:
        with actions:
            _actions(uploaded)


def _take(uploaded: Uploaded, key: str) -> None:
    """Move the files out of the upload box, which would forget them as soon as the page is left."""
    files, context = st.session_state[key], get_script_run_ctx()
    try:
        earlier = set(uploaded.contents)
        uploaded.add({file.name: file.getvalue() for file in files})
        if gone := sorted(earlier - set(uploaded.contents)):
            notify(f"These ratings begin a new dataset, without {', '.join(gone)}.", ":material/info:")
    except DataError as error:
        notify(error)
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def _files(uploaded: Uploaded) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    for name in uploaded.contents:
        remove = partial(uploaded.remove, name)
        row.button(
            plain(name),
            f"remove:{name}",
            "Take this file out.",
            remove,
            icon=":material/close:",
            icon_position="right",
        )
    if len(uploaded.contents) > 1:
        row.button(
            "Remove all", help="Begin again with other files.", on_click=uploaded.clear, type="tertiary"
        )
    if uploaded.corrected:
        meaning = "Forget your answers and choices, and keep the files."
        row.button("Undo corrections", help=meaning, on_click=uploaded.undo_corrections, type="tertiary")


def _ask(box: Any, uploaded: Uploaded, question: Question) -> None:
    box.warning(plain(question), icon=":material/help:")
    statements = [plain(answer.statement) for answer in question.answers]
    controls.held(
        box.radio,
        "The likeliest answer comes first. Loading goes on with the selected one.",
        f"answer:{question}",
        uploaded.choice,
        partial(setattr, uploaded, "choice"),
        options=range(len(statements)),
        format_func=statements.__getitem__,
        help="The tables below show how the files would be read.",
    )


def _shown_readings(uploaded: Uploaded) -> list[Reading]:
    """The readings under the selected answer, in the order of the files so that no card jumps."""
    if not (attempt := uploaded.attempt):
        return []
    readings = attempt.readings
    if isinstance(uploaded.problem, Question):
        entries = uploaded.problem.answers[uploaded.choice].entries
        readings = plan(attempt.files, declaring(attempt.mapping, readings, entries))
    return sorted(readings, key=lambda reading: (attempt.files.index(reading.table.file), reading.table.name))


def _correct(uploaded: Uploaded, entry: Entry) -> None:
    uploaded.correct([entry])


def _actions(uploaded: Uploaded) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    rename = partial(setattr, uploaded, "typed_name")
    meaning = "How the dataset picker lists it."
    controls.held(
        row.text_input, "Name", "upload_name", uploaded.name, rename, max_chars=60, help=meaning, width=260
    )
    options: dict[str, Any] = {"on_click": uploaded.confirm, "disabled": uploaded.is_stuck}
    load = row.button("Load dataset", type="primary", help="Read the files as shown below.", **options)
    meaning = "Keep it beside your files, or upload it with them, and they load this way every time."
    save = row.button(f"Save {FILE_NAME}", help=meaning, icon=":material/download:", **options)
    if uploaded.problem or not (attempt := uploaded.attempt):
        return
    if save:
        uploaded.saves += 1
        mapping = as_mapping(attempt.readings, replace(attempt.mapping, name=uploaded.name))
        _download(write_mapping(mapping), uploaded.saves)
    elif load:
        name = uploaded.name
        try:
            uploaded.loaded = load_with_progress(
                lambda report: replace(attempt.load(name, report), name=name)
            )
        except DataError as error:
            uploaded.problem, uploaded.choice = error, 0
            st.rerun()
        if uploaded.loaded:
            st.rerun()


def _download(text: str, number: int) -> None:
    """Streamlit's own button fixes its file before the click, and would miss a name being typed."""
    address = f"data:application/toml;base64,{base64.b64encode(text.encode()).decode()}"
    link = f'Object.assign(document.createElement("a"), {{href: "{address}", download: "{FILE_NAME}"}})'
    st.html(f"<script>/* {number} */ {link}.click()</script>", unsafe_allow_javascript=True)
