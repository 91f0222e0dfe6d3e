"""What the Data page's sections share: their tabs, and loading with progress and a way out."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.reading.assemble import Progress
from socialrec_core.errors import DataError
from socialrec_core.ui import state
from socialrec_core.ui.text import plain

_SECTIONS = ("This dataset", "Upload your own", "Public datasets")
_SECONDS_BETWEEN_REPORTS = 0.2


def sections() -> Sequence[Any]:
    """The page's tabs. A dataset that has just loaded opens the first."""
    if name := st.session_state.pop("just_loaded", None):
        st.session_state["data_section"] = _SECTIONS[0]
        st.toast(f"Loaded {plain(name)}. Every page now uses it.", icon=":material/check:")
    return st.tabs(_SECTIONS, key="data_section", on_change="rerun")


def load_with_progress(load: Callable[[Progress], Dataset]) -> None:
    """Make what `load` returns the current dataset. If it fails or is cancelled, nothing changes."""
    area = st.empty()
    row = area.container(horizontal=True, vertical_alignment="center")
    bar, reported = row.progress(0.0), 0.0
    # Any click ends this script run at its next report.
    row.button("Cancel", help="Stop loading, and keep the current dataset.")

    def report(share: float, message: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            bar.progress(share, plain(message))
            reported = time.monotonic()

    try:
        data = load(report)
    except DataError as error:
        area.error(plain(error), icon=":material/error:")
        return
    area.empty()
    state.add_dataset(data)
    st.session_state["just_loaded"] = state.dataset_name()
    st.rerun()
