"""What the Data page's sections share: their tabs, and loading with progress and a way out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.reading.assemble import Progress
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.progress import follow
from socialrec_core.ui.tasks.task import Task
from socialrec_core.ui.widgets.text import notify

_SECTIONS = ("This dataset", "Upload your own", "Public datasets", "Export a split")


@dataclass
class Loaded:
    name: str = ""
    """Of the dataset that the last script run loaded, if it did."""


def sections() -> Sequence[Any]:
    """The page's tabs. A dataset that has just loaded opens the first."""
    if (loaded := current_tab().keep(Loaded)).name:
        st.session_state["data_section"] = _SECTIONS[0]
        notify(f"Loaded {loaded.name}. Every page now uses it.", ":material/check:")
        loaded.name = ""
    return st.tabs(_SECTIONS, key="data_section", on_change="rerun")


def load_with_progress(load: Callable[[Progress], Dataset]) -> bool:
    """Make what `load` returns the current dataset, and tell whether it did. The caller reruns the page.

    If it is stopped, or fails with a `DataError`, nothing changes.
    """
    tab, task = current_tab(), Task(load)
    if not follow(task, text="Loading", resumable=False):
        return False
    tab.add_dataset(task.result)
    tab.keep(Loaded).name = tab.source.name
    return True
