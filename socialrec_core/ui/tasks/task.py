"""`Task`: long work on a thread of its own, so that the page can stop waiting for it at any moment."""

import threading
import time
from collections.abc import Callable
from itertools import count
from typing import Any, Protocol

from socialrec_core.compute.stopping import Stopped, checkpoint, stop_when

# Every click reruns the page, which then comes back to its task well within this time.
_UNATTENDED_SECONDS = 2.0

_numbers = count()
_running: set[Task[Any]] = set()


class Report(Protocol):
    def __call__(self, share: float | None, text: str, latest: Any = None) -> None:
        """Tell the share that is done, if known, a text for the bar, and what there is to draw so far."""


type Work[T] = Callable[[Report], T]


def any_running() -> bool:
    """Whether any tab is waiting for a task. Work that nobody waits for should give way."""
    return bool(_running)


class Task[T]:
    """``work(report)`` runs only while a page follows it, and must not call Streamlit.

    Once it is stopped or left, `report` and the kernels raise `Stopped`. To go on, `work` is called again,
    so it should keep what it has finished outside itself.
    """

    result: T
    """What `work` returned, once `finished`."""

    def __init__(self, work: Work[T]) -> None:
        self.number = next(_numbers)
        self.share: float | None = None
        self.text = ""
        self.latest: Any = None
        self.finished = self.stopped = False
        self._work = work
        self._error: Exception | None = None
        self._thread: threading.Thread | None = None
        self._attended_until = 0.0
        self._lock = threading.Lock()

    def attend(self, seconds: float) -> bool:
        """Let it run, wait for up to `seconds`, and tell whether it has finished. Raises what `work` did."""
        with self._lock:
            self._attended_until = time.monotonic() + seconds + _UNATTENDED_SECONDS
            if not (self.finished or self._error or self.stopped or self in _running):
                _running.add(self)
                self._thread = threading.Thread(target=self._run, name="socialrec-task", daemon=True)
                self._thread.start()
        if self._thread:
            self._thread.join(seconds)
        if self._error:
            raise self._error
        return self.finished

    def leave(self) -> None:
        """Give up the processor now. Unlike after `stop`, it goes on as soon as it is attended again."""
        self._attended_until = 0.0

    def stop(self) -> None:
        self.stopped = True

    def resume(self) -> None:
        self.stopped = False

    def _report(self, share: float | None, text: str, latest: Any = None) -> None:
        self.share, self.text, self.latest = share, text, latest
        checkpoint()

    def _run(self) -> None:
        try:
            with stop_when(lambda: self.stopped or time.monotonic() > self._attended_until):
                self.result = self._work(self._report)
            self.finished = True
        except Stopped:
            pass
        except Exception as error:
            self._error = error
        finally:
            _running.discard(self)
