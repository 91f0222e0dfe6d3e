"""A model trained with the sliders' settings, for the pages that look inside one."""

import time
from dataclasses import dataclass

import streamlit as st
from cachetools import LRUCache

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import ALL_DATA
from socialrec_core.evaluation.runs import Recipe, Runner
from socialrec_core.models.scoring import Model
from socialrec_core.ui import state
from socialrec_core.ui.text import plain
from socialrec_core.ui.waiting import preparing

_MODELS_KEPT = 3
_SECONDS_BETWEEN_REPORTS = 0.3


@dataclass
class _Job:
    runner: Runner
    stopped: bool = False


def trained_model(data: Dataset, settings: state.Settings | None = None) -> Model:
    """The model that learns from all of `data`, by default with the current settings.

    Shows progress and a stop button while it trains. A tab keeps its last few models.
    """
    settings = settings or state.settings()
    jobs = st.session_state.setdefault("training_jobs", LRUCache(_MODELS_KEPT))
    recipe = Recipe.of(data, settings.model, settings.preset, settings.changes, settings.seed, ALL_DATA)
    key = (data.fingerprint, recipe)
    job = jobs[key] = jobs.get(key) or _Job(Runner(data, recipe))
    runner = job.runner
    title, area = settings.method.title, st.empty()
    # Two calls in one script run may share a job, so their buttons are told apart by a running number.
    number = st.session_state["training_calls"] = st.session_state.get("training_calls", 0) + 1
    if runner.progress is None:
        with area.container(), preparing(settings.model, key):
            runner.advance()
    if not runner.run and not job.stopped:
        row = area.container(horizontal=True, vertical_alignment="center")
        bar, reported = row.empty(), 0.0
        stop = (job, "stopped", True)
        row.button("Stop", f"stop:{number}", "Use the model as it is now.", on_click=setattr, args=stop)
        while not runner.run:
            if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
                bar.progress(runner.share, f"Training {title}: iteration {runner.curve[-1].iteration}")
                reported = time.monotonic()
            runner.advance()
    area.empty()
    if not runner.run:
        row = area.container(horizontal=True, vertical_alignment="center")
        row.caption(f"{title} was stopped at iteration {runner.curve[-1].iteration}.")
        resume = (job, "stopped", False)
        row.button("Continue", f"resume:{number}", "Train it to the end.", on_click=setattr, args=resume)
    elif runner.run.notice:
        area.warning(plain(f"{title}: {runner.run.notice}"), icon=":material/warning:")
    return runner.model
