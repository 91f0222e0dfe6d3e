"""A clock that stands still while numba compiles, so that a first run takes as long as a later one."""

import threading
import time

from numba.core import event


class _Compiling(threading.local):
    depth = 0
    since = 0.0
    seconds = 0.0


_compiling = _Compiling()


class _Listener(event.Listener):
    """numba holds its lock while it compiles a kernel or loads one from disk, and takes it again within."""

    def on_start(self, _: event.Event) -> None:
        if not _compiling.depth:
            _compiling.since = time.perf_counter()
        _compiling.depth += 1

    def on_end(self, _: event.Event) -> None:
        _compiling.depth -= 1
        if not _compiling.depth:
            _compiling.seconds += time.perf_counter() - _compiling.since


event.register("numba:compiler_lock", _Listener())


def work_clock() -> float:
    """Seconds from an arbitrary start, less those that this thread spent compiling or waiting for that."""
    return time.perf_counter() - _compiling.seconds
