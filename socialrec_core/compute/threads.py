"""Serial compiled kernels on one shared thread pool.

numba's own ``parallel=True`` aborts the process when two browser tabs call it at once.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any

import numba
import numpy as np

from socialrec_core.compute.kernel_cache import cache_on_disk
from socialrec_core.compute.stopping import checkpoint

# Below about this many inner-loop steps, waking a thread costs more than it saves.
_WORK_PER_THREAD = 150_000
# Work is only estimated, so it is cut finer than the threads, and whichever is free takes the next part.
_PARTS_PER_THREAD = 4
# Work can stop only between parts, so none has more steps than the slowest kernels do in about 0.2 s.
_MOST_WORK_PER_PART = 30_000_000

_CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_threads: ContextVar[int] = ContextVar("threads", default=_CORES)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a hot loop. It releases the GIL, may reorder sums, and still sees NaN and infinity."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})(function)
    cache_on_disk(compiled)
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel that is copied into each call, so that its constant arguments are compiled in."""
    return numba.njit(inline="always")(function)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Split work `count` ways inside the block. Results do not depend on it."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def thread_count() -> int:
    """How many threads work may use here: ``NUMBA_NUM_THREADS``, unless `threads` has set another number."""
    return _threads.get()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # Keyed by process: a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(_CORES, thread_name_prefix=f"socialrec-{process}")


def over_rows(
    function: Callable[..., Any], rows: int | np.ndarray, *args: Any, cost: float = 1, row_cost: float = 0
) -> list[Any]:
    """Call ``function(start, stop, *args)`` on ranges of rows that hold equal work, and list the results.

    `rows` is a row count, or cumulative work such as a CSR ``indptr``. One unit of it takes `cost`
    steps, and each row `row_cost` more. A row's result must not depend on the range it falls in.
    """
    count, units = (len(rows) - 1, int(rows[-1])) if isinstance(rows, np.ndarray) else (rows, rows)
    work = units * cost + count * row_cost
    shared = min(_PARTS_PER_THREAD * _threads.get(), int(work / _WORK_PER_THREAD)) * (_threads.get() > 1)
    parts = min(max(shared, int(work / _MOST_WORK_PER_PART)), count)
    checkpoint()
    if parts <= 1:
        return [function(0, count, *args)]
    bounds: Sequence[int] = [count * part // parts for part in range(parts + 1)]
    if isinstance(rows, np.ndarray):
        cumulative = rows * float(cost) + np.arange(count + 1) * row_cost
        bounds = [0, *np.searchsorted(cumulative, work * np.arange(1, parts) / parts).tolist(), count]
    waiting, results = deque(enumerate(pairwise(bounds))), [None] * parts

    def take_parts() -> None:
        while waiting:
            try:
                part, span = waiting.popleft()
            except IndexError:
                return
            results[part] = function(*span, *args)
            checkpoint()

    helpers = [_pool(os.getpid()).submit(take_parts) for _ in range(min(parts, _threads.get()) - 1)]
    try:
        take_parts()
    finally:
        waiting.clear()
        for helper in helpers:
            # On a busy server a helper may still be queued, with nothing left to do.
            if not helper.cancel():
                helper.result()
    return results
