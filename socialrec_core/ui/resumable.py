"""Training that outlives the script run which began it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import streamlit as st

from socialrec_core.models.method import method

T = TypeVar("T")

_started_before: set[str] = set()


class Resumable(Generic[T]):
    """A generator and the last thing that it gave. A click elsewhere on the page loses neither."""

    def __init__(self, items: Iterator[T]) -> None:
        self._items = items
        # A cancelled script run may still be inside a step when the next one starts.
        self._lock = threading.Lock()
        self._error: Exception | None = None
        self.latest: T | None = None
        self.finished = False

    def advance(self) -> T:
        """Take one step, if any is left. A failure is raised again each time."""
        with self._lock:
            try:
                self.latest = next(self._items)
            except StopIteration:
                self.finished = self._error is None
            except Exception as error:
                self._error = error
            if self._error:
                raise self._error
            assert self.latest is not None
            return self.latest


@contextmanager
def preparing(model: str) -> Iterator[None]:
    """A spinner for a model's first step, which may have to build networks and compile kernels."""
    note = "" if model in _started_before else " The very first run compiles its kernels: a few seconds."
    with st.spinner(f"Preparing {method(model).title}.{note}", show_time=True):
        yield
    _started_before.add(model)
