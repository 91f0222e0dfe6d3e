"""Many runs on a page: one button starts or stops them, and the page fills in as they finish."""

import json
import time
from collections.abc import Callable, Generator, Hashable, Sequence
from contextlib import closing
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from cachetools import LRUCache

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.comparisons import metrics_of
from socialrec_core.evaluation.executors import complete
from socialrec_core.evaluation.jobs import Job, Results
from socialrec_core.evaluation.protocols import PROTOCOLS
from socialrec_core.models.params import Spec
from socialrec_core.ui import controls
from socialrec_core.ui.live_chart import LiveChart
from socialrec_core.ui.text import plain

FOLDS = Spec(
    "integer",
    5,
    "folds",
    "How many splits each setting is run on. More take longer and give narrower intervals.",
    low=2,
    high=10,
    name="folds",
)

_DATASETS_KEPT = 3
_JOBS_KEPT = 5000
_SECONDS_BETWEEN_REPORTS = 0.15
_SECONDS_BETWEEN_DRAWINGS = 0.4

Progress = Generator[tuple[float, str, int], None, None]
"""The share done, a text for the bar, and how much there is to draw."""
Figure = Callable[[], go.Figure]
Draw = Callable[[str], None]
"""Draws what is finished. Its argument makes keys unique while work goes on, and is empty otherwise."""


def results_of(data: Dataset) -> Results:
    """This tab's finished jobs on a dataset, shared by Tune, Compare and Papers."""
    return st.session_state.setdefault("results", LRUCache(_DATASETS_KEPT)).setdefault(data.fingerprint, {})


def pick_metric(protocols: Sequence[str]) -> str:
    """One metric of these protocols, by default the first one's headline."""
    measures = [each for name in protocols for each in metrics_of(name)]
    labels = {each.name: f"{each.label} · {each.protocol.title.lower()}" for each in measures}
    help = "\n\n".join(f"**{PROTOCOLS[name].title}.** {PROTOCOLS[name].help}" for name in protocols)
    return controls.pick("Judged by", labels, "metric", help, PROTOCOLS[protocols[0]].headline)


def _ask_for(task: Hashable) -> None:
    st.session_state["working_on"] = task


def switch(task: Hashable, label: str, help: str, disabled: bool = False) -> bool:
    """A button that starts `task` and, while that goes on, stops it. Tells whether it goes on."""
    if st.session_state.get("working_on") == task:
        st.button(
            "Stop", help="What is finished is kept.", icon=":material/stop:", on_click=_ask_for, args=(None,)
        )
        return True
    _ask_for(None)
    look: dict[str, Any] = {
        "icon": ":material/check:" if disabled else ":material/play_arrow:",
        "type": "primary",
    }
    st.button(label, help=help, disabled=disabled, on_click=_ask_for, args=(task,), **look)
    return False


def follow(progress: Progress, bar: Any, draw: Draw, figure: Figure | None = None) -> None:
    """Do the work and rerun the page. Meanwhile a lone `figure`, updated in place, stands in for `draw`."""
    area, drawn, reported, redraw = st.empty(), None, 0.0, 0.0
    if figure:
        with area.container():
            live_chart = LiveChart()
    with closing(progress):
        for share, text, amount in progress:
            if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
                bar.progress(share, text)
                reported = time.monotonic()
            if amount != drawn and (started := time.monotonic()) > redraw:
                if figure:
                    # Plotly's own JSON writes a gap as null; a browser refuses NaN.
                    live_chart.show(go.Figure(json.loads(figure().to_json()), _validate=False))
                else:
                    with area.container():
                        draw(f"live:{amount}")
                # Drawing competes with training for the interpreter, so a slow one is made less often.
                drawn, ended = amount, time.monotonic()
                redraw = ended + max(_SECONDS_BETWEEN_DRAWINGS, 5 * (ended - started))
    _ask_for(None)
    st.rerun()


def _progress(data: Dataset, jobs: Sequence[Job], results: Results) -> Progress:
    wanted = set(jobs)
    for job in [job for job in results if job not in wanted][: max(len(results) - _JOBS_KEPT, 0)]:
        del results[job]
    with closing(complete(data, jobs, results)) as counts:
        for count in counts:
            yield count / len(jobs), f"{count} of {len(jobs)} runs", count


def run_jobs(
    data: Dataset, jobs: Sequence[Job], label: str, draw: Draw, toolbar: Any, figure: Figure | None = None
) -> bool:
    """The button, in `toolbar`; then `draw`. True if all is done."""
    results, jobs = results_of(data), list(dict.fromkeys(jobs))
    finished, task = sum(job in results for job in jobs), (data.fingerprint, hash(tuple(jobs)))
    with toolbar:
        help = f"{len(jobs)} runs, of which this tab has already done {finished}."
        going = switch(task, label, help, disabled=finished == len(jobs))
        bar = st.container(width=220).empty()
    if going:
        st.session_state["last_task"] = task
        follow(_progress(data, jobs, results), bar, draw, figure)
    if finished < len(jobs) and st.session_state.get("last_task") == task:
        bar.caption(f"{finished} of {len(jobs)} runs are done.")
    with st.empty().container():
        draw("")
    return finished == len(jobs)


def hint(text: str) -> None:
    """What to do next, where there is nothing to show yet."""
    st.info(text, icon=":material/lightbulb:")


def download(label: str, content: Any, file_name: str, help: str) -> None:
    """`content` may be a function, which is called on the click."""
    st.download_button(label, content, file_name, help=help, icon=":material/download:", on_click="ignore")


def show_table(table: pd.DataFrame) -> None:
    """A table of text in the page's own type size, which a projector needs."""
    st.table(table.map(plain).rename(columns=plain), hide_index=True, border="horizontal")
