"""Many runs on a page: a button starts them, and the page fills in as they finish."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.executors import complete
from socialrec_core.evaluation.jobs import Job, Results
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.progress import follow
from socialrec_core.ui.tasks.task import Report, Task, Work

_DATASETS_KEPT = 3
_JOBS_KEPT = 5000

Draw = Callable[[str], None]
"""Draws what is finished. Its argument makes keys unique while work goes on, and is empty otherwise."""


@dataclass
class Finished:
    """A tab's finished jobs, by the dataset's fingerprint."""

    results: dict[str, Results] = field(default_factory=dict)


@dataclass
class Asked:
    """The work whose button was pressed last."""

    key: Hashable = None
    task: Task[Any] | None = None


def results_of(data: Dataset) -> Results:
    """This tab's finished jobs on a dataset, shared by Tune, Compare and Papers."""
    kept = current_tab().shelf.keep(Finished).results
    results = kept.setdefault(data.fingerprint, {})
    for old in list(kept)[:-_DATASETS_KEPT]:
        del kept[old]
    return results


def on_request(
    key: Hashable,
    work: Work[Any],
    label: str,
    help: str,
    draw: Draw,
    toolbar: Any,
    disabled: bool = False,
) -> None:
    """A button in `toolbar` that starts `work`, known by `key`, and gives way to its progress and Stop.

    While it runs, `draw` is called as the reports' `latest` changes, and when it ends the page is rerun.
    """
    asked = current_tab().keep(Asked)

    def start() -> None:
        asked.key, asked.task = key, Task(work)

    task = asked.task if asked.key == key else None
    if task is None or task.stopped:
        asked.task = None
        icon = ":material/check:" if disabled else ":material/play_arrow:"
        toolbar.button(label, help=help, on_click=start, icon=icon, type="primary", disabled=disabled)
        return
    area = st.empty()

    def redraw(latest: Any) -> None:
        with area.container():
            draw(f"live:{latest}")

    try:
        follow(task, redraw, toolbar, "Starting", resumable=False)
    except Exception:
        asked.task = None
        raise
    asked.task = None
    st.rerun()


def run_jobs(data: Dataset, jobs: Sequence[Job], label: str, draw: Draw, toolbar: Any) -> bool:
    """The button, in `toolbar`; then `draw`. True if all is done."""
    results, wanted, kept = results_of(data), dict.fromkeys(jobs), current_tab().shelf.keep(Finished)

    def work(report: Report) -> None:
        mine = dict(kept.results.get(data.fingerprint, {}))
        for job in [job for job in mine if job not in wanted][: max(len(mine) - _JOBS_KEPT, 0)]:
            del mine[job]
        with closing(complete(data, wanted, mine)) as counts:
            for count in counts:
                # The page is drawn on another thread, so it gets a copy that nothing changes.
                kept.results[data.fingerprint] = dict(mine)
                report(count / len(wanted), f"{count} of {len(wanted)} runs", count)

    key, finished = (data.fingerprint, hash(tuple(wanted))), sum(job in results for job in wanted)
    help = f"{len(wanted)} runs, of which this tab has already done {finished}."
    on_request(key, work, label, help, draw, toolbar, disabled=finished == len(wanted))
    if finished < len(wanted) and current_tab().keep(Asked).key == key:
        toolbar.caption(f"{finished} of {len(wanted)} runs are done.", width="content")
    with st.empty().container():
        draw("")
    return finished == len(wanted)
