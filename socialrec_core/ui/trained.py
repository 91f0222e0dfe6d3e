"""A model trained with the sliders' settings, for the pages that look inside one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from cachetools import LRUCache

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DivergenceError
from socialrec_core.models.method import Step
from socialrec_core.models.scoring import Model
from socialrec_core.models.training import train
from socialrec_core.ui import state
from socialrec_core.ui.text import plain

_MODELS_KEPT = 3
_SECONDS_BETWEEN_REPORTS = 0.3

_trained_before: set[str] = set()


@contextmanager
def preparing(settings: state.Settings) -> Iterator[None]:
    """A spinner for a first step, which may have to build networks and compile kernels."""
    first = settings.model not in _trained_before
    note = " The very first run compiles its kernels, which takes a few seconds." if first else ""
    with st.spinner(f"Preparing {settings.method.title}.{note}", show_time=True):
        yield
    _trained_before.add(settings.model)


class _Job:
    """Outlives the script run that began it, so a click elsewhere on the page does not restart training."""

    def __init__(self, data: Dataset, settings: state.Settings) -> None:
        self.steps = train(settings.model, data, settings.preset, settings.seed, **settings.changes)
        self.step: Step | None = None
        self.finished = self.stopped = False
        self.warning = ""
        # A cancelled script run may still be inside a step when the next one starts.
        self._lock = threading.Lock()

    def advance(self, seconds: float) -> Step:
        deadline = time.perf_counter() + seconds
        with self._lock:
            while not self.finished:
                try:
                    self.step = next(self.steps)
                except StopIteration:
                    self.finished = True
                except DivergenceError as error:
                    self.finished, self.warning = True, f"{error} This is the last finite model."
                if time.perf_counter() > deadline:
                    break
        if self.step is None:
            raise DivergenceError("Training failed at its start. Return to the recommended preset.")
        return self.step


def trained_model(data: Dataset, settings: state.Settings | None = None) -> Model:
    """The model that learns from all of `data`, by default with the current settings.

    Shows progress and a stop button while it trains. A tab keeps its last few models.
    """
    settings = settings or state.settings()
    jobs = st.session_state.setdefault("training_jobs", LRUCache(_MODELS_KEPT))
    key = (data.fingerprint, settings.model, settings.params, settings.seed)
    job = jobs[key] = jobs.get(key) or _Job(data, settings)
    title, area = settings.method.title, st.empty()
    # Two calls in one script run may share a job, so the buttons are told apart by a running number.
    number = st.session_state["training_calls"] = st.session_state.get("training_calls", 0) + 1
    if job.step is None:
        try:
            with area, preparing(settings):
                job.advance(_SECONDS_BETWEEN_REPORTS)
        except Exception:
            jobs.pop(key, None)
            raise
    assert job.step is not None
    step = job.step
    if not job.finished and not job.stopped:
        row = area.container(horizontal=True, vertical_alignment="center")
        bar, limit = row.empty(), max(getattr(settings.params, "iterations", 1), 1)
        stop = (job, "stopped", True)
        row.button("Stop", f"stop:{number}", "Use the model as it is now.", on_click=setattr, args=stop)
        while not job.finished:
            bar.progress(min(step.iteration / limit, 1.0), f"Training {title}: iteration {step.iteration}")
            step = job.advance(_SECONDS_BETWEEN_REPORTS)
    area.empty()
    if not job.finished:
        row = area.container(horizontal=True, vertical_alignment="center")
        row.caption(f"{title} was stopped at iteration {step.iteration}.")
        resume = (job, "stopped", False)
        row.button("Continue", f"resume:{number}", "Train it to the end.", on_click=setattr, args=resume)
    elif note := job.warning or step.notice:
        area.warning(plain(f"{title}: {note}"), icon=":material/warning:")
    return step.model
