"""A model trained with the sliders' settings, for the pages that look inside one."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import streamlit as st
from cachetools import LRUCache

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DivergenceError
from socialrec_core.models.method import Step
from socialrec_core.models.scoring import Model
from socialrec_core.models.training import train
from socialrec_core.ui import state
from socialrec_core.ui.resumable import Resumable
from socialrec_core.ui.text import plain
from socialrec_core.ui.waiting import preparing

_MODELS_KEPT = 3
_SECONDS_BETWEEN_REPORTS = 0.3


@dataclass
class _Job:
    steps: Resumable[Step]
    stopped: bool = False


def _finite_steps(data: Dataset, settings: state.Settings) -> Iterator[Step]:
    step = None
    try:
        for step in train(settings.model, data, settings.preset, settings.seed, **settings.changes):
            yield step
    except DivergenceError as error:
        if step is None:
            raise
        yield replace(step, notice=f"{error} This is the last finite model.")


def trained_model(data: Dataset, settings: state.Settings | None = None) -> Model:
    """The model that learns from all of `data`, by default with the current settings.

    Shows progress and a stop button while it trains. A tab keeps its last few models.
    """
    settings = settings or state.settings()
    jobs = st.session_state.setdefault("training_jobs", LRUCache(_MODELS_KEPT))
    key = (data.fingerprint, settings.model, settings.params, settings.seed)
    job = jobs[key] = jobs.get(key) or _Job(Resumable(_finite_steps(data, settings)))
    title, area = settings.method.title, st.empty()
    # Two calls in one script run may share a job, so their buttons are told apart by a running number.
    number = st.session_state["training_calls"] = st.session_state.get("training_calls", 0) + 1
    if (step := job.steps.latest) is None:
        with area.container(), preparing(settings.model, key):
            step = job.steps.advance()
    if not job.steps.finished and not job.stopped:
        row = area.container(horizontal=True, vertical_alignment="center")
        bar, limit, reported = row.empty(), max(getattr(settings.params, "iterations", 1), 1), 0.0
        stop = (job, "stopped", True)
        row.button("Stop", f"stop:{number}", "Use the model as it is now.", on_click=setattr, args=stop)
        while not job.steps.finished:
            if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
                bar.progress(
                    min(step.iteration / limit, 1.0), f"Training {title}: iteration {step.iteration}"
                )
                reported = time.monotonic()
            step = job.steps.advance()
    area.empty()
    if not job.steps.finished:
        row = area.container(horizontal=True, vertical_alignment="center")
        row.caption(f"{title} was stopped at iteration {step.iteration}.")
        resume = (job, "stopped", False)
        row.button("Continue", f"resume:{number}", "Train it to the end.", on_click=setattr, args=resume)
    elif step.notice:
        area.warning(plain(f"{title}: {step.notice}"), icon=":material/warning:")
    return step.model
