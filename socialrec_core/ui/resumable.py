"""Training that outlives the script run which began it."""

import threading
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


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
