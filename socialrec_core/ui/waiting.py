"""One long step that cannot report its progress: a clock and a way out."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import streamlit as st

from socialrec_core.models.method import method

_started_before: set[str] = set()


def _cancel(task: Hashable) -> None:
    st.session_state["cancelled"] = task


@contextmanager
def waiting(text: str, task: Hashable) -> Iterator[None]:
    """Around the step. Once `task` is cancelled, the page ends here until it is resumed or changed.

    A click starts a new script run at once. The old one ends its step unseen, and that result is kept.
    """
    area = st.empty()
    if st.session_state.get("cancelled") == task:
        with area.container(key="cancelled"):
            st.info("Cancelled. Choose other settings or a smaller dataset, or resume.")
            st.button("Resume", help="Wait for it after all.", on_click=_cancel, args=(None,))
        st.stop()
    # The page's style sheet floats this card, and shows it only if the wait is long.
    key = f"waiting_{hash(task)}"
    card = area.container(key=key, horizontal=True, vertical_alignment="center", width="content")
    help = "Stop waiting. The step under way ends in the background, and nothing follows it."
    card.button("Cancel", f"cancel:{key}", help, on_click=_cancel, args=(task,))
    try:
        with card.spinner(text, show_time=True):
            yield
    finally:
        area.empty()


@contextmanager
def preparing(model: str, task: Hashable) -> Iterator[None]:
    """`waiting` for a model's first step, which may have to build networks and compile kernels."""
    note = "" if model in _started_before else " The very first run compiles its kernels: a few seconds."
    with waiting(f"Preparing {method(model).title}.{note}", task):
        yield
    _started_before.add(model)
