"""The one progress display, with the one Stop."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.task import Task
from socialrec_core.ui.widgets.text import plain

# Work that ends sooner than this shows no bar, which would only flicker.
_QUIET_SECONDS = 0.3
_SECONDS_BETWEEN_REPORTS = 0.15
# A chart is blank for a moment each time that it is replaced, so more drawings would flicker.
_SECONDS_BETWEEN_DRAWINGS = 1.0
# Drawing competes with the work for the interpreter, so it rests this many times as long as it took.
_REST_AFTER_DRAWING = 5
_BAR_WIDTH = 300


@dataclass
class Following:
    """What a tab's page is waiting for."""

    task: Task[Any] | None = None
    stop_pressed: bool = False
    holding_back: bool = False
    """In the script run that a Stop began, the tasks that the page would start next are stopped too."""

    def begin_run(self) -> None:
        self.holding_back, self.stop_pressed = self.stop_pressed, False

    def stop(self) -> None:
        self.stop_pressed = True
        if self.task:
            self.task.stop()


def _row(area: Any) -> Any:
    return area.container(horizontal=True, vertical_alignment="center", width="content")


def follow(
    task: Task[Any],
    draw: Callable[[Any], None] | None = None,
    where: Any = st,
    text: str = "Working",
    resumable: bool = True,
) -> bool:
    """Run `task` until it finishes or is stopped, with its progress in `where`. Tells whether it finished.

    `draw` gets ``task.latest`` whenever that is no longer equal. `text` stands until the task's first report.
    A stopped task leaves a note and a Continue button, unless it is not `resumable` from here.
    """
    following, area = current_tab().keep(Following), where.empty()
    if not task.finished and not task.stopped:
        if following.task and following.task is not task:
            following.task.leave()
        following.task = task
        if not task.attend(_QUIET_SECONDS):
            if following.holding_back:
                task.stop()
            else:
                try:
                    _show_progress(task, following, _row(area), text, draw)
                except Exception:
                    area.empty()
                    raise
    if task.finished or not resumable:
        area.empty()
    else:
        row = _row(area)
        row.caption(plain(f"Stopped: {task.text or text}."), width="content")
        help = "Go on from where it stopped."
        row.button("Continue", f"continue:{task.number}", help, task.resume, icon=":material/play_arrow:")
    return task.finished


def _show_progress(
    task: Task[Any], following: Following, row: Any, text: str, draw: Callable[[Any], None] | None
) -> None:
    bar, started = row.container(width=_BAR_WIDTH).empty(), time.monotonic()
    row.button(
        "Stop", f"stop:{task.number}", "What is finished is kept.", following.stop, icon=":material/stop:"
    )
    drawn, next_drawing = None, 0.0
    while True:
        now = time.monotonic()
        bar.progress(min(task.share or 0.0, 1.0), plain(f"{task.text or text} · {now - started:.0f} s"))
        if draw and (latest := task.latest) is not drawn and latest != drawn and now > next_drawing:
            draw(drawn := latest)
            ended = time.monotonic()
            next_drawing = ended + max(_SECONDS_BETWEEN_DRAWINGS, _REST_AFTER_DRAWING * (ended - now))
        if task.attend(_SECONDS_BETWEEN_REPORTS) or task.stopped:
            # A click on Stop has begun the next script run, and any call to Streamlit ends this one.
            bar.empty()
            return


def wait_for[T](text: str, key: Hashable, function: Callable[[], T]) -> T:
    """The result of a `function` that may take long and caches its own work. Stop ends the page here."""
    tab = current_tab()
    task = tab.task((text, key), lambda report: function())
    if not follow(task, text=text):
        st.stop()
    tab.forget_task((text, key))
    return task.result
